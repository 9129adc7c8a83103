//! What a pattern or an instruction does, as one number that can be compared.
//!
//! Memory is a hash of the address and the size, so two loads agree only if they read the same bytes. Writes and events
//! are hashed into a *digest*, which stands for the result of what has none. So one search serves arithmetic, loads,
//! stores and branches. Agreement here only picks candidates: the prover has the last word.

use super::pattern::{MAX_LEAVES, Pattern};
use crate::tape::{Tape, WORD_BITS, bits, mask, word};
use rulec_dsl::{Bits, Datum, EvaluationError, Evaluator, Kind, Library, Primitive, Type, Value, World};
use rulec_verify::random::Random;
use rulec_verify::solver::{Term, Terms};
use rustc_hash::FxHashMap;

/// The variable of a tape that stands for all arbitrary bits.
pub const NOISE: usize = usize::MAX;
const DIGEST_BITS: u32 = 64;
/// An odd number whose bits are well mixed: 2^64 divided by the golden ratio.
const SCRAMBLER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A world in which meanings become terms, and terms become tapes.
pub struct Recorder<'t> {
    terms: &'t Terms,
    positions: FxHashMap<Term<'t>, usize>,
    digest: Option<Term<'t>>,
}

impl<'t> Recorder<'t> {
    pub fn new(terms: &'t Terms) -> Recorder<'t> {
        Recorder { terms, positions: FxHashMap::default(), digest: None }
    }

    pub fn variable(&mut self, position: usize, width: u32) -> Value {
        let variable = self.terms.variable(width);
        self.positions.insert(variable, position);
        variable.into()
    }

    pub fn term(&self, value: &Value) -> Option<Term<'t>> {
        self.terms.term(value).ok()
    }

    pub fn tape(&self, term: Term<'t>) -> Option<Tape> {
        Tape::new(term, |variable| self.positions.get(&variable).copied().unwrap_or(NOISE))
    }

    /// A result together with the effects so far.
    pub fn outcome(&self, result: Option<Term<'t>>) -> Option<Tape> {
        self.tape(match (result, self.digest) {
            (Some(result), Some(digest)) => result ^ digest.resize(result.width()),
            _ => result.or(self.digest)?,
        })
    }

    fn mixed(&self, mut hash: Term<'t>, value: Term<'t>) -> Term<'t> {
        for low in (0..value.width()).step_by(DIGEST_BITS as usize) {
            let part = value.slice(low, DIGEST_BITS.min(value.width() - low)).resize(DIGEST_BITS);
            let product = ((hash ^ part) + hash.like(value.width().into())) * hash.like(SCRAMBLER as i64);
            hash = product ^ product >> hash.like(29);
        }
        hash
    }

    fn note(&mut self, values: &[Value]) -> Result<(), EvaluationError> {
        for value in values {
            let term = match value {
                Value::Atom(atom) => self.terms.number(DIGEST_BITS, atom.as_u32().into()),
                _ => self.terms.term(value)?,
            };
            self.digest = Some(self.mixed(self.digest.unwrap_or(self.terms.number(DIGEST_BITS, 1)), term));
        }
        Ok(())
    }
}

impl World for Recorder<'_> {
    fn apply(&mut self, primitive: Primitive, operands: &[&Value]) -> Result<Value, EvaluationError> {
        self.terms.apply_to_values(primitive, operands)
    }

    fn arbitrary(&mut self, width: u32) -> Result<Value, EvaluationError> {
        Ok(self.terms.variable(width).into())
    }

    fn read(&mut self, address: &Value, bytes: u32) -> Result<Value, EvaluationError> {
        let low = self.mixed(self.terms.number(DIGEST_BITS, bytes.into()), self.terms.term(address)?);
        let whole = if 8 * bytes > DIGEST_BITS { self.mixed(low, low.like(0)).concat(low) } else { low };
        Ok(whole.resize(8 * bytes).into())
    }

    fn write(&mut self, address: &Value, value: &Value) -> Result<(), EvaluationError> {
        self.note(&[address.clone(), value.clone()])
    }

    fn event(&mut self, values: &[Value]) -> Result<(), EvaluationError> {
        self.note(values)
    }
}

/// Values for the inputs of a pattern, and what it gives for them.
#[derive(Clone)]
pub struct Sample {
    pub inputs: [u128; MAX_LEAVES],
    /// What arbitrary bits are taken to be.
    pub noise: u128,
    pub wanted: u128,
    /// The bits of the result that are neither poison nor arbitrary.
    pub care: u128,
}

impl Sample {
    pub fn accepts(&self, value: u128) -> bool {
        (value ^ self.wanted) & self.care == 0
    }
}

/// The tapes of a pattern. Their variables are its inputs, and from [`MAX_LEAVES`] on its examples.
pub struct Behaviour {
    ty: Type,
    inputs: Vec<Type>,
    widths: Vec<u32>,
    value: Tape,
    poison: Tape,
    undefined: Tape,
}

struct Walk<'a, 't> {
    library: &'a Library,
    recorder: Recorder<'t>,
    inputs: Vec<Value>,
    examples: usize,
    undefined: Term<'t>,
}

impl Walk<'_, '_> {
    fn datum(&mut self, pattern: &Pattern) -> Option<Datum> {
        match *pattern {
            Pattern::Input(number, ty) => Some(Datum::defined(ty, self.inputs[number].clone())),
            Pattern::Member(atom) => Some(Datum::defined(Type::ATOM, Value::Atom(atom))),
            Pattern::Literal(ty, value) => Datum::splat(ty, &bits(ty.bits, value).into(), &mut self.recorder).ok(),
            Pattern::Example(ty, _) => {
                let lane = self.recorder.variable(MAX_LEAVES + self.examples, ty.bits);
                self.examples += 1;
                Datum::splat(ty, &lane, &mut self.recorder).ok()
            }
            Pattern::Apply { opcode, flags, ty, ref operands } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.datum(operand)).collect::<Option<_>>()?;
                let (library, world) = (self.library, &mut self.recorder);
                let (datum, undefined) =
                    Evaluator::default().operation(library, (opcode, flags, ty), &operands, world).ok()?;
                self.undefined = self.undefined | self.recorder.term(&undefined)?;
                Some(datum)
            }
        }
    }
}

impl Behaviour {
    /// `None` if the pattern has too many leaves or a value that is too wide.
    pub fn new(library: &Library, pattern: &Pattern) -> Option<Behaviour> {
        let (terms, inputs) = (&Terms::default(), pattern.inputs());
        let widths: Vec<u32> = pattern.examples().iter().map(|(width, _)| *width).collect();
        if inputs.len().max(widths.len()) > MAX_LEAVES
            || pattern.nodes().iter().any(|node| node.ty().total_bits() > WORD_BITS)
        {
            return None;
        }
        let mut recorder = Recorder::new(terms);
        let variables = inputs.iter().enumerate().map(|(number, ty)| recorder.variable(number, ty.total_bits().max(1)));
        let mut walk =
            Walk { library, inputs: variables.collect(), recorder, examples: 0, undefined: terms.truth(false) };
        let (Datum { ty, value, poison }, Walk { recorder, undefined, .. }) = (walk.datum(pattern)?, walk);
        let (value, poison) = (recorder.outcome(recorder.term(&value))?, recorder.tape(recorder.term(&poison)?)?);
        Some(Behaviour { ty, inputs, widths, value, poison, undefined: recorder.tape(undefined)? })
    }

    pub fn value(&self, sample: &Sample, constants: &[u128], scratch: &mut Vec<u128>) -> u128 {
        run(&self.value, sample, constants, scratch)
    }

    /// Up to `count` samples on which the pattern is defined, with these values for its examples.
    pub fn samples(&self, constants: &[u128], count: usize, attempts: usize, random: &mut Random) -> Vec<Sample> {
        let (mut samples, scratch) = (Vec::new(), &mut Vec::new());
        let given: Vec<Bits> = self.widths.iter().zip(constants).map(|(width, value)| bits(*width, *value)).collect();
        for attempt in 0..attempts {
            let mut hints = given.clone();
            let noise = u128::from(random.number()) << 64 | u128::from(random.number());
            let mut sample = Sample { inputs: [0; MAX_LEAVES], noise, wanted: 0, care: 0 };
            for (input, &ty) in sample.inputs.iter_mut().zip(&self.inputs).filter(|(_, ty)| ty.bits > 0) {
                let value = if attempt % 4 == 0 { random.uniform(ty.total_bits()) } else { random.value(ty, &hints) };
                hints.push(value.slice(0, ty.bits));
                *input = word(&value);
            }
            if run(&self.undefined, &sample, constants, scratch) != 0 {
                continue;
            }
            let [zeros, ones] =
                [0, u128::MAX].map(|noise| self.value(&Sample { noise, ..sample.clone() }, constants, scratch));
            let care = self.defined_bits(run(&self.poison, &sample, constants, scratch)) & !(zeros ^ ones);
            samples.extend((care != 0).then_some(Sample { wanted: zeros, care, ..sample }));
            if samples.len() == count {
                break;
            }
        }
        samples
    }

    fn defined_bits(&self, poison: u128) -> u128 {
        if self.ty.kind == Kind::Void {
            return mask(DIGEST_BITS);
        }
        let defined = (0..u32::from(self.ty.lanes)).filter(|lane| poison >> lane & 1 == 0);
        defined.fold(0, |care, lane| care | mask(self.ty.bits) << (lane * self.ty.bits))
    }
}

fn run(tape: &Tape, sample: &Sample, constants: &[u128], scratch: &mut Vec<u128>) -> u128 {
    let variable = |position: usize| match position {
        NOISE => sample.noise,
        ..MAX_LEAVES => sample.inputs[position],
        _ => constants[position - MAX_LEAVES],
    };
    tape.run(variable, scratch)
}
