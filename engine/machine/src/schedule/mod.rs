//! List scheduling for an in-order core: independent instructions move up into the cycles in which another one would wait.
//!
//! It runs between spilling and assignment. Registers have no names yet, so only true dependences order the code, and the
//! pressure at each point is known exactly, so a move that would need another spill is not made.
//!
//! Calls and the like cut a block into *regions*. In each, the next instruction is the one that can start soonest on the
//! target's [pipeline](rulec_target::Pipeline), and of those the one with the longest chain of latencies after it. The new
//! order is kept only if the model says that it is faster.
//!
//! ```text
//! a = load p      cycle 0        a = load p      cycle 0
//! b = a + 1       cycle 3        c = load q      cycle 1
//! c = load q      cycle 3        b = a + 1       cycle 3
//! d = c + b       cycle 6        d = c + b       cycle 4
//! ```

mod dependences;
mod region;

use crate::code::{Block, Code};
use crate::constraints::Machine;
use crate::instruction::{Action, Instruction, Virtual};
use crate::pressure::Limits;
use crate::request::Context;
use cranelift_entity::EntityRef;
use dependences::Dependences;
use region::{Pressure, Region};
use rulec_target::{Error, Target};
use smallvec::SmallVec;

/// A block that runs less often than this for each run of the function is left alone.
const COLD: f32 = 0.01;
/// A block that runs more often than this may use registers that the function would not otherwise save.
const HOT: f32 = 2.0;

pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let target = context.target;
    let Some(pipeline) = target.pipeline.as_ref().filter(|_| !code.keeps_order) else { return Ok(()) };
    let (liveness, limits) = (code.liveness(), Limits::new(&target.registers, code.reservation.units(target)));
    let mut pressure = Pressure::new(code, &limits);
    let mut peaks: SmallVec<[i32; 8]> = limits.all.iter().map(|_| 0).collect();
    for id in code.blocks.keys() {
        pressure.enter(code, &liveness, id);
        for instruction in &code.blocks[id].instructions {
            pressure.step(code, instruction, |limit, level| peaks[limit] = peaks[limit].max(level));
        }
    }
    let costly = target.costly();
    let free: SmallVec<[i32; 8]> =
        limits.all.iter().map(|limit| limit.room(&target.registers, costly) as i32).collect();
    let (mut dependences, mut region) = (Dependences::new(code), Region::new(pipeline));
    for id in code.blocks.keys().filter(|&id| code.blocks[id].body().len() > 1).collect::<Vec<_>>() {
        let frequency = code.blocks[id].frequency;
        if frequency < COLD {
            continue;
        }
        // One register is left over, since colouring needs some room to do without moves.
        let ceiling = |limit: usize| match limits.all[limit].capacity as i32 - limits.all[limit].heaviest() as i32 {
            most if frequency > HOT => most,
            _ if id == Block::new(0) && code.blocks.len() > 1 => free[limit],
            most => peaks[limit].max(free[limit]).min(most),
        };
        let ceilings: SmallVec<[i32; 8]> = (0..limits.all.len()).map(ceiling).collect();
        pressure.enter(code, &liveness, id);
        let mut instructions = std::mem::take(&mut code.blocks[id].instructions);
        for instructions in instructions.split_inclusive_mut(|instruction| is_barrier(target, instruction)) {
            dependences.find(code, context, instructions)?;
            region.schedule(code, instructions, &dependences, &mut pressure, &ceilings);
        }
        code.blocks[id].instructions = instructions;
    }
    Ok(())
}

/// Whether nothing may move across an instruction.
fn is_barrier(target: &Target, instruction: &Instruction) -> bool {
    match instruction.action {
        Action::Plain(id) => !target.rules.library.instructions[id].clobbers.is_empty(),
        Action::Copy | Action::Define => instruction.keep,
        Action::Spill(_) | Action::Reload(_) | Action::Incoming { .. } => false,
        _ => true,
    }
}

/// The bank of a value that takes up a register.
fn bank_of(code: &Code, value: Virtual) -> Option<u8> {
    code.banks[value].filter(|_| !code.is_slot[value])
}
