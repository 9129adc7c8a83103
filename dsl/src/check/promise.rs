//! Finds two faults that a proof about bits cannot see: a fast-math flag that the result has and the pattern lacks, and a
//! pointer with another provenance.

use crate::{Clause, Declared, Diagnostic, Expression, Library, Opcode, Rule, Term, Test};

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
    if !rule.is_rewrite() {
        return None;
    }
    let [step, cast, address] = ["ptradd", "inttoptr", "ptrtoint"].map(|name| library.opcode(name));
    // Any other rule also serves in selection, where pointers are integers.
    if !rule.matched_operations().any(|opcode| [step, cast, address].contains(&Some(opcode))) {
        return None;
    }
    let pointers = Pointers { rule, step, cast, sum: library.opcode("add"), choice: library.opcode("select") };
    let root = rule.matched_operations().next();
    if (root == step || root == cast) && !pointers.derives(rule.result, &pointers.bases(0)) {
        return Some(
            rule.term_spans[rule.result].error("gives a pointer with another provenance than the one that it matches"),
        );
    }
    let address_of = |opcode: Opcode, operands: &[usize]| {
        let (operation, address) = (&library.operations[opcode], Declared::Fixed(library.machine.address()));
        let position =
            operation.operands.iter().position(|own| operation.uses_memory && !own.constant && own.ty == address);
        position.map(|position| operands[position])
    };
    let accessed = rule.pattern.iter().filter_map(|node| match &node.test {
        Test::Operation { opcode, operands, .. } => address_of(*opcode, operands),
        _ => None,
    });
    let bases: Vec<Base> = accessed.flat_map(|node| pointers.bases(node)).collect();
    rule.terms.iter().find_map(|term| {
        let Term::Operation { opcode, operands, .. } = term else { return None };
        let stray = address_of(*opcode, operands).filter(|address| !pointers.derives(*address, &bases))?;
        Some(
            rule.term_spans[stray]
                .error("accesses memory through a pointer with another provenance than those that it matches"),
        )
    })
}

/// What a pointer takes its provenance from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Node(usize),
    Integer,
}

/// A rule, and the operations that hand on or make a provenance.
struct Pointers<'a> {
    rule: &'a Rule,
    step: Option<Opcode>,
    cast: Option<Opcode>,
    sum: Option<Opcode>,
    choice: Option<Opcode>,
}

impl Pointers<'_> {
    /// The operands of an operation that its provenance may come from.
    fn sources<'o>(&self, opcode: Opcode, operands: &'o [usize]) -> &'o [usize] {
        match Some(opcode) {
            own if own == self.step => &operands[..1],
            own if own == self.sum => operands,
            own if own == self.choice => &operands[1..],
            _ => &[],
        }
    }

    /// All that a node of the pattern may take its provenance from.
    fn bases(&self, node: usize) -> Vec<Base> {
        let node = self.rule.original(node);
        match &self.rule.pattern[node].test {
            Test::Operation { opcode, .. } if Some(*opcode) == self.cast => vec![Base::Integer],
            Test::Operation { opcode, operands, .. } if let sources @ [_, ..] = self.sources(*opcode, operands) => {
                sources.iter().flat_map(|source| self.bases(*source)).collect()
            }
            Test::Constant | Test::Literal(_) => vec![Base::Integer],
            _ => vec![Base::Node(node)],
        }
    }

    /// Whether a term of the result may take its provenance from one of some bases. The engine decides for each match.
    fn derives(&self, term: usize, bases: &[Base]) -> bool {
        match &self.rule.terms[term] {
            Term::Matched(node) => self.bases(*node).iter().any(|base| bases.contains(base)),
            Term::Operation { opcode, operands, .. } if Some(*opcode) != self.cast => {
                self.sources(*opcode, operands).iter().any(|source| self.derives(*source, bases))
            }
            _ => bases.contains(&Base::Integer),
        }
    }
}
