//! Rule files, places in them, and errors that point at those places.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// One rule file.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path shown in messages.
    pub path: String,
    /// Files of one namespace that follow each other share their names. A later namespace sees the earlier ones, and
    /// its own names hide theirs.
    pub namespace: String,
    /// A borrowed text is built into the program, so the [cache](crate::load_cached) knows it by its path.
    pub text: Cow<'static, str>,
}

/// A byte range in one of the sources given to [`load`](crate::load).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub(crate) fn bytes(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: self, message: message.into() }
    }
}

/// A mistake in a rule file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
}
