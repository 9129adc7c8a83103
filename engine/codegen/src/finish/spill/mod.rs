//! Decides what lives in memory before registers are assigned. regalloc2 would decide it too, but it knows neither how
//! often blocks run nor which values can be computed again. Afterwards it has little to do but choose registers and
//! slots, and it still spills wherever the estimates here fall short.
//!
//! The method follows Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs", with the
//! distance to a value's next use weighed by the probability of each path.

mod heat;
mod plan;
mod prune;
mod rewrite;
mod timeline;

pub use plan::Plan;

use super::registers::Registers;
use crate::Target;
use crate::code::{Access, Code, Instruction, Virtual};
use crate::skeleton::Block;
use cranelift_entity::{EntityRef, SecondaryMap};
use rulec_ir::Cfg;

/// Where a value is defined.
#[derive(Clone, Copy)]
struct Definition {
    block: Block,
    place: Place,
    /// Running the instruction again is no dearer than a reload.
    repeatable: bool,
}

/// A position in a block.
#[derive(Clone, Copy)]
enum Place {
    Parameter(u32),
    Instruction(u32),
}

/// What the steps of spilling know about a function, whose blocks must be in reverse postorder.
pub struct Spiller {
    cfg: Cfg,
    definitions: SecondaryMap<Virtual, Definition>,
    heat: heat::Heat,
    timeline: timeline::Timeline,
}

impl Spiller {
    pub fn new(target: &Target, code: &Code) -> Spiller {
        let successors = |block| code.blocks[Block::new(block)].successors.iter().map(|to| to.index());
        let cfg = Cfg::from_successors(code.blocks.len(), successors);
        let mut definitions = SecondaryMap::with_default(Definition {
            block: Block::new(0),
            place: Place::Instruction(0),
            repeatable: false,
        });
        definitions.resize(code.banks.len());
        for (block, data) in code.blocks.iter() {
            for (position, &parameter) in (0..).zip(&data.parameters) {
                definitions[parameter] = Definition { block, place: Place::Parameter(position), repeatable: false };
            }
            for (position, instruction) in (0..).zip(&data.instructions) {
                let repeatable = is_repeatable(target, code, instruction);
                for value in instruction.writes() {
                    definitions[value] = Definition { block, place: Place::Instruction(position), repeatable };
                }
            }
        }
        let heat = heat::Heat::new(code, &cfg, &definitions);
        Spiller { timeline: timeline::Timeline::new(target, code, &heat), cfg, definitions, heat }
    }

    /// `None` if every value can stay in a register.
    pub fn plan(&self, target: &Target, code: &Code, reserved: Registers) -> Option<Plan> {
        plan::make(self, code, Registers::allocatable(target) - reserved)
    }

    /// Adds spills and reloads whose second argument is a virtual register that stands for a slot.
    pub fn apply(&self, code: &mut Code, plan: &Plan) {
        let originals = code.banks.len();
        let aliases = rewrite::run(self, code, plan);
        // Every new value that is not a spill, a reload or a parameter repeats a definition.
        prune::run(code, aliases, |value| value.index() >= originals || self.definitions[value].repeatable);
    }

    fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.cfg.predecessors(block.index()).iter().copied().map(Block::new)
    }

    /// The block that a block simply continues, if no other leads to it and it has no parameters.
    fn continues(&self, code: &Code, block: Block) -> Option<Block> {
        match self.cfg.predecessors(block.index()) {
            &[only] if code.blocks[block].parameters.is_empty() => Some(Block::new(only)),
            _ => None,
        }
    }
}

fn is_repeatable(target: &Target, code: &Code, instruction: &Instruction) -> bool {
    let mut virtuals = instruction.virtuals();
    let (Some((result, Access::Write)), None) = (virtuals.next(), virtuals.next()) else { return false };
    let library = &target.rules.library;
    let is_short = |id| library.instructions[id].size <= library.machine.instruction_bytes;
    code.banks[result].is_some() && instruction.template().is_none_or(is_short) && code.floats(target, instruction)
}
