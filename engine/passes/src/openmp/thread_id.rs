//! Finds the parameters that hold the id of the running thread, because every caller passes it.

use super::runtime::plain_callee;
use crate::effects::may_change_thread;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_ir::{Argument, Constant, ConstantKind, Global, GlobalKind, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};

type Parameter = (Global, Argument);

/// The first such parameter of each function. `query` is the routine that gives the id.
pub fn parameters(module: &Module, query: Global) -> SecondaryMap<Global, Option<Argument>> {
    let escaped = escaped_globals(module);
    // For each parameter, how many of its arguments are not known to be the id. For each, where it is passed on.
    let mut doubts = FxHashMap::<Parameter, usize>::default();
    let mut passed_to = FxHashMap::<Parameter, Vec<Parameter>>::default();
    for function in module.functions.iter().filter(|function| !may_change_thread(module, function)) {
        for (_, instruction) in function.placed_instructions() {
            let data = &function[instruction];
            let Some(callee) = plain_callee(module, data) else { continue };
            if !module.globals[callee].linkage.is_local() || escaped.contains(&callee) {
                continue;
            }
            let count = module.pools.signature(module.globals[callee].value_type).parameters.len();
            for (position, &argument) in data.arguments(&module.pools).iter().enumerate().take(count) {
                let parameter = (callee, Argument::new(position));
                let is_id =
                    argument.as_instruction().is_some_and(|own| plain_callee(module, &function[own]) == Some(query));
                *doubts.entry(parameter).or_default() += usize::from(!is_id);
                if let Value::Argument(own) = argument {
                    passed_to.entry((function.global, own)).or_default().push(parameter);
                }
            }
        }
    }
    let mut pending: Vec<Parameter> =
        doubts.iter().filter(|(_, count)| **count == 0).map(|(known, _)| *known).collect();
    let mut first = SecondaryMap::<Global, Option<Argument>>::new();
    while let Some(known @ (function, argument)) = pending.pop() {
        first[function] = Some(first[function].map_or(argument, |other| other.min(argument)));
        for parameter in passed_to.remove(&known).unwrap_or_default() {
            if *doubts.entry(parameter).and_modify(|count| *count -= 1).or_default() == 0 {
                pending.push(parameter);
            }
        }
    }
    first
}

/// The globals that are used in any other way than as the callee of a plain call on a known thread.
fn escaped_globals(module: &Module) -> FxHashSet<Global> {
    let mut pending: Vec<Constant> = Vec::new();
    for global in module.globals.values() {
        match &global.kind {
            GlobalKind::Variable(variable) => pending.extend(variable.initializer),
            GlobalKind::Function(header) => {
                pending.extend([header.prefix, header.prologue, header.personality].into_iter().flatten());
            }
            GlobalKind::Alias { target: constant } | GlobalKind::IFunc { resolver: constant } => {
                pending.push(*constant)
            }
        }
    }
    for function in &module.functions {
        let stays_on_thread = !may_change_thread(module, function);
        for (_, instruction) in function.placed_instructions() {
            let data = &function[instruction];
            let callees = usize::from(stays_on_thread && plain_callee(module, data).is_some());
            pending.extend(data.operands[callees..].iter().filter_map(|operand| operand.as_constant()));
        }
    }
    let (mut seen, mut escaped) = (FxHashSet::default(), FxHashSet::default());
    while let Some(constant) = pending.pop() {
        match &module.pools[constant].kind {
            _ if !seen.insert(constant) => {}
            ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                escaped.insert(*global);
            }
            ConstantKind::Aggregate(members) | ConstantKind::SignedPointer(members) => pending.extend(members),
            ConstantKind::Splat(lane) => pending.push(*lane),
            ConstantKind::Expression(expression) => pending.extend(&expression.operands),
            _ => {}
        }
    }
    escaped
}
