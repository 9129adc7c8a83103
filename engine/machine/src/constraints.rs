//! What instructions ask of their registers, beyond the [`Access`] of each operand.

use crate::code::Code;
use crate::condition::skip;
use crate::instruction::{Access, Action, Argument, Instruction};
use cranelift_entity::EntityRef;
use rulec_dsl::{Library, Order, Output, Port, Register, Template};
use rulec_target::{Error, RegisterFile, Target, Units};
use smallvec::SmallVec;

/// All that the allocator and its checker know about a machine, so that they can be tried on made-up ones.
pub trait Machine {
    fn registers(&self) -> &RegisterFile;

    /// The units whose first use in a function costs a save and a restore.
    fn costly(&self) -> Units;

    fn constraints(&self, instruction: &Instruction) -> Constraints;

    /// A quick test, which only an instruction without constraints passes.
    fn is_unconstrained(&self, _instruction: &Instruction) -> bool {
        false
    }

    /// Whether running an instruction again gives its only result, at no greater cost than a reload.
    fn is_rematerialisable(&self, code: &Code, instruction: &Instruction) -> bool;

    /// Reports each piece of machine state that an instruction overwrites, and the position of the result that it gets.
    fn overwritten_state(&self, _instruction: &Instruction, _report: &mut dyn FnMut(u32, Option<usize>)) {}

    fn blame(&self, _instruction: &Instruction, message: &str) -> Error {
        Error::new(message)
    }
}

#[derive(Clone, Default)]
pub struct Constraints {
    pub clobbers: Units,
    /// No input that is free to move may share a register with anything that is written.
    pub reads_late: bool,
    pub subsets: SmallVec<[Subset; 3]>,
    pub lists: SmallVec<[List; 1]>,
}

/// The registers that the argument at a position may be in.
#[derive(Clone, Copy)]
pub struct Subset {
    pub position: usize,
    pub within: u64,
    /// It starts a register of this wider bank, all of which is overwritten.
    pub enclosing: Option<u8>,
}

/// Operands whose registers lie in an order.
#[derive(Clone)]
pub struct List {
    pub order: Order,
    pub members: SmallVec<[usize; 4]>,
}

impl Machine for Target {
    fn registers(&self) -> &RegisterFile {
        &self.registers
    }

    fn costly(&self) -> Units {
        self.registers.callee_saved | self.link_units()
    }

    fn constraints(&self, instruction: &Instruction) -> Constraints {
        let (library, arguments) = (&self.rules.library, &instruction.arguments);
        let mut constraints = Constraints { clobbers: instruction.clobbers(self), ..Constraints::default() };
        if let Action::Assembly { exclusive, .. } = instruction.action {
            constraints.reads_late = exclusive;
            constraints.subsets.extend(arguments.iter().filter_map(|argument| match *argument {
                Argument::Excluded { position, first, set } => {
                    let set = u32::from_le_bytes(set);
                    Some(Subset { position: position.into(), within: !(u64::from(set) << first), enclosing: None })
                }
                _ => None,
            }));
        }
        let Some(template) = instruction.template().map(|id| &library.instructions[id]) else { return constraints };
        constraints.reads_late = template.reads_late() && !instruction.is_call();
        if template.is_restricted {
            constraints.restrict(library, template, arguments, template.outputs.len());
        }
        for (position, argument) in arguments.iter().enumerate() {
            if let Argument::Variant(variant) = *argument
                && let template @ Template { is_restricted: true, .. } = &library.variants[variant].template
            {
                constraints.restrict(library, template, arguments, position + 1);
            }
        }
        constraints
    }

    #[inline]
    fn is_unconstrained(&self, instruction: &Instruction) -> bool {
        match instruction.action {
            Action::Plain(id) | Action::Branch(id) => self.is_unconstrained[id] && !instruction.predicated,
            _ => matches!(instruction.action, Action::Jump | Action::Copy | Action::Spill(_) | Action::Reload(_)),
        }
    }

    fn is_rematerialisable(&self, code: &Code, instruction: &Instruction) -> bool {
        let mut virtuals = instruction.virtuals();
        let (Some((result, Access::Write)), None) = (virtuals.next(), virtuals.next()) else { return false };
        let library = &self.rules.library;
        let is_short = |id| library.instructions[id].size <= library.machine.instruction_bytes;
        code.banks[result].is_some() && instruction.template().is_none_or(is_short) && code.floats(self, instruction)
    }

    fn overwritten_state(&self, instruction: &Instruction, report: &mut dyn FnMut(u32, Option<usize>)) {
        let classes = &self.machine().classes;
        if matches!(instruction.action, Action::Call { .. } | Action::Assembly { .. }) {
            classes
                .iter()
                .filter(|(_, class)| class.bank.is_none())
                .for_each(|(id, _)| report(id.index() as u32, None));
        }
        let Some(template) = instruction.template().map(|id| &self.rules.library.instructions[id]) else { return };
        template.clobbered_state.iter().for_each(|class| report(class.index() as u32, None));
        for (position, output) in template.outputs.iter().enumerate() {
            if classes[output.class].bank.is_none() {
                report(output.class.index() as u32, Some(position));
            }
        }
    }

    fn blame(&self, instruction: &Instruction, message: &str) -> Error {
        let rule = instruction.template().map(|id| self.rules.library.instructions[id].span);
        Error { rule, offset: instruction.note.origin, ..Error::new(message) }
    }
}

impl Constraints {
    /// The template's inputs begin at `start` among the arguments. Its outputs come first.
    fn restrict(&mut self, library: &Library, template: &Template, arguments: &[Argument], start: usize) {
        let input = |index: usize| (0..index).fold(start, |position, _| skip(library, arguments, position));
        for (position, &Output { within, enclosing, .. }) in template.outputs.iter().enumerate() {
            if within != u64::MAX || enclosing.is_some() {
                self.subsets.push(Subset { position, within, enclosing });
            }
        }
        for (index, own) in template.inputs.iter().enumerate().filter(|(_, own)| own.within != u64::MAX) {
            self.subsets.push(Subset { position: input(index), within: own.within, enclosing: None });
        }
        let position = |port: &Port| match *port {
            Port::Input(index) => input(index),
            Port::Output(index) => index,
        };
        let lists = template.lists.iter();
        self.lists
            .extend(lists.map(|list| List { order: list.order, members: list.members.iter().map(position).collect() }));
    }

    /// The first thing that is wrong with the registers of an allocated instruction.
    pub fn violation(&self, file: &RegisterFile, instruction: &Instruction) -> Option<&'static str> {
        let at = |position: usize| match instruction.arguments[position] {
            Argument::Real(register, access) => Some((position, register, access)),
            _ => None,
        };
        let count = match instruction.action {
            Action::Assembly { operands, .. } => operands.into(),
            _ => instruction.arguments.len(),
        };
        let operands = || (0..count).filter_map(at);
        let register = |position: usize| at(position).map(|(_, register, _)| register);
        let fits = |subset: &Subset| {
            register(subset.position).is_none_or(|own| {
                let is_enclosed = subset.enclosing.is_none_or(|bank| file.aligned(own, bank).is_some());
                is_enclosed && (subset.within >> own.index & 1 == 1 || !file.is_allocatable(own))
            })
        };
        if !self.subsets.iter().all(fits) {
            return Some("a register is outside its subset");
        }
        let is_in_order = |list: &List| {
            list.members.windows(2).all(|pair| match (register(pair[0]), register(pair[1]), list.order) {
                (Some(first), Some(second), Order::Consecutive) => first.index + 1 == second.index,
                (Some(first), Some(second), Order::Ascending) => first.index < second.index,
                _ => false,
            })
        };
        if !self.lists.iter().all(is_in_order) {
            return Some("the registers of a list are out of order");
        }
        let overwritten = |position: usize, own: Register| {
            let enclosing =
                self.subsets.iter().find(|subset| subset.position == position).and_then(|own| own.enclosing);
            file.units(enclosing.and_then(|bank| file.aligned(own, bank)).unwrap_or(own))
        };
        let mut written = Units::NONE;
        for (position, own, access) in operands().filter(|(.., access)| access.is_write()) {
            let units = overwritten(position, own);
            let is_tied_to = |input: usize| matches!(access, Access::Tied(tied) if usize::from(tied) == input);
            let mut inputs = operands().filter(|&(input, _, access)| !access.is_write() && !is_tied_to(input));
            let is_read_too_late = inputs.any(|(_, input, read)| {
                let is_fixed = matches!((access, read), (Access::WriteTo(_) | Access::Write, Access::ReadFrom(_)));
                (access == Access::WriteEarly || self.reads_late && !is_fixed) && file.units(input).meets(units)
            });
            match access {
                Access::WriteTo(fixed) if fixed != own => return Some("a result is not in its fixed register"),
                Access::Tied(input)
                    if register(input.into()).and_then(|it| file.aligned(it, own.bank)) != Some(own) =>
                {
                    return Some("a tied result is not where its input is");
                }
                Access::Write | Access::WriteEarly | Access::Tied(_) if units.meets(self.clobbers) => {
                    return Some("a result is in a register that is clobbered");
                }
                _ if is_read_too_late => return Some("a result overwrites an input before that is read"),
                _ if units.meets(written) => return Some("two results overlap"),
                _ => written |= units,
            }
        }
        operands().find_map(|(_, own, access)| match access {
            Access::ReadFrom(fixed) if fixed != own => Some("an input is not in its fixed register"),
            Access::Read if self.reads_late && file.is_allocatable(own) && file.units(own).meets(self.clobbers) => {
                Some("an input is in a register that is clobbered")
            }
            _ => None,
        })
    }
}
