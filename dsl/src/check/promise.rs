//! Finds what a result promises beyond its bits, without the pattern having promised it: a proof cannot see that.

use crate::{Clause, Diagnostic, Expression, Library, Rule, Term, Test};

/// The first such promise, as the end of a sentence about the rule.
pub(super) fn unfounded(library: &Library, rule: &Rule) -> Option<Diagnostic> {
    invented_permission(library, rule).or_else(|| changed_provenance(library, rule))
}

/// A flag such as `reassoc` lets later rules change a result, so it can only be handed on.
fn invented_permission(library: &Library, rule: &Rule) -> Option<Diagnostic> {
    let has = |node: usize, flags: u16, name: &str| match rule.pattern[node].test {
        Test::Operation { opcode, .. } => flags & library.operations[opcode].flag(name) != 0,
        _ => false,
    };
    let is_required = |name: &str| {
        let mut nodes = rule.pattern.iter().enumerate();
        nodes.any(|(index, node)| matches!(node.test, Test::Operation { flags, .. } if has(index, flags, name)))
    };
    let is_tested = |name: &str, local: Option<usize>| {
        rule.clauses.iter().any(|clause| match clause {
            Clause::Bind(own, test) if Some(*own) == local => implies(test, &|node, flags| has(node, flags, name)),
            Clause::Require(test) => implies(test, &|node, flags| has(node, flags, name)),
            _ => false,
        })
    };
    rule.terms.iter().zip(&rule.term_spans).find_map(|(term, span)| {
        let Term::Operation { opcode, flags, .. } = term else { return None };
        let operation = &library.operations[*opcode];
        let permissions = if flags.is_empty() { 0 } else { operation.permissions() & operation.fast_flags() };
        let is_invented = |name: &&String| {
            let mut given = flags.iter().filter(|(bits, _)| bits & permissions & operation.flag(name) != 0);
            given.any(|(_, condition)| !is_required(name) && !is_tested(name, *condition))
        };
        let name = operation.flags.iter().find(is_invented)?;
        Some(span.error(format!("gives `{name}`, a permission that its pattern may not have")))
    })
}

/// Whether a condition holds only if a matched operation has flags that pass a test.
fn implies(condition: &Expression, test: &dyn Fn(usize, u16) -> bool) -> bool {
    match condition {
        Expression::Flagged(node, flags) => test(*node, *flags),
        Expression::Choice(parts) if matches!(&parts[2], Expression::Literal(value) if !value.is_true()) => {
            parts[..2].iter().any(|part| implies(part, test))
        }
        _ => false,
    }
}

/// A pointer may access only the object that it was derived from, whatever its address is.
fn changed_provenance(library: &Library, rule: &Rule) -> Option<Diagnostic> {
    let (step, cast) = (library.opcode("ptradd"), library.opcode("inttoptr"));
    let root = rule.matched_operations().next();
    if !rule.is_rewrite() || root != step && root != cast {
        return None;
    }
    let base_of = |node| rule.pointer_chain(library, node).pop().unwrap_or(node);
    let is_cast =
        |node: usize| matches!(rule.pattern[node].test, Test::Operation { opcode, .. } if Some(opcode) == cast);
    let mut term = rule.result;
    let is_kept = loop {
        match &rule.terms[term] {
            Term::Operation { opcode, operands, .. } if Some(*opcode) == step => term = operands[0],
            Term::Operation { opcode, .. } => break Some(*opcode) == cast && is_cast(base_of(0)),
            Term::Matched(node) => break base_of(*node) == base_of(0),
            _ => {
                break is_cast(base_of(0))
                    || matches!(rule.pattern[base_of(0)].test, Test::Constant | Test::Literal(_));
            }
        }
    };
    (!is_kept)
        .then(|| rule.term_spans[term].error("gives a pointer with another provenance than the one that it matches"))
}
