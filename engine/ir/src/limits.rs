//! Limits on the input. They lie above what compilers emit, and bound the time, stack and memory that it can claim.

/// The deepest nesting of a type, a constant or metadata that is written in place. Code may recurse over these.
pub const MAX_NESTING: u32 = 200;

/// The widest integer type, in bits.
pub const MAX_INT_WIDTH: u32 = 1 << 16;

/// The most lanes in a vector type.
pub const MAX_VECTOR_LANES: u32 = 1 << 13;

/// The most bits in a vector of integers.
pub const MAX_VECTOR_BITS: u32 = 1 << 20;

/// The longest text that a name for a type other than a struct may stand for. Such a name is printed as that text.
pub const MAX_ABBREVIATION_BYTES: usize = 1 << 12;

/// The largest type that is allocated, accessed or indexed, in bytes. Its size in bits still fits 64 bits.
pub const MAX_TYPE_BYTES: u64 = (1 << 61) - 1;

/// The longest text, so that offsets and indexes fit 32 bits with room to spare.
pub const MAX_INPUT_BYTES: usize = i32::MAX as usize;
