//! Keeps each pointer of a result derived from the one that the pattern's was, which a proof about addresses does not show.
//!
//! It is so if both are stepped from one pointer. It is also so if the rule only *moves* pointers: it steps them, selects
//! among them and accesses memory through them, but never looks at one. Such a rule is proved for all addresses, and the
//! only way to have the pattern's address whatever they are is to start from the same pointer. So
//! `select(c, load(p), load(q)) => load(select(c, p, q))` is used, and `select(icmp(eq, p, q), p, q) => q` is not.

use super::Sort;
use super::sort::Outcome;
use crate::Graph;
use egg::Id;
use rulec_dsl::{Opcode, Term, Test};

/// How many `ptradd`s are followed to a pointer's base.
const MAX_STEPS: usize = 64;

/// What a pointer takes its provenance from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Pointer(Id),
    Integer,
    /// A new `select` of pointers with different bases.
    Either,
}

impl Graph<'_> {
    fn base(&self, mut pointer: Id) -> Base {
        let named = &self.rules.dictionary.named;
        for _ in 0..MAX_STEPS {
            match self.node(pointer) {
                node if Some(node.opcode) == named.ptradd => pointer = node.operands()[0],
                node if Some(node.opcode) == named.inttoptr || self.value(pointer).is_some() => return Base::Integer,
                _ => break,
            }
        }
        Base::Pointer(pointer)
    }

    /// Whether an operation turns the address of a pointer into a number, or the reverse.
    fn exposes_addresses(&self, opcode: Opcode, has_pointer: impl FnOnce() -> bool) -> bool {
        let named = &self.rules.dictionary.named;
        [named.ptrtoint, named.inttoptr].contains(&Some(opcode)) || Some(opcode) == named.icmp && has_pointer()
    }
}

impl Outcome<'_, '_> {
    /// `addresses` are the terms through which the result accesses memory.
    pub fn keeps_provenance(&self, mut addresses: impl Iterator<Item = usize>) -> bool {
        let (graph, classes) = (self.graph, &self.found.classes);
        let is_accessed = |base: Base| {
            self.rule.pattern.iter().any(|node| match &node.test {
                Test::Operation { opcode, operands, .. } => {
                    graph.rules.address_operand(*opcode).is_some_and(|own| graph.base(classes[operands[own]]) == base)
                }
                _ => false,
            })
        };
        let keeps_root =
            graph.sort(classes[0]) != Sort::Pointer || self.base(self.rule.result) == graph.base(classes[0]);
        keeps_root && addresses.all(|address| is_accessed(self.base(address))) || self.only_moves_pointers()
    }

    fn base(&self, term: usize) -> Base {
        let named = &self.graph.rules.dictionary.named;
        match &self.rule.terms[term] {
            Term::Matched(node) => self.graph.base(self.found.classes[*node]),
            Term::Operation { opcode, operands, .. } if Some(*opcode) == named.select => {
                let [first, second] = [1, 2].map(|arm| self.base(operands[arm]));
                if first == second { first } else { Base::Either }
            }
            Term::Operation { opcode, operands, .. } if Some(*opcode) != named.inttoptr => {
                let pointer = operands.iter().find(|operand| !self.fits(**operand, Sort::Number, true));
                pointer.map_or(Base::Integer, |pointer| self.base(*pointer))
            }
            _ => Base::Integer,
        }
    }

    fn only_moves_pointers(&self) -> bool {
        let (graph, rule) = (self.graph, self.rule);
        let is_pointer = |node: &usize| graph.sort(self.found.classes[*node]) == Sort::Pointer;
        let in_pattern = rule.pattern.iter().any(|node| match &node.test {
            Test::Operation { opcode, operands, .. } => {
                graph.exposes_addresses(*opcode, || operands.iter().any(is_pointer))
            }
            _ => false,
        });
        let in_result = rule.terms.iter().any(|term| match term {
            Term::Operation { opcode, operands, .. } => {
                graph.exposes_addresses(*opcode, || !operands.iter().all(|own| self.fits(*own, Sort::Number, true)))
            }
            _ => false,
        });
        !in_pattern && !in_result && !rule.properties().any(|(_, node)| is_pointer(&node))
    }
}
