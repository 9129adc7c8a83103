//! SPIR-V binaries: a reader, a writer, and scalar replacement of aggregates.
//!
//! A [`Module`] is the words of the file, with an index of where each id is defined and used. It never changes. A pass
//! records edits beside it and writes a new binary, so whatever the pass does not touch comes through word for word.

mod debug_info;
mod decorations;
mod editor;
mod error;
mod globals;
mod grammar;
mod layout;
mod module;
mod reader;
pub mod sroa;

pub use debug_info::Position;
pub use error::Error;
pub use module::Module;
pub use reader::is_spirv;
