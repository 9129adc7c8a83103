//! Checked rules: a flat pattern, the clauses that guard it, and a result in topological order.

use crate::{Diagnostic, VariantId};
use crate::{Expression, Form, InstructionId, Kind, Library, Opcode, Operand, PropertyId, Slot, Span, Type, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The most nodes that a pattern may have.
pub const MAX_PATTERN: usize = 32;
/// The most instructions that a window rule joins.
pub const MAX_WINDOW: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    /// With its namespace: `core::add[i32]`.
    pub name: String,
    /// The position of its namespace. Of two rules that are as good, the later namespace's wins.
    pub layer: usize,
    pub role: Role,
    /// It is tried only on IR as that is written, and not on what legalisation makes of it.
    pub early: bool,
    /// In preorder, so the root is first.
    pub pattern: Vec<PatternNode>,
    /// The written clauses, then those that compute the result's constants and check its instructions' guards.
    pub clauses: Vec<Clause>,
    /// The position of each clause that can refuse a match, and the text that it comes from.
    pub guards: Vec<(usize, Span)>,
    pub locals: usize,
    /// Each term refers only to earlier ones. Effects happen in this order.
    pub terms: Vec<Term>,
    /// Where each term is written.
    pub term_spans: Vec<Span>,
    /// The term that gives the rule's value.
    pub result: usize,
    /// Its own, and that of all that its result uses.
    pub requires: crate::Requirement,
    /// The reason after `unproved`, which lets the rule be used where the search for a proof does not finish.
    pub excuse: Option<String>,
    /// Why its instructions cannot be emitted as written. Its file loads all the same, but the rule cannot be used.
    pub defect: Option<Diagnostic>,
    pub span: Span,
}

impl Rule {
    /// Whether a user means this rule by a name. The namespace may be left out, and so may the rows of its families.
    pub fn is_named(&self, name: &str) -> bool {
        let is_start =
            |full: &str| full.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['));
        is_start(&self.name) || is_start(self.own_name())
    }

    /// What is wrong with the rule whatever its types and values are, as the end of a sentence about it.
    pub fn mistake(&self, library: &Library) -> Option<Diagnostic> {
        let gives_permission = |node: &PatternNode| matches!(node.test, Test::Operation { opcode, flags, .. } if flags & library.operations[opcode].permissions() != 0);
        let licensed = crate::Requirement { assumed: self.requires.assumed & !self.requires.granted, ..self.requires };
        match library.assumed(licensed).next() {
            Some(assumption) if !self.pattern.iter().any(gives_permission) => Some(self.span.error(format!(
                "assumes `{0}`, but no flag in its pattern gives permission; `requires {0}` leaves that to `--assume`",
                assumption.name
            ))),
            _ => self.defect.clone(),
        }
    }

    /// The operations of its pattern.
    pub fn matched_operations(&self) -> impl Iterator<Item = Opcode> {
        self.pattern
            .iter()
            .filter_map(|node| if let Test::Operation { opcode, .. } = node.test { Some(opcode) } else { None })
    }

    /// Whether its pattern has an atomic operation.
    pub fn is_atomic(&self, library: &Library) -> bool {
        self.matched_operations().any(|opcode| library.operations[opcode].indivisible)
    }

    /// The properties that it states or reads, each with the node of its pattern that they are about.
    pub fn properties(&self) -> impl Iterator<Item = (PropertyId, usize)> {
        let mut found = Vec::from_iter(if let Role::Fact(property) = self.role { Some((property, 0)) } else { None });
        self.visit(|part| {
            if let Expression::Known(property, node) = *part {
                found.push((property, node));
            }
        });
        found.into_iter()
    }

    /// Calls a function with every expression of its clauses.
    pub fn visit(&self, mut visitor: impl FnMut(&Expression)) {
        for Clause::Require(value) | Clause::Bind(_, value) | Clause::BindTyped(_, value, _) in &self.clauses {
            value.visit(&mut visitor);
        }
    }

    /// Whether it rewrites IR terms to IR terms wherever that pays.
    pub fn is_rewrite(&self) -> bool {
        matches!(self.role, Role::Refinement | Role::Equality)
    }

    /// Whether it can be used only where it is known what happens between the operations of its pattern: on IR as written.
    pub fn needs_written_ir(&self, library: &Library) -> bool {
        let ordering = |opcode: Opcode| library.operations[opcode].ordering;
        let root = self.matched_operations().next().map(ordering);
        self.early
            || self.is_rewrite()
                && (self.matched_operations().skip(1).any(|inner| ordering(inner) > crate::Ordering::Trapping)
                    || self.built_operations().map(ordering).max() > root)
    }

    /// The first node of its pattern that matches the same value as a node.
    pub fn original(&self, node: usize) -> usize {
        if let Test::Same(earlier) = self.pattern[node].test { earlier } else { node }
    }

    /// Whether its result uses the value that a node matched.
    pub fn reuses(&self, node: usize) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Matched(kept) if *kept == node))
    }

    /// A bit for each operation below the root of its pattern that the result uses again, or that such a one is computed from.
    pub fn reused_operations(&self) -> u32 {
        let reused =
            self.terms.iter().filter_map(|term| if let Term::Matched(node) = term { Some(*node) } else { None });
        reused.filter(|node| *node > 0).fold(0, |all, node| all | self.operations_from(node))
    }

    /// A bit for a node, if it is an operation, and for each operation that it is computed from.
    pub fn operations_from(&self, node: usize) -> u32 {
        let node = self.original(node);
        let Test::Operation { operands, .. } = &self.pattern[node].test else { return 0 };
        operands.iter().fold(1 << node, |all, operand| all | self.operations_from(*operand))
    }

    /// Whether its proof takes the [reused operations](Rule::reused_operations) to have no
    /// [tacit flag](crate::Operation::tacit_flags), so that its result gets a copy of one that has. These are the rules that
    /// name no such flag: an author who does not think of `nsz` gets no counterexample that needs it.
    pub fn is_flagless(&self, library: &Library) -> bool {
        let is_tacit = |node: usize, named: u16| {
            matches!(self.pattern[node].test, Test::Operation { opcode, .. }
                if named != 0 && named & library.operations[opcode].tacit_flags() != 0)
        };
        let mut nodes = self.pattern.iter().enumerate();
        let mut names_one =
            nodes.any(|(index, node)| matches!(node.test, Test::Operation { flags, .. } if is_tacit(index, flags)));
        self.visit(|part| names_one |= matches!(*part, Expression::Flagged(node, flags) if is_tacit(node, flags)));
        !names_one
    }

    /// A node, and each that it takes its provenance from through `ptradd`.
    pub fn pointer_chain(&self, library: &Library, node: usize) -> Vec<usize> {
        let step = library.opcode("ptradd");
        let base = |node: &usize| match &self.pattern[*node].test {
            Test::Operation { opcode, operands, .. } if Some(*opcode) == step => Some(self.original(operands[0])),
            _ => None,
        };
        std::iter::successors(Some(node), base).collect()
    }

    /// The IR operations of its result.
    pub fn built_operations(&self) -> impl Iterator<Item = Opcode> {
        self.terms
            .iter()
            .filter_map(|term| if let Term::Operation { opcode, .. } = term { Some(*opcode) } else { None })
    }

    /// How the operation above a node of its pattern declares that node.
    pub fn declaration(&self, library: &Library, node: usize) -> Option<Operand> {
        let Test::Operation { opcode, operands, .. } = &self.pattern[self.pattern[node].parent?].test else {
            return None;
        };
        Some(library.operations[*opcode].operands[operands.iter().position(|operand| *operand == node)?])
    }

    /// Whether it is a window of one instruction, in which any others are nested.
    pub fn folds(&self) -> bool {
        matches!(self.role, Role::Window(members) if members.len() == 1)
    }

    /// Whether its result is an instruction with a list of registers.
    pub fn has_list(&self, library: &Library) -> bool {
        matches!(self.terms[self.result], Term::Instruction { instruction, .. } if !library.instructions[instruction].lists.is_empty())
    }

    /// Its name without the namespace.
    pub fn own_name(&self) -> &str {
        self.name.rsplit_once("::").map_or(&self.name, |(_, own)| own)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// `=>` between IR terms: the result is at least as defined as the pattern.
    #[default]
    Refinement,
    /// `=` between IR terms.
    Equality,
    /// A refinement that is used only for what the target cannot lower.
    Expansion,
    Lowering(Form),
    /// The result is a constant: a mask that holds for the pattern's value, unless that is poison.
    Fact(PropertyId),
    /// The instructions of these terms can be replaced by that of the result. The pattern only lists variables.
    Window(Members),
}

/// The terms of a window's instructions, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Members {
    terms: [usize; MAX_WINDOW],
    count: usize,
}

impl Members {
    pub(crate) fn new(terms: &[usize]) -> Members {
        Members { terms: std::array::from_fn(|index| terms.get(index).copied().unwrap_or(0)), count: terms.len() }
    }

    /// The first term of the window's result.
    pub fn end(&self) -> usize {
        self.terms[self.count - 1] + 1
    }
}

impl std::ops::Deref for Members {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.terms[..self.count]
    }
}

/// Where a part of a type comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Fixed(Type),
    /// The type of a node of the pattern.
    Node(usize),
    /// A type computed by a `where` clause.
    Local(usize),
}

/// A type, as the lane type of one origin and the number of lanes of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeTerm {
    pub element: Origin,
    pub lanes: Origin,
}

impl TypeTerm {
    #[inline]
    pub fn resolve(self, node_type: impl Fn(usize) -> Type, locals: &[Value]) -> Type {
        let of = |origin| match origin {
            Origin::Fixed(ty) => ty,
            Origin::Node(node) => node_type(node),
            Origin::Local(local) => match locals[local] {
                Value::Type(ty) => ty,
                _ => Type::VOID,
            },
        };
        Type { lanes: of(self.lanes).lanes, ..of(self.element) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PatternNode {
    pub test: Test,
    /// Refers to this node itself where the pattern leaves the type free.
    pub ty: TypeTerm,
    pub kind: Option<Kind>,
    pub parent: Option<usize>,
    /// The variable that names this node.
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Test {
    Any,
    /// The same value as an earlier node.
    Same(usize),
    Constant,
    /// A constant that equals this number or atom.
    Literal(Value),
    /// The operation, with at least these flags.
    Operation {
        opcode: Opcode,
        flags: u16,
        operands: SmallVec<[usize; 4]>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Clause {
    Require(Expression),
    Bind(usize, Expression),
    /// Binds a constant of a type: a number takes its width, and bits must have it already.
    BindTyped(usize, Expression, TypeTerm),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Term {
    /// The IR value that a node of the pattern matched.
    Matched(usize),
    /// An IR constant, taken from a local. In a vector it fills every lane.
    Constant {
        local: usize,
        ty: TypeTerm,
    },
    /// An IR operation. Each flag has a bit, and may depend on a local.
    Operation {
        opcode: Opcode,
        flags: Vec<(u16, Option<usize>)>,
        ty: TypeTerm,
        operands: SmallVec<[usize; 4]>,
    },
    /// An IR value as the machine holds it in a form.
    Held {
        value: usize,
        form: Form,
    },
    /// A constant input of an instruction or variant.
    Immediate {
        local: usize,
        slot: Slot,
    },
    Variant {
        variant: VariantId,
        inputs: SmallVec<[usize; 4]>,
    },
    /// Its value is its only result. Under a predicate, that result is `otherwise` when the condition is false.
    Instruction {
        instruction: InstructionId,
        inputs: SmallVec<[usize; 4]>,
        predicate: Option<Predicate>,
    },
    /// One result of an instruction, or one register of a shared representation.
    Part {
        of: usize,
        index: usize,
    },
    /// The opposite of a condition.
    Inverse(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Predicate {
    pub condition: usize,
    pub otherwise: usize,
}
