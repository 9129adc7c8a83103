//! Solves formulas that must hold whatever some variables are: a result is wrong only if it differs from the source
//! under every choice that the source may make.
//!
//! The formula is solved for a few instances of the choices. If some other choice defeats the solution, that becomes
//! one more instance, as a term if one fits, so that it also defeats all similar solutions.

use super::cases::splits;
use super::{Answer, ExternalError, Model, Solver, Term};
use rulec_dsl::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};

const FEW_INSTANCES: u32 = 5;
const MAX_INSTANCES: u32 = 40;
/// Up to so many choices of one bit are tried both ways from the start.
const MAX_TRUTHS: usize = 3;

type Instance<'t> = FxHashMap<Term<'t>, Term<'t>>;

/// A guess that some bits of a choice, from `low` up, should be a term without choices.
struct Guess<'t> {
    choice: Term<'t>,
    low: u32,
    value: Term<'t>,
}

impl Solver {
    /// Looks for values of the other variables that make a formula true for all values of `choices`.
    pub fn solve_for_all<'t>(&mut self, formula: Term<'t>, choices: &[Term<'t>]) -> Result<Answer<'t>, ExternalError> {
        if choices.is_empty() || formula.variables().iter().all(|variable| !choices.contains(variable)) {
            return self.solve(formula);
        }
        let answer = self.instantiate(formula, choices, FEW_INSTANCES)?;
        if !matches!(answer, Answer::Unknown) {
            return Ok(answer);
        }
        // Which choice fits may depend on a small number, such as the index of a lane.
        let Some(split) = splits(formula, choices, &mut self.work).into_iter().next() else {
            return self.instantiate(formula, choices, MAX_INSTANCES);
        };
        let mut answers = split.cases(formula).map(|case| self.instantiate(case, choices, MAX_INSTANCES));
        answers.find(|answer| !matches!(answer, Ok(Answer::Impossible))).unwrap_or(Ok(Answer::Impossible))
    }

    fn instantiate<'t>(
        &mut self,
        formula: Term<'t>,
        choices: &[Term<'t>],
        limit: u32,
    ) -> Result<Answer<'t>, ExternalError> {
        let (choices, others): (Vec<Term>, Vec<Term>) =
            formula.variables().into_iter().partition(|at| choices.contains(at));
        let guesses = guesses(formula, &choices);
        let (truths, wide): (Vec<Term>, Vec<Term>) = choices.iter().partition(|choice| choice.width() == 1);
        let first =
            formula.substitute(&instance(if truths.len() <= MAX_TRUTHS { &wide } else { &choices }, &guesses, None));
        let either_way = |all: Term<'t>, truth: &Term<'t>| {
            formula.terms().all([0, 1].map(|value| all.substitute(&Instance::from_iter([(*truth, truth.like(value))]))))
        };
        let mut instances = truths.iter().fold(first, either_way);
        for _ in 0..limit {
            let mut model = match self.solve(instances)? {
                Answer::Satisfied(model) => model,
                other => return Ok(other),
            };
            match self.solve(!super::lookup::pinned(formula, &model, &others))? {
                Answer::Impossible => return Ok(Answer::Satisfied(model)),
                Answer::Unknown => break,
                Answer::Satisfied(escape) => {
                    choices.iter().for_each(|choice| model.set(*choice, escape.value(*choice)))
                }
            }
            instances = instances & formula.substitute(&instance(&choices, &guesses, Some(&model)));
        }
        Ok(Answer::Unknown)
    }
}

/// A term for each choice, made of the first guesses that agree with the model, and of its value where there is none.
fn instance<'t>(choices: &[Term<'t>], guesses: &[Guess<'t>], model: Option<&Model<'t>>) -> Instance<'t> {
    let term_for = |choice: Term<'t>| {
        let mut term = model.map_or(choice.like(0), |model| choice.terms().constant(model.value(choice)));
        for Guess { low, value, .. } in guesses.iter().rev().filter(|guess| guess.choice == choice) {
            if model.is_none_or(|model| model.value(*value) == model.value(choice).slice(*low, value.width())) {
                let placed = |bits: Term<'t>| bits.resize(choice.width()) << choice.like((*low).into());
                term = term & !placed(value.like(-1)) | placed(*value);
            }
        }
        (choice, term)
    };
    choices.iter().copied().map(term_for).collect()
}

/// What the choices would have to be for the formula's equations to hold. Those that are built last come first.
fn guesses<'t>(formula: Term<'t>, choices: &[Term<'t>]) -> Vec<Guess<'t>> {
    let (cone, mut chosen): (_, FxHashSet<Term>) = (formula.cone(), choices.iter().copied().collect());
    for term in &cone {
        if term.operands().iter().any(|operand| chosen.contains(operand)) {
            chosen.insert(*term);
        }
    }
    let equation = |term: &Term<'t>| {
        term.as_binary(Primitive::Equal).or(term.as_binary(Primitive::Xor).filter(|_| term.width() == 1))
    };
    let mut pending: Vec<(Term, Term)> = cone.iter().filter_map(equation).flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    pending.retain(|(_, wanted)| !chosen.contains(wanted));
    pending.sort_by_key(|(_, wanted)| wanted.known().is_none());
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((term, value)) = pending.pop() {
        if !chosen.contains(&term) || !seen.insert((term, value)) || seen.len() > 64 * cone.len() {
            continue;
        }
        match term.application() {
            None => found.push(Guess { choice: term, low: 0, value }),
            Some((Primitive::Slice { low, .. }, whole)) if whole[0].is_variable() => {
                found.push(Guess { choice: whole[0], low, value })
            }
            Some((primitive, operands)) => {
                pending.extend(inverses(primitive, &operands, value, |other| !chosen.contains(&other)))
            }
        }
    }
    found
}

/// Values for operands that would, or might, give an application the wanted value.
fn inverses<'t>(
    primitive: Primitive,
    operands: &[Term<'t>],
    wanted: Term<'t>,
    is_fixed: impl Fn(Term<'t>) -> bool,
) -> Vec<(Term<'t>, Term<'t>)> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let (open, fixed) = if is_fixed(b) { (a, b) } else { (b, a) };
    match primitive {
        Primitive::Select => vec![(b, wanted), (operands[1], wanted)],
        Primitive::Concat => vec![(a, wanted.slice(b.width(), a.width())), (b, wanted.slice(0, b.width()))],
        Primitive::SignExtend(_) => vec![(a, wanted.resize(a.width()))],
        Primitive::And | Primitive::Or => vec![(a, wanted), (b, wanted)],
        Primitive::Xor if is_fixed(fixed) => vec![(open, wanted ^ fixed)],
        Primitive::Add if is_fixed(fixed) => vec![(open, wanted - fixed)],
        Primitive::Subtract if is_fixed(fixed) => vec![(open, if open == a { wanted + b } else { a - wanted })],
        _ => Vec::new(),
    }
}
