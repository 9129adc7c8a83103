//! Merges the equal ends of blocks that go to one place, that return, or whose last call never does.

use crate::code::Block;
use crate::code::MachineBlock;
use crate::code::{Blocks, Code};
use crate::debug::Snapshots;
use crate::instruction::Action;
use crate::instruction::Instruction;
use cranelift_entity::EntityRef;
use smallvec::{SmallVec, smallvec};

/// How often a further jump may run, for each run of the function, to save one instruction of code.
const JUMPS_PER_INSTRUCTION: f32 = 0.15;
/// The most different last instructions that are told apart among the blocks that go to one place.
const MAX_GROUPS: usize = 64;

type Group = SmallVec<[Block; 4]>;

pub fn run(code: &mut Code) {
    let allowance = if code.prefers_size { f32::INFINITY } else { JUMPS_PER_INSTRUCTION };
    merge(&mut code.blocks, &mut code.snapshots, allowance);
    super::flow::thread_jumps(code);
}

fn merge(blocks: &mut Blocks, snapshots: &mut Snapshots, allowance: f32) {
    // The blocks that jump to each block, then those that return, and last those whose last call never does.
    let mut pending = vec![Group::new(); blocks.len() + 2];
    // The frequency of the edge that would fall into each block if none of those did.
    let mut rivals = vec![0f32; blocks.len() + 2];
    for (id, block) in blocks.iter() {
        match block.exit() {
            Action::Jump => pending[block.successors[0].index()].push(id),
            Action::Return => pending[blocks.len()].push(id),
            Action::Unreachable if block.body().last().is_some_and(Instruction::is_call) => {
                pending[blocks.len() + 1].push(id)
            }
            _ => {
                for (side, to) in block.successors.iter().enumerate() {
                    rivals[to.index()] = rivals[to.index()].max(block.frequency * block.probability(side));
                }
            }
        }
    }
    let mut pending: Vec<_> = pending.into_iter().zip(rivals).filter(|(sources, _)| sources.len() > 1).collect();
    while let Some((sources, rival)) = pending.pop() {
        for mut group in by_last_instruction(blocks, &sources) {
            // The group is still in the order of the sources.
            let mut members = group.iter().peekable();
            let others = sources.iter().filter(|source| members.next_if_eq(source).is_none());
            let rival = others.take(MAX_GROUPS).map(|&other| blocks[other].frequency).fold(rival, f32::max);
            group.sort_by(|&first, &second| blocks[first].frequency.total_cmp(&blocks[second].frequency));
            if let Some(length) = worthwhile(blocks, &mut group, rival, allowance) {
                share(blocks, snapshots, &group, length);
                pending.push((group, 0.0));
            }
        }
    }
}

fn by_last_instruction(blocks: &Blocks, sources: &[Block]) -> SmallVec<[Group; 4]> {
    let mut groups = SmallVec::<[Group; 4]>::new();
    for &source in sources.iter().filter(|&&source| !blocks[source].body().is_empty()) {
        match groups.iter().position(|group| blocks[group[0]].body().last() == blocks[source].body().last()) {
            Some(position) => groups[position].push(source),
            None if groups.len() < MAX_GROUPS => groups.push(smallvec![source]),
            None => {}
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Drops the hottest blocks of a group until merging the rest pays, and gives the length of their common end.
fn worthwhile(blocks: &Blocks, group: &mut Group, rival: f32, allowance: f32) -> Option<usize> {
    let common = |&other: &Block| {
        let pairs = blocks[group[0]].body().iter().rev().zip(blocks[other].body().iter().rev());
        pairs.take_while(|(first, second)| first == second).count()
    };
    let (length, leaves) = (group.iter().map(common).min()?, blocks[group[0]].successors.is_empty());
    // Nothing is left of a block that is all common end, so its predecessors go straight to the shared one.
    let jumps_of = |block: Block| if blocks[block].body().len() == length { 0.0 } else { blocks[block].frequency };
    let mut total: f32 = group.iter().copied().map(jumps_of).sum();
    while let [_, .., hottest] = group[..] {
        // The hottest block falls into the shared end, which then competes for the place before the successor.
        let others = total - jumps_of(hottest);
        let (jumps, saved) = match leaves {
            true => (others, (length - 1) * (group.len() - 1)),
            false => (others.min(rival), length * (group.len() - 1)),
        };
        // A group that saves nothing yet may hold smaller ones that do, once they all jump to one block.
        if jumps <= allowance * (saved as f32).max(0.5) {
            return Some(length);
        }
        total = others;
        group.pop();
    }
    None
}

/// Moves the last instructions of some blocks to a new one.
fn share(blocks: &mut Blocks, snapshots: &mut Snapshots, group: &[Block], length: usize) {
    let (model, shared) = (&blocks[group[0]], blocks.next_key());
    let mut instructions = model.instructions[model.body().len() - length..].to_vec();
    group[1..].iter().for_each(|&other| snapshots.merge(&mut instructions, &blocks[other].instructions));
    let frequency = group.iter().map(|&block| blocks[block].frequency).sum();
    blocks.push(MachineBlock { labels: Vec::new(), frequency, ..model.with_instructions(instructions) });
    for &block in group {
        let block = &mut blocks[block];
        let jump = block.instructions[block.body().len() - length].jump_here();
        block.instructions.truncate(block.body().len() - length);
        block.instructions.push(jump);
        block.successors = [shared][..].into();
    }
}
