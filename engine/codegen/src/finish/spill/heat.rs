//! The values that are live at the start of each block, and how soon each is likely to be used.

use super::{Definition, reads};
use crate::code::{Code, Virtual};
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
}

/// For each block, its live parameters and the other values that are live at its start, in ascending order.
pub struct Heat(SecondaryMap<Block, Vec<Warmth>>);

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
                heat.0[id].iter().for_each(|warmth| exit[warmth.value.index()] = 0.0);
                heat.at_exit(code, id, |value, heat| exit[value.index()] += heat);
                let cooling = cooled(block.body().len());
                for warmth in heat.0[id].iter_mut().filter(|warmth| !warmth.local) {
                    warmth.heat = (exit[warmth.value.index()] * cooling).clamp(FAINT, 1.0);
                }
            }
        }
        heat
    }

    /// Walks back from the uses of each value to its definition.
    fn live_values(code: &Code, cfg: &Cfg, definitions: &SecondaryMap<Virtual, Definition>) -> Heat {
        let reaches_start =
            |value: Virtual, block| definitions[value].block != block || definitions[value].position.is_none();
        let mut uses = Vec::new();
        for (id, block) in code.blocks.iter() {
            for (position, instruction) in block.instructions.iter().enumerate() {
                uses.extend(
                    reads(code, instruction)
                        .filter(|&value| reaches_start(value, id))
                        .map(|value| (value, id, position)),
                );
            }
            // Passing a value on is not a use that needs a register: it is as warm as the parameter.
            uses.extend(
                block.arguments.iter().filter(|&&value| reaches_start(value, id)).map(|&value| (value, id, usize::MAX)),
            );
        }
        uses.sort_unstable();
        uses.dedup_by_key(|&mut (value, block, _)| (value, block));

        let mut lists = SecondaryMap::<Block, Vec<Warmth>>::with_capacity(code.blocks.len());
        let mut pending = Vec::new();
        for group in uses.chunk_by(|first, second| first.0 == second.0) {
            let value = group[0].0;
            for &(_, block, position) in group {
                let local = position != usize::MAX;
                lists[block].push(Warmth { value, heat: if local { cooled(position) } else { FAINT }, local });
                pending.push(block);
            }
            while let Some(block) = pending.pop() {
                if block == definitions[value].block {
                    continue;
                }
                for from in cfg.predecessors(block.index()).iter().copied().map(Block::new) {
                    if reaches_start(value, from) && lists[from].last().is_none_or(|last| last.value != value) {
                        lists[from].push(Warmth { value, heat: FAINT, local: false });
                        pending.push(from);
                    }
                }
            }
        }
        Heat(lists)
    }

    pub fn at_entry(&self, block: Block) -> &[Warmth] {
        &self.0[block]
    }

    pub fn of(&self, block: Block, value: Virtual) -> Option<f32> {
        let list = &self.0[block];
        list.binary_search_by_key(&value, |warmth| warmth.value).ok().map(|position| list[position].heat)
    }

    /// Reports each value that is live at the end of a block, with a share of its heat for each way that it goes on.
    pub fn at_exit(&self, code: &Code, id: Block, mut add: impl FnMut(Virtual, f32)) {
        let block = &code.blocks[id];
        for (side, &to) in block.successors.iter().enumerate() {
            let (probability, parameters) = (block.probability(side).max(1e-6), &code.blocks[to].parameters);
            for warmth in &self.0[to] {
                let position = parameters.iter().position(|&parameter| parameter == warmth.value);
                add(position.map_or(warmth.value, |position| block.arguments[position]), warmth.heat * probability);
            }
        }
    }
}
