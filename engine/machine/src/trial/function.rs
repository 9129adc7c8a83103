//! A random function in SSA form: sequences, diamonds and loops of instructions with every kind of constraint.

use super::Choices;
use super::machine::MadeUp;
use crate::code::{Block, Code, MachineBlock};
use crate::constraints::{Constraints, List, Subset};
use crate::instruction::{Access, Action, Argument, Instruction, Virtual};
use cranelift_entity::EntityRef;
use rulec_dsl::{InstructionId, Order, Register, members};
use rulec_target::Units;

const MAX_DEPTH: usize = 4;

struct Generator<'a, 'c> {
    machine: &'a mut MadeUp,
    choices: &'a mut Choices<'c>,
    code: Code,
    current: Block,
    /// The values whose definitions dominate the current point.
    available: Vec<Virtual>,
}

pub fn generate(machine: &mut MadeUp, choices: &mut Choices) -> Code {
    let mut generator =
        Generator { machine, choices, code: Code::default(), current: Block::new(0), available: Vec::new() };
    generator.begin(1.0);
    let received = generator.fixed(true, 4);
    generator.push(Instruction::new(Action::Define, received));
    while generator.choices.0.len() > 0 {
        generator.sequence(0);
    }
    // Using every value once more keeps the pressure high.
    for value in generator.available.clone() {
        generator.add(vec![Argument::Virtual(value, Access::Read)], Constraints::default());
    }
    let results = generator.fixed(false, 2);
    generator.push(Instruction::new(Action::Return, results));
    generator.code
}

impl Generator<'_, '_> {
    fn begin(&mut self, frequency: f32) -> Block {
        self.current = self.code.blocks.push(MachineBlock { frequency, ..MachineBlock::default() });
        self.current
    }

    fn push(&mut self, instruction: Instruction) {
        self.available.extend(instruction.writes());
        self.code.blocks[self.current].instructions.push(Instruction { keep: true, ..instruction });
    }

    fn statement(&mut self, arguments: Vec<Argument>, constraints: Constraints) -> Instruction {
        let (statement, operands) = (self.machine.constraints.len() as u32, arguments.len() as u16);
        self.machine.constraints.push(constraints);
        Instruction::new(Action::Assembly { statement, bytes: 0, exclusive: false, operands }, arguments)
    }

    fn add(&mut self, arguments: Vec<Argument>, constraints: Constraints) {
        let instruction = self.statement(arguments, constraints);
        self.push(instruction);
    }

    fn bank(&mut self) -> u8 {
        self.choices.below(self.machine.file.banks.len()) as u8
    }

    /// An available value of a bank, or else a new constant or undefined value.
    fn value(&mut self, bank: u8) -> Virtual {
        let own: Vec<_> =
            self.available.iter().rev().copied().filter(|&value| self.code.banks[value] == Some(bank)).collect();
        if let Some(value) = self.choices.pick(&own).filter(|_| !self.choices.one_in(8)) {
            return value;
        }
        let value = self.code.banks.push(Some(bank));
        let result = vec![Argument::Virtual(value, Access::Write)];
        let is_undefined = self.choices.one_in(4);
        let made = if is_undefined {
            Instruction::new(Action::Define, result)
        } else {
            self.statement(result, Constraints::default())
        };
        self.code.blocks[self.current].instructions.push(made);
        self.available.push(value);
        value
    }

    fn operand(&mut self, bank: u8, access: Access) -> Argument {
        Argument::Virtual(if access.is_write() { self.code.banks.push(Some(bank)) } else { self.value(bank) }, access)
    }

    /// Up to so many operands, in fixed registers that do not overlap.
    fn fixed(&mut self, are_results: bool, most: usize) -> Vec<Argument> {
        let (mut taken, mut arguments) = (Units::NONE, Vec::new());
        for _ in 0..self.choices.below(most + 1) {
            let bank = self.bank();
            let free: Vec<_> = members(self.machine.file.avoiding(bank, self.machine.usable(bank), taken)).collect();
            let Some(register) = self.choices.pick(&free).map(|index| Register { bank, index }) else { continue };
            taken |= self.machine.file.units(register);
            arguments.push(
                self.operand(bank, if are_results { Access::WriteTo(register) } else { Access::ReadFrom(register) }),
            );
        }
        arguments
    }

    fn sequence(&mut self, depth: usize) {
        for _ in 0..self.choices.below(7) {
            match self.choices.below(if depth < MAX_DEPTH { 12 } else { 10 }) {
                0..=4 => self.ordinary(),
                5 | 6 => self.call(),
                7 | 8 => self.list(),
                9 => self.enclosed(),
                10 => self.diamond(depth + 1),
                _ => self.repetition(depth + 1),
            }
        }
    }

    fn ordinary(&mut self) {
        let (mut arguments, mut constraints) = (Vec::new(), Constraints::default());
        for _ in 0..self.choices.below(4) {
            let bank = self.bank();
            arguments.push(self.operand(bank, Access::Read));
        }
        for input in 0..self.choices.below(3) {
            let (bank, access) = match (self.choices.below(4), arguments.get(input)) {
                (1, Some(&Argument::Virtual(value, Access::Read))) => {
                    (self.code.banks[value].unwrap_or(0), Access::Tied(input as u8))
                }
                (2, _) => (self.bank(), Access::WriteEarly),
                _ => (self.bank(), Access::Write),
            };
            arguments.push(self.operand(bank, access));
        }
        if !arguments.is_empty() && self.choices.one_in(4) {
            let (position, within) = (self.choices.below(arguments.len()), 0b111 << self.choices.below(4));
            constraints.subsets.push(Subset { position, within, enclosing: None });
        } else if self.choices.one_in(4) {
            constraints.reads_late = true;
            let clobbered = Register { bank: self.bank(), index: self.choices.below(6) as u8 };
            constraints.clobbers = self.machine.file.units(clobbered);
        }
        self.add(arguments, constraints);
    }

    fn call(&mut self) {
        let (mut arguments, bank) = (self.fixed(false, 4), self.bank());
        arguments.extend(self.choices.one_in(3).then(|| self.operand(bank, Access::Read)));
        arguments.extend(self.fixed(true, 2));
        let clobbers = self.machine.file.allocatable - self.machine.file.callee_saved - self.machine.reserved;
        self.add(arguments, Constraints { clobbers, ..Constraints::default() });
    }

    fn list(&mut self) {
        let (bank, other, length) = (self.bank(), self.bank(), 2 + self.choices.below(3));
        let access = self.choices.pick(&[Access::Read, Access::Write, Access::WriteEarly]).unwrap_or(Access::Read);
        let mut arguments: Vec<_> = (0..length).map(|_| self.operand(bank, access)).collect();
        arguments.push(self.operand(other, Access::Read));
        if access == Access::Read && self.choices.one_in(2) {
            arguments.push(self.operand(bank, Access::Tied(1)));
        }
        let order = if self.choices.one_in(2) { Order::Ascending } else { Order::Consecutive };
        let mut constraints =
            Constraints { lists: [List { order, members: (0..length).collect() }].into(), ..Constraints::default() };
        constraints.subsets.extend(self.choices.one_in(2).then_some(Subset {
            position: 0,
            within: 0x5555,
            enclosing: None,
        }));
        self.add(arguments, constraints);
    }

    /// An instruction that treats a narrow register as the start of a wide one.
    fn enclosed(&mut self) {
        let (narrow, file) = (self.bank(), &self.machine.file);
        let wide = narrow + 1;
        if usize::from(wide) == file.banks.len() || file.aligned(Register { bank: narrow, index: 0 }, wide).is_none() {
            return;
        }
        let (input, access, result) = match self.choices.below(3) {
            0 => (narrow, Access::Tied(0), wide),
            1 => (wide, Access::Tied(0), narrow),
            _ => (narrow, Access::Write, narrow),
        };
        let mut constraints = Constraints::default();
        constraints.subsets.extend((result == narrow).then_some(Subset {
            position: 1,
            within: u64::MAX,
            enclosing: Some(wide),
        }));
        let arguments = vec![self.operand(input, Access::Read), self.operand(result, access)];
        self.add(arguments, constraints);
    }

    fn branch(&mut self) -> Block {
        let bank = self.bank();
        let mut arguments = vec![self.operand(bank, Access::Read)];
        arguments.extend(self.choices.one_in(4).then(|| self.operand(bank, Access::Write)));
        self.push(Instruction::new(Action::Branch(InstructionId::new(0)), arguments));
        self.current
    }

    /// Ends the current block with a jump that passes values of some banks.
    fn jump(&mut self, banks: &[u8]) -> Block {
        self.code.blocks[self.current].arguments = banks.iter().map(|&bank| self.value(bank)).collect();
        self.push(Instruction::new(Action::Jump, []));
        self.current
    }

    fn join(&mut self, sources: &[Block], banks: &[u8], frequency: f32) -> Block {
        let join = self.begin(frequency);
        sources.iter().for_each(|&source| self.code.blocks[source].successors.push(join));
        self.code.blocks[join].parameters = banks.iter().map(|&bank| self.code.banks.push(Some(bank))).collect();
        self.available.extend(&self.code.blocks[join].parameters);
        join
    }

    fn banks(&mut self) -> Vec<u8> {
        let (count, usual) = (self.choices.below(14), self.bank());
        (0..count).map(|_| if self.choices.one_in(4) { self.bank() } else { usual }).collect()
    }

    fn diamond(&mut self, depth: usize) {
        let (banks, fork, frequency) = (self.banks(), self.branch(), self.code.blocks[self.current].frequency);
        let (outer, share) = (self.available.len(), (1 + self.choices.below(9)) as f32 / 10.0);
        let ends = [share, 1.0 - share].map(|share| {
            self.join(&[fork], &[], frequency * share);
            self.sequence(depth);
            let end = self.jump(&banks);
            self.available.truncate(outer);
            end
        });
        self.join(&ends, &banks, frequency);
    }

    fn repetition(&mut self, depth: usize) {
        let (banks, frequency) = (self.banks(), self.code.blocks[self.current].frequency);
        let before = self.jump(&banks);
        let header = self.join(&[before], &banks, 8.0 * frequency);
        self.sequence(depth);
        let (latch, inner) = (self.branch(), self.available.len());
        self.join(&[latch], &[], 7.0 * frequency);
        let back = self.jump(&banks);
        self.code.blocks[back].successors.push(header);
        self.available.truncate(inner);
        self.join(&[latch], &[], frequency);
    }
}
