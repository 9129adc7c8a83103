//! Reduces a constant to what an object file can express: a number, plus one symbol, minus another.

use super::{Context, is_elsewhere};
use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};
use rulec_ir::{BinaryOperator, CastOperator, Constant, ConstantExpression, ConstantKind, Kind, Type};
use rulec_target::Error;
use std::fmt::{self, Display};

pub struct Scalar {
    pub width: u64,
    number: BigUint,
    plus: Option<String>,
    minus: Option<String>,
}

pub fn evaluate(context: &Context, constant: Constant) -> Result<Scalar, Error> {
    let value = context.scalar(constant).filter(|value| value.plus.is_some() || value.minus.is_none());
    value.ok_or_else(|| unsupported(context, constant))
}

pub fn unsupported(context: &Context, constant: Constant) -> Error {
    Error::new(format!("an initialiser cannot hold the constant `{:.200}`", context.module.display_constant(constant)))
}

impl Scalar {
    fn number(width: u64, number: impl Into<BigInt>) -> Scalar {
        let mut number = number.into();
        if number.is_negative() || number.bits() > width {
            number &= (BigInt::one() << width) - 1u8;
        }
        Scalar { width, number: number.into_parts().1, plus: None, minus: None }
    }

    /// The value, unless it depends on an address.
    pub fn bits(&self) -> Option<&BigUint> {
        (self.plus.is_none() && self.minus.is_none()).then_some(&self.number)
    }

    /// Whether this is a place near a symbol, and not a difference.
    pub fn is_address(&self) -> bool {
        self.minus.is_none() && self.signed().to_i32().is_some()
    }

    fn signed(&self) -> BigInt {
        let number = BigInt::from(self.number.clone());
        if self.number.bit(self.width - 1) { number - (BigInt::one() << self.width) } else { number }
    }

    fn negated(self) -> Scalar {
        let negated = Scalar::number(self.width, -self.signed());
        Scalar { plus: self.minus, minus: self.plus, ..negated }
    }

    fn add(self, other: Scalar) -> Option<Scalar> {
        let either = |first: Option<String>, second: Option<String>| match (first, second) {
            (Some(_), Some(_)) => None,
            (first, second) => Some(first.or(second)),
        };
        let sum = Scalar::number(self.width, self.number + other.number);
        let (plus, minus) = (either(self.plus, other.plus)?, either(self.minus, other.minus)?);
        Some(if plus == minus { sum } else { Scalar { plus, minus, ..sum } })
    }

    /// Truncates, or extends with zeros.
    fn resized(self, width: u64) -> Scalar {
        // The distance from a symbol keeps its sign, since the sum does not wrap.
        let number = self.bits().map_or_else(|| self.signed(), |bits| bits.clone().into());
        Scalar { plus: self.plus, minus: self.minus, ..Scalar::number(width, number) }
    }
}

impl Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(plus) = &self.plus else { return write!(out, "{}", self.number) };
        out.write_str(plus)?;
        if let Some(minus) = &self.minus {
            write!(out, "-{minus}")?;
        }
        if self.number.is_zero() { Ok(()) } else { write!(out, "{:+}", self.signed()) }
    }
}

impl Context<'_> {
    /// A vector counts as the integer that its lanes make up.
    fn scalar(&self, constant: Constant) -> Option<Scalar> {
        let pools = &self.module.pools;
        let ty = pools[constant].ty;
        let width = self.layout.size_in_bits(pools, ty);
        let symbol = |name: String| Scalar { plus: Some(name), ..Scalar::number(width, 0) };
        Some(match &pools[constant].kind {
            _ if pools.is_aggregate(ty) || width == 0 => return None,
            ConstantKind::Int(bits) => Scalar::number(width, bits.clone()),
            ConstantKind::Float(bits) => Scalar::number(width, *bits),
            ConstantKind::Null | ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                Scalar::number(width, 0)
            }
            // It would take a relocation through the procedure linkage table, which few assemblers have for data.
            &ConstantKind::DsoLocalEquivalent(global) if !self.is_local(global) => return None,
            &ConstantKind::BlockAddress { function, .. } if is_elsewhere(&self.module.globals[function]) => {
                return None;
            }
            &(ConstantKind::Global(global)
            | ConstantKind::DsoLocalEquivalent(global)
            | ConstantKind::NoCfi(global)) => symbol(self.spelling(global).to_owned()),
            &ConstantKind::BlockAddress { function, block } => symbol(self.block_label(function, block)),
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                let mut bits = BigUint::zero();
                for index in (0..pools.member_count(ty)?).rev() {
                    let lane = self.scalar(pools.member(constant, index)?)?;
                    bits = bits << lane.width | lane.bits()?;
                }
                Scalar::number(width, bits)
            }
            ConstantKind::Expression(expression) => {
                let is_lanewise = pools.scalar_type(ty) != ty && expression.kind != Kind::Cast(CastOperator::BitCast);
                return if is_lanewise { None } else { self.expression(expression, width) };
            }
            _ => return None,
        })
    }

    fn expression(&self, expression: &ConstantExpression, width: u64) -> Option<Scalar> {
        let (&first, others) = expression.operands.split_first()?;
        let first = self.scalar(first)?;
        match expression.kind {
            Kind::GetElementPtr { source } => first.add(Scalar::number(width, self.element_offset(source, others)?)),
            Kind::Cast(operator) => cast(operator, first, width),
            Kind::Binary(operator) => binary(operator, first, self.scalar(*others.first()?)?),
            _ => None,
        }
    }

    fn element_offset(&self, source: Type, indices: &[Constant]) -> Option<BigInt> {
        let offset = self.module.wrapping_element_offset(source, indices.iter().map(|&index| index.into()))?;
        offset.scaled.iter().try_fold(offset.constant.into(), |sum: BigInt, &(index, size)| {
            Some(sum + self.scalar(index.as_constant()?).filter(|index| index.bits().is_some())?.signed() * size)
        })
    }
}

fn cast(operator: CastOperator, value: Scalar, width: u64) -> Option<Scalar> {
    use CastOperator::*;
    let is_number = value.bits().is_some();
    match operator {
        Trunc | BitCast | AddrSpaceCast | PtrToInt | PtrToAddr => Some(value.resized(width)),
        ZExt | IntToPtr if is_number || width <= value.width => Some(value.resized(width)),
        SExt if is_number => Some(Scalar::number(width, value.signed())),
        _ => None,
    }
}

/// The operators that are left out can no longer be written in a constant, or never could.
fn binary(operator: BinaryOperator, left: Scalar, right: Scalar) -> Option<Scalar> {
    let width = left.width;
    let distance = || right.bits()?.to_u64().filter(|&distance| distance < width);
    let bits = match operator {
        BinaryOperator::Add => return left.add(right),
        BinaryOperator::Sub => return left.add(right.negated()),
        BinaryOperator::Mul => left.bits()? * right.bits()?,
        BinaryOperator::And => left.bits()? & right.bits()?,
        BinaryOperator::Or => left.bits()? | right.bits()?,
        BinaryOperator::Xor => left.bits()? ^ right.bits()?,
        BinaryOperator::Shl => left.bits()? << distance()?,
        BinaryOperator::LShr => left.bits()? >> distance()?,
        BinaryOperator::AShr if left.bits().is_some() => {
            return Some(Scalar::number(width, left.signed() >> distance()?));
        }
        _ => return None,
    };
    Some(Scalar::number(width, bits))
}

/// A constant as the assembler spells it, if it can.
pub fn spell_constant(context: &Context, constant: Constant) -> Option<String> {
    evaluate(context, constant).ok().map(|scalar| scalar.to_string())
}
