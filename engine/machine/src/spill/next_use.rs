//! How near the next use of each value is.
//!
//! A distance cannot say that a use lies on an unlikely path, so the measure is a *nearness*: the chance of reaching a
//! use, discounted for each instruction on the way. It is 1 at a use. A value whose only use is 46 instructions down a
//! branch that is taken one time in four has 0.5 × 0.25.

use crate::analysis::Liveness;
use crate::code::{Block, Code};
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
        for id in liveness.blocks() {
            liveness.at_entry(id).iter().for_each(|value| scratch[value.index()] = 0.0);
            for (position, step) in operands.of_block(id).iter().enumerate().rev() {
                operands.of(step).iter().for_each(|operand| scratch[operand.value.index()] = discounted(position));
            }
            for (value, nearness) in liveness.at_entry(id).iter().zip(&mut self.nearness[liveness.range(id)]) {
                is_used_here.push(scratch[value.index()] > 0.0);
                *nearness = nearness.max(scratch[value.index()]);
            }
        }
        // What follows the last loop is settled by the first sweep.
        let latches =
            code.blocks.keys().filter(|&id| liveness.is_header(id)).flat_map(|id| liveness.predecessors(id).last());
        let looping = latches.max().map_or(0, |last| last.index() + 1);
        for sweep in 0..SWEEPS {
            for id in liveness.blocks().rev().skip_while(|id| sweep > 0 && id.index() >= looping) {
                liveness.at_entry(id).iter().for_each(|value| scratch[value.index()] = 0.0);
                self.at_exit(code, liveness, id, |value, nearness| scratch[value.index()] += nearness);
                let discount = discounted(code.blocks[id].body().len());
                for (value, index) in liveness.at_entry(id).iter().zip(liveness.range(id)) {
                    if !is_used_here[index] {
                        self.nearness[index] = (scratch[value.index()] * discount).clamp(FAINT, 1.0);
                    }
                }
            }
        }
    }

    fn within_blocks(&mut self, code: &Code, liveness: &Liveness, operands: &Operands) {
        // Between blocks, no value has a use.
        let mut next = vec![NextUse::NONE; code.banks.len()];
        for id in liveness.blocks() {
            let end = code.blocks[id].instructions.len() as u32;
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
        for (side, (from, to)) in liveness.exits(code, id).enumerate() {
            let (probability, block) = (code.blocks[id].probability(side).max(1e-6), &code.blocks[from]);
            let live = liveness.at_entry(to).iter().zip(&self.nearness[liveness.range(to)]);
            if block.arguments.is_empty() {
                live.for_each(|(&value, nearness)| add(value, nearness * probability));
            } else {
                live.for_each(|(&value, nearness)| add(liveness.supplied(block, to, value), nearness * probability));
            }
        }
    }
}
