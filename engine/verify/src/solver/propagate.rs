//! Removes the variables whose best value a formula makes plain, such as those that say that an input is poison.

use super::{Model, Term};
use rulec_dsl::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// How a truth value bears on the formula.
const HELPS: u8 = 1;
const HINDERS: u8 = 2;

type Replacements<'t> = FxHashMap<Term<'t>, Term<'t>>;

/// A formula that can be satisfied exactly if the one that it came from can.
pub(super) struct Propagated<'t> {
    pub formula: Term<'t>,
    steps: Vec<Replacements<'t>>,
}

impl<'t> Propagated<'t> {
    pub fn new(formula: Term<'t>) -> Propagated<'t> {
        Propagated::by(formula, &[forced, one_sided, forced_part])
    }

    /// No variable is cut into parts, which would make a sum of each number.
    pub fn with_whole_variables(formula: Term<'t>) -> Propagated<'t> {
        Propagated::by(formula, &[forced, one_sided])
    }

    fn by(mut formula: Term<'t>, means: &[fn(Term) -> Replacements]) -> Propagated<'t> {
        let mut steps = Vec::new();
        loop {
            if let Some(step) = means.iter().map(|find| find(formula)).find(|step| !step.is_empty()) {
                formula = formula.substitute(&step);
                steps.push(step);
            } else if let Some(simpler) = in_context(formula) {
                formula = simpler;
            } else {
                return Propagated { formula, steps };
            }
        }
    }

    /// Extends a solution to the variables that were removed.
    pub fn completed(&self, mut model: Model<'t>) -> Model<'t> {
        for (variable, value) in self.steps.iter().rev().flatten() {
            model.set(*variable, model.value(*value));
        }
        model
    }
}

/// Conditions that hold together exactly if the formula does.
pub(crate) fn conjuncts(formula: Term<'_>) -> Vec<Term<'_>> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![formula]);
    while let Some(term) = pending.pop() {
        let neither = || term.as_complement()?.as_binary(Primitive::Or).map(|(a, b)| (!a, !b));
        match term.as_binary(Primitive::And).or_else(neither) {
            Some((a, b)) => pending.extend([b, a].into_iter().filter(|part| seen.insert(*part))),
            None => found.push(term),
        }
    }
    found
}

/// Puts terms that share a variable in one group, with all the variables of that group. `variables` gives those that count.
pub(crate) fn grouped<'t>(
    terms: impl IntoIterator<Item = Term<'t>>,
    variables: impl Fn(Term<'t>) -> Vec<Term<'t>>,
) -> Vec<(Vec<Term<'t>>, BTreeSet<Term<'t>>)> {
    let mut groups: Vec<(Vec<Term>, BTreeSet<Term>)> = Vec::new();
    for term in terms {
        let own = BTreeSet::from_iter(variables(term));
        let (mut members, mut all) = (Vec::new(), own.clone());
        for (earlier, more) in groups.extract_if(.., |(_, others)| !own.is_disjoint(others)) {
            members.extend(earlier);
            all.extend(more);
        }
        members.push(term);
        groups.push((members, all));
    }
    groups
}

/// Conditions that share no variable, and hold together exactly if the formula does.
pub(super) fn independent_parts(formula: Term<'_>) -> Vec<Term<'_>> {
    let groups = grouped(conjuncts(formula).into_iter().filter(|conjunct| !conjunct.is(1)), Term::variables);
    groups.into_iter().map(|(members, _)| formula.terms().all(members)).collect()
}

/// What a condition says to be equal, both ways round.
fn equations(condition: Term<'_>) -> [(Term<'_>, Term<'_>); 2] {
    match condition.as_binary(Primitive::Equal) {
        Some((a, b)) => [(b, a), (a, b)],
        None => [(condition, condition.like(1)), (!condition, condition.like(0))],
    }
}

/// Variables that the formula equates with constants, or else one that it equates with some other term.
fn forced(formula: Term<'_>) -> Replacements<'_> {
    let equations = conjuncts(formula).into_iter().flat_map(equations);
    let equations: Vec<(Term, Term)> = equations.filter(|(variable, _)| variable.is_variable()).collect();
    let constants: Replacements = equations.iter().copied().filter(|(_, value)| value.known().is_some()).collect();
    if !constants.is_empty() {
        return constants;
    }
    equations.into_iter().find(|(variable, value)| !value.cone().contains(variable)).into_iter().collect()
}

/// A variable of which the formula gives some bits, as those bits between new variables.
fn forced_part(formula: Term<'_>) -> Replacements<'_> {
    let (terms, equations) = (formula.terms(), conjuncts(formula).into_iter().flat_map(equations));
    let mut parts = equations.filter(|(_, value)| value.known().is_some()).filter_map(|(part, value)| {
        let (Primitive::Slice { low, width }, whole) = part.application()? else { return None };
        whole[0].is_variable().then(|| (whole[0], low, value, whole[0].width() - low - width))
    });
    let filled = parts.next().map(|(variable, below, value, above)| {
        let fresh = |width| (width > 0).then(|| terms.variable(width));
        (
            variable,
            [fresh(above), Some(value), fresh(below)].into_iter().flatten().reduce(Term::concat).unwrap_or(value),
        )
    });
    filled.into_iter().collect()
}

/// The formula with each of its conditions taken as true inside the others, if any of them occurs there.
fn in_context<'t>(formula: Term<'t>) -> Option<Term<'t>> {
    let parts: Vec<(Term, bool)> = conjuncts(formula)
        .into_iter()
        .map(|part| part.as_complement().map_or((part, true), |inner| (inner, false)))
        .collect();
    let (truths, mut simpler): (FxHashMap<Term, bool>, _) = (parts.iter().copied().collect(), FxHashMap::default());
    formula.rebuild(|old, new| {
        simpler.insert(old, new);
        truths.get(&old).map_or(new, |truth| formula.terms().truth(*truth))
    });
    let restated = |(part, truth): &(Term<'t>, bool)| {
        simpler.get(part).copied().unwrap_or(*part).equals(formula.terms().truth(*truth))
    };
    parts
        .iter()
        .any(|(part, _)| simpler.get(part).is_some_and(|new| new != part))
        .then(|| formula.terms().all(parts.iter().map(restated)))
}

/// Truth variables that can only help the formula, or only hinder it.
fn one_sided(formula: Term<'_>) -> Replacements<'_> {
    let variables = bearings(formula).into_iter().filter(|(term, _)| term.is_variable());
    variables.filter_map(|(term, bearing)| Some((term, term.terms().truth(better_truth(bearing)?)))).collect()
}

/// The truth that is never worse for the formula, if a condition in it has one.
pub(super) fn helpful_truth<'t>(formula: Term<'t>, condition: Term<'t>) -> Option<bool> {
    better_truth(*bearings(formula).get(&condition)?)
}

fn better_truth(bearing: u8) -> Option<bool> {
    (bearing != HELPS | HINDERS).then_some(bearing == HELPS)
}

fn bearings(formula: Term<'_>) -> FxHashMap<Term<'_>, u8> {
    let mut bearings = FxHashMap::from_iter([(formula, HELPS)]);
    for term in formula.cone().into_iter().rev() {
        let bearing = bearings[&term];
        for (position, operand) in term.operands().into_iter().enumerate() {
            *bearings.entry(operand).or_default() |= match term.primitive() {
                Some(Primitive::And | Primitive::Or) => bearing,
                Some(Primitive::Select) if position > 0 => bearing,
                _ if term.as_complement().is_some() => (bearing & HELPS) << 1 | (bearing & HINDERS) >> 1,
                _ => HELPS | HINDERS,
            };
        }
    }
    bearings
}
