//! Keeps the number of users of each instruction exact while rules rewrite, since it decides whether a rule pays.
//!
//! An instruction that loses its last user stays until dead code is deleted, and may yet be found again. Until then it
//! does not count as a user of its operands.

use super::Terms;
use crate::editor::Editor;
use rulec_ir::{Instruction, Value};
use smallvec::{SmallVec, smallvec};

pub(crate) type Operands = SmallVec<[Value; 4]>;

fn operands(editor: &Editor, instruction: Instruction) -> Operands {
    editor.function[instruction].operands.iter().map(|operand| editor.resolve(*operand)).collect()
}

impl Terms<'_> {
    pub fn uses(&self, instruction: Instruction) -> u32 {
        self.uses[instruction]
    }

    /// Brings the operands of an instruction up to date, and gives them.
    pub fn resolve_operands(&self, editor: &mut Editor, instruction: Instruction) -> Operands {
        let resolved = operands(editor, instruction);
        if resolved[..] != editor.function[instruction].operands[..] {
            editor.edit(instruction).operands.copy_from_slice(&resolved);
        }
        resolved
    }

    /// Counts the operands that an instruction has now, in place of those that it had.
    pub fn recount(&mut self, editor: &Editor, instruction: Instruction, before: &[Value]) {
        if before != &editor.function[instruction].operands[..] {
            self.count(editor, operands(editor, instruction).into_iter().map(|operand| (operand, 1)));
            self.count(editor, before.iter().map(|operand| (editor.resolve(*operand), -1)));
        }
    }

    /// Hands the users of an instruction to another value.
    pub fn replace(&mut self, editor: &mut Editor, instruction: Instruction, value: Value) {
        let (users, own) = (std::mem::take(&mut self.uses[instruction]), operands(editor, instruction));
        editor.replace(instruction, value);
        self.count(editor, [(editor.resolve(value), users.cast_signed())].into_iter());
        if self.unused.insert(instruction) {
            self.count(editor, own.into_iter().map(|operand| (operand, -1)));
        }
    }

    fn count(&mut self, editor: &Editor, changes: impl Iterator<Item = (Value, i32)>) {
        for change in changes {
            let mut pending: SmallVec<[(Value, i32); 8]> = smallvec![change];
            while let Some((value, change)) = pending.pop() {
                let Some(instruction) = value.as_instruction().filter(|own| !editor.is_deleted(*own)) else { continue };
                let uses = self.uses[instruction].saturating_add_signed(change);
                self.uses[instruction] = uses;
                if let Some(class) =
                    self.classes[instruction].filter(|class| self.available(*class).is_none_or(|own| own == value))
                {
                    self.graph.set_uses(class, uses);
                }
                let data = &editor.function[instruction];
                let may_go = || !data.is_phi() && self.callees.is_removable(&editor.module.pools, data);
                if uses == 0 && may_go() && self.unused.insert(instruction) {
                    pending.extend(operands(editor, instruction).into_iter().map(|operand| (operand, -1)));
                } else if uses > 0 && self.unused.remove(instruction) {
                    pending.extend(operands(editor, instruction).into_iter().map(|operand| (operand, 1)));
                }
            }
        }
    }
}
