//! Draws the inputs for one run of a probe, and compares what the run left with the prediction.

use super::layout::Layout;
use super::predict::{Flow, Prediction, Probe, word};
use crate::random::Random;
use rulec_codegen::{Operand, Target};
use rulec_dsl::{Bits, EvaluationError, Evaluator, Kind, Type};
use std::ops::Range;

pub struct Case {
    pub before: Vec<u8>,
    prediction: Prediction,
}

/// The registers, state and constants within some operands.
pub fn leaves<'a>(operands: impl IntoIterator<Item = &'a Operand>) -> Vec<&'a Operand> {
    let within = |operand: &'a Operand| match operand {
        Operand::Variant(_, inputs) => leaves(inputs),
        _ => vec![operand],
    };
    operands.into_iter().flat_map(within).collect()
}

fn put(record: &mut [u8], slot: Range<usize>, number: u64) {
    record[slot.clone()].copy_from_slice(&number.to_le_bytes()[..slot.len()]);
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().rev().fold("0x".to_owned(), |text, byte| text + &format!("{byte:02x}"))
}

/// Random registers, state and memory for the probe at an address.
pub fn blank_record(target: &Target, layout: &Layout, entry: u64, random: &mut Random) -> Vec<u8> {
    let mut record: Vec<_> = (0..layout.bytes() / 8).flat_map(|_| random.number().to_le_bytes()).collect();
    put(&mut record, layout.entry.clone(), entry);
    put(&mut record, layout.landed.clone(), 0);
    for (class, slot) in &layout.state {
        put(&mut record, slot.clone(), random.number() >> (64 - target.machine().classes[*class].bits));
    }
    record
}

impl Probe<'_> {
    /// `None` if the behaviour is undefined for what was drawn, or an address could not be steered to a safe place.
    pub fn draw(&self, random: &mut Random, evaluator: &mut Evaluator) -> Result<Option<Case>, EvaluationError> {
        let mut before = self.draw_record(random);
        let mut prediction = self.predict(&before, false, evaluator)?;
        let word_bytes = self.layout.entry.len();
        if matches!(prediction.flow, Flow::Jump(_)) {
            let slots = self.layout.memory.clone().step_by(word_bytes);
            slots.for_each(|start| put(&mut before, start..start + word_bytes, self.addresses.landing));
            prediction = self.predict(&before, false, evaluator)?;
        }
        let place = self.linked.memory + 32 + u64::from(random.below(32) >> random.below(6) << random.below(6) & 31);
        if let Some(distance) = self.correction(&prediction, place) {
            let inputs = leaves(&self.statement.inputs).into_iter().filter_map(|input| self.slot(input));
            let slots = inputs.chain(self.layout.register(self.layout.carrier)).filter(|slot| slot.len() == word_bytes);
            'slots: for slot in slots {
                let old = word(&before[slot.clone()]);
                // The register is a base, or else perhaps an index that is scaled and added to a symbol.
                for new in [old.wrapping_add(distance), old % 4] {
                    put(&mut before, slot.clone(), new);
                    prediction = self.predict(&before, false, evaluator)?;
                    if self.correction(&prediction, place).is_none() {
                        break 'slots;
                    }
                }
                put(&mut before, slot, old);
            }
        }
        let usable = !prediction.undefined && self.correction(&prediction, place).is_none();
        Ok(usable.then_some(Case { before, prediction }))
    }

    /// How far an address is from where it should be, unless all are safe.
    fn correction(&self, prediction: &Prediction, place: u64) -> Option<u64> {
        match (prediction.stray, &prediction.flow) {
            (Some(address), _) => Some(place.wrapping_sub(address)),
            (None, &Flow::Jump(to)) if to != self.addresses.landing => Some(self.addresses.landing.wrapping_sub(to)),
            _ => None,
        }
    }

    fn draw_record(&self, random: &mut Random) -> Vec<u8> {
        let mut record = blank_record(self.target, self.layout, self.addresses.entry, random);
        let inputs = leaves(&self.statement.inputs);
        let constants = inputs.iter().filter_map(|input| match input {
            Operand::Constant(value) => value.bits().cloned(),
            _ => None,
        });
        let (mut hints, taste): (Vec<_>, _) = (constants.collect(), random.number() as usize);
        for input in inputs {
            let (Operand::Register(class, _), Some(slot)) = (input, self.slot(input)) else { continue };
            let class = &self.target.machine().classes[*class];
            let value = random.value(flavour(&class.types, class.bits, taste), &hints);
            // Some machines take a narrow float for a NaN unless the rest of its register is ones.
            record[slot.clone()].fill(u8::MAX);
            record[slot][..class.bits.div_ceil(8) as usize].copy_from_slice(&value.to_bytes());
            hints.push(value);
        }
        // Memory that equals an input makes a comparison with it succeed.
        if let Some(pattern) = random.pick(&hints).map(Bits::to_bytes).filter(|_| random.one_in(2)) {
            let period = &pattern[..pattern.len().min(1 << random.below(4))];
            record[self.layout.memory.clone()].iter_mut().zip(period.iter().cycle()).for_each(|(to, from)| *to = *from);
        }
        record
    }

    /// How the run differs from the meaning, if it does.
    pub fn difference(
        &self,
        case: &mut Case,
        (signal, after): (u64, &[u8]),
        evaluator: &mut Evaluator,
    ) -> Result<Option<String>, EvaluationError> {
        let prediction = &mut case.prediction;
        let landed = word(&after[self.layout.landed.clone()]) != 0;
        let flow = match (&prediction.flow, signal, landed) {
            (Flow::Trap, 1.., _) => return Ok(None),
            (_, 1.., _) => Some(format!("it is stopped by signal {signal}")),
            (Flow::Trap, ..) => Some("it does not trap".to_owned()),
            (Flow::Jump(_), _, false) => Some("it does not jump, but its meaning does".to_owned()),
            (Flow::Next, _, true) => Some("it jumps, but its meaning does not".to_owned()),
            _ => None,
        };
        if flow.is_none() && !prediction.agrees(after, 0..after.len()) {
            prediction.merge(&self.predict(&case.before, true, evaluator)?);
        }
        let show = |name: &str, slot: &Range<usize>| {
            let (actual, meant) = (hexadecimal(&after[slot.clone()]), hexadecimal(&prediction.record[slot.clone()]));
            format!("{name} becomes {actual}, but the meaning gives {meant}")
        };
        let difference = flow.or_else(|| {
            let differs = !prediction.agrees(after, 0..after.len());
            let mut slots = differs.then(|| self.named_slots())?.into_iter();
            slots.find(|(_, slot)| !prediction.agrees(after, slot.clone())).map(|(name, slot)| show(&name, &slot))
        });
        Ok(difference.map(|difference| difference + &self.show_inputs(&case.before)))
    }

    fn named_slots(&self) -> Vec<(String, Range<usize>)> {
        let (layout, classes) = (self.layout, &self.target.machine().classes);
        let registers =
            layout.registers.iter().map(|(id, slot)| (self.target.machine().register_name(*id).into(), slot.clone()));
        let state = layout.state.iter().map(|(class, slot)| (classes[*class].name.clone(), slot.clone()));
        let memory = layout.memory.clone().step_by(4).zip((self.linked.memory..).step_by(4));
        let memory = memory.map(|(start, address)| (format!("the memory at {address:#x}"), start..start + 4));
        registers.chain(state).chain(memory).collect()
    }

    fn show_inputs(&self, before: &[u8]) -> String {
        let inputs = leaves(self.statement.inputs.iter().chain(&self.statement.predicate));
        let slots: Vec<_> = inputs.into_iter().filter_map(|input| self.slot(input)).collect();
        let named = self.named_slots().into_iter().filter(|(_, slot)| slots.contains(slot));
        let shown: Vec<_> = named.map(|(name, slot)| format!("{name} = {}", hexadecimal(&before[slot]))).collect();
        if shown.is_empty() { String::new() } else { format!(", with {}", shown.join(", ")) }
    }
}

/// One of the types of a class, which all inputs of a run choose alike. Sometimes it changes between integers and
/// floats, because conversions and library routines keep each in the registers of the other.
fn flavour(types: &[Type], bits: u32, taste: usize) -> Type {
    let ty = types.get((taste >> 8) % types.len().max(1)).copied().unwrap_or(Type::int(bits));
    match ty.kind {
        Kind::Int if taste.is_multiple_of(4) => Type { kind: Kind::Float, ..ty },
        Kind::Float if taste.is_multiple_of(4) => Type { kind: Kind::Int, ..ty },
        _ => ty,
    }
}
