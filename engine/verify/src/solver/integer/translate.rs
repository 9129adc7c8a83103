//! Translates conditions on bit vectors into a system over the integers, which has a solution if they do.
//!
//! A term's *residue* is a polynomial that equals it modulo two to its width, so sums and products need no thought
//! about wrapping. Only a comparison, a division or an extension needs the exact value. Quotients, slices and wrapping
//! are all one thing: `a = q·b + r` with `0 <= r < b`, for new unknowns `q` and `r`.
//!
//! In 8 bits, `x + y <u 10` becomes `x + y = 256k + r` and `r <= 9`. If the ranges of `x` and `y` leave `k` one value,
//! it is never made. A term that cannot be translated is an unknown of its own, which only loses information.

use super::power::Powers;
use super::range::Range;
use super::system::{Budget, Consistent, System};
use crate::solver::Term;
use crate::solver::polynomial::{Polynomial, natural, power_of_two};
use rulec_dsl::Primitive;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Translation<'t> {
    pub system: System,
    /// Conditions whose truth would allow more to be translated.
    pub wanted: Vec<Term<'t>>,
    pub powers: Powers,
    /// The fact that each comparison became, and the width of its operands.
    pub comparisons: Vec<(Polynomial, u32)>,
    /// For each `v & mask`, the complement of the mask, and what is left of `v` under that.
    pub unmasked: Vec<(Term<'t>, Polynomial)>,
    residues: FxHashMap<Term<'t>, Polynomial>,
    /// The unknown that stands for a polynomial.
    pub names: FxHashMap<Polynomial, Polynomial>,
    divisions: FxHashMap<[Polynomial; 2], [Polynomial; 2]>,
}

fn modulus(width: u32) -> Polynomial {
    Polynomial::constant(power_of_two(width))
}

impl<'t> Translation<'t> {
    /// Adds that a condition holds.
    pub fn assume(&mut self, condition: Term<'t>, budget: &mut Budget) -> Consistent {
        let (atom, holds) = condition.as_complement().map_or((condition, true), |inner| (inner, false));
        match atom.application() {
            Some((comparison @ (Primitive::UnsignedLess | Primitive::SignedLess), operands)) => {
                let value = if comparison == Primitive::SignedLess { Self::signed } else { Self::unsigned };
                let excess = &value(self, operands[0]) - &value(self, operands[1]);
                let fact = if holds { (-&excess).offset(-1) } else { excess };
                self.comparisons.push((fact.clone(), operands[0].width()));
                self.system.facts.push(fact);
            }
            Some((Primitive::Equal, operands)) => self.equation(operands[0], operands[1], holds),
            Some((Primitive::And | Primitive::Or | Primitive::Xor | Primitive::Select, _)) => self.wanted.push(atom),
            _ => {
                let bit = self.unsigned(atom);
                self.system.require_zero(bit.offset(-i32::from(holds)));
            }
        }
        self.system.propagate(budget)
    }

    fn equation(&mut self, a: Term<'t>, b: Term<'t>, holds: bool) {
        let value = if b.known().is_some() { Self::unsigned } else { Self::residue };
        let mut difference = &value(self, a) - &value(self, b);
        if b.known().is_none() {
            difference = difference.balanced(a.width());
        }
        let Range { low, high } = self.system.range(&difference);
        if low.bits().max(high.bits()) > a.width().into() {
            let [_, remainder] = self.divide(&difference, &modulus(a.width()));
            if holds {
                return self.system.require_zero(remainder);
            }
            self.system.facts.push(remainder.offset(-1));
        }
        if holds { self.system.require_zero(difference) } else { self.system.differences.push(difference) }
    }

    pub fn unsigned(&mut self, term: Term<'t>) -> Polynomial {
        let residue = self.residue(term);
        let [_, remainder] = self.divide(&residue, &modulus(term.width()));
        remainder
    }

    pub fn signed(&mut self, term: Term<'t>) -> Polynomial {
        if let Some(value) = self.fitted(term, &Range::signed(term.width())) {
            return value;
        }
        let value = self.unsigned(term);
        let [sign, _] = self.divide(&value, &modulus(term.width() - 1));
        if sign.degree() > 0 {
            self.wanted.push(term.sign());
        }
        self.named(&value.plus(-power_of_two(term.width()), &sign), Range::signed(term.width()))
    }

    /// The signed or the unsigned value, whichever needs no wrapping.
    fn either(&mut self, term: Term<'t>) -> Polynomial {
        self.fitted(term, &Range::signed(term.width())).unwrap_or_else(|| self.unsigned(term))
    }

    /// The value in a range of two to the width, if the residue is always the same distance from that.
    fn fitted(&mut self, term: Term<'t>, range: &Range) -> Option<Polynomial> {
        let (residue, size) = (self.residue(term), power_of_two(term.width()));
        let turns = self.system.range(&residue.offset(-&range.low)).divided(&Range::new(size.clone(), size.clone()));
        Some(self.named(&residue.offset(-size * turns.value()?), range.clone()))
    }

    pub fn residue(&mut self, term: Term<'t>) -> Polynomial {
        if !self.residues.contains_key(&term) {
            let residue = self.arithmetic(term).unwrap_or_else(|| self.system.unknown(Range::unsigned(term.width())));
            self.residues.insert(term, residue);
            if let Some((Primitive::TrailingZeros, operands)) = term.application() {
                self.pass_on_trailing_zeros(operands[0], term);
            }
        }
        self.system.settled(&self.residues[&term])
    }

    fn arithmetic(&mut self, term: Term<'t>) -> Option<Polynomial> {
        use Primitive::*;
        if let Some(bits) = term.known() {
            return Some(Polynomial::constant(natural(&bits)).balanced(term.width()));
        }
        let (primitive, operands) = term.application()?;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        Some(match primitive {
            Add => &self.residue(a) + &self.residue(b),
            Subtract => &self.residue(a) - &self.residue(b),
            Multiply => &self.either(a) * &self.either(b),
            Xor if b.is(-1) => (-&self.residue(a)).offset(-1),
            Concat => self.unsigned(b).plus(power_of_two(b.width()), &self.residue(a)),
            SignExtend(_) => self.signed(a),
            Slice { low: 0, .. } => self.residue(a),
            Slice { low, .. } => {
                let whole = self.either(a);
                let [quotient, _] = self.divide(&whole, &modulus(low));
                quotient
            }
            UnsignedDivide | UnsignedRemainder | SignedDivide | SignedRemainder => self.division(primitive, a, b)?,
            ShiftLeft | ShiftRight | SignedShiftRight => self.shift(primitive, a, b)?,
            LeadingZeros | TrailingZeros => self.zeros(primitive, a),
            Select => return self.want(a),
            Float(_) | CountOnes | ZeroExtend(_) => return None,
            _ if term.width() == 1 => return self.want(term),
            And => self.conjunction(a, b),
            Or | Xor => (&self.unsigned(a) + &self.unsigned(b))
                .plus(if primitive == Or { -1 } else { -2 }, &self.unsigned(a & b)),
            Equal | UnsignedLess | SignedLess => return None,
        })
    }

    pub fn want<T>(&mut self, condition: Term<'t>) -> Option<T> {
        self.wanted.push(condition);
        None
    }

    /// A signed division is one of magnitudes, once the signs are known.
    fn division(&mut self, primitive: Primitive, a: Term<'t>, b: Term<'t>) -> Option<Polynomial> {
        let is_signed = matches!(primitive, Primitive::SignedDivide | Primitive::SignedRemainder);
        let mut magnitude = |term: Term<'t>| {
            let value = if is_signed { self.signed(term) } else { self.unsigned(term) };
            match self.system.range(&value) {
                range if range.is_natural() => Some((value, 1)),
                range if range.is_at_most_zero() => Some((-&value, -1)),
                _ => self.want(term.sign()),
            }
        };
        let ((dividend, sign), (divisor, other_sign)) = magnitude(a).zip(magnitude(b))?;
        if !self.system.range(&divisor).is_positive() {
            return self.want(b.is_zero());
        }
        let [quotient, remainder] = self.divide(&dividend, &divisor);
        let is_quotient = matches!(primitive, Primitive::UnsignedDivide | Primitive::SignedDivide);
        Some(if is_quotient { quotient.scaled(sign * other_sign) } else { remainder.scaled(sign) })
    }

    fn shift(&mut self, primitive: Primitive, value: Term<'t>, amount: Term<'t>) -> Option<Polynomial> {
        let count = self.unsigned(amount);
        if self.system.range(&count).low >= value.width().into() {
            let is_signed = primitive == Primitive::SignedShiftRight;
            return Some(if is_signed { -&self.unsigned(value.sign()) } else { Polynomial::default() });
        }
        let power = self.power(amount)?;
        let whole = match primitive {
            Primitive::ShiftLeft => return Some(&self.either(value) * &power),
            Primitive::ShiftRight => self.unsigned(value),
            _ => self.signed(value),
        };
        let [quotient, remainder] = self.divide(&whole, &power);
        if amount.primitive() == Some(Primitive::TrailingZeros) && amount.operands()[0] == value {
            self.system.require_zero(remainder);
        }
        Some(quotient)
    }

    /// The quotient, rounded down, and the remainder. The divisor must be positive.
    pub fn divide(&mut self, dividend: &Polynomial, divisor: &Polynomial) -> [Polynomial; 2] {
        let (key, sizes) = ([dividend.clone(), divisor.clone()], self.system.range(divisor));
        if !self.divisions.contains_key(&key) {
            let range = self.system.range(dividend).divided(&sizes);
            let quotient = range.value().cloned().map_or_else(|| self.fresh(range), Polynomial::constant);
            let remainder = self.named(&(dividend - &(&quotient * divisor)), Range::new(0, sizes.high - 1));
            self.system.facts.push((divisor - &remainder).offset(-1));
            self.divisions.insert(key.clone(), [quotient, remainder]);
        }
        self.divisions[&key].each_ref().map(|part| self.system.settled(part))
    }

    /// A value that is known to lie in a range, as a constant, an unknown or its negative. So a product is one monomial,
    /// and what is learned about the value's range has a place.
    pub fn named(&mut self, value: &Polynomial, known: Range) -> Polynomial {
        let existing = match (self.names.get(value), self.names.get(&-value)) {
            _ if value.degree() == 0 || value.as_unknown().or((-value).as_unknown()).is_some() => Some(value.clone()),
            (Some(name), _) => Some(name.clone()),
            (_, opposite) => opposite.map(|name| -name),
        };
        let Some(range) = self.system.range(existing.as_ref().unwrap_or(value)).within(&known) else {
            // The facts so far have no solution. The translation goes on, and needs a value that is in its range.
            self.system.facts.push(Polynomial::constant((-1).into()));
            return self.fresh(known);
        };
        let name = existing.unwrap_or_else(|| {
            let name = self.fresh(range.clone());
            self.system.require_zero(&name - value);
            self.names.insert(value.clone(), name.clone());
            name
        });
        if let Some(unknown) = name.as_unknown() {
            self.system.ranges[unknown as usize] = range;
        } else if let Some(unknown) = (-&name).as_unknown() {
            self.system.ranges[unknown as usize] = range.negated();
        }
        self.system.settled(&name)
    }

    /// Unknowns are not negative where that can be helped, so that they can be cancelled from inequalities.
    fn fresh(&mut self, range: Range) -> Polynomial {
        if range.is_at_most_zero() { -&self.system.unknown(range.negated()) } else { self.system.unknown(range) }
    }
}
