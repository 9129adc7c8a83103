//! Warns of what functions ask the code generator to add to them, and do not get.

use crate::Error;
use rulec_ir::{Function, Module};

/// What is missing from the code, and the attributes that ask for it.
const REQUESTS: [(&str, &[&str]); 9] = [
    ("stack protectors", &["ssp", "sspstrong", "sspreq"]),
    ("stack probes", &["probe-stack"]),
    ("second stack", &["safestack", "shadowcallstack", "hw-shadow-stack", "split-stack"]),
    ("realignment of the stack on entry", &["stackrealign", "alignstack"]),
    ("code that avoids float registers", &["noimplicitfloat"]),
    ("XRay entries", &["function-instrument", "xray-instruction-threshold"]),
    ("profiling calls", &["instrument-function-entry", "instrument-function-entry-inlined", "fentry-call"]),
    ("patchable entries", &["patchable-function-entry"]),
    ("clearing of registers on return", &["zero-call-used-regs"]),
];

/// One warning for each kind of request, with the first function that makes it.
pub fn warnings(module: &Module, file: &str) -> impl Iterator<Item = Error> {
    let attributes = |function: &Function| Some(module.globals[function.global].as_function()?.attributes.function);
    let mut sets: Vec<_> = module.functions.iter().filter_map(|own| Some((attributes(own)?, own.global))).collect();
    sets.dedup_by_key(|(set, _)| *set);
    REQUESTS.into_iter().filter_map(move |(missing, names)| {
        let (name, function) = sets.iter().find_map(|&(set, function)| {
            let has = |name: &&&str| module.pools[set].iter().any(|own| module.pools[own.name] == *name.as_bytes());
            Some((names.iter().find(has)?, module.display_global(function)))
        })?;
        Some(Error::new(format!("rulec emits no {missing}, so `{name}` on `{function}` in `{file}` is ignored")))
    })
}
