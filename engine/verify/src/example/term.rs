//! Builds an instance of a pattern as a function would: from values in registers, and with something that uses it.

use super::draw::{Choice, Drawer};
use crate::random::Random;
use rulec_dsl::{Evaluator, Form, Kind, Role, Rule, RuleId, Term, Test, Type, Value};
use rulec_rewrite::Id;
use rulec_rewrite::{Builder, Detached, Graph, Node, Usage};

/// How many choices are tried for a rule that is to use the term.
const USER_DRAWS: u32 = 40;
/// How many such rules may lie between the term and a register.
const MAX_USERS: usize = 4;
/// Operations whose results have known bits, or can be part of an operand, when their second operand is constant.
const SHAPES: [&str; 6] = ["and", "or", "shl", "lshr", "ashr", "add"];

const PREDICATES: [&str; 4] = ["eq", "ne", "ult", "slt"];

/// A class, and how a pattern would spell it before any rewriting.
type Built = (Id, String);

pub struct TermBuilder<'g, 'r> {
    builder: Detached<'g, 'r>,
    random: &'g mut Random,
    /// Variables may stand for constants and small terms.
    varied: bool,
    /// Inputs need not fit in registers.
    is_abstract: bool,
    /// Variables that have another user.
    shared: Vec<Id>,
}

impl<'g, 'r> TermBuilder<'g, 'r> {
    pub fn new(graph: &'g mut Graph<'r>, random: &'g mut Random, varied: bool, is_abstract: bool) -> Self {
        TermBuilder { builder: Detached::new(graph), random, varied, is_abstract, shared: Vec::new() }
    }

    /// Gives the early expansions their turn on a class.
    pub fn expand(&mut self, class: Id) {
        self.builder.rewrite_given(class, &[]);
    }

    /// Builds a rule's pattern, perhaps with a class in the place of one of its variables.
    pub fn pattern(&mut self, rule: RuleId, choice: &Choice, given: Option<(usize, Id)>) -> Option<Built> {
        let rule = &self.builder.graph.rules.library.rules[rule];
        let mut nodes = vec![None; rule.pattern.len()];
        if let Some((node, id)) = given {
            nodes[node] = Some((id, String::new()));
        }
        self.node(rule, choice, 0, &mut nodes)
    }

    fn node(&mut self, rule: &Rule, choice: &Choice, index: usize, nodes: &mut [Option<Built>]) -> Option<Built> {
        let (pattern, ty) = (&rule.pattern[index], choice.types[index]);
        let built = match &pattern.test {
            _ if let Some(given) = &nodes[index] => given.clone(),
            Test::Same(earlier) => nodes[*earlier].clone()?,
            Test::Constant | Test::Literal(_) => self.constant(ty, choice.values[index].clone()?),
            Test::Any
                if self.is_abstract
                    && let Some(sort) = self.builder.graph.rules.sort_in_pattern(rule, index) =>
            {
                (self.builder.graph.opaque_of_sort(ty, sort), pattern.name.clone().unwrap_or_else(|| "_".to_owned()))
            }
            Test::Any => self.variable(ty, pattern.name.as_deref().unwrap_or("_"))?,
            Test::Operation { opcode, flags, operands } => {
                let operands: Option<Vec<_>> =
                    operands.iter().map(|each| self.node(rule, choice, *each, nodes)).collect();
                let (ids, texts): (Vec<Id>, Vec<String>) = operands?.into_iter().unzip();
                let mut node = Node::new(*opcode, ty, &ids);
                node.flags = *flags;
                (self.builder.add(node), format!("{}({})", self.builder.graph.head(&node), texts.join(", ")))
            }
        };
        if self.varied && matches!(pattern.test, Test::Any) && self.random.one_in(4) {
            self.shared.push(built.0);
        }
        nodes[index] = Some(built.clone());
        Some(built)
    }

    fn constant(&mut self, ty: Type, value: Value) -> Built {
        let id = self.builder.graph.constant(ty, value);
        (id, self.builder.graph.describe(id, 0))
    }

    fn variable(&mut self, ty: Type, name: &str) -> Option<Built> {
        let value = self.random.value(ty.element(), &[]).into();
        match self.random.below(if self.varied { 8 } else { 1 }) {
            1 => Some(self.constant(ty, value)),
            2..=6 if ty == Type::BOOL => {
                let library = &self.builder.graph.rules.library;
                let (word, predicate) = (library.machine.word(), *self.random.pick(&PREDICATES)?);
                let operands = [
                    self.constant(Type::ATOM, Value::Atom(library.atom(predicate)?)).0,
                    self.input(word)?,
                    self.input(word)?,
                ];
                Some((self.builder.operation("icmp", ty, &operands)?, format!("icmp({predicate}, _, _)")))
            }
            2..=4 if ty.kind == Kind::Int => {
                let shape = self.random.pick(&SHAPES)?;
                let amount = self.random.below(ty.bits);
                let (right, text) = match shape.contains("sh") {
                    true => (self.builder.graph.number(ty, amount.into()), amount.to_string()),
                    false => self.constant(ty, value),
                };
                let left = self.input(ty)?;
                Some((self.builder.operation(shape, ty, &[left, right])?, format!("{shape}({name}, {text})")))
            }
            5 if ty.kind == Kind::Int && ty.bits > 1 => {
                let narrow = Type { bits: (ty.bits >> (1 + self.random.below(2))).max(1), ..ty };
                let (shape, operand) = (self.random.pick(&["zext", "sext"])?, self.input(narrow)?);
                Some((self.builder.operation(shape, ty, &[operand])?, format!("{shape}({name}: {narrow})")))
            }
            _ => Some((self.input(ty)?, name.to_owned())),
        }
    }

    fn input(&mut self, ty: Type) -> Option<Id> {
        if self.is_abstract { Some(self.builder.graph.opaque(ty)) } else { self.builder.input(ty) }
    }

    /// Uses a term in the way that gives a rule its chance. `None` if that takes no selection, or cannot be done.
    pub fn users(mut self, id: RuleId, mut root: Id) -> Option<Usage> {
        let rules = self.builder.graph.rules;
        match rules.library.rules[id].role {
            Role::Fact(property) => {
                self.builder.graph.known(&mut Evaluator::default(), property, root, 0);
                return None;
            }
            Role::Expansion => return None,
            _ if rules.library.machine.classes.is_empty()
                || rules.library.rules[id].needs_written_ir(&rules.library) =>
            {
                return None;
            }
            Role::Lowering(mut form) => {
                for _ in 0..MAX_USERS {
                    if rules.home(self.builder.graph.ty(root)) != Some(form) {
                        (root, form) = self.user(root, form)?;
                    }
                }
            }
            _ => {}
        }
        let (mut usage, mut results) = (Usage::default(), Vec::new());
        [root]
            .into_iter()
            .chain(std::mem::take(&mut self.shared))
            .try_for_each(|id| self.builder.open(id, &mut results))?;
        self.builder.placed.iter().for_each(|id| usage.define(self.builder.graph, *id));
        results.into_iter().for_each(|id| usage.require(id));
        Some(usage)
    }

    /// The pattern of some lowering that takes a class in a form, and the form that this lowering gives.
    fn user(&mut self, class: Id, form: Form) -> Option<(Id, Form)> {
        let (library, rules) = (&self.builder.graph.rules.library, self.builder.graph.rules);
        let mut users = Vec::new();
        for (id, rule) in library.rules.iter().filter(|(_, rule)| library.meets(rule.requires)) {
            for term in &rule.terms {
                if let (&Term::Held { value, form: held }, Role::Lowering(result)) = (term, rule.role)
                    && let Term::Matched(node) = rule.terms[value]
                    && held == form
                {
                    users.push((id, node, result));
                }
            }
        }
        let (rule, node, result) = *self.random.pick(&users)?;
        let mut drawer = Drawer::new(rules, rule, Some((node, self.builder.graph.ty(class))));
        let choice = (0..USER_DRAWS).find_map(|_| drawer.draw(self.random))?;
        self.varied = false;
        Some((self.pattern(rule, &choice, Some((node, class)))?.0, result))
    }
}
