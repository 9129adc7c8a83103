//! Asks whether one run refines another: wherever the source is defined, and whatever the target chooses, the source
//! can choose to give the same.

use super::Modelled;
use super::execute::Execution;
use super::lane::{Lane, Lanes};
use super::pointer::keeps_provenance;
use crate::solver::{Answer, ExternalError, Model, Solver, Term, grouped};
use rustc_hash::FxHashMap;

/// The ways in which a target can fail, from the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Undefined,
    Trap,
    Poison,
    Value,
    Provenance,
    /// Two uses of the result can differ.
    Undef,
}

pub struct Question<'t> {
    /// The inputs are possible, and the source's behaviour is defined.
    premise: Term<'t>,
    faults: Vec<(Fault, Term<'t>)>,
    /// Those of the source.
    choices: Vec<Term<'t>>,
    target_choices: Vec<Term<'t>>,
    frozen: FxHashMap<Term<'t>, Term<'t>>,
}

impl<'t> Question<'t> {
    pub fn new(source: &mut Execution<'_, 't>, target: &mut Execution<'_, 't>) -> Modelled<Question<'t>> {
        let (own, other) = (source.result.clone(), target.result.clone());
        let mut faults = vec![(Fault::Undefined, target.undefined), (Fault::Trap, source.traps ^ target.traps)];
        let returns = !source.traps;
        for (own, other) in own.iter().zip(&other) {
            let matters = returns & !own.poison;
            faults.push((Fault::Poison, matters & other.poison));
            faults.push((Fault::Value, matters & !other.poison & !own.bits().equals(other.bits())));
            faults.push((Fault::Provenance, matters & !keeps_provenance(*own, *other)));
        }
        if !target.undefs_in(&other).is_empty() {
            for (own, other) in source.choose_again(&own)?.iter().zip(target.choose_again(&other)?) {
                faults.push((Fault::Undef, returns & !own.poison & (other.poison | !own.bits().equals(other.bits()))));
            }
        }
        faults.retain(|(_, happens)| !happens.is(0));
        faults.sort_by_key(|(fault, _)| *fault);
        let premise = source.setting.objects.facts & !source.undefined;
        let frozen = source.frozen.iter().chain(&target.frozen).map(|(choice, bits)| (*choice, *bits)).collect();
        let (choices, target_choices) = (source.world.choices.clone(), target.world.choices.clone());
        Ok(Question { premise, faults, choices, target_choices, frozen })
    }

    /// Looks for inputs on which no choice of the source avoids all faults up to `last`.
    pub fn refute(
        &self,
        last: Fault,
        arguments: &[Lanes<'t>],
        solver: &mut Solver,
    ) -> Result<Answer<'t>, ExternalError> {
        let mut answer = Answer::Impossible;
        for happens in self.independent_faults(last) {
            match solver.solve_for_all(self.with_imitations(self.premise & happens), &self.choices)? {
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
                Answer::Satisfied(model) => {
                    return Ok(Answer::Satisfied(self.simplify(
                        self.premise & happens,
                        model,
                        &arguments.concat(),
                        solver,
                    )));
                }
            }
        }
        Ok(answer)
    }

    /// What holds for all choices of the source holds when it copies those of the target. Saying so spares the solver
    /// from finding them. A `freeze` is paired with one of the same bits, and other choices in order, or in reverse.
    fn with_imitations(&self, formula: Term<'t>) -> Term<'t> {
        let variables = formula.variables();
        let among = |all: &[Term<'t>], width| -> Vec<Term<'t>> {
            variables.iter().copied().filter(|each| each.width() == width && all.contains(each)).collect()
        };
        let imitation = |is_reversed: bool| {
            let copies = self.choices_in(formula).into_iter().filter_map(|choice| {
                let (own, others) = (among(&self.choices, choice.width()), among(&self.target_choices, choice.width()));
                let position = own.binary_search(&choice).ok()?.min(others.len().checked_sub(1)?);
                let is_twin =
                    |other: &&Term| self.frozen.get(&choice).is_some_and(|bits| self.frozen.get(*other) == Some(bits));
                let twin = others.iter().find(is_twin).unwrap_or(&others[position]);
                Some((choice, if is_reversed { others[others.len() - 1 - position] } else { *twin }))
            });
            formula.substitute(&copies.collect())
        };
        formula & imitation(false) & imitation(true)
    }

    /// Faults that share no choice can be avoided one by one, which makes each lane of a vector a small question.
    fn independent_faults(&self, last: Fault) -> Vec<Term<'t>> {
        let faults = self.faults.iter().filter(|(fault, _)| *fault <= last).map(|(_, happens)| *happens);
        let groups = grouped(faults, |happens| self.choices_in(happens)).into_iter();
        groups.map(|(members, _)| self.premise.terms().any(members)).collect()
    }

    fn choices_in(&self, term: Term<'t>) -> Vec<Term<'t>> {
        term.variables().into_iter().filter(|variable| self.choices.contains(variable)).collect()
    }

    /// Prefers inputs that are not poison, and small integers.
    fn simplify(
        &self,
        mut formula: Term<'t>,
        mut model: Model<'t>,
        inputs: &[Lane<'t>],
        solver: &mut Solver,
    ) -> Model<'t> {
        if !self.choices_in(formula).is_empty() {
            return model;
        }
        let poisons: Vec<_> = inputs.iter().map(|lane| lane.poison).collect();
        for poison in poisons {
            let mut without = model.clone();
            without.set(poison, rulec_dsl::Bits::new(1, 0));
            if without.holds(formula) {
                (model, formula) = (without, formula & !poison);
            }
        }
        let integers = inputs.iter().filter(|lane| lane.ty.kind == rulec_dsl::Kind::Int).take(8);
        solver.shrink(formula, &integers.map(|lane| lane.bits()).collect::<Vec<_>>(), model)
    }

    /// The gravest fault that happens under a model.
    pub fn fault(&self, model: &Model<'t>) -> Option<Fault> {
        self.faults.iter().find(|(_, happens)| model.holds(*happens)).map(|(fault, _)| *fault)
    }
}
