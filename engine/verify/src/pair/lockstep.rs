//! Proves a large pair by many small steps, where the target does much as the source does.
//!
//! As the target runs, each path condition, address, argument and stored value is an *anchor*. If the source has not
//! got the same term, a short search tries to show that it refines one of the source's, which then takes its place. So
//! a difference does not spread, and most of what must be proved in the end is true as it stands. For a pass that turns
//! `mul %i, 8` into `shl %i, 3`, that is one question about one address, however many loads and calls follow.
//!
//! The searches see [sketches](Sketch), without the conditions of branches and of aliasing unless they need them. An
//! anchor may make the target more poisonous than it is, so a run in lockstep can prove a pair, but not refute it.

use super::execute::{Execution, Hazard};
use super::lane::{Lane, Lanes};
use super::setting::Role;
use crate::solver::{Sketch, Solver, Term, cone};
use rulec_dsl::Primitive;
use rulec_ir::{InstructionData, Kind, Value, intrinsic_base_name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// So many of the source's anchors on the same path are tried for one of the target's, and as many on any path.
const CANDIDATES: usize = 2;
/// The limit of one search, and the most work for all together.
const CONFLICTS: u32 = 600;
const ALLOWANCE: u64 = 60_000;
/// More of the source's hazards than this would make a search slower than it makes it stronger.
const MAX_PREMISES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// Whether a block is reached.
    Path,
    /// A part of the state.
    State,
    /// A value that depends on the path, as that of a phi does.
    Merge,
    Condition,
    Address,
    Value,
    /// A value with unknowns of the [pool](super::foreign) for its choices.
    Pooled,
}

/// Shows that things are impossible wherever the source is defined.
pub struct Prover<'t> {
    hazards: Vec<Hazard<'t>>,
    /// Without the conditions of branches, and with them.
    sketches: [Sketch<'t>; 2],
    /// For each sketch, the variables of each hazard's condition, once they are needed.
    supports: [Option<Vec<Vec<Term<'t>>>>; 2],
    solver: Solver,
    allowance: u64,
}

impl<'t> Prover<'t> {
    pub fn new(hazards: Vec<Hazard<'t>>, cut_points: &[Term<'t>], conditions: &[Term<'t>], work: u64) -> Prover<'t> {
        let mut sketches = [Sketch::default(), Sketch::default()];
        for (sketch, more) in sketches.iter_mut().zip([conditions, &[]]) {
            cut_points.iter().chain(more).for_each(|term| sketch.cut(*term));
        }
        Prover {
            hazards,
            sketches,
            supports: [None, None],
            solver: Solver::new(CONFLICTS, None),
            allowance: work.min(ALLOWANCE),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.solver.work() > self.allowance
    }

    /// Whether a condition is shown not to hold where a guard does. It tries ever finer sketches, up to so many.
    pub fn rules_out(&mut self, guard: Term<'t>, condition: Term<'t>, tries: usize) -> bool {
        let (terms, mut tried) = (guard.terms(), Vec::new());
        for [of_guards, of_conditions] in [[0, 0], [0, 1], [1, 1]].into_iter().take(tries) {
            let goal = self.sketches[of_guards].of(guard) & self.sketches[of_conditions].of(condition);
            if goal.is(0) || self.is_spent() {
                return goal.is(0);
            }
            let (variables, sketch) = (goal.variables(), &mut self.sketches[of_conditions]);
            let supports = self.supports[of_conditions]
                .get_or_insert_with(|| self.hazards.iter().map(|it| sketch.of(it.condition).variables()).collect());
            let is_shared = |variable| variables.binary_search(variable).is_ok();
            let strangers =
                supports.iter().map(|all| all.iter().filter(|it| !is_shared(*it)).count()).zip(supports.iter());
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
    anchors: Vec<(Anchor, Lane<'t>, Term<'t>)>,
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
        known.extend(anchors.iter().map(|(_, lane, _)| *lane));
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
                _ if term.known().is_some() => {
                    if term.is(0) {
                        0
                    } else {
                        u128::MAX
                    }
                }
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
        if first == second {
            0
        } else {
            1 + self.supports[&first].symmetric_difference(&self.supports[&second]).count()
        }
    }

    fn candidates(&mut self, anchor: Anchor, own: Lane<'t>, path: Term<'t>) -> Vec<Lane<'t>> {
        let is_alike = |it: &Lane| it.ty == own.ty && it.provenance.is_some() == own.provenance.is_some();
        let may_equal =
            |it: &Lane<'t>| matches!(anchor, Anchor::Condition | Anchor::Pooled) || !it.bits().equals(own.bits()).is(0);
        let alike = self.anchors.iter().filter(|(kind, it, _)| *kind == anchor && is_alike(it) && may_equal(it));
        let alike: Vec<_> = alike.map(|(_, lane, on)| (*lane, *on == path)).collect();
        if anchor == Anchor::Path {
            let sample = self.sample(own.bits());
            let equal = alike.into_iter().map(|(lane, _)| lane).filter(|lane| self.sample(lane.bits()) == sample);
            let mut equal: Vec<_> = equal.collect();
            equal.sort_by_key(|lane| self.followed.contains(lane));
            return equal.into_iter().take(2 * CANDIDATES).collect();
        }
        let rank = |(lane, is_here): (Lane<'t>, bool)| {
            ((self.distance(own.bits(), lane.bits()), self.followed.contains(&lane)), lane, is_here)
        };
        let mut ranked: Vec<_> = alike.into_iter().map(rank).collect();
        ranked.sort_by_key(|(rank, ..)| *rank);
        let (here, mut seen) = (ranked.iter().filter(|(.., is_here)| *is_here), FxHashSet::default());
        let best = here.take(CANDIDATES).chain(ranked.iter().take(CANDIDATES));
        best.map(|(_, lane, _)| *lane).filter(|lane| seen.insert(*lane)).collect()
    }

    /// One of the source's lanes that the target's refines where a guard holds.
    fn follow(&mut self, anchor: Anchor, own: Lane<'t>, path: Term<'t>, guard: Term<'t>) -> Option<Lane<'t>> {
        let opposite = |lane: Lane<'t>| Lane { views: [!lane.bits(); 3], ..lane };
        let is_truth = matches!(anchor, Anchor::Condition | Anchor::Pooled) && own.ty.bits == 1;
        let senses = |lane| [Some(lane), is_truth.then(|| opposite(lane))].into_iter().flatten();
        if let Some(same) = senses(own).find(|lane| self.known.contains(lane)) {
            self.followed.insert(same);
            return Some(own);
        }
        if self.prover.is_spent() {
            return None;
        }
        for candidate in self.candidates(anchor, own, path) {
            for other in senses(candidate) {
                let origin =
                    own.provenance.zip(other.provenance).map_or(guard.like(1), |(own, other)| own.equals(other));
                let fails = !other.poison & (own.poison | !own.bits().equals(other.bits()) | !origin);
                if self.prover.rules_out(guard, fails, if anchor == Anchor::Path { 1 } else { 2 }) {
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
        Prover::new(
            hazards.copied().collect(),
            &self.setting.history.cut_points.borrow(),
            &self.conditions,
            self.setting.options.work,
        )
    }

    /// Anchors the path of a block and the state at its start.
    pub fn anchor_state(&mut self) {
        self.reached = self.anchored(Anchor::Path, Lane::integer(self.reached)).bits();
        let (history, mut state) = (&self.setting.history, self.state.clone());
        let shown: Vec<_> = self.shown.iter().map(|(object, _)| *object).collect();
        let mut anchor = |term: Term<'t>| self.anchored(Anchor::State, Lane::integer(term)).bits();
        let slots = state.slots.iter_mut().filter(|(object, _)| shown.contains(object)).map(|(_, slot)| slot);
        let (mut terms, mut versions) = (vec![&mut state.time, &mut state.last_free], vec![&mut state.outside]);
        for slot in slots {
            terms.extend([&mut slot.has_escaped, &mut slot.is_alive]);
            versions.push(&mut slot.version);
        }
        terms.into_iter().for_each(|term| *term = anchor(*term));
        versions.into_iter().for_each(|it| *it = history.selected_by(anchor(history.selector(*it))).unwrap_or(*it));
        self.state = state;
    }

    /// Notes the conditions among an instruction's results, and anchors those that depend on the path.
    pub fn anchor_result(&mut self, data: &InstructionData, lanes: Lanes<'t>) -> Lanes<'t> {
        for &lane in lanes.iter().filter(|lane| lane.ty.bits == 1) {
            let truth = self.base_of(lane).bits();
            let is_logic = matches!(data.kind, Kind::Phi | Kind::Select | Kind::Binary(_));
            if self.truths.insert(truth.as_complement().unwrap_or(truth)) && !is_logic {
                self.conditions.push(truth);
            }
        }
        let is_slot = |value: Value| {
            value.as_instruction().is_some_and(|it| matches!(self.function[it].kind, Kind::Alloca { .. }))
        };
        match data.kind {
            Kind::Phi | Kind::Select => self.all_anchored(Anchor::Merge, lanes),
            // A `select` may have become `llvm.umin` or the like.
            Kind::Call(_) if self.module.callee_name(data).and_then(intrinsic_base_name).is_some() => {
                self.all_anchored(Anchor::Merge, lanes)
            }
            Kind::Load(_) if is_slot(data.operands[0]) => self.all_anchored(Anchor::Merge, lanes),
            _ => lanes,
        }
    }

    pub fn all_anchored(&mut self, anchor: Anchor, lanes: Lanes<'t>) -> Lanes<'t> {
        lanes.into_iter().map(|lane| self.anchored(anchor, lane)).collect()
    }

    /// Notes an anchor of the source, or gives what a target in lockstep goes on with.
    pub fn anchored(&mut self, anchor: Anchor, lane: Lane<'t>) -> Lane<'t> {
        let is_fixed =
            lane.bits().known().is_some() || self.setting.objects.known_offset(lane.object(), lane.bits()).is_some();
        if lane.terms().any(Term::has_choice) {
            return if anchor == Anchor::Merge { self.imitated(lane) } else { lane };
        }
        if is_fixed && lane.poison.is(0) {
            return lane;
        }
        let guard = match anchor {
            Anchor::Path => self.reached.like(1),
            Anchor::State => self.reached,
            _ => self.guard(),
        };
        if self.role == Role::Source {
            self.anchors.push((anchor, lane, self.reached));
        }
        self.guide.as_mut().and_then(|guide| guide.follow(anchor, lane, self.reached, guard)).unwrap_or(lane)
    }
}
