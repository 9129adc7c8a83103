//! The register units that are live at the start of each block, after allocation.

use crate::code::{Block, Blocks, MachineBlock};
use crate::constraints::Machine;
use crate::instruction::{Action, Instruction};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_target::{Target, Units};

pub struct RealLiveness {
    pub entries: SecondaryMap<Block, Units>,
}

impl RealLiveness {
    /// A move that is dead keeps nothing alive, so chains and cycles of moves die together.
    pub fn new(target: &Target, blocks: &Blocks) -> RealLiveness {
        let mut liveness = RealLiveness { entries: SecondaryMap::with_capacity(blocks.len()) };
        liveness.entries.resize(blocks.len());
        // What was live at the end of each block when it was last visited.
        let mut seen = vec![None; blocks.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, block) in blocks.iter().rev() {
                let mut live = liveness.at_exit(block);
                if seen[id.index()].replace(live) == Some(live) {
                    continue;
                }
                for instruction in block.instructions.iter().rev() {
                    if !RealLiveness::is_dead_move(target, instruction, live) {
                        live = RealLiveness::before(target, instruction, live);
                    }
                }
                changed |= std::mem::replace(&mut liveness.entries[id], live) != live;
            }
        }
        liveness
    }

    pub fn at_exit(&self, block: &MachineBlock) -> Units {
        block.successors.iter().map(|&to| self.entries[to]).collect()
    }

    /// What is live before an instruction, given what is live after it.
    #[inline]
    pub fn before(target: &Target, instruction: &Instruction, after: Units) -> Units {
        // After the epilogue, the caller's registers are live again.
        if instruction.action == Action::Return && instruction.note.stage.is_some() {
            return instruction.units_read(&target.registers) | target.costly();
        }
        let (read, written) = instruction.units_used(target);
        (after - written) | read
    }

    /// Whether anything that an instruction writes to a register is used.
    pub fn is_needed(target: &Target, instruction: &Instruction, after: Units) -> bool {
        let written = instruction.units_written(target);
        written.meets(after) || !target.registers.allocatable.covers(written)
    }

    #[inline]
    pub fn is_dead_move(target: &Target, instruction: &Instruction, after: Units) -> bool {
        matches!(instruction.action, Action::Copy | Action::Reload(_))
            && !instruction.keep
            && !RealLiveness::is_needed(target, instruction, after)
    }
}
