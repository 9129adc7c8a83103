//! A module as its words, with an index of its instructions and of the definition and uses of each id.

use crate::grammar::InstructionSet;
use crate::layout::Layout;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use spirv::Op;

/// Ids stay plain words, since instructions are read and built as slices of words.
pub(crate) type Id = u32;

pub(crate) const HEADER_WORDS: usize = 5;
pub(crate) const BOUND_WORD: usize = 3;
/// The largest id bound that every consumer must accept, from the specification's "Universal Limits".
pub(crate) const MAX_BOUND: u32 = 0x3f_ffff;
/// An instruction's length has 16 bits, and includes its first word.
pub(crate) const MAX_OPERANDS: usize = 0xfffe;

/// The place of an instruction in its module. They compare in the order of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Inst(u32);
entity_impl!(Inst);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link(u32);
entity_impl!(Link);

/// An entry in the list of an id's uses.
pub(crate) struct UseLink {
    pub user: Inst,
    pub position: u16,
    pub next: PackedOption<Link>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct IdEntry {
    pub definition: PackedOption<Inst>,
    pub first_use: PackedOption<Link>,
    pub last_use: PackedOption<Link>,
}

/// A SPIR-V binary that has been read. Each instruction that the grammar knows has the operands that it requires.
#[derive(Default)]
pub struct Module {
    pub(crate) words: Vec<u32>,
    pub(crate) is_big_endian: bool,
    /// The index in `words` of each instruction.
    pub(crate) starts: PrimaryMap<Inst, u32>,
    /// By id, as far as the highest one that occurs.
    pub(crate) ids: Vec<IdEntry>,
    pub(crate) links: PrimaryMap<Link, UseLink>,
    pub(crate) sets: FxHashMap<Id, InstructionSet>,
    pub(crate) layout: Layout,
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub inst: Inst,
    pub opcode: u16,
    /// Every word after the first, so the result type and the result are among them.
    pub operands: &'a [u32],
}

/// An operand that is an id, or a word of unknown meaning that has the same value.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub user: Instruction<'a>,
    pub position: usize,
}

impl Instruction<'_> {
    /// `None` if the grammar does not know it.
    pub fn op(&self) -> Option<Op> {
        Op::from_u32(self.opcode.into())
    }

    pub fn is(&self, op: Op) -> bool {
        u32::from(self.opcode) == op as u32
    }

    /// Only for an instruction that has a result type.
    pub fn result(&self) -> Id {
        self.operands[1]
    }
}

impl Module {
    /// The binary as it was read.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(&self.words)
    }

    /// In the byte order of this module.
    pub(crate) fn encode(&self, words: &[u32]) -> Vec<u8> {
        let bytes = |word: &u32| if self.is_big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        words.iter().map(bytes).collect::<Vec<_>>().into_flattened()
    }

    pub(crate) fn bound(&self) -> u32 {
        self.words[BOUND_WORD]
    }

    pub(crate) fn instruction(&self, inst: Inst) -> Instruction<'_> {
        let start = self.starts[inst] as usize;
        let first = self.words[start];
        Instruction { inst, opcode: first as u16, operands: &self.words[start + 1..start + (first >> 16) as usize] }
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.starts.keys().map(|inst| self.instruction(inst))
    }

    pub(crate) fn after(&self, inst: Inst) -> impl Iterator<Item = Instruction<'_>> {
        (inst.index() + 1..self.starts.len()).map(|index| self.instruction(Inst::new(index)))
    }

    /// The instructions before the first function.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions().take(self.layout.global_count)
    }

    pub(crate) fn is_global(&self, id: Id) -> bool {
        self.definition(id).is_some_and(|definition| definition.inst.index() < self.layout.global_count)
    }

    /// `None` if it comes from an instruction that the grammar does not know.
    pub(crate) fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        Some(self.instruction(self.ids.get(id as usize)?.definition.expand()?))
    }

    /// The operands of an id's definition, if that has this opcode.
    pub(crate) fn defined_by(&self, id: Id, op: Op) -> Option<&[u32]> {
        self.definition(id).filter(|definition| definition.is(op)).map(|definition| definition.operands)
    }

    /// In the order of the file.
    pub(crate) fn uses(&self, id: Id) -> impl Iterator<Item = Use<'_>> {
        let first = self.ids.get(id as usize).and_then(|entry| entry.first_use.expand());
        std::iter::successors(first, |&link| self.links[link].next.expand()).map(|link| {
            let UseLink { user, position, .. } = self.links[link];
            Use { user: self.instruction(user), position: position.into() }
        })
    }

    /// The bits and the width of an integer constant that cannot be specialised.
    pub(crate) fn integer(&self, id: Id) -> Option<(u64, u32)> {
        let constant = self.definition(id)?;
        let (ty, bits) = match (constant.op()?, constant.operands) {
            (Op::ConstantNull, &[ty, _]) => (ty, 0),
            (Op::Constant, &[ty, _, low]) => (ty, low.into()),
            (Op::Constant, &[ty, _, low, high]) => (ty, u64::from(high) << 32 | u64::from(low)),
            _ => return None,
        };
        Some((bits, self.defined_by(ty, Op::TypeInt)?[1]))
    }

    /// What `OpName` calls an id.
    pub(crate) fn name(&self, id: Id) -> Option<String> {
        let naming = self.uses(id).find(|used| used.user.is(Op::Name))?;
        Some(string(&naming.user.operands[1..])).filter(|name| !name.is_empty())
    }
}

/// A literal string. Its first byte is the lowest of the first word, whatever the byte order of the file.
pub(crate) fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
