//! Terminators: branches with their weights, short circuits and computed gotos.
//!
//! A condition that is an `and` or an `or` with no other user is not computed. `br (a and b), yes, no` becomes
//! `br a, next, no` and then `next: br b, yes, no`, and the weights are shared out between the two.

use super::Successors;
use crate::builder::{Builder, edge_to};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::value;
use crate::skeleton::Edge;
use crate::vocabulary::Intrinsic;
use rulec_ir::{self as ir, BinaryOperator, ConstantKind, IntPredicate, Kind};
use smallvec::SmallVec;

/// The most operators of one condition that become branches.
const LARGEST_SHORT_CIRCUIT: usize = 16;

/// How much likelier the outcome is that `llvm.expect` names.
pub(super) const EXPECTED_WEIGHT: u64 = 2000;

/// The logical operators of a block's condition that become branches, and are never computed as values.
pub(crate) type ShortCircuits = SmallVec<[ir::Instruction; 4]>;

enum Logic {
    And,
    Or,
}

pub(super) fn weighted(edge: &Edge, weight: u64) -> Edge {
    let weight = weight.try_into().unwrap_or(u32::MAX);
    Edge { target: edge.target, arguments: edge.arguments.clone(), weight, label: None }
}

fn as_logic(input: &Input, instruction: ir::Instruction) -> Option<(Logic, ir::Value, ir::Value)> {
    let data = &input.function[instruction];
    match (data.kind, &*data.operands) {
        (Kind::Binary(BinaryOperator::And), &[first, second]) => Some((Logic::And, first, second)),
        (Kind::Binary(BinaryOperator::Or), &[first, second]) => Some((Logic::Or, first, second)),
        (Kind::Select, &[first, second, other]) if input.literal(other) == Some(0) => Some((Logic::And, first, second)),
        (Kind::Select, &[first, other, second]) if input.literal(other) == Some(1) => Some((Logic::Or, first, second)),
        _ => None,
    }
}

pub(crate) fn short_circuits(input: &Input, block: ir::Block) -> ShortCircuits {
    let mut found = ShortCircuits::new();
    let terminator = input.function.terminator(block).map(|last| &input.function[last]);
    let Some(branch) = terminator.filter(|last| last.kind == Kind::CondBr) else { return found };
    let mut conditions = SmallVec::<[ir::Value; 4]>::from_slice(&branch.operands);
    while let Some(condition) = conditions.pop().filter(|_| found.len() < LARGEST_SHORT_CIRCUIT) {
        if let Some(operator) = condition.as_instruction().filter(|&operator| input.uses[operator] == 1)
            && let Some((_, first, second)) = as_logic(input, operator)
            && input.function[block].instructions.iter().rev().any(|&placed| placed == operator)
        {
            found.push(operator);
            conditions.extend([second, first]);
        }
    }
    found
}

/// The weight of each successor, none of them zero, if the input gives them.
pub(super) fn profile(input: &Input, terminator: &ir::InstructionData) -> Option<Vec<u64>> {
    let mut weights = input.pools.branch_weights(terminator.attachments)?;
    // The room that this leaves lets weights be added up.
    let divisor = (weights.iter().max()? >> 20) + 1;
    weights.iter_mut().for_each(|weight| *weight = (*weight / divisor).max(1));
    (weights.len() == terminator.blocks.len()).then_some(weights)
}

/// The value that `llvm.expect` predicts for an integer, or for a test of its equality with a constant.
pub(super) fn expected_value(input: &Input, value: ir::Value) -> Option<u64> {
    let predicted = |value: ir::Value| {
        let call = &input.function[value.as_instruction()?];
        let Intrinsic::Expect = input.called_intrinsic(call)? else { return None };
        let chance = call.operands.get(3).and_then(|chance| match input.pools[chance.as_constant()?].kind {
            ConstantKind::Float(bits) => Some(f64::from_bits(bits as u64)),
            _ => None,
        });
        input.literal(*call.operands.get(2)?).filter(|_| chance.is_none_or(|chance| chance > 0.5))
    };
    let data = &input.function[value.as_instruction()?];
    match data.kind {
        Kind::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) => {
            let equal = predicted(data.operands[0])? == input.literal(data.operands[1])?;
            Some((equal == (predicate == IntPredicate::Eq)).into())
        }
        _ => predicted(value),
    }
}

pub(crate) fn conditional_branch(
    builder: &mut Builder,
    successors: &mut Successors,
    data: &ir::InstructionData,
    branching: &ShortCircuits,
) -> Result {
    let condition = data.operands[0];
    let weights = match (profile(builder.input, data), expected_value(builder.input, condition)) {
        (Some(weights), _) => [weights[0], weights[1]],
        (None, Some(0)) => [1, EXPECTED_WEIGHT],
        (None, Some(_)) => [EXPECTED_WEIGHT, 1],
        (None, None) => [0, 0],
    };
    let if_true = successors.conditional_edge(builder, data.blocks[0])?;
    let if_false = successors.conditional_edge(builder, data.blocks[1])?;
    branch_on(builder, condition, [&if_true, &if_false], weights, branching)
}

fn branch_on(
    builder: &mut Builder,
    condition: ir::Value,
    [if_true, if_false]: [&Edge; 2],
    [yes, no]: [u64; 2],
    branching: &ShortCircuits,
) -> Result {
    let operator = condition.as_instruction().filter(|operator| branching.contains(operator));
    let Some((logic, first, second)) = operator.and_then(|operator| as_logic(builder.input, operator)) else {
        let condition = value::scalar(builder, condition)?;
        builder.branch(condition, weighted(if_true, yes), weighted(if_false, no));
        return Ok(());
    };
    // Each operand is taken to decide half of the cases that one can decide alone.
    let undecided = edge_to(builder.blocks.create());
    let (edges, first_weights, second_weights) = match logic {
        Logic::And => ([&undecided, if_false], [yes + no.div_ceil(2), no.div_ceil(2)], [yes, no.div_ceil(2)]),
        Logic::Or => ([if_true, &undecided], [yes.div_ceil(2), no + yes.div_ceil(2)], [yes.div_ceil(2), no]),
    };
    branch_on(builder, first, edges, first_weights, branching)?;
    builder.blocks.begin(undecided.target);
    branch_on(builder, second, [if_true, if_false], second_weights, branching)
}

/// The address of a block belongs to the edge from the first jump that lists it, because the edges of later jumps
/// need moves of their own. Those find the block by comparing addresses.
pub(crate) fn computed_goto(builder: &mut Builder, successors: &mut Successors, data: &ir::InstructionData) -> Result {
    let input = builder.input;
    let address = value::scalar(builder, data.operands[0])?;
    let mut targets: Vec<_> = data.blocks.iter().copied().filter(|&to| input.function[to].address_taken).collect();
    targets.sort_unstable();
    targets.dedup();
    let mut edges = Vec::new();
    for to in targets {
        let edge = successors.conditional_edge(builder, to)?;
        if std::mem::replace(&mut builder.blocks.labelled[to], true) {
            builder.blocks.compares_labels = true;
            let (candidate, next) = (builder.block_address(input.function.global, to), builder.blocks.create());
            let found = builder.compare(IntPredicate::Eq, address, candidate);
            builder.branch(found, edge, edge_to(next));
            builder.blocks.begin(next);
        } else {
            edges.push(Edge { label: Some(input.context.block_label(input.function.global, to).into()), ..edge });
        }
    }
    if !edges.is_empty() {
        builder.jump_indirectly(address, None, edges.into());
    }
    Ok(())
}
