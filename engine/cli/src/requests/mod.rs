//! Refuses the attributes and module flags that are not known to be honoured or harmless, so that no request is ignored.

pub mod calls;
pub mod defaults;

use crate::{Error, TextFile};
use rayon::prelude::*;
use rulec_codegen::{Target, wildcard};
use rulec_ir::{AttributeSet, AttributeValue, Function, GlobalData, GlobalKind, Linkage, Module};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use std::borrow::Cow;
use std::sync::LazyLock;

static KNOWN: LazyLock<Known> =
    LazyLock::new(|| toml::from_str(rulec_rules::REQUESTS).expect("the built-in table of requests is well formed"));

/// The contents of `rules/requests.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Known {
    attributes: Lists,
    module_flags: Lists,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Lists {
    honoured: Vec<String>,
    harmless: Vec<String>,
    #[serde(default)]
    of_definitions: Vec<String>,
}

fn is_listed<'a>(patterns: impl IntoIterator<Item = &'a String>, name: &str, value: &str) -> bool {
    patterns.into_iter().any(|pattern| {
        let (names, values) = pattern.split_once('=').unwrap_or((pattern, "*"));
        wildcard::matches(names, name) && wildcard::matches(values, value)
    })
}

/// The functions whose code is written.
fn emitted(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().filter(|function| module.globals[function.global].linkage != Linkage::AvailableExternally)
}

/// Reports each unknown request once, at the first place that makes it.
pub fn check(module: &Module, target: &Target, input: &TextFile) -> Result<(), Error> {
    let (seen, reported, errors) = Default::default();
    let mut checker = Checker { module, target, input, seen, reported, errors };
    checker.flags();
    checker.definitions();
    checker.calls();
    if checker.errors.is_empty() { Ok(()) } else { Err(Error::all(checker.errors)) }
}

struct Checker<'a> {
    module: &'a Module,
    target: &'a Target,
    input: &'a TextFile,
    /// The sets that have been checked. Definitions come first, and a set that a definition may have, a call may too.
    seen: FxHashSet<AttributeSet>,
    reported: FxHashSet<String>,
    errors: Vec<Error>,
}

impl Checker<'_> {
    fn flags(&mut self) {
        let Lists { honoured, harmless, .. } = &KNOWN.module_flags;
        for (name, value) in self.module.stated_flags() {
            if !is_listed(honoured.iter().chain(harmless).chain(&self.target.harmless.module_flags), &name, &value) {
                // Metadata keeps no place in the text.
                let spelt = format!("!\"{name}\"");
                let place = self.input.text.rfind(&spelt).map(|start| self.input.excerpt(start..start + spelt.len()));
                self.errors.push(Error::at(format!("rulec cannot honour the module flag `{name}`"), place));
            }
        }
    }

    fn definitions(&mut self) {
        let module = self.module;
        for (global, data) in module.globals.iter() {
            let set = match &data.kind {
                _ if data.is_declaration() || data.linkage == Linkage::AvailableExternally => continue,
                GlobalKind::Function(header) => header.attributes.function,
                GlobalKind::Variable(variable) => variable.attributes,
                _ => continue,
            };
            let owner = || format!("`{}`", module.display_global(global));
            self.attributes(set, &[], data.span.start, owner);
            for (name, value) in keywords(module, data) {
                self.request(&name, &value, &[], data.span.start, owner);
            }
        }
    }

    fn calls(&mut self) {
        let module = self.module;
        let functions: Vec<_> = emitted(module).collect();
        let sets: Vec<_> = functions.par_iter().map(|function| sets_of_calls(module, function)).collect();
        for (function, sets) in functions.into_iter().zip(sets) {
            let owner = || format!("a call in `{}`", module.display_global(function.global));
            for (set, offset) in sets {
                self.attributes(set, &KNOWN.attributes.of_definitions, offset, owner);
            }
        }
    }

    fn attributes(&mut self, set: AttributeSet, excused: &[String], offset: u32, owner: impl Fn() -> String) {
        if !self.seen.insert(set) {
            return;
        }
        let pools = &self.module.pools;
        for attribute in &pools[set] {
            let value = if let AttributeValue::String(text) = attribute.value { pools.text(text) } else { "".into() };
            self.request(&pools.text(attribute.name), &value, excused, offset, &owner);
        }
    }

    fn request(&mut self, name: &str, value: &str, excused: &[String], offset: u32, owner: impl Fn() -> String) {
        let Lists { honoured, harmless, .. } = &KNOWN.attributes;
        if is_listed(
            honoured.iter().chain(harmless).chain(&self.target.harmless.attributes).chain(excused),
            name,
            value,
        ) {
            return;
        }
        let spelt = if value.is_empty() { name.to_owned() } else { format!("{name}={value}") };
        if self.reported.insert(spelt.clone()) {
            let message = format!("rulec cannot honour the attribute `{}` of {}", spelt.escape_debug(), owner());
            self.errors.push(Error::at(message, [self.input.line_excerpt(offset)]));
        }
    }
}

/// The attributes of each call in a function and of its callee, with the call's place in the text.
fn sets_of_calls(module: &Module, function: &Function) -> Vec<(AttributeSet, u32)> {
    let mut sets = Vec::new();
    for (_, instruction) in function.placed_instructions() {
        let data = &function[instruction];
        let Some(call) = data.kind.as_call() else { continue };
        let callee = data.callee().and_then(|callee| module.globals[module.as_global(callee)?].as_function());
        let lists = callee.map(|header| &header.attributes).into_iter().chain([&module.pools[call].attributes]);
        sets.extend(lists.map(|list| (list.function, data.span.start)));
    }
    sets
}

/// What a definition asks for outside its set of attributes, each as a name and a value.
fn keywords<'m>(module: &'m Module, data: &'m GlobalData) -> impl Iterator<Item = (Cow<'m, str>, Cow<'m, str>)> {
    let (pools, variable) = (&module.pools, data.as_variable());
    let valued = [
        ("partition", data.partition),
        ("code_model", variable.and_then(|variable| variable.code_model)),
        ("gc", data.as_function().and_then(|header| header.garbage_collector)),
    ];
    let valued = valued.into_iter().filter_map(|(name, value)| Some((name.into(), pools.text(value?))));
    let sanitizers = variable.into_iter().flat_map(|variable| &variable.sanitizer_keywords).map(|&own| pools.text(own));
    let attached =
        ["pcsections", "kcfi_type"].into_iter().filter(|kind| pools.attachment(data.attachments, kind).is_some());
    valued.chain(sanitizers.chain(attached.map(Cow::from)).map(|name| (name, "".into())))
}
