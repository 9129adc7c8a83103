//! Mistakes in a description, each with its place.

use std::ops::Range;
use toml::Spanned;

/// A mistake in a target's description.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DescriptionError {
    pub message: String,
    /// A byte range of the text.
    pub span: Option<Range<usize>>,
}

impl DescriptionError {
    pub(crate) fn at<T>(value: &Spanned<T>, message: impl Into<String>) -> DescriptionError {
        DescriptionError { message: message.into(), span: Some(value.span()) }
    }
}

impl From<toml::de::Error> for DescriptionError {
    fn from(error: toml::de::Error) -> DescriptionError {
        DescriptionError { message: error.message().to_owned(), span: error.span() }
    }
}

pub(crate) fn require<T>(holds: bool, value: &Spanned<T>, message: &str) -> Result<(), DescriptionError> {
    if holds { Ok(()) } else { Err(DescriptionError::at(value, message)) }
}
