//! Plans a permutation of bytes as a tree of the target's own permutes. It works on positions alone, and builds
//! nothing.
//!
//! The [catalogue] lists what each permute does to the bytes, a [search] works backward from a [goal](plan::Goal), and
//! the [planner] weighs what that finds against blends, table lookups and moves of single lanes.

pub(crate) mod catalogue;
pub(crate) mod plan;
pub(crate) mod planner;
mod search;
mod shelf;
