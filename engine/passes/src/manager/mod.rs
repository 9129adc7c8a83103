//! Runs a list of passes. Each [batch](crate::batch) of functions goes through a whole run of function passes at once, in
//! parallel with others.

mod analyses;
mod pass;
mod report;

pub use analyses::Analyses;
pub use pass::{Changed, Context, Observer, Options, Pass, Run, Unit};
pub use report::{LostLocation, Message, Position, Report};

use crate::effects::Callees;
use crate::{Batcher, Rules};
use rayon::prelude::*;
use rulec_ir::{Function, Module};
use rulec_rewrite::trace::Watch;
use std::time::Instant;

/// The instructions of a batch. A larger one gains no more, and leaves threads idle.
const BATCH: usize = 4000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the pass `{pass}` left invalid IR: {}", error.message)]
    Invalid { pass: &'static str, error: rulec_ir::Error },
    #[error("in `{function}`: {error}")]
    Rule { function: String, error: rulec_rewrite::Error },
}

pub struct Manager<'a> {
    pub passes: &'a [Pass],
    pub options: &'a Options,
    /// Needed if any pass [uses them](Pass::uses_rules).
    pub rules: Option<&'a Rules>,
    pub watcher: Watcher<'a>,
}

/// Says whether to trace the rules on a function, and how. The traces go to [`Report::records`].
pub type Watcher<'a> = &'a (dyn Fn(&Module, &Function) -> Option<Watch> + Sync);

type Observers<'a, 'o> = &'a mut [&'o mut (dyn Observer + Send)];

impl Manager<'_> {
    /// Runs the passes on a checked module, on rayon's current pool.
    pub fn run(&self, module: &mut Module, observers: Observers, report: &mut Report) -> Result<(), Error> {
        observers.iter_mut().for_each(|observer| observer.before_pipeline(module, report));
        let is_watched = observers.iter().any(|observer| observer.watches_passes());
        let on_functions = |pass: &Pass| matches!(pass.run, Run::Function(_));
        for run in self.passes.chunk_by(|first, second| on_functions(first) && on_functions(second)) {
            match run[0].run {
                Run::Module(body) => watch(&run[0], Unit::Module, module, observers, report, |module, report| {
                    self.on_module(&run[0], body, module, report)
                })?,
                Run::Function(_) if is_watched => self.in_turn(run, module, observers, report)?,
                Run::Function(_) => self.in_parallel(run, module, report)?,
            }
        }
        observers.iter_mut().rev().for_each(|observer| observer.after_pipeline(module, report));
        Ok(())
    }

    fn in_parallel(&self, passes: &[Pass], module: &mut Module, report: &mut Report) -> Result<(), Error> {
        let callees = Callees::new(module);
        let mut functions = std::mem::take(&mut module.functions);
        let shared = &*module;
        let through_all = |batch: &mut [&mut Function]| {
            let mut jobs: Vec<_> = batch.iter().map(|_| (Ok(()), Report::default(), Analyses::default())).collect();
            for pass in passes {
                for (function, (result, report, analyses)) in batch.iter_mut().zip(&mut jobs) {
                    if result.is_ok() {
                        *result = self.on_function(pass, function, (shared, &callees), analyses, report);
                    }
                }
            }
            jobs.into_iter().map(|(result, report, _)| (result, report))
        };
        let mut wanted: Vec<_> = functions.iter_mut().filter(|function| shared.is_optimisable(function)).collect();
        let mut batcher = Batcher::new(BATCH);
        let batches: Vec<_> = wanted.chunk_by_mut(|previous, next| batcher.joins(previous, next)).collect();
        let outcomes: Vec<_> = batches.into_par_iter().flat_map_iter(through_all).collect();
        module.functions = functions;
        outcomes.into_iter().try_for_each(|(result, own)| {
            report.append(own);
            result
        })
    }

    fn in_turn(
        &self,
        passes: &[Pass],
        module: &mut Module,
        observers: Observers,
        report: &mut Report,
    ) -> Result<(), Error> {
        let callees = Callees::new(module);
        for index in 0..module.functions.len() {
            if !module.is_optimisable(&module.functions[index]) {
                continue;
            }
            let mut analyses = Analyses::default();
            for pass in passes {
                watch(pass, Unit::Function(index), module, observers, report, |module, report| {
                    let mut functions = std::mem::take(&mut module.functions);
                    let result =
                        self.on_function(pass, &mut functions[index], (module, &callees), &mut analyses, report);
                    module.functions = functions;
                    result
                })?;
            }
        }
        Ok(())
    }

    fn on_function(
        &self,
        pass: &Pass,
        function: &mut Function,
        (module, callees): (&Module, &Callees),
        analyses: &mut Analyses,
        report: &mut Report,
    ) -> Result<(), Error> {
        let Run::Function(body) = pass.run else { return Ok(()) };
        let Manager { options, rules, watcher, .. } = *self;
        let (changed, failure) = self.timed(pass, report, |report| {
            let mut context =
                Context { module, options, analyses, report, callees, rules, watcher, failure: None, pass: pass.name };
            (body(function, &mut context), context.failure)
        });
        if let Some(error) = failure {
            return Err(Error::Rule { function: module.display_global(function.global), error });
        }
        if changed == Changed::ControlFlow {
            *analyses = Analyses::default();
        }
        if pass::lists(&options.print_after, pass.name) {
            let (name, text) = (module.display_global(function.global), module.display_function(function));
            report.say(format!("; *** IR after {} on {name} ***\n{}", pass.name, text.trim()));
        }
        self.verify(pass, || rulec_ir::check_function(module, function))
    }

    fn on_module(
        &self,
        pass: &Pass,
        body: fn(&mut Module, &Options, &mut Report),
        module: &mut Module,
        report: &mut Report,
    ) -> Result<(), Error> {
        self.timed(pass, report, |report| body(module, self.options, report));
        if pass::lists(&self.options.print_after, pass.name) {
            report.say(format!("; *** IR after {} on the module ***\n{}", pass.name, module.to_string().trim()));
        }
        self.verify(pass, || rulec_ir::check(module))
    }

    fn timed<T>(&self, pass: &Pass, report: &mut Report, work: impl FnOnce(&mut Report) -> T) -> T {
        let start = self.options.time_passes.then(Instant::now);
        let result = work(report);
        start.into_iter().for_each(|start| report.add_time(pass.name, start.elapsed()));
        result
    }

    fn verify(&self, pass: &Pass, check: impl FnOnce() -> Result<(), rulec_ir::Error>) -> Result<(), Error> {
        if self.options.verify_each {
            check().map_err(|error| Error::Invalid { pass: pass.name, error })
        } else {
            Ok(())
        }
    }
}

fn watch(
    pass: &Pass,
    unit: Unit,
    module: &mut Module,
    observers: Observers,
    report: &mut Report,
    work: impl FnOnce(&mut Module, &mut Report) -> Result<(), Error>,
) -> Result<(), Error> {
    for observer in observers.iter_mut().filter(|observer| observer.watches_passes()) {
        observer.before_pass(pass, unit, module, report);
    }
    work(module, report)?;
    for observer in observers.iter_mut().rev().filter(|observer| observer.watches_passes()) {
        observer.after_pass(pass, unit, module, report);
    }
    Ok(())
}
