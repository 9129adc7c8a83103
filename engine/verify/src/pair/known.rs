//! The attributes, metadata and calling conventions that the model knows. Any other makes a pair undecided.
//!
//! An entry is here because the model gives it its meaning, or because it can change nothing in a function without
//! memory, calls and loops. Intrinsics and operand bundles are listed where they get their meanings.

use super::licence::allowed_error;
use super::{Modelled, unmodelled};
use rulec_ir::{self as ir, Attachments, AttributeList, AttributeSet, AttributeValue, Function, FunctionHeader};
use rulec_ir::{InstructionData, Module, Name, Pools, Tail};

/// Of a parameter or a result. See `attribute.rs`.
const VALUE_PROMISES: &[&str] =
    &["align", "dereferenceable", "dereferenceable_or_null", "nofpclass", "nonnull", "noundef", "range"];
/// Of a pointer parameter. They limit accesses, and there are none.
const ACCESS_PROMISES: &[&str] = &["noalias", "nofree", "readnone", "readonly", "writeonly"];
/// Kept by a function that never uses the parameter. The model does not follow where a pointer goes.
const CAPTURE_PROMISES: &[&str] = &["captures", "nocapture"];
/// How a value is passed. Both functions must agree on it.
const PASSING: &[&str] = &["inreg", "noext", "signext", "zeroext"];

/// Of a function or a call. Only returning and trapping can break one, and both check them.
const EFFECT_PROMISES: &[&str] =
    &["mustprogress", "nocallback", "nofree", "norecurse", "noreturn", "nosync", "nounwind", "willreturn"];
pub const MEMORY_PROMISES: &[&str] = &[
    "argmemonly",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "memory",
    "readnone",
    "readonly",
    "writeonly",
];
/// They steer optimisation and code generation, and have no meaning.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "alwaysinline", "cold", "hot", "inlinehint", "minsize", "noimplicitfloat", "noinline", "nomerge", "nonlazybind",
    "noprofile", "noredzone", "optdebug", "optnone", "optsize", "skipprofile", "ssp", "sspreq", "sspstrong", "uwtable",
    "\"frame-pointer\"", "\"min-legal-vector-width\"", "\"no-trapping-math\"", "\"probe-stack\"",
    "\"stack-protector-buffer-size\"", "\"tune-cpu\"",
];
/// What a function expects of its caller and its machine. Both functions must agree on it.
const ENVIRONMENT: &[&str] =
    &["\"denormal-fp-math\"", "\"denormal-fp-math-f32\"", "\"target-abi\"", "\"target-cpu\"", "\"target-features\""];
/// LLVM puts these on the declarations of intrinsics, where they repeat what the meaning says.
const OF_INTRINSICS: &[&str] = &["nocreateundeforpoison", "speculatable"];

/// Besides that of C. They only move values to other registers, and both functions must agree on them.
const CONVENTIONS: &[&str] = &["coldcc", "fastcc"];
/// Metadata that has no meaning.
const REMARKS: &[&str] = &["annotation", "dbg", "nosanitize", "prof", "srcloc", "unpredictable"];

pub fn instructions(function: &Function) -> impl Iterator<Item = &InstructionData> {
    let blocks = function.cfg().reverse_postorder().to_vec();
    blocks.into_iter().flat_map(|block| &function[block].instructions).map(|instruction| &function[*instruction])
}

/// Checks the headers of a source and its target.
pub fn headers(module: &Module, functions: [&Function; 2]) -> Modelled<()> {
    let mut interfaces = Vec::new();
    for function in functions {
        let global = &module.globals[function.global];
        let Some(own) = global.as_function() else { continue };
        let checked =
            header(&module.pools, function, own).and_then(|()| metadata(&module.pools, global.attachments, &[]));
        checked.map_err(|obstacle| obstacle.at(Some(global.span)))?;
        interfaces.push(interface(&module.pools, own));
    }
    let is_shared = |entry: &&(usize, String)| interfaces.iter().all(|interface| interface.contains(entry));
    match interfaces.iter().flatten().find(|entry| !is_shared(entry)) {
        Some((_, text)) => unmodelled(format!("they differ in `{text}`, which their callers rely on")),
        None => Ok(()),
    }
}

fn header(pools: &Pools, function: &Function, header: &FunctionHeader) -> Modelled<()> {
    if header.garbage_collector.is_some() || header.prefix.is_some() || header.prologue.is_some() {
        return unmodelled("the model does not know `gc`, `prefix` and `prologue`");
    }
    convention(pools, header.convention, CONVENTIONS)?;
    attributes(pools, header.attributes.function, &[EFFECT_PROMISES, MEMORY_PROMISES, HINTS, ENVIRONMENT])?;
    attributes(pools, header.attributes.result, &[VALUE_PROMISES, PASSING])?;
    for (index, argument) in function.arguments.keys().enumerate() {
        let is_used = instructions(function).any(|data| data.operands.contains(&ir::Value::Argument(argument)));
        let captures = if is_used { &[] } else { CAPTURE_PROMISES };
        let known = [VALUE_PROMISES, PASSING, ACCESS_PROMISES, captures, &["returned"]];
        attributes(pools, header.attributes.parameter(index), &known)?;
    }
    Ok(())
}

/// What callers rely on, as it is written, with a number for the place where it is.
fn interface(pools: &Pools, header: &FunctionHeader) -> Vec<(usize, String)> {
    let AttributeList { function, result, parameters } = &header.attributes;
    let mut entries = Vec::from_iter(header.convention.map(|name| (0, pools.text(name).into_owned())));
    for (place, set) in [function, result].into_iter().chain(parameters).enumerate() {
        for attribute in &pools[*set] {
            let name = spelling(pools, attribute);
            match attribute.value {
                AttributeValue::String(value) if ENVIRONMENT.contains(&name.as_str()) => {
                    entries.push((place, format!("{name}=\"{}\"", pools.text(value))));
                }
                _ if PASSING.contains(&name.as_str()) => entries.push((place, name)),
                _ => {}
            }
        }
    }
    entries
}

/// Checks the metadata of an instruction.
pub fn attachments(pools: &Pools, data: &InstructionData) -> Modelled<()> {
    let of_calls: &[&str] = if data.kind.as_call().is_some() { &["noundef", "range"] } else { &[] };
    let licence: &[&str] = if allowed_error(pools, data).is_some() { &["fpmath"] } else { &[] };
    metadata(pools, data.attachments, &[of_calls, licence])
}

/// Checks a call of an intrinsic, and the declaration if there is one.
pub fn call(pools: &Pools, call: &ir::CallData, declared: Option<&FunctionHeader>) -> Modelled<()> {
    if call.tail == Some(Tail::MustTail) {
        return unmodelled("the model does not know `musttail`");
    }
    let declared = declared.map(|header| (header.convention, &header.attributes, OF_INTRINSICS));
    for (own_convention, list, more) in declared.into_iter().chain([(call.convention, &call.attributes, &[][..])]) {
        convention(pools, own_convention, &[])?;
        attributes(pools, list.function, &[EFFECT_PROMISES, MEMORY_PROMISES, HINTS, more])?;
        attributes(pools, list.result, &[VALUE_PROMISES])?;
        list.parameters.iter().try_for_each(|set| attributes(pools, *set, &[VALUE_PROMISES, &["immarg"]]))?;
    }
    Ok(())
}

/// Whether nothing unknown is said of a global variable. `!absolute_symbol`, for one, limits its address.
pub fn is_plain_variable(pools: &Pools, global: &ir::GlobalData) -> bool {
    let is_bare =
        |variable: &ir::Variable| pools[variable.attributes].is_empty() && variable.sanitizer_keywords.is_empty();
    global.as_variable().is_some_and(is_bare) && metadata(pools, global.attachments, &[]).is_ok()
}

/// The name of an attribute, in quotes if it is written so: `"noundef"` is not `noundef`.
fn spelling(pools: &Pools, attribute: &ir::Attribute) -> String {
    match (pools.text(attribute.name), attribute.value) {
        (name, AttributeValue::String(_)) => format!("\"{name}\""),
        (name, _) => name.into_owned(),
    }
}

fn attributes(pools: &Pools, set: AttributeSet, known: &[&[&str]]) -> Modelled<()> {
    let names = pools[set].iter().map(|attribute| spelling(pools, attribute));
    all_known(names, known, "the attribute `")
}

fn metadata(pools: &Pools, attachments: Attachments, known: &[&[&str]]) -> Modelled<()> {
    let kinds = pools[attachments].iter().map(|attachment| pools.text(attachment.kind).into_owned());
    all_known(kinds.filter(|kind| !REMARKS.contains(&kind.as_str())), known, "the metadata `!")
}

fn convention(pools: &Pools, name: Option<Name>, known: &[&str]) -> Modelled<()> {
    all_known(name.map(|name| pools.text(name).into_owned()).into_iter(), &[known], "the calling convention `")
}

fn all_known(mut names: impl Iterator<Item = String>, known: &[&[&str]], opening: &str) -> Modelled<()> {
    match names.find(|name| !known.iter().any(|list| list.contains(&name.as_str()))) {
        Some(name) => unmodelled(format!("the model does not know {opening}{name}` in this place")),
        None => Ok(()),
    }
}
