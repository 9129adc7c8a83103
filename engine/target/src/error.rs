//! Why a module could not be compiled.

/// A construct that the back end or the target cannot compile.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// The function being compiled.
    pub function: Option<String>,
    /// The byte offset of the construct in the module's text.
    pub offset: Option<u32>,
    /// The rule or definition at fault.
    pub rule: Option<rulec_dsl::Span>,
    pub unlowered: Option<Box<rulec_rewrite::trace::Unlowered>>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), function: None, offset: None, rule: None, unlowered: None }
    }

    /// Says where the error is, unless that is known more exactly already.
    pub fn at(self, offset: u32) -> Error {
        Error { offset: self.offset.or(Some(offset)), ..self }
    }
}

impl From<rulec_rewrite::Error> for Error {
    fn from(error: rulec_rewrite::Error) -> Error {
        Error { offset: error.origin, rule: error.rule, unlowered: error.unlowered, ..Error::new(error.message) }
    }
}
