//! Finds the blocks that need a phi for a slot: those where different stores meet, and the slot is read afterwards.
//!
//! Stores meet in the iterated dominance frontier of their blocks. Each such *merge* defines the slot as a store does,
//! and a read then sees the nearest definition that dominates it. So the merges that are read are found by going from
//! each read to that definition, and from a merge on to the ends of its predecessors. The blocks in between are never
//! visited, and a slot costs no more for being live across thousands of them.

use super::frontier::Frontiers;
use super::survey::{Role, Slot};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Cfg, Dominators};
use smallvec::SmallVec;

/// Each field holds the number of the last slot for which it was true, so nothing is cleared between slots.
#[derive(Clone, Copy, Default)]
struct Marks {
    stores: u32,
    is_live: u32,
    merges: u32,
}

pub(super) struct Placement<'a> {
    cfg: &'a Cfg<Block>,
    dominators: &'a Dominators<Block>,
    frontiers: Frontiers<'a>,
    marks: SecondaryMap<Block, Marks>,
    current: u32,
    pending: Vec<Block>,
    /// The blocks that store or merge the current slot.
    definitions: Vec<Block>,
    /// The dominator tree's preorder in stretches: where each starts, and the nearest definition that dominates it.
    stretches: Vec<(u32, Option<Block>)>,
}

impl<'a> Placement<'a> {
    pub fn new(cfg: &'a Cfg<Block>, dominators: &'a Dominators<Block>) -> Placement<'a> {
        let (marks, pending, definitions, stretches) = Default::default();
        let frontiers = Frontiers::new(cfg, dominators);
        Placement { cfg, dominators, frontiers, marks, current: 0, pending, definitions, stretches }
    }

    /// A lifetime marker counts as a store, since no value outlives it.
    pub fn phi_blocks(&mut self, slot: &Slot) -> Vec<Block> {
        self.current += 1;
        self.definitions.clear();
        let mut readers = SmallVec::<[Block; 8]>::new();
        let runs = slot.accesses.chunk_by(|first, second| first.block == second.block);
        for run in runs.filter(|run| self.cfg.is_reachable(run[0].block)) {
            let block = run[0].block;
            readers.extend(matches!(run[0].role, Role::Load(_)).then_some(block));
            if run.iter().any(|access| !matches!(access.role, Role::Load(_))) {
                self.marks[block].stores = self.current;
                self.definitions.push(block);
            }
        }
        let mut merges = self.root(&readers).map_or_else(Vec::new, |root| self.merges(root));
        if !merges.is_empty() {
            self.definitions.extend(merges.iter().filter(|&&merge| self.marks[merge].stores != self.current));
            self.cut_into_stretches();
            self.mark_live(&readers);
            merges.retain(|&block| self.marks[block].is_live == self.current);
        }
        merges
    }

    /// The deepest store that comes before every read, or else the entry. The slot is live only below it, so the
    /// counter of an inner loop is not merged in each loop around it. `None` if nothing reads the slot.
    fn root(&self, readers: &[Block]) -> Option<Block> {
        let dominators = self.dominators;
        let common = readers.iter().copied().reduce(|first, second| dominators.common_dominator(first, second))?;
        let before = self.definitions.iter().filter(|&&store| store != common && dominators.dominates(store, common));
        Some(before.copied().max_by_key(|&store| dominators.depth(store)).unwrap_or(Block::ENTRY))
    }

    fn merges(&mut self, root: Block) -> Vec<Block> {
        let mut merges = Vec::new();
        self.pending.extend(&self.definitions);
        self.frontiers.iterate(root, &mut self.pending, |merge| {
            let is_new = std::mem::replace(&mut self.marks[merge].merges, self.current) != self.current;
            merges.extend(is_new.then_some(merge));
            is_new
        });
        merges
    }

    /// Subtrees nest, so where that of a definition ends, the definition around it holds again.
    fn cut_into_stretches(&mut self) {
        let dominators = self.dominators;
        self.definitions.sort_unstable_by_key(|&block| dominators.subtree(block).start);
        self.stretches.clear();
        self.stretches.push((0, None));
        let mut open = SmallVec::<[Block; 8]>::new();
        for next in self.definitions.iter().copied().map(Some).chain([None]) {
            let start = next.map_or(u32::MAX, |block| dominators.subtree(block).start);
            while let Some(end) = open.last().map(|&block| dominators.subtree(block).end).filter(|&end| end <= start) {
                open.pop();
                self.stretches.push((end, open.last().copied()));
            }
            self.stretches.push((start, next));
            open.extend(next);
        }
    }

    /// The merge whose value the slot has at the end of a block, unless it has that of a store or none.
    fn merge_at_end(&self, block: Block) -> Option<Block> {
        let position = self.dominators.subtree(block).start;
        let (_, nearest) = self.stretches[self.stretches.partition_point(|&(start, _)| start <= position) - 1];
        nearest.filter(|&nearest| self.marks[nearest].stores != self.current)
    }

    fn merge_at_start(&self, block: Block) -> Option<Block> {
        if self.marks[block].merges == self.current {
            return Some(block);
        }
        self.merge_at_end(self.dominators.immediate_dominator(block)?)
    }

    fn mark_live(&mut self, readers: &[Block]) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(readers.iter().filter_map(|&reader| self.merge_at_start(reader)));
        while let Some(merge) = pending.pop() {
            if std::mem::replace(&mut self.marks[merge].is_live, self.current) != self.current {
                let sources = self.cfg.predecessors(merge).iter().filter(|&&from| self.cfg.is_reachable(from));
                pending.extend(sources.filter_map(|&from| self.merge_at_end(from)));
            }
        }
        self.pending = pending;
    }
}
