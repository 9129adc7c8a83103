//! Lists the ways in which what can be seen of the target may fail to refine what can be seen of the source: its
//! undefined behaviour, its calls, its result and the memory that it leaves.

use super::call::Call;
use super::execute::{Doubt, Execution, Hazard, Limit};
use super::lane::Lanes;
use super::memory::{Cell, Flaw, Sighting, View};
use super::pointer::split_address;
use super::refine::{Failure, Fault, Site};
use super::rights::Rights;
use super::{Modelled, Obstacle, unmodelled};
use crate::solver::Term;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Comparison<'r, 'a, 't> {
    source: &'r mut Execution<'a, 't>,
    target: &'r mut Execution<'a, 't>,
    pub failures: Vec<Failure<'t>>,
    pub limits: Vec<Limit<'t>>,
    pub doubts: Vec<Doubt<'t>>,
}

/// An access at constant offsets from an address. An object has no holes, so one that lies between two valid ones is
/// within it too. A solver takes long to see that, since it must rule out that each address on the way wraps around.
struct Extent<'t> {
    /// The object and the address.
    from: [Term<'t>; 2],
    start: i64,
    end: i64,
    /// Whether it leaves its object.
    is_outside: Term<'t>,
}

impl<'t> Extent<'t> {
    fn all(run: &Execution<'_, 't>) -> Vec<Extent<'t>> {
        let objects = run.setting.objects;
        // No two offsets may be half the address space apart.
        let small =
            |term: Term| term.known()?.to_i64().filter(|it| it.unsigned_abs() < 1 << (objects.width.min(64) / 2));
        let extents = run.accesses.iter().filter_map(|access| {
            let (base, offset) = split_address(access.pointer.bits());
            let (start, length) = (small(offset)?, small(access.length).filter(|length| *length > 0)?);
            let is_outside = !objects.covers(access.pointer, access.length);
            Some(Extent { from: [access.pointer.object(), base], start, end: start + length, is_outside })
        });
        extents.collect()
    }
}

impl<'r, 'a, 't> Comparison<'r, 'a, 't> {
    pub fn new(source: &'r mut Execution<'a, 't>, target: &'r mut Execution<'a, 't>) -> Modelled<Self> {
        let (limits, doubts) =
            ([&source.limits[..], &target.limits].concat(), [&source.doubts[..], &target.doubts].concat());
        let always = source.setting.terms.truth(true);
        let mut comparison = Comparison { source, target, failures: Vec::new(), limits, doubts };
        comparison.hazards();
        comparison.events()?;
        comparison.ends()?;
        comparison.doubt_padding();
        let may_share = comparison.source.cannot_follow_placement(comparison.target);
        comparison.limit(may_share, "two local objects may have one address only in the target");
        let reason = "the target has the same address, but made from an integer, which may not reach the same object";
        comparison.doubt(always, reason, |fault| matches!(fault, Fault::Differs(_, Flaw::FromInteger)));
        Ok(comparison)
    }

    fn fail(&mut self, fault: Fault, guard: Term<'t>, condition: Term<'t>, sighting: Option<Sighting<'t>>) {
        if !(guard & condition).is(0) {
            self.failures.push(Failure { fault, guard, condition, sighting });
        }
    }

    fn limit(&mut self, when: Term<'t>, reason: impl Into<String>) {
        if !when.is(0) {
            self.limits.push(Limit { when, obstacle: Obstacle { reason: reason.into(), span: None }, is_loop: false });
        }
    }

    fn doubt(&mut self, when: Term<'t>, reason: &str, concerns: fn(Fault) -> bool) {
        self.doubts.push(Doubt { when, obstacle: Obstacle { reason: reason.to_owned(), span: None }, concerns });
    }

    /// The source may choose the bits beyond a value that does not fill its bytes. An access of another type can see them.
    fn doubt_padding(&mut self) {
        let (own, terms) = (&self.source.accesses, self.source.setting.terms);
        let pairs = own.iter().filter(|access| access.is_padded).flat_map(|padded| {
            let others = own.iter().chain(&self.target.accesses);
            others.map(move |other| padded.when & other.when & padded.overlaps(other) & !padded.is_like(other))
        });
        let reason = "the source may depend on the bits beyond a value that does not fill its bytes";
        self.doubt(terms.any(pairs), reason, Fault::any);
    }

    fn hazards(&mut self) {
        let mut seen: FxHashSet<_> = self.source.hazards.iter().copied().collect();
        let [own, other] = [&*self.source, &*self.target].map(Extent::all);
        let others: FxHashMap<_, _> = other.iter().map(|extent| (extent.is_outside, extent)).collect();
        for hazard @ Hazard { guard, condition } in self.target.hazards.clone() {
            let is_enclosed = |inner: &&Extent<'t>| {
                let is_valid = |it: &&Extent<'t>| seen.contains(&Hazard { guard, condition: it.is_outside });
                let mut around = own.iter().filter(|it| it.from == inner.from).filter(is_valid);
                around.clone().any(|it| it.start <= inner.start) && around.any(|it| inner.end <= it.end)
            };
            if !seen.contains(&hazard) && !others.get(&condition).is_some_and(is_enclosed) {
                self.fail(Fault::Undefined, guard, condition, None);
                seen.insert(hazard);
            }
        }
    }

    /// Compares values that are seen together.
    fn values(&mut self, site: Site, guard: Term<'t>, sightings: &[Sighting<'t>]) -> Modelled<()> {
        for &sighting in sightings {
            for (flaw, happens) in sighting.flaws() {
                self.fail(Fault::Differs(site, flaw), guard, happens, Some(sighting));
            }
        }
        let lanes = |side: usize| sightings.iter().map(|it| it.cells[side].lane).collect::<Lanes>();
        let (own, other) = (lanes(0), lanes(1));
        // The source would be free to choose anew for each place that the sample may be at.
        if sightings.iter().any(|it| it.is_sample && self.source.has_final_choice(&[it.cells[0].lane])) {
            return unmodelled("it copies or fills many bytes with what `freeze` or a NaN has chosen");
        }
        // A source that chooses everything anew matches a second use as it does the first.
        if !self.target.undefs_in(&other).is_empty() && self.source.has_final_choice(&own) {
            let again = self.source.choose_again(&own)?.into_iter().zip(self.target.choose_again(&other)?);
            for (sighting, (own, other)) in sightings.iter().zip(again) {
                let differs = other.poison | !((own.bits() ^ other.bits()) & !sighting.cells[0].blank).is_zero();
                self.fail(Fault::Differs(site, Flaw::Undef), guard, sighting.when & !own.poison & differs, None);
            }
        }
        Ok(())
    }

    /// Each event must meet one of the other run at the same time. Mostly that is one with the very same terms.
    fn events(&mut self) -> Modelled<()> {
        let events =
            |run: &Execution<'_, 't>| run.calls.iter().filter(|call| call.is_event).cloned().collect::<Vec<_>>();
        let (terms, mut own, mut others) = (self.source.setting.terms, events(self.source), Vec::new());
        let is_movable = |call: &Call| call.callee.is_some() && !call.rights.contains(Rights::OTHER | Rights::HIDDEN);
        for all in [events(self.source), events(self.target)] {
            for call in
                all.iter().filter(|it| is_movable(it) && (all.len() > 1 || !it.rights.contains(Rights::WRITE_HIDDEN)))
            {
                self.doubt(call.when, "calls that use only some memory may be moved or merged", |it| {
                    it == Fault::Calls
                });
            }
        }
        let time = |call: &Call<'t>| call.view.state.time;
        for other in events(self.target) {
            match own.iter().position(|call| (call.when, time(call)) == (other.when, time(&other))) {
                Some(twin) => self.event(other.when, &own.remove(twin), &other)?,
                None => others.push(other),
            }
        }
        let meeting = |own: &Call<'t>, other: &Call<'t>| own.when & other.when & time(own).equals(time(other));
        for (calls, partners) in [(&own, &others), (&others, &own)] {
            for call in calls {
                let alike = partners.iter().filter(|partner| call.may_agree_with(partner));
                self.fail(Fault::Calls, call.when, !terms.any(alike.map(|partner| meeting(call, partner))), None);
            }
        }
        for (own, other) in own.iter().flat_map(|own| others.iter().map(move |other| (own, other))) {
            if own.may_agree_with(other) && !meeting(own, other).is(0) {
                self.event(meeting(own, other), own, other)?;
            }
        }
        Ok(())
    }

    fn event(&mut self, when: Term<'t>, own: &Call<'t>, other: &Call<'t>) -> Modelled<()> {
        if when.terms().count() > self.source.setting.options.terms {
            return unmodelled("it is too large");
        }
        let Some(agreement) = self.target.agreement(own, other) else {
            self.fail(Fault::Calls, when, when.like(1), None);
            return Ok(());
        };
        self.fail(Fault::Calls, when, !agreement.has_same_callee, None);
        self.fail(Fault::Promise, when, agreement.promises_more, None);
        self.fail(Fault::Freed, when, agreement.finds_less, None);
        self.limit(when & agreement.finds_more, "a callee can reach a local object only in the target");
        // The source has an exit here, and the target has none to compare it with.
        if own.rights.contains(Rights::UNWIND) && own.view.outside.is_some() && other.view.outside.is_none() {
            let unwinds = own.outcome.halts & self.source.setting.unwinds;
            self.limit(when & unwinds, "a call that may unwind promises less in the target");
        }
        if let Some(claim) = &agreement.new_claim {
            self.limit(when, format!("the model cannot tell whether a call keeps `{claim}`"));
        }
        self.doubt(when & agreement.promises_less, "a call promises less in the target", Fault::any);
        self.values(Site::Argument, when, &agreement.arguments)?;
        self.values(Site::MemoryAtCall, when, &agreement.memory)
    }

    fn ends(&mut self) -> Modelled<()> {
        let (source, target, always) = (&*self.source, &*self.target, self.source.setting.terms.truth(true));
        let (traps_alike, returns_alike) = (source.trap.equals(target.trap), source.returns.equals(target.returns));
        let has_calls = !source.calls.is_empty() || !target.calls.is_empty();
        let returns = if has_calls { source.returns } else { !source.traps() };
        let cells = source.result.iter().zip(&target.result).map(|(own, other)| [*own, *other].map(Cell::of));
        let results: Vec<_> = cells.map(Sighting::of).collect();
        let endings = source.ending.clone().zip(target.ending.clone());
        let has_doubtful_twins = always.like(source.has_doubtful_twins(target).into());
        self.doubt(has_doubtful_twins, "the model cannot tell which local objects correspond", |fault| {
            matches!(fault, Fault::Differs(_, Flaw::Value | Flaw::Provenance) | Fault::Differs(Site::MemoryAtCall, _))
        });
        self.fail(Fault::Trap, always, !traps_alike, None);
        self.fail(Fault::Return, always.like(has_calls.into()), !returns_alike, None);
        self.values(Site::Result, returns, &results)?;
        let Some(((when, own), (also, other))) = endings else { return Ok(()) };
        let [own, other] =
            [own, other].map(|state| View { locals: state.escaped().into_iter().collect(), state, outside: None });
        let leaks =
            always.terms().any(own.state.freed.iter().map(|[object, freed]| *freed & !other.state.has_freed(*object)));
        self.fail(Fault::Freed, when & also, own.outlives(&other) | leaks, None);
        self.values(Site::Memory, when & also, &self.source.setting.history.sightings(&own, &other))
    }
}
