//! Value numbering: an instruction gives way to an earlier one that dominates it and computes the same.

use crate::address::constant_offset;
use crate::editor::Editor;
use rulec_ir::{BinaryOperator, Block, Dominators, Instruction, InstructionData, Kind, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// An address at a constant distance from another, however its indices are written.
    Offset(Value, i64),
    Operation(Kind, Type, SmallVec<[Value; 3]>),
    /// Its block, and its edges in the order of their blocks.
    Phi(Block, Vec<(Block, Value)>),
}

impl Key {
    pub fn of(editor: &Editor, instruction: Instruction, block: Block) -> Key {
        use BinaryOperator::{Add, And, FAdd, FMul, Mul, Or, Xor};
        let data = &editor.function[instruction];
        if data.is_phi() {
            let mut edges: Vec<_> = data.incoming().map(|(value, from)| (from, editor.resolve(value))).collect();
            edges.sort_by_key(|&(from, _)| from);
            return Key::Phi(block, edges);
        }
        if let Some(offset) = direct_offset(editor, data) {
            return Key::Offset(data.operands[0], offset);
        }
        let mut operands = data.operands.clone();
        if let Kind::Binary(Add | Mul | And | Or | Xor | FAdd | FMul) = data.kind {
            operands.sort_by_key(|operand| match *operand {
                Value::Instruction(instruction) => (0, instruction.as_u32()),
                Value::Argument(argument) => (1, argument.as_u32()),
                Value::Constant(_) => (2, 0),
            });
        }
        Key::Operation(data.kind, data.ty, operands)
    }
}

/// What a `getelementptr` adds to its base, unless its indices may lead further than that and back. Its flags then say
/// more than those of another way to the same address.
fn direct_offset(editor: &Editor, data: &InstructionData) -> Option<i64> {
    let indices = data.operands.get(1..)?;
    let offset = constant_offset(editor.module, data.kind, data.ty, indices.iter().copied())?;
    let is_negative = |index: &Value| index.as_constant().and_then(|own| editor.module.pools.as_i64(own)) < Some(0);
    (indices.len() == 1 || !indices.iter().any(is_negative)).then_some(offset)
}

/// Blocks are visited in the preorder of the dominator tree, so an entry that does not dominate one is of no more use.
#[derive(Default)]
pub(super) struct Numbering {
    known: FxHashMap<Key, (Instruction, Block)>,
}

impl Numbering {
    /// The earlier instruction that has a key. If there is none, this one will be it.
    pub fn find(&mut self, key: Key, own: (Instruction, Block), dominators: &Dominators<Block>) -> Option<Instruction> {
        match self.known.entry(key) {
            Entry::Occupied(entry) if dominators.dominates(entry.get().1, own.1) => return Some(entry.get().0),
            entry => _ = entry.insert_entry(own),
        }
        None
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }
}

/// Whether an instruction says more about its value than another does. Rules that have seen it would go on relying on
/// that after [`weaken`].
pub(super) fn promises_more(editor: &Editor, kept: Instruction, replaced: Instruction) -> bool {
    let (kept, replaced) = (&editor.function[kept], &editor.function[replaced]);
    let range = |data: &InstructionData| editor.module.pools.attachment(data.attachments, "range");
    !replaced.flags.contains(kept.flags) || range(kept).is_some() && range(kept) != range(replaced)
}

/// Takes from an instruction the flags and metadata that another, which it is about to stand for, does not have.
pub(super) fn weaken(editor: &mut Editor, kept: Instruction, replaced: Instruction) {
    let pools = &editor.module.pools;
    let (flags, attachments) = (editor.function[replaced].flags, editor.function[replaced].attachments);
    let data = editor.edit(kept);
    data.flags &= flags;
    if data.attachments != attachments {
        let shared = pools[data.attachments].iter().filter(|attachment| pools[attachments].contains(attachment));
        data.attachments = pools.attachments(&shared.copied().collect::<Vec<_>>());
    }
}
