//! Proves rules and IR pairs, and tests the meanings that the proofs rest on.

pub mod example;
mod instructions;
pub mod random;
pub mod rules;
pub mod solver;

pub use instructions::{Finding, RunError, Tested, test_instructions};
