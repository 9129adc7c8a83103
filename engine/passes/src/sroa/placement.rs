//! Finds the blocks that need a phi for a slot: those where different stores meet, and the slot is read afterwards.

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
    frontiers: SecondaryMap<Block, SmallVec<[Block; 4]>>,
    marks: SecondaryMap<Block, Marks>,
    current: u32,
    pending: Vec<Block>,
}

impl<'a> Placement<'a> {
    pub fn new(cfg: &'a Cfg<Block>, dominators: &Dominators<Block>) -> Placement<'a> {
        let mut frontiers = SecondaryMap::<Block, SmallVec<[Block; 4]>>::new();
        for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            for &predecessor in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
                let mut runner = Some(predecessor);
                while let Some(above) = runner.filter(|_| runner != dominators.immediate_dominator(block))
                    && frontiers[above].last() != Some(&block)
                {
                    frontiers[above].push(block);
                    runner = dominators.immediate_dominator(above);
                }
            }
        }
        Placement { cfg, frontiers, marks: SecondaryMap::new(), current: 0, pending: Vec::new() }
    }

    /// A lifetime marker counts as a store, since no value outlives it.
    pub fn phi_blocks(&mut self, slot: &Slot) -> Vec<Block> {
        self.current += 1;
        let mut readers = SmallVec::<[Block; 8]>::new();
        for run in slot.accesses.chunk_by(|first, second| first.block == second.block) {
            let block = run[0].block;
            readers.extend(matches!(run[0].role, Role::Load(_)).then_some(block));
            if run.iter().any(|access| !matches!(access.role, Role::Load(_))) {
                self.marks[block].stores = self.current;
                self.pending.push(block);
            }
        }
        if readers.is_empty() {
            self.pending.clear();
        }
        let mut merges = self.merges();
        if !merges.is_empty() {
            self.mark_live(&readers);
            merges.retain(|&block| self.marks[block].is_live == self.current);
        }
        merges
    }

    /// The iterated dominance frontier of the pending blocks.
    fn merges(&mut self) -> Vec<Block> {
        let mut merges = Vec::new();
        while let Some(block) = self.pending.pop() {
            for &merge in &self.frontiers[block] {
                if std::mem::replace(&mut self.marks[merge].merges, self.current) != self.current {
                    merges.push(merge);
                    self.pending.push(merge);
                }
            }
        }
        merges
    }

    fn mark_live(&mut self, readers: &[Block]) {
        self.pending.extend(readers);
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.marks[block].is_live, self.current) != self.current {
                let predecessors = self.cfg.predecessors(block).iter();
                self.pending.extend(predecessors.filter(|&&from| self.marks[from].stores != self.current));
            }
        }
    }
}
