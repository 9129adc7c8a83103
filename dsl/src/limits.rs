//! Limits on rule files. They lie above what targets need, and bound the time, stack and memory that a file can claim.

/// How deep brackets may nest.
pub const MAX_BRACKETS: usize = 100;

/// How deep an expression may be, with its operators, its steps and the functions that it calls. Code may recurse over it.
pub const MAX_DEPTH: usize = 500;

/// The longest text of one rule or definition.
pub const MAX_ITEM_BYTES: usize = 1 << 16;

/// How much text all families and named patterns may expand to.
pub const MAX_EXPANSION_BYTES: usize = 8 << 20;

/// The most values in a tuple, with those of the tuples in it.
pub const MAX_TUPLE_VALUES: usize = 256;

/// How many operands may lie one within the other.
pub const MAX_OPERAND_NESTING: usize = 8;

/// The most mistakes that are reported at once.
pub const MAX_ERRORS: usize = 100;

pub fn too_deep(span: crate::Span) -> crate::Diagnostic {
    span.error(format!("this expression is more than {MAX_DEPTH} levels deep"))
}
