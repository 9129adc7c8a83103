//! Checks that each instruction finds the values that it read before spilling, in registers that it can use.
//!
//! The registers and the spill area are cut into *cells* of the size of the smallest register. The code is run on
//! symbols: a cell holds a set of names, each for one chunk of a value. An instruction puts the names of its results
//! into their cells, a move copies cells, a clobber empties them, and an edge gives each argument its parameter's name
//! too. At a join, a cell keeps the names that it has on all edges, and blocks are run again until nothing changes.

use crate::code::{Block, Code};
use crate::constraints::Machine;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::ledger::{Ledger, Meaning};
use cranelift_entity::EntityRef;
use rulec_dsl::Register;
use rulec_target::{RegisterFile, Units};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    /// A unit, and a chunk of that.
    Register(u8, u32),
    Slot(u32),
    State(u32),
}

/// A value, and a chunk of that.
type Names = SmallVec<[(Virtual, u32); 2]>;

#[derive(Clone, Default, PartialEq)]
struct Contents {
    cells: FxHashMap<Cell, Names>,
    /// The parameters that have been given an undefined value.
    undefined: FxHashSet<Virtual>,
}

struct Checker<'a, M> {
    machine: &'a M,
    file: &'a RegisterFile,
    ledger: &'a Ledger,
    cell_bytes: u32,
    contents: Contents,
}

/// Says what is wrong, and where. Without a ledger there is nothing to hold the code to.
pub fn values(machine: &impl Machine, code: &Code) -> Result<(), String> {
    let (Some(ledger), file) = (&code.ledger, machine.registers()) else { return Ok(()) };
    let cell_bytes = file.banks.iter().map(|bank| bank.ty.bytes()).min().unwrap_or(1);
    let mut checker = Checker { machine, file, ledger, cell_bytes, contents: Contents::default() };
    for (value, access) in ledger.received.iter().flat_map(Instruction::virtuals) {
        if let Access::WriteTo(register) = access {
            checker.define(register, value);
        }
    }
    let mut entries = vec![None; code.blocks.len()];
    entries[0] = Some(checker.contents.clone());
    let mut pending = BTreeSet::from([Block::new(0)]);
    while let Some(id) = pending.pop_first() {
        checker.contents = entries[id.index()].clone().unwrap_or_default();
        for (position, instruction) in code.blocks[id].instructions.iter().enumerate() {
            checker.run(instruction).map_err(|fault| format!("at instruction {position} of {id}, {fault}"))?;
        }
        checker.pass(&ledger.passed[id]);
        for &to in &code.blocks[id].successors {
            let met = entries[to.index()]
                .as_ref()
                .map_or_else(|| checker.contents.clone(), |own| own.meet(&checker.contents));
            if entries[to.index()].as_ref() != Some(&met) {
                entries[to.index()] = Some(met);
                pending.insert(to);
            }
        }
    }
    Ok(())
}

impl Contents {
    fn has(&self, cell: Cell, name: (Virtual, u32)) -> bool {
        self.cells.get(&cell).is_some_and(|names| names.contains(&name)) || self.undefined.contains(&name.0)
    }

    fn meet(&self, other: &Contents) -> Contents {
        let mut cells = FxHashMap::<Cell, Names>::default();
        for (own, other) in [(self, other), (other, self)] {
            for (&cell, names) in &own.cells {
                for &name in names.iter().filter(|&&name| other.has(cell, name)) {
                    let common = cells.entry(cell).or_default();
                    if let Err(position) = common.binary_search(&name) {
                        common.insert(position, name);
                    }
                }
            }
        }
        Contents { cells, undefined: &self.undefined & &other.undefined }
    }
}

impl<M: Machine> Checker<'_, M> {
    fn cells(&self, units: impl Iterator<Item = u8>) -> SmallVec<[Cell; 4]> {
        let chunks =
            |unit: u8| (0..self.file.unit_bytes(unit) / self.cell_bytes).map(move |chunk| Cell::Register(unit, chunk));
        units.flat_map(chunks).collect()
    }

    fn register(&self, register: Register) -> SmallVec<[Cell; 4]> {
        self.cells(self.file.sequence(register).iter().copied())
    }

    fn slot(&self, offset: u32, like: Register) -> SmallVec<[Cell; 4]> {
        (offset..offset + self.file.ty(like).bytes()).step_by(self.cell_bytes as usize).map(Cell::Slot).collect()
    }

    fn is_undefined(&self, value: Virtual) -> bool {
        self.ledger.is_undefined[value] || self.contents.undefined.contains(&value)
    }

    fn define(&mut self, register: Register, value: Virtual) {
        for (chunk, cell) in (0..).zip(self.register(register)) {
            self.contents.cells.insert(cell, smallvec![(value, chunk)]);
        }
    }

    fn clear(&mut self, units: Units) {
        self.cells(units.iter()).iter().for_each(|cell| _ = self.contents.cells.remove(cell));
    }

    fn copy(&mut self, to: &[Cell], from: &[Cell]) {
        for (to, from) in to.iter().zip(from) {
            match self.contents.cells.get(from).cloned() {
                Some(names) => self.contents.cells.insert(*to, names),
                None => self.contents.cells.remove(to),
            };
        }
    }

    /// Gives each argument the name of its parameter.
    fn pass(&mut self, passed: &[(Virtual, Virtual)]) {
        if passed.is_empty() {
            return;
        }
        let undefined: Vec<_> = passed.iter().filter(|pair| self.is_undefined(pair.1)).map(|pair| pair.0).collect();
        let (parameters, mut receivers) =
            (FxHashSet::from_iter(passed.iter().map(|pair| pair.0)), FxHashMap::default());
        passed
            .iter()
            .for_each(|&(parameter, argument)| receivers.entry(argument).or_insert(Vec::new()).push(parameter));
        for names in self.contents.cells.values_mut() {
            let renamed = |&(value, chunk): &(Virtual, u32)| {
                receivers.get(&value).into_iter().flatten().map(move |&to| (to, chunk))
            };
            let new: Names = names.iter().flat_map(renamed).collect();
            names.retain(|(value, _)| !parameters.contains(value));
            names.extend(new);
        }
        self.contents.undefined.retain(|value| !parameters.contains(value));
        self.contents.undefined.extend(undefined);
    }

    /// All that an instruction overwrites.
    fn written(&self, instruction: &Instruction) -> Units {
        let constraints = self.machine.constraints(instruction);
        let enclosing = constraints.subsets.iter().filter_map(|subset| match instruction.arguments[subset.position] {
            Argument::Real(register, _) => self.file.aligned(register, subset.enclosing?),
            _ => None,
        });
        let results = instruction.reals().filter(|(_, access)| access.is_write()).map(|(register, _)| register);
        constraints.clobbers | results.chain(enclosing).map(|register| self.file.units(register)).collect()
    }

    fn run(&mut self, instruction: &Instruction) -> Result<(), String> {
        let meaning = instruction.note.entry.map(|entry| &self.ledger.entries[entry]);
        match (meaning, instruction.action, instruction.first_register()) {
            (Some(Meaning::Original(original)), ..) => return self.run_original(instruction, original),
            (Some(Meaning::StandsFor(others)), ..) => {
                others.iter().try_for_each(|other| self.run(other))?;
                let meant: Units = others.iter().map(|other| self.written(other)).collect();
                let written = self.written(instruction);
                self.clear((written - meant) | if others.len() > 1 { meant - written } else { Units::NONE });
                self.machine.overwritten_state(instruction, &mut |class, result| {
                    if result.is_none() {
                        self.contents.cells.remove(&Cell::State(class));
                    }
                });
            }
            _ if let Some((to, from)) = instruction.as_copy() => self.copy(&self.register(to), &self.register(from)),
            (_, Action::Spill(offset), Some(from)) => self.copy(&self.slot(offset, from), &self.register(from)),
            (_, Action::Reload(offset), Some(to)) => self.copy(&self.register(to), &self.slot(offset, to)),
            _ => {
                self.clear(self.written(instruction));
                self.machine.overwritten_state(instruction, &mut |class, _| {
                    _ = self.contents.cells.remove(&Cell::State(class))
                });
            }
        }
        Ok(())
    }

    fn run_original(&mut self, instruction: &Instruction, original: &Instruction) -> Result<(), String> {
        if let Some(violation) = self.machine.constraints(instruction).violation(self.file, instruction) {
            return Err(violation.to_owned());
        }
        let pairs = || original.arguments.iter().zip(&instruction.arguments);
        for pair in pairs() {
            let (&Argument::Virtual(value, Access::Read | Access::ReadFrom(_)), now) = pair else { continue };
            let is_there = match *now {
                Argument::Real(register, _) => {
                    (0..).zip(self.register(register)).all(|(chunk, cell)| self.contents.has(cell, (value, chunk)))
                }
                _ => self
                    .contents
                    .cells
                    .iter()
                    .any(|(cell, names)| matches!(cell, Cell::State(_)) && names.contains(&(value, 0))),
            };
            if !is_there && !self.is_undefined(value) {
                return Err(format!("{value} is not where it is read"));
            }
        }
        self.clear(self.written(instruction));
        for pair in pairs() {
            if let (&Argument::Virtual(value, access), &Argument::Real(register, _)) = pair
                && access.is_write()
            {
                self.define(register, value);
            }
        }
        let cells = &mut self.contents.cells;
        self.machine.overwritten_state(original, &mut |class, result| {
            match result.map(|position| original.arguments[position]) {
                Some(Argument::Virtual(value, _)) => cells.insert(Cell::State(class), smallvec![(value, 0)]),
                _ => cells.remove(&Cell::State(class)),
            };
        });
        Ok(())
    }
}
