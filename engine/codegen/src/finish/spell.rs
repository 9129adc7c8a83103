//! Spells single instructions and requests over real registers, for programs that are not compiled from IR.

use super::layout::Placed;
use super::{Blocks, print, required};
use crate::code::{Access, Action, Argument, Instruction, MachineBlock, Request};
use crate::emit::Requests;
use crate::symbol::Symbols;
use crate::{Error, Target};
use rulec_dsl::{ClassId, Evaluator, Form, InstructionId, Register, Slot, Value, VariantId};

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
    pub(super) fn of(target: &Target, allocated: &Instruction) -> Option<Statement> {
        let (instruction, arguments) = (allocated.template()?, &mut allocated.arguments.iter());
        let template = &target.rules.library.instructions[instruction];
        let outputs = template.outputs.iter().map(|output| Slot::Held(Form::Register(output.class)));
        let outputs = Operand::take(target, outputs, arguments)?;
        let inputs = Operand::take(target, template.inputs.iter().map(|input| input.slot), arguments)?;
        let predicate = allocated.predicated.then_some(Slot::Held(Form::Effect));
        Some(Statement { instruction, outputs, inputs, predicate: Operand::take(target, predicate, arguments)?.pop() })
    }
}

impl Operand {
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

pub struct Speller<'t> {
    target: &'t Target,
    requests: Requests<'t>,
    evaluator: Evaluator,
}

impl<'t> Speller<'t> {
    pub fn new(target: &'t Target) -> Self {
        Speller { target, requests: Requests::new(target), evaluator: Evaluator::default() }
    }

    pub fn statement(&mut self, statement: &Statement) -> Result<String, Error> {
        let (mut symbols, mut arguments) = (Symbols::default(), Vec::new());
        for operand in statement.outputs.iter().chain(&statement.inputs).chain(&statement.predicate) {
            self.flatten(operand, &mut symbols, &mut arguments);
        }
        let mut instruction = Instruction::new(Action::Plain(statement.instruction), arguments);
        instruction.predicated = statement.predicate.is_some();
        self.print(vec![instruction], &symbols, "")
    }

    /// Loads a whole register. Like a store, it may overwrite the target's scratch register.
    pub fn load(&mut self, to: Register, base: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Load { ty: self.target.banks[usize::from(to.bank)].ty, to, base, offset }, "")
    }

    pub fn store(&mut self, from: Register, base: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Store { ty: self.target.banks[usize::from(from.bank)].ty, from, base, offset }, "")
    }

    pub fn add(&mut self, to: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Add { to, base: to, offset }, "")
    }

    /// Jumps to the label that is `prefix` followed by a zero.
    pub fn jump(&mut self, prefix: &str) -> Result<String, Error> {
        self.request(Request::Jump, prefix)
    }

    /// Jumps to the address in the link register.
    pub fn return_to_link(&mut self) -> Result<String, Error> {
        self.request(Request::Return, "")
    }

    pub(crate) fn request(&mut self, request: Request, label_prefix: &str) -> Result<String, Error> {
        let instructions = required(&mut self.requests, request)?.instructions.clone();
        self.print(instructions, &Symbols::default(), label_prefix)
    }

    fn flatten(&self, operand: &Operand, symbols: &mut Symbols, arguments: &mut Vec<Argument>) {
        let constant = |value: &Value| Argument::Constant(self.target.rules.constant_table.intern(value));
        arguments.push(match operand {
            Operand::Register(_, register) => Argument::Real(*register, Access::Read),
            Operand::State(_) => constant(&Value::Nothing),
            Operand::Constant(value) => constant(value),
            Operand::Symbol(name) => constant(&symbols.intern(name, self.target.machine().address_bits)),
            Operand::Variant(variant, _) => Argument::Variant(*variant),
        });
        if let Operand::Variant(_, inputs) = operand {
            inputs.iter().for_each(|input| self.flatten(input, symbols, arguments));
        }
    }

    fn print(&mut self, instructions: Vec<Instruction>, symbols: &Symbols, prefix: &str) -> Result<String, Error> {
        let (mut blocks, mut text) = (Blocks::new(), String::new());
        let placed = [Placed { block: blocks.push(MachineBlock { instructions, ..Default::default() }), jump: None }];
        print::function(self.target, symbols, &blocks, &placed, prefix, (&mut self.evaluator, None), &mut text)?;
        Ok(text)
    }
}
