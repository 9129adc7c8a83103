//! Chooses the values that are in registers at each point. When registers run out, the coldest value leaves.

use super::super::registers::Registers;
use super::heat::cooled;
use super::{Spiller, reads};
use crate::Target;
use crate::code::{Access, Code, Instruction, Virtual};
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
    /// The values in registers at the start.
    pub entry: Vec<Virtual>,
    exit: Vec<Virtual>,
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

pub fn make(spiller: &Spiller, target: &Target, code: &Code, available: Registers) -> Option<Plan> {
    let mut planner = Planner {
        spiller,
        target,
        code,
        available,
        plan: Plan { blocks: SecondaryMap::with_capacity(code.blocks.len()), displaced: vec![false; code.banks.len()] },
        unwelcome: FxHashSet::default(),
        next: vec![Next::DEAD; code.banks.len()],
        later: Vec::new(),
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

/// The next use of a value: at a position in the block, or with some heat at its end.
#[derive(Clone, Copy)]
struct Next {
    position: u32,
    heat: f32,
}

impl Next {
    const DEAD: Next = Next { position: 0, heat: 0.0 };

    fn is_live(self) -> bool {
        self.heat > 0.0
    }
}

struct Planner<'a> {
    spiller: &'a Spiller,
    target: &'a Target,
    code: &'a Code,
    available: Registers,
    plan: Plan,
    /// Values that enter a loop in memory, with its header.
    unwelcome: FxHashSet<(Block, Virtual)>,
    /// For each value. Between blocks, all are dead.
    next: Vec<Next>,
    /// For each operand of the rest of the block, last first: the next use after its instruction.
    later: Vec<(Virtual, Next)>,
    /// The values in the registers of each bank.
    held: [Vec<Virtual>; 3],
}

impl Planner<'_> {
    fn bank(&self, value: Virtual) -> usize {
        self.code.banks[value].unwrap_or(0).into()
    }

    fn block(&mut self, id: Block) {
        let (code, block) = (self.code, &self.code.blocks[id]);
        let mut plan = std::mem::take(&mut self.plan.blocks[id]);
        plan.entry.clear();
        plan.events.clear();
        match self.spiller.continues(code, id) {
            Some(from) => {
                let inherited = self.plan.blocks[from].exit.iter();
                plan.entry.extend(inherited.filter(|&&value| self.spiller.heat.of(id, value).is_some()));
            }
            None => self.choose_entry(id, &mut plan.entry),
        }
        for &value in &plan.entry {
            self.held[self.bank(value)].push(value);
        }

        let end = block.instructions.len() as u32;
        self.spiller.heat.at_exit(code, id, |value, heat| {
            self.next[value.index()] = Next { position: end, heat: self.next[value.index()].heat + heat };
        });
        for (position, instruction) in block.instructions.iter().enumerate().rev() {
            let operands = || instruction.virtuals().filter(|&(value, _)| code.banks[value].is_some());
            self.later.extend(operands().map(|(value, _)| (value, self.next[value.index()])));
            for (value, access) in operands() {
                self.next[value.index()] =
                    if access.is_write() { Next::DEAD } else { Next { position: position as u32, heat: 1.0 } };
            }
        }
        for (position, instruction) in block.instructions.iter().enumerate() {
            self.instruction(id, position, instruction, &mut plan.events);
        }
        self.spiller.heat.at_exit(code, id, |value, _| self.next[value.index()] = Next::DEAD);
        plan.exit.clear();
        self.held.iter_mut().for_each(|held| plan.exit.append(held));
        self.plan.blocks[id] = plan;
    }

    /// How often the edges from some of a block's predecessors run, and how often with a value in a register.
    fn arrivals(&self, id: Block, value: Virtual, backward: bool) -> (f32, f32) {
        let edges = self.spiller.predecessors(id).filter(|&from| (from >= id) == backward);
        edges.fold((0.0, 0.0), |(all, held), from| {
            let frequency = self.code.blocks[from].frequency.max(1e-9);
            let is_held = self.plan.blocks[from].exit.contains(&self.spiller.supplied(self.code, from, id, value));
            (all + frequency, if is_held { held + frequency } else { held })
        })
    }

    /// A value starts a join in a register if reloading it on the edges that lack it is likely to pay.
    fn choose_entry(&mut self, id: Block, entry: &mut Vec<Virtual>) {
        let is_header = self.spiller.predecessors(id).any(|from| from >= id);
        let mut candidates = SmallVec::<[(f32, Virtual); 32]>::new();
        for warmth in self.spiller.heat.at_entry(id) {
            let (value, (all, held)) = (warmth.value, self.arrivals(id, warmth.value, false));
            let missing = (all - held) / if is_header { self.code.blocks[id].frequency.max(all) } else { all };
            // A parameter in memory needs a store on the edges that have it in a register.
            let stores = if self.spiller.definitions[value].block == id { held / all } else { 0.0 };
            let gain = (warmth.heat + stores) * if is_header { 0.7 } else { held / all } - missing;
            if (held == all || gain > 0.0) && !(is_header && self.unwelcome.contains(&(id, value))) {
                candidates.push((gain, value));
            } else {
                self.plan.displaced[value.index()] = true;
            }
        }
        candidates.sort_by(|first, second| second.0.total_cmp(&first.0));
        let mut room = self.available.0.map(u64::count_ones);
        for (_, value) in candidates {
            match &mut room[self.bank(value)] {
                0 => self.plan.displaced[value.index()] = true,
                room => {
                    *room -= 1;
                    entry.push(value);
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
            for &value in &self.plan.blocks[id].entry {
                let (all, held) = self.arrivals(id, value, true);
                let heat = self.spiller.heat.of(id, value).unwrap_or(0.0);
                if (all - held) / block.frequency.max(all) > 0.6 * heat {
                    self.unwelcome.insert((id, value));
                }
            }
        }
        self.unwelcome.len() > known
    }

    fn instruction(&mut self, id: Block, position: usize, instruction: &Instruction, events: &mut Vec<(usize, Event)>) {
        let inputs: SmallVec<[Virtual; 8]> = reads(self.code, instruction).collect();
        for &value in &inputs {
            let bank = self.bank(value);
            if !self.held[bank].contains(&value) {
                self.shrink(
                    (id, position),
                    bank,
                    self.available.0[bank].count_ones().saturating_sub(1),
                    &inputs,
                    events,
                );
                self.held[bank].push(value);
                events.push((position, Event::Reload(value)));
            }
        }
        // The registers that the instruction takes for itself, and how many more it needs early and late.
        let mut taken = Registers::clobbered_by(self.target, instruction);
        let (mut early, mut late) = ([0; 3], [0; 3]);
        let mut results = SmallVec::<[Virtual; 4]>::new();
        for (value, access) in instruction.virtuals().filter(|&(value, _)| self.code.banks[value].is_some()) {
            match access {
                Access::Read | Access::ReadFrom(_) => {}
                Access::WriteTo(register) => taken |= register.into(),
                Access::WriteEarly => early[self.bank(value)] += 1,
                Access::Write | Access::WriteOver(_) => late[self.bank(value)] += 1,
            }
            results.extend(access.is_write().then_some(value));
            if let Some((operand, next)) = self.later.pop() {
                self.next[operand.index()] = next;
            }
        }
        for bank in 0..self.target.banks.len() {
            if self.held[bank].is_empty() {
                continue;
            }
            if early[bank] > 0 {
                self.shrink(
                    (id, position),
                    bank,
                    self.available.0[bank].count_ones().saturating_sub(early[bank]),
                    &inputs,
                    events,
                );
            }
            self.held[bank].retain(|value| self.next[value.index()].is_live());
            let room = (self.available - taken).0[bank].count_ones().saturating_sub(early[bank] + late[bank]);
            self.shrink((id, position), bank, room, &[], events);
        }
        for value in results.into_iter().filter(|value| self.next[value.index()].is_live()) {
            self.held[self.code.banks[value].map_or(0, usize::from)].push(value);
        }
    }

    /// Evicts values until a bank holds no more than `room`.
    fn shrink(
        &mut self,
        (id, position): (Block, usize),
        bank: usize,
        room: u32,
        spared: &[Virtual],
        events: &mut Vec<(usize, Event)>,
    ) {
        while self.held[bank].len() > room as usize {
            let worth = |value: Virtual| {
                let (next, definition) = (self.next[value.index()], self.spiller.definitions[value]);
                let needs_store = !definition.repeatable
                    && !self.plan.displaced[value.index()]
                    && self.code.blocks[definition.block].frequency * 2.0 > self.code.blocks[id].frequency;
                next.heat * cooled((next.position as usize).saturating_sub(position))
                    + if needs_store { 0.25 } else { 0.0 }
            };
            let candidates = self.held[bank].iter().enumerate().filter(|(_, value)| !spared.contains(value));
            let candidates = candidates.map(|(index, &value)| (index, worth(value)));
            let Some((index, _)) = candidates.min_by(|first, second| first.1.total_cmp(&second.1)) else { return };
            let value = self.held[bank].swap_remove(index);
            self.plan.displaced[value.index()] = true;
            events.push((position, Event::Evict(value)));
        }
    }
}
