//! The state of an in-order pipeline, as instructions are issued to it.

use rulec_target::{Pipeline, Timing};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone)]
pub struct Clock {
    pub width: u32,
    pub cycle: u32,
    /// How many instructions have started in this cycle.
    issued: u32,
    /// The cycle from which each functional unit is idle, and where those of each kind lie among them.
    idle: Vec<u32>,
    kinds: SmallVec<[Range<usize>; 8]>,
}

impl Clock {
    pub fn new(pipeline: &Pipeline) -> Clock {
        let mut idle = Vec::new();
        let add = |&count: &u8| {
            idle.extend((0..count).map(|_| 0));
            idle.len() - usize::from(count)..idle.len()
        };
        let kinds = pipeline.units.iter().map(add).collect();
        Clock { width: pipeline.issue_width.into(), cycle: 0, issued: 0, idle, kinds }
    }

    pub fn reset(&mut self) {
        (self.cycle, self.issued) = (0, 0);
        self.idle.fill(0);
    }

    /// The time so far, in slots for issuing.
    pub fn slots(&self) -> u32 {
        self.cycle * self.width + self.issued
    }

    /// The first cycle that has room for what is so many instructions of the machine.
    #[inline]
    pub fn next_slot(&self, length: u8) -> u32 {
        self.cycle + u32::from(self.issued >= self.width && length > 0)
    }

    /// The first cycle that has room and a unit for it.
    #[inline]
    pub fn earliest(&self, timing: Timing, length: u8) -> u32 {
        let idle = timing.unit.and_then(|unit| self.idle[self.kinds[usize::from(unit)].clone()].iter().copied().min());
        self.next_slot(length).max(idle.unwrap_or(0))
    }

    #[inline]
    pub fn issue(&mut self, timing: Timing, length: u8, cycle: u32) {
        let issued = u32::from(length) + if cycle == self.cycle { self.issued } else { 0 };
        let full_cycles = if issued <= self.width { 0 } else { (issued - 1) / self.width };
        (self.cycle, self.issued) = (cycle + full_cycles, issued - full_cycles * self.width);
        if let Some(idle) =
            timing.unit.and_then(|unit| self.idle[self.kinds[usize::from(unit)].clone()].iter_mut().min())
        {
            *idle = cycle + u32::from(timing.busy);
        }
    }
}
