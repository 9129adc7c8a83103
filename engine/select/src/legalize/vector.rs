//! The instructions that move values between the lanes of vectors, one lane at a time.

use super::value;
use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use rulec_ir::{self as ir, IntPredicate};
use rulec_rewrite::Id;
use smallvec::smallvec;

/// An index that is too large gives poison, so its upper bits do not matter.
pub(super) fn lane_index(builder: &mut Builder, index: ir::Value) -> Result<Id> {
    let index = value::scalar(builder, index)?;
    Ok(builder.resize(index, builder.vocabulary.word, Extension::Zero))
}

pub(super) fn extract_lane(builder: &mut Builder, vector: ir::Value, index: ir::Value) -> Result<Scalars> {
    let (lanes, index) = (value::scalars(builder, vector)?, lane_index(builder, index)?);
    if let Some(known) = builder.known(index) {
        return Ok(smallvec![lanes.get(known as usize).copied().unwrap_or(lanes[0])]);
    }
    let choose = |chosen, (number, &lane)| {
        let found = builder.compare_with_number(IntPredicate::Eq, index, number);
        builder.select(found, lane, chosen)
    };
    Ok(smallvec![(1..).zip(&lanes[1..]).fold(lanes[0], choose)])
}

pub(super) fn insert_lane(
    builder: &mut Builder,
    vector: ir::Value,
    element: ir::Value,
    index: ir::Value,
) -> Result<Scalars> {
    let (mut lanes, element, index) =
        (value::scalars(builder, vector)?, value::scalar(builder, element)?, lane_index(builder, index)?);
    if let Some(known) = builder.known(index) {
        if let Some(lane) = lanes.get_mut(known as usize) {
            *lane = element;
        }
        return Ok(lanes);
    }
    for (number, lane) in (0..).zip(&mut lanes) {
        let found = builder.compare_with_number(IntPredicate::Eq, index, number);
        *lane = builder.select(found, element, *lane);
    }
    Ok(lanes)
}

pub(super) fn shuffle_lanes(
    builder: &mut Builder,
    ty: ir::Type,
    operands: &[ir::Value],
    mask: &[u32],
) -> Result<Scalars> {
    let ty = builder.input.lane_type(ty)?;
    let mut lanes = value::scalars(builder, operands[0])?;
    lanes.extend(value::scalars(builder, operands[1])?);
    Ok(mask.iter().map(|&index| lanes.get(index as usize).copied().unwrap_or_else(|| builder.zero(ty))).collect())
}
