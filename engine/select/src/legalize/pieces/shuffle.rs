//! Shuffles: finds where each lane of the result comes from, also through earlier shuffles and moves of single lanes.
//!
//! A chain of shuffles is priced both as it is written and as one shuffle of its first sources, and the cheaper is
//! built. Two reversals in a row, for example, come to nothing.

use super::permute::{self, LaneSource};
use super::{Vector, regroup, vector_from};
use crate::builder::Builder;
use crate::error::Result;
use crate::input::Input;
use crate::legalize::value;
use rulec_dsl::Type;
use rulec_ir as ir;

/// How many shuffles and inserts deep a lane is followed.
const LONGEST_CHAIN: u32 = 32;

/// A vector of the IR and one of its lanes. `None` is poison.
pub(super) type Lane = Option<(ir::Value, u32)>;

/// Where an instruction takes a lane of its result from, if it only moves it.
fn moved_lane(input: &Input, data: &ir::InstructionData, lane: u32) -> Option<Lane> {
    let literal = |value: ir::Value| u32::try_from(input.literal(value)?).ok();
    let length = |vector| input.pools.member_count(input.type_of(vector)).map(|length| length as u32);
    let (vector, lane) = match (data.kind, &data.operands[..]) {
        (ir::Kind::ShuffleVector(mask), &[first, second]) => match (input.pools[mask][lane as usize], length(first)?) {
            (index, length) if index < length => (first, index),
            (index, length) => (second, index - length),
        },
        (ir::Kind::InsertElement, &[vector, _, index]) if literal(index)? != lane => (vector, lane),
        (ir::Kind::InsertElement, &[_, scalar, _]) => match &input.function[scalar.as_instruction()?] {
            source if source.kind == ir::Kind::ExtractElement => (source.operands[0], literal(source.operands[1])?),
            _ => return None,
        },
        _ => return None,
    };
    Some((lane < length(vector)? && !input.is_undefined(vector)).then_some((vector, lane)))
}

pub(super) fn moved_lanes(input: &Input, data: &ir::InstructionData) -> Option<Vec<Lane>> {
    (0..input.pools.member_count(data.ty)? as u32).map(|lane| moved_lane(input, data, lane)).collect()
}

/// Follows a lane back through the instructions that have no other user.
fn first_place(input: &Input, mut lane: Lane) -> Lane {
    for _ in 0..LONGEST_CHAIN {
        let (vector, index) = lane?;
        let sole = vector.as_instruction().filter(|instruction| input.uses[*instruction] == 1);
        let Some(earlier) = sole.and_then(|instruction| moved_lane(input, &input.function[instruction], index)) else {
            break;
        };
        lane = earlier;
    }
    lane
}

/// The scalar that an insert puts in every one of some lanes.
fn inserted_scalar(input: &Input, lanes: &[Lane]) -> Option<ir::Value> {
    let (vector, lane) = *lanes.iter().flatten().next()?;
    let insert = &input.function[vector.as_instruction()?];
    let is_uniform =
        insert.kind == ir::Kind::InsertElement && lanes.iter().flatten().all(|each| *each == (vector, lane));
    (is_uniform && input.literal(insert.operands[2])? == u64::from(lane)).then(|| insert.operands[1])
}

/// The type of the result's pieces, and the source of each of their lanes, if any vector is in pieces.
fn lane_sources(builder: &mut Builder, lanes: &[Lane]) -> Result<Option<(Type, Vec<LaneSource>)>> {
    let mut values = Vec::new();
    for (value, _) in lanes.iter().flatten() {
        if !values.contains(value) {
            values.push(*value);
        }
    }
    let held = values.iter().filter_map(|value| builder.values.pieces(*value));
    let Some(from) = held.map(|pieces| builder.graph.ty(pieces[0])).max() else { return Ok(None) };
    let Some(piece) = builder.input.piece_type(from.element(), lanes.len() as u32) else { return Ok(None) };
    let vectors = values.iter().map(|value| regroup::pieces_as(builder, *value, from)).collect::<Result<Vec<_>>>()?;
    let length = u32::from(from.lanes);
    let source = |origin: &Lane| {
        let (value, lane) = (*origin)?;
        let vector = &vectors[values.iter().position(|known| *known == value)?];
        Some((vector.pieces[(lane / length) as usize], lane % length))
    };
    let mut sources: Vec<LaneSource> = lanes.iter().map(source).collect();
    sources.resize(sources.len().next_multiple_of(piece.lanes.into()), None);
    Ok(Some((piece, sources)))
}

fn shuffle_cost(builder: &Builder, (piece, sources): &(Type, Vec<LaneSource>)) -> u32 {
    sources.chunks(piece.lanes.into()).map(|sources| permute::permute_cost(builder, *piece, sources)).sum()
}

/// A shuffle, or an insert of a lane of another vector. Vectors that are still scalars are shuffled as scalars.
pub(super) fn shuffle_pieces(
    builder: &mut Builder,
    data: &ir::InstructionData,
    lanes: u32,
    usual: Type,
) -> Result<Option<Vector>> {
    let input = builder.input;
    let Some(direct) = moved_lanes(input, data) else { return Ok(None) };
    if let Some(scalar) = inserted_scalar(input, &direct) {
        let scalar = value::scalar(builder, scalar)?;
        return Ok(Some(vector_from(builder, usual, &vec![scalar; lanes as usize])));
    }
    let merged: Vec<Lane> = direct.iter().map(|lane| first_place(input, *lane)).collect();
    let Some(mut chosen) = lane_sources(builder, &direct)? else { return Ok(None) };
    if merged != direct
        && let Some(whole) = lane_sources(builder, &merged)?
    {
        let skipped = direct.iter().zip(&merged).filter(|(near, far)| near != far);
        let mut skipped: Vec<_> =
            skipped.filter_map(|(near, _)| near.and_then(|near| near.0.as_instruction())).collect();
        skipped.sort_unstable();
        skipped.dedup();
        let mut saved = 0;
        for earlier in skipped {
            saved += chain_cost(builder, earlier)?;
        }
        if shuffle_cost(builder, &whole) <= shuffle_cost(builder, &chosen) + saved {
            chosen = whole;
        }
    }
    let (piece, sources) = chosen;
    let pieces = sources.chunks(piece.lanes.into()).map(|sources| permute::permute(builder, piece, sources)).collect();
    Ok(Some(Vector { lanes, pieces }))
}

/// What an earlier shuffle or insert costs, with those before it. They die if a later one takes their place.
fn chain_cost(builder: &mut Builder, instruction: ir::Instruction) -> Result<u32> {
    let input = builder.input;
    let Some(lanes) = moved_lanes(input, &input.function[instruction]) else { return Ok(0) };
    let lanes: Vec<Lane> = lanes.into_iter().map(|lane| first_place(input, lane)).collect();
    Ok(lane_sources(builder, &lanes)?.map_or(0, |sources| shuffle_cost(builder, &sources)))
}
