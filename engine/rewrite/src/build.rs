//! Adds operations to the graph. Each new node is matched once, before anything can use it: it is folded, simplified
//! or expanded if it can be, and otherwise it gathers alternatives.

use crate::candidates::Candidates;
use crate::graph::{Alternative, MAX_ALTERNATIVES};
use crate::matcher::{Match, Search};
use crate::memo::Question;
use crate::node::Leaf;
use crate::trace::Limit;
use crate::{Dictionary, Graph, Node, Policy, Spelling, Witness};
use egg::{Id, Language};
use rulec_dsl::{AccessKind, Evaluator, Form, MAX_OPERANDS, Ordering, Role, RuleId, Term, Test, Type};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// How deep the result of one rule may be rewritten by the next.
const MAX_DEPTH: u32 = 256;
/// The same, for results that are only alternatives.
const MAX_OFFER_DEPTH: u32 = 3;
/// The most nodes that adding one operation may lead to: so many for each bit of its widest value, within bounds.
const GROWTH_PER_BIT: usize = 256;
const LEAST_GROWTH: usize = 1 << 17;
const MAX_GROWTH: usize = 1 << 19;

/// Whoever owns a graph and the skeleton that orders its effects. Operands must dominate their users, so blocks are
/// built in reverse postorder.
pub trait Builder<'r>: Sized {
    fn graph(&mut self) -> &mut Graph<'r>;

    /// Called in order for every operation that is computed here, whether it is new or found again.
    fn place(&mut self, id: Id);

    /// Another way to compute a node that no lowering matches. It is asked before the expansions are.
    fn fallback(&mut self, _node: &Node) -> Option<Id> {
        None
    }

    /// A way to compute a node that no expansion matches either.
    fn last_resort(&mut self, _node: &Node) -> Option<Id> {
        None
    }

    /// Called when a rule is about to replace a term for good.
    fn applies(&mut self, _rule: RuleId) {}

    /// Adds an operation, and gives the class that its users should use.
    fn add(&mut self, node: Node) -> Id {
        let graph = self.graph();
        let bits = node.operands().iter().map(|operand| graph.ty(*operand).bits).fold(node.ty.bits, u32::max);
        let effort = Effort::for_width(graph, bits);
        add(self, node, Effort { access: node.access, ..effort })
    }

    /// What rules make of a class where some conditions hold. That is right only there, so the class does not keep it.
    fn rewrite_given(&mut self, id: Id, witnesses: &[Witness]) -> Option<Id> {
        let graph = self.graph();
        let effort = Effort { depth: 1, ..Effort::for_width(graph, graph.ty(id).bits) };
        graph.suppose(witnesses);
        let found =
            (!graph.node(id).is_leaf() && graph.node(id).access == AccessKind::Plain).then(|| graph.choose(id, 1));
        graph.suppose(&[]);
        let found = found??;
        self.applies(found.rule);
        Some(result(self, &found, effort, true))
    }

    /// Adds the root of [verbatim](Graph::add_verbatim) operations, which one lowering is to cover. It is at least as
    /// ordered as the caller says.
    fn add_sealed(&mut self, node: Node, ordering: Ordering) -> Id {
        let graph = self.graph();
        let (id, _) = graph.intern(node, Some(ordering.max(graph.rules.library.operations[node.opcode].ordering)));
        graph.class_mut(id).is_sealed = true;
        self.place(id);
        id
    }

    /// Adds a call or a terminator as it is. The caller gives it its place.
    fn add_unplaced(&mut self, node: Node) -> Id {
        self.graph().intern(node, Some(Ordering::Writing)).0
    }
}

/// A builder without a skeleton. It keeps a list of what it placed.
pub struct Detached<'g, 'r> {
    pub graph: &'g mut Graph<'r>,
    pub placed: SmallVec<[Id; 4]>,
    /// It was given a node that no rule lowers or expands.
    pub(crate) is_stuck: bool,
}

impl<'g, 'r> Detached<'g, 'r> {
    pub fn new(graph: &'g mut Graph<'r>) -> Self {
        Detached { graph, placed: SmallVec::new(), is_stuck: false }
    }
}

impl<'r> Builder<'r> for Detached<'_, 'r> {
    fn graph(&mut self) -> &mut Graph<'r> {
        self.graph
    }

    fn place(&mut self, id: Id) {
        self.placed.push(id);
    }

    fn last_resort(&mut self, node: &Node) -> Option<Id> {
        // A cast that only packs a value is opened by its users.
        self.is_stuck |=
            self.graph.rules.library.operations[node.opcode].cost > 0 && self.graph.rules.home(node.ty).is_some();
        None
    }
}

/// How far the rewriting of one operation has gone.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    depth: u32,
    offer_depth: u32,
    node_limit: usize,
    /// What takes the place of a volatile or atomic access is of the same kind.
    access: AccessKind,
}

impl Effort {
    pub fn new(graph: &Graph) -> Effort {
        Effort::for_width(graph, 0)
    }

    /// After an error, nothing more is worth any work.
    fn for_width(graph: &Graph, bits: u32) -> Effort {
        let growth =
            if graph.has_failed() { 0 } else { (GROWTH_PER_BIT * bits as usize).clamp(LEAST_GROWTH, MAX_GROWTH) };
        Effort { depth: 0, offer_depth: 0, node_limit: graph.class_count() + growth, access: AccessKind::Plain }
    }
}

fn add<'r>(builder: &mut impl Builder<'r>, mut node: Node, effort: Effort) -> Id {
    let graph = builder.graph();
    // Where a meaning leaves a choice, a rule for constants may want to make it, so that is tried before folding.
    if !graph.rules.operations[node.opcode].simplifies_constants
        && let Some(constant) = graph.fold(&node)
    {
        return constant;
    }
    if graph.policy.is_some() {
        if let Some(Spelling::Splat) = graph.rules.dictionary.spelling(node.opcode)
            && let Some(shuffle) = splat_as_written(builder, &node, effort)
        {
            return shuffle;
        }
        node = builder.graph().as_written(node);
    }
    let graph = builder.graph();
    let operation = &graph.rules.library.operations[node.opcode];
    // Where a rule builds or matches an operation, that law is proved with it. Of any other, only the IR's own are trusted.
    if operation.commutative && (effort.depth > 0 || graph.rules.dictionary.spelling(node.opcode).is_some()) {
        let rank = |id: Id| (graph.node(id).is(Leaf::Constant), id);
        if rank(node.operands()[1]) < rank(node.operands()[0]) {
            node.children_mut().swap(0, 1);
        }
    }
    node.access = match operation.ordering {
        _ if operation.indivisible => AccessKind::Atomic,
        Ordering::Reading | Ordering::Writing if operation.uses_memory => effort.access,
        _ => AccessKind::Plain,
    };
    let (id, new) = graph.intern(node, Some(operation.ordering).filter(|ordering| *ordering > Ordering::Pure));
    if new && graph.policy.is_some() {
        graph.note_written(id);
    }
    let replacement = graph.class(id).replacement;
    // A replacement that depends on a call of its own is good only where that call dominates, so it is made again.
    if !new && graph.class(replacement).scope <= graph.class(id).scope {
        if !graph.node(replacement).is_leaf() && !graph.is_ordered(replacement) {
            builder.place(replacement);
        }
        return replacement;
    }
    let effort = Effort { depth: effort.depth + 1, access: node.access, ..effort };
    let replacement = replace(builder, id, &node, effort).unwrap_or_else(|| {
        let class = offer(builder, id, effort);
        builder.place(class);
        class
    });
    builder.graph().class_mut(id).replacement = replacement;
    replacement
}

/// LLVM IR writes a splat as a shuffle of a vector whose first lane is set.
fn splat_as_written<'r>(builder: &mut impl Builder<'r>, splat: &Node, effort: Effort) -> Option<Id> {
    let (named, ty) = (builder.graph().rules.dictionary.named, splat.ty);
    let (poison, index) = (add(builder, Node::new(named.undefined?, ty, &[]), effort), builder.graph().lane_index(0));
    let first = add(builder, Node::new(named.set_lane?, ty, &[poison, splat.operands()[0], index]), effort);
    let (mask_type, mask) = Dictionary::mask((0..ty.lanes).map(|_| Some(0)));
    let mask = builder.graph().constant(mask_type, mask);
    Some(add(builder, Node::new(named.shuffle?, ty, &[first, first, mask]), effort))
}

/// What takes the place of a new node for good: a simpler term, or the expansion of what the target cannot lower.
fn replace<'r>(builder: &mut impl Builder<'r>, id: Id, node: &Node, effort: Effort) -> Option<Id> {
    let graph = builder.graph();
    let rooted = &graph.rules.operations[node.opcode];
    let simpler = match graph.policy {
        Some(Policy::Expand) if effort.depth == 1 => None,
        Some(_) => graph.choose(id, effort.depth),
        None if node.access == AccessKind::Plain => {
            let is_wanted = |found: &Match| !graph.multiplies_in_vain(id, found) && !graph.leads_back(found);
            graph.first_match_where(&rooted.simplifications, id, Search::default(), is_wanted)
        }
        None => None,
    };
    let is_expansion = simpler.is_none();
    let found = match simpler {
        Some(found) => found,
        None if (rooted.simplifies_constants || graph.policy.is_some())
            && let Some(constant) = graph.fold(node) =>
        {
            return Some(constant);
        }
        None if graph.policy.is_some() || graph.can_lower(id) => return None,
        None => {
            if let Some(result) = builder.fallback(node) {
                return Some(result);
            }
            // A volatile access is cut into pieces only if the target has no way to make it whole.
            let graph = &*builder.graph();
            let expansion =
                |search| graph.first_match_where(&rooted.expansions, id, search, |found| !graph.leads_back(found));
            let searches = [Search::default(), Search::SPLITTING].into_iter();
            match searches.take(1 + usize::from(node.access == AccessKind::Volatile)).find_map(expansion) {
                Some(found) => found,
                None => return builder.last_resort(node),
            }
        }
    };
    let graph = builder.graph();
    if effort.depth > MAX_DEPTH || graph.class_count() > effort.node_limit {
        let rule = &graph.rules.library.rules[found.rule];
        graph.note_limit(Limit::Rewriting);
        // Such a rule only walks down a long chain of the input, and the term is right as it is.
        if graph.policy.is_some() && rule.built_operations().count() < rule.matched_operations().count() {
            return None;
        }
        graph.report(id, Some(rule.span), || {
            let excess = if effort.depth > MAX_DEPTH {
                format!("goes more than {MAX_DEPTH} rules deep")
            } else {
                "makes too many nodes".to_owned()
            };
            format!("rewriting `{}` {excess}, at rule `{}`", graph.describe(id, 1), rule.name)
        });
        return None;
    }
    builder.applies(found.rule);
    builder.graph().expanding.extend(is_expansion.then_some(*node));
    let replacement = result(builder, &found, effort, false);
    if is_expansion {
        builder.graph().expanding.pop();
    }
    Some(replacement)
}

/// Gives a new class its alternatives, and gives the class that it ends up in.
fn offer<'r>(builder: &mut impl Builder<'r>, id: Id, effort: Effort) -> Id {
    let graph = builder.graph();
    let rules = graph.rules;
    let offers = &rules.operations[graph.node(id).opcode].offers;
    if offers.is_empty() || graph.policy.is_some() || graph.class(id).ordering > Ordering::Trapping {
        return id;
    }
    if effort.offer_depth == MAX_OFFER_DEPTH {
        graph.note_limit(Limit::AlternativeDepth);
        return id;
    }
    let mut matches = SmallVec::<[Match; 2]>::new();
    graph.search(offers, id, Search::default(), &mut |found| {
        matches.extend((graph.keeps_vectors_legal(&found) && graph.suits_subnormals(&found)).then_some(found));
        if matches.len() == MAX_ALTERNATIVES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if matches.len() == MAX_ALTERNATIVES {
        graph.note_limit(Limit::Alternatives);
    }
    for found in matches {
        let other = result(builder, &found, Effort { offer_depth: effort.offer_depth + 1, ..effort }, false);
        let (graph, rule) = (builder.graph(), &rules.library.rules[found.rule]);
        if other == id || graph.is_ordered(other) || graph.class(other).scope > graph.class(id).scope {
            continue;
        }
        if graph.node(other).is_leaf() {
            return other;
        }
        let inner = rule.pattern.iter().zip(&found.classes).skip(1);
        let frees = inner.filter(|(node, _)| matches!(node.test, Test::Operation { .. })).map(|(_, class)| *class);
        let equal = rule.role == Role::Equality && found.exact && !graph.is_ordered(id);
        // Users of the other class may lie where this node's operands are not available, so it joins only if they are.
        if equal && !graph.class(id).has_users && (other < id || graph.class(other).scope < graph.class(id).scope) {
            graph.merge(other, id);
            if graph.class(other).scope == graph.class(id).scope {
                graph.link(other, Alternative { node: id, equal, frees: SmallVec::new() });
            }
            return other;
        }
        graph.link(id, Alternative { node: other, equal, frees: frees.collect() });
    }
    id
}

fn result<'r>(builder: &mut impl Builder<'r>, found: &Match, effort: Effort, is_local: bool) -> Id {
    let result = builder.graph().rules.library.rules[found.rule].result;
    let first = builder.graph().class_count();
    let result = instantiate(builder, found, effort)[result];
    builder.graph().note_rewrite(found, result, first, is_local);
    builder.graph().note_firing(found);
    result
}

/// Adds the IR terms of a rule's result, and gives the class of each. Machine terms get the root's.
pub(crate) fn instantiate<'r>(builder: &mut impl Builder<'r>, found: &Match, effort: Effort) -> SmallVec<[Id; 16]> {
    let library = &builder.graph().rules.library;
    let rule = &library.rules[found.rule];
    let mut classes = SmallVec::<[Id; 16]>::new();
    // The result makes the accesses of a volatile pattern in their order, so the root's comes after the plain inner ones.
    let uses_memory = |opcode: rulec_dsl::Opcode| library.operations[opcode].uses_memory;
    let plain_terms = if effort.access != AccessKind::Plain && rule.matched_operations().skip(1).any(uses_memory) {
        let is_access = |term: &Term| matches!(term, Term::Operation { opcode, .. } if uses_memory(*opcode));
        rule.terms.iter().rposition(is_access).unwrap_or(0)
    } else {
        0
    };
    for (position, term) in rule.terms.iter().enumerate() {
        let effort = if position < plain_terms { Effort { access: AccessKind::Plain, ..effort } } else { effort };
        let graph = builder.graph();
        let node_type = |node: usize| graph.ty(found.classes[node]);
        let class = match term {
            Term::Matched(node) if found.stale != 0 => reused(builder, found, *node, effort),
            Term::Matched(node) => found.classes[*node],
            Term::Constant { local, ty } => {
                graph.constant(ty.resolve(node_type, &found.locals), found.locals[*local].clone())
            }
            Term::Operation { opcode, flags, ty, operands } => {
                let all: [Id; MAX_OPERANDS] =
                    std::array::from_fn(|position| operands.get(position).map_or(Id::default(), |own| classes[*own]));
                let mut node = Node::new(*opcode, ty.resolve(node_type, &found.locals), &all[..operands.len()]);
                let holds = |(_, condition): &&(u16, Option<usize>)| {
                    condition.is_none_or(|local| found.locals[local].is_true())
                };
                node.flags = flags.iter().filter(holds).fold(0, |all, (bit, _)| all | bit);
                if !graph.is_well_typed(&node) {
                    graph.report(found.classes[0], Some(rule.span), || {
                        let (name, term) = (&library.operations[*opcode].name, graph.describe(found.classes[0], 2));
                        format!(
                            "on `{term}`, rule `{}` builds `{name}.{}` from types that it does not take",
                            rule.name, node.ty
                        )
                    });
                    return SmallVec::from_elem(found.classes[0], rule.terms.len());
                }
                let node = graph.with_plain_mask(node);
                add(builder, node, effort)
            }
            _ => found.classes[0],
        };
        classes.push(class);
    }
    classes
}

/// The class that a node of a pattern matched, or a [copy](crate::reuse) of it.
fn reused<'r>(builder: &mut impl Builder<'r>, found: &Match, node: usize, effort: Effort) -> Id {
    let rule = &builder.graph().rules.library.rules[found.rule];
    let node = rule.original(node);
    match &rule.pattern[node].test {
        Test::Operation { operands, .. } if found.stale >> node & 1 == 1 => {
            let copies: SmallVec<[(Id, Id); 4]> =
                operands.iter().map(|own| (found.classes[*own], reused(builder, found, *own, effort))).collect();
            let copy_of =
                |class| copies.iter().find(|(old, new)| *old == class && new != old).map_or(class, |own| own.1);
            let copy = builder.graph().refreshed(found.rule, node, found.classes[node], copy_of);
            add(builder, copy, effort)
        }
        _ => found.classes[node],
    }
}

impl Graph<'_> {
    fn first_match(&self, candidates: &Candidates, id: Id, search: Search) -> Option<Match> {
        self.first_match_where(candidates, id, search, |_| true)
    }

    fn first_match_where(
        &self,
        candidates: &Candidates,
        id: Id,
        search: Search,
        is_wanted: impl Fn(&Match) -> bool,
    ) -> Option<Match> {
        let mut first = None;
        self.search(candidates, id, search, &mut |found| {
            if !self.keeps_vectors_legal(&found) || !self.suits_subnormals(&found) || !is_wanted(&found) {
                return ControlFlow::Continue(());
            }
            first = Some(found);
            ControlFlow::Break(())
        });
        first
    }

    /// Whether a match turns a division into products on a target that has no multiplier. Each would be a call that
    /// takes about as long as the one that divides. Where size comes first, an instruction that divides wins too.
    fn multiplies_in_vain(&self, id: Id, found: &Match) -> bool {
        let (library, named) = (&self.rules.library, &self.rules.dictionary.named);
        let is_word = || self.ty(id).lanes == 1 && self.ty(id).bits <= library.machine.word().bits;
        let is_product = |built| [named.mul, named.umulh, named.smulh].contains(&Some(built));
        library.operations[self.node(id).opcode].ordering == Ordering::Trapping
            && library.rules[found.rule].built_operations().any(is_product)
            && (!self.rules.has_multiplier() || self.prefers_size && is_word() && self.rules.has_divider())
    }

    /// Whether a rule builds a node that is itself being expanded. `umulh` and `umul_wide` each expand to the
    /// other, since a target may have either. If it has neither, the next cheapest expansion must end the circle.
    fn leads_back(&self, found: &Match) -> bool {
        let library = &self.rules.library;
        let terms = &library.rules[found.rule].terms;
        let builds = |term: &Term, node: &Node| {
            let Term::Operation { opcode, ty, operands, .. } = term else { return false };
            if *opcode != node.opcode || ty.resolve(|own| self.ty(found.classes[own]), &found.locals) != node.ty {
                return false;
            }
            let class = |&operand: &usize| {
                if let Term::Matched(own) = terms[operand] { Some(found.classes[own]) } else { None }
            };
            let Some(mut classes) = operands.iter().map(class).collect::<Option<SmallVec<[Id; 4]>>>() else {
                return false;
            };
            if library.operations[*opcode].commutative && classes[0] != node.operands()[0] {
                classes.swap(0, 1);
            }
            classes[..] == *node.operands()
        };
        self.expanding.iter().any(|node| terms.iter().any(|term| builds(term, node)))
    }

    /// A rule for any type may need vectors that the target's registers do not hold. It then does not apply.
    fn keeps_vectors_legal(&self, found: &Match) -> bool {
        let library = &self.rules.library;
        if found.classes.iter().all(|class| self.ty(*class).lanes == 1) {
            return true;
        }
        let mut types = SmallVec::<[Type; 16]>::new();
        library.rules[found.rule].terms.iter().all(|term| {
            let ty = match term {
                Term::Matched(node) => self.ty(found.classes[*node]),
                Term::Constant { ty, .. } | Term::Operation { ty, .. } => {
                    ty.resolve(|node| self.ty(found.classes[node]), &found.locals)
                }
                _ => Type::VOID,
            };
            types.push(ty);
            let accepted = |opcode, operands: &[usize]| {
                Evaluator::default()
                    .accepts(library, opcode, ty, operands.iter().map(|operand| types[*operand]))
                    .unwrap_or(false)
            };
            match term {
                // A group of registers is only moved, loaded and stored.
                Term::Operation { opcode, operands, .. } => {
                    let is_group = !library.operations[*opcode].lanewise && self.rules.own_forms(ty).next().is_some();
                    (ty.lanes == 1 || is_group || self.rules.home(ty).is_some()) && accepted(*opcode, operands)
                }
                Term::Constant { .. } => ty.lanes == 1 || self.rules.home(ty).is_some(),
                _ => true,
            }
        })
    }

    /// Whether a rule would simplify, lower or expand a node. The node is not computed.
    pub fn can_compute(&mut self, node: Node) -> bool {
        let (id, rooted) = (self.intern(node, Some(Ordering::Pure)).0, &self.rules.operations[node.opcode]);
        let matches = |candidates| self.first_match(candidates, id, Search::default()).is_some();
        self.can_lower(id) || matches(&rooted.simplifications) || matches(&rooted.expansions)
    }

    /// The general rules come first. They ask for no facts, so to remember their answer changes nothing else.
    pub(crate) fn can_lower(&self, id: Id) -> bool {
        let (node, is_traced) = (self.node(id), self.trace.is_some());
        let lowerings = &self.rules.operations[node.opcode].lowerings;
        let any = |search| {
            let lists = |form| lowerings[self.rules.form_index(form)].lists().into_iter();
            let matches = |form| lists(form).any(|list| self.first_match(list, id, search).is_some());
            match self.class(id).form {
                Some(home @ (Form::Register(_) | Form::Effect)) => matches(home),
                _ => self.rules.own_forms(self.ty(id)).any(matches),
            }
        };
        let question = Question::of_lowering(self, node).filter(|_| node.access == AccessKind::Plain && !is_traced);
        self.remembered_truth(question, || any(Search::GENERAL)) || any(Search::CERTAIN)
    }

    /// Whether an operation exists at the types of a node.
    pub fn is_well_typed(&self, node: &Node) -> bool {
        let library = &self.rules.library;
        if library.operations[node.opcode].guard.is_none() {
            return true;
        }
        self.remembered_truth(Question::of_types(self, node), || {
            let types = node.operands().iter().map(|operand| self.ty(*operand));
            self.evaluator.borrow_mut().accepts(library, node.opcode, node.ty, types).unwrap_or(false)
        })
    }

    /// Proofs take each lane of a shuffle's mask to be a source or -1, so a rule's other ways to say poison become that.
    fn with_plain_mask(&mut self, mut node: Node) -> Node {
        if let (&[first, _, mask], true) = (node.operands(), Some(node.opcode) == self.rules.dictionary.named.shuffle)
            && let Some(mask) = self.value(mask)
        {
            let (ty, mask) = Dictionary::mask(Dictionary::sources(mask, self.ty(first).lanes));
            node.children_mut()[2] = self.constant(ty, mask);
        }
        node
    }
}
