//! Reads values as other types, and takes bytes out of them or puts bytes into them, as memory would.

use crate::editor::Editor;
use rulec_ir::{BigUint, BinaryOperator, CastOperator, Flags, Instruction, InstructionData, Kind, Module};
use rulec_ir::{Type, TypeKind, Value};
use std::ops::Range;

/// Whether a type's values can become integers and come back.
pub(super) fn is_convertible(module: &Module, ty: Type) -> bool {
    let is_number = matches!(module.pools[module.pools.scalar_type(ty)], TypeKind::Int(_) | TypeKind::Float(_));
    is_number || ty == Type::POINTER
}

/// Adds instructions before one access, and folds those on constants. Ranges of bytes are in the order of memory.
pub(super) struct Converter<'e, 'a> {
    pub editor: &'e mut Editor<'a>,
    pub anchor: Instruction,
}

impl Converter<'_, '_> {
    fn size(&self, ty: Type) -> u64 {
        self.editor.module.layout.store_size(&self.editor.module.pools, ty)
    }

    fn width(&self, ty: Type) -> u64 {
        self.editor.module.layout.size_in_bits(&self.editor.module.pools, ty)
    }

    pub fn integer(&self, bytes: u64) -> Type {
        self.editor.module.pools.int_type(8 * bytes as u32)
    }

    fn bits(&self, value: Value) -> Option<BigUint> {
        self.editor.module.pools.to_bits(value.as_constant()?)
    }

    fn constant(&self, ty: Type, bits: BigUint) -> Option<Value> {
        self.editor.module.pools.from_bits(ty, bits % (BigUint::from(1u8) << self.width(ty))).map(Value::from)
    }

    /// In memory, poison stays in its own bytes. A value is frozen before it shares an integer or a lane with others.
    fn freeze(&mut self, value: Value) -> Value {
        if self.bits(value).is_some() {
            return value;
        }
        self.editor.add(self.anchor, Kind::Freeze, self.editor.type_of(value), &[value])
    }

    fn cast(&mut self, operator: CastOperator, value: Value, ty: Type) -> Value {
        if self.editor.type_of(value) == ty {
            return value;
        }
        if self.editor.module.pools.is_undefined(value) && operator != CastOperator::ZExt {
            return self.editor.module.pools.undef(ty).into();
        }
        let folded = self.bits(value).and_then(|bits| self.constant(ty, bits));
        folded.unwrap_or_else(|| self.editor.add(self.anchor, Kind::Cast(operator), ty, &[value]))
    }

    fn resize(&mut self, value: Value, ty: Type) -> Value {
        let grows = self.width(self.editor.type_of(value)) < self.width(ty);
        self.cast(if grows { CastOperator::ZExt } else { CastOperator::Trunc }, value, ty)
    }

    fn binary(&mut self, operator: BinaryOperator, flags: Flags, left: Value, right: Value) -> Value {
        let data = InstructionData::new(Kind::Binary(operator), self.editor.type_of(left), &[left, right]);
        self.editor.insert(self.anchor, InstructionData { flags, ..data }).into()
    }

    fn shift(&mut self, operator: BinaryOperator, value: Value, bits: u64) -> Value {
        let ty = self.editor.type_of(value);
        let shifted =
            self.bits(value).map(|own| if operator == BinaryOperator::Shl { own << bits } else { own >> bits });
        match shifted.and_then(|shifted| self.constant(ty, shifted)) {
            Some(folded) => folded,
            None if bits == 0 => value,
            None => self.binary(operator, Flags::empty(), value, self.editor.module.pools.int(ty, bits).into()),
        }
    }

    /// The integer that has all the bytes of a value.
    fn widen(&mut self, value: Value) -> Value {
        let ty = self.editor.type_of(value);
        let operator = if ty == Type::POINTER { CastOperator::PtrToInt } else { CastOperator::BitCast };
        let exact = self.cast(operator, value, self.editor.module.pools.int_type(self.width(ty) as u32));
        self.resize(exact, self.integer(self.size(ty)))
    }

    /// Reads a value as another type of the same size.
    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        let own = self.editor.type_of(value);
        if own == ty || self.width(own) == self.width(ty) && own != Type::POINTER && ty != Type::POINTER {
            return self.cast(CastOperator::BitCast, value, ty);
        }
        let wide = self.widen(value);
        let exact = self.resize(wide, self.editor.module.pools.int_type(self.width(ty) as u32));
        self.cast(if ty == Type::POINTER { CastOperator::IntToPtr } else { CastOperator::BitCast }, exact, ty)
    }

    /// The same for a value that is to be kept as that type, so that no poison lane may spoil its neighbours.
    pub fn keep_as(&mut self, value: Value, ty: Type) -> Value {
        let (pools, own) = (&self.editor.module.pools, self.editor.type_of(value));
        let [lane, new_lane] = [own, ty].map(|ty| self.width(pools.scalar_type(ty)));
        let joins_lanes = own != ty && lane < self.width(own) && !lane.is_multiple_of(new_lane);
        let value = if joins_lanes { self.freeze(value) } else { value };
        self.convert(value, ty)
    }

    /// How far up some bytes lie in an integer of `size` bytes.
    fn position(&self, size: u64, bytes: &Range<u64>) -> u64 {
        8 * if self.editor.module.layout.is_big_endian() { size - bytes.end } else { bytes.start }
    }

    /// The type and the index of the lane of a vector that some bytes are.
    fn lane(&self, vector: Type, bytes: &Range<u64>) -> Option<(Type, Value)> {
        let module = self.editor.module;
        let TypeKind::Vector { element, .. } = module.pools[vector] else { return None };
        let size = self.size(element);
        let is_lane = module.is_packed_exactly(element) && bytes.end - bytes.start == size;
        (is_lane && bytes.start.is_multiple_of(size))
            .then(|| (element, module.pools.int(Type::I32, bytes.start / size).into()))
    }

    /// Some bytes of a value, as any type of their size.
    pub fn extract(&mut self, value: Value, bytes: Range<u64>) -> Value {
        let own = self.editor.type_of(value);
        if bytes == (0..self.size(own)) {
            return value;
        }
        if let Some((element, index)) = self.lane(own, &bytes) {
            return self.editor.add(self.anchor, Kind::ExtractElement, element, &[value, index]);
        }
        let is_vector = matches!(self.editor.module.pools[own], TypeKind::Vector { .. });
        let value = if is_vector { self.freeze(value) } else { value };
        let wide = self.widen(value);
        let shifted = self.shift(BinaryOperator::LShr, wide, self.position(self.size(own), &bytes));
        self.resize(shifted, self.integer(bytes.end - bytes.start))
    }

    /// A value with some of its bytes replaced.
    pub fn insert(&mut self, old: Value, bytes: Range<u64>, part: Value) -> Value {
        let own = self.editor.type_of(old);
        if let Some((element, index)) = self.lane(own, &bytes) {
            let lane = self.keep_as(part, element);
            return self.editor.add(self.anchor, Kind::InsertElement, own, &[old, lane, index]);
        }
        let (old, part) = (self.freeze(old), self.freeze(part));
        let (size, wide) = (self.size(own), self.widen(old));
        let ones = |bytes: u64| (BigUint::from(1u8) << (8 * bytes)) - 1u8;
        let mask = ones(size) ^ (ones(bytes.end - bytes.start) << self.position(size, &bytes));
        let mask = self.editor.module.pools.int(self.integer(size), mask);
        let others = self.binary(BinaryOperator::And, Flags::empty(), wide, mask.into());
        let joined = self.join(Some(others), size, bytes, part);
        self.convert(joined, own)
    }

    /// Adds a part to an integer of `size` bytes, which is zero where the part goes.
    pub fn join(&mut self, so_far: Option<Value>, size: u64, bytes: Range<u64>, part: Value) -> Value {
        let part = self.widen(part);
        let part = self.resize(part, self.integer(size));
        let part = self.shift(BinaryOperator::Shl, part, self.position(size, &bytes));
        so_far.map_or(part, |so_far| self.binary(BinaryOperator::Or, Flags::DISJOINT, so_far, part))
    }

    /// The value of a type whose every byte is `byte`.
    pub fn repeat(&mut self, byte: Value, ty: Type) -> Value {
        let size = self.size(ty);
        let (integer, ones) = (self.integer(size), BigUint::from_bytes_le(&vec![1; size as usize]));
        let repeated = match self.bits(byte) {
            Some(bits) => self.editor.module.pools.int(integer, bits * ones).into(),
            None if size == 1 => byte,
            None => {
                let (wide, ones) = (self.resize(byte, integer), self.editor.module.pools.int(integer, ones));
                self.binary(BinaryOperator::Mul, Flags::NUW, wide, ones.into())
            }
        };
        self.convert(repeated, ty)
    }
}
