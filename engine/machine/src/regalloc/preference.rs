//! Which register to take, of several that would do.

use crate::constraints::Machine;
use rulec_dsl::Register;
use rulec_target::{RegisterFile, Units};
use smallvec::SmallVec;

pub struct Preference<'a> {
    pub file: &'a RegisterFile,
    banks: SmallVec<[Tiers; 4]>,
    /// The units that would have to be saved, and that nothing uses yet.
    unused: Units,
}

/// Sets of the registers of a bank, each within the one before.
struct Tiers {
    usable: u64,
    /// Using them costs nothing.
    free: u64,
    /// They are of no use to a narrower bank.
    exclusive: u64,
}

impl<'a> Preference<'a> {
    pub fn new(machine: &'a impl Machine, reserved: Units) -> Preference<'a> {
        let (file, costly) = (machine.registers(), machine.costly());
        let banks = || (0..).zip(&file.banks);
        let spans: SmallVec<[Units; 4]> = banks().map(|(bank, own)| file.units_of(bank, own.allocatable)).collect();
        let tiers = banks().map(|(bank, own)| {
            let usable = file.avoiding(bank, own.allocatable, reserved);
            let narrower = file.banks.iter().zip(&spans).filter(|(other, _)| other.ty.bytes() < own.ty.bytes());
            let free = file.avoiding(bank, usable, costly);
            Tiers { usable, free, exclusive: file.avoiding(bank, free, narrower.map(|(_, span)| *span).collect()) }
        });
        Preference { file, banks: tiers.collect(), unused: costly }
    }

    pub fn usable(&self, bank: u8) -> u64 {
        self.banks[usize::from(bank)].usable
    }

    /// Those of some registers that need no further save.
    pub fn paid(&self, bank: u8, set: u64) -> u64 {
        self.file.avoiding(bank, set, self.unused)
    }

    pub fn note_use(&mut self, units: Units) {
        self.unused -= units;
    }

    /// One of a set, and if it costs nothing more, one of those that are `better`.
    pub fn choose(&self, bank: u8, set: u64, better: u64) -> Option<Register> {
        let (tiers, paid) = (&self.banks[usize::from(bank)], self.paid(bank, set));
        let within = |set: u64| [set & tiers.exclusive, set & tiers.free, set];
        let chosen =
            within(paid & better).into_iter().chain(within(paid)).chain([set & better, set]).find(|&set| set != 0)?;
        Some(Register { bank, index: chosen.trailing_zeros() as u8 })
    }
}
