//! Makes a call that is followed by a return into a return whose first argument is the callee.

use crate::code::Code;
use crate::code::MachineBlock;
use crate::instruction::Access;
use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Instruction;
use crate::ledger::{self, Ledger};
use rulec_dsl::{Register, members};
use rulec_ir::Tail;
use rulec_rewrite::Constant;
use rulec_target::Target;

/// A frame of up to this many bytes is taken down without the scratch register.
const SMALL_FRAME: u32 = 512;

/// `has_shadows` says that the function calls one that returns twice.
pub fn make(target: &Target, code: &mut Code, has_shadows: bool) {
    let Code { blocks, frame, ledger, .. } = code;
    // Without locals, no callee can hold an address in the frame or expect arguments there.
    let is_bare = frame.locals == 0 && frame.home == 0 && !frame.dynamic && !frame.is_exposed && !has_shadows;
    let is_small = frame.locals.saturating_add(frame.spills) <= SMALL_FRAME;
    for block in blocks.values_mut().filter(|block| target.tail_calls && block.exit() == Action::Return) {
        match block.body().last().filter(|call| !call.predicated).map(|call| call.action) {
            Some(Action::Call { tail: Some(Tail::MustTail), .. }) => make_call(target, ledger, block, true),
            Some(Action::Call { tail: Some(Tail::Tail), .. }) => make_call(target, ledger, block, is_small),
            Some(Action::Call { tail: None, .. }) if is_bare => make_call(target, ledger, block, is_small),
            _ => {}
        }
    }
}

/// Where a return leads, if it stands for a tail call: a symbol, or the only register that is not fixed.
pub fn callee(instruction: &Instruction) -> Option<Argument> {
    let is_callee = |argument: &&Argument| {
        matches!(argument, Argument::Constant(Constant::Symbol { .. }) | Argument::Real(_, Access::Read))
    };
    instruction.arguments.iter().find(is_callee).copied()
}

fn make_call(target: &Target, ledger: &mut Option<Ledger>, block: &mut MachineBlock, may_use_scratch: bool) {
    let [.., call, last] = &block.instructions[..] else { return };
    let Some(mut to) = callee(call) else { return };
    // What the return reads and the call does not write has to survive the epilogue too.
    let is_passed = |argument: &&Argument| matches!(argument, Argument::Real(_, Access::ReadFrom(_)));
    let mut leave = Instruction { note: call.note, pinned: call.pinned, ..last.clone() };
    leave.arguments = call.arguments.iter().chain(&last.arguments).filter(is_passed).cloned().collect();
    let mut copy = None;
    if let Argument::Real(address, _) = to {
        let (file, bank) = (&target.registers, address.bank);
        let busy = file.callee_saved | target.link_units() | leave.units_read(file);
        let free =
            members(file.avoiding(bank, file.bank(bank).allocatable, busy)).map(|index| Register { bank, index });
        let usable = free.filter(|&register| may_use_scratch || register != target.scratch);
        let Some(holder) = usable.min_by_key(|&register| (register != address, register == target.scratch)) else {
            return;
        };
        copy = (holder != address).then(|| Instruction::copy(holder, address));
        to = Argument::Real(holder, Access::Read);
    }
    leave.arguments.insert(0, to);
    let mut meant = call.clone();
    let former = callee(call);
    meant.arguments.iter_mut().filter(|argument| Some(**argument) == former).for_each(|argument| *argument = to);
    ledger::stands_for(ledger, &mut leave, &[meant, last.clone()]);
    block.instructions.truncate(block.instructions.len() - 2);
    block.instructions.extend(copy.into_iter().chain([leave]));
}
