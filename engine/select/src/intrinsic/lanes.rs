//! Intrinsics that move the lanes of vectors, combine them, or count them.

use super::super::bits::Extension;
use super::super::{Result, Scalars, Translator};
use super::names::Rearrangement;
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

impl Translator<'_, '_> {
    /// The arguments are vectors, and then perhaps a constant offset.
    pub(super) fn rearrange(&mut self, how: Rearrangement, data: &ir::InstructionData) -> Result<Scalars> {
        let (mut lanes, mut offset) = (Scalars::new(), Some(0));
        for &argument in data.arguments(self.pools) {
            match self.pools.member_count(self.type_of(argument)) {
                Some(_) => lanes.extend(self.value(argument)?),
                None => offset = argument.as_constant().and_then(|it| i32::try_from(self.pools.as_i64(it)?).ok()),
            }
        }
        let types = self.scalar_types(data.ty)?;
        let take = |(lane, ty): (i64, &Type)| {
            let source = how.source(lane, types.len() as i64, lanes.len() as i64, offset?.into());
            lanes.get(usize::try_from(source).ok()?).copied().filter(|&found| self.graph.ty(found) == *ty)
        };
        (0..).zip(&types).map(take).collect::<Option<_>>().map_or_else(|| self.unsupported_intrinsic(data), Ok)
    }

    /// Combines all lanes of all operands from first to last, which is the order that floats demand.
    pub(super) fn reduce(&mut self, opcode: Opcode, operands: &[ir::Value]) -> Result<Scalars> {
        let mut lanes = Scalars::new();
        for &operand in operands {
            lanes.extend(self.value(operand)?);
        }
        Ok(lanes.into_iter().reduce(|so_far, lane| self.binary(opcode, so_far, lane)).into_iter().collect())
    }

    /// The position of the first lane that is not zero, or else the number of lanes.
    pub(super) fn first_lane(&mut self, ty: Type, vector: ir::Value) -> Result<Id> {
        let (lanes, word) = (self.value(vector)?, self.vocabulary.word);
        let mut position = self.graph.number(word, lanes.len() as i64);
        for (index, &lane) in lanes.iter().enumerate().rev() {
            let found = self.compare_with_number(IntPredicate::Ne, lane, 0);
            let index = self.graph.number(word, index as i64);
            position = self.select(found, index, position);
        }
        Ok(self.resize(position, ty, Extension::Zero))
    }

    pub(super) fn lane_positions(&mut self, ty: ir::Type) -> Result<Scalars> {
        Ok((0..).zip(self.scalar_types(ty)?).map(|(position, ty)| self.graph.number(ty, position)).collect())
    }

    /// For each lane of a mask, whether its position counted from `start` is below `end`.
    pub(super) fn active_lanes(&mut self, mask: ir::Type, start: ir::Value, end: ir::Value) -> Result<Scalars> {
        let (start, end, lanes) = (self.scalar(start)?, self.scalar(end)?, self.scalar_types(mask)?.len() as i64);
        let left = self.binary(self.operations.usub_sat, end, start);
        let left = self.resize(left, self.graph.ty(left).max(self.vocabulary.word), Extension::Zero);
        Ok((0..lanes).map(|position| self.compare_with_number(IntPredicate::Ugt, left, position)).collect())
    }
}
