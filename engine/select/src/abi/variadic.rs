//! The arguments beyond a function's parameters, and the `va_list` that finds them.

use super::memory::Place;
use super::signature::{Location, Piece};
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::Bound;
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_target::convention::{Assigner, Holds};
use smallvec::{SmallVec, smallvec};

/// Where the named arguments end.
pub(super) struct Unnamed {
    /// For each pool, its first free slot.
    slots: SmallVec<[u32; 4]>,
    stack: u32,
    /// For each pool that has a home, the offset there of its free registers, and their values.
    pub registers: Vec<(i32, Vec<Bound>)>,
}

impl Translator<'_, '_> {
    /// Defines the registers that may hold variadic arguments.
    pub(super) fn unnamed_arguments(&mut self, assigner: &Assigner) -> Unnamed {
        let pools = &self.target.convention.pools;
        let slots: SmallVec<_> = (0..pools.len()).map(|pool| assigner.next_slot(pool)).collect();
        let mut registers = Vec::new();
        for (index, (pool, &first)) in pools.iter().zip(&slots).enumerate() {
            if pool.home && first < pool.slots() {
                let pieces: SmallVec<[_; 8]> = self.register_pieces(index, first..pool.slots(), pool.slot).collect();
                let define = |piece: Piece| match piece.location {
                    Location::Register(register, _) => Some((self.graph.opaque(piece.ty), register)),
                    Location::Stack(_) => None,
                };
                registers.push((pool.home_offset(first), pieces.into_iter().filter_map(define).collect()));
            }
        }
        Unnamed { slots, stack: assigner.stack, registers }
    }

    fn list_place(&mut self, list: ir::Value) -> Result<Place> {
        Ok(Place::new(self.scalar(list)?, self.address.bytes().into()))
    }

    /// The offset and type of each field of a `va_list`.
    fn list_layout(&self) -> SmallVec<[(u32, Type); 5]> {
        let place = |end: &mut u32, bytes: u32| {
            *end = end.next_multiple_of(bytes) + bytes;
            Some((*end - bytes, Type::int(8 * bytes)))
        };
        let sizes = self.target.convention.list.iter().map(|field| field.bytes.unwrap_or(self.address.bytes()));
        sizes.scan(0, place).collect()
    }

    pub(super) fn start_variadic_list(&mut self, list: ir::Value) -> Result {
        let Some(Unnamed { slots, stack, .. }) = &self.interface.unnamed else {
            return unsupported("`va_start` in a function that is not variadic");
        };
        let (slots, stack, convention) = (slots.clone(), *stack as i32, &self.target.convention);
        let list = self.list_place(list)?;
        for (field, (at, ty)) in convention.list.iter().zip(self.list_layout()) {
            let home = field.pool.map(|index| (&convention.pools[index], slots[index]));
            let (next, end) = home.map_or((0, 0), |(pool, first)| (pool.home_offset(first), pool.home_end));
            let value = match field.holds {
                Holds::Next if home.is_none() => {
                    return unsupported("a variadic function, in a convention whose registers have no home,");
                }
                Holds::Next if next < end => self.argument_address(next),
                Holds::Next | Holds::Stack => self.argument_address(stack),
                Holds::HomeEnd => self.argument_address(end),
                Holds::HomeOffset => self.graph.number(ty, (next - end).into()),
                Holds::Zero => self.zero(ty),
            };
            let value = self.resize(value, ty, Default::default());
            self.store(value, list.plus(at));
        }
        Ok(())
    }

    pub(super) fn copy_variadic_list(&mut self, to: ir::Value, from: ir::Value) -> Result {
        let (to, from) = (self.list_place(to)?, self.list_place(from)?);
        for (at, ty) in self.list_layout() {
            let field = self.load(ty, from.plus(at));
            self.store(field, to.plus(at));
        }
        Ok(())
    }

    pub(super) fn next_variadic_argument(&mut self, data: &ir::InstructionData) -> Result<Scalars> {
        let (convention, list) = (&self.target.convention, data.operands[0]);
        let Some(bits) = self.pools.int_width(data.ty).filter(|&bits| convention.is_referenced(bits)) else {
            return self.take_from_list(list, data.ty);
        };
        let address = self.take_from_list(list, ir::Type::POINTER)?[0];
        Ok(smallvec![self.load_referenced(Type::int(bits), address)])
    }

    /// Where a list is more than a pointer, front ends take the arguments out of it themselves.
    fn take_from_list(&mut self, list: ir::Value, ty: ir::Type) -> Result<Scalars> {
        let convention = &self.target.convention;
        if convention.list.len() > 1 {
            return unsupported("the instruction `va_arg`, in a convention whose `va_list` is a structure,");
        }
        let slot = u64::from(convention.stack_slot);
        let alignment = self.layout.abi_align(self.pools, ty).bytes().min(convention.maximum_alignment.into());
        let list = self.list_place(list)?;
        let mut address = self.load(self.address, list);
        if alignment > slot {
            address = self.offset(address, alignment.cast_signed() - 1);
            address = self.with_number(self.operations.and, address, -alignment.cast_signed());
        }
        let next = self.offset(address, self.layout.size(self.pools, ty).next_multiple_of(slot).cast_signed());
        self.store(next, list);
        self.load_value(ty, Place::new(address, alignment.max(slot)))
    }
}
