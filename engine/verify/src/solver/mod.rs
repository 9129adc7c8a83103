//! Decides formulas over bit vectors, trying the cheapest means first: simplification, algebra, a short SAT search,
//! random values, arithmetic on whole numbers, a split into cases, a long search, and last another solver.
//!
//! ```
//! use rulec_verify::solver::{Answer, Solver, Terms};
//!
//! let terms = Terms::default();
//! let (x, y) = (terms.variable(64), terms.variable(64));
//! let wrong = !((x + y) * (x - y)).equals(x * x - y * y);
//! assert!(matches!(Solver::default().solve(wrong)?, Answer::Impossible));
//! # Ok::<(), rulec_verify::solver::ExternalError>(())
//! ```

mod abstraction;
mod algebra;
mod blast;
mod bridge;
mod cases;
mod choices;
mod circuit;
mod expand;
mod external;
mod float;
mod integer;
mod lookup;
mod model;
mod polynomial;
mod propagate;
mod search;
mod simplify;
mod smtlib;
mod term;
mod walk;

pub use abstraction::circuit_value;
pub use bridge::Symbolic;
pub use external::{External, ExternalError};
pub use integer::is_refuted_over_integers;
pub use model::Model;
pub(crate) use propagate::{conjuncts, grouped};
pub(crate) use smtlib::smtlib;
pub use term::{Term, Terms};
pub(crate) use walk::{Sketch, cone};

use crate::random::Random;
use abstraction::Abstraction;
use cases::Split;
use propagate::{Propagated, independent_parts};
use rulec_dsl::{Bits, Primitive};
use rustc_hash::FxHashSet;

/// The limits of a search that is tried before other means.
const QUICK_CONFLICTS: u32 = 1500;
const QUICK_GATES: usize = 3000;
/// Within a case it takes this fraction of the case's limit, but no fewer conflicts than a short search.
const QUICK_SHARE: u32 = 20;
const SHORT_CONFLICTS: u32 = 100;
/// Rebuilding a formula counts as one conflict for so many terms.
const TERMS_PER_CONFLICT: usize = 8;
/// The limit of the longest search, unless another is set.
pub const DEFAULT_CONFLICTS: u32 = 30_000;
/// The limit of the search that a formula with lookups gets before it is split into cases.
const PLAIN_CONFLICTS: u32 = 150_000;
/// A circuit that is too large for its limit of conflicts is not built.
const GATES_PER_CONFLICT: usize = 10;
/// All the cases of a split may take so many times the work of the longest search.
const SPLIT_ALLOWANCE: u64 = 5;
const RANDOM_TRIES: u32 = 200;
/// How many splits into cases may lie one within the other.
const MAX_DEPTH: u32 = 2;

#[derive(Debug)]
pub enum Answer<'t> {
    /// The formula has been evaluated on these values, and is true.
    Satisfied(Model<'t>),
    Impossible,
    /// The limits were reached.
    Unknown,
}

/// Remembers what it has shown to be impossible, so that a formula with other variables, such as the next lane of a
/// vector, costs nothing. The same formulas in the same order always get the same answers.
pub struct Solver {
    conflicts: u32,
    external: Option<External>,
    impossible: FxHashSet<term::Shape>,
    /// All that the searches have taken so far.
    work: u64,
}

impl Default for Solver {
    fn default() -> Solver {
        Solver::new(DEFAULT_CONFLICTS, None)
    }
}

impl Solver {
    /// A solver whose longest search takes so many conflicts, and which then asks another solver if one is given.
    pub fn new(conflicts: u32, external: Option<External>) -> Solver {
        Solver { conflicts, external, impossible: FxHashSet::default(), work: 0 }
    }

    /// Whether all the formulas so far took more work than so many of the longest searches.
    pub(crate) fn has_spent(&self, searches: u64) -> bool {
        self.work > searches * u64::from(self.conflicts.max(DEFAULT_CONFLICTS))
    }

    /// Looks for values of the variables that make a formula of one bit true.
    pub fn solve<'t>(&mut self, formula: Term<'t>) -> Result<Answer<'t>, ExternalError> {
        let has_lookup = formula.has_lookup();
        self.with_lookups(formula, self.conflicts, |solver, formula| {
            // What makes a formula about memory hard is seldom arithmetic, so cases come only after a plain search.
            if has_lookup {
                let answer = solver.decide(formula, solver.conflicts.min(PLAIN_CONFLICTS), MAX_DEPTH);
                if !matches!(answer, Answer::Unknown) || solver.conflicts < DEFAULT_CONFLICTS {
                    return Ok(answer);
                }
            }
            match (solver.decide(formula, solver.conflicts, 0), solver.external) {
                (Answer::Unknown, Some(external)) => external.solve(formula),
                (answer, _) => Ok(answer),
            }
        })
    }

    /// Whether one short search shows that a formula without lookups has no solution.
    pub(crate) fn rules_out(&mut self, formula: Term<'_>) -> bool {
        let search = |formula, work: &mut u64| {
            Abstraction::default().search(formula, self.conflicts.min(QUICK_CONFLICTS), QUICK_GATES, work)
        };
        match search(formula, &mut self.work) {
            Answer::Unknown if has_arithmetic(formula) => {
                let merged = algebra::merge_equals(formula);
                merged != formula && matches!(search(merged, &mut self.work), Answer::Impossible)
            }
            answer => matches!(answer, Answer::Impossible),
        }
    }

    /// All that the searches have taken so far, in conflicts.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Parts that share no variable are solved apart, the last first, since premises tend to come before it.
    fn decide<'t>(&mut self, formula: Term<'t>, conflicts: u32, depth: u32) -> Answer<'t> {
        let propagated = Propagated::new(formula);
        self.work += (formula.cone().len() / TERMS_PER_CONFLICT) as u64;
        let mut solution = Some(Model::default());
        for part in independent_parts(propagated.formula).into_iter().rev() {
            let shape = part.shape();
            if part.is(0) || self.impossible.contains(&shape) {
                return Answer::Impossible;
            }
            match (self.search(part, conflicts, depth), &mut solution) {
                (Answer::Satisfied(model), Some(solution)) => {
                    part.variables().into_iter().for_each(|variable| solution.set(variable, model.value(variable)));
                }
                (Answer::Impossible, _) => {
                    self.impossible.insert(shape);
                    return Answer::Impossible;
                }
                _ => solution = None,
            }
        }
        solution.map_or(Answer::Unknown, |model| Answer::Satisfied(propagated.completed(model)))
    }

    fn search<'t>(&mut self, formula: Term<'t>, conflicts: u32, depth: u32) -> Answer<'t> {
        let formula = if has_arithmetic(formula) { algebra::merge_equals(formula) } else { formula };
        let mut abstraction = Abstraction::default();
        let quick = (conflicts / QUICK_SHARE).clamp(conflicts.min(SHORT_CONFLICTS), QUICK_CONFLICTS);
        let answer = abstraction.search(formula, quick, QUICK_GATES, &mut self.work);
        let answer =
            answer.or_else(|| guess(formula, RANDOM_TRIES >> (2 * depth)).map_or(Answer::Unknown, Answer::Satisfied));
        // There are many cases, so one is only translated if it has a quotient.
        let is_numeric = has_quotient(formula) || depth == 0 && has_arithmetic(formula);
        if matches!(answer, Answer::Unknown)
            && is_numeric
            && is_refuted_over_integers(formula, conflicts, &mut self.work)
        {
            return Answer::Impossible;
        }
        let answer = answer.or_else(|| self.split(formula, conflicts, depth));
        answer
            .or_else(|| abstraction.search(formula, conflicts, GATES_PER_CONFLICT * conflicts as usize, &mut self.work))
    }

    /// A formula that is not itself a case gets a second way to split, if the first fails.
    fn split<'t>(&mut self, formula: Term<'t>, conflicts: u32, depth: u32) -> Answer<'t> {
        if depth >= MAX_DEPTH {
            return Answer::Unknown;
        }
        let splits = cases::splits(formula, &[], &mut self.work).into_iter().take(if depth == 0 { 2 } else { 1 });
        splits
            .fold(Answer::Unknown, |answer, split| answer.or_else(|| self.each_case(formula, split, conflicts, depth)))
    }

    /// It gives up as soon as the cases take more than their shares of work.
    fn each_case<'t>(&mut self, formula: Term<'t>, split: Split<'t>, conflicts: u32, depth: u32) -> Answer<'t> {
        let share = SPLIT_ALLOWANCE * u64::from(conflicts) / SPLIT_ALLOWANCE.max(split.count() as u64);
        let mut deadline = self.work + u64::from(conflicts) / 2;
        for case in split.cases(formula) {
            deadline += share;
            let Some(left) = deadline.checked_sub(self.work) else { return Answer::Unknown };
            match self.decide(case, left.min(conflicts.into()) as u32 / 4, depth + 1) {
                Answer::Impossible => {}
                other => return other,
            }
        }
        Answer::Impossible
    }

    /// A solution, if a short search finds one.
    pub(crate) fn glance<'t>(&mut self, formula: Term<'t>) -> Option<Model<'t>> {
        let briefly = |solver: &mut Solver, formula| Ok(solver.decide(formula, SHORT_CONFLICTS, MAX_DEPTH));
        match self.with_lookups(formula, DEFAULT_CONFLICTS, briefly) {
            Ok(Answer::Satisfied(model)) => Some(model),
            _ => None,
        }
    }

    /// A solution of a formula whose `variables` are as near to zero as a few short searches can bring them.
    pub fn shrink<'t>(&mut self, mut formula: Term<'t>, variables: &[Term<'t>], mut model: Model<'t>) -> Model<'t> {
        for &variable in variables {
            let widths = [2, 4, 8, 16].into_iter().filter(|digits| *digits < variable.width());
            let within = widths.map(|digits| variable.resize(digits).resize_signed(variable.width()).equals(variable));
            for small in [variable.is_zero()].into_iter().chain(within) {
                if !model.holds(small) {
                    let Some(better) = self.glance(formula & small) else { continue };
                    model = better;
                }
                formula = formula & small;
                break;
            }
        }
        model
    }
}

impl<'t> Answer<'t> {
    fn or_else(self, next: impl FnOnce() -> Answer<'t>) -> Answer<'t> {
        if let Answer::Unknown = self { next() } else { self }
    }
}

fn has_arithmetic(formula: Term) -> bool {
    let weight = |term: Term| match term.primitive() {
        Some(Primitive::Multiply) => 2,
        Some(Primitive::Add | Primitive::Subtract) => 1,
        _ => 0,
    };
    formula.cone().into_iter().map(weight).sum::<u32>() >= 2
}

fn has_quotient(formula: Term) -> bool {
    use Primitive::{SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder};
    let mut primitives = formula.cone().into_iter().filter_map(Term::primitive);
    primitives.any(|each| matches!(each, UnsignedDivide | UnsignedRemainder | SignedDivide | SignedRemainder))
}

/// Evaluates a formula on edge and random values, and gives the first that make it true.
pub fn guess(formula: Term<'_>, tries: u32) -> Option<Model<'_>> {
    let (cone, variables, mut random) = (formula.cone(), formula.variables(), Random(0));
    let constants: Vec<Bits> = cone.iter().filter_map(|term| term.known()).filter(|bits| bits.width() > 1).collect();
    let mut models = (0..tries).map(|_| {
        let (mut model, mut hints) = (Model::default(), Vec::from_iter(random.pick(&constants).cloned()));
        for variable in &variables {
            let value = random.bits(variable.width(), &hints);
            hints.extend((variable.width() > 1).then(|| value.clone()));
            model.set(*variable, value);
        }
        model
    });
    models.find(|model| !model.values_of(&cone)[&formula].is_zero())
}
