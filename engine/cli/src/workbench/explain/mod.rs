//! Tells why a function's instructions are what they are.

mod html;
pub mod passes;
mod picture;
mod reasons;
mod refusal;
mod terms;
mod why_not;

use crate::session::{Session, Setting};
use crate::text_file::line_number;
use crate::{Error, TextFile};
use reasons::{History, Reason};
use rulec_codegen::provenance::{Line, Listing};
use rulec_dsl::RuleId;
use rulec_ir::{Function, Module};
use rulec_rewrite::trace::Watch;
use std::collections::BTreeSet;
use std::sync::mpsc;

/// The column that the comments of annotated assembly start in, after the tab.
const COMMENT_COLUMN: usize = 32;

/// One function, compiled with a trace.
pub struct Explanation<'a> {
    setting: Setting<'a>,
    function: &'a Function,
    listing: &'a Listing,
    /// For each record of the listing.
    histories: Vec<History<'a>>,
}

/// The lines of assembly that one tile gave in a row, or a line that none did.
struct Step<'a> {
    lines: &'a [Line],
    reasons: Vec<Reason>,
    /// The instructions of the input that it computes.
    origins: BTreeSet<u32>,
}

/// Compiles a module, with the names of rules in comments.
pub fn annotate(session: &Session) -> Result<String, Error> {
    session.compile(Some(&|function, compile| {
        let listing = compile(Watch::default())?;
        Ok(Explanation::new(session.setting_of(function.global), function, &listing).annotated())
    }))
}

/// Compiles one function of a module, which needs no name if it is the only one, and tells about it.
pub fn explain(
    session: &Session,
    name: Option<&str>,
    questioned: &[RuleId],
    tell: impl Fn(&Explanation) -> String + Sync,
) -> Result<String, Error> {
    let (chosen, (sender, receiver)) = (choose(&session.module, name)?, mpsc::channel());
    session.compile(Some(&|function, compile| {
        if function.global == chosen.global {
            let listing = compile(Watch { questioned: questioned.to_vec(), ..Watch::default() })?;
            let _ = sender.send(tell(&Explanation::new(session.setting_of(function.global), function, &listing)));
        }
        Ok(String::new())
    }))?;
    receiver.try_recv().map_err(|_| Error::new("the function is `available_externally`, so it is not compiled"))
}

/// The name of a function without its sigil and quotes.
fn bare(name: &str) -> String {
    name.trim_start_matches('@').trim_matches('"').to_owned()
}

fn choose<'a>(module: &'a Module, name: Option<&str>) -> Result<&'a Function, Error> {
    let names: Vec<_> = module.functions.iter().map(|function| bare(&module.display_global(function.global))).collect();
    let Some(name) = name.map(bare) else {
        let error =
            || Error::new(format!("the module defines {} functions", names.len())).help("choose one with `--function`");
        return module.functions.first().filter(|_| names.len() == 1).ok_or_else(error);
    };
    let position = names.iter().position(|own| *own == name).ok_or_else(|| {
        Error::new(format!("the module defines no function `{name}`")).suggest(&name, names.iter().map(String::as_str))
    })?;
    Ok(&module.functions[position])
}

/// An instruction of the input, and where it is.
fn quote(input: &TextFile, origin: u32) -> String {
    format!("{}  ({}:{})", input.line_from(origin), input.name, line_number(&input.text, origin))
}

impl<'a> Explanation<'a> {
    fn new(setting: Setting<'a>, function: &'a Function, listing: &'a Listing) -> Self {
        let histories = listing.records.iter().map(|record| History::new(setting, function, record)).collect();
        let mut explanation = Explanation { setting, function, listing, histories };
        for (record, tile) in listing.lines.iter().filter_map(|line| line.cause) {
            explanation.histories[record].printed.insert(tile);
        }
        explanation
    }

    /// Those of the IR as it is written, and then that of selection.
    fn own_histories(&self) -> &[History<'a>] {
        &self.histories[..=self.listing.own_record()]
    }

    fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        let runs = self.listing.lines.chunk_by(|left, right| left.cause.is_some() && left.cause == right.cause);
        runs.map(|lines| {
            let (reasons, origins) =
                lines[0].cause.map(|(record, tile)| self.histories[record].reasons(tile)).unwrap_or_default();
            Step { lines, reasons, origins }
        })
    }

    fn annotated(&self) -> String {
        let mut text = String::new();
        for step in self.steps() {
            let mut seen = BTreeSet::new();
            let rules = step.reasons.iter().filter(|reason| seen.insert(reason.rule));
            let name =
                |reason: &Reason| reason.rule.map_or("search", |rule| self.setting.book.library.rules[rule].own_name());
            let names: Vec<_> = rules.map(name).collect();
            // GNU as takes this kind of comment for every machine.
            let comment = format!("/* {} */", names.join(", ").replace("*/", "* /"));
            for line in step.lines {
                text += &if names.is_empty() {
                    format!("{}\n", line.text)
                } else {
                    format!("{:COMMENT_COLUMN$} {comment}\n", line.text)
                };
            }
        }
        text
    }

    /// Each instruction with the rules that gave it, and then the rewrites that left none.
    pub fn text(&self) -> String {
        let mut shown = BTreeSet::new();
        let mut text: String = self.histories[..self.listing.own_record()].iter().map(passes::rewrites).collect();
        if !text.is_empty() {
            text = format!("Rewrites of the IR as it is written\n{text}\n");
        }
        for step in self.steps().filter(|step| !step.reasons.is_empty() || !step.lines[0].text.starts_with("\t.")) {
            shown.extend(step.reasons.iter().filter_map(|reason| reason.rewrite));
            text += &self.describe(&step);
        }
        let others = self.histories[self.listing.own_record()].other_rewrites(&shown);
        if !others.is_empty() {
            text += "\nOther rewrites\n";
            text.extend(others.iter().map(|reason| reason.text(self.setting.book)));
        }
        text
    }

    pub fn why_not(&self, rules: &[RuleId]) -> String {
        why_not::answer(self.setting.book, self.own_histories(), self.listing.used_records(), rules)
    }

    fn describe(&self, step: &Step) -> String {
        let lines = step.lines.iter().map(|line| format!("{}\n", line.text.trim()));
        let origins = step.origins.iter().map(|origin| format!("    from {}\n", quote(self.setting.input, *origin)));
        lines.chain(origins).chain(step.reasons.iter().map(|reason| reason.text(self.setting.book))).collect()
    }
}
