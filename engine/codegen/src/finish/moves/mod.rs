//! Removes and moves the copies, spills and reloads that the allocator leaves. It decides each split of a value's
//! range alone, and does not see what the other pieces have done already.

mod liveness;
mod propagate;
mod sink;

use super::Blocks;
use super::registers::Registers;
use crate::Target;
use crate::code::{Access, Action, Argument, Instruction};
use rulec_dsl::Register;

pub fn improve(target: &Target, blocks: &mut Blocks) {
    let is_move = |instruction: &Instruction| matches!(instruction.action, Action::Copy | Action::Spill(_));
    if blocks.values().any(|block| block.instructions.iter().any(is_move)) {
        propagate::run(target, blocks);
        let mut liveness = liveness::Liveness::new(target, blocks);
        liveness.sweep(target, blocks);
        if sink::run(target, blocks, &mut liveness) {
            liveness.sweep(target, blocks);
        }
    }
}

/// Whether the argument at a position could be in any register, as far as constraints on it alone go.
fn is_free(instruction: &Instruction, position: usize) -> bool {
    let tied = |argument: &Argument| matches!(argument, Argument::Real(_, Access::WriteOver(input)) if usize::from(*input) == position);
    matches!(instruction.arguments[position], Argument::Real(_, Access::Read | Access::Write))
        && !instruction.arguments.iter().any(tied)
}

/// Whether an instruction may overwrite a register before it has read all of its inputs.
fn writes_early(target: &Target, instruction: &Instruction, register: Register) -> bool {
    let early = |argument: &Argument| matches!(*argument, Argument::Real(other, access) if other == register && access.is_write() && access != Access::Write);
    instruction.arguments.iter().any(early) || Registers::clobbered_by(target, instruction).contains(register)
}
