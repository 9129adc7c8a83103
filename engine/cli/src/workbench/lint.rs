//! What `rulec check` finds in rule files that load.

use crate::Error;
use crate::built_in::GENERAL;
use crate::folders::enclosing_target;
use crate::rule_book::{excerpt, idle_files};
use crate::scope::Scope;
use crate::target::Loaded;
use rayon::prelude::*;
use rulec_dsl::{Role, Rule, Span, text};
use rulec_rewrite::Overlap;
use rulec_verify::example::{self, Outcome};
use std::collections::BTreeMap;

/// The errors, and then the warnings.
pub fn findings(scope: &Scope, loaded: &Loaded) -> Vec<Error> {
    let rules = loaded.library().rules.values().filter(|rule| is_reported(scope, loaded, rule.span));
    let obstacle = |rule: &Rule| Some(rule.span.error(loaded.target.rules.obstacle(rule)?));
    let mut errors = BTreeMap::new();
    for (rule, mistake) in
        rules.filter_map(|rule| Some((rule, rule.mistake(loaded.library()).or_else(|| obstacle(rule))?)))
    {
        let message = format!("rule `{}` {mistake}", rule.own_name());
        errors.entry(mistake.span).or_insert_with(|| Error::at(message, excerpt(&loaded.sources, mistake.span)));
    }
    errors.into_values().chain(warnings(scope, loaded)).collect()
}

/// In the order of their places, and one for each place.
fn warnings(scope: &Scope, loaded: &Loaded) -> Vec<Error> {
    let [variables, mut definitions] = text::unused(&loaded.sources, loaded.library());
    // Another target may use a general definition.
    definitions.retain(|unused| loaded.source(unused.span).namespace != GENERAL);
    let unused = variables.into_iter().chain(definitions).chain(loaded.library().idle_marks.iter().cloned());
    let unused = unused.map(|each| (each.span, Error::at(each.message, excerpt(&loaded.sources, each.span))));
    let overlaps = loaded.target.rules.overlaps().into_iter().filter_map(|each| overlap(scope, loaded, each));
    let mut all: Vec<_> = unused.filter(|(span, _)| is_reported(scope, loaded, *span)).chain(overlaps).collect();
    all.extend(endless(scope, loaded));
    all.sort_by_key(|(span, _)| *span);
    all.dedup_by_key(|(span, _)| *span);
    all.into_iter().map(|(_, warning)| warning.warning()).collect()
}

/// The general rules are no concern of a target.
fn is_reported(scope: &Scope, loaded: &Loaded, span: Span) -> bool {
    let source = loaded.source(span);
    scope.includes(source) && (scope.subjects.is_some() || source.namespace != GENERAL)
}

/// A target's own files may hold only definitions, or nothing yet.
pub fn files_without_rules(scope: &Scope) -> Vec<Error> {
    let added = scope.files.iter().filter(|file| enclosing_target(file.name.as_ref()).is_none());
    let empty = added.filter(|file| text::outline(&file.text, 0).is_empty());
    idle_files(&empty.cloned().collect::<Vec<_>>())
}

fn overlap(scope: &Scope, loaded: &Loaded, overlap: Overlap) -> Option<(Span, Error)> {
    let (loser, winner) = (&loaded.library().rules[overlap.loser], &loaded.library().rules[overlap.winner]);
    // To beat a rule of an earlier namespace is what a later one is for.
    if !is_reported(scope, loaded, loser.span) || winner.layer > loser.layer {
        return None;
    }
    let (verdict, label) = match (overlap.duplicate, loser.role) {
        (true, _) => ("is a duplicate of", "this is the same"),
        (false, Role::Lowering(_)) => ("always loses to", "this matches as much, and costs no more"),
        (false, _) => ("always loses to", "this matches as much, and is tried first"),
    };
    let other = excerpt(&loaded.sources, winner.span).map(|other| other.label(label));
    let message = format!("rule `{}` {verdict} `{}`", loser.own_name(), winner.name);
    Some((loser.span, Error::at(message, excerpt(&loaded.sources, loser.span).into_iter().chain(other))))
}

fn endless(scope: &Scope, loaded: &Loaded) -> Vec<(Span, Error)> {
    let library = loaded.library();
    let rules: Vec<_> = library.rules.iter().filter(|(_, rule)| is_reported(scope, loaded, rule.span)).collect();
    let rules = rules.into_par_iter().filter(|(_, rule)| example::may_not_end(rule) && library.meets(rule.requires));
    let warn = rules.filter_map(|(id, rule)| {
        let Outcome::Endless { term } = example::derive(&loaded.target.rules, id) else { return None };
        let error =
            Error::at(format!("rule `{}` rewrites without end", rule.own_name()), excerpt(&loaded.sources, rule.span));
        Some((rule.span, error.help(format!("from `{term}`, each result leads to another, until a limit stops them"))))
    });
    warn.collect()
}
