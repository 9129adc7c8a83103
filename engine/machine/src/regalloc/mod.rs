//! Gives each value a register, in SSA form, after [spilling](crate::spill) has made the values fit.
//!
//! 1. The live range of each value is cut into [pieces](ranges), one for each block that is not a passage.
//! 2. Values that a phi or a tie connects, and that are never live together, [coalesce] into a bundle.
//! 3. Each bundle is [coloured](colour): it is promised a register that is free throughout, or else split between
//!    several along its coldest edges. A piece for which no register is free gets no colour.
//! 4. One [walk] in dominance order assigns the registers. It follows the colours where it can. Where an instruction has
//!    fixed registers, ties, lists or clobbers, or where something is in the way, it [solves](solve) for the fewest moves.
//! 5. On the edges into joins, [parallel moves](parallel) bring each value to where the join expects it.
//!
//! Only the last two steps decide whether the code is right. The colours are advice, and the walk copes with any: if
//! fragmentation leaves a value no register at all, it stores that value.
//!
//! ```text
//! v0, v1 = define r0, r1     v0 lives across the call, so it is coloured r4. v1 and v2 are fixed to r0 and coloured r0.
//! v2 = call f, v1 in r0      The walk finds r0 and r1 clobbered, and solves: r4 <- r0 and r0 <- r1, in that order.
//! v3 = add v2, v0            It reads r0 and r4, and writes r0, the colour that the return asked for.
//! return v3 in r0
//! ```

mod coalesce;
mod colour;
mod parallel;
mod points;
mod preference;
mod ranges;
pub mod sink;
mod slots;
mod solve;
mod state;
mod walk;

use crate::code::{Code, Phase};
use crate::constraints::Machine;
use crate::operands::Operands;
use rulec_target::{Error, Units};
use smallvec::SmallVec;

/// Leaves the code over real registers, none of which has a `reserved` unit. Machine state keeps a virtual register.
pub(crate) fn run(machine: &impl Machine, code: &mut Code, reserved: Units) -> Result<(), Error> {
    let (liveness, operands) = (code.liveness(), Operands::take(machine, code, reserved)?);
    let ranges = ranges::Ranges::new(code, &liveness, &operands);
    let bundles = coalesce::Bundles::new(code, &ranges);
    let mut preference = preference::Preference::new(machine, reserved);
    let colours = colour::run(code, &liveness, &operands, &ranges, &bundles, &mut preference);
    let mut frame = code.frame;
    let slots = slots::assign(machine.registers(), code, &ranges, &bundles, &mut frame);
    let advice = state::Advice { ranges: &ranges, colours: &colours, preference: &preference };
    let mut bodies: Vec<_> = code.blocks.values_mut().map(|block| std::mem::take(&mut block.instructions)).collect();
    walk::run(machine, (code, &mut bodies), (&liveness, &operands), advice, &slots, &mut frame)?;
    for (block, instructions) in code.blocks.values_mut().zip(bodies) {
        (block.instructions, block.parameters, block.arguments) = (instructions, SmallVec::new(), SmallVec::new());
    }
    code.frame = frame;
    code.phase = Phase::Allocated;
    Ok(())
}
