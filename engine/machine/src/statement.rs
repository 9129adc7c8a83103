//! An allocated instruction as a tree, for those who test or emulate instructions.

use crate::condition;
use crate::constraints::Machine;
use crate::instruction::{Access, Action, Argument, Arguments, Instruction};
use crate::symbol::Symbols;
use rulec_dsl::{ClassId, Form, InstructionId, Register, Slot, Value, VariantId};
use rulec_target::Target;

/// What fills an input or an output of an instruction.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Register(ClassId, Register),
    State(ClassId),
    Constant(Value),
    /// As the assembler must see it.
    Symbol(String),
    Variant(VariantId, Vec<Operand>),
}

/// An instruction with everything filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub instruction: InstructionId,
    /// The results, then the temporaries.
    pub outputs: Vec<Operand>,
    pub inputs: Vec<Operand>,
    pub predicate: Option<Operand>,
}

impl Statement {
    /// An allocated instruction. Its symbols stay unknown constants.
    pub fn of(target: &Target, allocated: &Instruction) -> Option<Statement> {
        let (instruction, arguments) = (allocated.template()?, &mut allocated.arguments.iter());
        let template = &target.rules.library.instructions[instruction];
        let outputs = template.outputs.iter().map(|output| Slot::Held(Form::Register(output.class)));
        let outputs = Operand::take(target, outputs, arguments)?;
        let inputs = Operand::take(target, template.inputs.iter().map(|input| input.slot), arguments)?;
        let predicate = allocated.predicated.then_some(Slot::Held(Form::Effect));
        Some(Statement { instruction, outputs, inputs, predicate: Operand::take(target, predicate, arguments)?.pop() })
    }

    /// The instruction over real registers. Its symbols are added to `symbols`.
    pub fn instruction(&self, target: &Target, symbols: &mut Symbols) -> Instruction {
        let (library, mut arguments) = (&target.rules.library, Arguments::new());
        for operand in self.outputs.iter().chain(&self.inputs).chain(&self.predicate) {
            operand.flatten(target, symbols, &mut arguments);
        }
        let template = &library.instructions[self.instruction];
        let inputs = condition::input_positions(library, template, &arguments, template.outputs.len());
        let positions: Vec<u8> = inputs.iter().map(|&position| position as u8).collect();
        let written = template.outputs.iter().map(|output| Access::of_output(output, &positions)).enumerate();
        let fixed = inputs.iter().zip(&template.inputs).filter_map(|(&position, input)| Some((position, input.fixed?)));
        let fixed = fixed.chain(condition::fixed_fields(library, &arguments));
        for (position, access) in
            written.chain(fixed.map(|(position, register)| (position, Access::ReadFrom(register))))
        {
            if let Argument::Real(_, own) = &mut arguments[position] {
                *own = access;
            }
        }
        Instruction {
            predicated: self.predicate.is_some(),
            ..Instruction::new(Action::Plain(self.instruction), arguments)
        }
    }

    /// Whether the allocator could choose its registers.
    pub fn is_permitted(&self, target: &Target) -> bool {
        let instruction = self.instruction(target, &mut Symbols::default());
        target.constraints(&instruction).violation(&target.registers, &instruction).is_none()
    }
}

impl Operand {
    fn flatten(&self, target: &Target, symbols: &mut Symbols, arguments: &mut Arguments) {
        let constant = |value: &Value| Argument::Constant(target.rules.constant_table.intern(value));
        arguments.push(match self {
            Operand::Register(_, register) => Argument::Real(*register, Access::Read),
            Operand::State(_) => constant(&Value::Nothing),
            Operand::Constant(value) => constant(value),
            Operand::Symbol(name) => constant(&symbols.intern(name, target.machine().address_bits)),
            Operand::Variant(variant, _) => Argument::Variant(*variant),
        });
        if let Operand::Variant(_, inputs) = self {
            inputs.iter().for_each(|input| input.flatten(target, symbols, arguments));
        }
    }

    fn take(
        target: &Target,
        slots: impl IntoIterator<Item = Slot>,
        arguments: &mut std::slice::Iter<Argument>,
    ) -> Option<Vec<Operand>> {
        let mut operands = Vec::new();
        for slot in slots {
            operands.push(match (arguments.next()?, slot) {
                (Argument::Real(register, _), Slot::Held(Form::Register(class))) => Operand::Register(class, *register),
                (Argument::Virtual(..), Slot::Held(Form::Register(class))) => Operand::State(class),
                (Argument::Constant(constant), _) => Operand::Constant(target.rules.constant_table.value(*constant)),
                (Argument::Variant(variant), _) => {
                    let slots: Vec<_> = target.rules.library.variants[*variant]
                        .template
                        .inputs
                        .iter()
                        .map(|input| input.slot)
                        .collect();
                    Operand::Variant(*variant, Operand::take(target, slots, arguments)?)
                }
                _ => return None,
            });
        }
        Some(operands)
    }
}
