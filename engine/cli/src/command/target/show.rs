//! `rulec target list` and `rulec target show`.

use crate::Error;
use crate::command::arguments::target_parser;
use crate::command::{streams, table};
use crate::target::{Folder, Variant};
use clap::Args;
use rulec_codegen::Target;
use rulec_dsl::{COST_UNIT, Library, Requirement, Term};
use std::path::PathBuf;

pub fn list() -> Result<(), Error> {
    let mut rows = vec![["target", "triples", "features"].map(str::to_owned).to_vec()];
    for builtin in rulec_targets::all() {
        let description = Folder::find(Some(builtin.name.as_ref()), None)?.description;
        let features = description.features().iter().map(|feature| signed(&feature.name, feature.default));
        rows.push(vec![
            description.name.clone(),
            description.triples.join(" "),
            features.collect::<Vec<_>>().join(","),
        ]);
    }
    streams::print(&table::render(&rows, 3))
}

fn signed(name: &str, is_on: bool) -> String {
    format!("{}{name}", if is_on { '+' } else { '-' })
}

/// Show a target's features, registers and instructions
#[derive(Args)]
pub struct Arguments {
    /// A built-in target, or a folder with a target.toml and rule files
    #[arg(value_name = "NAME|DIR", value_parser = target_parser())]
    target: PathBuf,
    #[command(flatten)]
    variant: Variant,
}

impl Arguments {
    pub fn run(self) -> Result<(), Error> {
        let folder = Folder::find(Some(&self.target), None)?.vary(&self.variant, None)?;
        let description = &folder.description;
        let lineage: Vec<_> = description.lineage.iter().rev().cloned().collect();
        let mut text = format!("{}, for {}\n", lineage.join(", which extends "), description.triples.join(" "));
        let enabled = description.machine().features.enabled;
        let features = description.features().iter().enumerate();
        let features =
            features.map(|(bit, each)| vec![signed(&each.name, enabled >> bit & 1 == 1), each.about.clone()]).collect();
        let target = folder.load(&[])?.target;
        let library = &target.rules.library;
        let assumptions = library.assumptions.iter().map(|each| vec![each.name.clone(), each.about.clone()]).collect();
        let sections: [(_, Vec<_>, _); 4] = [
            ("Features", features, 2),
            ("Assumptions", assumptions, 2),
            ("Registers that are allocated", classes(&target), 3),
            ("Instructions", instructions(library), 2),
        ];
        for (title, rows, text_columns) in sections.iter().filter(|(_, rows, _)| !rows.is_empty()) {
            text += &format!("\n{title}:\n");
            text.extend(table::render(rows, *text_columns).lines().map(|line| format!("  {line}\n")));
        }
        streams::print(&text)
    }
}

fn classes(target: &Target) -> Vec<Vec<String>> {
    let machine = target.machine();
    let rows = machine.classes.iter().filter_map(|(id, class)| {
        let allocatable = target.registers.bank(class.bank?).allocatable;
        let names = class.names.iter().enumerate().filter(|(index, _)| allocatable >> index & 1 == 1);
        let types: Vec<_> =
            machine.legal_types().filter(|legal| legal.1 == id).map(|legal| legal.0.to_string()).collect();
        let names: Vec<_> = names.map(|(_, name)| name.as_str()).collect();
        (!types.is_empty()).then(|| vec![class.name.clone(), names.join(" "), types.join(", ")])
    });
    rows.collect()
}

/// Those that exist with the chosen features, each with the number of rules that use it.
fn instructions(library: &Library) -> Vec<Vec<String>> {
    let mut users = vec![0; library.instructions.len()];
    for term in library.rules.values().filter(|rule| library.meets(rule.requires)).flat_map(|rule| &rule.terms) {
        if let Term::Instruction { instruction, .. } = term {
            users[instruction.as_u32() as usize] += 1;
        }
    }
    let needs = |requirement: Requirement| {
        let names = library.machine.features.names.iter().enumerate();
        names
            .filter(|(bit, _)| requirement.present >> bit & 1 == 1)
            .map(|(_, name)| name.as_str())
            .collect::<Vec<_>>()
            .join(",")
    };
    let present = library.instructions.values().zip(users).filter(|(template, _)| library.meets(template.requires));
    let rows = present.map(|(template, users)| {
        let cost = f64::from(template.cost) / f64::from(COST_UNIT);
        vec![
            template.name.clone(),
            needs(template.requires),
            cost.to_string(),
            template.size.to_string(),
            users.to_string(),
        ]
    });
    [["name", "needs", "cost", "size", "uses"].map(str::to_owned).to_vec()].into_iter().chain(rows).collect()
}
