//! Orders the blocks so that few jumps run, and adds the jumps that remain.

use crate::code::Block;
use crate::code::{Blocks, Code, Phase, Placed};
use crate::condition;
use crate::instruction::Action;
use crate::request::Context;
use crate::request::Request;
use cranelift_entity::EntityRef;
use rulec_target::Error;

/// What it is worth that a branch is not taken, against saving one instruction.
const FALL_THROUGH: f32 = 0.02;
/// A branch has two chances to do without a jump, so one of its edges is worth less than a jump that runs as often.
const ONE_OF_TWO: f32 = 0.75;
/// Blocks that run less often than this go to the end of the function.
const COLD: f32 = 0.01;

pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let order = order(&code.blocks);
    (code.placed, code.phase) = (add_jumps(code, &order, context)?, Phase::Placed);
    if context.target.assembly.loop_alignment > 1 && !code.prefers_size && !code.keeps_order {
        super::align::mark_loops(&code.blocks, &mut code.placed);
    }
    Ok(())
}

/// Joins blocks into chains along the edges that save most. A branch needs no jump if either of its successors follows
/// it, so its edges are worth only as much as the rarer one. A loop is therefore cut at a branch, not at a jump.
fn order(blocks: &Blocks) -> Vec<Block> {
    let mut edges = Vec::with_capacity(2 * blocks.len());
    for (from, block) in blocks.iter() {
        match block.exit() {
            Action::Jump => edges.push((block.frequency, from, block.successors[0])),
            action if action.handler().is_some() => edges.push((block.frequency, from, block.successors[1])),
            Action::Branch(_) => {
                let rarer = ONE_OF_TWO * block.probability(0).min(block.probability(1));
                for (side, &to) in block.successors.iter().enumerate() {
                    let worth = if to <= from { rarer / 2.0 } else { rarer + FALL_THROUGH * block.probability(side) };
                    edges.push((block.frequency * worth, from, to));
                }
            }
            _ => {}
        }
    }
    edges.sort_by(|first, second| second.0.total_cmp(&first.0));

    let mut next: Vec<Option<Block>> = vec![None; blocks.len()];
    let mut is_head = vec![true; blocks.len()];
    // For the first and the last block of each chain, the other one.
    let mut other_end: Vec<Block> = blocks.keys().collect();
    for (_, from, to) in edges {
        let (head, tail) = (other_end[from.index()], other_end[to.index()]);
        if next[from.index()].is_none() && is_head[to.index()] && head != to && to.index() != 0 {
            (next[from.index()], is_head[to.index()]) = (Some(to), false);
            (other_end[head.index()], other_end[tail.index()]) = (tail, head);
        }
    }
    let chain = |head: Block| std::iter::successors(Some(head), |block| next[block.index()]);
    let heads = blocks.keys().filter(|&head| is_head[head.index()] && !blocks[head].instructions.is_empty());
    let (cold, warm): (Vec<Block>, Vec<Block>) =
        heads.partition(|&head| head.index() != 0 && chain(head).all(|block| blocks[block].frequency < COLD));
    warm.into_iter().chain(cold).flat_map(chain).collect()
}

/// Inverts branches where that helps, and adds a jump wherever control does not go on to the next block.
fn add_jumps(code: &mut Code, order: &[Block], context: &mut Context) -> Result<Vec<Placed>, Error> {
    let (target, library) = (context.target, &context.target.rules.library);
    let mut placed = Vec::with_capacity(order.len());
    for (position, &id) in order.iter().enumerate() {
        let (block, next) = (&mut code.blocks[id], order.get(position + 1).copied());
        if matches!(block.exit(), Action::Branch(_))
            && next != Some(block.successors[1])
            && (next == Some(block.successors[0]) || block.probability(1) > block.probability(0))
            && let Some(branch) = block.instructions.last_mut()
            && let Some(condition) = condition::of_branch(library, branch)
        {
            condition::invert(target, context.evaluator, &mut branch.arguments[condition])?;
            block.successors.swap(0, 1);
        }
        let onward = block.successors.last().filter(|_| block.exit().falls_through());
        let jump = match onward {
            Some(&to) if Some(to) != next || code.compares_labels && !block.labels.is_empty() => {
                let jump = context.requests.required(Request::Jump)?;
                if jump.uses_scratch {
                    return Err(Error::new("the rule that lowers `jump` must not need a register"));
                }
                Some((jump.instructions.clone(), to))
            }
            _ => None,
        };
        placed.push(Placed::new(id, jump));
    }
    Ok(placed)
}
