//! Finds a cheap term in an e-graph, counting each shared operation once.
//!
//! The best choice is NP-hard, so this is greedy: each class keeps the cheapest set of classes that it has been seen to need.
//! A node's set is its own class and the union of its operands' sets, and classes are visited until none gets cheaper.
//! In `add(s, s)` with `s = mul(x, y)`, the set is `{add, s}`, so `s` is paid for once.

use super::group::Members;
use super::space::{Part, Space, Term};
use crate::estimate::{self, Sample};
use crate::node::Leaf;
use crate::{Graph, Node, RuleSet};
use egg::Id;
use rulec_dsl::{COST_UNIT, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The costs of operations: one instruction each on a machine without registers, and otherwise what the target pays.
pub(super) struct Costs<'r> {
    rules: &'r RuleSet,
    known: FxHashMap<Sample, u32>,
}

/// The node that a class is best computed by, and the classes that this needs with their own costs, in order.
#[derive(Clone)]
struct Choice {
    node: Node,
    total: u32,
    needs: SmallVec<[(Id, u32); 8]>,
}

impl<'r> Costs<'r> {
    pub fn new(rules: &'r RuleSet) -> Costs<'r> {
        Costs { rules, known: FxHashMap::default() }
    }

    fn has_target(&self) -> bool {
        !self.rules.library.machine.classes.is_empty()
    }

    fn of_node<'v>(&mut self, node: &Node, operand: impl Fn(Id) -> (Type, Option<&'v Value>)) -> u32 {
        if !self.has_target() {
            return COST_UNIT;
        }
        let (rules, mut sample) = (self.rules, Sample::default());
        let own = node.map(|id| match operand(id) {
            (ty, Some(value)) => sample.push(estimate::Part::Constant(ty, value.clone())),
            (ty, None) => sample.push(estimate::Part::Input(ty)),
        });
        sample.root = sample.push(estimate::Part::Operation(own));
        let estimate =
            |sample: &Sample| rules.estimate(sample.clone()).unwrap_or(rules.library.operations[node.opcode].cost);
        // Nothing is free, so that no term is part of itself.
        *self.known.entry(sample).or_insert_with_key(|sample| estimate(sample).max(1))
    }

    pub fn of_term(&mut self, graph: &Graph, term: &Term) -> u32 {
        let operand = |id: Id| match &term.nodes[usize::from(id)] {
            Part::Input(class) => (graph.ty(*class), None),
            Part::Constant(ty, value) => (*ty, Some(value)),
            Part::Operation(node) => (node.ty, None),
        };
        term.nodes
            .iter()
            .map(|part| if let Part::Operation(node) = part { self.of_node(node, operand) } else { 0 })
            .sum()
    }

    /// Whether a term is no dearer than the group's own when each is selected as a whole, as operations may fuse.
    pub fn confirms(&self, graph: &Graph, members: &Members, term: &Term) -> bool {
        let estimate = |term: &Term| {
            let part = |part: &Part| match part {
                Part::Input(class) => estimate::Part::Input(graph.ty(*class)),
                Part::Constant(ty, value) => estimate::Part::Constant(*ty, value.clone()),
                Part::Operation(node) => estimate::Part::Operation(*node),
            };
            let (parts, root) = (term.nodes.iter().map(part).collect(), (term.nodes.len() - 1).into());
            self.rules.estimate(Sample { parts, root, is_verbatim: false })
        };
        !self.has_target() || estimate(term).zip(estimate(&members.term)).is_none_or(|(new, old)| new <= old)
    }

    /// A term for a class that costs less than a bound.
    pub fn extract(&mut self, space: &Space, root: Id, bound: u32) -> Option<Term> {
        let egraph = &space.egraph;
        let (mut choices, mut nodes) = (vec![None::<Choice>; space.size()], Vec::new());
        for class in egraph.classes() {
            match class.nodes.iter().filter(|node| node.is_leaf()).min() {
                Some(&node) => choices[usize::from(class.id)] = Some(Choice { node, total: 0, needs: SmallVec::new() }),
                None => nodes.extend(class.nodes.iter().map(|node| (class.data.size, class.id, *node, 0))),
            }
        }
        nodes.sort_unstable();
        nodes.iter_mut().for_each(|(.., node, cost)| *cost = self.of_node(node, |id| (space.ty(id), space.value(id))));
        let mut is_changed = true;
        while std::mem::take(&mut is_changed) {
            for &(_, class, node, cost) in &nodes {
                let best = choices[usize::from(class)].as_ref().map_or(bound, |choice| choice.total);
                if let Some(choice) = choose(&choices, (class, node, cost), best) {
                    choices[usize::from(class)] = Some(choice);
                    is_changed = true;
                }
            }
        }
        let mut term = Term::default();
        spell(space, &choices, egraph.find(root), &mut term, &mut FxHashMap::default())?;
        Some(term)
    }
}

/// The choice of a node, if it costs less than a bound.
fn choose(choices: &[Option<Choice>], (class, node, cost): (Id, Node, u32), bound: u32) -> Option<Choice> {
    let operands = node
        .operands()
        .iter()
        .map(|operand| choices[usize::from(*operand)].as_ref().filter(|own| own.total + cost < bound));
    let operands = operands.collect::<Option<SmallVec<[&Choice; 4]>>>()?;
    let mut needs: SmallVec<[(Id, u32); 8]> =
        operands.iter().flat_map(|operand| operand.needs.iter().copied()).collect();
    needs.push((class, cost));
    needs.sort_unstable();
    needs.dedup();
    let total = needs.iter().map(|(_, cost)| cost).sum();
    (total < bound).then_some(Choice { node, total, needs })
}

fn spell(
    space: &Space,
    choices: &[Option<Choice>],
    class: Id,
    term: &mut Term,
    spelt: &mut FxHashMap<Id, Option<Id>>,
) -> Option<Id> {
    // A class that is met while it is being spelt would need itself.
    if let Some(part) = spelt.get(&class) {
        return *part;
    }
    spelt.insert(class, None);
    let node = choices[usize::from(class)].as_ref()?.node;
    let part = if node.is(Leaf::Constant) {
        Part::Constant(node.ty, space.constant(node.identity).clone())
    } else if node.is_leaf() {
        Part::Input((node.identity as usize).into())
    } else {
        let operands = node.operands().iter().map(|operand| spell(space, choices, *operand, term, spelt));
        Part::Operation(
            Node::new(node.opcode, node.ty, &operands.collect::<Option<SmallVec<[Id; 4]>>>()?).with_flags(node.flags),
        )
    };
    let part = Some(term.push(part));
    spelt.insert(class, part);
    part
}
