//! The two-address pass. An instruction that overwrites an input needs a copy if that input lives on. A substitution may
//! offer one that overwrites another input, or none:
//!
//! ```text
//! v2 = XOR v0, v1    (v0 is read later, and v1 is not)    =>    v2 = XOR v1, v0
//! ```
//!
//! If both die, it is better to overwrite the one that comes from the parameter which the result is passed to. An
//! accumulator then stays in its register all round a loop.

use super::joined;
use crate::analysis::Flow;
use crate::code::{Block, Code};
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use cranelift_entity::SecondaryMap;
use rulec_target::{Error, Target};

/// What is known of a value, without a full analysis of liveness.
#[derive(Clone, Copy, Default)]
struct Life {
    /// The block that defines it.
    home: u32,
    /// The block and position of its last read, in the order of the blocks.
    end: (u32, usize),
    /// The parameter that it is passed to, itself or through instructions that may overwrite it.
    destination: Option<Virtual>,
    /// How often it is read on the way there. Of several destinations, the most frequent counts.
    frequency: f32,
    /// It is that parameter, or has taken over its register.
    is_in_place: bool,
}

type Lives = SecondaryMap<Virtual, Life>;

/// The blocks must be in reverse postorder, with each loop together.
pub fn run(target: &Target, code: &mut Code) -> Result<(), Error> {
    let offers = |own: &Instruction| match own.action {
        Action::Plain(id)
            if let offers @ [_, ..] = target.rules.substitutions(id)
                && overwritten(own).is_some() =>
        {
            offers
        }
        _ => &[],
    };
    if code.keeps_order || code.instructions().all(|own| offers(own).is_empty()) {
        return Ok(());
    }
    let flow = code.flow();
    let mut lives = lives(code, &flow);
    for (block, data) in code.blocks.iter_mut() {
        for (position, instruction) in data.instructions.iter_mut().enumerate() {
            let Some(result) = instruction.writes().next() else { continue };
            let merit = |own: &Instruction| merit(&flow, &lives, (block, position), result, own);
            let could_improve = |own: &Instruction| {
                let rivals = own.reads().map(|input| merit_of(&flow, &lives, (block, position), result, input));
                !merit(own).0 || rivals.max() > Some(merit(own))
            };
            let offers = offers(instruction);
            if !offers.is_empty() && could_improve(instruction) {
                for &(rule, _) in offers {
                    if let Some((other, firing)) = joined::apply(target, rule, &[instruction])?
                        && merit(&other) > merit(instruction)
                        && (instruction.clobbers_state(target) || !other.clobbers_state(target))
                        && instruction.cause.join(rule, instruction.cause)
                    {
                        target.rules.log(firing.map(|firing| (firing, instruction.note.origin)));
                        *instruction = other;
                        break;
                    }
                }
            }
            let continues = |input: Virtual| merit_of(&flow, &lives, (block, position), result, input).1;
            lives[result].is_in_place = instruction.reads().any(continues);
        }
    }
    Ok(())
}

fn overwritten(instruction: &Instruction) -> Option<Virtual> {
    instruction.virtuals().find_map(|(_, access)| match access {
        Access::Tied(input) if let Argument::Virtual(value, _) = instruction.arguments[usize::from(input)] => {
            Some(value)
        }
        _ => None,
    })
}

/// Whether an instruction needs no copy before it, and none on the way back to the start of its loop.
fn merit(
    flow: &Flow,
    lives: &Lives,
    place: (Block, usize),
    result: Virtual,
    instruction: &Instruction,
) -> (bool, bool) {
    let has_tie = instruction.arguments.iter().any(|own| matches!(own, Argument::Virtual(_, Access::Tied(_))));
    overwritten(instruction).map_or((!has_tie, false), |input| merit_of(flow, lives, place, result, input))
}

/// The same, for one that overwrites some input.
fn merit_of(
    flow: &Flow,
    lives: &Lives,
    (block, position): (Block, usize),
    result: Virtual,
    input: Virtual,
) -> (bool, bool) {
    let Life { home, end, destination, is_in_place, .. } = lives[input];
    let dies = end == (block.as_u32(), position) && flow.loops.loop_of(home) == flow.loops.loop_of(block.as_u32());
    (dies, dies && is_in_place && destination == lives[result].destination)
}

fn lives(code: &Code, flow: &Flow) -> Lives {
    let mut lives = Lives::new();
    lives.resize(code.banks.len());
    for (block, data) in code.blocks.iter().rev() {
        let read = |lives: &mut Lives, value: Virtual, position: usize, destination: Option<Virtual>| {
            let life = &mut lives[value];
            life.end = life.end.max((block.as_u32(), position));
            if destination.is_some() && (life.destination.is_none() || data.frequency > life.frequency) {
                (life.destination, life.frequency) = (destination, data.frequency);
            }
        };
        for (argument, parameter) in code.passed(data) {
            let onward = lives[parameter].destination.filter(|_| data.successors[0] > block);
            read(&mut lives, argument, data.instructions.len(), onward.or(Some(parameter)));
        }
        for (position, instruction) in data.instructions.iter().enumerate().rev() {
            let destination = instruction.writes().next().and_then(|result| lives[result].destination);
            instruction.writes().for_each(|result| lives[result].home = block.as_u32());
            instruction.reads().for_each(|value| read(&mut lives, value, position, destination));
        }
        let is_header = flow.loops.loop_of(block.as_u32()).is_some_and(|own| flow.loops.header(own) == block.as_u32());
        for &parameter in &data.parameters {
            let life = &mut lives[parameter];
            (life.home, life.is_in_place) = (block.as_u32(), true);
            if is_header {
                life.destination = Some(parameter);
            }
        }
    }
    lives
}
