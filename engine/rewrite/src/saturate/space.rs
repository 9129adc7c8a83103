//! The e-graph of one saturation. egg merges its classes and keeps them congruent, and its analysis folds constants.

use super::group::{Group, Operands};
use crate::node::Leaf;
use crate::{Dictionary, Graph, Node, RuleSet};
use egg::{Analysis, DidMerge, EGraph, Id, Language};
use indexmap::IndexSet;
use rulec_dsl::{Closed, Datum, Evaluator, Type, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) enum Part {
    /// A class of the function's graph.
    Input(Id),
    Constant(Type, Value),
    /// Its operands are earlier parts.
    Operation(Node),
}

/// A term outside any e-graph. Its last part is its root.
#[derive(Clone, Default)]
pub(super) struct Term {
    pub nodes: Vec<Part>,
}

impl Term {
    pub fn push(&mut self, part: Part) -> Id {
        self.nodes.push(part);
        (self.nodes.len() - 1).into()
    }

    pub fn operations(&self) -> usize {
        self.nodes.iter().filter(|part| matches!(part, Part::Operation(_))).count()
    }
}

/// What is known about a class.
#[derive(Clone, Debug)]
pub(super) struct Summary {
    pub ty: Type,
    /// The position of its value among the constants.
    pub constant: Option<u32>,
    /// The operations in its smallest term, counted as a tree.
    pub size: u32,
}

pub(super) struct Summaries<'r> {
    pub rules: &'r RuleSet,
    group: Group,
    constants: IndexSet<(Type, Value), FxBuildHasher>,
    evaluator: Evaluator,
    /// The merges that no law made: of a node with its value, with its operands exchanged, or with its definition.
    pub givens: Vec<[Id; 2]>,
}

impl<'r> Analysis<Node> for Summaries<'r> {
    type Data = Summary;

    fn make(egraph: &mut EGraph<Node, Self>, node: &Node, _: Id) -> Summary {
        let (ty, constant) = (node.ty, node.is(Leaf::Constant).then_some(node.identity));
        if node.is_leaf() {
            // A survivor costs nothing, but laws must still look into it, so its size is that of its definition.
            let is_defined = node.flags != 0;
            return Summary { ty, constant, size: if is_defined { u32::MAX } else { 0 } };
        }
        let size = node.operands().iter().fold(1u32, |size, operand| size.saturating_add(egraph[*operand].data.size));
        let operands: Option<SmallVec<[u32; 4]>> =
            node.operands().iter().map(|operand| egraph[*operand].data.constant).collect();
        Summary { ty, constant: operands.and_then(|operands| egraph.analysis.fold(node, &operands)), size }
    }

    fn merge(&mut self, kept: &mut Summary, other: Summary) -> DidMerge {
        egg::merge_option(&mut kept.constant, other.constant, |_, _| DidMerge(false, false))
            | egg::merge_min(&mut kept.size, other.size)
    }
}

impl Summaries<'_> {
    fn fold(&mut self, node: &Node, operands: &[u32]) -> Option<u32> {
        let (library, operation) = (&self.rules.library, &self.rules.library.operations[node.opcode]);
        let datum = |position: &u32| {
            let (ty, value) = &self.constants[*position as usize];
            Datum::defined(ty.element(), value.clone())
        };
        let operands: SmallVec<[Datum; 4]> = operands.iter().filter(|_| operation.lanewise).map(datum).collect();
        let signature = Some((node.opcode, 0, node.ty.element())).filter(|_| !operands.is_empty())?;
        let (result, _) = self.evaluator.operation(library, signature, &operands, &mut Closed).ok()?;
        (!result.poison.is_true()).then(|| self.constants.insert_full((node.ty, result.value)).0 as u32)
    }
}

pub(super) struct Space<'r> {
    pub egraph: EGraph<Node, Summaries<'r>>,
    /// The inputs that have a definition. Their leaves have a flag.
    survivors: Vec<Id>,
}

impl<'r> Space<'r> {
    pub fn new(graph: &Graph<'r>, group: Group, survivors: &[Id]) -> Space<'r> {
        let (constants, evaluator, givens) = Default::default();
        Space {
            egraph: EGraph::new(Summaries { rules: graph.rules, group, constants, evaluator, givens }),
            survivors: survivors.to_vec(),
        }
    }

    pub fn rules(&self) -> &'r RuleSet {
        self.egraph.analysis.rules
    }

    /// The nodes that have been added.
    pub fn size(&self) -> usize {
        self.egraph.nodes().len()
    }

    pub fn ty(&self, id: Id) -> Type {
        self.egraph[id].data.ty
    }

    pub fn constant(&self, position: u32) -> &Value {
        &self.egraph.analysis.constants[position as usize].1
    }

    pub fn value(&self, id: Id) -> Option<&Value> {
        self.egraph[id].data.constant.map(|position| self.constant(position))
    }

    fn constant_leaf(&mut self, ty: Type, value: Value) -> Node {
        let (position, _) = self.egraph.analysis.constants.insert_full((ty, value));
        Node::leaf(Leaf::Constant, ty, position as u32)
    }

    fn input_leaf(&self, graph: &Graph, class: Id) -> Node {
        let leaf = Node::leaf(Leaf::Opaque, graph.ty(class), usize::from(class) as u32);
        leaf.with_flags(self.survivors.contains(&class).into())
    }

    pub fn add_constant(&mut self, ty: Type, value: Value) -> Id {
        let leaf = self.constant_leaf(ty, value);
        self.egraph.add_uncanonical(leaf)
    }

    pub fn add_input(&mut self, graph: &Graph, class: Id) -> Id {
        self.egraph.add_uncanonical(self.input_leaf(graph, class))
    }

    /// A term with the leaves of this e-graph. The operands of each node are the positions of earlier ones.
    pub fn nodes_of(&mut self, graph: &Graph, term: &Term) -> Vec<Node> {
        let node = |part: &Part| match part {
            Part::Input(class) => self.input_leaf(graph, *class),
            Part::Constant(ty, value) => self.constant_leaf(*ty, value.clone()),
            Part::Operation(node) => *node,
        };
        term.nodes.iter().map(node).collect()
    }

    /// Whether the group may hold a node.
    pub fn takes(&self, node: &Node) -> bool {
        let (rules, group) = (self.rules(), self.egraph.analysis.group);
        let operands =
            || -> Operands { node.operands().iter().map(|id| (self.ty(*id), self.value(*id).cloned())).collect() };
        let exists = || {
            Evaluator::default().accepts(
                &rules.library,
                node.opcode,
                node.ty,
                node.operands().iter().map(|id| self.ty(*id)),
            )
        };
        // Proofs take each lane of a mask to be a source or -1.
        let has_plain_mask = || match (node.operands(), Some(node.opcode) == rules.dictionary.named.shuffle) {
            (&[first, _, mask], true) => self
                .value(mask)
                .is_some_and(|mask| *mask == Dictionary::mask(Dictionary::sources(mask, self.ty(first).lanes)).1),
            _ => true,
        };
        has_plain_mask()
            && (rules.library.operations[node.opcode].guard.is_none() || exists().unwrap_or(false))
            && (rules.laws().is_total(node.opcode) || group.holds(rules, node.opcode, node.ty, &operands()))
    }

    /// The operands of a commutative operation are kept in order, so that one node stands for both orders.
    pub fn add(&mut self, mut node: Node) -> Id {
        node.children_mut().iter_mut().for_each(|operand| *operand = self.egraph.find(*operand));
        if self.rules().library.operations[node.opcode].commutative {
            node.children_mut()[..2].sort_unstable();
        }
        self.egraph.add_uncanonical(node)
    }

    pub fn add_term(&mut self, graph: &Graph, term: &Term) -> Id {
        let mut ids = Vec::<Id>::new();
        for node in self.nodes_of(graph, term) {
            ids.push(match node.is_leaf() {
                true => self.egraph.add_uncanonical(node),
                false => self.add(node.map(|operand| ids[usize::from(operand)])),
            });
        }
        ids[ids.len() - 1]
    }

    /// Merges two classes for a reason that needs no law.
    pub fn define(&mut self, first: Id, second: Id) -> bool {
        let is_new = self.egraph.union(first, second);
        self.egraph.analysis.givens.extend(is_new.then_some([first, second]));
        is_new
    }

    /// Whether a node's operands are not in order, since their classes were merged. Its twin is then in its class.
    pub fn is_unordered(&self, node: &Node) -> bool {
        !node.is_leaf()
            && self.rules().library.operations[node.opcode].commutative
            && node.operands()[0] > node.operands()[1]
    }

    /// Restores congruence, the order of operands, and a leaf for each class that has turned out to be constant.
    pub fn restore(&mut self) {
        loop {
            self.egraph.rebuild();
            let mut missing = Vec::new();
            for class in self.egraph.classes() {
                match class.data.constant {
                    Some(position) if !class.nodes.iter().any(|node| node.is(Leaf::Constant)) => {
                        missing.push((class.id, Node::leaf(Leaf::Constant, class.data.ty, position)));
                    }
                    Some(_) => {}
                    None => missing.extend(
                        class.nodes.iter().filter(|node| self.is_unordered(node)).map(|node| (class.id, *node)),
                    ),
                }
            }
            // The order of egg's classes is that of a hash table.
            missing.sort_unstable();
            let mut is_changed = false;
            for (class, node) in missing {
                let twin = if node.is_leaf() { self.egraph.add_uncanonical(node) } else { self.add(node) };
                is_changed |= self.define(class, twin);
            }
            if !is_changed {
                return;
            }
        }
    }
}
