//! DWARF's call frame information. Its directives say how each instruction's state differs from that of the one printed
//! before it, so the order of the blocks does not matter. A predicated step is described as if its condition held.

use super::state::{State, is_kept};
use crate::dwarf::registers;
use rulec_dsl::Register;
use rulec_target::Target;

pub fn change(target: &Target, old: &State, new: &State, out: &mut String) {
    let (base, distance) = new.base(target);
    if old.base(target) != (base, distance) {
        directive!(out, ".cfi_def_cfa {}, {distance}", spelling(target, base));
    }
    for &(register, _) in old.saved.iter().filter(|saved| is_kept(target, saved.0) && !new.saved.contains(saved)) {
        directive!(out, ".cfi_restore {}", spelling(target, register));
    }
    for &(register, distance) in new.saved.iter().filter(|saved| is_kept(target, saved.0) && !old.saved.contains(saved))
    {
        directive!(out, ".cfi_offset {}, {}", spelling(target, register), -distance);
    }
}

/// The register's DWARF number, or else its name, which leaves it to the assembler to find the number.
fn spelling(target: &Target, register: Register) -> String {
    let name = || target.machine().register_name(register).to_owned();
    registers::number(target, register).map_or_else(name, |number| number.to_string())
}
