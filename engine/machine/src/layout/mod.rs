//! Control flow after the frame is built: which blocks there are, their order, and the jumps between them.

mod align;
pub mod flow;
pub mod place;
pub mod predicate;
pub mod relax;
pub mod tails;
