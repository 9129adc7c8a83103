//! Collects changes to a module in any order, and writes the changed binary in one walk.

use crate::module::{BOUND_WORD, HEADER_WORDS, Id, Inst, Instruction, MAX_BOUND, MAX_OPERANDS, Module};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashSet;
use spirv::Op;
use std::collections::BTreeSet;

/// Where new instructions go. Those at one point keep the order in which they were added.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point(u32);

impl Point {
    /// Just before an instruction, and so in its place if it is removed.
    pub fn at(inst: Inst) -> Point {
        Point(inst.as_u32() * 2 + 1)
    }

    pub fn after(inst: Inst) -> Point {
        Point::after_first(inst.index() + 1)
    }

    /// After the first `count` instructions of the module.
    pub fn after_first(count: usize) -> Point {
        Point(count as u32 * 2)
    }
}

pub(crate) struct Editor<'a> {
    module: &'a Module,
    bound: u32,
    /// The new instructions, one after another.
    words: Vec<u32>,
    /// The point of each, and its index in `words`.
    insertions: Vec<(Point, usize)>,
    removed: EntitySet<Inst>,
    /// The `OpGroupDecorate`s that list an id that is gone, and those ids.
    stale_groups: BTreeSet<Inst>,
    stale_targets: FxHashSet<Id>,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a Module) -> Editor<'a> {
        Editor {
            module,
            bound: module.bound(),
            words: Vec::new(),
            insertions: Vec::new(),
            removed: EntitySet::with_capacity(module.starts.len()),
            stale_groups: BTreeSet::new(),
            stale_targets: FxHashSet::default(),
        }
    }

    /// The caller has made sure that there is room for it.
    pub fn new_id(&mut self) -> Id {
        debug_assert!(self.bound < MAX_BOUND);
        self.bound += 1;
        self.bound - 1
    }

    /// Adds an instruction whose operands are the parts, joined.
    pub fn insert(&mut self, point: Point, op: Op, parts: &[&[u32]]) {
        self.insert_opcode(point, op as u16, parts);
    }

    pub fn insert_opcode(&mut self, point: Point, opcode: u16, parts: &[&[u32]]) {
        let count: usize = parts.iter().map(|part| part.len()).sum();
        debug_assert!(count <= MAX_OPERANDS);
        self.insertions.push((point, self.words.len()));
        self.words.push((count as u32 + 1) << 16 | u32::from(opcode));
        for part in parts {
            self.words.extend_from_slice(part);
        }
    }

    /// Gives an instruction other operands.
    pub fn replace(&mut self, instruction: Instruction, parts: &[&[u32]]) {
        self.remove(instruction.inst);
        self.insert_opcode(Point::at(instruction.inst), instruction.opcode, parts);
    }

    pub fn remove(&mut self, inst: Inst) {
        self.removed.insert(inst);
    }

    /// Removes an instruction, with the names and decorations of its result.
    pub fn erase(&mut self, instruction: Instruction) {
        self.remove(instruction.inst);
        for used in self.module.uses(instruction.result()) {
            match used.user.op() {
                Some(Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString) => self.remove(used.user.inst),
                Some(Op::GroupDecorate) => {
                    self.stale_groups.insert(used.user.inst);
                    self.stale_targets.insert(instruction.result());
                }
                _ => {}
            }
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        let module = self.module;
        for inst in std::mem::take(&mut self.stale_groups) {
            let grouping = module.instruction(inst);
            let operands = grouping.operands.iter().copied();
            match operands.filter(|id| !self.stale_targets.contains(id)).collect::<Vec<_>>().as_slice() {
                [_group] => self.remove(inst),
                operands => self.replace(grouping, &[operands]),
            }
        }
        self.insertions.sort_by_key(|&(point, _)| point);
        let mut insertions = self.insertions.iter().peekable();
        let mut output = Vec::with_capacity(module.words.len() + self.words.len());
        output.extend_from_slice(&module.words[..HEADER_WORDS]);
        output[BOUND_WORD] = self.bound;
        let mut copy_first = |words: &[u32]| output.extend_from_slice(&words[..(words[0] >> 16) as usize]);
        for (inst, &start) in &module.starts {
            while let Some(&(_, new)) = insertions.next_if(|&&(point, _)| point <= Point::at(inst)) {
                copy_first(&self.words[new..]);
            }
            if !self.removed.contains(inst) {
                copy_first(&module.words[start as usize..]);
            }
        }
        for &(_, new) in insertions {
            copy_first(&self.words[new..]);
        }
        module.encode(&output)
    }
}
