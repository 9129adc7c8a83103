//! Which registers and spill slots are live, and the removal of moves whose results are not.

use super::super::Blocks;
use super::super::registers::Registers;
use super::{is_free, writes_early};
use crate::Target;
use crate::code::{Access, Action, Argument, Instruction, MachineBlock};
use crate::skeleton::Block;
use cranelift_entity::SecondaryMap;
use rulec_dsl::Register;
use smallvec::SmallVec;

/// How far back the instruction that defines a copy's source is looked for.
const WINDOW: usize = 12;

#[derive(Clone, Default, PartialEq)]
pub struct Live {
    pub registers: Registers,
    /// A bit for each word of the spill area. The last element is never zero.
    slots: SmallVec<[u64; 2]>,
}

impl Live {
    /// The element and the bit for the slot at an offset.
    fn locate(target: &Target, slot: u32) -> (usize, u64) {
        let index = slot / target.slot_bytes();
        (index as usize / 64, 1 << (index % 64))
    }

    /// Whether anything that an instruction writes to a register or a slot is used.
    pub fn needs(&self, target: &Target, instruction: &Instruction) -> bool {
        if let Action::Spill(slot) = instruction.action {
            let (element, bit) = Live::locate(target, slot);
            return self.slots.get(element).is_some_and(|bits| bits & bit != 0);
        }
        let written = Registers::written_by(target, instruction);
        !(written & self.registers).is_empty() || !(written - Registers::allocatable(target)).is_empty()
    }

    fn is_dead_move(&self, target: &Target, instruction: &Instruction) -> bool {
        matches!(instruction.action, Action::Copy | Action::Spill(_) | Action::Reload(_))
            && !self.needs(target, instruction)
    }

    /// Goes from after an instruction to before it.
    pub fn step(&mut self, target: &Target, instruction: &Instruction) {
        self.registers =
            (self.registers - Registers::written_by(target, instruction)) | Registers::read_by(instruction);
        if let Action::Spill(slot) | Action::Reload(slot) = instruction.action {
            let (element, bit) = Live::locate(target, slot);
            self.slots.resize(self.slots.len().max(element + 1), 0);
            self.slots[element] &= !bit;
            self.slots[element] |= if matches!(instruction.action, Action::Reload(_)) { bit } else { 0 };
            while self.slots.last() == Some(&0) {
                self.slots.pop();
            }
        }
    }

    fn include(&mut self, other: &Live) {
        self.registers |= other.registers;
        self.slots.resize(self.slots.len().max(other.slots.len()), 0);
        self.slots.iter_mut().zip(&other.slots).for_each(|(bits, others)| *bits |= others);
    }
}

pub struct Liveness {
    pub entries: SecondaryMap<Block, Live>,
}

impl Liveness {
    /// A move that is dead keeps nothing alive, so chains and cycles of moves die together.
    pub fn new(target: &Target, blocks: &Blocks) -> Liveness {
        let mut liveness = Liveness { entries: SecondaryMap::with_capacity(blocks.len()) };
        // The visit at which each block's entry last changed, and at which the block was last visited.
        let mut changed = SecondaryMap::<Block, u64>::with_capacity(blocks.len());
        let mut visited = changed.clone();
        let mut clock = 0;
        loop {
            let start = clock;
            for (id, block) in blocks.iter().rev() {
                if visited[id] != 0 && block.successors.iter().all(|&to| changed[to] < visited[id]) {
                    continue;
                }
                clock += 1;
                visited[id] = clock;
                let mut live = liveness.at_exit(block);
                for instruction in block.instructions.iter().rev() {
                    if !live.is_dead_move(target, instruction) {
                        live.step(target, instruction);
                    }
                }
                if live != liveness.entries[id] {
                    (liveness.entries[id], changed[id]) = (live, clock);
                }
            }
            if clock == start {
                return liveness;
            }
        }
    }

    fn at_exit(&self, block: &MachineBlock) -> Live {
        let mut live = Live::default();
        block.successors.iter().for_each(|&to| live.include(&self.entries[to]));
        live
    }

    /// Removes the dead moves, and the copies whose source can be computed in their destination.
    pub fn sweep(&self, target: &Target, blocks: &mut Blocks) {
        let mut kept = Vec::new();
        for block in blocks.values_mut() {
            let mut live = self.at_exit(block);
            kept.clear();
            kept.resize(block.instructions.len(), true);
            for position in (0..block.instructions.len()).rev() {
                let (earlier, rest) = block.instructions.split_at_mut(position);
                let instruction = &rest[0];
                let coalesced =
                    |(to, from)| to == from || !live.registers.contains(from) && retarget(target, earlier, from, to);
                if live.is_dead_move(target, instruction) || instruction.as_copy().is_some_and(coalesced) {
                    kept[position] = false;
                } else {
                    live.step(target, instruction);
                }
            }
            let mut kept = kept.iter();
            block.instructions.retain(|_| kept.next() == Some(&true));
        }
    }
}

/// Renames the last value of `from` in some instructions to `to`, if it is defined there and `to` is idle meanwhile.
fn retarget(target: &Target, instructions: &mut [Instruction], from: Register, to: Register) -> bool {
    let allocatable = Registers::allocatable(target);
    if !allocatable.contains(from) || !allocatable.contains(to) {
        return false;
    }
    let mut renamed = SmallVec::<[(usize, usize); 4]>::new();
    for (index, instruction) in instructions.iter().enumerate().rev().take(WINDOW) {
        let written = Registers::written_by(target, instruction);
        let positions = |write: bool| {
            let arguments = instruction.arguments.iter().enumerate();
            arguments.filter_map(move |(position, argument)| match argument {
                Argument::Real(register, access) if *register == from && access.is_write() == write => {
                    Some((position, *access))
                }
                _ => None,
            })
        };
        let tied = positions(true).any(|(_, access)| matches!(access, Access::WriteOver(_)));
        let defines = written.contains(from) && !tied;
        if written.contains(to) || writes_early(target, instruction, from) && !tied {
            return false;
        }
        renamed.extend(positions(true).map(|(position, _)| (index, position)));
        if defines {
            if !positions(true).all(|(position, _)| is_free(instruction, position)) {
                return false;
            }
            for (index, position) in renamed {
                if let Argument::Real(register, _) = &mut instructions[index].arguments[position] {
                    *register = to;
                }
            }
            return true;
        }
        if Registers::read_by(instruction).contains(to) || positions(false).any(|(_, access)| access != Access::Read) {
            return false;
        }
        renamed.extend(positions(false).map(|(position, _)| (index, position)));
    }
    false
}
