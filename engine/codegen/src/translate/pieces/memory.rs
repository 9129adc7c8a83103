//! Loads and stores of vectors, and lanes whose index is known only at run time, which go through the stack.

use super::super::memory::Place;
use super::super::{Result, Translator};
use super::Vector;
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;

impl Translator<'_, '_> {
    /// How to cover the first bytes of a piece with lanes: the offset of each, and the view of the piece that has it.
    fn partial_lanes(&self, piece: Type, bytes: u32) -> Option<Vec<(u32, Type)>> {
        let view = |(at, ty): (u32, Type)| {
            let view = Type { lanes: (piece.total_bits() / ty.bits) as u16, ..ty };
            (view.lanes > 1 && self.vocabulary.is_legal(view)).then_some((at, view))
        };
        self.chunks(bytes, self.vocabulary.word, false).into_iter().map(view).collect()
    }

    /// The whole pieces of a vector, and the lanes that cover the rest of it.
    fn accesses(&self, lanes: u32, piece: Type) -> Option<(u32, Vec<(u32, Type)>)> {
        let length = u32::from(piece.lanes);
        Some((lanes / length, self.partial_lanes(piece, lanes % length * piece.element().bytes())?))
    }

    pub(super) fn load_vector(&mut self, lanes: u32, piece: Type, place: Place) -> Option<Vector> {
        let (whole, rest) = self.accesses(lanes, piece)?;
        let pieces = (0..whole).map(|index| self.load(piece, place.plus(index * piece.bytes()))).collect();
        let (mut vector, mut last) = (Vector { lanes, pieces }, None);
        for (at, view) in rest {
            let lane = self.load(view.element(), place.plus(whole * piece.bytes() + at));
            last = Some(match last {
                None => self.splat(view, lane),
                Some(so_far) => {
                    let so_far = self.reinterpret(so_far, view);
                    self.set_lane(so_far, lane, at * 8 / view.bits)
                }
            });
        }
        vector.pieces.extend(last.map(|last| self.reinterpret(last, piece)));
        Some(vector)
    }

    pub(super) fn store_vector(&mut self, vector: &Vector, place: Place) -> Option<()> {
        let piece = self.piece_of(vector);
        let (whole, rest) = self.accesses(vector.lanes, piece)?;
        (0..whole).for_each(|index| self.store(vector.pieces[index as usize], place.plus(index * piece.bytes())));
        for (at, view) in rest {
            let last = self.reinterpret(vector.pieces[whole as usize], view);
            let lane = self.get_lane(last, at * 8 / view.bits);
            self.store(lane, place.plus(whole * piece.bytes() + at));
        }
        Some(())
    }

    /// Puts a vector on the stack, and gives its place and that of one lane. An index past the end stays inside.
    fn spill(&mut self, vector: &Vector, index: Id) -> Result<[Place; 2]> {
        let (piece, lanes) = (self.piece_of(vector), vector.lanes.next_power_of_two());
        let lane_bytes = piece.element().bytes();
        let size = (lanes * lane_bytes).max(piece.bytes());
        let place = self.temporary(size.into(), piece.bytes().min(self.target.stack_alignment).into())?;
        (0..).zip(&vector.pieces).for_each(|(index, part)| self.store(*part, place.plus(index * piece.bytes())));
        let index = self.with_number(self.operations.and, index, (lanes - 1).into());
        let (base, distance) =
            (self.address_of(place), self.with_number(self.operations.mul, index, lane_bytes.into()));
        let lane = self.binary(self.operations.add, base, distance);
        Ok([place, Place::new(lane, lane_bytes.min(self.target.stack_alignment).into())])
    }

    pub(super) fn extract_from_pieces(&mut self, vector: &Vector, index: ir::Value) -> Result<Id> {
        let (piece, index) = (self.piece_of(vector), self.lane_index(index)?);
        let Some(index) = self.known(index) else {
            let [_, lane] = self.spill(vector, index)?;
            return Ok(self.load(piece.element(), lane));
        };
        let (index, length) = ((index % u64::from(vector.lanes)) as u32, u32::from(piece.lanes));
        Ok(self.get_lane(vector.pieces[(index / length) as usize], index % length))
    }

    /// A vector that is still being gathered from scalars stays so, until a user needs its pieces.
    pub(super) fn insert_into_pieces(&mut self, operands: &[ir::Value]) -> Result<Option<Vector>> {
        let Some(mut vector) = self.values.pieces(operands[0]).map_or(Ok(None), |_| self.vector(operands[0]))? else {
            return Ok(None);
        };
        let (piece, scalar, index) = (self.piece_of(&vector), self.scalar(operands[1])?, self.lane_index(operands[2])?);
        if let Some(index) = self.known(index) {
            let (index, length) = ((index % u64::from(vector.lanes)) as u32, u32::from(piece.lanes));
            let part = &mut vector.pieces[(index / length) as usize];
            *part = self.set_lane(*part, scalar, index % length);
        } else {
            let [place, lane] = self.spill(&vector, index)?;
            self.store(scalar, lane);
            (0..)
                .zip(&mut vector.pieces)
                .for_each(|(index, part)| *part = self.load(piece, place.plus(index * piece.bytes())));
        }
        Ok(Some(vector))
    }
}
