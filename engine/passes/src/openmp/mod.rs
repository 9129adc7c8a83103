//! `openmp-opt`: merges calls of the OpenMP runtime, and answers those whose result is known.

mod control;
mod ident;
mod merge;
mod regions;
mod runtime;
mod thread_id;

use crate::{Message, Options, Position, Report};
use control::Tracker;
use rulec_ir::{Attribute, AttributeValue, Function, GlobalKind, Metadata, Module, Replacements};
use runtime::RUNTIME;

pub const NAME: &str = "openmp-opt";

pub fn run(module: &mut Module, options: &Options, report: &mut Report) {
    if module.flag("openmp").is_none() {
        return;
    }
    if options.print_control_variables {
        module.functions.iter().for_each(|function| describe_variables(module, function, report));
    }
    mark_runtime(module);
    fold_getters(module);
    let deleted = merge::run(module);
    for call in deleted.into_iter().filter(|_| options.wants_remarks(NAME)) {
        remark(module, call.place, format!("OpenMP runtime call {} deduplicated. [OMP170]", call.routine), report);
    }
}

fn remark(module: &Module, place: Option<Metadata>, text: String, report: &mut Report) {
    let position = place.and_then(|place| Position::of(&module.pools, place));
    report.messages.push(Message::Remark { pass: NAME, position, text });
}

fn describe_variables(module: &Module, function: &Function, report: &mut Report) {
    for variable in &RUNTIME.variables {
        let text = format!("OpenMP ICV {} Value: {}", variable.name, variable.initial);
        remark(module, module.subprogram(function), text, report);
    }
}

/// The runtime throws no exceptions.
fn mark_runtime(module: &mut Module) {
    let declared: Vec<_> = RUNTIME.routines().filter_map(|routine| routine.find(module)).collect();
    let pools = &module.pools;
    for global in declared {
        if let GlobalKind::Function(header) = &mut module.globals[global].kind
            && !header.is_definition
            && !pools.has_attribute(header.attributes.function, "nounwind")
        {
            let added = Attribute { name: pools.name("nounwind"), value: AttributeValue::None };
            header.attributes.function = pools.attribute_set(&[&[added], &pools[header.attributes.function]].concat());
        }
    }
}

fn fold_getters(module: &mut Module) {
    for variable in &RUNTIME.variables {
        let Some(tracker) = Tracker::new(module, variable) else { continue };
        let known = |function| {
            let mut replacements = Replacements::default();
            if module.is_optimisable(function) {
                tracker
                    .known_values(function)
                    .into_iter()
                    .for_each(|(call, value)| replacements.insert(call, value.into()));
            }
            replacements
        };
        let replacements: Vec<_> = module.functions.iter().map(known).collect();
        replacements
            .iter()
            .zip(&mut module.functions)
            .for_each(|(replacements, function)| replacements.apply(function));
    }
}
