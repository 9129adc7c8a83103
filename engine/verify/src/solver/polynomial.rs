//! Polynomials with integer coefficients, over numbered unknowns.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use rulec_dsl::Bits;
use smallvec::SmallVec;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops;

/// A product of unknowns, in order.
pub(super) type Monomial = SmallVec<[u32; 4]>;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Polynomial(pub BTreeMap<Monomial, BigInt>);

pub(super) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// Bits as an unsigned number.
pub(super) fn natural(bits: &Bits) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &bits.to_bytes())
}

/// What is left of a monomial without a factor, if it has that factor.
fn quotient(monomial: &Monomial, factor: &[u32]) -> Option<Monomial> {
    let mut rest = monomial.clone();
    for unknown in factor {
        rest.remove(rest.iter().position(|own| own == unknown)?);
    }
    Some(rest)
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
        let mut sum = self.clone();
        for (monomial, coefficient) in &other.0 {
            sum.accumulate(monomial.clone(), coefficient * &factor);
        }
        sum
    }

    fn accumulate(&mut self, monomial: Monomial, coefficient: BigInt) {
        match self.0.entry(monomial) {
            Entry::Vacant(_) if coefficient == BigInt::ZERO => {}
            Entry::Vacant(entry) => _ = entry.insert(coefficient),
            Entry::Occupied(mut entry) => {
                *entry.get_mut() += coefficient;
                if *entry.get() == BigInt::ZERO {
                    entry.remove();
                }
            }
        }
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

    /// Each coefficient modulo a power of two, as a signed number.
    pub fn balanced(&self, bits: u32) -> Polynomial {
        let low = self.low(bits);
        low.plus(-power_of_two(bits), &low.high(bits - 1))
    }

    pub fn offset(&self, constant: impl Into<BigInt>) -> Polynomial {
        self + &Polynomial::constant(constant.into())
    }

    pub fn scaled(&self, factor: impl Into<BigInt>) -> Polynomial {
        Polynomial::default().plus(factor, self)
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(|monomial| monomial.len()).max().unwrap_or(0)
    }

    pub fn is_one(&self) -> bool {
        self.degree() == 0 && self.0.values().eq([&BigInt::from(1)])
    }

    /// The number of the unknown that this is.
    pub fn as_unknown(&self) -> Option<u32> {
        self.0.keys().next()?.first().copied().filter(|unknown| *self == Polynomial::unknown(*unknown))
    }

    pub fn mentions(&self, unknown: u32) -> bool {
        self.0.keys().any(|monomial| monomial.contains(&unknown))
    }

    /// In order.
    pub fn unknowns(&self) -> Vec<u32> {
        unknowns_in([self])
    }

    /// That of an unknown on its own.
    pub fn coefficient(&self, unknown: u32) -> BigInt {
        self.0.get(&Monomial::from_slice(&[unknown])).cloned().unwrap_or_default()
    }

    /// The summands with unknowns, and the constant.
    pub fn without_constant(&self) -> (Polynomial, BigInt) {
        let mut varying = self.clone();
        let constant = varying.0.remove(&Monomial::new()).unwrap_or_default();
        (varying, constant)
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> BigInt {
        self.0.values().fold(BigInt::ZERO, |divisor, coefficient| divisor.gcd(coefficient))
    }

    /// The largest monomial that divides all of them.
    pub fn common_factor(&self) -> Monomial {
        let mut factor = Monomial::new();
        for unknown in self.0.keys().next().into_iter().flatten() {
            factor.push(*unknown);
            if self.0.keys().any(|monomial| quotient(monomial, &factor).is_none()) {
                factor.pop();
            }
        }
        factor
    }

    /// The quotient by a number and a monomial that divide every summand.
    pub fn over(&self, divisor: &BigInt, factor: &[u32]) -> Polynomial {
        let rest = |monomial| quotient(monomial, factor).expect("a common factor");
        self.0.iter().map(|(monomial, coefficient)| (rest(monomial), coefficient / divisor)).collect()
    }

    /// `a` and `b` such that this is `a·factor + b`, and the factor divides nothing in `b`.
    fn split(&self, factor: &[u32]) -> (Polynomial, Polynomial) {
        let (mut multiple, mut rest) = (Polynomial::default(), Polynomial::default());
        for (monomial, coefficient) in &self.0 {
            match quotient(monomial, factor) {
                Some(others) => multiple.0.insert(others, coefficient.clone()),
                None => rest.0.insert(monomial.clone(), coefficient.clone()),
            };
        }
        (multiple, rest)
    }

    /// `a` and `b` without the unknown, such that this is `a·unknown + b`.
    pub fn linear_in(&self, unknown: u32) -> Option<(Polynomial, Polynomial)> {
        Some(self.split(&[unknown])).filter(|(factor, _)| !factor.mentions(unknown))
    }

    /// What a monomial is where this is zero, if that takes no division.
    pub fn solved_for(&self, monomial: &[u32]) -> Option<Polynomial> {
        let (factor, rest) = self.split(monomial);
        if factor.is_one() { Some(-&rest) } else { (-&factor).is_one().then_some(rest) }
    }

    pub fn has_proper_multiple(&self, factor: &[u32]) -> bool {
        self.split(factor).0.degree() > 0
    }

    /// With a value wherever a monomial is a factor.
    pub fn replaced(&self, monomial: &[u32], value: &Polynomial) -> Polynomial {
        let (factor, rest) = self.split(monomial);
        if factor.0.is_empty() { rest } else { &rest + &(&factor.replaced(monomial, value) * value) }
    }
}

/// Those of several polynomials, in order.
pub(super) fn unknowns_in<'a>(polynomials: impl IntoIterator<Item = &'a Polynomial>) -> Vec<u32> {
    let mut all: Vec<u32> =
        polynomials.into_iter().flat_map(|polynomial| polynomial.0.keys()).flatten().copied().collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl ops::Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        self.plus(1, other)
    }
}

impl ops::Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self.plus(-1, other)
    }
}

impl ops::Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        self.times(other, |_| false)
    }
}

impl ops::Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        self.scaled(-1)
    }
}

impl FromIterator<(Monomial, BigInt)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(summands: I) -> Polynomial {
        let mut sum = Polynomial::default();
        summands.into_iter().for_each(|(monomial, coefficient)| sum.accumulate(monomial, coefficient));
        sum
    }
}
