//! A compiler back end for LLVM IR that is programmed with rules.
//!
//! A [`Compiler`] holds the settings, and turns a [`TextFile`] of IR into assembly.
//!
//! ```
//! use rulec::{Compiler, TextFile};
//!
//! let module = TextFile::new("twice.ll", "define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }");
//! let assembly = Compiler::new().target("arm32").compile(&module)?;
//! assert!(assembly.contains("twice:"));
//! # Ok::<(), rulec::Error>(())
//! ```

#![warn(missing_docs)]

#[doc(hidden)]
pub mod command;
mod compiler;
mod emulation;
mod error;
mod pipeline;
mod target;
mod text_file;
mod verification;
mod workbench;

pub use compiler::Compiler;
pub use error::Error;
pub use text_file::TextFile;

/// What it takes to write a pass: see [`Compiler::define_pass`], and `examples/own_pass.rs`.
pub mod pass {
    pub use rulec_ir as ir;
    pub use rulec_passes::{Analyses, Changed, Context, Message, Options, Pass, Position, Report};
}
