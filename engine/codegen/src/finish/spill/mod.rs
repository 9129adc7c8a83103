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
    /// The position of the instruction, or `None` for a parameter.
    position: Option<u32>,
    /// Running the instruction again is no dearer than a reload.
    repeatable: bool,
}

/// What the steps of spilling know about a function, whose blocks must be in reverse postorder.
pub struct Spiller {
    cfg: Cfg,
    definitions: SecondaryMap<Virtual, Definition>,
    heat: heat::Heat,
}

impl Spiller {
    pub fn new(target: &Target, code: &Code) -> Spiller {
        let successors = |block| code.blocks[Block::new(block)].successors.iter().map(|to| to.index());
        let cfg = Cfg::from_successors(code.blocks.len(), successors);
        let mut definitions =
            SecondaryMap::with_default(Definition { block: Block::new(0), position: None, repeatable: false });
        definitions.resize(code.banks.len());
        for (block, data) in code.blocks.iter() {
            data.parameters.iter().for_each(|&parameter| definitions[parameter].block = block);
            for (position, instruction) in (0..).zip(&data.instructions) {
                let repeatable = is_repeatable(target, code, instruction);
                for (value, _) in instruction.virtuals().filter(|(_, access)| access.is_write()) {
                    definitions[value] = Definition { block, position: Some(position), repeatable };
                }
            }
        }
        let heat = heat::Heat::new(code, &cfg, &definitions);
        Spiller { cfg, definitions, heat }
    }

    /// `None` if every value can stay in a register.
    pub fn plan(&self, target: &Target, code: &Code, reserved: Registers) -> Option<plan::Plan> {
        plan::make(self, target, code, Registers::allocatable(target) - reserved)
    }

    /// Adds spills and reloads whose second argument is a virtual register that stands for a slot.
    pub fn apply(&self, code: &mut Code, plan: &plan::Plan) {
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

    /// The value that a predecessor supplies for one that is live at the start of a block.
    fn supplied(&self, code: &Code, from: Block, to: Block, value: Virtual) -> Virtual {
        let parameters = &code.blocks[to].parameters;
        let is_parameter = self.definitions[value].block == to;
        let position = is_parameter.then(|| parameters.iter().position(|&parameter| parameter == value)).flatten();
        position.map_or(value, |position| code.blocks[from].arguments[position])
    }
}

fn is_repeatable(target: &Target, code: &Code, instruction: &Instruction) -> bool {
    let mut virtuals = instruction.virtuals();
    let (Some((result, Access::Write)), None) = (virtuals.next(), virtuals.next()) else { return false };
    let library = &target.rules.library;
    let is_short = |id| library.instructions[id].size <= library.machine.instruction_bytes;
    code.banks[result].is_some() && instruction.template().is_none_or(is_short) && code.floats(target, instruction)
}

/// The allocatable values that an instruction reads.
fn reads<'a>(code: &'a Code, instruction: &'a Instruction) -> impl Iterator<Item = Virtual> {
    instruction
        .virtuals()
        .filter(|&(value, access)| !access.is_write() && code.banks[value].is_some())
        .map(|(value, _)| value)
}
