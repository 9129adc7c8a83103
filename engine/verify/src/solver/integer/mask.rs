//! What arithmetic can say about `a & b`: bounds in general, and a remainder if one of them is a run of low bits.
//!
//! `x & ~(-1 << n)` is `x` modulo `2^n`, and `x & -1 << n` is the rest of `x`.

use super::range::Range;
use super::translate::Translation;
use crate::solver::Term;
use crate::solver::polynomial::Polynomial;
use rulec_dsl::Primitive;

/// Each level of `|` may double the number of conditions.
const UNION_DEPTH: u32 = 3;

/// The formula with `v & (a | b) == 0` written as a test of each mask.
pub(super) fn separated(formula: Term<'_>) -> Term<'_> {
    formula.rebuild(|_, term| {
        let tested = term.as_binary(Primitive::Equal).filter(|(_, zero)| zero.is(0));
        tested
            .and_then(|(masked, _)| masked.as_binary(Primitive::And))
            .map_or(term, |(a, b)| disjoint(a, b, UNION_DEPTH))
    })
}

/// That two terms have no bit in common, with each `|` taken apart to this depth.
fn disjoint<'t>(a: Term<'t>, b: Term<'t>, depth: u32) -> Term<'t> {
    let union = [(a, b), (b, a)].into_iter().find_map(|(value, mask)| Some((value, mask.as_binary(Primitive::Or)?)));
    match union.filter(|_| depth > 0) {
        Some((value, (left, right))) => disjoint(value, left, depth - 1) & disjoint(value, right, depth - 1),
        None => (a & b).is_zero(),
    }
}

impl<'t> Translation<'t> {
    /// The residue of `a & b`.
    pub fn conjunction(&mut self, a: Term<'t>, b: Term<'t>) -> Polynomial {
        for (value, mask) in [(a, b), (b, a)] {
            if let Some(low) = self.low_bits(value, mask) {
                return low;
            }
            if let Some(low) = self.low_bits(value, !mask) {
                return &self.residue(value) - &low;
            }
        }
        // It is at most either operand, and `a | b`, which is their sum without it, fits the width.
        let (first, second, all) = (self.unsigned(a), self.unsigned(b), Range::unsigned(a.width()));
        let both =
            self.system.unknown(Range::new(0, self.system.range(&first).high.min(self.system.range(&second).high)));
        self.system.facts.extend([&first - &both, &second - &both, (&both - &(&first + &second)).offset(all.high)]);
        self.unmasked.extend([(!b, &first - &both), (!a, &second - &both)]);
        both
    }

    /// The residue of `value & mask`, if the mask is written as a run of low bits.
    fn low_bits(&mut self, value: Term<'t>, mask: Term<'t>) -> Option<Polynomial> {
        let shifted = |term: Term<'t>, shift, start| term.as_binary(shift).filter(|(own, _)| own.is(start));
        let less_one = mask.as_binary(Primitive::Add).filter(|(_, step)| step.is(-1));
        let count = shifted(!mask, Primitive::ShiftLeft, -1).or_else(|| shifted(less_one?.0, Primitive::ShiftLeft, 1));
        let (whole, power) = match count {
            Some((_, count)) => (self.residue(value), self.power(count)?),
            None => {
                shifted(mask, Primitive::ShiftRight, -1)?;
                (self.unsigned(value), self.unsigned(mask).offset(1))
            }
        };
        let [_, remainder] = self.divide(&whole, &power);
        Some(remainder)
    }

    /// Adds that what a mask lets through of a value has at least the mask's `count` of trailing zeros.
    pub fn pass_on_trailing_zeros(&mut self, mask: Term<'t>, count: Term<'t>) {
        for (_, masked) in self.unmasked.clone().into_iter().filter(|(own, _)| *own == mask) {
            let Some(power) = self.power(count) else { return };
            let [_, remainder] = self.divide(&self.system.settled(&masked), &power);
            self.system.require_zero(remainder);
        }
    }
}
