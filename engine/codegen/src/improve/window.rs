//! Applies window rules, each of which joins two instructions that read one register into a single instruction.

use super::joined;
use crate::code::{Access, Action, Argument, Code, Instruction, Virtual};
use crate::emit::Flow;
use crate::lists::Lists;
use crate::skeleton::Block;
use crate::{Error, Target};
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_dsl::{Ordering, Template};

/// The most instructions that one may move past.
const MAX_DISTANCE: usize = 24;
/// A register with more readers than this brings none of them together.
const MAX_READERS: usize = 16;

/// The position of an instruction. Parameters come before position 0, and block arguments after the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    block: Block,
    position: usize,
}

struct Joiner<'a> {
    target: &'a Target,
    flow: &'a Flow,
    /// `None` for a parameter of the block.
    definitions: SecondaryMap<Virtual, (u32, Option<u32>)>,
    /// For each value. Those of an instruction that has moved keep its old place too.
    reads: Lists<Place>,
}

pub fn run(target: &Target, code: &mut Code, flow: &Flow) -> Result<(), Error> {
    let mut joiner = Joiner::new(target, code, flow);
    let mut changed = false;
    for block in code.blocks.keys() {
        for position in 0..code.blocks[block].instructions.len() {
            changed |= joiner.join(code, Place { block, position })?;
        }
    }
    if changed {
        code.blocks.values_mut().for_each(|block| block.instructions.retain(|instruction| !is_gap(instruction)));
    }
    Ok(())
}

/// What an instruction leaves behind, so that the others keep their places.
fn is_gap(instruction: &Instruction) -> bool {
    instruction.action == Action::Define && instruction.arguments.is_empty() && !instruction.keep
}

fn at(code: &Code, place: Place) -> Option<&Instruction> {
    code.blocks[place.block].instructions.get(place.position)
}

impl<'a> Joiner<'a> {
    fn new(target: &'a Target, code: &Code, flow: &'a Flow) -> Self {
        let mut definitions = SecondaryMap::new();
        definitions.resize(code.banks.len());
        let mut reads = Vec::with_capacity(2 * code.instruction_count());
        for (block, data) in &code.blocks {
            data.parameters.iter().for_each(|&parameter| definitions[parameter] = (block.as_u32(), None));
            for (position, instruction) in data.instructions.iter().enumerate() {
                for (value, access) in instruction.virtuals() {
                    match access.is_write() {
                        true => definitions[value] = (block.as_u32(), Some(position as u32)),
                        false => reads.push((value.as_u32(), Place { block, position })),
                    }
                }
            }
            let end = Place { block, position: data.instructions.len() };
            reads.extend(data.arguments.iter().map(|value| (value.as_u32(), end)));
        }
        Joiner { target, flow, definitions, reads: Lists::dealt(code.banks.len(), &reads) }
    }

    fn template(&self, instruction: &Instruction) -> Option<&'a Template> {
        let Action::Plain(id) = instruction.action else { return None };
        Some(&self.target.rules.library.instructions[id])
    }

    fn join(&mut self, code: &mut Code, here: Place) -> Result<bool, Error> {
        let Some((joined, to, from)) = self.find(code, here)? else { return Ok(false) };
        for value in joined.reads() {
            self.reads.get_mut(value.index()).iter_mut().filter(|place| **place == from).for_each(|place| *place = to);
        }
        joined.writes().for_each(|value| self.definitions[value] = (to.block.as_u32(), Some(to.position as u32)));
        code.blocks[to.block].instructions[to.position] = joined;
        code.blocks[from.block].instructions[from.position] = Instruction::new(Action::Define, []);
        Ok(true)
    }

    /// A joined instruction whose first member is here, the place for it, and the place of the member that moves.
    fn find(&self, code: &Code, here: Place) -> Result<Option<(Instruction, Place, Place)>, Error> {
        let first = &code.blocks[here.block].instructions[here.position];
        let Action::Plain(id) = first.action else { return Ok(None) };
        let windows = self.target.rules.windows(id);
        if windows.is_empty() {
            return Ok(None);
        }
        for value in first.reads().filter(|&value| self.reads.get(value.index()).len() <= MAX_READERS) {
            for &there in self.reads.get(value.index()).iter().filter(|&&there| there != here) {
                let Some(second) = at(code, there) else { continue };
                for &(_, rule) in windows.iter().filter(|(partner, _)| second.action == Action::Plain(*partner)) {
                    let Some((joined, firing)) = joined::apply(self.target, rule, [first, second])? else {
                        continue;
                    };
                    let works = |&(to, from): &_| self.can_move(code, from, to) && self.ends_inputs(&joined, to, from);
                    if let Some((to, from)) = [(here, there), (there, here)].into_iter().find(works)
                        && first.cause.join(rule, second.cause)
                    {
                        if let Some(firing) = firing {
                            self.target.rules.log([(firing, first.note.origin)]);
                        }
                        return Ok(Some((joined, to, from)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Whether the inputs that an instruction overwrites have no other use there or later, which would need a copy.
    fn ends_inputs(&self, joined: &Instruction, to: Place, from: Place) -> bool {
        let is_earlier = |&read: &Place| match read.block == to.block {
            true => read.position <= to.position,
            false => read == from || self.flow.dominators.dominates(read.block.as_u32(), to.block.as_u32()),
        };
        let loop_of = |block| self.flow.loops.loop_of(block);
        joined.virtuals().all(|(_, access)| match access {
            Access::WriteOver(input) => match joined.arguments[usize::from(input)] {
                Argument::Virtual(value, _) => {
                    joined.reads().filter(|&read| read == value).count() == 1
                        && loop_of(self.definitions[value].0) == loop_of(to.block.as_u32())
                        && self.reads.get(value.index()).iter().all(|read| *read == from || is_earlier(read))
                }
                _ => false,
            },
            _ => true,
        })
    }

    fn can_move(&self, code: &Code, from: Place, to: Place) -> bool {
        let Some(moving) = at(code, from) else { return false };
        let dominators = &self.flow.dominators;
        let is_ready = |value: Virtual| match self.definitions[value] {
            (block, position) if block == to.block.as_u32() => position < Some(to.position as u32),
            (block, _) => dominators.dominates(block, to.block.as_u32()),
        };
        if !moving.reads().all(is_ready) {
            return false;
        }
        if from.block != to.block {
            let [old, new] = [from, to].map(|place| code.blocks[place.block].frequency);
            return code.floats(self.target, moving)
                && dominators.dominates(to.block.as_u32(), from.block.as_u32())
                && old * 4.0 > new;
        }
        let (low, high) = (from.position.min(to.position), from.position.max(to.position));
        let instructions = &code.blocks[from.block].instructions;
        let uses_result = |other: &Instruction| other.reads().any(|value| moving.writes().any(|own| own == value));
        let passes = |other: &Instruction| is_gap(other) || !uses_result(other) && self.commute(code, moving, other);
        high - low <= MAX_DISTANCE
            && instructions[low + 1..high].iter().all(passes)
            && !uses_result(&instructions[to.position])
            && self.commute(code, moving, &instructions[to.position])
    }

    /// Whether the order of two instructions matters only if one uses the other's result.
    fn commute(&self, code: &Code, first: &Instruction, second: &Instruction) -> bool {
        let (Some(one), Some(other)) = (self.template(first), self.template(second)) else { return false };
        let effects = [(one, first), (other, second)].map(|(template, instruction)| match instruction.keep {
            true => Ordering::Writing,
            false => template.ordering,
        });
        let conflict = effects.contains(&Ordering::Writing) && !effects.contains(&Ordering::Pure);
        !(conflict || code.touches_state(one, first) && code.touches_state(other, second))
    }
}
