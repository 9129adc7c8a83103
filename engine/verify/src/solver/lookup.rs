//! Uninterpreted functions, by Ackermann's reduction on demand.
//!
//! Each lookup becomes a variable. If a solution then gives two values to one key of a table, the formula gets the
//! lemma that equal keys give equal values, and is solved again. So `f(x) != f(y) && x <= y && y <= x` becomes
//! `a != b && x <= y && y <= x`, whose solutions all have `x = y`. The lemma `x = y ⇒ a = b` leaves none.

use super::{Answer, ExternalError, Model, Solver, Term};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A table with no more lookups than this gets all its lemmas when it first needs one, which saves rounds.
const FEW_LOOKUPS: usize = 40;
const MAX_ROUNDS: usize = 40;
/// All rounds together may take so many times the work of one search.
const ALLOWANCE: u64 = 3;

struct Entry<'t> {
    key: Vec<Term<'t>>,
    value: Term<'t>,
}

fn congruence<'t>(first: &Entry<'t>, second: &Entry<'t>) -> Term<'t> {
    let parts = first.key.iter().zip(&second.key).map(|(own, other)| own.equals(*other));
    first.value.terms().all(parts).implies(first.value.equals(second.value))
}

impl Solver {
    /// Solves a formula by a means that knows no lookups, and whose searches take so many `conflicts`.
    pub(super) fn with_lookups<'t>(
        &mut self,
        formula: Term<'t>,
        conflicts: u32,
        mut solve: impl FnMut(&mut Solver, Term<'t>) -> Result<Answer<'t>, ExternalError>,
    ) -> Result<Answer<'t>, ExternalError> {
        let (terms, mut tables, mut variables) = (formula.terms(), BTreeMap::<_, Vec<_>>::new(), FxHashMap::default());
        let mut plain = formula.rebuild_where(Term::has_lookup, |_, term| {
            let Some(table) = term.table() else { return term };
            *variables.entry(term).or_insert_with(|| {
                let value = terms.variable(term.width());
                tables.entry((table, term.width())).or_default().push(Entry { key: term.operands().to_vec(), value });
                value
            })
        });
        let deadline = self.work + ALLOWANCE * u64::from(conflicts);
        for _ in 0..MAX_ROUNDS {
            let mut model = match solve(self, plain)? {
                Answer::Satisfied(model) => model,
                other => return Ok(other),
            };
            let lemmas: Vec<_> = tables.iter().flat_map(|((table, _), all)| fill(&mut model, *table, all)).collect();
            if lemmas.is_empty() {
                return Ok(Answer::Satisfied(model));
            }
            if self.work > deadline {
                break;
            }
            plain = plain & terms.all(lemmas);
        }
        Ok(Answer::Unknown)
    }
}

/// Enters the values of a table's lookups into a model, and gives lemmas against those that disagree.
fn fill<'t>(model: &mut Model<'t>, table: u32, entries: &[Entry<'t>]) -> Vec<Term<'t>> {
    let parts: Vec<_> = entries.iter().flat_map(|entry| [&[entry.value], &entry.key[..]].concat()).collect();
    let (values, mut first, mut lemmas) = (model.values(&parts), FxHashMap::default(), Vec::new());
    for (entry, values) in entries.iter().zip(values.chunks(parts.len() / entries.len())) {
        let (earlier, value) = *first.entry(&values[1..]).or_insert_with(|| {
            model.set_entry(table, values[1..].to_vec(), values[0].clone());
            (entry, &values[0])
        });
        if *value != values[0] {
            lemmas.push(congruence(earlier, entry));
        }
    }
    if lemmas.is_empty() || entries.len() > FEW_LOOKUPS {
        return lemmas;
    }
    let with_earlier = |(at, entry)| entries[..at].iter().map(move |earlier| congruence(earlier, entry));
    entries.iter().enumerate().flat_map(with_earlier).collect()
}

/// A formula with a model's tables, and its values for some variables, which are in order.
pub(super) fn pinned<'t>(formula: Term<'t>, model: &Model<'t>, variables: &[Term<'t>]) -> Term<'t> {
    let terms = formula.terms();
    formula.rebuild(|old, new| {
        if variables.binary_search(&old).is_ok() {
            return terms.constant(model.value(old));
        }
        if old.table().is_none() {
            return new;
        }
        model.entries(new).iter().fold(new.like(0), |rest, (key, value)| {
            let parts =
                new.operands().into_iter().zip(key).map(|(part, bits)| part.equals(terms.constant(bits.clone())));
            terms.all(parts).select(terms.constant(value.clone()), rest)
        })
    })
}
