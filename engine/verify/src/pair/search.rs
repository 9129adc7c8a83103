//! Looks for a counterexample to a question, and makes sure that it is real.
//!
//! The first formula leaves out the facts about objects and constants. Those that a solution breaks are added, and the
//! search goes on. A solution that breaks none may still rest on a [doubt](super::execute::Doubt), which is then ruled
//! out too. If no solution is left after that, the pair is neither proved nor refuted.

use super::execute::Limit;
use super::foreign::Foreign;
use super::lane::Lane;
use super::provenance::number;
use super::refine::Question;
use super::table::Table;
use super::undef::{Picks, Sets};
use super::{Modelled, Obstacle};
use crate::solver::{Answer, ExternalError, Model, Solver, Term};
use rustc_hash::FxHashSet;

/// How often facts are added.
const MAX_ROUNDS: usize = 24;
/// The formula may have this fraction of the most terms that there may be.
const FORMULA_SHARE: usize = 32;
/// No time is spent on making the solution of a larger formula easy to read.
const MAX_POLISHED_TERMS: usize = 3000;

pub enum Finding<'t> {
    Nothing,
    Counterexample(Model<'t>),
    Unsure(Obstacle),
}

fn unsure<'t>(reason: &str) -> Finding<'t> {
    Finding::Unsure(Obstacle { reason: reason.to_owned(), span: None })
}

/// Those of some conditions that a model breaks, or that another choice of the source might.
fn broken<'t>(conditions: Vec<Term<'t>>, model: &Model<'t>, known: &FxHashSet<Term<'t>>) -> Vec<Term<'t>> {
    let values = model.values(&conditions);
    let judged = conditions.into_iter().zip(values).filter(|(it, holds)| holds.is_zero() || it.has_choice());
    judged.map(|(it, _)| it).filter(|it| !known.contains(it)).collect()
}

impl<'t> Question<'_, '_, 't> {
    fn premise(&self) -> Term<'t> {
        !self.source.undefined
    }

    fn fits(&self, formula: Term<'t>) -> bool {
        formula.cone().len() <= self.source.setting.options.terms / FORMULA_SHARE
    }

    /// Whether the solver could be given any of it.
    pub fn is_within_reach(&self) -> bool {
        self.failures.is_empty() || self.fits(self.premise())
    }

    /// What holds of the objects and constants that a formula mentions.
    fn facts(&self, formula: Term<'t>, model: &Model<'t>) -> Modelled<Vec<Term<'t>>> {
        let (setting, lookups) = (self.source.setting, formula.lookups());
        let placed = lookups.iter().filter(|lookup| Table::Placement.gives(**lookup));
        let placed: FxHashSet<_> = placed.filter_map(|lookup| number(lookup.operands()[0])).collect();
        let outside = setting.objects.mentioned(&lookups);
        let of_locals = [self.source, self.target].map(|run| run.placement_facts(|it| placed.contains(&it), &outside));
        Ok([setting.objects.facts(&outside), of_locals.concat(), setting.history.constant_facts(&lookups, model)?]
            .concat())
    }

    /// Solves a formula for all of some choices, together with the facts. The formula grows by those that it needs.
    fn solve(
        &self,
        formula: &mut Term<'t>,
        choices: &[Term<'t>],
        solver: &mut Solver,
    ) -> Result<Finding<'t>, ExternalError> {
        let mut added = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            if !self.fits(*formula) {
                return Ok(unsure("it is too large"));
            }
            if solver.work() > self.source.setting.options.work {
                break;
            }
            let model = match solver.solve_for_all(*formula, choices)? {
                Answer::Satisfied(model) => model,
                Answer::Impossible => return Ok(Finding::Nothing),
                Answer::Unknown => break,
            };
            let needed = match self.facts(*formula, &model) {
                Ok(facts) => broken(facts, &model, &added),
                Err(obstacle) => return Ok(Finding::Unsure(obstacle)),
            };
            if needed.is_empty() {
                return Ok(Finding::Counterexample(model));
            }
            *formula = formula.terms().all(needed.iter().copied()) & *formula;
            added.extend(needed);
        }
        Ok(unsure("the solver reached its limit"))
    }

    /// Whether the source can choose to have undefined behaviour on every input.
    pub fn is_vacuous(&self, solver: &mut Solver) -> Result<bool, ExternalError> {
        let is_small = self.premise().cone().len() <= MAX_POLISHED_TERMS;
        Ok(is_small && matches!(self.solve(&mut self.premise(), self.choices(), solver)?, Finding::Nothing))
    }

    /// The first of the limits, for loops or else the others, that a run in which the source is defined may meet.
    pub fn met_limit(&self, of_loops: bool, solver: &mut Solver) -> Result<Option<Obstacle>, ExternalError> {
        let mut prover = self.source.prover();
        let limits = self.limits.iter().filter(|limit| limit.is_loop == of_loops);
        let is_impossible = |limit: &&Limit<'t>| prover.rules_out(limit.when.like(1), limit.when, 2);
        let limits: Vec<_> = limits.skip_while(is_impossible).collect();
        let Some(first) = limits.first() else { return Ok(None) };
        let any = first.when.terms().any(limits.iter().map(|limit| limit.when));
        // A pass is given loops as they come, and few of those have a bound that only a long search can find.
        if of_loops && self.source.setting.is_in_place() && any.has_lookup() {
            return Ok(Some(first.obstacle.clone()));
        }
        Ok(match self.solve(&mut (self.premise() & any), &[], solver)? {
            Finding::Nothing => None,
            Finding::Counterexample(model) => {
                limits.iter().find(|limit| model.holds(limit.when)).or(Some(first)).map(|it| it.obstacle.clone())
            }
            Finding::Unsure(_) => Some(first.obstacle.clone()),
        })
    }

    /// Looks for inputs within the limits on which no choice of the source avoids all faults. If arguments may be
    /// `undef`, it takes for granted that there are no such inputs without `undef`, unless the run is pooled,
    /// which is asked only once.
    pub fn refute(&self, sets: Sets, solver: &mut Solver) -> Result<Finding<'t>, ExternalError> {
        let within = !self.premise().terms().any(self.limits.iter().map(|limit| limit.when));
        let mut finding = Finding::Nothing;
        for happens in self.independent_faults() {
            if solver.work() > self.source.setting.options.work {
                return Ok(unsure("the solver reached its limit"));
            }
            match self.refute_by(self.premise() & within & happens, sets, solver)? {
                Finding::Nothing => {}
                found @ Finding::Counterexample(_) => return Ok(found),
                unsure if !self.fits(happens) => return Ok(unsure),
                Finding::Unsure(_) if matches!(finding, Finding::Unsure(_)) => {}
                unsure => finding = unsure,
            }
        }
        Ok(finding)
    }

    fn refute_by(&self, mut formula: Term<'t>, sets: Sets, solver: &mut Solver) -> Result<Finding<'t>, ExternalError> {
        let (terms, draws, mut avoided, mut doubted) = (formula.terms(), self.draws(), FxHashSet::default(), None);
        for _ in 0..MAX_ROUNDS {
            if !self.fits(formula) {
                return Ok(doubted.map_or_else(|| unsure("it is too large"), Finding::Unsure));
            }
            let picks = Picks::new(formula, draws, sets);
            if !draws[0].is_empty() && !picks.has_two_draws() && self.source.setting.foreign != Foreign::Pooled {
                return Ok(Finding::Nothing);
            }
            let imitations = [false, true].map(|is_reversed| formula.substitute(&self.imitation(formula, is_reversed)));
            let mut likely = (formula & terms.all(imitations)).substitute(&picks.picked);
            let mut model = match self.solve(&mut likely, &[self.choices(), &picks.selectors].concat(), solver)? {
                Finding::Counterexample(model) => model,
                other => return Ok(doubted.map_or(other, Finding::Unsure)),
            };
            picks.complete(&mut model, draws);
            let (conditions, reasons): (Vec<_>, Vec<_>) = self.precautions(likely).into_iter().unzip();
            let needed = broken(conditions.clone(), &model, &avoided);
            let Some(first) = needed.first() else {
                let is_plain = draws[0].is_empty() && self.choices_in(formula).is_empty();
                return Ok(Finding::Counterexample(if is_plain {
                    self.polished(likely, model, solver)
                } else {
                    model
                }));
            };
            doubted = doubted.or_else(|| Some(reasons[conditions.iter().position(|it| it == first)?].clone()));
            formula = formula & terms.all(needed.iter().copied());
            avoided.extend(needed);
        }
        Ok(unsure("the solver reached its limit"))
    }

    /// What must hold of a counterexample for it to be real, and why.
    fn precautions(&self, formula: Term<'t>) -> Vec<(Term<'t>, Obstacle)> {
        let (terms, objects) = (formula.terms(), self.source.setting.objects);
        let against_doubts = self.doubts.iter().map(|doubt| {
            let feigned = self.failures.iter().filter(|failure| (doubt.concerns)(failure.fault));
            let concerns_all = feigned.clone().count() == self.failures.len();
            let matters = if concerns_all { terms.truth(true) } else { terms.any(feigned.map(|it| it.happens())) };
            (!(doubt.when & matters), doubt.obstacle.clone())
        });
        let overlap =
            Obstacle { reason: "they differ only if an object takes the place of another".to_owned(), span: None };
        let separations = objects.separations(&objects.mentioned(&formula.lookups()));
        // A pass may turn a copy into a load and a store, as LLVM does, although one poison byte then spoils the others.
        let copies = self.source.setting.is_in_place() && self.source.accesses.iter().any(|it| it.parts.is_empty());
        let spreading =
            Obstacle { reason: "they differ only if copied memory is partly poison".to_owned(), span: None };
        let poisons = formula.lookups().into_iter().filter(|lookup| copies && Table::ByteIsPoison.gives(*lookup));
        let reason = "it matters whether there is an object at an address that was made from an integer".to_owned();
        let vacancy = Obstacle { reason, span: None };
        let allocations = formula.lookups().into_iter().filter(|lookup| Table::IsAllocated.gives(*lookup));
        against_doubts
            .chain(allocations.map(|is_allocated| (is_allocated, vacancy.clone())))
            .chain(poisons.map(|poison| (!poison, spreading.clone())))
            .chain(separations.into_iter().map(|(_, _, are_apart)| (are_apart, overlap.clone())))
            .collect()
    }

    /// Prefers inputs that are not poison, low addresses and small integers.
    fn polished(&self, formula: Term<'t>, model: Model<'t>, solver: &mut Solver) -> Model<'t> {
        let (terms, inputs) = (formula.terms(), self.source.setting.arguments.concat());
        if formula.has_lookup() && formula.cone().len() > MAX_POLISHED_TERMS {
            return model;
        }
        let rules = |model: &Model<'t>| {
            let precautions = self.precautions(formula).into_iter().map(|(condition, _)| condition);
            Some(terms.all(self.facts(formula, model).ok()?.into_iter().chain(precautions)))
        };
        let Some(mut wanted) = rules(&model).map(|rules| rules & formula) else { return model };
        let (mut better, lookups) = (model.clone(), formula.lookups());
        for poison in inputs.iter().map(|lane| lane.poison) {
            let mut without = better.clone();
            without.set(poison, rulec_dsl::Bits::new(1, 0));
            if without.holds(wanted) {
                (better, wanted) = (without, wanted & !poison);
            }
        }
        let of = |table: Table| lookups.iter().copied().filter(move |lookup| table.gives(*lookup));
        let below =
            |digits: u32| move |term: Term<'t>| term.resize(digits.min(term.width())).resize(term.width()).equals(term);
        let pointers = || inputs.iter().filter(|lane| lane.provenance.is_some());
        let wishes = [
            terms.all(of(Table::ByteIsPoison).map(|poison| !poison)),
            terms.all(pointers().map(|lane| lane.bits()).chain(of(Table::Start)).map(below(12))),
            terms.all(pointers().map(|lane| lane.object()).map(below(2))),
            terms.all(of(Table::Outcome).filter(|it| it.width() > 1).map(below(4))),
            terms.all(
                of(Table::Byte)
                    .map(|byte| (byte.operands()[2].slice(0, 2).is_zero() | byte.is_zero()) & below(4)(byte)),
            ),
        ];
        for wish in wishes {
            if let Some(found) = if better.holds(wish) { Some(better.clone()) } else { solver.glance(wanted & wish) } {
                (better, wanted) = (found, wanted & wish);
            }
        }
        let is_integer =
            |lane: &&Lane| lane.ty.kind == rulec_dsl::Kind::Int && !(lane.provenance.is_some() && formula.has_lookup());
        let better = solver.shrink(
            wanted,
            &inputs.iter().filter(is_integer).take(8).map(|it| it.bits()).collect::<Vec<_>>(),
            better,
        );
        if rules(&better).is_some_and(|rules| better.holds(rules)) { better } else { model }
    }
}
