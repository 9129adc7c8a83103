//! Orders one region, within a ceiling on the register pressure.
//!
//! The instructions that are left could always be run in their old order, and each has the *slack* that the ceiling would
//! leave there. Moving an instruction up takes the registers that it gains from the slack of all that it passes, and is
//! allowed only if they have that much. So the scheduler can never run itself into a corner.

use super::clock::Clock;
use super::dependences::{Dependences, Node, REACH, Window};
use super::levels::{Levels, MAX_LIMITS, Pressure};
use crate::instruction::Instruction;
use crate::operands::{Operands, Step};
use rulec_target::Pipeline;
use std::ops::Range;

/// The nodes that have been issued so far.
struct Trial {
    clock: Clock,
    /// The cycle in which each node started.
    starts: Vec<u32>,
}

impl Trial {
    fn reset(&mut self, nodes: usize) {
        self.clock.reset();
        self.starts.clear();
        self.starts.resize(nodes, 0);
    }

    /// The first cycle in which a node can start, once those that it follows have.
    fn earliest(&self, node: &Node) -> u32 {
        let mut cycle = self.clock.earliest(node.timing, node.length);
        for &(earlier, cycles) in &node.after {
            cycle = cycle.max(self.starts[earlier as usize] + u32::from(cycles));
        }
        cycle
    }

    fn issue(&mut self, index: usize, node: &Node, cycle: u32) {
        self.starts[index] = cycle;
        self.clock.issue(node.timing, node.length, cycle);
    }

    /// How long the region took, in slots for issuing. What follows may need a result, so half of a wait for one counts.
    fn duration(&self, nodes: &[Node]) -> u32 {
        let ready = nodes.iter().zip(&self.starts).map(|(node, start)| start + u32::from(node.timing.latency));
        let wait = ready.max().unwrap_or(0).saturating_sub(self.clock.cycle + 1);
        2 * self.clock.slots() + wait * self.clock.width
    }
}

pub struct Region {
    trial: Trial,
    /// For each node.
    slack: Vec<Levels>,
    order: Vec<usize>,
}

impl Region {
    pub fn new(pipeline: &Pipeline) -> Region {
        let trial = Trial { clock: Clock::new(pipeline), starts: Vec::with_capacity(32) };
        Region { trial, slack: Vec::new(), order: Vec::new() }
    }

    /// Whether there is a faster order for the instructions with some numbers.
    pub fn improves(
        &mut self,
        numbers: Range<usize>,
        operands: &Operands,
        dependences: &mut Dependences,
        pressure: &mut Pressure,
        ceilings: Levels,
    ) -> bool {
        let nodes = &dependences.nodes[..];
        self.trial.reset(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            self.trial.issue(index, node, self.trial.earliest(node));
        }
        let old = self.trial.duration(nodes);
        if old <= 2 * nodes.iter().map(|node| u32::from(node.length)).sum::<u32>() {
            return false;
        }
        dependences.measure_heights();
        let nodes = &dependences.nodes[..];
        self.slack.clear();
        self.slack.extend(pressure.levels[numbers.clone()].iter().map(|&levels| ceilings.minus(levels)));
        let steps = &operands.steps.items[numbers];
        steps.iter().for_each(|step| pressure.expect(operands, step));
        self.choose_order((operands, steps), nodes, pressure);
        self.trial.duration(nodes) < old
    }

    /// Puts the region in that order. Each cycle of the permutation is walked once.
    pub fn reorder(&mut self, instructions: &mut [Instruction], steps: &mut [Step]) {
        for first in 0..self.order.len() {
            let mut to = first;
            while let from = std::mem::replace(&mut self.order[to], to)
                && from != first
                && from != to
            {
                instructions.swap(to, from);
                steps.swap(to, from);
                to = from;
            }
        }
    }

    fn choose_order(&mut self, (operands, steps): (&Operands, &[Step]), nodes: &[Node], pressure: &mut Pressure) {
        self.trial.reset(nodes.len());
        self.order.clear();
        // The first node that is left, and a bit for each from there on that has started.
        let (mut first, mut started): (usize, Window) = (0, 0);
        while first < nodes.len() {
            // The least slack of the instructions that are left before `passed`.
            let (mut room, mut passed) = (Levels([i16::MAX; MAX_LIMITS]), 0);
            let mut best = (self.trial.earliest(&nodes[first]), !nodes[first].height, first);
            let reach = REACH.min(nodes.len() - 1 - first).max(1);
            let left = u64::from(!started) & ((1 << reach) - 1);
            for distance in rulec_dsl::members(left & !1).map(usize::from) {
                let (index, waiting) = (first + distance, (left << (REACH - distance)) as Window);
                let node = &nodes[index];
                if node.follows & waiting != 0 || (self.trial.clock.next_slot(node.length), !node.height, index) >= best
                {
                    continue;
                }
                let rank = (self.trial.earliest(node), !node.height, index);
                if rank < best {
                    for earlier in rulec_dsl::members(left & ((1 << distance) - (1 << passed))) {
                        room = room.zip(self.slack[first + usize::from(earlier)], i16::min);
                    }
                    passed = distance;
                    if pressure.gain(operands.of(&steps[index])).fits(room) {
                        best = rank;
                    }
                }
            }
            let (cycle, _, chosen) = best;
            if chosen > first {
                let gain = pressure.gain(operands.of(&steps[chosen]));
                self.slack[first..chosen].iter_mut().for_each(|slack| *slack = slack.minus(gain));
            }
            pressure.run(operands.of(&steps[chosen]));
            self.trial.issue(chosen, &nodes[chosen], cycle);
            self.order.push(chosen);
            started |= 1 << (chosen - first);
            first += started.trailing_ones() as usize;
            started = started.unbounded_shr(started.trailing_ones());
        }
    }
}
