//! The values that are live at the start of each block, and how soon each is likely to be used.

use super::{Definition, Place};
use crate::code::{Code, MachineBlock, Virtual};
use crate::lists::Lists;
use crate::skeleton::Block;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_ir::Cfg;

/// Each instruction before a use cools it by this factor.
const COOLING: f32 = 0.985;
/// The heat of a value that is live, however distant its uses.
const FAINT: f32 = 1e-20;
/// Each sweep carries heat around loops once more.
const SWEEPS: usize = 3;

#[derive(Clone, Copy)]
pub struct Warmth {
    pub value: Virtual,
    /// The chance of reaching a use, cooled by the way there.
    pub heat: f32,
    /// The block itself uses the value, so the heat does not depend on its successors.
    local: bool,
    /// Its position, if it is a parameter of the block.
    parameter: Option<u32>,
}

/// For each block, its live parameters and the other values that are live at its start, in ascending order.
pub struct Heat(Lists<Warmth>);

impl Warmth {
    pub fn is_parameter(&self) -> bool {
        self.parameter.is_some()
    }

    /// The value that a predecessor supplies for it.
    pub fn supplied(&self, from: &MachineBlock) -> Virtual {
        self.parameter.map_or(self.value, |position| from.arguments[position as usize])
    }
}

/// The heat of a use so many instructions ahead. Unlike `powi`, it rounds the same way on every machine.
pub fn cooled(distance: usize) -> f32 {
    const TABLE: [f32; 1024] = {
        let (mut table, mut index) = ([1.0; 1024], 1);
        while index < table.len() {
            table[index] = table[index - 1] * COOLING;
            index += 1;
        }
        table
    };
    TABLE.get(distance).copied().unwrap_or_else(|| TABLE[TABLE.len() - 1] * TABLE.len() as f32 / distance as f32)
}

impl Heat {
    pub fn new(code: &Code, cfg: &Cfg, definitions: &SecondaryMap<Virtual, Definition>) -> Heat {
        let mut heat = Heat::live_values(code, cfg, definitions);
        let loops = code.blocks.iter().any(|(id, block)| block.successors.iter().any(|&to| to <= id));
        let mut exit = vec![0.0; code.banks.len()];
        for _ in 0..if loops { SWEEPS } else { 1 } {
            for (id, block) in code.blocks.iter().rev() {
                heat.at_entry(id).iter().for_each(|warmth| exit[warmth.value.index()] = 0.0);
                heat.at_exit(code, id, |value, heat| exit[value.index()] += heat);
                let cooling = cooled(block.body().len());
                for warmth in heat.0.get_mut(id.index()).iter_mut().filter(|warmth| !warmth.local) {
                    warmth.heat = (exit[warmth.value.index()] * cooling).clamp(FAINT, 1.0);
                }
            }
        }
        heat
    }

    /// Walks back from the uses of each value to its definition.
    fn live_values(code: &Code, cfg: &Cfg, definitions: &SecondaryMap<Virtual, Definition>) -> Heat {
        let reaches_start = |value: Virtual, block| {
            definitions[value].block != block || matches!(definitions[value].place, Place::Parameter(_))
        };
        let mut uses = Vec::with_capacity(code.instruction_count());
        for (id, block) in code.blocks.iter() {
            let mut note = |value: Virtual, heat: Option<f32>| {
                uses.extend(reaches_start(value, id).then_some((value.as_u32(), (id, heat))));
            };
            for (position, instruction) in block.instructions.iter().enumerate() {
                let reads = instruction.reads().filter(|&value| code.banks[value].is_some());
                reads.for_each(|value| note(value, Some(cooled(position))));
            }
            // Passing a value on is not a use that needs a register: it is as warm as the parameter.
            block.arguments.iter().for_each(|&value| note(value, None));
        }
        let uses = Lists::dealt(code.banks.len(), &uses);

        let (mut live, mut pending) = (Vec::with_capacity(4 * uses.items.len()), Vec::new());
        let mut latest = vec![None; code.blocks.len()];
        for value in code.banks.keys() {
            let definition = definitions[value];
            let mut reach = |block: Block, heat: Option<f32>, pending: &mut Vec<Block>| {
                if latest[block.index()].replace(value) != Some(value) {
                    let parameter = match definition.place {
                        Place::Parameter(position) if block == definition.block => Some(position),
                        _ => None,
                    };
                    let warmth = Warmth { value, heat: heat.unwrap_or(FAINT), local: heat.is_some(), parameter };
                    live.push((block.as_u32(), warmth));
                    pending.extend((block != definition.block).then_some(block));
                }
            };
            uses.get(value.index()).iter().for_each(|&(block, heat)| reach(block, heat, &mut pending));
            while let Some(block) = pending.pop() {
                let predecessors = cfg.predecessors(block.index()).iter().copied().map(Block::new);
                predecessors
                    .filter(|&from| reaches_start(value, from))
                    .for_each(|from| reach(from, None, &mut pending));
            }
        }
        Heat(Lists::dealt(code.blocks.len(), &live))
    }

    /// How many live values all blocks have between them.
    pub fn len(&self) -> usize {
        self.0.items.len()
    }

    pub fn at_entry(&self, block: Block) -> &[Warmth] {
        self.0.get(block.index())
    }

    /// Where a value is among those that are live at the start of a block.
    pub fn position(&self, block: Block, value: Virtual) -> Option<usize> {
        self.at_entry(block).binary_search_by_key(&value, |warmth| warmth.value).ok()
    }

    /// Reports each value that is live at the end of a block, with a share of its heat for each way that it goes on.
    pub fn at_exit(&self, code: &Code, id: Block, mut add: impl FnMut(Virtual, f32)) {
        let block = &code.blocks[id];
        for (side, &to) in block.successors.iter().enumerate() {
            let probability = block.probability(side).max(1e-6);
            self.at_entry(to).iter().for_each(|warmth| add(warmth.supplied(block), warmth.heat * probability));
        }
    }
}
