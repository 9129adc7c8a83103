//! Finds the rules that fire in no example, neither a written one nor one that is derived from their pattern.

use super::scope::Scope;
use crate::Error;
use crate::target::{Loaded, Variant, excerpt};
use rayon::prelude::*;
use rulec_dsl::{Requirement, Role, Rule, RuleId};
use rulec_verify::example::{self, Outcome};
use std::collections::{BTreeMap, BTreeSet};

/// Rules go by their full names, so a general rule needs to fire for only one target.
#[derive(Default)]
pub struct Coverage {
    /// The rules that fired in written examples.
    pub written: BTreeSet<String>,
    /// The rules that were asked about.
    pub all: BTreeSet<String>,
    pub derived: BTreeSet<String>,
    pub unfired: BTreeMap<String, Error>,
}

impl Coverage {
    /// Each rule is tried with the features and assumptions that it needs.
    pub fn complete(&mut self, scope: &Scope, variant: &Variant) -> Result<(), Error> {
        let usual = scope.load(variant)?;
        let mut groups: Vec<(Requirement, Vec<RuleId>)> = Vec::new();
        for (id, rule) in usual.library().rules.iter() {
            if !scope.subjects.is_empty() && !scope.reports_on(&usual, rule.span) {
                continue;
            }
            self.all.insert(rule.name.clone());
            if !self.written.contains(&rule.name) && !self.derived.contains(&rule.name) {
                match groups.iter_mut().find(|(requirement, _)| *requirement == rule.requires) {
                    Some((_, rules)) => rules.push(id),
                    None => groups.push((rule.requires, vec![id])),
                }
            }
        }
        for (requirement, rules) in &groups {
            let requirement = *requirement;
            match usual.library().meets(requirement) {
                true => self.derive(&usual, rules),
                false => self.derive(&scope.load(&meeting(&usual, requirement, variant.clone()))?, rules),
            }
        }
        // A rule may matter only where a feature lowers what it is about, or where none does.
        let features = (0..usual.library().machine.features.names.len()).fold(0, |all, bit| all | 1 << bit);
        for extreme in [
            Requirement { present: features, ..Requirement::default() },
            Requirement { absent: features, ..Requirement::default() },
        ] {
            let mut rules: Vec<_> = groups.iter().flat_map(|(_, rules)| rules).copied().collect();
            rules.retain(|rule| self.unfired.contains_key(&usual.library().rules[*rule].name));
            if !rules.is_empty() {
                let loaded = scope.load(&meeting(&usual, extreme, variant.clone()))?;
                rules.retain(|rule| loaded.library().meets(loaded.library().rules[*rule].requires));
                self.derive(&loaded, &rules);
            }
        }
        Ok(())
    }

    fn derive(&mut self, loaded: &Loaded, rules: &[RuleId]) {
        let outcomes: Vec<_> = rules.par_iter().map(|rule| example::derive(&loaded.target.rules, *rule)).collect();
        for (rule, outcome) in rules.iter().map(|id| &loaded.library().rules[*id]).zip(outcomes) {
            if let Some(warning) = warning(loaded, rule, outcome) {
                self.unfired.entry(rule.name.clone()).or_insert(warning);
            } else {
                self.unfired.remove(&rule.name);
                self.derived.insert(rule.name.clone());
            }
        }
    }
}

fn warning(loaded: &Loaded, rule: &Rule, outcome: Outcome) -> Option<Error> {
    let reason = match outcome {
        Outcome::Fires { .. } => return None,
        Outcome::Endless { term } => format!("rewriting `{term}` does not end"),
        Outcome::Loses { term, winner: Some(winner) } => {
            format!("`{}` takes `{term}`", loaded.library().rules[winner].name)
        }
        Outcome::Loses { term, winner: None } => format!("it is not used for `{term}`"),
        Outcome::NoTerm if let Role::Window(_) = rule.role => "no term can be derived for a window rule".to_owned(),
        Outcome::NoTerm => "no term was found that passes its guards".to_owned(),
    };
    let error = Error::at(format!("rule `{}` fires in no example", rule.name), excerpt(&loaded.sources, rule.span));
    Some(error.help(format!("{reason}; write an example, or remove the rule")).warning())
}

fn meeting(loaded: &Loaded, requirement: Requirement, mut variant: Variant) -> Variant {
    let library = loaded.library();
    for (bit, name) in library.machine.features.names.iter().enumerate() {
        let requests = [('+', requirement.present), ('-', requirement.absent)].into_iter();
        variant
            .features
            .extend(requests.filter(|(_, set)| set >> bit & 1 == 1).map(|(sign, _)| format!("{sign}{name}")));
    }
    variant.assume.extend(library.assumed(requirement).map(|assumption| assumption.name.clone()));
    variant
}
