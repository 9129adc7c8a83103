//! What a module may ask of a target: its features and its code model.

use crate::processor::{Processors, reserved_by};
use crate::wildcard::matches;
use crate::{Error, Target};
use rulec_ir::Module;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The `[harmless]` table: what a module may state although the code does nothing about it. `*` stands for any text.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Harmless {
    /// Entries of `target-features` that turn something on. Without the list, all are harmless.
    features: Option<Vec<String>>,
    pub attributes: Vec<String>,
    pub module_flags: Vec<String>,
}

/// In the order of the values of the module flag `Code Model`.
const CODE_MODELS: [(CodeModel, &str); 5] = [
    (CodeModel::Tiny, "tiny"),
    (CodeModel::Small, "small"),
    (CodeModel::Kernel, "kernel"),
    (CodeModel::Medium, "medium"),
    (CodeModel::Large, "large"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CodeModel {
    Tiny,
    Small,
    Kernel,
    Medium,
    Large,
}

/// How code that is not position-independent reaches a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Addressing {
    Absolute,
    /// By its distance from the code, so the program may be linked at any address.
    Relative,
}

pub(crate) type CodeModels = BTreeMap<CodeModel, Addressing>;

pub(crate) fn usual_code_models() -> CodeModels {
    use {Addressing::*, CodeModel::*};
    CodeModels::from([(Tiny, Absolute), (Small, Absolute), (Medium, Relative)])
}

impl Target {
    /// Refuses a module whose functions ask for a lesser machine or for what the target does not know, or reserve a
    /// register that is in use.
    pub fn check_features(&self, module: &Module) -> Result<(), Error> {
        for (function, processor) in &Processors::new(module, self.processor.as_ref()).distinct {
            if let Some(entry) = processor.entries().find(|entry| !self.meets(entry)) {
                let message = format!("`{}` cannot honour `{entry}` in the function's `target-features`", self.name);
                return Err(Error::new(message).at(module.globals[*function].span.start));
            }
        }
        Ok(())
    }

    fn meets(&self, entry: &str) -> bool {
        let is_among = |patterns: &Vec<String>| patterns.iter().any(|pattern| matches(pattern, entry));
        if is_among(&self.refused_features) {
            return false;
        }
        if let Some(registers) = reserved_by(entry).and_then(|name| self.dialect.registers(self.machine(), name)) {
            return !registers.into_iter().any(|register| self.is_allocatable(register));
        }
        entry.starts_with('-')
            || self.features.stated_by(entry).is_some()
            || self.harmless.features.as_ref().is_none_or(is_among)
    }

    /// What the module's code model asks for.
    pub fn addressing(&self, module: &Module) -> Result<Addressing, Error> {
        let Some(number) = module.int_flag("Code Model") else {
            return Ok(self.code_models.get(&CodeModel::Small).copied().unwrap_or(Addressing::Absolute));
        };
        let Some((model, name)) = usize::try_from(number).ok().and_then(|number| CODE_MODELS.get(number)) else {
            return Err(Error::new(format!("the module's `Code Model` is {number}, which stands for no model")));
        };
        let refusal = || Error::new(format!("the module's `Code Model` is `{name}`, which `{}` lacks", self.name));
        self.code_models.get(model).copied().ok_or_else(refusal)
    }
}
