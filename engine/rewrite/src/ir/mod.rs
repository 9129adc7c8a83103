//! How LLVM IR and the terms of rules correspond.

mod dictionary;
mod leaves;
mod opcodes;
mod reading;
mod sketch;
mod spelling;

pub use dictionary::Dictionary;
pub(crate) use dictionary::MAX_CONSTANT_LANES;
pub use leaves::path_to_leaves;
pub use reading::{Operand, Reader, Reading};
pub use spelling::{Overloads, Spelling};
