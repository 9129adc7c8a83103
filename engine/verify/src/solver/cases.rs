//! Splits a hard formula on a variable that it allows only a few values, such as a power of two or a shift amount.

use super::abstraction::Abstraction;
use super::propagate::conjuncts;
use super::{Answer, QUICK_CONFLICTS, Term};

const MAX_CASES: usize = 260;

/// The variable with the fewest values that the conditions on it alone allow, and those values.
pub(super) fn fewest_cases(formula: Term<'_>) -> Option<(Term<'_>, Vec<Term<'_>>)> {
    let parts: Vec<(Term, Vec<Term>)> = conjuncts(formula).into_iter().map(|part| (part, part.variables())).collect();
    let mut best: Option<(Term, Vec<Term>)> = None;
    for variable in formula.variables().into_iter().filter(|variable| variable.width() > 1) {
        let own = parts.iter().filter(|(_, variables)| *variables == [variable]).map(|(part, _)| *part);
        let limit = best.as_ref().map_or(MAX_CASES, |(_, values)| values.len());
        best = solutions(variable, formula.terms().all(own), limit).map(|values| (variable, values)).or(best);
    }
    best
}

/// All values of a variable that satisfy a condition on it, if they are fewer than the limit.
fn solutions<'t>(variable: Term<'t>, mut condition: Term<'t>, limit: usize) -> Option<Vec<Term<'t>>> {
    let (mut values, mut abstraction) = (Vec::new(), Abstraction::default());
    if 1 << variable.width().min(16) < limit {
        return Some((0..1 << variable.width()).map(|value| variable.like(value)).collect());
    }
    while values.len() < limit && !condition.is(1) {
        match abstraction.search(condition, QUICK_CONFLICTS) {
            Answer::Satisfied(model) => {
                let value = variable.terms().constant(model.value(variable));
                condition = condition & !variable.equals(value);
                values.push(value);
            }
            Answer::Impossible => return Some(values),
            Answer::Unknown => break,
        }
    }
    None
}
