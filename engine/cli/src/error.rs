//! Errors that carry the source lines they point at, and print like those of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::{self, Display};
use std::ops::Range;

/// One or more mistakes in the input. It displays as the `rulec` program prints it, without colours.
#[derive(Clone, Debug)]
pub struct Error {
    reports: Vec<Report>,
    pub(crate) cause: Cause,
}

/// What kind of thing went wrong. Of several, the last counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// A rule that fired has no proof.
    Undecided,
    /// A rule that fired is wrong.
    Refuted,
    BadInput,
}

/// Something in the input that has no effect. It displays like an [`Error`].
#[derive(Clone, Debug)]
pub struct Warning(pub(crate) Error);

#[derive(Clone, Debug)]
struct Report {
    severity: Severity,
    message: String,
    excerpts: Vec<Excerpt>,
    notes: Vec<String>,
    help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
    Note,
}

/// Bytes of a file.
pub(crate) struct Place<'a> {
    pub path: &'a str,
    pub range: Range<usize>,
}

/// Whole lines of a file, with a part of them marked.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    path: String,
    first_line: usize,
    /// Where the lines start in the file.
    offset: usize,
    lines: String,
    marked: Range<usize>,
    label: Option<String>,
    /// More parts, each with its label.
    others: Vec<(Range<usize>, String)>,
}

impl Excerpt {
    pub fn new(path: &str, text: &str, range: Range<usize>) -> Excerpt {
        let start = text.floor_char_boundary(range.start);
        let end = text.ceil_char_boundary(range.end).max(start);
        // A byte order mark takes no column.
        let first = start - text[..start].trim_start_matches('\u{feff}').len();
        let from = text[..start].rfind('\n').map_or(first, |newline| newline + 1);
        let to = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
        Excerpt {
            path: path.to_owned(),
            first_line: text[..from].matches('\n').count() + 1,
            offset: from,
            lines: text[from..to].to_owned(),
            marked: start - from..end - from,
            label: None,
            others: Vec::new(),
        }
    }

    /// The lines of several labelled parts of one file, if there are any. The first is the main one.
    pub fn labelled<'a>(
        path: &str,
        text: &str,
        parts: impl Iterator<Item = (Range<usize>, &'a str)>,
    ) -> Option<Excerpt> {
        let parts: Vec<_> = parts.collect();
        let start = parts.iter().map(|(range, _)| range.start).min()?;
        let whole = Excerpt::new(path, text, start..parts.iter().map(|(range, _)| range.end).max()?);
        let from = start - whole.marked.start;
        let mut parts =
            parts.into_iter().map(|(range, label)| (range.start - from..range.end - from, label.to_owned()));
        let (marked, label) = parts.next()?;
        Some(Excerpt { marked, label: Some(label), others: parts.collect(), ..whole })
    }

    pub fn label(self, label: impl Into<String>) -> Excerpt {
        Excerpt { label: Some(label.into()), ..self }
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error::at(message, None)
    }

    pub(crate) fn at(message: impl Into<String>, excerpts: impl IntoIterator<Item = Excerpt>) -> Error {
        Error {
            reports: vec![Report {
                severity: Severity::Error,
                message: message.into(),
                excerpts: excerpts.into_iter().collect(),
                notes: Vec::new(),
                help: None,
            }],
            cause: Cause::BadInput,
        }
    }

    pub(crate) fn all(errors: impl IntoIterator<Item = Error>) -> Error {
        let errors: Vec<Error> = errors.into_iter().collect();
        let cause = errors.iter().map(|error| error.cause).max().unwrap_or(Cause::BadInput);
        Error { reports: errors.into_iter().flat_map(|error| error.reports).collect(), cause }
    }

    pub(crate) fn because(self, cause: Cause) -> Error {
        Error { cause, ..self }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Error {
        if let Some(report) = self.reports.last_mut() {
            report.notes.push(note.into());
        }
        self
    }

    /// Names the one among `known` that is nearest to a misspelt name, if any is near.
    pub(crate) fn suggest<'a>(self, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
        let near = rulec_dsl::text::nearest(name, known).map(|near| format!("did you mean `{near}`?"));
        near.into_iter().fold(self, Error::help)
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Error {
        if let Some(report) = self.reports.last_mut() {
            report.help = Some(help.into());
        }
        self
    }

    pub(crate) fn pointing(mut self, excerpt: Excerpt) -> Error {
        self.reports.iter_mut().for_each(|report| report.excerpts.push(excerpt.clone()));
        self
    }

    pub(crate) fn warning(mut self) -> Error {
        self.reports.iter_mut().for_each(|report| report.severity = Severity::Warning);
        self
    }

    pub(crate) fn informative(mut self) -> Error {
        self.reports.iter_mut().for_each(|report| report.severity = Severity::Note);
        self
    }

    /// Each mistake by itself, with all that is said of it, and its main place.
    pub(crate) fn parts(&self) -> impl ExactSizeIterator<Item = (Severity, String, Option<Place<'_>>)> {
        self.reports.iter().map(|report| {
            let lines = [&report.message].into_iter().chain(&report.notes).chain(&report.help);
            let place = report.excerpts.first().map(|Excerpt { path, offset, marked, .. }| Place {
                path,
                range: offset + marked.start..offset + marked.end,
            });
            (report.severity, lines.map(String::as_str).collect::<Vec<_>>().join("\n"), place)
        })
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        self.reports.iter().map(|report| renderer.render(&[report.group()])).collect::<Vec<_>>().join("\n\n")
    }
}

impl Report {
    fn group(&self) -> Group<'_> {
        let snippets = self.excerpts.iter().enumerate().map(|(position, excerpt)| {
            let kind = if position == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation = kind.span(excerpt.marked.clone()).label(excerpt.label.as_deref());
            let others =
                excerpt.others.iter().map(|(range, label)| AnnotationKind::Context.span(range.clone()).label(label));
            let snippet = Snippet::source(&excerpt.lines).path(&excerpt.path).line_start(excerpt.first_line);
            snippet.annotation(annotation).annotations(others)
        });
        let notes = self.notes.iter().map(|note| Level::NOTE.no_name().message(note));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        level.primary_title(&self.message).elements(snippets).elements(notes).elements(help)
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Error {}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}
