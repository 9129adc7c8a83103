//! Chooses the section of each function and variable.

use crate::data;
use rulec_ir::{Comdat, ComdatSelection, ConstantKind, Global, GlobalData, GlobalKind, Linkage, Name, UnnamedAddress};
use rulec_machine::module::names::{self, Quoted};
use rulec_machine::module::{Context, is_elsewhere};
use rulec_target::{Error, OwnSections};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Code,
    Constant,
    /// Constant once the dynamic linker has filled in its addresses.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

/// The name, flags and type of the standard section for each content. One whose name starts alike is of the same kind.
const STANDARD: [(Content, &str, &str, &str); 7] = [
    (Content::Code, ".text", "ax", "progbits"),
    (Content::Constant, ".rodata", "a", "progbits"),
    (Content::Relocated, ".data.rel.ro", "aw", "progbits"),
    (Content::Data, ".data", "aw", "progbits"),
    (Content::Zeros, ".bss", "aw", "nobits"),
    (Content::ThreadData, ".tdata", "awT", "progbits"),
    (Content::ThreadZeros, ".tbss", "awT", "nobits"),
];

/// The types of section that are named after their sections.
const SPECIAL_TYPES: [&str; 4] = ["init_array", "fini_array", "preinit_array", "note"];

/// The sections that hold only zeros by their names, beside the standard ones.
const OTHERS_OF_ZEROS: [&str; 3] = [".sbss", ".gnu.linkonce.b", ".gnu.linkonce.sb"];

/// What the members of a section that the module names ask of it.
#[derive(Default)]
struct Needs {
    flags: String,
    /// Some member is not there as one of a pragma's zeroed variables, so the section takes room in the file.
    has_bytes: bool,
}

pub struct Sections<'t> {
    context: &'t Context<'t>,
    named: FxHashMap<&'t [u8], Needs>,
    /// The members of `llvm.used`, which the linker must keep.
    retained: FxHashSet<Global>,
    selections: FxHashMap<Name, ComdatSelection>,
}

impl<'t> Sections<'t> {
    pub fn new(context: &'t Context<'t>) -> Self {
        let module = context.module;
        let mut named = FxHashMap::<&[u8], Needs>::default();
        for data in module.globals.values().filter(|data| !is_elsewhere(data)) {
            let Some(name) = chosen(context, data) else { continue };
            let (content, implied) =
                (content(context, data), standard_named(name).map_or("", |(_, _, flags, _)| flags));
            let is_excluded = module.pools.attachment(data.attachments, "exclude").is_some();
            let own = if is_excluded { "e" } else { STANDARD[content as usize].2 };
            let Needs { flags, has_bytes } = named.entry(name).or_default();
            *has_bytes |= data.section.is_some() || content != Content::Zeros;
            for flag in own.chars().chain(implied.chars()) {
                if !flags.contains(flag) {
                    flags.push(flag);
                }
            }
        }
        let used = module.find_global("llvm.used").and_then(|used| module.globals[used].as_variable()?.initializer);
        let retained = match used.map(|list| &module.pools[list].kind) {
            Some(ConstantKind::Aggregate(list)) => {
                list.iter().filter_map(|&used| module.as_global(used.into())).collect()
            }
            _ => FxHashSet::default(),
        };
        let selections = module.comdats.iter().map(|&Comdat { name, selection }| (name, selection)).collect();
        Sections { context, named, retained, selections }
    }

    /// The arguments of the `.section` directive that a definition goes under.
    pub fn of(&self, global: Global) -> Result<String, Error> {
        let pools = &self.context.module.pools;
        let data = &self.context.module.globals[global];
        let retain = if self.retained.contains(&global) { "R" } else { "" };
        let partner = self.partner(data);
        if let Some(name) = chosen(self.context, data) {
            let Needs { flags, has_bytes } = &self.named[name];
            let special =
                SPECIAL_TYPES.into_iter().find(|ty| name.strip_prefix(b".").is_some_and(|rest| extends(rest, ty)));
            let is_empty = !has_bytes || OTHERS_OF_ZEROS.iter().any(|base| extends(name, base));
            let usual = if is_empty { "nobits" } else { "progbits" };
            let ty = special.or(standard_named(name).map(|(.., ty)| ty)).unwrap_or(usual);
            let initializer = data.as_variable().and_then(|variable| variable.initializer);
            if ty == "nobits" && !initializer.is_some_and(|value| data::is_zero(pools, value)) {
                return Err(Error::new(format!("the section {} can hold only zeros", Quoted(name))));
            }
            return self.arguments(name, &format!("{flags}{retain}"), ty, partner, data.comdat);
        }
        let (_, name, flags, ty) = STANDARD[content(self.context, data) as usize];
        let OwnSections { functions, variables } = self.context.target.own_sections;
        // Strings stay together, as with LLVM, so that equal ones are still merged.
        let is_asked =
            if data.as_function().is_some() { functions } else { variables && !self.is_mergeable_string(data) };
        if is_asked || data.comdat.is_some() || !retain.is_empty() || partner.is_some() {
            let own = [name.as_bytes(), b".", &pools.symbol(data.name)].concat();
            self.arguments(&own, &format!("{flags}{retain}"), ty, partner, data.comdat)
        } else if self.is_mergeable_string(data) {
            let name = format!("{name}.str1.{}", data::alignment(self.context, data).bytes());
            Ok(self.arguments(name.as_bytes(), "aMS", ty, None, None)? + ",1")
        } else {
            self.arguments(name.as_bytes(), flags, ty, None, None)
        }
    }

    /// The definition that `!associated` names. The linker keeps or drops the two together.
    fn partner(&self, data: &GlobalData) -> Option<Global> {
        let module = self.context.module;
        let node = module.pools.attachment(data.attachments, "associated")?;
        let partner = module.as_global(module.pools[node].values().next()?.as_constant()?.into())?;
        let data = &module.globals[partner];
        (!is_elsewhere(data) && data.linkage != Linkage::Common).then_some(partner)
    }

    pub fn arguments(
        &self,
        name: &[u8],
        flags: &str,
        ty: &str,
        partner: Option<Global>,
        group: Option<Name>,
    ) -> Result<String, Error> {
        if name.is_empty() || name.contains(&0) {
            return Err(Error::new(format!("{} cannot be the name of a section", Quoted(name))));
        }
        let (name, prefix) = (Quoted(name), &self.context.target.assembly.type_prefix);
        let (order, partner) = match partner {
            Some(partner) => ("o", format!(",{}", self.context.symbol(partner))),
            None => ("", String::new()),
        };
        let Some(group) = group else { return Ok(format!("{name},\"{flags}{order}\",{prefix}{ty}{partner}")) };
        let pools = &self.context.module.pools;
        let signature = names::symbol(&pools[group]).ok_or_else(|| names::unspellable(&pools.text(group)))?;
        let merging = match self.selections.get(&group) {
            Some(ComdatSelection::NoDeduplicate) => "",
            Some(ComdatSelection::Any) | None => ",comdat",
            Some(_) => return Err(Error::new("ELF has only the comdat selections `any` and `nodeduplicate`")),
        };
        Ok(format!("{name},\"{flags}{order}G\",{prefix}{ty}{partner},{signature}{merging}"))
    }

    /// The linker cuts such a section after each zero byte, and keeps one of each piece.
    fn is_mergeable_string(&self, data: &GlobalData) -> bool {
        let initializer = data.as_variable().and_then(|variable| variable.initializer);
        let is_string = |bytes: &[u8]| bytes.split_last().is_some_and(|(&last, text)| last == 0 && !text.contains(&0));
        data.unnamed_address == Some(UnnamedAddress::Global)
            && content(self.context, data) == Content::Constant
            && initializer.is_some_and(
                |value| matches!(&self.context.module.pools[value].kind, ConstantKind::Bytes(bytes) if is_string(bytes)),
            )
    }
}

/// The section that the user chose for a definition: its own, or the one that `#pragma clang section` named for what
/// it holds.
pub fn chosen<'t>(context: &Context<'t>, data: &GlobalData) -> Option<&'t [u8]> {
    let pools = &context.module.pools;
    if let Some(section) = data.section {
        return Some(&pools[section]);
    }
    let attributes = match &data.kind {
        GlobalKind::Variable(variable) if !pools[variable.attributes].is_empty() => variable.attributes,
        GlobalKind::Function(header) => header.attributes.function,
        _ => return None,
    };
    let key = match content(context, data) {
        Content::Code => "implicit-section-name",
        Content::Constant => "rodata-section",
        Content::Relocated => "relro-section",
        Content::Data => "data-section",
        Content::Zeros => "bss-section",
        Content::ThreadData | Content::ThreadZeros => return None,
    };
    pools.string_attribute(attributes, key).filter(|name| !name.is_empty())
}

fn content(context: &Context, data: &GlobalData) -> Content {
    let pools = &context.module.pools;
    let Some(variable) = data.as_variable() else { return Content::Code };
    let is_zero = || variable.initializer.is_none_or(|value| data::is_zero(pools, value));
    if data.thread_local.is_some() {
        if is_zero() { Content::ThreadZeros } else { Content::ThreadData }
    } else if !variable.is_constant || variable.externally_initialized {
        if is_zero() { Content::Zeros } else { Content::Data }
    } else if context.position_independent && variable.initializer.is_some_and(|value| data::has_address(pools, value))
    {
        Content::Relocated
    } else {
        Content::Constant
    }
}

fn standard_named(name: &[u8]) -> Option<(Content, &'static str, &'static str, &'static str)> {
    STANDARD.into_iter().find(|(_, standard, ..)| extends(name, standard))
}

/// Whether `name` is `base`, or `base` followed by a dot and more.
fn extends(name: &[u8], base: &str) -> bool {
    name.strip_prefix(base.as_bytes()).is_some_and(|rest| rest.first().is_none_or(|&next| next == b'.'))
}
