//! Finds a variable that a hard formula allows only a few values, such as a power of two or a shift amount.

use super::blast::Blaster;
use super::propagate::conjuncts;
use super::search::Search;
use super::{QUICK_CONFLICTS, Term};

const MAX_CASES: usize = 260;
/// A condition with more gates than this is too hard to list the solutions of.
const MAX_GATES: usize = 8000;

/// The variable with the fewest values that the conditions on it alone allow, and those values.
pub(super) fn fewest_cases<'t>(formula: Term<'t>, work: &mut u64) -> Option<(Term<'t>, Vec<Term<'t>>)> {
    let parts: Vec<(Term, Vec<Term>)> = conjuncts(formula).into_iter().map(|part| (part, part.variables())).collect();
    let mut best: Option<(Term, Vec<Term>)> = None;
    for variable in formula.variables().into_iter().filter(|variable| variable.width() > 1) {
        let own = parts.iter().filter(|(_, variables)| *variables == [variable]).map(|(part, _)| *part);
        let limit = best.as_ref().map_or(MAX_CASES, |(_, values)| values.len());
        best = solutions(variable, formula.terms().all(own), limit, work).map(|values| (variable, values)).or(best);
    }
    best
}

/// All values of a variable that satisfy a condition on it, if they are fewer than the limit.
fn solutions<'t>(variable: Term<'t>, condition: Term<'t>, limit: usize, work: &mut u64) -> Option<Vec<Term<'t>>> {
    if condition.is(1) && 1 << variable.width().min(16) >= limit {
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
