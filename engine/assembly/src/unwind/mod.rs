//! Unwind tables, which lead exceptions, debuggers and backtraces from a frame to its caller's.
//!
//! The steps of the prologue and the epilogue give the [state] of the frame at each instruction. That is written as
//! [call frame information](cfi), or as the [Exception Handling ABI](ehabi) asks. A function with landing pads also gets
//! a [table of its calls](lsda).

mod cfi;
mod ehabi;
mod lsda;
mod state;

use lsda::CallSites;
use rulec_ir::{Function, FunctionHeader, Global, Module};
use rulec_machine::module::{Context, names};
use rulec_machine::{Action, Block, Code, Instruction, Stage};
use rulec_target::{Error, Scheme, Target};
use rustc_hash::FxHashSet;
use state::States;

/// The personality routines that do nothing for a function without landing pads.
const IDLE_PERSONALITIES: [&str; 3] = ["__gcc_personality_v0", "__gxx_personality_v0", "rust_eh_personality"];

fn scheme(target: &Target) -> Option<Scheme> {
    target.unwinding.as_ref().map(|unwinding| unwinding.scheme)
}

fn headers(module: &Module) -> impl Iterator<Item = &FunctionHeader> {
    module.functions.iter().filter_map(|function| module.globals[function.global].as_function())
}

/// Whether the unwinder may meet a function, or the user asks for a table anyway. This is LLVM's test.
fn needs_table(module: &Module, header: &FunctionHeader) -> bool {
    let has = |name| module.pools.has_attribute(header.attributes.function, name);
    header.personality.is_some() || has("uwtable") || !has("nounwind")
}

/// The label of the place that holds the address of a personality routine.
fn personality_label(personality: Global) -> String {
    format!("{}_personality", names::numbered(personality))
}

fn personality_of(module: &Module, header: &FunctionHeader) -> Option<Global> {
    module.as_global(header.personality?.into())
}

/// Writes what must come before the first function, while no section of a group is current.
pub fn open(context: &Context, has_debug_info: bool, out: &mut String) {
    let (module, uses_dwarf) = (context.module, scheme(context.target) == Some(Scheme::Dwarf));
    if has_debug_info && !(uses_dwarf && headers(module).any(|header| needs_table(module, header))) {
        directive!(out, ".cfi_sections .debug_frame");
    }
    let mut written = FxHashSet::default();
    for personality in headers(module).filter_map(|header| personality_of(module, header)).filter(|_| uses_dwarf) {
        if written.insert(personality) {
            lsda::hold_address(context.target, &personality_label(personality), context.spelling(personality), out);
        }
    }
}

/// Writes the directives of one function, as its instructions are printed.
pub struct Unwinder<'a> {
    target: &'a Target,
    code: &'a Code,
    scheme: Option<Scheme>,
    has_cfi: bool,
    /// `None` if nothing describes the frame.
    states: Option<States>,
    needs_table: bool,
    /// The routine as the scheme names it.
    personality: Option<String>,
    sites: Option<CallSites>,
    /// That of the next instruction, unless its own note says otherwise.
    stage: Stage,
    /// That which the directives so far describe.
    described: Stage,
}

impl<'a> Unwinder<'a> {
    pub fn new(
        context: &Context<'a>,
        function: &Function,
        code: &'a Code,
        has_debug_info: bool,
    ) -> Result<Self, Error> {
        let (module, target, scheme) = (context.module, context.target, scheme(context.target));
        let header = module.globals[function.global].as_function();
        let needs_table = scheme.is_some() && header.is_some_and(|header| needs_table(module, header));
        let has_cfi = has_debug_info || needs_table && scheme == Some(Scheme::Dwarf);
        let mut personality = None;
        let has_pads = !code.symbols.handlers.clauses.is_empty();
        match header.and_then(|header| personality_of(module, header)).filter(|_| needs_table) {
            None if has_pads => {
                return Err(Error::new("the personality of a function with landing pads must be a symbol"));
            }
            Some(routine) if has_pads || !IDLE_PERSONALITIES.contains(&context.symbol(routine)) => {
                personality = Some(match scheme {
                    Some(Scheme::Dwarf) => personality_label(routine),
                    _ => context.spelling(routine).to_owned(),
                });
            }
            _ => {}
        }
        let states = (has_cfi || needs_table).then(|| States::new(target, &code.outline));
        let (stage, described) = (Stage::Outside, Stage::Outside);
        Ok(Unwinder { target, code, scheme, has_cfi, states, needs_table, personality, sites: None, stage, described })
    }

    /// Writes what comes before the function's first instruction.
    pub(crate) fn open(&mut self, label_prefix: &str, out: &mut String) {
        if self.scheme == Some(Scheme::Ehabi) {
            out.push_str("\t.fnstart\n");
        }
        if self.has_cfi {
            out.push_str("\t.cfi_startproc\n");
        }
        let Some(personality) = &self.personality else { return };
        let sites = self.sites.insert(CallSites::open(label_prefix.to_owned(), out));
        if self.scheme == Some(Scheme::Dwarf) {
            directive!(out, ".cfi_personality {}, {personality}", lsda::INDIRECT);
            directive!(out, ".cfi_lsda {}, {}", lsda::RELATIVE, sites.name());
        }
    }

    /// What comes next runs in the stage that these instructions start in.
    pub(crate) fn expect_stage(&mut self, instructions: &[Instruction]) {
        self.stage = instructions.iter().find_map(|instruction| instruction.note.stage).unwrap_or(self.stage);
    }

    /// Writes what must come before an instruction. If that is an invoke, `pad` is where its exceptions land.
    pub(crate) fn before(&mut self, instruction: &Instruction, pad: Block, out: &mut String) {
        let Some(states) = &self.states else { return };
        self.stage = instruction.note.stage.unwrap_or(self.stage);
        let is_assembly = matches!(instruction.action, Action::Assembly { .. });
        if self.has_cfi && self.stage != self.described && (is_assembly || instruction.template().is_some()) {
            cfi::change(self.target, states.at(self.described), states.at(self.stage), out);
            self.described = self.stage;
        }
        // Inline assembly may hold a call, and so may an instruction that clobbers registers.
        if let Some(sites) = &mut self.sites
            && (is_assembly || !instruction.clobbers(self.target).is_empty())
        {
            sites.before_call(instruction.action.handler().map(|handler| (pad, handler)), out);
        }
    }

    pub(crate) fn after(&mut self, instruction: &Instruction, out: &mut String) {
        if let Some(sites) = self.sites.as_mut().filter(|_| instruction.action.handler().is_some()) {
            sites.after_invoke(out);
        }
    }

    /// Writes what comes after the last instruction.
    pub(crate) fn close(mut self, out: &mut String) {
        if let Some(sites) = &mut self.sites {
            sites.end_code(out);
        }
        if self.has_cfi {
            out.push_str("\t.cfi_endproc\n");
        }
        let (target, handlers) = (self.target, &self.code.symbols.handlers);
        if self.scheme == Some(Scheme::Ehabi) {
            match self.states.filter(|_| self.needs_table) {
                Some(states) => ehabi::describe(target, states.at(Stage::Inside), out),
                None => out.push_str("\t.cantunwind\n"),
            }
            if let Some((personality, sites)) = self.personality.zip(self.sites) {
                directive!(out, ".personality {personality}\n\t.handlerdata");
                sites.write(target, Scheme::Ehabi, handlers, out);
                directive!(out, ".balign 4");
            }
            out.push_str("\t.fnend\n");
        } else if let Some(sites) = self.sites {
            // In a section of its own, and in the function's group, it is kept or dropped with the function.
            directive!(out, ".pushsection .gcc_except_table{},\"a?\"", sites.name());
            sites.write(target, Scheme::Dwarf, handlers, out);
            directive!(out, ".popsection");
        }
    }
}
