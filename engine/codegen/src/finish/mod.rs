//! Turns machine code over virtual registers into assembly text: allocation, the frame, block layout and printing.

mod allocate;
mod flow;
mod frame;
mod layout;
mod lending;
mod moves;
mod order;
mod predicate;
mod print;
mod prologue;
mod reach;
mod registers;
pub(crate) mod spell;
mod spill;
mod tail_calls;
mod tails;
mod wrap;

pub use prologue::Outline;

use crate::code::{Action, Code, Instruction, MachineBlock, Request};
use crate::debug::Marker;
use crate::emit::{Lowered, Requests};
use crate::skeleton::Block;
use crate::{Error, Target, condition};
use cranelift_entity::PrimaryMap;
use frame::Reservation;
use rulec_dsl::Evaluator;

type Blocks = PrimaryMap<Block, MachineBlock>;

/// What one thread keeps from one function to the next.
pub struct Worker<'t> {
    allocator: allocate::Allocator,
    requests: Requests<'t>,
    evaluator: Evaluator,
}

impl<'t> Worker<'t> {
    pub fn new(target: &'t Target) -> Worker<'t> {
        Worker { allocator: Default::default(), requests: Requests::new(target), evaluator: Evaluator::default() }
    }
}

/// Prints the body of a function and its jump tables. The labels of its blocks start with `label_prefix`.
pub fn finish(
    target: &Target,
    mut code: Code,
    label_prefix: &str,
    worker: &mut Worker,
    mut marker: Option<&mut Marker>,
    out: &mut String,
) -> Result<(), Error> {
    order::keep_loops_together(&mut code.blocks);
    let (mut blocks, reservation, outline) = allocate_and_frame(target, &mut code, worker)?;
    marker.iter_mut().for_each(|marker| marker.open(&outline, out));
    code.blocks = Blocks::new();
    flow::share_returns(&mut blocks);
    flow::thread_jumps(&mut blocks);
    predicate::run(target, &mut blocks, &mut worker.evaluator)?;
    tails::merge(&mut blocks);
    flow::thread_jumps(&mut blocks);
    flow::duplicate_dispatches(&mut blocks);
    let order = layout::order(&blocks);
    let mut placed = layout::add_jumps(target, &mut blocks, &order, worker)?;
    reach::run(target, &mut blocks, &mut placed, reservation.scratch, worker)?;
    print::function(target, &code.symbols, &blocks, &placed, label_prefix, (&mut worker.evaluator, marker), out)
}

/// Whether the frame is too large to reach without help is known only after allocation, which then starts again with
/// a register set aside.
fn allocate_and_frame(
    target: &Target,
    code: &mut Code,
    worker: &mut Worker,
) -> Result<(Blocks, Reservation, Outline), Error> {
    let mut reservation = Reservation::least(target, code);
    reservation.receive_link(target, code);
    let spiller = spill::Spiller::new(target, code);
    let replan = |overlapped| spiller.plan(target, code, reservation.setting_aside(overlapped).registers(target));
    let (overlapped, mut plan) = lending::choose(target, code, replan);
    reservation = reservation.setting_aside(overlapped);
    if plan.is_some() && frame::is_distant(target, code.frame, &mut worker.requests)? {
        reservation = reservation.next();
        plan = spiller.plan(target, code, reservation.registers(target));
    }
    if let Some(plan) = plan {
        spiller.apply(code, &plan);
    }
    loop {
        let (mut blocks, spill_bytes) = worker.allocator.run(target, code, reservation.registers(target))?;
        flow::duplicate_returns(&mut blocks);
        moves::improve(target, &mut blocks);
        match frame::build(target, code.frame, &mut blocks, spill_bytes, reservation, &mut worker.requests)? {
            None => reservation = reservation.next(),
            Some(_) if !reservation.scratch && reach::may_need_far_jumps(target, &blocks) => reservation.scratch = true,
            Some(outline) => return Ok((blocks, reservation, outline)),
        }
    }
}

/// Lowers a request that no target can do without.
pub(crate) fn required<'r>(requests: &'r mut Requests, request: Request) -> Result<&'r Lowered, Error> {
    requests.lower(request)?.ok_or_else(|| Error::new(format!("the target has no rule that lowers {request}")))
}

impl MachineBlock {
    /// The action that ends the block.
    fn exit(&self) -> Action {
        self.instructions.last().map_or(Action::Unreachable, |last| last.action)
    }

    /// Whether the block may appear twice. Inline assembly may define labels.
    fn is_copyable(&self) -> bool {
        let is_unique = |each: &Instruction| each.pinned.is_some() || matches!(each.action, Action::Assembly { .. });
        !self.instructions.iter().any(is_unique)
    }

    fn probability(&self, successor: usize) -> f32 {
        self.probabilities.get(successor).copied().unwrap_or(1.0 / self.successors.len() as f32)
    }

    /// A block with other instructions, and the same edges and labels.
    fn with_instructions(&self, instructions: Vec<Instruction>) -> MachineBlock {
        MachineBlock {
            instructions,
            successors: self.successors.clone(),
            table: self.table.clone(),
            labels: self.labels.clone(),
            probabilities: self.probabilities.clone(),
            frequency: self.frequency,
            ..MachineBlock::default()
        }
    }
}
