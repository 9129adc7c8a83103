//! Moves an instruction past a branch, when only one side uses its result.

use super::super::Blocks;
use super::super::registers::Registers;
use super::liveness::Liveness;
use crate::Target;
use crate::code::{Action, Argument, Instruction};
use rulec_dsl::Ordering;
use smallvec::SmallVec;

/// How many instructions before a branch are considered.
const WINDOW: usize = 32;
/// An edge that gains its first instruction may gain a jump too, so it must be less likely than this.
const UNLIKELY: f32 = 0.4;

/// Each successor of a branch must have no other predecessor. Tells whether a copy moved.
pub fn run(target: &Target, blocks: &mut Blocks, liveness: &mut Liveness) -> bool {
    let mut moved_copy = false;
    for id in blocks.keys() {
        let (Action::Branch(_), &[first, second]) = (blocks[id].exit(), &blocks[id].successors[..]) else { continue };
        let open = [0, 1].map(|side| {
            let successor = &blocks[[first, second][side]];
            successor.exit() != Action::Jump || !successor.body().is_empty() || blocks[id].probability(side) < UNLIKELY
        });
        // What the instructions that stay behind do, from the current one to the branch.
        let (mut read, mut written) = (Registers::default(), Registers::default());
        let mut slots = SmallVec::<[u32; 8]>::new();
        for position in (0..blocks[id].instructions.len()).rev().take(WINDOW) {
            let instruction = &blocks[id].instructions[position];
            let (reads, writes) = (Registers::read_by(instruction), Registers::written_by(target, instruction));
            let slot = match instruction.action {
                Action::Spill(slot) | Action::Reload(slot) => Some(slot),
                _ => None,
            };
            let passes = (writes & (read | written)).is_empty()
                && (reads & written).is_empty()
                && slot.is_none_or(|slot| !slots.contains(&slot))
                && is_movable(target, instruction);
            let destination =
                match passes.then(|| [first, second].map(|to| liveness.entries[to].needs(target, instruction))) {
                    Some([true, false]) if open[0] => first,
                    Some([false, true]) if open[1] => second,
                    _ => {
                        (read, written) = (read | reads, written | writes);
                        slots.extend(slot);
                        continue;
                    }
                };
            liveness.entries[destination].step(target, instruction);
            let instruction = blocks[id].instructions.remove(position);
            moved_copy |= instruction.action == Action::Copy;
            blocks[destination].instructions.insert(0, instruction);
        }
    }
    moved_copy
}

fn is_movable(target: &Target, instruction: &Instruction) -> bool {
    match instruction.action {
        // A copy that must stay reads a reserved register, which any call may change.
        Action::Copy | Action::Spill(_) | Action::Reload(_) => !instruction.keep,
        Action::Plain(template) => {
            let template = &target.rules.library.instructions[template];
            let touches_state = instruction.arguments.iter().any(|argument| matches!(argument, Argument::Virtual(..)));
            template.ordering == Ordering::Pure
                && template.clobbered_state.is_empty()
                && !instruction.keep
                && !touches_state
        }
        _ => false,
    }
}
