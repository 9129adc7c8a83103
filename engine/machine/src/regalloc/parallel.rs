//! Turns moves that happen at once into a sequence.
//!
//! A move is ready when no other one still has to read its destination. If none is, the rest form cycles, and one source
//! is set aside in an idle register, or else in a slot. For `r0 <- r1, r1 <- r0` that gives `r2 <- r1, r1 <- r0, r0 <- r2`.
//! Destinations and sources are compared by their units, so a move into `d0` waits for one out of `s1`.

use super::preference::Preference;
use super::state::Location;
use crate::code::Frame;
use crate::instruction::{Access, Action, Argument, Instruction};
use rulec_dsl::Register;
use rulec_target::Units;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Location,
    pub from: Location,
    pub bank: u8,
}

pub type Moves = SmallVec<[Move; 8]>;

pub struct Sequencer<'a> {
    preference: &'a Preference<'a>,
    pub frame: &'a mut Frame,
    /// The slots for setting values aside: the size and the offset of each, and whether the current moves use it.
    spare_slots: Vec<(u32, u32, bool)>,
    /// How many of the current moves still read each slot.
    readers: FxHashMap<u32, u32>,
}

impl<'a> Sequencer<'a> {
    pub fn new(preference: &'a Preference, frame: &'a mut Frame) -> Sequencer<'a> {
        Sequencer { preference, frame, spare_slots: Vec::new(), readers: FxHashMap::default() }
    }

    /// No two destinations may overlap. `kept` are the other units that must keep their contents. Gives all the units
    /// that are overwritten.
    pub fn run(&mut self, mut moves: Moves, mut kept: Units, out: &mut Vec<Instruction>) -> Units {
        let (file, mut written) = (self.preference.file, Units::NONE);
        moves.iter().for_each(|each| self.count_reader(each.from, 1));
        while !moves.is_empty() {
            let (sources, count): (Units, _) = (moves.iter().map(|each| each.from.units(file)).collect(), moves.len());
            moves.retain(|&mut each| {
                let is_blocked = self.is_read(each.to, sources);
                if !is_blocked {
                    written |= self.emit(each, kept | sources, out);
                    kept |= each.to.units(file);
                    self.count_reader(each.from, -1);
                }
                is_blocked
            });
            // A chain of slots is then done in one sweep or the next, whichever way it runs.
            moves.reverse();
            if moves.len() == count {
                written |= self.break_cycle(&mut moves, kept | sources, out);
            }
        }
        self.spare_slots.iter_mut().for_each(|slot| slot.2 = false);
        written
    }

    fn count_reader(&mut self, location: Location, change: i32) {
        if let Location::Slot(offset) = location {
            let readers = self.readers.entry(offset).or_default();
            *readers = readers.wrapping_add_signed(change);
        }
    }

    fn is_read(&self, location: Location, sources: Units) -> bool {
        match location {
            Location::Register(register) => self.preference.file.units(register).meets(sources),
            Location::Slot(offset) => self.readers.get(&offset).is_some_and(|&readers| readers > 0),
        }
    }

    fn break_cycle(&mut self, moves: &mut Moves, busy: Units, out: &mut Vec<Instruction>) -> Units {
        let file = self.preference.file;
        let destinations: Units = moves.iter().map(|each| each.to.units(file)).collect();
        let in_register = moves.iter().find(|each| each.from.units(file).meets(destinations));
        let in_the_way = in_register.or_else(|| moves.iter().find(|each| each.from == moves[0].to));
        let &Move { from, bank, .. } = in_the_way.expect("a move waits only for the source of another");
        let to = self.idle(bank, busy | destinations).map_or_else(|| self.spare_slot(bank), Location::Register);
        for each in moves.iter_mut().filter(|each| each.from == from) {
            each.from = to;
            self.count_reader(from, -1);
            self.count_reader(to, 1);
        }
        self.emit(Move { to, from, bank }, busy, out)
    }

    fn idle(&self, bank: u8, busy: Units) -> Option<Register> {
        self.preference.choose(bank, self.preference.file.avoiding(bank, self.preference.usable(bank), busy), 0)
    }

    fn spare_slot(&mut self, bank: u8) -> Location {
        let bytes = self.preference.file.bank(bank).ty.bytes();
        let position = self.spare_slots.iter().position(|&(size, _, is_used)| size == bytes && !is_used);
        let position = position.unwrap_or_else(|| {
            self.spare_slots.push((bytes, self.frame.add_slot(bytes), false));
            self.spare_slots.len() - 1
        });
        self.spare_slots[position].2 = true;
        Location::Slot(self.spare_slots[position].1)
    }

    /// Gives the units that it overwrites.
    fn emit(&mut self, Move { to, from, bank }: Move, busy: Units, out: &mut Vec<Instruction>) -> Units {
        if let Some(instruction) = transfer(to, from) {
            out.push(instruction);
            return to.units(self.preference.file);
        }
        // From one slot to another takes a register. If none is idle, one is saved meanwhile.
        let idle = self.idle(bank, busy);
        let carrier = idle.or(self.idle(bank, Units::NONE)).expect("a bank that holds a value has a register");
        let (carrier, saved) = (Location::Register(carrier), idle.is_none().then(|| self.spare_slot(bank)));
        out.extend(saved.and_then(|saved| transfer(saved, carrier)));
        out.extend(transfer(carrier, from).into_iter().chain(transfer(to, carrier)));
        out.extend(saved.and_then(|saved| transfer(carrier, saved)));
        if let Some(slot) = self.spare_slots.iter_mut().find(|slot| saved == Some(Location::Slot(slot.1))) {
            slot.2 = false;
        }
        if idle.is_some() { carrier.units(self.preference.file) } else { Units::NONE }
    }
}

/// `None` if both are slots.
fn transfer(to: Location, from: Location) -> Option<Instruction> {
    Some(match (to, from) {
        (Location::Register(to), Location::Register(from)) => Instruction::copy(to, from),
        (Location::Slot(slot), Location::Register(from)) => {
            Instruction::new(Action::Spill(slot), [Argument::Real(from, Access::Read)])
        }
        (Location::Register(to), Location::Slot(slot)) => {
            Instruction::new(Action::Reload(slot), [Argument::Real(to, Access::Write)])
        }
        (Location::Slot(_), Location::Slot(_)) => return None,
    })
}
