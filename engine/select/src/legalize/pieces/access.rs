//! Loads and stores of vectors, and lanes whose index is known only at run time, which go through the stack.

use super::super::memory::Place;
use super::super::{Result, Scalars, Translator};
use super::{Vector, doubled, halved};
use rulec_dsl::Type;
use rulec_ir as ir;
use rulec_rewrite::Id;

/// An access to the start of a piece that is only partly used.
#[derive(Clone, Copy)]
enum Part {
    LowerHalf,
    /// The offset of a lane, and the view of the piece that has such lanes.
    Lane(u32, Type),
}

impl Translator<'_, '_> {
    /// The accesses that cover the first bytes of a piece.
    fn parts_of(&self, piece: Type, bytes: u32) -> Option<Vec<Part>> {
        let half = (self.is_piece(halved(piece)) && 2 * bytes >= piece.bytes()).then_some(Part::LowerHalf);
        let start = half.map_or(0, |_| piece.bytes() / 2);
        let lane = |(at, ty): (u32, Type)| {
            let view = Type { lanes: (piece.total_bits() / ty.bits) as u16, ..ty };
            self.is_piece(view).then_some(Part::Lane(start + at, view))
        };
        let lanes = self.chunks(bytes - start, self.vocabulary.word, false).into_iter().map(lane);
        half.map(Some).into_iter().chain(lanes).collect()
    }

    /// Whether one operation can load, and so store, two pieces, and a run of single ones does no better.
    fn accesses_two(&mut self, piece: Type, place: Place) -> bool {
        let operands = [self.graph.opaque(self.address), self.graph.number(Type::int(32), 1)];
        !place.volatile
            && !self.is_piece(doubled(piece))
            && !self.takes_steps(piece, place)
            && self.can_compute(self.operations.load, doubled(piece), &operands)
    }

    pub(super) fn load_vector(&mut self, lanes: u32, piece: Type, place: Place) -> Option<Vector> {
        let (bytes, size) = (lanes * piece.element().bytes(), piece.bytes());
        // An aligned piece lies within one page, so it can be read past the end of the vector.
        let reads_past = !place.volatile && place.alignment() >= size.into();
        let whole = if reads_past { bytes.div_ceil(size) } else { bytes / size };
        let parts = self.parts_of(piece, bytes.saturating_sub(whole * size))?;
        let (mut pieces, in_twos) = (Scalars::new(), whole > 1 && self.accesses_two(piece, place));
        while let index = pieces.len() as u32
            && index < whole
        {
            if in_twos && index + 1 < whole {
                let both = self.load(doubled(piece), place.plus(index * size));
                pieces.extend([false, true].map(|upper| self.half(both, upper)));
            } else {
                let place = self.in_run(piece, place.plus(index * size));
                pieces.push(self.load(piece, place));
            }
        }
        let (place, mut last) = (place.plus(whole * size), None);
        for part in parts {
            last = Some(match part {
                Part::LowerHalf => {
                    let half = self.load(halved(piece), place);
                    self.concat(half, None)
                }
                Part::Lane(at, view) => {
                    let so_far = last.map(|so_far| self.reinterpret(so_far, view));
                    let lane = self.load(view.element(), place.plus(at));
                    match so_far {
                        Some(so_far) => self.set_lane(so_far, lane, at * 8 / view.bits),
                        None => self.splat(view, lane),
                    }
                }
            });
        }
        pieces.extend(last.map(|last| self.reinterpret(last, piece)));
        Some(Vector { lanes, pieces })
    }

    pub(super) fn store_vector(&mut self, vector: &Vector, place: Place) -> Option<()> {
        let piece = self.piece_of(vector);
        let (bytes, size) = (vector.lanes * piece.element().bytes(), piece.bytes());
        let (parts, (whole, rest)) =
            (self.parts_of(piece, bytes % size)?, vector.pieces.split_at((bytes / size) as usize));
        let step = if whole.len() > 1 && self.accesses_two(piece, place) { 2 } else { 1 };
        for (index, group) in (0..).step_by(step).zip(whole.chunks(step)) {
            let (value, place) = match *group {
                [lower, upper] => (self.concat(lower, Some(upper)), place.plus(index * size)),
                _ => (group[0], self.in_run(piece, place.plus(index * size))),
            };
            self.store(value, place);
        }
        for part in parts {
            let (at, value) = match part {
                Part::LowerHalf => (0, self.half(rest[0], false)),
                Part::Lane(at, view) => {
                    let last = self.reinterpret(rest[0], view);
                    (at, self.get_lane(last, at * 8 / view.bits))
                }
            };
            self.store(value, place.plus(bytes / size * size + at));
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

    pub(super) fn insert_into_pieces(&mut self, operands: &[ir::Value]) -> Result<Option<Vector>> {
        let Some(mut vector) = self.vector(operands[0])?.filter(|_| !self.is_in_lanes(operands[0])) else {
            return Ok(None);
        };
        let (piece, scalar, index) = (self.piece_of(&vector), self.scalar(operands[1])?, self.lane_index(operands[2])?);
        let (lanes, length) = (u64::from(vector.lanes), u32::from(piece.lanes));
        if let Some(index) = self.known(index).map(|index| (index % lanes) as u32) {
            let part = &mut vector.pieces[(index / length) as usize];
            *part = match self.is_undefined(operands[0]) {
                true => self.piece_with(piece, scalar, index % length),
                false => self.set_lane(*part, scalar, index % length),
            };
        } else {
            let [place, lane] = self.spill(&vector, index)?;
            self.store(scalar, lane);
            for (index, part) in (0..).zip(&mut vector.pieces) {
                *part = self.load(piece, place.plus(index * piece.bytes()));
            }
        }
        Ok(Some(vector))
    }
}
