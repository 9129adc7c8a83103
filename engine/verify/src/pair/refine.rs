//! Asks whether one run refines another: wherever the source is defined, and whatever the target chooses, the source
//! can choose to give the same.

use super::Modelled;
use super::execute::Execution;
use super::lane::Lane;
use super::pointer::{forgets_object, keeps_provenance};
use super::undef::{Draws, Picks, Sets};
use crate::solver::{Answer, ExternalError, Model, Solver, Term, grouped};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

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
    /// The result is made from an integer. LLVM has not settled whether it may access all that the source's may.
    FromInteger,
}

pub struct Question<'t> {
    /// The inputs are possible, and the source's behaviour is defined.
    premise: Term<'t>,
    faults: Vec<(Fault, Term<'t>)>,
    /// Those of the source, oldest first.
    choices: Vec<Term<'t>>,
    target_choices: Vec<Term<'t>>,
    frozen: FxHashMap<Term<'t>, Term<'t>>,
    /// Those of the source and of the target.
    draws: [Draws<'t>; 2],
}

impl<'t> Question<'t> {
    pub fn new(source: &mut Execution<'_, 't>, target: &mut Execution<'_, 't>) -> Modelled<Question<'t>> {
        let (own, other) = (source.result.clone(), target.result.clone());
        let mut faults = vec![(Fault::Undefined, target.undefined), (Fault::Trap, !source.trap.equals(target.trap))];
        let returns = !source.traps();
        for (own, other) in own.iter().zip(&other) {
            let matters = returns & !own.poison;
            faults.push((Fault::Poison, matters & other.poison));
            faults.push((Fault::Value, matters & !other.poison & !own.bits().equals(other.bits())));
            faults.push((Fault::Provenance, matters & !keeps_provenance(*own, *other)));
            faults.push((Fault::FromInteger, matters & forgets_object(*own, *other)));
        }
        // A source that chooses everything anew matches a second use of the result as it does the first.
        if !target.undefs_in(&other).is_empty() && source.has_final_choice(&own) {
            for (own, other) in source.choose_again(&own)?.iter().zip(target.choose_again(&other)?) {
                faults.push((Fault::Undef, returns & !own.poison & (other.poison | !own.bits().equals(other.bits()))));
            }
        }
        faults.retain(|(_, happens)| !happens.is(0));
        faults.sort_by_key(|(fault, _)| *fault);
        let premise = source.setting.objects.facts & !source.undefined;
        let frozen = source.frozen.iter().chain(&target.frozen).map(|(choice, bits)| (*choice, *bits)).collect();
        let (choices, target_choices) = (source.world.choices.clone(), target.world.choices.clone());
        let draws = [source.draws.clone(), target.draws.clone()];
        Ok(Question { premise, faults, choices, target_choices, frozen, draws })
    }

    /// Whether the source can choose to have undefined behaviour on every input.
    pub fn is_vacuous(&self, solver: &mut Solver) -> Result<bool, ExternalError> {
        Ok(matches!(solver.solve_for_all(self.premise, &self.choices)?, Answer::Impossible))
    }

    /// Looks for inputs on which no choice of the source avoids all faults. If arguments may be `undef`, it takes for
    /// granted that there are no such inputs without `undef`.
    pub fn refute(&self, sets: Sets, inputs: &[Lane<'t>], solver: &mut Solver) -> Result<Answer<'t>, ExternalError> {
        let (mut answer, draws) = (Answer::Impossible, self.draws.each_ref());
        for happens in self.independent_faults() {
            let formula = self.premise & happens;
            let picks = Picks::new(formula, draws, sets);
            if !draws[0].is_empty() && !picks.has_two_draws() {
                continue;
            }
            let likely =
                (formula & self.imitation(formula, false) & self.imitation(formula, true)).substitute(&picks.picked);
            match solver.solve_for_all(likely, &[&self.choices[..], &picks.selectors].concat())? {
                Answer::Impossible => {}
                Answer::Unknown => answer = Answer::Unknown,
                Answer::Satisfied(model) => {
                    let mut model =
                        if draws[0].is_empty() { self.simplify(formula, model, inputs, solver) } else { model };
                    picks.complete(&mut model, draws);
                    return Ok(Answer::Satisfied(model));
                }
            }
        }
        Ok(answer)
    }

    /// What holds for all choices of the source holds when it copies those of the target. Saying so spares the solver
    /// from finding them. A `freeze` is paired with one of the same bits, and other choices with those of their kind,
    /// in order or in reverse.
    fn imitation(&self, formula: Term<'t>, is_reversed: bool) -> Term<'t> {
        let mut kinds = BTreeMap::<_, [Vec<Term>; 2]>::new();
        for variable in formula.variables() {
            for (side, choices) in [&self.choices, &self.target_choices].into_iter().enumerate() {
                if choices.binary_search(&variable).is_ok() {
                    let argument = self.draws[side].get(&variable).copied();
                    kinds.entry((argument, variable.width())).or_default()[side].push(variable);
                }
            }
        }
        // Draws come first, since they decide which bits are frozen.
        let mut copies = FxHashMap::default();
        for ((argument, _), [own, mut others]) in kinds.into_iter().rev() {
            if is_reversed {
                others.reverse();
            }
            for (position, choice) in own.into_iter().enumerate() {
                let bits = self.frozen.get(&choice).filter(|_| !is_reversed).map(|bits| bits.substitute(&copies));
                let twin = others.iter().find(|other| bits.is_some() && self.frozen.get(*other) == bits.as_ref());
                let copy = twin.or(others.get(position)).or(others.last()).copied().or(argument);
                copies.extend(copy.map(|copy| (choice, copy)));
            }
        }
        formula.substitute(&copies)
    }

    /// Faults that share no choice can be avoided one by one, which makes each lane of a vector a small question.
    fn independent_faults(&self) -> Vec<Term<'t>> {
        let faults = self.faults.iter().map(|(_, happens)| *happens);
        let groups = grouped(faults, |happens| self.choices_in(happens)).into_iter();
        groups.map(|(members, _)| self.premise.terms().any(members)).collect()
    }

    fn choices_in(&self, term: Term<'t>) -> Vec<Term<'t>> {
        term.variables().into_iter().filter(|variable| self.choices.binary_search(variable).is_ok()).collect()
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
