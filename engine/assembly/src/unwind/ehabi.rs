//! The unwinding instructions of the Exception Handling ABI. A function has one sequence, which must hold at each of its
//! calls. All calls are made inside the frame, so it describes that state, from the top of the frame down.

use super::state::State;
use rulec_dsl::Register;
use rulec_target::Target;

pub fn describe(target: &Target, state: &State, out: &mut String) {
    let name = |register| target.machine().register_name(register);
    let bytes = |register: Register| target.registers.ty(register).bytes() as i32;
    let are_pushed_together = |&(upper, above): &(Register, i32), &(lower, below): &(Register, i32)| {
        upper.bank == lower.bank && upper.index > lower.index && below == above + bytes(lower)
    };
    let (mut saved, mut depth) = (state.saved.clone(), 0);
    saved.sort_unstable_by_key(|(_, distance)| *distance);
    for run in saved.chunk_by(are_pushed_together) {
        let (first, distance) = run[0];
        pad(distance - bytes(first) - depth, out);
        let names: Vec<_> = run.iter().rev().map(|(register, _)| name(*register)).collect();
        let keyword = if first.bank == target.stack_pointer.bank { ".save" } else { ".vsave" };
        directive!(out, "{keyword} {{{}}}", names.join(", "));
        depth = run[run.len() - 1].1;
    }
    pad(state.stack - depth, out);
    if let Some(distance) = state.frame {
        directive!(
            out,
            ".setfp {}, {}, #{}",
            name(target.frame_pointer),
            name(target.stack_pointer),
            state.stack - distance
        );
    }
}

fn pad(bytes: i32, out: &mut String) {
    if bytes > 0 {
        directive!(out, ".pad #{bytes}");
    }
}
