//! Coalescing: values that would need a move between them become one bundle, if they are never live together. The
//! moves that would run most often are considered first.

use super::ranges::{PieceId, Ranges};
use crate::code::Code;
use crate::instruction::Virtual;
use cranelift_entity::EntityRef;

/// The fewest pieces that a merged list has room for.
const ROOM: usize = 16;

pub struct Bundles<'a> {
    ranges: &'a Ranges,
    /// For each value, one that is nearer to the leader of its bundle, or itself.
    leaders: Vec<Virtual>,
    /// For the leader of several values, which of the lists has all their pieces, in the order of their points.
    merged: Vec<Option<u32>>,
    lists: Vec<Vec<PieceId>>,
}

impl<'a> Bundles<'a> {
    pub fn new(code: &Code, ranges: &'a Ranges) -> Bundles<'a> {
        let mut affinities = Vec::new();
        for block in code.blocks.values() {
            affinities.extend(code.passed(block).map(|(argument, parameter)| (block.frequency, argument, parameter)));
        }
        for piece in ranges.pieces.values() {
            if let Some(input) = piece.tied.map(|input| ranges.pieces[input].value) {
                affinities.push((code.blocks[piece.block].frequency, input, piece.value));
            }
        }
        affinities.sort_by(|first, second| second.0.total_cmp(&first.0));
        let mut bundles = Bundles {
            ranges,
            leaders: code.banks.keys().collect(),
            merged: vec![None; code.banks.len()],
            lists: Vec::new(),
        };
        for (_, first, second) in affinities {
            if code.banks[first] == code.banks[second] {
                bundles.merge(bundles.leader(first), bundles.leader(second));
            }
        }
        for value in code.banks.keys() {
            bundles.leaders[value.index()] = bundles.leader(value);
        }
        bundles
    }

    /// The smaller bundle always joins the larger, so the way is short.
    pub fn leader(&self, mut value: Virtual) -> Virtual {
        while self.leaders[value.index()] != value {
            value = self.leaders[value.index()];
        }
        value
    }

    /// The pieces of the bundle that a value leads, in the order of their points. None, if it leads none.
    #[inline]
    pub fn pieces(&self, leader: Virtual) -> &[PieceId] {
        match self.merged[leader.index()] {
            Some(list) => &self.lists[list as usize],
            None if self.leaders[leader.index()] == leader => self.ranges.of(leader),
            None => &[],
        }
    }

    fn merge(&mut self, first: Virtual, second: Virtual) {
        let is_smaller = self.pieces(first).len() < self.pieces(second).len();
        let (small, large) = if is_smaller { (first, second) } else { (second, first) };
        let all = &self.ranges.pieces;
        let place =
            |among: &[PieceId], piece: PieceId| among.partition_point(|&other| all[other].end <= all[piece].start);
        let others = self.pieces(large);
        let collides =
            |&piece: &PieceId| others.get(place(others, piece)).is_some_and(|&next| all[next].start < all[piece].end);
        if small == large || self.pieces(small).iter().any(collides) {
            return;
        }
        let list = *self.merged[large.index()].get_or_insert_with(|| {
            // A bundle of two mostly grows further.
            let own = self.ranges.of(large);
            self.lists.push_mut(Vec::with_capacity(ROOM.max(2 * own.len()))).extend_from_slice(own);
            self.lists.len() as u32 - 1
        }) as usize;
        let mut merged = std::mem::take(&mut self.lists[list]);
        // They are merged from the end, so only the pieces after the first new one move.
        let (added, mut unmoved) = (self.pieces(small), merged.len());
        merged.extend_from_slice(added);
        for (position, &piece) in added.iter().enumerate().rev() {
            let end = unmoved;
            if end > 0 && all[merged[end - 1]].start > all[piece].start {
                unmoved = place(&merged[..end], piece);
                merged.copy_within(unmoved..end, unmoved + position + 1);
            }
            merged[unmoved + position] = piece;
        }
        self.lists[list] = merged;
        if let Some(absorbed) = self.merged[small.index()].take() {
            self.lists[absorbed as usize] = Vec::new();
        }
        self.leaders[small.index()] = large;
    }
}
