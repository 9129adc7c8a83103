//! Tail duplication of short blocks that return. A path with a return of its own saves a jump, computes its result in the
//! right register, may end in a tail call, and may do without the frame.

use super::order::renumber;
use crate::code::{Block, Code, MachineBlock};
use crate::instruction::{Action, Argument, Arguments, Instruction, Virtual};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// The longest returning block that is copied in place of a jump to it.
const LONGEST: usize = 1;
/// A jump that runs less often than this is not worth any more code.
const RARE: f32 = 0.2;

/// Blocks must be in reverse postorder, and stay so.
pub fn run(code: &mut Code) {
    let mut changed = false;
    for id in code.blocks.keys().rev() {
        let (block, &[to]) = (&code.blocks[id], &code.blocks[id].successors[..]) else { continue };
        let tail = &code.blocks[to];
        if block.exit() != Action::Jump || tail.exit() != Action::Return || tail.body().len() > LONGEST {
            continue;
        }
        let ends_in_call = tail.body().is_empty() && block.body().last().is_some_and(Instruction::is_call);
        let pays = ends_in_call || block.body().is_empty() || block.frequency >= RARE && !code.prefers_size;
        if pays && tail.is_copyable() && tail.labels.is_empty() {
            append_copy(code, id, to);
            changed = true;
        }
    }
    if changed {
        let mut is_reached = vec![false; code.blocks.len()];
        is_reached[0] = true;
        code.blocks.values().flat_map(|block| &block.successors).for_each(|to| is_reached[to.index()] = true);
        renumber(code, &code.blocks.keys().filter(|block| is_reached[block.index()]).collect::<Vec<_>>());
    }
}

fn append_copy(code: &mut Code, id: Block, to: Block) {
    let MachineBlock { parameters, instructions, frequency, .. } = &code.blocks[to];
    let (mut copy, left) = (instructions.clone(), (frequency - code.blocks[id].frequency).max(frequency / 1024.0));
    let mut names: SmallVec<[(Virtual, Virtual); 4]> =
        parameters.iter().copied().zip(code.blocks[id].arguments.clone()).collect();
    for instruction in &mut copy {
        names.extend(instruction.writes().map(|value| (value, code.banks.push(code.banks[value]))));
        let rename = |arguments: &mut Arguments| {
            for argument in arguments {
                if let Argument::Virtual(value, _) = argument {
                    *value = names.iter().find(|(old, _)| old == value).map_or(*value, |(_, new)| *new);
                }
            }
        };
        rename(&mut instruction.arguments);
        if let Some(mut window) = instruction.note.window.map(|window| code.windows[window].clone()) {
            window
                .members
                .iter_mut()
                .map(|member| &mut member.arguments)
                .chain([&mut window.arguments])
                .for_each(rename);
            instruction.note.window = code.windows.push(window).into();
        }
    }
    code.blocks[to].frequency = left;
    let block = &mut code.blocks[id];
    block.instructions.pop();
    block.instructions.extend(copy);
    (block.successors, block.probabilities, block.arguments) = Default::default();
}
