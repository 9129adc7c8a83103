//! Removes the variables whose best value a formula makes plain, such as those that say that an input is poison.

use super::{Model, Term};
use rulec_dsl::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};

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
    pub fn new(mut formula: Term<'t>) -> Propagated<'t> {
        let mut steps = Vec::new();
        while let Some(step) = [forced, one_sided].iter().map(|find| find(formula)).find(|step| !step.is_empty()) {
            formula = formula.substitute(&step);
            steps.push(step);
        }
        Propagated { formula, steps }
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
pub(super) fn conjuncts(formula: Term<'_>) -> Vec<Term<'_>> {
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

/// Conditions that share no variable, and hold together exactly if the formula does.
pub(super) fn independent_parts(formula: Term<'_>) -> Vec<Term<'_>> {
    let mut groups: Vec<(Vec<Term>, FxHashSet<Term>)> = Vec::new();
    for conjunct in conjuncts(formula).into_iter().filter(|conjunct| !conjunct.is(1)) {
        let own = conjunct.variables();
        let (mut members, mut variables) = (Vec::new(), FxHashSet::from_iter(own.iter().copied()));
        for (earlier, more) in groups.extract_if(.., |(_, others)| own.iter().any(|variable| others.contains(variable)))
        {
            members.extend(earlier);
            variables.extend(more);
        }
        members.push(conjunct);
        groups.push((members, variables));
    }
    groups.into_iter().map(|(members, _)| formula.terms().all(members)).collect()
}

/// Variables that the formula equates with constants, or else one that it equates with some other term.
fn forced(formula: Term<'_>) -> Replacements<'_> {
    let terms = formula.terms();
    let equations = conjuncts(formula).into_iter().flat_map(|part| match part.as_binary(Primitive::Equal) {
        Some((a, b)) => [(b, a), (a, b)],
        None => [(part, terms.truth(true)), (!part, terms.truth(false))],
    });
    let equations: Vec<(Term, Term)> = equations.filter(|(variable, _)| variable.is_variable()).collect();
    let constants: Replacements = equations.iter().copied().filter(|(_, value)| value.known().is_some()).collect();
    if !constants.is_empty() {
        return constants;
    }
    equations.into_iter().find(|(variable, value)| !value.cone().contains(variable)).into_iter().collect()
}

/// Truth variables that can only help the formula, or only hinder it.
fn one_sided(formula: Term<'_>) -> Replacements<'_> {
    let (mut bearings, mut found) = (FxHashMap::from_iter([(formula, HELPS)]), Replacements::default());
    for term in formula.cone().into_iter().rev() {
        let bearing = bearings[&term];
        if term.is_variable() && bearing != HELPS | HINDERS {
            found.insert(term, term.terms().truth(bearing == HELPS));
        }
        for (position, operand) in term.operands().into_iter().enumerate() {
            *bearings.entry(operand).or_default() |= match term.primitive() {
                Some(Primitive::And | Primitive::Or) => bearing,
                Some(Primitive::Select) if position > 0 => bearing,
                _ if term.as_complement().is_some() => (bearing & HELPS) << 1 | (bearing & HINDERS) >> 1,
                _ => HELPS | HINDERS,
            };
        }
    }
    found
}
