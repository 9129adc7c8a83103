//! The code generator: it sends each function of a module through the [pipeline], on as many threads as there are.

pub mod coverage;
mod functions;
pub mod pipeline;
pub mod provenance;
mod spell;
mod worker;

pub use rulec_machine::{Operand, Request, Statement};
pub use rulec_target::{Description, DescriptionError, Error, Target, TargetError, Toolchain};
pub use rulec_target::{OwnSections, Processor, Processors, unknown_names, wildcard};
pub use spell::Speller;

use provenance::Observer;
use rulec_assembly::Unit;
use rulec_ir::Module;
use rulec_machine::module::Context;
use rulec_passes::{Combiner, Options, Report};
use rulec_select::Vocabulary;

/// Who watches a compilation.
#[derive(Clone, Copy, Default)]
pub struct Audience<'a> {
    /// It is told how many functions are done, and how many there are.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// It may trace each function and change its text.
    pub observer: Option<Observer<'a>>,
    /// Which passes are printed, checked and timed.
    pub options: Option<&'a Options>,
}

/// What the functions of a module that have the same features share.
struct Shared<'a, 't> {
    context: &'a Context<'t>,
    combiner: Combiner<'t>,
    vocabulary: Vocabulary<'t>,
    debug: Option<&'a Unit<'t>>,
    options: &'a Options,
}

/// Compiles a module that [`rulec_ir::check`] has accepted, on rayon's current pool, whose threads need large stacks.
/// Neither the text, the report nor the error depends on the number of threads.
pub fn compile(module: &Module, target: &Target, audience: Audience, report: &mut Report) -> Result<String, Error> {
    let (context, quiet) = (&Context::new(module, target)?, Options::default());
    let (debug, options) = (Unit::of(module), audience.options.unwrap_or(&quiet));
    let variants: Vec<_> = target.variants.iter().map(|variant| context.for_variant(variant)).collect();
    let mut shared = Vec::new();
    for context in [context].into_iter().chain(&variants) {
        let target = context.target;
        let combiner = Combiner::new(module, &target.rules, target.saturates);
        let vocabulary = Vocabulary::new(module, target)?;
        shared.push(Shared { context, combiner, vocabulary, debug: debug.as_ref(), options });
    }
    let bodies = functions::compile_all(&shared, audience, report)?;
    rulec_assembly::module(context, debug.as_ref(), bodies)
}
