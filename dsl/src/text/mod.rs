//! Rule files as their authors see them, comments and all: the formatter, and the outline that lints and editors use.

mod format;
mod outline;
mod spelling;
mod token;
mod unused;

pub use format::format;
pub use outline::{Entry, Word, outline};
pub use spelling::nearest;
pub use unused::unused;
