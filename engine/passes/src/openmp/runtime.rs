//! The table of the runtime's functions and control variables, and how calls of them are recognised.

use rulec_ir::{Block, Function, Global, Instruction, InstructionData, Kind, Module, Tail};
use serde::Deserialize;
use std::sync::LazyLock;

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| toml::from_str(include_str!("runtime.toml")).expect("the built-in table is well formed"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runtime {
    pub thread_id: Routine,
    pub invariant: Vec<Routine>,
    pub regions: Vec<Boundaries>,
    pub exempting_attributes: Vec<String>,
    pub variables: Vec<ControlVariable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    pub name: String,
    #[serde(rename = "type")]
    ty: String,
}

/// The names of the routines between which a thread runs another task, or is in another team.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boundaries {
    pub enter: String,
    pub leave: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ControlVariable {
    pub name: String,
    pub initial: String,
    pub getter: Routine,
    pub setter: Option<Routine>,
    #[serde(default)]
    pub least: i64,
}

impl Runtime {
    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        let accessors =
            self.variables.iter().flat_map(|variable| [&variable.getter].into_iter().chain(&variable.setter));
        [&self.thread_id].into_iter().chain(&self.invariant).chain(accessors)
    }
}

impl Routine {
    pub fn find(&self, module: &Module) -> Option<Global> {
        module.find_global(&self.name).filter(|&global| {
            let data = &module.globals[global];
            data.as_function().is_some() && module.pools.display_type(data.value_type) == self.ty
        })
    }
}

/// The function that a `call` or `invoke` names, if it is called with its own type.
pub fn direct_callee(module: &Module, data: &InstructionData) -> Option<Global> {
    let (call, callee) = (data.kind.as_call()?, module.as_global(data.callee()?)?);
    let global = &module.globals[callee];
    (global.as_function().is_some() && global.value_type == module.pools[call].function_type).then_some(callee)
}

/// The same for a `call` without operand bundles.
pub fn plain_callee(module: &Module, data: &InstructionData) -> Option<Global> {
    let is_plain = matches!(data.kind, Kind::Call(call) if module.pools[call].bundles.is_empty());
    direct_callee(module, data).filter(|_| is_plain)
}

/// The calls of a function that may be moved or deleted, in the order of the text.
pub fn removable_calls(module: &Module, function: &Function, callee: Global) -> Vec<(Block, Instruction)> {
    let is_removable = |data: &InstructionData| {
        plain_callee(module, data) == Some(callee)
            && !module.is_pinned_call(data)
            && data.kind.as_call().is_some_and(|call| module.pools[call].tail != Some(Tail::MustTail))
    };
    function.placed_instructions().filter(|&(_, instruction)| is_removable(&function[instruction])).collect()
}
