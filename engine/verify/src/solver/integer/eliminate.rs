//! Fourier–Motzkin elimination, with polynomials for coefficients.
//!
//! Where `a·v >= l` and `b·v <= u`, and neither `a` nor `b` is negative, `b·l <= a·u` holds and does not mention `v`.
//! Doing so for each pair of bounds eliminates `v`. If a fact comes out false, the system has no solution.
//!
//! Take `q = x / d`, and suppose that `q < n` although `x >= n·d`. Eliminating `x` from that and `x < q·d + d` gives
//! `d·(q + 1 - n) >= 1`, which tightens to `q >= n`. Eliminating `q` then gives `-1 >= 0`.
//!
//! Each step only draws conclusions, so leaving some out is safe. That is done to keep the number of facts small.

use super::system::{Budget, Consistent, MAX_DEGREE, System};
use crate::random::Random;
use crate::solver::polynomial::{Polynomial, unknowns_in};
use num_bigint::BigInt;
use num_integer::Integer;
use rustc_hash::FxHashMap;

/// So many facts are kept after each step. More prove little more, and the time grows with their square.
const MAX_FACTS: usize = 48;
/// A conclusion may rest on so many ends of ranges. Most of those are far from mattering.
const MAX_ENDS: u32 = 3;
/// A random order chooses among so many of the cheapest unknowns.
const CANDIDATES: usize = 3;

struct Fact {
    polynomial: Polynomial,
    /// How many ends of ranges it was derived from.
    ends: u32,
}

/// The facts about one unknown, each with the size of the unknown's coefficient.
#[derive(Default)]
struct Bounds<'a> {
    lower: Vec<(Polynomial, &'a Fact)>,
    upper: Vec<(Polynomial, &'a Fact)>,
    /// How many have a higher power of it, or a coefficient that may have either sign. These are lost.
    unusable: usize,
}

impl<'a> Bounds<'a> {
    fn new(system: &System, unknown: u32, facts: impl IntoIterator<Item = &'a Fact>) -> Bounds<'a> {
        let mut bounds = Bounds::default();
        for fact in facts.into_iter().filter(|fact| fact.polynomial.mentions(unknown)) {
            match fact.polynomial.linear_in(unknown).map(|(factor, _)| (system.range(&factor), factor)) {
                Some((range, factor)) if range.is_natural() => bounds.lower.push((factor, fact)),
                Some((range, factor)) if range.is_at_most_zero() => bounds.upper.push((-&factor, fact)),
                _ => bounds.unusable += 1,
            }
        }
        bounds
    }

    /// The unknown with the least is eliminated first. Where all coefficients on one side are 1, a whole number fits
    /// between the bounds whenever a fraction does, so the step loses nothing.
    fn cost(&self) -> (usize, bool, usize) {
        let sides = [&self.lower, &self.upper];
        let is_exact = sides.iter().any(|side| side.iter().all(|(factor, _)| factor.is_one()));
        let pairs = self.lower.len() * self.upper.len();
        (self.unusable, !is_exact && pairs > 1, pairs)
    }
}

/// Which unknown is eliminated next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Cheapest,
    /// One of the cheapest, drawn with this seed.
    Random(u64),
    /// The cheapest, but this one last, so that all is learned about its range.
    EndingWith(u32),
}

/// Eliminates all unknowns. What is learned about ranges stays in the system.
pub(super) fn eliminate(system: &mut System, order: Order, budget: &mut Budget) -> Consistent {
    let mut facts: Vec<_> = system.facts.iter().map(|fact| Fact { polynomial: fact.clone(), ends: 0 }).collect();
    let mut random = if let Order::Random(seed) = order { Some(Random(seed)) } else { None };
    while !budget.is_spent() {
        budget.spend(facts.len());
        let mut unknowns = unknowns_in(facts.iter().map(|fact| &fact.polynomial));
        unknowns.reverse();
        unknowns.sort_by_cached_key(|at| (order == Order::EndingWith(*at), Bounds::new(system, *at, &facts).cost()));
        unknowns.truncate(CANDIDATES);
        let next = random.as_mut().map_or(unknowns.first(), |random| random.pick(&unknowns));
        let Some(&unknown) = next else { break };
        let mut implied = Vec::from(system.bounds(unknown).map(|polynomial| Fact { polynomial, ends: 1 }));
        // Most systems fall to the first try, which is quicker without these.
        if order != Order::Cheapest {
            implied.extend(facts.iter().flat_map(|fact| weakenings(fact, unknown, system)));
        }
        let (bounds, mut derived) = (Bounds::new(system, unknown, facts.iter().chain(&implied)), Vec::new());
        for (a, lower) in &bounds.lower {
            for (b, upper) in bounds.upper.iter().filter(|(_, upper)| lower.ends + upper.ends <= MAX_ENDS) {
                let [a, b] = without_common_factor(a, b, system);
                let sum = &(&lower.polynomial * &b) + &(&upper.polynomial * &a);
                budget.spend(1 + sum.0.len() / 8);
                for polynomial in system.tightened(&sum)? {
                    if polynomial.unknowns().len() <= 2 {
                        system.narrow(&polynomial)?;
                    }
                    derived.push(Fact { polynomial, ends: lower.ends + upper.ends });
                }
            }
        }
        facts.retain(|fact| !fact.polynomial.mentions(unknown));
        facts = most_useful(facts.into_iter().chain(derived), system);
    }
    Ok(())
}

/// A fact that has an unknown in two summands, with either at its greatest value. `x + xd >= 256t` is hard to use, as
/// `x` has a sum for a coefficient, but `x + 200 >= 256t` is not.
fn weakenings(fact: &Fact, unknown: u32, system: &System) -> Vec<Fact> {
    let summands: Vec<_> = fact.polynomial.0.iter().filter(|(monomial, _)| monomial.contains(&unknown)).collect();
    let Ok(both) = <[_; 2]>::try_from(summands) else { return Vec::new() };
    let weaker = both.into_iter().map(|(monomial, coefficient)| {
        let summand = Polynomial::from_iter([(monomial.clone(), coefficient.clone())]);
        Fact { polynomial: (&fact.polynomial - &summand).offset(system.range(&summand).high), ends: fact.ends + 1 }
    });
    weaker.filter(|weaker| !system.range(&weaker.polynomial).is_natural()).collect()
}

/// Two coefficients that are not negative, in their lowest terms.
fn without_common_factor(a: &Polynomial, b: &Polynomial, system: &System) -> [Polynomial; 2] {
    let both = Polynomial(a.0.clone().into_iter().chain(b.0.clone()).collect());
    let mut factor = both.common_factor();
    factor.retain(|unknown| system.ranges[*unknown as usize].is_natural());
    let divisor = a.content().gcd(&b.content());
    let lowest = [a, b].map(|coefficient| coefficient.over(&divisor, &factor));
    if lowest.iter().all(|each| system.range(each).is_natural()) { lowest } else { [a.clone(), b.clone()] }
}

/// Of facts that differ only in their constants, the strongest. Of all those, the simplest.
fn most_useful(facts: impl Iterator<Item = Fact>, system: &System) -> Vec<Fact> {
    let (mut kept, mut positions) = (Vec::<Fact>::new(), FxHashMap::<Polynomial, (usize, BigInt)>::default());
    for fact in
        facts.filter(|fact| fact.polynomial.degree() <= MAX_DEGREE && !system.range(&fact.polynomial).is_natural())
    {
        let (varying, constant) = fact.polynomial.without_constant();
        match positions.get_mut(&varying) {
            Some((position, least)) if (&constant, fact.ends) < (least, kept[*position].ends) => {
                (kept[*position], *least) = (fact, constant);
            }
            Some(_) => {}
            None => {
                positions.insert(varying, (kept.len(), constant));
                kept.push(fact);
            }
        }
    }
    kept.sort_by_key(|fact| (fact.ends, fact.polynomial.0.len()));
    let limit = MAX_FACTS.max(system.facts.len());
    kept.truncate(2 * limit);
    system.drop_implied(&mut kept, |fact| &fact.polynomial);
    kept.truncate(limit);
    kept
}
