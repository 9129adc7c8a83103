//! Goals, which say where each byte of a vector comes from, and the plans that reach them.

use super::catalogue::{FREE, LONGEST};
use smallvec::SmallVec;
use std::sync::Arc;

/// For each byte of a vector, `LONGEST` times the source that it must come from, plus its position there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Goal {
    pub bytes: [u8; LONGEST],
    pub length: u8,
}

impl Goal {
    pub fn free(length: u8) -> Goal {
        Goal { bytes: [FREE; LONGEST], length }
    }

    /// The position and the origin of each byte that matters.
    pub fn wanted(&self) -> impl Iterator<Item = (u8, u8)> + use<> {
        (0..self.length).zip(self.bytes).filter(|(_, byte)| *byte != FREE)
    }

    /// The sources that it names, in ascending order.
    pub fn sources(&self) -> SmallVec<[u8; 4]> {
        rulec_dsl::members(self.source_set().into()).collect()
    }

    /// The same, with a bit for each.
    pub fn source_set(&self) -> u16 {
        self.bytes.iter().fold(0, |set, &byte| set | 1 << source_of(byte)) & !(1 << source_of(FREE))
    }

    pub fn keeping(&self, kept: impl Fn(u8, u8) -> bool) -> Goal {
        let mut goal = Goal::free(self.length);
        self.wanted().filter(|&(at, byte)| kept(at, byte)).for_each(|(at, byte)| goal.bytes[usize::from(at)] = byte);
        goal
    }

    pub fn half(&self, upper: bool) -> Goal {
        let (mut half, length) = (Goal::free(self.length / 2), usize::from(self.length / 2));
        half.bytes[..length].copy_from_slice(&self.bytes[usize::from(upper) * length..][..length]);
        half
    }

    /// A goal of twice the length, with this one as a half.
    pub fn as_half(&self, upper: bool) -> Goal {
        let (mut whole, length) = (Goal::free(2 * self.length), usize::from(self.length));
        whole.bytes[usize::from(upper) * length..][..length].copy_from_slice(&self.bytes[..length]);
        whole
    }
}

pub fn source_of(byte: u8) -> u8 {
    byte / LONGEST as u8
}

pub struct Plan {
    pub step: PlanStep,
    /// Each with its position among the step's inputs, in the order to compute them.
    pub inputs: SmallVec<[(usize, Arc<Plan>); 2]>,
    /// In instructions, with the copies that overwritten sources need.
    pub cost: u32,
    /// The cost without copies.
    pub work: u32,
    /// A bit for each source.
    pub reads: u16,
    overwrites: u16,
}

#[derive(Clone, Copy)]
pub enum PlanStep {
    Anything(u8),
    Source(u8),
    /// One of the catalogue.
    Permute(usize),
    /// Whatever takes a vector is expected to take half of a longer one as well.
    Half {
        upper: bool,
    },
    /// The first input, with the second in place of one half.
    SetHalf {
        upper: bool,
    },
    /// The bytes that the goal wants from the first input, and the others from the second.
    Blend(Goal, Goal),
    /// A table lookup in the inputs, which are the goal's sources.
    Lookup(Goal),
    /// Moves the goal's lanes, one by one, into the input.
    Moves(Goal),
}

/// An input of a step.
pub struct PlanInput {
    pub plan: Arc<Plan>,
    pub overwritten: bool,
    /// Its last step becomes part of the instruction that takes it.
    pub fused: bool,
}

impl PlanInput {
    pub fn new(plan: Arc<Plan>, overwritten: bool) -> PlanInput {
        PlanInput { fused: plan.work == 0, plan, overwritten }
    }
}

impl Plan {
    pub fn source(source: u8) -> Plan {
        Plan { reads: 1 << source, ..Plan::new(PlanStep::Source(source), 0, []) }
    }

    /// Orders the inputs so that those that overwrite a source come after those that only read it, and counts the
    /// copies that are needed all the same.
    pub fn new(step: PlanStep, work: u32, inputs: impl IntoIterator<Item = PlanInput>) -> Plan {
        let mut inputs: SmallVec<[(usize, PlanInput); 3]> = inputs.into_iter().enumerate().collect();
        inputs.sort_by_key(|(_, input)| (input.fused, input.plan.overwrites.count_ones()));
        let mut plan = Plan { step, inputs: SmallVec::new(), cost: work, work, reads: 0, overwrites: 0 };
        let mut overwritten_here = 0u16;
        for (position, PlanInput { plan: input, overwritten, .. }) in inputs {
            plan.cost += input.cost + (plan.overwrites & input.reads).count_ones();
            plan.work += input.work;
            plan.reads |= input.reads;
            plan.overwrites = plan.overwrites & !input.reads | input.overwrites;
            match input.step {
                PlanStep::Source(_) if overwritten => {
                    plan.cost += (overwritten_here & input.reads).count_ones();
                    overwritten_here |= input.reads;
                }
                PlanStep::Half { .. } if overwritten => plan.cost += 1,
                _ => {}
            }
            plan.inputs.push((position, input));
        }
        Plan { overwrites: plan.overwrites | overwritten_here, ..plan }
    }

    /// A step that takes the two results of one permute, which is paid for once.
    pub fn of_both_results(step: PlanStep, work: u32, both: [Arc<Plan>; 2]) -> Plan {
        let once = Plan::new(step, work, [PlanInput::new(both[0].clone(), false)]);
        Plan { inputs: both.into_iter().enumerate().collect(), ..once }
    }

    /// Lower is better.
    pub fn rank(&self) -> (u32, u32, u32) {
        (self.cost, self.overwrites.count_ones(), self.work)
    }
}
