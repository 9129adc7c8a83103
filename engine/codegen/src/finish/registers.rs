//! Sets of real registers, and the registers that an instruction reads and writes.

use crate::Target;
use crate::code::{Access, Action, Argument, Instruction};
use rulec_dsl::Register;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// One mask for each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(pub [u64; 3]);

impl Registers {
    /// With those that a function may borrow.
    pub fn allocatable(target: &Target) -> Registers {
        Registers(std::array::from_fn(|bank| target.banks.get(bank).map_or(0, |bank| bank.allocatable | bank.borrowed)))
    }

    pub fn callee_saved(target: &Target) -> Registers {
        Registers(std::array::from_fn(|bank| target.banks.get(bank).map_or(0, |bank| bank.callee_saved)))
    }

    /// The registers that a call overwrites.
    pub fn caller_saved(target: &Target) -> Registers {
        (Registers::allocatable(target) - Registers::callee_saved(target)) | target.link.into()
    }

    /// The registers that an instruction overwrites without naming them, or for inline assembly all that it writes.
    pub fn clobbered_by(target: &Target, instruction: &Instruction) -> Registers {
        if let Action::Assembly { .. } = instruction.action {
            return Registers::named_by(instruction, true);
        }
        let Some(template) = instruction.template() else { return Registers::default() };
        let listed = target.rules.library.instructions[template].clobbers.iter().copied().collect();
        if instruction.is_call() { Registers::caller_saved(target) | listed } else { listed }
    }

    pub fn read_by(instruction: &Instruction) -> Registers {
        Registers::named_by(instruction, false)
    }

    pub fn written_by(target: &Target, instruction: &Instruction) -> Registers {
        Registers::named_by(instruction, true) | Registers::clobbered_by(target, instruction)
    }

    fn named_by(instruction: &Instruction, written: bool) -> Registers {
        let named = instruction.arguments.iter().filter_map(|argument| match argument {
            Argument::Real(register, access) if access.is_write() == written => Some(*register),
            _ => None,
        });
        named.collect()
    }

    pub fn contains(self, register: Register) -> bool {
        self.0[usize::from(register.bank)] >> register.index & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self == Registers::default()
    }

    pub fn in_bank(self, bank: u8) -> Registers {
        Registers(std::array::from_fn(|other| if other == usize::from(bank) { self.0[other] } else { 0 }))
    }

    /// In ascending order.
    pub fn iter(self) -> impl Iterator<Item = Register> {
        (0..).zip(self.0).flat_map(|(bank, mask)| {
            let masks = std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)));
            masks.take_while(|&mask| mask != 0).map(move |mask| Register { bank, index: mask.trailing_zeros() as u8 })
        })
    }
}

impl From<Register> for Registers {
    fn from(register: Register) -> Registers {
        // Without an index that varies, the masks can stay in the processor's registers.
        Registers([0, 1, 2].map(|bank| u64::from(register.bank == bank) << register.index))
    }
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Registers {
        registers.into_iter().fold(Registers::default(), |set, register| set | register.into())
    }
}

impl BitOr for Registers {
    type Output = Registers;

    fn bitor(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|bank| self.0[bank] | other.0[bank]))
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Registers) {
        *self = *self | other;
    }
}

impl BitAnd for Registers {
    type Output = Registers;

    fn bitand(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|bank| self.0[bank] & other.0[bank]))
    }
}

impl Sub for Registers {
    type Output = Registers;

    fn sub(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|bank| self.0[bank] & !other.0[bank]))
    }
}

impl Instruction {
    pub(super) fn copy(to: Register, from: Register) -> Instruction {
        Instruction::new(Action::Copy, [Argument::Real(to, Access::Write), Argument::Real(from, Access::Read)])
    }

    /// The destination and the source of a copy.
    pub(super) fn as_copy(&self) -> Option<(Register, Register)> {
        match (self.action, &self.arguments[..]) {
            (Action::Copy, &[Argument::Real(to, _), Argument::Real(from, _)]) => Some((to, from)),
            _ => None,
        }
    }

    /// The register that a copy, a spill, a reload or an incoming argument is about.
    pub(super) fn first_register(&self) -> Option<Register> {
        match self.arguments.first() {
            Some(&Argument::Real(register, _)) => Some(register),
            _ => None,
        }
    }
}
