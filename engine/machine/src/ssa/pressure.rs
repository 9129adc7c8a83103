//! Reorders long stretches of code that need more registers than there are. Independent chains of operations that the
//! input interleaves are then finished one after another, if a simulation shows that this spills much less.

use crate::code::Code;
use crate::instruction::Action;
use crate::instruction::Instruction;
use crate::instruction::Virtual;
use rulec_target::Target;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Shorter stretches are left alone.
const SHORTEST: usize = 96;
/// Interleaved chains hide each other's latency, so a new order must save one spill in so many instructions.
const LEAST_GAIN: usize = 24;
/// The same on a target without a pipeline, where no scheduler interleaves them again. Its processor reorders only nearby
/// instructions, and waits less for a spill than for a long chain.
const LEAST_GAIN_UNSCHEDULED: usize = 6;

/// The registers of a bank that are taken to hold values from outside the stretch.
const ELSEWHERE: u32 = 2;

/// A stretch of one block, with its allocated values numbered from zero.
struct Stretch {
    reads: Vec<SmallVec<[usize; 3]>>,
    writes: Vec<SmallVec<[usize; 1]>>,
    /// Whether each instruction may move up.
    floats: Vec<bool>,
    banks: Vec<u8>,
    /// For each value, the instructions that read it.
    readers: Vec<SmallVec<[usize; 2]>>,
}

pub fn run(target: &Target, code: &mut Code) {
    let is_barrier =
        |instruction: &Instruction| matches!(instruction.action, Action::Call { .. } | Action::Assembly { .. });
    let least_gain = if target.pipeline.is_some() || code.prefers_size { LEAST_GAIN } else { LEAST_GAIN_UNSCHEDULED };
    for block in
        code.blocks.keys().filter(|block| code.blocks[*block].instructions.len() > SHORTEST).collect::<Vec<_>>()
    {
        let mut instructions = std::mem::take(&mut code.blocks[block].instructions);
        for instructions in instructions.split_mut(is_barrier).filter(|stretch| stretch.len() >= SHORTEST) {
            if let Some(order) = Stretch::new(target, code, instructions).better_order(target, least_gain) {
                let ordered: Vec<_> = order.iter().map(|index| instructions[*index].clone()).collect();
                instructions.clone_from_slice(&ordered);
            }
        }
        code.blocks[block].instructions = instructions;
    }
}

impl Stretch {
    fn new(target: &Target, code: &Code, instructions: &[Instruction]) -> Stretch {
        let (mut numbers, mut banks) = (FxHashMap::default(), Vec::new());
        let mut number = |value: Virtual| {
            let bank = code.banks[value]?;
            Some(*numbers.entry(value).or_insert_with(|| {
                banks.push(bank);
                banks.len() - 1
            }))
        };
        let reads: Vec<SmallVec<_>> =
            instructions.iter().map(|each| each.reads().filter_map(&mut number).collect()).collect();
        let writes = instructions.iter().map(|each| each.writes().filter_map(&mut number).collect()).collect();
        let mut readers = vec![SmallVec::new(); banks.len()];
        for (index, values) in reads.iter().enumerate() {
            values.iter().for_each(|value: &usize| readers[*value].push(index));
        }
        // Instructions only move up, and no state is live above one that clobbers it until some is set or read.
        let stateless = instructions.iter().take_while(|each| !code.names_state(each)).count();
        let floats = |(index, each): (usize, &Instruction)| match each.clobbers_state(target) {
            true => index < stateless && code.floats_where_state_is_dead(target, each),
            false => code.floats(target, each),
        };
        Stretch { reads, writes, floats: instructions.iter().enumerate().map(floats).collect(), banks, readers }
    }

    fn better_order(&self, target: &Target, least_gain: usize) -> Option<Vec<usize>> {
        let length = self.reads.len();
        let allowed = self.spills(target, &Vec::from_iter(0..length)).checked_sub(length / least_gain)?;
        Some(self.depth_first()).filter(|order| self.spills(target, order) <= allowed)
    }

    /// Follows each instruction with all that it makes ready, and only then goes on in the old order.
    fn depth_first(&self) -> Vec<usize> {
        let mut waiting = vec![0; self.reads.len()];
        self.writes.iter().flatten().flat_map(|value| &self.readers[*value]).for_each(|reader| waiting[*reader] += 1);
        let (mut order, mut done, mut ready) = (Vec::new(), vec![false; self.reads.len()], Vec::new());
        for first in 0..self.reads.len() {
            ready.extend((!done[first]).then_some(first));
            while let Some(index) = ready.pop() {
                done[index] = true;
                order.push(index);
                for &reader in self.writes[index].iter().flat_map(|value| &self.readers[*value]).rev() {
                    waiting[reader] -= 1;
                    ready.extend((waiting[reader] == 0 && self.floats[reader]).then_some(reader));
                }
            }
        }
        order
    }

    /// The stores and reloads of an allocator that evicts the value whose next use is furthest.
    fn spills(&self, target: &Target, order: &[usize]) -> usize {
        // The positions that read each value, last first.
        let mut uses = vec![SmallVec::<[usize; 2]>::new(); self.banks.len()];
        for (position, index) in order.iter().enumerate().rev() {
            self.reads[*index].iter().for_each(|value| uses[*value].push(position));
        }
        let (mut held, mut stored, mut spills) =
            (vec![Vec::new(); target.registers.banks.len()], vec![false; self.banks.len()], 0);
        for &index in order {
            for (values, is_read) in [(&self.reads[index][..], true), (&self.writes[index][..], false)] {
                for &value in values {
                    let (bank, held) = (
                        &target.registers.banks[usize::from(self.banks[value])],
                        &mut held[usize::from(self.banks[value])],
                    );
                    if !held.iter().rev().any(|other| *other == value) {
                        held.retain(|other: &usize| !uses[*other].is_empty());
                        spills += usize::from(stored[value]);
                        let is_full = held.len() as u32 + ELSEWHERE >= bank.allocatable.count_ones();
                        if let Some(furthest) =
                            (0..held.len()).filter(|_| is_full).max_by_key(|at| uses[held[*at]].last())
                        {
                            spills += usize::from(!std::mem::replace(&mut stored[held.swap_remove(furthest)], true));
                        }
                        held.push(value);
                    }
                }
                values.iter().filter(|_| is_read).for_each(|value| _ = uses[*value].pop());
            }
        }
        spills
    }
}
