//! A flat table of the operands that need registers, and of what each instruction asks of them.

use crate::code::{Block, Code};
use crate::constraints::{Constraints, List, Machine, Subset};
use crate::instruction::{Access, Argument, Instruction, Virtual};
use crate::lists::Lists;
use cranelift_entity::EntityRef;
use rulec_target::{Error, RegisterFile, Units};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Virtual,
    /// Among the instruction's arguments.
    pub position: u16,
    pub bank: u8,
    /// The bank of the register that it takes up, which is wider than its own if it only starts that register.
    pub enclosing: u8,
    /// A tied result names its input by its index among the instruction's operands.
    pub access: Access,
    pub within: u64,
}

/// One instruction.
pub struct Step {
    pub clobbers: Units,
    pub operands: Range<usize>,
    /// Their members are indexes among the instruction's operands.
    pub lists: Range<usize>,
    pub reads_late: bool,
    /// Its subsets and lists are only wishes.
    pub is_tentative: bool,
    /// Any registers will do.
    pub is_plain: bool,
}

pub struct Operands {
    /// For each block.
    pub steps: Lists<Step>,
    pub all: Vec<Operand>,
    pub lists: Vec<List>,
}

impl Operands {
    /// `reserved` are the units that the function keeps for its frame.
    pub fn new(machine: &impl Machine, code: &Code, reserved: Units) -> Result<Operands, Error> {
        let count = code.instruction_count();
        let steps = Lists::with_capacity(code.blocks.len(), count);
        let mut operands = Operands { steps, all: Vec::with_capacity(3 * count), lists: Vec::new() };
        for block in code.blocks.values() {
            for instruction in &block.instructions {
                operands
                    .add(machine, code, instruction, reserved)
                    .map_err(|cause| machine.blame(instruction, cause))?;
            }
            operands.steps.push([]);
        }
        Ok(operands)
    }

    /// Those that the last pass has left with the code, or else new ones.
    pub fn take(machine: &impl Machine, code: &mut Code, reserved: Units) -> Result<Operands, Error> {
        code.operands.take().map_or_else(|| Operands::new(machine, code, reserved), Ok)
    }

    pub fn of_block(&self, block: Block) -> &[Step] {
        self.steps.get(block.index())
    }

    pub fn of(&self, step: &Step) -> &[Operand] {
        &self.all[step.operands.clone()]
    }

    fn add(
        &mut self,
        machine: &impl Machine,
        code: &Code,
        instruction: &Instruction,
        reserved: Units,
    ) -> Result<(), &'static str> {
        let (first, first_list, mut is_plain) = (self.all.len(), self.lists.len(), true);
        for (position, argument) in (0..).zip(&instruction.arguments) {
            if let Argument::Virtual(value, access) = *argument
                && let Some(bank) = code.banks[value].filter(|_| !code.is_slot[value])
            {
                is_plain &= matches!(access, Access::Read | Access::Write);
                self.all.push(Operand { value, position, bank, enclosing: bank, access, within: u64::MAX });
            }
        }
        let mut step = Step {
            clobbers: Units::NONE,
            operands: first..self.all.len(),
            lists: first_list..first_list,
            reads_late: false,
            is_tentative: instruction.note.window.is_some(),
            is_plain,
        };
        if !(is_plain && machine.is_unconstrained(instruction)) {
            self.constrain(&mut step, machine.constraints(instruction), machine.registers(), code, reserved)?;
        }
        self.steps.items.push(step);
        Ok(())
    }

    /// Adds to the latest operands what their instruction asks of them.
    fn constrain(
        &mut self,
        step: &mut Step,
        constraints: Constraints,
        file: &RegisterFile,
        code: &Code,
        reserved: Units,
    ) -> Result<(), &'static str> {
        let first = step.operands.start;
        (step.clobbers, step.reads_late) = (constraints.clobbers, constraints.reads_late);
        step.is_plain &= constraints.clobbers.is_empty() && !constraints.reads_late;
        let restricts = |subset: &Subset| {
            let operand = self.all[first..].iter().find(|own| usize::from(own.position) == subset.position);
            subset.enclosing.is_some()
                || operand.is_some_and(|own| file.bank(own.bank).allocatable & !subset.within != 0)
        };
        step.is_plain &= !constraints.subsets.iter().any(restricts) && constraints.lists.is_empty();
        if !step.is_plain {
            if code.reservation.frame_pointer && constraints.clobbers.meets(reserved & file.callee_saved) {
                return Err("the frame pointer is clobbered, but this function must keep it for its frame");
            }
            let own = &mut self.all[first..];
            let index_of = |own: &[Operand], position| own.iter().position(|it| usize::from(it.position) == position);
            for index in 0..own.len() {
                match own[index].access {
                    Access::ReadFrom(register) | Access::WriteTo(register)
                        if file.units(register).meets(reserved) || !file.is_allocatable(register) =>
                    {
                        return Err("a value is fixed to a register that this function must keep for its frame");
                    }
                    Access::Tied(input) => {
                        let input = index_of(own, input.into());
                        let input = input.ok_or("a result is tied to a register that is never allocated")?;
                        own[index].access = Access::Tied(input as u8);
                    }
                    _ => {}
                }
            }
            for subset in &constraints.subsets {
                let Some(operand) = index_of(own, subset.position).map(|index| &mut own[index]) else { continue };
                (operand.within, operand.enclosing) =
                    (operand.within & subset.within, subset.enclosing.unwrap_or(operand.bank));
            }
            for List { order, members } in constraints.lists {
                let members = members.into_iter().map(|position| index_of(own, position)).collect::<Option<_>>();
                let members = members.ok_or("a list has a register that is never allocated")?;
                self.lists.push(List { order, members });
            }
        }
        step.lists.end = self.lists.len();
        Ok(())
    }
}
