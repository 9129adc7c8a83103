//! Turns the values and operations of the IR into those that the rules know.
//!
//! Pointers become integers, and an aggregate becomes a list of scalars, as does a vector that is not in [pieces]. A
//! scalar of an illegal type stays whole in the graph, where rules expand it, and is [taken apart](bits) only where it
//! crosses an edge or a call. So on a 32-bit target `{ ptr, i64 }` is the two scalars `i32` and `i64`, and a phi of it
//! is three parameters of type `i32`.

pub(crate) mod bits;
pub(crate) mod blocks;
pub(crate) mod division;
pub(crate) mod extended;
pub(crate) mod library;
pub(crate) mod memory;
pub(crate) mod operation;
pub(crate) mod pieces;
mod thread_local;
pub(crate) mod value;
pub(crate) mod vector;
