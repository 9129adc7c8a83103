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
//!
//! It also runs passes from IR to IR, with rules of your own. Those are [proved](Compiler::proofs) where they fire.
//!
//! ```
//! use rulec::{Compiler, TextFile};
//!
//! let rules = TextFile::new("parity.rules", "rule parity: and(mul(x, x), 1) => and(x, 1)");
//! let text = "define i8 @odd(i8 %x) { %square = mul i8 %x, %x  %r = and i8 %square, 1  ret i8 %r }";
//! let module = Compiler::new().rules(rules).passes(["peephole"]).optimize(&TextFile::new("odd.ll", text))?;
//! assert!(module.contains("and i8 %x, 1"));
//! # Ok::<(), rulec::Error>(())
//! ```
//!
//! [`Compiler::optimize_spirv`] runs scalar replacement on a shader, which it takes as a [`BinaryFile`].
//!
//! The library prints nothing, and writes no file outside its [cache](Compiler::cache). What these pages show is stable.
//! Hidden items, and the crates whose names start with `rulec-`, may change in any release.

#![deny(missing_docs)]

mod binary_file;
mod built_in;
#[doc(hidden)]
pub mod command;
mod compiler;
mod emulation;
mod error;
mod folders;
mod peephole;
mod pipeline;
mod refinement;
mod requests;
mod rule_book;
mod scope;
mod session;
mod spirv;
mod target;
mod text_file;
mod validation;
mod verification;
mod workbench;

pub use binary_file::BinaryFile;
pub use compiler::Compiler;
pub use error::{Error, Warning};
pub use text_file::TextFile;
pub use verification::Proofs;

/// What it takes to write a pass, as `examples/own_pass.rs` does. It lays the IR open, so it is not stable.
#[doc(hidden)]
pub mod pass {
    pub use rulec_ir as ir;
    pub use rulec_passes::{Analyses, Changed, Context, Message, Options, Pass, Position, Report};
}
