//! The lines that tell the assembler which machine some code is for.
//!
//! A line of the description's `header` may depend on *statements*: the entries of `target-features`, `target-cpu=NAME`,
//! and `FLAG=VALUE` for each module flag. So `{ when = ["+wide", "-fast"], line = ".mode slow" }` is written for the
//! functions that state both, and `{ each = ["+x*"], line = ".enable {}" }` gives `.enable xa` and `.enable xb` for `+xa,+xb`.

use crate::wildcard::matches;
use crate::{Processor, Target};
use rulec_ir::Module;
use serde::Deserialize;

/// An entry of `header`.
#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields, rename_all_fields = "kebab-case")]
#[serde(expecting = "expected a line, or a table of its `line` and any of `when`, `each` and `for-inline-assembly`")]
pub(crate) enum Line {
    Always(String),
    Conditional {
        line: String,
        #[serde(default)]
        when: Vec<String>,
        #[serde(default)]
        each: Vec<String>,
        #[serde(default)]
        for_inline_assembly: bool,
    },
}

/// The lines for one processor.
#[derive(PartialEq, Eq)]
pub struct Header {
    pub plain: Vec<String>,
    /// For code with the user's own assembly in it. Only that needs the extensions that no rule uses, and so an assembler
    /// that is too old to know one of them still takes all other code.
    pub with_inline_assembly: Vec<String>,
}

impl Target {
    pub fn header(&self, module: &Module, processor: &Processor) -> Header {
        let enabled = self.machine().features.enabled;
        let mut statements = self.features.restate(processor, enabled);
        statements.push(format!("target-cpu={}", processor.cpu));
        statements.extend(module.stated_flags().map(|(name, value)| format!("{name}={value}")));
        let lines = |has_inline_assembly| {
            let own = self.assembly.header.iter().flat_map(|line| line.written(&statements, has_inline_assembly));
            own.chain(self.features.header(enabled)).collect()
        };
        Header { plain: lines(false), with_inline_assembly: lines(true) }
    }
}

impl Line {
    fn written(&self, statements: &[String], has_inline_assembly: bool) -> Vec<String> {
        let (line, when, each) = match self {
            Line::Always(line) => return vec![line.clone()],
            Line::Conditional { for_inline_assembly: true, .. } if !has_inline_assembly => return Vec::new(),
            Line::Conditional { line, when, each, .. } => (line, when, each),
        };
        if !when.iter().all(|pattern| statements.iter().any(|statement| matches(pattern, statement))) {
            return Vec::new();
        }
        if each.is_empty() {
            return vec![line.clone()];
        }
        let chosen = statements.iter().filter(|statement| each.iter().any(|pattern| matches(pattern, statement)));
        chosen.filter_map(|statement| Some(line.replace("{}", subject(statement)?))).collect()
    }
}

/// The feature or the value that a statement names, if it is one word. Other text could pass for assembly.
fn subject(statement: &str) -> Option<&str> {
    let word = statement.strip_prefix(['+', '-']).or_else(|| Some(statement.split_once('=')?.1))?;
    word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)).then_some(word)
}
