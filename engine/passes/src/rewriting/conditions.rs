//! What branches and `assume` say about values. That holds only below them, so it never becomes a fact of a class: a
//! term near such a value is matched once more, with the conditions of its place supposed.

use super::Terms;
use crate::editor::Editor;
use rulec_ir::{Block, Instruction};
use rulec_rewrite::{Builder, Dictionary, Id, Witness};
use rustc_hash::FxHashMap;

/// How many operations may lie between a term and a value that a condition is about.
const MAX_DEPTH: u32 = 3;
/// How many rules may follow each other so.
const MAX_STEPS: u32 = 4;
/// The most conditions that are supposed about one value. The innermost count.
const MAX_CONDITIONS: usize = 4;

/// Each block of a `switch` looks through all its cases, so a larger one says nothing.
const MAX_CASES: usize = 64;

/// By the class that they are about, each with the block from which on it holds.
#[derive(Default)]
pub(super) struct Conditions(FxHashMap<Id, Vec<(Block, Witness)>>);

impl Terms<'_> {
    /// Says that a condition has some truth from here on, in this block and those that it dominates.
    pub fn learn(&mut self, condition: Instruction, truth: bool) {
        let Some(class) = self.classes[condition] else { return };
        let witnesses = self.graph.witnesses(class, truth);
        self.hold_from_here(witnesses);
    }

    /// Says that only the cases of a `switch` lead to this block.
    pub fn learn_cases(&mut self, editor: &Editor, switch: Instruction) {
        let data = &editor.function[switch];
        if data.operands.len() > 1 + MAX_CASES || editor.module.pools.is_undefined(editor.resolve(data.operands[0])) {
            return;
        }
        let cases = data.operands.iter().zip(&data.blocks).skip(1).filter(|(_, target)| **target == self.block);
        let cases: Option<Vec<_>> =
            cases.map(|(case, _)| Dictionary::bits(&editor.module.pools, case.as_constant()?)).collect();
        if let Some((cases, class)) = cases.zip(self.number(editor, data.operands[0])) {
            let witnesses = self.graph.witnesses_among(class, &cases);
            self.hold_from_here(witnesses);
        }
    }

    fn hold_from_here(&mut self, witnesses: impl IntoIterator<Item = Witness>) {
        for witness in witnesses {
            self.conditions.0.entry(witness.subject).or_default().push((self.block, witness));
        }
    }

    /// What rules make of a class, given the conditions that hold here.
    pub fn rewrite_here(&mut self, class: Id) -> Option<Id> {
        let mut best = class;
        for _ in 0..if self.conditions.0.is_empty() { 0 } else { MAX_STEPS } {
            let mut witnesses = Vec::new();
            self.gather(best, 0, &mut witnesses);
            let Some(next) = (!witnesses.is_empty()).then(|| self.rewrite_given(best, &witnesses)).flatten() else {
                break;
            };
            best = next;
            if self.graph.is_ordered(best) {
                break;
            }
        }
        // A value that is there already beats any new instruction.
        let is_free = |class| self.graph.value(class).is_some() || self.available(class).is_some();
        (best != class && (is_free(best) || !is_free(class))).then_some(best)
    }

    fn gather(&mut self, class: Id, depth: u32, witnesses: &mut Vec<Witness>) {
        let node = *self.graph.node(class);
        for &operand in node.operands().iter().filter(|_| depth < MAX_DEPTH) {
            if let Some(known) =
                self.conditions.0.get_mut(&operand).filter(|_| witnesses.iter().all(|own| own.subject != operand))
            {
                // In the preorder of the dominator tree, a condition that has ended does not start again.
                while known.pop_if(|(from, _)| !self.dominators.dominates(*from, self.block)).is_some() {}
                let holds = known
                    .iter()
                    .rev()
                    .take(MAX_CONDITIONS)
                    .filter(|(from, _)| self.dominators.dominates(*from, self.block));
                witnesses.extend(holds.map(|(_, witness)| *witness));
            }
            self.gather(operand, depth + 1, witnesses);
        }
    }
}
