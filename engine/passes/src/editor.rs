//! Gathers new, replaced and deleted instructions, and puts them in place in one walk over the function.

use crate::salvage::salvage_records;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use rulec_ir::{Function, Instruction, InstructionData, Kind, Module, Replacements, Type, Value};
use thin_vec::ThinVec;

pub(crate) struct Editor<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    replacements: Replacements,
    deleted: EntitySet<Instruction>,
    /// The new instruction that comes just before another.
    previous: SecondaryMap<Instruction, PackedOption<Instruction>>,
    changed: bool,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a Module, function: &'a mut Function) -> Editor<'a> {
        let deleted = EntitySet::with_capacity(function.instructions.len());
        let (replacements, previous) = (Replacements::new(function), SecondaryMap::new());
        Editor { module, function, replacements, deleted, previous, changed: false }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.value_type(&self.module.pools, value)
    }

    /// What stands for a value now.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.replacements.resolve(value)
    }

    pub fn operand(&self, instruction: Instruction, position: usize) -> Value {
        self.resolve(self.function[instruction].operands[position])
    }

    /// The instruction that computes a value.
    pub fn definition(&self, value: Value) -> Option<&InstructionData> {
        self.resolve(value).as_instruction().map(|instruction| &self.function[instruction])
    }

    /// Adds an instruction between `anchor` and its debug records, with its source location.
    pub fn insert(&mut self, anchor: Instruction, data: InstructionData) -> Instruction {
        let new = self.create(anchor, data);
        self.place(anchor, new);
        new
    }

    /// The first half of [`Editor::insert`]. The instruction is no part of the function until it is placed.
    pub fn create(&mut self, anchor: Instruction, data: InstructionData) -> Instruction {
        let InstructionData { location, span, .. } = self.function[anchor];
        self.function.instructions.push(InstructionData { location, span, ..data })
    }

    pub fn place(&mut self, anchor: Instruction, new: Instruction) {
        let earlier = std::mem::replace(&mut self.previous[anchor], new.into());
        self.previous[new] = earlier;
        self.changed = true;
    }

    pub fn add(&mut self, anchor: Instruction, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        self.insert(anchor, InstructionData::new(kind, ty, operands)).into()
    }

    /// Changes an instruction where it is.
    pub fn edit(&mut self, instruction: Instruction) -> &mut InstructionData {
        self.changed = true;
        &mut self.function[instruction]
    }

    pub fn replace(&mut self, old: Instruction, new: Value) {
        self.replacements.insert(old, new);
        if self.replacements.contains(old) {
            self.delete(old);
        }
    }

    /// Deletes an instruction that at most debug records and other deleted instructions use.
    pub fn delete(&mut self, instruction: Instruction) {
        self.deleted.insert(instruction);
        self.changed = true;
    }

    pub fn is_deleted(&self, instruction: Instruction) -> bool {
        self.deleted.contains(instruction)
    }

    /// Makes the changes, and says whether there were any.
    pub fn finish(mut self) -> bool {
        if !self.changed {
            return false;
        }
        let (mut spare, mut names_deleted) = (Vec::new(), false);
        for position in 0..self.function.layout.len() {
            let block = self.function.layout[position];
            let mut records = ThinVec::new();
            let old = std::mem::replace(&mut self.function[block].instructions, spare);
            let mut new = std::mem::take(&mut self.function[block].instructions);
            new.reserve(old.len());
            for &instruction in &old {
                let is_kept = !self.deleted.contains(instruction);
                names_deleted |= self.update(instruction);
                if is_kept && self.previous[instruction].is_none() && records.is_empty() {
                    new.push(instruction);
                    continue;
                }
                let start = new.len();
                new.extend(std::iter::successors(self.previous[instruction].expand(), |&it| {
                    self.previous[it].expand()
                }));
                new[start..].reverse();
                new[start..].iter().for_each(|&added| names_deleted |= self.update(added));
                new.extend(is_kept.then_some(instruction));
                let data = &mut self.function[instruction];
                data.prepend_records(&mut records);
                if new.get(start) != Some(&instruction) {
                    records = std::mem::take(&mut data.records);
                    if let Some(&first) = new.get(start) {
                        self.function[first].prepend_records(&mut records);
                    }
                }
            }
            self.function[block].instructions = new;
            spare = old;
            spare.clear();
        }
        if names_deleted {
            salvage_records(self.module, self.function, |instruction| self.deleted.contains(instruction));
        }
        true
    }

    /// Brings the operands of an instruction and of its records up to date. Says whether a record names a deleted one.
    #[inline]
    fn update(&mut self, instruction: Instruction) -> bool {
        let data = &mut self.function[instruction];
        data.operands.iter_mut().for_each(|operand| *operand = self.replacements.resolve(*operand));
        let mut names_deleted = false;
        for operand in data.records.iter_mut().flat_map(|record| record.operands_mut()) {
            *operand = self.replacements.resolve(*operand);
            names_deleted |= operand.as_instruction().is_some_and(|named| self.deleted.contains(named));
        }
        names_deleted
    }
}
