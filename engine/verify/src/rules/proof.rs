//! Takes one rule through all its instances to a verdict.

use super::instance::{Breadth, EXTREME_LANE_COUNTS, EXTREME_WIDTHS, Instance, Occurrence, instances};
use super::obligation::{Obligation, Subject};
use super::scene::Pins;
use super::{Judgement, Stop, Verdict};
use crate::random::Random;
use crate::solver::{Solver, Terms, smtlib};
use rulec_dsl::{Kept, Library, Rule, Type};
use rustc_hash::FxHashSet;

/// The samples that are shared among the instances that are not proved, and the least that each aims for.
const SAMPLES: u32 = 600;
const SAMPLES_EACH: u32 = 20;
/// All the instances of a rule may take the work of so many of the longest searches.
const SEARCHES_PER_RULE: u64 = 30;
/// What holds for one lane of a lanewise rule holds for all, so one instance with each of these is enough.
const LANEWISE_COUNTS: [u16; 2] = [2, 3];

/// How many choices of types are tested for each extreme width or length, and the samples that share each.
const EXTREME_CHOICES: usize = 2;
const EXTREME_SAMPLES: u32 = 12;

/// What is done with each instance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Prove,
    Test,
}

pub(super) struct Proof<'a> {
    library: &'a Library,
    rule: &'a Rule,
    solver: Solver,
    /// The instances at which the guards are not plainly false.
    covered: FxHashSet<Instance>,
    lane_counts: FxHashSet<u16>,
    types: Vec<String>,
    unproved: Vec<Instance>,
    /// Whether the guards can hold. `None` if the solver could not tell.
    applies: Option<bool>,
    /// Why a proof is not the whole truth.
    trust: Option<&'static str>,
}

impl<'a> Proof<'a> {
    pub fn new(library: &'a Library, rule: &'a Rule, solver: Solver) -> Proof<'a> {
        let (covered, lane_counts, types, unproved) = Default::default();
        Proof { library, rule, solver, covered, lane_counts, types, unproved, applies: Some(false), trust: None }
    }

    /// Judges the rule at one occurrence, or else at the listed types.
    pub fn judge(mut self, method: Method, at: Option<Occurrence>) -> Result<Judgement, Stop> {
        let (library, rule) = (self.library, self.rule);
        if let Some(mistake) = rule.mistake(library) {
            return Ok(Verdict::Faulty(mistake.message).into());
        }
        if let Some(assumption) = library.assumed(rule.requires).find(|assumption| assumption.test.is_none()) {
            return Ok(Verdict::Trusted(format!("it assumes `{}`", assumption.name)).into());
        }
        let visit = |proof: &mut Self, subject: Subject, obligations: &[Obligation]| {
            proof.instance(method, subject, obligations)
        };
        if let Some(at) = at {
            self.each_instance(at.instances(library, rule)?, false, Terms::default, visit)?;
        } else {
            let named = rule.type_use(library);
            for breadth in [Breadth::Usual, Breadth::Long, Breadth::Thorough] {
                if self.applies == Some(false) {
                    self.each_instance(
                        instances(library, rule, &named, breadth)?,
                        named.is_lanewise,
                        Terms::default,
                        visit,
                    )?;
                }
            }
            self.test_extremes(instances(library, rule, &named, Breadth::Extreme)?.collect())?;
        }
        if method == Method::Test {
            let stride = self.unproved.len().div_ceil((SAMPLES / SAMPLES_EACH) as usize).max(1);
            self.unproved = self.unproved.into_iter().step_by(stride).collect();
        }
        let (samples, untested) = self.test_the_rest(method)?;
        let unproved = self.unproved.first().map(|instance| instance.describe(rule));
        let verdict = match (self.applies, unproved, untested) {
            (Some(false), ..) if rule.requires.assumed != 0 => {
                Verdict::Faulty("never applies, because nothing satisfies its guards and assumptions".to_owned())
            }
            (Some(false), ..) => Verdict::Inapplicable,
            (None, ..) => Verdict::Undecided("the solver cannot tell whether its guards can hold".to_owned()),
            (.., Some(types)) => {
                Verdict::Undecided(format!("for {types}, it is too hard to prove, and no sample passes its guards"))
            }
            (_, Some(from), _) => Verdict::Undecided(format!("the solver gives up at {from}; {samples} samples agree")),
            _ => self.trust.map_or(Verdict::Proved, |reason| Verdict::Trusted(reason.to_owned())),
        };
        Ok(Judgement { verdict, types: self.types })
    }

    /// A script for each goal, exactly as the meanings state it. The rule is right if all are unsatisfiable.
    pub fn scripts(mut self) -> Result<Vec<String>, Stop> {
        let mut scripts = Vec::new();
        let named = self.rule.type_use(self.library);
        let all = instances(self.library, self.rule, &named, Breadth::Usual)?;
        self.each_instance(all, named.is_lanewise, Terms::verbatim, |proof, subject, obligations| {
            let goals = obligations.iter().flat_map(|obligation| &obligation.sides).flat_map(|sides| &sides.goals);
            let heading = format!("; for {}\n", subject.instance.describe(proof.rule));
            scripts.extend(goals.map(|goal| heading.clone() + &smtlib(goal.formula, &goal.choices)));
            Ok(())
        })?;
        Ok(scripts)
    }

    fn each_instance(
        &mut self,
        all: impl IntoIterator<Item = Instance>,
        is_lanewise: bool,
        new_terms: fn() -> Terms,
        mut visit: impl FnMut(&mut Self, Subject, &[Obligation]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (library, rule) = (self.library, self.rule);
        for instance in all {
            let lanes = instance.types.iter().map(|ty| ty.lanes).max().unwrap_or(1);
            let is_wanted = LANEWISE_COUNTS.contains(&lanes) && !self.lane_counts.contains(&lanes);
            if self.covered.contains(&if is_lanewise && !is_wanted { instance.scalar() } else { instance.clone() }) {
                continue;
            }
            let (terms, subject) = (new_terms(), Subject { library, rule, instance: &instance });
            let obligations = subject.obligations(&terms, &Pins::default()).map_err(|error| subject.fault(&error))?;
            if !obligations.is_empty() {
                visit(self, subject, &obligations)?;
                self.lane_counts.insert(lanes);
                self.covered.insert(instance);
            }
        }
        Ok(())
    }

    /// Once one instance is too hard, the wider ones are only tested.
    fn instance(&mut self, method: Method, subject: Subject, obligations: &[Obligation]) -> Result<(), Stop> {
        let is_given_up =
            method == Method::Test || !self.unproved.is_empty() || self.solver.has_spent(SEARCHES_PER_RULE);
        if is_given_up || !subject.check(obligations, &mut self.solver)? {
            self.unproved.push(subject.instance.clone());
        }
        for obligation in obligations {
            let sides = obligation.sides.as_ref().ok();
            if self.applies != Some(true) {
                // Poison satisfies any assumption, so the pattern must also be defined.
                let assumes = sides.filter(|_| self.rule.requires.assumed != 0);
                let also = assumes.map_or(obligation.admitted, |sides| sides.pattern.is_demanding());
                let possible = obligation.is_possible(also, &mut self.solver)?;
                self.applies = if possible == Some(false) { self.applies } else { possible };
            }
            if sides.is_some_and(|sides| !sides.pattern.effects.events.is_empty()) {
                self.trust = Some("it does the same events, whose meaning is only a name");
            } else if sides.is_some_and(|sides| sides.kept == Some(Kept::PresumedSteps)) {
                self.trust = Some("its instruction is presumed to be atomic, but does not say `indivisible`");
            }
        }
        let types = subject.instance.describe(self.rule);
        if !types.is_empty() && self.types.last() != Some(&types) {
            self.types.push(types);
        }
        Ok(())
    }

    /// Runs the rule on random values at types that are too large for a proof, where a count or a constant may overflow.
    fn test_extremes(&mut self, all: Vec<Instance>) -> Result<(), Stop> {
        let by_width = EXTREME_WIDTHS.map(|bits| (bits, 1));
        let mut random = Random(0);
        for (bits, lanes) in by_width.into_iter().chain(EXTREME_LANE_COUNTS.map(|lanes| (0, lanes))) {
            let is_extreme = |ty: &Type| ty.lanes == lanes && (lanes > 1 || ty.bits == bits);
            let choices = all.chunk_by(|first, second| first.types == second.types);
            let mut tested = 0;
            for choice in choices.filter(|choice| choice[0].types.iter().any(is_extreme)) {
                let mut applies = false;
                for instance in choice {
                    let subject = Subject { library: self.library, rule: self.rule, instance };
                    let wanted = EXTREME_SAMPLES.div_ceil(choice.len() as u32);
                    applies |= subject.trial(wanted, &mut random, &mut self.solver)?.is_some();
                }
                tested += usize::from(applies);
                if tested == EXTREME_CHOICES {
                    break;
                }
            }
        }
        Ok(())
    }

    /// How many samples the unproved instances passed, and the first that could apply but got none.
    fn test_the_rest(&mut self, method: Method) -> Result<(u32, Option<String>), Stop> {
        let wanted = (SAMPLES / self.unproved.len().max(1) as u32).max(SAMPLES_EACH);
        let (mut total, mut untested, mut random) = (0, None, Random(0));
        for instance in &self.unproved {
            let subject = Subject { library: self.library, rule: self.rule, instance };
            let passed = subject.trial(wanted, &mut random, &mut self.solver)?.unwrap_or(0);
            total += passed;
            if passed == 0 && untested.is_none() && method == Method::Prove {
                let terms = Terms::default();
                let obligations =
                    subject.obligations(&terms, &Pins::default()).map_err(|error| subject.fault(&error))?;
                untested = (!subject.check(&obligations, &mut self.solver)?).then(|| instance.describe(self.rule));
            }
        }
        Ok((total, untested))
    }
}
