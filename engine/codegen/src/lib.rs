//! The code generator. Each function is translated into an e-graph and a skeleton, lowered by the target's rules, and
//! finished into assembly text.

mod code;
mod condition;
mod emit;
mod error;
mod finish;
mod improve;
mod module;
pub mod provenance;
mod skeleton;
mod symbol;
mod target;
mod translate;

pub use error::Error;
pub use finish::spell::{Operand, Speller, Statement};
pub use module::{compile, compile_observed};
pub use target::{Description, DescriptionError, Target, TargetError, Toolchain};
