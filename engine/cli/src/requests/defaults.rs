//! Carries the options of a command line over to a module that does not state them itself.
//!
//! Only clang knows what an option such as `-march` stands for, and it says so only on the functions that it makes. A module
//! of data or of assembly has none, and IR from elsewhere may state nothing. For those, clang compiles a sample.

use crate::{Error, TextFile};
use rulec_codegen::{Processor, Processors};
use rulec_ir::{Attribute, AttributeValue, GlobalKind, Module};

pub struct Defaults {
    /// Gives a module with one function, made with the options. It is called only if a module needs it.
    pub sample: Box<dyn Fn() -> Result<TextFile, Error> + Send + Sync>,
    /// The module flags that the options ask for, in groups. A group is copied to a module that has none of it.
    pub flags: Vec<&'static [&'static str]>,
    /// Likewise the attributes of functions, for the inputs with these names. Where clang read a source, the lack of one is meant.
    pub attributes: Vec<&'static [&'static str]>,
    pub foreign: Vec<String>,
}

impl Defaults {
    /// Adds the flags and attributes, and gives the processor of the options if some of the module's code needs it.
    pub fn apply(&self, module: &mut Module, name: &str) -> Result<Option<Processor>, Error> {
        let attributes = if self.foreign.iter().any(|own| own == name) { &self.attributes[..] } else { &[] };
        let is_missing = |group: &&&[&str]| group.iter().all(|flag| module.flag(flag).is_none());
        let missing: Vec<_> = self.flags.iter().filter(is_missing).copied().flatten().collect();
        let stated = Processors::new(module, None).distinct;
        let is_stated = !stated.is_empty() && stated.iter().all(|(_, processor)| processor.states_features());
        if is_stated && module.assembly.is_empty() && missing.is_empty() && attributes.is_empty() {
            return Ok(None);
        }
        let sample = (self.sample)()?.parse()?;
        for flag in missing {
            if let Some(value) = sample.int_flag(flag) {
                module.add_flag(flag, value);
            }
        }
        attributes.iter().for_each(|group| copy_attributes(&sample, group, module));
        Ok(sample.functions.first().map(|function| Processor::of(&sample, function.global)))
    }
}

/// Gives those of a group that the sample's function has to each function that has none of the group.
fn copy_attributes(sample: &Module, group: &[&str], module: &mut Module) {
    let Some(model) = sample.functions.first().and_then(|own| sample.globals[own.global].as_function()) else { return };
    let Module { pools, globals, functions, .. } = module;
    let copy = |name: &&str| {
        let value = match sample.pools.attribute(model.attributes.function, name)? {
            AttributeValue::String(text) => AttributeValue::String(pools.name(&sample.pools[text])),
            AttributeValue::Arguments(text) => AttributeValue::Arguments(pools.name(&sample.pools[text])),
            _ => AttributeValue::None,
        };
        Some(Attribute { name: pools.name(name), value })
    };
    let added: Vec<_> = group.iter().filter_map(copy).collect();
    for function in functions {
        if let GlobalKind::Function(header) = &mut globals[function.global].kind
            && !group.iter().any(|name| pools.has_attribute(header.attributes.function, name))
        {
            header.attributes.function =
                pools.attribute_set(&[&pools[header.attributes.function], &added[..]].concat());
        }
    }
}
