//! Where the live values are at some point of the walk, and where colouring would have them.

use super::colour::Colours;
use super::preference::Preference;
use super::ranges::{PieceId, Ranges};
use crate::instruction::Virtual;
use rulec_dsl::Register;
use rulec_target::{RegisterFile, Units};
use smallvec::SmallVec;

/// How many points ahead a value without a colour looks for the register that stays free longest.
pub const LOOKAHEAD: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Register),
    /// An offset in the spill area.
    Slot(u32),
}

impl Location {
    pub fn register(self) -> Option<Register> {
        if let Location::Register(register) = self { Some(register) } else { None }
    }

    pub fn units(self, file: &RegisterFile) -> Units {
        self.register().map_or(Units::NONE, |register| file.units(register))
    }
}

#[derive(Clone, Copy)]
pub struct Resident {
    pub value: Virtual,
    pub piece: PieceId,
    pub location: Location,
}

#[derive(Clone, Default)]
pub struct State {
    /// The live values, apart from those that spilling has put in slots.
    pub residents: SmallVec<[Resident; 12]>,
    /// The units of their locations.
    pub occupied: Units,
    /// Other registers that happen to hold them still, the oldest first.
    pub copies: SmallVec<[(Virtual, Register); 4]>,
}

impl State {
    /// It looks from the end, since most values that are used are young.
    pub fn find(&self, value: Virtual) -> Option<&Resident> {
        self.residents.iter().rfind(|resident| resident.value == value)
    }

    pub fn holds(&self, value: Virtual, register: Register) -> bool {
        self.copies.contains(&(value, register))
            || self.find(value).is_some_and(|resident| resident.location == Location::Register(register))
    }

    #[inline]
    pub fn add(&mut self, file: &RegisterFile, resident: Resident) {
        self.occupied |= resident.location.units(file);
        self.residents.push(resident);
    }

    pub fn remove(&mut self, file: &RegisterFile, value: Virtual) {
        if let Some(position) = self.residents.iter().rposition(|resident| resident.value == value) {
            self.occupied -= self.residents.swap_remove(position).location.units(file);
        }
        if !self.copies.is_empty() {
            self.copies.retain(|(own, _)| *own != value);
        }
    }

    pub fn forget_copies(&mut self, file: &RegisterFile, overwritten: Units) {
        if !self.copies.is_empty() {
            self.copies.retain(|(_, register)| !file.units(*register).meets(overwritten));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Advice<'a> {
    pub ranges: &'a Ranges,
    pub colours: &'a Colours,
    pub preference: &'a Preference<'a>,
}

impl Advice<'_> {
    pub fn colour(&self, piece: PieceId) -> Option<Register> {
        self.colours.registers[piece]
    }

    /// Those of a set of registers that nothing wants for longest after a point, and whether that is for all of a piece.
    pub fn longest_free(&self, piece: PieceId, point: u32, bank: u8, mut set: u64) -> (u64, bool) {
        let end = self.ranges.pieces[piece].end.min(point + LOOKAHEAD).max(point);
        for point in point..end {
            match self.preference.file.avoiding(bank, set, self.colours.taken.at(point as usize)) {
                0 => return (set, false),
                rest => set = rest,
            }
        }
        (set, true)
    }
}
