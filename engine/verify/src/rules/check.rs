//! Decides one instance of a rule, for all inputs or for some that are pinned.

use super::counterexample::{Counterexample, Narrator};
use super::obligation::{Goal, Obligation, Subject};
use super::scene::{Input, Pins};
use super::{Stop, Verdict};
use crate::solver::{Answer, Model, Solver, Term, Terms, guess};
use rulec_dsl::{AccessKind, EvaluationError, Kind};

/// How many random inputs may show that guards can hold, before the solver is asked.
const WITNESS_TRIES: u32 = 8;

impl<'t> Obligation<'t> {
    /// Whether the guards can hold, and `also` with them. `None` if that is not found out.
    pub fn is_possible(&self, also: Term<'t>, solver: &mut Solver) -> Result<Option<bool>, Stop> {
        let formula = self.admitted & also;
        if guess(formula, WITNESS_TRIES).is_some() {
            return Ok(Some(true));
        }
        Ok(match solver.solve(formula)? {
            Answer::Satisfied(_) => Some(true),
            Answer::Impossible => Some(false),
            Answer::Unknown => None,
        })
    }

    fn pinned(&self, model: &Model<'t>) -> Pins {
        self.inputs.iter().map(|(input, _, term)| (*input, model.value(*term))).collect()
    }

    /// A solution with no needless poison or flags, and with small integers and round floats.
    fn tidied(&self, goal: &Goal<'t>, solver: &mut Solver, model: Model<'t>) -> Model<'t> {
        let variables = |wanted: &dyn Fn(Input, Kind) -> bool| -> Vec<Term<'t>> {
            let inputs = self.inputs.iter().filter(|(input, ty, term)| term.is_variable() && wanted(*input, ty.kind));
            inputs.map(|(.., term)| *term).collect()
        };
        let truths = variables(&|input, _| matches!(input, Input::Poison(..) | Input::Flag(..) | Input::PoisonByte(_)));
        let floats =
            variables(&|_, kind| kind == Kind::Float).into_iter().map(|float| float.slice(0, float.width() - 12));
        let integers = variables(&|input, kind| {
            kind != Kind::Float && !matches!(input, Input::Poison(..) | Input::Flag(..) | Input::PoisonByte(_))
        });
        let plain = goal.formula.substitute(&goal.choices.iter().map(|choice| (*choice, choice.like(0))).collect());
        solver.shrink(plain, &[truths, floats.collect(), integers].concat(), model)
    }
}

impl Subject<'_> {
    /// Whether all the obligations are shown to be met. A counterexample or a fault stops the proof.
    pub fn check<'t>(self, obligations: &[Obligation<'t>], solver: &mut Solver) -> Result<bool, Stop> {
        for obligation in obligations {
            let sides = match &obligation.sides {
                Ok(sides) => sides,
                Err(error) => match obligation.is_possible(obligation.admitted, solver)? {
                    Some(true) => return Err(self.fault(error)),
                    Some(false) => continue,
                    None => return Ok(false),
                },
            };
            for goal in &sides.goals {
                let model = match solver.solve_for_all(goal.formula, &goal.choices)? {
                    Answer::Impossible => continue,
                    Answer::Unknown => return Ok(false),
                    Answer::Satisfied(model) => model,
                };
                self.confirm(&obligation.pinned(&obligation.tidied(goal, solver, model.clone())), solver)?;
                self.confirm(&obligation.pinned(&model), solver)?;
                return Err(
                    Verdict::Undecided("the evaluator does not confirm the solver's counterexample".into()).into()
                );
            }
            if sides.kept.is_some_and(|kept| kept < AccessKind::Atomic.needs())
                && obligation.is_possible(obligation.admitted, solver)? != Some(false)
            {
                let (types, difference) =
                    (self.instance.describe(self.rule), AccessKind::Atomic.objection().to_owned());
                return Err(Verdict::Refuted(Counterexample { types, difference, ..Counterexample::default() }).into());
            }
        }
        Ok(true)
    }

    pub fn fault(self, error: &EvaluationError) -> Stop {
        Verdict::Faulty(format!("cannot be evaluated for {}: {error}", self.instance.describe(self.rule))).into()
    }

    /// Runs the evaluator on values for all inputs. Only what the meanings leave arbitrary is still to be solved for.
    fn confirm(self, pins: &Pins, solver: &mut Solver) -> Result<(), Stop> {
        let terms = Terms::default();
        for obligation in self.obligations(&terms, pins).map_err(|error| self.fault(&error))? {
            let Ok(sides) = &obligation.sides else { continue };
            for goal in &sides.goals {
                if let Answer::Satisfied(model) = solver.solve_for_all(goal.formula, &goal.choices)? {
                    let narrator = Narrator { subject: self, terms: &terms, model: &model };
                    return Err(Verdict::Refuted(narrator.counterexample(&obligation, sides, goal)).into());
                }
            }
        }
        Ok(())
    }
}
