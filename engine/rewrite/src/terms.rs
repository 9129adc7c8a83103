//! The e-graph of a function's pure operations. It finds an operation again by its operands, and joins those that are equal.
//!
//! Constants and the values of the skeleton have classes too, but nothing is ever found equal to one, so they are not entered.
//! Nor is an operation that the graph finds at one of its operands.

use crate::Node;
use egg::{EGraph, Id, Language};
use rulec_dsl::Opcode;

/// A node as egg sees it here. Its operands [stay canonical](crate::graph), so they are a part of its label, and egg is
/// spared the lists of each class's parents that only rebuilding reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Canonical(Node);

impl Language for Canonical {
    type Discriminant = Opcode;

    fn discriminant(&self) -> Opcode {
        self.0.opcode
    }

    fn matches(&self, other: &Canonical) -> bool {
        self == other
    }

    fn children(&self) -> &[Id] {
        &[]
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut []
    }
}

#[derive(Default)]
pub(crate) struct Terms {
    egraph: EGraph<Canonical, ()>,
    /// The class that each of egg's nodes was entered for.
    classes: Vec<Id>,
}

impl Terms {
    /// The class of a node, which is the `next` one unless it has one already.
    pub fn enter(&mut self, node: Node, next: Id) -> Id {
        let id = self.egraph.add(Canonical(node));
        if let Some(&known) = self.classes.get(usize::from(id)) {
            return known;
        }
        // Only rebuilding and egg's own search read this copy of the node. Freed now, its memory serves the next node
        // while it is still in the processor's cache.
        self.egraph[id].nodes = Vec::new();
        self.classes.push(next);
        next
    }

    /// From now on the second node is found in the class of the first.
    pub fn join(&mut self, nodes: [Node; 2]) {
        if let [Some(first), Some(second)] = nodes.map(|node| self.egraph.lookup(Canonical(node))) {
            self.egraph.union(first, second);
        }
    }
}
