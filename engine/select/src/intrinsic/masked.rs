//! Masked loads and stores, one lane at a time. A lane that is switched off accesses a spare place in the frame instead.

use super::super::memory::Place;
use super::super::{Result, Scalars, Translator};
use super::names::Addressing;
use rulec_dsl::Type;
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::Id;

/// One lane of an access.
struct Lane {
    place: Place,
    is_active: Id,
    /// What is stored, or what a load gives if the lane is not active.
    value: Id,
}

impl Translator<'_, '_> {
    pub(super) fn masked_access(
        &mut self,
        addressing: Addressing,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<Scalars> {
        let mut loaded = Scalars::new();
        for Lane { place, is_active, value } in self.masked_lanes(addressing, data, call)? {
            if data.ty == ir::Type::VOID {
                self.store(value, place);
            } else {
                let lane = self.load(self.graph.ty(value), place);
                loaded.push(self.select(is_active, lane, value));
            }
        }
        Ok(loaded)
    }

    fn masked_lanes(
        &mut self,
        addressing: Addressing,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<Vec<Lane>> {
        let is_store = data.ty == ir::Type::VOID;
        // Until LLVM 22 the alignment was an argument, before the mask.
        let (vector, address, alignment, mask) = match (is_store, data.arguments(self.pools)) {
            (true, &[vector, address, ref alignment @ .., mask]) => (vector, address, alignment, mask),
            (false, &[address, ref alignment @ .., mask, vector]) if self.type_of(vector) == data.ty => {
                (vector, address, alignment, mask)
            }
            _ => return self.unsupported_intrinsic(data),
        };
        let attribute = self.passing([call.attributes.parameter(is_store.into()); 2])?.alignment;
        let alignment = alignment.first().and_then(|&argument| self.literal(argument)).or(attribute).unwrap_or(1);
        let (ty, values) = (self.lane_type(self.type_of(vector))?, self.value(vector)?);
        let (addresses, conditions) = (self.value(address)?, self.value(mask)?);
        let pointers = if let Addressing::Scattered = addressing { values.len() } else { 1 };
        let is_pointer = matches!(self.pools[self.pools.scalar_type(self.type_of(address))], TypeKind::Pointer { .. });
        let is_mask = conditions.len() == values.len() && self.lane_type(self.type_of(mask))? == Type::BOOL;
        if !is_pointer || addresses.len() != pointers || !is_mask || !ty.bits.is_multiple_of(8) {
            return self.unsupported_intrinsic(data);
        }
        let alignment = 1 << (alignment | u64::from(ty.bytes())).trailing_zeros();
        let spare = self.temporary(ty.bytes().into(), alignment)?;
        let (spare, mut next) = (self.address_of(spare), addresses[0]);
        let lane = |(index, (value, is_active))| {
            let own = addresses.get(index).copied().unwrap_or(next);
            next = self.offset(own, ty.bytes().into());
            if let Addressing::Packed = addressing {
                next = self.select(is_active, next, own);
            }
            Lane { place: Place::new(self.select(is_active, own, spare), alignment), is_active, value }
        };
        Ok(values.into_iter().zip(conditions).enumerate().map(lane).collect())
    }
}
