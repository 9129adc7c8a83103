//! Chooses the loops that start at an aligned address, so that a processor fetches each in as few pieces as it can.
//!
//! Padding costs space, and time whenever control falls into it. So it goes only to an innermost loop that is not rare and
//! calls nothing, before whichever of its blocks is placed first.

use crate::analysis::Flow;
use crate::code::{Block, Blocks, MachineBlock, Placed};
use crate::instruction::Instruction;
use rustc_hash::FxHashSet;

/// Whether a block is expected to run more often than its function.
fn is_frequent(block: &MachineBlock) -> bool {
    block.frequency > 1.0
}

pub(super) fn mark_loops(blocks: &Blocks, placed: &mut [Placed]) {
    if !blocks.values().any(is_frequent) {
        return;
    }
    let Flow { loops, .. } = Flow::of(blocks);
    let calling = blocks.iter().filter(|(_, block)| block.instructions.iter().any(Instruction::is_call));
    let calling = calling.filter_map(|(id, _)| loops.loop_of(id.as_u32()));
    let outer = loops.iter().filter_map(|own| loops.parent(own));
    let rare = loops.iter().filter(|&own| !is_frequent(&blocks[Block::from_u32(loops.header(own))]));
    let mut settled: FxHashSet<_> = calling.chain(outer).chain(rare).collect();
    for own in placed {
        own.is_aligned = loops.loop_of(own.block.as_u32()).is_some_and(|around| settled.insert(around));
    }
}
