//! Edits to a function's body. Deletions and replacements are gathered, and then made in one walk.

use cranelift_entity::SecondaryMap;
use thin_vec::ThinVec;

use crate::{Block, DebugRecord, Function, Instruction, InstructionData, Module, Value};

/// The values that take the place of instructions. A replacement may be replaced in turn.
#[derive(Default)]
pub struct Replacements {
    values: SecondaryMap<Instruction, Option<Value>>,
    count: usize,
}

impl Replacements {
    /// With room for all the instructions of a function.
    pub fn new(function: &Function) -> Replacements {
        let mut values = SecondaryMap::new();
        values.resize(function.instructions.len());
        Replacements { values, count: 0 }
    }

    /// Does nothing if `new` stands for `old` itself, which only unreachable code can ask for.
    pub fn insert(&mut self, old: Instruction, new: Value) {
        let new = self.resolve(new);
        if new != Value::Instruction(old) {
            self.values[old] = Some(new);
            self.count += 1;
        }
    }

    #[inline]
    pub fn contains(&self, instruction: Instruction) -> bool {
        self.values[instruction].is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Value::Instruction(instruction) = value
            && let Some(next) = self.values[instruction]
        {
            value = next;
        }
        value
    }

    /// Deletes the replaced instructions, and gives their users the new values.
    pub fn apply(&self, function: &mut Function) {
        if !self.is_empty() {
            function.retain_instructions(|instruction, _| !self.contains(instruction));
            function.map_values(|value| self.resolve(value));
        }
    }
}

impl InstructionData {
    /// Puts debug records before those that the instruction has, and leaves `earlier` empty.
    #[inline]
    pub fn prepend_records(&mut self, earlier: &mut ThinVec<DebugRecord>) {
        if !earlier.is_empty() {
            earlier.append(&mut self.records);
            std::mem::swap(earlier, &mut self.records);
        }
    }
}

impl Function {
    /// Adds an instruction at a position in a block. It comes before the debug records of the one that was there.
    pub fn insert(&mut self, block: Block, position: usize, data: InstructionData) -> Instruction {
        let instruction = self.instructions.push(data);
        self.blocks[block].instructions.insert(position, instruction);
        instruction
    }

    /// Deletes the instructions that `keep` refuses, and says whether there were any. Their debug records stay in place.
    pub fn retain_instructions(&mut self, mut keep: impl FnMut(Instruction, &InstructionData) -> bool) -> bool {
        let (mut deleted, mut records) = (false, ThinVec::new());
        for &block in &self.layout {
            self.blocks[block].instructions.retain(|&instruction| {
                let data = &mut self.instructions[instruction];
                let kept = keep(instruction, data);
                if kept {
                    data.prepend_records(&mut records);
                } else {
                    records.append(&mut data.records);
                    deleted = true;
                }
                kept
            });
            records.clear();
        }
        deleted
    }

    /// How many operands name each instruction. Debug records do not count.
    pub fn use_counts(&self) -> SecondaryMap<Instruction, u32> {
        let mut counts = SecondaryMap::new();
        counts.resize(self.instructions.len());
        for (_, user) in self.placed_instructions() {
            self[user]
                .operands
                .iter()
                .filter_map(|operand| operand.as_instruction())
                .for_each(|used| counts[used] += 1);
        }
        counts
    }

    /// The position in a block after its phis and its exception pad, where other instructions can go.
    pub fn first_insertion_point(&self, block: Block) -> usize {
        let phis = self.phis(block).len();
        let first = self[block].instructions.get(phis).map(|&first| self[first].kind);
        phis + usize::from(first.is_some_and(|kind| kind.is_exception_pad() && !kind.is_terminator()))
    }

    /// Makes the phis of a block name `new` wherever they name `old`.
    pub fn rename_incoming(&mut self, block: Block, old: Block, new: Block) {
        for position in 0..self.phis(block).len() {
            let phi = &mut self.instructions[self.blocks[block].instructions[position]];
            phi.blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        }
    }
}

impl Module {
    /// Whether passes may change a function: it is neither `optnone` nor `naked`.
    pub fn is_optimisable(&self, function: &Function) -> bool {
        let has = |header: &crate::FunctionHeader, name| self.pools.has_attribute(header.attributes.function, name);
        self.globals[function.global]
            .as_function()
            .is_some_and(|header| !has(header, "optnone") && !has(header, "naked"))
    }

    /// Whether a function is `optsize` or `minsize`, so that small code counts for more than fast code.
    pub fn prefers_size(&self, function: &Function) -> bool {
        let header = self.globals[function.global].as_function();
        header.is_some_and(|own| {
            ["optsize", "minsize"].iter().any(|name| self.pools.has_attribute(own.attributes.function, name))
        })
    }
}
