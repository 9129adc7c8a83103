//! Matches a rule's pattern on the graph and runs its guards, which may ask for facts about what it matched.

use crate::index::Candidate;
use crate::memo::Question;
use crate::node::Leaf;
use crate::trace::Limit;
use crate::{Graph, Node};
use egg::Id;
use rulec_dsl::{Bits, EvaluationError, Evaluator, Locals, MAX_PATTERN, Primitive, PropertyId, Role, Rule, RuleId};
use rulec_dsl::{Term, Test, Type, Value, World};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// How many operations deep a fact is looked for.
const MAX_FACT_DEPTH: u32 = 8;
/// The most ways that one pattern is tried on one node.
const MAX_ATTEMPTS: u32 = 256;

/// A pattern that matched, with guards that hold.
pub(crate) struct Match {
    pub rule: RuleId,
    /// The class of each node of the pattern.
    pub classes: SmallVec<[Id; 8]>,
    pub locals: Locals,
    /// The match passed through no one-way alternative and ignored no poison flag.
    pub exact: bool,
}

/// The circumstances of a search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Search {
    /// Only what is sure to match later too: use counts may change, and ordered operations may not fold.
    pub certain: bool,
    fact_depth: u32,
}

impl Search {
    pub const CERTAIN: Search = Search { certain: true, fact_depth: 0 };
}

impl Graph<'_> {
    /// Calls `found` for every match of the candidates on a node, until it breaks.
    pub(crate) fn search<T>(
        &self,
        candidates: &[Candidate],
        root: Id,
        search: Search,
        mut found: impl FnMut(Match) -> ControlFlow<T>,
    ) -> Option<T> {
        if candidates.is_empty() {
            return None;
        }
        self.search_with(&mut self.evaluator.borrow_mut(), candidates, root, search, &mut found)
    }

    fn search_with<T>(
        &self,
        evaluator: &mut Evaluator,
        candidates: &[Candidate],
        root: Id,
        search: Search,
        found: &mut impl FnMut(Match) -> ControlFlow<T>,
    ) -> Option<T> {
        let node = self.node(root);
        let operands = node.operands().iter().fold(0, |all, operand| all | self.class(*operand).opcodes);
        let first = node.operands().iter().map(|operand| self.ty(*operand)).find(|ty| *ty != Type::ATOM);
        let elements = [node.ty.element(), first.unwrap_or(Type::VOID).element()];
        let fits = |candidate: &&Candidate| {
            candidate.operands & !operands == 0
                && candidate.elements.iter().zip(elements).all(|(fixed, own)| fixed.is_none_or(|ty| ty == own))
        };
        // Where any match will do, the smallest patterns are the likeliest, and they come last.
        let mut rest = candidates.iter();
        let next = || if search.certain { rest.rfind(fits) } else { rest.find(fits) };
        let mut possible = std::iter::from_fn(next).peekable();
        let id = possible.peek()?.rule;
        let rules = &self.rules.library.rules;
        let mut matcher =
            Matcher { graph: self, search, id, rule: &rules[id], classes: [root; MAX_PATTERN], attempts: 0 };
        possible.find_map(|candidate| {
            (matcher.id, matcher.rule, matcher.attempts) = (candidate.rule, &rules[candidate.rule], 0);
            self.timed(candidate.rule, || matcher.step(0, true, evaluator, found).break_value())
        })
    }

    /// The mask of a property. It holds for the class's own node unless that is poison, so it is never taken from an
    /// alternative's replacement or handed to one.
    pub fn known(&self, evaluator: &mut Evaluator, property: PropertyId, id: Id, fact_depth: u32) -> Value {
        if let Some(mask) = self.facts.borrow().get(&(id, property)) {
            return mask.clone();
        }
        let (node, rules) = (self.node(id), self.rules);
        let mut mask = Bits::new(node.ty.bits, 0);
        if node.is_leaf() && !node.is(Leaf::Constant) {
            return mask.into();
        }
        if fact_depth > MAX_FACT_DEPTH {
            self.note_limit(Limit::FactDepth);
            return mask.into();
        }
        let rooted = if node.is_leaf() { &rules.constants } else { &rules.operations[node.opcode] };
        let wanted = |candidate: &&Candidate| rules.library.rules[candidate.rule].role == Role::Fact(property);
        let candidates: SmallVec<[Candidate; 8]> = rooted.facts.iter().filter(wanted).copied().collect();
        self.search_with::<()>(evaluator, &candidates, id, Search { certain: false, fact_depth }, &mut |found| {
            let rule = &rules.library.rules[found.rule];
            if let Term::Constant { local, .. } = rule.terms[rule.result]
                && let Some(bits) = found.locals[local].bits().filter(|bits| !bits.is_zero())
            {
                self.note_fact(found.rule, id);
                mask = mask.binary(Primitive::Or, bits);
            }
            ControlFlow::Continue(())
        });
        self.facts.borrow_mut().insert((id, property), mask.clone().into());
        mask.into()
    }
}

struct Matcher<'g, 'r> {
    graph: &'g Graph<'r>,
    search: Search,
    id: RuleId,
    rule: &'r Rule,
    classes: [Id; MAX_PATTERN],
    attempts: u32,
}

impl Matcher<'_, '_> {
    /// Matches the pattern's nodes from `index` on. A node's class is set by its parent, which comes before it.
    fn step<T>(
        &mut self,
        index: usize,
        exact: bool,
        evaluator: &mut Evaluator,
        found: &mut impl FnMut(Match) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let (graph, rule) = (self.graph, self.rule);
        for (index, pattern) in rule.pattern.iter().enumerate().skip(index) {
            let class = self.classes[index];
            let own = graph.node(class);
            let fits = match &pattern.test {
                Test::Any => true,
                Test::Same(earlier) => self.classes[*earlier] == class,
                Test::Constant => own.is(Leaf::Constant),
                Test::Literal(Value::Number(number)) => graph
                    .value(class)
                    .and_then(Value::bits)
                    .is_some_and(|bits| *bits == Bits::from_signed(bits.width(), *number)),
                Test::Literal(value) => graph.value(class) == Some(value),
                Test::Operation { opcode, .. } => own.opcode == *opcode || !graph.class(class).alternatives.is_empty(),
            };
            if !fits
                || pattern.kind.is_some_and(|kind| kind != own.ty.kind)
                || pattern.ty.resolve(|node| graph.ty(self.classes[node]), &[]) != own.ty
            {
                return ControlFlow::Continue(());
            }
            if let Test::Operation { .. } = pattern.test {
                if index == 0 {
                    return self.operation(index, own, exact, evaluator, found);
                }
                if !(self.search.certain && graph.is_ordered(class)) {
                    self.operation(index, own, exact, evaluator, found)?;
                }
                // A fact about an alternative need not hold for the term itself.
                let usable = |equal| equal || !matches!(rule.role, Role::Fact(_));
                for alternative in
                    graph.class(class).alternatives.iter().filter(|alternative| usable(alternative.equal))
                {
                    self.operation(index, graph.node(alternative.node), exact && alternative.equal, evaluator, found)?;
                }
                return ControlFlow::Continue(());
            }
        }
        match self.admit(evaluator) {
            Ok(Some(locals)) if graph.note_match(self.id, self.classes[0]) => {
                let classes = SmallVec::from_slice(&self.classes[..rule.pattern.len()]);
                return found(Match { rule: self.id, classes, locals, exact });
            }
            Ok(_) => {}
            Err(error) => graph.report(self.classes[0], Some(rule.span), || {
                format!("rule `{}` fails on `{}`: {error}", rule.name, graph.describe(self.classes[0], 2))
            }),
        }
        ControlFlow::Continue(())
    }

    /// Runs the rule's clauses, unless their result is remembered.
    fn admit(&self, evaluator: &mut Evaluator) -> Result<Option<Locals>, EvaluationError> {
        let (graph, rule) = (self.graph, self.rule);
        if rule.clauses.is_empty() {
            return Ok(Some(Locals::new()));
        }
        let question = Question::new(graph, self.id, rule, &self.classes);
        if let Some(answer) = question.as_ref().and_then(|question| graph.memo.borrow().recall(question)) {
            return Ok(answer);
        }
        let mut world = GraphWorld::new(graph, &self.classes, self.search);
        let answer = evaluator.admit(&graph.rules.library, rule, &mut world)?;
        if let Some(question) = question.filter(|_| !world.looked_around) {
            graph.memo.borrow_mut().note(question, answer.clone());
        }
        Ok(answer)
    }

    fn operation<T>(
        &mut self,
        index: usize,
        node: &Node,
        exact: bool,
        evaluator: &mut Evaluator,
        found: &mut impl FnMut(Match) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Test::Operation { opcode, flags, operands } = &self.rule.pattern[index].test else {
            return ControlFlow::Continue(());
        };
        self.attempts += 1;
        if node.opcode != *opcode || node.flags & flags != *flags {
            return ControlFlow::Continue(());
        }
        if self.attempts > MAX_ATTEMPTS {
            self.graph.note_limit(Limit::MatchAttempts);
            return ControlFlow::Continue(());
        }
        let (exact, classes) = (exact && node.flags == *flags, node.operands());
        operands.iter().zip(classes).for_each(|(operand, class)| self.classes[*operand] = *class);
        self.step(index + 1, exact, evaluator, found)?;
        if self.graph.rules.library.operations[*opcode].commutative && classes[0] != classes[1] {
            (self.classes[operands[0]], self.classes[operands[1]]) = (classes[1], classes[0]);
            self.step(index + 1, exact, evaluator, found)?;
        }
        ControlFlow::Continue(())
    }
}

/// What the guards of a rule see of a match.
pub(crate) struct GraphWorld<'g, 'r> {
    graph: &'g Graph<'r>,
    classes: &'g [Id],
    search: Search,
    /// A guard has asked for more than the constants and types of the match.
    looked_around: bool,
}

impl<'g, 'r> GraphWorld<'g, 'r> {
    pub fn new(graph: &'g Graph<'r>, classes: &'g [Id], search: Search) -> Self {
        GraphWorld { graph, classes, search, looked_around: false }
    }
}

impl World for GraphWorld<'_, '_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        self.graph.value(self.classes[node]).cloned().ok_or_else(|| EvaluationError::new("this is not a constant"))
    }

    fn type_of(&self, node: usize) -> Type {
        self.graph.ty(self.classes[node])
    }

    fn known(
        &mut self,
        evaluator: &mut Evaluator,
        property: PropertyId,
        node: usize,
    ) -> Result<Value, EvaluationError> {
        self.looked_around = true;
        Ok(self.graph.known(evaluator, property, self.classes[node], self.search.fact_depth + 1))
    }

    fn single_use(&mut self, node: usize) -> bool {
        self.looked_around = true;
        !self.search.certain && self.graph.class(self.classes[node]).uses <= 1
    }
}
