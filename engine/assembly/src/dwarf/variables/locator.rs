//! Writes the DWARF expression that finds a variable, given what the registers and spill slots hold.
//!
//! A term is looked for in a register or a slot first. Then it is computed from its successor, and last by its formula.

use super::assignments::{Assignments, Binding, UNSIZED};
use super::meaning::Meanings;
use crate::dwarf::expression::{Expression, Operation};
use crate::dwarf::registers::{Registers, Span};
use cranelift_entity::SecondaryMap;
use rulec_dsl::Register;
use rulec_machine::debug::{Formula, Holdings, Operator, Part, Place, Row, Term};
use rulec_machine::module::Context;
use rulec_machine::{Code, Virtual};
use rulec_target::Units;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// The most operations of the program that a debugger repeats, one on the result of another.
const MAX_DEPTH: u32 = 4;
/// The most terms that are looked at for one part of a variable.
const MAX_VISITS: u32 = 96;
/// A location list has two bytes for the length of an expression, and a debugger little patience.
const MAX_BYTES: usize = 2048;

/// The state of the machine at some instruction.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub holdings: &'a Holdings,
    /// These units may no longer hold what the holdings say.
    pub lost: Units,
    pub has_slots: bool,
    pub has_frame: bool,
}

pub struct Locator<'a> {
    context: &'a Context<'a>,
    registers: &'a Registers,
    meanings: &'a Meanings,
    assignments: &'a Assignments,
    /// From the canonical frame address.
    bottom: i64,
    spill_area: i64,
    out: Expression,
    /// Where the last piece's size is in that, if the piece needs none when it is the whole variable.
    optional_piece: Option<usize>,
    visits: u32,
    numbers: FxHashMap<Expression, u32>,
    expressions: Vec<Expression>,
    /// The last expression of the variable that starts with each binding, which is most likely the next one too.
    latest: SecondaryMap<Binding, Option<u32>>,
}

impl<'a> Locator<'a> {
    pub fn new(
        context: &'a Context,
        registers: &'a Registers,
        code: &Code,
        meanings: &'a Meanings,
        assignments: &'a Assignments,
    ) -> Self {
        let bottom = -i64::from(code.outline.size);
        Locator {
            context,
            registers,
            meanings,
            assignments,
            bottom,
            spill_area: bottom + code.outline.spill_start.cast_signed(),
            out: Expression::default(),
            optional_piece: None,
            visits: 0,
            numbers: FxHashMap::default(),
            expressions: Vec::new(),
            latest: SecondaryMap::new(),
        }
    }

    /// The expressions, by their numbers.
    pub fn finish(self) -> Vec<Expression> {
        self.expressions
    }

    /// Adds a row for each variable that can be found. The bindings are in the order of their variables and bits.
    pub fn variables(&mut self, machine: Machine, bindings: impl Iterator<Item = Binding>, rows: &mut Vec<Row>) {
        let (all, bindings): (_, SmallVec<[Binding; 64]>) = (&self.assignments.bindings, bindings.collect());
        for group in bindings.chunk_by(|&first, &second| all[first].variable == all[second].variable) {
            if self.variable(machine, group) {
                let latest = self.latest[group[0]].filter(|&own| self.expressions[own as usize] == self.out);
                let number = latest.unwrap_or_else(|| self.intern());
                self.latest[group[0]] = Some(number);
                rows.push((all[group[0]].variable, number));
            }
        }
    }

    /// A row for each argument register whose value can be computed.
    pub fn arguments(&mut self, machine: Machine, arguments: &[(Register, Virtual)]) -> Vec<Row> {
        let mut rows = Vec::new();
        for &(register, value) in arguments {
            self.out.cut(0);
            self.visits = 0;
            if let Some((number, &term)) = self.word_number(register).zip(self.meanings.terms.passed.get(&value))
                && self.push(machine, term, MAX_DEPTH).is_some()
            {
                rows.push((number, self.intern()));
            }
        }
        rows.sort_unstable();
        rows
    }

    fn intern(&mut self) -> u32 {
        self.numbers.get(&self.out).copied().unwrap_or_else(|| {
            self.numbers.insert(self.out.clone(), self.expressions.len() as u32);
            self.expressions.push(self.out.clone());
            self.expressions.len() as u32 - 1
        })
    }

    /// Says whether any of the variable is found.
    fn variable(&mut self, machine: Machine, bindings: &[Binding]) -> bool {
        let (size, mut done, mut is_whole) = (self.assignments.variable(bindings[0]).bits, 0, false);
        self.out.cut(0);
        for &binding in bindings {
            let (Range { mut start, end }, parts) =
                (self.assignments.bindings[binding].bits.clone(), &self.meanings.parts[binding]);
            for &Part { term, bits } in parts {
                let (bits, mark) = (u64::from(bits).min(end - start), self.out.end());
                if start > done {
                    self.out.piece(start - done, 0);
                }
                self.visits = 0;
                if bits > 0 && mark < MAX_BYTES && self.piece(machine, term, bits).is_some() {
                    (done, is_whole) =
                        (start + bits, start == 0 && (bits == size || size == UNSIZED && parts.len() == 1));
                } else {
                    self.out.cut(mark);
                }
                start += bits;
            }
        }
        match self.optional_piece.filter(|_| is_whole) {
            Some(position) => self.out.cut(position),
            None if done > 0 && done < size && size != UNSIZED => _ = self.out.piece(size - done, 0),
            None => {}
        }
        done > 0
    }

    /// Adds the location of the lowest bits of a term, and their size.
    fn piece(&mut self, machine: Machine, mut term: Term, bits: u64) -> Option<()> {
        let (terms, file) = (&self.meanings.terms, &self.context.target.registers);
        let holds = |bank: u8| bits <= 8 * u64::from(file.bank(bank).ty.bytes());
        let is_suitable = |place: &Place| match *place {
            Place::Register(own) => holds(own.bank) && !self.registers.spans(own).is_empty(),
            Place::Slot { bank, .. } => holds(bank),
        };
        let outermost = term;
        let place = loop {
            match (self.places(machine, term).find(is_suitable), terms.all[term].formula) {
                (None, Formula::Same(inner)) if self.visits < MAX_VISITS => {
                    (term, self.visits) = (inner, self.visits + 1)
                }
                (place, _) => break place,
            }
        };
        match (place, terms.all[term].formula) {
            (Some(Place::Register(register)), _) => return self.register(register, bits),
            (Some(Place::Slot { offset, .. }), _) => self.in_frame(self.spill_area + i64::from(offset)),
            (None, Formula::Load(address)) => self.push(machine, address, MAX_DEPTH)?,
            (None, _) if bits <= terms.address_bits.into() => {
                self.push(machine, outermost, MAX_DEPTH)?;
                self.out.operation(Operation::StackValue);
            }
            (None, _) => return None,
        }
        self.optional_piece = Some(self.out.end());
        self.out.piece(bits, 0);
        Some(())
    }

    fn register(&mut self, register: Register, mut left: u64) -> Option<()> {
        let spans = self.registers.spans(register);
        for &Span { number, offset, bits } in spans {
            if left > 0 {
                self.optional_piece = Some(self.out.register(number).end()).filter(|_| spans.len() == 1 && offset == 0);
                self.out.piece(left.min(bits.into()), offset.into());
                left = left.saturating_sub(bits.into());
            }
        }
        (left == 0).then_some(())
    }

    /// A constant, or the address of a stack argument, is described as such, which holds for longer.
    fn places<'m>(&self, machine: Machine<'m>, term: Term) -> impl Iterator<Item = Place> + use<'a, 'm> {
        let (data, file) = (&self.meanings.terms.all[term], &self.context.target.registers);
        let is_constant = matches!(data.formula, Formula::Number(_) | Formula::Incoming(_));
        let registers = if is_constant { &[][..] } else { &data.registers };
        registers.iter().flat_map(move |&value| machine.holdings.places(value)).filter(move |place| match *place {
            Place::Register(register) => !file.units(register).meets(machine.lost),
            Place::Slot { .. } => machine.has_slots,
        })
    }

    /// The number of a register that a debugger can compute with.
    fn word_number(&self, register: Register) -> Option<u32> {
        match *self.registers.spans(register) {
            [Span { number, offset: 0, .. }] if register.bank == self.context.target.stack_pointer.bank => Some(number),
            _ => None,
        }
    }

    fn in_frame(&mut self, offset: i64) {
        self.out.operation(Operation::FromFrameBase).signed(offset);
    }

    fn signed(&self, number: u64) -> i64 {
        let spare = 64 - self.meanings.terms.address_bits.min(64);
        (number << spare).cast_signed() >> spare
    }

    /// Pushes a term plus an offset, if a register or a slot holds the term.
    fn push_held(&mut self, machine: Machine, term: Term, offset: i64) -> Option<()> {
        let word_bank = self.context.target.stack_pointer.bank;
        self.places(machine, term).find_map(|place| match place {
            Place::Register(register) => self.word_number(register).map(|number| _ = self.out.contents(number, offset)),
            Place::Slot { offset: slot, bank } => (bank == word_bank).then(|| {
                self.in_frame(self.spill_area + i64::from(slot));
                self.out.operation(Operation::Dereference);
                self.add(offset);
            }),
        })
    }

    fn add(&mut self, offset: i64) {
        match offset {
            0 => {}
            1.. => _ = self.out.operation(Operation::AddUnsigned).unsigned(offset.unsigned_abs()),
            _ => _ = self.out.number(offset).operation(Operation::Add),
        }
    }

    fn push(&mut self, machine: Machine, term: Term, depth: u32) -> Option<()> {
        self.push_sum(machine, term, 0, depth)
    }

    /// Pushes a term plus an offset. If that fails, the caller must cut off what was written.
    fn push_sum(&mut self, machine: Machine, term: Term, offset: i64, depth: u32) -> Option<()> {
        let (terms, offset) = (&self.meanings.terms, self.signed(offset.cast_unsigned()));
        let data = &terms.all[term];
        self.visits += 1;
        if self.visits > MAX_VISITS {
            return None;
        }
        let from_successor = |(next, step): (Term, u64)| (next, self.signed(offset.cast_unsigned().wrapping_sub(step)));
        let mut held = [(term, offset)].into_iter().chain(data.successor.map(from_successor));
        if held.any(|(term, offset)| self.push_held(machine, term, offset).is_some()) {
            return Some(());
        }
        match data.formula {
            Formula::Unknown => return None,
            Formula::Number(number) => {
                let number = self.signed(number.wrapping_add_signed(offset));
                self.out.number(number);
                return Some(());
            }
            Formula::Local(own) => {
                return machine.has_frame.then(|| self.in_frame(offset.wrapping_add(self.bottom + i64::from(own))));
            }
            Formula::Incoming(own) => return machine.has_frame.then(|| self.in_frame(offset.wrapping_add(own.into()))),
            Formula::Same(inner) => {
                let is_operation = data.is_computed && !terms.all[inner].is_computed;
                return self.push_sum(machine, inner, offset, depth.checked_sub(is_operation.into())?);
            }
            Formula::Binary(Operator::Add, base, number) if let Some(number) = terms.as_number(number) => {
                return self.push_sum(machine, base, offset.wrapping_add_unsigned(number), depth);
            }
            Formula::Binary(operator, left, right) => {
                self.push(machine, left, depth)?;
                self.push(machine, right, depth)?;
                self.out.operation(operation(operator));
            }
            Formula::Address(global) => _ = self.out.address(self.context.spelling(global)),
            Formula::Received(register) => {
                let number = self.word_number(register)?;
                self.out.entry_value(number);
            }
            Formula::Load(address) => {
                self.push(machine, address, depth)?;
                self.out.operation(Operation::Dereference);
            }
        }
        self.add(offset);
        Some(())
    }
}

fn operation(operator: Operator) -> Operation {
    match operator {
        Operator::Add => Operation::Add,
        Operator::Subtract => Operation::Subtract,
        Operator::Multiply => Operation::Multiply,
        Operator::Divide => Operation::Divide,
        Operator::Remainder => Operation::Remainder,
        Operator::And => Operation::And,
        Operator::Or => Operation::Or,
        Operator::Xor => Operation::Xor,
        Operator::ShiftLeft => Operation::ShiftLeft,
        Operator::ShiftRight => Operation::ShiftRight,
        Operator::ShiftRightSigned => Operation::ShiftRightSigned,
        Operator::Equal => Operation::Equal,
        Operator::Different => Operation::Different,
        Operator::Less => Operation::Less,
        Operator::AtMost => Operation::AtMost,
        Operator::Greater => Operation::Greater,
        Operator::AtLeast => Operation::AtLeast,
    }
}
