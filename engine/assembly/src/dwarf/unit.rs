//! The compile unit. The assembler makes one line table for a file, so all units of a module become one.

use super::entries::{Attribute, Attributes, Datum, Entries, LABEL, Tag};
use super::expression::Expression;
use super::files::{Files, text_field};
use super::registers::Registers;
use super::scopes::Scope;
use super::{Marks, functions, types};
use rulec_ir::{Global, Linkage, Metadata, MetadataValue, Module};
use rulec_machine::module::Context;
use rulec_target::Target;
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

const VERSION: u32 = 4;
/// The codes of languages, by how their names start. Any other is shown as C.
const LANGUAGES: [(&str, u64); 2] = [("DW_LANG_C_plus_plus", 0x04), ("DW_LANG_Rust", 0x1c)];
const C: u64 = 0x0c;

pub struct Unit<'m> {
    module: &'m Module,
    node: Metadata,
    pub(super) files: Files<'m>,
    /// From the latest compilation of each function, on whatever thread.
    marks: Mutex<FxHashMap<Global, Marks>>,
    registers: OnceLock<Registers>,
}

impl<'m> Unit<'m> {
    /// `None` unless the module asks for debug information in its object file.
    pub fn of(module: &'m Module) -> Option<Self> {
        let is_wanted = |&&unit: &&Metadata| {
            let pools = &module.pools;
            pools.field(unit, "emissionKind").is_some() && !pools.field_has_word(unit, "emissionKind", "NoDebug")
        };
        let node = *module.metadata_named("llvm.dbg.cu").iter().find(is_wanted)?;
        Some(Unit {
            module,
            node,
            files: Files::new(module, node),
            marks: Mutex::default(),
            registers: OnceLock::new(),
        })
    }

    pub(super) fn registers(&self, target: &Target) -> &Registers {
        self.registers.get_or_init(|| Registers::new(target))
    }

    pub(super) fn add(&self, function: Global, marks: Marks) {
        self.marks.lock().unwrap_or_else(PoisonError::into_inner).insert(function, marks);
    }

    /// What must come before the first function.
    pub fn open(&self, out: &mut String) {
        out.push_str(&self.files.text);
    }

    /// Writes the sections of debug information.
    pub fn close(&self, context: &Context, out: &mut String) {
        let address_bytes = context.target.machine().address().bytes();
        let mut entries = Entries::new(address_bytes);
        self.describe(context, &mut entries);
        let prefix = &context.target.assembly.type_prefix;
        let mut section = |name: &str, contents: &[&str]| {
            directive!(out, ".section .debug_{name},\"\",{prefix}progbits\n{LABEL}{name}:");
            out.extend(contents.iter().copied());
        };
        let mut header = format!("{LABEL}unit:\n");
        directive!(&mut header, ".4byte {LABEL}end - {LABEL}unit - 4\n\t.2byte {VERSION}");
        directive!(&mut header, ".4byte {LABEL}abbrev\n\t.byte {address_bytes}");
        section("info", &[&header, &entries.entries, LABEL, "end:\n"]);
        section("abbrev", &[&entries.abbreviations, "\t.byte 0\n"]);
        section("ranges", &[&entries.ranges]);
        section("loc", &[&entries.locations]);
        // The assembler fills it.
        section("line", &[]);
    }

    fn describe(&self, context: &Context, entries: &mut Entries) {
        let (module, pools) = (self.module, &self.module.pools);
        let marks = self.marks.lock().unwrap_or_else(PoisonError::into_inner);
        let described =
            || module.functions.iter().filter_map(|own| Some((module.subprogram(own)?, own, marks.get(&own.global)?)));
        let code: Vec<_> = described().flat_map(|(_, _, marks)| functions::ranges(marks, Scope::FUNCTION)).collect();
        let mut attributes = self.attributes();
        if !code.is_empty() {
            attributes.push((Attribute::LineTable, Datum::Offset(format!("{LABEL}line"))));
            // The base of every list of ranges. One range would set it to the start of the code.
            attributes.push((Attribute::LowAddress, Datum::Address("0".to_owned())));
            attributes.push(entries.range_list(code));
        }
        entries.open(Tag::CompileUnit, attributes);
        for (subprogram, function, marks) in described() {
            functions::Writer::new(pools, &self.files, function, subprogram, marks).write(entries, subprogram);
        }
        module.globals.keys().for_each(|global| self.variables(context, global, entries));
        while let Some(node) = entries.next_wanted() {
            if pools.is_node_kind(node, "DISubprogram") {
                let mut attributes = functions::declaration(pools, &self.files, node);
                attributes.push((Attribute::Inline, Datum::Unsigned(1)));
                entries.leaf(Tag::Subprogram, attributes);
            } else {
                types::write(pools, entries, node);
            }
        }
        entries.declare_callees();
        entries.close();
    }

    fn attributes(&self) -> Attributes {
        let pools = &self.module.pools;
        let language = match pools.field(self.node, "language") {
            Some(MetadataValue::Word(word)) => {
                LANGUAGES.iter().find(|(name, _)| pools[word].starts_with(name.as_bytes()))
            }
            _ => None,
        };
        let name = pools.node_field(self.node, "file").map(|file| self.files.path(file));
        vec![
            (Attribute::Producer, Datum::Text(text_field(pools, self.node, "producer").to_vec())),
            (Attribute::Language, Datum::Unsigned(language.map_or(C, |(_, code)| *code))),
            (Attribute::Name, Datum::Text(name.unwrap_or_default())),
            (Attribute::Directory, Datum::Text(self.files.directory.to_vec())),
        ]
    }

    /// The source variables that are exactly this global.
    fn variables(&self, context: &Context, global: Global, entries: &mut Entries) {
        let (pools, data) = (&self.module.pools, &self.module.globals[global]);
        if data.is_declaration() || data.linkage == Linkage::AvailableExternally || data.thread_local.is_some() {
            return;
        }
        let is_plain =
            |node| pools.node_field(node, "expr").is_none_or(|expression| pools[expression].fields.is_empty());
        let nodes = pools[data.attachments].iter().map(|attachment| attachment.node).filter(|&node| is_plain(node));
        let variables = nodes.filter_map(|node| pools.node_field(node, "var"));
        for variable in variables.filter(|&variable| !text_field(pools, variable, "name").is_empty()) {
            let mut attributes = types::name_and_type(pools, variable, "type");
            let is_local = pools.field_has_word(variable, "isLocal", "true");
            attributes.extend((!is_local).then_some((Attribute::External, Datum::True)));
            let mut address = Expression::default();
            address.address(context.spelling(global));
            attributes.push((Attribute::Location, Datum::Expression(address)));
            entries.leaf(Tag::Variable, attributes);
        }
    }
}
