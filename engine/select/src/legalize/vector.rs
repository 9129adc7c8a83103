//! The instructions that move values between the lanes of vectors, one lane at a time.

use super::bits::Extension;
use super::{Result, Scalars, Translator};
use rulec_ir::{self as ir, IntPredicate};
use rulec_rewrite::Id;
use smallvec::smallvec;

impl Translator<'_, '_> {
    /// An index that is too large gives poison, so its upper bits do not matter.
    pub(super) fn lane_index(&mut self, index: ir::Value) -> Result<Id> {
        let index = self.scalar(index)?;
        Ok(self.resize(index, self.vocabulary.word, Extension::Zero))
    }

    pub(super) fn extract_lane(&mut self, vector: ir::Value, index: ir::Value) -> Result<Scalars> {
        let (lanes, index) = (self.value(vector)?, self.lane_index(index)?);
        if let Some(known) = self.known(index) {
            return Ok(smallvec![lanes.get(known as usize).copied().unwrap_or(lanes[0])]);
        }
        let choose = |chosen, (number, &lane)| {
            let found = self.compare_with_number(IntPredicate::Eq, index, number);
            self.select(found, lane, chosen)
        };
        Ok(smallvec![(1..).zip(&lanes[1..]).fold(lanes[0], choose)])
    }

    pub(super) fn insert_lane(&mut self, vector: ir::Value, element: ir::Value, index: ir::Value) -> Result<Scalars> {
        let (mut lanes, element, index) = (self.value(vector)?, self.scalar(element)?, self.lane_index(index)?);
        if let Some(known) = self.known(index) {
            lanes.get_mut(known as usize).into_iter().for_each(|lane| *lane = element);
            return Ok(lanes);
        }
        for (number, lane) in (0..).zip(&mut lanes) {
            let found = self.compare_with_number(IntPredicate::Eq, index, number);
            *lane = self.select(found, element, *lane);
        }
        Ok(lanes)
    }

    pub(super) fn shuffle(&mut self, ty: ir::Type, operands: &[ir::Value], mask: &[u32]) -> Result<Scalars> {
        let ty = self.lane_type(ty)?;
        let mut lanes = self.value(operands[0])?;
        lanes.extend(self.value(operands[1])?);
        Ok(mask.iter().map(|&index| lanes.get(index as usize).copied().unwrap_or_else(|| self.zero(ty))).collect())
    }
}
