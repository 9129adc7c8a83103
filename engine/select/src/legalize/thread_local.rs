//! The address of a thread-local variable, in the cheapest model that the module allows.

use crate::builder::Builder;
use rulec_ir::{self as ir, ThreadLocalModel};
use rulec_rewrite::Id;

pub(super) fn thread_local_address(builder: &mut Builder, global: ir::Global, model: ThreadLocalModel) -> Id {
    let (context, operations) = (builder.input.context, builder.operations);
    let (is_local, spelling) = (context.is_local(global), context.spelling(global));
    // A library that is loaded late has no fixed place beside the thread pointer.
    let is_dynamic = !is_local && !context.executable && model != ThreadLocalModel::InitialExec;
    if is_dynamic
        && builder.target.rules.has_lowering(operations.thread_call)
        && let Some(address) = builder.call_by((operations.thread_call, spelling), builder.address, Default::default())
    {
        return address;
    }
    if is_dynamic
        && builder.target.rules.has_lowering(operations.thread_descriptor)
        && let Some(routine) = builder.vocabulary.routine("thread_address", [])
    {
        let descriptor = builder.apply_to_symbol(operations.thread_descriptor, spelling);
        if let Some(address) = builder.call_routine(routine, builder.address, &[descriptor]) {
            return address;
        }
    }
    let opcode = if is_local { operations.thread_offset } else { operations.thread_offset_got };
    let offset = builder.apply_to_symbol(opcode, spelling);
    let base = builder.build(operations.thread_pointer, builder.address, &[]);
    builder.binary(operations.add, base, offset)
}
