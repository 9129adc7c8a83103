//! Tells why a rule did not fire: where its match stopped, or what was chosen over it.

use super::reasons::History;
use crate::Error;
use crate::rule_book::{RuleBook, excerpt};
use crate::workbench::counted;
use rulec_dsl::{Form, Role, Rule, RuleId, Span, Test};
use rulec_rewrite::Id;
use rulec_rewrite::trace::{Attempt, Mismatch, Record};
use std::cmp::Reverse;
use std::collections::HashSet;

/// How many terms are reported on. They are those on which the match got furthest.
const SHOWN: usize = 3;

/// `histories` are those of the function's own graphs, and `used` are all the records that shaped its code.
pub fn answer<'a>(
    book: RuleBook,
    histories: &[History],
    used: impl Iterator<Item = &'a Record>,
    rules: &[RuleId],
) -> String {
    let (library, first) = (book.library, &book.library.rules[rules[0]]);
    let (name, note) = (first.own_name(), |message: String, span| Error::at(message, excerpt(book.sources, span)));
    let wins: Vec<_> = used.flat_map(Record::wins).map(|(rule, _)| rule).filter(|rule| rules.contains(rule)).collect();
    let attempts = furthest_attempts(book, histories);
    let report = if let Some(winner) = wins.first() {
        let (rule, times) = (&library.rules[*winner], wins.iter().filter(|rule| *rule == winner).count());
        note(format!("rule `{}` does fire, {}", rule.own_name(), counted(times, "time")), rule.span)
    } else if !rules.iter().any(|rule| library.meets(library.rules[*rule].requires)) {
        note(format!("rule `{name}` is off"), first.span).help(format!("it needs {}", library.switches(first.requires)))
    } else if let Role::Window(_) = first.role {
        let mut separations =
            histories.iter().flat_map(|history| history.record.separations.iter().map(move |own| (history, own)));
        match separations.find(|(_, (rule, _))| rules.contains(rule)) {
            Some((history, (_, origin))) => {
                note(format!("the instructions of rule `{name}` cannot be brought together"), first.span)
                    .help(format!("none can move across {}", history.obstacle(*origin)))
            }
            None => note(format!("no instructions fit rule `{name}` and can be brought together"), first.span),
        }
    } else if attempts.is_empty() {
        note(format!("no term has the operation at the root of rule `{name}`"), first.pattern[0].span)
    } else {
        let rest = attempts.len().checked_sub(SHOWN).filter(|rest| *rest > 0);
        let rest = rest.map(|rest| Error::new(format!("it gets no further on {}", counted(rest, "other term"))));
        Error::all(attempts.iter().take(SHOWN).map(|(history, attempt)| history.refusal(attempt)).chain(rest))
    };
    format!("{}\n", report.informative())
}

/// The furthest first. A term that is in several graphs counts once.
fn furthest_attempts<'h, 'a>(book: RuleBook, histories: &'h [History<'a>]) -> Vec<(&'h History<'a>, &'a Attempt)> {
    let library = book.library;
    let attempts = histories.iter().flat_map(|history| history.record.attempts.iter().map(move |each| (history, each)));
    let mut attempts: Vec<_> = attempts.filter(|(_, each)| library.meets(library.rules[each.rule].requires)).collect();
    // Only a graph in which a rule is tried can say why it was not used.
    let is_compiled = histories.iter().any(|history| history.record.is_selected);
    attempts.retain(|(history, each)| match &library.rules[each.rule] {
        rule if rule.needs_written_ir(library) => !history.record.is_selected,
        rule => history.record.is_selected || !is_compiled || rule.is_rewrite() && rule.layer > 0,
    });
    attempts.sort_by_key(|(_, each)| Reverse(each.mismatch.map_or((usize::MAX, usize::MAX), Mismatch::progress)));
    let mut seen = HashSet::new();
    attempts.retain(|(history, Attempt { rule, classes, .. })| {
        seen.insert((*rule, history.record.class(classes[0]).origin, history.terms.term(classes[0])))
    });
    attempts
}

impl History<'_> {
    fn refusal(&self, attempt: &Attempt) -> Error {
        let (input, book) = (self.setting.input, self.setting.book);
        let (rule, root) = (&book.library.rules[attempt.rule], attempt.classes[0]);
        let (verb, (span, label)) = match attempt.mismatch {
            Some(mismatch) => ("does not match", self.mismatch(rule, attempt, mismatch)),
            None => (
                "is not used for",
                self.refusal_of(attempt.rule, root).unwrap_or_else(|| (rule.span, self.defeat(attempt.rule, root))),
            ),
        };
        let origin = self.record.class(root).origin.map(|origin| input.line_excerpt(origin));
        let message = format!("rule `{}` {verb} `{}`", rule.own_name(), self.terms.term(root));
        Error::at(message, excerpt(book.sources, span).map(|place| place.label(label)).into_iter().chain(origin))
    }

    fn mismatch(&self, rule: &Rule, attempt: &Attempt, mismatch: Mismatch) -> (Span, String) {
        let term = |node: usize| self.terms.term(attempt.classes[node]);
        let (node, label) = match mismatch {
            Mismatch::Shape(node) => match rule.pattern[node].test {
                Test::Same(earlier)
                    if let Some(flags) = self.differing_flags([node, earlier].map(|own| attempt.classes[own])) =>
                {
                    (
                        node,
                        format!("this is `{}`, which differs from `{}` before by `{flags}`", term(node), term(earlier)),
                    )
                }
                _ if let Some(cause) = self.disguise(rule, node, attempt.classes[node]) => {
                    (node, format!("this is `{}`: {cause}", term(node)))
                }
                Test::Same(earlier) => (node, format!("this is `{}` here, but `{}` before", term(node), term(earlier))),
                Test::Constant => (node, format!("this is `{}`, which is not a constant", term(node))),
                _ => (node, format!("this is `{}`", term(node))),
            },
            Mismatch::Type(node, wanted) => (
                node,
                format!("`{}` has type {}, not {wanted}", term(node), self.record.class(attempt.classes[node]).ty),
            ),
            Mismatch::Flags(node) => {
                let flags = self.missing_flags(rule, node, attempt.classes[node]).filter(|names| !names.is_empty());
                (
                    node,
                    format!(
                        "`{}` lacks {}",
                        term(node),
                        flags.map_or_else(|| "a flag".to_owned(), |names| format!("`{names}`"))
                    ),
                )
            }
            Mismatch::Lanes => {
                (0, "a constant has lanes that differ, and the rule does not treat each lane alone".to_owned())
            }
            Mismatch::Access(kind) => (0, kind.objection().to_owned()),
            Mismatch::Clause(clause) => {
                let span =
                    rule.guards.iter().find(|(position, _)| *position == clause).map_or(rule.span, |(_, span)| *span);
                let named =
                    rule.pattern.iter().enumerate().filter_map(|(index, node)| Some((index, node.name.as_ref()?)));
                let values: String = named
                    .map(|(index, name)| format!(", {name} = {}", self.terms.spell(attempt.classes[index], 0)))
                    .chain(attempt.facts.iter().map(|fact| format!(", {fact}")))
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
        let book @ RuleBook { library, .. } = self.setting.book;
        let rewrites = || self.record.rewrites.iter().filter(|rewrite| rewrite.from == root);
        let tiles = || self.record.tiles.values().filter_map(|tile| Some((tile, tile.bid.as_ref()?)));
        let form = if let Role::Lowering(form) = library.rules[rule].role { Some(form) } else { None };
        let is_rival = |class: Id, own: Form| {
            (class == root || self.record.class(class).alternatives.contains(&root))
                && form.is_none_or(|form| form == own)
        };
        if let Some((tile, winner)) = tiles().find(|(tile, _)| is_rival(tile.class, tile.form)) {
            let own = self.record.bids[&(tile.class, tile.form)]
                .iter()
                .filter(|bid| bid.rule == rule)
                .min_by_key(|bid| bid.price);
            let winner = format!("{}, at cost {:.2}", book.cite(winner.rule), winner.cost());
            return match (own, library.rules[rule].role) {
                (Some(own), _) => format!("it costs {:.2}, and loses to {winner}", own.cost()),
                (None, Role::Lowering(_)) => {
                    format!(
                        "an operand has no rule for the form that it needs, or comes after a load that it folds; the winner is {winner}"
                    )
                }
                (None, Role::Expansion) => format!("no expansion is needed, given {winner}"),
                (None, Role::Fact(_)) => "no guard asks about this value".to_owned(),
                (None, _) => format!("its result is only an alternative, and no cheaper than {winner}"),
            };
        }
        if let Some(rewrite) = rewrites().find(|rewrite| rewrite.taken) {
            return format!("{} made it `{}` first", book.cite(rewrite.rule), self.terms.term(rewrite.to));
        }
        if library.rules[rule].early && library.rules[rule].role == Role::Equality {
            return "an early equality is for saturation alone, and no cheaper term needed it".to_owned();
        }
        match (tiles().find(|(_, bid)| self.covered(bid).any(|class| class == root)), form) {
            (Some((_, bid)), _) => format!("the term is covered by {}", book.cite(bid.rule)),
            (None, Some(form)) => format!("nothing that was chosen needs the value as {}", library.form_name(form)),
            (None, None) if tiles().next().is_none() => "it was folded, or did not match when its turn came".to_owned(),
            (None, None) => "nothing that was chosen needs the value".to_owned(),
        }
    }
}
