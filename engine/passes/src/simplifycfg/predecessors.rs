//! The edges into each block, kept in step with the entries of its phis.
//!
//! Most blocks have a few edges, which are searched one by one and keep their order. A *wide* block, such as the one
//! after a large `switch`, would make that quadratic. So its phis all list their entries in the order of its
//! predecessors, an index gives the positions of each source, and the last edge takes the place of one that is removed.
//! Finding, adding, removing or renaming an edge then takes constant time for each phi.

use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Function, Instruction, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// With more edges than this, an index takes less time than the searches that it saves.
pub(super) const FEW_EDGES: usize = 32;

pub(super) struct Predecessors {
    /// Once for each edge.
    sources: SecondaryMap<Block, SmallVec<[Block; 4]>>,
    /// A block that has been wide stays so.
    wide: FxHashMap<Block, Index>,
}

#[derive(Default)]
struct Index {
    /// The positions of the edges from each source.
    positions: FxHashMap<Block, SmallVec<[u32; 2]>>,
    /// For each position, where it is in the list of its source.
    ranks: Vec<u32>,
}

impl Index {
    fn push(&mut self, from: Block) {
        let positions = self.positions.entry(from).or_default();
        positions.push(self.ranks.len() as u32);
        self.ranks.push(positions.len() as u32 - 1);
    }

    fn find(&self, from: Block) -> Option<usize> {
        Some(*self.positions.get(&from)?.last()? as usize)
    }

    /// Gives the position of an edge from a block to the last edge, whose source is `last`.
    fn swap_remove(&mut self, from: Block, last: Block) -> Option<usize> {
        let position = self.positions.get_mut(&from)?.pop()? as usize;
        self.ranks.swap_remove(position);
        if let Some(&rank) = self.ranks.get(position) {
            self.positions.get_mut(&last)?[rank as usize] = position as u32;
        }
        Some(position)
    }
}

impl std::ops::Index<Block> for Predecessors {
    type Output = [Block];

    fn index(&self, block: Block) -> &[Block] {
        &self.sources[block]
    }
}

impl Predecessors {
    pub fn new(function: &mut Function) -> Predecessors {
        let mut predecessors = Predecessors { sources: SecondaryMap::new(), wide: FxHashMap::default() };
        predecessors.sources.resize(function.blocks.len());
        for &block in &function.layout {
            function.successors(block).iter().for_each(|&successor| predecessors.sources[successor].push(block));
        }
        for block in function.blocks.keys() {
            predecessors.index_if_wide(function, block);
        }
        predecessors
    }

    /// The first phi, if there is one, decides the order.
    fn index_if_wide(&mut self, function: &mut Function, block: Block) {
        let sources = &mut self.sources[block];
        if sources.len() <= FEW_EDGES || self.wide.contains_key(&block) {
            return;
        }
        let phis = function.phis(block).to_vec();
        if let Some(&first) = phis.first() {
            *sources = SmallVec::from_slice(&function[first].blocks);
        }
        for phi in phis {
            let data = &mut function[phi];
            if data.blocks[..] != sources[..] {
                let values: FxHashMap<Block, Value> = data.incoming().map(|(value, from)| (from, value)).collect();
                data.operands = sources.iter().map(|from| values[from]).collect();
                data.blocks = sources[..].into();
            }
        }
        let index = self.wide.entry(block).or_default();
        sources.iter().for_each(|&from| index.push(from));
    }

    pub fn has_edge(&self, from: Block, to: Block) -> bool {
        match self.wide.get(&to) {
            Some(index) => index.find(from).is_some(),
            None => self.sources[to].contains(&from),
        }
    }

    /// What a phi of `to` lists for the edges from a block.
    pub fn incoming(&self, function: &Function, phi: Instruction, from: Block, to: Block) -> Option<Value> {
        let position = match self.wide.get(&to) {
            Some(index) => index.find(from),
            None => function[phi].blocks.iter().position(|&own| own == from),
        };
        Some(function[phi].operands[position?])
    }

    /// `values` has one for each phi of `to`.
    pub fn add(&mut self, function: &mut Function, from: Block, to: Block, values: &[Value]) {
        for (&phi, &value) in function.blocks[to].instructions.iter().zip(values) {
            function.instructions[phi].operands.push(value);
            function.instructions[phi].blocks.push(from);
        }
        self.sources[to].push(from);
        match self.wide.get_mut(&to) {
            Some(index) => index.push(from),
            None => self.index_if_wide(function, to),
        }
    }

    /// Removes one edge, and gives the values that the phis had for it.
    pub fn remove(&mut self, function: &mut Function, from: Block, to: Block) -> SmallVec<[Value; 8]> {
        let (sources, mut values) = (&mut self.sources[to], SmallVec::new());
        let phis = &function.blocks[to].instructions[..function.phis(to).len()];
        if let Some(index) = self.wide.get_mut(&to) {
            if let Some(position) = sources.last().and_then(|&last| index.swap_remove(from, last)) {
                sources.swap_remove(position);
                for &phi in phis {
                    function.instructions[phi].blocks.swap_remove(position);
                    values.push(function.instructions[phi].operands.swap_remove(position));
                }
            }
            return values;
        }
        for &phi in phis {
            let data = &mut function.instructions[phi];
            if let Some(position) = data.blocks.iter().rposition(|&own| own == from) {
                data.blocks.remove(position);
                values.push(data.operands.remove(position));
            }
        }
        if let Some(position) = sources.iter().rposition(|&own| own == from) {
            sources.remove(position);
        }
        values
    }

    /// Makes the edges from `old` to a block come from `new`, which has none to it yet.
    pub fn rename(&mut self, function: &mut Function, to: Block, old: Block, new: Block) {
        let Some(index) = self.wide.get_mut(&to) else {
            function.rename_incoming(to, old, new);
            return self.sources[to].iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        };
        let Some(positions) = index.positions.remove(&old) else { return };
        let phis = &function.blocks[to].instructions[..function.phis(to).len()];
        for position in positions.iter().map(|&position| position as usize) {
            self.sources[to][position] = new;
            phis.iter().for_each(|&phi| function.instructions[phi].blocks[position] = new);
        }
        index.positions.insert(new, positions);
    }
}
