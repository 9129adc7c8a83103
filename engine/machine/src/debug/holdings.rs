//! Finds the real registers and spill slots that hold each virtual register, in code that has its frame.
//!
//! The [ledger](crate::ledger) says what each instruction wrote before spilling, and which moves it stands for. So the
//! code can be run on names: a result names its register, a move copies names, any other write forgets them, and an
//! edge gives each argument the name of its parameter too. A join keeps what all its edges agree on, and the blocks are
//! run again until nothing changes. A value is followed until it is overwritten, which is often long after its last use.
//!
//! ```text
//! v0 = define r0         v0: r0
//! r4 <- r0               v0: r0, r4
//! v1 = call f            v0: r4       v1: r0
//! jump (v2 = v1)         v0: r4       v1: r0     v2: r0
//! ```
//!
//! A name always means the latest value of its register. An earlier one would have come round a loop, and the edge
//! into that loop has no such name.

use crate::code::{Block, Code};
use crate::frame::tail_calls;
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use crate::ledger::{Ledger, Meaning};
use crate::note::Stage;
use crate::request::Request;
use cranelift_entity::EntityRef;
use rulec_dsl::Register;
use rulec_rewrite::Constant;
use rulec_target::{Target, Units};
use smallvec::SmallVec;

/// The most names that are followed at once. It bounds the work for each instruction.
const MAX_HOLDINGS: usize = 256;
/// How many times the code may be run on average. If that is not enough, no value is followed from block to block.
const MAX_RUNS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    /// At an offset in the spill area. It was filled from a register of this bank.
    Slot {
        offset: u32,
        bank: u8,
    },
}

/// Sorted by name. The places of one name are in the order in which it came to them.
#[derive(Clone, Default)]
pub struct Holdings(Vec<(Virtual, Place)>);

/// A call, or a jump that stands for one.
pub struct Call {
    /// The id of its [symbol](crate::Symbols), unless the call is indirect.
    pub callee: Option<u32>,
    pub is_tail: bool,
    pub arguments: SmallVec<[(Register, Virtual); 4]>,
}

pub struct Follower<'a> {
    target: &'a Target,
    code: &'a Code,
    ledger: &'a Ledger,
}

impl Holdings {
    pub fn places(&self, value: Virtual) -> impl Iterator<Item = Place> {
        let start = self.0.partition_point(|&(own, _)| own < value);
        self.0[start..].iter().take_while(move |&&(own, _)| own == value).map(|&(_, place)| place)
    }

    fn add(&mut self, value: Virtual, place: Place) {
        if self.0.len() == MAX_HOLDINGS {
            // The first names are the function's arguments, and the last ones are about to be used.
            self.0.remove(MAX_HOLDINGS / 2);
        }
        self.0.insert(self.0.partition_point(|&(own, _)| own <= value), (value, place));
    }

    /// Keeps what another agrees with, and says whether anything is lost.
    fn meet(&mut self, other: &Holdings) -> bool {
        let count = self.0.len();
        self.0.retain(|&(value, place)| other.places(value).any(|own| own == place));
        self.0.len() < count
    }

    /// Gives each argument the name of its parameter.
    fn pass(&mut self, passed: &[(Virtual, Virtual)]) {
        if passed.is_empty() {
            return;
        }
        let old = self.clone();
        for &(parameter, _) in passed {
            let start = self.0.partition_point(|&(own, _)| own < parameter);
            self.0.drain(start..start + self.places(parameter).count());
        }
        for &(parameter, argument) in passed {
            old.places(argument).for_each(|place| self.add(parameter, place));
        }
    }
}

impl<'a> Follower<'a> {
    /// `None` unless the code has kept its ledger.
    pub fn new(target: &'a Target, code: &'a Code) -> Option<Self> {
        Some(Follower { target, code, ledger: code.ledger.as_ref()? })
    }

    /// What holds at the start of each block.
    pub fn entries(&self) -> Vec<Holdings> {
        let blocks = &self.code.blocks;
        let mut received = Holdings::default();
        for (value, access) in self.ledger.received.iter().flat_map(Instruction::virtuals) {
            if let Access::WriteTo(register) = access {
                received.add(value, Place::Register(register));
            }
        }
        let (mut entries, mut is_stale) = (vec![None; blocks.len()], vec![false; blocks.len()]);
        (entries[0], is_stale[0]) = (Some(received), true);
        let mut allowance = MAX_RUNS * (self.code.instruction_count() + blocks.len());
        while let Some(first) = is_stale.iter().position(|&is_stale| is_stale) {
            for (id, block) in blocks.iter().skip(first) {
                let is_run = std::mem::take(&mut is_stale[id.index()]);
                let work = 1 + if is_run { block.instructions.len() + block.successors.len() / 2 } else { 0 };
                let Some(rest) = allowance.checked_sub(work) else { return vec![Holdings::default(); blocks.len()] };
                allowance = rest;
                let Some(mut holdings) = is_run.then(|| entries[id.index()].clone()).flatten() else { continue };
                block.instructions.iter().for_each(|instruction| self.step(&mut holdings, instruction));
                holdings.pass(&self.ledger.passed[id]);
                for to in block.successors.iter().map(|to| to.index()) {
                    match &mut entries[to] {
                        Some(entry) => is_stale[to] |= entry.meet(&holdings),
                        entry => (*entry, is_stale[to]) = (Some(holdings.clone()), true),
                    }
                }
            }
        }
        entries.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// Runs one instruction.
    pub fn step(&self, holdings: &mut Holdings, instruction: &Instruction) {
        let slot = |offset, register: Register| Place::Slot { offset, bank: register.bank };
        match (self.meaning(instruction), instruction.action, instruction.first_register()) {
            (Some(Meaning::Original(original)), ..) => {
                self.forget(holdings, self.written(instruction));
                for pair in original.arguments.iter().zip(&instruction.arguments) {
                    if let (&Argument::Virtual(value, access), &Argument::Real(register, _)) = pair
                        && access.is_write()
                    {
                        holdings.add(value, Place::Register(register));
                    }
                }
            }
            (Some(Meaning::StandsFor(others)), ..) => {
                others.iter().for_each(|other| self.step(holdings, other));
                let meant: Units = others.iter().map(|other| self.written(other)).collect();
                let written = self.written(instruction);
                // A folded instruction no longer writes its result anywhere.
                self.forget(holdings, (written - meant) | (meant - written));
            }
            _ if let Some((to, from)) = instruction.as_copy() => {
                self.copy(holdings, Place::Register(to), Place::Register(from))
            }
            (_, Action::Spill(offset), Some(from)) => self.copy(holdings, slot(offset, from), Place::Register(from)),
            (_, Action::Reload(offset), Some(to)) => self.copy(holdings, Place::Register(to), slot(offset, to)),
            _ => self.forget(holdings, self.written(instruction)),
        }
    }

    /// The units that an instruction overwrites. A pop names its registers only by a mask, which its step explains.
    pub fn written(&self, instruction: &Instruction) -> Units {
        let step = match instruction.note.stage {
            Some(Stage::Epilogue(done)) => self.code.outline.epilogue.get(usize::from(done)),
            _ => None,
        };
        let popped = match step {
            Some(&Request::Pop { bank, set }) => self.target.registers.units_of(bank, set),
            _ => Units::NONE,
        };
        instruction.units_written(self.target) | popped
    }

    /// The units that may be overwritten before the last machine instruction of an instruction starts.
    pub fn written_midway(&self, instruction: &Instruction) -> Units {
        let (library, file) = (&self.target.rules.library, &self.target.registers);
        match instruction.template().map(|template| &library.instructions[template]) {
            Some(template) if template.size <= library.machine.instruction_bytes => Units::NONE,
            Some(template) if instruction.is_call() => {
                template.clobbers.iter().chain(&self.target.link).map(|&register| file.units(register)).collect()
            }
            _ => self.written(instruction),
        }
    }

    /// The call that the instruction at a position in a block makes.
    pub fn call(&self, block: Block, position: usize) -> Option<Call> {
        let (call, is_tail) = match &self.code.blocks[block].instructions[position..] {
            [call, ..] if call.is_call() => (call, false),
            [_, last] if last.action == Action::Return => (self.call_within(last)?, true),
            _ => return None,
        };
        let callee = match tail_calls::callee(call) {
            Some(Argument::Constant(Constant::Symbol { id, .. })) => Some(id),
            _ => None,
        };
        let Some(Meaning::Original(original)) = self.meaning(call) else { return None };
        let arguments = original.virtuals().filter_map(|(value, access)| match access {
            Access::ReadFrom(register) => Some((register, value)),
            _ => None,
        });
        Some(Call { callee, is_tail, arguments: arguments.collect() })
    }

    fn call_within(&self, instruction: &'a Instruction) -> Option<&'a Instruction> {
        match self.meaning(instruction)? {
            Meaning::Original(_) => instruction.is_call().then_some(instruction),
            Meaning::StandsFor(others) => self.call_within(others.first()?),
        }
    }

    fn meaning(&self, instruction: &Instruction) -> Option<&'a Meaning> {
        instruction.note.entry.map(|entry| &self.ledger.entries[entry])
    }

    fn forget(&self, holdings: &mut Holdings, units: Units) {
        let is_lost = |place| matches!(place, Place::Register(own) if self.target.registers.units(own).meets(units));
        if !units.is_empty() {
            holdings.0.retain(|&(_, place)| !is_lost(place));
        }
    }

    fn copy(&self, holdings: &mut Holdings, to: Place, from: Place) {
        let names: SmallVec<[Virtual; 4]> =
            holdings.0.iter().filter(|&&(_, place)| place == from).map(|&(value, _)| value).collect();
        let file = &self.target.registers;
        let end = |offset: u32, bank: u8| offset + file.bank(bank).ty.bytes();
        match to {
            Place::Register(register) => self.forget(holdings, file.units(register)),
            Place::Slot { offset, bank } => holdings.0.retain(|&(_, place)| match place {
                Place::Slot { offset: own, bank: own_bank } => end(own, own_bank) <= offset || end(offset, bank) <= own,
                Place::Register(_) => true,
            }),
        }
        names.into_iter().for_each(|value| holdings.add(value, to));
    }
}
