//! Changes the pieces that a vector is held in: their length, the width of their lanes, or their type.

use super::permute::{self, LaneSource};
use super::{Vector, concat, doubled, half_of, halved, lanes, piece_of, vector_from};
use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use crate::legalize::value;
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, Flags};
use rulec_rewrite::Id;
use smallvec::smallvec;

/// The same lanes in pieces of another length. Every length in between must be legal.
fn regroup(builder: &mut Builder, Vector { lanes, mut pieces }: Vector, length: u16) -> Option<Vector> {
    loop {
        let ty = builder.graph.ty(pieces[0]);
        if ty.lanes == length {
            return Some(Vector { lanes, pieces });
        }
        let next = if ty.lanes < length { doubled(ty) } else { halved(ty) };
        if !builder.vocabulary.is_piece(next) {
            return None;
        }
        let make = |index: usize| match ty.lanes < length {
            true => concat(builder, pieces[2 * index], pieces.get(2 * index + 1).copied()),
            false => half_of(builder, pieces[index / 2], index % 2 == 1),
        };
        pieces = (0..lanes.div_ceil(next.lanes.into()) as usize).map(make).collect();
    }
}

/// A value in pieces of exactly this type. Only a mask's can have lanes of another width than the value's.
pub(crate) fn pieces_as(builder: &mut Builder, value: ir::Value, piece: Type) -> Result<Vector> {
    let converted = builder.values.pieces(value).and_then(|pieces| {
        let vector = Vector { lanes: builder.input.pools.member_count(builder.input.type_of(value))? as u32, pieces };
        let vector = resize_lanes(builder, vector, piece.bits, Extension::Sign)?;
        regroup(builder, vector, piece.lanes)
    });
    converted.map_or_else(|| value::scalars(builder, value).map(|scalars| vector_from(builder, piece, &scalars)), Ok)
}

/// Applies an operation that gives pieces of some type, and has as many lanes as its operand.
pub(super) fn map_pieces(
    builder: &mut Builder,
    vector: Vector,
    opcode: Opcode,
    flags: Flags,
    ty: Type,
) -> Option<Vector> {
    let mut vector = regroup(builder, vector, ty.lanes).filter(|_| builder.vocabulary.is_piece(ty))?;
    vector.pieces.iter_mut().for_each(|piece| *piece = builder.build_flagged(opcode, flags, ty, &[*piece]));
    Some(vector)
}

/// Extends or truncates integer lanes, by a factor of two at a time.
pub(super) fn resize_lanes(
    builder: &mut Builder,
    mut vector: Vector,
    bits: u32,
    extension: Extension,
) -> Option<Vector> {
    if piece_of(builder, &vector).bits == bits {
        return Some(vector);
    }
    while piece_of(builder, &vector).bits != bits {
        let (from, operations) = (piece_of(builder, &vector).bits, builder.operations);
        let (to, opcode) = match extension {
            _ if from > bits => (from / 2, operations.trunc),
            Extension::Sign => (from * 2, operations.sext),
            _ => (from * 2, operations.zext),
        };
        let lanes = builder.vocabulary.legal_vectors(Type::int(from.max(to))).next_back()?.lanes;
        let has_halves = builder.vocabulary.is_piece(Type { lanes, ..Type::int(from.min(to)) });
        vector = match has_halves {
            true => map_pieces(builder, vector, opcode, Flags::empty(), Type { lanes, ..Type::int(to) })?,
            false if from > to => narrow_by_shuffles(builder, &vector)?,
            false => widen_by_shuffles(builder, &vector, extension)?,
        };
    }
    let usual = builder.input.piece_type(Type::int(bits), vector.lanes)?;
    regroup(builder, vector, usual.lanes)
}

/// Extends or rounds float lanes, if the target can do that for a whole register of the wider ones.
pub(super) fn resize_floats(
    builder: &mut Builder,
    vector: Vector,
    opcode: Opcode,
    flags: Flags,
    piece: Type,
) -> Option<Vector> {
    let wider = Type::float(piece_of(builder, &vector).bits.max(piece.bits));
    let ty = Type { lanes: builder.vocabulary.legal_vectors(wider).next_back()?.lanes, ..piece };
    let vector = regroup(builder, vector, ty.lanes).filter(|_| builder.vocabulary.is_piece(ty))?;
    builder.can_compute(opcode, ty, &vector.pieces[..1]).then_some(())?;
    let vector = map_pieces(builder, vector, opcode, flags, ty)?;
    regroup(builder, vector, piece.lanes)
}

/// Where all registers have one size, a truncation takes the even lanes of two pieces.
fn narrow_by_shuffles(builder: &mut Builder, vector: &Vector) -> Option<Vector> {
    let from = piece_of(builder, vector);
    let to = Some(Type { bits: from.bits / 2, ..doubled(from) }).filter(|to| builder.vocabulary.is_piece(*to))?;
    let views: Scalars = vector.pieces.iter().map(|&piece| builder.reinterpret(piece, to)).collect();
    let length = u32::from(from.lanes);
    let source = |lane: u32| (lane < vector.lanes).then(|| (views[(lane / length) as usize], lane % length * 2));
    Some(Vector { lanes: vector.lanes, pieces: permuted(builder, to, vector.lanes, source) })
}

/// Likewise, an extension interleaves the lanes with zeros, or with their signs.
fn widen_by_shuffles(builder: &mut Builder, vector: &Vector, extension: Extension) -> Option<Vector> {
    let from = piece_of(builder, vector);
    let to = Some(Type { bits: from.bits * 2, ..halved(from) }).filter(|to| builder.vocabulary.is_piece(*to))?;
    let (zero, less) = (builder.zero(from), builder.vocabulary.predicate(ir::IntPredicate::Slt));
    let above = |&piece: &Id| match extension {
        Extension::Sign => {
            let less = builder.graph.constant(Type::ATOM, less.clone());
            builder.build(builder.operations.icmp_mask, from, &[less, piece, zero])
        }
        _ => zero,
    };
    let (halves, length) = ([vector.pieces.clone(), vector.pieces.iter().map(above).collect()], u32::from(from.lanes));
    let source = |lane: u32| {
        (lane / 2 < vector.lanes).then(|| (halves[lane as usize % 2][(lane / 2 / length) as usize], lane / 2 % length))
    };
    let pieces = permuted(builder, from, 2 * vector.lanes, source).into_iter();
    Some(Vector { lanes: vector.lanes, pieces: pieces.map(|piece| builder.reinterpret(piece, to)).collect() })
}

/// The pieces that hold so many lanes, each from its source.
fn permuted(builder: &mut Builder, ty: Type, lanes: u32, source: impl Fn(u32) -> LaneSource) -> Scalars {
    let sources: Vec<_> = (0..lanes.next_multiple_of(ty.lanes.into())).map(source).collect();
    sources.chunks(ty.lanes.into()).map(|sources| permute::permute(builder, ty, sources)).collect()
}

/// The bits of a vector, as one with so many lanes.
pub(super) fn reinterpret_pieces(builder: &mut Builder, vector: Vector, lanes: u32, piece: Type) -> Option<Vector> {
    let length = piece.total_bits() / piece_of(builder, &vector).bits;
    let pieces = regroup(builder, vector, length as u16)?.pieces.into_iter();
    Some(Vector { lanes, pieces: pieces.map(|part| builder.reinterpret(part, piece)).collect() })
}

/// The same for a scalar that fits one piece.
pub(super) fn spread_scalar(
    builder: &mut Builder,
    scalar: ir::Value,
    lanes: u32,
    piece: Type,
) -> Result<Option<Vector>> {
    let scalar = value::scalar(builder, scalar)?;
    let bits = builder.graph.ty(scalar).bits;
    let view = Type { lanes: (piece.total_bits() / bits) as u16, ..Type::int(bits) };
    let whole = match view.lanes {
        1 if bits == piece.total_bits() => scalar,
        _ if builder.vocabulary.is_piece(view) => lanes::piece_with(builder, view, scalar, 0),
        _ => return Ok(None),
    };
    Ok(Some(Vector { lanes, pieces: smallvec![builder.reinterpret(whole, piece)] }))
}
