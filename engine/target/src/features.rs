//! The optional parts of a target, and how a module and the user choose among them.

use crate::banks::Name;
use crate::changes::Changes;
use crate::mistake::{DescriptionError, require};
use crate::processor::Processor;
use rulec_dsl::MAX_SWITCHES;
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
pub(crate) struct Catalogue {
    pub all: Vec<Feature>,
    /// The features that are on or off whatever a module says. A later one wins.
    overrides: Vec<(usize, bool)>,
}

impl Catalogue {
    pub fn new(tables: &BTreeMap<Name, FeatureTable>) -> Result<Catalogue, DescriptionError> {
        let mut catalogue = Catalogue { all: Vec::new(), overrides: Vec::new() };
        for (bit, (name, table)) in tables.iter().enumerate() {
            require(bit < MAX_SWITCHES, name, &format!("a target has at most {MAX_SWITCHES} features"))?;
            let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            require(name.get_ref().split('-').all(is_word), name, "expected letters, digits, `_` and `-`")?;
            catalogue.all.push(Feature {
                name: name.get_ref().clone(),
                about: table.about.clone(),
                default: table.default,
                ir_name: table.ir_name.as_ref().unwrap_or(name.get_ref()).clone(),
                implies: 1 << bit,
                headers: [table.header_without.clone(), table.header.clone()],
            });
        }
        for (bit, table) in tables.values().enumerate() {
            catalogue.all[bit].implies |= catalogue.set(&table.implies)?;
        }
        for through in 0..tables.len() {
            let further = catalogue.all[through].implies;
            let leading = catalogue.all.iter_mut().filter(|feature| feature.implies >> through & 1 == 1);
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
        self.all.iter().position(|feature| feature.name == name)
    }

    fn defaults(&self) -> u64 {
        self.all.iter().filter(|feature| feature.default).fold(0, |set, feature| set | feature.implies)
    }

    /// Turns a feature on with all that it implies, or off with all that imply it.
    fn switch(&self, set: u64, bit: usize, on: bool) -> u64 {
        if on {
            return set | self.all[bit].implies;
        }
        let dependent = self.all.iter().enumerate().filter(|(_, feature)| feature.implies >> bit & 1 == 1);
        dependent.fold(set, |set, (other, _)| set & !(1 << other))
    }

    /// The feature that an entry of `target-features` is about, and whether it is turned on.
    pub fn stated_by(&self, entry: &str) -> Option<(usize, bool)> {
        let name = entry.strip_prefix(['+', '-'])?;
        Some((self.all.iter().position(|feature| feature.ir_name == name)?, entry.starts_with('+')))
    }

    /// The features that code for a processor may use.
    pub fn chosen_by(&self, processor: &Processor) -> u64 {
        let stated = processor.entries().filter_map(|entry| self.stated_by(entry));
        stated.chain(self.overrides.iter().copied()).fold(self.defaults(), |set, (bit, on)| self.switch(set, bit, on))
    }

    /// The entries of a processor, with those about the target's own features made to agree with a set.
    pub fn restate(&self, processor: &Processor, set: u64) -> Vec<String> {
        let sign = |bit: usize| if set >> bit & 1 == 1 { '+' } else { '-' };
        let own = self.all.iter().enumerate().map(|(bit, feature)| format!("{}{}", sign(bit), feature.ir_name));
        processor.entries().filter(|entry| self.stated_by(entry).is_none()).map(str::to_owned).chain(own).collect()
    }

    /// Makes a request such as `+name` or `-name` override what any module says, and applies it to a set. Gives `None`
    /// if it names no feature.
    pub fn request(&mut self, set: u64, request: &str) -> Option<u64> {
        let (bit, on) = (self.find(request.strip_prefix(['+', '-']).unwrap_or(request))?, !request.starts_with('-'));
        self.overrides.push((bit, on));
        Some(self.switch(set, bit, on))
    }

    /// Requests the `fixed-features` of each layer of a description, and gives the features that are then on by default.
    pub fn fix(&mut self, changes: &[Changes]) -> Result<u64, DescriptionError> {
        changes.iter().flat_map(|changes| &changes.fixed_features).try_fold(self.defaults(), |set, request| {
            self.request(set, request.get_ref()).ok_or_else(|| {
                let (name, known) = (request.get_ref().trim_start_matches(['+', '-']), self.all.iter());
                DescriptionError::at(request, "there is no such feature").suggest(name, known.map(|own| &*own.name))
            })
        })
    }

    /// The lines for the assembler. A feature's come after those of the features that it implies, and the lines of
    /// absent features after all, so that the last word is that of the strongest choice.
    pub fn header(&self, set: u64) -> impl Iterator<Item = String> {
        let mut features: Vec<_> = self.all.iter().enumerate().map(|(bit, each)| (set >> bit & 1 == 1, each)).collect();
        features.sort_by_key(|(on, each)| (!on, if *on { each.implies } else { !each.implies }.count_ones()));
        features.into_iter().flat_map(|(on, feature)| feature.headers[usize::from(on)].clone())
    }
}
