//! The register pressure at each instruction, in the order that the code has.

use crate::analysis::Liveness;
use crate::code::Code;
use crate::instruction::{Access, Instruction, Virtual};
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
    /// What one value of each bank adds, and then nothing, for state and spill slots.
    weights: Vec<Levels>,
    /// For each value, the position of its weight.
    kinds: Vec<u8>,
    /// For each instruction of the function, the highest levels on the way through it.
    pub levels: Vec<Levels>,
    /// For each, a bit for each of its first reads that is the last of its value.
    last_reads: Vec<u64>,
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
    pub fn new(code: &Code, liveness: &Liveness, limits: &Limits) -> Pressure {
        let weights = (0..limits.of_bank.len() as u8).map(|bank| {
            Levels(std::array::from_fn(|limit| limits.all.get(limit).map_or(0, |limit| limit.weight(bank) as i16)))
        });
        let kind = |(value, bank): (Virtual, &Option<u8>)| {
            bank.filter(|_| !code.is_slot[value]).unwrap_or(limits.of_bank.len() as u8)
        };
        let count = code.instruction_count();
        let mut pressure = Pressure {
            weights: weights.chain([Levels::default()]).collect(),
            kinds: code.banks.iter().map(kind).collect(),
            levels: vec![Levels::default(); count],
            last_reads: vec![0; count],
            reads: vec![Reads::default(); code.banks.len()],
        };
        // For each value, one more than the block in which it is live, on the way backwards.
        let (mut live_in, mut end) = (vec![0; code.banks.len()], 0);
        for (id, block) in &code.blocks {
            let (mark, mut live) = (id.as_u32() + 1, Levels::default());
            liveness.at_exit(block, |value| {
                if std::mem::replace(&mut live_in[value.index()], mark) != mark {
                    live = live.plus(pressure.weight(value));
                }
            });
            end += block.instructions.len();
            for (number, instruction) in (0..end).rev().zip(block.instructions.iter().rev()) {
                let (mut at_end, mut early) = (live, Levels::default());
                for (value, access) in instruction.virtuals().filter(|(_, access)| access.is_write()) {
                    let weight = pressure.weight(value);
                    match std::mem::take(&mut live_in[value.index()]) == mark {
                        true => live = live.minus(weight),
                        false => at_end = at_end.plus(weight),
                    }
                    early = if access == Access::WriteEarly { early.plus(weight) } else { early };
                }
                for (position, value) in (0..).zip(instruction.reads()) {
                    if std::mem::replace(&mut live_in[value.index()], mark) != mark {
                        live = live.plus(pressure.weight(value));
                        pressure.last_reads[number] |= 1u64.checked_shl(position).unwrap_or(0);
                    }
                }
                pressure.levels[number] = at_end.zip(live.plus(early), i16::max);
            }
        }
        pressure
    }

    /// What a value adds while it is live.
    #[inline]
    fn weight(&self, value: Virtual) -> Levels {
        self.weights[usize::from(self.kinds[value.index()])]
    }

    /// Starts a region, whose first instruction has some number.
    pub fn enter(&mut self, first: usize, instructions: &[Instruction]) {
        for (instruction, last_reads) in instructions.iter().zip(&self.last_reads[first..]) {
            for (position, value) in (0..).zip(instruction.reads()) {
                let Reads { left, are_last } = &mut self.reads[value.index()];
                *are_last = *left > 0 && *are_last || last_reads.unbounded_shr(position) & 1 == 1;
                *left += 1;
            }
        }
    }

    /// What running an instruction now would add to each level.
    pub fn gain(&self, instruction: &Instruction) -> Levels {
        instruction.virtuals().fold(Levels::default(), |gain, (value, access)| match access.is_write() {
            true => gain.plus(self.weight(value)),
            false if let Reads { left: 1, are_last: true } = self.reads[value.index()] => {
                gain.minus(self.weight(value))
            }
            false => gain,
        })
    }

    pub fn run(&mut self, instruction: &Instruction) {
        instruction.reads().for_each(|value| self.reads[value.index()].left -= 1);
    }
}
