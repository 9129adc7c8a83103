//! Proves rules and IR pairs, and tests the meanings that the proofs rest on.

#![allow(clippy::mutable_key_type, reason = "a term is hashed and compared by its index alone")]

mod combinations;
pub mod example;
mod instructions;
mod pair;
pub mod random;
pub mod rules;
pub mod solver;

pub use instructions::forms::{Choice, choices, forms};
pub use instructions::{Finding, RunError, Tested, test_instructions};
pub use pair::{Contents, DEFAULT_UNROLL, Inputs, Obstacle, Options as PairOptions, Pair, Refinement, Side, Witness};
