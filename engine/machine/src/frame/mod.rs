//! Lays out the frame, and lowers everything that was waiting for it: copies, spills, incoming arguments and returns.
//!
//! From the stack pointer up: locals, the spill area, its shadows, saved registers, the home area, incoming arguments.
//! Where a call pushes its return address, that takes the place of the home area.
//! Under a stack protector the spill area is the lowest local instead, since a spilled pointer is used before the canary is.
//!
//! A *frame record* links a frame into the frame chain. It is the caller's frame pointer and the return address, side by
//! side, and the frame pointer points at it. Usually it is the places where those two are saved anyway. Where the frame
//! pointer must also reach the locals or the spill area, the record is a copy that lies beside those.

mod prologue;
pub mod reserve;
pub(crate) mod tail_calls;
mod wrap;

use crate::code::{Block, Chain, Code, Frame, MachineBlock, Phase};
use crate::edits::Edits;
use crate::instruction::{Access, Action, Argument, Footprint, Instruction};
use crate::layout::relax;
use crate::ledger::{self, Ledger};
use crate::note::Stage;
use crate::request::{Context, Lower, Request};
use crate::reservation::Reservation;
use crate::symbol::Symbols;
use prologue::{Needs, Record, Shape};
use rulec_dsl::Register;
use rulec_rewrite::Constant;
use rulec_target::{Error, Target, Units};

/// How large the frame is, and whether it can be reached without help, is known only now. If there is too little room or a
/// register too few, the code is not [framed](Phase::Framed), and the function must be compiled again with its new
/// [provisions](Code::provisions). That is rare, and each time sets more aside.
pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    code.frame.spills = code.frame.spills.next_multiple_of(context.target.machine().address().bytes());
    let spills = spill_bytes(code);
    if code.frame.spill_room.is_some_and(|(start, end)| spills > (end - start).into()) {
        // Other offsets may make for a few more spills.
        code.provisions.spill_room = u32::try_from(spills + spills / 8).unwrap_or(u32::MAX);
    } else if !build(code, context)? {
        code.provisions.keep(code.reservation.next());
    } else if !code.reservation.scratch && relax::may_need_far_jumps(context.target, &code.blocks) {
        code.provisions.keep(Reservation { scratch: true, ..code.reservation });
    } else {
        code.phase = Phase::Framed;
    }
    Ok(())
}

/// Gives `false` if the body needs a scratch register that is not reserved.
fn build(code: &mut Code, context: &mut Context) -> Result<bool, Error> {
    let (target, requests) = (context.target, &mut *context.requests);
    let has_shadows = code.reservation.returns_twice;
    tail_calls::make(target, code, has_shadows);
    let (needs, spill_start) = needs(target, code);
    let shape = Shape::new(target, &needs, requests)?;
    let (prologue, uses_scratch) = shape.prologue(requests)?;
    let everywhere = prologue.is_empty() || uses_scratch || code.frame.home > 0 || code.frame.chain == Chain::All;
    let framed = wrap::framed_blocks(target, &code.blocks, everywhere || code.frame.is_exposed || code.prefers_size);
    let (base, origin) = needs.frame_pointer.map_or((target.stack_pointer, 0), |origin| (target.frame_pointer, origin));
    let mut lowering = Lowering {
        target,
        requests,
        ledger: &mut code.ledger,
        base,
        spill_start: spill_start as i32 - origin,
        spill_bytes: code.frame.spills as i32,
        shadow: 0,
        uses_scratch: false,
        edits: Edits::default(),
        continuations: Vec::new(),
    };
    for (id, block) in code.blocks.iter_mut() {
        // A block outside the frame still sees the stack pointer that the caller left.
        let incoming = if framed[id] {
            (base, shape.size - origin)
        } else {
            (target.stack_pointer, target.pushed_by_call() as i32)
        };
        lowering.block(block, framed[id].then_some(&shape), incoming)?;
    }
    for (block, instructions) in std::mem::take(&mut lowering.continuations) {
        code.blocks[block].instructions.splice(..0, instructions);
    }
    wrap::insert_prologue(&mut code.blocks, &framed, &prologue);
    code.outline = shape.outline(spill_start);
    Ok(code.reservation.scratch || !lowering.uses_scratch)
}

/// The size of the spill area, with a shadow for each call that returns twice.
fn spill_bytes(code: &Code) -> u64 {
    let shadows = || code.instructions().filter(|call| call.returns_twice()).count() as u64;
    u64::from(code.frame.spills) * if code.reservation.returns_twice { 1 + shadows() } else { 1 }
}

/// What the frame must hold, and where its spill area starts.
fn needs(target: &Target, code: &Code) -> (Needs, u64) {
    let (frame, spill_bytes, reservation) = (code.frame, spill_bytes(code), code.reservation);
    let widest =
        target.registers.banks.iter().map(|bank| bank.ty.bytes()).max().unwrap_or(1).min(target.stack_alignment);
    let (mut written, mut results, mut calls) = (Units::NONE, Units::NONE, frame.is_exposed);
    for instruction in code.instructions() {
        written |= instruction.units_written(target);
        calls |= instruction.is_call();
        if instruction.action == Action::Return {
            results |= instruction.units_read(&target.registers);
        }
    }
    let is_leaf = !calls && !written.meets(target.link_units());
    let is_linked = frame.chain == Chain::All || frame.chain == Chain::NonLeaf && !is_leaf;
    let (mut locals, mut record) = (frame.locals, frame.record);
    if is_linked && reservation.frame_pointer && !frame.dynamic {
        record = Some(locals);
        locals += 2 * target.machine().address().bytes();
    }
    let above = u64::from(locals).next_multiple_of(if spill_bytes == 0 { 1 } else { widest.into() });
    let (spill_start, bytes) =
        frame.spill_room.map_or((above, above + spill_bytes), |(start, _)| (start.into(), above));
    let origin = if frame.dynamic || record.is_some() { Frame::origin(record, target) } else { spill_start as i32 };
    let needs = Needs {
        frame,
        bytes,
        frame_pointer: reservation.frame_pointer.then_some(origin),
        record: record.map(|offset| Record::Copied(offset as i32)).or(is_linked.then_some(Record::Saved)),
        is_leaf,
        written,
        results,
    };
    (needs, spill_start)
}

struct Lowering<'a> {
    target: &'a Target,
    requests: &'a mut dyn Lower,
    ledger: &'a mut Option<Ledger>,
    base: Register,
    /// From the base.
    spill_start: i32,
    spill_bytes: i32,
    /// From the spill area to the shadow that was used last.
    shadow: i32,
    uses_scratch: bool,
    edits: Edits,
    /// What must follow an invoke, and the block where it returns.
    continuations: Vec<(Block, Vec<Instruction>)>,
}

impl Lowering<'_> {
    /// `shape` is `None` for a block that runs without the frame.
    fn block(
        &mut self,
        block: &mut MachineBlock,
        shape: Option<&Shape>,
        incoming: (Register, i32),
    ) -> Result<(), Error> {
        let stage = if shape.is_some() { Stage::Inside } else { Stage::Outside };
        let is_invoke = block.exit().handler().is_some();
        for (position, instruction) in block.instructions.iter_mut().enumerate() {
            let stage = if instruction.action == Action::Return {
                self.leave(shape, instruction)?;
                Stage::Outside
            } else if self.lower(instruction, incoming)? {
                stage
            } else {
                instruction.note.stage.get_or_insert(stage);
                continue;
            };
            for Instruction { note, pinned, .. } in self.edits.latest() {
                (note.source, *pinned) = (instruction.note.source, instruction.pinned);
                note.stage.get_or_insert(stage);
            }
            self.edits.replace(position..position + 1);
        }
        self.edits.apply(&mut block.instructions);
        if is_invoke
            && let [_, next] = block.successors[..]
            && let Some(invoke) = block.instructions.iter().rposition(|each| each.action.handler().is_some())
        {
            self.continuations.push((next, block.instructions.split_off(invoke + 1)));
        }
        Ok(())
    }

    fn request(&mut self, request: Request) -> Result<(), Error> {
        let lowered = self.requests.required(request)?;
        self.uses_scratch |= lowered.uses_scratch;
        self.edits.added.extend_from_slice(&lowered.instructions);
        Ok(())
    }

    /// Lowers a request in place of an instruction.
    fn replace(&mut self, instruction: &Instruction, request: Request) -> Result<(), Error> {
        self.request(request)?;
        if let [only] = self.edits.latest()
            && let Request::Load { ty, offset, .. } | Request::Store { ty, offset, .. } = request
            && matches!(instruction.action, Action::Spill(_) | Action::Reload(_))
        {
            only.note.footprint = Footprint::of_slot(offset, ty.bytes());
        }
        if let Some(last) = self.edits.latest().last_mut() {
            ledger::stands_for(self.ledger, last, std::slice::from_ref(instruction));
        }
        Ok(())
    }

    /// Adds what takes the place of an instruction, or gives `false` if it stays. `incoming` is the address of the first stack
    /// argument, as a register and an offset.
    fn lower(&mut self, instruction: &Instruction, incoming: (Register, i32)) -> Result<bool, Error> {
        let (base, start) = (self.base, self.spill_start);
        let ty = |register: Register| self.target.registers.ty(register);
        let request = match instruction.action {
            Action::Copy if let Some((to, from)) = instruction.as_copy() => Request::Copy { to, from },
            Action::Spill(slot) if let Some(from) = instruction.first_register() => {
                Request::Store { ty: ty(from), from, base, offset: start + slot as i32 }
            }
            Action::Reload(slot) if let Some(to) = instruction.first_register() => {
                Request::Load { ty: ty(to), to, base, offset: start + slot as i32 }
            }
            Action::Incoming { offset, load } if let Some(to) = instruction.first_register() => {
                let (base, offset) = (incoming.0, incoming.1.wrapping_add(offset));
                load.map_or(Request::Add { to, base, offset }, |ty| Request::Load { ty, to, base, offset })
            }
            Action::Call { tail: Some(rulec_ir::Tail::MustTail), .. } => {
                return Err(Error::new(
                    "`musttail` is not supported here: no register is left for the address of the callee",
                ));
            }
            // Slots are reused, so by the second return they may hold other values than at the first.
            Action::Call { returns_twice: true, .. } => {
                self.shadow += self.spill_bytes;
                self.copy_spills(start, start + self.shadow)?;
                self.edits.added.push(instruction.clone());
                self.copy_spills(start + self.shadow, start)?;
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.replace(instruction, request)?;
        Ok(true)
    }

    fn copy_spills(&mut self, source: i32, destination: i32) -> Result<(), Error> {
        let (carrier, base) = (self.target.link.unwrap_or(self.target.scratch), self.base);
        let ty = self.target.registers.ty(carrier);
        (0..self.spill_bytes).step_by(ty.bytes() as usize).try_for_each(|offset| {
            let store = Request::Store { ty, from: carrier, base, offset: destination + offset };
            if carrier == self.target.scratch && self.requests.required(store)?.uses_scratch {
                return Err(Error::new("this frame is too large for a function that calls `setjmp`"));
            }
            self.request(Request::Load { ty, to: carrier, base, offset: source + offset })?;
            self.request(store)
        })
    }

    /// Takes down the frame, if there is one, and returns or jumps to a callee. A bare return still ends the block.
    fn leave(&mut self, shape: Option<&Shape>, instruction: &Instruction) -> Result<(), Error> {
        let callee = tail_calls::callee(instruction);
        let returned = match shape {
            Some(shape) => shape.epilogue(self.requests, callee.is_none(), &mut self.edits.added)?,
            None => false,
        };
        if let Some(Argument::Real(base, _)) = callee {
            if self
                .edits
                .latest()
                .iter()
                .any(|step| step.units_written(self.target).meets(self.target.registers.units(base)))
            {
                return Err(Error::new(
                    "`musttail` is not supported here: the frame is too large for an indirect call",
                ));
            }
            self.request(Request::JumpIndirect { base })?;
        } else if let Some(callee) = callee {
            let start = self.edits.added.len();
            self.request(Request::JumpFar)?;
            let arguments = self.edits.added[start..].iter_mut().flat_map(|jump| &mut jump.arguments);
            for taken in
                arguments.filter(|to| matches!(to, Argument::Constant(Constant::Symbol { id: Symbols::TAKEN, .. })))
            {
                *taken = callee;
            }
        } else if !returned {
            self.request(Request::Return)?;
        }
        let is_result = |argument: &Argument| matches!(argument, Argument::Real(_, Access::ReadFrom(_)));
        let mut bare = Instruction::new(Action::Return, instruction.arguments.iter().copied().filter(is_result));
        ledger::stands_for(self.ledger, &mut bare, std::slice::from_ref(instruction));
        self.edits.added.push(bare);
        Ok(())
    }
}
