//! Tests rules by running both of their sides on edge and random types, constants, values and poison.
//!
//! A trial can refute a rule but never proves it. It is also lenient in two ways: any bit that the pattern's arbitrary
//! choices can change is free, and any two NaNs agree.

mod outcome;
mod random;
mod sample;
mod sides;
mod world;

use crate::evaluate::Evaluated;
use crate::{
    Closed, Datum, EvaluationError, Evaluator, Form, Library, Role, Rule, RuleId, Slot, Term, Type, Value, VariantId,
};
use outcome::{describe, describe_datum};
pub use random::Random;
use sample::{Sample, Sampler};
use sides::Side;
use world::{Choices, Match, bits};

/// How many samples may be drawn for each one that is wanted, and in search of the first that the guards accept.
const ATTEMPTS_PER_SAMPLE: u32 = 20;
const ATTEMPTS_FOR_FIRST: u32 = 200_000;

/// Why a rule did not pass its trial.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("is wrong with {inputs}: {difference}")]
    Refuted { inputs: String, difference: String },
    #[error("cannot be evaluated with {inputs}: {error}")]
    Faulty { inputs: String, error: EvaluationError },
    #[error("was never tested: no sample passed its guards and had a defined value")]
    Untested,
}

enum Finding {
    /// The guards refused the sample, or the pattern allows anything.
    Vacuous,
    Agreement,
    Difference(String),
}

/// Tests the rules of a library. The same seed gives the same samples.
pub struct Trial<'a> {
    library: &'a Library,
    evaluator: Evaluator,
    seed: u64,
    samples: u32,
}

impl<'a> Trial<'a> {
    /// A trial that aims for `samples` telling samples of each rule.
    pub fn new(library: &'a Library, seed: u64, samples: u32) -> Trial<'a> {
        Trial { library, evaluator: Evaluator::default(), seed, samples }
    }

    /// Tests a rule, and counts the samples on which its guards held and its pattern was defined.
    pub fn rule(&mut self, rule: RuleId) -> Result<u32, Failure> {
        let (library, rule) = (self.library, &self.library.rules[rule]);
        let mut sampler = Sampler { library, rule, random: Random(self.seed) };
        let mut passed: Vec<Sample> = Vec::new();
        for attempt in 0.. {
            let limit =
                if passed.is_empty() { ATTEMPTS_FOR_FIRST } else { self.samples.saturating_mul(ATTEMPTS_PER_SAMPLE) };
            if passed.len() as u32 >= self.samples || attempt >= limit.max(self.samples) {
                break;
            }
            let sample = match sampler.random.pick(&passed).filter(|_| attempt % 4 == 0) {
                Some(earlier) => sampler.vary(earlier).map(Some),
                None => sampler.fresh(&mut self.evaluator),
            };
            let faulty = |error| Failure::Faulty { inputs: "some types".to_owned(), error };
            let Some(sample) = sample.map_err(faulty)? else { continue };
            match self.run(rule, &sample) {
                Ok(Finding::Vacuous) => {}
                Ok(Finding::Agreement) => passed.push(sample),
                Ok(Finding::Difference(difference)) => {
                    return Err(Failure::Refuted { inputs: self.inputs(rule, &sample), difference });
                }
                Err(error) => return Err(Failure::Faulty { inputs: self.inputs(rule, &sample), error }),
            }
        }
        if passed.is_empty() { Err(Failure::Untested) } else { Ok(passed.len() as u32) }
    }

    fn run(&mut self, rule: &Rule, sample: &Sample) -> Evaluated<Finding> {
        let (library, evaluator) = (self.library, &mut self.evaluator);
        let random = |salt: u64| Choices::Random(Random(sample.seed ^ salt));
        let (source, nodes) = Side::new(library, evaluator, rule, sample, random(1)).pattern()?;
        let mut matched = Match { library, nodes: &nodes, random: Random(!sample.seed), masks: Vec::new() };
        let Some(locals) = evaluator.admit(library, rule, &mut matched)? else { return Ok(Finding::Vacuous) };
        let verdict = if source.is_demanding() { Finding::Agreement } else { Finding::Vacuous };
        let known = || {
            matched
                .masks
                .iter()
                .map(|(property, node, mask)| {
                    let name = rule.pattern[*node].name.as_deref().unwrap_or("_");
                    format!(", given {}({name}) = {mask:?}", library.properties[*property].name)
                })
                .collect::<String>()
        };
        if let (Role::Fact(property), Term::Constant { local, .. }) = (rule.role, &rule.terms[rule.result]) {
            let mask = bits(&locals[*local])?;
            if source.undefined || matched.holds(evaluator, property, 0, mask)? {
                return Ok(verdict);
            }
            return Ok(Finding::Difference(format!(
                "the pattern {}, but the mask is {mask:?}{}",
                source.describe(library),
                known()
            )));
        }
        let (mut sources, mut results) =
            (vec![source], vec![Side::new(library, evaluator, rule, sample, random(2)).result(&locals)?]);
        for choices in [Choices::Zeros, Choices::Ones, random(3), random(4)] {
            if sources[0].effects.made_choice {
                sources.push(Side::new(library, evaluator, rule, sample, choices.clone()).pattern()?.0);
            }
            if results[0].effects.made_choice {
                results.push(Side::new(library, evaluator, rule, sample, choices).result(&locals)?);
            }
        }
        let ty = sample.types[0];
        let forward = results.iter().find(|result| !result.refines(&sources, ty)).map(|result| (&sources[0], result));
        let backward = sources.iter().find(|source| rule.role == Role::Equality && !source.refines(&results, ty));
        Ok(forward.or(backward.map(|source| (source, &results[0]))).map_or(verdict, |(source, result)| {
            let (source, result) = (source.describe(library), result.describe(library));
            Finding::Difference(format!("the pattern {source}, but the result {result}{}", known()))
        }))
    }

    /// The result type and the named leaves of a sample.
    fn inputs(&self, rule: &Rule, sample: &Sample) -> String {
        let named =
            rule.pattern.iter().zip(&sample.leaves).filter_map(|(node, leaf)| node.name.as_ref().zip(leaf.as_ref()));
        let named =
            named.map(|(name, datum): (_, &Datum)| format!(", {name} = {}", describe_datum(self.library, datum)));
        format!("type {}{}", sample.types[0], named.collect::<String>())
    }

    /// Tests that a variant's `inverse`, if it has one, gives the opposite condition.
    pub fn inverse(&mut self, variant: VariantId) -> Result<(), Failure> {
        let mut random = Random(self.seed);
        for _ in 0..self.samples {
            let slots = self.library.variants[variant].template.inputs.iter();
            let fields: Vec<Value> = slots.map(|input| self.field(input.slot, &mut random)).collect();
            let inputs = fields.iter().map(|field| describe(self.library, field)).collect::<Vec<_>>().join(", ");
            match self.inverts(variant, fields) {
                Ok(true) => {}
                Ok(false) => {
                    return Err(Failure::Refuted { inputs, difference: "the inverse means the same".to_owned() });
                }
                Err(error) => return Err(Failure::Faulty { inputs, error }),
            }
        }
        Ok(())
    }

    fn field(&self, slot: Slot, random: &mut Random) -> Value {
        let ty = match slot {
            Slot::Enum(members) => {
                return random.pick(&self.library.enums[members]).map_or(Value::Nothing, |atom| Value::Atom(*atom));
            }
            Slot::Held(Form::Effect) => return Value::Nothing,
            Slot::Held(Form::Register(class)) => Type::int(self.library.machine.classes[class].bits),
            Slot::Held(Form::Operand(class)) => self.library.operand_classes[class].ty,
            Slot::Constant(ty) => ty,
        };
        random.value(ty, &[]).into()
    }

    fn inverts(&mut self, variant: VariantId, mut fields: Vec<Value>) -> Evaluated<bool> {
        let (library, definition) = (self.library, &self.library.variants[variant]);
        let Some((field, inverse)) = &definition.inverse else { return Ok(true) };
        if let Some(guard) = definition.template.guard
            && !self.evaluator.call(library, &library.functions[guard], &fields, &mut Closed)?.is_true()
        {
            return Ok(true);
        }
        let before = self.evaluator.variant(library, variant, &fields, &mut Closed)?;
        fields[*field] = self.evaluator.call(library, inverse, &fields, &mut Closed)?;
        Ok(self.evaluator.variant(library, variant, &fields, &mut Closed)? != before)
    }
}
