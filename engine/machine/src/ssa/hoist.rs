//! Moves what a loop computes from constants and outer values to before the loop. Lowering makes such instructions
//! after every pass over the IR has run. Where registers run out, spilling puts the cheap ones back.

use crate::analysis::Flow;
use crate::code::Block;
use crate::code::Code;
use crate::instruction::Access;
use crate::instruction::Action;
use crate::instruction::Argument;
use crate::instruction::Arguments;
use crate::instruction::Instruction;
use crate::instruction::Virtual;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::InstructionId;
use rulec_target::Target;
use rustc_hash::FxHashMap;

/// The least share of a loop's rounds in which an instruction must run to deserve a register throughout.
const LEAST_SHARE: f32 = 0.2;

struct Hoister<'a> {
    target: &'a Target,
    flow: &'a Flow,
    /// The block that defines each value.
    homes: SecondaryMap<Virtual, u32>,
    /// The values that some use would have to copy, if they lived on after it.
    copied: Vec<bool>,
    /// The result of each instruction that has moved, by its new block and its inputs.
    moved: FxHashMap<(u32, InstructionId, Arguments), Virtual>,
    replacements: SecondaryMap<Virtual, Option<Virtual>>,
}

pub fn run(target: &Target, code: &mut Code) {
    let flow = &code.flow();
    if flow.loops.iter().len() == 0 {
        return;
    }
    let mut hoister = Hoister::new(target, code, flow);
    for &index in flow.cfg.reverse_postorder() {
        let (block, in_loop) = (Block::from_u32(index), flow.loops.loop_of(index).is_some());
        if !in_loop && hoister.replacements.is_empty() {
            continue;
        }
        let mut instructions = std::mem::take(&mut code.blocks[block].instructions);
        instructions.retain_mut(|instruction| {
            for argument in instruction.arguments.iter_mut().filter(|_| !hoister.replacements.is_empty()) {
                if let Argument::Virtual(value, _) = argument {
                    hoister.rename(value);
                }
            }
            !in_loop || hoister.hoist(code, index, instruction).is_none()
        });
        code.blocks[block].instructions = instructions;
        code.blocks[block].arguments.iter_mut().for_each(|value| hoister.rename(value));
    }
}

impl<'a> Hoister<'a> {
    fn new(target: &'a Target, code: &Code, flow: &'a Flow) -> Self {
        let (mut homes, mut copied) = (SecondaryMap::with_capacity(code.banks.len()), vec![false; code.banks.len()]);
        homes.resize(code.banks.len());
        for (id, block) in &code.blocks {
            block.parameters.iter().for_each(|&parameter| homes[parameter] = id.as_u32());
            block.arguments.iter().for_each(|argument| copied[argument.index()] = true);
            for instruction in &block.instructions {
                for (value, access) in instruction.virtuals() {
                    match access {
                        Access::Read => {}
                        Access::ReadFrom(_) => copied[value.index()] = true,
                        _ => homes[value] = id.as_u32(),
                    }
                    if let Access::Tied(input) = access
                        && let Argument::Virtual(overwritten, _) = instruction.arguments[usize::from(input)]
                    {
                        copied[overwritten.index()] = true;
                    }
                }
            }
        }
        Hoister { target, flow, homes, copied, moved: FxHashMap::default(), replacements: SecondaryMap::new() }
    }

    fn rename(&self, value: &mut Virtual) {
        *value = self.replacements[*value].unwrap_or(*value);
    }

    /// `None` if the instruction stays.
    fn hoist(&mut self, code: &mut Code, from: u32, instruction: &Instruction) -> Option<()> {
        let (Action::Plain(id), Some(&Argument::Virtual(result, _))) =
            (instruction.action, instruction.arguments.first())
        else {
            return None;
        };
        let library = &self.target.rules.library;
        let template = &library.instructions[id];
        let pays = template.size > library.machine.instruction_bytes || !self.copied[result.index()];
        if template.results != 1 || !pays {
            return None;
        }
        let to = self.destination(code, from, instruction)?;
        // State enters no block that has several predecessors, such as a header.
        let before = &code.blocks[Block::from_u32(to)];
        let is_state_dead =
            before.exit() == Action::Jump && self.flow.cfg.predecessors(before.successors[0].as_u32()).len() > 1;
        if !code.floats_where_state_is_dead(self.target, instruction)
            || instruction.clobbers_state(self.target) && !is_state_dead
        {
            return None;
        }
        let first =
            *self.moved.entry((to, id, instruction.arguments[template.outputs.len()..].into())).or_insert(result);
        if first == result {
            self.homes[result] = to;
            let instructions = &mut code.blocks[Block::from_u32(to)].instructions;
            instructions
                .insert(instructions.len() - 1, Instruction { note: Default::default(), ..instruction.clone() });
        } else {
            self.replacements[result] = Some(first);
        }
        Some(())
    }

    /// The block before the outermost loop that an instruction can leave, and is worth taking out of.
    fn destination(&self, code: &Code, from: u32, instruction: &Instruction) -> Option<u32> {
        let Flow { loops, dominators, .. } = self.flow;
        let frequency = |block: u32| code.blocks[Block::from_u32(block)].frequency;
        let outward = |&block: &u32| {
            let header = loops.header(loops.loop_of(block)?);
            let before = dominators.immediate_dominator(header)?;
            let ending = code.blocks[Block::from_u32(before)].instructions.last()?;
            let is_ready = |value: Virtual| {
                dominators.dominates(self.homes[value], before) && ending.writes().all(|late| late != value)
            };
            let pays = frequency(block) >= LEAST_SHARE * frequency(header) && frequency(before) < frequency(block);
            (pays && instruction.reads().all(is_ready)).then_some(before)
        };
        std::iter::successors(Some(from), outward).skip(1).last()
    }
}
