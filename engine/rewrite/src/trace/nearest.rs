//! Explains a term that nothing lowers, by the rules that come nearest to it.

use super::{Attempt, Mismatch};
use crate::Graph;
use egg::Id;
use rulec_dsl::{Role, Rule, Span, Test, Type};
use std::cmp::Reverse;

const MOST_SHOWN: usize = 3;

/// A term that no rule lowers.
#[derive(Clone, Debug)]
pub struct Unlowered {
    /// Its operation and types, which are the same for terms that lack the same rule.
    pub shape: String,
    /// A place in each of the nearest rules, and why the rule stops there.
    pub nearest: Vec<(Span, String)>,
}

impl Graph<'_> {
    pub(crate) fn unlowered(&self, id: Id) -> Unlowered {
        let (library, node) = (&self.rules.library, self.node(id));
        let is_rival = |rule: &Rule| {
            let rooted = match rule.pattern[0].test {
                Test::Operation { opcode, .. } => opcode == node.opcode,
                Test::Constant | Test::Literal(_) => node.is_leaf(),
                Test::Any | Test::Same(_) => false,
            };
            rooted && matches!(rule.role, Role::Lowering(_) | Role::Expansion)
        };
        let rivals = library.rules.iter().filter(|(_, rule)| is_rival(rule));
        let mut attempts: Vec<Attempt> = rivals
            .filter_map(|(rule, _)| self.attempts(rule).into_iter().find(|attempt| attempt.classes[0] == id))
            .collect();
        // Nearly every operation has expansions for other types, which say nothing about this one.
        attempts.retain(|attempt| {
            library.rules[attempt.rule].role != Role::Expansion || !matches!(attempt.mismatch, Some(Mismatch::Type(..)))
        });
        attempts.sort_by_key(|attempt| {
            let rule = &library.rules[attempt.rule];
            let progress = attempt.mismatch.map_or((usize::MAX, usize::MAX), Mismatch::progress);
            (rule.role == Role::Expansion, Reverse(progress.0), rule.pattern.len())
        });
        let mut nearest: Vec<(Span, String)> = Vec::new();
        for (span, reason) in attempts.iter().map(|attempt| self.obstacle(attempt)) {
            // The members of a family share their text.
            if nearest.len() < MOST_SHOWN && nearest.iter().all(|(shown, _)| *shown != span) {
                nearest.push((span, reason));
            }
        }
        let operand = |operand: &Id| match self.ty(*operand) {
            Type::ATOM => self.describe(*operand, 0),
            ty => ty.to_string(),
        };
        let operands: Vec<String> = node.operands().iter().map(operand).collect();
        Unlowered { shape: format!("{:?}.{}({})", node.opcode, node.ty, operands.join(", ")), nearest }
    }

    fn obstacle(&self, attempt: &Attempt) -> (Span, String) {
        let library = &self.rules.library;
        let rule = &library.rules[attempt.rule];
        let found = |node: usize| self.describe(attempt.classes[node], 1);
        let (span, reason) = match attempt.mismatch {
            Some(Mismatch::Shape(node)) => (rule.pattern[node].span, format!("finds `{}` here", found(node))),
            Some(Mismatch::Type(node, wanted)) => {
                (rule.pattern[node].span, format!("wants {wanted} here, not {}", self.ty(attempt.classes[node])))
            }
            Some(Mismatch::Flags(node)) => (rule.pattern[node].span, "wants more flags here".to_owned()),
            Some(Mismatch::Lanes) => (rule.pattern[0].span, "wants constants whose lanes are all the same".to_owned()),
            Some(Mismatch::Clause(clause)) => {
                let guard = rule.guards.iter().find(|(position, _)| *position == clause);
                (guard.map_or(rule.span, |(_, span)| *span), "matches, but this refuses it".to_owned())
            }
            Some(Mismatch::Access(kind)) => (rule.span, format!("matches, but {}", kind.objection())),
            None if !library.meets(rule.requires) => {
                (rule.pattern[0].span, format!("matches, but needs {}", library.switches(rule.requires)))
            }
            None => (rule.pattern[0].span, "matches, but no rule gives its inputs or takes its result".to_owned()),
        };
        (span, format!("`{}` {reason}", rule.name))
    }
}
