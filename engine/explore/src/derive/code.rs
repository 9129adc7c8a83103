//! The result of a rule, as a tree of moves whose constants are still numbers.

use super::behaviour::{Behaviour, Sample};
use super::moves::{MAX_PORTS, Move};
use super::pattern::Pattern;
use rulec_dsl::{Atom, Form, Type};

/// An IR term over the inputs of a goal that selection provides in a form, at a price.
pub struct Given {
    pub term: Pattern,
    pub behaviour: Behaviour,
    /// `None` for a symbol.
    pub form: Option<Form>,
    pub cost: u32,
}

#[derive(Clone)]
pub enum Code<'a> {
    Given(&'a Given),
    /// An IR constant, which selection loads.
    Loaded(Type, u128),
    Immediate(u32, u128),
    Member(Atom),
    Apply(&'a Move, Vec<Code<'a>>),
}

/// Why code gives no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// The guard of an instruction refuses an immediate.
    Refused,
    Undefined,
}

impl<'a> Code<'a> {
    /// The width and the value of each constant, from the left.
    pub fn constants(&self) -> Vec<(u32, u128)> {
        match *self {
            Code::Loaded(Type { bits, .. }, value) | Code::Immediate(bits, value) => vec![(bits, value)],
            Code::Apply(_, ref arguments) => arguments.iter().flat_map(Code::constants).collect(),
            _ => Vec::new(),
        }
    }

    /// For each constant, whether selection loads it.
    pub fn loaded(&self) -> Vec<bool> {
        match self {
            Code::Apply(_, arguments) => arguments.iter().flat_map(Code::loaded).collect(),
            _ => self.constants().iter().map(|_| matches!(self, Code::Loaded(..))).collect(),
        }
    }

    /// The numbers of the inputs that it reads, from the left.
    pub fn inputs(&self) -> Vec<usize> {
        match self {
            Code::Given(given) => vec![given.term.inputs().len().saturating_sub(1)],
            Code::Apply(_, arguments) => arguments.iter().flat_map(Code::inputs).collect(),
            _ => Vec::new(),
        }
    }

    pub fn moves(&self) -> Vec<&'a Move> {
        let Code::Apply(own, arguments) = self else { return Vec::new() };
        std::iter::once(*own).chain(arguments.iter().flat_map(Code::moves)).collect()
    }

    /// Its value, where its constants are taken from a list in turn.
    pub fn run(
        &self,
        constants: &mut std::slice::Iter<u128>,
        sample: &Sample,
        scratch: &mut Vec<u128>,
    ) -> Result<u128, Failure> {
        match self {
            Code::Given(given) => Ok(given.behaviour.value(sample, &[], scratch)),
            Code::Loaded(..) | Code::Immediate(..) => constants.next().copied().ok_or(Failure::Refused),
            Code::Member(_) => Ok(0),
            Code::Apply(own, arguments) => {
                let mut values = [0; MAX_PORTS];
                for (value, argument) in values.iter_mut().zip(arguments) {
                    *value = argument.run(constants, sample, scratch)?;
                }
                if !own.admits(&values, scratch) {
                    return Err(Failure::Refused);
                }
                own.run(&values, sample.noise, scratch).ok_or(Failure::Undefined)
            }
        }
    }

    /// Whether it gives what some samples want, with these constants. `None` if they cannot be encoded.
    pub fn agrees(&self, constants: &[u128], samples: &[Sample], scratch: &mut Vec<u128>) -> Option<bool> {
        for sample in samples {
            match self.run(&mut constants.iter(), sample, scratch) {
                Err(Failure::Refused) => return None,
                Ok(value) if sample.accepts(value) => {}
                _ => return Some(false),
            }
        }
        Some(true)
    }
}
