//! Debug information in the assembly: line tables and DWARF 4 entries.
//!
//! It is all derived from finished code and the [notes](rulec_machine::Note) on its instructions, so it changes no instruction.

mod entries;
mod files;
mod functions;
mod marker;
mod scopes;
mod types;
mod unit;

pub use marker::Marker;
pub use unit::Unit;

use marker::Marks;
