//! Accounts for a saturation that paid: logs the rules that it used for their proofs, and traces the chain that mattered.
//!
//! egg can explain why two terms are equal, but its e-graph then grows differently. So the saturation runs without that,
//! and for a trace its merges are replayed in a second e-graph, which is asked for the explanation.

use super::Round;
use super::law::Slot;
use super::matcher::Step;
use super::space::Space;
use crate::node::Leaf;
use crate::trace::Rewrite;
use crate::{Firing, Graph, Node};
use egg::{EGraph, Id, Language, TreeTerm};
use rulec_dsl::RuleId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// How many classes of a saturation are traced, and how many terms of each.
const SHOWN_CLASSES: usize = 24;
const SHOWN_TERMS: usize = 6;

impl Graph<'_> {
    /// Gives the first rule that was used.
    pub(super) fn account_for(&mut self, root: Id, rounds: &[Round]) -> Option<RuleId> {
        for Round { space, steps, .. } in rounds.iter() {
            let firing = |step: &Step| {
                let (id, value) = (step.law.rule, |node: usize| space.value(step.bindings[node]?).cloned());
                (Firing::new(id, &self.rules.library.rules[id], |node| step.types[node], value), self.origin(root))
            };
            let firings: Vec<_> =
                steps.iter().filter(|step| self.rules.is_watched(step.law.rule)).map(firing).collect();
            if !firings.is_empty() {
                self.rules.log(firings);
            }
        }
        if self.trace.is_some() {
            for (position, round) in rounds.iter().enumerate() {
                let mut copies = FxHashMap::default();
                self.trace_chain(round, &mut copies);
                if position == 0 {
                    self.trace_classes(round, &mut copies);
                }
            }
        }
        rounds.iter().flat_map(|round| &round.steps).next().map(|step| step.law.rule)
    }

    fn trace_chain(&mut self, round: &Round, copies: &mut FxHashMap<Id, Id>) {
        for (position, is_forward) in chain(round) {
            let (step, first) = (&round.steps[position], self.class_count());
            let [matched, built] = [step.law.from, step.law.to].map(|side| {
                let mut make = |made| match made {
                    Made::Class(class) => self.copy_from(&round.space, class, copies),
                    Made::Node(node) => self.add_verbatim(node),
                };
                instance(step, side, &mut make)
            });
            let (from, to) = if is_forward { (matched, built) } else { (built, matched) };
            self.note(|record| {
                record.matched.insert((step.law.rule, from));
                record.rewrites.push(Rewrite {
                    rule: step.law.rule,
                    from,
                    to,
                    built: first..first,
                    through: Vec::new(),
                    taken: true,
                });
            });
        }
    }

    fn trace_classes(&mut self, Round { space, root, .. }: &Round, copies: &mut FxHashMap<Id, Id>) {
        let (mut order, mut classes) = (vec![space.egraph.find(*root)], Vec::new());
        while let Some(&class) = order.get(classes.len()).filter(|_| classes.len() < SHOWN_CLASSES) {
            let mut nodes: Vec<&Node> =
                space.egraph[class].nodes.iter().filter(|node| !node.is_leaf() && !space.is_unordered(node)).collect();
            nodes.sort_by_key(|node| {
                node.operands().iter().fold(0u32, |size, operand| size.saturating_add(space.egraph[*operand].data.size))
            });
            let mut terms = vec![self.copy_from(space, class, copies)];
            for node in nodes.into_iter().take(SHOWN_TERMS) {
                let is_new = |operand: &&Id| !order.contains(operand) && space.egraph[**operand].data.size > 0;
                order.extend(node.operands().iter().filter(is_new).copied().collect::<Vec<_>>());
                let node = node.map(|operand| self.copy_from(space, operand, copies));
                terms.push(self.add_verbatim(node));
            }
            classes.push(terms);
        }
        self.note(|record| record.saturations.push(classes));
    }

    /// The term that a class of a saturation was first made from.
    fn copy_from(&mut self, space: &Space, id: Id, copies: &mut FxHashMap<Id, Id>) -> Id {
        if let Some(copy) = copies.get(&id) {
            return *copy;
        }
        let node = *space.egraph.id_to_node(id);
        let copy = if node.is(Leaf::Constant) {
            self.constant(node.ty, space.constant(node.identity).clone())
        } else if node.is_leaf() {
            (node.identity as usize).into()
        } else {
            let node = node.map(|operand| self.copy_from(space, operand, copies));
            self.add_verbatim(node)
        };
        *copies.entry(id).or_insert(copy)
    }
}

enum Made {
    /// A class of the saturation.
    Class(Id),
    Node(Node),
}

/// Builds one side of a step in another graph.
fn instance(step: &Step, slot: usize, make: &mut dyn FnMut(Made) -> Id) -> Id {
    match &step.law.slots[slot] {
        Slot::Alias(other) => instance(step, *other, make),
        Slot::Operation { opcode, flags, operands } => {
            let operands: Vec<Id> = operands.iter().map(|operand| instance(step, *operand, make)).collect();
            make(Made::Node(Node::new(*opcode, step.types[slot], &operands).with_flags(*flags)))
        }
        _ => make(Made::Class(step.bindings[slot].unwrap_or_default())),
    }
}

/// The steps that lead from a round's first term to its last, each with whether it is taken as it was made.
fn chain(Round { space, steps, ends, .. }: &Round) -> Vec<(usize, bool)> {
    const GIVEN: &str = "given";
    let mut replay = EGraph::<Node, ()>::default().with_explanations_enabled();
    let add = |replay: &mut EGraph<Node, ()>, node: Node| {
        let id = replay.add_uncanonical(node);
        if !node.is_leaf() && space.rules().library.operations[node.opcode].commutative {
            let mut exchanged = node;
            exchanged.children_mut().swap(0, 1);
            let twin = replay.add_uncanonical(exchanged);
            replay.union_trusted(id, twin, GIVEN);
        }
        id
    };
    let mut add_all = |nodes: &[Node]| {
        let mut ids = Vec::<Id>::new();
        for node in nodes {
            let node = if node.is_leaf() { *node } else { node.map(|operand| ids[usize::from(operand)]) };
            ids.push(add(&mut replay, node));
        }
        ids
    };
    let ids = add_all(space.egraph.nodes());
    let [start, end] = ends.each_ref().map(|term| add_all(term)[term.len() - 1]);
    let id = |class: Id| ids[usize::from(class)];
    for (position, step) in steps.iter().enumerate() {
        let mut make = |made| match made {
            Made::Class(class) => id(class),
            Made::Node(node) => add(&mut replay, node),
        };
        let [from, to] = [step.law.from, step.law.to].map(|side| instance(step, side, &mut make));
        replay.union_trusted(from, to, position.to_string());
    }
    replay.rebuild();
    for [first, second] in &space.egraph.analysis.givens {
        if replay.find(id(*first)) != replay.find(id(*second)) {
            replay.union_trusted(id(*first), id(*second), GIVEN);
            replay.rebuild();
        }
    }
    let mut chain = Vec::new();
    if replay.find(start) == replay.find(end) {
        follow(&replay.explain_id_equivalence(start, end).explanation_trees, &mut FxHashSet::default(), &mut chain);
    }
    chain
}

fn follow(trees: &[Rc<TreeTerm<Node>>], seen: &mut FxHashSet<*const TreeTerm<Node>>, chain: &mut Vec<(usize, bool)>) {
    for tree in trees {
        if seen.insert(Rc::as_ptr(tree)) {
            let reasons = [(tree.forward_rule, true), (tree.backward_rule, false)];
            chain.extend(
                reasons
                    .into_iter()
                    .filter_map(|(reason, is_forward)| Some((reason?.as_str().parse::<usize>().ok()?, is_forward))),
            );
            tree.child_proofs.iter().for_each(|child| follow(child, seen, chain));
        }
    }
}
