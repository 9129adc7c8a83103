//! The questions that decide a pair at one bound on its loops, in the order in which they are asked.

use super::execute::{Execution, Plan};
use super::foreign::Foreign;
use super::licence::{Liberty, has_licence};
use super::lockstep::Guide;
use super::memory::Twins;
use super::objects::Objects;
use super::refine::Question;
use super::search::Finding;
use super::setting::{Role, Setting, Side};
use super::undef::Sets;
use super::{Inputs, Modelled, Obstacle, Options, Pair, Refinement, Witness, attribute};
use crate::solver::{ExternalError, Solver, Terms};
use rulec_dsl::Library;

/// The exact question about foreign `undef` seldom decides a large change by a pass, so it gets this fraction of the terms.
const EXACT_SHARE: usize = 4;

pub enum Verdict {
    Final(Refinement),
    /// Nothing is wrong within the bound, but a loop may exceed it.
    Bounded(Obstacle),
}

/// What the instructions that have a licence to be inexact give.
#[derive(Clone, Copy, PartialEq)]
enum Licences {
    Unused,
    UsedBySource,
    UsedByTarget,
}

/// Either ends a question early.
enum Stop {
    Obstacle(Obstacle),
    External(ExternalError),
}

impl From<Obstacle> for Stop {
    fn from(obstacle: Obstacle) -> Stop {
        Stop::Obstacle(obstacle)
    }
}

impl From<ExternalError> for Stop {
    fn from(error: ExternalError) -> Stop {
        Stop::External(error)
    }
}

fn undecided(reason: impl Into<String>) -> Verdict {
    Verdict::Final(Refinement::Undecided(Obstacle { reason: reason.into(), span: None }))
}

pub fn check(pair: Pair, library: &Library, options: Options, solver: &mut Solver) -> Result<Verdict, ExternalError> {
    let terms = &Terms::default();
    let objects = &Objects::new(terms, [pair.source, pair.target]);
    let setting = &match Setting::new(objects, library, options, Foreign::Absent) {
        Ok(setting) => setting,
        Err(obstacle) => return Ok(Verdict::Final(Refinement::Undecided(obstacle))),
    };
    let mut ask = |undefs: &[usize], licences, may_be_undef: &mut Vec<usize>| match setting.ask(
        undefs,
        licences,
        may_be_undef,
        solver,
    ) {
        Ok(verdict) => Ok(verdict),
        Err(Stop::Obstacle(obstacle)) => Ok(Verdict::Final(Refinement::Undecided(obstacle))),
        Err(Stop::External(error)) => Err(error),
    };
    let is_proved = |verdict: &Verdict| matches!(verdict, Verdict::Final(Refinement::Proved { .. }));
    let mut undefs = Vec::new();
    let mut verdict = ask(&[], Licences::Unused, &mut undefs)?;
    if !is_proved(&verdict) || options.inputs == Inputs::NeverUndef {
        undefs.clear();
    }
    if !undefs.is_empty() {
        match ask(&undefs, Licences::Unused, &mut Vec::new())? {
            Verdict::Final(Refinement::Proved { .. }) => {}
            Verdict::Final(Refinement::Undecided(Obstacle { reason, span })) => {
                let reason = format!("{reason}; the values agree if no argument is `undef`");
                verdict = Verdict::Final(Refinement::Undecided(Obstacle { reason, span }));
            }
            other => verdict = other,
        }
    }
    let is_licensed = |side: Side| has_licence(&side.module.pools, side.function);
    let verdict = match verdict {
        Verdict::Final(Refinement::Refuted(_)) if is_licensed(pair.source) => {
            match ask(&undefs, Licences::UsedBySource, &mut Vec::new())? {
                refuted @ Verdict::Final(Refinement::Refuted(_)) => refuted,
                _ => undecided(
                    "they differ, but the source's `reassoc`, `arcp`, `contract`, `afn` or `!fpmath` may allow that",
                ),
            }
        }
        _ if is_proved(&verdict) && is_licensed(pair.target) => {
            match ask(&[], Licences::UsedByTarget, &mut Vec::new())? {
                Verdict::Final(Refinement::Proved { .. }) => verdict,
                Verdict::Final(Refinement::Refuted(_)) => undecided(
                    "the target has `reassoc`, `arcp`, `contract`, `afn` or `!fpmath` where the source has not, which may change its value",
                ),
                unknown => unknown,
            }
        }
        _ => verdict,
    };
    if !is_proved(&verdict) || options.inputs == Inputs::NeverUndef || !setting.history.has_met_foreign.get() {
        return Ok(verdict);
    }
    Ok(check_foreign(pair, library, options, &undefs, solver)?
        .map_or(verdict, |obstacle| Verdict::Final(Refinement::Undecided(obstacle))))
}

/// Why a pair that is otherwise proved may not hold with [foreign `undef`](super::foreign). It is never refuted by that,
/// since LLVM's own passes, and pairs that were written for Alive2, take it that there is none.
fn check_foreign(
    pair: Pair,
    library: &Library,
    options: Options,
    undefs: &[usize],
    solver: &mut Solver,
) -> Result<Option<Obstacle>, ExternalError> {
    let mut ask = |foreign, undefs: &[usize]| {
        let share = if foreign == Foreign::Exact && pair.is_in_place() { EXACT_SHARE } else { 1 };
        let (terms, options) = (&Terms::default(), Options { terms: options.terms / share, ..options });
        let objects = &Objects::new(terms, [pair.source, pair.target]);
        let setting = Setting::new(objects, library, options, foreign);
        let answer = match &setting {
            Ok(setting) => setting.ask(undefs, Licences::Unused, &mut Vec::new(), solver),
            Err(obstacle) => Err(obstacle.clone().into()),
        };
        match answer {
            Ok(Verdict::Final(refinement)) => Ok(refinement),
            Ok(Verdict::Bounded(obstacle)) | Err(Stop::Obstacle(obstacle)) => Ok(Refinement::Undecided(obstacle)),
            Err(Stop::External(error)) => Err(error),
        }
    };
    let is_proved = |answer: &Refinement| matches!(answer, Refinement::Proved { .. });
    let mut answer = ask(Foreign::Pooled, undefs)?;
    if !is_proved(&answer) {
        answer = ask(Foreign::Exact, &[])?;
        if is_proved(&answer) && !undefs.is_empty() {
            answer = ask(Foreign::Exact, undefs)?;
        }
    }
    Ok(match answer {
        Refinement::Proved { .. } => None,
        Refinement::Refuted(_) => {
            let reason = "they may differ if memory or a callee's result holds `undef`, and agree otherwise";
            Some(Obstacle { reason: reason.to_owned(), span: None })
        }
        Refinement::Undecided(Obstacle { reason, span }) => {
            let reason = format!("{reason}; they agree if neither memory nor a callee's result holds `undef`");
            Some(Obstacle { reason, span })
        }
    })
}

impl<'a, 't> Setting<'a, 't> {
    /// `may_be_undef` gets the positions of the arguments for which `undef` would not make the source undefined.
    fn ask(
        &'a self,
        undefs: &[usize],
        licences: Licences,
        may_be_undef: &mut Vec<usize>,
        solver: &mut Solver,
    ) -> Result<Verdict, Stop> {
        let plan = Plan { undef_arguments: undefs, unroll: self.options.unroll };
        let liberty = |user| if licences == user { Liberty::Free(Vec::new()) } else { Liberty::Exact };
        let mut source = Execution::new(self, Role::Source, liberty(Licences::UsedBySource)).run(plan)?;
        may_be_undef.extend((0..self.arguments.len()).filter(|index| {
            !attribute::requires_defined(&source.module.pools, source.attributes.parameter(*index))
                && !self.arguments[*index].iter().all(|lane| source.required.contains(&lane.bits()))
        }));
        let is_first = undefs.is_empty() && licences == Licences::Unused && self.foreign == Foreign::Absent;
        let is_long = self.is_in_place() || !source.accesses.is_empty() || !source.calls.is_empty();
        if is_long && licences == Licences::Unused {
            let mut target = self.follow(&source, plan, || Liberty::Exact, true)?;
            let prover = target.guide.take().map_or_else(|| source.prover(), |guide| guide.prover);
            let question = Question::new(&mut source, &mut target)?;
            if question.is_obvious(prover) {
                return question.conclude(is_first, solver);
            }
        }
        let mut target = self.follow(&source, plan, || liberty(Licences::UsedByTarget), false)?;
        if licences == Licences::UsedByTarget {
            source = Execution::new(self, Role::Source, target.liberty.followed()).run(plan)?;
        }
        let mut question = Question::new(&mut source, &mut target)?;
        if !question.is_within_reach() {
            return Ok(undecided("it is too large"));
        }
        if is_long {
            question.narrow();
        }
        let mut finding = question.refute(Sets::Any, solver)?;
        if !undefs.is_empty() && matches!(finding, Finding::Counterexample(_)) {
            finding = question.refute(Sets::Whole, solver)?;
            if !matches!(finding, Finding::Counterexample(_)) {
                return Ok(undecided("they differ if an argument is partly `undef`"));
            }
        }
        match finding {
            Finding::Nothing => question.conclude(is_first, solver),
            Finding::Unsure(obstacle) => Err(obstacle.into()),
            Finding::Counterexample(model) => Ok(match question.failure(&model) {
                Some(failure) => Verdict::Final(Refinement::Refuted(Box::new(Witness::new(
                    failure,
                    [question.source, question.target],
                    &model,
                )))),
                None => undecided("the solver reached its limit"),
            }),
        }
    }

    /// Runs the target, with the twins of the source's local objects that fit best.
    fn follow(
        &'a self,
        source: &Execution<'a, 't>,
        plan: Plan,
        liberty: impl Fn() -> Liberty<'t>,
        in_lockstep: bool,
    ) -> Modelled<Execution<'a, 't>> {
        let run = |twins| {
            let mut target = Execution::new(self, Role::Target, liberty());
            target.twins = twins;
            target.readers = source.calls.iter().filter(|call| !call.is_event).cloned().collect();
            target.source_undefs = source.undefs.clone();
            target.guide = in_lockstep.then(|| Guide::new(source));
            target.run(plan)
        };
        let target = run(Twins { candidates: source.locals.clone(), ..Twins::default() })?;
        source.better_twins(&target).map_or(Ok(target), run)
    }
}

impl Question<'_, '_, '_> {
    /// The verdict when nothing fails within the limits.
    fn conclude(&self, is_first: bool, solver: &mut Solver) -> Result<Verdict, Stop> {
        if let Some(obstacle) = self.met_limit(false, solver)? {
            return Err(obstacle.into());
        }
        if let Some(obstacle) = self.met_limit(true, solver)? {
            return Ok(Verdict::Bounded(obstacle));
        }
        let is_vacuous = is_first && !self.source.setting.is_in_place() && self.is_vacuous(solver)?;
        Ok(Verdict::Final(Refinement::Proved { is_vacuous }))
    }
}
