//! Shuffles: finds where each lane of the result comes from, also through earlier shuffles and moves of single lanes.

use super::super::{Result, Translator};
use super::Vector;
use super::permute::Source;
use rulec_dsl::Type;
use rulec_ir as ir;

/// How many shuffles and inserts deep a lane is followed.
const LONGEST_CHAIN: u32 = 32;

/// A vector of the IR and one of its lanes. `None` is poison.
pub(super) type Lane = Option<(ir::Value, u32)>;

impl Translator<'_, '_> {
    /// Where an instruction takes a lane of its result from, if it only moves it.
    fn moved_lane(&self, data: &ir::InstructionData, lane: u32) -> Option<Lane> {
        let literal = |value: ir::Value| u32::try_from(self.literal(value)?).ok();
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

    pub(super) fn moved_lanes(&self, data: &ir::InstructionData) -> Option<Vec<Lane>> {
        (0..self.pools.member_count(data.ty)? as u32).map(|lane| self.moved_lane(data, lane)).collect()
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

    /// The scalar that an insert puts in every one of some lanes.
    fn inserted_scalar(&self, lanes: &[Lane]) -> Option<ir::Value> {
        let (vector, lane) = *lanes.iter().flatten().next()?;
        let insert = &self.function[vector.as_instruction()?];
        let is_uniform =
            insert.kind == ir::Kind::InsertElement && lanes.iter().flatten().all(|each| *each == (vector, lane));
        (is_uniform && self.literal(insert.operands[2])? == u64::from(lane)).then(|| insert.operands[1])
    }

    /// The type of the result's pieces, and the source of each of their lanes, if any vector is in pieces.
    fn sources(&mut self, lanes: &[Lane]) -> Result<Option<(Type, Vec<Source>)>> {
        let mut values = Vec::new();
        lanes.iter().flatten().for_each(|(value, _)| values.extend((!values.contains(value)).then_some(*value)));
        let held = values.iter().filter_map(|value| self.values.pieces(*value));
        let Some(from) = held.map(|pieces| self.graph.ty(pieces[0])).max() else { return Ok(None) };
        let Some(piece) = self.piece_type(from.element(), lanes.len() as u32) else { return Ok(None) };
        let vectors = values.iter().map(|value| self.pieces_as(*value, from)).collect::<Result<Vec<_>>>()?;
        let length = u32::from(from.lanes);
        let source = |origin: &Lane| {
            let (value, lane) = (*origin)?;
            let vector = &vectors[values.iter().position(|known| *known == value)?];
            Some((vector.pieces[(lane / length) as usize], lane % length))
        };
        let mut sources: Vec<Source> = lanes.iter().map(source).collect();
        sources.resize(sources.len().next_multiple_of(piece.lanes.into()), None);
        Ok(Some((piece, sources)))
    }

    fn shuffle_cost(&self, (piece, sources): &(Type, Vec<Source>)) -> u32 {
        sources.chunks(piece.lanes.into()).map(|sources| self.permute_cost(*piece, sources)).sum()
    }

    /// A shuffle, or an insert of a lane of another vector. Vectors that are still scalars are shuffled as scalars.
    pub(super) fn shuffle_pieces(
        &mut self,
        data: &ir::InstructionData,
        lanes: u32,
        usual: Type,
    ) -> Result<Option<Vector>> {
        let Some(direct) = self.moved_lanes(data) else { return Ok(None) };
        if let Some(scalar) = self.inserted_scalar(&direct) {
            let scalar = self.scalar(scalar)?;
            return Ok(Some(self.vector_from(usual, &vec![scalar; lanes as usize])));
        }
        let merged: Vec<Lane> = direct.iter().map(|lane| self.first_place(*lane)).collect();
        let Some(mut chosen) = self.sources(&direct)? else { return Ok(None) };
        if merged != direct
            && let Some(whole) = self.sources(&merged)?
        {
            let skipped = direct.iter().zip(&merged).filter(|(near, far)| near != far);
            let mut skipped: Vec<_> =
                skipped.filter_map(|(near, _)| near.and_then(|near| near.0.as_instruction())).collect();
            skipped.sort_unstable();
            skipped.dedup();
            let mut saved = 0;
            for earlier in skipped {
                saved += self.chain_cost(earlier)?;
            }
            if self.shuffle_cost(&whole) <= self.shuffle_cost(&chosen) + saved {
                chosen = whole;
            }
        }
        let (piece, sources) = chosen;
        let pieces = sources.chunks(piece.lanes.into()).map(|sources| self.permute(piece, sources)).collect();
        Ok(Some(Vector { lanes, pieces }))
    }

    /// What an earlier shuffle or insert costs, with those before it. They die if a later one takes their place.
    fn chain_cost(&mut self, instruction: ir::Instruction) -> Result<u32> {
        let Some(lanes) = self.moved_lanes(&self.function[instruction]) else { return Ok(0) };
        let lanes: Vec<Lane> = lanes.into_iter().map(|lane| self.first_place(lane)).collect();
        Ok(self.sources(&lanes)?.map_or(0, |sources| self.shuffle_cost(&sources)))
    }
}
