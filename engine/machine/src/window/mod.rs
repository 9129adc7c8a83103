//! Applies window rules, each of which joins a few instructions into one.
//!
//! Most are applied [early], in SSA form. A rule whose result has a list of registers is applied only *tentatively* there:
//! the joined instruction keeps its members together, and tells the allocator which registers it would like. After
//! allocation it is split again, and the [late] pass joins whatever has turned out to be in suitable registers. So a list
//! never costs a move. The late pass also sees spills and reloads, and folds those into their users.
//!
//! A rule with one instruction inside another is also applied in SSA form, by the pass that [folds](fold).
//!
//! A rule for a single instruction is a *substitution*. It is applied before allocation to [untie] an input that lives on, and
//! late if its result costs less.

pub mod early;
pub mod fold;
mod joined;
pub mod late;
pub mod survey;
pub mod tree;
pub mod untie;

use crate::code::Code;
use crate::edits::Edits;
use crate::instruction::{Argument, Virtual};
use cranelift_entity::EntityRef;

/// Puts the members of each tentative instruction back, in the registers that it was given.
pub(crate) fn split_tentative(code: &mut Code) {
    let mut edits = Edits::default();
    for block in code.blocks.values_mut().filter(|_| !code.windows.is_empty()) {
        for (position, instruction) in block.instructions.iter().enumerate() {
            let Some(window) = instruction.note.window.map(|window| &code.windows[window]) else { continue };
            let register = |value: Virtual| {
                window.arguments.iter().zip(&instruction.arguments).find_map(|pair| match pair {
                    (&Argument::Virtual(own, _), &Argument::Real(register, _)) if own == value => Some(register),
                    _ => None,
                })
            };
            for mut member in window.members.iter().cloned() {
                for argument in &mut member.arguments {
                    if let Argument::Virtual(value, access) = *argument {
                        let state = Argument::Virtual(Virtual::new(0), access);
                        *argument = register(value).map_or(state, |register| Argument::Real(register, access));
                    }
                }
                edits.added.push(member);
            }
            edits.replace(position..position + 1);
        }
        edits.apply(&mut block.instructions);
    }
}
