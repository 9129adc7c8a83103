//! Checks that a function `@tgt` refines a function `@src`.
//!
//! Both are run on the same unknown arguments. What an instruction computes comes from the definition of its operation,
//! and this module adds what rules never see: control flow, `undef`, attributes, fast-math flags and provenance.

mod attribute;
mod execute;
mod instruction;
mod intrinsic;
mod lane;
mod operation;
mod pointer;
mod refine;
mod symmetry;
mod witness;

pub use witness::Witness;

use crate::solver::{Answer, ExternalError, Solver, Terms};
use execute::{Execution, Setting};
use lane::{Lane, Lanes, leaves};
use pointer::Objects;
use refine::{Fault, Question};
use rulec_dsl::{EvaluationError, Library};
use rulec_ir::{Error, ErrorKind, Function, Module, Span};
use rulec_rewrite::Dictionary;

/// `@src` and `@tgt`, or two functions whose names go on alike, such as `@src_wide` and `@tgt_wide`.
pub struct Pair<'m> {
    module: &'m Module,
    pub source: &'m Function,
    pub target: &'m Function,
}

#[derive(Clone, Debug)]
pub enum Refinement {
    Proved,
    Refuted(Box<Witness>),
    Undecided(Obstacle),
}

/// Why a pair is undecided.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub reason: String,
    pub span: Option<Span>,
}

type Modelled<T> = Result<T, Obstacle>;

fn unmodelled<T>(reason: impl Into<String>) -> Modelled<T> {
    Err(Obstacle { reason: reason.into(), span: None })
}

impl Obstacle {
    fn at(self, span: Option<Span>) -> Obstacle {
        Obstacle { span: self.span.or(span), ..self }
    }
}

impl From<EvaluationError> for Obstacle {
    fn from(error: EvaluationError) -> Obstacle {
        Obstacle { reason: format!("the meaning of an operation cannot be computed: {error}"), span: None }
    }
}

fn undecided(reason: &str) -> Refinement {
    Refinement::Undecided(Obstacle { reason: reason.to_owned(), span: None })
}

impl<'m> Pair<'m> {
    /// All pairs of a checked module, in the order of their sources.
    pub fn find(module: &'m Module) -> Result<Vec<Pair<'m>>, Error> {
        let mut pairs = Vec::new();
        for function in &module.functions {
            let header = &module.globals[function.global];
            let name = String::from_utf8_lossy(&module.pools.symbol(header.name)).into_owned();
            let partner = match name.split_at_checked(3) {
                Some(("src", rest)) => format!("tgt{rest}"),
                Some(("tgt", rest)) => format!("src{rest}"),
                _ => continue,
            };
            let refuse = |message: String| Err(Error::new(ErrorKind::Type, header.span, message));
            let Some(other) = module.find_global(&partner).and_then(|global| module.body(global)) else {
                return refuse(format!("`@{name}` needs a definition of `@{partner}` to be compared with"));
            };
            if module.globals[other.global].value_type != header.value_type {
                return refuse(format!("`@{name}` and `@{partner}` have different types"));
            }
            pairs.extend(name.starts_with("src").then_some(Pair { module, source: function, target: other }));
        }
        Ok(pairs)
    }

    /// `library` defines the operations.
    pub fn check(&self, library: &Library, solver: &mut Solver) -> Result<Refinement, ExternalError> {
        let (module, terms) = (self.module, &Terms::default());
        let mut objects = Objects::new(module, terms);
        let arguments = match self.arguments(terms, &mut objects) {
            Ok(arguments) => arguments,
            Err(obstacle) => return Ok(Refinement::Undecided(obstacle)),
        };
        let setting = Setting { module, library, dictionary: Dictionary::new(library), terms, objects };
        let runs = Execution::run(&setting, self.source, &arguments).and_then(|mut source| {
            let mut target = Execution::run(&setting, self.target, &arguments)?;
            Ok((Question::new(&mut source, &mut target)?, source, target))
        });
        match runs {
            Ok((question, source, target)) => decide(&question, [&source, &target], &arguments, solver),
            Err(obstacle) => Ok(Refinement::Undecided(obstacle)),
        }
    }

    fn arguments<'t>(&self, terms: &'t Terms, objects: &mut Objects<'t>) -> Modelled<Vec<Lanes<'t>>> {
        let mut unknown = |(ty, is_pointer): lane::Leaf| {
            let provenance = is_pointer.then(|| objects.add_argument(ty.bits));
            Lane { provenance, ..Lane::new(ty, terms.variable(ty.bits)).poisoned_if(terms.variable(1)) }
        };
        let types = self.source.arguments.values().map(|argument| leaves(self.module, argument.ty));
        types.map(|leaves| Ok(leaves?.into_iter().map(&mut unknown).collect())).collect()
    }
}

fn decide<'t>(
    question: &Question<'t>,
    runs @ [source, target]: [&Execution<'_, 't>; 2],
    arguments: &[Lanes<'t>],
    solver: &mut Solver,
) -> Result<Refinement, ExternalError> {
    let mut answer = question.refute(Fault::Undef, arguments, solver)?;
    if !source.licences.is_empty() && matches!(answer, Answer::Satisfied(_)) {
        answer = question.refute(Fault::Poison, arguments, solver)?;
        if !matches!(answer, Answer::Satisfied(_)) {
            return Ok(undecided("the values differ, but `reassoc`, `arcp`, `contract` or `afn` may allow that"));
        }
    }
    Ok(match &answer {
        Answer::Satisfied(model) if let Some(fault) = question.fault(model) => {
            Refinement::Refuted(Box::new(Witness::new(fault, runs, arguments, model)))
        }
        Answer::Impossible if source.licences.contains(target.licences) => Refinement::Proved,
        Answer::Impossible => {
            undecided("the target adds `reassoc`, `arcp`, `contract` or `afn`, which may change its value")
        }
        _ => undecided("the solver reached its limit"),
    })
}
