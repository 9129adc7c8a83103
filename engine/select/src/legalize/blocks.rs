//! The copying, filling and comparing of blocks of memory.
//!
//! A short block is covered by the widest accesses that fit, and the last may overlap the one before it: seven bytes
//! are the words at 0 and at 3, where a word may be unaligned. A long block is left to the library, or to a loop over
//! its bytes if no call may be made.

use super::{bits, library};
use crate::builder::{Builder, Extension, MemoryRef, Scalars, edge_to};
use crate::error::Result;
use crate::input::Input;
use rulec_dsl::{Bits, Type};
use rulec_ir::IntPredicate;
use rulec_rewrite::Id;
use smallvec::SmallVec;

/// The most chunks that an inline `memmove` holds in registers at once.
const LONGEST_MOVE: usize = 6;

/// The most pairs of chunks that an inline `bcmp` compares.
const LONGEST_COMPARISON: usize = 4;

/// The longest block that gets no loop where no call may be made, in bytes.
const LONGEST_UNROLLED: u32 = 1 << 12;

/// Accesses that cover a block: the offset and type of each.
type Chunks = SmallVec<[(u32, Type); 8]>;

/// Which blocks are left to the library.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    Always,
    /// Those that are [too long](Input::inline_memory_limit), and those whose size is not known.
    IfLong,
    Never,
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
            || !input.target.rules.splits_load(ty, alignment)
                && input.target.rules.has_offset_load(ty, alignment.cast_signed(), ty.bytes().into())
    };
    wider.copied().max().filter(is_whole).unwrap_or(word)
}

/// The widest access at an alignment, if a word would be split there.
fn strict_chunk(input: &Input, alignment: u64) -> Option<Type> {
    let word = input.vocabulary.word;
    (alignment < word.bytes().into() && input.target.rules.splits_load(word, alignment))
        .then(|| Type::int(8 * alignment as u32))
}

/// The accesses for a short block. Narrow ones may be twice as many as words would be.
fn inline_chunks(
    builder: &Builder,
    size: Id,
    calls: Calls,
    widest: Type,
    alignment: u64,
    overlap: bool,
) -> Option<Chunks> {
    let input = builder.input;
    let limit = match calls {
        Calls::Always => 0,
        Calls::IfLong => builder.input.inline_memory_limit(),
        Calls::Never => LONGEST_UNROLLED,
    };
    let (size, word) = (builder.known(size).filter(|&size| size <= limit.into())? as u32, builder.vocabulary.word);
    let overlap = overlap && !size.is_multiple_of(word.bytes()) && strict_chunk(input, 1).is_none();
    match strict_chunk(input, alignment) {
        Some(narrow) if size / narrow.bytes() > 2 * limit / word.bytes() => None,
        narrow => Some(cover(input, size, narrow.unwrap_or(widest), overlap)),
    }
}

/// `overlapping` is as for `memmove`, which may always call.
pub(crate) fn copy_memory(
    builder: &mut Builder,
    to: MemoryRef,
    from: MemoryRef,
    size: Id,
    calls: Calls,
    overlapping: bool,
) -> Result {
    let alignment = to.alignment().min(from.alignment());
    let chunks = inline_chunks(builder, size, calls, widest_chunk(builder.input, alignment), alignment, !to.volatile);
    let Some(chunks) = chunks.filter(|chunks| !overlapping || chunks.len() <= LONGEST_MOVE) else {
        let size = builder.resize(size, builder.address, Extension::Zero);
        if calls == Calls::Never {
            for_each_byte(builder, [to, from], size, |builder, [to, from]| {
                let byte = builder.load(Type::int(8), from);
                builder.store(byte, to);
            });
            return Ok(());
        }
        let arguments = [builder.address_of(to), builder.address_of(from), size];
        return library::call_procedure(builder, if overlapping { "memmove" } else { "memcpy" }, &arguments);
    };
    for group in chunks.chunks(if overlapping { LONGEST_MOVE } else { 1 }) {
        let values: Scalars = group.iter().map(|&(at, ty)| builder.load(ty, from.plus(at))).collect();
        group.iter().zip(values).for_each(|(&(at, _), value)| builder.store(value, to.plus(at)));
    }
    Ok(())
}

pub(crate) fn fill_memory(builder: &mut Builder, to: MemoryRef, byte: Id, size: Id, calls: Calls) -> Result {
    let word = builder.vocabulary.word;
    let is_zero = builder.known(byte) == Some(0);
    // A second register to hold the zero must save more than one store.
    let is_long = builder.known(size) >= Some((4 * word.bytes()).into());
    let widest = if is_zero && is_long { widest_chunk(builder.input, to.alignment()) } else { word };
    let Some(chunks) = inline_chunks(builder, size, calls, widest, to.alignment(), !to.volatile) else {
        if calls == Calls::Never {
            let size = builder.resize(size, builder.address, Extension::Zero);
            for_each_byte(builder, [to], size, |builder, [to]| builder.store(byte, to));
            return Ok(());
        }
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

/// One side of a comparison.
pub(crate) enum Compared<'b> {
    At(Id),
    Literal(&'b [u8]),
}

/// Whether two blocks of any alignment differ, if they are so short that a call would cost more.
pub(crate) fn compare_memory(builder: &mut Builder, blocks: [Compared; 2], size: u64) -> Option<Id> {
    let input = builder.input;
    let size = u32::try_from(size).ok().filter(|&size| size <= input.inline_memory_limit())?;
    let (chunks, most) =
        (cover(input, size, input.vocabulary.word, true), if input.prefers_size { 1 } else { LONGEST_COMPARISON });
    let &(_, widest) = chunks.first().filter(|_| chunks.len() <= most && strict_chunk(input, 1).is_none())?;
    let mut differences = builder.zero(widest);
    for (at, ty) in chunks {
        let [left, right] = blocks.each_ref().map(|block| match *block {
            Compared::At(address) => builder.load(ty, MemoryRef::new(address, 1).plus(at)),
            Compared::Literal(bytes) => {
                let chunk = &bytes[at as usize..][..ty.bytes() as usize];
                builder.graph.constant(ty, Bits::from_bytes(ty.bits, chunk).into())
            }
        });
        let different = builder.binary(builder.operations.xor, left, right);
        let different = builder.resize(different, widest, Extension::Zero);
        differences = builder.binary(builder.operations.or, differences, different);
    }
    Some(builder.compare_with_number(IntPredicate::Ne, differences, 0))
}

/// Builds a loop over the bytes of some blocks.
fn for_each_byte<const BLOCKS: usize>(
    builder: &mut Builder,
    places: [MemoryRef; BLOCKS],
    size: Id,
    body: impl FnOnce(&mut Builder, [MemoryRef; BLOCKS]),
) {
    let [test, step, done] = [(); 3].map(|()| builder.blocks.create());
    let first = builder.zero(builder.address);
    let enter = bits::edge_with(builder, test, &[first]);
    builder.blocks.jump(enter);

    builder.blocks.begin(test);
    let index = bits::block_parameter(builder, builder.address, Extension::Any);
    let is_done = builder.compare(IntPredicate::Eq, index, size);
    builder.branch(is_done, edge_to(done), edge_to(step));

    builder.blocks.begin(step);
    let bytes = places.map(|place| builder.byte_at(place, index));
    body(builder, bytes);
    let next = builder.offset(index, 1);
    let again = bits::edge_with(builder, test, &[next]);
    builder.blocks.jump(again);
    builder.blocks.begin(done);
}
