//! Chooses the loops that start at an aligned address, so that a processor fetches each in as few pieces as it can.
//!
//! A loop here is a run of placed blocks whose last leads back to its first. Padding costs space, and time whenever control
//! falls into it. So it goes only to an innermost loop that is not rare and calls nothing.

use crate::code::{Blocks, Placed};
use crate::instruction::Instruction;
use cranelift_entity::SecondaryMap;

/// A loop must be expected to repeat more often than this for each run of the function.
const LEAST_FREQUENCY: f32 = 1.0;

pub(super) fn mark_loops(blocks: &Blocks, placed: &mut [Placed]) {
    let mut positions = SecondaryMap::with_default(usize::MAX);
    // A run that starts before this position holds a loop or a call.
    let mut earliest = 0;
    for position in 0..placed.len() {
        let block = &blocks[placed[position].block];
        positions[placed[position].block] = position;
        if block.instructions.iter().any(Instruction::is_call) {
            earliest = position + 1;
        }
        let is_frequent = |side: usize| block.frequency * block.probability(side) > LEAST_FREQUENCY;
        let frequent = block.successors.iter().enumerate().filter(|&(side, _)| is_frequent(side));
        let starts = frequent.map(|(_, &to)| positions[to]).filter(|start| (earliest..=position).contains(start));
        if let Some(start) = starts.max() {
            placed[start].is_aligned = true;
            earliest = position + 1;
        }
    }
}
