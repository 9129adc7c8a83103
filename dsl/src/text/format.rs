//! The formatter. It settles indentation, blank lines and the space between tokens. Line breaks are the author's, and
//! so is any gap of several spaces, which keeps the next token in its column.

use super::token::{Kind, Token, tokens};
use crate::Diagnostic;
use crate::syntax::parse_file;

const INDENT: usize = 2;

/// Formats a rule file, or gives its syntax errors. The file keeps its kind of line ending.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    parse_file(text, 0, &mut errors);
    if !errors.is_empty() {
        return Err(errors);
    }
    let (tokens, _) = tokens(text);
    let lines: Vec<_> = tokens.chunk_by(|left, right| !text[left.end()..right.start].contains('\n')).collect();
    let newline = if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" };
    let (mut out, mut nesting) = (String::new(), Nesting::default());
    for (index, line) in lines.iter().enumerate() {
        if let Some(previous) = index.checked_sub(1).and_then(|index| lines[index].last())
            && text[previous.end()..line[0].start].matches('\n').count() > 1
            && !opens(previous)
            && !closes(&line[0])
        {
            out += newline;
        }
        let indent = match lines[index..].iter().map(|line| &line[0]).find(|first| first.kind != Kind::Comment) {
            Some(_) if line[0].kind != Kind::Comment => nesting.pass(line),
            Some(next) if !closes(next) => nesting.indent(next),
            _ => nesting.inside(),
        };
        out.extend([&" ".repeat(indent), &spaced(text, line), newline]);
    }
    Ok(out)
}

fn is_one_of(token: &Token, signs: &[&str]) -> bool {
    token.kind == Kind::Punctuation && signs.contains(&token.text)
}

fn opens(token: &Token) -> bool {
    is_one_of(token, &["(", "[", "{"])
}

fn closes(token: &Token) -> bool {
    is_one_of(token, &[")", "]", "}"])
}

#[derive(Default)]
struct Nesting {
    /// For each open bracket, the indentation of the line that its closing bracket would start.
    open: Vec<usize>,
    /// The last token ended an element of a list or a block, or opened one.
    between_elements: bool,
}

impl Nesting {
    fn inside(&self) -> usize {
        self.open.last().map_or(0, |outer| outer + INDENT)
    }

    fn indent(&self, first: &Token) -> usize {
        match self.open.last() {
            Some(outer) if closes(first) => *outer,
            _ if first.opens_item => self.inside(),
            Some(_) if self.between_elements => self.inside(),
            _ => self.inside() + INDENT,
        }
    }

    /// Gives the indentation of a line, and moves past it.
    fn pass(&mut self, line: &[Token]) -> usize {
        let indent = self.indent(&line[0]);
        let mut base = indent;
        for token in line.iter().filter(|token| token.kind != Kind::Comment) {
            if opens(token) {
                self.open.push(base);
            } else if closes(token) {
                base = self.open.pop().unwrap_or(base);
            }
            self.between_elements = opens(token) || is_one_of(token, &[",", ";"]);
        }
        indent
    }
}

fn touch(left: &Token, right: &Token) -> bool {
    let is_applied = left.kind == Kind::Name || is_one_of(left, &["]", ">"]);
    right.kind != Kind::Comment
        && (left.kind == Kind::Prefix
            || is_one_of(left, &["(", "[", "<", "."])
            || is_one_of(right, &[")", "]", ">", ",", ";", ":", ".", "?"])
            || is_applied && is_one_of(right, &["(", "[", "<"])
            || left.text == ".."
            || right.text == ".." && right.kind == Kind::Infix)
}

fn spaced(text: &str, line: &[Token]) -> String {
    let mut out = line[0].text.to_owned();
    for pair in line.windows(2) {
        let (left, right) = (&pair[0], &pair[1]);
        let gap = match right.start - left.end() {
            _ if touch(left, right) => 0,
            0 | 1 => 1,
            _ => text[line[0].start..right.start].chars().count().saturating_sub(out.chars().count()).max(2),
        };
        out.extend([&" ".repeat(gap), right.text]);
    }
    out
}
