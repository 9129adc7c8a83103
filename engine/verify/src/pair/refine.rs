//! Asks whether one run refines another: wherever the source is defined, and whatever the target chooses, the source
//! can choose to give the same.

use super::Modelled;
use super::execute::{Doubt, Execution, Hazard, Limit};
use super::lockstep::Prover;
use super::memory::{Flaw, Sighting};
use super::observe::Comparison;
use super::undef::Draws;
use crate::solver::{Model, Term, grouped};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Where a value is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Site {
    Argument,
    MemoryAtCall,
    Result,
    Memory,
}

/// The ways in which a target can fail, from the one that explains most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Undefined,
    Trap,
    Calls,
    /// An attribute denies a callee what it may do in the source.
    Promise,
    Return,
    Differs(Site, Flaw),
    Freed,
}

impl Fault {
    pub fn any(self) -> bool {
        true
    }

    pub fn is_poison(self) -> bool {
        matches!(self, Fault::Differs(_, Flaw::Poison))
    }
}

/// A fault happens if its guard and its condition hold.
#[derive(Clone, Copy)]
pub struct Failure<'t> {
    pub fault: Fault,
    pub guard: Term<'t>,
    pub condition: Term<'t>,
    pub sighting: Option<Sighting<'t>>,
}

impl<'t> Failure<'t> {
    pub fn happens(&self) -> Term<'t> {
        self.guard & self.condition
    }
}

pub struct Question<'r, 'a, 't> {
    pub source: &'r Execution<'a, 't>,
    pub target: &'r Execution<'a, 't>,
    pub failures: Vec<Failure<'t>>,
    pub limits: Vec<Limit<'t>>,
    pub doubts: Vec<Doubt<'t>>,
}

impl<'r, 'a, 't> Question<'r, 'a, 't> {
    pub fn new(source: &'r mut Execution<'a, 't>, target: &'r mut Execution<'a, 't>) -> Modelled<Self> {
        let Comparison { mut failures, limits, doubts, .. } = Comparison::new(source, target)?;
        // Memory can nearly always be poison at first, and a wrong value says more than that does.
        let is_dull = |fault| matches!(fault, Fault::Differs(Site::Memory | Site::MemoryAtCall, Flaw::Poison));
        failures.sort_by_key(|failure| (is_dull(failure.fault), failure.fault));
        Ok(Question { source, target, failures, limits, doubts })
    }

    /// Those of the source, oldest first.
    pub fn choices(&self) -> &[Term<'t>] {
        &self.source.world.choices
    }

    pub fn draws(&self) -> [&Draws<'t>; 2] {
        [&self.source.draws, &self.target.draws]
    }

    /// Whether short searches show that nothing fails, if the source imitates the target.
    pub fn is_obvious(&self, mut prover: Prover<'t>) -> bool {
        let all = self.source.setting.terms.any(self.failures.iter().map(Failure::happens));
        let copies = self.imitation(all & !self.source.undefined, false);
        let copied = |term: Term<'t>| term.substitute(&copies);
        if self.source.undefined.has_choice() {
            let hazard = |it: &Hazard<'t>| Hazard { guard: copied(it.guard), condition: copied(it.condition) };
            let conditions: Vec<_> = self.source.conditions.iter().copied().map(copied).collect();
            let cut_points = self.source.setting.history.cut_points.borrow();
            prover = Prover::new(
                self.source.hazards.iter().map(hazard).collect(),
                &cut_points,
                &conditions,
                self.source.setting.options.work,
            );
        }
        self.failures.iter().all(|failure| prover.rules_out(copied(failure.guard), copied(failure.condition), 3))
    }

    /// Drops the failures that short searches rule out whatever is chosen.
    pub fn narrow(&mut self) {
        let mut prover = self.source.prover();
        self.failures.retain(|failure| !prover.rules_out(failure.guard, failure.condition, 2));
    }

    /// What holds for all choices of the source holds when it copies those of the target. Saying so spares the solver
    /// from finding them. A `freeze` is paired with one of the same bits, and other choices with those of their kind,
    /// in order or in reverse.
    pub fn imitation(&self, formula: Term<'t>, is_reversed: bool) -> FxHashMap<Term<'t>, Term<'t>> {
        let mut kinds = BTreeMap::<_, [Vec<Term>; 2]>::new();
        for variable in formula.choices() {
            for (side, choices) in [self.choices(), &self.target.world.choices].into_iter().enumerate() {
                if choices.binary_search(&variable).is_ok() {
                    let argument = self.draws()[side].get(&variable).copied();
                    let mask = [self.source, self.target][side].origins.get(&variable).map(|origin| origin.mask);
                    kinds.entry((argument, mask, variable.width())).or_default()[side].push(variable);
                }
            }
        }
        // Draws come first, since they decide which bits are frozen.
        let mut copies = FxHashMap::default();
        for ((argument, mask, _), [own, mut others]) in kinds.into_iter().rev() {
            if is_reversed {
                others.reverse();
            }
            for (position, choice) in own.into_iter().enumerate() {
                let bits =
                    self.source.frozen.get(&choice).filter(|_| !is_reversed).map(|bits| bits.substitute(&copies));
                let twin =
                    others.iter().find(|other| bits.is_some() && self.target.frozen.get(*other) == bits.as_ref());
                let copy = twin
                    .or(others.get(position))
                    .or(others.last())
                    .copied()
                    .or(argument)
                    .or(mask.map(|_| choice.like(0)));
                copies.extend(copy.map(|copy| (choice, copy)));
            }
        }
        copies
    }

    /// Faults that share no choice can be avoided one by one, which makes each lane of a vector a small question.
    /// Those of one kind that the premise makes costly to ask about are asked about together.
    pub fn independent_faults(&self) -> Vec<Term<'t>> {
        let (terms, mut faults) = (self.source.setting.terms, Vec::new());
        for kind in self.failures.chunk_by(|first, second| first.fault == second.fault) {
            let is_lanewise = matches!(kind[0].fault, Fault::Differs(Site::Result | Site::Argument, _));
            let (apart, together): (Vec<_>, Vec<_>) = kind
                .iter()
                .map(Failure::happens)
                .partition(|it| is_lanewise || kind[0].fault != Fault::Undefined && it.has_choice());
            faults.extend((!together.is_empty()).then(|| terms.any(together)).into_iter().chain(apart));
        }
        let groups = grouped(faults, |happens| self.choices_in(happens)).into_iter();
        groups.map(|(members, _)| terms.any(members)).collect()
    }

    pub fn choices_in(&self, term: Term<'t>) -> Vec<Term<'t>> {
        term.choices().into_iter().filter(|variable| self.choices().binary_search(variable).is_ok()).collect()
    }

    /// The first of those that happen under a model.
    pub fn failure(&self, model: &Model<'t>) -> Option<Failure<'t>> {
        let values = model.values(&self.failures.iter().map(Failure::happens).collect::<Vec<_>>());
        self.failures.iter().zip(values).find(|(_, happens)| !happens.is_zero()).map(|(failure, _)| *failure)
    }
}
