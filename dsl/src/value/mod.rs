//! The values of the meaning language, and the primitive functions that all meanings are built from.

mod bits;
mod float;
mod numeral;

pub use bits::Bits;
pub use float::{FloatOperation, Rounding};
pub(crate) use numeral::{is_float_numeral, numeral_bits, parse_integer};

use crate::Type;
use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An interned name: a member of an `enum`, or the text of an event. Enums that share a member's name share the atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Atom(u32);
entity_impl!(Atom);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// An integer without a width. It takes the width of the bits it meets, wrapping if it must.
    Number(i64),
    /// A float or a large integer, as it is written. It too takes the width of the bits it meets.
    Numeral(Arc<String>),
    Bits(Bits),
    /// Bits that only the [`World`](crate::World) knows, such as the address of a symbol.
    Unknown {
        id: u32,
        width: u32,
    },
    Atom(Atom),
    Type(Type),
    Tuple(Arc<Vec<Value>>),
    /// The result of an effect, and the content of a variable that is not set yet.
    Nothing,
}

impl Value {
    pub fn bool(truth: bool) -> Value {
        Value::Bits(Bits::new(1, truth.into()))
    }

    pub fn bits(&self) -> Option<&Bits> {
        match self {
            Value::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn width(&self) -> Option<u32> {
        match self {
            Value::Bits(bits) => Some(bits.width()),
            Value::Unknown { width, .. } => Some(*width),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        self.bits().is_some_and(|bits| !bits.is_zero())
    }
}

impl From<Bits> for Value {
    fn from(bits: Bits) -> Value {
        Value::Bits(bits)
    }
}

/// A total function on bits. Division by zero and long shifts give what SMT-LIB says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Primitive {
    Add,
    Subtract,
    Multiply,
    UnsignedDivide,
    SignedDivide,
    UnsignedRemainder,
    SignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Equal,
    UnsignedLess,
    SignedLess,
    /// Takes a condition and two alternatives.
    Select,
    /// Takes the high part first.
    Concat,
    Slice {
        low: u32,
        width: u32,
    },
    ZeroExtend(u32),
    SignExtend(u32),
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    Float(FloatOperation),
}

impl Primitive {
    /// Whether it compares two integers.
    pub fn compares(self) -> bool {
        matches!(self, Primitive::Equal | Primitive::SignedLess | Primitive::UnsignedLess)
    }

    /// The width of the result, given that of the operand at each position.
    pub fn width(self, operand: impl Fn(usize) -> u32) -> u32 {
        use FloatOperation::{Convert, Equal, FromInteger, Less, ToInteger};
        match self {
            Primitive::Equal | Primitive::UnsignedLess | Primitive::SignedLess | Primitive::Float(Less | Equal) => 1,
            Primitive::Select => operand(1),
            Primitive::Concat => operand(0) + operand(1),
            Primitive::Slice { width, .. } | Primitive::ZeroExtend(width) | Primitive::SignExtend(width) => width,
            Primitive::Float(Convert(width) | ToInteger { width, .. } | FromInteger { width, .. }) => width,
            _ => operand(0),
        }
    }

    /// Computes the function on operands whose widths suit it. `None` for a float format that it does not cover.
    pub fn apply(self, operands: &[&Bits]) -> Option<Bits> {
        let first = operands[0];
        Some(match self {
            Primitive::Select => operands[if first.is_zero() { 2 } else { 1 }].clone(),
            Primitive::Concat => first.concat(operands[1]),
            Primitive::Slice { low, width } => first.slice(low, width),
            Primitive::ZeroExtend(width) => first.slice(0, width),
            Primitive::SignExtend(width) => first.sign_extend(width),
            Primitive::CountOnes => Bits::new(first.width(), first.count_ones().into()),
            Primitive::LeadingZeros => Bits::new(first.width(), first.leading_zeros().into()),
            Primitive::TrailingZeros => Bits::new(first.width(), first.trailing_zeros().into()),
            Primitive::Float(operation) => operation.apply(operands)?,
            _ => first.binary(self, operands[1]),
        })
    }
}
