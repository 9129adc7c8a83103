//! What machine code keeps so that a debugger can find values. All of it lies beside the instructions, and no pass
//! decides anything by it, so the code is the same without it.
//!
//! Selection says which virtual registers hold each value of the IR, as [terms](Terms). Once the frame is built, a
//! [`Follower`] finds the real registers and spill slots that hold those before each instruction. Each instruction is
//! then given a [snapshot](Snapshots) of where the variables are, which it takes along through layout.

mod holdings;
mod snapshots;
mod terms;

pub use holdings::{Call, Follower, Holdings, Place};
pub use snapshots::{CallSnapshot, Row, Snapshot, Snapshots};
pub use terms::{Formula, Operator, Part, Parts, Term, TermData, Terms};
