//! An entry of the table of library routines.

use rulec_dsl::Type;
use serde::Deserialize;

/// What a key such as `fallback.fadd.f32` says.
pub struct RoutineKey<'a> {
    pub is_fallback: bool,
    pub operation: &'a str,
    pub types: Vec<Type>,
}

impl<'a> RoutineKey<'a> {
    pub fn parse(key: &'a str) -> Option<RoutineKey<'a>> {
        let rest = key.strip_prefix("fallback.");
        let mut parts = rest.unwrap_or(key).split('.');
        let ty = |name| if name == "f80" { Some(Type::EXTENDED) } else { Type::from_name(name) };
        Some(RoutineKey {
            is_fallback: rest.is_some(),
            operation: parts.next()?,
            types: parts.map(ty).collect::<Option<_>>()?,
        })
    }
}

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
