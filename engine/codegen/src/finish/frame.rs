//! Lays out the frame, and lowers everything that was waiting for it: copies, spills, incoming arguments and returns.
//!
//! From the stack pointer up: locals, the spill area, its shadows, saved registers, the home area, incoming arguments.

use super::prologue::{Needs, Outline, Shape};
use super::registers::Registers;
use super::{Blocks, lending, required, tail_calls, wrap};
use crate::code::{Access, Action, Argument, Code, Frame, Instruction, MachineBlock, Request};
use crate::emit::Requests;
use crate::note::Stage;
use crate::symbol::Symbols;
use crate::{Error, Target};
use rulec_dsl::Register;
use rulec_rewrite::Constant;

/// Which registers are kept from the allocator.
#[derive(Clone, Copy)]
pub struct Reservation {
    /// The frame pointer holds the base of a dynamic frame, or else the address of a distant spill area.
    frame_pointer: bool,
    pub scratch: bool,
    /// It carries the spill area to its shadows and back.
    link: bool,
    /// Of each overlap, the whole or its parts.
    overlapped: Registers,
}

impl Reservation {
    pub fn least(target: &Target, code: &Code) -> Reservation {
        let returns_twice = code.blocks.values().flat_map(|block| &block.instructions).any(returns_twice);
        Reservation {
            frame_pointer: code.frame.dynamic,
            scratch: returns_twice,
            link: returns_twice,
            overlapped: lending::unlent(target),
        }
    }

    pub fn setting_aside(self, overlapped: Registers) -> Reservation {
        Reservation { overlapped, ..self }
    }

    /// A second base costs one register, as a scratch register does, but keeps each spill to one instruction.
    pub fn next(self) -> Reservation {
        Reservation { frame_pointer: true, scratch: self.scratch || self.frame_pointer, ..self }
    }

    /// The allocator cannot receive the return address in a reserved link register, so it is copied from there.
    pub fn receive_link(self, target: &Target, code: &mut Code) {
        let Some(entry) = code.blocks.values_mut().next().filter(|_| self.link) else { return };
        let received = &mut entry.instructions[0].arguments;
        let is_link =
            |argument: &Argument| matches!(*argument, Argument::Virtual(_, Access::WriteTo(to)) if to == target.link);
        if let Some(position) = received.iter().position(is_link)
            && let Argument::Virtual(value, _) = received.remove(position)
        {
            let arguments = [Argument::Virtual(value, Access::Write), Argument::Real(target.link, Access::Read)];
            entry.instructions.insert(1, Instruction { keep: true, ..Instruction::new(Action::Copy, arguments) });
        }
    }

    pub fn registers(self, target: &Target) -> Registers {
        let roles =
            [(self.frame_pointer, target.frame_pointer), (self.scratch, target.scratch), (self.link, target.link)];
        roles.into_iter().filter_map(|(reserved, register)| reserved.then_some(register)).collect::<Registers>()
            | self.overlapped
    }
}

fn returns_twice(instruction: &Instruction) -> bool {
    matches!(instruction.action, Action::Call { returns_twice: true, .. })
}

/// Whether one instruction cannot reach even the start of the spill area.
pub fn is_distant(target: &Target, frame: Frame, requests: &mut Requests) -> Result<bool, Error> {
    let (from, base) = (target.link, target.stack_pointer);
    let (ty, offset) = (
        target.banks[usize::from(from.bank)].ty,
        frame.locals.min(1 << 30).next_multiple_of(target.stack_alignment) as i32,
    );
    Ok(required(requests, Request::Store { ty, from, base, offset })?.uses_scratch)
}

/// Returns `None`, leaving the blocks half lowered, if the body needs a scratch register that is not reserved.
pub fn build(
    target: &Target,
    frame: Frame,
    blocks: &mut Blocks,
    spill_bytes: u32,
    reservation: Reservation,
    requests: &mut Requests,
) -> Result<Option<Outline>, Error> {
    let shadows = blocks.values().flat_map(|block| &block.instructions).filter(|call| returns_twice(call)).count();
    tail_calls::make(target, frame, spill_bytes, shadows > 0, blocks);
    let (needs, spill_start) = needs(target, frame, blocks, (spill_bytes, shadows), reservation);
    let shape = Shape::new(target, &needs, requests)?;
    let (prologue, uses_scratch) = shape.prologue(requests)?;
    let framed = wrap::framed_blocks(target, blocks, prologue.is_empty() || uses_scratch || frame.home > 0);

    let (base, origin) = needs.frame_pointer.map_or((target.stack_pointer, 0), |origin| (target.frame_pointer, origin));
    let mut lowering = Lowering {
        target,
        requests,
        base,
        spill_start: spill_start as i32 - origin,
        spill_bytes: spill_bytes as i32,
        shadow: 0,
        uses_scratch: false,
        out: Vec::new(),
    };
    for (id, block) in blocks.iter_mut() {
        // A block outside the frame still sees the stack pointer that the caller left.
        let incoming = if framed[id] { (base, shape.size - origin) } else { (target.stack_pointer, 0) };
        lowering.block(block, framed[id].then_some(&shape), incoming)?;
    }
    wrap::insert_prologue(blocks, &framed, &prologue);
    Ok((reservation.scratch || !lowering.uses_scratch).then(|| shape.outline()))
}

/// What the frame must hold, and where its spill area starts.
fn needs(
    target: &Target,
    frame: Frame,
    blocks: &Blocks,
    (spill_bytes, shadows): (u32, usize),
    reservation: Reservation,
) -> (Needs, u64) {
    let widest = target.banks.iter().map(|bank| bank.ty.bytes()).max().unwrap_or(1).min(target.stack_alignment);
    let spill_start = u64::from(frame.locals).next_multiple_of(if spill_bytes == 0 { 1 } else { widest.into() });
    let (mut written, mut results) = (Registers::default(), Registers::default());
    for instruction in blocks.values().flat_map(|block| &block.instructions) {
        written |= Registers::written_by(target, instruction);
        if instruction.action == Action::Return {
            results |= Registers::read_by(instruction);
        }
    }
    let needs = Needs {
        frame,
        bytes: spill_start + u64::from(spill_bytes) * (1 + shadows as u64),
        frame_pointer: reservation.frame_pointer.then_some(if frame.dynamic { 0 } else { spill_start as i32 }),
        written: lending::as_parts(target, written),
        results,
    };
    (needs, spill_start)
}

struct Lowering<'a, 't> {
    target: &'a Target,
    requests: &'a mut Requests<'t>,
    base: Register,
    /// From the base.
    spill_start: i32,
    spill_bytes: i32,
    /// From the spill area to the shadow that was used last.
    shadow: i32,
    uses_scratch: bool,
    out: Vec<Instruction>,
}

impl Lowering<'_, '_> {
    /// `shape` is `None` for a block that runs without the frame.
    fn block(
        &mut self,
        block: &mut MachineBlock,
        shape: Option<&Shape>,
        incoming: (Register, i32),
    ) -> Result<(), Error> {
        self.out.reserve(block.instructions.len() + 2);
        for instruction in std::mem::take(&mut block.instructions) {
            let (start, source, pin) = (self.out.len(), instruction.note.source, instruction.pinned);
            let returns = instruction.action == Action::Return;
            let stage = if shape.is_some() && !returns { Stage::Inside } else { Stage::Outside };
            if returns {
                self.leave(shape, &instruction)?
            } else {
                self.instruction(instruction, incoming)?
            }
            for Instruction { note, pinned, .. } in &mut self.out[start..] {
                (note.source, note.stage, *pinned) = (source, note.stage.or(Some(stage)), pin);
            }
        }
        block.instructions = std::mem::take(&mut self.out);
        Ok(())
    }

    fn request(&mut self, request: Request) -> Result<(), Error> {
        let lowered = required(self.requests, request)?;
        self.uses_scratch |= lowered.uses_scratch;
        self.out.extend_from_slice(&lowered.instructions);
        Ok(())
    }

    /// `incoming` is the address of the first stack argument, as a register and an offset.
    fn instruction(&mut self, instruction: Instruction, incoming: (Register, i32)) -> Result<(), Error> {
        if let Some((to, from)) = instruction.as_copy() {
            return self.request(Request::Copy { to, from });
        }
        let (base, start) = (self.base, self.spill_start);
        let ty = |register: Register| self.target.banks[usize::from(register.bank)].ty;
        match (instruction.action, instruction.first_register()) {
            (Action::Spill(slot), Some(from)) => {
                self.request(Request::Store { ty: ty(from), from, base, offset: start + slot as i32 })
            }
            (Action::Reload(slot), Some(to)) => {
                self.request(Request::Load { ty: ty(to), to, base, offset: start + slot as i32 })
            }
            (Action::Incoming { offset, load }, Some(to)) => {
                let (base, offset) = (incoming.0, incoming.1.wrapping_add(offset));
                self.request(load.map_or(Request::Add { to, base, offset }, |ty| Request::Load {
                    ty,
                    to,
                    base,
                    offset,
                }))
            }
            (Action::Call { tail: Some(rulec_ir::Tail::MustTail), .. }, _) => {
                Err(Error::new("`musttail` is not supported here: no register is left for the address of the callee"))
            }
            // Slots are reused, so by the second return they may hold other values than at the first.
            (Action::Call { returns_twice: true, .. }, _) => {
                self.shadow += self.spill_bytes;
                self.copy_spills(start, start + self.shadow)?;
                self.out.push(instruction);
                self.copy_spills(start + self.shadow, start)
            }
            _ => {
                self.out.push(instruction);
                Ok(())
            }
        }
    }

    fn copy_spills(&mut self, source: i32, destination: i32) -> Result<(), Error> {
        let (carrier, base) = (self.target.link, self.base);
        let ty = self.target.banks[usize::from(carrier.bank)].ty;
        (0..self.spill_bytes).step_by(ty.bytes() as usize).try_for_each(|offset| {
            self.request(Request::Load { ty, to: carrier, base, offset: source + offset })?;
            self.request(Request::Store { ty, from: carrier, base, offset: destination + offset })
        })
    }

    /// Takes down the frame, if there is one, and returns or jumps to a callee. A bare return still ends the block.
    fn leave(&mut self, shape: Option<&Shape>, instruction: &Instruction) -> Result<(), Error> {
        let callee = tail_calls::callee(instruction);
        let start = self.out.len();
        let returned = match shape {
            Some(shape) => shape.epilogue(self.requests, callee.is_none(), &mut self.out)?,
            None => false,
        };
        if let Some(Argument::Real(base, _)) = callee {
            if self.out[start..].iter().any(|step| Registers::written_by(self.target, step).contains(base)) {
                return Err(Error::new(
                    "`musttail` is not supported here: the frame is too large for an indirect call",
                ));
            }
            self.request(Request::JumpIndirect { base })?;
        } else if let Some(callee) = callee {
            let start = self.out.len();
            self.request(Request::JumpFar)?;
            let arguments = self.out[start..].iter_mut().flat_map(|jump| &mut jump.arguments);
            for taken in
                arguments.filter(|to| matches!(to, Argument::Constant(Constant::Symbol { id: Symbols::TAKEN, .. })))
            {
                *taken = callee;
            }
        } else if !returned {
            self.request(Request::Return)?;
        }
        self.out.push(Instruction::new(Action::Return, []));
        Ok(())
    }
}
