//! Proves a large pair by many small steps, where the target does much as the source does.
//!
//! As the target runs, each path condition, address, argument and stored value is an *anchor*. If the source has not
//! got the same term, a short search tries to show that it refines one of the source's, which then takes its place. So
//! a difference does not spread, and most of what must be proved in the end is true as it stands. For a pass that turns
//! `mul %i, 8` into `shl %i, 3`, that is one question about one address, however many loads and calls follow.
//!
//! The searches see [sketches](Sketch), without the conditions of branches and of aliasing unless they need them. An
//! anchor may make the target more poisonous than it is, so a run in lockstep can prove a pair, but not refute it.

use super::execute::{Execution, Hazard, Role};
use super::lane::Lane;
use crate::solver::{Sketch, Solver, Term, cone};
use rulec_dsl::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// So many of the source's anchors are tried for one of the target's. The right one is nearly always the first.
const CANDIDATES: usize = 3;
/// The limit of one search, and of all together.
const CONFLICTS: u32 = 1500;
const ALLOWANCE: u64 = 60_000;
/// More of the source's hazards than this would make a search slower than it makes it stronger.
const MAX_PREMISES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// Whether a block is reached.
    Path,
    Time,
    Condition,
    Address,
    Value,
}

/// Shows that things are impossible wherever the source is defined.
pub struct Prover<'t> {
    hazards: Vec<Hazard<'t>>,
    /// Without the conditions of branches, and with them.
    sketches: [Sketch<'t>; 2],
    /// For each sketch, the variables of each hazard's condition, once they are needed.
    supports: [Option<Vec<Vec<Term<'t>>>>; 2],
    solver: Solver,
}

impl<'t> Prover<'t> {
    pub fn new(hazards: Vec<Hazard<'t>>, cut_points: &[Term<'t>], conditions: &[Term<'t>]) -> Prover<'t> {
        let mut sketches = [Sketch::default(), Sketch::default()];
        for (sketch, more) in sketches.iter_mut().zip([conditions, &[]]) {
            cut_points.iter().chain(more).for_each(|term| sketch.cut(*term));
        }
        Prover { hazards, sketches, supports: [None, None], solver: Solver::new(CONFLICTS, None) }
    }

    /// Whether a condition is shown not to hold where a guard does. It tries ever finer sketches, up to so many.
    pub fn rules_out(&mut self, guard: Term<'t>, condition: Term<'t>, tries: usize) -> bool {
        let (terms, mut tried) = (guard.terms(), Vec::new());
        for [of_guards, of_conditions] in [[0, 0], [0, 1], [1, 1]].into_iter().take(tries) {
            let goal = self.sketches[of_guards].of(guard) & self.sketches[of_conditions].of(condition);
            if goal.is(0) || self.solver.work() > ALLOWANCE {
                return goal.is(0);
            }
            let (variables, sketch) = (goal.variables(), &mut self.sketches[of_conditions]);
            let supports = self.supports[of_conditions]
                .get_or_insert_with(|| self.hazards.iter().map(|it| sketch.of(it.condition).variables()).collect());
            let is_shared = |variable| variables.binary_search(variable).is_ok();
            let strangers = supports.iter().map(|all| all.iter().filter(|it| !is_shared(*it)).count()).zip(supports.iter());
            let mut relevant: Vec<_> = (strangers.enumerate())
                .filter(|(_, (strangers, all))| *strangers == 0 || of_guards == 1 && *strangers < all.len())
                .map(|(index, (strangers, _))| (strangers, index))
                .collect();
            relevant.sort_unstable();
            let premises = relevant.into_iter().take(MAX_PREMISES).map(|(_, index)| {
                let Hazard { guard, condition } = self.hazards[index];
                !(self.sketches[of_guards].of(guard) & self.sketches[of_conditions].of(condition))
            });
            let formula = terms.all(premises) & goal;
            if !tried.contains(&formula) && self.solver.rules_out(formula) {
                return true;
            }
            tried.push(formula);
        }
        false
    }
}

/// The source's anchors, for the target to follow.
pub struct Guide<'t> {
    pub prover: Prover<'t>,
    anchors: Vec<(Anchor, Lane<'t>)>,
    known: FxHashSet<Lane<'t>>,
    followed: FxHashSet<Lane<'t>>,
    supports: FxHashMap<Term<'t>, BTreeSet<Term<'t>>>,
    samples: FxHashMap<Term<'t>, u128>,
}

impl<'t> Guide<'t> {
    pub fn new(source: &Execution<'_, 't>) -> Guide<'t> {
        let mut known = FxHashSet::default();
        let mut seen = FxHashSet::default();
        let anchors: Vec<_> = source.anchors.iter().copied().filter(|anchor| seen.insert(*anchor)).collect();
        known.extend(anchors.iter().map(|(_, lane)| *lane));
        let (followed, supports, samples) = Default::default();
        Guide { prover: source.prover(), anchors, known, followed, supports, samples }
    }

    /// The truth of a path condition under 128 random outcomes of the branches.
    fn sample(&mut self, path: Term<'t>) -> u128 {
        let sketched = self.prover.sketches[0].of(path);
        for term in cone(&[sketched], |term| term.width() == 1 && !self.samples.contains_key(&term)) {
            let mut random = crate::random::Random(self.samples.len() as u64);
            let part = |index: usize| self.samples[&term.operands()[index]];
            let sample = match term.application().map(|(primitive, _)| primitive) {
                _ if term.known().is_some() => if term.is(0) { 0 } else { u128::MAX },
                Some(Primitive::And) => part(0) & part(1),
                Some(Primitive::Or) => part(0) | part(1),
                Some(Primitive::Xor) => part(0) ^ part(1),
                Some(Primitive::Select) => part(0) & part(1) | !part(0) & part(2),
                _ => u128::from(random.number()) << 64 | u128::from(random.number()),
            };
            self.samples.insert(term, sample);
        }
        self.samples[&sketched]
    }

    /// How unlike two terms look: the number of unknowns that only one of them depends on.
    fn distance(&mut self, first: Term<'t>, second: Term<'t>) -> usize {
        for term in [first, second] {
            let sketch = &mut self.prover.sketches[1];
            self.supports.entry(term).or_insert_with(|| sketch.of(term).variables().into_iter().collect());
        }
        if first == second { 0 } else { 1 + self.supports[&first].symmetric_difference(&self.supports[&second]).count() }
    }

    fn candidates(&mut self, anchor: Anchor, own: Lane<'t>) -> Vec<Lane<'t>> {
        let is_alike = |it: &Lane| it.ty == own.ty && it.provenance.is_some() == own.provenance.is_some();
        let alike = self.anchors.iter().filter(|(kind, it)| *kind == anchor && is_alike(it)).map(|(_, it)| *it);
        let mut alike: Vec<_> = alike.filter(|it| !it.bits().equals(own.bits()).is(0) || anchor == Anchor::Condition).collect();
        if anchor == Anchor::Path {
            let sample = self.sample(own.bits());
            alike.retain(|it| self.sample(it.bits()) == sample);
        }
        let mut ranked: Vec<_> = alike.into_iter().map(|it| {
            let distance = if anchor == Anchor::Path { 0 } else { self.distance(own.bits(), it.bits()) };
            ((distance, self.followed.contains(&it)), it)
        }).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().take(CANDIDATES).map(|(_, it)| it).collect()
    }

    /// One of the source's lanes that the target's refines where a guard holds.
    fn follow(&mut self, anchor: Anchor, own: Lane<'t>, guard: Term<'t>) -> Option<Lane<'t>> {
        let opposite = |lane: Lane<'t>| Lane { views: [!lane.bits(); 3], ..lane };
        let is_truth = anchor == Anchor::Condition && own.ty.bits == 1;
        let senses = |lane| [Some(lane), is_truth.then(|| opposite(lane))].into_iter().flatten();
        if let Some(same) = senses(own).find(|lane| self.known.contains(lane)) {
            self.followed.insert(same);
            return Some(own);
        }
        for candidate in self.candidates(anchor, own) {
            for other in senses(candidate) {
                let origin = own.provenance.zip(other.provenance).map_or(guard.like(1), |(own, other)| own.equals(other));
                let fails = !other.poison & (own.poison | !own.bits().equals(other.bits()) | !origin);
                if self.prover.rules_out(guard, fails, 2) {
                    self.followed.insert(candidate);
                    return Some(other);
                }
            }
        }
        None
    }
}

impl<'t> Execution<'_, 't> {
    /// A prover that takes for granted that this run is defined, as far as that depends on no choice.
    pub fn prover(&self) -> Prover<'t> {
        let hazards = self.hazards.iter().filter(|it| !it.guard.has_choice() && !it.condition.has_choice());
        Prover::new(hazards.copied().collect(), &self.setting.history.cut_points.borrow(), &self.conditions)
    }

    /// Notes an anchor of the source, or gives what a target in lockstep goes on with.
    pub fn anchored(&mut self, anchor: Anchor, lane: Lane<'t>) -> Lane<'t> {
        let is_fixed = lane.bits().known().is_some() || self.setting.objects.known_offset(lane.object(), lane.bits()).is_some();
        if is_fixed && lane.poison.is(0) || lane.terms().any(Term::has_choice) {
            return lane;
        }
        let guard = match anchor {
            Anchor::Path => self.reached.like(1),
            Anchor::Time => self.reached,
            _ => self.guard(),
        };
        if self.role == Role::Source {
            self.anchors.push((anchor, lane));
        }
        self.guide.as_mut().and_then(|guide| guide.follow(anchor, lane, guard)).unwrap_or(lane)
    }
}
