//! Loads and stores of whole values, and the copying and filling of blocks of memory.
//!
//! A short block is covered by the widest accesses that fit, and the last may overlap the one before it: seven bytes
//! are the words at 0 and at 3, where a word may be unaligned. A long block is left to the library.

use super::bits::{self, Fields};
use super::{library, value};
use crate::builder::{Builder, Extension, MemoryRef, Scalars};
use crate::error::Result;
use crate::input::Input;
use rulec_dsl::Type;
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::{Builder as _, Detached, Graph, Id, Node};
use smallvec::{SmallVec, smallvec};

/// The most chunks that an inline `memmove` holds in registers at once.
const LONGEST_MOVE: usize = 6;

/// The most bytes of a `zeroinitializer` that are stored member by member.
const LONGEST_ZERO_STORE: u64 = 256;

/// Accesses that cover a block: the offset and type of each.
type Chunks = SmallVec<[(u32, Type); 8]>;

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
            return fill_memory(builder, place, byte, size, 0);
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

/// Covers a block with the widest accesses that fit. With `overlap`, a last one may repeat some bytes.
pub(super) fn cover(input: &Input, size: u32, widest: Type, overlap: bool) -> Chunks {
    let (mut chunks, mut at) = (Chunks::new(), 0);
    while at < size {
        let rest = size - at;
        let covering = rest.next_power_of_two();
        let (start, ty) = if rest >= widest.bytes() {
            (at, widest)
        } else if overlap && covering <= size.min(input.vocabulary.word.bytes()) {
            (size - covering, Type::int(covering * 8))
        } else {
            (at, Type::int((8 << rest.ilog2()).min(input.vocabulary.word.bits)))
        };
        chunks.push((start, ty));
        at = start + ty.bytes();
    }
    chunks
}

/// The widest legal scalar that can be loaded at an alignment.
fn widest_chunk(input: &Input, alignment: u64) -> Type {
    let word = input.vocabulary.word;
    let wider = input.vocabulary.legal_types.iter().filter(|ty| ty.lanes == 1 && ty.bits > word.bits);
    let is_whole = |&ty: &Type| {
        alignment >= word.bytes().into()
            || !is_split(input, ty, alignment)
                && input.target.rules.has_offset_load(ty, alignment.cast_signed(), ty.bytes().into())
    };
    wider.copied().max().filter(is_whole).unwrap_or(word)
}

/// The widest access at an alignment, if a word would be split there.
fn strict_chunk(input: &Input, alignment: u64) -> Option<Type> {
    let word = input.vocabulary.word;
    (alignment < word.bytes().into() && is_split(input, word, alignment)).then(|| Type::int(8 * alignment as u32))
}

/// Whether a load becomes something else.
fn is_split(input: &Input, ty: Type, alignment: u64) -> bool {
    let (mut graph, load) = (Graph::new(&input.target.rules), input.operations.load);
    let operands = [graph.opaque(input.address), graph.number(Type::int(32), alignment.cast_signed())];
    let loaded = Detached::new(&mut graph).add(Node::new(load, ty, &operands));
    graph.node(loaded).opcode != load
}

/// The accesses for a block of up to `limit` bytes. Narrow ones may be twice as many as words would be.
fn inline_chunks(
    builder: &Builder,
    size: Id,
    limit: u32,
    widest: Type,
    alignment: u64,
    overlap: bool,
) -> Option<Chunks> {
    let input = builder.input;
    let (size, word) = (inline_size(builder, size, limit)?, builder.vocabulary.word);
    let overlap = overlap && !size.is_multiple_of(word.bytes()) && strict_chunk(input, 1).is_none();
    match strict_chunk(input, alignment) {
        Some(narrow) if size / narrow.bytes() > 2 * limit / word.bytes() => None,
        narrow => Some(cover(input, size, narrow.unwrap_or(widest), overlap)),
    }
}

fn inline_size(builder: &Builder, size: Id, limit: u32) -> Option<u32> {
    builder.known(size).filter(|&size| size <= limit.into()).map(|size| size as u32)
}

/// Copies a block, with loads and stores if it has up to `limit` bytes. `overlapping` is as for `memmove`.
pub(crate) fn copy_memory(
    builder: &mut Builder,
    to: MemoryRef,
    from: MemoryRef,
    size: Id,
    limit: u32,
    overlapping: bool,
) -> Result {
    let alignment = to.alignment().min(from.alignment());
    let chunks = inline_chunks(builder, size, limit, widest_chunk(builder.input, alignment), alignment, !to.volatile);
    let Some(chunks) = chunks.filter(|chunks| !overlapping || chunks.len() <= LONGEST_MOVE) else {
        let size = builder.resize(size, builder.address, Extension::Zero);
        let arguments = [builder.address_of(to), builder.address_of(from), size];
        return library::call_procedure(builder, if overlapping { "memmove" } else { "memcpy" }, &arguments);
    };
    for group in chunks.chunks(if overlapping { LONGEST_MOVE } else { 1 }) {
        let values: Scalars = group.iter().map(|&(at, ty)| builder.load(ty, from.plus(at))).collect();
        group.iter().zip(values).for_each(|(&(at, _), value)| builder.store(value, to.plus(at)));
    }
    Ok(())
}

pub(crate) fn fill_memory(builder: &mut Builder, to: MemoryRef, byte: Id, size: Id, limit: u32) -> Result {
    let word = builder.vocabulary.word;
    let is_zero = builder.known(byte) == Some(0);
    // A second register to hold the zero must save more than one store.
    let is_long = builder.known(size) >= Some((4 * word.bytes()).into());
    let widest = if is_zero && is_long { widest_chunk(builder.input, to.alignment()) } else { word };
    let Some(chunks) = inline_chunks(builder, size, limit, widest, to.alignment(), !to.volatile) else {
        let byte = builder.resize(byte, word, Extension::Zero);
        let arguments = [builder.address_of(to), byte, builder.resize(size, builder.address, Extension::Zero)];
        return library::call_procedure(builder, "memset", &arguments);
    };
    let byte = builder.resize(byte, word, Extension::Zero);
    let pattern = builder.with_number(builder.operations.mul, byte, i64::from_le_bytes([1; 8]));
    for (at, ty) in chunks {
        let value = if is_zero { builder.zero(ty) } else { builder.resize(pattern, ty, Extension::Any) };
        builder.store(value, to.plus(at));
    }
    Ok(())
}
