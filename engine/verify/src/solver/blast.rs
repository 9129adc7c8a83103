//! Turns terms into gates. An operation that is left opaque becomes new inputs instead.

use super::Term;
use super::circuit::{Circuit, FALSE, TRUE, Wire};
use super::expand::expansion;
use rulec_dsl::Primitive;
use rustc_hash::FxHashMap;

/// No search through more gates than this would end.
pub(super) const MAX_GATES: usize = 1 << 20;

/// The lowest bit is first.
type Word = Vec<Wire>;

pub(super) struct Blaster<'t, Opaque> {
    pub circuit: Circuit,
    pub words: FxHashMap<Term<'t>, Word>,
    /// Each term that has been given its wires, in that order.
    pub order: Vec<Term<'t>>,
    is_opaque: Opaque,
}

impl<'t, Opaque: Fn(Term<'t>) -> bool> Blaster<'t, Opaque> {
    pub fn new(gates: usize, is_opaque: Opaque) -> Self {
        Blaster { circuit: Circuit::new(gates), words: FxHashMap::default(), order: Vec::new(), is_opaque }
    }

    /// The wires of a term, unless they take too many gates.
    pub fn blast(&mut self, root: Term<'t>) -> Option<&[Wire]> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if let Some(operand) = term.operands().into_iter().find(|operand| !self.words.contains_key(operand)) {
                pending.push(operand);
                continue;
            }
            if !self.words.contains_key(&term) {
                let word = self.word(term)?;
                self.words.insert(term, word);
                self.order.push(term);
            }
            pending.pop();
        }
        Some(&self.words[&root])
    }

    fn word(&mut self, term: Term<'t>) -> Option<Word> {
        let width = term.width() as usize;
        if let Some(bytes) = term.known().map(|bits| bits.to_bytes()) {
            return Some(
                (0..width).map(|bit| if bytes[bit / 8] >> (bit % 8) & 1 == 1 { TRUE } else { FALSE }).collect(),
            );
        }
        let Some((primitive, operands)) = term.application().filter(|_| !(self.is_opaque)(term)) else {
            return Some((0..width).map(|_| self.circuit.input()).collect());
        };
        if let Some(expanded) = expansion(term) {
            return self.blast(expanded).map(<[Wire]>::to_vec);
        }
        let operands: Vec<&[Wire]> = operands.iter().map(|operand| self.words[operand].as_slice()).collect();
        self.circuit.apply(primitive, &operands).filter(|_| !self.circuit.is_full())
    }
}

fn complement(word: &[Wire]) -> Word {
    word.iter().map(|wire| -wire).collect()
}

/// A word without the constant zeros at its top.
fn significant(word: &[Wire]) -> &[Wire] {
    &word[..word.iter().rposition(|wire| *wire != FALSE).map_or(0, |top| top + 1)]
}

fn extended(word: &[Wire], width: usize, fill: Wire) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

impl Circuit {
    fn apply(&mut self, primitive: Primitive, operands: &[&[Wire]]) -> Option<Word> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let top = a.len() - 1;
        Some(match primitive {
            Primitive::Add => self.sum(a, b, FALSE).0,
            Primitive::Subtract => self.sum(a, &complement(b), TRUE).0,
            Primitive::Multiply => self.product(a, b)?,
            Primitive::UnsignedDivide => self.division(a, b)?.0,
            Primitive::UnsignedRemainder => self.division(a, b)?.1,
            Primitive::And => self.pairwise(a, b, Circuit::and),
            Primitive::Or => self.pairwise(a, b, Circuit::or),
            Primitive::Xor => self.pairwise(a, b, Circuit::xor),
            Primitive::ShiftRight => self.shifted_right(a.to_vec(), b, FALSE),
            Primitive::SignedShiftRight => self.shifted_right(a.to_vec(), b, a[top]),
            Primitive::ShiftLeft => {
                self.shifted_right(a.iter().rev().copied().collect(), b, FALSE).into_iter().rev().collect()
            }
            Primitive::Equal => {
                vec![self.pairwise(a, b, Circuit::xor).into_iter().fold(TRUE, |all, differs| self.and(all, -differs))]
            }
            Primitive::UnsignedLess => vec![-self.at_least(a, b)],
            Primitive::SignedLess => {
                let lower = self.at_least(&a[..top], &b[..top]);
                vec![-self.majority(-a[top], b[top], lower)]
            }
            Primitive::Select => self.choose(a[0], operands[1], b),
            Primitive::Concat => [b, a].concat(),
            Primitive::Slice { low, width } => a[low as usize..][..width as usize].to_vec(),
            Primitive::SignExtend(width) => extended(a, width as usize, a[top]),
            _ => unreachable!("{primitive:?} is expanded or simplified first"),
        })
    }

    fn pairwise(&mut self, a: &[Wire], b: &[Wire], gate: impl Fn(&mut Circuit, Wire, Wire) -> Wire) -> Word {
        a.iter().zip(b).map(|(a, b)| gate(self, *a, *b)).collect()
    }

    fn choose(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Word {
        self.pairwise(then, otherwise, |circuit, then, otherwise| circuit.select(condition, then, otherwise))
    }

    /// The sum, and the carry out of it.
    fn sum(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut digits = self.pairwise(a, b, Circuit::xor);
        for (index, digit) in digits.iter_mut().enumerate() {
            (*digit, carry) = (self.xor(*digit, carry), self.majority(a[index], b[index], carry));
        }
        (digits, carry)
    }

    /// The carry out of a subtraction, whose gates it shares.
    fn at_least(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(TRUE, |carry, (a, b)| self.majority(*a, -b, carry))
    }

    /// The operands are put in an order that depends on their low bits, so that products share their low bits' gates.
    fn product(&mut self, a: &[Wire], b: &[Wire]) -> Option<Word> {
        let key = |word: &[Wire]| word.iter().map(|wire| wire.abs()).collect::<Word>();
        let (multiplier, multiplicand) = if key(a) < key(b) { (a, b) } else { (b, a) };
        let mut total = vec![FALSE; a.len()];
        for (position, digit) in multiplier.iter().enumerate().filter(|(_, digit)| **digit != FALSE) {
            let row: Word = multiplicand[..a.len() - position].iter().map(|wire| self.and(*wire, *digit)).collect();
            let (upper, _) = self.sum(&total[position..], &row, FALSE);
            total[position..].copy_from_slice(&upper);
            if self.is_full() {
                return None;
            }
        }
        Some(total)
    }

    /// Long division, giving the quotient and the remainder.
    fn division(&mut self, a: &[Wire], b: &[Wire]) -> Option<(Word, Word)> {
        let (divisor, mut quotient, mut rest) = (significant(b), vec![FALSE; a.len()], Word::new());
        for position in (0..a.len()).rev() {
            rest.insert(0, a[position]);
            let (low, high) = divisor.split_at(divisor.len().min(rest.len()));
            let (difference, carry) = self.sum(&rest, &complement(&extended(low, rest.len(), FALSE)), TRUE);
            quotient[position] = high.iter().fold(carry, |fits, wire| self.and(fits, -wire));
            rest = self.choose(quotient[position], &difference, &rest);
            rest.truncate(divisor.len());
            if self.is_full() {
                return None;
            }
        }
        let by_zero = divisor.iter().fold(TRUE, |all, wire| self.and(all, -wire));
        Some((quotient, self.choose(by_zero, a, &extended(&rest, a.len(), FALSE))))
    }

    fn shifted_right(&mut self, mut word: Word, amount: &[Wire], fill: Wire) -> Word {
        let width = word.len();
        let (steps, beyond) = amount.split_at(width.next_power_of_two().ilog2() as usize);
        for (power, step) in steps.iter().enumerate() {
            word = self.choose(*step, &extended(&word[1 << power..], width, fill), &word);
        }
        let too_far = beyond.iter().fold(FALSE, |any, wire| self.or(any, *wire));
        self.choose(too_far, &vec![fill; width], &word)
    }
}
