//! Moves an allocated instruction past a branch, when only one side uses its result. Above all that takes the copies of
//! arguments into callee-saved registers off the paths that return early, so that those need no frame.

use crate::analysis::RealLiveness;
use crate::code::{Blocks, Code};
use crate::edits::Edits;
use crate::instruction::{Action, Instruction};
use rulec_dsl::Ordering;
use rulec_target::{Target, Units};
use smallvec::SmallVec;

/// How many instructions before a branch are considered.
const WINDOW: usize = 32;
/// An edge that gains its first instruction may gain a jump too, so it must be less likely than this.
const UNLIKELY: f32 = 0.4;

pub fn run(target: &Target, code: &mut Code) {
    if code.blocks.len() > 1 && code.instructions().any(|each| matches!(each.action, Action::Copy | Action::Spill(_))) {
        let mut liveness = RealLiveness::new(target, &code.blocks);
        remove_dead_moves(target, &mut code.blocks, &liveness);
        sink(target, &mut code.blocks, &mut liveness);
    }
}

/// A copy is dead if its value was always read from the original.
fn remove_dead_moves(target: &Target, blocks: &mut Blocks, liveness: &RealLiveness) {
    let (mut dead, mut edits) = (Vec::new(), Edits::default());
    for block in blocks.values_mut() {
        let Some(first) = block.instructions.iter().position(|each| each.action == Action::Copy) else { continue };
        let mut live = liveness.at_exit(block);
        for position in (first..block.instructions.len()).rev() {
            if RealLiveness::is_dead_move(target, &block.instructions[position], live) {
                dead.push(position);
            } else {
                live = RealLiveness::before(target, &block.instructions[position], live);
            }
        }
        dead.drain(..).rev().for_each(|position| edits.replace(position..position + 1));
        edits.apply(&mut block.instructions);
    }
}

fn sink(target: &Target, blocks: &mut Blocks, liveness: &mut RealLiveness) {
    for id in blocks.keys() {
        let (Action::Branch(_), &[first, second]) = (blocks[id].exit(), &blocks[id].successors[..]) else { continue };
        let open = [0, 1].map(|side| {
            let successor = &blocks[[first, second][side]];
            successor.exit() != Action::Jump || !successor.body().is_empty() || blocks[id].probability(side) < UNLIKELY
        });
        // A result that only one side needs is live on just that side.
        let is_one_sided = |side: usize| {
            open[side] && !liveness.entries[[second, first][side]].covers(liveness.entries[[first, second][side]])
        };
        if !is_one_sided(0) && !is_one_sided(1) {
            continue;
        }
        // What the instructions that stay behind do, from the current one to the branch.
        let (mut read, mut written, mut slots) = (Units::NONE, Units::NONE, SmallVec::<[u32; 8]>::new());
        for position in (0..blocks[id].instructions.len()).rev().take(WINDOW) {
            let instruction = &blocks[id].instructions[position];
            let (reads, writes) = instruction.units_used(target);
            let passes = !writes.meets(read | written)
                && !reads.meets(written)
                && !matches!(instruction.action, Action::Reload(slot) if slots.contains(&slot))
                && is_movable(target, instruction);
            let is_needed = |to| RealLiveness::is_needed(target, instruction, liveness.entries[to]);
            let destination = match passes.then(|| [first, second].map(is_needed)) {
                Some([true, false]) if open[0] => first,
                Some([false, true]) if open[1] => second,
                _ => {
                    (read, written) = (read | reads, written | writes);
                    if let Action::Spill(slot) = instruction.action {
                        slots.push(slot);
                    }
                    continue;
                }
            };
            liveness.entries[destination] = RealLiveness::before(target, instruction, liveness.entries[destination]);
            let instruction = blocks[id].instructions.remove(position);
            blocks[destination].instructions.insert(0, instruction);
        }
    }
}

fn is_movable(target: &Target, instruction: &Instruction) -> bool {
    match instruction.action {
        // A copy that must stay reads a reserved register, which any call may change.
        Action::Copy | Action::Reload(_) => !instruction.keep,
        Action::Plain(template) => {
            let template = &target.rules.library.instructions[template];
            let touches_state = instruction.virtuals().next().is_some() || !template.clobbered_state.is_empty();
            template.ordering == Ordering::Pure && !instruction.keep && !touches_state
        }
        _ => false,
    }
}
