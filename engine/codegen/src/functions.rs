//! Sends each function through the pipeline, on as many threads as there are.

use crate::provenance::{Listing, Observer};
use crate::worker::{Outcome, Worker};
use crate::{Audience, Shared};
use rulec_ir::{Function, Global, Linkage};
use rulec_passes::{Batcher, Report};
use rulec_target::{Error, Processors};
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The instructions of a batch. Each pass runs on all of them while its code is in the cache, and all are in memory at once.
const BATCH: usize = 4000;

/// The text of each body in the order of the module, or the error of the first function that has one. The target
/// comes first in `all`, and then its variants.
pub fn compile_all(all: &[Shared], audience: Audience, report: &mut Report) -> Result<Vec<(Global, String)>, Error> {
    let (module, target) = (all[0].context.module, all[0].context.target);
    let processors = Processors::new(module, target.processor.as_ref());
    let position = |variant| all.iter().position(|shared| std::ptr::eq(shared.context.target, variant)).unwrap_or(0);
    let variants: Vec<_> = processors.distinct.iter().map(|(_, own)| position(target.variant_for(own))).collect();
    let is_emitted = |function: &&Function| module.globals[function.global].linkage != Linkage::AvailableExternally;
    let functions: Vec<_> = module.functions.iter().filter(is_emitted).collect();
    let variant = |function: &Function| variants[processors.position(function.global)];
    let alike = functions.chunk_by(|previous, next| variant(previous) == variant(next) && audience.observer.is_none());
    let batches = alike.flat_map(|functions| {
        let mut batcher = Batcher::new(BATCH);
        functions.chunk_by(move |previous, next| batcher.joins(previous, next))
    });
    let batches: Vec<_> = batches.collect();
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    // Batches are claimed in order, so all those before a failure are finished although no more are started.
    let shares = rayon::broadcast(|_| {
        let (mut workers, mut results): (Vec<_>, _) = (all.iter().map(Worker::new).collect(), Vec::new());
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(batch) = batches.get(index) else { return results };
            let outcomes = match audience.observer {
                None => workers[variant(batch[0])].compile(batch, None),
                Some(observer) => vec![observe(observer, &all[variant(batch[0])], batch[0])],
            };
            if outcomes.iter().any(|outcome| outcome.body.is_err()) {
                next.fetch_max(batches.len(), Relaxed);
            }
            results.push((index, outcomes));
            if let Some(progress) = audience.progress {
                progress(done.fetch_add(batch.len(), Relaxed) + batch.len(), functions.len());
            }
        }
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    let name = |(outcome, &&Function { global, .. }): (Outcome, &&Function)| {
        report.append(outcome.report);
        outcome.body.map(|body| (global, body)).map_err(|error| Error {
            function: Some(module.display_global(global)),
            ..error.at(module.globals[global].span.start)
        })
    };
    results.into_iter().flat_map(|(_, outcomes)| outcomes).zip(&functions).map(name).collect()
}

/// Lets an observer compile a function as often as it likes. The report is that of the last time.
fn observe(observer: Observer, shared: &Shared, function: &Function) -> Outcome {
    let latest = RefCell::new(Report::default());
    let body = observer(function, &|watch| {
        Listing::record(watch, |stages| {
            // A new worker remembers no request, so each is lowered within this function's trace.
            let Outcome { body, report } = Worker::new(shared).compile(&[function], Some(stages)).remove(0);
            latest.replace(report);
            body
        })
    });
    Outcome { body, report: latest.into_inner() }
}
