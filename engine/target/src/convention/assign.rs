//! Gives arguments their registers and stack slots, by following the clauses of a convention.

use super::{Clause, Convention, ItemKind, Overflow, SlotAlignment, Split};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// An argument, or a part of one that is assigned by itself. Sizes are in bytes.
#[derive(Clone, Copy)]
pub struct Item {
    pub kind: ItemKind,
    pub size: u32,
    pub member_size: u32,
    pub alignment: u32,
    pub named: bool,
}

/// An item starts in some slots of a pool, and what remains of it lies at an offset on the stack.
pub struct Assignment {
    pub pool: usize,
    pub slots: Range<u32>,
    pub stack: Option<u32>,
}

/// A clause gives an item so many slots, of which the first is a multiple of `step`.
pub struct Demand<'t> {
    pub clause: &'t Clause,
    pub needed: u32,
    pub step: u32,
}

/// The slots and stack bytes that the items so far have taken.
#[derive(Clone)]
pub struct Assigner<'t> {
    convention: &'t Convention,
    clauses: &'t [Clause],
    taken: SmallVec<[u64; 4]>,
    pub stack: u32,
    /// The most that an item on the stack needs.
    pub stack_alignment: u32,
}

fn slots_below(end: u32) -> u64 {
    (1 << end) - 1
}

impl<'t> Assigner<'t> {
    pub fn new(convention: &'t Convention, clauses: &'t [Clause]) -> Self {
        Assigner { convention, clauses, taken: smallvec![0; convention.pools.len()], stack: 0, stack_alignment: 1 }
    }

    /// The bytes at the bottom of its frame that a caller needs.
    pub fn outgoing(&self) -> u32 {
        self.convention.reserved_stack + self.stack
    }

    /// The slot after the last one that is taken.
    pub fn next_slot(&self, pool: usize) -> u32 {
        u64::BITS - self.taken[pool].leading_zeros()
    }

    /// What each clause that matches an item asks of its pool.
    pub fn demands(&self, item: Item) -> impl Iterator<Item = Demand<'t>> + use<'t> {
        let convention = self.convention;
        let matches = move |clause: &&Clause| {
            (clause.kinds.is_empty() || clause.kinds.contains(&item.kind))
                && clause.named.is_none_or(|named| named == item.named)
        };
        self.clauses.iter().filter(matches).map(move |clause| {
            let pool = &convention.pools[clause.pool];
            // No two members of a homogeneous aggregate share a slot.
            let stride = if item.kind == ItemKind::Homogeneous { item.member_size.min(pool.slot) } else { pool.slot };
            let step = match clause.align {
                SlotAlignment::Slot => 1,
                SlotAlignment::Item => item.alignment.min(convention.maximum_alignment).div_ceil(pool.slot),
                SlotAlignment::Member => item.member_size.div_ceil(pool.slot),
            };
            Demand { clause, needed: item.size.div_ceil(stride), step }
        })
    }

    pub fn assign(&mut self, item: Item) -> Assignment {
        let alignment = item.alignment.min(self.convention.maximum_alignment);
        for Demand { clause, needed, step } in self.demands(item) {
            let pool = &self.convention.pools[clause.pool];
            let total = pool.slots();
            let next = self.next_slot(clause.pool).next_multiple_of(step);
            let taken = &mut self.taken[clause.pool];
            let starts = (if pool.back_fill { 0 } else { next }..).step_by(step as usize);
            let mut starts = starts.take_while(|start| start + needed <= total);
            if let Some(start) = starts.find(|start| *taken & slots_below(needed) << start == 0) {
                *taken |= slots_below(needed) << start;
                return Assignment { pool: clause.pool, slots: start..start + needed, stack: None };
            }
            let splits = match clause.split {
                Split::Never => false,
                Split::Always => true,
                Split::IfStackEmpty => self.stack == 0,
            };
            if splits && next < total {
                *taken = slots_below(total);
                let stack = self.reserve(item.size - (total - next) * pool.slot, 1);
                return Assignment { pool: clause.pool, slots: next..total, stack };
            }
            if let Overflow::Close = clause.overflow {
                *taken = slots_below(total);
                break;
            }
        }
        Assignment { pool: 0, slots: 0..0, stack: self.reserve(item.size, alignment) }
    }

    fn reserve(&mut self, size: u32, alignment: u32) -> Option<u32> {
        self.stack_alignment = self.stack_alignment.max(alignment);
        let offset = self.stack.next_multiple_of(alignment);
        self.stack = (offset + size).next_multiple_of(self.convention.stack_slot);
        Some(offset)
    }
}
