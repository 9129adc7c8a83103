//! Powers of two with unknown exponents, so that a shift by any amount is a product or a quotient.
//!
//! Each unknown in an exponent gets one more for its power, and a sum of exponents is a product of those. So with
//! `p = 2^s` and `q = 2^n`, the term `1 << s + n + 8` is `256pq`. A count of leading zeros bounds its operand by a power.

use super::range::Range;
use super::translate::Translation;
use crate::solver::Term;
use crate::solver::polynomial::{Polynomial, power_of_two};
use num_bigint::BigInt;
use rulec_dsl::Primitive;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Powers {
    /// For an unknown `n` and a sign, the least value `k` of `sign·n`, and two to the power `sign·n - k`.
    known: FxHashMap<(u32, bool), (BigInt, Polynomial)>,
    of_exponents: FxHashMap<Polynomial, Polynomial>,
    /// For a count of leading zeros, the value that it is of and its width.
    counted: FxHashMap<u32, (Polynomial, u32)>,
}

impl<'t> Translation<'t> {
    /// The count of leading or trailing zeros.
    pub fn zeros(&mut self, end: Primitive, operand: Term<'t>) -> Polynomial {
        let (value, width) = (self.unsigned(operand), u64::from(operand.width()));
        let range = self.system.range(&value);
        let (fewest, most) = (range.low.bits().min(width), range.high.bits().min(width));
        if end == Primitive::TrailingZeros {
            return self.system.unknown(Range::new(0, if range.is_positive() { most.max(1) - 1 } else { width }));
        }
        if !range.is_positive() {
            self.wanted.push(operand.is_zero());
        }
        self.powers.counted.insert(self.system.ranges.len() as u32, (value, operand.width()));
        self.system.unknown(Range::new(width - most, width - fewest))
    }

    /// Two to the power of a term, if that is known to be at most twice the term's width.
    pub fn power(&mut self, amount: Term<'t>) -> Option<Polynomial> {
        let (exponent, limit) = (self.unsigned(amount), 2 * amount.width());
        if self.system.range(&exponent).high > limit.into() {
            return self.want(amount.below(amount.like(amount.width().into())));
        }
        if !self.powers.of_exponents.contains_key(&exponent) {
            let sum = self.spelled_out(&exponent);
            let power = self.product_of_powers(&sum, limit).or_else(|| self.product_of_powers(&exponent, limit))?;
            self.powers.of_exponents.insert(exponent.clone(), power);
        }
        Some(self.system.settled(&self.powers.of_exponents[&exponent]))
    }

    /// Adds `2^e >= 1` for each fact `e >= 0` about counts of leading zeros that nothing is shifted by. That is how
    /// `clz(a) + clz(b) >= 32` bounds the product of `a` and `b`.
    pub fn exponentiate(&mut self) {
        for (fact, width) in std::mem::take(&mut self.comparisons) {
            let exponent = self.spelled_out(&fact);
            let Powers { known, counted, .. } = &self.powers;
            let is_unused_count = |unknown: &u32| {
                counted.contains_key(unknown)
                    && [false, true].iter().all(|sign| !known.contains_key(&(*unknown, *sign)))
            };
            let unknowns = exponent.unknowns();
            if unknowns.len() > 1 && unknowns.iter().all(is_unused_count) {
                self.product_of_powers(&exponent, 2 * width);
            }
        }
    }

    /// A polynomial with the sums that its unknowns are names of.
    fn spelled_out(&self, polynomial: &Polynomial) -> Polynomial {
        let mut sums: Vec<_> = self
            .names
            .iter()
            .filter(|(sum, _)| sum.degree() == 1)
            .filter_map(|(sum, name)| Some((name.as_unknown()?, sum)))
            .collect();
        sums.sort_unstable();
        self.system
            .settled(&sums.into_iter().rfold(polynomial.clone(), |whole, (name, sum)| whole.replaced(&[name], sum)))
    }

    /// `None` unless the exponent adds and subtracts unknowns with few values.
    fn product_of_powers(&mut self, exponent: &Polynomial, limit: u32) -> Option<Polynomial> {
        let (varying, mut rest) = exponent.without_constant();
        let mut product = Polynomial::constant(1.into());
        for (monomial, coefficient) in &varying.0 {
            let (&[unknown], 1) = (&monomial[..], coefficient.bits()) else { return None };
            let (least, power) = self.power_of_unknown(unknown, *coefficient > BigInt::ZERO, limit)?;
            (product, rest) = (&product * &power, rest + least);
        }
        let scale = power_of_two(u32::try_from(rest.magnitude()).ok().filter(|rest| *rest <= limit)?);
        if rest >= BigInt::ZERO {
            return Some(product.scaled(scale));
        }
        // The whole exponent is not negative, so this division is exact.
        let power = self.system.unknown(Range::new(1, (self.system.range(&product).high / &scale).max(1.into())));
        self.system.require_zero(&power.scaled(scale) - &product);
        Some(power)
    }

    fn power_of_unknown(&mut self, unknown: u32, is_added: bool, limit: u32) -> Option<(BigInt, Polynomial)> {
        if let Some(known) = self.powers.known.get(&(unknown, is_added)) {
            return Some(known.clone());
        }
        let exponent = Polynomial::unknown(unknown).scaled(if is_added { 1 } else { -1 });
        let range = self.system.range(&exponent);
        let span = u32::try_from(range.span()).ok().filter(|span| *span <= limit)?;
        let power = self.system.unknown(Range::new(1, power_of_two(span)));
        if let Some((value, width)) = self.powers.counted.get(&unknown).cloned() {
            // With `n` leading zeros, `2^(width - 1) <= value·2^n`, unless it is zero, and `(value + 1)·2^n <= 2^width`.
            let shift = u32::try_from(range.low.magnitude()).ok()?;
            let (factor, top) = if is_added {
                (power.scaled(power_of_two(shift)), Polynomial::constant(power_of_two(width)))
            } else {
                (Polynomial::constant(power_of_two(shift)), power.scaled(power_of_two(width)))
            };
            self.system.facts.push(&top - &(&value.offset(1) * &factor));
            if self.system.range(&value).is_positive() {
                self.system.facts.push(&(&value * &factor).scaled(2) - &top);
            }
        }
        if let Some((least, other)) = self.powers.known.get(&(unknown, !is_added))
            && let Ok(total) = u32::try_from(-(least + &range.low))
        {
            self.system.require_zero((&power * other).offset(-power_of_two(total)));
        }
        self.powers.known.insert((unknown, is_added), (range.low.clone(), power.clone()));
        Some((range.low, power))
    }
}
