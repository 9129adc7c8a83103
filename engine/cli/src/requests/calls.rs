//! Reports the calls that remain of functions that C declares with the attribute `error` or `warning`.

use crate::{Error, TextFile};
use rulec_ir::{Block, Function, Global, InstructionData, Kind, Module};
use std::collections::{BTreeSet, HashMap};

/// The attribute of the IR, and its name in C.
#[derive(Clone, Copy)]
pub struct Mark(&'static str, &'static str);

pub const ERROR: Mark = Mark("dontcall-error", "error");
pub const WARNING: Mark = Mark("dontcall-warn", "warning");

/// What becomes of a call of a function with the attribute `warning`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Treatment {
    Ignore,
    #[default]
    Warn,
    Refuse,
}

/// One report for each call that can be reached.
pub fn marked(module: &Module, input: &TextFile, Mark(attribute, in_c): Mark) -> Vec<Error> {
    let message = |global: Global| {
        let text =
            module.pools.string_attribute(module.globals[global].as_function()?.attributes.function, attribute)?;
        Some((global, String::from_utf8_lossy(text)))
    };
    let messages: HashMap<_, _> = module.globals.keys().filter_map(message).collect();
    let mut reports = Vec::new();
    for function in super::emitted(module).filter(|_| !messages.is_empty()) {
        for &instruction in reachable(module, function).into_iter().flat_map(|block| &function[block].instructions) {
            let data = &function[instruction];
            let callee = data.callee().and_then(|callee| messages.get_key_value(&module.as_global(callee)?));
            let Some((callee, message)) = callee else { continue };
            let [caller, callee] = [function.global, *callee].map(|global| module.display_global(global));
            let title =
                format!("`{caller}` calls `{callee}`, which is declared with the attribute `{in_c}`: {message}");
            let report = Error::at(title, [input.line_excerpt(data.span.start)]);
            reports.push(source_line(module, data).into_iter().fold(report, Error::note));
        }
    }
    reports
}

/// The blocks that a path reaches, if a branch on a constant goes only its one way.
fn reachable(module: &Module, function: &Function) -> BTreeSet<Block> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![Block::ENTRY]);
    while let Some(block) = pending.pop() {
        let Some(last) = function.terminator(block).filter(|_| reached.insert(block)) else { continue };
        let data = &function[last];
        let constant = || module.pools.as_int(data.operands[0].as_constant()?);
        let taken = match data.kind {
            Kind::CondBr => constant().map(|condition| usize::from(condition.bits() == 0)),
            Kind::Switch => {
                constant().map(|_| data.operands.iter().rposition(|case| *case == data.operands[0]).unwrap_or_default())
            }
            _ => None,
        };
        pending.extend(taken.map_or(data.successors(), |side| &data.blocks[side..=side]));
    }
    reached
}

/// Where the debug information puts a call.
fn source_line(module: &Module, call: &InstructionData) -> Option<String> {
    let (pools, location) = (&module.pools, call.location?);
    let file = pools.field(pools.field(location, "scope")?.as_node()?, "file")?.as_node()?;
    let (name, line) = (pools.field(file, "filename")?.as_string()?, pools.field(location, "line")?.as_unsigned()?);
    Some(format!("the call is at {}:{line}", pools.text(name)))
}
