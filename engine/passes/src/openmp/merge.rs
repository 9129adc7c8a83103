//! Replaces all calls of a query in one region of a function by one call that dominates them, or by a parameter.

use super::ident::default_ident;
use super::regions::Regions;
use super::runtime::{RUNTIME, Routine, removable_calls};
use super::thread_id;
use crate::effects::may_change_thread;
use rulec_ir::{
    Block, Dominators, Function, Instruction, InstructionData, Kind, Metadata, Module, Replacements, Value,
};

pub struct Deleted {
    pub routine: &'static str,
    /// The call's `DILocation`, or else its function's `DISubprogram`.
    pub place: Option<Metadata>,
}

type Calls<'a> = &'a [(Block, Instruction)];

pub fn run(module: &mut Module) -> Vec<Deleted> {
    let id_query = RUNTIME.thread_id.find(module);
    let parameters = id_query.map(|query| thread_id::parameters(module, query)).unwrap_or_default();
    let declared = |routine: &'static Routine| Some((routine, routine.find(module)?));
    let queries: Vec<_> = RUNTIME.invariant.iter().chain([&RUNTIME.thread_id]).filter_map(declared).collect();
    let (mut functions, mut deleted) = (std::mem::take(&mut module.functions), Vec::new());
    for function in &mut functions {
        if !module.is_optimisable(function) || may_change_thread(module, function) {
            continue;
        }
        for &(routine, query) in &queries {
            let (mut calls, is_id) = (removable_calls(module, function, query), Some(query) == id_query);
            if calls.is_empty() {
                continue;
            }
            let regions = if is_id { Regions::ignored() } else { Regions::new(module, function) };
            calls.retain(|&(_, call)| regions.of(call).is_some());
            calls.sort_by_key(|&(_, call)| regions.of(call));
            let mut replacements = Replacements::default();
            for calls in calls.chunk_by(|first, second| regions.of(first.1) == regions.of(second.1)) {
                let (answer, kept) = match parameters[function.global].filter(|_| is_id) {
                    Some(parameter) => (Value::Argument(parameter), None),
                    None => match keep_one(module, function, calls, &regions) {
                        Some((survivor, original)) => (survivor.into(), Some(original)),
                        None => continue,
                    },
                };
                for &(_, call) in calls {
                    replacements.insert(call, answer);
                    let place = function[call].location.or(module.subprogram(function));
                    deleted.extend((Some(call) != kept).then_some(Deleted { routine: &routine.name, place }));
                }
            }
            replacements.apply(function);
        }
    }
    module.functions = functions;
    deleted
}

/// Gives a call that dominates all of several, and the one of them that it is or was copied from.
fn keep_one(
    module: &mut Module,
    function: &mut Function,
    calls: Calls,
    regions: &Regions,
) -> Option<(Instruction, Instruction)> {
    if calls.len() < 2 {
        return None;
    }
    let block = meeting_block(function, calls)?;
    let (survivor, original) = match calls.iter().find(|(own, _)| *own == block) {
        Some(&(_, first)) => (first, first),
        None if regions.of(function.terminator(block)?) != regions.of(calls[0].1) => return None,
        None => (hoist(function, calls[0].1, block)?, calls[0].1),
    };
    if function[survivor].operands.len() > 1 {
        let idents = calls.iter().map(|&(_, call)| function[call].operands[1]);
        let mut globals = idents.filter(|&ident| module.as_global(ident).is_some());
        let common = globals.next().filter(|&first| globals.all(|other| other == first));
        function[survivor].operands[1] = common.unwrap_or_else(|| default_ident(module).into());
    }
    Some((survivor, original))
}

/// The nearest block that dominates the reachable calls, and in which a call may be added.
fn meeting_block(function: &Function, calls: Calls) -> Option<Block> {
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let reachable = calls.iter().map(|&(block, _)| block).filter(|&block| cfg.is_reachable(block));
    let nearest = reachable.reduce(|first, second| dominators.common_dominator(first, second))?;
    // A call in a funclet needs a bundle that names it. The entry is in none.
    let is_funclet =
        |(_, placed): (Block, Instruction)| matches!(function[placed].kind, Kind::CatchPad | Kind::CleanupPad);
    let has_call = calls.iter().any(|&(block, _)| block == nearest);
    Some(if !has_call && function.placed_instructions().any(is_funclet) { Block::ENTRY } else { nearest })
}

/// Copies a call to the end of a block. It takes the line of the branch, so that a debugger shows no arm too early.
fn hoist(function: &mut Function, call: Instruction, block: Block) -> Option<Instruction> {
    let (original, terminator) = (&function[call], &function[function.terminator(block)?]);
    let copy = InstructionData {
        name: original.name,
        span: original.span,
        location: terminator.location.or(original.location),
        ..InstructionData::new(original.kind, original.ty, &original.operands)
    };
    Some(function.insert(block, function[block].instructions.len() - 1, copy))
}
