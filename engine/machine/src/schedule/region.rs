//! Orders one region, within a ceiling on the register pressure.
//!
//! The instructions that are left could always be run in their old order, and each has the *slack* that the ceiling would
//! leave there. Moving an instruction up takes the registers that it gains from the slack of all that it passes, and is
//! allowed only if they have that much. So the scheduler can never run itself into a corner.

use super::bank_of;
use super::dependences::{Dependences, Node, REACH};
use crate::analysis::Liveness;
use crate::code::{Block, Code};
use crate::instruction::{Access, Instruction};
use crate::pressure::Limits;
use cranelift_entity::EntityRef;
use rulec_target::Pipeline;
use smallvec::{SmallVec, smallvec};

/// A number for each limit on the pressure.
type Levels = SmallVec<[i32; 8]>;

/// Follows the pressure through a block.
pub struct Pressure<'a> {
    limits: &'a Limits,
    levels: Levels,
    /// For each value, the uses that are still to come, counting those after the block as one or more.
    uses: Vec<u32>,
}

impl<'a> Pressure<'a> {
    pub fn new(code: &Code, limits: &'a Limits) -> Pressure<'a> {
        Pressure { limits, levels: smallvec![0; limits.all.len()], uses: vec![0; code.banks.len()] }
    }

    pub fn enter(&mut self, code: &Code, liveness: &Liveness, id: Block) {
        let block = &code.blocks[id];
        let defined = block.instructions.iter().flat_map(Instruction::writes);
        liveness.at_entry(id).iter().copied().chain(defined).for_each(|value| self.uses[value.index()] = 0);
        liveness.at_exit(block, |value| self.uses[value.index()] = 1);
        block.instructions.iter().flat_map(Instruction::reads).for_each(|value| self.uses[value.index()] += 1);
        self.levels.fill(0);
        for bank in liveness.at_entry(id).iter().filter_map(|&value| bank_of(code, value)) {
            add(self.limits, &mut self.levels, bank, 1);
        }
    }

    /// Steps over an instruction, and reports the highest level of each limit on the way.
    pub fn step(&mut self, code: &Code, instruction: &Instruction, mut report: impl FnMut(usize, i32)) {
        let mut start = self.levels.clone();
        for value in instruction.reads() {
            self.uses[value.index()] -= 1;
            if let (0, Some(bank)) = (self.uses[value.index()], bank_of(code, value)) {
                add(self.limits, &mut self.levels, bank, -1);
            }
        }
        let mut end = self.levels.clone();
        for (value, access) in instruction.virtuals().filter(|(_, access)| access.is_write()) {
            let Some(bank) = bank_of(code, value) else { continue };
            add(self.limits, &mut start, bank, (access == Access::WriteEarly).into());
            add(self.limits, &mut end, bank, 1);
            add(self.limits, &mut self.levels, bank, (self.uses[value.index()] > 0).into());
        }
        start.iter().zip(&end).enumerate().for_each(|(limit, (start, end))| report(limit, *start.max(end)));
    }

    /// What running an instruction now would add to each level.
    fn gain(&self, code: &Code, instruction: &Instruction) -> Levels {
        let mut gain: Levels = smallvec![0; self.levels.len()];
        for (value, access) in instruction.virtuals() {
            match bank_of(code, value) {
                Some(bank) if access.is_write() => add(self.limits, &mut gain, bank, 1),
                Some(bank) if self.uses[value.index()] == 1 => add(self.limits, &mut gain, bank, -1),
                _ => {}
            }
        }
        gain
    }
}

#[inline]
fn add(limits: &Limits, levels: &mut [i32], bank: u8, count: i32) {
    for &limit in &limits.of_bank[usize::from(bank)] {
        levels[limit] += count * limits.all[limit].weight(bank) as i32;
    }
}

/// The state of the pipeline, as instructions are issued to it.
struct Clock<'a> {
    pipeline: &'a Pipeline,
    cycle: u32,
    /// How many instructions have started in this cycle.
    issued: u32,
    /// For each kind of functional unit, the cycle from which each of them is idle.
    idle: Vec<SmallVec<[u32; 4]>>,
    /// The cycle in which each node started.
    starts: Vec<Option<u32>>,
}

impl Clock<'_> {
    fn reset(&mut self, nodes: usize) {
        (self.cycle, self.issued) = (0, 0);
        self.idle.iter_mut().for_each(|units| units.fill(0));
        self.starts.clear();
        self.starts.resize(nodes, None);
    }

    /// The first cycle in which a node can start. `None` if one that it follows has not started.
    fn earliest(&self, node: &Node) -> Option<u32> {
        let mut cycle = self.cycle + u32::from(self.issued >= self.pipeline.issue_width.into() && node.length > 0);
        for &(earlier, cycles) in &node.after {
            cycle = cycle.max(self.starts[earlier as usize]? + u32::from(cycles));
        }
        let idle = node.timing.unit.and_then(|unit| self.idle[usize::from(unit)].iter().copied().min());
        Some(cycle.max(idle.unwrap_or(0)))
    }

    fn issue(&mut self, index: usize, node: &Node, cycle: u32) {
        let width = u32::from(self.pipeline.issue_width);
        let issued = u32::from(node.length) + if cycle == self.cycle { self.issued } else { 0 };
        let full_cycles = issued.saturating_sub(1) / width;
        (self.cycle, self.issued, self.starts[index]) =
            (cycle + full_cycles, issued - full_cycles * width, Some(cycle));
        if let Some(idle) = node.timing.unit.and_then(|unit| self.idle[usize::from(unit)].iter_mut().min()) {
            *idle = cycle + u32::from(node.timing.busy);
        }
    }

    /// How long the region took, in slots for issuing. What follows may need a result, so half of a wait for one counts.
    fn duration(&self, nodes: &[Node]) -> u32 {
        let ready =
            nodes.iter().zip(&self.starts).map(|(node, start)| start.unwrap_or(0) + u32::from(node.timing.latency));
        let (width, wait) =
            (u32::from(self.pipeline.issue_width), ready.max().unwrap_or(0).saturating_sub(self.cycle + 1));
        2 * (self.cycle * width + self.issued) + wait * width
    }
}

pub struct Region<'a> {
    clock: Clock<'a>,
    /// For each node, one number for each limit.
    slack: Vec<i32>,
    order: Vec<usize>,
}

impl<'a> Region<'a> {
    pub fn new(pipeline: &'a Pipeline) -> Region<'a> {
        let idle = pipeline.units.iter().map(|&count| smallvec![0; count.into()]).collect();
        Region {
            clock: Clock { pipeline, cycle: 0, issued: 0, idle, starts: Vec::new() },
            slack: Vec::new(),
            order: Vec::new(),
        }
    }

    /// Leaves the pressure as it is after the instructions.
    pub fn schedule(
        &mut self,
        code: &Code,
        instructions: &mut [Instruction],
        dependences: &Dependences,
        pressure: &mut Pressure,
        ceilings: &[i32],
    ) {
        let nodes = &dependences.nodes[..];
        self.slack.clear();
        self.clock.reset(nodes.len());
        for (index, (node, instruction)) in nodes.iter().zip(&*instructions).enumerate() {
            self.clock.issue(index, node, self.clock.earliest(node).unwrap_or(0));
            pressure.step(code, instruction, |limit, level| self.slack.push(ceilings[limit] - level));
        }
        let (old, least) =
            (self.clock.duration(nodes), 2 * nodes.iter().map(|node| u32::from(node.length)).sum::<u32>());
        if nodes.len() < 3 || old <= least {
            return;
        }
        instructions.iter().flat_map(Instruction::reads).for_each(|value| pressure.uses[value.index()] += 1);
        self.choose_order(code, instructions, nodes, pressure);
        if self.clock.duration(nodes) < old {
            // Each cycle of the permutation is walked once.
            for first in 0..self.order.len() {
                let mut to = first;
                while let from = std::mem::replace(&mut self.order[to], to)
                    && from != first
                    && from != to
                {
                    instructions.swap(to, from);
                    to = from;
                }
            }
        }
    }

    fn choose_order(&mut self, code: &Code, instructions: &[Instruction], nodes: &[Node], pressure: &mut Pressure) {
        let (limits, last) = (pressure.levels.len(), nodes.len() - 1);
        self.clock.reset(nodes.len());
        self.order.clear();
        let mut first = 0;
        while first < nodes.len() {
            // The least slack of the instructions that the current candidate would pass.
            let mut room: Levels = smallvec![i32::MAX; limits];
            let mut best = None;
            for index in first..(first + REACH).min(last).max(first + 1) {
                if self.clock.starts[index].is_some() {
                    continue;
                }
                if let Some(rank) = self.clock.earliest(&nodes[index]).map(|cycle| (cycle, !nodes[index].height, index))
                    && best.is_none_or(|best| rank < best)
                    && pressure
                        .gain(code, &instructions[index])
                        .iter()
                        .zip(&room)
                        .all(|(gain, room)| *gain <= (*room).max(0))
                {
                    best = Some(rank);
                }
                room.iter_mut()
                    .zip(&self.slack[index * limits..])
                    .for_each(|(room, slack)| *room = (*room).min(*slack));
            }
            let (cycle, _, chosen) = best.expect("the first instruction that is left can always run");
            if chosen > first {
                let gain = pressure.gain(code, &instructions[chosen]);
                let passed = self.slack[first * limits..chosen * limits].iter_mut();
                passed.zip(gain.iter().cycle()).for_each(|(slack, gain)| *slack -= gain);
            }
            instructions[chosen].reads().for_each(|value| pressure.uses[value.index()] -= 1);
            self.clock.issue(chosen, &nodes[chosen], cycle);
            self.order.push(chosen);
            first += self.clock.starts[first..].iter().take_while(|start| start.is_some()).count();
        }
    }
}
