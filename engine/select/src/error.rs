//! How translation fails.

use rulec_target::Error;
use std::fmt::Display;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) fn unsupported<T>(what: impl Display) -> Result<T> {
    Err(Error::new(format!("{what} is not supported")))
}
