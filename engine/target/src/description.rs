//! Reads `target.toml`, and checks everything in it that does not depend on the rule files.

use crate::banks::{BankTable, Name, Names, StateTable};
use crate::changes::Changes;
use crate::convention::Convention;
use crate::dialect::{Dialect, DialectTable};
use crate::features::{Catalogue, Feature, FeatureTable};
use crate::layers;
use crate::mistake::{DescriptionError, require};
use crate::pipeline::PipelineTable;
use crate::processor::{Processor, Processors, reserved_by};
use crate::registers::RegisterFile;
use crate::requests::{self, CodeModels, Harmless};
use crate::unwinding::{Unwinding, UnwindingTable};
use crate::wildcard::matches;
use crate::{Assembly, Routine, Toolchain};
use rulec_dsl::{Kind, Machine, Register, Type};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use toml::Spanned;

/// The most that `instruction-bytes`, `inline-memory-limit` and the alignments of the stack and of loops may be.
const MAX_BYTES: u32 = 4096;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    name: String,
    triples: Vec<String>,
    data_layout: Spanned<String>,
    pointer_bits: Spanned<u32>,
    instruction_bytes: Spanned<u32>,
    predicate: Option<String>,
    inline_memory_limit: Option<Spanned<u32>>,
    #[serde(default)]
    short_jump_tables: bool,
    #[serde(default)]
    features: BTreeMap<Name, FeatureTable>,
    #[serde(default)]
    refused_features: Vec<String>,
    #[serde(default)]
    refused_address_spaces: Vec<u32>,
    #[serde(default)]
    harmless: Harmless,
    #[serde(default = "requests::usual_code_models")]
    code_models: CodeModels,
    frame: FrameTable,
    unwinding: Option<UnwindingTable>,
    bank: Vec<Spanned<BankTable>>,
    #[serde(default)]
    state: Vec<StateTable>,
    #[serde(default)]
    sets: BTreeMap<Name, Vec<Name>>,
    convention: Spanned<Convention>,
    #[serde(default)]
    library: BTreeMap<String, Routine>,
    pipeline: Option<PipelineTable>,
    assembly: Spanned<Assembly>,
    #[serde(default)]
    inline_assembly: DialectTable,
    #[serde(default)]
    toolchain: Toolchain,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct FrameTable {
    stack_pointer: Name,
    frame_pointer: Name,
    link: Option<Name>,
    scratch: Name,
    alignment: Spanned<u32>,
    #[serde(default)]
    tail_calls: bool,
    general_stack_pointer: Option<bool>,
    record_offset: Option<Spanned<i8>>,
    guard_offset: Option<i32>,
    thread_register: Option<String>,
}

/// The contents of a `target.toml`, with its register names resolved.
pub struct Description {
    pub name: String,
    /// The names of the targets that it extends, from the base on, and then its own.
    pub lineage: Vec<String>,
    /// The triples that the target serves. `*` stands for any text.
    pub triples: Vec<String>,
    /// The layout of a module that states none.
    pub data_layout: String,
    pub toolchain: Toolchain,
    /// The names of the assumptions that the user grants.
    pub granted: Vec<String>,
    /// The one that the user chose, for module assembly and for the functions that state none.
    pub processor: Option<Processor>,
    machine: Machine,
    pub(crate) features: Catalogue,
    pub(crate) refused_features: Vec<String>,
    pub(crate) refused_address_spaces: Vec<u32>,
    pub(crate) harmless: Harmless,
    pub(crate) code_models: CodeModels,
    /// The registers that the frame or the convention needs.
    needed: Vec<Register>,
    pub(crate) changes: Vec<Changes>,
    pub(crate) registers: RegisterFile,
    pub(crate) pipeline: Option<PipelineTable>,
    pub(crate) stack_pointer: Register,
    pub(crate) frame_pointer: Register,
    pub(crate) record_offset: i32,
    pub(crate) guard_offset: Option<i32>,
    pub(crate) thread_register: Option<String>,
    pub unwinding: Option<Unwinding>,
    pub(crate) link: Option<Register>,
    pub(crate) scratch: Register,
    pub(crate) stack_alignment: u32,
    pub(crate) general_stack_pointer: bool,
    pub(crate) tail_calls: bool,
    pub(crate) inline_memory_limit: u32,
    pub(crate) short_jump_tables: bool,
    pub(crate) convention: Convention,
    pub(crate) routines: BTreeMap<String, Routine>,
    pub(crate) assembly: Assembly,
    pub(crate) dialect: Dialect,
}

impl Description {
    pub fn parse(text: &str) -> Result<Description, DescriptionError> {
        Description::layered(&[text])
    }

    /// What a description `extends`, and the place where it says so.
    pub fn base_of(text: &str) -> Result<Option<(String, Range<usize>)>, DescriptionError> {
        Ok(layers::base_of(text)?.map(|base| (base.get_ref().clone(), base.span())))
    }

    /// Reads descriptions of which each extends the one before it.
    pub fn layered(texts: &[&str]) -> Result<Description, DescriptionError> {
        let (file, mut changes): (File, _) = layers::merge(&layers::staggered(texts))?;
        let mut features = Catalogue::new(&file.features)?;
        let names = Names::new(&file.bank, &file.state, &file.sets, &features)?;
        let mut registers = names.register_file(&file.bank)?;
        let frame = &file.frame;
        let ([stack_pointer, frame_pointer, scratch], link) = frame.roles(&names, &registers)?;
        file.check_sizes(registers.ty(stack_pointer))?;
        let numbers = file.assembly.get_ref().dwarf_numbers.iter();
        let numbered = numbers.map(|(name, &number)| names.find(name).map(|register| (register, number)));
        let numbered = numbered.collect::<Result<_, _>>()?;
        let machine = Machine {
            address_bits: *file.pointer_bits.get_ref(),
            classes: names.classes.clone(),
            registers: names.names.clone(),
            starts: registers.starts(),
            instruction_bytes: *file.instruction_bytes.get_ref(),
            predicate: file.predicate,
            features: rulec_dsl::Features {
                names: features.all.iter().map(|feature| feature.name.clone()).collect(),
                enabled: features.fix(&changes)?,
                gates: names.gates.clone(),
            },
        };
        let span = Some(file.convention.span());
        let mut convention = file.convention.into_inner();
        convention.resolve(&machine, link.is_some()).map_err(|message| DescriptionError { message, span })?;
        let unwinding = file.unwinding.map(|table| table.resolve(&names, &registers, scratch.bank)).transpose()?;
        let mut needed: Vec<_> =
            convention.registers().chain([stack_pointer, frame_pointer, scratch]).chain(link).collect();
        needed.extend(unwinding.iter().flat_map(|unwinding| unwinding.registers));
        changes.iter_mut().try_for_each(|changes| changes.remove_registers(&names, &mut registers, &needed))?;
        Ok(Description {
            lineage: changes.iter().map(|changes| changes.name.clone()).collect(),
            changes,
            dialect: Dialect::new(file.inline_assembly, &names, machine.home(machine.address()))?,
            name: file.name,
            triples: file.triples,
            data_layout: file.data_layout.into_inner(),
            toolchain: file.toolchain,
            granted: Vec::new(),
            processor: None,
            machine,
            features,
            refused_features: file.refused_features,
            refused_address_spaces: file.refused_address_spaces,
            harmless: file.harmless,
            code_models: file.code_models,
            needed,
            registers,
            pipeline: file.pipeline,
            stack_pointer,
            frame_pointer,
            record_offset: frame.record_offset.as_ref().map_or(0, |offset| (*offset.get_ref()).into()),
            guard_offset: frame.guard_offset,
            thread_register: frame.thread_register.clone(),
            unwinding,
            link,
            scratch,
            stack_alignment: *frame.alignment.get_ref(),
            general_stack_pointer: frame.general_stack_pointer.unwrap_or(true),
            tail_calls: frame.tail_calls,
            inline_memory_limit: file.inline_memory_limit.map_or(0, Spanned::into_inner),
            short_jump_tables: file.short_jump_tables,
            convention,
            routines: file.library,
            assembly: Assembly { numbered, ..file.assembly.into_inner() },
        })
    }

    /// The registers, as rule files see them.
    pub fn machine(&self) -> Machine {
        self.machine.clone()
    }

    pub fn features(&self) -> &[Feature] {
        &self.features.all
    }

    /// Enables the features of the processor that the user chose, or else those that all functions of a module may use,
    /// and sets aside the registers that any function reserves.
    pub fn follow(&mut self, module: &rulec_ir::Module) {
        let processors = Processors::new(module, self.processor.as_ref()).distinct;
        let sets = processors.iter().map(|(_, processor)| self.features.chosen_by(processor));
        let chosen = self.processor.as_ref().map(|processor| self.features.chosen_by(processor));
        if let Some(set) = chosen.or(sets.reduce(|all, set| all & set)) {
            self.machine.features.enabled = set;
        }
        let names = processors.iter().flat_map(|(_, processor)| processor.entries()).filter_map(reserved_by);
        let reserved = names.filter_map(|name| self.dialect.registers(&self.machine, name)).flatten();
        for register in reserved.filter(|register| !self.needed.contains(register)) {
            self.registers.reserve(register);
        }
    }

    /// The sets of features other than the enabled one that functions of a module have.
    pub fn other_feature_sets(&self, module: &rulec_ir::Module) -> BTreeSet<u64> {
        let processors = Processors::new(module, self.processor.as_ref()).distinct;
        let sets = processors.iter().map(|(_, processor)| self.features.chosen_by(processor));
        sets.filter(|set| *set != self.machine.features.enabled).collect()
    }

    /// Enables one of the [other sets](Self::other_feature_sets) instead.
    pub fn enable(&mut self, set: u64) {
        self.machine.features.enabled = set;
    }

    /// Turns a feature on or off, as `+name` or `-name` asks. Gives `false` if there is no such feature.
    pub fn request(&mut self, request: &str) -> bool {
        let enabled = &mut self.machine.features.enabled;
        self.features.request(*enabled, request).map(|set| *enabled = set).is_some()
    }

    pub fn serves(&self, triple: &str) -> bool {
        self.triples.iter().any(|pattern| matches(pattern, triple))
    }
}

impl File {
    /// `addresses` is the type of the stack pointer's bank.
    fn check_sizes(&self, addresses: Type) -> Result<(), DescriptionError> {
        let pointer_bits = *self.pointer_bits.get_ref();
        let fits = addresses.kind == Kind::Int && addresses.bits == pointer_bits;
        require(fits, &self.pointer_bits, &format!("the bank of the stack pointer holds {addresses}"))?;
        let layout = rulec_ir::DataLayout::parse(self.data_layout.get_ref());
        let layout = layout.map_err(|error| DescriptionError::at(&self.data_layout, error.to_string()))?;
        require(layout.pointer_bits(0) == pointer_bits, &self.data_layout, "this disagrees with `pointer-bits`")?;
        for bytes in self.inline_memory_limit.iter().chain([&self.instruction_bytes, &self.frame.alignment]) {
            require(*bytes.get_ref() <= MAX_BYTES, bytes, &format!("this can be at most {MAX_BYTES}"))?;
        }
        let (alignment, assembly) = (*self.frame.alignment.get_ref(), self.assembly.get_ref());
        let aligns = alignment.is_power_of_two() && alignment >= addresses.bytes();
        require(aligns, &self.frame.alignment, "the alignment must be a power of two, and at least a pointer's size")?;
        if let Some(offset) = &self.frame.record_offset {
            let aligns = u32::from(offset.get_ref().unsigned_abs()) % addresses.bytes() == 0;
            require(aligns, offset, "this must be a multiple of a pointer's size")?;
        }
        let aligns = assembly.function_alignment.is_power_of_two();
        require(aligns, &self.assembly, "`function-alignment` must be a power of two")?;
        let aligns = assembly.loop_alignment.is_power_of_two() && assembly.loop_alignment <= MAX_BYTES;
        require(aligns, &self.assembly, &format!("`loop-alignment` must be a power of two, and at most {MAX_BYTES}"))?;
        let least = 16 * u64::from(*self.instruction_bytes.get_ref()).max(4);
        let skips = [assembly.branch_reach, assembly.jump_reach].into_iter().flatten().all(|reach| reach >= least);
        require(skips, &self.assembly, "a branch or jump must reach at least 16 instructions")
    }
}

impl FrameTable {
    /// The stack pointer, frame pointer and scratch register, and the link register.
    fn roles(
        &self,
        registers: &Names,
        file: &RegisterFile,
    ) -> Result<([Register; 3], Option<Register>), DescriptionError> {
        let mut roles = vec![registers.find(&self.stack_pointer)?];
        for name in [&self.frame_pointer].into_iter().chain(&self.link).chain([&self.scratch]) {
            let register = registers.find(name)?;
            require(register.bank == roles[0].bank, name, "this register must be in the bank of the stack pointer")?;
            require(!roles.contains(&register), name, "this register has another role already")?;
            roles.push(register);
        }
        let (stack, frame, scratch) = (roles[0], roles[1], roles[roles.len() - 1]);
        let is_kept = |register: Register| file.bank(register.bank).callee_saved >> register.index & 1 == 1;
        require(!file.is_allocatable(stack), &self.stack_pointer, "the stack pointer must be `reserved`")?;
        require(is_kept(frame), &self.frame_pointer, "the frame pointer must be `callee-saved`")?;
        if let Some(link) = &self.link {
            require(!is_kept(roles[2]), link, "calls overwrite this register, so it is not `callee-saved`")?;
        }
        require(!is_kept(scratch), &self.scratch, "the scratch register must not be `callee-saved`")?;
        Ok(([stack, frame, scratch], self.link.as_ref().map(|_| roles[2])))
    }
}
