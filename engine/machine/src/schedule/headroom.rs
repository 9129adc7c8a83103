//! Keeps some registers from the spiller, for the scheduler.
//!
//! The spiller fills every register, and the scheduler adds no spill. A long stretch of slow instructions, such as a hash on
//! vectors, would then have no room to start one result while it waits for another. A few more reloads cost less than that.

use crate::code::Code;
use rulec_target::{Target, Units};

/// The fewest slow instructions in one block that are worth a spill.
const MANY: u32 = 64;
/// An instruction is slow if its result takes so many cycles.
const SLOW: u8 = 4;
/// One register in so many is kept.
const SHARE: u32 = 8;

pub(crate) fn headroom(target: &Target, code: &Code) -> Units {
    let (file, mut kept) = (&target.registers, Units::NONE);
    let Some(pipeline) = target.pipeline.as_ref().filter(|_| !code.keeps_order && !code.prefers_size) else {
        return kept;
    };
    for block in code.blocks.values().filter(|block| block.instructions.len() > MANY as usize) {
        // For each bank, how many results it gets, and how many of those are slow.
        let mut counts = vec![(0, 0); file.banks.len()];
        for instruction in &block.instructions {
            let latency = instruction.template().map_or(0, |id| pipeline.timings[id].latency);
            for bank in instruction.writes().filter_map(|value| code.banks[value]) {
                let (all, slow) = &mut counts[usize::from(bank)];
                (*all, *slow) = (*all + 1, *slow + u32::from(latency >= SLOW));
            }
        }
        for (bank, _) in (0..).zip(counts).filter(|&(_, (all, slow))| slow >= MANY && 2 * slow > all) {
            let all = file.bank(bank).allocatable;
            let last =
                (0..u64::BITS).rev().filter(|index| all >> index & 1 == 1).take((all.count_ones() / SHARE) as usize);
            kept |= file.units_of(bank, last.map(|index| 1 << index).sum());
        }
    }
    kept
}
