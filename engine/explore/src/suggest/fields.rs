//! Deals the bits of an instruction's immediates out to the holes of its shape.
//!
//! A hole with one value is wired in and takes no bits. Any other is a field, as wide as its values need. From the
//! heaviest set of constants, the fields grow to take in each further set, as long as the bits last and the set is worth
//! it. With 4 bits, `(shift 1, offset 0)`, `(2, 0)`, `(1, 100)` and `(1, 2)` give a shift and an offset of 2 bits each.

use super::shape::Constants;
use std::collections::BTreeMap;
use std::ops::Range;

/// How many of the heaviest sets are tried as the start. A huge constant in the first would leave no room for others.
const STARTS: usize = 4;
/// The fields grow only for a set that adds this share of the weight, which keeps them from growing for nothing.
const LEAST_SHARE: f64 = 0.005;

/// The values that a hole must be able to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    least: i64,
    most: i64,
}

impl Field {
    pub fn fixed(self) -> Option<i64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn bits(self) -> u32 {
        let length = |number: i64| i64::BITS - number.max(0).leading_zeros();
        match self.fixed() {
            Some(_) => 0,
            None if self.least >= 0 => length(self.most),
            None => 1 + length(self.most).max(length(!self.least)),
        }
    }

    /// All that its bits can encode, if it is not fixed. They are fewer than 63.
    pub fn range(self) -> Range<i64> {
        if self.least >= 0 { 0..1 << self.bits() } else { -1 << (self.bits() - 1)..1 << (self.bits() - 1) }
    }

    fn holds(self, value: i64) -> bool {
        self.fixed().map_or_else(|| self.range().contains(&value), |own| own == value)
    }

    fn with(self, value: i64) -> Field {
        Field { least: self.least.min(value), most: self.most.max(value) }
    }
}

pub fn hold(fields: &[Field], constants: &[i64]) -> bool {
    fields.iter().zip(constants).all(|(field, &value)| field.holds(value))
}

pub fn total_bits(fields: &[Field]) -> u32 {
    fields.iter().map(|field| field.bits()).sum()
}

/// Fields of at most so many bits that hold much of the weight. `None` if there are no constants to go by.
pub fn choose(weights: &BTreeMap<Constants, f64>, bits: u32) -> Option<Vec<Field>> {
    let mut sets: Vec<(&Constants, f64)> = weights.iter().map(|(set, &weight)| (set, weight)).collect();
    sets.sort_by(|first, second| second.1.total_cmp(&first.1));
    let held = |fields: &[Field]| sets.iter().filter(|set| hold(fields, set.0)).map(|set| set.1).sum::<f64>();
    let grow = |&(start, _): &(&Constants, f64)| {
        let mut fields: Vec<_> = start.iter().map(|&value| Field { least: value, most: value }).collect();
        let mut weight = held(&fields);
        for (set, _) in sets.iter().take_while(|set| set.1 > 0.0) {
            let wider: Vec<_> = fields.iter().zip(*set).map(|(field, &value)| field.with(value)).collect();
            if !hold(&fields, set)
                && total_bits(&wider) <= bits
                && let more = held(&wider)
                && more > weight * (1.0 + LEAST_SHARE)
            {
                (fields, weight) = (wider, more);
            }
        }
        (fields, weight)
    };
    let best = sets.iter().take(STARTS).map(grow).reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map(|(fields, _)| fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(sets: &[(&[i64], f64)], bits: u32) -> Vec<Result<i64, Range<i64>>> {
        let weights = sets.iter().map(|&(set, weight)| (set.into(), weight)).collect();
        choose(&weights, bits).unwrap().into_iter().map(|field| field.fixed().ok_or_else(|| field.range())).collect()
    }

    #[test]
    fn fields_grow_while_the_bits_last() {
        let sets: [(&[i64], f64); 4] = [(&[1, 0], 9.0), (&[2, 0], 8.0), (&[1, 100], 2.0), (&[1, 2], 1.5)];
        assert_eq!(chosen(&sets, 0), [Ok(1), Ok(0)]);
        assert_eq!(chosen(&sets, 4), [Err(0..4), Err(0..4)]);
        assert_eq!(chosen(&sets, 9), [Err(0..4), Err(0..128)]);
    }

    #[test]
    fn extreme_constants_are_wired_in_or_left_out() {
        assert_eq!(chosen(&[(&[i64::MIN], 9.0), (&[i64::MAX], 5.0)], 32), [Ok(i64::MIN)]);
        assert_eq!(chosen(&[(&[i64::MIN], 6.0), (&[-4], 5.0), (&[3], 4.0)], 3), [Err(-4..4)]);
    }
}
