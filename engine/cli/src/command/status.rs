//! How a command ends.

/// The exit status. A command that returns an error ends with `BadInput`.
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
