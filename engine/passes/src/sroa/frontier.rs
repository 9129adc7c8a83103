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

pub(super) struct Frontiers<'a> {
    dominators: &'a Dominators<Block>,
    /// The targets of the join edges.
    targets: Vec<Block>,
    /// For each position in the preorder, and for its end, the number of join edges that start before it.
    starts: Vec<u32>,
    /// The segment tree. Node `n` is the lesser of nodes `2n` and `2n + 1`, and the second half is the depths of `targets`.
    depths: Vec<u32>,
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
        let mut depths = vec![ABSENT; 2 * leaves];
        for (depth, &target) in depths[leaves..].iter_mut().zip(&targets) {
            *depth = dominators.depth(target);
        }
        for node in (1..leaves).rev() {
            depths[node] = depths[2 * node].min(depths[2 * node + 1]);
        }
        Frontiers { dominators, targets, starts, depths, log: Vec::new() }
    }

    /// Calls `is_new` for each block in the iterated frontier of the `pending` ones, which must be reachable. It is
    /// called once for each edge, and says whether it sees the block for the first time.
    pub fn iterate(&mut self, pending: &mut Vec<Block>, mut is_new: impl FnMut(Block) -> bool) {
        while let Some(block) = pending.pop() {
            let subtree = self.dominators.subtree(block);
            let edges = self.starts[subtree.start as usize] as usize..self.starts[subtree.end as usize] as usize;
            let mut found = |target| pending.extend(is_new(target).then_some(target));
            self.take(1, 0..self.depths.len() / 2, &edges, self.dominators.depth(block), &mut found);
        }
        for (node, depth) in self.log.drain(..).rev() {
            self.depths[node] = depth;
        }
    }

    /// Takes out those of the `wanted` edges that end no deeper than `depth`. `span` is the edges below `node`.
    fn take(
        &mut self,
        node: usize,
        span: Range<usize>,
        wanted: &Range<usize>,
        depth: u32,
        found: &mut impl FnMut(Block),
    ) {
        if self.depths[node] > depth || span.start.max(wanted.start) >= span.end.min(wanted.end) {
            return;
        }
        let least = if span.len() == 1 {
            found(self.targets[span.start]);
            ABSENT
        } else {
            let middle = span.start.midpoint(span.end);
            self.take(2 * node, span.start..middle, wanted, depth, found);
            self.take(2 * node + 1, middle..span.end, wanted, depth, found);
            self.depths[2 * node].min(self.depths[2 * node + 1])
        };
        if least != self.depths[node] {
            self.log.push((node, std::mem::replace(&mut self.depths[node], least)));
        }
    }
}
