//! Improves selected code while it is still in SSA form.

pub mod dead;
pub mod delay;
pub mod hoist;
pub mod order;
pub mod pressure;
pub mod returns;
pub mod sink;

use crate::code::Code;
use crate::instruction::{Action, Argument, Instruction};
use rulec_dsl::{Ordering, Template};
use rulec_target::Target;

impl Code {
    pub(crate) fn touches_state(&self, template: &Template, instruction: &Instruction) -> bool {
        !template.clobbered_state.is_empty() || self.names_state(instruction)
    }

    /// Whether machine state is among an instruction's inputs or results.
    pub(crate) fn names_state(&self, instruction: &Instruction) -> bool {
        instruction.virtuals().any(|(value, _)| self.banks[value].is_none())
    }

    /// Whether an instruction gives the same results wherever its inputs are available, and does nothing else.
    pub(crate) fn floats(&self, target: &Target, instruction: &Instruction) -> bool {
        !instruction.clobbers_state(target) && self.floats_where_state_is_dead(target, instruction)
    }

    /// The same, for a place where it does no harm to clobber machine state.
    pub(crate) fn floats_where_state_is_dead(&self, target: &Target, instruction: &Instruction) -> bool {
        let moves = |argument: &Argument| matches!(*argument, Argument::Real(register, _) if self.frame.dynamic && register == target.stack_pointer);
        let template = match instruction.action {
            // The home area is written by the function, and the arguments above it are not.
            Action::Incoming { offset, load } => return load.is_none() || offset >= 0,
            Action::Define => return !instruction.keep,
            Action::Copy => return !instruction.keep && !instruction.arguments.iter().any(moves),
            Action::Plain(id) => &target.rules.library.instructions[id],
            _ => return false,
        };
        template.ordering == Ordering::Pure
            && template.clobbers.is_empty()
            && !instruction.keep
            && !self.names_state(instruction)
            && !instruction.arguments.iter().any(moves)
    }
}
