//! The code generator. Each function is translated into an e-graph and a skeleton, lowered by the target's rules, and
//! finished into assembly text.

mod code;
mod emit;
mod error;
mod finish;
mod module;
mod skeleton;
mod symbol;
mod target;
mod translate;

pub use error::Error;
pub use finish::spell::{Operand, Speller, Statement};
pub use module::compile;
pub use target::{Description, DescriptionError, Target, TargetError, Toolchain};
