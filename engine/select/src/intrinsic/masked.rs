//! Masked loads and stores, one lane at a time. A lane that is switched off accesses a spare place in the frame
//! instead.

use crate::abi;
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::Result;
use crate::legalize::value;
use crate::vocabulary::Addressing;
use rulec_dsl::Type;
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::Id;

/// One lane of an access.
struct MaskedLane {
    place: MemoryRef,
    is_active: Id,
    /// What is stored, or what a load gives if the lane is not active.
    value: Id,
}

pub(super) fn masked_access(
    builder: &mut Builder,
    addressing: Addressing,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Scalars> {
    let mut loaded = Scalars::new();
    for MaskedLane { place, is_active, value } in masked_lanes(builder, addressing, data, call)? {
        if data.ty == ir::Type::VOID {
            builder.store(value, place);
        } else {
            let lane = builder.load(builder.graph.ty(value), place);
            loaded.push(builder.select(is_active, lane, value));
        }
    }
    Ok(loaded)
}

fn masked_lanes(
    builder: &mut Builder,
    addressing: Addressing,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Vec<MaskedLane>> {
    let input = builder.input;
    let is_store = data.ty == ir::Type::VOID;
    // Until LLVM 22 the alignment was an argument, before the mask.
    let (vector, address, alignment, mask) = match (is_store, data.arguments(input.pools)) {
        (true, &[vector, address, ref alignment @ .., mask]) => (vector, address, alignment, mask),
        (false, &[address, ref alignment @ .., mask, vector]) if input.type_of(vector) == data.ty => {
            (vector, address, alignment, mask)
        }
        _ => return input.unsupported_intrinsic(data),
    };
    let attribute = abi::passing_of(input, [call.attributes.parameter(is_store.into()); 2])?.alignment;
    let alignment = alignment.first().and_then(|&argument| input.literal(argument)).or(attribute).unwrap_or(1);
    let (ty, values) = (input.lane_type(input.type_of(vector))?, value::scalars(builder, vector)?);
    let (addresses, conditions) = (value::scalars(builder, address)?, value::scalars(builder, mask)?);
    let pointers = if let Addressing::Scattered = addressing { values.len() } else { 1 };
    let is_pointer = matches!(input.pools[input.pools.scalar_type(input.type_of(address))], TypeKind::Pointer { .. });
    let is_mask = conditions.len() == values.len() && input.lane_type(input.type_of(mask))? == Type::BOOL;
    if !is_pointer || addresses.len() != pointers || !is_mask || !ty.bits.is_multiple_of(8) {
        return input.unsupported_intrinsic(data);
    }
    let alignment = 1 << (alignment | u64::from(ty.bytes())).trailing_zeros();
    let spare = builder.temporary(ty.bytes().into(), alignment)?;
    let (spare, mut next) = (builder.address_of(spare), addresses[0]);
    let lane = |(index, (value, is_active))| {
        let own = addresses.get(index).copied().unwrap_or(next);
        next = builder.offset(own, ty.bytes().into());
        if let Addressing::Packed = addressing {
            next = builder.select(is_active, next, own);
        }
        MaskedLane { place: MemoryRef::new(builder.select(is_active, own, spare), alignment), is_active, value }
    };
    Ok(values.into_iter().zip(conditions).enumerate().map(lane).collect())
}
