//! Sets of register units. A unit is the smallest piece of the register file that the description tells apart, and two
//! registers overlap just if they share one.

use rulec_dsl::members;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Units([u64; 4]);

impl Units {
    /// The most units that a target may have.
    pub const CAPACITY: usize = 256;
    pub const NONE: Units = Units([0; 4]);

    pub fn single(unit: u8) -> Units {
        Units(std::array::from_fn(|word| u64::from(word == usize::from(unit / 64)) << (unit % 64)))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline]
    pub fn meets(self, other: Units) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn covers(self, other: Units) -> bool {
        (other - self).is_empty()
    }

    /// A bit for each unit, the lowest first.
    #[inline]
    pub fn words(self) -> [u64; 4] {
        self.0
    }

    #[inline]
    pub fn from_words(words: [u64; 4]) -> Units {
        Units(words)
    }

    /// In ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..4).flat_map(move |word| members(self.0[usize::from(word)]).map(move |bit| 64 * word + bit))
    }

    /// A bit for each of the 64 units from one on.
    #[inline]
    pub(crate) fn window(self, first: u8) -> u64 {
        let word = usize::from(first / 64);
        let next = self.0.get(word + 1).copied().unwrap_or(0);
        ((u128::from(next) << 64 | u128::from(self.0[word])) >> (first % 64)) as u64
    }
}

impl FromIterator<Units> for Units {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Units>>(sets: I) -> Units {
        sets.into_iter().fold(Units::NONE, Units::bitor)
    }
}

impl BitOr for Units {
    type Output = Units;

    #[inline]
    fn bitor(self, other: Units) -> Units {
        let (a, b) = (self.0, other.0);
        Units([a[0] | b[0], a[1] | b[1], a[2] | b[2], a[3] | b[3]])
    }
}

impl BitAnd for Units {
    type Output = Units;

    #[inline]
    fn bitand(self, other: Units) -> Units {
        let (a, b) = (self.0, other.0);
        Units([a[0] & b[0], a[1] & b[1], a[2] & b[2], a[3] & b[3]])
    }
}

impl Sub for Units {
    type Output = Units;

    #[inline]
    fn sub(self, other: Units) -> Units {
        let (a, b) = (self.0, other.0);
        Units([a[0] & !b[0], a[1] & !b[1], a[2] & !b[2], a[3] & !b[3]])
    }
}

impl BitOrAssign for Units {
    #[inline]
    fn bitor_assign(&mut self, other: Units) {
        *self = *self | other;
    }
}

impl SubAssign for Units {
    #[inline]
    fn sub_assign(&mut self, other: Units) {
        *self = *self - other;
    }
}
