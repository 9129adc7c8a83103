//! Fills in one form of an instruction in many ways: with constants, conditions and every permitted overlap of registers.

use super::forms::{Choice, choices, constants};
use crate::random::Random;
use rulec_codegen::{Operand, Statement, Target};
use rulec_dsl::{
    ClassId, Constraint, Form, InstructionId, Library, Order, Output, Port, Register, Slot, Template, Value, VariantId,
};

/// Statements with no overlap, and with several at once.
const PLAIN: usize = 6;
const CROWDED: usize = 3;
/// How often registers are drawn for an instruction that many would not suit.
const TRIES: usize = 8;

/// An input that is a register.
#[derive(Clone, Copy)]
struct Leaf {
    register: Register,
    fixed: bool,
}

/// Asks that an input's register be that of something else.
#[derive(Clone, Copy)]
enum Overlap {
    Input(usize, usize),
    Output(usize, usize),
    Clobber(usize, Register),
}

/// A form, with the constants that each of its templates may take.
struct Stock<'t> {
    template: &'t Template,
    constants: Vec<Vec<Value>>,
    variants: Vec<Option<(VariantId, Stock<'t>)>>,
}

impl<'t> Stock<'t> {
    /// `None` if a guard accepts nothing that was tried.
    fn new(library: &'t Library, template: &'t Template, form: &[Choice], random: &mut Random) -> Option<Self> {
        let constants = Some(constants(library, template, form, random)).filter(|found| !found.is_empty())?;
        let variants = form.iter().map(|choice| match choice {
            Choice::Variant(id, form) => {
                Some(Some((*id, Stock::new(library, &library.variants[*id].template, form, random)?)))
            }
            _ => Some(None),
        });
        Some(Stock { template, constants, variants: variants.collect::<Option<_>>()? })
    }
}

pub struct Filler<'t> {
    pub target: &'t Target,
    pub instruction: InstructionId,
    /// The symbols that suit the instruction.
    pub symbols: &'t [&'t str],
    pub random: Random,
}

impl<'t> Filler<'t> {
    /// None if the guards accept no constants.
    pub fn statements(&mut self, form: &[Choice]) -> Vec<Statement> {
        let library = &self.target.rules.library;
        let template = &library.instructions[self.instruction];
        let Some(stock) = Stock::new(library, template, form, &mut self.random) else { return Vec::new() };
        let overlaps = self.overlaps(&stock);
        let mut wishes = vec![Vec::new(); PLAIN];
        wishes.extend(overlaps.iter().map(|&overlap| vec![overlap]));
        wishes.extend((0..CROWDED).map(|_| (0..3).filter_map(|_| self.random.pick(&overlaps).copied()).collect()));
        let mut statements = Vec::new();
        for (turn, wishes) in wishes.iter().enumerate() {
            let condition =
                self.condition().filter(|_| turn % 3 == 2 && (template.is_predicable || template.takes_predicate()));
            // An overlap is tested without a condition too, which might have hidden it.
            for condition in [None].into_iter().chain(condition.as_ref().map(Some)) {
                let mut tries =
                    0..if template.is_restricted || template.outputs.iter().any(is_tied) { TRIES } else { 1 };
                statements.extend(tries.find_map(|_| self.statement(&stock, condition, turn, wishes)));
            }
        }
        statements.dedup();
        statements
    }

    fn condition(&mut self) -> Option<(VariantId, Stock<'t>)> {
        let library = &self.target.rules.library;
        let all = choices(library, Slot::Held(Form::Operand(library.predicate_class()?)))?;
        let Choice::Variant(id, form) = self.random.pick(&all)? else { return None };
        Some((*id, Stock::new(library, &library.variants[*id].template, form, &mut self.random)?))
    }

    fn overlaps(&mut self, stock: &Stock) -> Vec<Overlap> {
        let mut leaves = Vec::new();
        self.inputs(stock, 0, &mut Vec::new(), &mut leaves);
        let mut all = Vec::new();
        for (index, leaf) in leaves.iter().enumerate() {
            let clobbers = stock.template.clobbers.iter().filter(|other| other.bank == leaf.register.bank);
            all.extend((0..index).map(|other| Overlap::Input(index, other)));
            all.extend((0..stock.template.outputs.len()).map(|other| Overlap::Output(index, other)));
            all.extend(clobbers.take(4).map(|&register| Overlap::Clobber(index, register)));
        }
        all
    }

    /// `None` if the wishes cannot be met, or the instruction forbids them.
    fn statement(
        &mut self,
        stock: &Stock,
        condition: Option<&(VariantId, Stock)>,
        turn: usize,
        wishes: &[Overlap],
    ) -> Option<Statement> {
        let template = stock.template;
        let mut taken: Vec<_> = template.inputs.iter().filter_map(|input| input.fixed).collect();
        taken.extend(template.outputs.iter().filter_map(|output| match output.constraint {
            Constraint::Fixed(register) => Some(register),
            _ => None,
        }));
        taken.extend(&template.clobbers);
        let mut leaves = Vec::new();
        let mut inputs = self.inputs(stock, turn, &mut taken, &mut leaves);
        let predicate =
            condition.map(|(id, stock)| Operand::Variant(*id, self.inputs(stock, turn, &mut taken, &mut Vec::new())));
        let outputs = template.outputs.iter().map(|output| match output.constraint {
            Constraint::Fixed(register) => Some(register),
            _ => self.fresh(output.class, output.within, &mut taken),
        });
        let mut outputs: Vec<_> = outputs.collect();
        for &wish in wishes {
            grant(wish, template, &mut leaves, &mut outputs)?;
        }
        let mut registers = leaves.iter().map(|leaf| leaf.register);
        inputs.iter_mut().for_each(|input| set_registers(input, &mut registers));
        self.order_lists(template, &mut inputs, &mut outputs)?;
        let file = &self.target.registers;
        for (register, output) in outputs.iter_mut().zip(&template.outputs) {
            if let Constraint::Tied(input) = output.constraint
                && let Operand::Register(_, tied) = inputs[input]
            {
                *register = Some(file.aligned(tied, (*register)?.bank)?);
            }
        }
        let outputs = outputs.iter().zip(&template.outputs).map(|(register, output)| held(output.class, *register));
        let statement = Statement { instruction: self.instruction, outputs: outputs.collect(), inputs, predicate };
        statement.is_permitted(self.target).then_some(statement)
    }

    /// Moves the later members of each list to where the first one needs them. `None` if the bank ends too soon.
    fn order_lists(
        &mut self,
        template: &Template,
        inputs: &mut [Operand],
        outputs: &mut [Option<Register>],
    ) -> Option<()> {
        for list in &template.lists {
            let mut previous: Option<Register> = None;
            for &member in &list.members {
                let register = match member {
                    Port::Output(index) => outputs[index].as_mut()?,
                    Port::Input(index) if let Operand::Register(_, register) = &mut inputs[index] => register,
                    Port::Input(_) => return None,
                };
                if let Some(previous) = previous {
                    let steps: &[u8] = if list.order == Order::Consecutive { &[1] } else { &[1, 1, 2] };
                    register.index = previous.index + self.random.pick(steps)?;
                }
                let allocatable = self.target.registers.bank(register.bank).allocatable;
                previous = Some(
                    Some(*register).filter(|own| allocatable.checked_shr(own.index.into()).unwrap_or(0) & 1 == 1)?,
                );
            }
        }
        Some(())
    }

    fn inputs(
        &mut self,
        stock: &Stock,
        turn: usize,
        taken: &mut Vec<Register>,
        leaves: &mut Vec<Leaf>,
    ) -> Vec<Operand> {
        let constants = &stock.constants[turn % stock.constants.len()];
        let inputs = stock.template.inputs.iter().zip(constants).zip(&stock.variants);
        let mut operands = Vec::new();
        for ((input, constant), variant) in inputs {
            operands.push(match (input.slot, variant) {
                (_, Some((id, stock))) => Operand::Variant(*id, self.inputs(stock, turn, taken, leaves)),
                (Slot::Held(Form::Register(class)), _) => {
                    let register = input.fixed.or_else(|| self.fresh(class, input.within, taken));
                    leaves.extend(register.map(|register| Leaf { register, fixed: input.fixed.is_some() }));
                    held(class, register)
                }
                _ if *constant == Value::Nothing => Operand::Symbol(self.symbols[turn % self.symbols.len()].to_owned()),
                _ => Operand::Constant(constant.clone()),
            });
        }
        operands
    }

    /// A register that nothing else has, while there is one. `None` for state.
    fn fresh(&mut self, class: ClassId, within: u64, taken: &mut Vec<Register>) -> Option<Register> {
        let (file, bank) = (&self.target.registers, self.target.machine().classes[class].bank?);
        let all: Vec<_> =
            file.all_allocatable().filter(|own| own.bank == bank && within >> own.index & 1 == 1).collect();
        let free: Vec<_> =
            all.iter().copied().filter(|&own| taken.iter().all(|&other| !file.overlap(own, other))).collect();
        let register = *self.random.pick(if free.is_empty() { &all } else { &free })?;
        taken.push(register);
        Some(register)
    }
}

fn is_tied(output: &Output) -> bool {
    matches!(output.constraint, Constraint::Tied(_))
}

fn held(class: ClassId, register: Option<Register>) -> Operand {
    register.map_or(Operand::State(class), |register| Operand::Register(class, register))
}

fn grant(wish: Overlap, template: &Template, leaves: &mut [Leaf], outputs: &mut [Option<Register>]) -> Option<()> {
    let (input, register) = match wish {
        Overlap::Input(input, other) if leaves[input].fixed => (other, leaves[input].register),
        Overlap::Input(input, other) => (input, leaves[other].register),
        Overlap::Clobber(input, register) => (input, register),
        Overlap::Output(input, output) => match template.outputs[output].constraint {
            Constraint::Fixed(register) => (input, register),
            Constraint::Any
                if !template.outputs[output].early && outputs[output]?.bank == leaves[input].register.bank =>
            {
                outputs[output] = Some(leaves[input].register);
                return Some(());
            }
            _ => return None,
        },
    };
    let leaf = &mut leaves[input];
    (!leaf.fixed && leaf.register.bank == register.bank).then(|| leaf.register = register)
}

fn set_registers(operand: &mut Operand, registers: &mut impl Iterator<Item = Register>) {
    match operand {
        Operand::Register(_, register) => *register = registers.next().unwrap_or(*register),
        Operand::Variant(_, inputs) => inputs.iter_mut().for_each(|input| set_registers(input, registers)),
        _ => {}
    }
}
