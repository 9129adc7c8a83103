//! An entry of the table of library routines.

use serde::Deserialize;

/// A routine's name, or a table for one that takes more than the operation gives it.
#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields, rename_all_fields = "kebab-case")]
#[serde(expecting = "expected the name of a routine, or a table of its `name` and `extra-arguments`")]
pub enum Routine {
    Plain(String),
    Extended { name: String, extra_arguments: Vec<i64> },
}

impl Routine {
    pub fn name(&self) -> &str {
        let (Routine::Plain(name) | Routine::Extended { name, .. }) = self;
        name
    }

    /// The words that follow the operands.
    pub fn extra_arguments(&self) -> &[i64] {
        match self {
            Routine::Plain(_) => &[],
            Routine::Extended { extra_arguments, .. } => extra_arguments,
        }
    }
}
