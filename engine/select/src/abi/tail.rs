//! Calls that a function returns through. Their stack arguments replace the function's own, and the call becomes a
//! jump once the frame is laid out.

use super::call;
use super::entry::{self, Interface};
use super::reference::{self, Reference};
use super::signature::{CallPlan, Location, Signature, Transfer};
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::value;
use crate::skeleton::{Call, Exit, Manner, Step};
use crate::vocabulary::Intrinsic;
use rulec_ir::{self as ir, Kind, Linkage, Tail};
use rulec_rewrite::{Builder as _, Id};

/// The last instruction of a block that does anything, apart from its terminator.
fn last_effective(input: &Input, block: ir::Block) -> Option<ir::Instruction> {
    let is_idle = |placed: &&ir::Instruction| {
        let data = &input.function[**placed];
        data.is_phi()
            || data.ty == ir::Type::VOID
                && matches!(input.called_intrinsic(data), Some(Intrinsic::Ignored | Intrinsic::Lifetime { .. }))
    };
    input.function[block].instructions.iter().rev().skip(1).find(|placed| !is_idle(placed)).copied()
}

/// The call that ends a block, if it is marked as a tail call and the function then only returns its result.
fn closing_call(input: &Input, block: ir::Block) -> Option<ir::Instruction> {
    let (function, last) = (input.function, last_effective(input, block)?);
    let Kind::Call(call) = function[last].kind else { return None };
    let is_marked = matches!(input.pools[call].tail, Some(Tail::Tail | Tail::MustTail));
    if !is_marked
        || input.called_intrinsic(&function[last]).is_some()
        || input.called_assembly(&function[last]).is_some()
    {
        return None;
    }
    let (mut exit, mut phis) = (&function[function.terminator(block)?], &[][..]);
    if exit.kind == Kind::Br && last_effective(input, exit.blocks[0]).is_none() {
        (exit, phis) = (&function[function.terminator(exit.blocks[0])?], function.phis(exit.blocks[0]));
    }
    let returned = exit.operands.first().map(|&value| {
        let phi = value.as_instruction().filter(|phi| phis.contains(phi));
        phi.and_then(|phi| input.incoming(phi, block)).unwrap_or(value)
    });
    (exit.kind == Kind::Ret && returned.is_none_or(|value| value.as_instruction() == Some(last))).then_some(last)
}

/// Whether a tail call may store over the stack arguments, which then cannot be loaded again later.
pub(super) fn may_overwrite_arguments(input: &Input) -> bool {
    let calls = input.function.layout.iter().filter_map(|&block| closing_call(input, block));
    calls
        .filter_map(|call| call::stack_bytes(input, &input.function[call]))
        .any(|bytes| bytes > input.target.convention.reserved_stack)
}

impl Interface {
    /// Whether a callee can take this function's place. `passes_address` says that it gets this one's `sret` argument as
    /// its own, and so returns the same address.
    fn can_hand_over(&self, input: &Input, signature: &Signature, passes_address: bool) -> bool {
        let places = |transfers: &[Transfer]| -> Vec<_> {
            let pieces = transfers.iter().flat_map(|transfer| &transfer.pieces);
            let register =
                |location| if let Location::Register(register, at) = location { Some((register, at)) } else { None };
            pieces.map(|piece| (piece.offset, piece.ty, register(piece.location))).collect()
        };
        let own = &self.result;
        let same_result = match &signature.result {
            Some(result) => {
                let extends_alike = own.iter().zip(result).all(|(own, other)| own.extension == other.extension);
                let is_ignored = own.is_empty() && !result.iter().any(Transfer::is_extended);
                self.result_address.is_none() && (is_ignored || extends_alike && places(own) == places(result))
            }
            None => self.result_address.is_some(),
        };
        let returns_address =
            input.target.convention.result_address.is_some() && self.given_address.is_some() && !passes_address;
        input.target.tail_calls && same_result && !returns_address && signature.arguments.assigner.stack <= self.stack
    }

    /// Whether nothing speaks against a jump that the input allows, but does not demand.
    fn may_jump(&self, input: &Input, callee: ir::Value, plan: &CallPlan) -> bool {
        let has_copies = plan.transfers.iter().any(|each| each.memory.is_some() || each.reference.is_some());
        // An indirect call may have to stay a call, and its stack arguments would then be in the wrong place.
        let is_placed = plan.assigner.stack == 0 || input.module.as_global(callee).is_some();
        !has_copies
            && plan.assigner.stack_alignment <= input.target.stack_alignment
            && is_placed
            && input.allows_tail_calls()
            && !may_be_absent(input, callee)
            && !self.needs_frame(input)
    }

    /// Whether a callee may come back to this function's frame, whatever the marks of its calls say: through a
    /// `va_list` to the saved argument registers, or through `longjmp`.
    fn needs_frame(&self, input: &Input) -> bool {
        self.unnamed.is_some() || input.calls_setjmp()
    }

    /// Ends the block with a tail call if the instruction can be one, and tells whether it did. `leave` adds
    /// what must come before the function is left.
    pub(crate) fn tail_call(
        &self,
        builder: &mut Builder,
        block: ir::Block,
        instruction: ir::Instruction,
        call: &ir::CallData,
        leave: fn(&mut Builder) -> Result,
    ) -> Result<bool> {
        let input = builder.input;
        let is_forced = call.tail == Some(Tail::MustTail);
        if call.tail.is_none() || !call.bundles.is_empty() || closing_call(input, block) != Some(instruction) {
            return Ok(false);
        }
        let (pools, data) = (input.pools, &input.function[instruction]);
        let signature = call::call_signature(input, data, call)?;
        let (plan, is_direct) = (&signature.arguments, input.module.as_global(data.operands[0]).is_some());
        let own = &input.module.globals[input.function.global];
        if is_forced && pools.signature(own.value_type).variadic {
            return unsupported("`musttail` in a variadic function");
        }
        // `musttail` makes the parameters of both functions agree.
        let given = data.arguments(pools).first().and_then(|&first| builder.values.sole_scalar(first));
        let passes_address = is_forced && (self.result_address.is_some() || given == self.given_address);
        if !self.can_hand_over(input, &signature, passes_address)
            || !(is_forced || self.may_jump(input, data.operands[0], plan))
        {
            return Ok(false);
        }
        leave(builder)?;
        let mut scalars = Scalars::from_iter(self.result_address);
        for &argument in data.arguments(pools) {
            scalars.extend(value::scalars(builder, argument)?);
        }
        let node = call::call_node(builder, data.operands[0])?;
        set_aside(builder, plan, &mut scalars)?;
        self.reuse_references(builder, plan, &mut scalars)?;
        let area = (plan.assigner.stack > 0).then(|| incoming_area(builder));
        call::copy_by_value(builder, plan, &scalars, area)?;
        let arguments = call::send_arguments(builder, plan, &scalars, area);
        // An indirect call stays a call if no register is left for its address.
        let tail = if is_forced || is_direct { Tail::MustTail } else { Tail::Tail };
        let results = match &signature.result {
            Some(result) if tail == Tail::Tail && !self.result.is_empty() => call::define_registers(builder, result),
            _ => Vec::new(),
        };
        if tail == Tail::Tail {
            builder.frame.outgoing = builder.frame.outgoing.max(plan.assigner.outgoing());
        }
        let (operation, returned) = (builder.add_unplaced(node), results.clone());
        let manner = Manner { tail: Some(tail), ..Manner::default() };
        builder.step(Step::Call(Box::new(Call { operation, arguments, results, manner })));
        builder.blocks.end(Exit::Return(returned), Default::default());
        let (nowhere, zeros) = (builder.blocks.create(), value::zeros(builder, data.ty)?);
        builder.blocks.begin(nowhere);
        builder.values.define(instruction, &zeros);
        Ok(true)
    }

    /// A copy in this frame would not outlive the jump, so each argument that goes by reference takes the place of the
    /// function's own. `musttail` makes their parameters agree.
    fn reuse_references(&self, builder: &mut Builder, plan: &CallPlan, scalars: &mut [Id]) -> Result {
        let references = plan.positions().filter_map(|(position, transfer)| Some((position, transfer.reference?)));
        for (index, (position, reference)) in references.enumerate() {
            let own = self.references.get(index).filter(|(own, _)| *own == reference);
            let Some(&(_, address)) = own else { return unsupported("`musttail` to a function with other parameters") };
            reference::write_referenced(builder, reference, scalars[position], address)?;
            scalars[position] = address;
        }
        Ok(())
    }
}

/// Some linkers erase a call of a weak function that nothing defines. An erased jump would fall into the next function.
pub(super) fn may_be_absent(input: &Input, callee: ir::Value) -> bool {
    input.module.as_global(callee).is_some_and(|global| input.module.globals[global].linkage == Linkage::ExternWeak)
}

/// Where the function's own stack arguments are.
pub(super) fn incoming_area(builder: &mut Builder) -> MemoryRef {
    let convention = &builder.target.convention;
    MemoryRef::new(
        entry::incoming_address(builder, convention.reserved_stack as i32),
        convention.maximum_alignment.min(builder.target.stack_alignment).into(),
    )
}

/// Points each `byval` argument at a copy, since the original may lie where the arguments are about to go.
fn set_aside(builder: &mut Builder, plan: &CallPlan, scalars: &mut [Id]) -> Result {
    for (position, transfer) in plan.positions() {
        let on_stack =
            transfer.memory.as_ref().map(|own| Reference::Memory { size: own.size, alignment: own.alignment });
        if let Some(memory @ Reference::Memory { .. }) = on_stack.or(transfer.reference) {
            scalars[position] = reference::copy_referenced(builder, memory, scalars[position])?;
        }
    }
    Ok(())
}
