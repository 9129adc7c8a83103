//! Loads and stores of whole values.

use super::bits::{self, Fields};
use super::blocks::{Calls, cover, fill_memory};
use super::value;
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::Result;
use rulec_dsl::Type;
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::Id;
use smallvec::smallvec;

/// The most bytes of a `zeroinitializer` that are stored member by member.
const LONGEST_ZERO_STORE: u64 = 256;

pub(super) fn accessed_place(
    builder: &mut Builder,
    address: ir::Value,
    ty: ir::Type,
    access: ir::Access,
) -> Result<MemoryRef> {
    let alignment = access.align.unwrap_or_else(|| builder.input.layout.abi_align(builder.input.pools, ty));
    let mut place = MemoryRef::new(value::scalar(builder, address)?, alignment.bytes());
    place.volatile = access.volatile;
    Ok(place)
}

pub(crate) fn load_instruction(
    builder: &mut Builder,
    data: &ir::InstructionData,
    access: ir::Access,
) -> Result<Scalars> {
    let place = accessed_place(builder, data.operands[0], data.ty, access)?;
    load_value(builder, data.ty, place)
}

pub(crate) fn store_instruction(builder: &mut Builder, data: &ir::InstructionData, access: ir::Access) -> Result {
    let input = builder.input;
    let (value, ty) = (data.operands[0], input.type_of(data.operands[0]));
    if input.is_undefined(value) && !access.volatile {
        return Ok(());
    }
    if input.pools.is_aggregate(ty) && value == input.pools.zero(ty).into() && !input.pools.is_scalable(ty) {
        let size = input.layout.store_size(input.pools, ty);
        if size > LONGEST_ZERO_STORE {
            let (place, byte) = (accessed_place(builder, data.operands[1], ty, access)?, builder.zero(Type::int(8)));
            let size = builder.graph.number(builder.address, size.cast_signed());
            return fill_memory(builder, place, byte, size, Calls::Always);
        }
    }
    let scalars = value::scalars(builder, value)?;
    let place = accessed_place(builder, data.operands[1], ty, access)?;
    store_value(builder, ty, &mut scalars.as_slice(), place)
}

pub(crate) fn load_value(builder: &mut Builder, ty: ir::Type, place: MemoryRef) -> Result<Scalars> {
    let input = builder.input;
    if input.pools.is_aggregate(ty) {
        let mut scalars = Scalars::new();
        for (offset, member) in input.members(ty)? {
            scalars.extend(load_value(builder, member, place.plus(offset))?);
        }
        return Ok(scalars);
    }
    let lane = input.lane_type(ty)?;
    let TypeKind::Vector { lanes, .. } = input.pools[ty] else { return Ok(smallvec![builder.load(lane, place)]) };
    if lane.bits.is_multiple_of(8) {
        return Ok((0..lanes).map(|index| builder.load(lane, place.plus(index * lane.bytes()))).collect());
    }
    let chunks = cover(input, (lanes * lane.bits).div_ceil(8), builder.vocabulary.word, false);
    let fields: Fields = chunks.into_iter().map(|(at, ty)| (at * 8, builder.load(ty, place.plus(at)))).collect();
    Ok((0..lanes).map(|index| bits::extract(builder, &fields, index * lane.bits, lane)).collect())
}

/// Stores a value whose scalars come first in a list, and takes them off it.
pub(crate) fn store_value(builder: &mut Builder, ty: ir::Type, scalars: &mut &[Id], place: MemoryRef) -> Result {
    let input = builder.input;
    if input.pools.is_aggregate(ty) {
        let mut members = input.members(ty)?.into_iter();
        return members.try_for_each(|(offset, member)| store_value(builder, member, scalars, place.plus(offset)));
    }
    let (lane, count) = (input.lane_type(ty)?, input.pools.member_count(ty).unwrap_or(1) as u32);
    let lanes;
    (lanes, *scalars) = scalars.split_at(count as usize);
    if count == 1 || lane.bits.is_multiple_of(8) {
        (0..).zip(lanes).for_each(|(index, &value)| builder.store(value, place.plus(index * lane.bytes())));
        return Ok(());
    }
    let fields = bits::packed(builder, lanes);
    for (at, ty) in cover(input, (count * lane.bits).div_ceil(8), builder.vocabulary.word, false) {
        let chunk = bits::extract(builder, &fields, at * 8, ty);
        builder.store(chunk, place.plus(at));
    }
    Ok(())
}
