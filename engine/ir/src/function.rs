//! The body of a function: its arguments, blocks and instructions.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Cfg, Constant, Global, InstructionData, Kind, Name, Pools, Span, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instruction(u32);
entity_impl!(Instruction, "instruction");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// The position of a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Argument(u32);
entity_impl!(Argument, "argument");

impl Block {
    pub const ENTRY: Self = Self(0);
}

/// An operand. Globals and inline assembly are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Instruction(Instruction),
    Argument(Argument),
    Constant(Constant),
}

impl Value {
    pub fn as_instruction(self) -> Option<Instruction> {
        if let Self::Instruction(instruction) = self { Some(instruction) } else { None }
    }

    pub fn as_constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}

impl From<Instruction> for Value {
    fn from(instruction: Instruction) -> Self {
        Self::Instruction(instruction)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ArgumentData {
    pub ty: Type,
    pub name: Option<Name>,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// `None` for a numbered block.
    pub name: Option<Name>,
    /// Phis come first, and the terminator last.
    pub instructions: Vec<Instruction>,
    /// Whether a `blockaddress` may name it, so that it must stay.
    pub address_taken: bool,
    /// Where its label is.
    pub span: Span,
}

/// A function's body. Index it with an [`Instruction`] or a [`Block`].
///
/// Ids stay valid for ever. An instruction is deleted by taking it out of its block, and a block by emptying it and
/// taking it out of the layout.
#[derive(Clone, Debug)]
pub struct Function {
    /// The global that holds its name, type and attributes.
    pub global: Global,
    pub arguments: PrimaryMap<Argument, ArgumentData>,
    pub instructions: PrimaryMap<Instruction, InstructionData>,
    /// Their ids are not in the order of the layout.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks in the order of the text, starting with [`Block::ENTRY`].
    pub layout: Vec<Block>,
}

impl Function {
    /// A body with no arguments and no blocks. The first block added is the entry.
    pub fn new(global: Global) -> Self {
        let (arguments, instructions, blocks) = Default::default();
        Self { global, arguments, instructions, blocks, layout: Vec::new() }
    }

    pub fn append(&mut self, block: Block, data: InstructionData) -> Instruction {
        let instruction = self.instructions.push(data);
        self.blocks[block].instructions.push(instruction);
        instruction
    }

    #[inline]
    pub fn value_type(&self, pools: &Pools, value: Value) -> Type {
        match value {
            Value::Instruction(instruction) => self.instructions[instruction].ty,
            Value::Argument(argument) => self.arguments[argument].ty,
            Value::Constant(constant) => pools[constant].ty,
        }
    }

    /// Every instruction that has not been deleted, in the order of the layout.
    pub fn placed_instructions(&self) -> impl Iterator<Item = (Block, Instruction)> {
        self.layout.iter().flat_map(|&block| self[block].instructions.iter().map(move |&placed| (block, placed)))
    }

    pub fn phis(&self, block: Block) -> &[Instruction] {
        let instructions = &self[block].instructions;
        &instructions
            [..instructions.iter().take_while(|&&instruction| matches!(self[instruction].kind, Kind::Phi)).count()]
    }

    /// The last instruction of a block, unless the block is unfinished or deleted.
    pub fn terminator(&self, block: Block) -> Option<Instruction> {
        self[block].instructions.last().copied().filter(|&last| self[last].kind.is_terminator())
    }

    /// The targets of a block, once for each edge.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |terminator| &self[terminator].blocks)
    }

    pub fn cfg(&self) -> Cfg<Block> {
        Cfg::from_successors(self.blocks.len(), |block| self.successors(block).iter().copied())
    }

    /// Rewrites every operand of every instruction and debug record.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        for data in self.instructions.values_mut() {
            data.operands.iter_mut().for_each(|value| *value = map(*value));
            data.records.iter_mut().flat_map(|record| record.operands_mut()).for_each(|value| *value = map(*value));
        }
    }
}

impl Index<Instruction> for Function {
    type Output = InstructionData;

    #[inline]
    fn index(&self, instruction: Instruction) -> &InstructionData {
        &self.instructions[instruction]
    }
}

impl IndexMut<Instruction> for Function {
    #[inline]
    fn index_mut(&mut self, instruction: Instruction) -> &mut InstructionData {
        &mut self.instructions[instruction]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
