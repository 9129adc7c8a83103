//! Mistakes in a description, each with its place.

use crate::changes::Changes;
use rulec_dsl::text::nearest;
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

    /// Adds the one among some known names that is nearest to a misspelt one, if any is near.
    pub(crate) fn suggest<'k>(mut self, name: &str, known: impl IntoIterator<Item = &'k str>) -> DescriptionError {
        self.message.extend(nearest(name, known).map(|near| format!("; did you mean `{near}`?")));
        self
    }
}

impl From<toml::de::Error> for DescriptionError {
    fn from(error: toml::de::Error) -> DescriptionError {
        let message = misspelt_key(error.message()).unwrap_or_else(|| error.message().to_owned());
        DescriptionError { message, span: error.span() }
    }
}

/// Shortens serde's list of all the keys of a table to the one that was probably meant.
fn misspelt_key(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown field ")?.split('`').skip(1).step_by(2);
    let (key, mut known) = (quoted.next()?, Vec::from_iter(quoted));
    // These keys of the outermost table are read before the rest.
    if known.contains(&"format") {
        known.extend(Changes::KEYS.into_iter().chain(["extends"]));
    }
    Some(format!("unknown field `{key}`; did you mean `{}`?", nearest(key, known)?))
}

pub(crate) fn require<T>(holds: bool, value: &Spanned<T>, message: &str) -> Result<(), DescriptionError> {
    if holds { Ok(()) } else { Err(DescriptionError::at(value, message)) }
}
