//! Matches a rule's pattern on the graph and runs its guards, which may ask for facts about what it matched.

use crate::candidates::{Brief, Candidates, Outline};
use crate::compiled::Compiled;
use crate::memo::{Answer, Query, Question};
use crate::node::Leaf;
use crate::pattern::{Check, Operation};
use crate::sieve::Graded;
use crate::trace::{Limit, Refusal};
use crate::{Graph, Node};
use egg::Id;
use rulec_dsl::{AccessKind, Kept, Type, Value, World};
use rulec_dsl::{Bits, EvaluationError, Evaluator, Locals, MAX_PATTERN, PropertyId, Role, Rule, RuleId};
use smallvec::SmallVec;
use std::ops::ControlFlow;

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
    /// A bit for each node that the result needs a [copy](crate::reuse) of.
    pub stale: u32,
    /// Its instructions may make a volatile access in pieces, so any other rule is better.
    pub doubtful: bool,
}

/// The circumstances of a search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Search {
    /// Only what is sure to match later too: use counts may change, and ordered operations may not fold.
    pub certain: bool,
    /// A volatile access may be cut into pieces.
    splitting: bool,
    /// Only the lowerings that [take any operands](crate::Lowering::takes_any_operands).
    general: bool,
    fact_depth: u32,
}

impl Search {
    pub const CERTAIN: Search = Search { certain: true, splitting: false, general: false, fact_depth: 0 };
    pub const GENERAL: Search = Search { general: true, ..Search::CERTAIN };
    pub const SPLITTING: Search = Search { certain: false, splitting: true, general: false, fact_depth: 0 };

    pub fn for_facts(fact_depth: u32) -> Search {
        Search { fact_depth, ..Search::default() }
    }
}

/// Takes a match, and breaks if it wants no more.
type Found<'a> = &'a mut dyn FnMut(Match) -> ControlFlow<()>;

impl Graph<'_> {
    /// Calls `found` for every match of the candidates on a node, until it breaks.
    #[inline]
    pub(crate) fn search(&self, candidates: &Candidates, root: Id, search: Search, found: Found) {
        if !candidates.is_empty() {
            self.search_with(&mut self.evaluator.borrow_mut(), candidates, root, search, found);
        }
    }

    pub(crate) fn search_with(
        &self,
        evaluator: &mut Evaluator,
        candidates: &Candidates,
        root: Id,
        search: Search,
        found: Found,
    ) {
        let mut outline = Outline { features: 0, types: [self.class(root).graded(), Graded::NONE] };
        for operand in self.node(root).operands().iter().rev().map(|operand| self.class(*operand)) {
            outline.features |= operand.features;
            if operand.ty != Type::ATOM.into() {
                outline.types[1] = operand.graded();
            }
        }
        let mut classes = [root; MAX_PATTERN];
        // Where any match will do, the smallest patterns are the likeliest, and they come last.
        _ = candidates.sift(&outline, search.certain, |&brief| {
            if search.general && !brief.takes_any_operands {
                return ControlFlow::Continue(());
            }
            let (compiled, classes) = (&self.rules.compiled[brief.rule], &mut classes);
            let mut matcher = Matcher { graph: self, evaluator, found, search, brief, compiled, classes, attempts: 0 };
            if self.trace.is_some() { matcher.start_timed() } else { matcher.start() }
        });
    }
}

/// Tries one rule on one node.
struct Matcher<'g, 'r> {
    graph: &'g Graph<'r>,
    evaluator: &'g mut Evaluator,
    found: Found<'g>,
    search: Search,
    brief: Brief,
    compiled: &'g Compiled,
    classes: &'g mut [Id; MAX_PATTERN],
    attempts: u32,
}

impl<'r> Matcher<'_, 'r> {
    fn rule(&self) -> &'r Rule {
        &self.graph.rules.library.rules[self.brief.rule]
    }

    #[cold]
    #[inline(never)]
    fn start_timed(&mut self) -> ControlFlow<()> {
        self.graph.timed(self.brief.rule, || self.start())
    }

    /// The root is one node and not a class, and sifting has checked its type.
    #[inline(always)]
    fn start(&mut self) -> ControlFlow<()> {
        match &self.compiled.steps[0].check {
            Check::Operation(operation) => self.operation(0, operation, self.graph.node(self.classes[0]), true),
            Check::Any => self.finish(true),
            _ => self.step(0, true),
        }
    }

    /// Matches the pattern's nodes from one on. A node's class is set by its parent, which comes before it.
    fn step(&mut self, mut index: usize, exact: bool) -> ControlFlow<()> {
        let graph = self.graph;
        while let Some(step) = self.compiled.steps.get(index) {
            let id = self.classes[index];
            if !step.is_implied && !self.admits(index) {
                return ControlFlow::Continue(());
            }
            let fits = match step.check {
                Check::Any => true,
                Check::Same(earlier) => self.classes[usize::from(earlier)] == id,
                Check::Constant => graph.node(id).is(Leaf::Constant),
                Check::Number(number) => graph
                    .value(id)
                    .and_then(Value::bits)
                    .is_some_and(|bits| *bits == Bits::from_signed(bits.width(), number)),
                Check::Atom(atom) => matches!(graph.value(id), Some(Value::Atom(own)) if *own == atom),
                Check::Operation(ref operation) => return self.any_node(index, operation, exact),
            };
            if !fits {
                return ControlFlow::Continue(());
            }
            index = step.next.into();
        }
        self.finish(exact)
    }

    /// Whether the class of a node has a type that the pattern allows.
    #[inline(always)]
    fn admits(&self, index: usize) -> bool {
        let type_of = |node: usize| self.graph.class(self.classes[node]).ty;
        self.compiled.steps[index].admits(type_of(index), |node| type_of(node.into()))
    }

    /// Goes on after an operation whose operands have their classes.
    #[inline(always)]
    fn proceed(&mut self, index: usize, exact: bool) -> ControlFlow<()> {
        let next = self.compiled.steps[index].next.into();
        if next < self.compiled.steps.len() { self.step(next, exact) } else { self.finish(exact) }
    }

    /// Tries the node that a class was made from, and its alternatives.
    fn any_node(&mut self, index: usize, operation: &Operation, exact: bool) -> ControlFlow<()> {
        let (graph, id) = (self.graph, self.classes[index]);
        if graph.class(id).is_sealed {
            return ControlFlow::Continue(());
        }
        if !(self.search.certain && graph.is_ordered(id)) {
            self.operation(index, operation, graph.node(id), exact)?;
        }
        for alternative in graph.alternatives(id) {
            // A fact about an alternative need not hold for the term itself.
            if alternative.equal || !matches!(self.rule().role, Role::Fact(_)) {
                self.operation(index, operation, graph.node(alternative.node), exact && alternative.equal)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn operation(&mut self, index: usize, operation: &Operation, node: &Node, exact: bool) -> ControlFlow<()> {
        if !operation.admits(node.opcode, node.flags) {
            return ControlFlow::Continue(());
        }
        self.attempts += 1;
        if self.attempts > MAX_ATTEMPTS {
            self.graph.note_limit(Limit::MatchAttempts);
            return ControlFlow::Continue(());
        }
        let (exact, classes) = (exact && node.flags == operation.flags, node.operands());
        let operands = operation.operands.map(usize::from);
        operands.iter().zip(classes).for_each(|(operand, class)| self.classes[*operand] = *class);
        self.proceed(index, exact)?;
        if let Some(first) = operation.exchange.map(usize::from)
            && classes[first] != classes[first + 1]
            && self.compiled.commuting.is_none_or(|forms| self.graph.may_gain_by_exchange(classes, forms))
        {
            (self.classes[operands[first]], self.classes[operands[first + 1]]) = (classes[first + 1], classes[first]);
            self.proceed(index, exact)?;
        }
        ControlFlow::Continue(())
    }

    /// Hands on a match of the whole pattern, if the guards hold.
    #[inline(never)]
    fn finish(&mut self, exact: bool) -> ControlFlow<()> {
        let (graph, root) = (self.graph, self.classes[0]);
        let classes = &self.classes[..self.compiled.steps.len()];
        debug_assert!(
            (1..classes.len()).all(|node| self.admits(node)),
            "`{}` meets an ill-typed node",
            self.rule().name
        );
        let stale = match if self.brief.reuses { graph.stale_nodes(self.brief.rule, classes) } else { Ok(0) } {
            Ok(stale) => stale,
            Err(node) => {
                graph.note(|record| record.refusals.push((self.brief.rule, classes.to_vec(), Refusal::Flagged(node))));
                return ControlFlow::Continue(());
            }
        };
        match self.admit() {
            Ok(Some(locals))
                if let Some(doubtful) = self.doubt(&locals)
                    && graph.note_match(self.brief.rule, root) =>
            {
                // A copy of a fixed length needs no call.
                let classes = match self.classes.first_chunk() {
                    Some(first) if self.compiled.steps.len() <= first.len() => {
                        SmallVec::from_buf_and_len(*first, self.compiled.steps.len())
                    }
                    _ => SmallVec::from_slice(&self.classes[..self.compiled.steps.len()]),
                };
                return (self.found)(Match { rule: self.brief.rule, classes, locals, exact, stale, doubtful });
            }
            Ok(_) => {}
            Err(error) => graph.report(root, Some(self.rule().span), || {
                format!("rule `{}` fails on `{}`: {error}", self.rule().name, graph.describe(root, 2))
            }),
        }
        ControlFlow::Continue(())
    }

    /// Whether the match is [doubtful](Match::doubtful). `None` if it would change a volatile or atomic access.
    fn doubt(&mut self, locals: &[Value]) -> Option<bool> {
        let (graph, access) = (self.graph, self.graph.node(self.classes[0]).access);
        if access == AccessKind::Plain || matches!(self.rule().role, Role::Fact(_)) {
            return Some(false);
        }
        let mut world = GraphWorld::new(graph, self.classes, self.search);
        let kept = self.evaluator.kept(&graph.rules.library, self.rule(), locals, &mut world);
        let least = match access {
            AccessKind::Volatile if self.search.splitting => Kept::Bytes,
            AccessKind::Volatile => Kept::Meant,
            _ => access.needs(),
        };
        (kept >= least).then_some(kept < access.needs())
    }

    /// Runs the rule's clauses, unless their result is remembered.
    #[inline(always)]
    fn admit(&mut self) -> Result<Option<Locals>, EvaluationError> {
        let graph = self.graph;
        if graph.has_lanes && graph.binds_lanes(self.rule(), self.classes) {
            return graph.admit_lanes(self.evaluator, self.brief.rule, self.classes, self.search);
        }
        if !self.brief.has_clauses {
            return Ok(Some(Locals::default()));
        }
        let mut next = Question::of_match(graph, self.brief.rule, self.compiled, self.classes);
        while let Some(question) = &next {
            let (query, turn) = match graph.memo.borrow().recall(question) {
                Some(Answer::Final(locals)) => return Ok(locals.clone()),
                Some(&Answer::Asks(query, turn)) => (query, turn),
                _ => break,
            };
            let reply = GraphWorld::new(graph, self.classes, self.search).reply(self.evaluator, query);
            next = word(&reply).map(|reply| Question::after(turn, reply));
        }
        self.evaluate()
    }

    #[inline(never)]
    fn evaluate(&mut self) -> Result<Option<Locals>, EvaluationError> {
        let (graph, rule) = (self.graph, self.rule());
        let mut world = GraphWorld::new(graph, self.classes, self.search);
        let answer = self.evaluator.admit(&graph.rules.library, rule, &mut world)?;
        if let Some((question, dialogue)) =
            Question::of_match(graph, self.brief.rule, self.compiled, self.classes).zip(world.dialogue)
        {
            graph.memo.borrow_mut().note(question, &dialogue, answer.clone());
        }
        Ok(answer)
    }
}

/// What the guards of a rule see of a match.
pub(crate) struct GraphWorld<'g, 'r> {
    graph: &'g Graph<'r>,
    classes: &'g [Id],
    search: Search,
    /// The lane that they see of a constant whose lanes differ.
    pub lane: usize,
    /// What they have asked beyond its constants and types, and the replies, unless one is more than a word.
    dialogue: Option<SmallVec<[(Query, u64); 4]>>,
}

impl<'g, 'r> GraphWorld<'g, 'r> {
    pub fn new(graph: &'g Graph<'r>, classes: &'g [Id], search: Search) -> Self {
        GraphWorld { graph, classes, search, lane: 0, dialogue: Some(SmallVec::new()) }
    }

    fn reply(&self, evaluator: &mut Evaluator, query: Query) -> Value {
        let class = |node: u8| self.classes[usize::from(node)];
        match query {
            Query::Known(property, node) => {
                self.graph.known(evaluator, property, class(node), self.search.fact_depth + 1)
            }
            Query::Defined(node) => Value::bool(self.graph.is_defined(evaluator, class(node), 0)),
            // With alternatives, the node that was matched may be another.
            Query::Flagged(node, flags) => {
                let is_sole = node == 0 || self.graph.alternatives(class(node)).is_empty();
                Value::bool(is_sole && self.graph.node(class(node)).flags & flags == flags)
            }
            Query::SingleUse(node) => Value::bool(!self.search.certain && self.graph.class(class(node)).uses <= 1),
        }
    }

    fn ask(&mut self, evaluator: &mut Evaluator, query: Query) -> Value {
        let reply = self.reply(evaluator, query);
        match (&mut self.dialogue, word(&reply)) {
            (Some(dialogue), Some(word)) if !dialogue.contains(&(query, word)) => dialogue.push((query, word)),
            (_, Some(_)) => {}
            (_, None) => self.dialogue = None,
        }
        reply
    }
}

fn word(reply: &Value) -> Option<u64> {
    reply.bits()?.to_u64()
}

impl World for GraphWorld<'_, '_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        match self.graph.value(self.classes[node]) {
            Some(Value::Tuple(lanes)) => Ok(lanes[self.lane].clone()),
            value => value.cloned().ok_or_else(|| EvaluationError::new("this is not a constant")),
        }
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
        Ok(self.ask(evaluator, Query::Known(property, node as u8)))
    }

    fn is_flagged(&mut self, node: usize, flags: u16) -> Result<Value, EvaluationError> {
        Ok(self.ask(&mut Evaluator::default(), Query::Flagged(node as u8, flags)))
    }

    fn is_defined(&mut self, evaluator: &mut Evaluator, node: usize) -> Result<Value, EvaluationError> {
        Ok(self.ask(evaluator, Query::Defined(node as u8)))
    }

    fn single_use(&mut self, node: usize) -> bool {
        self.ask(&mut Evaluator::default(), Query::SingleUse(node as u8)).is_true()
    }
}
