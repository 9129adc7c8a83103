//! How a command ends.

use crate::Error;
use crate::error::Cause;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// A rule is refuted, or a check fails.
    Finding = 1,
    /// clap gives bad usage the same status.
    BadInput = 2,
    /// Nothing is wrong, but something could not be settled.
    Undecided = 3,
}

impl From<Error> for Status {
    fn from(error: Error) -> Status {
        match error.cause {
            Cause::Undecided => Status::Undecided,
            Cause::Refuted => Status::Finding,
            Cause::BadInput => Status::BadInput,
        }
    }
}
