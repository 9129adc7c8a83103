//! Shuffles: finds where each lane of the result comes from, also through earlier shuffles and moves of single lanes.

use super::super::{Result, Translator};
use super::Vector;
use super::permute::Source;
use rulec_ir as ir;

/// How many shuffles and inserts deep a lane is followed.
const LONGEST_CHAIN: u32 = 32;

/// A vector of the IR and one of its lanes. `None` is poison.
type Lane = Option<(ir::Value, u32)>;

impl Translator<'_, '_> {
    /// Where an instruction takes a lane of its result from, if it only moves it.
    fn moved_lane(&self, data: &ir::InstructionData, lane: u32) -> Option<Lane> {
        let literal = |value: ir::Value| u32::try_from(self.pools.as_u64(value.as_constant()?)?).ok();
        let length = |vector| self.pools.member_count(self.type_of(vector)).map(|length| length as u32);
        let (vector, lane) = match (data.kind, &data.operands[..]) {
            (ir::Kind::ShuffleVector(mask), &[first, second]) => {
                match (self.pools[mask][lane as usize], length(first)?) {
                    (index, length) if index < length => (first, index),
                    (index, length) => (second, index - length),
                }
            }
            (ir::Kind::InsertElement, &[vector, _, index]) if literal(index)? != lane => (vector, lane),
            (ir::Kind::InsertElement, &[_, scalar, _]) => match &self.function[scalar.as_instruction()?] {
                source if source.kind == ir::Kind::ExtractElement => (source.operands[0], literal(source.operands[1])?),
                _ => return None,
            },
            _ => return None,
        };
        Some((lane < length(vector)? && !self.is_undefined(vector)).then_some((vector, lane)))
    }

    /// Follows a lane back through the instructions that have no other user.
    fn first_place(&self, mut lane: Lane) -> Lane {
        for _ in 0..LONGEST_CHAIN {
            let (vector, index) = lane?;
            let sole = vector.as_instruction().filter(|instruction| self.uses[*instruction] == 1);
            let Some(earlier) = sole.and_then(|instruction| self.moved_lane(&self.function[instruction], index)) else {
                break;
            };
            lane = earlier;
        }
        lane
    }

    /// A shuffle, or an insert of a lane of another vector. Vectors that are still scalars are shuffled as scalars.
    pub(super) fn shuffle_pieces(&mut self, data: &ir::InstructionData, lanes: u32) -> Result<Option<Vector>> {
        let Some(direct) = (0..lanes).map(|lane| self.moved_lane(data, lane)).collect::<Option<Vec<Lane>>>() else {
            return Ok(None);
        };
        let merged: Vec<Lane> = direct.iter().map(|lane| self.first_place(*lane)).collect();
        let vectors_of = |lanes: &[Lane]| {
            let mut vectors = Vec::new();
            lanes
                .iter()
                .flatten()
                .for_each(|(vector, _)| vectors.extend((!vectors.contains(vector)).then_some(*vector)));
            let first = vectors.iter().find_map(|vector| self.values.pieces(*vector))?;
            let alike =
                vectors.len() <= 2 && vectors.iter().all(|vector| self.type_of(*vector) == self.type_of(vectors[0]));
            alike.then(|| (vectors, self.graph.ty(first[0])))
        };
        let chosen = [merged, direct].into_iter().find_map(|lanes| vectors_of(&lanes).map(|found| (lanes, found)));
        let Some((origins, (values, from))) = chosen else { return Ok(None) };
        let Some(piece) = self.piece_type(from.element(), lanes) else { return Ok(None) };
        let vectors = values.iter().map(|value| self.pieces_as(*value, from)).collect::<Result<Vec<_>>>()?;
        let length = u32::from(from.lanes);
        let source = |origin: &Lane| {
            let (value, lane) = (*origin)?;
            Some((
                vectors[values.iter().position(|known| *known == value)?].pieces[(lane / length) as usize],
                lane % length,
            ))
        };
        let mut sources: Vec<Source> = origins.iter().map(source).collect();
        sources.resize(sources.len().next_multiple_of(piece.lanes.into()), None);
        let pieces = sources.chunks(piece.lanes.into()).map(|sources| self.permute(piece, sources)).collect();
        Ok(Some(Vector { lanes, pieces }))
    }
}
