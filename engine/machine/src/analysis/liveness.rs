//! The virtual registers that are live at the start of each block.
//!
//! In SSA form that needs no fixed point: from each use of a value, a walk goes backwards until it meets the definition
//! or a block that it has seen. The work is the size of the result.

use crate::code::{Block, Code, MachineBlock};
use crate::instruction::Virtual;
use crate::lists::Lists;
use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, SecondaryMap};
use std::ops::Range;

/// Far more live values than any machine has registers. A block with so many is crowded.
const CROWD: u32 = 160;
/// A value that is live in no more blocks than this is followed even through crowded ones.
const SHORT_LIFE: usize = 16;

#[derive(Clone, Copy)]
pub struct Definition {
    pub block: Block,
    pub site: Site,
}

/// A position in a block.
#[derive(Clone, Copy)]
pub enum Site {
    Parameter(u32),
    Instruction(u32),
}

pub struct Liveness {
    /// For each block, its live parameters and the other values that are live at its start, in ascending order.
    live: Lists<Virtual>,
    predecessors: Lists<Block>,
    pub definitions: SecondaryMap<Virtual, Definition>,
}

impl Liveness {
    pub fn new(code: &Code) -> Liveness {
        Liveness::without_crowds(code, u32::MAX).0
    }

    /// Gives up on the long-lived values that meet a crowded block, which keeps the work linear in the size of the
    /// function. The result is of no use if there are any such values, which come with it.
    pub fn bounded(code: &Code) -> (Liveness, Vec<Virtual>) {
        Liveness::without_crowds(code, CROWD)
    }

    fn without_crowds(code: &Code, crowd: u32) -> (Liveness, Vec<Virtual>) {
        let blocks = (0..code.blocks.len()).map(Block::new);
        let edges = blocks.flat_map(|from| code.blocks[from].successors.iter().map(move |to| (to.as_u32(), from)));
        let predecessors = Lists::dealt_from(code.blocks.len(), edges);
        let (definitions, uses) = definitions_and_uses(code);
        // For each value, the blocks where it is live.
        let mut live = Lists::with_capacity(code.banks.len(), 4 * uses.items.len());
        let (mut pending, mut abandoned) = (Vec::with_capacity(32), Vec::new());
        // For each block, the last value that was found live there, and how many were.
        let mut found = vec![(Virtual::reserved_value(), 0); code.blocks.len()];
        for value in code.banks.keys() {
            let (definition, first) = (definitions[value], live.items.len());
            uses.get(value.index()).iter().for_each(|&block| pending.push(block));
            while let Some(block) = pending.pop() {
                let (latest, count) = &mut found[block.index()];
                if std::mem::replace(latest, value) == value {
                    continue;
                }
                if *count >= crowd && live.items.len() - first >= SHORT_LIFE {
                    abandoned.push(value);
                    pending.clear();
                    break;
                }
                *count += 1;
                live.items.push(block.as_u32());
                if block != definition.block {
                    for &from in predecessors.get(block.index()) {
                        if found[from.index()].0 != value && definition.precedes(from) {
                            pending.push(from);
                        }
                    }
                }
            }
            live.push([]);
        }
        let live = Lists::transposed(&live, found.iter().map(|&(_, count)| count), Virtual::new);
        (Liveness { live, predecessors, definitions }, abandoned)
    }

    /// How many live values all blocks have between them.
    pub fn len(&self) -> usize {
        self.live.items.len()
    }

    /// Where a block's live values lie among all.
    pub fn range(&self, block: Block) -> Range<usize> {
        self.live.range(block.index())
    }

    pub fn at_entry(&self, block: Block) -> &[Virtual] {
        self.live.get(block.index())
    }

    /// Where a value is among those that are live at the start of a block.
    #[inline]
    pub fn position(&self, block: Block, value: Virtual) -> Option<usize> {
        self.at_entry(block).binary_search(&value).ok()
    }

    /// In ascending order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// Whether a later block leads to this one. Blocks must be in reverse postorder.
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&from| from >= block)
    }

    /// The block that a block simply continues, if no other leads to it and it has no parameters.
    pub fn continues(&self, code: &Code, block: Block) -> Option<Block> {
        match self.predecessors(block) {
            &[only] if code.blocks[block].parameters.is_empty() => Some(only),
            _ => None,
        }
    }

    /// The position of a value among the parameters of a block, if it is one.
    pub fn parameter(&self, block: Block, value: Virtual) -> Option<usize> {
        match self.definitions[value] {
            Definition { block: own, site: Site::Parameter(position) } if own == block => Some(position as usize),
            _ => None,
        }
    }

    /// What a predecessor supplies for a value that is live at the start of a block.
    pub fn supplied(&self, from: &MachineBlock, to: Block, value: Virtual) -> Virtual {
        self.parameter(to, value).map_or(value, |position| from.arguments[position])
    }

    /// Reports each value that is live at the end of a block, perhaps several times.
    pub fn at_exit(&self, block: &MachineBlock, mut add: impl FnMut(Virtual)) {
        block.arguments.iter().for_each(|&argument| add(argument));
        for &to in &block.successors {
            let passing = |value: &&Virtual| block.arguments.is_empty() || self.parameter(to, **value).is_none();
            self.at_entry(to).iter().filter(passing).for_each(|&value| add(value));
        }
    }
}

impl Definition {
    /// Whether a value that is live in a block is live at its start.
    fn precedes(self, block: Block) -> bool {
        self.block != block || matches!(self.site, Site::Parameter(_))
    }
}

/// For each value, the blocks that use it and at whose start it is therefore live.
fn definitions_and_uses(code: &Code) -> (SecondaryMap<Virtual, Definition>, Lists<Block>) {
    let mut definitions = SecondaryMap::with_default(Definition { block: Block::new(0), site: Site::Instruction(0) });
    definitions.resize(code.banks.len());
    let mut uses = Vec::with_capacity(code.instruction_count());
    for (block, data) in &code.blocks {
        for (position, &parameter) in (0..).zip(&data.parameters) {
            definitions[parameter] = Definition { block, site: Site::Parameter(position) };
        }
        for (position, instruction) in (0..).zip(&data.instructions) {
            for (value, access) in instruction.virtuals() {
                if access.is_write() {
                    definitions[value] = Definition { block, site: Site::Instruction(position) };
                } else if definitions[value].precedes(block) && code.banks[value].is_some() {
                    uses.push((value.as_u32(), block));
                }
            }
        }
        uses.extend(data.arguments.iter().map(|value| (value.as_u32(), block)));
    }
    uses.retain(|&(value, block)| definitions[Virtual::from_u32(value)].precedes(block));
    (definitions, Lists::dealt(code.banks.len(), &uses))
}
