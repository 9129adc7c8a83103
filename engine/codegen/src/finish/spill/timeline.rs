//! What each instruction asks of the registers, and when its operands are next used. Every plan reads the same.

use super::super::registers::Registers;
use super::heat::Heat;
use crate::Target;
use crate::code::{Access, Code, Virtual};
use crate::lists::Lists;
use crate::skeleton::Block;
use cranelift_entity::EntityRef;

/// The next use of a value: at a position in the block, or with some heat at its end.
#[derive(Clone, Copy)]
pub struct Next {
    pub position: u32,
    pub heat: f32,
}

impl Next {
    pub const DEAD: Next = Next { position: 0, heat: 0.0 };

    pub fn is_live(self) -> bool {
        self.heat > 0.0
    }
}

/// An allocatable operand, and its next use after its instruction.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Virtual,
    pub bank: u8,
    pub is_write: bool,
    pub next: Next,
}

/// The registers that an instruction takes for itself, and how many more of each bank it needs early and late.
#[derive(Default)]
pub struct Needs {
    pub taken: Registers,
    pub early: [u8; 3],
    pub late: [u8; 3],
    pub operand_count: u32,
}

pub struct Timeline {
    /// For each block, in the order of its instructions.
    needs: Lists<Needs>,
    operands: Lists<Operand>,
    /// For each block, in the order of its live values.
    entries: Lists<Next>,
}

impl Timeline {
    pub fn new(target: &Target, code: &Code, heat: &Heat) -> Timeline {
        let (blocks, instructions) = (code.blocks.len(), code.instruction_count());
        let mut timeline = Timeline {
            needs: Lists::with_capacity(blocks, instructions),
            operands: Lists::with_capacity(blocks, 3 * instructions),
            entries: Lists::with_capacity(blocks, heat.len()),
        };
        // Between blocks, all are dead.
        let mut next = vec![Next::DEAD; code.banks.len()];
        for (id, block) in code.blocks.iter() {
            timeline.describe(target, code, id);
            let end = block.instructions.len() as u32;
            heat.at_exit(code, id, |value, heat| {
                next[value.index()] = Next { position: end, heat: next[value.index()].heat + heat };
            });
            let mut earlier = timeline.operands.get_mut(id.index());
            for (position, needs) in (0..end).zip(timeline.needs.get(id.index())).rev() {
                let operands;
                (earlier, operands) = earlier.split_at_mut(earlier.len() - needs.operand_count as usize);
                operands.iter_mut().for_each(|operand| operand.next = next[operand.value.index()]);
                for operand in operands {
                    next[operand.value.index()] =
                        if operand.is_write { Next::DEAD } else { Next { position, heat: 1.0 } };
                }
            }
            // Whatever is not dead by now is live at the start.
            let live = heat.at_entry(id).iter();
            timeline.entries.push(live.map(|warmth| std::mem::replace(&mut next[warmth.value.index()], Next::DEAD)));
        }
        timeline
    }

    fn describe(&mut self, target: &Target, code: &Code, id: Block) {
        for instruction in &code.blocks[id].instructions {
            let mut needs = Needs { taken: Registers::clobbered_by(target, instruction), ..Needs::default() };
            for (value, access) in instruction.virtuals() {
                let Some(bank) = code.banks[value] else { continue };
                match access {
                    Access::Read | Access::ReadFrom(_) => {}
                    Access::WriteTo(register) => needs.taken |= register.into(),
                    Access::WriteEarly => count(&mut needs.early, bank),
                    Access::Write | Access::WriteOver(_) => count(&mut needs.late, bank),
                }
                needs.operand_count += 1;
                self.operands.items.push(Operand { value, bank, is_write: access.is_write(), next: Next::DEAD });
            }
            self.needs.items.push(needs);
        }
        self.needs.push([]);
        self.operands.push([]);
    }

    pub fn at_entry(&self, block: Block) -> &[Next] {
        self.entries.get(block.index())
    }

    pub fn instructions(&self, block: Block) -> impl Iterator<Item = (&Needs, &[Operand])> {
        let mut rest = self.operands.get(block.index());
        self.needs.get(block.index()).iter().map(move |needs| {
            let operands;
            (operands, rest) = rest.split_at(needs.operand_count as usize);
            (needs, operands)
        })
    }
}

fn count(counts: &mut [u8; 3], bank: u8) {
    counts[usize::from(bank)] = counts[usize::from(bank)].saturating_add(1);
}
