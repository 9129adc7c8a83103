//! Finds the cheapest tree of permutes that puts bytes where they are wanted.
//!
//! The search runs backward: a permute as the last step says what each of its inputs must hold, and each of those is
//! searched for in turn. What it finds for a goal does not depend on what was searched before, so it is remembered.
//! A step is not tried if its inputs name more sources than the work that is left can bring together.

use super::catalogue::{FREE, LONGEST, Permute};
use super::plan::{Goal, Plan, PlanInput, PlanStep, source_of};
use super::shelf::Shelf;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The search among the permutes that keep units of some size together, for sources of one length.
pub struct Search {
    permutes: Arc<[Permute]>,
    usable: Shelf,
    /// Those that overwrite two inputs.
    twins: Shelf,
    source_length: u8,
    /// The length of the vectors that are halves of others, if the target has any.
    half_length: Option<u8>,
    /// The most by which one unit of work lessens the number of vectors.
    merges: u32,
    /// By goal and limit on the work.
    known: FxHashMap<(Goal, u32), Option<Arc<Plan>>>,
    /// By length and origin.
    at_hand: FxHashMap<(u8, Origin), Arc<Plan>>,
}

/// Whether every aligned group of so many bytes comes from one such group, in order.
pub fn moves_units(bytes: &[u8], unit: usize) -> bool {
    bytes.chunks(unit).all(|group| {
        let mut starts =
            (0..).zip(group).filter(|(_, byte)| **byte != FREE).map(|(offset, byte)| byte.wrapping_sub(offset));
        starts.next().is_none_or(|first| usize::from(first) % unit == 0 && starts.all(|start| start == first))
    })
}

fn keep_better(best: &mut Option<Plan>, plan: Option<Plan>) {
    if let Some(plan) = plan.filter(|plan| best.as_ref().is_none_or(|best| plan.rank() < best.rank())) {
        *best = Some(plan);
    }
}

/// The source that holds all the bytes of a goal in order, and their offset there. `None` if it wants no byte.
type Origin = Option<(u8, u8)>;

fn origin(goal: &Goal, source_length: u8, half_length: Option<u8>) -> Option<Origin> {
    let mut starts = goal.wanted().map(|(position, byte)| byte.wrapping_sub(position));
    let Some(first) = starts.next() else { return Some(None) };
    let offset = first % LONGEST as u8;
    let is_aligned = match goal.length == source_length {
        true => offset == 0,
        false => half_length == Some(goal.length) && offset < source_length && offset.is_multiple_of(goal.length),
    };
    (is_aligned && starts.all(|start| start == first)).then_some(Some((source_of(first), offset)))
}

/// The plan that needs no permute: a source, or half of one.
pub fn at_hand(goal: Goal, source_length: u8, half_length: Option<u8>) -> Option<Plan> {
    origin(&goal, source_length, half_length).map(|origin| taken(goal.length, origin, source_length))
}

fn taken(length: u8, origin: Origin, source_length: u8) -> Plan {
    match origin {
        None => Plan::new(PlanStep::Anything(length), 0, []),
        Some((source, _)) if length == source_length => Plan::source(source),
        Some((source, offset)) => {
            let whole = PlanInput::new(Arc::new(Plan::source(source)), false);
            Plan::new(PlanStep::Half { upper: offset > 0 }, 0, [whole])
        }
    }
}

impl Search {
    pub fn new(permutes: Arc<[Permute]>, unit: usize, source_length: u8, half_length: Option<u8>) -> Search {
        let period = half_length.unwrap_or(source_length);
        let usable = permutes.iter().enumerate().filter(|(_, permute)| moves_units(&permute.bytes, unit));
        let twins = Shelf::new(usable.clone().filter(|(_, permute)| permute.overwritten() > 1), period);
        let usable = Shelf::new(usable, period);
        // A permute that writes half of a vector also takes in the other half.
        let inputs = permutes.iter().map(|permute| permute.inputs.len() as u32).max().unwrap_or(0);
        let merges = (inputs + u32::from(half_length.is_some())).saturating_sub(1).max(1);
        let (known, at_hand) = Default::default();
        Search { permutes, usable, twins, source_length, half_length, merges, known, at_hand }
    }

    /// No plan for a goal takes less work.
    fn least_work(&self, goal: &Goal) -> u32 {
        match origin(goal, self.source_length, self.half_length) {
            Some(_) => 0,
            None => (goal.source_set().count_ones() - 1).div_ceil(self.merges).max(1),
        }
    }

    /// The cheapest plan whose permutes cost no more than the limit.
    pub fn cheapest(&mut self, goal: Goal, limit: u32) -> Option<Arc<Plan>> {
        let mut best = origin(&goal, self.source_length, self.half_length).map(|origin| {
            let plan = || Arc::new(taken(goal.length, origin, self.source_length));
            self.at_hand.entry((goal.length, origin)).or_insert_with(plan).clone()
        });
        for work in 1..=limit {
            if best.as_ref().is_some_and(|best| best.cost <= work) {
                break;
            }
            best =
                self.within(goal, work).filter(|plan| best.as_ref().is_none_or(|best| plan.cost < best.cost)).or(best);
        }
        best
    }

    /// One permute that overwrites two sources. It has a second result, which another shuffle may share.
    pub fn shareable(&mut self, goal: Goal) -> Option<Arc<Plan>> {
        let mut candidates = self.twins.candidates(goal, 1).into_iter();
        candidates.find_map(|index| self.through(index, goal, 1).filter(|plan| plan.cost == 1).map(Arc::new))
    }

    /// The plans for two goals that are not at hand, if they are the two results of one permute.
    fn both_results(&mut self, first: Goal, second: Goal) -> Option<[Arc<Plan>; 2]> {
        let is_pair = |goal: Goal| goal.length == self.source_length && goal.source_set().count_ones() == 2;
        let plans = Some([first, second]).filter(|goals| goals.iter().copied().all(is_pair))?;
        let plans = [self.shareable(plans[0])?, self.shareable(plans[1])?];
        let [PlanStep::Permute(one), PlanStep::Permute(other)] = plans.each_ref().map(|plan| plan.step) else {
            return None;
        };
        let (one, other) = (&self.permutes[one], &self.permutes[other]);
        let sources =
            |plan: &Plan| plan.inputs.iter().map(|(position, input)| (*position, input.reads)).collect::<Vec<_>>();
        let are_twins = one.opcode == other.opcode && one.bytes.iter().all(|byte| !other.bytes.contains(byte));
        (are_twins && sources(&plans[0]) == sources(&plans[1])).then_some(plans)
    }

    fn within(&mut self, goal: Goal, limit: u32) -> Option<Arc<Plan>> {
        if let Some(known) = self.known.get(&(goal, limit)) {
            return known.clone();
        }
        if self.least_work(&goal) > limit {
            return None;
        }
        let mut best = self.by_permute(goal, limit);
        for upper in [false, true] {
            if self.half_length == Some(goal.length) {
                let whole =
                    self.by_permute(goal.as_half(upper), limit).map(|whole| PlanInput::new(Arc::new(whole), false));
                keep_better(&mut best, whole.map(|whole| Plan::new(PlanStep::Half { upper }, 0, [whole])));
            } else if self.half_length == Some(goal.length / 2) {
                keep_better(&mut best, self.by_half(goal, upper, limit));
            }
        }
        let best = best.map(Arc::new);
        self.known.insert((goal, limit), best.clone());
        best
    }

    fn by_permute(&mut self, goal: Goal, limit: u32) -> Option<Plan> {
        let mut best = None;
        for index in self.usable.candidates(goal, limit) {
            keep_better(&mut best, self.through(index, goal, limit));
        }
        best
    }

    /// The plan that ends by writing one half.
    fn by_half(&mut self, goal: Goal, upper: bool, limit: u32) -> Option<Plan> {
        let part = self.cheapest(goal.half(upper), limit).filter(|part| !matches!(part.step, PlanStep::Anything(_)))?;
        let rest = goal.keeping(|position, _| (position >= goal.length / 2) != upper);
        let base = self.cheapest(rest, limit.checked_sub(part.work + u32::from(!self.writes_halves(&part)))?)?;
        Some(self.set_half(base, part, upper))
    }

    /// A permute that overwrites no input is expected to write half of a register as well as a whole one.
    fn writes_halves(&self, plan: &Plan) -> bool {
        matches!(plan.step, PlanStep::Permute(index) if self.permutes[index].overwritten() == 0)
    }

    pub fn set_half(&self, base: Arc<Plan>, part: Arc<Plan>, upper: bool) -> Plan {
        let direct = self.writes_halves(&part);
        let part = PlanInput { fused: direct || part.work == 0, plan: part, overwritten: false };
        Plan::new(PlanStep::SetHalf { upper }, (!direct).into(), [PlanInput::new(base, true), part])
    }

    /// The plan that ends in a given permute.
    fn through(&mut self, index: usize, goal: Goal, limit: u32) -> Option<Plan> {
        let permute = &self.permutes[index];
        let (cost, mut left) = (permute.cost, limit.checked_sub(permute.cost)?);
        let mut goals = SmallVec::<[(Goal, bool); 3]>::new();
        permute.inputs.iter().for_each(|&(length, overwritten)| goals.push((Goal::free(length), overwritten)));
        let all = &mut goals[..];
        for (&byte, &from) in goal.bytes.iter().zip(&permute.bytes).filter(|(byte, _)| **byte != FREE) {
            let wanted = &mut all.get_mut(usize::from(source_of(from)))?.0.bytes[usize::from(from) % LONGEST];
            if *wanted != FREE && *wanted != byte {
                return None;
            }
            *wanted = byte;
        }
        if goals.iter().any(|input| input.0 == goal) {
            return None;
        }
        if let [(first, _), (second, _)] = goals[..]
            && left == 1
            && let Some(both) = self.both_results(first, second)
        {
            return Some(Plan::of_both_results(PlanStep::Permute(index), cost, both));
        }
        if goals.iter().map(|(goal, _)| self.least_work(goal)).sum::<u32>() > left {
            return None;
        }
        let mut inputs = SmallVec::<[PlanInput; 3]>::new();
        for &(goal, overwritten) in &goals {
            let plan = self.cheapest(goal, left)?;
            left -= plan.work;
            inputs.push(PlanInput::new(plan, overwritten));
        }
        Some(Plan::new(PlanStep::Permute(index), cost, inputs))
    }
}
