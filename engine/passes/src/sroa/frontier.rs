//! Iterated dominance frontiers, without a frontier for each block: in nested loops those take quadratic room.
//!
//! A *join edge* is one whose source is not the immediate dominator of its target. The frontier of a block is the
//! targets of the join edges that start in its subtree of the dominator tree and end no deeper than the block (Sreedhar
//! and Gao). Sorted by the preorder of their sources, the edges of a subtree are neighbours, and a segment tree of
//! least depths finds the shallow ones among them without looking at the rest.
//!
//! In `if (c) { a } b`, the only join edge is from `a` to `b`. Both have depth 1, so `b` is the frontier of `a`. The
//! entry has the edge in its subtree too, but its depth is 0, so its frontier is empty.
//!
//! An edge that is found leaves the tree until the search ends. So a search takes logarithmic time for each block that
//! it starts from, and for each edge into the blocks that it finds.

use rulec_ir::{Block, Cfg, Dominators};
use std::ops::Range;

/// The depth of an edge that is not in the tree.
const ABSENT: u32 = u32::MAX;

/// The edges that one step of a search looks for.
struct Wanted {
    positions: Range<usize>,
    depths: Range<u32>,
}

pub(super) struct Frontiers<'a> {
    dominators: &'a Dominators<Block>,
    /// The targets of the join edges.
    targets: Vec<Block>,
    /// For each position in the preorder, and for its end, the number of join edges that start before it.
    starts: Vec<u32>,
    /// The segment tree. Node `n` is the lesser of nodes `2n` and `2n + 1`, and the second half is the depths of `targets`.
    depths: Vec<u32>,
    /// The same tree for the greatest depths. Nothing leaves it.
    deepest: Vec<u32>,
    /// The nodes that this search has changed, and what they held.
    log: Vec<(usize, u32)>,
}

impl<'a> Frontiers<'a> {
    pub fn new(cfg: &Cfg<Block>, dominators: &'a Dominators<Block>) -> Frontiers<'a> {
        let (mut targets, mut starts) = (Vec::new(), vec![0]);
        for &block in dominators.preorder() {
            let successors = cfg.successors(block).iter().copied();
            targets.extend(successors.filter(|&to| dominators.immediate_dominator(to) != Some(block)));
            starts.push(targets.len() as u32);
        }
        let leaves = targets.len().next_power_of_two();
        let (mut depths, mut deepest) = (vec![ABSENT; 2 * leaves], vec![0; 2 * leaves]);
        for (leaf, &target) in (leaves..).zip(&targets) {
            (depths[leaf], deepest[leaf]) = (dominators.depth(target), dominators.depth(target));
        }
        for node in (1..leaves).rev() {
            depths[node] = depths[2 * node].min(depths[2 * node + 1]);
            deepest[node] = deepest[2 * node].max(deepest[2 * node + 1]);
        }
        Frontiers { dominators, targets, starts, depths, deepest, log: Vec::new() }
    }

    /// Calls `is_new` for each block in the iterated frontier of the `pending` ones that `root` strictly dominates. It
    /// is called once for each edge, and says whether it sees the block for the first time.
    pub fn iterate(&mut self, root: Block, pending: &mut Vec<Block>, mut is_new: impl FnMut(Block) -> bool) {
        // What lies outside a subtree has no frontier below its root.
        pending.retain(|&block| self.dominators.dominates(root, block));
        while let Some(block) = pending.pop() {
            let subtree = self.dominators.subtree(block);
            let wanted = Wanted {
                positions: self.starts[subtree.start as usize] as usize..self.starts[subtree.end as usize] as usize,
                depths: self.dominators.depth(root) + 1..self.dominators.depth(block) + 1,
            };
            let mut found = |target| pending.extend(is_new(target).then_some(target));
            self.take(1, 0..self.depths.len() / 2, &wanted, &mut found);
        }
        for (node, depth) in self.log.drain(..).rev() {
            self.depths[node] = depth;
        }
    }

    /// Takes the wanted edges out of those below a node, which are `span`.
    fn take(&mut self, node: usize, span: Range<usize>, wanted: &Wanted, found: &mut impl FnMut(Block)) {
        let is_apart = span.start.max(wanted.positions.start) >= span.end.min(wanted.positions.end);
        if is_apart || self.depths[node] >= wanted.depths.end || self.deepest[node] < wanted.depths.start {
            return;
        }
        let least = if span.len() == 1 {
            found(self.targets[span.start]);
            ABSENT
        } else {
            let middle = span.start.midpoint(span.end);
            self.take(2 * node, span.start..middle, wanted, found);
            self.take(2 * node + 1, middle..span.end, wanted, found);
            self.depths[2 * node].min(self.depths[2 * node + 1])
        };
        if least != self.depths[node] {
            self.log.push((node, std::mem::replace(&mut self.depths[node], least)));
        }
    }
}
