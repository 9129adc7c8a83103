//! Finds the rules that fire in no example, neither a written one nor one that is derived from their pattern.

use crate::Error;
use crate::built_in::MIDEND;
use crate::peephole::Peephole;
use crate::rule_book::excerpt;
use crate::scope::Scope;
use crate::target::{Loaded, Variant};
use rayon::prelude::*;
use rulec_dsl::{Requirement, Role, Rule, RuleId, Source};
use rulec_rewrite::RuleSet;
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
            if !scope.includes(usual.source(rule.span)) {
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
            let own = (!usual.library().meets(*requirement))
                .then(|| scope.load(&meeting(&usual, *requirement, variant.clone())));
            let own = own.transpose()?;
            let Loaded { target, sources } = own.as_ref().unwrap_or(&usual);
            self.derive(&target.rules, sources, rules);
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
                self.derive(&loaded.target.rules, &loaded.sources, &rules);
            }
        }
        Ok(())
    }

    /// Tries the rules of the `peephole` pass as that pass uses them: its own, and the general ones that are left.
    pub fn complete_peephole(&mut self) -> Result<(), Error> {
        let Peephole { rules, sources, .. } = Peephole::load(&[], &rulec_ir::Module::default(), None)?;
        let is_own = |rule: &Rule| sources[rule.span.source as usize].namespace == MIDEND;
        let open =
            rules.set.library.rules.iter().filter(|(_, rule)| is_own(rule) || self.unfired.contains_key(&rule.name));
        let open: Vec<_> = open.map(|(id, _)| id).collect();
        self.all.extend(open.iter().map(|id| rules.set.library.rules[*id].name.clone()));
        self.derive(&rules.set, &sources, &open);
        Ok(())
    }

    fn derive(&mut self, set: &RuleSet, sources: &[Source], rules: &[RuleId]) {
        let outcomes: Vec<_> = rules.par_iter().map(|rule| example::derive(set, *rule)).collect();
        for (rule, outcome) in rules.iter().map(|id| &set.library.rules[*id]).zip(outcomes) {
            if let Some(reason) = reason(set, rule, outcome) {
                let error = Error::at(format!("rule `{}` fires in no example", rule.name), excerpt(sources, rule.span));
                let warning = error.help(format!("{reason}; write an example, or remove the rule")).warning();
                self.unfired.entry(rule.name.clone()).or_insert(warning);
            } else {
                self.unfired.remove(&rule.name);
                self.derived.insert(rule.name.clone());
            }
        }
    }
}

/// Why a rule did not fire, if it did not.
fn reason(set: &RuleSet, rule: &Rule, outcome: Outcome) -> Option<String> {
    Some(match outcome {
        Outcome::Fires { .. } => return None,
        Outcome::Endless { term } => format!("rewriting `{term}` does not end"),
        Outcome::Loses { term, winner: Some(winner) } => format!("`{}` takes `{term}`", set.library.rules[winner].name),
        Outcome::Loses { term, winner: None } => format!("it is not used for `{term}`"),
        Outcome::NoTerm if let Role::Window(_) = rule.role => "no term can be derived for a window rule".to_owned(),
        Outcome::NoTerm if rule.early && rule.role == Role::Equality => {
            "no term can be derived for saturation".to_owned()
        }
        Outcome::NoTerm => "no term was found that passes its guards".to_owned(),
    })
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
