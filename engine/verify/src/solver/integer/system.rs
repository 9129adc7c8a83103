//! A conjunction of polynomial inequalities over bounded integers, and the steps that simplify one without a search.
//!
//! *Propagation* narrows the range of an unknown: `x + 256k <= 200` with `x >= 0` leaves no `k` above 0. *Tightening*
//! uses that the unknowns are whole: `4x >= 1` becomes `x >= 1`, and so does `px >= 1` if `p` is not negative.

use super::range::Range;
use crate::solver::polynomial::{Monomial, Polynomial, unknowns_in};
use num_bigint::BigInt;
use num_integer::Integer;
use rustc_hash::FxHashSet;

/// Ranges can shrink by one in each round for a very long time.
const PROPAGATION_ROUNDS: usize = 4;
/// No fact of a higher degree is made.
pub(super) const MAX_DEGREE: usize = 6;
/// A longer fact is forgotten. Putting sums in place of factors can make it very long, and of no use.
pub(super) const MAX_SUMMANDS: usize = 32;

/// The system has no solution. It is an error so that `?` ends the work on it.
pub(super) struct Contradiction;

pub(super) type Consistent<T = ()> = Result<T, Contradiction>;

/// A contradiction if every case has one. It stops at the first that has none.
pub(super) fn in_all<T>(cases: impl IntoIterator<Item = T>, refute: impl FnMut(T) -> Consistent) -> Consistent {
    if cases.into_iter().map(refute).all(|outcome| outcome.is_err()) { Err(Contradiction) } else { Ok(()) }
}

/// Counts operations on polynomials.
pub(super) struct Budget {
    pub spent: u64,
    pub limit: u64,
}

impl Budget {
    pub fn spend(&mut self, steps: usize) {
        self.spent += steps as u64;
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.limit
    }
}

#[derive(Clone, Default)]
pub(super) struct System {
    /// Of each unknown.
    pub ranges: Vec<Range>,
    /// Each is at least zero.
    pub facts: Vec<Polynomial>,
    /// None is zero.
    pub differences: Vec<Polynomial>,
}

impl System {
    pub fn unknown(&mut self, range: Range) -> Polynomial {
        self.ranges.push(range);
        Polynomial::unknown(self.ranges.len() as u32 - 1)
    }

    pub fn range(&self, polynomial: &Polynomial) -> Range {
        Range::of(polynomial, &self.ranges)
    }

    pub fn require_zero(&mut self, polynomial: Polynomial) {
        self.facts.extend([-&polynomial, polynomial]);
    }

    /// The two facts that say what the range of an unknown does.
    pub fn bounds(&self, unknown: u32) -> [Polynomial; 2] {
        let (value, Range { low, high }) = (Polynomial::unknown(unknown), &self.ranges[unknown as usize]);
        [value.offset(-low), (-&value).offset(high.clone())]
    }

    /// A polynomial without the unknowns that have only one value.
    pub fn settled(&self, polynomial: &Polynomial) -> Polynomial {
        let value = |unknown: &u32| self.ranges[*unknown as usize].value();
        let summand = |(monomial, coefficient): (&Monomial, &BigInt)| {
            let open = monomial.iter().copied().filter(|unknown| value(unknown).is_none()).collect();
            (open, monomial.iter().filter_map(value).product::<BigInt>() * coefficient)
        };
        polynomial.0.iter().map(summand).collect()
    }

    /// Narrows ranges until the facts say no more, or for a few rounds.
    pub fn propagate(&mut self, budget: &mut Budget) -> Consistent {
        for _ in 0..PROPAGATION_ROUNDS {
            let (before, mut facts) = (self.ranges.clone(), std::mem::take(&mut self.facts));
            for difference in std::mem::take(&mut self.differences) {
                match self.range(&difference) {
                    range if range.is_natural() => facts.push(difference.offset(-1)),
                    range if range.is_at_most_zero() => facts.push((-&difference).offset(-1)),
                    _ => self.differences.push(difference),
                }
            }
            budget.spend(facts.len());
            facts.iter().try_for_each(|fact| self.narrow(fact))?;
            self.facts = facts;
            if before == self.ranges {
                break;
            }
        }
        Ok(())
    }

    /// Narrows the range of each unknown to what one fact leaves of it.
    pub fn narrow(&mut self, fact: &Polynomial) -> Consistent {
        let whole = self.range(fact);
        if whole.high < BigInt::ZERO {
            return Err(Contradiction);
        }
        for unknown in fact.unknowns().into_iter().filter(|_| !whole.is_natural()) {
            let Some((factor, rest)) = fact.linear_in(unknown) else { continue };
            let (factor, needed) = (self.range(&factor), -self.range(&rest).high);
            // The least `v` for which `factor * v` can reach what is needed, given that the factor is not negative.
            let least = |factor: &Range| {
                let divisor = if needed > BigInt::ZERO { &factor.high } else { &factor.low };
                (factor.is_natural() && *divisor > BigInt::ZERO).then(|| needed.div_ceil(divisor))
            };
            let range = &mut self.ranges[unknown as usize];
            if let Some(low) = least(&factor).filter(|low| *low > range.low) {
                range.low = low;
            }
            if let Some(high) = least(&factor.negated()).map(|low| -low).filter(|high| *high < range.high) {
                range.high = high;
            }
            if range.low > range.high {
                return Err(Contradiction);
            }
        }
        Ok(())
    }

    /// What follows from a fact in whole numbers, apart from what the ranges say already.
    pub fn tightened(&self, fact: &Polynomial) -> Consistent<Vec<Polynomial>> {
        let fact = self.settled(fact);
        let range = self.range(&fact);
        if range.high < BigInt::ZERO {
            return Err(Contradiction);
        }
        if range.is_natural() || fact.0.len() > MAX_SUMMANDS {
            return Ok(Vec::new());
        }
        let (varying, constant) = fact.without_constant();
        let divisor = varying.content();
        let (varying, constant) = (varying.over(&divisor, &[]), constant.div_floor(&divisor));
        let fact = varying.offset(constant.clone());
        // With `varying = factor * rest`, a positive product needs a positive `rest`. And if a negative `rest` would
        // outweigh the constant, there is none.
        let is_strict = constant < BigInt::ZERO;
        let mut factor = varying.common_factor();
        factor.retain(|unknown| self.ranges[*unknown as usize].low >= BigInt::from(!is_strict));
        let least: BigInt = factor.iter().map(|unknown| &self.ranges[*unknown as usize].low).product();
        if factor.is_empty() || constant >= least {
            return Ok(vec![fact]);
        }
        let mut facts = self.tightened(&varying.over(&1.into(), &factor).offset(-i32::from(is_strict)))?;
        if -constant > least {
            facts.push(fact);
        }
        Ok(facts)
    }

    /// Propagates, tightens and solves equations for as long as one can be solved.
    pub fn simplify(&mut self, budget: &mut Budget) -> Consistent {
        while !budget.is_spent() {
            let fixed = self.fixed_count();
            self.propagate(budget)?;
            self.narrow_by_pairs(budget)?;
            self.tighten()?;
            let mut is_changed = self.fixed_count() > fixed;
            while !budget.is_spent()
                && let Some((unknown, value)) = self.solvable()
            {
                self.substitute(unknown, &value);
                budget.spend(self.facts.len());
                is_changed = true;
            }
            if !is_changed {
                break;
            }
        }
        // Half of an equation may follow from the other facts, but then it would no longer be seen as one.
        let mut facts = std::mem::take(&mut self.facts);
        let equations: Vec<Polynomial> = facts.iter().filter(|fact| facts.contains(&-*fact)).cloned().collect();
        self.drop_implied(&mut facts, |fact| fact);
        facts.retain(|fact| !equations.contains(fact));
        self.facts = [equations, facts].concat();
        Ok(())
    }

    /// The unknowns that seem to count how often something wraps: they may be zero, and have only even coefficients.
    pub fn carries(&self) -> Vec<u32> {
        let is_carry = |unknown: &u32| {
            let mut summands =
                self.facts.iter().flat_map(|fact| &fact.0).filter(|(monomial, _)| monomial.contains(unknown));
            !self.ranges[*unknown as usize].is_positive() && summands.all(|(_, coefficient)| coefficient.is_even())
        };
        unknowns_in(&self.facts).into_iter().filter(is_carry).collect()
    }

    /// How many unknowns have one value.
    pub fn fixed_count(&self) -> usize {
        self.ranges.iter().filter(|range| range.value().is_some()).count()
    }

    /// Narrows ranges by each sum of two facts in which a product cancels. That is how `ab <= 255` and `256k <= ab`
    /// show that the product does not wrap, which the ranges of `a` and `b` cannot.
    fn narrow_by_pairs(&mut self, budget: &mut Budget) -> Consistent {
        let facts = self.facts.clone();
        for upper in &facts {
            for (product, a) in upper.0.iter().filter(|(monomial, a)| monomial.len() > 1 && **a < BigInt::ZERO) {
                for lower in &facts {
                    if let Some(b) = lower.0.get(product).filter(|b| **b > BigInt::ZERO) {
                        budget.spend(1);
                        self.narrow(&upper.scaled(b.clone()).plus(-a, lower))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Drops each fact that is never less than another.
    pub fn drop_implied<T>(&self, facts: &mut Vec<T>, polynomial: impl Fn(&T) -> &Polynomial) {
        let all: Vec<(&Polynomial, Range)> =
            facts.iter().map(polynomial).map(|fact| (fact, self.range(fact))).collect();
        let mut is_kept = vec![true; all.len()];
        for (at, (weak, own)) in all.iter().enumerate() {
            let others = all.iter().enumerate().filter(|(other, _)| *other != at && is_kept[*other]);
            // The ranges and the summands rule out most facts, which spares the subtraction.
            let mut likely = others.map(|(_, other)| other).filter(|(strong, range)| {
                let is_shared = |monomial: &Monomial| !monomial.is_empty() && weak.0.contains_key(monomial);
                range.low <= own.low && range.high <= own.high && strong.0.keys().any(is_shared)
            });
            is_kept[at] = !likely.any(|(strong, _)| self.range(&(*weak - *strong)).is_natural());
        }
        let mut is_kept = is_kept.into_iter();
        facts.retain(|_| is_kept.next() == Some(true));
    }

    fn tighten(&mut self) -> Consistent {
        let mut seen = FxHashSet::default();
        for fact in std::mem::take(&mut self.facts) {
            let tightened = self.tightened(&fact)?;
            self.facts.extend(tightened.into_iter().filter(|fact| seen.insert(fact.clone())));
        }
        self.differences = self.differences.iter().map(|difference| self.settled(difference)).collect();
        Ok(())
    }
}
