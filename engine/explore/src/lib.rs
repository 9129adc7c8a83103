//! Tools for those who design or tune an instruction set.

pub mod experiment;
