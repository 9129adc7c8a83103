//! The optional parts of a target, and how a module and the user choose among them.

use crate::banks::Name;
use crate::changes::Changes;
use crate::mistake::{DescriptionError, require};
use rulec_dsl::MAX_SWITCHES;
use rulec_ir::{Global, Module};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct FeatureTable {
    #[serde(default)]
    about: String,
    #[serde(default)]
    default: bool,
    ir_name: Option<String>,
    #[serde(default)]
    implies: Vec<Name>,
    #[serde(default)]
    header: Vec<String>,
    #[serde(default)]
    header_without: Vec<String>,
}

#[derive(Clone)]
pub struct Feature {
    pub name: String,
    pub about: String,
    pub default: bool,
    /// What the `target-features` attribute calls it.
    ir_name: String,
    /// A bit for itself, and for each feature that it cannot do without.
    implies: u64,
    /// The lines that it adds to the assembly's header when it is off, and when it is on.
    headers: [Vec<String>; 2],
}

/// The features of a target. Bit `i` of a set stands for feature `i`.
#[derive(Clone)]
pub(crate) struct Catalogue(pub Vec<Feature>);

impl Catalogue {
    pub fn new(tables: &BTreeMap<Name, FeatureTable>) -> Result<Catalogue, DescriptionError> {
        let mut catalogue = Catalogue(Vec::new());
        for (bit, (name, table)) in tables.iter().enumerate() {
            require(bit < MAX_SWITCHES, name, &format!("a target has at most {MAX_SWITCHES} features"))?;
            let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            require(name.get_ref().split('-').all(is_word), name, "expected letters, digits, `_` and `-`")?;
            catalogue.0.push(Feature {
                name: name.get_ref().clone(),
                about: table.about.clone(),
                default: table.default,
                ir_name: table.ir_name.as_ref().unwrap_or(name.get_ref()).clone(),
                implies: 1 << bit,
                headers: [table.header_without.clone(), table.header.clone()],
            });
        }
        for (bit, table) in tables.values().enumerate() {
            catalogue.0[bit].implies |= catalogue.set(&table.implies)?;
        }
        for through in 0..tables.len() {
            let further = catalogue.0[through].implies;
            let leading = catalogue.0.iter_mut().filter(|feature| feature.implies >> through & 1 == 1);
            leading.for_each(|feature| feature.implies |= further);
        }
        Ok(catalogue)
    }

    pub fn set<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Result<u64, DescriptionError> {
        names.into_iter().try_fold(0, |set, name| match self.find(name.get_ref()) {
            Some(bit) => Ok(set | 1 << bit),
            None => Err(DescriptionError::at(name, format!("`[features]` does not declare `{name}`"))),
        })
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|feature| feature.name == name)
    }

    pub fn defaults(&self) -> u64 {
        self.0.iter().filter(|feature| feature.default).fold(0, |set, feature| set | feature.implies)
    }

    /// Turns a feature on with all that it implies, or off with all that imply it.
    fn switch(&self, set: u64, bit: usize, on: bool) -> u64 {
        if on {
            return set | self.0[bit].implies;
        }
        let dependent = self.0.iter().enumerate().filter(|(_, feature)| feature.implies >> bit & 1 == 1);
        dependent.fold(set, |set, (other, _)| set & !(1 << other))
    }

    /// The features that every function of a module may use. Those that the target does not know are ignored.
    pub fn common_to(&self, module: &Module) -> u64 {
        let of_function = |(_, list): (Global, &[u8])| {
            entries(list).filter_map(<[u8]>::split_first).fold(self.defaults(), |set, (sign, name)| {
                let known = self.0.iter().position(|feature| feature.ir_name.as_bytes() == name);
                known.map_or(set, |bit| self.switch(set, bit, *sign == b'+'))
            })
        };
        lists(module).into_iter().map(of_function).reduce(|all, set| all & set).unwrap_or(self.defaults())
    }

    /// Applies a request such as `+name` or `-name`, if it names a feature.
    pub fn request(&self, set: u64, request: &str) -> Option<u64> {
        let bit = self.find(request.strip_prefix(['+', '-']).unwrap_or(request))?;
        Some(self.switch(set, bit, !request.starts_with('-')))
    }

    /// Applies the `fixed-features` of each layer of a description.
    pub fn fix(&self, set: u64, changes: &[Changes]) -> Result<u64, DescriptionError> {
        changes.iter().flat_map(|changes| &changes.fixed_features).try_fold(set, |set, request| {
            self.request(set, request.get_ref())
                .ok_or_else(|| DescriptionError::at(request, "there is no such feature"))
        })
    }

    /// The lines for the assembler. A feature's come after those of the features that it implies, and the lines of
    /// absent features after all, so that the last word is that of the strongest choice.
    pub fn header(&self, set: u64) -> impl Iterator<Item = String> {
        let mut features: Vec<_> = self.0.iter().enumerate().map(|(bit, each)| (set >> bit & 1 == 1, each)).collect();
        features.sort_by_key(|(on, each)| (!on, if *on { each.implies } else { !each.implies }.count_ones()));
        features.into_iter().flat_map(|(on, feature)| feature.headers[usize::from(on)].clone())
    }
}

/// The `target-features` of each function, unless they are those of the one before it.
fn lists(module: &Module) -> Vec<(Global, &[u8])> {
    let attributes = |global: Global| Some((global, module.globals[global].as_function()?.attributes.function));
    let mut sets: Vec<_> = module.functions.iter().filter_map(|function| attributes(function.global)).collect();
    sets.dedup_by_key(|(_, set)| *set);
    let list = |(global, set)| (global, module.pools.string_attribute(set, "target-features").unwrap_or_default());
    sets.into_iter().map(list).collect()
}

fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == b',')
}

/// Each entry such as `+name` or `-name`, with a function that has it.
pub(crate) fn stated(module: &Module) -> impl Iterator<Item = (Global, &str)> {
    lists(module).into_iter().flat_map(|(function, list)| {
        entries(list).filter_map(move |entry| Some((function, str::from_utf8(entry).ok()?)))
    })
}

/// The name of the register that an entry keeps from the compiler, as `-ffixed-NAME` does.
pub(crate) fn reserved_by(entry: &str) -> Option<&str> {
    entry.strip_prefix("+reserve-")
}
