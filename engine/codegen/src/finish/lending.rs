//! Moves the border between two banks whose registers overlap. The allocator knows nothing of overlaps, so in each
//! function either a wide register is in use, or the narrow ones that it is made of.

use super::registers::Registers;
use super::spill::Plan;
use crate::Target;
use crate::code::{Access, Argument, Code};

/// How many registers a lending bank keeps: first enough for most code, and then for one instruction.
const KEPT: [u32; 2] = [8, 4];

/// The registers that are set aside unless a function borrows.
pub fn unlent(target: &Target) -> Registers {
    target.overlaps().map(|overlap| overlap.whole).collect()
}

/// The parts of the wide registers among some registers, in place of those.
pub fn as_parts(target: &Target, registers: Registers) -> Registers {
    let used = target.overlaps().filter(|overlap| registers.contains(overlap.whole));
    (registers - unlent(target)) | used.flat_map(|overlap| overlap.parts.iter().copied()).collect()
}

/// The registers to set aside so that the wide bank spills less, and the narrow one no more, and the plan for those.
pub fn choose(target: &Target, code: &Code, plan: impl Fn(Registers) -> Option<Plan>) -> (Registers, Option<Plan>) {
    let spilled = |plan: &Option<Plan>| plan.as_ref().map_or([0; 3], |plan| plan.displaced_by_bank(code));
    let mut chosen = (unlent(target), plan(unlent(target)));
    let Some(first) = target.overlaps().next() else { return chosen };
    let (wide, narrow) = (usize::from(first.whole.bank), usize::from(first.parts[0].bank));
    let mut now = spilled(&chosen.1);
    if now[wide] == 0 {
        return chosen;
    }
    let (pinned, is_idle) = (pinned(target, code), code.banks.values().all(|bank| *bank != Some(narrow as u8)));
    for kept in if is_idle { &[0][..] } else { &KEPT } {
        let mut aside = unlent(target);
        for overlap in target.overlaps() {
            let parts: Registers = overlap.parts.iter().copied().collect();
            let left = (Registers::allocatable(target) - aside - parts).0[narrow].count_ones();
            if (parts & pinned).is_empty() && left >= *kept {
                aside = (aside - overlap.whole.into()) | parts;
            }
        }
        let trial = plan(aside);
        let then = spilled(&trial);
        if then[narrow] > now[narrow] && then[wide] + then[narrow] >= now[wide] + now[narrow] {
            break;
        }
        (chosen, now) = ((aside, trial), then);
        if now[wide] == 0 {
            break;
        }
    }
    chosen
}

/// The registers that some instruction names, or overwrites without overwriting the wide register around them.
fn pinned(target: &Target, code: &Code) -> Registers {
    let mut pinned = Registers::default();
    for instruction in code.blocks.values().flat_map(|block| &block.instructions) {
        let named = instruction.arguments.iter().filter_map(|argument| match *argument {
            Argument::Real(register, _)
            | Argument::Virtual(_, Access::ReadFrom(register) | Access::WriteTo(register)) => Some(register),
            _ => None,
        });
        let clobbered = Registers::clobbered_by(target, instruction);
        pinned |= named.collect::<Registers>() | (clobbered - as_parts(target, clobbered & unlent(target)));
    }
    pinned
}
