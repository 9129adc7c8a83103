//! How near the next use of each value is.
//!
//! A distance cannot say that a use lies on an unlikely path, so the measure is a *nearness*: the chance of reaching a
//! use, discounted for each instruction on the way. It is 1 at a use. A value whose only use is 46 instructions down a
//! branch that is taken one time in four has 0.5 × 0.25.

use crate::analysis::Liveness;
use crate::code::{Block, Code, MachineBlock};
use crate::instruction::Virtual;
use crate::operands::Operands;
use cranelift_entity::EntityRef;

/// What one instruction discounts. Nearer to 1, the likelihood of a use counts for more against its distance.
const DISCOUNT: f32 = 0.985;
/// The nearness of a value that is live, however distant its uses.
const FAINT: f32 = 1e-20;
/// Each sweep carries nearness around loops once more. A third changes the code by less than 0.1%.
const SWEEPS: usize = 2;

/// The next use of a value: at a position in the block, or with some nearness at its end.
#[derive(Clone, Copy)]
pub struct NextUse {
    pub position: u32,
    pub nearness: f32,
}

impl NextUse {
    pub const NONE: NextUse = NextUse { position: 0, nearness: 0.0 };

    pub fn is_live(self) -> bool {
        self.nearness > 0.0
    }
}

pub struct NextUses {
    /// For each live value of each block, as seen from the start of the block.
    pub nearness: Vec<f32>,
    pub at_entry: Vec<NextUse>,
    /// For each operand, after its instruction.
    pub after: Vec<NextUse>,
}

/// The nearness of a use so many instructions ahead. Unlike `powi`, it rounds the same way on every machine.
pub fn discounted(distance: usize) -> f32 {
    const TABLE: [f32; 1024] = {
        let (mut table, mut index) = ([1.0; 1024], 1);
        while index < table.len() {
            table[index] = table[index - 1] * DISCOUNT;
            index += 1;
        }
        table
    };
    TABLE.get(distance).copied().unwrap_or_else(|| TABLE[TABLE.len() - 1] * TABLE.len() as f32 / distance as f32)
}

impl NextUses {
    pub fn new(code: &Code, liveness: &Liveness, operands: &Operands) -> NextUses {
        let mut uses = NextUses {
            nearness: vec![FAINT; liveness.len()],
            at_entry: Vec::with_capacity(liveness.len()),
            after: vec![NextUse::NONE; operands.all.len()],
        };
        uses.between_blocks(code, liveness, operands);
        uses.within_blocks(code, liveness, operands);
        uses
    }

    /// Passing a value on is not a use that needs a register: it is as near as the parameter.
    fn between_blocks(&mut self, code: &Code, liveness: &Liveness, operands: &Operands) {
        let mut scratch = vec![0.0; code.banks.len()];
        let mut is_used_here = Vec::with_capacity(liveness.len());
        for id in code.blocks.keys() {
            liveness.at_entry(id).iter().for_each(|value| scratch[value.index()] = 0.0);
            for (position, step) in operands.of_block(id).iter().enumerate().rev() {
                operands.of(step).iter().for_each(|operand| scratch[operand.value.index()] = discounted(position));
            }
            for (value, nearness) in liveness.at_entry(id).iter().zip(&mut self.nearness[liveness.range(id)]) {
                is_used_here.push(scratch[value.index()] > 0.0);
                *nearness = nearness.max(scratch[value.index()]);
            }
        }
        // Many blocks only split an edge. Their values are those of the next block, and none is used.
        let is_passage = |(id, block): (Block, &MachineBlock)| {
            matches!(block.successors[..], [to] if to != id && liveness.at_entry(to) == liveness.at_entry(id))
                && block.arguments.is_empty()
                && operands.of_block(id).iter().all(|step| step.operands.is_empty())
        };
        let is_passage: Vec<bool> = code.blocks.iter().map(is_passage).collect();
        let has_loops = code.blocks.keys().any(|id| liveness.is_header(id));
        for _ in 0..if has_loops { SWEEPS } else { 1 } {
            for (id, block) in code.blocks.iter().rev() {
                if is_passage[id.index()] {
                    self.pass_through(liveness, id, block);
                    continue;
                }
                liveness.at_entry(id).iter().for_each(|value| scratch[value.index()] = 0.0);
                self.at_exit(code, liveness, id, |value, nearness| scratch[value.index()] += nearness);
                let discount = discounted(block.body().len());
                for (value, index) in liveness.at_entry(id).iter().zip(liveness.range(id)) {
                    if !is_used_here[index] {
                        self.nearness[index] = (scratch[value.index()] * discount).clamp(FAINT, 1.0);
                    }
                }
            }
        }
    }

    fn pass_through(&mut self, liveness: &Liveness, id: Block, block: &MachineBlock) {
        let (probability, discount) = (block.probability(0).max(1e-6), discounted(block.body().len()));
        self.nearness.copy_within(liveness.range(block.successors[0]), liveness.range(id).start);
        for nearness in &mut self.nearness[liveness.range(id)] {
            *nearness = (*nearness * probability * discount).clamp(FAINT, 1.0);
        }
    }

    fn within_blocks(&mut self, code: &Code, liveness: &Liveness, operands: &Operands) {
        // Between blocks, no value has a use.
        let mut next = vec![NextUse::NONE; code.banks.len()];
        for (id, block) in code.blocks.iter() {
            let end = block.instructions.len() as u32;
            self.at_exit(code, liveness, id, |value, share| {
                next[value.index()] = NextUse { position: end, nearness: next[value.index()].nearness + share };
            });
            for (position, step) in (0..end).zip(operands.of_block(id)).rev() {
                for (operand, after) in operands.of(step).iter().zip(&mut self.after[step.operands.clone()]) {
                    *after = next[operand.value.index()];
                }
                for operand in operands.of(step) {
                    let is_write = operand.access.is_write();
                    next[operand.value.index()] =
                        if is_write { NextUse::NONE } else { NextUse { position, nearness: 1.0 } };
                }
            }
            let live = liveness.at_entry(id).iter();
            self.at_entry.extend(live.map(|value| std::mem::replace(&mut next[value.index()], NextUse::NONE)));
        }
    }

    /// Reports each value that is live at the end of a block, with a share of its nearness for each way that it goes on.
    fn at_exit(&self, code: &Code, liveness: &Liveness, id: Block, mut add: impl FnMut(Virtual, f32)) {
        let block = &code.blocks[id];
        for (side, &to) in block.successors.iter().enumerate() {
            let probability = block.probability(side).max(1e-6);
            for (&value, nearness) in liveness.at_entry(to).iter().zip(&self.nearness[liveness.range(to)]) {
                let supplied = if block.arguments.is_empty() { value } else { liveness.supplied(block, to, value) };
                add(supplied, nearness * probability);
            }
        }
    }
}
