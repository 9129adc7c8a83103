//! Analyses of control flow. They take any graph over dense indexes whose entry is node 0, and never recurse.

mod cfg;
mod dominators;
mod loops;

pub use cfg::{Cfg, Node};
pub use dominators::Dominators;
pub use loops::{Loop, Loops};
