//! Literals that get their bits only when their width is known: floats, and integers beyond 64 signed bits.

use super::Bits;
use num_bigint::BigInt;

pub(crate) fn is_float_numeral(text: &str) -> bool {
    !text.contains('x') && text.contains(['.', 'e'])
}

/// Reads a decimal, `0x` or `0b` integer, perhaps with a sign and underscores.
pub(crate) fn parse_integer(text: &str) -> Option<BigInt> {
    if let Some(size) = text.strip_prefix('-') {
        return parse_integer(size).map(|size| -size);
    }
    let digits = text.replace('_', "");
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, digits.as_str()),
    };
    BigInt::parse_bytes(digits.as_bytes(), radix)
}

/// An integer wraps to the width. A float is rounded to the format of that width, if there is one.
pub(crate) fn numeral_bits(text: &str, width: u32) -> Option<Bits> {
    if is_float_numeral(text) {
        super::float::parse(text, width)
    } else {
        Some(Bits::wrap(width, parse_integer(text)?))
    }
}
