//! Simplifies control flow after allocation. A block that nothing reaches any more is left empty.

use crate::code::Block;
use crate::code::MachineBlock;
use crate::code::{Blocks, Code, Phase};
use crate::debug::Snapshots;
use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Instruction;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

/// The longest block that ends in an indirect jump and is copied in place of a jump to it.
const DISPATCH_LENGTH: usize = 8;
/// A bound on the edges that those copies add to one function.
const DISPATCH_EDGES: usize = 1 << 16;
/// A jump that runs less often than this is not worth any more code.
const RARE: f32 = 0.05;

/// How many edges lead to each block. Entering the function counts as one.
pub(super) fn count_predecessors(blocks: &Blocks) -> SecondaryMap<Block, u32> {
    let mut counts = SecondaryMap::with_capacity(blocks.len());
    counts.resize(blocks.len());
    counts[Block::new(0)] = 1;
    blocks.values().flat_map(|block| &block.successors).for_each(|&to| counts[to] += 1);
    counts
}

/// Removes the blocks that only jump, and those that return just as another does.
pub fn thread(code: &mut Code) {
    share_returns(&mut code.blocks, &mut code.snapshots);
    thread_jumps(code);
    code.phase = Phase::Threaded;
}

/// Lets each handler of an interpreter dispatch the next operation itself.
pub fn duplicate_dispatches(code: &mut Code) {
    if code.prefers_size {
        return;
    }
    let blocks = &mut code.blocks;
    let is_dispatch = |block: &MachineBlock| {
        matches!(block.exit(), Action::Indirect(_)) && block.body().len() <= DISPATCH_LENGTH && block.is_copyable()
    };
    let dispatches: Vec<bool> = blocks.values().map(is_dispatch).collect();
    let mut edges = 0;
    for id in blocks.keys() {
        let (block, &[to]) = (&blocks[id], &blocks[id].successors[..]) else { continue };
        if block.exit() == Action::Jump && dispatches[to.index()] && block.frequency >= RARE && edges < DISPATCH_EDGES {
            edges += blocks[to].successors.len();
            append_copy(blocks, id, to);
        }
    }
    if edges > 0 {
        clear_unreachable(blocks);
    }
}

/// Replaces the jump that ends a block by a copy of its destination.
fn append_copy(blocks: &mut Blocks, id: Block, to: Block) {
    let copy = blocks[to].with_instructions(blocks[to].instructions.clone());
    blocks[to].frequency = (copy.frequency - blocks[id].frequency).max(0.0);
    append(&mut blocks[id], copy);
}

/// Replaces the instruction that ends a block by another block.
pub(super) fn append(block: &mut MachineBlock, tail: MachineBlock) {
    block.instructions.pop();
    block.instructions.extend(tail.instructions);
    (block.successors, block.probabilities, block.table) = (tail.successors, tail.probabilities, tail.table);
}

/// Makes returning blocks that came out the same into jumps to the last of them, which threading then removes.
fn share_returns(blocks: &mut Blocks, snapshots: &mut Snapshots) {
    let mut known = FxHashMap::<Vec<Argument>, Block>::default();
    for id in blocks.keys().skip(1).rev() {
        let block = &blocks[id];
        if block.exit() != Action::Return {
            continue;
        }
        let key = block.instructions.iter().flat_map(|instruction| &instruction.arguments).cloned().collect();
        let first = *known.entry(key).or_insert(id);
        if first != id && blocks[first].instructions == block.instructions {
            blocks[first].frequency += blocks[id].frequency;
            let dropped = std::mem::replace(&mut blocks[id].instructions, vec![Instruction::new(Action::Jump, [])]);
            snapshots.merge(&mut blocks[first].instructions, &dropped);
            blocks[id].successors.push(first);
        }
    }
}

/// Points each edge past the blocks that only jump.
pub(super) fn thread_jumps(code: &mut Code) {
    let (blocks, may_share_labels) = (&mut code.blocks, !code.compares_labels);
    let only_jumps = |block: &MachineBlock| {
        block.exit() == Action::Jump && block.body().is_empty() && (may_share_labels || block.labels.is_empty())
    };
    let mut destinations: Vec<Option<Block>> = vec![None; blocks.len()];
    let mut path = Vec::new();
    for start in blocks.keys() {
        let mut current = start;
        // Marking the path first ends a cycle of such blocks where it closes.
        while destinations[current.index()].is_none() {
            destinations[current.index()] = Some(current);
            if only_jumps(&blocks[current]) {
                path.push(current);
                current = blocks[current].successors[0];
            }
        }
        let end = destinations[current.index()].unwrap_or(current);
        for skipped in path.drain(..).filter(|&skipped| skipped != end) {
            destinations[skipped.index()] = Some(end);
            let labels = std::mem::take(&mut blocks[skipped].labels);
            blocks[end].labels.extend(labels);
        }
    }
    for to in blocks.values_mut().flat_map(|block| &mut block.successors) {
        *to = destinations[to.index()].unwrap_or(*to);
    }
    clear_unreachable(blocks);
}

fn clear_unreachable(blocks: &mut Blocks) {
    let mut reached = vec![false; blocks.len()];
    let labelled = blocks.iter().filter(|(_, block)| !block.labels.is_empty()).map(|(id, _)| id);
    let mut pending: Vec<Block> = labelled.chain([Block::new(0)]).collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id.index()], true) {
            pending.extend(&blocks[id].successors);
        }
    }
    for (block, _) in blocks.values_mut().zip(reached).filter(|(_, reached)| !reached) {
        *block = MachineBlock::default();
    }
}
