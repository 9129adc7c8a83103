//! What a function's instructions read and wrote before spilling, which the checker holds the later code to, and
//! by which [values are followed](crate::debug) for a debugger.

use crate::code::{Block, Code};
use crate::instruction::{Action, Instruction, Virtual};
use crate::note::Entry;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

pub enum Meaning {
    /// The same instruction, over virtual registers.
    Original(Box<Instruction>),
    /// It does what these allocated instructions would do one after another.
    StandsFor(Vec<Instruction>),
}

#[derive(Default)]
pub struct Ledger {
    pub entries: PrimaryMap<Entry, Meaning>,
    /// For each block, the parameters of its successor, each with its argument.
    pub passed: SecondaryMap<Block, Vec<(Virtual, Virtual)>>,
    /// The definition of the function's arguments.
    pub received: Option<Instruction>,
    /// The values for which any bits will do.
    pub is_undefined: SecondaryMap<Virtual, bool>,
}

impl Code {
    /// Starts to keep the ledger. The code must be about to be spilled.
    pub fn open_ledger(&mut self) {
        let mut ledger = Ledger::default();
        for (id, block) in self.blocks.iter().filter(|(_, block)| !block.arguments.is_empty()) {
            let parameters = self.blocks[block.successors[0]].parameters.iter().copied();
            ledger.passed[id] = parameters.zip(block.arguments.iter().copied()).collect();
        }
        ledger.received =
            self.blocks[Block::new(0)].instructions.first().filter(|it| it.action == Action::Define).cloned();
        let members = self.windows.values_mut().flat_map(|window| &mut window.members);
        for instruction in self.blocks.values_mut().flat_map(|block| &mut block.instructions).chain(members) {
            if instruction.action == Action::Define && !instruction.keep {
                instruction.writes().for_each(|value| ledger.is_undefined[value] = true);
            }
            instruction.note.entry = ledger.entries.push(Meaning::Original(Box::new(instruction.clone()))).into();
        }
        self.ledger = Some(ledger);
    }
}

/// Records that an instruction takes the place of others, if there is a ledger.
pub fn stands_for(ledger: &mut Option<Ledger>, instruction: &mut Instruction, others: &[Instruction]) {
    instruction.note.entry =
        ledger.as_mut().map(|ledger| ledger.entries.push(Meaning::StandsFor(others.to_vec()))).into();
}
