//! Finds where a rule stops matching a term. It is a slow twin of the matcher that remembers its furthest failure.

use crate::matcher::GraphWorld;
use crate::pattern::{Check, Step};
use crate::{Graph, Node};
use egg::Id;
use rulec_dsl::{AccessKind, Bits, Clause, Evaluator, Expression, Rule, RuleId, Test, Type, Value};

/// The most ways that one pattern is tried on one term.
const MAX_STEPS: u32 = 4096;

/// A rule, tried on a term that has the operation of its root.
pub struct Attempt {
    pub rule: RuleId,
    /// The class of each node of the pattern, as far as the match got.
    pub classes: Vec<Id>,
    /// `None` if the rule matches.
    pub mismatch: Option<Mismatch>,
    /// If a guard is false, what the clauses up to it were told of properties, as in `range(x) = (0, 7)`.
    pub facts: Vec<String>,
}

/// Positions are those of the rule's pattern nodes and clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// Another operation, another constant or no constant, or not the value that its name had before.
    Shape(usize),
    Type(usize, Type),
    Flags(usize),
    /// A constant has lanes that differ, and the rule does not treat each lane alone.
    Lanes,
    Clause(usize),
    /// The root is an access of this kind, which the result would change.
    Access(AccessKind),
}

impl Mismatch {
    /// Greater for a match that got further.
    pub fn progress(self) -> (usize, usize) {
        match self {
            Mismatch::Shape(node) => (node, 0),
            Mismatch::Type(node, _) => (node, 1),
            Mismatch::Flags(node) => (node, 2),
            Mismatch::Lanes => (usize::MAX - 1, 0),
            Mismatch::Clause(clause) => (usize::MAX, clause),
            Mismatch::Access(_) => (usize::MAX, usize::MAX - 1),
        }
    }
}

impl Graph<'_> {
    pub(super) fn attempts(&self, id: RuleId) -> Vec<Attempt> {
        let rule = &self.rules.library.rules[id];
        if let rulec_dsl::Role::Window(_) = rule.role {
            return Vec::new();
        }
        let is_root = |class: &Id| match rule.pattern[0].test {
            Test::Operation { opcode, .. } => {
                let own = self.node(*class).opcode;
                own == opcode || self.policy.is_some() && self.rules.dictionary.at_constant_index(opcode) == Some(own)
            }
            Test::Constant | Test::Literal(_) => self.value(*class).is_some(),
            Test::Any | Test::Same(_) => self.ty(*class) != Type::VOID,
        };
        let checks = if self.rules.library.meets(rule.requires) { self.rules.steps(id) } else { &[] };
        let attempt = |root| {
            let mut probe =
                Probe { graph: self, rule, checks, classes: vec![root; rule.pattern.len()], steps: 0, best: None };
            match (probe.step(0), probe.best) {
                (false, Some((mismatch, classes))) => {
                    let facts = self.facts_asked(rule, &classes, mismatch);
                    Attempt { rule: id, classes, mismatch: Some(mismatch), facts }
                }
                _ => Attempt { rule: id, classes: probe.classes, mismatch: None, facts: Vec::new() },
            }
        };
        (0..self.class_count()).map(Id::from).filter(is_root).map(attempt).collect()
    }

    fn facts_asked(&self, rule: &Rule, classes: &[Id], mismatch: Mismatch) -> Vec<String> {
        let Mismatch::Clause(last) = mismatch else { return Vec::new() };
        let (evaluator, mut facts) = (&mut Evaluator::default(), Vec::new());
        let name = |node: usize| rule.pattern[node].name.as_deref().unwrap_or("_");
        Rule { clauses: rule.clauses[..=last].to_vec(), ..rule.clone() }.visit(|part| {
            let fact = match *part {
                Expression::Known(id, node) => {
                    let (property, fact) =
                        (&self.rules.library.properties[id], self.known(evaluator, id, classes[node], 1));
                    let Some(bits) = fact.bits() else { return };
                    format!("{}({}) = {}", property.name, name(node), describe_fact(bits, property.parts))
                }
                Expression::Defined(node) => {
                    format!("noundef({}) = {}", name(node), self.is_defined(evaluator, classes[node], 0))
                }
                _ => return,
            };
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        });
        facts
    }
}

/// A fact in hexadecimal, as a tuple if it has several parts.
fn describe_fact(fact: &Bits, parts: u32) -> String {
    let width = fact.width() / parts;
    let each: Vec<String> = (0..parts).map(|part| format!("{:#x}", fact.slice(part * width, width))).collect();
    if parts == 1 { each.concat() } else { format!("({})", each.join(", ")) }
}

struct Probe<'g, 'r> {
    graph: &'g Graph<'r>,
    rule: &'r Rule,
    /// Its compiled pattern, unless the rule is off.
    checks: &'r [Step],
    classes: Vec<Id>,
    steps: u32,
    best: Option<(Mismatch, Vec<Id>)>,
}

impl Probe<'_, '_> {
    fn fail(&mut self, mismatch: Mismatch) -> bool {
        if self.best.as_ref().is_none_or(|(best, _)| best.progress() < mismatch.progress()) {
            self.best = Some((mismatch, self.classes.clone()));
        }
        false
    }

    fn step(&mut self, index: usize) -> bool {
        let (graph, rule) = (self.graph, self.rule);
        let Some(pattern) = rule.pattern.get(index) else { return self.clauses() };
        let class = self.classes[index];
        let alternatives = graph.alternatives(class).iter().filter(|_| index > 0).map(|each| each.node);
        let nodes = [class].into_iter().chain(alternatives).map(|id| graph.node(id));
        let is_wanted = |node: &Node| match self.checks.get(index).map(|step| step.check) {
            Some(Check::Operation(operation)) => operation.admits(node.opcode, u16::MAX),
            _ => matches!(pattern.test, Test::Operation { opcode, .. } if opcode == node.opcode),
        };
        let fits = match &pattern.test {
            Test::Any => true,
            Test::Same(earlier) => self.classes[*earlier] == class,
            Test::Constant => graph.value(class).is_some(),
            Test::Literal(Value::Number(number)) => {
                let bits = graph.value(class).and_then(Value::bits);
                bits.is_some_and(|bits| *bits == Bits::from_signed(bits.width(), *number))
            }
            Test::Literal(value) => graph.value(class) == Some(value),
            Test::Operation { .. } => nodes.clone().any(is_wanted),
        };
        let (ty, wanted) = (graph.ty(class), pattern.ty.resolve(|node| graph.ty(self.classes[node]), &[]));
        self.steps += 1;
        if !fits || self.steps > MAX_STEPS {
            self.fail(Mismatch::Shape(index))
        } else if wanted != ty || pattern.kind.is_some_and(|kind| kind != ty.kind) {
            self.fail(Mismatch::Type(index, Type { kind: pattern.kind.unwrap_or(wanted.kind), ..wanted }))
        } else if let Test::Operation { flags, operands, .. } = &pattern.test {
            let wanted: Vec<&Node> = nodes.filter(|node| is_wanted(node)).collect();
            wanted.into_iter().any(|node| self.operation(index, node, *flags, operands))
        } else {
            self.step(index + 1)
        }
    }

    fn operation(&mut self, index: usize, node: &Node, flags: u16, operands: &[usize]) -> bool {
        if node.flags & flags != flags {
            return self.fail(Mismatch::Flags(index));
        }
        let compiled = self.checks.get(index).and_then(|step| match step.check {
            Check::Operation(operation) => Some(operation),
            _ => None,
        });
        (0..=usize::from(compiled.is_some_and(|own| own.exchange.is_some()))).any(|exchanges| {
            for (position, class) in node.operands().iter().enumerate() {
                self.classes[compiled.map_or(operands[position], |own| own.operand(position, exchanges == 1))] = *class;
            }
            self.step(index + 1)
        })
    }

    /// Runs ever more of the clauses, until one of them refuses.
    fn clauses(&mut self) -> bool {
        let mut rule = Rule { clauses: Default::default(), ..self.rule.clone() };
        let mut world = GraphWorld::new(self.graph, &self.classes, Default::default());
        let has_lanes = self.graph.binds_lanes(self.rule, &self.classes);
        if has_lanes && !self.rule.type_use(&self.graph.rules.library).is_lanewise {
            return self.fail(Mismatch::Lanes);
        }
        let refuses = |clause: &Clause| {
            rule.clauses.push(clause.clone());
            (0..if has_lanes { self.graph.ty(self.classes[0]).lanes } else { 1 }).any(|lane| {
                world.lane = lane.into();
                !matches!(Evaluator::default().admit(&self.graph.rules.library, &rule, &mut world), Ok(Some(_)))
            })
        };
        if let Some(clause) = self.rule.clauses.iter().position(refuses) {
            return self.fail(Mismatch::Clause(clause));
        }
        let (library, access) = (&self.graph.rules.library, self.graph.node(self.classes[0]).access);
        let locals = Evaluator::default().admit(library, &rule, &mut world).ok().flatten().unwrap_or_default();
        let is_spared = access == AccessKind::Plain || matches!(rule.role, rulec_dsl::Role::Fact(_));
        is_spared
            || Evaluator::default().kept(library, &rule, &locals, &mut world) >= access.needs()
            || self.fail(Mismatch::Access(access))
    }
}
