//! Numbers a function's instructions in reverse postorder, so that the code of a scope lies in a range of numbers.

use super::Key;
use crate::dwarf::scopes::{self, Scope, Scopes};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Cfg, Dominators, Function, Instruction, Pools};
use std::ops::Range;

pub struct Order {
    pub cfg: Cfg<Block>,
    dominators: Dominators<Block>,
    /// The instructions that can be reached, by their numbers.
    pub instructions: Vec<Instruction>,
    pub numbers: SecondaryMap<Instruction, u32>,
    blocks: SecondaryMap<Instruction, Option<Block>>,
    scopes: Scopes,
    ranges: SecondaryMap<Scope, Option<Range<u32>>>,
    /// For each number, the last one from which an edge, or a series of edges, leads back to it or to before it.
    horizons: Vec<u32>,
}

impl Order {
    pub fn new(pools: &Pools, function: &Function) -> Order {
        let cfg = function.cfg();
        let (instructions, numbers, blocks, scopes, ranges, horizons) = Default::default();
        let mut order =
            Order { dominators: Dominators::new(&cfg), cfg, instructions, numbers, blocks, scopes, ranges, horizons };
        for &block in order.cfg.reverse_postorder() {
            for &instruction in &function[block].instructions {
                (order.numbers[instruction], order.blocks[instruction]) =
                    (order.instructions.len() as u32, Some(block));
                order.instructions.push(instruction);
            }
        }
        order.find_ranges(pools, function);
        order.find_horizons(function);
        order
    }

    fn find_ranges(&mut self, pools: &Pools, function: &Function) {
        self.ranges[Scope::FUNCTION] = Some(0..self.prologue() + 1);
        for (number, &instruction) in (0..).zip(&self.instructions) {
            if let Some(location) = function[instruction].location {
                let scope = self.scopes.of_location(pools, location);
                widen(&mut self.ranges[scope], number..number + 1);
            }
        }
        // A scope comes after the one around it.
        for (scope, data) in self.scopes.tree.iter().rev() {
            for &child in &data.children {
                if let Some(range) = self.ranges[child].clone() {
                    widen(&mut self.ranges[scope], range);
                }
            }
        }
    }

    fn find_horizons(&mut self, function: &Function) {
        let mut horizons: Vec<u32> = (0..=self.prologue()).collect();
        for &block in self.cfg.reverse_postorder() {
            let Some(last) = function.terminator(block) else { continue };
            for first in self.cfg.successors(block).iter().filter_map(|&to| function[to].instructions.first()) {
                let horizon = &mut horizons[self.numbers[*first] as usize];
                *horizon = self.numbers[last].max(*horizon);
            }
        }
        (1..horizons.len()).for_each(|number| horizons[number] = horizons[number].max(horizons[number - 1]));
        (0..horizons.len()).rev().for_each(|number| horizons[number] = horizons[horizons[number] as usize]);
        self.horizons = horizons;
    }

    /// The numbers from the first instruction of a variable's scope to the last, if it has any.
    pub fn scope(&self, pools: &Pools, (variable, inlined_at): Key) -> Option<Range<u32>> {
        self.ranges[self.scopes.find(pools, scopes::key(pools, variable, inlined_at)?)?].clone()
    }

    /// The last number from which control can reach some range of numbers.
    pub fn horizon(&self, range: &Range<u32>) -> u32 {
        self.horizons[range.end as usize - 1]
    }

    /// The number that stands for the code before the first instruction. Only the function's own scope has it.
    pub fn prologue(&self) -> u32 {
        self.instructions.len() as u32
    }

    pub fn is_in_entry(&self, instruction: Instruction) -> bool {
        self.blocks[instruction] == Some(Block::ENTRY)
    }

    /// Whether every path to the second instruction passes through the first.
    pub fn precedes(&self, first: Instruction, second: Instruction) -> bool {
        self.numbers[first] < self.numbers[second] && self.is_in_dominator(first, second)
    }

    /// Whether the block of the first instruction is that of the second, or dominates it.
    pub fn is_in_dominator(&self, first: Instruction, second: Instruction) -> bool {
        self.blocks[first].zip(self.blocks[second]).is_some_and(|(own, other)| self.dominators.dominates(own, other))
    }
}

fn widen(range: &mut Option<Range<u32>>, more: Range<u32>) {
    let old = range.take().unwrap_or(more.clone());
    *range = Some(old.start.min(more.start)..old.end.max(more.end));
}
