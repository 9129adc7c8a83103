//! Finds what a target cannot lower, by asking it for every operation at many types, and for all that a frame needs.

mod examples;
mod machine;
mod requests;

use rayon::prelude::*;
use rulec_machine::module::Context;
use rulec_select::Vocabulary;
use rulec_target::{Error, Target};
use rustc_hash::FxHashSet;

/// Something that a target cannot lower.
pub struct Gap {
    /// Its offset is within the example.
    pub error: Error,
    /// A module that meets it, unless it is a request of the code generator.
    pub example: Option<String>,
}

/// Gives each gap once, with the first example that meets it. Runs on rayon's current pool.
pub fn gaps(target: &Target) -> Result<Vec<Gap>, Error> {
    let refusals = machine::refused(target).into_iter().chain(requests::refused(target));
    let mut gaps: Vec<Gap> = refusals.map(|error| Gap { error, example: None }).collect();
    let reaching = examples::reaching_symbols();
    let [library, program] =
        ["PIC", "PIE"].map(|kind| format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 7, !\"{kind} Level\", i32 2}}\n"));
    for (functions, flags) in
        [(&examples::all(target), ""), (&reaching, ""), (&reaching, &library), (&reaching, &program)]
    {
        gaps.extend(try_examples(target, functions, flags)?);
    }
    let mut seen = FxHashSet::default();
    gaps.retain(|Gap { error, .. }| {
        seen.insert(error.unlowered.as_ref().map_or(&error.message, |unlowered| &unlowered.shape).clone())
    });
    Ok(gaps)
}

/// Each function is named `@example`.
fn try_examples(target: &Target, functions: &[String], flags: &str) -> Result<Vec<Gap>, Error> {
    let bits = target.machine().address_bits;
    let (mut text, mut starts) =
        (format!("target datalayout = \"e-p:{bits}:{bits}\"\n{}{flags}", examples::GLOBALS), Vec::new());
    for (number, function) in functions.iter().enumerate() {
        starts.push(text.len() as u32);
        // The new name is as long as the old, which keeps the offsets of errors.
        text += &function.replace("@example", &format!("@e{number:06}"));
    }
    let module =
        rulec_ir::read(&text).map_err(|error| Error::new(format!("cannot read the examples: {}", error.message)))?;
    let context = Context::new(&module, target)?;
    let vocabulary = Vocabulary::new(&module, target)?;
    let gap = |(number, function): (usize, &rulec_ir::Function)| {
        let order = rulec_select::Order { function, described: None, provisions: Default::default() };
        let error = rulec_select::select(&context, &vocabulary, &[order]).pop()?.err()?;
        let offset = error.offset.and_then(|offset| offset.checked_sub(starts[number]));
        Some(Gap { error: Error { offset, ..error }, example: Some(format!("{}{flags}", functions[number])) })
    };
    Ok(module.functions.par_iter().enumerate().filter_map(gap).collect())
}
