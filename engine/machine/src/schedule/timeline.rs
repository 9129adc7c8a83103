//! Estimates the cycles of a finished function on the target's pipeline, from how often each instruction runs.
//!
//! A block cannot be timed alone: it waits for what the blocks before it started, and a loop for its own last round. With
//! counts but no trace, a trace is made up that has the same proportions.
//!
//! 1. The counts of the edges follow from those of the blocks, by *iterative proportional fitting*: they start as the
//!    compiler's guess, and are scaled in turn to what enters each block and to what leaves it.
//! 2. Walks through the function take each edge in its share, by error diffusion: one with a third is taken every third
//!    time. Each instruction on the way is issued to the [`Clock`], once the registers that it reads are ready.
//! 3. A block's time is its mean over the walks, times its count.
//!
//! Caches always hit and branches cost nothing more than their slot. A call takes long enough for all results to arrive.

use super::clock::Clock;
use crate::code::{Block, Blocks, Placed};
use crate::instruction::Instruction;
use cranelift_entity::SecondaryMap;
use rulec_target::{Target, Timing, Units};
use smallvec::SmallVec;
use std::ops::Range;

/// Rounds of fitting. Most edges are fixed by the first, since they are the only way into or out of a block.
const FITTINGS: usize = 12;
/// A block is visited at least its share of this many times, and once if it runs at all.
const VISITS: f64 = 512.0;
/// A walk goes on for at least so many blocks, so that few of them find the pipeline empty.
const LEAST_WALK: usize = 32;
/// The pseudo-unit of all machine state, after those of the registers.
const STATE: usize = Units::CAPACITY;

/// An instruction.
struct Step {
    timing: Timing,
    length: u8,
    reads: SmallVec<[u16; 4]>,
    writes: SmallVec<[u16; 4]>,
    is_call: bool,
}

/// A block, or the jump after one.
struct Stretch {
    steps: Range<usize>,
    /// With the estimated probability of each.
    successors: SmallVec<[(usize, f64); 2]>,
}

pub struct Timeline {
    clock: Clock,
    steps: Vec<Step>,
    /// The first is the entry.
    stretches: Vec<Stretch>,
}

impl Step {
    fn new(target: &Target, instruction: &Instruction, timing: Timing, length: u32) -> Step {
        let (reads, writes) = instruction.units_used(target);
        let list = |units: Units, has_state: bool| {
            units.iter().map(u16::from).chain(has_state.then_some(STATE as u16)).collect()
        };
        let (reads, writes) = match instruction.is_call() {
            true => Default::default(),
            false => {
                (list(reads, instruction.reads().next().is_some()), list(writes, instruction.writes().next().is_some()))
            }
        };
        Step { timing, length: length.min(u8::MAX.into()) as u8, reads, writes, is_call: instruction.is_call() }
    }
}

impl Timeline {
    /// `None` if the target has no pipeline. `length` sees the instructions in the order in which they are printed. It
    /// says how many of the machine's each one is, or `None` to leave it out.
    pub fn new(
        target: &Target,
        blocks: &Blocks,
        placed: &[Placed],
        mut length: impl FnMut(&Instruction) -> Option<u32>,
    ) -> Option<Timeline> {
        let pipeline = target.pipeline.as_ref()?;
        let (mut steps, mut stretches) = (Vec::new(), Vec::new());
        let (mut positions, mut next) = (SecondaryMap::<Block, usize>::new(), 0);
        for own in placed {
            positions[own.block] = next;
            next += 1 + usize::from(own.jump.is_some());
        }
        let mut add = |instructions: &[Instruction], successors| {
            let first = steps.len();
            for instruction in instructions {
                if let Some((id, length)) = instruction.template().zip(length(instruction)) {
                    steps.push(Step::new(target, instruction, pipeline.timings[id], length));
                }
            }
            stretches.push(Stretch { steps: first..steps.len(), successors });
        };
        for Placed { block: id, jump, .. } in placed {
            let block = &blocks[*id];
            let edge = |(side, successor): (usize, &Block)| {
                let by_jump = jump.as_ref().is_some_and(|(_, to)| to == successor);
                (if by_jump { positions[*id] + 1 } else { positions[*successor] }, block.probability(side).into())
            };
            add(&block.instructions, block.successors.iter().enumerate().map(edge).collect());
            if let Some((instructions, to)) = jump {
                add(instructions, [(positions[*to], 1.0)].into_iter().collect());
            }
        }
        Some(Timeline { clock: Clock::new(pipeline), steps, stretches })
    }

    /// `times` says how often each instruction that was not left out runs.
    pub fn cycles(&self, times: &[f64]) -> f64 {
        let counts: Vec<Option<f64>> =
            self.stretches.iter().map(|stretch| times[stretch.steps.clone()].first().copied()).collect();
        let total: f64 = counts.iter().flatten().sum();
        if total == 0.0 {
            return 0.0;
        }
        let mut walker = Walker {
            timeline: self,
            edges: self.edges(&counts),
            clock: self.clock.clone(),
            ready: [0; STATE + 1],
            tallies: vec![(0, 0); counts.len()],
        };
        for (stretch, count) in counts.iter().enumerate() {
            let wanted = (VISITS * count.unwrap_or(0.0) / total).ceil() as usize;
            if walker.tallies[stretch].0 < wanted {
                walker.walk(stretch, LEAST_WALK + 8 * wanted);
            }
        }
        let slots = counts
            .iter()
            .zip(&walker.tallies)
            .map(|(count, &(visits, slots))| count.unwrap_or(0.0) * slots as f64 / visits.max(1) as f64);
        slots.sum::<f64>() / f64::from(self.clock.width)
    }

    /// For each stretch. One without instructions has no count of its own, and passes on what enters it.
    fn edges(&self, counts: &[Option<f64>]) -> Vec<SmallVec<[Edge; 2]>> {
        let guess = |&(to, probability): &(usize, f64)| Edge { to, count: probability.max(1e-3), credit: 0.0 };
        let mut edges: Vec<SmallVec<[Edge; 2]>> =
            self.stretches.iter().map(|stretch| stretch.successors.iter().map(guess).collect()).collect();
        let mut entering = vec![1.0; counts.len()];
        for _ in 0..FITTINGS {
            for (from, own) in edges.iter_mut().enumerate() {
                scale(own, counts[from].unwrap_or(entering[from]));
            }
            entering.fill(0.0);
            for edge in edges.iter().flatten() {
                entering[edge.to] += edge.count;
            }
            // The entry is also reached from callers, so its count says nothing of its edges.
            for edge in edges.iter_mut().flatten().filter(|edge| edge.to > 0 && edge.count > 0.0) {
                edge.count *= counts[edge.to].map_or(1.0, |count| count / entering[edge.to]);
            }
            entering[0] += 1.0;
        }
        edges.iter_mut().for_each(|own| scale(own, 1.0));
        edges
    }
}

struct Edge {
    to: usize,
    /// In the end, its share of what leaves its stretch.
    count: f64,
    /// How much more often it should have been taken than it was.
    credit: f64,
}

fn scale(edges: &mut [Edge], total: f64) {
    let sum: f64 = edges.iter().map(|edge| edge.count).sum();
    if sum > 0.0 {
        edges.iter_mut().for_each(|edge| edge.count = edge.count / sum * total);
    }
}

struct Walker<'a> {
    timeline: &'a Timeline,
    edges: Vec<SmallVec<[Edge; 2]>>,
    clock: Clock,
    /// The cycle from which each unit of the registers can be read.
    ready: [u32; STATE + 1],
    /// For each stretch, its visits and the slots that they took.
    tallies: Vec<(usize, u64)>,
}

impl Walker<'_> {
    fn drain(&mut self) {
        self.clock.reset();
        self.ready.fill(0);
    }

    fn walk(&mut self, mut stretch: usize, length: usize) {
        self.drain();
        for _ in 0..length {
            let slots = self.issue(stretch);
            let tally = &mut self.tallies[stretch];
            *tally = (tally.0 + 1, tally.1 + u64::from(slots));
            stretch = self.next(stretch).unwrap_or_else(|| {
                self.drain();
                0
            });
        }
    }

    /// Gives the slots that pass.
    fn issue(&mut self, stretch: usize) -> u32 {
        let mut slots = 0;
        for step in &self.timeline.steps[self.timeline.stretches[stretch].steps.clone()] {
            let inputs = step.reads.iter().map(|&unit| self.ready[usize::from(unit)]).max().filter(|&cycle| cycle > 0);
            let ready = inputs.map_or(0, |cycle| cycle + u32::from(step.timing.early));
            let (before, start) = (self.clock.slots(), self.clock.earliest(step.timing, step.length).max(ready));
            self.clock.issue(step.timing, step.length, start);
            slots += self.clock.slots() - before;
            for &unit in &step.writes {
                self.ready[usize::from(unit)] = start + u32::from(step.timing.latency);
            }
            if step.is_call {
                self.drain();
            }
        }
        slots
    }

    /// `None` if the function ends here.
    fn next(&mut self, stretch: usize) -> Option<usize> {
        let edges = &mut self.edges[stretch];
        edges.iter_mut().for_each(|edge| edge.credit += edge.count);
        let taken = edges.iter_mut().filter(|edge| edge.count > 0.0).max_by(|a, b| a.credit.total_cmp(&b.credit))?;
        taken.credit -= 1.0;
        Some(taken.to)
    }
}
