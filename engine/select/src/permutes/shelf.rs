//! Some permutes of the catalogue, indexed so that those which may reach a goal are found without a look at the others.

use super::catalogue::{LONGEST, Permute};
use super::plan::Goal;
use rulec_dsl::members;
use smallvec::SmallVec;

pub struct Shelf {
    groups: Vec<Group>,
    /// Places in an input are compared in these bits.
    mask: u8,
}

/// Up to 64 permutes of one length and cost, so that a word is a set of them.
struct Group {
    length: u8,
    cost: u32,
    /// Their positions in the catalogue.
    indexes: Vec<usize>,
    /// For each byte of the result and each place in an input, those that take it from there.
    taking: [[u64; LONGEST]; LONGEST],
}

impl Shelf {
    /// The permutes come with their positions, the cheapest first. Places that are a `period` apart count as one.
    pub fn new<'a>(permutes: impl Iterator<Item = (usize, &'a Permute)>, period: u8) -> Shelf {
        let (mut groups, mask) = (Vec::<Group>::new(), period - 1);
        for (index, permute) in permutes {
            let (length, cost) = (permute.bytes.len() as u8, permute.cost);
            let has_room = |own: &Group| (own.length, own.cost) == (length, cost) && own.indexes.len() < 64;
            let position = groups.iter().position(has_room).unwrap_or_else(|| {
                groups.push(Group { length, cost, indexes: Vec::new(), taking: Default::default() });
                groups.len() - 1
            });
            let group = &mut groups[position];
            for (taking, byte) in group.taking.iter_mut().zip(&permute.bytes) {
                taking[usize::from(byte & mask)] |= 1 << group.indexes.len();
            }
            group.indexes.push(index);
        }
        Shelf { groups, mask }
    }

    /// The permutes that may be the last step to a goal, in the order of the catalogue. If one leaves nothing to spend on
    /// its inputs, every byte must lie where it looks for that.
    pub fn candidates(&self, goal: Goal, limit: u32) -> SmallVec<[usize; 8]> {
        let mut found = SmallVec::new();
        for group in self.groups.iter().filter(|group| group.length == goal.length && group.cost <= limit) {
            let mut set = u64::MAX >> (64 - group.indexes.len());
            if group.cost == limit {
                let taking =
                    |(position, byte): (u8, u8)| group.taking[usize::from(position)][usize::from(byte & self.mask)];
                set = goal.wanted().map(taking).fold(set, |all, own| all & own);
            }
            members(set).for_each(|member| found.push(group.indexes[usize::from(member)]));
        }
        found
    }
}
