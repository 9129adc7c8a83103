//! The registers and the room that a function sets aside for the sake of its frame.

use rulec_target::{Target, Units};

/// What earlier attempts to compile a function have shown that its frame needs.
#[derive(Clone, Copy, Default)]
pub struct Provisions {
    /// The bytes of the spill area, if that [lies among the locals](crate::Frame::spill_room).
    pub spill_room: u32,
    /// These two are as in a [`Reservation`].
    pub(crate) frame_pointer: bool,
    pub(crate) scratch: bool,
}

impl Provisions {
    /// Makes the next attempt start with some registers set aside.
    pub(crate) fn keep(&mut self, registers: Reservation) {
        (self.frame_pointer, self.scratch) = (registers.frame_pointer, registers.scratch);
    }
}

/// The registers that the allocator may not use.
#[derive(Clone, Copy, Default)]
pub struct Reservation {
    /// The frame pointer holds the base of a dynamic frame, or else the address of a distant spill area.
    pub frame_pointer: bool,
    /// The frame pointer heads the frame chain. The function itself does not depend on it.
    pub chain: bool,
    pub scratch: bool,
    /// Some call returns twice, and the link register carries the spill area to its shadows and back. Without one,
    /// the scratch register does.
    pub returns_twice: bool,
}

impl Reservation {
    /// A second base costs one register, as a scratch register does, but keeps each spill to one instruction.
    pub fn next(self) -> Reservation {
        Reservation { frame_pointer: true, scratch: self.scratch || self.frame_pointer, ..self }
    }

    pub fn units(self, target: &Target) -> Units {
        let roles = [(self.frame_pointer || self.chain, target.frame_pointer), (self.scratch, target.scratch)];
        let reserved = roles.into_iter().filter(|(reserved, _)| *reserved).map(|(_, register)| register);
        reserved
            .chain(target.link.filter(|_| self.returns_twice))
            .map(|register| target.registers.units(register))
            .collect()
    }
}
