//! The attributes, metadata and calling conventions that the model knows. Any other makes a pair undecided.
//!
//! An entry is here because the model gives it its meaning, because it has none, or because the target may only have
//! it where the source has. Intrinsics and operand bundles are listed where they get their meanings.

use super::lane::leaves;
use super::licence::allowed_error;
use super::setting::Side;
use super::{Modelled, unmodelled};
use rulec_ir::{self as ir, Attachments, AttributeList, AttributeSet, AttributeValue, Function, FunctionHeader};
use rulec_ir::{InstructionData, Kind, Module, Name, Pools, Tail};
use std::collections::BTreeSet;

/// Of a parameter or a result. See `attribute.rs`.
const VALUE_PROMISES: &[&str] =
    &["align", "dereferenceable", "dereferenceable_or_null", "nofpclass", "nonnull", "noundef", "range"];
/// Of a pointer parameter. See `rights.rs`.
const ACCESS_PROMISES: &[&str] = &["captures", "nocapture", "readnone", "readonly", "writeonly"];
/// Of a parameter of the function itself. See `memory/parameter.rs`.
const OWN_PROMISES: &[&str] = &["noalias", "nofree", "returned", "writable"];
/// How a value is passed. Both functions must agree on it.
const PASSING: &[&str] = &["byval", "inreg", "noext", "signext", "sret", "zeroext"];
/// What a caller promises not to read afterwards. Both functions must agree on it.
const DISCARDING: &[&str] = &["dead_on_return", "dead_on_unwind"];

/// Of a function or a call. See `rights.rs`.
const EFFECT_PROMISES: &[&str] = &["nofree", "noreturn", "nounwind", "willreturn"];
/// Only a callee can break these, in ways that the model cannot see. So the target may have one only if the source has.
const SILENT_CLAIMS: &[&str] = &["mustprogress", "nocallback", "norecurse", "nosync"];
/// The same for these of a call, which also rule out some of what the model lets a callee do.
#[rustfmt::skip]
const TELLING_CLAIMS: &[&str] = &[
    "\"alloc-family\"", "allocalign", "allockind", "allocptr", "allocsize", "dead_on_unwind", "initializes", "noalias",
    "nofree", "writable",
];
/// They say whether a function of the C library is one.
const BUILTINS: &[&str] = &["\"no-builtins\"", "builtin", "nobuiltin"];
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
/// Metadata that has no meaning, or none for a loop that ends.
const REMARKS: &[&str] =
    &["DIAssignID", "annotation", "dbg", "llvm.loop", "nontemporal", "nosanitize", "prof", "srcloc", "unpredictable"];

pub fn instructions(function: &Function) -> impl Iterator<Item = &InstructionData> {
    let blocks = function.cfg().reverse_postorder().to_vec();
    blocks.into_iter().flat_map(|block| &function[block].instructions).map(|instruction| &function[*instruction])
}

pub fn attributes_of(module: &Module, function: &Function) -> AttributeList {
    module.globals[function.global].as_function().map(|header| header.attributes.clone()).unwrap_or_default()
}

/// Checks the headers of a source and its target.
pub fn headers(sides: [Side; 2]) -> Modelled<()> {
    let mut interfaces = Vec::new();
    for (Side { module, function }, is_target) in sides.into_iter().zip([false, true]) {
        let global = &module.globals[function.global];
        let Some(own) = global.as_function() else { continue };
        let checked = header(&module.pools, own).and_then(|()| metadata(&module.pools, global.attachments, &[]));
        checked.map_err(|obstacle| obstacle.at(Some((global.span, is_target))))?;
        let mut entries = interface(module, own.convention, &[&own.attributes], &[PASSING, DISCARDING, ENVIRONMENT]);
        // The caller makes the copy of a `byval` argument, so it must know how to align it.
        for (index, &set) in own.attributes.parameters.iter().enumerate() {
            if let Some(ty) = module.pools.type_attribute(set, "byval") {
                let natural = module.layout.abi_align(&module.pools, ty).bytes();
                let align = module.pools.int_attribute(set, "align").unwrap_or(natural);
                entries.insert((index + 2, format!("byval align {align}")));
            }
        }
        interfaces.push(entries);
    }
    if let Some((_, text)) = interfaces.iter().flatten().find(|it| !interfaces.iter().all(|all| all.contains(it))) {
        return unmodelled(format!("they differ in `{text}`, which their callers rely on"));
    }
    let has =
        |side: Side, name| side.module.pools.has_attribute(attributes_of(side.module, side.function).function, name);
    let is_opaque = |data: &InstructionData| match data.kind {
        Kind::Call(_) => sides[1].module.callee_name(data).and_then(ir::intrinsic_base_name).is_none(),
        Kind::Load(access) | Kind::Store(access) => access.volatile || access.ordering.is_some(),
        kind => barrier(&sides[1].module.pools, kind).is_some(),
    };
    match SILENT_CLAIMS.iter().find(|name| has(sides[1], name) && !has(sides[0], name)) {
        Some(name) if instructions(sides[1].function).any(is_opaque) => {
            unmodelled(format!("the model cannot tell whether the target's calls keep `{name}`"))
        }
        _ => Ok(()),
    }
}

fn header(pools: &Pools, header: &FunctionHeader) -> Modelled<()> {
    if header.garbage_collector.is_some() || header.prefix.is_some() || header.prologue.is_some() {
        return unmodelled("the model does not know `gc`, `prefix` and `prologue`");
    }
    convention(pools, header.convention, CONVENTIONS)?;
    let of_function = [EFFECT_PROMISES, SILENT_CLAIMS, MEMORY_PROMISES, HINTS, ENVIRONMENT, BUILTINS];
    attributes(pools, header.attributes.function, &of_function)?;
    attributes(pools, header.attributes.result, &[VALUE_PROMISES, PASSING])?;
    let of_parameter = [VALUE_PROMISES, PASSING, DISCARDING, ACCESS_PROMISES, OWN_PROMISES];
    header.attributes.parameters.iter().try_for_each(|set| attributes(pools, *set, &of_parameter))
}

/// A convention and the attributes with some names, as they are written, each with a number for its place.
fn interface(
    module: &Module,
    convention: Option<Name>,
    lists: &[&AttributeList],
    names: &[&[&str]],
) -> BTreeSet<(usize, String)> {
    let pools = &module.pools;
    let mut entries = BTreeSet::from_iter(convention.map(|name| (0, pools.text(name).into_owned())));
    for AttributeList { function, result, parameters } in lists {
        for (place, set) in [function, result].into_iter().chain(parameters).enumerate() {
            for attribute in &pools[*set] {
                let name = spelling(pools, attribute);
                if !names.iter().any(|list| list.contains(&name.as_str())) || place == 0 && name == "nofree" {
                    continue;
                }
                let text = match attribute.value {
                    AttributeValue::None => name,
                    AttributeValue::Int(number) => format!("{name}({number})"),
                    AttributeValue::Type(ty) => format!("{name}({} bytes)", module.layout.size(pools, ty)),
                    AttributeValue::String(value) => format!("{name}=\"{}\"", pools.text(value)),
                    AttributeValue::Arguments(text) => format!("{name}({})", pools.text(text)),
                };
                entries.insert((place, text));
            }
        }
    }
    entries
}

/// Checks the metadata of an instruction.
pub fn attachments(pools: &Pools, data: &InstructionData) -> Modelled<()> {
    let promises: &[&str] = match data.kind {
        Kind::Call(_) => &["noundef", "range"],
        Kind::Load(_) => &["align", "dereferenceable", "dereferenceable_or_null", "nonnull", "noundef", "range"],
        _ => &[],
    };
    let licence: &[&str] = if allowed_error(pools, data).is_some() { &["fpmath"] } else { &[] };
    metadata(pools, data.attachments, &[promises, licence])
}

/// Checks a call of an intrinsic, and the declaration if there is one.
pub fn call_of_intrinsic(
    pools: &Pools,
    call: &ir::CallData,
    declared: Option<&FunctionHeader>,
    uses_memory: bool,
) -> Modelled<()> {
    if call.tail == Some(Tail::MustTail) {
        return unmodelled("the model does not know `musttail`");
    }
    let declared = declared.map(|header| (header.convention, &header.attributes, OF_INTRINSICS));
    let of_pointers: [&[&str]; 2] = if uses_memory { [ACCESS_PROMISES, &["noalias"]] } else { [&[], &[]] };
    let of_parameter = [VALUE_PROMISES, &["immarg"], of_pointers[0], of_pointers[1]];
    for (own_convention, list, more) in declared.into_iter().chain([(call.convention, &call.attributes, &[][..])]) {
        convention(pools, own_convention, &[])?;
        attributes(pools, list.function, &[EFFECT_PROMISES, SILENT_CLAIMS, MEMORY_PROMISES, HINTS, more])?;
        attributes(pools, list.result, &[VALUE_PROMISES])?;
        list.parameters.iter().try_for_each(|set| attributes(pools, *set, &of_parameter))?;
    }
    Ok(())
}

/// Checks any other call, and gives the attributes that the target may only have if the source has.
pub fn call_of_function(module: &Module, call: &ir::CallData, lists: &[&AttributeList]) -> Modelled<BTreeSet<String>> {
    let pools = &module.pools;
    if call.tail == Some(Tail::MustTail) || !call.bundles.is_empty() {
        return unmodelled("the model does not know `musttail`, or operand bundles on a call of a function");
    }
    convention(pools, call.convention, CONVENTIONS)?;
    let of_function = [EFFECT_PROMISES, SILENT_CLAIMS, TELLING_CLAIMS, MEMORY_PROMISES, HINTS, ENVIRONMENT, BUILTINS];
    let of_parameter = [VALUE_PROMISES, PASSING, ACCESS_PROMISES, TELLING_CLAIMS, &["returned"]];
    for list in lists {
        // Only a function can be `speculatable`, which a call may repeat.
        let is_total = lists.len() > 1 && pools.has_attribute(lists[0].function, "speculatable");
        attributes(
            pools,
            list.function,
            &[&of_function[..], &[if is_total { &["speculatable"] } else { &[] }]].concat(),
        )?;
        attributes(pools, list.result, &[VALUE_PROMISES, PASSING, &["noalias"]])?;
        list.parameters.iter().try_for_each(|set| attributes(pools, *set, &of_parameter))?;
    }
    let claims = interface(module, None, lists, &[SILENT_CLAIMS, TELLING_CLAIMS]).into_iter();
    Ok(claims.map(|(place, text)| if place > 1 { format!("{text} on argument {}", place - 1) } else { text }).collect())
}

pub fn is_telling(claim: &str) -> bool {
    !SILENT_CLAIMS.contains(&claim) && !claim.starts_with("byval ")
}

/// Whether an argument has a claim that the meaning of a function of the C library would ignore.
pub fn has_unchecked_claim(pools: &Pools, set: AttributeSet) -> bool {
    TELLING_CLAIMS.iter().any(|name| *name != "allocptr" && pools.has_attribute(set, name))
}

pub fn disables_builtins(pools: &Pools, set: AttributeSet) -> bool {
    pools.string_attribute(set, "no-builtins").is_some()
}

/// The types of a call's arguments and result, and how they are passed.
pub fn shape(
    module: &Module,
    function: &Function,
    data: &InstructionData,
    lists: &[&AttributeList],
) -> Modelled<String> {
    let (pools, Some(call)) = (&module.pools, data.kind.as_call()) else { return Ok(String::new()) };
    let types = data.arguments(pools).iter().map(|value| function.value_type(pools, *value)).chain([data.ty]);
    let types = types.map(|ty| Ok((pools.is_aggregate(ty), leaves(module, ty)?))).collect::<Modelled<Vec<_>>>()?;
    let signature = pools.signature(pools[call].function_type);
    let fixed = signature.variadic.then_some(signature.parameters.len());
    Ok(format!("{types:?} {fixed:?} {:?}", interface(module, pools[call].convention, lists, &[PASSING])))
}

/// What tells one atomic instruction or `va_arg` from another, after its keyword and a semicolon.
pub fn barrier(pools: &Pools, kind: Kind) -> Option<String> {
    let scope = |name: Option<Name>| name.map(|name| pools.text(name));
    let describe = |it: ir::Access| format!("{:?}", (it.align, it.volatile, it.ordering, scope(it.scope)));
    Some(match kind {
        Kind::Load(access) | Kind::Store(access) => format!("{} atomic;{}", kind.keyword(), describe(access)),
        Kind::Fence { ordering, scope: name } => format!("fence;{ordering:?} {:?}", scope(name)),
        Kind::CmpXchg { access, failure, weak } => format!("cmpxchg;{} {failure:?} {weak}", describe(access)),
        Kind::AtomicRmw { operator, access } => format!("atomicrmw;{operator:?} {}", describe(access)),
        Kind::VaArg => "va_arg".to_owned(),
        _ => return None,
    })
}

/// Whether nothing unknown is said of a global. `!absolute_symbol`, for one, limits its address.
pub fn is_plain_global(pools: &Pools, global: &ir::GlobalData) -> bool {
    let is_bare =
        |variable: &ir::Variable| pools[variable.attributes].is_empty() && variable.sanitizer_keywords.is_empty();
    global.address_space == 0
        && global.as_variable().is_none_or(is_bare)
        && metadata(pools, global.attachments, &[]).is_ok()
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
