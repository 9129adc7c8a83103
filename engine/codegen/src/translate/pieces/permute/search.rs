//! Finds the cheapest tree of permutes that puts bytes where they are wanted.
//!
//! The search runs backward: a permute as the last step says what each of its inputs must hold, and each of those is
//! searched for in turn. What it finds for a goal does not depend on what was searched before, so it is remembered.

use super::catalogue::{FREE, LONGEST, Permute};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The cost of a register move, in half instructions.
const COPY: u32 = 2;

/// For each byte of a vector, `LONGEST` times the source that it must come from, plus its position there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Goal {
    pub bytes: [u8; LONGEST],
    pub length: u8,
}

pub struct Plan {
    pub step: Step,
    /// In half instructions, with the copies that overwritten sources need.
    pub cost: u32,
    /// The cost without copies.
    work: u32,
    /// A bit for each source.
    reads: u16,
    overwrites: u16,
}

pub enum Step {
    Anything,
    Source(u8),
    /// The inputs are listed with their positions, in the order to compute them.
    Permute(usize, SmallVec<[(usize, Arc<Plan>); 3]>),
}

/// The search among the permutes that keep units of some size together, for sources of one length.
pub struct Search {
    usable: Vec<usize>,
    source_length: u8,
    /// By goal and limit on the work.
    known: FxHashMap<(Goal, u32), Option<Arc<Plan>>>,
}

/// Whether every aligned group of so many bytes comes from one such group, in order.
pub fn moves_units(bytes: &[u8], unit: usize) -> bool {
    bytes.chunks(unit).all(|group| {
        let mut starts =
            (0..).zip(group).filter(|(_, byte)| **byte != FREE).map(|(offset, byte)| byte.wrapping_sub(offset));
        starts.next().is_none_or(|first| usize::from(first) % unit == 0 && starts.all(|start| start == first))
    })
}

impl Search {
    pub fn new(permutes: &[Permute], unit: usize, source_length: u8) -> Search {
        let usable = (0..permutes.len()).filter(|index| moves_units(&permutes[*index].bytes, unit)).collect();
        Search { usable, source_length, known: FxHashMap::default() }
    }

    /// The cheapest plan whose permutes cost no more than the limit.
    pub fn cheapest(&mut self, permutes: &[Permute], goal: Goal, limit: u32) -> Option<Arc<Plan>> {
        let mut best: Option<Arc<Plan>> = None;
        for work in 0..=limit {
            if best.as_ref().is_some_and(|best| best.cost <= work) {
                break;
            }
            best = self
                .within(permutes, goal, work)
                .filter(|plan| best.as_ref().is_none_or(|best| plan.cost < best.cost))
                .or(best);
        }
        best
    }

    fn within(&mut self, permutes: &[Permute], goal: Goal, limit: u32) -> Option<Arc<Plan>> {
        if let Some(plan) = self.at_hand(goal) {
            return Some(Arc::new(plan));
        }
        if limit == 0 {
            return None;
        }
        if let Some(known) = self.known.get(&(goal, limit)) {
            return known.clone();
        }
        let mut best: Option<Plan> = None;
        for position in 0..self.usable.len() {
            let (index, permute) = (self.usable[position], &permutes[self.usable[position]]);
            if permute.cost > limit {
                break;
            }
            // With nothing left to spend on the inputs, every byte must lie where the permute looks for it.
            let in_place = |(from, byte): (&u8, &u8)| *byte == FREE || usize::from(from ^ byte) % LONGEST == 0;
            let last = limit - permute.cost < permutes[self.usable[0]].cost;
            if permute.bytes.len() != goal.length.into() || last && !permute.bytes.iter().zip(&goal.bytes).all(in_place)
            {
                continue;
            }
            let plan = self.through(permutes, index, goal, limit - permute.cost);
            let rank = |plan: &Plan| (plan.cost, plan.overwrites.count_ones(), plan.work);
            best = plan.filter(|plan| best.as_ref().is_none_or(|best| rank(plan) < rank(best))).or(best);
        }
        let best = best.map(Arc::new);
        self.known.insert((goal, limit), best.clone());
        best
    }

    fn at_hand(&self, goal: Goal) -> Option<Plan> {
        let mut starts =
            (0..).zip(goal.bytes).filter(|(_, byte)| *byte != FREE).map(|(position, byte)| byte.wrapping_sub(position));
        let free = Plan { step: Step::Anything, cost: 0, work: 0, reads: 0, overwrites: 0 };
        let Some(first) = starts.next() else { return Some(free) };
        let source = first / LONGEST as u8;
        let whole = goal.length == self.source_length
            && usize::from(first) % LONGEST == 0
            && starts.all(|start| start == first);
        whole.then(|| Plan { step: Step::Source(source), reads: 1 << source, ..free })
    }

    /// The plan that ends in a given permute, and spends no more than `left` on its inputs.
    fn through(&mut self, permutes: &[Permute], index: usize, goal: Goal, mut left: u32) -> Option<Plan> {
        let permute = &permutes[index];
        let mut goals: SmallVec<[Goal; 3]> =
            permute.inputs.iter().map(|&(length, _)| Goal { bytes: [FREE; LONGEST], length }).collect();
        for (&from, &byte) in permute.bytes.iter().zip(&goal.bytes).filter(|(_, byte)| **byte != FREE) {
            let wanted = &mut goals.get_mut(usize::from(from) / LONGEST)?.bytes[usize::from(from) % LONGEST];
            if ![FREE, byte].contains(&std::mem::replace(wanted, byte)) {
                return None;
            }
        }
        if goals.contains(&goal) {
            return None;
        }
        let mut inputs = SmallVec::<[(usize, Arc<Plan>); 3]>::new();
        for (position, goal) in goals.into_iter().enumerate() {
            let plan = self.cheapest(permutes, goal, left)?;
            left -= plan.work;
            inputs.push((position, plan));
        }
        // Inputs that overwrite a source come after those that only read it.
        inputs.sort_by_key(|(_, plan)| (matches!(plan.step, Step::Source(_)), plan.overwrites.count_ones()));
        let (mut cost, mut work, mut reads, mut overwrites) = (permute.cost, permute.cost, 0, 0u16);
        let mut overwritten_here = 0u16;
        for (position, plan) in &inputs {
            cost += plan.cost + COPY * (overwrites & plan.reads).count_ones();
            (work, reads, overwrites) =
                (work + plan.work, reads | plan.reads, overwrites & !plan.reads | plan.overwrites);
            if permute.inputs[*position].1 && matches!(plan.step, Step::Source(_)) {
                cost += COPY * (overwritten_here & plan.reads).count_ones();
                overwritten_here |= plan.reads;
            }
        }
        Some(Plan { step: Step::Permute(index, inputs), cost, work, reads, overwrites: overwrites | overwritten_here })
    }
}
