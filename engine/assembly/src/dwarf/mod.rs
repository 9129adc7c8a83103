//! Debug information in the assembly: line tables and DWARF 4 entries.
//!
//! It is all derived from finished code and the [notes](rulec_machine::Note) on its instructions, so it changes no instruction.

mod calls;
mod entries;
mod expression;
mod files;
mod functions;
mod lists;
mod marker;
pub mod registers;
mod scopes;
mod types;
mod unit;
mod variables;

pub use marker::Marker;
pub use unit::Unit;
pub use variables::{Located, Variables};

use marker::Marks;
