//! Parses integer and floating-point literals.

use num_bigint::BigInt;
use num_traits::One;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail};
use crate::{Constant, ConstantKind, ErrorKind, FloatKind, MAX_INT_WIDTH, Type};

/// Narrows the bits of a double, if nothing is lost.
fn narrow<Narrow: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<Narrow>,
{
    let double = Double::from_bits(bits.into());
    if double.is_nan() {
        // A conversion would make a signalling NaN quiet.
        let dropped = Double::PRECISION - Narrow::PRECISION;
        let payload = u128::from(bits) & ((1 << (Double::PRECISION - 1)) - 1);
        let infinity = if double.is_negative() { -Narrow::INFINITY } else { Narrow::INFINITY };
        return (payload % (1 << dropped) == 0).then(|| infinity.to_bits() | payload >> dropped);
    }
    let mut loses_information = false;
    let narrow: Narrow = double.convert(&mut loses_information).value;
    (!loses_information).then(|| narrow.to_bits())
}

fn float_bits(text: &str, kind: FloatKind) -> Option<u128> {
    let double = match text.strip_prefix("0x").map(|digits| (digits, digits.split_at(1))) {
        Some((_, (letter @ ("H" | "R" | "K" | "L" | "M"), digits))) => {
            let bits = u128::from_str_radix(digits, 16).ok()?;
            return match (letter, kind) {
                ("H", FloatKind::Half) | ("R", FloatKind::BFloat) | ("K", FloatKind::Extended) => {
                    (bits >> kind.bits() == 0).then_some(bits)
                }
                // The low half is written first.
                ("L", FloatKind::Quad) | ("M", FloatKind::DoubleDouble) => {
                    (digits.len() == 32 || bits == 0).then(|| bits.rotate_left(64))
                }
                _ => None,
            };
        }
        Some((digits, _)) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse::<f64>().ok()?.to_bits(),
    };
    match kind {
        FloatKind::Half => narrow::<Half>(double),
        FloatKind::BFloat => narrow::<BFloat>(double),
        FloatKind::Float => narrow::<Single>(double),
        FloatKind::Double => Some(double.into()),
        FloatKind::Extended | FloatKind::Quad | FloatKind::DoubleDouble => None,
    }
}

/// `u0x…` or `s0x…`. The sign of the second is its highest set bit, as in LLVM.
fn hexadecimal_int(text: &str) -> Option<BigInt> {
    let digits = text.strip_prefix(['u', 's'])?.strip_prefix("0x")?;
    let value = BigInt::parse_bytes(digits.as_bytes(), 16)?;
    let is_negative = text.starts_with('s') && value.bits() > 0;
    Some(if is_negative { &value - (BigInt::one() << value.bits()) } else { value })
}

impl Parser<'_> {
    pub fn at_int(&self) -> bool {
        self.at(TokenKind::Integer) || self.token.text.starts_with("u0x") || self.token.text.starts_with("s0x")
    }

    /// A literal of an integer type. Excess bits are dropped, as in LLVM.
    pub fn int_literal(&mut self, ty: Type) -> Parsed<Constant> {
        let text = self.token.text;
        let constant = if let Ok(small) = text.parse::<i64>() {
            self.pools.int(ty, small)
        } else if text.len() > MAX_INT_WIDTH as usize / 3 {
            return fail(ErrorKind::Limit, self.token.span(), format!("integers have at most {MAX_INT_WIDTH} bits"));
        } else {
            let Some(value) = text.parse().ok().or_else(|| hexadecimal_int(text)) else {
                return self.expected("an integer");
            };
            self.pools.int(ty, value)
        };
        self.advance();
        Ok(constant)
    }

    pub fn float_literal(&mut self, ty: Type, kind: FloatKind) -> Parsed<Constant> {
        let token = self.take(TokenKind::Float, "a floating-point number")?;
        let Some(bits) = float_bits(token.text, kind) else {
            let message = format!("`{:.60}` is not an exact value of type `{}`", token.text, <&str>::from(kind));
            return fail(ErrorKind::Type, token.span(), message);
        };
        Ok(self.pools.constant(ty, ConstantKind::Float(bits)))
    }
}
