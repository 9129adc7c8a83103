//! What the commands for rule authors are made of.

pub mod bisection;
pub mod coverage;
pub mod example;
pub mod explain;
pub mod gaps;
pub mod lint;
pub mod scope;
pub mod statistics;

use crate::Error;
use crate::target::Loaded;
use rulec_dsl::{Library, RuleId, Span, text};

/// The rules that a user means by a name.
pub fn rules_named(library: &Library, name: &str) -> Result<Vec<RuleId>, Error> {
    let found: Vec<_> = library.rules.keys().filter(|id| library.rules[*id].is_named(name)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let families = library.rules.values().map(|rule| rule.own_name().split('[').next().unwrap_or_default());
    let error = Error::new(format!("there is no rule `{name}`"));
    Err(match text::nearest(name, families.chain(library.rules.values().map(|rule| rule.own_name()))) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error,
    })
}

impl Loaded {
    pub fn library(&self) -> &Library {
        &self.target.rules.library
    }

    /// A file and a line.
    pub fn place(&self, span: Span) -> String {
        let source = &self.sources[span.source as usize];
        format!("{}:{}", source.path, line_number(&source.text, span.start))
    }
}

fn line_number(text: &str, offset: u32) -> usize {
    text.bytes().take(offset as usize).filter(|byte| *byte == b'\n').count() + 1
}

/// The rest of the line that an offset is in.
fn line_from(text: &str, offset: u32) -> &str {
    text.get(offset as usize..).and_then(|rest| rest.lines().next()).unwrap_or_default().trim_end()
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
