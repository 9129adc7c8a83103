//! A target, resolved from its description and rule files.

mod banks;
mod changes;
pub mod convention;
mod description;
mod dialect;
mod error;
mod features;
mod header;
mod layers;
mod mentions;
mod mistake;
mod pipeline;
mod processor;
mod registers;
mod requests;
mod roster;
mod routine;
mod toolchain;
mod units;
mod unwinding;
pub mod wildcard;

pub use description::Description;
pub use dialect::{AlternateSyntax, Dialect, Modifier};
pub use error::Error;
pub use header::Header;
pub use mentions::unknown_names;
pub use mistake::DescriptionError;
pub use pipeline::{Pipeline, Timing};
pub use processor::{Processor, Processors};
pub use registers::{Bank, BankShape, RegisterFile};
pub use requests::{Addressing, Harmless};
pub use routine::{Routine, RoutineKey};
pub use toolchain::Toolchain;
pub use units::Units;
pub use unwinding::{Scheme, Unwinding};

use convention::Convention;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use roster::Roster;
use rulec_dsl::{Diagnostic, InstructionId, Libraries, Library, Machine, Register, Source};
use rulec_rewrite::RuleSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;

pub struct Target {
    pub name: String,
    /// That of a module that states none.
    pub data_layout: String,
    pub rules: RuleSet,
    /// Whether functions go through equality saturation first.
    pub saturates: bool,
    pub own_sections: OwnSections,
    /// The same target with other features, for the functions that have those. Its rules are numbered alike.
    pub variants: Vec<Target>,
    /// The one that the user chose, for module assembly and for the functions that state none.
    pub processor: Option<Processor>,
    pub registers: RegisterFile,
    /// The units that each instruction lists as clobbered.
    pub clobbers: SecondaryMap<InstructionId, Units>,
    /// Whether each has an output that overwrites all of a wider register.
    pub widens: PrimaryMap<InstructionId, bool>,
    /// Whether each takes any registers wherever it has no fixed or tied one, with any of its operands, and clobbers none.
    pub is_unconstrained: PrimaryMap<InstructionId, bool>,
    /// Without one, the code is not scheduled.
    pub pipeline: Option<Pipeline>,
    pub stack_pointer: Register,
    /// Holds the base of a frame whose stack pointer moves, or the head of the frame chain. Allocatable otherwise.
    pub frame_pointer: Register,
    /// From the frame pointer to the frame record: the caller's frame pointer, and above it the return address.
    pub record_offset: i32,
    /// From the thread pointer to the stack protector's guard, where that is not a global variable.
    pub guard_offset: Option<i32>,
    /// What `-mstack-protector-guard-reg` calls the thread pointer.
    pub thread_register: Option<String>,
    /// Without it, there are no unwind tables and no exceptions.
    pub unwinding: Option<Unwinding>,
    /// Where a call leaves its return address. A function that overwrites it saves it. Without one, a call pushes
    /// the address, and a return pops it.
    pub link: Option<Register>,
    /// Kept out of allocation in the functions whose requests need a temporary.
    pub scratch: Register,
    pub stack_alignment: u32,
    /// Any instruction can read the stack pointer. Otherwise only requests do, and other code reads a copy.
    pub general_stack_pointer: bool,
    /// A far jump can stand for a call that is followed by a return.
    pub tail_calls: bool,
    /// The longest `memcpy`, `memmove` or `memset` that becomes loads and stores, in bytes.
    pub inline_memory_limit: u32,
    /// An entry of a jump table has 32 bits, even if an address has more.
    pub short_jump_tables: bool,
    pub convention: Convention,
    /// Routines for the operations that have no instruction, by keys such as `frem.f32`.
    pub routines: FxHashMap<String, Routine>,
    pub assembly: Assembly,
    /// The entries of `target-features` that ask for what the target cannot do.
    refused_features: Vec<String>,
    /// Those that plain loads and stores do not reach.
    pub refused_address_spaces: Vec<u32>,
    pub harmless: Harmless,
    features: features::Catalogue,
    code_models: requests::CodeModels,
    pub dialect: Dialect,
    pub toolchain: Toolchain,
}

/// The definitions that each get a section of their own, so that the linker can drop those that are not used.
#[derive(Clone, Copy, Default)]
pub struct OwnSections {
    pub functions: bool,
    pub variables: bool,
}

/// How the assembler spells what is not an instruction.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Assembly {
    /// Lines that open every file.
    header: Vec<header::Line>,
    /// Lines around a function that has a header of its own. Without the second, the file's header is repeated.
    #[serde(default)]
    pub save_modes: Vec<String>,
    #[serde(default)]
    pub restore_modes: Vec<String>,
    /// What precedes `function`, `object` and `progbits` in directives.
    pub type_prefix: String,
    pub function_alignment: u32,
    /// Of the innermost loops.
    #[serde(default = "unaligned")]
    pub loop_alignment: u32,
    /// A loop that would need more bytes before it stays where it is.
    pub loop_padding: Option<std::num::NonZeroU32>,
    /// The numbers that DWARF gives to registers. One that is not listed follows the one before it in its bank.
    #[serde(default)]
    dwarf_numbers: std::collections::BTreeMap<toml::Spanned<String>, u16>,
    /// Those, with their names looked up.
    #[serde(skip)]
    pub numbered: Vec<(Register, u16)>,
    pub landing_mark: Option<LandingMark>,
    /// How many bytes a conditional branch can span in either direction, if there is a limit.
    pub branch_reach: Option<u64>,
    pub jump_reach: Option<u64>,
}

fn unaligned() -> u32 {
    1
}

/// The instruction that indirect branch tracking requires wherever an indirect call or jump arrives.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LandingMark {
    /// The module flag that asks for it.
    flag: String,
    line: String,
}

impl LandingMark {
    /// Its text, if a module asks for it.
    pub fn wanted_by(&self, module: &rulec_ir::Module) -> Option<&str> {
        module.stated_flags().any(|(name, value)| name == self.flag && value != "0").then_some(&self.line)
    }
}

/// Why a description and its rules do not make a target.
#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error("the rule files have errors")]
    Rules(Vec<Diagnostic>),
    /// The span is in the generic table of library routines.
    #[error("the table of library routines is malformed: {0}")]
    Library(DescriptionError),
    /// The description names something that the rules do not define.
    #[error(transparent)]
    Description(DescriptionError),
    #[error("there is no assumption `{name}`")]
    Assumption { name: String, known: Vec<String> },
}

/// A library with the changes that a description makes, and the assumptions that it grants.
fn changed(mut library: Library, description: &Description) -> Result<Library, TargetError> {
    description.changes.iter().try_for_each(|changes| changes.apply(&mut library)).map_err(TargetError::Description)?;
    for name in &description.granted {
        let known: Vec<_> = library.assumptions.iter().map(|assumption| assumption.name.clone()).collect();
        let bit = known.iter().rposition(|known| *known == name.replace('-', "_"));
        library.granted |= 1 << bit.ok_or_else(|| TargetError::Assumption { name: name.clone(), known })?;
    }
    Ok(library)
}

impl Target {
    /// Checks the rules against the description's machine. `generic_library_toml` names the routines that every target
    /// has, which the description's own table adds to and overrides.
    pub fn new(
        description: Description,
        sources: &[Source],
        generic_library_toml: &str,
        libraries: Libraries,
    ) -> Result<Target, TargetError> {
        let mut routines: FxHashMap<String, Routine> =
            toml::from_str(generic_library_toml).map_err(|error| TargetError::Library(error.into()))?;
        let (mut rules, mut roster) =
            RuleSet::load_cached(sources, description.machine(), libraries, |library| Roster::new(library))
                .map_err(TargetError::Rules)?;
        if !(description.granted.is_empty() && description.changes.iter().all(changes::Changes::keeps_library)) {
            rules = RuleSet::new(changed(rules.library, &description)?);
            roster = Roster::new(&rules.library);
        }
        routines.extend(description.routines);
        let pipeline = description.pipeline.map(|table| Pipeline::new(&table, &roster));
        let pipeline = pipeline.transpose().map_err(TargetError::Description)?;
        let mut clobbers = SecondaryMap::new();
        for &id in &roster.clobbering {
            let listed = rules.library.instructions[id].clobbers.iter();
            clobbers[id] = listed.map(|&register| description.registers.units(register)).collect();
        }
        Ok(Target {
            is_unconstrained: roster.is_unconstrained,
            widens: roster.widens,
            clobbers,
            name: description.name,
            data_layout: description.data_layout,
            rules,
            saturates: false,
            own_sections: OwnSections::default(),
            variants: Vec::new(),
            processor: description.processor,
            registers: description.registers,
            pipeline,
            stack_pointer: description.stack_pointer,
            frame_pointer: description.frame_pointer,
            record_offset: description.record_offset,
            guard_offset: description.guard_offset,
            thread_register: description.thread_register,
            unwinding: description.unwinding,
            link: description.link,
            scratch: description.scratch,
            stack_alignment: description.stack_alignment,
            general_stack_pointer: description.general_stack_pointer,
            tail_calls: description.tail_calls,
            inline_memory_limit: description.inline_memory_limit,
            short_jump_tables: description.short_jump_tables,
            convention: description.convention,
            routines,
            assembly: description.assembly,
            refused_features: description.refused_features,
            refused_address_spaces: description.refused_address_spaces,
            harmless: description.harmless,
            features: description.features,
            code_models: description.code_models,
            dialect: description.dialect,
            toolchain: description.toolchain,
        })
    }

    /// Refuses a rule that has a defect, or that would lose the stack pointer or a register that the module reserves.
    #[inline]
    pub fn check_usable(&self, rule: &rulec_dsl::Rule) -> Result<(), Error> {
        let refuse = |span, complaint: &dyn std::fmt::Display| {
            Err(Error { rule: Some(span), ..Error::new(format!("rule `{}` {complaint}", rule.name)) })
        };
        if let Some(defect) = &rule.defect {
            return refuse(defect.span, defect);
        }
        let is_kept = |register: &Register| {
            *register == self.stack_pointer || self.registers.units(*register).meets(self.registers.kept)
        };
        for (term, span) in rule.terms.iter().zip(&rule.term_spans) {
            if let rulec_dsl::Term::Instruction { instruction, .. } = term
                && !self.clobbers[*instruction].is_empty()
                && self.rules.library.instructions[*instruction].clobbers.iter().any(is_kept)
            {
                return refuse(*span, &"clobbers the stack pointer, or a register that the module reserves");
            }
        }
        Ok(())
    }

    /// The target that compiles the functions for a processor: this one, or one of its variants.
    pub fn variant_for(&self, processor: &Processor) -> &Target {
        let set = self.features.chosen_by(processor);
        self.variants.iter().find(|variant| variant.machine().features.enabled == set).unwrap_or(self)
    }

    pub fn is_allocatable(&self, register: Register) -> bool {
        self.registers.is_allocatable(register)
    }

    /// The allocatable registers that can hold a value with the enabled features, and that are no part of another such.
    pub fn outermost_registers(&self) -> Vec<Register> {
        let (machine, file) = (self.machine(), &self.registers);
        let is_in_use =
            |own: &Register| machine.legal_types().any(|(_, class)| machine.classes[class].bank == Some(own.bank));
        let all: Vec<_> = file.all_allocatable().filter(is_in_use).collect();
        let is_inside = |part: Register, whole: Register| {
            (file.ty(part).bytes(), whole) < (file.ty(whole).bytes(), part)
                && file.units(whole).covers(file.units(part))
        };
        all.iter().copied().filter(|&own| all.iter().all(|&other| !is_inside(own, other))).collect()
    }

    /// The units that a call overwrites.
    #[inline]
    pub fn caller_saved(&self) -> Units {
        (self.registers.allocatable - self.registers.callee_saved) | self.link_units()
    }

    #[inline]
    pub fn link_units(&self) -> Units {
        self.link.map_or(Units::NONE, |link| self.registers.units(link))
    }

    /// The bytes that a call pushes.
    pub fn pushed_by_call(&self) -> u32 {
        if self.link.is_some() { 0 } else { self.machine().address().bytes() }
    }

    pub fn machine(&self) -> &Machine {
        &self.rules.library.machine
    }
}
