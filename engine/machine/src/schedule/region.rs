//! Orders one region, within a ceiling on the register pressure.
//!
//! The instructions that are left could always be run in their old order, and each has the *slack* that the ceiling would
//! leave there. Moving an instruction up takes the registers that it gains from the slack of all that it passes, and is
//! allowed only if they have that much. So the scheduler can never run itself into a corner.

use super::dependences::{Dependences, Node, REACH, Window};
use super::levels::{Levels, MAX_LIMITS, Pressure};
use crate::instruction::Instruction;
use rulec_target::Pipeline;
use smallvec::SmallVec;
use std::ops::Range;

/// The state of the pipeline, as instructions are issued to it.
struct Clock<'a> {
    pipeline: &'a Pipeline,
    cycle: u32,
    /// How many instructions have started in this cycle.
    issued: u32,
    /// The cycle from which each functional unit is idle, and where those of each kind lie among them.
    idle: Vec<u32>,
    kinds: SmallVec<[Range<usize>; 8]>,
    /// The cycle in which each node started.
    starts: Vec<u32>,
}

impl Clock<'_> {
    fn reset(&mut self, nodes: usize) {
        (self.cycle, self.issued) = (0, 0);
        self.idle.fill(0);
        self.starts.clear();
        self.starts.resize(nodes, 0);
    }

    /// The first cycle that has room for a node.
    fn next_slot(&self, node: &Node) -> u32 {
        self.cycle + u32::from(self.issued >= self.pipeline.issue_width.into() && node.length > 0)
    }

    /// The first cycle in which a node can start, once those that it follows have.
    fn earliest(&self, node: &Node) -> u32 {
        let mut cycle = self.next_slot(node);
        for &(earlier, cycles) in &node.after {
            cycle = cycle.max(self.starts[earlier as usize] + u32::from(cycles));
        }
        let idle =
            node.timing.unit.and_then(|unit| self.idle[self.kinds[usize::from(unit)].clone()].iter().copied().min());
        cycle.max(idle.unwrap_or(0))
    }

    fn issue(&mut self, index: usize, node: &Node, cycle: u32) {
        let width = u32::from(self.pipeline.issue_width);
        let issued = u32::from(node.length) + if cycle == self.cycle { self.issued } else { 0 };
        let full_cycles = if issued <= width { 0 } else { (issued - 1) / width };
        (self.cycle, self.issued, self.starts[index]) = (cycle + full_cycles, issued - full_cycles * width, cycle);
        if let Some(idle) =
            node.timing.unit.and_then(|unit| self.idle[self.kinds[usize::from(unit)].clone()].iter_mut().min())
        {
            *idle = cycle + u32::from(node.timing.busy);
        }
    }

    /// How long the region took, in slots for issuing. What follows may need a result, so half of a wait for one counts.
    fn duration(&self, nodes: &[Node]) -> u32 {
        let ready = nodes.iter().zip(&self.starts).map(|(node, start)| start + u32::from(node.timing.latency));
        let (width, wait) =
            (u32::from(self.pipeline.issue_width), ready.max().unwrap_or(0).saturating_sub(self.cycle + 1));
        2 * (self.cycle * width + self.issued) + wait * width
    }
}

pub struct Region<'a> {
    clock: Clock<'a>,
    /// For each node.
    slack: Vec<Levels>,
    order: Vec<usize>,
}

impl<'a> Region<'a> {
    pub fn new(pipeline: &'a Pipeline) -> Region<'a> {
        let mut idle = Vec::new();
        let add = |&count: &u8| {
            idle.extend((0..count).map(|_| 0));
            idle.len() - usize::from(count)..idle.len()
        };
        let kinds = pipeline.units.iter().map(add).collect();
        Region {
            clock: Clock { pipeline, cycle: 0, issued: 0, idle, kinds, starts: Vec::with_capacity(32) },
            slack: Vec::new(),
            order: Vec::new(),
        }
    }

    /// `first` is the number of the first instruction in the function.
    pub fn schedule(
        &mut self,
        (first, instructions): (usize, &mut [Instruction]),
        dependences: &mut Dependences,
        pressure: &mut Pressure,
        ceilings: Levels,
    ) {
        let nodes = &dependences.nodes[..];
        self.clock.reset(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            self.clock.issue(index, node, self.clock.earliest(node));
        }
        let old = self.clock.duration(nodes);
        if old <= 2 * nodes.iter().map(|node| u32::from(node.length)).sum::<u32>() {
            return;
        }
        dependences.measure_heights();
        let nodes = &dependences.nodes[..];
        self.slack.clear();
        self.slack.extend(pressure.levels[first..][..nodes.len()].iter().map(|&levels| ceilings.minus(levels)));
        pressure.enter(first, instructions);
        self.choose_order(instructions, nodes, pressure);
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

    fn choose_order(&mut self, instructions: &[Instruction], nodes: &[Node], pressure: &mut Pressure) {
        self.clock.reset(nodes.len());
        self.order.clear();
        // The first node that is left, and a bit for each from there on that has started.
        let (mut first, mut started): (usize, Window) = (0, 0);
        while first < nodes.len() {
            // The least slack of the instructions that are left before `passed`.
            let (mut room, mut passed) = (Levels([i16::MAX; MAX_LIMITS]), 0);
            let mut best = (self.clock.earliest(&nodes[first]), !nodes[first].height, first);
            let reach = REACH.min(nodes.len() - 1 - first).max(1);
            let left = u64::from(!started) & ((1 << reach) - 1);
            for distance in rulec_target::members(left & !1).map(usize::from) {
                let (index, waiting) = (first + distance, (left << (REACH - distance)) as Window);
                let node = &nodes[index];
                if node.follows & waiting != 0 || (self.clock.next_slot(node), !node.height, index) >= best {
                    continue;
                }
                let rank = (self.clock.earliest(node), !node.height, index);
                if rank < best {
                    for earlier in rulec_target::members(left & ((1 << distance) - (1 << passed))) {
                        room = room.zip(self.slack[first + usize::from(earlier)], i16::min);
                    }
                    passed = distance;
                    if pressure.gain(&instructions[index]).fits(room) {
                        best = rank;
                    }
                }
            }
            let (cycle, _, chosen) = best;
            if chosen > first {
                let gain = pressure.gain(&instructions[chosen]);
                self.slack[first..chosen].iter_mut().for_each(|slack| *slack = slack.minus(gain));
            }
            pressure.run(&instructions[chosen]);
            self.clock.issue(chosen, &nodes[chosen], cycle);
            self.order.push(chosen);
            started |= 1 << (chosen - first);
            first += started.trailing_ones() as usize;
            started = started.unbounded_shr(started.trailing_ones());
        }
    }
}
