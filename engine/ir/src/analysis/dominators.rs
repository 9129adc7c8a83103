//! The dominator tree, by the algorithm of Lengauer and Tarjan with path compression.

use std::ops::Range;

use super::cfg::{Adjacency, Cfg, Node, UNREACHED};

#[derive(Clone, Copy, Debug)]
struct Entry {
    parent: u32,
    /// A dominator further up, or the root itself. These are Myers's skew-binary jump pointers: from depths 1 to 7
    /// they lead to depths 0, 1, 0, 3, 4, 3, 0, so any dominator is a logarithmic number of steps away.
    jump: u32,
    depth: u32,
    /// The node's subtree is `first..first + size` in the tree's preorder.
    first: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators<N = usize> {
    entries: Vec<Entry>,
    children: Adjacency<N>,
    preorder: Vec<N>,
}

impl<N: Node> Dominators<N> {
    pub fn new(cfg: &Cfg<N>) -> Self {
        let mut entries =
            vec![Entry { parent: UNREACHED, jump: 0, depth: 0, first: UNREACHED, size: 1 }; cfg.node_count()];
        for (&(node, _), dominator) in cfg.preorder.iter().zip(immediate_dominators(cfg)).skip(1) {
            entries[node.position()].parent = cfg.preorder[dominator as usize].0.position() as u32;
        }
        let order = cfg.reverse_postorder();
        let edges =
            order.iter().skip(1).map(|&node| (N::from_position(entries[node.position()].parent as usize), node));
        let children = Adjacency::from_edges(cfg.node_count(), edges);
        for node in order.iter().skip(1).rev() {
            let Entry { parent, size, .. } = entries[node.position()];
            entries[parent as usize].size += size;
        }
        if let Some(root) = entries.first_mut() {
            root.first = 0;
        }
        let mut preorder = order.to_vec();
        for &node in order {
            let Entry { first, depth, jump, .. } = entries[node.position()];
            // Two jumps of one length, and the step before them, make one jump.
            let landing = entries[jump as usize];
            let are_equal = depth - landing.depth == landing.depth - entries[landing.jump as usize].depth;
            let jump = if are_equal { landing.jump } else { node.position() as u32 };
            preorder[first as usize] = node;
            let mut next = first + 1;
            for child in children.of(node) {
                let entry = &mut entries[child.position()];
                (entry.first, entry.depth, entry.jump) = (next, depth + 1, jump);
                next += entry.size;
            }
        }
        Self { entries, children, preorder }
    }

    /// Whether every path from the entry to `node` passes `dominator`, in constant time. So a node dominates itself,
    /// and every node dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: N, node: N) -> bool {
        let (above, below) = (&self.entries[dominator.position()], &self.entries[node.position()]);
        below.first == UNREACHED || (above.first <= below.first && below.first - above.first < above.size)
    }

    /// `None` for the entry and for unreachable nodes.
    pub fn immediate_dominator(&self, node: N) -> Option<N> {
        let parent = self.entries[node.position()].parent;
        (parent != UNREACHED).then(|| N::from_position(parent as usize))
    }

    /// The number of strict dominators, or 0 for an unreachable node.
    pub fn depth(&self, node: N) -> u32 {
        self.entries[node.position()].depth
    }

    /// The nodes that `node` immediately dominates, in reverse postorder.
    pub fn children(&self, node: N) -> &[N] {
        self.children.of(node)
    }

    /// The reachable nodes, each followed directly by all that it dominates.
    pub fn preorder(&self) -> &[N] {
        &self.preorder
    }

    /// The positions in [`Dominators::preorder`] of the nodes that a reachable node dominates. Its own is the first.
    pub fn subtree(&self, node: N) -> Range<u32> {
        let Entry { first, size, .. } = self.entries[node.position()];
        first..first + size
    }

    /// The deepest node that dominates both, in logarithmic time.
    pub fn common_dominator(&self, first: N, second: N) -> N {
        let mut node = first;
        while !self.dominates(node, second) {
            let Some(parent) = self.immediate_dominator(node) else { return second };
            let jump = N::from_position(self.entries[node.position()].jump as usize);
            node = if self.dominates(jump, second) { parent } else { jump };
        }
        node
    }
}

/// The part of the depth-first tree that has been processed. All numbers are preorder numbers.
struct Forest {
    ancestor: Vec<u32>,
    /// The node with the least semidominator on the compressed path to `ancestor`.
    best: Vec<u32>,
    semidominator: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator on the path from `node` up to, but without, its root.
    fn evaluate(&mut self, node: usize) -> usize {
        let mut top = node;
        while self.ancestor[top] != UNREACHED && self.ancestor[self.ancestor[top] as usize] != UNREACHED {
            self.path.push(top);
            top = self.ancestor[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semidominator[self.best[top] as usize] < self.semidominator[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            self.ancestor[below] = self.ancestor[top];
            top = below;
        }
        self.best[node] as usize
    }
}

/// The immediate dominator of each reachable node, both as preorder numbers.
fn immediate_dominators<N: Node>(cfg: &Cfg<N>) -> Vec<u32> {
    let count = cfg.preorder.len();
    let identity: Vec<u32> = (0..count as u32).collect();
    let mut forest =
        Forest { ancestor: vec![UNREACHED; count], best: identity.clone(), semidominator: identity, path: Vec::new() };
    let mut dominators = vec![0; count];
    // Linked lists of the nodes that share a semidominator.
    let (mut bucket, mut next_in_bucket) = (vec![UNREACHED; count], vec![UNREACHED; count]);
    for number in (1..count).rev() {
        let (node, parent) = cfg.preorder[number];
        for predecessor in cfg.predecessors(node).iter().filter(|&&predecessor| cfg.is_reachable(predecessor)) {
            let best = forest.evaluate(cfg.preorder_numbers[predecessor.position()] as usize);
            forest.semidominator[number] = forest.semidominator[number].min(forest.semidominator[best]);
        }
        next_in_bucket[number] = std::mem::replace(&mut bucket[forest.semidominator[number] as usize], number as u32);
        forest.ancestor[number] = parent;
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], UNREACHED);
        while waiting != UNREACHED {
            let best = forest.evaluate(waiting as usize);
            dominators[waiting as usize] = if forest.semidominator[best] < parent { best as u32 } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    }
    for number in 1..count {
        if dominators[number] != forest.semidominator[number] {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    dominators
}
