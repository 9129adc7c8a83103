//! Sends each function through the pipeline, on as many threads as there are.

use crate::pipeline::Worker;
use crate::provenance::Listing;
use crate::{Audience, Shared};
use rulec_ir::{Function, Global, Linkage};
use rulec_passes::Report;
use rulec_target::{Error, Processors};
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The text of each body in the order of the module, or the error of the first function that has one. The target
/// comes first in `all`, and then its variants.
pub fn compile_all(all: &[Shared], audience: Audience, report: &mut Report) -> Result<Vec<(Global, String)>, Error> {
    let (module, target) = (all[0].context.module, all[0].context.target);
    let processors = Processors::new(module, target.processor.as_ref());
    let position = |variant| all.iter().position(|shared| std::ptr::eq(shared.context.target, variant)).unwrap_or(0);
    let variants: Vec<_> = processors.distinct.iter().map(|(_, own)| position(target.variant_for(own))).collect();
    let is_emitted = |function: &&Function| module.globals[function.global].linkage != Linkage::AvailableExternally;
    let functions: Vec<_> = module.functions.iter().filter(is_emitted).collect();
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    // Functions are claimed in order, so all those before a failure are finished although no more are started.
    let shares = rayon::broadcast(|_| {
        let mut workers: Vec<_> = all.iter().map(|_| None).collect();
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(function) = functions.get(index) else { return results };
            let variant = variants[processors.position(function.global)];
            let (shared, target, worker) = (&all[variant], all[variant].context.target, &mut workers[variant]);
            let own = RefCell::new(Report::default());
            let result = match audience.observer {
                None => worker.get_or_insert_with(|| Worker::new(target)).compile(
                    shared,
                    function,
                    &mut own.borrow_mut(),
                    None,
                ),
                // A new worker remembers no request, so each is lowered within this function's trace.
                Some(observer) => observer(function, &|watch| {
                    own.take();
                    Listing::record(watch, |stages| {
                        Worker::new(target).compile(shared, function, &mut own.borrow_mut(), Some(stages))
                    })
                }),
            }
            .map(|mut body| {
                body.shrink_to_fit();
                body
            });
            if result.is_err() {
                next.fetch_max(functions.len(), Relaxed);
            }
            results.push((index, result, own.into_inner()));
            if let Some(progress) = audience.progress {
                progress(done.fetch_add(1, Relaxed) + 1, functions.len());
            }
        }
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, ..)| index);
    let name = |(index, result, own): (usize, Result<String, Error>, Report)| {
        let global = functions[index].global;
        report.append(own);
        result.map(|body| (global, body)).map_err(|error| Error {
            function: Some(module.display_global(global)),
            ..error.at(module.globals[global].span.start)
        })
    };
    results.into_iter().map(name).collect()
}
