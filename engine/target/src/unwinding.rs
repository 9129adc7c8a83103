//! How a target's frames are described to the unwinder, and how an exception reaches a landing pad.

use crate::Routine;
use crate::banks::{Name, Names};
use crate::mistake::{DescriptionError, require};
use crate::registers::RegisterFile;
use rulec_dsl::Register;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    /// Call frame information in `.eh_frame`.
    Dwarf,
    /// The index and the tables of the Exception Handling ABI.
    Ehabi,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct UnwindingTable {
    scheme: Scheme,
    exception: Name,
    selector: Name,
    #[serde(default)]
    resume: BTreeMap<String, Routine>,
}

#[derive(Clone)]
pub struct Unwinding {
    pub scheme: Scheme,
    /// Where a landing pad finds the exception, and the selector.
    pub registers: [Register; 2],
    /// The routines that go on unwinding, for the personalities that have their own.
    pub resume: BTreeMap<String, Routine>,
}

impl UnwindingTable {
    /// `bank` is the one that holds addresses.
    pub fn resolve(self, names: &Names, file: &RegisterFile, bank: u8) -> Result<Unwinding, DescriptionError> {
        let find = |name: &Name| {
            let register = names.find(name)?;
            require(register.bank == bank, name, "this register must be in the bank of the stack pointer")?;
            let is_free = file.is_allocatable(register) && !file.units(register).meets(file.callee_saved);
            require(is_free, name, "the unwinder overwrites this register, so calls must too").map(|()| register)
        };
        let registers = [find(&self.exception)?, find(&self.selector)?];
        require(registers[0] != registers[1], &self.selector, "this register holds the exception")?;
        Ok(Unwinding { scheme: self.scheme, registers, resume: self.resume })
    }
}
