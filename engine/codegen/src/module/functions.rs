//! Sends each function through the pipeline, on as many threads as there are.

use super::Context;
use crate::debug::Marker;
use crate::finish::{self, Worker};
use crate::provenance::{Listing, Observer};
use crate::{Error, emit, translate};
use rulec_ir::{Function, Global, Linkage};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The text of each body in the order of the module, or the error of the first function that has one.
pub fn compile_all(
    context: &Context,
    progress: &(dyn Fn(usize, usize) + Sync),
    observer: Option<Observer>,
) -> Result<Vec<(Global, String)>, Error> {
    let module = context.module;
    let is_emitted = |function: &&Function| module.globals[function.global].linkage != Linkage::AvailableExternally;
    let functions: Vec<_> = module.functions.iter().filter(is_emitted).collect();
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    // Functions are claimed in order, so all those before a failure are finished although no more are started.
    let shares = rayon::broadcast(|_| {
        let mut worker = None;
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(function) = functions.get(index) else { return results };
            let result = match observer {
                None => compile_one(context, function, worker.get_or_insert_with(|| Worker::new(context.target))),
                // A new worker remembers no request, so each is lowered within this function's trace.
                Some(observer) => observer(function, &|watch| {
                    Listing::record(watch, || compile_one(context, function, &mut Worker::new(context.target)))
                }),
            };
            if result.is_err() {
                next.fetch_max(functions.len(), Relaxed);
            }
            results.push((index, result));
            progress(done.fetch_add(1, Relaxed) + 1, functions.len());
        }
    });
    let mut results: Vec<_> = shares.into_iter().flatten().collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    let name = |(index, result): (usize, Result<String, Error>)| {
        let global = functions[index].global;
        result.map(|body| (global, body)).map_err(|error| Error {
            function: Some(module.display_global(global)),
            ..error.at(module.globals[global].span.start)
        })
    };
    results.into_iter().map(name).collect()
}

fn compile_one<'t>(context: &Context<'t>, function: &Function, worker: &mut Worker<'t>) -> Result<String, Error> {
    let function = &*context.combiner.run(function)?;
    let (graph, skeleton) = translate::translate(context, function)?;
    let locals = || skeleton.blocks.values().flat_map(|block| &block.locals).copied().collect();
    let mut marker = context.debug.as_ref().map(|unit| Marker::new(context, unit, function, locals()));
    let mut code = emit::emit(context.target, graph, skeleton)?;
    code.pin_calls(context.module, function);
    let mut body = String::new();
    finish::finish(context.target, code, &context.label_prefix(function.global), worker, marker.as_mut(), &mut body)?;
    marker.into_iter().for_each(|marker| marker.close(&mut body));
    body.shrink_to_fit();
    Ok(body)
}
