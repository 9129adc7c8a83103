//! The callee's side of the convention: its arguments and its result.

use super::intrinsic::Intrinsic;
use super::memory::Place;
use super::reference::Reference;
use super::signature::{ByValue, Plan, Transfer};
use super::variadic::Unnamed;
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::{Bound, Exit, Step};
use rulec_ir as ir;
use rulec_rewrite::Id;
use smallvec::smallvec;
use std::cell::OnceCell;

/// What the entry learns that the rest of the function needs.
#[derive(Default)]
pub(super) struct Interface {
    pub result: Vec<Transfer>,
    /// Where the result goes, if it does not fit in registers.
    pub result_address: Option<Id>,
    /// That address, or the one in an `sret` argument.
    pub given_address: Option<Id>,
    /// The bytes of named arguments on the stack, and whether a tail call may store there.
    pub stack: u32,
    pub is_overwritten: bool,
    pub unnamed: Option<Unnamed>,
    /// Each argument that the caller passed by reference, and its address.
    pub references: Vec<(Reference, Id)>,
    /// These two are found when they are first needed.
    pub allows_tail_calls: OnceCell<bool>,
    pub calls_setjmp: OnceCell<bool>,
    pub return_address: Option<Id>,
}

impl Translator<'_, '_> {
    pub(super) fn receive_arguments(&mut self) -> Result {
        let (function, global) = (self.function, &self.module.globals[self.function.global]);
        let Some(header) = global.as_function() else { return unsupported("a body that belongs to no function") };
        if self.pools.string_attribute(header.attributes.function, "interrupt").is_some() {
            return unsupported("an interrupt handler");
        }
        let types = function.arguments.values().map(|argument| argument.ty);
        let signature = self.signature(header.convention, global.value_type, types, [&header.attributes; 2])?;
        let plan = &signature.arguments;
        self.interface.stack = plan.assigner.stack;
        self.interface.is_overwritten = plan.assigner.stack > 0 && self.may_overwrite_arguments();
        let registers = self.receive_registers(plan, self.pools.signature(global.value_type).variadic);
        let scalars: Scalars = plan.transfers.iter().flat_map(|each| self.receive_argument(each, &registers)).collect();
        let mut scalars = scalars.into_iter();
        match signature.result {
            Some(result) => self.interface.result = result,
            None => self.interface.result_address = scalars.next(),
        }
        self.interface.given_address = self.interface.result_address;
        for (index, (argument, data)) in function.arguments.iter().enumerate() {
            let own: Scalars = scalars.by_ref().take(self.scalar_types(data.ty)?.len()).collect();
            if self.passing([header.attributes.parameter(index); 2])?.result_address {
                self.interface.given_address = own.first().copied();
            }
            self.values.define_argument(argument, &own);
            self.describe(ir::Value::Argument(argument), &own);
            self.assemble(ir::Value::Argument(argument), &own);
        }
        Ok(())
    }

    /// Defines all the registers that the function reads at its entry, and stores those of variadic arguments.
    fn receive_registers(&mut self, plan: &Plan, is_variadic: bool) -> Vec<Bound> {
        let (function, mut starts_list, mut reads_link) = (self.function, false, false);
        for (_, instruction) in function.placed_instructions() {
            match self.called_intrinsic(&function[instruction]) {
                Some(Intrinsic::VariadicStart) => starts_list = is_variadic,
                Some(Intrinsic::ReturnAddress) => reads_link = true,
                _ => {}
            }
        }
        let mut registers = self.define_registers(&plan.transfers);
        let unnamed = starts_list.then(|| self.unnamed_arguments(&plan.assigner));
        let homes = || unnamed.iter().flat_map(|unnamed| &unnamed.registers);
        registers.extend(homes().flat_map(|(_, values)| values));
        if reads_link {
            self.interface.return_address = Some(self.graph.opaque(self.address));
            registers.extend(self.interface.return_address.map(|value| (value, self.target.link)));
        }
        self.step(Step::Receive(registers.clone()));
        for (offset, values) in homes() {
            self.store_at_home(*offset, values.iter().map(|&(value, _)| value));
        }
        self.interface.unnamed = unnamed;
        registers
    }

    /// The scalars of an argument, or the address of one that is passed `byval`.
    fn receive_argument(&mut self, transfer: &Transfer, registers: &[Bound]) -> Scalars {
        if let Some(reference) = transfer.reference {
            let address = self.receive(transfer, registers)[0];
            self.interface.references.push((reference, address));
            return smallvec![match reference {
                Reference::Integer(ty, _) => self.load_referenced(ty, address),
                Reference::Memory { .. } => address,
            }];
        }
        let Some(ByValue { assignment, .. }) = &transfer.memory else { return self.receive(transfer, registers) };
        if transfer.pieces.is_empty() {
            return smallvec![self.argument_address(assignment.stack.unwrap_or(0) as i32)];
        }
        let offset = self.target.convention.pools[assignment.pool].home_offset(assignment.slots.start);
        let words = self.gather(transfer, registers).into_iter().map(|(_, word)| word);
        smallvec![self.store_at_home(offset, words)]
    }

    pub(super) fn incoming_address(&mut self, offset: i32) -> Id {
        let value = self.graph.opaque(self.address);
        self.step(Step::Incoming { value, offset, load: false });
        value
    }

    /// The address at an offset from the first stack argument.
    pub(super) fn argument_address(&mut self, offset: i32) -> Id {
        self.incoming_address(offset + self.target.convention.reserved_stack as i32)
    }

    /// Stores argument registers one after another below the stack arguments, and gives the address of the first.
    fn store_at_home(&mut self, offset: i32, words: impl Iterator<Item = Id>) -> Id {
        let own = offset.unsigned_abs().saturating_sub(self.target.convention.reserved_stack);
        self.frame.home = self.frame.home.max(own);
        let address = self.argument_address(offset);
        let mut place = Place::new(address, self.vocabulary.word.bytes().into());
        for word in words {
            self.store(word, place);
            place = place.plus(self.graph.ty(word).bytes());
        }
        address
    }

    pub(super) fn return_value(&mut self, value: Option<ir::Value>) -> Result {
        let mut registers = Vec::new();
        if let Some(value) = value {
            let (ty, scalars) = (self.type_of(value), self.value(value)?);
            if let Some(address) = self.interface.result_address {
                let place = Place::new(address, self.layout.abi_align(self.pools, ty).bytes());
                self.store_value(ty, &mut scalars.as_slice(), place)?;
            } else {
                let result = std::mem::take(&mut self.interface.result);
                registers = self.send(&result, &scalars, None);
                self.interface.result = result;
            }
        }
        if registers.is_empty() {
            registers.extend(self.interface.given_address.zip(self.target.convention.result_address));
        }
        self.blocks.end(Exit::Return(registers), Vec::new());
        Ok(())
    }
}
