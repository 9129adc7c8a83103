//! What the functions of a module say of the machine that they are for.

use rulec_ir::{AttributeSet, Global, Linkage, Module};
use rustc_hash::FxHashMap;

/// The attributes `target-features` and `target-cpu`. Each is empty if it is not stated.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Processor {
    features: String,
    pub(crate) cpu: String,
}

impl Processor {
    pub fn of(module: &Module, function: Global) -> Processor {
        let text = |name| {
            let value = module.pools.string_attribute(attributes(module, function), name);
            String::from_utf8_lossy(value.unwrap_or_default()).into_owned()
        };
        Processor { features: text("target-features"), cpu: text("target-cpu") }
    }

    pub fn states_features(&self) -> bool {
        !self.features.is_empty()
    }

    /// This one, unless it states no features and there is another.
    pub fn or(self, other: Option<&Processor>) -> Processor {
        other.filter(|_| !self.states_features()).map_or(self, Processor::clone)
    }

    /// Each `+name` or `-name`.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        self.features.split(',').filter(|entry| !entry.is_empty())
    }

    /// What suits both: the features that both have, and none that either denies.
    fn common_with(&self, other: &Processor) -> Processor {
        let is_shared = |entry: &str| other.entries().any(|own| own == entry);
        let kept = self.entries().filter(|entry| entry.starts_with('-') || is_shared(entry));
        let denied = other.entries().filter(|entry| entry.starts_with('-') && self.entries().all(|own| own != *entry));
        let cpu = if self.cpu == other.cpu { self.cpu.clone() } else { String::new() };
        Processor { features: kept.chain(denied).collect::<Vec<_>>().join(","), cpu }
    }
}

/// The different processors of the functions that a module emits. Most modules have one.
pub struct Processors<'m> {
    module: &'m Module,
    /// Each with the first function that is for it.
    pub distinct: Vec<(Global, Processor)>,
    positions: FxHashMap<AttributeSet, usize>,
}

impl<'m> Processors<'m> {
    /// A function that states no features is for the processor `unstated`, if there is one.
    pub fn new(module: &'m Module, unstated: Option<&Processor>) -> Processors<'m> {
        let (mut distinct, mut positions) = (Vec::<(Global, Processor)>::new(), FxHashMap::default());
        let functions = module.functions.iter().map(|function| function.global);
        for function in functions.filter(|own| module.globals[*own].linkage != Linkage::AvailableExternally) {
            positions.entry(attributes(module, function)).or_insert_with(|| {
                let own = Processor::of(module, function).or(unstated);
                distinct.iter().position(|(_, known)| *known == own).unwrap_or_else(|| {
                    distinct.push((function, own));
                    distinct.len() - 1
                })
            });
        }
        Processors { module, distinct, positions }
    }

    /// Where the processor of a function that is emitted stands among the distinct ones.
    pub fn position(&self, function: Global) -> usize {
        self.positions[&attributes(self.module, function)]
    }

    /// The processor that all functions suit.
    pub fn common(&self) -> Processor {
        let all = self.distinct.iter().map(|(_, processor)| processor.clone());
        all.reduce(|common, next| common.common_with(&next)).unwrap_or_default()
    }
}

fn attributes(module: &Module, function: Global) -> AttributeSet {
    module.globals[function].as_function().map_or(AttributeSet::EMPTY, |header| header.attributes.function)
}

/// The name of the register that an entry keeps from the compiler, as `-ffixed-NAME` does.
pub(crate) fn reserved_by(entry: &str) -> Option<&str> {
    entry.strip_prefix("+reserve-")
}
