//! Tells why a rule did not fire: where its match stopped, or what was chosen over it.

use super::Explanation;
use crate::Error;
use crate::error::Excerpt;
use crate::target::excerpt;
use crate::workbench::{counted, line_from};
use rulec_dsl::{Form, Role, Rule, RuleId, Span, Test};
use rulec_rewrite::Id;
use rulec_rewrite::trace::{Attempt, Mismatch};
use std::cmp::Reverse;

/// How many terms are reported on. They are those on which the match got furthest.
const SHOWN: usize = 3;

impl Explanation<'_> {
    pub fn why_not(&self, rules: &[RuleId]) -> String {
        let (loaded, record) = (&self.session.loaded, self.histories[0].record);
        let (library, first) = (loaded.library(), &loaded.library().rules[rules[0]]);
        let note = |message: String| Error::at(message, excerpt(&loaded.sources, first.span)).informative();
        let wins =
            self.listing.used_records().flat_map(|record| record.wins()).filter(|(rule, _)| rules.contains(rule));
        let wins: Vec<_> = wins.map(|(rule, _)| rule).collect();
        let mut attempts: Vec<_> =
            record.attempts.iter().filter(|each| library.meets(library.rules[each.rule].requires)).collect();
        attempts.sort_by_key(|attempt| Reverse(attempt.mismatch.map_or((usize::MAX, usize::MAX), Mismatch::progress)));
        let report = match wins.iter().filter(|rule| **rule == wins[0]).count() {
            fired @ 1.. => {
                let rule = &library.rules[wins[0]];
                let message = format!("rule `{}` does fire, {}", rule.own_name(), counted(fired, "time"));
                Error::at(message, excerpt(&loaded.sources, rule.span)).informative()
            }
            _ if !rules.iter().any(|rule| library.meets(library.rules[*rule].requires)) => {
                note(format!("rule `{}` is off", first.own_name())).help(format!("it needs {}", self.switches(first)))
            }
            _ if let Role::Window(_) = first.role => {
                note(format!("no two instructions fit rule `{}` and can be brought together", first.own_name()))
            }
            _ if attempts.is_empty() => {
                let root = excerpt(&loaded.sources, first.pattern[0].span);
                Error::at(format!("no term has the operation at the root of rule `{}`", first.own_name()), root)
                    .informative()
            }
            _ => {
                let rest = attempts.len().checked_sub(SHOWN).filter(|rest| *rest > 0);
                let rest =
                    rest.map(|rest| Error::new(format!("it gets no further on {}", counted(rest, "other term"))));
                Error::all(attempts.iter().take(SHOWN).map(|attempt| self.refusal(attempt)).chain(rest)).informative()
            }
        };
        format!("{report}\n")
    }

    /// The options that would turn a rule on.
    fn switches(&self, rule: &Rule) -> String {
        let (library, needs) = (self.session.loaded.library(), rule.requires);
        let features = &library.machine.features;
        let wrong = needs.present & !features.enabled | needs.absent & features.enabled;
        let wrong = features.names.iter().enumerate().filter(|(bit, _)| wrong >> bit & 1 == 1);
        let features = wrong
            .map(|(bit, name)| format!("`--features {}{name}`", if needs.present >> bit & 1 == 1 { '+' } else { '-' }));
        let ungranted = library
            .assumptions
            .iter()
            .enumerate()
            .filter(|(bit, _)| (needs.granted & !library.granted) >> bit & 1 == 1);
        features.chain(ungranted.map(|(_, each)| format!("`--assume {}`", each.name))).collect::<Vec<_>>().join(" and ")
    }

    fn refusal(&self, attempt: &Attempt) -> Error {
        let (history, input, loaded) = (&self.histories[0], self.session.input, &self.session.loaded);
        let (rule, root) = (&loaded.library().rules[attempt.rule], attempt.classes[0]);
        let (verb, (span, label)) = match attempt.mismatch {
            Some(mismatch) => ("does not match", self.mismatch(rule, attempt, mismatch)),
            None => ("is not used for", (rule.span, self.defeat(attempt.rule, root))),
        };
        let origin = history.record.class(root).origin.map(|origin| {
            let start = origin as usize;
            Excerpt::new(&input.name, &input.text, start..start + line_from(&input.text, origin).len())
        });
        let message = format!("rule `{}` {verb} `{}`", rule.own_name(), history.terms.term(root));
        Error::at(message, excerpt(&loaded.sources, span).map(|place| place.label(label)).into_iter().chain(origin))
    }

    fn mismatch(&self, rule: &Rule, attempt: &Attempt, mismatch: Mismatch) -> (Span, String) {
        let history = &self.histories[0];
        let term = |node: usize| history.terms.term(attempt.classes[node]);
        let (node, label) = match mismatch {
            Mismatch::Shape(node) => match rule.pattern[node].test {
                Test::Same(earlier) => (node, format!("this is `{}` here, but `{}` before", term(node), term(earlier))),
                Test::Constant => (node, format!("this is `{}`, which is not a constant", term(node))),
                _ => (node, format!("this is `{}`", term(node))),
            },
            Mismatch::Type(node, wanted) => (
                node,
                format!("`{}` has type {}, not {wanted}", term(node), history.record.class(attempt.classes[node]).ty),
            ),
            Mismatch::Flags(node) => (node, format!("`{}` lacks a flag", term(node))),
            Mismatch::Clause(clause) => {
                let span =
                    rule.guards.iter().find(|(position, _)| *position == clause).map_or(rule.span, |(_, span)| *span);
                let named =
                    rule.pattern.iter().enumerate().filter_map(|(index, node)| Some((index, node.name.as_ref()?)));
                let values: String = named
                    .map(|(index, name)| format!(", {name} = {}", history.terms.spell(attempt.classes[index], 0)))
                    .collect();
                let constant = rule.pattern.iter().position(|node| node.span == span);
                let label = constant.map(|node| format!("this is `{}`", term(node)));
                return (span, label.unwrap_or(format!("this guard is false{}", values.replacen(',', " for", 1))));
            }
        };
        (rule.pattern[node].span, label)
    }

    /// What happened to a term that a rule matches.
    fn defeat(&self, rule: RuleId, root: Id) -> String {
        let (history, library) = (&self.histories[0], self.session.loaded.library());
        let rewrites = || history.record.rewrites.iter().filter(|rewrite| rewrite.from == root);
        let tiles = || history.record.tiles.values().filter_map(|tile| Some((tile, tile.bid.as_ref()?)));
        let form = if let Role::Lowering(form) = library.rules[rule].role { Some(form) } else { None };
        let is_rival = |class: Id, own: Form| {
            (class == root || history.record.class(class).alternatives.contains(&root))
                && form.is_none_or(|form| form == own)
        };
        if let Some((tile, winner)) = tiles().find(|(tile, _)| is_rival(tile.class, tile.form)) {
            let own = history.record.bids[&(tile.class, tile.form)]
                .iter()
                .filter(|bid| bid.rule == rule)
                .min_by_key(|bid| bid.price);
            let winner = format!("{}, at cost {:.2}", self.cite(winner.rule), winner.cost());
            return match (own, library.rules[rule].role) {
                (Some(own), _) => format!("it costs {:.2}, and loses to {winner}", own.cost()),
                (None, Role::Lowering(_)) => {
                    format!("an operand cannot be had in its form, or a load folded; the winner is {winner}")
                }
                (None, Role::Expansion) => format!("no expansion is needed, given {winner}"),
                (None, Role::Fact(_)) => "no guard asks about this value".to_owned(),
                (None, _) => format!("its result is only an alternative, and no cheaper than {winner}"),
            };
        }
        if let Some(rewrite) = rewrites().find(|rewrite| rewrite.taken) {
            return format!("{} made it `{}` first", self.cite(rewrite.rule), history.terms.term(rewrite.to));
        }
        match (tiles().find(|(_, bid)| history.covered(bid).any(|class| class == root)), form) {
            (Some((_, bid)), _) => format!("the term is covered by {}", self.cite(bid.rule)),
            (None, Some(form)) => format!("nothing that was chosen needs the value as {}", library.form_name(form)),
            (None, None) => "nothing that was chosen needs the value".to_owned(),
        }
    }
}
