//! Shows that a formula has no solution by reasoning about whole numbers, for the quotients and wide products whose
//! circuits defeat a SAT solver. It never finds a solution, and its time hardly depends on the width.
//!
//! The formula is split into cases until its conditions are plain comparisons, with known signs and no choices. Each
//! case is translated into polynomial inequalities (`translate`), simplified (`system`) and refuted (`branch`).
//!
//! `(x /u a <u b) != (x <u a * b)`, where the product does not wrap, has two cases. One becomes `q < b` and `x >= ab`,
//! with `qa <= x < qa + a` for the quotient. No whole numbers satisfy those, nor those of the other case.

mod branch;
mod eliminate;
mod equation;
mod lattice;
mod mask;
mod power;
mod range;
mod system;
mod translate;

use super::Term;
use super::propagate::{Propagated, conjuncts, helpful_truth};
use rulec_dsl::Primitive::{And, Or, Select, Xor};
use rustc_hash::FxHashMap;
use system::{Budget, Consistent, in_all};
use translate::Translation;

/// Translation recurses through a term, and a formula larger than this is seldom about arithmetic alone.
const MAX_TERMS: usize = 400;
/// A step counts the same at any width, which is far from true beyond this one.
const MAX_WIDTH: u32 = 4200;
/// How many conditions a case may decide.
const MAX_DECISIONS: usize = 16;
/// So many operations on polynomials take about as long as a conflict of the SAT solver.
const STEPS_PER_CONFLICT: u64 = 10;

/// Whether a formula is shown to have no solution, with the work of about so many `conflicts` at most.
pub fn is_refuted_over_integers(formula: Term<'_>, conflicts: u32, work: &mut u64) -> bool {
    let cone = formula.cone();
    if cone.len() > MAX_TERMS || cone.iter().any(|term| term.width() > MAX_WIDTH) {
        return false;
    }
    let mut budget = Budget { spent: 0, limit: STEPS_PER_CONFLICT * u64::from(conflicts) };
    let outcome = refute(mask::separated(formula), &[], &mut budget);
    *work += budget.spent / STEPS_PER_CONFLICT;
    outcome.is_err()
}

/// `decided` has the conditions that the formula has been split on.
fn refute<'t>(formula: Term<'t>, decided: &[Term<'t>], budget: &mut Budget) -> Consistent {
    let formula = Propagated::with_whole_variables(formula).formula;
    budget.spend(formula.cone().len());
    if budget.is_spent() {
        return Ok(());
    }
    // What is said of a term comes before any use of it, so that a divisor is known not to be zero, or a sum not to wrap.
    let mut conditions = conjuncts(formula);
    conditions.sort_by_cached_key(|condition| height_and_size(condition.as_complement().unwrap_or(*condition)));
    let mut translation = Translation::default();
    for condition in &conditions {
        translation.assume(*condition, budget)?;
    }
    translation.exponentiate();

    let Translation { mut system, wanted, .. } = translation;
    let is_stated = |term: Term<'t>| conditions.contains(&term) || conditions.contains(&!term);
    let is_open = |atom: &Term<'t>| atom.known().is_none() && !is_stated(*atom) && !decided.contains(atom);
    let atoms: Vec<Term> = wanted.iter().copied().map(first_atom).filter(is_open).collect();
    let atoms = if decided.len() < MAX_DECISIONS { &atoms[..] } else { &[] };
    // The last condition is most likely the claim. Until it is translated in full, the system is not worth a try.
    let claim = conditions.last().map(|claim| claim.cone()).unwrap_or_default();
    let pressing = atoms.iter().find(|atom| bears_on(**atom, &claim));
    if pressing.is_none() {
        system.simplify(budget)?;
        system.rewrite_products();
        branch::refute(system, 0, budget)?;
    }

    let Some(&atom) = pressing.or(atoms.last()) else { return Ok(()) };
    // The second case of `a | b` is just `b`. That `a` is false would only distract, unless a term needs to know it.
    let is_needed = wanted.iter().any(|condition| !is_stated(*condition) && first_atom(*condition) == atom);
    let helpful = helpful_truth(formula, atom).filter(|_| !is_needed);
    in_all([false, true], |truth| {
        let value = formula.terms().truth(truth);
        if helpful == Some(!truth) {
            refute(formula.substitute(&FxHashMap::from_iter([(atom, value)])), decided, budget)
        } else {
            refute(formula & atom.equals(value), &[decided, &[atom]].concat(), budget)
        }
    })
}

/// The first comparison or bit in a condition that is made of several.
fn first_atom(mut condition: Term<'_>) -> Term<'_> {
    while let Some((And | Or | Xor | Select, parts)) = condition.application() {
        condition = parts[0];
    }
    condition
}

/// Whether an atom, or a term that it tests, is in a cone.
fn bears_on<'t>(atom: Term<'t>, cone: &[Term<'t>]) -> bool {
    let mut parts = atom.operands().into_iter().chain([atom]);
    parts.any(|part| part.known().is_none() && cone.binary_search(&part).is_ok())
}

/// The longest path from a term to a leaf, and the number of terms in it.
fn height_and_size(root: Term<'_>) -> (u32, usize) {
    let mut heights = FxHashMap::<Term, u32>::default();
    for term in root.cone() {
        heights.insert(term, term.operands().iter().map(|operand| heights[operand] + 1).max().unwrap_or(0));
    }
    (heights[&root], heights.len())
}
