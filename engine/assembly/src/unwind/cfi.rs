//! DWARF's call frame information. Its directives say how each instruction's state differs from that of the one printed
//! before it, so it is exact at every instruction, whatever the order of the blocks.

use super::state::{State, is_kept};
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
    let name = |index| target.machine().register_name(Register { index, ..register });
    let number = (0..=register.index).find_map(|distance| {
        let listed = target.assembly.dwarf_numbers.get(name(register.index - distance))?;
        Some(u32::from(*listed) + u32::from(distance))
    });
    number.map_or_else(|| name(register.index).to_owned(), |number| number.to_string())
}
