//! Checks that one function, the target, refines another, the source.
//!
//! Both are run on the same unknown arguments and memory. What an instruction computes comes from the definition of its
//! operation, and this module adds what rules never see: [control flow](flow), [`undef`](undef), attributes, fast-math
//! flags, [provenance], [memory] and [calls](call).
//!
//! The easiest question comes first, so that a counterexample is a plain one where there is one: loops repeat only a
//! few times, no argument is `undef`, and arithmetic is exact. Then come more repeats, `undef` arguments, what a
//! licence to be inexact could change, and last [`undef` from memory and callees](foreign). Each question is tried in
//! [lockstep] before the solver gets all of it.

mod attribute;
mod call;
mod execute;
mod exit;
mod find;
mod flow;
mod foreign;
mod instruction;
mod intrinsic;
mod known;
mod lane;
mod licence;
mod lockstep;
mod memory;
mod objects;
mod observe;
mod operand;
mod operation;
mod pointer;
mod provenance;
mod refine;
mod rights;
mod search;
mod setting;
mod show;
mod stages;
mod symmetry;
mod table;
mod undef;
mod witness;

pub use setting::Side;
pub use witness::{Contents, Witness};

use crate::solver::{ExternalError, Solver};
use rulec_dsl::{EvaluationError, Library};
use rulec_ir::Span;
use stages::Verdict;

/// How often a loop may repeat, unless another bound is set.
pub const DEFAULT_UNROLL: u32 = 32;
/// The first bound that is tried, and how many times larger each next one is.
const FIRST_UNROLL: u32 = 2;
const UNROLL_FACTOR: u32 = 4;

#[derive(Clone, Copy)]
pub struct Pair<'m> {
    pub source: Side<'m>,
    pub target: Side<'m>,
}

/// What the arguments of a pair, the memory that it finds and the results of its callees may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// All that the LangRef allows.
    Any,
    /// Poison, but not `undef`.
    NeverUndef,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub inputs: Inputs,
    /// How often a loop may go back to its header.
    pub unroll: u32,
    /// How many terms the runs of a pair may make.
    pub terms: usize,
    /// No search is begun once the solver has done the work of so many conflicts.
    pub work: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options { inputs: Inputs::Any, unroll: DEFAULT_UNROLL, terms: 4_000_000, work: u64::MAX }
    }
}

#[derive(Clone, Debug)]
pub enum Refinement {
    /// It is vacuous if the source has undefined behaviour on every input, so that any target would do.
    Proved {
        is_vacuous: bool,
    },
    Refuted(Box<Witness>),
    Undecided(Obstacle),
}

/// Why a pair is undecided.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    /// The place, and whether it is in the target.
    pub span: Option<(Span, bool)>,
}

type Modelled<T> = Result<T, Obstacle>;

fn unmodelled<T>(reason: impl Into<String>) -> Modelled<T> {
    Err(Obstacle { reason: reason.into(), span: None })
}

impl Obstacle {
    fn at(self, span: Option<(Span, bool)>) -> Obstacle {
        Obstacle { span: self.span.or(span), ..self }
    }
}

impl From<EvaluationError> for Obstacle {
    fn from(error: EvaluationError) -> Obstacle {
        Obstacle { reason: format!("the meaning of an operation cannot be computed: {error}"), span: None }
    }
}

impl Pair<'_> {
    /// `library` defines the operations.
    pub fn check(&self, library: &Library, options: Options, solver: &mut Solver) -> Result<Refinement, ExternalError> {
        let (mut unroll, mut so_far) = (options.unroll.min(FIRST_UNROLL), None::<(u32, Obstacle)>);
        loop {
            let (held, obstacle) = match (stages::check(*self, library, Options { unroll, ..options }, solver)?, so_far)
            {
                (Verdict::Bounded(obstacle), _) if unroll < options.unroll => {
                    so_far = Some((unroll, obstacle));
                    unroll = unroll.saturating_mul(UNROLL_FACTOR).min(options.unroll);
                    continue;
                }
                (Verdict::Bounded(obstacle), _) => (unroll, obstacle),
                (Verdict::Final(Refinement::Undecided(Obstacle { reason, .. })), Some((held, obstacle))) => {
                    (held, Obstacle { reason: format!("{reason} when {}", obstacle.reason), ..obstacle })
                }
                (Verdict::Final(refinement), _) => return Ok(refinement),
            };
            let times = if held == 1 { "once".to_owned() } else { format!("{held} times") };
            let reason = format!("{}; they agree while none repeats more than {times}", obstacle.reason);
            return Ok(Refinement::Undecided(Obstacle { reason, ..obstacle }));
        }
    }
}
