//! Terms as straight-line programs over 128-bit words, which run far faster than the evaluator does.
//!
//! They only sift candidates. What is found is then proved from the meanings themselves.

use rulec_dsl::{Bits, Primitive};
use rulec_verify::solver::Term;

/// The widest value that a tape computes with.
pub const WORD_BITS: u32 = 128;
/// The work of a primitive that is left to the evaluator, where a simple one is 1.
const SLOW_WORK: u64 = 30;

#[derive(Clone)]
enum Step {
    Constant(u128),
    Variable(usize),
    /// With the position and the width of each operand.
    Apply(Primitive, [(usize, u32); 3], usize),
}

#[derive(Clone)]
pub struct Tape {
    /// Each with the mask of its width.
    steps: Vec<(Step, u128)>,
    pub work: u64,
}

pub fn mask(width: u32) -> u128 {
    u128::MAX >> (WORD_BITS - width)
}

pub fn word(bits: &Bits) -> u128 {
    bits.to_bytes().iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte))
}

pub fn bits(width: u32, value: u128) -> Bits {
    Bits::from_bytes(width, &(value & mask(width)).to_le_bytes())
}

pub fn signed(value: u128, width: u32) -> i128 {
    (value << (WORD_BITS - width)) as i128 >> (WORD_BITS - width)
}

/// `None` for the primitives that are left to the evaluator. The caller cuts the result to its width.
#[inline(always)]
fn quickly(primitive: Primitive, [a, b, c]: [u128; 3], [width, second_width, _]: [u32; 3]) -> Option<u128> {
    let amount = || b.min(WORD_BITS.into()) as u32;
    Some(match primitive {
        Primitive::Add => a.wrapping_add(b),
        Primitive::Subtract => a.wrapping_sub(b),
        Primitive::Multiply => a.wrapping_mul(b),
        Primitive::And => a & b,
        Primitive::Or => a | b,
        Primitive::Xor => a ^ b,
        Primitive::ShiftLeft => a.unbounded_shl(amount()),
        Primitive::ShiftRight => a.unbounded_shr(amount()),
        Primitive::SignedShiftRight => signed(a, width).unbounded_shr(amount()) as u128,
        Primitive::Equal => (a == b).into(),
        Primitive::UnsignedLess => (a < b).into(),
        Primitive::SignedLess => (signed(a, width) < signed(b, width)).into(),
        Primitive::Select => [c, b][(a & 1) as usize],
        Primitive::Concat => a << second_width | b,
        Primitive::Slice { low, .. } => a >> low,
        Primitive::ZeroExtend(_) => a,
        Primitive::SignExtend(_) => signed(a, width) as u128,
        Primitive::CountOnes => a.count_ones().into(),
        Primitive::LeadingZeros => (a.leading_zeros() - (WORD_BITS - width)).into(),
        Primitive::TrailingZeros => a.trailing_zeros().min(width).into(),
        _ => return None,
    })
}

#[cold]
fn slowly(primitive: Primitive, values: &[u128], widths: [u32; 3]) -> u128 {
    let operands = values.iter().zip(widths).map(|(value, width)| bits(width, *value));
    let operands: Vec<_> = operands.collect();
    primitive.apply(&operands.iter().collect::<Vec<_>>()).map_or(0, |bits| word(&bits))
}

impl Tape {
    /// `None` if the term has a part that is too wide.
    pub fn new<'t>(term: Term<'t>, position: impl Fn(Term<'t>) -> usize) -> Option<Tape> {
        let (cone, mut tape) = (term.cone(), Tape { steps: Vec::new(), work: 0 });
        if cone.iter().any(|part| part.width() > WORD_BITS) {
            return None;
        }
        for &part in &cone {
            let step = match (part.known(), part.application()) {
                (Some(bits), _) => Step::Constant(word(&bits)),
                (None, None) => Step::Variable(position(part)),
                (None, Some((primitive, operands))) => {
                    let at = |index: usize| operands[index.min(operands.len() - 1)];
                    let places =
                        [0, 1, 2].map(|index| (cone.partition_point(|old| *old < at(index)), at(index).width()));
                    tape.work += if quickly(primitive, [0; 3], [1; 3]).is_some() { 0 } else { SLOW_WORK };
                    Step::Apply(primitive, places, operands.len())
                }
            };
            tape.steps.push((step, mask(part.width())));
            tape.work += 1;
        }
        Some(tape)
    }

    pub fn has_floats(&self) -> bool {
        self.steps.iter().any(|(step, _)| matches!(step, Step::Apply(Primitive::Float(_), ..)))
    }

    /// Whether it only moves bits about.
    pub fn is_wiring(&self) -> bool {
        let moves = |step: &Step| {
            matches!(step, Step::Variable(_) | Step::Apply(Primitive::Concat | Primitive::Slice { .. }, ..))
        };
        self.steps.iter().all(|(step, _)| moves(step))
    }

    pub fn run(&self, variable: impl Fn(usize) -> u128, scratch: &mut Vec<u128>) -> u128 {
        scratch.clear();
        for (step, mask) in &self.steps {
            let value = match *step {
                Step::Constant(value) => value,
                Step::Variable(position) => variable(position),
                Step::Apply(primitive, [(a, a_width), (b, b_width), (c, c_width)], count) => {
                    let (values, widths) = ([scratch[a], scratch[b], scratch[c]], [a_width, b_width, c_width]);
                    quickly(primitive, values, widths).unwrap_or_else(|| slowly(primitive, &values[..count], widths))
                }
            };
            scratch.push(value & mask);
        }
        scratch.last().copied().unwrap_or(0)
    }
}
