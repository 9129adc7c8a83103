//! Polynomials with integer coefficients, over numbered unknowns.

use num_bigint::BigInt;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// A product of unknowns, in order.
pub(super) type Monomial = SmallVec<[u32; 4]>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(pub BTreeMap<Monomial, BigInt>);

pub(super) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

impl Polynomial {
    pub fn constant(value: BigInt) -> Polynomial {
        Polynomial::from_iter([(Monomial::new(), value)])
    }

    pub fn unknown(number: u32) -> Polynomial {
        Polynomial::from_iter([(Monomial::from_slice(&[number]), 1.into())])
    }

    /// This polynomial plus a multiple of another.
    pub fn plus(&self, factor: impl Into<BigInt>, other: &Polynomial) -> Polynomial {
        let factor = factor.into();
        let scaled = other.0.iter().map(|(monomial, coefficient)| (monomial.clone(), coefficient * &factor));
        self.0.clone().into_iter().chain(scaled).collect()
    }

    /// `is_bit` tells the unknowns that are their own squares.
    pub fn times(&self, other: &Polynomial, is_bit: impl Fn(u32) -> bool) -> Polynomial {
        let product = |(left, a): (&Monomial, &BigInt), (right, b): (&Monomial, &BigInt)| {
            let mut monomial: Monomial = left.iter().chain(right).copied().collect();
            monomial.sort_unstable();
            monomial.dedup_by(|a, b| a == b && is_bit(*a));
            (monomial, a * b)
        };
        self.0
            .iter()
            .flat_map(|left| other.0.iter().map(move |right| (left, right)))
            .map(|(a, b)| product(a, b))
            .collect()
    }

    /// Each coefficient divided by a power of two, rounding down.
    pub fn high(&self, bits: u32) -> Polynomial {
        self.0.iter().map(|(monomial, coefficient)| (monomial.clone(), coefficient >> bits)).collect()
    }

    /// Each coefficient modulo a power of two.
    pub fn low(&self, bits: u32) -> Polynomial {
        let mask = power_of_two(bits) - 1u8;
        self.0.iter().map(|(monomial, coefficient)| (monomial.clone(), coefficient & &mask)).collect()
    }
}

impl FromIterator<(Monomial, BigInt)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(summands: I) -> Polynomial {
        let mut sum = BTreeMap::<Monomial, BigInt>::new();
        for (monomial, coefficient) in summands {
            *sum.entry(monomial).or_default() += coefficient;
        }
        sum.retain(|_, coefficient| *coefficient != BigInt::ZERO);
        Polynomial(sum)
    }
}
