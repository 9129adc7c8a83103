//! Walks over the terms below a term: lists them, and builds them again with changes.

use super::Term;
use super::term::Operands;
use rustc_hash::{FxHashMap, FxHashSet};

/// Some terms and all below them, oldest first, without those that are not `wanted` and what only they lead to.
pub(crate) fn cone<'t>(roots: &[Term<'t>], wanted: impl Fn(Term<'t>) -> bool) -> Vec<Term<'t>> {
    let mut seen = FxHashSet::default();
    let mut is_new = |term: &Term<'t>| wanted(*term) && seen.insert(*term);
    let (mut cone, mut next): (Vec<_>, _) = (roots.iter().copied().filter(&mut is_new).collect(), 0);
    while let Some(term) = cone.get(next) {
        let operands = term.operands();
        cone.extend(operands.into_iter().filter(&mut is_new));
        next += 1;
    }
    cone.sort_unstable();
    cone
}

impl<'t> Term<'t> {
    /// The term and all below it, oldest first.
    pub fn cone(self) -> Vec<Term<'t>> {
        cone(&[self], |_| true)
    }

    /// The variables that the term depends on, oldest first.
    pub fn variables(self) -> Vec<Term<'t>> {
        self.cone().into_iter().filter(|term| term.is_variable()).collect()
    }

    /// Those of its variables that are [choices](super::Terms::choice).
    pub fn choices(self) -> Vec<Term<'t>> {
        cone(&[self], Term::has_choice).into_iter().filter(|term| term.is_variable()).collect()
    }

    /// The lookups that the term depends on, oldest first.
    pub(crate) fn lookups(self) -> Vec<Term<'t>> {
        cone(&[self], Term::has_lookup).into_iter().filter(|term| term.table().is_some()).collect()
    }

    /// Builds the term again from its leaves up. `change` sees each old term, and what its new operands make of it.
    pub(super) fn rebuild(self, change: impl FnMut(Term<'t>, Term<'t>) -> Term<'t>) -> Term<'t> {
        self.rebuild_where(|_| true, change)
    }

    /// The same, but a term that is not `wanted` stays as it is.
    pub(super) fn rebuild_where(
        self,
        wanted: impl Fn(Term<'t>) -> bool,
        mut change: impl FnMut(Term<'t>, Term<'t>) -> Term<'t>,
    ) -> Term<'t> {
        let mut rebuilt = FxHashMap::default();
        for term in cone(&[self], wanted) {
            let new: Operands = term.operands().iter().map(|old| *rebuilt.get(old).unwrap_or(old)).collect();
            rebuilt.insert(term, change(term, term.with_operands(&new)));
        }
        rebuilt.get(&self).copied().unwrap_or(self)
    }

    /// Replaces subterms, all at once.
    pub fn substitute(self, replacements: &FxHashMap<Term<'t>, Term<'t>>) -> Term<'t> {
        let only_choices = replacements.keys().all(|old| old.has_choice());
        self.rebuild_where(
            |term| !only_choices || term.has_choice(),
            |old, new| replacements.get(&old).copied().unwrap_or(new),
        )
    }
}

/// Redraws terms with a new variable for each lookup and each *cut point*. What is impossible in a sketch is impossible
/// in the original, and a sketch can be far smaller.
#[derive(Default)]
pub(crate) struct Sketch<'t> {
    drawn: FxHashMap<Term<'t>, Term<'t>>,
}

impl<'t> Sketch<'t> {
    /// Makes a term a cut point.
    pub fn cut(&mut self, term: Term<'t>) {
        let term = term.as_complement().unwrap_or(term);
        if term.known().is_none() {
            self.drawn.entry(term).or_insert_with(|| term.terms().variable(term.width()));
        }
    }

    pub fn of(&mut self, root: Term<'t>) -> Term<'t> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if term.table().is_some() {
                self.cut(term);
            }
            if !self.drawn.contains_key(&term) {
                let operands = term.operands();
                if let Some(operand) = operands.iter().find(|operand| !self.drawn.contains_key(operand)) {
                    pending.push(*operand);
                    continue;
                }
                let new: Operands = operands.iter().map(|operand| self.drawn[operand]).collect();
                self.drawn.insert(term, term.with_operands(&new));
            }
            pending.pop();
        }
        self.drawn[&root]
    }
}
