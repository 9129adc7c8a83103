//! Checks that a function `@tgt` refines a function `@src`.
//!
//! Both are run on the same unknown arguments. What an instruction computes comes from the definition of its operation,
//! and this module adds what rules never see: control flow, `undef`, attributes, fast-math flags and provenance.
//!
//! The easiest question comes first, so that a counterexample is a plain one where there is one: no argument is
//! `undef`, and arithmetic is exact. Then come `undef` arguments, and last what a licence to be inexact could change.

mod attribute;
mod execute;
mod instruction;
mod intrinsic;
mod known;
mod lane;
mod licence;
mod operation;
mod pointer;
mod refine;
mod symmetry;
mod undef;
mod witness;

pub use witness::Witness;

use crate::solver::{Answer, ExternalError, Solver, Terms};
use execute::{Execution, Setting};
use lane::{Lane, Lanes, leaves};
use licence::{Liberty, has_licence};
use pointer::Objects;
use refine::{Fault, Question};
use rulec_dsl::{EvaluationError, Library};
use rulec_ir::{Error, ErrorKind, Function, Module, Span};
use rulec_rewrite::Dictionary;
use undef::Sets;

/// `@src` and `@tgt`, or two functions whose names go on alike, such as `@src_wide` and `@tgt_wide`.
pub struct Pair<'m> {
    module: &'m Module,
    pub source: &'m Function,
    pub target: &'m Function,
}

/// What the arguments of a pair may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// All that the LangRef allows.
    Any,
    /// Poison, but not `undef`.
    NeverUndef,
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

/// What the instructions that have a licence to be inexact give.
#[derive(Clone, Copy)]
enum Licences {
    Unused,
    UsedBySource,
    UsedByTarget,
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
    pub fn check(&self, library: &Library, inputs: Inputs, solver: &mut Solver) -> Result<Refinement, ExternalError> {
        let (module, terms) = (self.module, &Terms::default());
        let mut objects = Objects::new(module, terms);
        let known = known::headers(module, [self.source, self.target]);
        let arguments = match known.and_then(|()| self.arguments(terms, &mut objects)) {
            Ok(arguments) => arguments,
            Err(obstacle) => return Ok(Refinement::Undecided(obstacle)),
        };
        let setting = &Setting { module, library, dictionary: Dictionary::new(library), terms, objects, arguments };
        let (mut undefs, mut verdict) = (Vec::new(), self.ask(setting, &[], Licences::Unused, solver)?);
        if matches!(verdict, Refinement::Proved { .. }) && inputs == Inputs::Any {
            undefs = self.undef_arguments();
        }
        if !undefs.is_empty() {
            match self.ask(setting, &undefs, Licences::Unused, solver)? {
                Refinement::Proved { .. } => {}
                Refinement::Undecided(Obstacle { reason, span }) => {
                    let reason = format!("{reason}; the values agree if no argument is `undef`");
                    verdict = Refinement::Undecided(Obstacle { reason, span });
                }
                refuted => verdict = refuted,
            }
        }
        Ok(match verdict {
            Refinement::Refuted(_) if has_licence(&module.pools, self.source) => {
                match self.ask(setting, &undefs, Licences::UsedBySource, solver)? {
                    refuted @ Refinement::Refuted(_) => refuted,
                    _ => undecided(
                        "they differ, but the source's `reassoc`, `arcp`, `contract`, `afn` or `!fpmath` may allow that",
                    ),
                }
            }
            Refinement::Proved { .. } if has_licence(&module.pools, self.target) => {
                match self.ask(setting, &[], Licences::UsedByTarget, solver)? {
                    Refinement::Proved { .. } => verdict,
                    Refinement::Refuted(_) => undecided(
                        "the target has `reassoc`, `arcp`, `contract`, `afn` or `!fpmath` where the source has not, which may change its value",
                    ),
                    unknown => unknown,
                }
            }
            _ => verdict,
        })
    }

    /// The positions of the arguments that the source lets be `undef`.
    fn undef_arguments(&self) -> Vec<usize> {
        let header = self.module.globals[self.source.global].as_function();
        let set = |index| header.map(|header| header.attributes.parameter(index)).unwrap_or_default();
        (0..self.source.arguments.len())
            .filter(|index| !attribute::requires_defined(&self.module.pools, set(*index)))
            .collect()
    }

    fn ask<'a>(
        &'a self,
        setting: &'a Setting<'a, '_>,
        undefs: &[usize],
        licences: Licences,
        solver: &mut Solver,
    ) -> Result<Refinement, ExternalError> {
        let runs = self.runs(setting, undefs, licences);
        let posed =
            runs.and_then(|[mut source, mut target]| Ok((Question::new(&mut source, &mut target)?, source, target)));
        let (question, source, target) = match posed {
            Ok(posed) => posed,
            Err(obstacle) => return Ok(Refinement::Undecided(obstacle)),
        };
        let inputs = setting.arguments.concat();
        let mut answer = question.refute(Sets::Any, &inputs, solver)?;
        if !undefs.is_empty() && matches!(answer, Answer::Satisfied(_)) {
            answer = question.refute(Sets::Whole, &inputs, solver)?;
            if !matches!(answer, Answer::Satisfied(_)) {
                return Ok(undecided("they differ if an argument is partly `undef`"));
            }
        }
        Ok(match answer {
            Answer::Satisfied(model) if let Some(fault) = question.fault(&model) => {
                match Witness::new(fault, [&source, &target], &model) {
                    witness if fault == Fault::FromInteger => {
                        undecided(&format!("the target {}, which may not reach the same object", witness.fault))
                    }
                    witness => Refinement::Refuted(Box::new(witness)),
                }
            }
            Answer::Impossible => {
                let is_first_question = undefs.is_empty() && matches!(licences, Licences::Unused);
                Refinement::Proved { is_vacuous: is_first_question && question.is_vacuous(solver)? }
            }
            _ => undecided("the solver reached its limit"),
        })
    }

    fn runs<'a, 't>(
        &'a self,
        setting: &'a Setting<'a, 't>,
        undefs: &[usize],
        licences: Licences,
    ) -> Modelled<[Execution<'a, 't>; 2]> {
        let run = |function, liberty| Execution::run(setting, function, undefs, liberty);
        Ok(match licences {
            Licences::Unused => [run(self.source, Liberty::Exact)?, run(self.target, Liberty::Exact)?],
            Licences::UsedBySource => [run(self.source, Liberty::Free(Vec::new()))?, run(self.target, Liberty::Exact)?],
            Licences::UsedByTarget => {
                let target = run(self.target, Liberty::Free(Vec::new()))?;
                [run(self.source, target.liberty.followed())?, target]
            }
        })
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
