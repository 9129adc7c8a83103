//! The rules that saturation uses, each in one direction.
//!
//! A rule's pattern and its result are both turned into a list of *slots*, so that either can be matched and either built.
//! The first slots are the nodes of the pattern, and the rest are the terms of the result.

use super::group::Group;
use crate::{Graph, RuleSet};
use cranelift_entity::EntitySet;
use egg::Id;
use rulec_dsl::{Clause, Evaluator, Expression, Opcode, Role, Rule, RuleId, Term, Test, Type, Value};
use smallvec::SmallVec;
use std::sync::OnceLock;

#[derive(Clone)]
pub(super) enum Slot {
    /// Any class.
    Variable,
    /// Any constant, which the rule's clauses then test or compute.
    Constant,
    Literal(Value),
    /// The class of an earlier slot.
    Alias(usize),
    Operation {
        opcode: Opcode,
        flags: u16,
        operands: SmallVec<[usize; 4]>,
    },
}

pub(super) struct Law {
    pub rule: RuleId,
    pub slots: Vec<Slot>,
    /// The roots of the side that is matched, and of the side that is built.
    pub from: usize,
    pub to: usize,
    /// It builds fewer operations than it matches, so it cannot go on for ever.
    pub shrinks: bool,
    is_strict: bool,
    is_exact: bool,
}

pub(crate) struct Laws {
    all: Vec<Law>,
    /// Some equality has an operation that no strict group takes at every value.
    pub(super) has_exact: bool,
    /// The operations that, without flags, give no poison of their own.
    total: EntitySet<Opcode>,
}

impl RuleSet {
    pub(super) fn laws(&self) -> &Laws {
        OnceLock::get_or_init(&self.laws, || Laws::new(self))
    }
}

impl Laws {
    fn new(rules: &RuleSet) -> Laws {
        let (library, mut all, mut total) = (&rules.library, Vec::new(), EntitySet::new());
        for (opcode, operation) in
            library.operations.iter().filter(|(opcode, _)| Group::Strict.may_hold(rules, *opcode))
        {
            // What holds at one choice of types is taken to hold at all, since only general operations are asked about.
            let typed = |width: u32, declared| match declared {
                rulec_dsl::Declared::Generic(index) if operation.generics[index] == Some(rulec_dsl::Kind::Int) => {
                    Some(Type::int(width << index))
                }
                rulec_dsl::Declared::Fixed(ty) => Some(ty),
                _ => None,
            };
            let operands = operation
                .operands
                .iter()
                .map(|operand| Some((typed(16, operand.ty)?, None)))
                .collect::<Option<Vec<_>>>();
            let is_total = |(ty, operands): (Type, Vec<_>)| {
                Evaluator::default().never_poisons(library, (opcode, 0, ty), &operands)
            };
            total.extend(typed(16, operation.result).zip(operands).is_some_and(is_total).then_some(opcode));
        }
        for (id, rule) in library.rules.iter().filter(|(_, rule)| rule.is_rewrite() && library.meets(rule.requires)) {
            let is_in = |group: Group| {
                rule.matched_operations().chain(rule.built_operations()).all(|opcode| group.may_hold(rules, opcode))
            };
            let is_poison_flag =
                |opcode: Opcode, flags: u16| flags != 0 && flags & !library.operations[opcode].permissions() != 0;
            let slots = slots(rule);
            let has_poison_flags = |slots: &[Slot]| {
                slots.iter().any(
                    |slot| matches!(slot, Slot::Operation { opcode, flags, .. } if is_poison_flag(*opcode, *flags)),
                )
            };
            if !is_in(Group::Exact) || has_poison_flags(&slots[..rule.pattern.len()]) {
                continue;
            }
            let (is_strict, is_exact) =
                (is_in(Group::Strict), rule.role == Role::Equality && !has_poison_flags(&slots));
            let (matched, built, result) =
                (rule.matched_operations().count(), rule.built_operations().count(), rule.pattern.len() + rule.result);
            let law =
                |from, to, shrinks| Law { rule: id, slots: slots.clone(), from, to, shrinks, is_strict, is_exact };
            // A refinement that is no smaller only puts a term in the form that other passes like.
            // Without a target, the layer after the general one is the mid-end's own.
            let last_general_layer = if library.machine.classes.is_empty() { 1 } else { 0 };
            let is_wanted =
                built < matched || rule.early || rule.layer > last_general_layer || rule.role == Role::Equality;
            if is_exact || is_strict && is_wanted {
                all.push(law(0, result, built < matched));
            }
            if is_exact && is_reversible(rule, &slots) {
                all.push(law(result, 0, matched < built));
            }
        }
        let is_beyond_strict = |law: &Law| {
            law.slots.iter().any(|slot| matches!(slot, Slot::Operation { opcode, .. } if !total.contains(*opcode)))
        };
        Laws { has_exact: all.iter().any(|law| law.is_exact && is_beyond_strict(law)), all, total }
    }

    pub(super) fn is_total(&self, opcode: Opcode) -> bool {
        self.total.contains(opcode)
    }

    pub(super) fn of(&self, group: Group, graph: &Graph, root: Id) -> Vec<&Law> {
        let suits = |law: &&Law| if group == Group::Strict { law.is_strict } else { law.is_exact };
        self.all.iter().filter(suits).filter(|law| !graph.withholds(law.rule, root)).collect()
    }
}

fn slots(rule: &Rule) -> Vec<Slot> {
    let nodes = rule.pattern.iter().map(|node| match &node.test {
        Test::Any => Slot::Variable,
        Test::Same(earlier) => Slot::Alias(*earlier),
        Test::Constant => Slot::Constant,
        Test::Literal(value) => Slot::Literal(value.clone()),
        Test::Operation { opcode, flags, operands } => {
            Slot::Operation { opcode: *opcode, flags: *flags, operands: operands.clone() }
        }
    });
    let source = |local: usize| {
        rule.clauses.iter().find_map(|clause| match clause {
            Clause::Bind(own, value) | Clause::BindTyped(own, value, _) if *own == local => Some(value),
            _ => None,
        })
    };
    let terms = rule.terms.iter().map(|term| match term {
        Term::Matched(node) => Slot::Alias(*node),
        Term::Constant { local, ty } => match source(*local) {
            Some(&Expression::Matched(node)) if rule.pattern[node].ty == *ty => Slot::Alias(node),
            _ => Slot::Constant,
        },
        Term::Operation { opcode, flags, operands, .. } => Slot::Operation {
            opcode: *opcode,
            flags: flags.iter().filter(|(_, condition)| condition.is_none()).fold(0, |all, (bits, _)| all | bits),
            operands: operands.iter().map(|operand| rule.pattern.len() + operand).collect(),
        },
        _ => Slot::Variable,
    });
    nodes.chain(terms).collect()
}

/// Whether the result is an operation that binds all that the pattern needs, and has the same permissions.
fn is_reversible(rule: &Rule, slots: &[Slot]) -> bool {
    let (nodes, terms) = slots.split_at(rule.pattern.len());
    let is_bound = |node: usize| terms.iter().any(|term| matches!(term, Slot::Alias(own) if *own == node));
    let mut flags =
        slots.iter().filter_map(|slot| if let Slot::Operation { flags, .. } = slot { Some(*flags) } else { None });
    let (first, mut asks_of_operation) = (flags.next(), false);
    rule.visit(|part| asks_of_operation |= matches!(part, Expression::Flagged(..)));
    matches!(terms[rule.result], Slot::Operation { .. })
        && nodes
            .iter()
            .enumerate()
            .all(|(node, slot)| matches!(slot, Slot::Variable | Slot::Constant) == is_bound(node))
        && flags.all(|other| Some(other) == first)
        && !asks_of_operation
}
