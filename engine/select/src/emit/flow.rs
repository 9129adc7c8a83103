//! The blocks of the machine code: split edges, and estimates of how often each block runs.

use crate::skeleton::{Block, BlockData, Edge, Exit, Skeleton};
use cranelift_entity::{EntityRef, PrimaryMap};
use rulec_machine::MachineBlock;
use rulec_machine::analysis::Flow;
use smallvec::smallvec;

/// How many times a loop is taken to run each time it is entered.
const TRIPS: f32 = 16.0;
/// The weight of an edge that leads to a block that never ends, against an ordinary one.
const DOOMED: f32 = 1e-4;

/// Gives a block of its own to every edge that needs a place for moves, or an address of its own.
pub fn split_edges(skeleton: &mut Skeleton) {
    let is_compared = |edge: &Edge| skeleton.compares_labels && edge.label.is_some();
    let mut incoming = vec![0u32; skeleton.blocks.len()];
    skeleton.blocks.values().flat_map(|block| &block.edges).for_each(|edge| incoming[edge.target.index()] += 1);
    for block in skeleton.blocks.keys().collect::<Vec<_>>() {
        if matches!(skeleton.blocks[block].exit, Exit::Jump) && !skeleton.blocks[block].edges.iter().any(is_compared) {
            continue;
        }
        for index in 0..skeleton.blocks[block].edges.len() {
            let middle = skeleton.blocks.next_key();
            let edge = &mut skeleton.blocks[block].edges[index];
            if incoming[edge.target.index()] > 1 || !edge.arguments.is_empty() || is_compared(edge) {
                let (target, arguments) =
                    (std::mem::replace(&mut edge.target, middle), std::mem::take(&mut edge.arguments));
                let edges = smallvec![Edge { target, arguments, weight: 0, label: None }];
                skeleton.blocks.push(BlockData { exit: Exit::Jump, edges, ..BlockData::default() });
            }
        }
    }
}

/// The machine blocks, still without instructions.
pub fn blocks(flow: &Flow, skeleton: &mut Skeleton) -> PrimaryMap<Block, MachineBlock> {
    let mut blocks: PrimaryMap<Block, MachineBlock> =
        skeleton.blocks.values().map(|_| MachineBlock::default()).collect();
    let doomed = doomed(flow, skeleton);
    blocks[Block::new(0)].frequency = 1.0;
    for &index in flow.cfg.reverse_postorder() {
        let (block, inner) = (Block::from_u32(index), flow.loops.loop_of(index));
        let data = &mut skeleton.blocks[block];
        if inner.is_some_and(|inner| flow.loops.header(inner) == index) {
            blocks[block].frequency = (blocks[block].frequency * TRIPS).min(1e30);
        }
        let measured = data.edges.iter().any(|edge| edge.weight > 0);
        let weight = |edge: &Edge| match inner {
            _ if measured => edge.weight.max(1) as f32,
            _ if doomed[edge.target.index()] => DOOMED,
            Some(inner) if !flow.loops.contains(inner, edge.target.as_u32()) => 1.0 / (TRIPS - 1.0),
            _ => 1.0,
        };
        let total: f32 = data.edges.iter().map(weight).sum();
        for edge in &mut data.edges {
            let probability = weight(edge) / total;
            if !flow.dominators.dominates(edge.target.as_u32(), index) {
                blocks[edge.target].frequency += (blocks[block].frequency * probability).max(1e-30);
            }
            blocks[edge.target].labels.extend(edge.label.take().map(String::from));
            blocks[block].successors.push(edge.target);
            blocks[block].probabilities.push(probability);
        }
        if let Exit::Indirect { table, .. } = &mut data.exit {
            blocks[block].table = table.take();
        }
    }
    blocks
}

/// The blocks from which every path ends in `unreachable`, as after a call that reports an error.
fn doomed(flow: &Flow, skeleton: &Skeleton) -> Vec<bool> {
    let mut doomed = vec![false; skeleton.blocks.len()];
    for &index in flow.cfg.reverse_postorder().iter().rev() {
        let block = &skeleton.blocks[Block::from_u32(index)];
        doomed[index as usize] =
            !matches!(block.exit, Exit::Return(_)) && block.edges.iter().all(|edge| doomed[edge.target.index()]);
    }
    doomed
}
