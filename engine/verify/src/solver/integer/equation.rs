//! Uses the equations of a system, which are pairs of opposite inequalities.
//!
//! One is solved for an unknown where that needs no division. `x = qd + r` puts `x - qd` in the place of `r`, and the
//! range of `r` becomes facts about that. An equation that gives a product instead rewrites the multiples of it.

use super::system::{MAX_DEGREE, MAX_SUMMANDS, System};
use crate::solver::polynomial::{Monomial, Polynomial};
use rustc_hash::FxHashSet;

impl System {
    /// Puts a value in the place of an unknown, whose range becomes two facts.
    pub fn substitute(&mut self, unknown: u32, value: &Polynomial) {
        self.facts.extend(self.bounds(unknown));
        for polynomial in self.facts.iter_mut().chain(&mut self.differences) {
            if polynomial.mentions(unknown) {
                *polynomial = polynomial.replaced(&[unknown], value);
            }
        }
        self.facts.retain(|fact| fact.0.len() <= MAX_SUMMANDS);
        self.differences.retain(|difference| difference.0.len() <= MAX_SUMMANDS);
    }

    /// The facts that are exactly zero.
    fn equations(&self) -> Vec<&Polynomial> {
        let all: FxHashSet<&Polynomial> = self.facts.iter().collect();
        self.facts.iter().filter(|fact| all.contains(&-*fact) || self.range(fact).is_at_most_zero()).collect()
    }

    /// An unknown that an equation gives the value of. A factor of a product stays if the equation has a lone summand
    /// to eliminate instead: `m = a - 256k` says little about `m`, and would only spread `a` and `k` about.
    pub fn solvable(&self) -> Option<(u32, Polynomial)> {
        let monomials = || self.facts.iter().flat_map(|fact| fact.0.keys());
        let factors: FxHashSet<u32> = monomials().filter(|monomial| monomial.len() > 1).flatten().copied().collect();
        let mut candidates = Vec::new();
        for equation in self.equations() {
            let has_summand = equation.unknowns().iter().any(|unknown| !factors.contains(unknown));
            for unknown in equation.unknowns().into_iter().filter(|unknown| !has_summand || !factors.contains(unknown))
            {
                let Some(value) = equation.solved_for(&[unknown]) else { continue };
                let degree = |monomial: &Monomial| {
                    monomial.iter().map(|at| if *at == unknown { value.degree() } else { 1 }).sum::<usize>()
                };
                if monomials()
                    .filter(|monomial| monomial.contains(&unknown))
                    .all(|monomial| degree(monomial) <= MAX_DEGREE)
                {
                    candidates.push((unknown, value));
                }
            }
        }
        candidates.into_iter().max_by_key(|(unknown, _)| (!factors.contains(unknown), *unknown))
    }

    /// Adds what the facts become when an equation gives a part of a product. With `cm = 1 + 256k`, a fact about `qcm`
    /// is also one about `q + 256qk`.
    pub fn rewrite_products(&mut self) {
        let mut rewritten = Vec::new();
        for equation in self.equations().into_iter().filter(|equation| **equation > -*equation) {
            for product in equation.0.keys().filter(|monomial| monomial.len() > 1) {
                let Some(value) = equation.solved_for(product) else { continue };
                let facts = self.facts.iter().filter(|fact| fact.has_proper_multiple(product));
                rewritten.extend(facts.map(|fact| fact.replaced(product, &value)));
            }
        }
        self.facts.extend(rewritten);
    }
}
