//! Loads and stores of whole values, and the copying and filling of blocks of memory.

use super::bits::{Extension, Fields};
use super::{Result, Scalars, Translator};
use rulec_dsl::{AccessKind, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node};
use smallvec::{SmallVec, smallvec};

/// The most chunks that an inline `memmove` holds in registers at once.
const LONGEST_MOVE: usize = 6;
/// The most bytes of a `zeroinitializer` that are stored member by member.
const LONGEST_ZERO_STORE: u64 = 256;

/// An address, and how it may be accessed.
#[derive(Clone, Copy)]
pub(super) struct Place {
    base: Id,
    offset: u64,
    /// Of the base, in bytes.
    alignment: u64,
    pub volatile: bool,
}

impl Place {
    pub fn new(base: Id, alignment: u64) -> Place {
        Place { base, offset: 0, alignment, volatile: false }
    }

    pub fn plus(self, bytes: impl Into<u64>) -> Place {
        Place { offset: self.offset + bytes.into(), ..self }
    }

    pub fn alignment(self) -> u64 {
        // The limit keeps it positive as the operand of an access.
        1 << (self.alignment | self.offset | 1 << 30).trailing_zeros()
    }
}

/// Accesses that cover a block: the offset and type of each.
type Chunks = SmallVec<[(u32, Type); 8]>;

impl Translator<'_, '_> {
    pub(super) fn address_of(&mut self, place: Place) -> Id {
        self.offset(place.base, place.offset.cast_signed())
    }

    fn access(&mut self, ty: Type, stored: Option<Id>, place: Place) -> Id {
        let address = self.address_of(place);
        let alignment = self.graph.number(Type::int(32), place.alignment().cast_signed());
        let mut node = match stored {
            Some(value) => Node::new(self.operations.store, ty, &[value, address, alignment]),
            None => Node::new(self.operations.load, ty, &[address, alignment]),
        };
        node.access = if place.volatile { AccessKind::Volatile } else { AccessKind::Plain };
        self.add(node)
    }

    pub(super) fn load(&mut self, ty: Type, place: Place) -> Id {
        self.access(ty, None, place)
    }

    pub(super) fn store(&mut self, value: Id, place: Place) {
        self.access(Type::VOID, Some(value), place);
    }

    pub(super) fn accessed_place(&mut self, address: ir::Value, ty: ir::Type, access: ir::Access) -> Result<Place> {
        let alignment = access.align.unwrap_or_else(|| self.layout.abi_align(self.pools, ty));
        Ok(Place { volatile: access.volatile, ..Place::new(self.scalar(address)?, alignment.bytes()) })
    }

    pub(super) fn load_instruction(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result<Scalars> {
        if access.ordering.is_some() {
            return self.atomic_load(data, access);
        }
        let place = self.accessed_place(data.operands[0], data.ty, access)?;
        self.load_value(data.ty, place)
    }

    pub(super) fn store_instruction(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result {
        if access.ordering.is_some() {
            return self.atomic_store(data, access);
        }
        let (value, ty) = (data.operands[0], self.type_of(data.operands[0]));
        if self.is_undefined(value) && !access.volatile {
            return Ok(());
        }
        if self.pools.is_aggregate(ty) && value == self.pools.zero(ty).into() && !self.pools.is_scalable(ty) {
            let size = self.layout.store_size(self.pools, ty);
            if size > LONGEST_ZERO_STORE {
                let (place, byte) = (self.accessed_place(data.operands[1], ty, access)?, self.zero(Type::int(8)));
                let size = self.graph.number(self.address, size.cast_signed());
                return self.fill_memory(place, byte, size, 0);
            }
        }
        let scalars = self.value(value)?;
        let place = self.accessed_place(data.operands[1], ty, access)?;
        self.store_value(ty, &mut scalars.as_slice(), place)
    }

    pub(super) fn load_value(&mut self, ty: ir::Type, place: Place) -> Result<Scalars> {
        if self.pools.is_aggregate(ty) {
            let mut scalars = Scalars::new();
            for (offset, member) in self.members(ty)? {
                scalars.extend(self.load_value(member, place.plus(offset))?);
            }
            return Ok(scalars);
        }
        let lane = self.lane_type(ty)?;
        let TypeKind::Vector { lanes, .. } = self.pools[ty] else { return Ok(smallvec![self.load(lane, place)]) };
        if lane.bits.is_multiple_of(8) {
            return Ok((0..lanes).map(|index| self.load(lane, place.plus(index * lane.bytes()))).collect());
        }
        let chunks = self.chunks((lanes * lane.bits).div_ceil(8), self.vocabulary.word, false);
        let fields: Fields = chunks.into_iter().map(|(at, ty)| (at * 8, self.load(ty, place.plus(at)))).collect();
        Ok((0..lanes).map(|index| self.extract(&fields, index * lane.bits, lane)).collect())
    }

    /// Stores a value whose scalars come first in a list, and takes them off it.
    pub(super) fn store_value(&mut self, ty: ir::Type, scalars: &mut &[Id], place: Place) -> Result {
        if self.pools.is_aggregate(ty) {
            let mut members = self.members(ty)?.into_iter();
            return members.try_for_each(|(offset, member)| self.store_value(member, scalars, place.plus(offset)));
        }
        let (lane, count) = (self.lane_type(ty)?, self.pools.member_count(ty).unwrap_or(1) as u32);
        let lanes;
        (lanes, *scalars) = scalars.split_at(count as usize);
        if count == 1 || lane.bits.is_multiple_of(8) {
            (0..).zip(lanes).for_each(|(index, &value)| self.store(value, place.plus(index * lane.bytes())));
            return Ok(());
        }
        let fields = self.packed(lanes);
        for (at, ty) in self.chunks((count * lane.bits).div_ceil(8), self.vocabulary.word, false) {
            let chunk = self.extract(&fields, at * 8, ty);
            self.store(chunk, place.plus(at));
        }
        Ok(())
    }

    /// Covers a block with the widest accesses that fit. With `overlap`, a last one may repeat some bytes.
    pub(super) fn chunks(&self, size: u32, widest: Type, overlap: bool) -> Chunks {
        let (mut chunks, mut at) = (Chunks::new(), 0);
        while at < size {
            let rest = size - at;
            let covering = rest.next_power_of_two();
            let (start, ty) = if rest >= widest.bytes() {
                (at, widest)
            } else if overlap && covering <= size.min(self.vocabulary.word.bytes()) {
                (size - covering, Type::int(covering * 8))
            } else {
                (at, Type::int((8 << rest.ilog2()).min(self.vocabulary.word.bits)))
            };
            chunks.push((start, ty));
            at = start + ty.bytes();
        }
        chunks
    }

    /// The widest legal scalar. Only a word is trusted to be accessed cheaply with less than a word's alignment.
    fn widest_chunk(&self, alignment: u64) -> Type {
        let word = self.vocabulary.word;
        let wider = self.vocabulary.legal_types.iter().filter(|ty| ty.lanes == 1 && ty.bits > word.bits);
        wider.copied().max().filter(|_| alignment >= word.bytes().into()).unwrap_or(word)
    }

    /// The widest access at an alignment, if a word would be split there.
    fn strict_chunk(&self, alignment: u64) -> Option<Type> {
        let (word, load) = (self.vocabulary.word, self.operations.load);
        let bytes = u32::try_from(alignment).ok().filter(|&bytes| bytes < word.bytes())?;
        let mut graph = Graph::new(&self.target.rules);
        let operands = [graph.opaque(self.address), graph.number(Type::int(32), bytes.into())];
        let loaded = Detached::new(&mut graph).add(Node::new(load, word, &operands));
        (graph.node(loaded).opcode != load).then_some(Type::int(8 * bytes))
    }

    /// The accesses for a block of up to `limit` bytes. Narrow ones may be twice as many as words would be.
    fn inline_chunks(&self, size: Id, limit: u32, widest: Type, alignment: u64, overlap: bool) -> Option<Chunks> {
        let (size, word) = (self.inline_size(size, limit)?, self.vocabulary.word);
        let overlap = overlap && !size.is_multiple_of(word.bytes()) && self.strict_chunk(1).is_none();
        match self.strict_chunk(alignment) {
            Some(narrow) if size / narrow.bytes() > 2 * limit / word.bytes() => None,
            narrow => Some(self.chunks(size, narrow.unwrap_or(widest), overlap)),
        }
    }

    fn inline_size(&self, size: Id, limit: u32) -> Option<u32> {
        self.known(size).filter(|&size| size <= limit.into()).map(|size| size as u32)
    }

    /// Copies a block, with loads and stores if it has up to `limit` bytes. `overlapping` is as for `memmove`.
    pub(super) fn copy_memory(&mut self, to: Place, from: Place, size: Id, limit: u32, overlapping: bool) -> Result {
        let alignment = to.alignment().min(from.alignment());
        let chunks = self.inline_chunks(size, limit, self.widest_chunk(alignment), alignment, !to.volatile);
        let Some(chunks) = chunks.filter(|chunks| !overlapping || chunks.len() <= LONGEST_MOVE) else {
            let size = self.resize(size, self.address, Extension::Zero);
            let arguments = [self.address_of(to), self.address_of(from), size];
            return self.call_procedure(if overlapping { "memmove" } else { "memcpy" }, &arguments);
        };
        for group in chunks.chunks(if overlapping { LONGEST_MOVE } else { 1 }) {
            let values: Scalars = group.iter().map(|&(at, ty)| self.load(ty, from.plus(at))).collect();
            group.iter().zip(values).for_each(|(&(at, _), value)| self.store(value, to.plus(at)));
        }
        Ok(())
    }

    pub(super) fn fill_memory(&mut self, to: Place, byte: Id, size: Id, limit: u32) -> Result {
        let word = self.vocabulary.word;
        let is_zero = self.known(byte) == Some(0);
        // A second register to hold the zero must save more than one store.
        let is_long = self.known(size) >= Some((4 * word.bytes()).into());
        let widest = if is_zero && is_long { self.widest_chunk(to.alignment()) } else { word };
        let Some(chunks) = self.inline_chunks(size, limit, widest, to.alignment(), !to.volatile) else {
            let byte = self.resize(byte, word, Extension::Zero);
            let arguments = [self.address_of(to), byte, self.resize(size, self.address, Extension::Zero)];
            return self.call_procedure("memset", &arguments);
        };
        let byte = self.resize(byte, word, Extension::Zero);
        let pattern = self.with_number(self.operations.mul, byte, i64::from_le_bytes([1; 8]));
        for (at, ty) in chunks {
            let value = if is_zero { self.zero(ty) } else { self.resize(pattern, ty, Extension::Any) };
            self.store(value, to.plus(at));
        }
        Ok(())
    }
}
