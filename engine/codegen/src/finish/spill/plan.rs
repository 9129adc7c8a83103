//! Chooses the values that are in registers at each point. When registers run out, the coldest value leaves.

use super::super::registers::Registers;
use super::Spiller;
use super::heat::{Warmth, cooled};
use super::timeline::{Needs, Next, Operand};
use crate::code::{Code, Virtual};
use crate::skeleton::Block;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How often the function is planned, at most. Each round learns what is not worth keeping around a loop.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
pub enum Event {
    Evict(Virtual),
    Reload(Virtual),
}

#[derive(Clone, Default)]
pub struct BlockPlan {
    /// The values in registers at the start, as positions among those that are live.
    pub entry: Vec<usize>,
    exit: SmallVec<[Virtual; 16]>,
    /// Each happens before the instruction at its position, which may still read a value that is evicted there.
    pub events: Vec<(usize, Event)>,
}

pub struct Plan {
    pub blocks: SecondaryMap<Block, BlockPlan>,
    /// For each value, whether it is ever out of registers.
    pub displaced: Vec<bool>,
}

impl Plan {
    /// How many values of each bank are ever out of registers.
    pub fn displaced_by_bank(&self, code: &Code) -> [usize; 3] {
        let mut counts = [0; 3];
        let displaced = code.banks.values().zip(&self.displaced).filter(|(_, displaced)| **displaced);
        displaced.filter_map(|(bank, _)| *bank).for_each(|bank| counts[usize::from(bank)] += 1);
        counts
    }
}

pub fn make(spiller: &Spiller, code: &Code, available: Registers) -> Option<Plan> {
    let mut planner = Planner {
        spiller,
        code,
        available,
        capacity: available.0.map(u64::count_ones),
        plan: Plan { blocks: SecondaryMap::with_capacity(code.blocks.len()), displaced: vec![false; code.banks.len()] },
        unwelcome: FxHashSet::default(),
        next: vec![Next::DEAD; code.banks.len()],
        arriving: vec![0.0; code.banks.len()],
        held: Default::default(),
    };
    for round in 1..=ROUNDS {
        planner.plan.displaced.fill(false);
        code.blocks.keys().for_each(|block| planner.block(block));
        if !planner.plan.displaced.contains(&true) {
            return None;
        }
        if round == ROUNDS || !planner.review_loops() {
            break;
        }
    }
    Some(planner.plan)
}

/// The position of an instruction in a block.
type Point = (Block, usize);

struct Planner<'a> {
    spiller: &'a Spiller,
    code: &'a Code,
    available: Registers,
    /// How many of those each bank has.
    capacity: [u32; 3],
    plan: Plan,
    /// Values that enter a loop in memory, with its header.
    unwelcome: FxHashSet<(Block, Virtual)>,
    /// For each value that is held.
    next: Vec<Next>,
    /// How often each value reaches the current join in a register. Between joins, all are zero.
    arriving: Vec<f32>,
    /// The values in the registers of each bank.
    held: [Vec<Virtual>; 3],
}

impl Planner<'_> {
    fn bank(&self, value: Virtual) -> usize {
        self.code.banks[value].unwrap_or(0).into()
    }

    fn block(&mut self, id: Block) {
        let Spiller { heat, timeline, .. } = self.spiller;
        let mut plan = std::mem::take(&mut self.plan.blocks[id]);
        plan.entry.clear();
        plan.events.clear();
        match self.spiller.continues(self.code, id) {
            Some(from) => {
                let inherited = self.plan.blocks[from].exit.iter();
                plan.entry.extend(inherited.filter_map(|&value| heat.position(id, value)));
            }
            None => self.choose_entry(id, &mut plan.entry),
        }
        let (live, next) = (heat.at_entry(id), timeline.at_entry(id));
        for &position in plan.entry.iter().filter(|&&position| next[position].is_live()) {
            let value = live[position].value;
            self.next[value.index()] = next[position];
            self.held[self.bank(value)].push(value);
        }
        for (position, (needs, operands)) in timeline.instructions(id).enumerate() {
            self.instruction((id, position), needs, operands, &mut plan.events);
        }
        plan.exit.clear();
        self.held.iter_mut().for_each(|held| plan.exit.extend(held.drain(..)));
        self.plan.blocks[id] = plan;
    }

    /// Some of a block's predecessors, and how often each runs.
    fn edges(&self, id: Block, backward: bool) -> SmallVec<[(Block, f32); 4]> {
        let edges = self.spiller.predecessors(id).filter(|&from| (from >= id) == backward);
        edges.map(|from| (from, self.code.blocks[from].frequency.max(1e-9))).collect()
    }

    /// How often some edges bring a value in a register.
    fn arrivals(&self, edges: &[(Block, f32)], warmth: &Warmth) -> f32 {
        let holds = |from| self.plan.blocks[from].exit.contains(&warmth.supplied(&self.code.blocks[from]));
        edges.iter().filter(|(from, _)| holds(*from)).map(|(_, frequency)| frequency).sum()
    }

    /// A value starts a join in a register if reloading it on the edges that lack it is likely to pay.
    fn choose_entry(&mut self, id: Block, entry: &mut Vec<usize>) {
        let (live, edges) = (self.spiller.heat.at_entry(id), self.edges(id, false));
        let is_header = self.spiller.predecessors(id).any(|from| from >= id);
        let all: f32 = edges.iter().map(|(_, frequency)| frequency).sum();
        for &(from, frequency) in &edges {
            self.plan.blocks[from].exit.iter().for_each(|value| self.arriving[value.index()] += frequency);
        }
        let mut candidates = SmallVec::<[(f32, usize); 32]>::new();
        for (position, warmth) in live.iter().enumerate() {
            let value = warmth.value;
            let held = if warmth.is_parameter() { self.arrivals(&edges, warmth) } else { self.arriving[value.index()] };
            let missing = (all - held) / if is_header { self.code.blocks[id].frequency.max(all) } else { all };
            // A parameter in memory needs a store on the edges that have it in a register.
            let stores = if warmth.is_parameter() { held / all } else { 0.0 };
            let gain = (warmth.heat + stores) * if is_header { 0.7 } else { held / all } - missing;
            if (held == all || gain > 0.0) && !(is_header && self.unwelcome.contains(&(id, value))) {
                candidates.push((gain, position));
            } else {
                self.plan.displaced[value.index()] = true;
            }
        }
        for &(from, _) in &edges {
            self.plan.blocks[from].exit.iter().for_each(|value| self.arriving[value.index()] = 0.0);
        }
        candidates.sort_by(|first, second| second.0.total_cmp(&first.0));
        let mut room = self.capacity;
        for &(_, position) in &candidates {
            let value = live[position].value;
            match &mut room[self.bank(value)] {
                0 => self.plan.displaced[value.index()] = true,
                room => {
                    *room -= 1;
                    entry.push(position);
                }
            }
        }
    }

    /// Finds the values that are reloaded on the way back to a header more often than they are then used.
    fn review_loops(&mut self) -> bool {
        let known = self.unwelcome.len();
        for (id, block) in self.code.blocks.iter() {
            if self.spiller.predecessors(id).all(|from| from < id) {
                continue;
            }
            let (live, edges) = (self.spiller.heat.at_entry(id), self.edges(id, true));
            let all: f32 = edges.iter().map(|(_, frequency)| frequency).sum();
            for warmth in self.plan.blocks[id].entry.iter().map(|&position| &live[position]) {
                if (all - self.arrivals(&edges, warmth)) / block.frequency.max(all) > 0.6 * warmth.heat {
                    self.unwelcome.insert((id, warmth.value));
                }
            }
        }
        self.unwelcome.len() > known
    }

    fn instruction(&mut self, at: Point, needs: &Needs, operands: &[Operand], events: &mut Vec<(usize, Event)>) {
        let mut has_died = [false; 3];
        for input in operands.iter().filter(|operand| !operand.is_write) {
            let bank = usize::from(input.bank);
            if !self.held[bank].contains(&input.value) {
                self.shrink(at, bank, self.capacity[bank].saturating_sub(1), operands, events);
                self.held[bank].push(input.value);
                events.push((at.1, Event::Reload(input.value)));
            }
            self.next[input.value.index()] = input.next;
            has_died[bank] |= !input.next.is_live();
        }
        for (bank, has_died) in has_died.into_iter().enumerate() {
            if self.held[bank].is_empty() {
                continue;
            }
            let (early, late) = (u32::from(needs.early[bank]), u32::from(needs.late[bank]));
            self.shrink(at, bank, self.capacity[bank].saturating_sub(early), operands, events);
            if has_died {
                self.held[bank].retain(|value| self.next[value.index()].is_live());
            }
            let room = match needs.taken.0[bank] {
                0 => self.capacity[bank],
                taken => (self.available.0[bank] & !taken).count_ones(),
            };
            self.shrink(at, bank, room.saturating_sub(early + late), &[], events);
        }
        for result in operands.iter().filter(|operand| operand.is_write && operand.next.is_live()) {
            self.next[result.value.index()] = result.next;
            self.held[usize::from(result.bank)].push(result.value);
        }
    }

    /// Evicts values until a bank holds no more than `room`.
    #[inline]
    fn shrink(&mut self, at: Point, bank: usize, room: u32, spared: &[Operand], events: &mut Vec<(usize, Event)>) {
        while self.held[bank].len() > room as usize
            && let Some(coldest) = self.coldest(at, bank, spared)
        {
            let value = self.held[bank].swap_remove(coldest);
            self.plan.displaced[value.index()] = true;
            events.push((at.1, Event::Evict(value)));
        }
    }

    /// The position of the held value that is least worth keeping.
    #[inline(never)]
    fn coldest(&self, (id, position): Point, bank: usize, spared: &[Operand]) -> Option<usize> {
        let worth = |value: Virtual| {
            let (next, definition) = (self.next[value.index()], self.spiller.definitions[value]);
            let needs_store = !definition.repeatable
                && !self.plan.displaced[value.index()]
                && self.code.blocks[definition.block].frequency * 2.0 > self.code.blocks[id].frequency;
            next.heat * cooled((next.position as usize).saturating_sub(position)) + if needs_store { 0.25 } else { 0.0 }
        };
        let candidates =
            self.held[bank].iter().enumerate().filter(|(_, value)| spared.iter().all(|own| own.value != **value));
        let candidates = candidates.map(|(index, &value)| (index, worth(value)));
        candidates.min_by(|first, second| first.1.total_cmp(&second.1)).map(|(index, _)| index)
    }
}
