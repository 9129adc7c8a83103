//! States what would make a rule wrong, as formulas.

use super::instance::Instance;
use super::pattern::{Pattern, lanes};
use super::result::{Computed, Replacement, misfit};
use super::scene::{Cell, Effects, Evaluated, Input, Pins, Scene, lookup};
use crate::solver::{Term, Terms, grouped};
use rulec_dsl::{Datum, EvaluationError, Evaluator, Kept, Library, Role, Rule, Type, Value};

/// The most ways that a rule's undecidable conditions may fall out.
const MAX_PATHS: usize = 1024;

/// The rule is wrong if the formula can be true whatever the choices are.
pub(super) struct Goal<'t> {
    pub formula: Term<'t>,
    pub choices: Vec<Term<'t>>,
    /// The result is what allows too little, which only `=` forbids.
    pub backward: bool,
}

/// One instance of a rule, on one path through its conditions.
pub(super) struct Obligation<'t> {
    /// Whether the guards hold, and the inputs take this path.
    pub admitted: Term<'t>,
    pub inputs: Vec<(Input, Type, Term<'t>)>,
    /// An error is a mistake in the rule if this path can be taken.
    pub sides: Evaluated<Sides<'t>>,
}

pub(super) struct Sides<'t> {
    pub pattern: Behaviour<'t>,
    pub result: Behaviour<'t>,
    /// The value of each node of the pattern, and of each term of the result.
    pub nodes: Vec<Datum>,
    pub terms: Vec<Computed>,
    pub goals: Vec<Goal<'t>>,
    /// What the result keeps of the accesses, if the pattern is atomic.
    pub kept: Option<Kept>,
}

pub(super) struct Behaviour<'t> {
    /// The bits of each lane, or of each result of a window's instructions, and whether they are poison.
    pub lanes: Vec<(Term<'t>, Term<'t>)>,
    pub effects: Effects<'t>,
}

/// What a rule is stated for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub library: &'a Library,
    pub rule: &'a Rule,
    pub instance: &'a Instance,
}

impl Subject<'_> {
    /// An obligation for each path on which the guards are not plainly false.
    pub fn obligations<'t>(self, terms: &'t Terms, pins: &Pins) -> Evaluated<Vec<Obligation<'t>>> {
        let mut all = Vec::new();
        // The engine takes `=` both ways only where the flags are exactly those written.
        for backward in [false, true].into_iter().filter(|backward| !backward || self.rule.role == Role::Equality) {
            let mut plan = Some(Vec::new());
            for count in 0.. {
                let Some(decisions) = plan.take() else { break };
                if count == MAX_PATHS {
                    return Err(EvaluationError::new(
                        "too many conditions choose between numbers; give their branches a width",
                    ));
                }
                let scene = Scene::new(terms, pins, &decisions);
                let mut pattern = Pattern::new(self.library, self.rule, self.instance, scene, !backward);
                // An operation whose meaning is written for scalars does not exist for vectors.
                let sides = sides(&mut pattern, backward).transpose().filter(|sides| {
                    sides.is_ok() || !self.instance.has_vectors() || pattern.node(&mut Evaluator::default(), 0).is_ok()
                });
                plan = pattern.scene.next_plan();
                let (admitted, inputs) = (terms.all(pattern.scene.conditions), pattern.scene.inputs);
                all.extend(sides.filter(|_| !admitted.is(0)).map(|sides| Obligation { admitted, inputs, sides }));
            }
        }
        Ok(all)
    }
}

/// Runs both sides, unless the rule does not apply.
fn sides<'t>(pattern: &mut Pattern<'_, 't>, backward: bool) -> Evaluated<Option<Sides<'t>>> {
    let (rule, terms, ty, evaluator) =
        (pattern.rule, pattern.scene.terms, pattern.instance.types[0], &mut Evaluator::default());
    let Some(locals) = evaluator.admit(pattern.library, rule, pattern)? else { return Ok(None) };
    // The engine passes over a rule for any type where it would build a vector that does not exist.
    if let Some(error) = misfit(pattern, evaluator, &locals)? {
        return if pattern.instance.has_vectors() { Ok(None) } else { Err(error) };
    }
    let nodes = (0..rule.pattern.len()).map(|node| pattern.node(evaluator, node)).collect::<Evaluated<Vec<_>>>()?;
    pattern.assume(evaluator)?;
    let Replacement { effects, computed, replaced, .. } = Replacement::run(pattern, evaluator, &locals)?;
    let (source, result) = match (rule.role, replaced) {
        (Role::Window(members), Some(replaced)) => {
            let results = |members: &[usize]| {
                let parts = members.iter().flat_map(|member| &computed[*member].parts);
                parts.map(|part| Ok((terms.term(part)?, terms.truth(false)))).collect::<Evaluated<_>>()
            };
            (
                Behaviour { lanes: results(&members)?, effects: replaced },
                Behaviour { lanes: results(&[rule.result])?, effects },
            )
        }
        _ => {
            let own = Effects { undefined: nodes[0].1, ..pattern.effects.clone() };
            let source = Behaviour { lanes: lanes(terms, &nodes[0].0, ty)?, effects: own };
            // A fact may have several parts.
            let result = &computed[rule.result].datum;
            let ty = if matches!(rule.role, Role::Fact(_)) { result.ty } else { ty };
            (source, Behaviour { lanes: lanes(terms, result, ty)?, effects })
        }
    };
    let (allowing, allowed) = if backward { (&result, &source) } else { (&source, &result) };
    let (mistakes, choices) = match (rule.role, result.lanes.first()) {
        (Role::Fact(property), Some((mask, _))) => (
            pattern.holds(evaluator, property, 0, &(*mask).into())?.into_iter().map(|holds| !holds).collect(),
            Vec::new(),
        ),
        _ => (allowed.departures(allowing), allowing.effects.choices.clone()),
    };
    let admitted = terms.all(pattern.scene.conditions.iter().copied());
    let free = unseen(choices, allowed.observations().chain([admitted]));
    let goals = goals(admitted & !allowing.effects.undefined, mistakes, &free, backward);
    let nodes = nodes.into_iter().map(|(datum, _)| datum).collect();
    let is_atomic = rule.is_atomic(pattern.library) && !matches!(rule.role, Role::Fact(_));
    let kept = is_atomic.then(|| evaluator.kept(pattern.library, rule, &locals, pattern));
    Ok(Some(Sides { pattern: source, result, nodes, terms: computed, goals, kept }))
}

/// The choices that are still open. One that a guard or the other side has seen is made already.
fn unseen<'t>(mut choices: Vec<Term<'t>>, observations: impl Iterator<Item = Term<'t>>) -> Vec<Term<'t>> {
    for observation in observations {
        if !choices.is_empty() {
            let seen = observation.variables();
            choices.retain(|choice| !seen.contains(choice));
        }
    }
    choices
}

/// A goal for each mistake, except that those which depend on one choice must be judged together.
fn goals<'t>(premise: Term<'t>, mistakes: Vec<Term<'t>>, free: &[Term<'t>], backward: bool) -> Vec<Goal<'t>> {
    let choices = |mistake: Term<'t>| {
        let mut choices = if free.is_empty() { Vec::new() } else { (premise & mistake).variables() };
        choices.retain(|variable| free.contains(variable));
        choices
    };
    let groups = grouped(mistakes.into_iter().filter(|mistake| !(premise & *mistake).is(0)), choices).into_iter();
    let any = |mistakes| premise & premise.terms().any(mistakes);
    groups
        .map(|(mistakes, choices)| Goal { formula: any(mistakes), choices: Vec::from_iter(choices), backward })
        .collect()
}

impl<'t> Behaviour<'t> {
    /// Whether this leaves anything for another behaviour to get wrong.
    pub fn is_demanding(&self) -> Term<'t> {
        let terms = self.effects.undefined.terms();
        !self.effects.undefined
            & (terms.truth(self.lanes.is_empty()) | terms.any(self.lanes.iter().map(|(_, poison)| !*poison)))
    }

    fn observations(&self) -> impl Iterator<Item = Term<'t>> {
        let Effects { undefined, reads, writes, events, .. } = &self.effects;
        let pairs = self.lanes.iter().chain(reads).chain(writes).flat_map(|(first, second)| [*first, *second]);
        pairs.chain(events.iter().flatten().filter_map(|value| undefined.terms().term(value).ok())).chain([*undefined])
    }

    /// The ways in which this may do what a source without undefined behaviour does not allow.
    fn departures(&self, source: &Behaviour<'t>) -> Vec<Term<'t>> {
        let (own, other, terms) = (&self.effects, &source.effects, self.effects.undefined.terms());
        let lanes = self.lanes.iter().zip(&source.lanes);
        let lanes = lanes.map(|((bits, poison), (wanted, excused))| !*excused & (*poison | !bits.equals(*wanted)));
        let within = |cells: &[Cell<'t>], others: &[Cell<'t>]| {
            let doubtful = cells.iter().filter(|(address, _)| others.iter().all(|(other, _)| other != address));
            terms.all(doubtful.map(|(address, _)| terms.any(others.iter().map(|(other, _)| other.equals(*address)))))
        };
        let last = |cells: &[Cell<'t>], address| lookup(cells, address, terms.number(8, 0));
        let bytes =
            other.writes.iter().map(|(address, _)| !last(&own.writes, *address).equals(last(&other.writes, *address)));
        let is_poison = |cells: &[Cell<'t>], address| lookup(cells, address, terms.truth(false));
        let poison = own
            .poisoned
            .iter()
            .map(|(address, _)| is_poison(&own.poisoned, *address) & !is_poison(&other.poisoned, *address));
        let places =
            [within(&own.reads, &other.reads), within(&own.writes, &other.writes), within(&other.writes, &own.writes)];
        let effects = places.into_iter().chain([same_events(terms, &own.events, &other.events)]).map(|same| !same);
        [own.undefined].into_iter().chain(lanes).chain(effects).chain(bytes).chain(poison).collect()
    }
}

fn same_events<'t>(terms: &'t Terms, own: &[Vec<Value>], other: &[Vec<Value>]) -> Term<'t> {
    let same = |(a, b): (&Value, &Value)| match (terms.term(a), terms.term(b)) {
        (Ok(a), Ok(b)) if a.width() == b.width() => a.equals(b),
        _ => terms.truth(a == b),
    };
    let alike = own.iter().map(Vec::len).eq(other.iter().map(Vec::len));
    terms.truth(alike) & terms.all(own.iter().flatten().zip(other.iter().flatten()).map(same))
}
