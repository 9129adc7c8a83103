//! Vectors in the target's vector registers.
//!
//! A vector of any length is a list of *pieces* of one legal vector type. Its lanes lie side by side, and the last
//! piece may end in lanes that mean nothing. A vector of `i1` is a mask, with lanes of whatever width made it. What
//! cannot be done on pieces is done lane by lane, and a value changes between the two shapes when a user needs it to.

mod access;
mod interleaved;
mod intrinsic;
mod lanes;
mod operation;
mod permute;
mod reduce;
mod regroup;
mod runs;
mod shuffle;

pub(crate) use interleaved::Strides;
pub(super) use lanes::join_lanes;
pub(crate) use lanes::{lanes_of, piece_from, received_lane, scalarise};
pub(crate) use operation::{vector_consumer, vector_instruction};
pub(crate) use permute::search_for_shuffle;
pub(crate) use regroup::pieces_as;
pub(crate) use runs::Runs;

use super::value;
use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;

#[derive(Clone)]
pub(crate) struct Vector {
    pub lanes: u32,
    pub pieces: Scalars,
}

fn halved(ty: Type) -> Type {
    Type { lanes: ty.lanes / 2, ..ty }
}

fn doubled(ty: Type) -> Type {
    Type { lanes: ty.lanes * 2, ..ty }
}

fn piece_of(builder: &Builder, vector: &Vector) -> Type {
    builder.graph.ty(vector.pieces[0])
}

fn half_of(builder: &mut Builder, piece: Id, upper: bool) -> Id {
    let opcode = if upper { builder.operations.upper_half } else { builder.operations.lower_half };
    builder.build(opcode, halved(builder.graph.ty(piece)), &[piece])
}

fn concat(builder: &mut Builder, lower: Id, upper: Option<Id>) -> Id {
    let ty = builder.graph.ty(lower);
    let upper = upper.unwrap_or_else(|| builder.undefined(ty));
    builder.build(builder.operations.concat, doubled(ty), &[lower, upper])
}

/// Whether a value is computed lane by lane, so that its pieces would have to be put together.
fn is_in_lanes(builder: &Builder, value: ir::Value) -> bool {
    value.as_constant().is_none() && builder.values.pieces(value).is_none()
}

/// A value as pieces, if its type has a [shape](crate::input::Input::shape).
pub(super) fn as_pieces(builder: &mut Builder, value: ir::Value) -> Result<Option<Vector>> {
    let Some((lanes, piece)) = builder.input.shape(builder.input.type_of(value)) else { return Ok(None) };
    if let Some(pieces) = builder.values.pieces(value) {
        return Ok(Some(Vector { lanes, pieces }));
    }
    let scalars = value::scalars(builder, value)?;
    Ok(Some(vector_from(builder, piece, &scalars)))
}

pub(crate) fn vector_from(builder: &mut Builder, piece: Type, scalars: &[Id]) -> Vector {
    let scalars: Scalars = scalars.iter().map(|&lane| builder.resize(lane, piece.element(), Extension::Sign)).collect();
    let pieces = scalars.chunks(piece.lanes.into()).map(|lanes| lanes::piece_from(builder, piece, lanes)).collect();
    Vector { lanes: scalars.len() as u32, pieces }
}

/// Puts a vector that was computed as scalars together at once, and not at each of its uses, if it arrived from
/// elsewhere or if its lanes were all taken from pieces.
pub(crate) fn assemble(builder: &mut Builder, value: ir::Value, scalars: &[Id]) {
    let input = builder.input;
    let Some((_, piece)) = input.shape(input.type_of(value)).filter(|_| !input.is_mask(input.type_of(value))) else {
        return;
    };
    let suits = match value.as_instruction().map(|instruction| input.function[instruction].kind) {
        None | Some(ir::Kind::Call(_) | ir::Kind::ExtractValue(_)) => true,
        Some(ir::Kind::ShuffleVector(_)) => scalars.iter().all(|lane| lanes::origin(builder, *lane).is_some()),
        Some(_) => false,
    };
    if suits {
        let vector = vector_from(builder, piece, scalars);
        builder.values.define_pieces(value, &vector.pieces);
    }
}
