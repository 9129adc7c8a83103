//! The values that short sequences of moves compute from the inputs, with one way to compute each.

use super::goal::Goal;
use super::moves::{FIRST_INPUT, MAX_OPERANDS, Move, NOISE, Piece};
use crate::tape::Tape;
use rulec_dsl::ClassId;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

pub type Arguments = SmallVec<[usize; MAX_OPERANDS]>;
/// Steps, in an order in which they can run.
pub type Sequence = SmallVec<[usize; 4]>;

pub enum Origin {
    Input(usize),
    /// A step, and which of its results.
    Result(usize, usize),
}

pub struct Known {
    pub class: ClassId,
    pub origin: Origin,
    /// In the first few samples.
    pub values: Vec<u128>,
}

/// A move on known values.
pub struct Step<'a> {
    pub action: &'a Move,
    pub arguments: Arguments,
    pub first_result: usize,
    /// The steps that it needs, and last itself.
    pub sequence: Sequence,
}

pub struct Bank<'a> {
    pub goal: &'a Goal,
    pub known: Vec<Known>,
    pub steps: Vec<Step<'a>>,
    /// How many samples each value is kept for.
    pub samples: usize,
    /// The steps of all tapes that have been run.
    pub work: Cell<u64>,
    scratch: RefCell<Vec<u128>>,
}

impl<'a> Bank<'a> {
    /// A bank of the inputs alone.
    pub fn new(goal: &'a Goal, samples: usize) -> Bank<'a> {
        let samples = samples.min(goal.samples.len());
        let inputs = goal.inputs.iter().enumerate().filter_map(|(index, input)| {
            let values = goal.samples[..samples].iter().map(|sample| sample.input(input)).collect();
            Some(Known { class: input.class?, origin: Origin::Input(index), values })
        });
        Bank {
            goal,
            known: inputs.collect(),
            steps: Vec::new(),
            samples,
            work: Cell::new(0),
            scratch: RefCell::default(),
        }
    }

    pub fn run_on(&self, tape: &Tape, operands: &[u128], sample: usize) -> u128 {
        let sample = &self.goal.samples[sample];
        let variable = |position: usize| match position {
            ..NOISE => operands[position],
            NOISE => sample.noise,
            _ => sample.input(&self.goal.inputs[position - FIRST_INPUT]),
        };
        self.work.set(self.work.get() + tape.work);
        tape.run(variable, &mut self.scratch.borrow_mut())
    }

    pub fn run(&self, tape: &Tape, arguments: &[usize], sample: usize) -> u128 {
        let mut operands = [0; MAX_OPERANDS];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            *operand =
                self.known[argument].values.get(sample).copied().unwrap_or_else(|| self.recompute(argument, sample));
        }
        self.run_on(tape, &operands, sample)
    }

    fn recompute(&self, value: usize, sample: usize) -> u128 {
        match self.known[value].origin {
            Origin::Input(index) => self.goal.samples[sample].input(&self.goal.inputs[index]),
            Origin::Result(step, index) => {
                self.run(&self.steps[step].action.results[index].1, &self.steps[step].arguments, sample)
            }
        }
    }

    /// Adds a step and its results.
    pub fn push(&mut self, action: &'a Move, arguments: &[usize]) -> usize {
        let (step, mut sequence) = (self.steps.len(), self.needed_by(arguments));
        sequence.push(step);
        let first_result = self.known.len();
        for (index, (class, tape)) in action.results.iter().enumerate() {
            let values = (0..self.samples).map(|sample| self.run(tape, arguments, sample)).collect();
            self.known.push(Known { class: *class, origin: Origin::Result(step, index), values });
        }
        self.steps.push(Step { action, arguments: arguments.into(), first_result, sequence });
        step
    }

    /// Takes back the last step.
    pub fn pop(&mut self) {
        let first = self.steps.pop().map_or(self.known.len(), |step| step.first_result);
        self.known.truncate(first);
    }

    pub fn results(&self, step: usize) -> std::ops::Range<usize> {
        let Step { first_result, action, .. } = self.steps[step];
        first_result..first_result + action.results.len()
    }

    pub fn needed_by(&self, values: &[usize]) -> Sequence {
        let steps = values.iter().filter_map(|&value| match self.known[value].origin {
            Origin::Result(step, _) => Some(&self.steps[step].sequence),
            Origin::Input(_) => None,
        });
        let mut sequence: Sequence = steps.flatten().copied().collect();
        sequence.sort_unstable();
        sequence.dedup();
        sequence
    }

    pub fn cost(&self, sequence: &[usize]) -> u32 {
        sequence.iter().map(|&step| self.steps[step].action.cost).sum()
    }

    /// The result of a rule that computes a value. What is used once is written in place, and the rest is named.
    pub fn spell(&self, value: usize) -> String {
        let sequence = self.needed_by(&[value]);
        let uses = |used: usize| {
            let arguments = sequence.iter().flat_map(|&step| &self.steps[step].arguments).chain([&value]);
            arguments.filter(|&&argument| argument == used).count()
        };
        let is_free = |name: &String| self.goal.inputs.iter().all(|input| input.name != *name);
        let mut names = ('t'..='z').map(String::from).chain((0..).map(|number| format!("t{number}"))).filter(is_free);
        let (mut spelt, mut lets) = (Vec::new(), String::new());
        for &step in &sequence {
            let (text, results) = (self.spell_step(step, &spelt), self.results(step));
            if results.len() == 1 && uses(results.start) == 1 {
                spelt.push((results.start, text));
                continue;
            }
            let name = |result| if uses(result) > 0 { names.next().unwrap_or_default() } else { "_".to_owned() };
            let targets: Vec<_> = results.clone().map(name).collect();
            let target = if targets.len() == 1 { targets.concat() } else { format!("({})", targets.join(", ")) };
            lets += &format!("let {target} = {text}; ");
            spelt.extend(results.zip(targets));
        }
        let result = self.spell_value(value, &spelt);
        if lets.is_empty() { result } else { format!("{{ {lets}{result} }}") }
    }

    fn spell_value(&self, value: usize, spelt: &[(usize, String)]) -> String {
        match self.known[value].origin {
            Origin::Input(index) => self.goal.inputs[index].name.clone(),
            Origin::Result(..) => {
                spelt.iter().filter(|(known, _)| *known == value).map(|(_, text)| text.as_str()).collect()
            }
        }
    }

    fn spell_step(&self, step: usize, spelt: &[(usize, String)]) -> String {
        let (mut arguments, mut text) = (self.steps[step].arguments.iter(), String::new());
        for piece in &self.steps[step].action.text {
            if let Piece::Text(literal) = piece {
                text += literal;
            } else if let Some(&argument) = arguments.next() {
                let operand = self.spell_value(argument, spelt);
                text += &match (piece, &self.known[argument].origin) {
                    (Piece::Wrapped(_, ty), &Origin::Input(index)) if self.goal.inputs[index].ty == *ty => operand,
                    (Piece::Wrapped(variant, _), _) => format!("{variant}({operand})"),
                    _ => operand,
                };
            }
        }
        text
    }
}
