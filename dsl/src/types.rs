//! The types of the values that operations work on.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The width of each float format, and of its fraction.
const FLOAT_FORMATS: [(u32, u32); 4] = [(16, 10), (32, 23), (64, 52), (128, 112)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// The result of an operation that has only an effect.
    Void,
    Int,
    /// An IEEE 754 binary format.
    Float,
    /// A member of an `enum`.
    Atom,
    /// An address that only the assembler or linker knows.
    Symbol,
    /// The constant of a shuffle: for each lane of the result, the lane that it comes from, or -1 for poison.
    Mask,
}

/// A scalar, or a vector of two or more lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Type {
    pub kind: Kind,
    pub lanes: u16,
    /// The width of one lane.
    pub bits: u32,
}

impl Type {
    /// The widest integer that rules compute with.
    pub const MAX_BITS: u32 = 1 << 16;
    pub const VOID: Type = Type::scalar(Kind::Void, 0);
    pub const ATOM: Type = Type::scalar(Kind::Atom, 0);
    /// One lane of a mask.
    pub const MASK: Type = Type::scalar(Kind::Mask, 16);
    pub const BOOL: Type = Type::int(1);
    /// The bits of an 80-bit float. Only the operations that are named `extended_…` take them for a number.
    pub const EXTENDED: Type = Type::int(80);

    pub const fn scalar(kind: Kind, bits: u32) -> Type {
        Type { kind, lanes: 1, bits }
    }

    pub const fn int(bits: u32) -> Type {
        Type::scalar(Kind::Int, bits)
    }

    pub const fn float(bits: u32) -> Type {
        Type::scalar(Kind::Float, bits)
    }

    /// The bits after the point in the float format that is as wide as a lane, if there is one.
    pub fn fraction_bits(self) -> Option<u32> {
        FLOAT_FORMATS.iter().find(|(bits, _)| *bits == self.bits).map(|(_, fraction)| *fraction)
    }

    /// The floats, from the narrowest.
    pub fn floats() -> [Type; 4] {
        FLOAT_FORMATS.map(|(bits, _)| Type::float(bits))
    }

    pub fn element(self) -> Type {
        Type { lanes: 1, ..self }
    }

    /// The width of all lanes together.
    pub fn total_bits(self) -> u32 {
        self.bits * u32::from(self.lanes)
    }

    /// The width of the value that stands for a constant: one lane that fills a vector, or the whole of a mask.
    pub fn constant_bits(self) -> u32 {
        if self.kind == Kind::Mask { self.total_bits() } else { self.bits }
    }

    /// The bytes that a load or store of this type touches.
    pub fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    /// Reads a type's name, such as `i32`, `f64` or `<4 x i16>`.
    pub fn from_name(name: &str) -> Option<Type> {
        if let Some((lanes, element)) =
            name.strip_prefix('<').and_then(|name| name.strip_suffix('>')?.split_once(" x "))
        {
            let element = Type::from_name(element).filter(|element| element.lanes == 1)?;
            return Some(Type { lanes: lanes.parse().ok().filter(|lanes| (2..=1024).contains(lanes))?, ..element });
        }
        let (letter, digits) = name.split_at_checked(1)?;
        match (letter, digits.parse().ok()?) {
            ("i", bits @ 1..=Type::MAX_BITS) => Some(Type::int(bits)),
            ("f", bits) => Type::floats().into_iter().find(|float| float.bits == bits),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            Kind::Mask => write!(out, "a mask of {} lanes", self.lanes),
            _ if self.lanes > 1 => write!(out, "<{} x {}>", self.lanes, self.element()),
            Kind::Void => out.write_str("void"),
            Kind::Int => write!(out, "i{}", self.bits),
            Kind::Float => write!(out, "f{}", self.bits),
            Kind::Atom => out.write_str("an enum"),
            Kind::Symbol => out.write_str("symbol"),
        }
    }
}
