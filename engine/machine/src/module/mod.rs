//! What every function needs to know about its module: how symbols are spelt, and how they are reached.

pub mod names;
pub mod scalar;

use cranelift_entity::PrimaryMap;
use rulec_ir::{Block, DataLayout, Global, GlobalData, GlobalKind, Linkage, Module, ThreadLocalModel, Visibility};
use rulec_target::{Addressing, Error, Target};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone)]
pub struct Context<'t> {
    pub module: &'t Module,
    pub layout: &'t DataLayout,
    pub target: &'t Target,
    pub position_independent: bool,
    /// Code reaches a symbol of its own image by the distance to it.
    pub relative_addresses: bool,
    /// The code is for a program and not a shared library, so nothing can replace its definitions.
    pub executable: bool,
    symbols: PrimaryMap<Global, String>,
    /// For the symbols that operands cannot spell.
    aliases: BTreeMap<Global, String>,
    /// The globals that an operand has named so far, on any thread.
    mentioned: Arc<PrimaryMap<Global, AtomicBool>>,
}

impl<'t> Context<'t> {
    pub fn new(module: &'t Module, target: &'t Target) -> Result<Self, Error> {
        let layout = &module.layout;
        let address_bits = target.machine().address_bits;
        if layout.is_big_endian() {
            return Err(Error::new("big-endian data layouts are not supported"));
        }
        if layout.pointer_bits(0) != address_bits {
            return Err(Error::new(format!(
                "the module's `target datalayout` gives pointers {} bits, but those of `{}` have {address_bits}",
                layout.pointer_bits(0),
                target.name
            )));
        }
        for (flag, wanted) in &target.convention.module_flags {
            let stated = module.flag(flag).and_then(|value| value.as_string()).map(|text| module.pools.text(text));
            if let Some(stated) = stated.filter(|stated| stated != wanted) {
                let name = &target.name;
                return Err(Error::new(format!(
                    "the module's `{flag}` is `{stated}`, but that of `{name}` is `{wanted}`"
                )));
            }
        }
        target.check_features(module)?;
        let is_set = |flag| module.int_flag(flag).is_some_and(|level| level != 0);
        let position_independent = is_set("PIC Level") || is_set("PIE Level");
        let executable = is_set("PIE Level") || !position_independent;
        let symbols: PrimaryMap<_, String> =
            module.globals.keys().map(|global| names::spell(module, global)).collect::<Result<_, _>>()?;
        let escaped = symbols.iter().filter(|(_, symbol)| names::needs_alias(symbol));
        let aliases = escaped.map(|(global, _)| (global, names::numbered(global))).collect();
        Ok(Context {
            module,
            layout,
            target,
            position_independent,
            relative_addresses: target.addressing(module)? == Addressing::Relative || position_independent,
            executable,
            symbols,
            aliases,
            mentioned: Arc::new(module.globals.keys().map(|_| AtomicBool::new(false)).collect()),
        })
    }

    /// The same context for the functions that a variant of the target compiles.
    pub fn for_variant(&self, target: &'t Target) -> Self {
        Context { target, ..self.clone() }
    }

    /// The symbol of a global, for the directives that define and describe it.
    pub fn symbol(&self, global: Global) -> &str {
        &self.symbols[global]
    }

    /// How an operand names a global.
    pub fn spelling(&self, global: Global) -> &str {
        self.mentioned[global].store(true, Relaxed);
        self.alias(global).unwrap_or(&self.symbols[global])
    }

    /// The name that operands use for a global, if it is not its symbol.
    pub fn alias(&self, global: Global) -> Option<&str> {
        self.aliases.get(&global).map(String::as_str)
    }

    /// Whether anything has asked for a global's [spelling](Self::spelling).
    pub fn is_mentioned(&self, global: Global) -> bool {
        self.mentioned[global].load(Relaxed)
    }

    /// Whether the linker knows where a global is, so that code need not ask the global offset table. For a
    /// thread-local, that place is its offset from the thread pointer.
    pub fn is_local(&self, global: Global) -> bool {
        let data = &self.module.globals[global];
        let is_defined = !is_elsewhere(data);
        let in_program = self.executable && (is_defined || data.is_dso_local());
        if let Some(model) = data.thread_local {
            return in_program || model == ThreadLocalModel::LocalExec;
        }
        // A missing weak symbol is null, which lies at no fixed distance from the code.
        if data.linkage == Linkage::ExternWeak {
            return !self.relative_addresses;
        }
        let is_placed = !matches!(data.kind, GlobalKind::IFunc { .. });
        let is_sealed = data.linkage.is_local() || data.visibility != Visibility::Default;
        !self.position_independent || (is_placed && (in_program || is_sealed))
    }

    /// What all labels of a function start with. No symbol does, and no label of another function.
    pub fn label_prefix(&self, function: Global) -> String {
        format!("{}_", names::numbered(function))
    }

    /// The label that a `blockaddress` stands for.
    pub fn block_label(&self, function: Global, block: Block) -> String {
        format!("{}address{}", self.label_prefix(function), block.as_u32())
    }
}

/// Whether another file defines a global's symbol.
pub fn is_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}
