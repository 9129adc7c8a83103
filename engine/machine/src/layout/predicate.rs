//! If-conversion: replaces branches around short blocks by predicated instructions, where fewer instructions then run on average.

use super::flow;
use crate::code::Block;
use crate::code::MachineBlock;
use crate::code::{Blocks, Code};
use crate::condition;
use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Instruction;
use crate::request::Context;
use cranelift_entity::SecondaryMap;
use rulec_dsl::{COST_UNIT, Library};
use rulec_target::Error;

/// The longest block that is predicated.
const MAX_LENGTH: usize = 4;
/// What a branch costs beyond its one instruction, for the times it is mispredicted.
const BRANCH_PENALTY: f32 = 0.1;

/// How the arms of a branch are absorbed into its block.
struct Plan {
    /// The successors that become predicated, in order.
    arms: &'static [usize],
    /// Where control goes afterwards.
    next: Block,
}

pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let (target, blocks, evaluator) = (context.target, &mut code.blocks, &mut *context.evaluator);
    let library = &target.rules.library;
    // Predication saves a branch, so the code is always smaller.
    let limit = if code.prefers_size { f32::MAX } else { 1.0 + BRANCH_PENALTY };
    let mut predecessors = flow::count_predecessors(blocks);
    for id in blocks.keys().rev() {
        let Some(condition) = blocks[id].instructions.last().and_then(|last| predicate_of(library, last)) else {
            continue;
        };
        let Some(plan) = plan(library, blocks, id, &predecessors, limit) else { continue };
        let mut conditions = [condition.to_vec(), condition.to_vec()];
        condition::invert(target, evaluator, &mut conditions[1])?;

        let successors = blocks[id].successors.clone();
        let mut merged = MachineBlock { successors: [plan.next][..].into(), ..MachineBlock::default() };
        // The first arm is skipped in the state of the branch, and the second in the state that the first leaves.
        let (branch, next) = (&blocks[id].instructions[blocks[id].body().len()], &blocks[plan.next].instructions[0]);
        for (&side, skipped) in plan.arms.iter().zip([branch, next]) {
            for instruction in blocks[successors[side]].body() {
                let mut instruction = predicated(library, instruction, &conditions[side]);
                code.snapshots.meet(&mut instruction, skipped);
                merged.instructions.push(instruction);
            }
        }
        merged.instructions.push(next.jump_here());
        flow::append(&mut blocks[id], merged);
        predecessors[plan.next] += 1;
        for to in successors {
            predecessors[to] -= 1;
            if predecessors[to] == 0 && blocks[to].labels.is_empty() {
                std::mem::take(&mut blocks[to]).successors.iter().for_each(|&beyond| predecessors[beyond] -= 1);
            }
        }
    }
    Ok(())
}

/// The condition of a branch, if it is in the form that predicates and reads only machine state.
fn predicate_of<'a>(library: &Library, branch: &'a Instruction) -> Option<&'a [Argument]> {
    let condition = &branch.arguments[condition::of_branch(library, branch)?];
    let Argument::Variant(variant) = condition[0] else { return None };
    let form = &library.operand_classes[library.variants[variant].class].name;
    let reads_registers = condition.iter().any(|argument| matches!(argument, Argument::Real(..)));
    let has_results = !library.instructions[branch.template()?].outputs.is_empty();
    (library.machine.predicate.as_ref() == Some(form) && !reads_registers && !has_results).then_some(condition)
}

/// `limit` is how many instructions may run in vain, on average.
fn plan(
    library: &Library,
    blocks: &Blocks,
    id: Block,
    predecessors: &SecondaryMap<Block, u32>,
    limit: f32,
) -> Option<Plan> {
    let block = &blocks[id];
    let ids = [block.successors[0], block.successors[1]];
    let arms = ids.map(|id| &blocks[id]);
    let next = |side: usize| (arms[side].exit() == Action::Jump).then(|| arms[side].successors[0]);
    // The cost of running an arm's instructions when their condition fails. A shared arm is copied, so it must be tiny.
    let waste = |side: usize| {
        let longest = if predecessors[ids[side]] == 1 { MAX_LENGTH } else { usize::from(arms[side].is_copyable()) };
        let length =
            if arms[side].body().len() <= longest { length(library, arms[side].body())? } else { return None };
        Some(length * block.probability(1 - side))
    };
    if let (Some(join), Some(first), Some(second)) = (next(0).filter(|&join| Some(join) == next(1)), waste(0), waste(1))
        && first + second <= limit + block.probability(0).min(block.probability(1))
    {
        return Some(Plan { arms: &[0, 1], next: join });
    }
    [&[0], &[1]].into_iter().find_map(|only: &'static [usize; 1]| {
        let (side, other) = (only[0], ids[1 - only[0]]);
        // A loop needs a branch back in any case, so a predicated return would only add to each turn.
        let leaves = arms[side].exit() == Action::Return && other > id;
        ((leaves || next(side) == Some(other)) && waste(side)? <= limit).then_some(Plan { arms: only, next: other })
    })
}

/// The number of machine instructions, if all can be predicated and leave the machine state alone.
fn length(library: &Library, instructions: &[Instruction]) -> Option<f32> {
    let machine = &library.machine;
    instructions.iter().try_fold(0.0, |length, instruction| {
        let Action::Plain(template) = instruction.action else { return None };
        let template = &library.instructions[template];
        let sets_state = template.outputs.iter().any(|output| machine.classes[output.class].bank.is_none());
        let possible = template.is_predicable && !instruction.predicated;
        let lines = template.size as f32 / machine.instruction_bytes.max(1) as f32;
        // A slow instruction may take its time even when it is skipped.
        let quick = template.cost <= MAX_LENGTH as u32 * COST_UNIT;
        (possible && quick && !sets_state && template.clobbered_state.is_empty()).then_some(length + lines)
    })
}

fn predicated(library: &Library, instruction: &Instruction, condition: &[Argument]) -> Instruction {
    let mut result = Instruction { predicated: true, ..instruction.clone() };
    if let Some(template) = instruction.template().map(|template| &library.instructions[template]) {
        let positions = condition::input_positions(library, template, &instruction.arguments, template.outputs.len());
        result.arguments.insert_many(positions[template.inputs.len()], condition.iter().cloned());
    }
    result
}
