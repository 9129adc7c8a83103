//! The address of a thread-local variable, in the cheapest model that the module allows.

use super::Translator;
use rulec_ir::{self as ir, ThreadLocalModel};
use rulec_rewrite::Id;

impl Translator<'_, '_> {
    pub(super) fn thread_local_address(&mut self, global: ir::Global, model: ThreadLocalModel) -> Id {
        let (context, operations) = (self.context, self.operations);
        let (is_local, spelling) = (context.is_local(global), context.spelling(global));
        // A library that is loaded late has no fixed place beside the thread pointer.
        let is_dynamic = !is_local && !context.executable && model != ThreadLocalModel::InitialExec;
        if is_dynamic
            && self.target.rules.has_lowering(operations.thread_descriptor)
            && let Some(routine) = self.vocabulary.routine("thread_address", [])
        {
            let descriptor = self.apply_to_symbol(operations.thread_descriptor, spelling);
            if let Some(address) = self.call_routine(routine, self.address, &[descriptor]) {
                return address;
            }
        }
        let opcode = if is_local { operations.thread_offset } else { operations.thread_offset_got };
        let offset = self.apply_to_symbol(opcode, spelling);
        let base = self.build(operations.thread_pointer, self.address, &[]);
        self.binary(operations.add, base, offset)
    }
}
