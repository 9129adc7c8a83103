//! Machine code, and the passes that take it from selected instructions to the blocks that are printed.
//!
//! A function's [`Code`] starts in SSA form over virtual registers. The passes of [`ssa`] and [`window`] improve it,
//! [`spill`] and [`schedule`] decide what is in registers when, [`regalloc`] chooses the registers, [`frame`] lays out
//! the stack, and [`layout`] orders the blocks. [`check`] validates the result of each, and [`dump`] shows it.

pub mod analysis;
pub mod check;
mod code;
pub mod condition;
pub mod constraints;
pub mod debug;
pub mod dump;
mod edits;
pub mod frame;
mod handler;
mod instruction;
pub mod layout;
mod ledger;
mod lists;
pub mod module;
mod note;
mod operands;
mod pressure;
pub mod regalloc;
mod request;
mod reservation;
pub mod schedule;
pub mod spill;
pub mod ssa;
mod statement;
mod symbol;
pub mod trial;
pub mod window;

pub use code::{Block, Blocks, Chain, Code, Frame, JumpTable, Local, MachineBlock, Phase, Placed};
pub use handler::{Clause, Handler, Handlers};
pub use instruction::{Access, Action, Argument, Arguments, Footprint, Instruction, Virtual};
pub use note::{Cause, Note, Stage};
pub use request::{Context, Lower, Lowered, Outline, Request};
pub use reservation::Provisions;
pub use statement::{Operand, Statement};
pub use symbol::{Fragment, Symbols};
