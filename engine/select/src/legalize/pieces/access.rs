//! Loads and stores of vectors, and lanes whose index is known only at run time, which go through the stack.

use super::runs::{self, Runs};
use super::{Vector, as_pieces, concat, doubled, half_of, halved, is_in_lanes, lanes, piece_of};
use crate::builder::{Builder, MemoryRef, Scalars};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::blocks;
use crate::legalize::{value, vector};
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;

/// An access to the start of a piece that is only partly used.
#[derive(Clone, Copy)]
enum PartialAccess {
    LowerHalf,
    /// The offset of a lane, and the view of the piece that has such lanes.
    Lane(u32, Type),
}

/// The accesses that cover the first bytes of a piece.
fn parts_of(input: &Input, piece: Type, bytes: u32) -> Option<Vec<PartialAccess>> {
    let half =
        (input.vocabulary.is_piece(halved(piece)) && 2 * bytes >= piece.bytes()).then_some(PartialAccess::LowerHalf);
    let start = half.map_or(0, |_| piece.bytes() / 2);
    let lane = |(at, ty): (u32, Type)| {
        let view = Type { lanes: (piece.total_bits() / ty.bits) as u16, ..ty };
        input.vocabulary.is_piece(view).then_some(PartialAccess::Lane(start + at, view))
    };
    let lanes = blocks::cover(input, bytes - start, input.vocabulary.word, false).into_iter().map(lane);
    half.map(Some).into_iter().chain(lanes).collect()
}

/// Whether one operation can load, and so store, two pieces, and a run of single ones does no better.
fn accesses_two(builder: &mut Builder, piece: Type, place: MemoryRef) -> bool {
    let operands = [builder.graph.opaque(builder.address), builder.graph.number(Type::int(32), 1)];
    !place.volatile
        && !builder.vocabulary.is_piece(doubled(piece))
        && !runs::takes_steps(builder.input, piece, place)
        && builder.can_compute(builder.operations.load, doubled(piece), &operands)
}

pub(super) fn load_vector(
    builder: &mut Builder,
    runs: &mut Runs,
    lanes: u32,
    piece: Type,
    place: MemoryRef,
) -> Option<Vector> {
    let (bytes, size) = (lanes * piece.element().bytes(), piece.bytes());
    // An aligned piece lies within one page, so it can be read past the end of the vector.
    let reads_past = !place.volatile && place.alignment() >= size.into();
    let whole = if reads_past { bytes.div_ceil(size) } else { bytes / size };
    let parts = parts_of(builder.input, piece, bytes.saturating_sub(whole * size))?;
    let (mut pieces, in_twos) = (Scalars::new(), whole > 1 && accesses_two(builder, piece, place));
    while let index = pieces.len() as u32
        && index < whole
    {
        if in_twos && index + 1 < whole {
            let both = builder.load(doubled(piece), place.plus(index * size));
            pieces.extend([false, true].map(|upper| half_of(builder, both, upper)));
        } else {
            let place = runs.in_run(builder, piece, place.plus(index * size));
            pieces.push(builder.load(piece, place));
        }
    }
    let (place, mut last) = (place.plus(whole * size), None);
    for part in parts {
        last = Some(match part {
            PartialAccess::LowerHalf => {
                let half = builder.load(halved(piece), place);
                concat(builder, half, None)
            }
            PartialAccess::Lane(at, view) => {
                let so_far = last.map(|so_far| builder.reinterpret(so_far, view));
                let lane = builder.load(view.element(), place.plus(at));
                match so_far {
                    Some(so_far) => lanes::set_lane(builder, so_far, lane, at * 8 / view.bits),
                    None if at == 0 => lanes::piece_with(builder, view, lane, 0),
                    None => lanes::splat(builder, view, lane),
                }
            }
        });
    }
    pieces.extend(last.map(|last| builder.reinterpret(last, piece)));
    Some(Vector { lanes, pieces })
}

pub(super) fn store_vector(builder: &mut Builder, runs: &mut Runs, vector: &Vector, place: MemoryRef) -> Option<()> {
    let piece = piece_of(builder, vector);
    let (bytes, size) = (vector.lanes * piece.element().bytes(), piece.bytes());
    let (parts, (whole, rest)) =
        (parts_of(builder.input, piece, bytes % size)?, vector.pieces.split_at((bytes / size) as usize));
    let step = if whole.len() > 1 && accesses_two(builder, piece, place) { 2 } else { 1 };
    for (index, group) in (0..).step_by(step).zip(whole.chunks(step)) {
        let (value, place) = match *group {
            [lower, upper] => (concat(builder, lower, Some(upper)), place.plus(index * size)),
            _ => (group[0], runs.in_run(builder, piece, place.plus(index * size))),
        };
        builder.store(value, place);
    }
    for part in parts {
        let (at, value) = match part {
            PartialAccess::LowerHalf => (0, half_of(builder, rest[0], false)),
            PartialAccess::Lane(at, view) => {
                let last = builder.reinterpret(rest[0], view);
                (at, lanes::get_lane(builder, last, at * 8 / view.bits))
            }
        };
        builder.store(value, place.plus(bytes / size * size + at));
    }
    Some(())
}

/// Puts a vector on the stack, and gives its place and that of one lane. An index past the end stays inside.
fn spill(builder: &mut Builder, vector: &Vector, index: Id) -> Result<[MemoryRef; 2]> {
    let (piece, lanes) = (piece_of(builder, vector), vector.lanes.next_power_of_two());
    let lane_bytes = piece.element().bytes();
    let size = (lanes * lane_bytes).max(piece.bytes());
    let place = builder.temporary(size.into(), piece.bytes().min(builder.target.stack_alignment).into())?;
    (0..).zip(&vector.pieces).for_each(|(index, part)| builder.store(*part, place.plus(index * piece.bytes())));
    let index = builder.with_number(builder.operations.and, index, (lanes - 1).into());
    let (base, distance) =
        (builder.address_of(place), builder.with_number(builder.operations.mul, index, lane_bytes.into()));
    let lane = builder.binary(builder.operations.add, base, distance);
    Ok([place, MemoryRef::new(lane, lane_bytes.min(builder.target.stack_alignment).into())])
}

pub(super) fn extract_from_pieces(builder: &mut Builder, vector: &Vector, index: ir::Value) -> Result<Id> {
    let (piece, index) = (piece_of(builder, vector), vector::lane_index(builder, index)?);
    let Some(index) = builder.known(index) else {
        let [_, lane] = spill(builder, vector, index)?;
        return Ok(builder.load(piece.element(), lane));
    };
    let (index, length) = ((index % u64::from(vector.lanes)) as u32, u32::from(piece.lanes));
    Ok(lanes::get_lane(builder, vector.pieces[(index / length) as usize], index % length))
}

pub(super) fn insert_into_pieces(builder: &mut Builder, operands: &[ir::Value]) -> Result<Option<Vector>> {
    let Some(mut vector) = as_pieces(builder, operands[0])?.filter(|_| !is_in_lanes(builder, operands[0])) else {
        return Ok(None);
    };
    let (piece, scalar, index) =
        (piece_of(builder, &vector), value::scalar(builder, operands[1])?, vector::lane_index(builder, operands[2])?);
    let (lanes, length) = (u64::from(vector.lanes), u32::from(piece.lanes));
    if let Some(index) = builder.known(index).map(|index| (index % lanes) as u32) {
        let part = &mut vector.pieces[(index / length) as usize];
        *part = match builder.input.is_undefined(operands[0]) {
            true => lanes::piece_with(builder, piece, scalar, index % length),
            false => lanes::set_lane(builder, *part, scalar, index % length),
        };
    } else {
        let [place, lane] = spill(builder, &vector, index)?;
        builder.store(scalar, lane);
        for (index, part) in (0..).zip(&mut vector.pieces) {
            *part = builder.load(piece, place.plus(index * piece.bytes()));
        }
    }
    Ok(Some(vector))
}
