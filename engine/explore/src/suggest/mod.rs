//! Suggests instructions: finds the groups of instructions whose fusion would save the most in a run of a program.
//!
//! 1. Each function's code is surveyed in SSA form, for the groups that a window rule could join: trees such as a shift,
//!    a sum and a load, and pairs that read one register. Each is a *site* of some *shape*, which is the pattern of that
//!    rule with holes for its constants. A [`Census`] gathers the sites, and how often each instruction ran.
//! 2. A shape's *formula* is the meanings of its instructions, composed. Shapes with one formula share an instruction,
//!    as `ADD(SHIFT(x, #n), y)` and `ADD(y, SHIFT(x, #n))` do. So does one that is the same when a hole is zero.
//! 3. The bits of the immediates are dealt out to the holes, and the sites that fit are chosen as the compiler would
//!    choose them. That gives an estimate of the gain, and the best few become [`Proposal`]s: text for a rule file.
//!
//! The caller proves a proposal, compiles with it and runs the program again. That run measures the gain, and is the
//! census for the next instruction, so no saving is counted twice.

mod census;
mod fields;
mod formula;
mod proposal;
mod ranking;
mod shape;
mod spelling;

pub use census::{Census, Sites};
pub use proposal::Proposal;
pub use ranking::rank;
pub use rulec_target::Timing;

/// What an instruction may be. It also makes at most one access to memory.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The registers that it reads and writes. Machine state does not count.
    pub inputs: usize,
    pub outputs: usize,
    /// Of all its immediates together.
    pub immediate_bits: u32,
    /// The instructions that it replaces.
    pub length: usize,
}
