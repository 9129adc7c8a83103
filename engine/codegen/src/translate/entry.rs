//! The callee's side of the convention: its arguments, the variadic ones after them, and its result.

use super::convention::Assigner;
use super::intrinsic::Intrinsic;
use super::memory::Place;
use super::signature::{Location, Piece, Transfer};
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::{Bound, Exit, Step};
use rulec_ir as ir;
use rulec_rewrite::Id;
use smallvec::SmallVec;

/// What the entry learns that the rest of the function needs.
#[derive(Default)]
pub(super) struct Interface {
    result: Vec<Transfer>,
    /// Where the result goes, if it does not fit in registers.
    result_address: Option<Id>,
    /// The offset of the first variadic argument from the first stack argument.
    variadic: Option<i32>,
    pub return_address: Option<Id>,
}

impl Translator<'_, '_> {
    pub(super) fn receive_arguments(&mut self) -> Result {
        let (function, global) = (self.function, &self.module.globals[self.function.global]);
        let Some(header) = global.as_function() else { return unsupported("a body that belongs to no function") };
        let types = function.arguments.values().map(|argument| argument.ty);
        let signature = self.signature(header.convention, global.value_type, types, [&header.attributes; 2])?;
        let (mut starts_list, mut reads_link) = (false, false);
        for (_, instruction) in function.placed_instructions() {
            match self.called_intrinsic(&function[instruction]) {
                Some(Intrinsic::VariadicStart) => starts_list = self.pools.signature(global.value_type).variadic,
                Some(Intrinsic::ReturnAddress) => reads_link = true,
                _ => {}
            }
        }

        let plan = &signature.arguments;
        let mut registers = self.define_registers(&plan.transfers);
        let unnamed = if starts_list { self.unnamed_registers(&plan.assigner)? } else { Vec::new() };
        registers.extend(&unnamed);
        if reads_link {
            self.interface.return_address = Some(self.graph.opaque(self.address));
            registers.extend(self.interface.return_address.map(|value| (value, self.target.link)));
        }
        self.step(Step::Receive(registers.clone()));
        if let Some(offset) = self.interface.variadic.filter(|_| !unnamed.is_empty()) {
            self.store_at_home(offset, unnamed.iter().map(|&(value, _)| value));
        }

        let mut scalars = Scalars::new();
        for transfer in &plan.transfers {
            match &transfer.memory {
                None => scalars.extend(self.receive(transfer, &registers)),
                Some(memory) if transfer.pieces.is_empty() => {
                    scalars.push(self.incoming_address(memory.assignment.stack.unwrap_or(0) as i32));
                }
                Some(memory) => {
                    let pool = &self.target.convention.pools[memory.assignment.pool];
                    let words = self.gather(transfer, &registers).into_iter().map(|(_, word)| word);
                    scalars.push(self.store_at_home(pool.home_offset(memory.assignment.slots.start), words));
                }
            }
        }
        let mut scalars = scalars.into_iter();
        match signature.result {
            Some(result) => self.interface.result = result,
            None => self.interface.result_address = scalars.next(),
        }
        for (argument, data) in &function.arguments {
            let own: Scalars = scalars.by_ref().take(self.scalar_types(data.ty)?.len()).collect();
            self.values.define_argument(argument, &own);
        }
        Ok(())
    }

    /// Finds where the variadic arguments start, and defines the registers that may hold some.
    fn unnamed_registers(&mut self, assigner: &Assigner) -> Result<Vec<Bound>> {
        let pools = &self.target.convention.pools;
        let Some(index) = pools.iter().position(|pool| pool.home) else {
            return unsupported("a variadic function, in a convention whose registers have no home,");
        };
        let (pool, first) = (&pools[index], assigner.next_slot(index));
        let offset = if first < pool.slots() { pool.home_offset(first) } else { assigner.stack as i32 };
        self.interface.variadic = Some(offset);
        let pieces: SmallVec<[_; 8]> = self.register_pieces(index, first..pool.slots(), pool.slot).collect();
        let define = |piece: Piece| match piece.location {
            Location::Register(register, _) => Some((self.graph.opaque(piece.ty), register)),
            Location::Stack(_) => None,
        };
        Ok(pieces.into_iter().filter_map(define).collect())
    }

    pub(super) fn incoming_address(&mut self, offset: i32) -> Id {
        let value = self.graph.opaque(self.address);
        self.step(Step::Incoming { value, offset, load: false });
        value
    }

    /// Stores argument registers one after another below the stack arguments, and gives the address of the first.
    fn store_at_home(&mut self, offset: i32, words: impl Iterator<Item = Id>) -> Id {
        self.frame.home = self.frame.home.max(offset.unsigned_abs());
        let (address, size) = (self.incoming_address(offset), self.vocabulary.word.bytes());
        let place = Place::new(address, size.into());
        (0..).zip(words).for_each(|(index, word)| self.store(word, place.plus(index * size)));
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
                registers = self.send(&result, &scalars);
                self.interface.result = result;
            }
        }
        self.blocks.end(Exit::Return(registers), Vec::new());
        Ok(())
    }

    /// A `va_list` is one pointer, to the next argument.
    pub(super) fn list_place(&mut self, list: ir::Value) -> Result<Place> {
        Ok(Place::new(self.scalar(list)?, self.address.bytes().into()))
    }

    pub(super) fn start_variadic_list(&mut self, list: ir::Value) -> Result {
        let Some(offset) = self.interface.variadic else {
            return unsupported("`va_start` in a function that is not variadic");
        };
        let (list, first) = (self.list_place(list)?, self.incoming_address(offset));
        self.store(first, list);
        Ok(())
    }

    pub(super) fn next_variadic_argument(&mut self, data: &ir::InstructionData) -> Result<Scalars> {
        let convention = &self.target.convention;
        let slot = u64::from(convention.stack_slot);
        let alignment = self.layout.abi_align(self.pools, data.ty).bytes().min(convention.maximum_alignment.into());
        let list = self.list_place(data.operands[0])?;
        let mut address = self.load(self.address, list);
        if alignment > slot {
            address = self.offset(address, alignment.cast_signed() - 1);
            address = self.with_number(self.operations.and, address, -alignment.cast_signed());
        }
        let next = self.offset(address, self.layout.size(self.pools, data.ty).next_multiple_of(slot).cast_signed());
        self.store(next, list);
        self.load_value(data.ty, Place::new(address, alignment.max(slot)))
    }
}
