//! The rule language: text is parsed to a syntax tree, checked into a [`Library`] of definitions and rules, and given
//! meaning by one evaluator that constant folding, guards and proofs all share.

mod access;
mod bit_set;
mod cache;
mod check;
mod deferred;
mod evaluate;
mod expression;
mod fast_math;
mod library;
mod limits;
mod machine;
mod meaning;
mod requirement;
mod rule;
mod source;
mod syntax;
pub mod text;
mod types;
mod value;

pub use access::{AccessKind, Atomicity, Kept};
pub use bit_set::members;
pub use cache::{CacheEntry, Libraries, load_cached, prune_cache};
pub use check::load;
pub use deferred::{Deferred, DeferredMap};
pub use evaluate::{Closed, EvaluationError, Evaluator, Locals, TypeUse, World};
pub use expression::{Body, Expression};
pub use library::*;
pub use machine::{Class, ClassId, Machine, Register};
pub use meaning::Datum;
pub use requirement::{Assumption, Features, Gate, MAX_SWITCHES, Requirement};
pub use rule::*;
pub use source::{Diagnostic, Source, Span};
pub use syntax::without_comment;
pub use types::{Kind, Type};
pub use value::{Atom, Bits, FloatOperation, Primitive, Rounding, Value};
