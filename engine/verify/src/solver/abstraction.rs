//! Searches with products, quotients and float arithmetic left opaque, knowing only that equal operands give equal
//! results. An operation gets its circuit only once a solution turns out to misuse it.

use super::blast::{Blaster, MAX_GATES};
use super::circuit::{FALSE, Wire};
use super::model::computed;
use super::search::Search;
use super::term::is_commutative;
use super::{Answer, Model, Term};
use rulec_dsl::{Bits, FloatOperation, Primitive};
use rustc_hash::FxHashSet;

/// After so many false solutions, nothing stays opaque.
const MAX_ROUNDS: u32 = 4;
/// Relating each pair of more operations than this costs more than it gives.
const MAX_RELATED: usize = 48;

#[derive(Default)]
pub(super) struct Abstraction<'t> {
    exact: FxHashSet<Term<'t>>,
    rounds: u32,
}

fn is_hard(term: Term) -> bool {
    match term.primitive() {
        Some(Primitive::Multiply | Primitive::UnsignedDivide | Primitive::UnsignedRemainder) => true,
        Some(Primitive::Float(operation)) => !matches!(operation, FloatOperation::Less | FloatOperation::Equal),
        _ => false,
    }
}

impl<'t> Abstraction<'t> {
    /// What an earlier search learned about the same formula is kept. No operation gets its circuit if that would make
    /// more than so many `gates`.
    pub fn search(&mut self, formula: Term<'t>, conflicts: u32, gates: usize, work: &mut u64) -> Answer<'t> {
        let deadline = *work + u64::from(conflicts);
        loop {
            let left = deadline.saturating_sub(*work);
            let is_opaque = |term| self.rounds < MAX_ROUNDS && is_hard(term) && !self.exact.contains(&term);
            let mut blaster = Blaster::new(if self.rounds == 0 { MAX_GATES } else { gates }, is_opaque);
            let goal = match with_lemmas(&mut blaster, formula) {
                Some(FALSE) => return Answer::Impossible,
                Some(goal) => goal,
                None => return Answer::Unknown,
            };
            let mut search = Search::new(&blaster.circuit, goal, &[], work);
            match search.run(left as u32, work) {
                Some(true) => {}
                Some(false) => return Answer::Impossible,
                None => return Answer::Unknown,
            }
            let model = |wanted: &dyn Fn(Term<'t>) -> bool| {
                let mut model = Model::default();
                for term in blaster.order.iter().filter(|term| wanted(**term)) {
                    model.set(*term, search.read(&blaster.words[term]));
                }
                model
            };
            let solution = model(&Term::is_variable);
            if solution.holds(formula) {
                return Answer::Satisfied(solution);
            }
            let claimed = model(&|term| term.is_variable() || is_opaque(term)).values_of(&blaster.order);
            let is_misused =
                |term: &Term<'t>| is_opaque(*term) && computed(*term, &claimed).as_ref() != claimed.get(term);
            let misused: Vec<Term> = blaster.order.iter().copied().filter(is_misused).collect();
            if misused.is_empty() {
                return Answer::Unknown;
            }
            self.exact.extend(misused);
            self.rounds += 1;
        }
    }
}

/// What a term's gates compute from the values of its variables, which tests compare with the evaluator's answer.
pub fn circuit_value<'t>(term: Term<'t>, model: &Model<'t>) -> Option<Bits> {
    let (terms, mut blaster) = (term.terms(), Blaster::new(MAX_GATES, |_| false));
    let pinned = term.variables().into_iter().map(|variable| variable.equals(terms.constant(model.value(variable))));
    let goal = blaster.blast(terms.all(pinned))?[0];
    let word = blaster.blast(term)?.to_vec();
    let mut search = Search::new(&blaster.circuit, goal, &word, &mut 0);
    search.run(u32::MAX, &mut 0)?.then(|| search.read(&word))
}

/// The wire for a formula, together with some truths about its hard operations.
fn with_lemmas<'t>(blaster: &mut Blaster<'t, impl Fn(Term<'t>) -> bool>, formula: Term<'t>) -> Option<Wire> {
    blaster.blast(formula)?;
    let hard: Vec<Term> = blaster.order.iter().copied().filter(|term| is_hard(*term)).take(MAX_RELATED).collect();
    let pairs = hard.iter().enumerate().flat_map(|(index, a)| hard[..index].iter().filter_map(|b| congruence(*a, *b)));
    let lemmas = formula.terms().all(hard.iter().filter_map(|term| bounds(*term)).chain(pairs));
    Some(blaster.blast(formula & lemmas)?[0])
}

fn bounds(result: Term<'_>) -> Option<Term<'_>> {
    let (primitive, operands) = result.application()?;
    let (a, b) = (operands[0], *operands.get(1)?);
    Some(match primitive {
        Primitive::Multiply => (a.is_zero() | b.is_zero()).implies(result.is_zero()),
        Primitive::UnsignedDivide => b.is_zero().select((!result).is_zero(), !a.below(result)),
        Primitive::UnsignedRemainder => b.is_zero().select(result.equals(a), result.below(b) & !a.below(result)),
        _ => return None,
    })
}

/// That two operations of one kind agree where their operands do, even if their widths differ.
fn congruence<'t>(first: Term<'t>, second: Term<'t>) -> Option<Term<'t>> {
    let (primitive, left) = first.application()?;
    let (_, mut right) = second.application().filter(|(other, _)| *other == primitive)?;
    let (narrow, wide) = (left[0].width().min(right[0].width()), left[0].width().max(right[0].width()));
    let same = |a: Term<'t>, b: Term<'t>| match primitive {
        Primitive::Multiply => a.resize(narrow).equals(b.resize(narrow)),
        Primitive::Float(FloatOperation::FromInteger { signed: true, .. }) => {
            a.resize_signed(wide).equals(b.resize_signed(wide))
        }
        Primitive::Float(FloatOperation::FromInteger { .. }) => a.resize(wide).equals(b.resize(wide)),
        Primitive::Float(_) if narrow != wide => a.terms().truth(false),
        Primitive::Float(_) => a.equals(b) | a.is_nan() & b.is_nan(),
        _ => a.resize(wide).equals(b.resize(wide)),
    };
    let all_same = |right: &[Term<'t>]| first.terms().all(left.iter().zip(right).map(|(a, b)| same(*a, *b)));
    let mut premise = all_same(&right);
    if is_commutative(primitive) {
        right.swap(0, 1);
        premise = premise | all_same(&right);
    }
    Some(match primitive {
        Primitive::Float(_) => premise.implies(first.equals(second)),
        Primitive::UnsignedDivide => (premise & !left[1].is_zero()).implies(same(first, second)),
        _ => premise.implies(same(first, second)),
    })
}
