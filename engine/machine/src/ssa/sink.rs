//! Moves an instruction down to the block that needs its results, if that runs less often.

use crate::analysis::{Flow, StateLiveness};
use crate::code::Block;
use crate::code::Code;
use crate::instruction::Action;
use crate::instruction::Instruction;
use crate::instruction::Virtual;
use cranelift_entity::SecondaryMap;
use rulec_target::Target;
use std::cell::OnceCell;

/// A block that only jumps vanishes unless it gains an instruction, so it must take less than this share of the runs.
const UNLIKELY: f32 = 0.4;
/// The most blocks that are tried for one instruction.
const MAX_CLIMB: usize = 8;

struct Sinker<'a> {
    target: &'a Target,
    flow: &'a Flow,
    /// For each value, the last block that dominates the uses seen so far.
    needed: SecondaryMap<Virtual, Option<u32>>,
    state: OnceCell<StateLiveness>,
}

pub fn run(target: &Target, code: &mut Code) {
    let flow = &code.flow();
    let mut sinker =
        Sinker { target, flow, needed: SecondaryMap::with_capacity(code.banks.len()), state: OnceCell::new() };
    sinker.needed.resize(code.banks.len());
    // What each block gains, last first. Going backwards, every use is placed before its definition is.
    let mut gained = SecondaryMap::<Block, Vec<Instruction>>::new();
    let mut destinations = Vec::with_capacity(64);
    for &index in flow.cfg.reverse_postorder().iter().rev() {
        let block = Block::from_u32(index);
        code.blocks[block].arguments.iter().for_each(|&value| sinker.need(value, index));
        for instruction in code.blocks[block].instructions.iter().rev() {
            let destination = sinker.destination(code, index, instruction).unwrap_or(index);
            instruction.reads().for_each(|value| sinker.need(value, destination));
            destinations.push(destination);
        }
        if destinations.iter().any(|&destination| destination != index) {
            let instructions = &mut code.blocks[block].instructions;
            let mut backwards = destinations.iter().rev();
            let moved: Vec<_> = instructions.extract_if(.., |_| backwards.next() != Some(&index)).collect();
            for (instruction, &to) in moved.into_iter().rev().zip(destinations.iter().filter(|&&to| to != index)) {
                gained[Block::from_u32(to)].push(instruction);
            }
        }
        destinations.clear();
    }
    for (block, gained) in gained.iter_mut().filter(|(_, gained)| !gained.is_empty()) {
        code.blocks[block].instructions.splice(..0, gained.drain(..).rev());
    }
}

impl Sinker<'_> {
    fn need(&mut self, value: Virtual, block: u32) {
        self.needed[value] = Some(self.needed[value].map_or(block, |other| self.common(other, block)));
    }

    fn common(&self, first: u32, second: u32) -> u32 {
        if first == second { first } else { self.flow.dominators.common_dominator(first, second) }
    }

    fn destination(&self, code: &Code, from: u32, instruction: &Instruction) -> Option<u32> {
        let needs = instruction.writes().filter_map(|value| self.needed[value]);
        let lowest = needs.reduce(|first, second| self.common(first, second)).filter(|&lowest| lowest != from)?;
        let floats = code.floats_where_state_is_dead(self.target, instruction);
        let is_state_live = |block| self.state.get_or_init(|| StateLiveness::new(self.target, code)).at_entry(block);
        let Flow { loops, dominators, .. } = self.flow;
        let frequency = code.blocks[Block::from_u32(from)].frequency;
        let pays = |&block: &u32| {
            let data = &code.blocks[Block::from_u32(block)];
            let only_jumps = matches!(&data.instructions[..], [only] if only.action == Action::Jump);
            loops.loop_of(block) == loops.loop_of(from)
                && data.frequency < frequency * if only_jumps { UNLIKELY } else { 0.99 }
                && !(instruction.clobbers_state(self.target) && is_state_live(Block::from_u32(block)))
        };
        let path = std::iter::successors(Some(lowest), |&block| dominators.immediate_dominator(block));
        path.take_while(|&block| floats && block != from).take(MAX_CLIMB).find(pays)
    }
}
