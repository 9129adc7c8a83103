//! The callee's side of the convention: its arguments and its result.

use super::reference::{self, Reference};
use super::signature::{self, ByValue, CallPlan, Transfer};
use super::variadic::{self, Unnamed};
use super::{call, tail};
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::{Result, unsupported};
use crate::legalize::{memory, pieces, value};
use crate::skeleton::{Bound, Exit, Step};
use crate::vocabulary::Intrinsic;
use rulec_ir as ir;
use rulec_rewrite::Id;
use smallvec::smallvec;

/// What the entry learns that the rest of the function needs.
#[derive(Default)]
pub(crate) struct Interface {
    pub result: Vec<Transfer>,
    /// Where the result goes, if it does not fit in registers.
    pub result_address: Option<Id>,
    /// That address, or the one in an `sret` argument.
    pub given_address: Option<Id>,
    /// The bytes of named arguments on the stack.
    pub stack: u32,
    pub unnamed: Option<Unnamed>,
    /// Each argument that the caller passed by reference, and its address.
    pub references: Vec<(Reference, Id)>,
    pub return_address: Option<Id>,
}

impl Interface {
    pub(crate) fn receive_arguments(&mut self, builder: &mut Builder) -> Result {
        let input = builder.input;
        let (function, global) = (input.function, &input.module.globals[input.function.global]);
        let Some(header) = global.as_function() else { return unsupported("a body that belongs to no function") };
        let types = function.arguments.values().map(|argument| argument.ty);
        let result = input.pools.signature(global.value_type).result;
        signature::check_vectors(input, header.convention, types.clone().chain([result]))?;
        let signature =
            signature::plan_signature(input, header.convention, global.value_type, types, [&header.attributes; 2])?;
        let plan = &signature.arguments;
        self.stack = plan.assigner.stack;
        builder.frame.are_arguments_overwritten = plan.assigner.stack > 0 && tail::may_overwrite_arguments(input);
        let registers = self.receive_registers(builder, plan, input.pools.signature(global.value_type).variadic)?;
        let scalars: Scalars =
            plan.transfers.iter().flat_map(|each| self.receive_argument(builder, each, &registers)).collect();
        let mut scalars = scalars.into_iter();
        match signature.result {
            Some(result) => self.result = result,
            None => self.result_address = scalars.next(),
        }
        self.given_address = self.result_address;
        for (index, (argument, data)) in function.arguments.iter().enumerate() {
            let own: Scalars = scalars.by_ref().take(input.scalar_types(data.ty)?.len()).collect();
            if signature::passing_of(input, [header.attributes.parameter(index); 2])?.result_address {
                self.given_address = own.first().copied();
            }
            builder.values.define_argument(argument, &own);
            builder.describe(ir::Value::Argument(argument), &own);
            pieces::assemble(builder, ir::Value::Argument(argument), &own);
        }
        Ok(())
    }

    /// Defines all the registers that the function reads at its entry, and stores those of variadic arguments.
    fn receive_registers(&mut self, builder: &mut Builder, plan: &CallPlan, is_variadic: bool) -> Result<Vec<Bound>> {
        let (function, mut starts_list, mut reads_link) = (builder.input.function, false, false);
        for (_, instruction) in function.placed_instructions() {
            match builder.input.called_intrinsic(&function[instruction]) {
                Some(Intrinsic::VariadicStart) => starts_list = is_variadic,
                Some(Intrinsic::ReturnAddress) => reads_link = true,
                _ => {}
            }
        }
        let mut registers = call::define_registers(builder, &plan.transfers);
        let mut unnamed = starts_list.then(|| variadic::unnamed_arguments(builder, &plan.assigner));
        registers.extend(unnamed.iter().flat_map(|unnamed| &unnamed.registers).flat_map(|(_, values)| values));
        if let Some(link) = builder.target.link.filter(|_| reads_link) {
            let address = builder.graph.opaque(builder.address);
            self.return_address = Some(address);
            registers.push((address, link));
        }
        builder.step(Step::Receive(registers[..].into()));
        if reads_link && builder.target.link.is_none() {
            let (value, offset) = (builder.graph.opaque(builder.address), -(builder.address.bytes() as i32));
            builder.step(Step::Incoming { value, offset, load: true });
            self.return_address = Some(value);
        }
        if let Some(unnamed) = &mut unnamed {
            unnamed.store(builder)?;
        }
        self.unnamed = unnamed;
        Ok(registers)
    }

    /// The scalars of an argument, or the address of one that is passed `byval`.
    fn receive_argument(&mut self, builder: &mut Builder, transfer: &Transfer, registers: &[Bound]) -> Scalars {
        if let Some(reference) = transfer.reference {
            let address = call::receive(builder, transfer, registers)[0];
            self.references.push((reference, address));
            return smallvec![match reference {
                Reference::Integer(ty, _) => reference::load_referenced(builder, ty, address),
                Reference::Memory { .. } => address,
            }];
        }
        let Some(ByValue { assignment, .. }) = &transfer.memory else {
            return call::receive(builder, transfer, registers);
        };
        if transfer.pieces.is_empty() {
            return smallvec![argument_address(builder, assignment.stack.unwrap_or(0) as i32)];
        }
        let offset = builder.target.convention.pools[assignment.pool].home_offset(assignment.slots.start);
        let words = call::gather(builder, transfer, registers).into_iter().map(|(_, word)| word);
        smallvec![store_at_home(builder, offset, words)]
    }

    pub(crate) fn return_value(&self, builder: &mut Builder, value: Option<ir::Value>) -> Result {
        let input = builder.input;
        let mut registers = Vec::new();
        if let Some(value) = value {
            let (ty, scalars) = (input.type_of(value), value::scalars(builder, value)?);
            if let Some(address) = self.result_address {
                let place = MemoryRef::new(address, input.layout.abi_align(input.pools, ty).bytes());
                memory::store_value(builder, ty, &mut scalars.as_slice(), place)?;
            } else {
                registers = call::send(builder, &self.result, &scalars, None);
            }
        }
        if registers.is_empty() {
            registers.extend(self.given_address.zip(builder.target.convention.result_address));
        }
        builder.blocks.end(Exit::Return(registers), Default::default());
        Ok(())
    }
}

pub(crate) fn incoming_address(builder: &mut Builder, offset: i32) -> Id {
    let value = builder.graph.opaque(builder.address);
    builder.step(Step::Incoming { value, offset, load: false });
    value
}

/// The address at an offset from the first stack argument.
pub(super) fn argument_address(builder: &mut Builder, offset: i32) -> Id {
    incoming_address(builder, offset + builder.target.convention.reserved_stack as i32)
}

/// Stores argument registers one after another below the stack arguments, and gives the address of the first.
pub(super) fn store_at_home(builder: &mut Builder, offset: i32, words: impl Iterator<Item = Id>) -> Id {
    let own = offset.unsigned_abs().saturating_sub(builder.target.convention.reserved_stack);
    builder.frame.home = builder.frame.home.max(own);
    let address = argument_address(builder, offset);
    let mut place = MemoryRef::new(address, builder.vocabulary.word.bytes().into());
    for word in words {
        builder.store(word, place);
        place = place.plus(builder.graph.ty(word).bytes());
    }
    address
}
