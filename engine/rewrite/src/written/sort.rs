//! Keeps a rule's result within what LLVM IR can express.
//!
//! To a rule, a pointer is an integer and an aggregate a vector. The graph knows better: each class has a sort, and a match
//! is used only if its result would be well typed in IR, and keeps the
//! [provenance](super::provenance) of each pointer.

use crate::matcher::Match;
use crate::trace::Refusal;
use crate::{Graph, Node, RuleSet, Spelling};
use egg::Id;
use rulec_dsl::{AccessKind, Declared, Evaluator, Opcode, Rule, Term, Test, Type, Value};
use rulec_ir::{CastOperator, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// An integer, a float, or a vector of them.
    Number,
    Pointer,
    /// Any other value, or an arm of a `select` that is not lanewise. Rules can only move it.
    Token,
}

impl Graph<'_> {
    pub fn sort(&self, id: Id) -> Sort {
        self.class(id).sort
    }

    pub(crate) fn sort_of(&self, node: &Node) -> Sort {
        match self.rules.dictionary.spelling(node.opcode) {
            Some(Spelling::Address | Spelling::Instruction(Kind::Cast(CastOperator::IntToPtr))) => Sort::Pointer,
            Some(Spelling::ExtractValue | Spelling::InsertValue) => Sort::Token,
            // A null pointer is a constant, and so a number.
            Some(Spelling::Instruction(Kind::Select)) => match self.sort(node.operands()[1]) {
                Sort::Number => self.sort(node.operands()[2]),
                sort => sort,
            },
            _ => Sort::Number,
        }
    }

    /// The constant for the index of a `get_lane` or a `set_lane`.
    pub(crate) fn lane_index(&mut self, index: u16) -> Id {
        self.number(Type::int(32), index.into())
    }

    /// A node as the IR would be read: a constant index makes it `get_lane` or `set_lane`, and a sum with a pointer is a `ptradd`.
    pub(crate) fn as_written(&mut self, node: Node) -> Node {
        if let Some(opcode) = self.rules.dictionary.at_constant_index(node.opcode)
            && let [others @ .., index] = node.operands()
            && let Some(index) = self.value(*index).and_then(|index| index.bits()?.to_u64()?.try_into().ok())
        {
            return Node::new(opcode, node.ty, &[others, &[self.lane_index(index)]].concat());
        }
        let named = &self.rules.dictionary.named;
        let (Some(step), &[first, second], true) = (named.ptradd, node.operands(), Some(node.opcode) == named.add)
        else {
            return node;
        };
        match [first, second].map(|operand| self.sort(operand)) {
            [Sort::Pointer, _] => Node::new(step, node.ty, &[first, second]),
            [_, Sort::Pointer] => Node::new(step, node.ty, &[second, first]),
            _ => node,
        }
    }

    pub(super) fn inexpressible(&self, rule: &Rule, found: &Match) -> Option<Refusal> {
        let (result, root) = (Outcome { graph: self, rule, found }, found.classes[0]);
        let accesses = || {
            rule.terms.iter().enumerate().filter_map(|(index, term)| match term {
                Term::Operation { opcode, operands, .. } => {
                    Some((index, operands[self.rules.address_operand(*opcode)?]))
                }
                _ => None,
            })
        };
        if !result.fits(rule.result, self.sort(root), true)
            || !accesses().all(|(access, _)| result.fits(access, Sort::Number, true))
        {
            return Some(Refusal::Because("LLVM IR cannot express its result for these operands"));
        }
        if !result.keeps_provenance(accesses().map(|(_, address)| address)) {
            return Some(Refusal::Because(
                "a pointer of its result could have another provenance, although its address is the same",
            ));
        }
        // An atomic root is changed in its place, so that it keeps its ordering.
        let is_alone = || {
            accesses().map(|(access, _)| access).eq([rule.result])
                && (self.ty(root) == Type::VOID || result.ty(rule.result).lanes == 1)
        };
        if self.node(root).access == AccessKind::Atomic && !is_alone() {
            return Some(Refusal::Because(AccessKind::Atomic.objection()));
        }
        // The proof of a rule whose only load is its root takes memory to hold no poison, which is right for a whole scalar.
        let reads_lanes = self.rules.address_operand(self.node(root).opcode).is_some() && self.ty(root).lanes > 1;
        (reads_lanes && !rule.needs_written_ir(&self.rules.library)).then_some(Refusal::Because(
            "it loads a vector, whose lanes may be poison one by one; make the rule `early`",
        ))
    }
}

impl RuleSet {
    /// The sort that a node of a pattern must have on IR as it is written, unless that is a number.
    pub fn sort_in_pattern(&self, rule: &Rule, node: usize) -> Option<Sort> {
        let parent = rule.pattern[node].parent?;
        let Test::Operation { opcode, operands, .. } = &rule.pattern[parent].test else { return None };
        let position = operands.iter().position(|operand| *operand == node)?;
        match self.dictionary.spelling(*opcode)? {
            Spelling::Address | Spelling::Instruction(Kind::Cast(CastOperator::PtrToInt)) => {
                (position == 0).then_some(Sort::Pointer)
            }
            Spelling::ExtractValue | Spelling::InsertValue => Some(Sort::Token),
            Spelling::Instruction(Kind::Select) if position > 0 => self.sort_in_pattern(rule, parent),
            _ if Some(*opcode) == self.dictionary.named.add && position == 0 => self.sort_in_pattern(rule, parent),
            _ => (self.address_operand(*opcode) == Some(position)).then_some(Sort::Pointer),
        }
    }

    /// The operand of an operation that is the address of its access.
    pub(super) fn address_operand(&self, opcode: Opcode) -> Option<usize> {
        let (operation, address) = (&self.library.operations[opcode], Declared::Fixed(self.library.machine.address()));
        operation.operands.iter().position(|own| operation.uses_memory && !own.constant && own.ty == address)
    }
}

/// The result of a match, before it is built.
pub(super) struct Outcome<'a, 'r> {
    pub graph: &'a Graph<'r>,
    pub rule: &'a Rule,
    pub found: &'a Match,
}

impl Outcome<'_, '_> {
    fn ty(&self, term: usize) -> Type {
        self.graph.term_type(self.found, &self.rule.terms[term])
    }

    /// Whether a term can be a value of some sort. A token that is built needs a type that its user tells.
    pub fn fits(&self, term: usize, wanted: Sort, is_typed: bool) -> bool {
        let graph = self.graph;
        let fits_constant = |value: &Value| {
            wanted == Sort::Number || wanted == Sort::Pointer && value.bits().is_some_and(|bits| bits.is_zero())
        };
        match &self.rule.terms[term] {
            Term::Matched(node) => match (self.found.classes[*node], graph.value(self.found.classes[*node])) {
                (_, Some(value)) => fits_constant(value),
                (class, None) if Some(graph.node(class).opcode) == graph.rules.dictionary.named.undefined => is_typed,
                (class, None) => graph.sort(class) == wanted,
            },
            Term::Constant { local, .. } => fits_constant(&self.found.locals[*local]),
            Term::Operation { opcode, operands, .. } => {
                (is_typed || wanted != Sort::Token)
                    && self.exists(term, *opcode, operands)
                    && self.operands_fit(*opcode, operands, wanted)
            }
            _ => false,
        }
    }

    fn operands_fit(&self, opcode: Opcode, operands: &[usize], wanted: Sort) -> bool {
        use Sort::{Number, Pointer, Token};
        let dictionary = &self.graph.rules.dictionary;
        let are = |sorts: &[Sort]| operands.iter().zip(sorts).all(|(operand, sort)| self.fits(*operand, *sort, true));
        match (dictionary.spelling(opcode), wanted) {
            (Some(Spelling::Poison), _) => true,
            (Some(Spelling::Address), Pointer) => are(&[Pointer, Number]),
            (Some(Spelling::Instruction(Kind::Cast(CastOperator::IntToPtr))), _) => wanted == Pointer && are(&[Number]),
            (_, Pointer) if Some(opcode) == dictionary.named.add => {
                let is_constant = |operand: &usize| self.fits(*operand, Number, true);
                !operands.iter().all(is_constant) && (are(&[Pointer, Number]) || are(&[Number, Pointer]))
            }
            (Some(Spelling::Instruction(Kind::Cast(CastOperator::PtrToInt))), Number) => are(&[Pointer]),
            (Some(Spelling::Comparison), Number) => are(&[Number; 3]) || are(&[Number, Pointer, Pointer]),
            (Some(Spelling::Instruction(Kind::Select)), Pointer | Token) => are(&[Number, wanted, wanted]),
            (Some(Spelling::ExtractValue), Token) => self.fits(operands[0], Token, false),
            (Some(Spelling::InsertValue), Token) => are(&[Token]) && self.fits(operands[1], Token, false),
            (Some(Spelling::Address | Spelling::ExtractValue | Spelling::InsertValue) | None, _)
            | (_, Pointer | Token) => false,
            (Some(_), Number) => {
                let address = self.graph.rules.address_operand(opcode);
                let sort = |position| if Some(position) == address { Pointer } else { Number };
                operands.iter().enumerate().all(|(position, operand)| self.fits(*operand, sort(position), true))
            }
        }
    }

    /// Whether LLVM IR has an operation at the types of a term.
    fn exists(&self, term: usize, opcode: Opcode, operands: &[usize]) -> bool {
        let (graph, ty) = (self.graph, self.ty(term));
        let types = || operands.iter().map(|operand| self.ty(*operand));
        let has_vectors = ty.lanes > 1 || types().any(|ty| ty.lanes > 1);
        let is_usual = match graph.rules.dictionary.spelling(opcode) {
            Some(Spelling::Instruction(Kind::ExtractElement)) => ty == self.ty(operands[0]).element(),
            Some(Spelling::Instruction(Kind::InsertElement)) => ty.element() == self.ty(operands[1]),
            Some(Spelling::Instruction(Kind::Cast(CastOperator::BitCast))) => !(graph.is_big_endian && has_vectors),
            Some(Spelling::Splat) => ty.element() == self.ty(operands[0]),
            Some(Spelling::Load) => ty.bits.is_multiple_of(8),
            Some(Spelling::Store) => self.ty(operands[0]).bits.is_multiple_of(8),
            _ => true,
        };
        // A scalar of a type that the operation lacks is a mistake of the rule, which is reported when it is built.
        is_usual
            && (!has_vectors
                || Evaluator::default().accepts(&graph.rules.library, opcode, ty, types()).unwrap_or(false))
    }
}
