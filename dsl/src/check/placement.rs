//! Checks what an instruction asks of the registers of its operands: fixed ones, subsets, ties, views and lists.

use super::{Checked, Checker};
use crate::syntax::Name;
use crate::{ClassId, Constraint, Form, Input, Machine, Order, Output, Piece, Port, Register, RegisterList};
use crate::{Slot, Span, Template};

impl Checker<'_> {
    pub(super) fn registers(&mut self, name: &Name) -> Checked<Vec<Register>> {
        match self.library.machine.registers.iter().find(|(known, _)| *known == name.text) {
            Some((_, registers)) => Ok(registers.clone()),
            None => self.fail(name.span, format!("there is no register `{}`", name.text)),
        }
    }

    /// What `@ name` says of an operand: its one register, or else the subset that it lies in. A wider register stands
    /// for its lowest part.
    pub(super) fn placed(&mut self, name: &Name, class: ClassId) -> Checked<(Option<Register>, u64)> {
        let (registers, machine) = (self.registers(name)?, &self.library.machine);
        let class = &machine.classes[class];
        let own = |register: &Register| machine.aligned(*register, class.bank?);
        match registers.iter().map(own).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[register]) => Ok((Some(register), u64::MAX)),
            Some(set @ [_, ..]) => Ok((None, set.iter().fold(0, |within, register| within | 1 << register.index))),
            _ => {
                self.fail(name.span, format!("`{}` is not a register of `{}`, or a set of them", name.text, class.name))
            }
        }
    }

    /// Puts an output where an input is. If their banks differ, the narrower register starts the wider one.
    pub(super) fn tie(
        &mut self,
        output: &mut Output,
        input: usize,
        template: &mut Template,
        span: Span,
    ) -> Checked<()> {
        let machine = &self.library.machine;
        let refusal = "a result can share only with a register of its own bank, or of one that overlaps it";
        let Input { slot: Slot::Held(Form::Register(class)), fixed, .. } = template.inputs[input] else {
            return self.fail(span, refusal);
        };
        let (own, other) = (&machine.classes[output.class], &machine.classes[class]);
        output.constraint = fixed.map_or(Constraint::Tied(input), Constraint::Fixed);
        if own.bank == other.bank {
            return Ok(());
        }
        let (Some(bank), Some(other_bank)) = (own.bank, other.bank) else { return self.fail(span, refusal) };
        let candidates = (0..other.names.len() as u8).map(|index| Register { bank: other_bank, index });
        let mut shared = candidates.filter(|register| fixed.is_none_or(|fixed| fixed == *register));
        let Some(register) = shared.find_map(|register| machine.aligned(register, bank)) else {
            return self.fail(span, refusal);
        };
        match fixed {
            Some(fixed) => {
                output.constraint = Constraint::Fixed(register);
                template.clobbers.push(fixed);
            }
            None => output.enclosing = (other.bits > own.bits).then_some(other_bank),
        }
        Ok(())
    }

    pub(super) fn list(
        &mut self,
        order: Order,
        members: &[(Option<Port>, Span)],
        template: &mut Template,
        span: Span,
    ) -> Checked<()> {
        let (mut list, mut common) = (RegisterList { order, members: Vec::new() }, None);
        for &(port, span) in members {
            let bank = port.and_then(|port| free_bank(&self.library.machine, template, port));
            let (Some(port), Some(bank)) = (port, bank) else {
                return self.fail(span, "expected the name of a register operand that is neither fixed nor tied");
            };
            if *common.get_or_insert(bank) != bank {
                return self.fail(span, "the registers of a list must be of one bank");
            }
            // A tied result is wherever its input is, so a list names the input.
            if template.lists.iter().chain([&list]).any(|list| list.members.contains(&port)) {
                return self.fail(span, "this register is in a list already");
            }
            list.members.push(port);
        }
        if list.members.len() < 2 {
            return self.fail(span, "a list has at least two registers");
        }
        template.lists.push(list);
        Ok(())
    }

    /// Keeps each operand to the registers that have the views that the text asks for. A result that is printed by
    /// the name of a wider register is taken to overwrite all of that.
    pub(super) fn restrict_to_views(&mut self, template: &mut Template) -> Checked<()> {
        let machine = &self.library.machine;
        let having = |names: &[String]| match names.iter().any(String::is_empty) {
            true => (0..).zip(names).fold(0u64, |within, (index, name)| within | u64::from(!name.is_empty()) << index),
            false => u64::MAX,
        };
        for piece in &template.syntax {
            match *piece {
                Piece::Input { index, view: Some(view) } => {
                    let Slot::Held(Form::Register(class)) = template.inputs[index].slot else { continue };
                    template.inputs[index].within &= having(&machine.classes[class].views[view].1);
                }
                Piece::Output { index, view: Some(view) } => {
                    let output = &mut template.outputs[index];
                    output.within &= having(&machine.classes[output.class].views[view].1);
                    let Some(bank) = enclosing_bank(machine, output.class, view) else { continue };
                    match output.constraint {
                        Constraint::Fixed(register) => template.clobbers.extend(machine.aligned(register, bank)),
                        _ => output.enclosing = Some(bank),
                    }
                }
                _ => {}
            }
        }
        let inputs = template.inputs.iter().map(|input| (input.fixed, input.within));
        let outputs = template.outputs.iter().map(|output| match output.constraint {
            Constraint::Fixed(register) => (Some(register), output.within),
            _ => (None, output.within),
        });
        let operands: Vec<_> = inputs.chain(outputs).collect();
        if operands.iter().any(|&(fixed, within)| within & fixed.map_or(u64::MAX, |fixed| 1 << fixed.index) == 0) {
            return self.fail(template.span, "no register that an operand may be in has the views that the text names");
        }
        template.is_restricted = operands.iter().any(|&(_, within)| within != u64::MAX)
            || template.outputs.iter().any(|output| output.enclosing.is_some())
            || !template.lists.is_empty();
        let forms = template
            .inputs
            .iter()
            .filter_map(|input| if let Slot::Held(form) = input.slot { Some(form) } else { None });
        let mut read =
            forms.flat_map(|form| self.library.classes_in(form)).filter_map(|class| machine.classes[class].bank);
        let written = || template.outputs.iter().filter_map(|output| machine.classes[output.class].bank);
        template.crosses_banks =
            read.any(|read| written().any(|written| read != written && machine.banks_overlap(read, written)));
        Ok(())
    }
}

/// The bank of an operand whose register is for the allocator to choose.
fn free_bank(machine: &Machine, template: &Template, port: Port) -> Option<u8> {
    let class = match port {
        Port::Output(index) => Some(template.outputs[index]).filter(|own| own.constraint == Constraint::Any)?.class,
        Port::Input(index) => match template.inputs[index] {
            Input { slot: Slot::Held(Form::Register(class)), fixed: None, .. } => class,
            _ => return None,
        },
    };
    machine.classes[class].bank
}

/// The bank of the registers that a view names, if those are wider than the registers of the class.
fn enclosing_bank(machine: &Machine, class: ClassId, view: usize) -> Option<u8> {
    let class = &machine.classes[class];
    let name = class.views[view].1.iter().find(|name| !name.is_empty())?;
    let &[register] = &machine.registers.iter().find(|(known, _)| known == name)?.1[..] else { return None };
    let is_wider = machine.classes.values().any(|other| other.bank == Some(register.bank) && other.bits > class.bits);
    let overlaps = machine.aligned(register, class.bank?).is_some();
    (is_wider && overlaps && Some(register.bank) != class.bank).then_some(register.bank)
}
