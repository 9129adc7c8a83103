//! Moves bits between scalars of different shapes: for casts, for packed memory, and into legal registers.
//!
//! Scalars are laid out as *fields* of one long string of bits, and any stretch of that can be [extracted](extract).
//! From an `i16` `a` at bit 0 and an `i16` `b` at bit 16, the `i16` at bit 8 is `a >> 8 | b << 8`. Anything wider than
//! a word is halved first, so that no shift is wider than a register.

use super::pieces;
use crate::builder::{Builder, Extension, Scalars, edge_to};
use crate::skeleton::{Block, Edge};
use rulec_dsl::Type;
use rulec_rewrite::Id;
use smallvec::{SmallVec, smallvec};

/// A scalar, and the position of its lowest bit in some larger whole. Lists of them ascend, and do not overlap.
pub(crate) type Field = (u32, Id);

pub(crate) type Fields = SmallVec<[Field; 4]>;

/// Scalars of one type, side by side.
pub(crate) fn packed(builder: &Builder, scalars: &[Id]) -> Fields {
    (0..).zip(scalars).map(|(index, &scalar)| (index * builder.graph.ty(scalar).bits, scalar)).collect()
}

/// The value whose bits start at a position among the fields. Bits that no field covers are zero.
pub(crate) fn extract(builder: &mut Builder, fields: &[Field], start: u32, ty: Type) -> Id {
    let fields = &fields[fields.partition_point(|&(at, field)| at + builder.graph.ty(field).bits <= start)..];
    let fields = &fields[..fields.partition_point(|&(at, _)| at < start + ty.bits)];
    let bits = match *fields {
        [] => return builder.zero(ty),
        [(at, field)] if at == start && builder.graph.ty(field).bits == ty.bits => field,
        [(at, field)] if at <= start && start + ty.bits <= at + builder.graph.ty(field).bits => {
            slice(builder, field, start - at, ty.bits)
        }
        _ if let Some(joined) = pieces::join_lanes(builder, fields, start, ty) => return joined,
        _ if ty.bits > builder.vocabulary.word.bits => {
            let whole = Type::int(ty.bits.next_power_of_two());
            let half = Type::int(whole.bits / 2);
            let halves = [start, start + half.bits].map(|at| extract(builder, fields, at, half));
            builder.build(builder.operations.pair, whole, &halves)
        }
        _ => merge(builder, fields, start, Type::int(ty.bits)),
    };
    builder.resize(bits, ty, Extension::Any)
}

/// Some bits from within one scalar.
fn slice(builder: &mut Builder, value: Id, start: u32, width: u32) -> Id {
    let bits = builder.graph.ty(value).bits;
    if bits > builder.vocabulary.word.bits && width < bits {
        let whole = builder.resize(value, Type::int(bits.next_power_of_two()), Extension::Any);
        let half = Type::int(bits.next_power_of_two() / 2);
        let mut halves = Fields::new();
        if start < half.bits {
            halves.push((0, builder.build(builder.operations.low, half, &[whole])));
        }
        if start + width > half.bits {
            halves.push((half.bits, builder.build(builder.operations.high, half, &[whole])));
        }
        return extract(builder, &halves, start, Type::int(width));
    }
    let mut value = builder.as_integer(value);
    if start > 0 {
        value = builder.with_number(builder.operations.lshr, value, start.into());
    }
    builder.resize(value, Type::int(width), Extension::Any)
}

/// Shifts the parts of several fields into one integer that is no wider than a word.
fn merge(builder: &mut Builder, fields: &[Field], start: u32, ty: Type) -> Id {
    let mut merged = None;
    for &(at, field) in fields {
        let (from, to) = (at.max(start), (at + builder.graph.ty(field).bits).min(start + ty.bits));
        let part = slice(builder, field, from - at, to - from);
        let extension = if to == start + ty.bits { Extension::Any } else { Extension::Zero };
        let mut part = builder.resize(part, ty, extension);
        if from > start {
            part = builder.with_number(builder.operations.shl, part, (from - start).into());
        }
        merged = Some(merged.map_or(part, |lower| builder.binary(builder.operations.or, lower, part)));
    }
    merged.unwrap_or_else(|| builder.zero(ty))
}

/// The legal parts of a scalar, lowest first.
pub(crate) fn split(builder: &mut Builder, value: Id, extension: Extension) -> Scalars {
    let (part, count) = builder.vocabulary.parts(builder.graph.ty(value));
    if part == builder.graph.ty(value) {
        return smallvec![value];
    }
    let whole = builder.resize(value, Type { bits: part.bits * count, ..part }, extension);
    (0..count).map(|index| extract(builder, &[(0, whole)], index * part.bits, part)).collect()
}

/// The scalar that [`split`] took apart.
fn join(builder: &mut Builder, parts: &[Id], ty: Type, extension: Extension) -> Id {
    let (part, count) = builder.vocabulary.parts(ty);
    let whole = extract(builder, &packed(builder, parts), 0, Type { bits: part.bits * count, ..part });
    builder.narrow(whole, ty, extension)
}

/// Adds the legal parts of a scalar to the current block's parameters.
pub(crate) fn block_parameter(builder: &mut Builder, ty: Type, extension: Extension) -> Id {
    let (part, count) = builder.vocabulary.parts(ty);
    if part == ty {
        return builder.legal_parameter(ty);
    }
    let parts: Scalars = (0..count).map(|_| builder.legal_parameter(part)).collect();
    join(builder, &parts, ty, extension)
}

/// An edge to a block whose parameters are the scalars, with nothing promised about their upper bits.
pub(crate) fn edge_with(builder: &mut Builder, target: Block, scalars: &[Id]) -> Edge {
    let parts = scalars.iter().flat_map(|&scalar| split(builder, scalar, Extension::Any));
    Edge { arguments: parts.map(Some).collect(), ..edge_to(target) }
}
