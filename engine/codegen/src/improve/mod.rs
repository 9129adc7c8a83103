//! Improves selected code while it is still in SSA form.

mod dead;
mod delay;
mod hoist;
mod joined;
mod schedule;
mod sink;
mod window;

use crate::code::{Action, Argument, Code, Instruction};
use crate::emit::Flow;
use crate::{Error, Target};
use rulec_dsl::{Ordering, Template};

pub fn run(target: &Target, code: &mut Code, flow: &Flow) -> Result<(), Error> {
    dead::remove(code, flow);
    sink::run(target, code, flow);
    hoist::run(target, code, flow);
    window::run(target, code, flow)?;
    schedule::run(target, code);
    delay::run(target, code);
    Ok(())
}

impl Code {
    fn touches_state(&self, template: &Template, instruction: &Instruction) -> bool {
        !template.clobbered_state.is_empty() || instruction.virtuals().any(|(value, _)| self.banks[value].is_none())
    }

    /// Whether an instruction gives the same results wherever its inputs are available, and does nothing else.
    pub(crate) fn floats(&self, target: &Target, instruction: &Instruction) -> bool {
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
            && !self.touches_state(template, instruction)
            && !instruction.arguments.iter().any(moves)
    }
}
