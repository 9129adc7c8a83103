//! IEEE 754 arithmetic on bits. The width picks the format, of which that of 80 bits stores its integer bit, and every NaN result is the default quiet NaN.

use super::{Bits, Primitive};
use num_bigint::BigUint;
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestEven,
    NearestAway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatOperation {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The remainder of C's `fmod`.
    Remainder,
    SquareRoot,
    /// `a * b + c`, rounded once.
    MultiplyAdd,
    Less,
    Equal,
    /// To a whole number of the same format.
    Round(Rounding),
    /// To the format of this width.
    Convert(u32),
    /// Rounds toward zero and saturates. A NaN gives zero.
    ToInteger {
        width: u32,
        signed: bool,
    },
    FromInteger {
        width: u32,
        signed: bool,
    },
}

/// Evaluates the body with `$format` naming the format of a width.
macro_rules! in_format {
    ($width:expr, $format:ident => $body:expr) => {
        in_format!($width, $format, $body, 16 Half, 32 Single, 64 Double, 80 X87DoubleExtended, 128 Quad)
    };
    ($width:expr, $format:ident, $body:expr, $($bits:literal $name:ident),*) => {
        match $width {
            $($bits => {
                type $format = $name;
                $body
            })*
            _ => None,
        }
    };
}

/// The float of a width that is nearest to a decimal number.
pub(super) fn parse(text: &str, width: u32) -> Option<Bits> {
    in_format!(width, F => F::from_str_r(text, Round::NearestTiesToEven).ok().map(|parsed| encode(parsed.value)))
}

fn to_u128(bits: &Bits) -> Option<u128> {
    let half = |low| bits.slice(low, 64).to_u64().map(u128::from);
    (bits.width() <= 128).then_some(half(64)? << 64 | half(0)?)
}

fn decode<F: Float>(bits: &Bits) -> Option<F> {
    to_u128(bits).map(F::from_bits)
}

fn encode<F: Float>(value: F) -> Bits {
    let value = if value.is_nan() { F::NAN } else { value };
    Bits::from_bytes(F::BITS as u32, &value.to_bits().to_le_bytes())
}

fn convert<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

fn negated(bits: &Bits) -> Bits {
    Bits::new(bits.width(), 0).binary(Primitive::Subtract, bits)
}

/// Rounds toward zero and saturates, at any width.
fn to_integer<F: Float>(value: F, width: u32, signed: bool) -> Bits {
    if value.is_nan() || value.ilogb() < 0 || value.is_negative() && !signed {
        return Bits::new(width, 0);
    }
    let shift = |primitive, bits: Bits, amount: u32| bits.binary(primitive, &Bits::new(width, amount.into()));
    if i64::from(value.ilogb()) >= i64::from(width - u32::from(signed)) {
        let largest = shift(Primitive::ShiftRight, Bits::from_signed(width, -1), signed.into());
        return if value.is_negative() {
            largest.binary(Primitive::Xor, &Bits::from_signed(width, -1))
        } else {
            largest
        };
    }
    let excess = (value.ilogb() - 127).max(0);
    let digits = value.abs().scalbn(-excess).to_u128(128).value;
    let magnitude = shift(Primitive::ShiftLeft, Bits::from_bytes(width, &digits.to_le_bytes()), excess as u32);
    if value.is_negative() { negated(&magnitude) } else { magnitude }
}

/// Rounds to nearest, at any width. Of the bits below the top 128, it only matters whether any is set.
fn from_integer<F: Float>(bits: &Bits, signed: bool) -> Option<F> {
    let negative = signed && bits.leading_zeros() == 0;
    let magnitude = if negative { negated(bits) } else { bits.clone() };
    let excess = (magnitude.width() - magnitude.leading_zeros()).saturating_sub(128);
    let top = to_u128(&magnitude.slice(excess, 128))? | u128::from(magnitude.trailing_zeros() < excess);
    let value = F::from_u128(top).value.scalbn(excess as i32);
    Some(if negative { -value } else { value })
}

/// Finds three more digits than the format has, the lowest of which also records a remainder, and rounds once.
fn square_root<F: Float>(value: F) -> Option<F> {
    if value.is_negative() || !value.is_finite_non_zero() {
        return Some(if value < F::ZERO { F::NAN } else { value });
    }
    let (half_exponent, fraction) = (value.ilogb().div_euclid(2), F::PRECISION as i32 - 1);
    let normal = value.scalbn(-value.ilogb()).scalbn(fraction).to_u128(128).value;
    let square = BigUint::from(normal) << (fraction + 6 + value.ilogb().rem_euclid(2));
    let root = u128::try_from(square.sqrt()).ok()?;
    let inexact = BigUint::from(root).pow(2) != square;
    Some(F::from_u128(root | u128::from(inexact)).value.scalbn(half_exponent - fraction - 3))
}

impl FloatOperation {
    pub(super) fn apply(self, operands: &[&Bits]) -> Option<Bits> {
        let first = operands[0];
        match self {
            FloatOperation::Convert(width) => {
                in_format!(first.width(), F => in_format!(width, To => Some(encode(convert::<F, To>(decode(first)?)))))
            }
            FloatOperation::FromInteger { width, signed } => {
                in_format!(width, F => from_integer::<F>(first, signed).map(encode))
            }
            FloatOperation::SquareRoot => in_format!(first.width(), F => square_root::<F>(decode(first)?).map(encode)),
            _ => in_format!(first.width(), F => self.within::<F>(operands)),
        }
    }

    fn within<F: Float>(self, operands: &[&Bits]) -> Option<Bits> {
        let operand = |index: usize| decode::<F>(operands[index]);
        let first = operand(0)?;
        let result = match self {
            FloatOperation::Add => first + operand(1)?,
            FloatOperation::Subtract => first - operand(1)?,
            FloatOperation::Multiply => first * operand(1)?,
            FloatOperation::Divide => first / operand(1)?,
            FloatOperation::Remainder => first.c_fmod(operand(1)?),
            FloatOperation::MultiplyAdd => first.mul_add(operand(1)?, operand(2)?),
            FloatOperation::Less => return Some(Bits::new(1, (first < operand(1)?).into())),
            FloatOperation::Equal => return Some(Bits::new(1, (first == operand(1)?).into())),
            FloatOperation::Round(rounding) => first.round_to_integral(match rounding {
                Rounding::Down => Round::TowardNegative,
                Rounding::Up => Round::TowardPositive,
                Rounding::TowardZero => Round::TowardZero,
                Rounding::NearestEven => Round::NearestTiesToEven,
                Rounding::NearestAway => Round::NearestTiesToAway,
            }),
            FloatOperation::ToInteger { width, signed } => return Some(to_integer(first, width, signed)),
            _ => return None,
        };
        Some(encode(result.value))
    }
}
