//! Emits one instruction of a tile, unless its results are at hand, and follows what machine state holds.

use super::tile::{Emitter, Held, Progress};
use rulec_dsl::{AccessKind, ClassId, Constraint, InstructionId, Ordering, Predicate, Rule, Template};
use rulec_machine::Note;
use rulec_machine::condition::fixed_fields;
use rulec_machine::{Access, Action, Argument, Arguments, Instruction, Virtual};
use rulec_rewrite::TileId;
use rulec_target::Error;
use smallvec::SmallVec;

/// How many instructions with several results are remembered, for other tiles that want another of their results.
const REMEMBERED: usize = 16;

/// What a piece of machine state holds.
#[derive(Clone, Copy)]
pub(super) struct State {
    class: ClassId,
    pub value: Virtual,
    /// The instruction that set it and did nothing else, which need not be repeated.
    test: Option<Computation>,
    /// The operand that was last built from it alone, which need not be built again either.
    pub operand: Option<(TileId, Held)>,
}

#[derive(Clone, Copy)]
pub(super) struct Computation {
    instruction: InstructionId,
    inputs: Held,
    results: Held,
}

type Positions = SmallVec<[u8; 8]>;

impl Emitter<'_> {
    /// Gives the instruction's results.
    pub(super) fn instruction(
        &mut self,
        progress: &Progress,
        id: InstructionId,
        inputs: &[usize],
        predicate: Option<Predicate>,
    ) -> Result<Held, Error> {
        let (template, classes) = (&self.library.instructions[id], &self.library.machine.classes);
        // The outputs come first, but are known last.
        let mut arguments = Arguments::new();
        template.outputs.iter().for_each(|_| arguments.push(Argument::Virtual(Virtual::from_u32(0), Access::Write)));
        let positions = self.read(progress, template, inputs, predicate, &mut arguments)?;
        let otherwise = (arguments.len() as u8).wrapping_sub(1);
        let (outputs, read) = arguments.split_at_mut(template.outputs.len());
        self.check_state(progress.rule, read)?;

        let states = template.outputs.iter().filter(|output| classes[output.class].bank.is_none()).count();
        let is_pure = template.ordering == Ordering::Pure;
        let is_test = is_pure && predicate.is_none() && states == 1 && outputs.len() == 1;
        let has_several = template.ordering <= Ordering::Trapping && template.results > 1 && states == 0;
        if (is_test || has_several)
            && let Some(results) = self.recall(id, read)
        {
            return Ok(results);
        }
        let results = self.write(template, outputs, &positions, predicate.map(|_| otherwise));
        if is_test || has_several {
            let computation = Computation { instruction: id, inputs: self.hold(read), results };
            self.remember(computation, is_test);
        }
        self.instructions.push(Instruction {
            action: Action::Plain(id),
            arguments,
            predicated: predicate.is_some(),
            keep: progress.keep && (template.ordering > Ordering::Trapping || template.results == 0),
            access: if template.ordering > Ordering::Trapping { progress.access } else { AccessKind::Plain },
            alignment: if template.ordering > Ordering::Trapping { progress.alignment } else { 0 },
            pinned: None.into(),
            cause: progress.cause,
            note: Note {
                origin: progress.origin,
                footprint: progress.footprint.filter(|_| template.ordering > Ordering::Trapping),
                ..Note::default()
            },
        });
        Ok(results)
    }

    /// Adds all that an instruction reads to its arguments, and gives the position of each input.
    fn read(
        &mut self,
        progress: &Progress,
        template: &Template,
        inputs: &[usize],
        predicate: Option<Predicate>,
        arguments: &mut Arguments,
    ) -> Result<Positions, Error> {
        let mut positions = Positions::new();
        for (index, (term, input)) in inputs.iter().zip(&template.inputs).enumerate() {
            positions.push(arguments.len() as u8);
            let value = self.term(progress, *term)?;
            let value = self.within(progress, value, input.within);
            let is_tied = template.outputs.iter().any(|output| output.constraint == Constraint::Tied(index));
            if input.fixed.is_some() || is_tied {
                let register = self.allocatable(self.get(value)[0]);
                arguments.push(Argument::Virtual(register, input.fixed.map_or(Access::Read, Access::ReadFrom)));
            } else {
                self.get(value).iter().for_each(|&part| arguments.push(part));
            }
        }
        if self.target.rules.has_fixed_fields {
            for (position, register) in fixed_fields(self.library, arguments) {
                arguments[position] =
                    Argument::Virtual(self.allocatable(arguments[position]), Access::ReadFrom(register));
            }
        }
        if let Some(Predicate { condition, otherwise }) = predicate {
            let condition = self.term(progress, condition)?;
            arguments.extend_from_slice(self.get(condition));
            let otherwise = self.term(progress, otherwise)?;
            arguments.push(Argument::Virtual(self.allocatable(self.get(otherwise)[0]), Access::Read));
        }
        Ok(positions)
    }

    /// Gives each output a register, and gives those of the results. `otherwise` is the position of what a predicated
    /// result is when the condition fails.
    fn write(
        &mut self,
        template: &Template,
        outputs: &mut [Argument],
        positions: &[u8],
        otherwise: Option<u8>,
    ) -> Held {
        self.state.retain(|state| {
            !template.clobbered_state.contains(&state.class)
                && template.outputs.iter().all(|output| output.class != state.class)
        });
        let start = self.parts.len();
        for (output, argument) in template.outputs.iter().zip(outputs) {
            let bank = self.library.machine.classes[output.class].bank;
            let register = self.banks.push(bank);
            let access = match (output.constraint, otherwise) {
                _ if bank.is_none() => {
                    self.state.push(State { class: output.class, value: register, operand: None, test: None });
                    Access::Write
                }
                (Constraint::Any, Some(position)) if !output.early => Access::Tied(position),
                _ => Access::of_output(output, positions),
            };
            *argument = Argument::Virtual(register, access);
            self.parts.push(Argument::Virtual(register, Access::Read));
        }
        self.parts.truncate(start + template.results);
        self.since(start)
    }

    fn recall(&self, instruction: InstructionId, inputs: &[Argument]) -> Option<Held> {
        let mut known = self.state.iter().filter_map(|state| state.test.as_ref()).chain(&self.several);
        Some(known.find(|known| known.instruction == instruction && self.get(known.inputs) == inputs)?.results)
    }

    fn remember(&mut self, computation: Computation, is_test: bool) {
        if let Some(state) = self.state.last_mut().filter(|_| is_test) {
            state.test = Some(computation);
        } else {
            self.several.truncate(REMEMBERED - 1);
            self.several.push_front(computation);
        }
    }

    /// The checker follows state within each rule. This finds an operand whose rule overwrites state of another class.
    fn check_state(&self, rule: &Rule, read: &[Argument]) -> Result<(), Error> {
        let is_stale = |argument: &Argument| match argument {
            Argument::Virtual(register, _) => {
                self.banks[*register].is_none() && self.state.iter().all(|state| state.value != *register)
            }
            _ => false,
        };
        if read.iter().any(is_stale) {
            let message = format!("the operands of rule `{}` overwrite machine state that it reads", rule.name);
            return Err(Error { rule: Some(rule.span), ..Error::new(message) });
        }
        Ok(())
    }
}
