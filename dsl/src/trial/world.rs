//! The surroundings of a trial: the match that guards see, and the memory and events that each side touches.

use super::random::{Random, complement, low_mask, shifted};
use crate::evaluate::Evaluated;
use crate::{Bits, Closed, Datum, EvaluationError, Evaluator, Library, Primitive, PropertyId, Type, Value, World};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn bits(value: &Value) -> Evaluated<&Bits> {
    value.bits().ok_or_else(|| EvaluationError::new("expected a value with a width"))
}

/// What an `arbitrary` value turns out to be.
#[derive(Clone)]
pub(super) enum Choices {
    Zeros,
    Ones,
    Random(Random),
}

/// Records what one side of a rule does.
pub(super) struct Effects {
    pub reads: BTreeSet<u64>,
    pub writes: BTreeMap<u64, u8>,
    pub events: Vec<Vec<Value>>,
    pub made_choice: bool,
    choices: Choices,
    seed: u64,
}

impl Effects {
    pub fn new(seed: u64, choices: Choices) -> Effects {
        Effects {
            reads: BTreeSet::new(),
            writes: BTreeMap::new(),
            events: Vec::new(),
            made_choice: false,
            choices,
            seed,
        }
    }

    /// Memory is sometimes all zeros or all ones, so that it can equal an operand.
    fn initial_byte(&self, address: u64) -> u8 {
        match self.seed % 8 {
            0 | 1 => 0,
            2 => u8::MAX,
            _ => Random(self.seed ^ address).number() as u8,
        }
    }
}

/// The addresses from a first one up, wrapping around.
fn addresses(first: &Value) -> Evaluated<impl Iterator<Item = u64>> {
    let first = bits(first)?;
    let at = move |offset| first.binary(Primitive::Add, &Bits::new(first.width(), offset)).slice(0, 64).to_u64();
    Ok((0..).map_while(at))
}

impl World for Effects {
    fn arbitrary(&mut self, width: u32) -> Evaluated {
        self.made_choice = true;
        Ok(Value::Bits(match &mut self.choices {
            Choices::Zeros => Bits::new(width, 0),
            Choices::Ones => Bits::from_signed(width, -1),
            Choices::Random(random) => random.uniform(width),
        }))
    }

    fn read(&mut self, address: &Value, count: u32) -> Evaluated {
        let mut bytes = Vec::new();
        for address in addresses(address)?.take(count as usize) {
            self.reads.insert(address);
            bytes.push(self.writes.get(&address).copied().unwrap_or_else(|| self.initial_byte(address)));
        }
        Ok(Bits::from_bytes(8 * count, &bytes).into())
    }

    fn write(&mut self, address: &Value, value: &Value) -> Evaluated<()> {
        self.writes.extend(addresses(address)?.zip(bits(value)?.to_bytes()));
        Ok(())
    }

    fn event(&mut self, values: &[Value]) -> Evaluated<()> {
        self.events.push(values.to_vec());
        Ok(())
    }
}

/// Shows a rule's clauses the values that its pattern matched.
pub(super) struct Match<'a> {
    pub library: &'a Library,
    pub nodes: &'a [Datum],
    pub random: Random,
    /// The masks handed out so far, since asking twice must give one answer.
    pub masks: Vec<(PropertyId, usize, Bits)>,
}

impl Match<'_> {
    /// Whether a mask holds in every lane of a value that is not poison.
    pub fn holds(&self, evaluator: &mut Evaluator, property: PropertyId, node: usize, mask: &Bits) -> Evaluated<bool> {
        let (Datum { ty, value, poison }, means) = (&self.nodes[node], &self.library.properties[property].means);
        for lane in 0..u32::from(ty.lanes) {
            let arguments = [bits(value)?.slice(lane * ty.bits, ty.bits).into(), mask.clone().into()];
            if bits(poison)?.slice(lane, 1).is_zero()
                && !evaluator.call(self.library, means, &arguments, &mut Closed)?.is_true()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The largest mask that holds among `length` bits from `low` up, found by halving.
    fn strongest(
        &self,
        evaluator: &mut Evaluator,
        about: (PropertyId, usize),
        low: u32,
        length: u32,
    ) -> Evaluated<Bits> {
        let width = self.nodes[about.1].ty.bits;
        let mask = shifted(&low_mask(width, length), low);
        if self.holds(evaluator, about.0, about.1, &mask)? {
            return Ok(mask);
        }
        if length == 1 {
            return Ok(Bits::new(width, 0));
        }
        let lower = self.strongest(evaluator, about, low, length / 2)?;
        Ok(lower.binary(Primitive::Or, &self.strongest(evaluator, about, low + length / 2, length - length / 2)?))
    }
}

impl World for Match<'_> {
    fn matched(&mut self, node: usize) -> Evaluated {
        let Datum { ty, value, .. } = &self.nodes[node];
        Ok(value.bits().map_or_else(|| value.clone(), |bits| bits.slice(0, ty.bits).into()))
    }

    fn type_of(&self, node: usize) -> Type {
        self.nodes[node].ty
    }

    /// Any part of the truth, because an analysis may know any part of it.
    fn known(&mut self, evaluator: &mut Evaluator, property: PropertyId, node: usize) -> Evaluated {
        if let Some((.., mask)) = self.masks.iter().find(|known| (known.0, known.1) == (property, node)) {
            return Ok(mask.clone().into());
        }
        let width = self.nodes[node].ty.bits;
        let part = match self.random.below(6) {
            0 => self.random.integer(width),
            1 | 2 => complement(&low_mask(width, self.random.below(width + 1))),
            _ => Bits::from_signed(width, -1),
        };
        let mask = self.strongest(evaluator, (property, node), 0, width)?.binary(Primitive::And, &part);
        self.masks.push((property, node, mask.clone()));
        Ok(mask.into())
    }
}
