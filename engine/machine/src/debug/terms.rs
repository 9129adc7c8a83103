//! The ways to get a value: from the registers that hold it, or else by a formula over other values.
//!
//! Formulas compute as a debugger does, on signed integers as wide as an address. A narrower value is the low bits of
//! its term, and the bits above are arbitrary, so whatever reads those extends its operands first.

use crate::instruction::Virtual;
use cranelift_entity::{PrimaryMap, entity_impl};
use rulec_dsl::Register;
use rulec_ir::{self as ir, IntPredicate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term(u32);
entity_impl!(Term);

/// Division and the comparisons are signed, and the remainder is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Equal,
    Different,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Formula {
    #[default]
    Unknown,
    Number(u64),
    Address(ir::Global),
    /// The address at an offset from the bottom of the frame.
    Local(u32),
    /// The address at an offset from the first incoming stack argument.
    Incoming(i32),
    /// What a register held when the function was entered.
    Received(Register),
    /// The bits of another term, as far as both have them.
    Same(Term),
    Load(Term),
    Binary(Operator, Term, Term),
}

#[derive(Clone, Default)]
pub struct TermData {
    /// Any of them will do.
    pub registers: SmallVec<[Virtual; 2]>,
    pub formula: Formula,
    /// A term that is this one plus a number, and may outlive it, as the next value of a counter does.
    pub successor: Option<(Term, u64)>,
    /// The program computes it. Any other is a step of a formula.
    pub is_computed: bool,
}

/// So many bits of a value.
#[derive(Clone, Copy)]
pub struct Part {
    pub term: Term,
    pub bits: u32,
}

/// From the lowest bits up.
pub type Parts = SmallVec<[Part; 2]>;

pub struct Terms {
    pub address_bits: u32,
    pub all: PrimaryMap<Term, TermData>,
    /// The values of the IR that debug records name.
    pub values: FxHashMap<ir::Value, Parts>,
    /// The values that calls pass in registers.
    pub passed: FxHashMap<Virtual, Term>,
}

impl Terms {
    pub fn new(address_bits: u32) -> Terms {
        Terms { address_bits, all: PrimaryMap::new(), values: FxHashMap::default(), passed: FxHashMap::default() }
    }

    pub fn add(&mut self, formula: Formula) -> Term {
        self.all.push(TermData { formula, ..TermData::default() })
    }

    pub fn number(&mut self, number: u64) -> Term {
        self.add(Formula::Number(number & mask(self.address_bits)))
    }

    pub fn as_number(&self, term: Term) -> Option<u64> {
        if let Formula::Number(number) = self.all[term].formula { Some(number) } else { None }
    }

    pub fn binary(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        self.add(Formula::Binary(operator, left, right))
    }

    pub fn with_number(&mut self, operator: Operator, left: Term, right: u64) -> Term {
        let right = self.number(right);
        self.binary(operator, left, right)
    }

    pub fn offset(&mut self, base: Term, bytes: u64) -> Term {
        if bytes == 0 { base } else { self.with_number(Operator::Add, base, bytes) }
    }

    /// Fills the bits above the lowest so many with zeros, or with copies of the sign.
    pub fn extend(&mut self, term: Term, bits: u32, is_signed: bool) -> Term {
        if bits >= self.address_bits || bits == 0 {
            return term;
        }
        match (self.as_number(term), is_signed) {
            (Some(number), false) => self.number(number & mask(bits)),
            (Some(number), true) => self.number(((number << (64 - bits)).cast_signed() >> (64 - bits)).cast_unsigned()),
            (None, false) => self.with_number(Operator::And, term, mask(bits)),
            (None, true) => {
                let spare = u64::from(self.address_bits - bits);
                let raised = self.with_number(Operator::ShiftLeft, term, spare);
                self.with_number(Operator::ShiftRightSigned, raised, spare)
            }
        }
    }

    /// Compares the lowest so many bits of two terms, and gives 0 or 1.
    pub fn compare(&mut self, predicate: IntPredicate, operands: [Term; 2], bits: u32) -> Term {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let operator = match predicate {
            Eq => Operator::Equal,
            Ne => Operator::Different,
            Ult | Slt => Operator::Less,
            Ule | Sle => Operator::AtMost,
            Ugt | Sgt => Operator::Greater,
            Uge | Sge => Operator::AtLeast,
        };
        let [left, right] = operands.map(|operand| match predicate {
            // With no room for a zero above them, they get the unsigned order by having their top bits flipped.
            Ult | Ule | Ugt | Uge if bits == self.address_bits => {
                self.with_number(Operator::Xor, operand, 1 << (bits - 1))
            }
            _ => self.extend(operand, bits, matches!(predicate, Slt | Sle | Sgt | Sge)),
        });
        self.binary(operator, left, right)
    }

    /// A constant of so many bits, given as words of 64 from the lowest up. Those that are missing are zeros.
    pub fn constant(&mut self, words: &[u64], bits: u32) -> Parts {
        let width = self.address_bits;
        let part = |start: u32| {
            let word = words.get(start as usize / 64).map_or(0, |word| word >> (start % 64));
            Part { term: self.number(word), bits: width.min(bits - start) }
        };
        (0..bits).step_by(width as usize).map(part).collect()
    }
}

fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits.min(64))
}
