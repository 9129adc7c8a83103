//! A set of units for each point of a function.

use rulec_target::{RegisterFile, Units};
use std::ops::Range;

/// Most targets fill only the first word of a set, so each word that is used has a row of its own.
pub struct PointUnits {
    points: usize,
    rows: usize,
    words: Vec<u64>,
}

impl PointUnits {
    pub fn new(file: &RegisterFile, points: usize) -> PointUnits {
        let rows = file.unit_count().div_ceil(u64::BITS as usize);
        PointUnits { points, rows, words: vec![0; rows * points] }
    }

    fn in_row(&self, row: usize, points: &Range<usize>) -> Range<usize> {
        row * self.points + points.start..row * self.points + points.end
    }

    #[inline]
    pub fn at(&self, point: usize) -> Units {
        let word = |row| if row < self.rows { self.words[row * self.points + point] } else { 0 };
        Units::from_words(std::array::from_fn(word))
    }

    /// The units that any of some points has.
    #[inline]
    pub fn any(&self, points: Range<usize>) -> Units {
        if self.rows == 1 {
            return Units::from_words([self.words[points].iter().fold(0, |all, word| all | word), 0, 0, 0]);
        }
        let union = |row| self.words[self.in_row(row, &points)].iter().fold(0, |all, word| all | word);
        Units::from_words(std::array::from_fn(|row| if row < self.rows { union(row) } else { 0 }))
    }

    #[inline]
    pub fn add(&mut self, points: Range<usize>, units: Units) {
        if self.rows == 1 {
            return self.words[points].iter_mut().for_each(|word| *word |= units.words()[0]);
        }
        for (row, added) in units.words().into_iter().enumerate().filter(|(_, added)| *added != 0) {
            let range = self.in_row(row, &points);
            self.words[range].iter_mut().for_each(|word| *word |= added);
        }
    }

    pub fn remove(&mut self, point: usize, units: Units) {
        for (row, removed) in units.words().into_iter().enumerate().take(self.rows) {
            self.words[row * self.points + point] &= !removed;
        }
    }
}
