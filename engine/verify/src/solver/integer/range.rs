//! Interval arithmetic: the least and the greatest value that a polynomial can have.

use crate::solver::polynomial::{Polynomial, power_of_two};
use num_bigint::BigInt;
use num_integer::Integer;

/// Both ends belong to it.
#[derive(Clone, PartialEq)]
pub(super) struct Range {
    pub low: BigInt,
    pub high: BigInt,
}

impl Range {
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Range {
        Range { low: low.into(), high: high.into() }
    }

    pub fn unsigned(width: u32) -> Range {
        Range::new(0, power_of_two(width) - 1)
    }

    pub fn signed(width: u32) -> Range {
        Range::new(-power_of_two(width - 1), power_of_two(width - 1) - 1)
    }

    /// The values of a polynomial whose unknowns have these ranges.
    pub fn of(polynomial: &Polynomial, unknowns: &[Range]) -> Range {
        let mut sum = Range::new(0, 0);
        for (monomial, coefficient) in &polynomial.0 {
            let factors = || monomial.iter().map(|at| &unknowns[*at as usize]);
            let product = if factors().all(Range::is_natural) {
                let low = factors().fold(coefficient.clone(), |product, factor| product * &factor.low);
                let high = factors().fold(coefficient.clone(), |product, factor| product * &factor.high);
                if low <= high { Range { low, high } } else { Range::new(high, low) }
            } else {
                let start = Range::new(coefficient.clone(), coefficient.clone());
                factors().fold(start, |product, factor| product.combined(factor, |a, b| a * b))
            };
            sum = Range::new(sum.low + product.low, sum.high + product.high);
        }
        sum
    }

    /// The quotients, rounded down, by a divisor that is positive.
    pub fn divided(&self, divisor: &Range) -> Range {
        self.combined(divisor, Integer::div_floor)
    }

    /// The results of an operation that has its extremes where its operands have theirs.
    fn combined(&self, other: &Range, operation: impl Fn(&BigInt, &BigInt) -> BigInt) -> Range {
        let (a, b) = (self, other);
        let mut corners =
            [(&a.low, &b.low), (&a.low, &b.high), (&a.high, &b.low), (&a.high, &b.high)].map(|(a, b)| operation(a, b));
        corners.sort_unstable();
        let [low, _, _, high] = corners;
        Range { low, high }
    }

    /// The part that lies in another range, if any does.
    pub fn within(&self, other: &Range) -> Option<Range> {
        let (low, high) = ((&self.low).max(&other.low), (&self.high).min(&other.high));
        (low <= high).then(|| Range::new(low.clone(), high.clone()))
    }

    pub fn negated(&self) -> Range {
        Range::new(-&self.high, -&self.low)
    }

    /// The only value, if there is just one.
    pub fn value(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn span(&self) -> BigInt {
        &self.high - &self.low
    }

    pub fn is_natural(&self) -> bool {
        self.low >= BigInt::ZERO
    }

    pub fn is_positive(&self) -> bool {
        self.low > BigInt::ZERO
    }

    pub fn is_at_most_zero(&self) -> bool {
        self.high <= BigInt::ZERO
    }
}
