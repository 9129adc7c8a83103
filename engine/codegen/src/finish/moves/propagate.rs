//! Finds the registers and spill slots that hold the same value, drops moves between them, and reads each value from
//! where it was first, so that its copies may die.

use super::super::Blocks;
use super::super::registers::Registers;
use super::{is_free, writes_early};
use crate::Target;
use crate::code::{Action, Argument, Instruction};
use crate::skeleton::Block;
use cranelift_entity::EntityRef;
use rulec_dsl::Register;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(Register),
    Slot(u32),
}

/// Each register holds what its place holds. A place that is a register had the value first.
#[derive(Clone, Default)]
struct Equalities(SmallVec<[(Register, Place); 8]>);

impl Equalities {
    fn holders(&self, place: Place) -> impl Iterator<Item = Register> {
        self.0.iter().filter(move |fact| fact.1 == place).map(|fact| fact.0)
    }

    fn places(&self, register: Register) -> impl Iterator<Item = Place> {
        self.0.iter().filter(move |fact| fact.0 == register).map(|fact| fact.1)
    }

    fn originals(&self, register: Register) -> impl Iterator<Item = Register> {
        self.places(register).filter_map(|place| match place {
            Place::Register(original) => Some(original),
            Place::Slot(_) => None,
        })
    }

    fn forget(&mut self, written: Registers) {
        self.0.retain(|&mut (register, place)| {
            !written.contains(register) && !matches!(place, Place::Register(other) if written.contains(other))
        });
    }

    fn is_redundant(&self, instruction: &Instruction) -> bool {
        let holds = |register, place| self.0.contains(&(register, place));
        match (instruction.action, instruction.first_register(), instruction.as_copy()) {
            (Action::Spill(slot) | Action::Reload(slot), Some(register), _) => holds(register, Place::Slot(slot)),
            (_, _, Some((to, from))) => {
                to == from || holds(from, Place::Register(to)) || holds(to, Place::Register(from))
            }
            _ => false,
        }
    }

    /// Steps over an instruction that is not redundant.
    fn step(&mut self, target: &Target, instruction: &Instruction) {
        if !self.0.is_empty() {
            self.forget(Registers::written_by(target, instruction));
        }
        let Some(register) = instruction.first_register() else { return };
        let added: SmallVec<[(Register, Place); 4]> = match (instruction.action, instruction.as_copy()) {
            (Action::Spill(slot), _) => {
                self.0.retain(|fact| fact.1 != Place::Slot(slot));
                let equals = self.originals(register).chain(self.holders(Place::Register(register)));
                equals.chain([register]).map(|holder| (holder, Place::Slot(slot))).collect()
            }
            (Action::Reload(slot), _) => {
                let holders = self.holders(Place::Slot(slot)).filter(|holder| holder.bank == register.bank);
                holders.map(Place::Register).chain([Place::Slot(slot)]).map(|place| (register, place)).collect()
            }
            // The rules may not accept a reserved register wherever they accept another.
            (_, Some((to, from))) if [to, from].iter().all(|&side| Registers::allocatable(target).contains(side)) => {
                self.places(from).chain([Place::Register(from)]).map(|place| (to, place)).collect()
            }
            _ => return,
        };
        self.0.extend(added);
    }

    fn read_originals(&self, target: &Target, instruction: &mut Instruction) {
        if let (Action::Reload(slot), Some(to)) = (instruction.action, instruction.first_register())
            && let Some(from) = self.holders(Place::Slot(slot)).find(|holder| holder.bank == to.bank)
        {
            *instruction = Instruction::copy(to, from);
        }
        for position in 0..instruction.arguments.len() {
            if let Argument::Real(register, access) = instruction.arguments[position]
                && !access.is_write()
                && let Some(original) = self.originals(register).next()
                && is_free(instruction, position)
                && !writes_early(target, instruction, original)
            {
                instruction.arguments[position] = Argument::Real(original, access);
            }
        }
    }
}

pub fn run(target: &Target, blocks: &mut Blocks) {
    let entries = at_entries(target, blocks);
    for (block, known) in blocks.values_mut().zip(entries) {
        let mut known = known.unwrap_or_default();
        block.instructions.retain_mut(|instruction| {
            if known.is_redundant(instruction) {
                return false;
            }
            if !known.0.is_empty() {
                known.read_originals(target, instruction);
            }
            if known.is_redundant(instruction) {
                return false;
            }
            known.step(target, instruction);
            true
        });
    }
}

/// What holds at the start of each block, on every path to it.
fn at_entries(target: &Target, blocks: &Blocks) -> Vec<Option<Equalities>> {
    let mut entries: Vec<Option<Equalities>> = vec![None; blocks.len()];
    let mut stale = vec![false; blocks.len()];
    (entries[0], stale[0]) = (Some(Equalities::default()), true);
    while stale.contains(&true) {
        for index in 0..blocks.len() {
            if !std::mem::take(&mut stale[index]) {
                continue;
            }
            let (block, mut known) = (&blocks[Block::new(index)], entries[index].clone().unwrap_or_default());
            for instruction in &block.instructions {
                if !known.is_redundant(instruction) {
                    known.step(target, instruction);
                }
            }
            for to in block.successors.iter().map(|to| to.index()) {
                stale[to] |= entries[to].is_none();
                let entry = entries[to].get_or_insert_with(|| known.clone());
                let before = entry.0.len();
                entry.0.retain(|fact| known.0.contains(fact));
                stale[to] |= entry.0.len() != before;
            }
        }
    }
    entries
}
