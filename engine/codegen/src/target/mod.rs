//! A target, resolved from its description and rule files.

mod changes;
mod description;
mod dialect;
mod features;
mod layers;
mod registers;
mod routine;
mod toolchain;

pub use description::{Description, DescriptionError};
pub use dialect::{Dialect, Modifier};
pub use routine::Routine;
pub use toolchain::Toolchain;

use crate::Error;
use crate::translate::Convention;
use rulec_dsl::{Diagnostic, Machine, Register, Source, Type};
use rulec_ir::Module;
use rulec_rewrite::RuleSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::path::Path;

pub struct Target {
    pub name: String,
    pub rules: RuleSet,
    /// Whether functions go through equality saturation first.
    pub saturates: bool,
    pub banks: Vec<Bank>,
    pub stack_pointer: Register,
    /// Holds the base of a frame whose stack pointer moves. Allocatable in other functions.
    pub frame_pointer: Register,
    /// Where a call leaves its return address. A function that overwrites it saves it.
    pub link: Register,
    /// Kept out of allocation in the functions whose requests need a temporary.
    pub scratch: Register,
    pub stack_alignment: u32,
    /// Any instruction can read the stack pointer. Otherwise only requests do, and other code reads a copy.
    pub general_stack_pointer: bool,
    /// A far jump can stand for a call that is followed by a return.
    pub tail_calls: bool,
    /// The longest `memcpy`, `memmove` or `memset` that becomes loads and stores, in bytes.
    pub inline_memory_limit: u32,
    pub convention: Convention,
    /// Routines for the operations that have no instruction, by keys such as `frem.f32`.
    pub routines: FxHashMap<String, Routine>,
    pub assembly: Assembly,
    /// The entries of `target-features` that ask for what the target cannot do.
    refused_features: Vec<String>,
    pub(crate) dialect: Dialect,
    pub toolchain: Toolchain,
}

/// Registers that can stand in for each other. Bit `i` of a set is the bank's register `i`.
#[derive(Clone)]
pub struct Bank {
    /// A type that fills one register. Copies, spills and saves have this type.
    pub ty: Type,
    pub allocatable: u64,
    pub callee_saved: u64,
    /// Those that would be allocatable, but that a module reserves or a description removes.
    pub set_aside: u64,
    /// Those of them that a call would keep, so that they may hold a global variable.
    pub kept: u64,
    /// The registers that are pushed together must be neighbours.
    pub push_contiguous: bool,
    /// The registers of the overlaps. They are not among the `allocatable` ones, but a function may borrow them.
    pub borrowed: u64,
    pub overlaps: Vec<Overlap>,
}

impl Bank {
    /// Keeps a register from the allocator. It is not saved either, since it may be a global variable.
    fn reserve(&mut self, register: Register) {
        self.set_aside |= self.allocatable & 1 << register.index;
        self.kept |= self.callee_saved & 1 << register.index;
        self.allocatable &= !(1 << register.index);
        self.callee_saved &= !(1 << register.index);
    }
}

/// A register that is made of registers of another bank.
#[derive(Clone)]
pub struct Overlap {
    pub whole: Register,
    pub parts: Vec<Register>,
}

/// How the assembler spells what is not an instruction.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Assembly {
    /// Lines that open every file.
    pub header: Vec<String>,
    /// What precedes `function`, `object` and `progbits` in directives.
    pub type_prefix: String,
    pub function_alignment: u32,
    /// The numbers that DWARF gives to registers. One that is not listed follows the one before it in its bank.
    #[serde(default)]
    pub dwarf_numbers: std::collections::BTreeMap<toml::Spanned<String>, u16>,
    /// How many bytes a conditional branch can span in either direction, if there is a limit.
    pub branch_reach: Option<u64>,
    pub jump_reach: Option<u64>,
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

impl Target {
    /// Checks the rules against the description's machine. `generic_library_toml` names the routines that every target
    /// has, which the description's own table adds to and overrides.
    pub fn new(
        mut description: Description,
        sources: &[Source],
        generic_library_toml: &str,
        cache: Option<&Path>,
    ) -> Result<Target, TargetError> {
        let mut routines: FxHashMap<String, Routine> =
            toml::from_str(generic_library_toml).map_err(|error| TargetError::Library(error.into()))?;
        let mut library = rulec_dsl::load_cached(sources, description.machine(), cache).map_err(TargetError::Rules)?;
        description
            .changes
            .iter()
            .try_for_each(|changes| changes.apply(&mut library))
            .map_err(TargetError::Description)?;
        for name in &description.granted {
            let known: Vec<_> = library.assumptions.iter().map(|assumption| assumption.name.clone()).collect();
            let bit = known.iter().rposition(|known| *known == name.replace('-', "_"));
            library.granted |= 1 << bit.ok_or_else(|| TargetError::Assumption { name: name.clone(), known })?;
        }
        description.assembly.header.extend(description.features.header(library.machine.features.enabled));
        routines.extend(description.routines);
        Ok(Target {
            name: description.name,
            rules: RuleSet::new(library),
            saturates: false,
            banks: description.banks,
            stack_pointer: description.stack_pointer,
            frame_pointer: description.frame_pointer,
            link: description.link,
            scratch: description.scratch,
            stack_alignment: description.stack_alignment,
            general_stack_pointer: description.general_stack_pointer,
            tail_calls: description.tail_calls,
            inline_memory_limit: description.inline_memory_limit,
            convention: description.convention,
            routines,
            assembly: description.assembly,
            refused_features: description.refused_features,
            dialect: description.dialect,
            toolchain: description.toolchain,
        })
    }

    /// Refuses a rule that has a defect, or that would lose the stack pointer or a register that the module reserves.
    #[inline]
    pub(crate) fn check_usable(&self, rule: &rulec_dsl::Rule) -> Result<(), crate::Error> {
        let refuse = |span, complaint: &dyn std::fmt::Display| {
            Err(crate::Error { rule: Some(span), ..crate::Error::new(format!("rule `{}` {complaint}", rule.name)) })
        };
        if let Some(defect) = &rule.defect {
            return refuse(defect.span, defect);
        }
        let is_kept = |register: &Register| {
            *register == self.stack_pointer || self.banks[usize::from(register.bank)].kept >> register.index & 1 == 1
        };
        for (term, span) in rule.terms.iter().zip(&rule.term_spans) {
            if let rulec_dsl::Term::Instruction { instruction, .. } = term
                && self.rules.library.instructions[*instruction].clobbers.iter().any(is_kept)
            {
                return refuse(*span, &"clobbers the stack pointer, or a register that the module reserves");
            }
        }
        Ok(())
    }

    /// Refuses a module whose functions ask for a lesser machine, or reserve a register that is in use.
    pub(crate) fn check_features(&self, module: &Module) -> Result<(), Error> {
        for (function, entry) in features::stated(module) {
            let reserved = features::reserved_by(entry).and_then(|name| self.dialect.registers(self.machine(), name));
            let is_taken = reserved.into_iter().flatten().any(|register| self.is_allocatable(register));
            if is_taken || self.refused_features.iter().any(|refused| refused == entry) {
                let message = format!("`{}` cannot honour `{entry}` in the function's `target-features`", self.name);
                return Err(Error::new(message).at(module.globals[function].span.start));
            }
        }
        Ok(())
    }

    pub(crate) fn is_allocatable(&self, register: Register) -> bool {
        self.banks[usize::from(register.bank)].allocatable >> register.index & 1 == 1
    }

    /// The unit that the spill area is counted in: the size of the smallest register.
    pub(crate) fn slot_bytes(&self) -> u32 {
        self.banks.iter().map(|bank| bank.ty.bytes()).min().unwrap_or(1)
    }

    pub(crate) fn overlaps(&self) -> impl Iterator<Item = &Overlap> {
        self.banks.iter().flat_map(|bank| &bank.overlaps)
    }

    pub fn machine(&self) -> &Machine {
        &self.rules.library.machine
    }
}
