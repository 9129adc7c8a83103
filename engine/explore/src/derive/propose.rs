//! From one goal to the texts of the rules that may serve it: sets up the search, and generalises what that finds.

use super::behaviour::{Behaviour, Sample};
use super::code::{Code, Given};
use super::formula::Formula;
use super::generalise::{self, Draft};
use super::goal::Goal;
use super::moves::{Action, Move, Port};
use super::pattern::Pattern;
use super::price::{self, Pricer};
use super::search::{self, Problem};
use super::spelling::{self, Words};
use crate::tape::mask;
use rulec_dsl::{COST_UNIT, Form, Kind, Library, Type};
use rulec_verify::random::Random;
use rustc_hash::{FxHashMap, FxHashSet};

const SAMPLES: usize = 192;
const VECTOR_SAMPLES: usize = 48;
/// What a solution for a goal that the rules do not lower must cost less than.
const NO_LIMIT: u32 = 1 << 20;

const REQUESTS: [&str; 4] = ["add", "copy", "load", "store"];

/// How hard a search tries.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// The most instructions of a solution.
    pub length: usize,
    pub budget: u64,
    /// A solution must have one of these moves.
    pub is_wanted: Option<&'a (dyn Fn(&Move) -> bool + Sync)>,
    /// A rule for just the goal's constants is of use, whatever they are.
    pub keeps_literals: bool,
}

/// Rules for one goal, from the best, of which the first that is proved counts.
pub struct Proposal {
    pub rules: Vec<Words>,
    pub cost: u32,
}

pub struct Proposer<'a> {
    pub pricer: &'a Pricer<'a>,
    pub moves: &'a [Move],
}

impl Proposer<'_> {
    fn library(&self) -> &Library {
        &self.pricer.rules.library
    }

    /// `limit` is what a solution must cost less than.
    pub fn propose(&self, goal: &Goal, limit: Option<u32>, effort: Effort) -> Option<Proposal> {
        let (library, pattern, limit) = (self.library(), &goal.pattern, limit.unwrap_or(NO_LIMIT));
        let moves = self.moves_for(goal, effort);
        let is_final = |own: &&Move| own.output == goal.form && own.cost < limit;
        if limit == 0 || !moves.iter().any(is_final) && limit < NO_LIMIT {
            return None;
        }
        let (behaviour, examples) = (Behaviour::new(library, pattern)?, pattern.examples());
        let constants: Vec<u128> = examples.iter().map(|(_, value)| *value).collect();
        let count = if pattern.has_vectors() { VECTOR_SAMPLES } else { SAMPLES };
        let samples = varied(behaviour.samples(&constants, count, 16 * count, &mut Random(0)));
        if samples.len() < count / 8 {
            return None;
        }
        let is_origin = |own: &Move| goal.origin.as_ref().is_some_and(|(origin, _)| std::ptr::eq(*origin, own));
        // The code generator asks for a copy where it needs an instruction.
        let shortest = usize::from(pattern.as_named(library, "copy").is_some());
        let (givens, numbers) = (self.givens(goal), numbers(goal));
        let solutions = search::solve(&Problem {
            form: goal.form,
            samples: &samples,
            moves,
            is_wanted: if goal.origin.is_some() { Some(&is_origin) } else { effort.is_wanted },
            givens: &givens,
            loaded: self.loaded(goal),
            numbers: &numbers,
            limit,
            length: shortest..effort.length + 1,
            budget: effort.budget,
        });
        let cost = solutions.first()?.cost;
        let mut drafts = generalise::drafts(&behaviour, &examples, pattern.has_vectors(), &solutions);
        let is_arbitrary =
            |draft: &Draft| draft.guard.iter().filter_map(|own| own.pins()).any(|own| !is_notable(examples[own]));
        // The constants of a meaning are not arbitrary, unless they come from the examples of its immediates.
        let is_exact = |draft: &Draft| {
            pattern.size() > 0
                && goal
                    .origin
                    .as_ref()
                    .is_some_and(|(_, numbers)| numbers.iter().all(|number| *number == 0) || draft.computes())
        };
        drafts.retain(|draft| effort.keeps_literals || is_exact(draft) || !is_arbitrary(draft));
        let mut seen = FxHashSet::default();
        let rules = drafts.iter().map(|draft| self.spell(goal, draft)).filter(|words| seen.insert(words.clone()));
        Some(Proposal { rules: rules.collect(), cost })
    }

    fn spell(&self, goal: &Goal, draft: &Draft) -> Words {
        // Between IR terms, a result is held in no form.
        let is_term = self.moves.first().is_some_and(|own| own.action == Action::Operation);
        let form = if is_term && matches!(draft.code, Code::Given(_)) { Form::Effect } else { goal.form };
        spelling::rule(self.library(), &goal.pattern, form, draft)
    }

    fn moves_for(&self, goal: &Goal, effort: Effort) -> Vec<&Move> {
        let (library, pattern) = (self.library(), &goal.pattern);
        let (ordering, has_floats, types) = (pattern.ordering(library), pattern.has_floats(), pattern.nodes());
        let has_condition = types.iter().any(|node| node.ty() == Type::BOOL);
        // A value stays among the registers of its kind, unless the pattern has another.
        let is_near = |form: Form| match form {
            Form::Register(class) => {
                let held = &library.machine.classes[class].types;
                let is_alike = |ty: &Type, own: Type| {
                    if own.lanes > 1 { ty.lanes > 1 } else { ty.lanes == 1 && ty.kind == own.kind }
                };
                // Any constant may be made from an integer.
                let is_source = pattern.size() == 0 && held.iter().any(|ty| ty.kind == Kind::Int && ty.lanes == 1);
                held.is_empty() || is_source || held.iter().any(|ty| types.iter().any(|node| is_alike(ty, node.ty())))
            }
            _ => true,
        };
        // The code generator also asks for these when the registers and the state are all in use.
        let is_request = pattern.ty() != Type::BOOL
            && (pattern.size() == 0
                || pattern.size() == 1 && REQUESTS.iter().any(|name| pattern.as_named(library, name).is_some()));
        let is_useful = |own: &&Move| match &goal.origin {
            _ if is_request && own.disturbs => false,
            Some((origin, _)) => std::ptr::eq(*origin, *own) || own.is_operand(),
            None if own.ordering > ordering || own.has_floats && !has_floats => false,
            None if matches!(own.action, Action::Predicated(_)) => has_condition && effort.length < 3,
            None => {
                is_near(own.output) && own.ports.iter().all(|port| !matches!(port, Port::Held(form) if !is_near(*form)))
            }
        };
        self.moves.iter().filter(is_useful).collect()
    }

    /// The inputs, and the terms by which those that no register holds get into one.
    fn givens(&self, goal: &Goal) -> Vec<Given> {
        let (library, mut givens) = (self.library(), Vec::new());
        let integers =
            library.machine.legal_types().map(|(ty, _)| ty).filter(|ty| ty.kind == Kind::Int && ty.lanes == 1);
        let integers: Vec<Type> = integers.collect();
        for (number, ty) in goal.pattern.inputs().into_iter().enumerate() {
            let input = Pattern::Input(number, ty);
            let mut terms = vec![input.clone()];
            if ty.kind == Kind::Int && library.machine.home(ty).is_none() {
                let name = if ty == Type::BOOL { "zext" } else { "anyext" };
                let wider = integers.iter().filter(|wide| wide.bits > ty.bits);
                terms.extend(wider.filter_map(|wide| Pattern::named(library, name, *wide, vec![input.clone()])));
            } else if goal.pattern.ty() == Type::BOOL && goal.pattern.as_named(library, "trunc").is_some() {
                // This mask goes where the value is known to be 0 or 1, as it is after logic on conditions.
                terms.extend(Pattern::named(library, "and", ty, vec![input.clone(), Pattern::Literal(ty, 1)]));
            }
            for term in terms {
                let forms = price::forms(library).into_iter().filter(|form| price::holds(library, *form, term.ty()));
                let forms = forms.filter(|form| term != goal.pattern || term.size() == 0 && *form != goal.form);
                let priced = forms.filter_map(|form| Some((Some(form), self.pricer.price(&term, form)?.cost)));
                for (form, cost) in priced.chain((ty.kind == Kind::Symbol).then_some((None, 0))) {
                    let given = |behaviour| Given { term: term.clone(), behaviour, form, cost };
                    givens.extend(Behaviour::new(library, &term).map(given));
                }
            }
        }
        givens
    }

    /// Zero and the goal's own constants, in the forms that selection can load them in.
    fn loaded(&self, goal: &Goal) -> Vec<(Form, Type, u128, u32)> {
        let (library, mut loaded) = (self.library(), Vec::new());
        let is_constant = goal.pattern.size() == 0;
        let scalars =
            library.machine.legal_types().map(|(ty, _)| ty).filter(|ty| ty.kind == Kind::Int && ty.lanes == 1);
        for ty in scalars.filter(|ty| !(is_constant && *ty == goal.pattern.ty())) {
            let own = goal.pattern.nodes().into_iter().filter(|node| is_constant || node.ty().lanes == 1);
            let mut values: Vec<u128> =
                [0].into_iter().chain(own.filter_map(Pattern::value).filter(|value| *value <= mask(ty.bits))).collect();
            values.sort_unstable();
            values.dedup();
            for form in price::forms(library).into_iter().filter(|form| price::holds(library, *form, ty)) {
                let priced = |&value: &u128| {
                    Some((form, ty, value, self.pricer.price(&Pattern::Literal(ty, value), form)?.cost))
                };
                loaded.extend(values.iter().filter_map(priced).filter(|(.., cost)| *cost <= 4 * COST_UNIT));
            }
        }
        loaded
    }
}

/// Whether programs have a constant often enough for a rule of its own.
fn is_notable((width, value): (u32, u128)) -> bool {
    [0, 1, 0xff, 0xffff, 0xffff_ffff, mask(width), u128::from(width - 1)].contains(&value)
}

/// What is offered to immediates.
fn numbers(goal: &Goal) -> Vec<i128> {
    if let Some((_, numbers)) = &goal.origin {
        return [&numbers[..], &[0]].concat();
    }
    let widths = goal.pattern.nodes().into_iter().map(|node| i128::from(node.ty().bits)).filter(|bits| *bits > 1);
    let (widest, widths) = (widths.clone().max().unwrap_or(1), widths);
    let of_types = widths.flat_map(|bits| [bits, bits - 1, widest - bits]);
    let (mut numbers, mut seen) = (Formula::numbers(&goal.pattern.examples()), FxHashSet::default());
    numbers.splice(0..0, [0, 1, -1]);
    numbers.extend(of_types);
    numbers.retain(|number| seen.insert(*number));
    numbers
}

/// The same samples, in an order in which the first few have all kinds of result. An equality is seldom true.
fn varied(samples: Vec<Sample>) -> Vec<Sample> {
    let mut counts: FxHashMap<u128, usize> = FxHashMap::default();
    let mut ranked: Vec<_> = samples
        .into_iter()
        .map(|sample| {
            let count = counts.entry(sample.wanted).or_default();
            *count += 1;
            (*count, sample)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, sample)| sample).collect()
}
