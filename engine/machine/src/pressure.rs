//! Register pressure: whether some live values fit in the registers.
//!
//! Each bank limits the number of its values. Where banks overlap, the values that must lie in some units also share the
//! bytes of those. If 32 `s` registers make up 16 `d` registers, and those the lower 8 of 16 `q` registers, then singles
//! and doubles share 128 bytes, and all three kinds share 256. That ignores fragmentation, which assignment deals with.

use rulec_dsl::{Register, members};
use rulec_target::{RegisterFile, Units};
use smallvec::{SmallVec, smallvec};

/// The values of some banks, each with a weight, may not weigh more than a capacity.
pub struct Limit {
    measure: Measure,
    pub weights: SmallVec<[(u8, u32); 4]>,
    pub capacity: u32,
}

enum Measure {
    Registers { bank: u8, usable: u64 },
    Bytes(Units),
}

pub struct Limits {
    pub all: Vec<Limit>,
    /// For each bank, the indexes of the limits that its values count towards.
    pub of_bank: Vec<SmallVec<[usize; 4]>>,
}

impl Limits {
    pub fn new(file: &RegisterFile, reserved: Units) -> Limits {
        let banks = || (0..).zip(&file.banks).map(|(bank, own)| (bank, file.avoiding(bank, own.allocatable, reserved)));
        let counted = |(bank, usable): (u8, u64)| Limit {
            measure: Measure::Registers { bank, usable },
            weights: smallvec![(bank, 1)],
            capacity: usable.count_ones(),
        };
        let mut all: Vec<Limit> = banks().map(counted).collect();
        let spans: SmallVec<[Units; 4]> = banks().map(|(bank, usable)| file.units_of(bank, usable)).collect();
        for (own, &units) in spans.iter().enumerate() {
            let is_shared = spans.iter().enumerate().any(|(other, span)| other != own && span.meets(units));
            if !is_shared || spans[..own].contains(&units) {
                continue;
            }
            let weight = |(bank, usable): (u8, u64)| {
                if !spans[usize::from(bank)].meets(units) {
                    return None;
                }
                let inside = |index| file.bytes(file.units(Register { bank, index }) & units);
                let is_within = units.covers(spans[usize::from(bank)]);
                let least =
                    if is_within { Some(file.bank(bank).ty.bytes()) } else { members(usable).map(inside).min() };
                least.filter(|&bytes| bytes > 0).map(|bytes| (bank, bytes))
            };
            let weights = banks().filter_map(weight).collect();
            all.push(Limit { measure: Measure::Bytes(units), weights, capacity: file.bytes(units) });
        }
        let counting = |bank: u8| (0..all.len()).filter(|&limit| all[limit].weight(bank) > 0).collect();
        Limits { of_bank: banks().map(|(bank, _)| counting(bank)).collect(), all }
    }
}

impl Limit {
    #[inline]
    pub fn weight(&self, bank: u8) -> u32 {
        self.weights.iter().find(|(own, _)| *own == bank).map_or(0, |(_, weight)| *weight)
    }

    pub fn heaviest(&self) -> u32 {
        self.weights.iter().map(|(_, weight)| *weight).max().unwrap_or(0)
    }

    /// What is left of the capacity without some units.
    pub fn room(&self, file: &RegisterFile, taken: Units) -> u32 {
        match self.measure {
            _ if taken.is_empty() => self.capacity,
            Measure::Registers { bank, usable } => file.avoiding(bank, usable, taken).count_ones(),
            Measure::Bytes(units) => file.bytes(units - taken),
        }
    }
}
