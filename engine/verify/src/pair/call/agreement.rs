//! Whether a second call is as good as a first: the same callee, and arguments and memory that refine the first's.

use super::Call;
use crate::pair::execute::Execution;
use crate::pair::memory::Sighting;
use crate::pair::provenance;
use crate::pair::rights::Rights;
use crate::solver::Term;

pub struct Agreement<'t> {
    pub has_same_callee: Term<'t>,
    pub arguments: Vec<Sighting<'t>>,
    pub memory: Vec<Sighting<'t>>,
    /// Whether the second callee finds something dead that the first finds alive.
    pub finds_less: Term<'t>,
    /// Whether the second callee can see a local object that the first cannot.
    pub finds_more: Term<'t>,
    /// Whether the second call denies the callee something that the first allows.
    pub promises_more: Term<'t>,
    /// The opposite, for what makes the model clobber memory.
    pub promises_less: Term<'t>,
    /// An attribute without a meaning in the model, which only the second call has.
    pub new_claim: Option<String>,
    is_simultaneous: Term<'t>,
}

impl<'t> Agreement<'t> {
    /// Whether a call that only reads can have the outcome of the first.
    pub fn holds(&self) -> Term<'t> {
        let flaws = self.arguments.iter().chain(&self.memory).flat_map(|sighting| sighting.flaws());
        let fails = self.finds_less.terms().any(flaws.map(|(_, when)| when).chain([self.finds_less, self.finds_more]));
        self.has_same_callee
            & self.is_simultaneous
            & !fails
            & !self.promises_more
            & fails.like(self.new_claim.is_none().into())
    }
}

impl Call<'_> {
    pub fn may_agree_with(&self, other: &Call) -> bool {
        let global = |call: &Call| {
            provenance::number(call.callee?.object()).filter(|it| (1..provenance::FIRST_LOCAL).contains(it))
        };
        let may_be_same = global(self).zip(global(other)).is_none_or(|(own, other)| own == other);
        may_be_same && self.shape == other.shape && self.arguments.len() == other.arguments.len()
    }
}

impl<'t> Execution<'_, 't> {
    /// `None` if the calls cannot agree.
    pub fn agreement(&self, first: &Call<'t>, second: &Call<'t>) -> Option<Agreement<'t>> {
        let terms = self.setting.terms;
        let has_same_callee = match (first.callee, second.callee) {
            _ if !first.may_agree_with(second) => return None,
            (Some(own), Some(other)) => own.bits().equals(other.bits()),
            (own, other) => terms.truth(own.is_none() && other.is_none()),
        };
        let is_timeless = !first.is_event && !first.rights.contains(Rights::READ_HIDDEN);
        let is_simultaneous = terms.truth(is_timeless) | first.view.state.time.equals(second.view.state.time);
        if is_simultaneous.is(0) {
            return None;
        }
        let exceeds = |own: &Call<'t>, other: &Call<'t>, kinds: usize| {
            let lost =
                own.permissions.iter().zip(&other.permissions).zip(&first.arguments).flat_map(|((own, other), it)| {
                    own.iter()
                        .zip(other)
                        .take(kinds)
                        .map(|(own, other)| *own & !*other & !it.lane.poison & !it.lane.bits().is_zero())
                });
            let reaches_less = !other.rights_to_escaped.contains(own.rights_to_escaped);
            let escaped = own.view.state.escaped().into_iter().filter(|_| reaches_less).map(|(_, when)| when);
            terms.any(lost.chain(escaped))
                | terms.truth((own.rights - other.rights).intersects(Rights::OTHER | Rights::HIDDEN | Rights::FREE))
        };
        let arguments = first.arguments.iter().zip(&second.arguments).filter(|(own, other)| own != other);
        let is_blind = first.view.outside.as_ref().is_some_and(Vec::is_empty) && first.view.locals.is_empty();
        Some(Agreement {
            has_same_callee,
            arguments: arguments.map(|(own, other)| Sighting::of([*own, *other])).collect(),
            memory: self.setting.history.sightings(&first.view, &second.view),
            finds_less: if is_blind { terms.truth(false) } else { first.view.outlives(&second.view) },
            finds_more: first.view.hides_more_than(&second.view),
            promises_more: exceeds(first, second, usize::MAX),
            promises_less: exceeds(second, first, 3),
            new_claim: second.claims.difference(&first.claims).next().cloned(),
            is_simultaneous,
        })
    }
}
