//! Orders one region, within a ceiling on the register pressure.
//!
//! The instructions that are left could always be run in their old order, and each has the *slack* that the ceiling would
//! leave there. Moving an instruction up takes the registers that it gains from the slack of all that it passes, and is
//! allowed only if they have that much. So the scheduler can never run itself into a corner.

use super::dependences::{Dependences, Node, REACH, Window};
use super::levels::{Levels, MAX_LIMITS, Pressure};
use crate::code::Code;
use crate::instruction::Instruction;
use rulec_target::Pipeline;
use smallvec::{SmallVec, smallvec};

/// The state of the pipeline, as instructions are issued to it.
struct Clock<'a> {
    pipeline: &'a Pipeline,
    cycle: u32,
    /// How many instructions have started in this cycle.
    issued: u32,
    /// For each kind of functional unit, the cycle from which each of them is idle.
    idle: Vec<SmallVec<[u32; 4]>>,
    /// The cycle in which each node started.
    starts: Vec<u32>,
}

impl Clock<'_> {
    fn reset(&mut self, nodes: usize) {
        (self.cycle, self.issued) = (0, 0);
        self.idle.iter_mut().for_each(|units| units.fill(0));
        self.starts.clear();
        self.starts.resize(nodes, 0);
    }

    /// The first cycle in which a node can start, once those that it follows have.
    fn earliest(&self, node: &Node) -> u32 {
        let mut cycle = self.cycle + u32::from(self.issued >= self.pipeline.issue_width.into() && node.length > 0);
        for &(earlier, cycles) in &node.after {
            cycle = cycle.max(self.starts[earlier as usize] + u32::from(cycles));
        }
        let idle = node.timing.unit.and_then(|unit| self.idle[usize::from(unit)].iter().copied().min());
        cycle.max(idle.unwrap_or(0))
    }

    fn issue(&mut self, index: usize, node: &Node, cycle: u32) {
        let width = u32::from(self.pipeline.issue_width);
        let issued = u32::from(node.length) + if cycle == self.cycle { self.issued } else { 0 };
        let full_cycles = issued.saturating_sub(1) / width;
        (self.cycle, self.issued, self.starts[index]) = (cycle + full_cycles, issued - full_cycles * width, cycle);
        if let Some(idle) = node.timing.unit.and_then(|unit| self.idle[usize::from(unit)].iter_mut().min()) {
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
        let idle = pipeline.units.iter().map(|&count| smallvec![0; count.into()]).collect();
        Region {
            clock: Clock { pipeline, cycle: 0, issued: 0, idle, starts: Vec::new() },
            slack: Vec::new(),
            order: Vec::new(),
        }
    }

    /// `first` is the number of the first instruction in the function.
    pub fn schedule(
        &mut self,
        code: &Code,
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
        self.clock.reset(nodes.len());
        self.order.clear();
        // The first node that is left, and a bit for each from there on that has started.
        let (mut first, mut started): (usize, Window) = (0, 0);
        while first < nodes.len() {
            // The least slack of the instructions that the current candidate would pass.
            let (mut room, mut best) = (Levels([i16::MAX; MAX_LIMITS]), None);
            let reach = REACH.min(nodes.len() - 1 - first).max(1);
            for distance in rulec_target::members((!started).into()).map(usize::from).take_while(|&own| own < reach) {
                let (index, waiting) = (first + distance, (u64::from(!started) << (REACH - distance)) as Window);
                if nodes[index].follows & waiting == 0 {
                    let rank = (self.clock.earliest(&nodes[index]), !nodes[index].height, index);
                    if best.is_none_or(|best| rank < best && pressure.gain(code, &instructions[index]).fits(room)) {
                        best = Some(rank);
                    }
                }
                room = room.zip(self.slack[index], i16::min);
            }
            let (cycle, _, chosen) = best.expect("the first instruction that is left can always run");
            if chosen > first {
                let gain = pressure.gain(code, &instructions[chosen]);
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
