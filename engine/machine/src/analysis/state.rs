//! Where machine state holds something that will be read, so that nothing may overwrite it.
//!
//! State is read soon after it is set, and enters only blocks that have one predecessor. So a short look ahead decides.

use crate::code::{Block, Code, Phase};
use crate::constraints::Machine;
use crate::instruction::Instruction;
use cranelift_entity::SecondaryMap;
use rulec_target::Target;

/// How many instructions are looked at. State that none of them overwrites is taken to be live.
const LOOKAHEAD: usize = 64;

pub struct StateLiveness {
    at_entry: SecondaryMap<Block, bool>,
    /// How many pieces of state the machine has.
    pieces: usize,
}

impl StateLiveness {
    pub fn new(target: &Target, code: &Code) -> StateLiveness {
        let pieces = target.machine().classes.values().filter(|class| class.bank.is_none()).count();
        let mut liveness = StateLiveness { at_entry: SecondaryMap::new(), pieces };
        let mut changed = pieces > 0;
        while std::mem::take(&mut changed) {
            for block in code.blocks.keys().rev() {
                if !liveness.at_entry[block] && liveness.find(target, code, block, 0, usize::MAX) {
                    (liveness.at_entry[block], changed) = (true, true);
                }
            }
        }
        liveness
    }

    pub fn at_entry(&self, block: Block) -> bool {
        self.at_entry[block]
    }

    pub fn before(&self, target: &Target, code: &Code, block: Block, position: usize) -> bool {
        self.find(target, code, block, position, LOOKAHEAD)
    }

    fn find(&self, target: &Target, code: &Code, block: Block, position: usize, limit: usize) -> bool {
        let block = &code.blocks[block];
        for (distance, instruction) in block.instructions[position..].iter().enumerate() {
            if distance == limit || reads_state(code, instruction) {
                return true;
            }
            let mut overwritten = 0u64;
            target.overwritten_state(instruction, &mut |class, _| overwritten |= 1 << (class % 64));
            if overwritten.count_ones() as usize == self.pieces && !instruction.predicated {
                return false;
            }
        }
        block.successors.iter().any(|&to| self.at_entry[to])
    }
}

/// After allocation, only state is still virtual.
fn reads_state(code: &Code, instruction: &Instruction) -> bool {
    instruction.reads().any(|value| code.phase > Phase::Ssa || code.banks[value].is_none())
}
