//! Calls that a function returns through. Their stack arguments replace the function's own, and the call becomes a
//! jump once the frame is laid out.

use super::intrinsic::Intrinsic;
use super::memory::Place;
use super::reference::Reference;
use super::signature::{Location, Plan, Signature, Transfer};
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::{Call, Exit, Step};
use rulec_ir::{self as ir, Kind, Linkage, Tail};
use rulec_rewrite::{Builder, Id};

impl Translator<'_, '_> {
    /// The last instruction of a block that does anything, apart from its terminator.
    fn last_effective(&self, block: ir::Block) -> Option<ir::Instruction> {
        let is_idle = |placed: &&ir::Instruction| {
            let data = &self.function[**placed];
            data.kind == Kind::Phi
                || data.ty == ir::Type::VOID
                    && matches!(self.called_intrinsic(data), Some(Intrinsic::Ignored | Intrinsic::Lifetime { .. }))
        };
        self.function[block].instructions.iter().rev().skip(1).find(|placed| !is_idle(placed)).copied()
    }

    /// The call that ends a block, if it is marked as a tail call and the function then only returns its result.
    fn closing_call(&self, block: ir::Block) -> Option<ir::Instruction> {
        let (function, last) = (self.function, self.last_effective(block)?);
        let Kind::Call(call) = function[last].kind else { return None };
        let is_marked = matches!(self.pools[call].tail, Some(Tail::Tail | Tail::MustTail));
        if !is_marked
            || self.called_intrinsic(&function[last]).is_some()
            || self.called_assembly(&function[last]).is_some()
        {
            return None;
        }
        let (mut exit, mut phis) = (&function[function.terminator(block)?], &[][..]);
        if exit.kind == Kind::Br && self.last_effective(exit.blocks[0]).is_none() {
            (exit, phis) = (&function[function.terminator(exit.blocks[0])?], function.phis(exit.blocks[0]));
        }
        let returned = exit.operands.first().map(|&value| {
            let phi = value.as_instruction().filter(|phi| phis.contains(phi));
            phi.and_then(|phi| self.incoming(phi, block)).unwrap_or(value)
        });
        (exit.kind == Kind::Ret && returned.is_none_or(|value| value.as_instruction() == Some(last))).then_some(last)
    }

    /// Whether a tail call may store over the stack arguments, which then cannot be loaded again later.
    pub(super) fn may_overwrite_arguments(&self) -> bool {
        let calls = self.function.layout.iter().filter_map(|&block| self.closing_call(block));
        calls
            .filter_map(|call| self.stack_bytes(&self.function[call]))
            .any(|bytes| bytes > self.target.convention.reserved_stack)
    }

    /// Whether a callee can take this function's place.
    fn can_hand_over(&self, signature: &Signature) -> bool {
        let places = |transfers: &[Transfer]| -> Vec<_> {
            let pieces = transfers.iter().flat_map(|transfer| &transfer.pieces);
            let register =
                |location| if let Location::Register(register, at) = location { Some((register, at)) } else { None };
            pieces.map(|piece| (piece.offset, piece.ty, register(piece.location))).collect()
        };
        let own = &self.interface.result;
        let same_result = match &signature.result {
            Some(result) => {
                let extends_alike = own.iter().zip(result).all(|(own, other)| own.extension == other.extension);
                self.interface.result_address.is_none()
                    && (own.is_empty() || extends_alike && places(own) == places(result))
            }
            None => self.interface.result_address.is_some(),
        };
        let returns_address = self.target.convention.result_address.is_some() && self.interface.given_address.is_some();
        self.target.tail_calls
            && same_result
            && !returns_address
            && signature.arguments.assigner.stack <= self.interface.stack
    }

    /// Whether nothing speaks against a jump that the input allows, but does not demand.
    fn may_jump(&self, callee: ir::Value, plan: &Plan) -> bool {
        let has_copies = plan.transfers.iter().any(|each| each.memory.is_some() || each.reference.is_some());
        // An indirect call may have to stay a call, and its stack arguments would then be in the wrong place.
        let is_placed = plan.assigner.stack == 0 || self.module.as_global(callee).is_some();
        !has_copies && is_placed && self.allows_tail_calls() && !self.may_be_absent(callee) && !self.needs_frame()
    }

    /// Whether a callee may come back to this function's frame, whatever the marks of its calls say: through a
    /// `va_list` to the saved argument registers, or through `longjmp`.
    fn needs_frame(&self) -> bool {
        self.interface.unnamed.is_some() || self.calls_setjmp()
    }

    pub(super) fn calls_setjmp(&self) -> bool {
        let returns_twice = |(_, placed): (ir::Block, ir::Instruction)| {
            let data = &self.function[placed];
            data.kind.as_call().is_some_and(|call| self.returns_twice(data.operands[0], &self.pools[call]))
                || matches!(self.called_intrinsic(data), Some(Intrinsic::Registers("eh.sjlj.setjmp")))
        };
        *self.interface.calls_setjmp.get_or_init(|| self.function.placed_instructions().any(returns_twice))
    }

    /// Some linkers erase a call of a weak function that nothing defines. An erased jump would fall into the next function.
    pub(super) fn may_be_absent(&self, callee: ir::Value) -> bool {
        self.module.as_global(callee).is_some_and(|global| self.module.globals[global].linkage == Linkage::ExternWeak)
    }

    /// Ends the block with a tail call if the instruction can be one, and tells whether it did.
    pub(super) fn tail_call(
        &mut self,
        block: ir::Block,
        instruction: ir::Instruction,
        call: &ir::CallData,
    ) -> Result<bool> {
        let is_forced = call.tail == Some(Tail::MustTail);
        if call.tail.is_none() || !call.bundles.is_empty() || self.closing_call(block) != Some(instruction) {
            return Ok(false);
        }
        let (pools, data) = (self.pools, &self.function[instruction]);
        let signature = self.call_signature(data, call)?;
        let (plan, is_direct) = (&signature.arguments, self.module.as_global(data.operands[0]).is_some());
        let own = &self.module.globals[self.function.global];
        if is_forced && pools.signature(own.value_type).variadic {
            return unsupported("`musttail` in a variadic function");
        }
        if !self.can_hand_over(&signature) || !(is_forced || self.may_jump(data.operands[0], plan)) {
            return Ok(false);
        }
        let mut scalars = Scalars::from_iter(self.interface.result_address);
        for &argument in data.arguments(pools) {
            scalars.extend(self.value(argument)?);
        }
        let node = self.call_node(data.operands[0])?;
        self.set_aside(plan, &mut scalars)?;
        self.reuse_references(plan, &mut scalars)?;
        let area = (plan.assigner.stack > 0).then(|| self.incoming_area());
        self.copy_by_value(plan, &scalars, area)?;
        let arguments = self.send(&plan.transfers, &scalars, area);
        // An indirect call stays a call if no register is left for its address.
        let tail = if is_forced || is_direct { Tail::MustTail } else { Tail::Tail };
        let results = match &signature.result {
            Some(result) if tail == Tail::Tail && !self.interface.result.is_empty() => self.define_registers(result),
            _ => Vec::new(),
        };
        if tail == Tail::Tail {
            self.frame.outgoing = self.frame.outgoing.max(plan.assigner.outgoing());
        }
        let (operation, returned) = (self.add_unplaced(node), results.clone());
        self.step(Step::MarkedCall(Box::new(Call { operation, arguments, results, returns_twice: false }), tail));
        self.blocks.end(Exit::Return(returned), Vec::new());
        let (nowhere, zeros) = (self.blocks.create(), self.zeros(data.ty)?);
        self.blocks.begin(nowhere);
        self.values.define(instruction, &zeros);
        Ok(true)
    }

    /// Where the function's own stack arguments are.
    pub(super) fn incoming_area(&mut self) -> Place {
        let convention = &self.target.convention;
        Place::new(self.incoming_address(convention.reserved_stack as i32), convention.maximum_alignment.into())
    }

    /// A function that is not optimised keeps its place in backtraces.
    pub(super) fn allows_tail_calls(&self) -> bool {
        *self.interface.allows_tail_calls.get_or_init(|| {
            let header = self.module.globals[self.function.global].as_function();
            header.and_then(|header| self.pools.string_attribute(header.attributes.function, "disable-tail-calls"))
                != Some(b"true")
                && self.module.is_optimisable(self.function)
        })
    }

    /// Points each `byval` argument at a copy, since the original may lie where the arguments are about to go.
    fn set_aside(&mut self, plan: &Plan, scalars: &mut [Id]) -> Result {
        for (position, transfer) in plan.positions() {
            let on_stack =
                transfer.memory.as_ref().map(|own| Reference::Memory { size: own.size, alignment: own.alignment });
            if let Some(memory @ Reference::Memory { .. }) = on_stack.or(transfer.reference) {
                scalars[position] = self.copy_referenced(memory, scalars[position])?;
            }
        }
        Ok(())
    }

    /// A copy in this frame would not outlive the jump, so each argument that goes by reference takes the place of the
    /// function's own. `musttail` makes their parameters agree.
    fn reuse_references(&mut self, plan: &Plan, scalars: &mut [Id]) -> Result {
        let references = plan.positions().filter_map(|(position, transfer)| Some((position, transfer.reference?)));
        for (index, (position, reference)) in references.enumerate() {
            let own = self.interface.references.get(index).filter(|(own, _)| *own == reference);
            let Some(&(_, address)) = own else { return unsupported("`musttail` to a function with other parameters") };
            self.write_referenced(reference, scalars[position], address)?;
            scalars[position] = address;
        }
        Ok(())
    }
}
