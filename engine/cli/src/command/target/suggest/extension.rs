//! The files of a target that extends another with suggested instructions.

use crate::Error;
use crate::command::target::new;
use crate::target::layer::{DESCRIPTION, Layer};
use crate::target::{Folder, Variant};
use rulec_explore::suggest::{Proposal, Timing};
use std::collections::BTreeSet;
use std::path::Path;

const RULES: &str = "instructions.rules";

const INTRODUCTION: &str = "\
// Instructions from `rulec target suggest`. Each rule names the instructions of the base that one of them replaces.

language 2
";

pub struct Extension {
    pub name: String,
    /// The start of the description.
    heading: String,
    /// The names of the base's functional units, in the order that numbers them.
    units: Vec<String>,
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn units_of(layer: &Layer) -> Option<Vec<String>> {
    let description: toml::Table = layer.description.text.trim_start_matches('\u{feff}').parse().ok()?;
    Some(description.get("pipeline")?.get("units")?.as_table()?.keys().cloned().collect())
}

impl Extension {
    /// The features become fixed ones.
    pub fn new(name: String, base: &Path, features: &str) -> Result<Extension, Error> {
        let features: Vec<_> = features.split(',').map(str::trim).filter(|own| !own.is_empty()).collect();
        let variant = Variant { features: features.iter().map(|&own| own.to_owned()).collect(), ..Variant::default() };
        let folder = Folder::find(Some(base), None)?.vary(&variant, None)?;
        if folder.description.lineage.contains(&name) {
            let help = "the new target takes the name of its folder, so choose another with `-o`";
            return Err(Error::new(format!("the base has the name `{name}` already")).help(help));
        }
        let mut heading =
            format!("format = 1\nname = {}\nextends = {}\n", quoted(&name), quoted(&new::base_name(base)?));
        if !features.is_empty() {
            heading += &format!("fixed-features = {}\n", toml::Value::from(features));
        }
        let units: BTreeSet<_> = folder.chain.iter().filter_map(units_of).flatten().collect();
        Ok(Extension { name, heading, units: units.into_iter().collect() })
    }

    /// The folder must not exist yet, or be empty.
    pub fn write<'a>(&self, folder: &Path, proposals: impl Iterator<Item = &'a Proposal>) -> Result<(), Error> {
        let (mut description, mut rules) = (self.heading.clone(), INTRODUCTION.to_owned());
        for (index, proposal) in proposals.enumerate() {
            rules += &format!("\n{}", proposal.text);
            if let Some(timing) = proposal.timing {
                let remark = "\n# Each is taken to be as slow as the slowest instruction that it replaces.";
                description.extend([if index == 0 { remark } else { "" }, &self.timings(&proposal.name, timing)]);
            }
        }
        let rules = rulec_dsl::text::format(&rules).unwrap_or(rules);
        new::write(folder, [(DESCRIPTION, description.as_str()), (RULES, rules.as_str())].into_iter())
    }

    fn timings(&self, instruction: &str, Timing { latency, unit, busy, early }: Timing) -> String {
        let name = quoted(instruction);
        let mut entry =
            format!("\n[[pipeline.timings]]\nname = {name}\ninstructions = [{name}]\nlatency = {latency}\n");
        if early > 0 {
            entry += &format!("early = {early}\n");
        }
        if let Some(unit) = unit.and_then(|unit| self.units.get(usize::from(unit))) {
            entry += &format!("unit = {}\nbusy = {busy}\n", quoted(unit));
        }
        entry
    }
}
