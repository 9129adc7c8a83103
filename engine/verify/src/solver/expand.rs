//! Defines the primitives that have no circuit of their own in terms of those that do.

use super::{Term, float};
use rulec_dsl::Primitive;

/// An equal term whose outermost primitive is simpler, if this one's needs it.
pub(super) fn expansion(term: Term<'_>) -> Option<Term<'_>> {
    let (primitive, operands) = term.application()?;
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let width = a.width();
    Some(match primitive {
        Primitive::SignedDivide => (magnitude(a) / magnitude(b)).negated_if(a.sign() ^ b.sign()),
        Primitive::SignedRemainder => (magnitude(a) % magnitude(b)).negated_if(a.sign()),
        Primitive::CountOnes => ones(a).resize(width),
        Primitive::LeadingZeros => zeros_before_one(a, (0..width).map(|index| width - 1 - index)),
        Primitive::TrailingZeros => zeros_before_one(a, 0..width),
        Primitive::Float(operation) => float::expansion(operation, &operands),
        _ => return None,
    })
}

impl<'t> Term<'t> {
    pub(super) fn negated_if(self, condition: Term<'t>) -> Term<'t> {
        condition.select(-self, self)
    }
}

pub(super) fn magnitude(value: Term<'_>) -> Term<'_> {
    value.negated_if(value.sign())
}

/// How many bits it takes to count up to a number.
fn digits(number: u32) -> u32 {
    number.ilog2() + 1
}

/// A tree of sums that splits at powers of two, so that it shares the counts of a value's halves.
fn ones(value: Term<'_>) -> Term<'_> {
    let width = value.width();
    if width == 1 {
        return value;
    }
    let seam = width.next_power_of_two() / 2;
    ones(value.slice(0, seam)).resize(digits(width)) + ones(value.slice(seam, width - seam)).resize(digits(width))
}

fn zeros_before_one(value: Term<'_>, positions: impl Iterator<Item = u32>) -> Term<'_> {
    let count = |number: usize| value.terms().number(digits(value.width()), number as i64);
    let bits: Vec<Term> = positions.map(|position| value.bit(position)).collect();
    let first = bits.iter().enumerate().rfold(count(bits.len()), |later, (index, bit)| bit.select(count(index), later));
    first.resize(value.width())
}
