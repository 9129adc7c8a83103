//! Takes one rule through all its instances to a verdict.

use super::instance::{Breadth, Instance, instances};
use super::obligation::{Obligation, Subject};
use super::scene::Pins;
use super::{Judgement, Stop, Verdict};
use crate::random::Random;
use crate::solver::{Solver, Terms, smtlib};
use rulec_dsl::{Library, Rule};
use rustc_hash::FxHashSet;

/// The samples that are shared among the instances that are not proved, and the least that each aims for.
const SAMPLES: u32 = 600;
const SAMPLES_EACH: u32 = 20;
/// All the instances of a rule may take the work of so many of the longest searches.
const SEARCHES_PER_RULE: u64 = 30;
/// What holds for one lane of a lanewise rule holds for all, so one instance with each of these is enough.
const LANEWISE_COUNTS: [u16; 2] = [2, 3];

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
    has_events: bool,
}

impl<'a> Proof<'a> {
    pub fn new(library: &'a Library, rule: &'a Rule, solver: Solver) -> Proof<'a> {
        let (covered, lane_counts, types, unproved) = Default::default();
        Proof { library, rule, solver, covered, lane_counts, types, unproved, applies: Some(false), has_events: false }
    }

    pub fn judge(mut self, method: Method) -> Result<Judgement, Stop> {
        if let Some(assumption) = self.library.assumed(self.rule.requires).find(|assumption| assumption.test.is_none())
        {
            return Ok(Verdict::Trusted(format!("it assumes `{}`", assumption.name)).into());
        }
        for breadth in [Breadth::Usual, Breadth::Long, Breadth::Thorough] {
            if self.applies == Some(false) {
                self.each_instance(breadth, Terms::default, |proof, subject, obligations| {
                    proof.instance(method, subject, obligations)
                })?;
            }
        }
        if method == Method::Test {
            let stride = self.unproved.len().div_ceil((SAMPLES / SAMPLES_EACH) as usize).max(1);
            self.unproved = self.unproved.into_iter().step_by(stride).collect();
        }
        let (samples, untested) = self.test_the_rest(method)?;
        let unproved = self.unproved.first().map(|instance| instance.describe(self.rule));
        let verdict = match (self.applies, unproved, untested) {
            (Some(false), ..) => Verdict::Inapplicable,
            (None, ..) => Verdict::Undecided("the solver cannot tell whether its guards can hold".to_owned()),
            (.., Some(types)) => {
                Verdict::Undecided(format!("for {types}, it is too hard to prove, and no sample passes its guards"))
            }
            (_, Some(from), _) => Verdict::Tested { from, samples },
            _ if self.has_events => {
                Verdict::Trusted("it does the same events, whose meaning is only a name".to_owned())
            }
            _ => Verdict::Proved,
        };
        Ok(Judgement { verdict, types: self.types })
    }

    /// A script for each goal, exactly as the meanings state it. The rule is right if all are unsatisfiable.
    pub fn scripts(mut self) -> Result<Vec<String>, Stop> {
        let mut scripts = Vec::new();
        self.each_instance(Breadth::Usual, Terms::verbatim, |proof, subject, obligations| {
            let goals = obligations.iter().flat_map(|obligation| &obligation.sides).flat_map(|sides| &sides.goals);
            let heading = format!("; for {}\n", subject.instance.describe(proof.rule));
            scripts.extend(goals.map(|goal| heading.clone() + &smtlib(goal.formula, &goal.choices)));
            Ok(())
        })?;
        Ok(scripts)
    }

    fn each_instance(
        &mut self,
        breadth: Breadth,
        new_terms: fn() -> Terms,
        mut visit: impl FnMut(&mut Self, Subject, &[Obligation]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (library, rule, named) = (self.library, self.rule, self.rule.type_use(self.library));
        for instance in instances(library, rule, &named, breadth)? {
            let lanes = instance.types.iter().map(|ty| ty.lanes).max().unwrap_or(1);
            let is_wanted = LANEWISE_COUNTS.contains(&lanes) && !self.lane_counts.contains(&lanes);
            if self.covered.contains(&if named.is_lanewise && !is_wanted {
                instance.scalar()
            } else {
                instance.clone()
            }) {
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
            if self.applies != Some(true) {
                let possible = obligation.is_possible(obligation.admitted, &mut self.solver)?;
                self.applies = if possible == Some(false) { self.applies } else { possible };
            }
            self.has_events |= obligation.sides.as_ref().is_ok_and(|sides| !sides.pattern.effects.events.is_empty());
        }
        let types = subject.instance.describe(self.rule);
        if !types.is_empty() && self.types.last() != Some(&types) {
            self.types.push(types);
        }
        Ok(())
    }

    /// How many samples the unproved instances passed, and the first that could apply but got none.
    fn test_the_rest(&mut self, method: Method) -> Result<(u32, Option<String>), Stop> {
        let wanted = (SAMPLES / self.unproved.len().max(1) as u32).max(SAMPLES_EACH);
        let (mut total, mut untested, mut random) = (0, None, Random(0));
        for instance in &self.unproved {
            let subject = Subject { library: self.library, rule: self.rule, instance };
            let passed = subject.trial(wanted, &mut random, &mut self.solver)?;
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
