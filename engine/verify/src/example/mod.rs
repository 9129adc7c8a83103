//! Derives examples from a rule's own pattern, and runs all rules on them to see whether that one fires.

mod draw;
mod term;

use crate::random::Random;
use draw::Drawer;
use rulec_dsl::{Role, Rule, RuleId};
use rulec_rewrite::Id;
use rulec_rewrite::trace::{self, Limit, Record, Watch};
use rulec_rewrite::{Graph, Policy, RuleSet, Selection, Usage};
use std::cell::LazyCell;
use term::TermBuilder;

/// The most choices of types and constants that are tried on a rule's guards.
const MAX_DRAWS: u32 = 60_000;
/// The most terms that are built from the choices that pass.
const MAX_TERMS: u32 = 1_500;
/// A rule that is used this often on the way to a limit is to blame for it.
const ENDLESS_USES: usize = 3;

/// What became of a rule on terms that were made for it. The same rules give the same outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fires {
        term: String,
    },
    /// Rewriting the term stops only at a limit.
    Endless {
        term: String,
    },
    /// Other rules took every term. This is one of them, with the rule that took it if that is known.
    Loses {
        term: String,
        winner: Option<RuleId>,
    },
    /// No types and constants were found that pass its guards.
    NoTerm,
}

/// Looks for a term on which a rule fires. The thread needs a large stack, as for all rewriting.
pub fn derive(rules: &RuleSet, rule: RuleId) -> Outcome {
    let Rule { role, layer, .. } = rules.library.rules[rule];
    if matches!(role, Role::Window(_)) || role == Role::Equality && rules.library.rules[rule].early {
        return Outcome::NoTerm;
    }
    let is_written = rules.is_written_only(&rules.library.rules[rule]);
    let policy = match role {
        Role::Expansion => Policy::Expand,
        _ if rules.library.machine.classes.is_empty() => Policy::InstructionCount,
        _ => Policy::TargetCost,
    };
    let others = rules.library.rules.iter().filter(|(id, other)| {
        *id != rule && (other.role == Role::Expansion || other.layer > 0 && !matches!(other.role, Role::Lowering(_)))
    });
    let withheld = LazyCell::new(|| Watch { withheld: others.map(|(id, _)| (id, None)).collect(), ..Watch::default() });
    let (mut drawer, mut random) = (Drawer::new(rules, rule, None), Random(0));
    let (mut outcome, mut terms) = (Outcome::NoTerm, 0);
    for _ in 0..MAX_DRAWS {
        let Some(choice) = drawer.draw(&mut random) else { continue };
        // A general rule may be meant for `opt` or for another machine, where any type is an input as it is.
        let is_alone = layer == 0 && terms >= MAX_TERMS / 2;
        let is_abstract = is_alone || is_written || rules.library.machine.classes.is_empty();
        let (built, records) = trace::record(if is_alone { withheld.clone() } else { Watch::default() }, || {
            let mut graph = if is_written { Graph::written(rules, policy) } else { Graph::new(rules) };
            // The plainest term comes first, as it makes the best example.
            let mut builder = TermBuilder::new(&mut graph, &mut random, terms % 4 != 0, is_abstract);
            let (root, term) = builder.pattern(rule, &choice, None)?;
            if is_written && policy == Policy::Expand {
                builder.expand(root);
            }
            let selection = builder.users(rule, root).and_then(|usage: Usage| Selection::new(&mut graph, &usage).ok());
            graph.publish(selection.as_ref());
            Some((root, term))
        });
        match built.zip(records.first()).map(|((root, term), record)| judge(rules, rule, record, root, term)) {
            Some(found @ (Outcome::Fires { .. } | Outcome::Endless { .. })) => return found,
            Some(loss) if !matches!(outcome, Outcome::Loses { winner: Some(_), .. }) => outcome = loss,
            _ => {}
        }
        terms += 1;
        if terms == MAX_TERMS {
            break;
        }
    }
    outcome
}

/// Whether a rule is an expansion, or builds more operations than it matches.
pub fn may_not_end(rule: &Rule) -> bool {
    let grows = rule.built_operations().count() > rule.matched_operations().count();
    rule.role == Role::Expansion || matches!(rule.role, Role::Refinement | Role::Equality) && grows
}

fn judge(rules: &RuleSet, id: RuleId, record: &Record, root: Id, term: String) -> Outcome {
    let rule = &rules.library.rules[id];
    let uses = record.rewrites.iter().filter(|rewrite| rewrite.rule == id).count();
    let limit = if rule.role == Role::Expansion { Limit::Rewriting } else { Limit::AlternativeDepth };
    if may_not_end(rule) && uses >= ENDLESS_USES && record.limits.contains_key(&limit) {
        return Outcome::Endless { term };
    }
    if record.tallies.get(&id).is_some_and(|tally| tally.wins > 0) {
        return Outcome::Fires { term };
    }
    let rewrite = record.rewrites.iter().rev().find(|rewrite| rewrite.taken && rewrite.to == root);
    let tiles = record.tiles.values().filter(|tile| tile.class == root);
    let tile = tiles.min_by_key(|tile| rule.role != Role::Lowering(tile.form)).and_then(|tile| tile.bid.as_ref());
    Outcome::Loses { term, winner: rewrite.map(|rewrite| rewrite.rule).or(tile.map(|bid| bid.rule)) }
}
