//! The register pressure at each instruction, in the order that the code has.

use crate::analysis::Liveness;
use crate::code::Code;
use crate::instruction::Access;
use crate::operands::{Operand, Operands, Step};
use crate::pressure::Limits;
use cranelift_entity::EntityRef;

/// A machine with more limits on its pressure than this is not scheduled.
pub const MAX_LIMITS: usize = 16;

/// A number for each limit.
#[derive(Clone, Copy, Default)]
pub struct Levels(pub [i16; MAX_LIMITS]);

impl Levels {
    #[inline]
    pub fn zip(self, other: Levels, combine: impl Fn(i16, i16) -> i16) -> Levels {
        Levels(std::array::from_fn(|limit| combine(self.0[limit], other.0[limit])))
    }

    #[inline]
    pub fn plus(self, other: Levels) -> Levels {
        self.zip(other, i16::wrapping_add)
    }

    #[inline]
    pub fn minus(self, other: Levels) -> Levels {
        self.zip(other, i16::wrapping_sub)
    }

    /// Whether no gain exceeds its room. To gain nothing is always allowed.
    #[inline]
    pub fn fits(self, room: Levels) -> bool {
        self.zip(room, |gain, room| (gain > room.max(0)).into()).0 == [0; MAX_LIMITS]
    }
}

pub struct Pressure {
    /// What one value of each bank adds.
    weights: Vec<Levels>,
    /// For each instruction of the function, the highest levels on the way through it.
    pub levels: Vec<Levels>,
    /// For each operand, whether it is the last read of its value.
    is_last: Vec<bool>,
    /// For each value, the reads that are to come in the current region. Between regions there are none.
    reads: Vec<Reads>,
}

#[derive(Clone, Copy, Default)]
struct Reads {
    left: u32,
    /// The value is dead after them.
    are_last: bool,
}

impl Pressure {
    pub fn new(code: &Code, liveness: &Liveness, operands: &Operands, limits: &Limits) -> Pressure {
        let weights = (0..limits.of_bank.len() as u8).map(|bank| {
            Levels(std::array::from_fn(|limit| limits.all.get(limit).map_or(0, |limit| limit.weight(bank) as i16)))
        });
        let weights: Vec<_> = weights.collect();
        let mut levels = vec![Levels::default(); operands.steps.items.len()];
        let mut is_last = vec![false; operands.all.len()];
        // For each value, one more than the block in which it is live, on the way backwards.
        let mut live_in = vec![0; code.banks.len()];
        for id in liveness.blocks() {
            let (mark, mut live) = (id.as_u32() + 1, Levels::default());
            liveness.at_exit(code, id, |value| {
                if let Some(bank) = code.banks[value].filter(|_| !code.is_slot[value])
                    && std::mem::replace(&mut live_in[value.index()], mark) != mark
                {
                    live = live.plus(weights[usize::from(bank)]);
                }
            });
            for (step, level) in operands.of_block(id).iter().zip(&mut levels[operands.steps.range(id.index())]).rev() {
                let (mut at_end, mut early, own) = (live, Levels::default(), operands.of(step));
                for result in own.iter().filter(|operand| operand.access.is_write()) {
                    let weight = weights[usize::from(result.bank)];
                    match std::mem::take(&mut live_in[result.value.index()]) == mark {
                        true => live = live.minus(weight),
                        false => at_end = at_end.plus(weight),
                    }
                    early = if result.access == Access::WriteEarly { early.plus(weight) } else { early };
                }
                for (input, is_last) in own.iter().zip(&mut is_last[step.operands.clone()]) {
                    if !input.access.is_write() && std::mem::replace(&mut live_in[input.value.index()], mark) != mark {
                        (live, *is_last) = (live.plus(weights[usize::from(input.bank)]), true);
                    }
                }
                *level = at_end.zip(live.plus(early), i16::max);
            }
        }
        Pressure { weights, levels, is_last, reads: vec![Reads::default(); code.banks.len()] }
    }

    /// Adds the reads of an instruction to those that are to come.
    pub fn expect(&mut self, operands: &Operands, step: &Step) {
        for (operand, &is_last) in operands.of(step).iter().zip(&self.is_last[step.operands.clone()]) {
            let Reads { left, are_last } = &mut self.reads[operand.value.index()];
            *are_last = (*left > 0) & *are_last | is_last;
            *left += u32::from(!operand.access.is_write());
        }
    }

    /// What running an instruction now would add to each level.
    pub fn gain(&self, operands: &[Operand]) -> Levels {
        operands.iter().fold(Levels::default(), |gain, operand| {
            let weight = self.weights[usize::from(operand.bank)];
            match self.reads[operand.value.index()] {
                _ if operand.access.is_write() => gain.plus(weight),
                Reads { left: 1, are_last: true } => gain.minus(weight),
                _ => gain,
            }
        })
    }

    pub fn run(&mut self, operands: &[Operand]) {
        operands.iter().for_each(|own| self.reads[own.value.index()].left -= u32::from(!own.access.is_write()));
    }
}
