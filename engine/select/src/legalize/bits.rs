//! Moves bits between scalars of different shapes: for casts, for packed memory, and into legal registers.

use super::{Scalars, Translator};
use rulec_dsl::{Bits, Kind, Type};
use rulec_ir::Flags;
use rulec_rewrite::Id;
use smallvec::SmallVec;
use std::cmp::Ordering;

/// A scalar, and the position of its lowest bit in some larger whole. Lists of them ascend, and do not overlap.
pub(super) type Field = (u32, Id);
pub(super) type Fields = SmallVec<[Field; 4]>;

/// What fills the bits above a narrow integer.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Extension {
    #[default]
    Any,
    Zero,
    Sign,
}

impl Translator<'_, '_> {
    /// The same bits as a type of the same width.
    pub(super) fn reinterpret(&mut self, value: Id, ty: Type) -> Id {
        if self.graph.ty(value) == ty { value } else { self.build(self.operations.bitcast, ty, &[value]) }
    }

    pub(super) fn as_integer(&mut self, value: Id) -> Id {
        self.reinterpret(value, Type::int(self.graph.ty(value).bits))
    }

    /// Extends or truncates the bits of a scalar to fill a type.
    pub(super) fn resize(&mut self, value: Id, ty: Type, extension: Extension) -> Id {
        let opcode = match (self.graph.ty(value).bits.cmp(&ty.bits), extension) {
            (Ordering::Equal, _) => return self.reinterpret(value, ty),
            (Ordering::Greater, _) => self.operations.trunc,
            (Ordering::Less, Extension::Any) => self.operations.anyext,
            (Ordering::Less, Extension::Zero) => self.operations.zext,
            (Ordering::Less, Extension::Sign) => self.operations.sext,
        };
        let integer = self.as_integer(value);
        let resized = self.build(opcode, Type::int(ty.bits), &[integer]);
        self.reinterpret(resized, ty)
    }

    /// Undoes an extension, and records what it promised about the upper bits.
    pub(super) fn narrow(&mut self, value: Id, ty: Type, extension: Extension) -> Id {
        if self.graph.ty(value).bits == ty.bits {
            return self.reinterpret(value, ty);
        }
        let flags = match extension {
            Extension::Any => Flags::empty(),
            Extension::Zero => Flags::NUW,
            Extension::Sign => Flags::NSW,
        };
        let integer = self.as_integer(value);
        if self.graph.node(integer).is_leaf() {
            let spare = self.graph.ty(integer).bits - ty.bits;
            let top = |count: u32| Bits::from_signed(count, -1).concat(&Bits::new(ty.bits + spare - count, 0));
            match extension {
                Extension::Any => {}
                Extension::Zero => {
                    ["zeros", "signs"].iter().for_each(|name| self.graph.assume(integer, name, top(spare)))
                }
                Extension::Sign if ty.bits > 1 => self.graph.assume(integer, "signs", top(spare + 1)),
                Extension::Sign => {}
            }
        }
        let narrowed = self.build_flagged(self.operations.trunc, flags, Type::int(ty.bits), &[integer]);
        self.reinterpret(narrowed, ty)
    }

    /// Whether the target keeps the sign of a narrow integer extended.
    pub(super) fn stays_signed(&self, bits: u32) -> bool {
        self.target.convention.sign_extended.contains(&Type::int(bits))
    }

    /// Scalars of one type, side by side.
    pub(super) fn packed(&self, scalars: &[Id]) -> Fields {
        (0..).zip(scalars).map(|(index, &scalar)| (index * self.graph.ty(scalar).bits, scalar)).collect()
    }

    /// The value whose bits start at a position among the fields. Bits that no field covers are zero.
    pub(super) fn extract(&mut self, fields: &[Field], start: u32, ty: Type) -> Id {
        let fields = &fields[fields.partition_point(|&(at, field)| at + self.graph.ty(field).bits <= start)..];
        let fields = &fields[..fields.partition_point(|&(at, _)| at < start + ty.bits)];
        let bits = match *fields {
            [] => return self.zero(ty),
            [(at, field)] if at == start && self.graph.ty(field).bits == ty.bits => field,
            [(at, field)] if at <= start && start + ty.bits <= at + self.graph.ty(field).bits => {
                self.slice(field, start - at, ty.bits)
            }
            _ if let Some(joined) = self.join_lanes(fields, start, ty) => return joined,
            _ if ty.bits > self.vocabulary.word.bits => {
                let whole = Type::int(ty.bits.next_power_of_two());
                let half = Type::int(whole.bits / 2);
                let halves = [start, start + half.bits].map(|at| self.extract(fields, at, half));
                self.build(self.operations.pair, whole, &halves)
            }
            _ => self.merge(fields, start, Type::int(ty.bits)),
        };
        self.resize(bits, ty, Extension::Any)
    }

    /// Some bits from within one scalar.
    fn slice(&mut self, value: Id, start: u32, width: u32) -> Id {
        let bits = self.graph.ty(value).bits;
        if bits > self.vocabulary.word.bits && width < bits {
            let whole = self.resize(value, Type::int(bits.next_power_of_two()), Extension::Any);
            let half = Type::int(bits.next_power_of_two() / 2);
            let mut halves = Fields::new();
            if start < half.bits {
                halves.push((0, self.build(self.operations.low, half, &[whole])));
            }
            if start + width > half.bits {
                halves.push((half.bits, self.build(self.operations.high, half, &[whole])));
            }
            return self.extract(&halves, start, Type::int(width));
        }
        let mut value = self.as_integer(value);
        if start > 0 {
            value = self.with_number(self.operations.lshr, value, start.into());
        }
        self.resize(value, Type::int(width), Extension::Any)
    }

    /// Shifts the parts of several fields into one integer that is no wider than a word.
    fn merge(&mut self, fields: &[Field], start: u32, ty: Type) -> Id {
        let mut merged = None;
        for &(at, field) in fields {
            let (from, to) = (at.max(start), (at + self.graph.ty(field).bits).min(start + ty.bits));
            let part = self.slice(field, from - at, to - from);
            let extension = if to == start + ty.bits { Extension::Any } else { Extension::Zero };
            let mut part = self.resize(part, ty, extension);
            if from > start {
                part = self.with_number(self.operations.shl, part, (from - start).into());
            }
            merged = Some(merged.map_or(part, |lower| self.binary(self.operations.or, lower, part)));
        }
        merged.unwrap_or_else(|| self.zero(ty))
    }

    /// The legal type that carries a scalar in registers, and how many of them it takes.
    pub(super) fn parts(&self, ty: Type) -> (Type, u32) {
        let word = self.vocabulary.word;
        match self.vocabulary.legal_holder(Kind::Int, ty.bits) {
            _ if self.vocabulary.is_legal(ty) => (ty, 1),
            Some(holder) => (holder, 1),
            None => (word, ty.bits.div_ceil(word.bits)),
        }
    }

    /// The legal parts of a scalar, lowest first.
    pub(super) fn split(&mut self, value: Id, extension: Extension) -> Scalars {
        let (part, count) = self.parts(self.graph.ty(value));
        let whole = self.resize(value, Type { bits: part.bits * count, ..part }, extension);
        (0..count).map(|index| self.extract(&[(0, whole)], index * part.bits, part)).collect()
    }

    /// The scalar that [`Self::split`] took apart.
    pub(super) fn join(&mut self, parts: &[Id], ty: Type, extension: Extension) -> Id {
        let (part, count) = self.parts(ty);
        let whole = self.extract(&self.packed(parts), 0, Type { bits: part.bits * count, ..part });
        self.narrow(whole, ty, extension)
    }
}
