//! The register file: banks of registers, and the units that they are made of.
//!
//! A register that has no parts is one unit. One that has parts consists of their units, and of one more if they do not
//! fill it. So with `d0 = [s0, s1]` and `q0 = [d0, d1]`, `q0` is the four units of `s0` to `s3`. With `q8 = [d8]` it is
//! two units, and a call that keeps `d8` overwrites just the other one.

use crate::banks::MAX_REGISTERS;
use crate::units::Units;
use rulec_dsl::{Register, Type, members};

/// What a description says of a bank. Bit `i` of a set is the bank's register `i`.
#[derive(Clone, Debug)]
pub struct BankShape {
    pub ty: Type,
    /// For each register, the narrower ones that it starts with, lowest first.
    pub parts: Vec<Vec<Register>>,
    pub reserved: u64,
    /// The allocator gives these only to operands that name them.
    pub on_request: u64,
    pub callee_saved: u64,
    pub push_contiguous: bool,
}

/// Registers that can stand in for each other. Bit `i` of a set is the bank's register `i`.
#[derive(Clone, Debug)]
pub struct Bank {
    /// A type that fills one register. Copies, spills and saves have this type.
    pub ty: Type,
    pub allocatable: u64,
    /// Those that a function saves if it overwrites any part of them. No two overlap, in any banks.
    pub callee_saved: u64,
    /// The registers that are pushed together must be neighbours.
    pub push_contiguous: bool,
    /// The units of each register, from its lowest byte up.
    sequences: Vec<Vec<u8>>,
    /// The unit of its first register, if each register is just the next unit.
    first_unit: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct RegisterFile {
    pub banks: Vec<Bank>,
    /// Those of each register, by its bank and its index.
    units: Vec<[Units; MAX_REGISTERS]>,
    unit_bytes: Vec<u32>,
    /// The units that the allocator may use, and those of them that a call keeps.
    pub allocatable: Units,
    pub callee_saved: Units,
    /// Those that would be allocatable, but that a module reserves or a description removes.
    pub set_aside: Units,
    /// Those of them that a call would keep, so that they may hold a global variable.
    pub kept: Units,
}

impl RegisterFile {
    /// The parts of a register must be narrower than it. `None` if there are more units than a set can hold.
    pub fn new(shapes: &[BankShape]) -> Option<RegisterFile> {
        let (mut sequences, mut unit_bytes) = (vec![Vec::<Vec<u8>>::new(); shapes.len()], Vec::new());
        let mut narrowest_first: Vec<_> = shapes.iter().enumerate().collect();
        narrowest_first.sort_by_key(|(_, shape)| shape.ty.bytes());
        for (bank, shape) in narrowest_first {
            for parts in &shape.parts {
                let units = parts.iter().flat_map(|part| &sequences[usize::from(part.bank)][usize::from(part.index)]);
                let mut sequence: Vec<u8> = units.copied().collect();
                let filled: u32 = sequence.iter().map(|&unit| unit_bytes[usize::from(unit)]).sum();
                if filled < shape.ty.bytes() {
                    sequence.push(u8::try_from(unit_bytes.len()).ok()?);
                    unit_bytes.push(shape.ty.bytes() - filled);
                }
                sequences[bank].push(sequence);
            }
        }
        let banks: Vec<_> = shapes.iter().zip(sequences).map(|(shape, own)| Bank::new(shape, own)).collect();
        let places = |bank: &Bank| {
            std::array::from_fn(|index| {
                bank.sequences.get(index).into_iter().flatten().copied().map(Units::single).collect()
            })
        };
        let units = banks.iter().map(places).collect();
        let [allocatable, callee_saved, set_aside, kept] = [Units::NONE; 4];
        let mut file = RegisterFile { banks, units, unit_bytes, allocatable, callee_saved, set_aside, kept };
        let reserved = (0..).zip(shapes).map(|(bank, shape)| file.units_of(bank, shape.reserved)).collect();
        for (bank, shape) in (0..).zip(shapes) {
            let saved = file.avoiding(bank, shape.callee_saved, file.callee_saved);
            file.callee_saved |= file.units_of(bank, saved);
            let allocatable = file.avoiding(bank, file.bank(bank).allocatable, reserved);
            file.allocatable |= file.units_of(bank, allocatable);
            let own = &mut file.banks[usize::from(bank)];
            (own.allocatable, own.callee_saved) = (allocatable & !shape.on_request, saved);
        }
        Some(file)
    }

    /// Keeps a register from the allocator, with all that overlap it. It is not saved either, since it may be a global
    /// variable.
    pub fn reserve(&mut self, register: Register) {
        let units = self.units(register);
        self.set_aside |= self.allocatable & units;
        self.kept |= self.callee_saved & units;
        for bank in 0..self.banks.len() as u8 {
            let own = self.bank(bank);
            let [allocatable, saved] = [own.allocatable, own.callee_saved].map(|set| self.avoiding(bank, set, units));
            // The rest of a register that is no longer saved cannot be used.
            let lost = self.units_of(bank, own.callee_saved & !saved) | units;
            self.allocatable -= lost;
            self.callee_saved -= lost;
            let own = &mut self.banks[usize::from(bank)];
            (own.allocatable, own.callee_saved) = (allocatable, saved);
        }
        for bank in 0..self.banks.len() as u8 {
            let usable = |index: &u8| self.is_allocatable(Register { bank, index: *index });
            let allocatable =
                members(self.bank(bank).allocatable).filter(usable).fold(0, |set, index| set | 1 << index);
            self.banks[usize::from(bank)].allocatable = allocatable;
        }
    }

    #[inline]
    pub fn bank(&self, bank: u8) -> &Bank {
        &self.banks[usize::from(bank)]
    }

    /// The type that fills a register.
    #[inline]
    pub fn ty(&self, register: Register) -> Type {
        self.bank(register.bank).ty
    }

    #[inline]
    pub fn units(&self, register: Register) -> Units {
        self.units[usize::from(register.bank)][usize::from(register.index) % MAX_REGISTERS]
    }

    /// The units of a set of registers.
    pub fn units_of(&self, bank: u8, set: u64) -> Units {
        members(set).map(|index| self.units(Register { bank, index })).collect()
    }

    /// Those of a set of registers that have none of some units.
    #[inline]
    pub fn avoiding(&self, bank: u8, set: u64, units: Units) -> u64 {
        if let Some(first) = self.bank(bank).first_unit {
            return set & !units.window(first);
        }
        if units.is_empty() {
            return set;
        }
        members(set)
            .filter(|&index| self.units(Register { bank, index }).meets(units))
            .fold(set, |set, index| set ^ 1 << index)
    }

    pub fn overlap(&self, first: Register, second: Register) -> bool {
        self.units(first).meets(self.units(second))
    }

    /// Whether the allocator follows what a register holds, so that an operand may be fixed to it.
    pub fn is_allocatable(&self, register: Register) -> bool {
        self.allocatable.covers(self.units(register))
    }

    /// The allocatable registers of all banks.
    pub fn all_allocatable(&self) -> impl Iterator<Item = Register> {
        let of_bank = |(bank, own): (u8, &Bank)| members(own.allocatable).map(move |index| Register { bank, index });
        (0..).zip(&self.banks).flat_map(of_bank)
    }

    /// The units of a register, from its lowest byte up.
    pub fn sequence(&self, register: Register) -> &[u8] {
        &self.bank(register.bank).sequences[usize::from(register.index)]
    }

    pub fn unit_count(&self) -> usize {
        self.unit_bytes.len()
    }

    pub fn unit_bytes(&self, unit: u8) -> u32 {
        self.unit_bytes[usize::from(unit)]
    }

    pub fn bytes(&self, units: Units) -> u32 {
        let of_word = |(first, word): (u8, u64)| members(word).map(|bit| self.unit_bytes(first + bit)).sum::<u32>();
        [0, 64, 128, 192].into_iter().zip(units.words()).map(of_word).sum()
    }

    /// How many bytes into a register another one lies, if it is a part of that or the same.
    pub fn offset_in(&self, part: Register, whole: Register) -> Option<u32> {
        let (first, sequence) = (self.sequence(part)[0], self.sequence(whole));
        let position = sequence.iter().position(|&unit| unit == first)?;
        let offset = sequence[..position].iter().map(|&unit| self.unit_bytes(unit)).sum();
        self.units(whole).covers(self.units(part)).then_some(offset)
    }

    /// The register of a bank that starts some bytes into another one.
    pub fn starting_at(&self, register: Register, offset: u32, bank: u8) -> Option<Register> {
        let mut starts = self
            .sequence(register)
            .iter()
            .scan(0, |end, &unit| Some((std::mem::replace(end, *end + self.unit_bytes(unit)), unit)));
        let (_, unit) = starts.find(|&(start, _)| start == offset)?;
        let index = self.bank(bank).sequences.iter().position(|sequence| sequence[0] == unit)?;
        Some(Register { bank, index: index as u8 })
    }

    /// The register of a bank that starts where another one starts.
    #[inline]
    pub fn aligned(&self, register: Register, bank: u8) -> Option<Register> {
        if register.bank == bank { Some(register) } else { self.starting_at(register, 0, bank) }
    }

    /// The first unit of each register of each bank.
    pub(crate) fn starts(&self) -> Vec<Vec<u8>> {
        self.banks.iter().map(|bank| bank.sequences.iter().map(|sequence| sequence[0]).collect()).collect()
    }
}

impl Bank {
    fn new(shape: &BankShape, sequences: Vec<Vec<u8>>) -> Bank {
        let first = sequences[0][0];
        let is_next = |(index, sequence): (usize, &Vec<u8>)| matches!(sequence[..], [only] if usize::from(only) == usize::from(first) + index);
        Bank {
            ty: shape.ty,
            allocatable: u64::MAX >> (64 - sequences.len()),
            callee_saved: shape.callee_saved,
            push_contiguous: shape.push_contiguous,
            first_unit: sequences.iter().enumerate().all(is_next).then_some(first),
            sequences,
        }
    }

    /// How many registers it has.
    pub fn count(&self) -> u8 {
        self.sequences.len() as u8
    }
}
