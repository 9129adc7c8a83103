//! The control-flow graph: successors, predecessors and a depth-first order.

use crate::Block;

/// A dense index that names a node of a graph.
pub trait Node: Copy + Eq {
    fn from_position(position: usize) -> Self;
    fn position(self) -> usize;
}

impl Node for usize {
    fn from_position(position: usize) -> Self {
        position
    }

    fn position(self) -> usize {
        self
    }
}

impl Node for u32 {
    fn from_position(position: usize) -> Self {
        position as u32
    }

    fn position(self) -> usize {
        self as usize
    }
}

impl Node for Block {
    fn from_position(position: usize) -> Self {
        Self::from_u32(position as u32)
    }

    fn position(self) -> usize {
        self.as_u32() as usize
    }
}

/// One list of nodes for each node, all in one vector.
#[derive(Clone, Debug)]
pub(super) struct Adjacency<N> {
    starts: Vec<u32>,
    targets: Vec<N>,
}

impl<N: Node> Adjacency<N> {
    /// Groups edges by their first node, keeping their order.
    pub fn from_edges(count: usize, edges: impl Iterator<Item = (N, N)> + Clone) -> Self {
        // Counts go two places up, so that filling moves each start into its final place.
        let mut starts = vec![0u32; count + 2];
        edges.clone().for_each(|(from, _)| starts[from.position() + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = vec![N::from_position(0); starts[count + 1] as usize];
        edges.for_each(|(from, to)| {
            let next = &mut starts[from.position() + 1];
            targets[*next as usize] = to;
            *next += 1;
        });
        Self { starts, targets }
    }

    pub fn of(&self, node: N) -> &[N] {
        &self.targets[self.starts[node.position()] as usize..self.starts[node.position() + 1] as usize]
    }
}

pub(super) const UNREACHED: u32 = u32::MAX;

/// A graph whose entry is node 0. Parallel edges are kept, and so are the edges of unreachable nodes.
#[derive(Clone, Debug)]
pub struct Cfg<N = usize> {
    successors: Adjacency<N>,
    predecessors: Adjacency<N>,
    reverse_postorder: Vec<N>,
    /// The reachable nodes in depth-first preorder, each with the preorder number of its parent.
    pub(super) preorder: Vec<(N, u32)>,
    pub(super) preorder_numbers: Vec<u32>,
}

impl<N: Node> Cfg<N> {
    pub fn from_successors<I: IntoIterator<Item = N>>(count: usize, mut successors_of: impl FnMut(N) -> I) -> Self {
        let nodes = (0..count).map(N::from_position);
        let mut successors =
            Adjacency { starts: Vec::with_capacity(count + 1), targets: Vec::with_capacity(2 * count) };
        successors.starts.push(0);
        for node in nodes.clone() {
            successors.targets.extend(successors_of(node));
            successors.starts.push(successors.targets.len() as u32);
        }
        let reversed = nodes.flat_map(|from| successors.of(from).iter().map(move |&to| (to, from)));
        let predecessors = Adjacency::from_edges(count, reversed);
        let mut cfg = Self {
            successors,
            predecessors,
            reverse_postorder: Vec::with_capacity(count),
            preorder: Vec::with_capacity(count),
            preorder_numbers: vec![UNREACHED; count],
        };
        if count > 0 {
            cfg.search();
        }
        cfg
    }

    fn search(&mut self) {
        let entry = N::from_position(0);
        self.preorder_numbers[0] = 0;
        self.preorder.push((entry, 0));
        let mut stack = Vec::with_capacity(self.node_count());
        stack.push((entry, self.successors.of(entry).iter()));
        while let Some((node, remaining)) = stack.last_mut() {
            // Visiting the last successor first puts the first one first in reverse postorder.
            match remaining.rfind(|next| self.preorder_numbers[next.position()] == UNREACHED) {
                Some(&next) => {
                    self.preorder_numbers[next.position()] = self.preorder.len() as u32;
                    self.preorder.push((next, self.preorder_numbers[node.position()]));
                    stack.push((next, self.successors.of(next).iter()));
                }
                None => {
                    self.reverse_postorder.push(*node);
                    stack.pop();
                }
            }
        }
        self.reverse_postorder.reverse();
    }

    pub fn node_count(&self) -> usize {
        self.preorder_numbers.len()
    }

    pub fn successors(&self, node: N) -> &[N] {
        self.successors.of(node)
    }

    /// The sources of a node's edges, in ascending order.
    pub fn predecessors(&self, node: N) -> &[N] {
        self.predecessors.of(node)
    }

    /// The reachable nodes. Each comes after its dominators.
    pub fn reverse_postorder(&self) -> &[N] {
        &self.reverse_postorder
    }

    /// Whether some reachable node leads back to itself.
    pub fn has_cycle(&self) -> bool {
        let mut is_passed = vec![false; self.node_count()];
        self.reverse_postorder.iter().any(|&node| {
            is_passed[node.position()] = true;
            self.successors(node).iter().any(|next| is_passed[next.position()])
        })
    }

    pub fn is_reachable(&self, node: N) -> bool {
        self.preorder_numbers[node.position()] != UNREACHED
    }
}
