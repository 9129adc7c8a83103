//! Shrink-wrapping: the frame is set up only on the paths that need it. No edge may be critical.

use crate::code::Block;
use crate::code::Blocks;
use crate::instruction::Action;
use crate::instruction::Instruction;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_target::Target;

/// The most copies of the prologue that one function gets.
const MAX_PROLOGUES: usize = 4;
/// The share of calls that must avoid the frame to pay for a further copy of the prologue.
const MIN_SAVING: f32 = 0.05;

/// The blocks that run with the frame in place: those that need it, and all that they lead to.
pub fn framed_blocks(target: &Target, blocks: &Blocks, everywhere: bool) -> SecondaryMap<Block, bool> {
    let all = SecondaryMap::with_default(true);
    if everywhere {
        return all;
    }
    let file = &target.registers;
    let guarded = file.callee_saved | target.link_units() | file.units(target.stack_pointer);
    let needs_frame = |instruction: &Instruction| {
        let touched = instruction.units_read(file) | instruction.units_written(target);
        matches!(instruction.action, Action::Spill(_) | Action::Reload(_) | Action::Call { .. })
            || touched.meets(guarded)
    };
    let mut framed = SecondaryMap::<Block, bool>::new();
    let mut pending = Vec::new();
    for (id, block) in blocks.iter() {
        if !framed[id] && block.instructions.iter().any(needs_frame) {
            pending.push(id);
        }
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut framed[next], true) {
                pending.extend(&blocks[next].successors);
            }
        }
    }
    // Setting up early costs nothing where every way on does so, and needs fewer copies.
    for (id, block) in blocks.iter().rev() {
        framed[id] |= !block.successors.is_empty() && block.successors.iter().all(|&to| framed[to]);
    }
    let outside = || blocks.iter().filter(|&(id, _)| !framed[id]).map(|(_, block)| block);
    let prologues = outside().flat_map(|block| &block.successors).filter(|&&to| framed[to]).count();
    let saving: f32 = outside().filter(|block| block.exit() == Action::Return).map(|block| block.frequency).sum();
    let pays = prologues <= MAX_PROLOGUES && saving > MIN_SAVING * prologues.saturating_sub(1) as f32;
    if pays && !framed[Block::new(0)] { framed } else { all }
}

/// Puts the prologue on each edge that enters the framed blocks.
pub fn insert_prologue(blocks: &mut Blocks, framed: &SecondaryMap<Block, bool>, prologue: &[Instruction]) {
    let entry = Block::new(0);
    if framed[entry] {
        blocks[entry].instructions.splice(..0, prologue.iter().cloned());
        return;
    }
    for id in blocks.keys().filter(|&id| !framed[id]) {
        for to in blocks[id].successors.clone().into_iter().filter(|&to| framed[to]) {
            let (block, position) = match blocks[id].exit() {
                Action::Jump => (id, blocks[id].body().len()),
                _ => (to, 0),
            };
            blocks[block].instructions.splice(position..position, prologue.iter().cloned());
        }
    }
}
