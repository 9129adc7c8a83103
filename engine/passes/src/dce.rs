//! `dce`: keeps what has an effect and all that it uses, and deletes the rest, cycles of phis included.

use crate::effects::Callees;
use crate::salvage::salvage_records;
use crate::{Changed, Context};
use cranelift_entity::EntitySet;
use rulec_ir::{Function, Instruction, Module};

pub(crate) fn run(function: &mut Function, context: &mut Context) -> Changed {
    Changed::instructions_if(delete_dead(context.module, context.callees, function))
}

/// Says whether anything was dead.
pub(crate) fn delete_dead(module: &Module, callees: &Callees, function: &mut Function) -> bool {
    let pools = &module.pools;
    let mut live = EntitySet::<Instruction>::with_capacity(function.instructions.len());
    let mut pending = Vec::new();
    for (_, root) in function.placed_instructions() {
        if callees.is_removable(pools, &function[root]) || !live.insert(root) {
            continue;
        }
        pending.push(root);
        while let Some(user) = pending.pop() {
            let used = function[user].operands.iter().filter_map(|operand| operand.as_instruction());
            pending.extend(used.filter(|&operand| live.insert(operand)));
        }
    }
    let changed = function.retain_instructions(|instruction, _| live.contains(instruction));
    if changed {
        salvage_records(module, function, |instruction| !live.contains(instruction));
    }
    changed
}
