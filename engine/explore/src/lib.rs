//! Tools for those who design or tune an instruction set.

#![allow(clippy::mutable_key_type, reason = "a term is hashed and compared by its index alone")]

pub mod derive;
pub mod experiment;
pub mod suggest;
pub mod synthesis;
mod tape;
