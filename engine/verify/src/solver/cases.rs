//! Splits a hard formula into cases: on a variable that it allows only a few values, such as a power of two, or else
//! on the amount of a shift.

use super::blast::Blaster;
use super::propagate::conjuncts;
use super::search::Search;
use super::{Model, QUICK_CONFLICTS, Term};
use crate::random::Random;
use rulec_dsl::Primitive::{ShiftLeft, ShiftRight, SignedShiftRight};
use rustc_hash::FxHashMap;

/// Enough for each run of ones in 32 bits.
const MAX_CASES: usize = 530;
/// Each amount that a term may be shifted by is a case.
const MAX_SHIFTED_WIDTH: u32 = 256;
/// A condition with more gates than this is too hard to list the solutions of.
const MAX_GATES: usize = 8000;

/// A term, and the values to put in its place.
pub(super) struct Split<'t> {
    subject: Term<'t>,
    values: Vec<Term<'t>>,
    /// The formula where the subject has none of these values, unless that cannot be.
    rest: Option<Term<'t>>,
}

impl<'t> Split<'t> {
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// Formulas of which one is true wherever the formula is, and which imply it.
    pub fn cases(self, formula: Term<'t>) -> impl Iterator<Item = Term<'t>> {
        let Split { subject, values, rest } = self;
        let case = move |value| subject.equals(value) & formula.substitute(&FxHashMap::from_iter([(subject, value)]));
        values.into_iter().map(case).chain(rest)
    }
}

/// The ways to split a formula, the most promising first. None is on any of `spared`.
pub(super) fn splits<'t>(formula: Term<'t>, spared: &[Term<'t>], work: &mut u64) -> Vec<Split<'t>> {
    let mut splits = few_values(formula, spared, work);
    splits.sort_by_key(Split::count);
    if splits.is_empty() {
        splits.extend(shift_amounts(formula, spared));
    }
    splits
}

/// The oldest amount that anything is shifted by, its values below the width, and the case of all the others.
fn shift_amounts<'t>(formula: Term<'t>, spared: &[Term<'t>]) -> Option<Split<'t>> {
    let amount =
        |term: Term<'t>| [ShiftLeft, ShiftRight, SignedShiftRight].into_iter().find_map(|shift| term.as_binary(shift));
    let amounts = formula.cone().into_iter().filter_map(amount).map(|(_, amount)| amount);
    let is_open = |amount: &Term| amount.variables().iter().all(|variable| !spared.contains(variable));
    let amount = amounts.filter(is_open).min().filter(|amount| amount.width() <= MAX_SHIFTED_WIDTH)?;
    let values = (0..amount.width()).map(|value| amount.like(value.into())).collect();
    Some(Split { subject: amount, values, rest: Some(formula & !amount.below(amount.like(amount.width().into()))) })
}

/// A split on each variable that the conditions on it alone allow few values.
fn few_values<'t>(formula: Term<'t>, spared: &[Term<'t>], work: &mut u64) -> Vec<Split<'t>> {
    let parts: Vec<(Term, Vec<Term>)> = conjuncts(formula).into_iter().map(|part| (part, part.variables())).collect();
    let split = |subject: Term<'t>| {
        let own = parts.iter().filter(|(_, variables)| *variables == [subject]).map(|(part, _)| *part);
        Some(Split { subject, values: solutions(subject, formula.terms().all(own), MAX_CASES, work)?, rest: None })
    };
    let open = formula.variables().into_iter().filter(|variable| variable.width() > 1 && !spared.contains(variable));
    open.filter_map(split).collect()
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
