//! A quick test for the many functions that need no spill. It counts live values in one walk backwards, and needs no next uses.
//!
//! It may refuse a function that just fits: the peaks of all banks are taken to coincide, and each operand with a constraint
//! to need a register of its own.

use crate::analysis::Liveness;
use crate::code::Code;
use crate::instruction::{Access, Virtual};
use crate::operands::{Operand, Operands, Step};
use crate::pressure::{Limit, Limits};
use cranelift_entity::EntityRef;
use rulec_target::RegisterFile;
use smallvec::{SmallVec, smallvec};

/// A number of values for each bank.
type Counts = SmallVec<[u32; 8]>;

pub fn fits(file: &RegisterFile, limits: &Limits, code: &Code, liveness: &Liveness, operands: &Operands) -> bool {
    let (mut live, mut peaks): (Counts, Counts) = (smallvec![0; file.banks.len()], smallvec![0; file.banks.len()]);
    let (live, peaks) = (&mut live[..], &mut peaks[..]);
    // For each value, one more than the block in which it is live, on the way backwards.
    let mut marks = vec![0; code.banks.len()];
    for id in liveness.blocks() {
        let (mark, mut has_new_peak) = (id.as_u32() + 1, false);
        let mut reach = |bank: usize, count: u32| {
            has_new_peak |= count > peaks[bank];
            peaks[bank] = peaks[bank].max(count);
        };
        live.fill(0);
        liveness.at_exit(code, id, |value: Virtual| {
            if let Some(bank) = code.banks[value].filter(|_| marks[value.index()] != mark) {
                marks[value.index()] = mark;
                live[usize::from(bank)] += 1;
            }
        });
        live.iter().enumerate().for_each(|(bank, &count)| reach(bank, count));
        for step in operands.of_block(id).iter().rev() {
            let own = operands.of(step);
            let results = || own.iter().filter(|operand| operand.access.is_write());
            for result in results() {
                let bank = usize::from(result.bank);
                live[bank] += u32::from(std::mem::take(&mut marks[result.value.index()]) != mark);
                reach(bank, live[bank]);
            }
            results().for_each(|result| live[usize::from(result.bank)] -= 1);
            if !step.is_plain && !fits_constraints(file, limits, step, own, live) {
                return false;
            }
            for input in own.iter().filter(|operand| !operand.access.is_write()) {
                let bank = usize::from(input.bank);
                live[bank] += u32::from(std::mem::replace(&mut marks[input.value.index()], mark) != mark);
                reach(bank, live[bank]);
            }
        }
        if has_new_peak && limits.all.iter().any(|limit| weight(limit, peaks) > limit.capacity) {
            return false;
        }
    }
    true
}

/// Whether the values that live `through` an instruction fit beside its operands and clobbers.
fn fits_constraints(file: &RegisterFile, limits: &Limits, step: &Step, operands: &[Operand], through: &[u32]) -> bool {
    let (mut at_start, mut at_end, mut taken) =
        (Counts::from_slice(through), Counts::from_slice(through), step.clobbers);
    for operand in operands {
        let bank = usize::from(operand.enclosing);
        at_start[bank] += 1;
        match operand.access {
            Access::WriteTo(register) => taken |= file.units(register),
            access => at_end[bank] += u32::from(access.is_write() || step.reads_late),
        }
    }
    limits.all.iter().all(|limit| {
        let staying = weight(limit, &at_end);
        weight(limit, &at_start) <= limit.capacity && (staying == 0 || staying <= limit.room(file, taken))
    })
}

fn weight(limit: &Limit, counts: &[u32]) -> u32 {
    limit.weights.iter().map(|&(bank, weight)| weight * counts[usize::from(bank)]).sum()
}
