//! Splits a hard formula into cases: on a variable that it allows only a few values, such as a power of two, or else
//! on the amount of a shift.

use super::blast::Blaster;
use super::propagate::conjuncts;
use super::search::Search;
use super::{Model, QUICK_CONFLICTS, Term};
use crate::random::Random;
use rulec_dsl::Primitive::{ShiftLeft, ShiftRight, SignedShiftRight};
use rustc_hash::FxHashMap;

const MAX_CASES: usize = 260;
/// A condition with more gates than this is too hard to list the solutions of.
const MAX_GATES: usize = 8000;

/// Formulas of which one is true wherever the formula is, and which imply it. They are not split on any of `spared`.
pub(super) fn cases<'t>(
    formula: Term<'t>,
    spared: &[Term<'t>],
    work: &mut u64,
) -> Option<(usize, impl Iterator<Item = Term<'t>> + use<'t>)> {
    let few = fewest_values(formula, spared, work).map(|(variable, values)| (variable, values, None));
    let (subject, values, rest) = few.or_else(|| shift_amounts(formula, spared))?;
    let case = move |value| subject.equals(value) & formula.substitute(&FxHashMap::from_iter([(subject, value)]));
    Some((values.len(), values.into_iter().map(case).chain(rest)))
}

/// The oldest amount that anything is shifted by, its values below the width, and the case of all the others.
fn shift_amounts<'t>(formula: Term<'t>, spared: &[Term<'t>]) -> Option<(Term<'t>, Vec<Term<'t>>, Option<Term<'t>>)> {
    let amount =
        |term: Term<'t>| [ShiftLeft, ShiftRight, SignedShiftRight].into_iter().find_map(|shift| term.as_binary(shift));
    let amounts = formula.cone().into_iter().filter_map(amount).map(|(_, amount)| amount);
    let is_open = |amount: &Term| amount.variables().iter().all(|variable| !spared.contains(variable));
    let amount = amounts.filter(is_open).min().filter(|amount| (amount.width() as usize) < MAX_CASES)?;
    let values = (0..amount.width()).map(|value| amount.like(value.into())).collect();
    Some((amount, values, Some(formula & !amount.below(amount.like(amount.width().into())))))
}

/// The variable with the fewest values that the conditions on it alone allow, and those values.
fn fewest_values<'t>(formula: Term<'t>, spared: &[Term<'t>], work: &mut u64) -> Option<(Term<'t>, Vec<Term<'t>>)> {
    let parts: Vec<(Term, Vec<Term>)> = conjuncts(formula).into_iter().map(|part| (part, part.variables())).collect();
    let mut best: Option<(Term, Vec<Term>)> = None;
    for variable in
        formula.variables().into_iter().filter(|variable| variable.width() > 1 && !spared.contains(variable))
    {
        let own = parts.iter().filter(|(_, variables)| *variables == [variable]).map(|(part, _)| *part);
        let limit = best.as_ref().map_or(MAX_CASES, |(_, values)| values.len());
        best = solutions(variable, formula.terms().all(own), limit, work).map(|values| (variable, values)).or(best);
    }
    best
}

/// All values of a variable that satisfy a condition on it, if they are fewer than the limit.
fn solutions<'t>(variable: Term<'t>, condition: Term<'t>, limit: usize, work: &mut u64) -> Option<Vec<Term<'t>>> {
    // A value taken at random is most unlikely to be one of a few.
    let mut sample = Model::default();
    sample.set(variable, Random(0).uniform(variable.width()));
    if (condition.is(1) || variable.width() >= 16) && 1 << variable.width().min(16) >= limit && sample.holds(condition)
    {
        return None;
    }
    let (mut values, mut blaster) = (Vec::new(), Blaster::new(MAX_GATES, |_| false));
    let (word, goal) = (blaster.blast(variable)?.to_vec(), blaster.blast(condition)?[0]);
    let mut search = Search::new(&blaster.circuit, goal, &word, work);
    while values.len() < limit {
        if !search.run(QUICK_CONFLICTS, work)? {
            return Some(values);
        }
        values.push(variable.terms().constant(search.read(&word)));
        let differences: Vec<_> = word.iter().map(|wire| if search.is_set(*wire) { -wire } else { *wire }).collect();
        search.require_any(&differences);
    }
    None
}
