//! What a description takes away from the target that it extends, and the costs that it changes.

use crate::banks::{Name, Names};
use crate::mistake::{DescriptionError, require};
use crate::registers::RegisterFile;
use rulec_dsl::{COST_UNIT, Library, Register, Requirement, Template, Term};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// As for the `cost` and `size` of a rule file.
const LARGEST_AMOUNT: f64 = 10_000.0;
/// No set of features meets it.
const REMOVED: Requirement = Requirement { present: 1, absent: 1, assumed: 0, granted: 0 };

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Changes {
    /// That of the target that makes them.
    #[serde(skip)]
    pub name: String,
    /// As for `--features`. They override what a module says.
    pub fixed_features: Vec<Name>,
    /// Registers, instructions, variants of operands, and rules.
    remove: Vec<Name>,
    /// By the type of their bank.
    pub add_registers: BTreeMap<Name, Vec<Name>>,
    cost: BTreeMap<Name, Spanned<f64>>,
    size: BTreeMap<Name, Spanned<f64>>,
}

impl Changes {
    pub const KEYS: [&str; 5] = ["fixed-features", "remove", "add-registers", "cost", "size"];

    /// Keeps the removed registers from the allocator. `needed` are those that have a role.
    pub fn remove_registers(
        &mut self,
        names: &Names,
        file: &mut RegisterFile,
        needed: &[Register],
    ) -> Result<(), DescriptionError> {
        for name in std::mem::take(&mut self.remove) {
            let Ok(register) = names.find(&name) else {
                self.remove.push(name);
                continue;
            };
            require(
                needed.iter().all(|own| !file.overlap(*own, register)),
                &name,
                "`[frame]` or `[convention]` needs this register",
            )?;
            file.reserve(register);
        }
        Ok(())
    }

    /// Whether it leaves the rules and instructions as they are.
    pub fn keeps_library(&self) -> bool {
        self.remove.is_empty() && self.cost.is_empty() && self.size.is_empty()
    }

    pub fn apply(&self, library: &mut Library) -> Result<(), DescriptionError> {
        for (amounts, unit, is_cost) in [(&self.cost, COST_UNIT, true), (&self.size, 1, false)] {
            for (name, amount) in amounts {
                let fits = (0.0..=LARGEST_AMOUNT).contains(amount.get_ref());
                require(fits, amount, &format!("expected a number from 0 to {LARGEST_AMOUNT}"))?;
                let Some(template) = template_named(library, name.get_ref()) else {
                    return Err(unknown(library, name, "instruction"));
                };
                *(if is_cost { &mut template.cost } else { &mut template.size }) =
                    (amount.get_ref() * f64::from(unit)).round() as u32;
            }
        }
        for name in &self.remove {
            if let Some(template) = template_named(library, name.get_ref()) {
                template.requires |= REMOVED;
                continue;
            }
            let named = library.rules.values_mut().filter(|rule| rule.is_named(name.get_ref()));
            let count = named.map(|rule| rule.requires |= REMOVED).count();
            if count == 0 {
                return Err(unknown(library, name, "register, instruction or rule"));
            }
        }
        if !self.remove.is_empty() {
            drop_removed_rules(library);
        }
        Ok(())
    }
}

fn unknown(library: &Library, name: &Name, what: &str) -> DescriptionError {
    let known = library.instructions.values().map(|template| template.name.as_str());
    DescriptionError::at(name, format!("there is no {what} `{name}`")).suggest(name.get_ref(), known)
}

/// The latest instruction of a name, or the variant that `Operand.variant` names.
fn template_named<'l>(library: &'l mut Library, name: &str) -> Option<&'l mut Template> {
    let Some((class, name)) = name.split_once('.') else {
        return library.instructions.values_mut().rfind(|template| template.name == name);
    };
    let classes = &library.operand_classes;
    let mut variants = library.variants.values_mut().filter(|variant| classes[variant.class].name == class);
    variants.rfind(|variant| variant.template.name == name).map(|variant| &mut variant.template)
}

fn drop_removed_rules(library: &mut Library) {
    let is_removed = |requirement: Requirement| requirement.present & requirement.absent != 0;
    let is_gone = |term: &Term| match term {
        Term::Instruction { instruction, .. } => is_removed(library.instructions[*instruction].requires),
        Term::Variant { variant, .. } => is_removed(library.variants[*variant].template.requires),
        _ => false,
    };
    let rules = std::mem::take(&mut library.rules).into_values();
    library.rules = rules.filter(|rule| !is_removed(rule.requires) && !rule.terms.iter().any(is_gone)).collect();
}
