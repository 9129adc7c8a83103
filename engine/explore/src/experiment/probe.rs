//! The code that is slipped between finished instructions. It leaves every register and all state as they were, apart
//! from the results of an emulated instruction.

use rulec_codegen::{Error, Operand, Speller, Statement, Target};
use rulec_dsl::{ClassId, Register, Type};
use rulec_machine::Request;
use rulec_target::Bank;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The memory below the stack pointer in which registers and state wait, and in which a routine finds them.
pub(super) struct Area {
    /// The offset of each register of each bank. One that is a part of another lies inside that.
    registers: BTreeMap<Register, u32>,
    state: Vec<(ClassId, u32)>,
    pub size: u32,
}

impl Area {
    fn new(target: &Target) -> Area {
        let (machine, mut end) = (target.machine(), target.convention.reserved_stack);
        // A call that pushes its return address leaves the stack aligned only to a word. A request takes its alignment
        // from its offset, so wider registers then lie at odd multiples of a word.
        let word = machine.address().bytes();
        let mut take = |bytes: u32, count: u32| {
            let start = end.next_multiple_of(bytes) + if target.link.is_none() && bytes > word { word } else { 0 };
            end = start + bytes * count;
            start
        };
        let state = machine.classes.iter().filter(|(_, class)| class.bank.is_none());
        let state = state.map(|(class, _)| (class, take(machine.address().bytes(), 1))).collect();
        let file = &target.registers;
        let of_bank = |(bank, own): (u8, &Bank)| (0..own.count()).map(move |index| Register { bank, index });
        let mut all: Vec<_> = (0..).zip(&file.banks).flat_map(of_bank).collect();
        all.sort_by_key(|&register| (register.bank != target.stack_pointer.bank, Reverse(file.ty(register).bytes())));
        let mut registers = BTreeMap::new();
        for register in all {
            let inside = registers.iter().find_map(|(&whole, start)| Some(start + file.offset_in(register, whole)?));
            registers.insert(register, inside.unwrap_or_else(|| take(file.ty(register).bytes(), 1)));
        }
        Area { registers, state, size: end.next_multiple_of(target.stack_alignment) }
    }

    pub fn register(&self, register: Register) -> u32 {
        self.registers[&register]
    }

    pub fn state(&self, class: ClassId) -> u32 {
        self.state.iter().find(|(own, _)| *own == class).map_or(0, |(_, offset)| *offset)
    }
}

pub(super) struct Prober<'t> {
    target: &'t Target,
    speller: Speller<'t>,
    pub area: Area,
    /// The registers of a routine's first two arguments.
    arguments: [Register; 2],
    text: String,
}

fn registers_of(operands: &[Operand], found: &mut Vec<(ClassId, Register)>) {
    for operand in operands {
        match operand {
            &Operand::Register(class, register) => found.push((class, register)),
            Operand::Variant(_, inputs) => registers_of(inputs, found),
            _ => {}
        }
    }
}

impl<'t> Prober<'t> {
    pub fn new(target: &'t Target) -> Result<Self, Error> {
        let mut arguments = target.convention.registers().filter(|register| register.bank == target.stack_pointer.bank);
        let (Some(first), Some(second)) = (arguments.next(), arguments.next()) else {
            return Err(Error::new("emulation needs a convention that passes two arguments in registers"));
        };
        let (speller, area) = (Speller::new(target), Area::new(target));
        Ok(Prober { target, speller, area, arguments: [first, second], text: String::new() })
    }

    /// A symbol in the request is `prefix` followed by a zero.
    fn request(&mut self, request: Request, prefix: &str) -> Result<(), Error> {
        self.text += &self.speller.request(request, prefix)?;
        Ok(())
    }

    fn whole(&self, register: Register) -> Type {
        self.target.registers.ty(register)
    }

    fn move_stack(&mut self, direction: i32) -> Result<(), Error> {
        let base = self.target.stack_pointer;
        self.request(Request::Add { to: base, base, offset: direction * self.area.size as i32 }, "")
    }

    fn store(&mut self, from: Register, offset: u32) -> Result<(), Error> {
        self.request(
            Request::Store { ty: self.whole(from), from, base: self.target.stack_pointer, offset: offset as i32 },
            "",
        )
    }

    fn load(&mut self, ty: Type, to: Register, offset: u32) -> Result<(), Error> {
        self.request(Request::Load { ty, to, base: self.target.stack_pointer, offset: offset as i32 }, "")
    }

    /// Adds one to the counter whose label is `prefix` followed by a zero.
    pub fn count(&mut self, prefix: &str) -> Result<String, Error> {
        let ([base, count], ty) = (self.arguments, self.target.machine().address());
        self.move_stack(-1)?;
        self.arguments.into_iter().try_for_each(|register| self.store(register, self.area.register(register)))?;
        self.request(Request::Address { to: base }, prefix)?;
        self.request(Request::Load { ty, to: count, base, offset: 0 }, "")?;
        self.request(Request::Add { to: count, base: count, offset: 1 }, "")?;
        self.request(Request::Store { ty, from: count, base, offset: 0 }, "")?;
        self.arguments.into_iter().try_for_each(|register| self.load(ty, register, self.area.register(register)))?;
        self.move_stack(1)?;
        Ok(std::mem::take(&mut self.text))
    }

    /// Has the routine whose name is `prefix` followed by a zero carry out a statement on the area.
    pub fn call(&mut self, statement: &Statement, prefix: &str) -> Result<String, Error> {
        let (target, argument) = (self.target, self.arguments[0]);
        let (mut results, mut operands) = (Vec::new(), Vec::new());
        registers_of(&statement.outputs, &mut results);
        for list in [&statement.outputs[..], &statement.inputs, statement.predicate.as_slice()] {
            registers_of(list, &mut operands);
        }
        let saved = self.saved(operands.iter().map(|&(_, register)| register));
        self.move_stack(-1)?;
        saved.iter().try_for_each(|&register| self.store(register, self.area.register(register)))?;
        self.exchange_state(true)?;
        self.request(Request::Copy { to: argument, from: target.stack_pointer }, "")?;
        self.request(Request::Call, prefix)?;
        self.exchange_state(false)?;
        for &register in saved.iter().rev() {
            // A result is loaded at its own type, since the rest of its register may have to hold something particular.
            let class = results.iter().find(|result| result.1 == register).map(|result| result.0);
            let own = class.and_then(|class| target.machine().classes[class].types.first().copied());
            if class.is_some() || target.is_allocatable(register) {
                self.load(own.unwrap_or(self.whole(register)), register, self.area.register(register))?;
            }
        }
        match results.iter().find(|result| result.1 == target.stack_pointer) {
            Some(&(_, register)) => self.load(self.whole(register), register, self.area.register(register))?,
            None => self.move_stack(1)?,
        }
        Ok(std::mem::take(&mut self.text))
    }

    /// The operands, and what a call overwrites. The scratch register is first, as storing the others may need it.
    fn saved(&self, operands: impl Iterator<Item = Register>) -> Vec<Register> {
        let target = self.target;
        let is_overwritten = |register: &Register| target.registers.units(*register).meets(target.caller_saved());
        let overwritten = target.outermost_registers().into_iter().filter(is_overwritten);
        let mut saved: Vec<_> = overwritten.chain(operands).filter(|&each| each != target.stack_pointer).collect();
        saved.sort_by_key(|&register| (register != target.scratch, register));
        saved.dedup();
        saved
    }

    fn exchange_state(&mut self, is_saving: bool) -> Result<(), Error> {
        let (machine, carrier) = (self.target.machine(), self.arguments[0]);
        let spelling = machine
            .home(machine.address())
            .map_or("", |class| &machine.classes[class].names[usize::from(carrier.index)]);
        for (class, offset) in self.area.state.clone() {
            let name = &machine.classes[class].name;
            let access = self.target.toolchain.state.get(name);
            let access =
                access.ok_or_else(|| Error::new(format!("emulation needs `state.{name}` in `[toolchain]`")))?;
            if !is_saving {
                self.load(machine.address(), carrier, offset)?;
            }
            for line in if is_saving { &access.read } else { &access.write } {
                self.text.extend(["\t", &line.replace("{r}", spelling), "\n"]);
            }
            if is_saving {
                self.store(carrier, offset)?;
            }
        }
        Ok(())
    }
}
