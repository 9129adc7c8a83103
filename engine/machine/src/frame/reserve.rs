//! Spills and allocates a function of a target, without the registers that its frame needs.

use crate::code::{Chain, Code, Frame};
use crate::instruction::{Access, Action, Argument, Instruction};
use crate::request::{Context, Request};
use crate::reservation::Reservation;
use crate::spill::Spiller;
use crate::{regalloc, schedule, window};
use rulec_target::{Error, Target};

/// Sets aside the registers that are known to be needed.
pub fn prepare(target: &Target, code: &mut Code) {
    let returns_twice = code.instructions().any(Instruction::returns_twice);
    let known = code.provisions;
    code.reservation = Reservation {
        frame_pointer: code.frame.dynamic || known.frame_pointer,
        chain: code.frame.chain != Chain::None,
        scratch: returns_twice || known.scratch,
        returns_twice,
    };
    // The allocator cannot receive the return address in a reserved link register, so it is copied from there.
    let Some((entry, link)) = code.blocks.values_mut().next().zip(target.link).filter(|_| returns_twice) else {
        return;
    };
    let received = &mut entry.instructions[0].arguments;
    let is_link = |argument: &Argument| matches!(*argument, Argument::Virtual(_, Access::WriteTo(to)) if to == link);
    if let Some(position) = received.iter().position(is_link)
        && let Argument::Virtual(value, _) = received.remove(position)
    {
        let arguments = [Argument::Virtual(value, Access::Write), Argument::Real(link, Access::Read)];
        entry.instructions.insert(1, Instruction { keep: true, ..Instruction::new(Action::Copy, arguments) });
    }
}

pub fn spill(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let target = context.target;
    if code.terms.is_some() && code.ledger.is_none() {
        code.open_ledger();
    }
    let headroom = schedule::headroom(target, code);
    let Some(spiller) = Spiller::new(target, code, code.reservation.units(target), headroom)? else { return Ok(()) };
    let mut plan = spiller.plan(target, code, code.reservation.units(target) | headroom);
    if plan.is_some() && is_distant(code.frame, context)? {
        code.reservation = code.reservation.next();
        plan = spiller.plan(target, code, code.reservation.units(target) | headroom);
    }
    if let Some(plan) = plan {
        spiller.apply(code, &plan);
    }
    Ok(())
}

pub fn allocate(target: &Target, code: &mut Code) -> Result<(), Error> {
    regalloc::run(target, code, code.reservation.units(target))?;
    window::split_tentative(code);
    Ok(())
}

/// Whether one instruction cannot reach even the start of the spill area.
fn is_distant(frame: Frame, context: &mut Context) -> Result<bool, Error> {
    let Target { frame_pointer: from, stack_pointer: base, stack_alignment, ref registers, .. } = *context.target;
    let (ty, offset) = (
        registers.ty(from),
        frame.spill_room.map_or(frame.locals, |(start, _)| start).min(1 << 30).next_multiple_of(stack_alignment) as i32,
    );
    Ok(context.requests.required(Request::Store { ty, from, base, offset })?.uses_scratch)
}
