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

mod clock;
mod dependences;
mod headroom;
mod levels;
mod region;
mod timeline;

pub(crate) use headroom::headroom;
pub use timeline::Timeline;

use crate::code::{Block, Code};
use crate::constraints::Machine;
use crate::instruction::{Action, Instruction};
use crate::operands::Operands;
use crate::pressure::{Limit, Limits};
use crate::request::Context;
use cranelift_entity::EntityRef;
use dependences::Dependences;
use levels::{Levels, MAX_LIMITS, Pressure};
use region::Region;
use rulec_target::{Error, Target};

/// A block that runs less often than this for each run of the function is left alone.
const COLD: f32 = 0.01;
/// A block that runs more often than this may use registers that the function would not otherwise save.
const HOT: f32 = 2.0;

pub fn run(code: &mut Code, context: &mut Context) -> Result<(), Error> {
    let target = context.target;
    let Some(pipeline) = target.pipeline.as_ref().filter(|_| !code.keeps_order) else { return Ok(()) };
    let (liveness, limits) = (code.liveness(), Limits::new(&target.registers, code.reservation.units(target)));
    if limits.all.len() > MAX_LIMITS {
        return Ok(());
    }
    let mut operands = Operands::take(target, code, code.reservation.units(target))?;
    let mut pressure = Pressure::new(code, &liveness, &operands, &limits);
    let each = |level: &dyn Fn(&Limit) -> u32| {
        Levels(std::array::from_fn(|limit| limits.all.get(limit).map_or(0, |limit| level(limit) as i16)))
    };
    // One register is left over, since colouring needs some room to do without moves.
    let most = each(&|limit| limit.capacity).minus(each(&Limit::heaviest));
    let free = each(&|limit| limit.room(&target.registers, target.costly()));
    let paid = pressure.levels.iter().fold(free, |peaks, &levels| peaks.zip(levels, i16::max)).zip(most, i16::min);
    let (mut dependences, mut region, mut end) = (Dependences::new(code, &operands), Region::new(pipeline), 0);
    for id in code.blocks.keys() {
        let (frequency, mut number) = (code.blocks[id].frequency, end);
        end += code.blocks[id].instructions.len();
        let ceilings = match frequency {
            ..COLD => continue,
            _ if frequency > HOT => most,
            _ if id == Block::new(0) && code.blocks.len() > 1 => free,
            _ => paid,
        };
        let mut instructions = std::mem::take(&mut code.blocks[id].instructions);
        for instructions in instructions.split_inclusive_mut(|instruction| is_barrier(target, instruction)) {
            if instructions.len() > 2 {
                dependences.find(code, context, instructions)?;
                let numbers = number..number + instructions.len();
                if region.improves(numbers.clone(), &operands, &mut dependences, &mut pressure, ceilings) {
                    region.reorder(instructions, &mut operands.steps.items[numbers]);
                }
            }
            number += instructions.len();
        }
        code.blocks[id].instructions = instructions;
    }
    code.operands = Some(operands);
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
