//! Merges terms that are equal by the laws of arithmetic, which a SAT solver cannot find in a multiplier's gates.
//!
//! Each term's unsigned value is written as a polynomial over natural numbers: terms that are not arithmetic, and
//! floors of polynomials divided by powers of two. Floors express slices and wrapping. Terms whose polynomials agree
//! modulo their width are equal.

use super::Term;
use super::polynomial::{Monomial, Polynomial, natural, power_of_two};
use num_bigint::BigInt;
use rulec_dsl::Primitive;
use rustc_hash::FxHashMap;

/// A term whose polynomial has more summands than this becomes an unknown of its own.
const MAX_SUMMANDS: usize = 96;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Unknown<'t> {
    Term(Term<'t>),
    /// A polynomial without negative coefficients, divided by two to this power and rounded down.
    Floor(Polynomial, u32),
}

#[derive(Clone)]
struct Natural {
    value: Polynomial,
    maximum: BigInt,
}

#[derive(Default)]
struct Algebra<'t> {
    /// With the largest value of each.
    unknowns: Vec<(Unknown<'t>, BigInt)>,
    numbers: FxHashMap<Unknown<'t>, u32>,
    naturals: FxHashMap<Term<'t>, Natural>,
}

/// The formula, with the first term of each value in place of the later ones.
pub(super) fn merge_equals(formula: Term<'_>) -> Term<'_> {
    let (mut algebra, mut first) = (Algebra::default(), FxHashMap::default());
    formula.rebuild(|_, term| {
        if term.width() == 1 && !matches!(term.primitive(), Some(Primitive::Slice { .. } | Primitive::Equal)) {
            return term;
        }
        if let Some((a, b)) = term.as_binary(Primitive::Equal) {
            let difference = algebra.natural(a).value.plus(-1, &algebra.natural(b).value).low(a.width());
            let is_constant = difference.0.keys().all(|monomial| monomial.is_empty());
            return if is_constant { term.terms().truth(difference.0.is_empty()) } else { term };
        }
        let residue = algebra.natural(term).value.low(term.width());
        if residue.0.is_empty() { term.like(0) } else { *first.entry((term.width(), residue)).or_insert(term) }
    })
}

impl<'t> Algebra<'t> {
    fn natural(&mut self, term: Term<'t>) -> Natural {
        if let Some(natural) = self.naturals.get(&term) {
            return natural.clone();
        }
        let natural = self.arithmetic(term).filter(|natural| natural.value.0.len() <= MAX_SUMMANDS);
        let natural = natural.unwrap_or_else(|| self.unknown(Unknown::Term(term), power_of_two(term.width()) - 1));
        self.naturals.insert(term, natural.clone());
        natural
    }

    fn unknown(&mut self, unknown: Unknown<'t>, maximum: BigInt) -> Natural {
        let number = *self.numbers.entry(unknown.clone()).or_insert_with(|| {
            self.unknowns.push((unknown, maximum.clone()));
            self.unknowns.len() as u32 - 1
        });
        Natural { value: Polynomial::unknown(number), maximum }
    }

    fn arithmetic(&mut self, term: Term<'t>) -> Option<Natural> {
        let width = term.width();
        if let Some(bits) = term.known() {
            let maximum = natural(&bits);
            return Some(Natural { value: Polynomial::constant(maximum.clone()), maximum });
        }
        let (primitive, operands) = term.application()?;
        let (first, last, ones) = (operands[0], operands[operands.len() - 1], power_of_two(width) - 1u8);
        let (value, maximum) = match primitive {
            Primitive::Xor if last.is(-1) => {
                (Polynomial::constant(ones.clone()).plus(-1, &self.natural(first).value), ones)
            }
            Primitive::Add | Primitive::Concat => {
                let (a, b) = (self.natural(first), self.natural(last));
                let scale = power_of_two(width - first.width());
                (b.value.plus(scale.clone(), &a.value), b.maximum + scale * a.maximum)
            }
            Primitive::Subtract => (self.natural(first).value.plus(-1, &self.natural(last).value), ones + 1),
            Primitive::Multiply => self.product(first, last)?,
            Primitive::ShiftLeft if !first.is(1) => self.product(first, first.like(1) << last)?,
            Primitive::UnsignedRemainder | Primitive::SignedRemainder => {
                let signed = primitive == Primitive::SignedRemainder;
                let quotient = if signed { first.binary(Primitive::SignedDivide, last) } else { first / last };
                (self.natural(first).value.plus(-1, &self.product(quotient, last)?.0), ones + 1)
            }
            Primitive::Slice { low, .. } => {
                let whole = self.natural(first);
                (self.floor(&whole.value, low), whole.maximum >> low)
            }
            Primitive::SignExtend(_) => {
                let inner = self.natural(first).value;
                let sign = self.floor(&inner, first.width() - 1);
                (inner.plus(power_of_two(width) - power_of_two(first.width()), &sign), ones)
            }
            Primitive::Select => {
                let (condition, then, otherwise) = (self.natural(first), self.natural(operands[1]), self.natural(last));
                let change = self.times(&condition.value, &then.value.plus(-1, &otherwise.value))?;
                (otherwise.value.plus(1, &change), then.maximum.max(otherwise.maximum))
            }
            _ => return None,
        };
        Some(self.wrapped(Natural { value, maximum }, width))
    }

    fn product(&mut self, a: Term<'t>, b: Term<'t>) -> Option<(Polynomial, BigInt)> {
        let (left, right) = (self.natural(a), self.natural(b));
        let maximum = left.maximum * right.maximum;
        let wraps = maximum.bits() > a.width().into();
        let reduced = |value: Polynomial| if wraps { value.low(a.width()) } else { value };
        Some((self.times(&reduced(left.value), &reduced(right.value))?, maximum))
    }

    fn times(&self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        let is_bit = |number: u32| self.unknowns[number as usize].1.bits() <= 1;
        (a.0.len() * b.0.len() <= 4 * MAX_SUMMANDS).then(|| a.times(b, is_bit))
    }

    /// A value modulo a power of two. If its maximum is below that, it must not be negative.
    fn wrapped(&mut self, natural: Natural, width: u32) -> Natural {
        if natural.maximum.bits() <= width.into() {
            return natural;
        }
        let residue = natural.value.low(width);
        Natural {
            value: residue.plus(-power_of_two(width), &self.floor(&residue, width)),
            maximum: power_of_two(width) - 1,
        }
    }

    /// A polynomial divided by two to a power, rounded down.
    fn floor(&mut self, value: &Polynomial, bits: u32) -> Polynomial {
        let (whole, mut rest) = (value.high(bits), value.low(bits));
        let largest =
            |monomial: &Monomial| monomial.iter().map(|at| &self.unknowns[*at as usize].1).product::<BigInt>();
        let maximum =
            rest.0.iter().map(|(monomial, coefficient)| coefficient * largest(monomial)).sum::<BigInt>() >> bits;
        if maximum == BigInt::ZERO {
            return whole;
        }
        let common = rest.0.iter().filter(|(monomial, _)| !monomial.is_empty());
        let common = common.filter_map(|(_, coefficient)| coefficient.trailing_zeros()).min().unwrap_or(0) as u32;
        let fraction = if common > 0 {
            self.floor(&rest.high(common), bits - common)
        } else if let Some((monomial, inner, more)) = self.lone_floor(&rest) {
            rest.0.remove(&monomial);
            self.floor(&inner.plus(power_of_two(more), &rest), bits + more)
        } else {
            self.unknown(Unknown::Floor(rest, bits), maximum).value
        };
        whole.plus(1, &fraction)
    }

    /// The newest floor that a polynomial adds exactly once. Rounding it down again can be done in one step.
    fn lone_floor(&self, sum: &Polynomial) -> Option<(Monomial, Polynomial, u32)> {
        let mut once =
            sum.0.iter().rev().filter(|(monomial, coefficient)| monomial.len() == 1 && **coefficient == 1.into());
        once.find_map(|(monomial, _): (&Monomial, _)| match self.unknowns[monomial[0] as usize].0.clone() {
            Unknown::Floor(inner, bits) => Some((monomial.clone(), inner, bits)),
            Unknown::Term(_) => None,
        })
    }
}
