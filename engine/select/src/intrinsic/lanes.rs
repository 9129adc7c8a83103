//! Intrinsics that move the lanes of vectors, combine them, or count them.

use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use crate::legalize::value;
use crate::vocabulary::Rearrangement;
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, IntPredicate};
use rulec_rewrite::Id;

impl Rearrangement {
    /// Where a lane of the result lies among all `total` lanes of the arguments. The result has `length` lanes.
    fn source(self, lane: i64, length: i64, total: i64, offset: i64) -> i64 {
        match self {
            Self::Reverse => length - 1 - lane,
            Self::Splice if offset < 0 => length + offset + lane,
            Self::Extract | Self::Splice => offset + lane,
            Self::SpliceRight => length - offset + lane,
            Self::Insert if (0..total - length).contains(&(lane - offset)) => length + lane - offset,
            Self::Insert => lane,
            Self::Interleave(ways) => lane % i64::from(ways) * length / i64::from(ways) + lane / i64::from(ways),
            Self::Deinterleave(ways) => lane * i64::from(ways) % length + lane * i64::from(ways) / length,
        }
    }
}

/// The arguments are vectors, and then perhaps a constant offset.
pub(super) fn rearrange(builder: &mut Builder, how: Rearrangement, data: &ir::InstructionData) -> Result<Scalars> {
    let input = builder.input;
    let (mut lanes, mut offset) = (Scalars::new(), Some(0));
    for &argument in data.arguments(input.pools) {
        match input.pools.member_count(input.type_of(argument)) {
            Some(_) => lanes.extend(value::scalars(builder, argument)?),
            None => offset = argument.as_constant().and_then(|it| i32::try_from(input.pools.as_i64(it)?).ok()),
        }
    }
    let types = input.scalar_types(data.ty)?;
    let take = |(lane, ty): (i64, &Type)| {
        let source = how.source(lane, types.len() as i64, lanes.len() as i64, offset?.into());
        lanes.get(usize::try_from(source).ok()?).copied().filter(|&found| builder.graph.ty(found) == *ty)
    };
    (0..).zip(&types).map(take).collect::<Option<_>>().map_or_else(|| input.unsupported_intrinsic(data), Ok)
}

/// Combines all lanes of all operands from first to last, which is the order that floats demand.
pub(super) fn reduce(builder: &mut Builder, opcode: Opcode, operands: &[ir::Value]) -> Result<Scalars> {
    let mut lanes = Scalars::new();
    for &operand in operands {
        lanes.extend(value::scalars(builder, operand)?);
    }
    Ok(lanes.into_iter().reduce(|so_far, lane| builder.binary(opcode, so_far, lane)).into_iter().collect())
}

/// The position of the first lane that is not zero, or else the number of lanes.
pub(super) fn first_lane(builder: &mut Builder, ty: Type, vector: ir::Value) -> Result<Id> {
    let (lanes, word) = (value::scalars(builder, vector)?, builder.vocabulary.word);
    let mut position = builder.graph.number(word, lanes.len() as i64);
    for (index, &lane) in lanes.iter().enumerate().rev() {
        let found = builder.compare_with_number(IntPredicate::Ne, lane, 0);
        let index = builder.graph.number(word, index as i64);
        position = builder.select(found, index, position);
    }
    Ok(builder.resize(position, ty, Extension::Zero))
}

pub(super) fn lane_positions(builder: &mut Builder, ty: ir::Type) -> Result<Scalars> {
    Ok((0..).zip(builder.input.scalar_types(ty)?).map(|(position, ty)| builder.graph.number(ty, position)).collect())
}

/// For each lane of a mask, whether its position counted from `start` is below `end`.
pub(super) fn active_lanes(builder: &mut Builder, mask: ir::Type, start: ir::Value, end: ir::Value) -> Result<Scalars> {
    let (start, end, lanes) =
        (value::scalar(builder, start)?, value::scalar(builder, end)?, builder.input.scalar_types(mask)?.len() as i64);
    let left = builder.binary(builder.operations.usub_sat, end, start);
    let left = builder.resize(left, builder.graph.ty(left).max(builder.vocabulary.word), Extension::Zero);
    Ok((0..lanes).map(|position| builder.compare_with_number(IntPredicate::Ugt, left, position)).collect())
}
