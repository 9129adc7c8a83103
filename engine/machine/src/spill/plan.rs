//! Chooses the values that are in registers at each point. When registers run out, the one whose next use is least
//! near leaves.

use super::Spiller;
use super::next_use::{NextUse, discounted};
use crate::code::{Block, Code};
use crate::instruction::{Access, Virtual};
use crate::operands::{Operand, Step};
use crate::pressure::{Limit, Limits};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_target::{RegisterFile, Units};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How often the function is planned, at most. Each round learns what is not worth keeping around a loop.
const ROUNDS: usize = 3;
/// What a store adds to the cost of evicting a value, against a reload that is certain and immediate.
const STORE: f32 = 0.25;

#[derive(Clone, Copy)]
pub enum Event {
    Evict(Virtual),
    Reload(Virtual),
}

#[derive(Clone, Default)]
pub struct BlockPlan {
    /// The values in registers at the start of a join, as positions among those that are live.
    pub entry: Vec<usize>,
    exit: SmallVec<[Virtual; 14]>,
    /// Each happens before the instruction at its position, which may still read a value that is evicted there.
    pub events: Vec<(usize, Event)>,
    /// It has been planned, and no value has since become unwelcome in it.
    is_current: bool,
    /// The current round has given it another exit.
    has_changed: bool,
}

pub struct Plan {
    pub blocks: SecondaryMap<Block, BlockPlan>,
    /// For each value, whether it is ever out of registers.
    pub displaced: Vec<bool>,
}

pub fn make(spiller: &Spiller, file: &RegisterFile, code: &Code, reserved: Units) -> Option<Plan> {
    let mut planner = Planner {
        spiller,
        file,
        code,
        limits: &Limits::new(file, reserved),
        plan: Plan { blocks: SecondaryMap::with_capacity(code.blocks.len()), displaced: vec![false; code.banks.len()] },
        unwelcome: FxHashSet::default(),
        next: vec![NextUse::NONE; code.banks.len()],
        arriving: vec![0.0; code.banks.len()],
        held: file.banks.iter().map(|bank| Vec::with_capacity(bank.count().into())).collect(),
        events: Vec::new(),
        entry: Vec::new(),
    };
    planner.plan.blocks.resize(code.blocks.len());
    for round in 1..=ROUNDS {
        planner.plan.displaced.fill(false);
        spiller.liveness.blocks().for_each(|block| planner.block(block));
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
    file: &'a RegisterFile,
    code: &'a Code,
    limits: &'a Limits,
    plan: Plan,
    /// Values that enter a loop in memory, with its header.
    unwelcome: FxHashSet<(Block, Virtual)>,
    /// For each value that is held.
    next: Vec<NextUse>,
    /// How often each value reaches the current join in a register. Between joins, all are zero.
    arriving: Vec<f32>,
    /// The values in the registers of each bank.
    held: Vec<Vec<Virtual>>,
    /// These two are those of the current block.
    events: Vec<(usize, Event)>,
    entry: Vec<usize>,
}

impl Planner<'_> {
    fn bank(&self, value: Virtual) -> u8 {
        self.code.banks[value].unwrap_or(0)
    }

    /// A later round plans a block again only if something else arrives there.
    fn block(&mut self, id: Block) {
        let Spiller { liveness, next_uses, operands, .. } = self.spiller;
        let (from, is_current) = (liveness.continues(self.code, id), self.plan.blocks[id].is_current);
        let has_changed = |&from: &Block| from < id && self.plan.blocks[liveness.holder(from)].has_changed;
        let mut is_same = is_current && !liveness.predecessors(id).iter().any(has_changed);
        let mut entry = std::mem::take(&mut self.entry);
        entry.clear();
        match from {
            _ if is_same => {}
            Some(from) => {
                entry.extend(self.plan.blocks[from].exit.iter().filter_map(|&value| liveness.position(id, value)))
            }
            None => {
                self.choose_entry(id, &mut entry);
                is_same = is_current && entry == self.plan.blocks[id].entry;
                self.plan.blocks[id].entry.clone_from(&entry);
            }
        }
        if from.is_none() {
            self.displace_the_rest(id);
        }
        if is_same {
            let plan = &mut self.plan.blocks[id];
            plan.has_changed = false;
            for &(_, event) in &plan.events {
                if let Event::Evict(value) = event {
                    self.plan.displaced[value.index()] = true;
                }
            }
        } else {
            let (live, next) = (liveness.at_entry(id), &next_uses.at_entry[liveness.range(id)]);
            for &position in entry.iter().filter(|&&position| next[position].is_live()) {
                let (value, bank) = (live[position], self.bank(live[position]));
                self.next[value.index()] = next[position];
                self.held[usize::from(bank)].push(value);
            }
            for (position, step) in operands.of_block(id).iter().enumerate() {
                self.instruction((id, position), step);
            }
            self.leave(id);
        }
        self.entry = entry;
    }

    /// Notes the values that start a join outside the registers. The entry is not sorted, so it is quickest to note all, and
    /// then to put back what was known of those in it.
    fn displace_the_rest(&mut self, id: Block) {
        let (live, Plan { blocks, displaced }) = (self.spiller.liveness.at_entry(id), &mut self.plan);
        if blocks[id].entry.len() < live.len() {
            let held = blocks[id].entry.iter().map(|&position| live[position].index());
            let before: SmallVec<[bool; 64]> = held.clone().map(|value| displaced[value]).collect();
            live.iter().for_each(|value| displaced[value.index()] = true);
            held.zip(before).for_each(|(value, before)| displaced[value] = before);
        }
    }

    /// The values in registers at the end of a block.
    fn exit(&self, block: Block) -> &[Virtual] {
        &self.plan.blocks[self.spiller.liveness.holder(block)].exit
    }

    /// Moves the events and the values that are held into the plan of a block.
    fn leave(&mut self, id: Block) {
        let plan = &mut self.plan.blocks[id];
        let is_same = |rest: &[Virtual], held: &Vec<Virtual>| rest.starts_with(held).then_some(held.len());
        let kept = self.held.iter().try_fold(0, |start, held| Some(start + is_same(&plan.exit[start..], held)?));
        plan.has_changed = kept != Some(plan.exit.len());
        plan.exit.clear();
        for held in self.held.iter_mut().filter(|held| !held.is_empty()) {
            plan.exit.extend_from_slice(held);
            held.clear();
        }
        plan.is_current = true;
        plan.events.clone_from(&self.events);
        self.events.clear();
    }

    /// Some of a block's predecessors, and how often each runs.
    fn edges(&self, id: Block, backward: bool) -> SmallVec<[(Block, f32); 4]> {
        let edges = self.spiller.liveness.predecessors(id).iter().filter(|&&from| (from >= id) == backward);
        edges.map(|&from| (from, self.code.blocks[from].frequency.max(1e-9))).collect()
    }

    /// How often some edges to a block bring a value in a register.
    fn arrivals(&self, edges: &[(Block, f32)], to: Block, value: Virtual) -> f32 {
        let supplied = |from| self.spiller.liveness.supplied(&self.code.blocks[from], to, value);
        let holding = edges.iter().filter(|&&(from, _)| self.exit(from).contains(&supplied(from)));
        holding.map(|(_, frequency)| frequency).sum()
    }

    /// A value starts a join in a register if reloading it on the edges that lack it is likely to pay.
    fn choose_entry(&mut self, id: Block, entry: &mut Vec<usize>) {
        let Spiller { liveness, next_uses, .. } = self.spiller;
        let (live, edges, is_header) = (liveness.at_entry(id), self.edges(id, false), liveness.is_header(id));
        let all: f32 = edges.iter().map(|(_, frequency)| frequency).sum();
        for &(from, frequency) in &edges {
            self.plan.blocks[liveness.holder(from)]
                .exit
                .iter()
                .for_each(|value| self.arriving[value.index()] += frequency);
        }
        let mut candidates = SmallVec::<[u64; 64]>::new();
        for (position, (&value, nearness)) in live.iter().zip(&next_uses.nearness[liveness.range(id)]).enumerate() {
            let is_parameter = liveness.parameter(id, value).is_some();
            let held = if is_parameter { self.arrivals(&edges, id, value) } else { self.arriving[value.index()] };
            let missing = (all - held) / if is_header { self.code.blocks[id].frequency.max(all) } else { all };
            // A parameter in memory needs a store on the edges that have it in a register.
            let stores = if is_parameter { held / all } else { 0.0 };
            let gain = (nearness + stores) * if is_header { 0.7 } else { held / all } - missing;
            if (held == all || gain > 0.0) && !(is_header && self.unwelcome.contains(&(id, value))) {
                candidates.push(u64::from(descending(gain)) << 32 | position as u64);
            }
        }
        for &(from, _) in &edges {
            self.plan.blocks[liveness.holder(from)].exit.iter().for_each(|value| self.arriving[value.index()] = 0.0);
        }
        candidates.sort_unstable();
        let Limits { all: limits, of_bank } = self.limits;
        let mut room: SmallVec<[u32; 8]> = limits.iter().map(|limit| limit.capacity).collect();
        for position in candidates.iter().map(|&ranked| ranked as u32 as usize) {
            let bank = self.bank(live[position]);
            let own = of_bank[usize::from(bank)].iter().map(|&limit| (limit, limits[limit].weight(bank)));
            if own.clone().all(|(limit, weight)| room[limit] >= weight) {
                own.for_each(|(limit, weight)| room[limit] -= weight);
                entry.push(position);
            }
        }
    }

    /// Finds the values that are reloaded on the way back to a header more often than they are then used.
    fn review_loops(&mut self) -> bool {
        let (Spiller { liveness, next_uses, .. }, known) = (self.spiller, self.unwelcome.len());
        for (id, block) in self.code.blocks.iter().filter(|&(id, _)| liveness.is_header(id)) {
            let (nearness, edges) = (&next_uses.nearness[liveness.range(id)], self.edges(id, true));
            let all: f32 = edges.iter().map(|(_, frequency)| frequency).sum();
            let before = self.unwelcome.len();
            for &position in &self.plan.blocks[id].entry {
                let value = liveness.at_entry(id)[position];
                if (all - self.arrivals(&edges, id, value)) / block.frequency.max(all) > 0.6 * nearness[position] {
                    self.unwelcome.insert((id, value));
                }
            }
            self.plan.blocks[id].is_current = self.unwelcome.len() == before;
        }
        self.unwelcome.len() > known
    }

    fn instruction(&mut self, at: Point, step: &Step) {
        let limits = self.limits;
        let (operands, after) = (self.spiller.operands.of(step), &self.spiller.next_uses.after[step.operands.clone()]);
        for (input, after) in operands.iter().zip(after).filter(|(operand, _)| !operand.access.is_write()) {
            if !self.held[usize::from(input.bank)].iter().rev().any(|value| *value == input.value) {
                self.make_room(at, input.bank, operands);
                self.held[usize::from(input.bank)].push(input.value);
                self.events.push((at.1, Event::Reload(input.value)));
            }
            self.next[input.value.index()] = *after;
        }
        if !step.is_plain {
            let extra = (0..operands.len()).filter(|&index| is_extra_at_start(operands, after, index));
            let extra: SmallVec<[u8; 4]> = extra.map(|index| operands[index].enclosing).collect();
            for limit in limits.all.iter().filter(|_| !extra.is_empty()) {
                let extra: u32 = extra.iter().map(|&bank| limit.weight(bank)).sum();
                self.shrink(at, limit, limit.capacity.saturating_sub(extra), operands);
            }
        }
        for (input, _) in operands.iter().zip(after).filter(|(own, after)| !own.access.is_write() && !after.is_live()) {
            // Values that die are mostly young, so they are near the end.
            let held = &mut self.held[usize::from(input.bank)];
            if let Some(position) = held.iter().rposition(|value| *value == input.value) {
                (position + 1..held.len()).for_each(|later| held[later - 1] = held[later]);
                held.pop();
            }
        }
        let mut results = operands.iter().filter(|operand| operand.access.is_write());
        match (results.next(), results.next()) {
            (None, _) if step.is_plain => {}
            (Some(only), None) if step.is_plain => self.make_room(at, only.bank, &[]),
            _ => self.make_room_at_end(at, step, operands, after),
        }
        for (result, after) in
            operands.iter().zip(after).filter(|(own, after)| own.access.is_write() && after.is_live())
        {
            self.next[result.value.index()] = *after;
            self.held[usize::from(result.bank)].push(result.value);
        }
    }

    /// Makes room for one more value of a bank.
    #[inline]
    fn make_room(&mut self, at: Point, bank: u8, spared: &[Operand]) {
        let limits = self.limits;
        for limit in limits.of_bank[usize::from(bank)].iter().map(|&limit| &limits.all[limit]) {
            self.shrink(at, limit, limit.capacity.saturating_sub(limit.weight(bank)), spared);
        }
    }

    /// Leaves as many values as fit beside an instruction's results and clobbers.
    fn make_room_at_end(&mut self, at: Point, step: &Step, operands: &[Operand], after: &[NextUse]) {
        let mut taken = step.clobbers;
        let mut banks = SmallVec::<[u8; 4]>::new();
        for (index, (operand, after)) in operands.iter().zip(after).enumerate() {
            let is_tied = || operands.iter().any(|other| other.access == Access::Tied(index as u8));
            match operand.access {
                Access::WriteTo(register) => taken |= self.file.units(register),
                Access::Write | Access::WriteEarly | Access::Tied(_) => banks.push(operand.enclosing),
                Access::Read if step.reads_late && !after.is_live() && !is_tied() => banks.push(operand.bank),
                Access::Read | Access::ReadFrom(_) => {}
            }
        }
        for limit in &self.limits.all {
            if self.pressure(limit) > 0 {
                let needed: u32 = banks.iter().map(|&bank| limit.weight(bank)).sum();
                self.shrink(at, limit, limit.room(self.file, taken).saturating_sub(needed), &[]);
            }
        }
    }

    #[inline]
    fn pressure(&self, limit: &Limit) -> u32 {
        limit.weights.iter().map(|&(bank, weight)| weight * self.held[usize::from(bank)].len() as u32).sum()
    }

    /// Evicts values until those that count towards a limit fit in some room.
    #[inline]
    fn shrink(&mut self, at: Point, limit: &Limit, room: u32, spared: &[Operand]) {
        while self.pressure(limit) > room
            && let Some((bank, index)) = self.least_near(at, limit, spared)
        {
            let value = self.held[bank].swap_remove(index);
            self.plan.displaced[value.index()] = true;
            self.events.push((at.1, Event::Evict(value)));
        }
    }

    /// The bank and the position of the held value that is least worth keeping.
    #[inline(never)]
    fn least_near(&self, (id, position): Point, limit: &Limit, spared: &[Operand]) -> Option<(usize, usize)> {
        let worth = |value: Virtual| {
            let (next, home) = (self.next[value.index()], self.spiller.liveness.definitions[value].block);
            let needs_store = !self.spiller.is_rematerialisable[value]
                && !self.plan.displaced[value.index()]
                && self.code.blocks[home].frequency * 2.0 > self.code.blocks[id].frequency;
            let nearness = next.nearness * discounted((next.position as usize).saturating_sub(position));
            nearness + if needs_store { STORE } else { 0.0 }
        };
        let candidates = limit.weights.iter().flat_map(|&(bank, _)| {
            let held = self.held[usize::from(bank)].iter().enumerate();
            let others = held.filter(|(_, value)| spared.iter().all(|own| own.value != **value));
            others.map(move |(index, &value)| ((usize::from(bank), index), worth(value)))
        });
        candidates.min_by(|first, second| first.1.total_cmp(&second.1)).map(|(place, _)| place)
    }
}

/// A number that sorts floats in the reverse of their total order. Plain numbers sort fastest.
fn descending(number: f32) -> u32 {
    if number.is_sign_negative() { number.to_bits() } else { !number.to_bits() ^ 1 << 31 }
}

/// Whether an operand needs a register when its instruction starts, beyond one for each value that is read.
fn is_extra_at_start(operands: &[Operand], after: &[NextUse], index: usize) -> bool {
    let own = &operands[index];
    let is_fixed_too = |other: &Operand| other.value == own.value && matches!(other.access, Access::ReadFrom(_));
    match own.access {
        Access::WriteEarly => true,
        Access::Tied(input) => after[usize::from(input)].is_live(),
        Access::ReadFrom(_) => operands[..index].iter().any(is_fixed_too),
        _ => false,
    }
}
