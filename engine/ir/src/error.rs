//! Errors of the reader and the checker, and the source spans that they point at.

use std::ops::Range;

/// A range of bytes in the text given to the reader. It is empty for anything that a pass made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The line of `text` on which the span starts, counted from 1.
    pub fn line(self, text: &str) -> usize {
        let before = &text.as_bytes()[..text.len().min(self.start as usize)];
        memchr::memchr_iter(b'\n', before).count() + 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// A name is undefined, or defined twice.
    Name,
    /// A value or type is used where it does not fit.
    Type,
    /// Blocks, phis or definitions are arranged in a way that has no meaning.
    Structure,
    /// One of the `MAX_` limits is exceeded.
    Limit,
    /// The input is LLVM IR in a form that is not read, such as typed pointers.
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub span: Span,
    pub message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into() }
    }
}
