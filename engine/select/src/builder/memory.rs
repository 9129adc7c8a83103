//! Single loads and stores.

use super::Builder;
use rulec_dsl::{AccessKind, Type};
use rulec_rewrite::{Builder as _, Id, Node};

/// An address, and how it may be accessed.
#[derive(Clone, Copy)]
pub(crate) struct MemoryRef {
    base: Id,
    offset: u64,
    /// Of the base, in bytes.
    alignment: u64,
    pub volatile: bool,
}

impl MemoryRef {
    pub fn new(base: Id, alignment: u64) -> MemoryRef {
        MemoryRef { base, offset: 0, alignment, volatile: false }
    }

    pub fn volatile(base: Id, alignment: u32) -> MemoryRef {
        MemoryRef { volatile: true, ..MemoryRef::new(base, alignment.into()) }
    }

    pub fn plus(self, bytes: impl Into<u64>) -> MemoryRef {
        MemoryRef { offset: self.offset + bytes.into(), ..self }
    }

    pub fn alignment(self) -> u64 {
        // The limit keeps it positive as the operand of an access.
        1 << (self.alignment | self.offset | 1 << 30).trailing_zeros()
    }
}

impl Builder<'_, '_> {
    pub(crate) fn address_of(&mut self, place: MemoryRef) -> Id {
        self.offset(place.base, place.offset.cast_signed())
    }

    /// The byte of a block that has some index.
    pub(crate) fn byte_at(&mut self, block: MemoryRef, index: Id) -> MemoryRef {
        MemoryRef { base: self.binary(self.operations.add, block.base, index), alignment: 1, ..block }
    }

    fn access(&mut self, ty: Type, stored: Option<Id>, place: MemoryRef) -> Id {
        let address = self.address_of(place);
        let alignment = self.graph.number(Type::int(32), place.alignment().cast_signed());
        let mut node = match stored {
            Some(value) => Node::new(self.operations.store, ty, &[value, address, alignment]),
            None => Node::new(self.operations.load, ty, &[address, alignment]),
        };
        node.access = if place.volatile { AccessKind::Volatile } else { AccessKind::Plain };
        self.add(node)
    }

    pub(crate) fn load(&mut self, ty: Type, place: MemoryRef) -> Id {
        self.access(ty, None, place)
    }

    pub(crate) fn store(&mut self, value: Id, place: MemoryRef) {
        self.access(Type::VOID, Some(value), place);
    }
}
