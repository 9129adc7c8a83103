//! Tests an instance of a rule on edge and random values, where the solver cannot decide it for all of them.

use super::Stop;
use super::obligation::{Obligation, Subject};
use super::scene::{Input, Pins};
use crate::random::Random;
use crate::solver::{Solver, Terms};
use rulec_dsl::{Bits, Primitive, Test, Type};

/// How many samples may be drawn for each one that is wanted.
const ATTEMPTS_PER_SAMPLE: u32 = 10;
/// Some samples have only numbers below this, which guards are the most likely to accept.
const SMALL: u32 = 12;

impl Subject<'_> {
    /// Runs both sides until so many samples have passed the guards with a defined pattern, and gives how many did.
    /// `None` if the rule plainly does not apply at these types.
    pub fn trial(self, wanted: u32, random: &mut Random, solver: &mut Solver) -> Result<Option<u32>, Stop> {
        let Some(inputs) = self.drawn_inputs()? else { return Ok(None) };
        let mut accepted = Vec::new();
        for attempt in 0..if inputs.is_empty() { 1 } else { wanted * ATTEMPTS_PER_SAMPLE } {
            let earlier = random.pick(&accepted).filter(|_| random.one_in(2));
            let (terms, mut pins) = (Terms::default(), self.sample(&inputs, earlier, random));
            if attempt == 0 {
                self.fill_with_ones(&mut pins);
            }
            let obligations = self.obligations(&terms, &pins).map_err(|error| self.fault(&error))?;
            if self.check(&obligations, solver)? && is_telling(&obligations, solver)? {
                accepted.push(pins);
            }
            if accepted.len() as u32 == wanted {
                break;
            }
        }
        Ok(Some(accepted.len() as u32))
    }

    /// The inputs that a sample has values for. Masks and memory must suit those, and are left to the solver.
    fn drawn_inputs(self) -> Result<Option<Vec<(Input, Type)>>, Stop> {
        let (terms, mut inputs) = (Terms::default(), Vec::new());
        let obligations = self.obligations(&terms, &Pins::default()).map_err(|error| self.fault(&error))?;
        for obligation in &obligations {
            for &(input, ty, _) in &obligation.inputs {
                if !matches!(input, Input::Mask(..) | Input::Byte(_) | Input::Alignment(_))
                    && !inputs.contains(&(input, ty))
                {
                    inputs.push((input, ty));
                }
            }
        }
        Ok((!obligations.is_empty()).then_some(inputs))
    }

    /// Gives every variable the value at which counts and sums are largest, with no poison.
    fn fill_with_ones(self, pins: &mut Pins) {
        for (input, bits) in pins {
            match *input {
                Input::Lane(node, _) if matches!(self.rule.pattern[node].test, Test::Any) => {
                    *bits = Bits::from_signed(bits.width(), -1);
                }
                Input::Poison(..) | Input::Flag(..) | Input::PoisonByte(_) => *bits = Bits::new(1, 0),
                _ => {}
            }
        }
    }

    /// Most constants of an earlier sample are kept, so that guards which held are likely to hold again.
    fn sample(self, inputs: &[(Input, Type)], earlier: Option<&Pins>, random: &mut Random) -> Pins {
        let (mut order, mut hints, mut pins) = (inputs.to_vec(), Vec::new(), Pins::default());
        order.sort_by_cached_key(|_| random.number());
        let is_small = random.one_in(5);
        for (input, ty) in order {
            let value = match (input, earlier) {
                (Input::Lane(node, _), Some(earlier))
                    if matches!(self.rule.pattern[node].test, Test::Constant) && !random.one_in(4) =>
                {
                    earlier[&input].clone()
                }
                (Input::Lane(node, _), _) if is_small => {
                    let is_negative = matches!(self.rule.pattern[node].test, Test::Constant) && random.one_in(2);
                    Bits::from_signed(ty.bits, i64::from(random.below(SMALL)) * if is_negative { -1 } else { 1 })
                }
                (Input::Lane(..), _) if !hints.is_empty() && random.one_in(6) => near_multiple(ty.bits, &hints, random),
                (Input::Lane(..), _) => random.value(ty, &hints),
                (Input::SingleUse(_) | Input::Told(..) | Input::Defined(_), _) => {
                    Bits::new(1, (!random.one_in(4)).into())
                }
                _ => Bits::new(1, random.one_in(12).into()),
            };
            hints.extend((ty.bits > 1).then(|| value.clone()));
            pins.insert(input, value);
        }
        pins
    }
}

/// A large multiple of another input, or one less: where a quotient that is only estimated goes wrong first.
fn near_multiple(width: u32, hints: &[Bits], random: &mut Random) -> Bits {
    let (large, below) = (random.uniform(width), Bits::new(width, random.below(2).into()));
    let excess = random.pick(hints).map(|other| large.binary(Primitive::UnsignedRemainder, &other.slice(0, width)));
    excess.into_iter().chain([below]).fold(large, |rest, part| rest.binary(Primitive::Subtract, &part))
}

fn is_telling(obligations: &[Obligation], solver: &mut Solver) -> Result<bool, Stop> {
    for obligation in obligations {
        if let Ok(sides) = &obligation.sides
            && obligation.is_possible(sides.pattern.is_demanding(), solver)? == Some(true)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
