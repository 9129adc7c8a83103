//! Bit vectors of any width. Those of up to 64 bits never allocate.

use super::Primitive;
use num_bigint::{BigInt, BigUint, Sign};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bits(Storage);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Storage {
    Small { width: u32, value: u64 },
    Large { width: u32, value: Arc<BigUint> },
}

fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

fn signed(width: u32, value: u64) -> i64 {
    ((value << (64 - width)) as i64) >> (64 - width)
}

impl Bits {
    /// The low `width` bits of an unsigned number.
    #[inline]
    pub fn new(width: u32, value: u64) -> Bits {
        match width {
            ..=64 => Bits(Storage::Small { width, value: value & mask(width) }),
            _ => Bits::large(width, value),
        }
    }

    #[inline(never)]
    fn large(width: u32, value: u64) -> Bits {
        Bits(Storage::Large { width, value: Arc::new(value.into()) })
    }

    /// The low `width` bits of a signed number.
    #[inline]
    pub fn from_signed(width: u32, value: i64) -> Bits {
        if width <= 64 { Bits::new(width, value as u64) } else { Bits::wrap(width, value.into()) }
    }

    /// The low `width` bits of an unsigned number given as little-endian bytes.
    pub fn from_bytes(width: u32, bytes: &[u8]) -> Bits {
        Bits::wrap(width, BigUint::from_bytes_le(bytes).into())
    }

    pub(super) fn wrap(width: u32, value: BigInt) -> Bits {
        let fits = value.sign() != Sign::Minus && value.bits() <= width.into();
        let (_, value) = if fits { value } else { value & ((BigInt::from(1) << width) - 1u8) }.into_parts();
        match width {
            ..=64 => Bits::new(width, value.iter_u64_digits().next().unwrap_or(0)),
            _ => Bits(Storage::Large { width, value: Arc::new(value) }),
        }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        let (Storage::Small { width, .. } | Storage::Large { width, .. }) = self.0;
        width
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Storage::Small { value, .. } => Some(*value),
            Storage::Large { value, .. } => u64::try_from(&**value).ok(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Storage::Small { width, value } => Some(signed(width, value)),
            Storage::Large { .. } => i64::try_from(self.signed()).ok(),
        }
    }

    /// The value as little-endian bytes, with zeros above its width.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.unsigned().magnitude().to_bytes_le();
        bytes.resize(self.width().div_ceil(8) as usize, 0);
        bytes
    }

    fn unsigned(&self) -> BigInt {
        match &self.0 {
            Storage::Small { value, .. } => (*value).into(),
            Storage::Large { value, .. } => BigUint::clone(value).into(),
        }
    }

    fn signed(&self) -> BigInt {
        let value = self.unsigned();
        if value.bit(u64::from(self.width() - 1)) { value - (BigInt::from(1) << self.width()) } else { value }
    }

    /// `width` bits from position `low` up, with zeros past the end.
    pub fn slice(&self, low: u32, width: u32) -> Bits {
        match self.0 {
            Storage::Small { value, .. } => Bits::new(width, value.checked_shr(low).unwrap_or(0)),
            // A lane of a vector, or of a mask.
            Storage::Large { ref value, .. } if low % 64 + width <= 64 => {
                Bits::new(width, value.iter_u64_digits().nth(low as usize / 64).unwrap_or(0) >> (low % 64))
            }
            Storage::Large { .. } => Bits::wrap(width, self.unsigned() >> low),
        }
    }

    pub fn sign_extend(&self, width: u32) -> Bits {
        self.to_i64().map_or_else(|| Bits::wrap(width, self.signed()), |value| Bits::from_signed(width, value))
    }

    /// These bits above `low`.
    pub fn concat(&self, low: &Bits) -> Bits {
        let width = self.width() + low.width();
        match (self.to_u64(), low.to_u64()) {
            (Some(high), Some(rest)) if width <= 64 => Bits::new(width, high << low.width() | rest),
            _ => Bits::wrap(width, self.unsigned() << low.width() | low.unsigned()),
        }
    }

    pub fn count_ones(&self) -> u32 {
        self.to_u64().map_or_else(|| self.unsigned().magnitude().count_ones() as u32, u64::count_ones)
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.to_u64().map_or_else(|| self.unsigned().bits() as u32, |value| 64 - value.leading_zeros())
    }

    pub fn trailing_zeros(&self) -> u32 {
        match self.0 {
            Storage::Small { width, value } => value.trailing_zeros().min(width),
            Storage::Large { width, .. } => self.unsigned().trailing_zeros().map_or(width, |count| count as u32),
        }
    }

    /// Arithmetic, logic, a shift or a comparison, on bits of the same width.
    #[inline]
    pub fn binary(&self, primitive: Primitive, other: &Bits) -> Bits {
        let (&Storage::Small { width, value: a }, &Storage::Small { value: b, .. }) = (&self.0, &other.0) else {
            return self.large_binary(primitive, other);
        };
        let value = match primitive {
            Primitive::Add => a.wrapping_add(b),
            Primitive::Subtract => a.wrapping_sub(b),
            Primitive::Multiply => a.wrapping_mul(b),
            Primitive::And => a & b,
            Primitive::Or => a | b,
            Primitive::Xor => a ^ b,
            Primitive::ShiftLeft if b < 64 => a << b,
            Primitive::ShiftRight if b < 64 => a >> b,
            Primitive::ShiftLeft | Primitive::ShiftRight => 0,
            Primitive::SignedShiftRight => (signed(width, a) >> b.min(63)) as u64,
            Primitive::UnsignedDivide if b != 0 => a / b,
            Primitive::UnsignedRemainder if b != 0 => a % b,
            Primitive::Equal => return Bits::new(1, (a == b).into()),
            Primitive::UnsignedLess => return Bits::new(1, (a < b).into()),
            Primitive::SignedLess => return Bits::new(1, (signed(width, a) < signed(width, b)).into()),
            _ => return self.large_binary(primitive, other),
        };
        Bits::new(width, value)
    }

    #[cold]
    fn large_binary(&self, primitive: Primitive, other: &Bits) -> Bits {
        let (a, b) = (self.unsigned(), other.unsigned());
        let amount = other.to_u64().unwrap_or(u64::MAX).min(self.width().into());
        let value = match primitive {
            Primitive::Add => a + b,
            Primitive::Subtract => a - b,
            Primitive::Multiply => a * b,
            Primitive::UnsignedRemainder | Primitive::SignedRemainder if other.is_zero() => a,
            Primitive::SignedDivide if other.is_zero() && self.leading_zeros() == 0 => BigInt::from(1),
            Primitive::UnsignedDivide | Primitive::SignedDivide if other.is_zero() => BigInt::from(-1),
            Primitive::UnsignedDivide => a / b,
            Primitive::UnsignedRemainder => a % b,
            Primitive::SignedDivide => self.signed() / other.signed(),
            Primitive::SignedRemainder => self.signed() % other.signed(),
            Primitive::And => a & b,
            Primitive::Or => a | b,
            Primitive::Xor => a ^ b,
            Primitive::ShiftLeft => a << amount,
            Primitive::ShiftRight => a >> amount,
            Primitive::SignedShiftRight => self.signed() >> amount,
            Primitive::Equal => return Bits::new(1, (a == b).into()),
            Primitive::UnsignedLess => return Bits::new(1, (a < b).into()),
            Primitive::SignedLess => return Bits::new(1, (self.signed() < other.signed()).into()),
            _ => unreachable!("{primitive:?} does not take two operands of one width"),
        };
        Bits::wrap(self.width(), value)
    }
}

/// Signed decimal, except that a single bit is 0 or 1.
impl fmt::Display for Bits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Storage::Small { width: 1, value } => value.fmt(out),
            Storage::Small { width, value } => signed(width, value).fmt(out),
            Storage::Large { .. } => self.signed().fmt(out),
        }
    }
}

/// Unsigned.
impl fmt::LowerHex for Bits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::LowerHex::fmt(&self.unsigned(), out)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{self:#x}: i{}", self.width())
    }
}
