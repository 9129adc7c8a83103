//! From machine code to GNU assembly for ELF: functions, data, sections, unwind tables and DWARF.

/// Appends a directive or an instruction to a `String`, which cannot fail.
macro_rules! directive {
    ($out:expr, $($format:tt)*) => {{
        $out.push('\t');
        let _ = std::fmt::Write::write_fmt($out, format_args!($($format)*));
        $out.push('\n');
    }};
}

mod data;
mod dwarf;
mod function;
mod globals;
mod modes;
mod sections;
mod unwind;

pub use dwarf::{Located, Marker, Unit, Variables};
pub use function::{Companions, Printed, function};
pub use unwind::Unwinder;

use modes::Modes;
use rulec_ir::Global;
use rulec_machine::module::Context;
use rulec_machine::module::names::Quoted;
use rulec_target::Error;
use sections::Sections;

/// The whole file, given the body of each function that it defines.
pub fn module<'t>(
    context: &'t Context<'t>,
    debug: Option<&Unit>,
    bodies: Vec<(Global, String)>,
) -> Result<String, Error> {
    let (module, target, sections) = (context.module, context.target, Sections::new(context));
    let text = String::with_capacity(bodies.iter().map(|(_, body)| body.len()).sum());
    let modes = &Modes::new(module, target);
    let mut file = File { context, modes, sections, section: String::new(), text };
    file.open()?;
    module.globals.keys().for_each(|global| file.introduce(global));
    unwind::open(context, debug.is_some(), &mut file.text);
    if let Some(unit) = debug {
        unit.open(&mut file.text);
    }
    for (global, body) in bodies {
        file.in_modes_of(global, |file| file.function(global, &body)).map_err(|error| file.blame(global, error))?;
    }
    for global in module.globals.keys() {
        file.global(global).map_err(|error| file.blame(global, error))?;
    }
    module.globals.keys().for_each(|global| file.declare(global));
    if let Some(unit) = debug {
        unit.close(context, &mut file.text);
    }
    file.recorded_strings();
    // Without this section, the linker makes the stack executable.
    directive!(&mut file.text, ".section .note.GNU-stack,\"\",{}progbits", target.assembly.type_prefix);
    Ok(file.text)
}

/// The assembly file, as far as it is written.
struct File<'t> {
    context: &'t Context<'t>,
    modes: &'t Modes<'t>,
    sections: Sections<'t>,
    /// The arguments of the last `.section`.
    section: String,
    text: String,
}

impl File<'_> {
    fn open(&mut self) -> Result<(), Error> {
        let module = self.context.module;
        if let Some(name) = module.source_filename {
            let visible = module.pools[name].split(|&byte| byte == 0).next().unwrap_or_default();
            directive!(&mut self.text, ".file {}", Quoted(visible));
        }
        self.header();
        for &line in &module.assembly {
            let line = str::from_utf8(&module.pools[line]).map_err(|_| Error::new("`module asm` must be UTF-8"))?;
            self.text.extend([line, "\n"]);
        }
        if !module.assembly.is_empty() {
            // The user's lines may have changed the assembler's modes.
            self.header();
        }
        Ok(())
    }

    /// Keeps the command lines of `-frecord-command-line` where GCC keeps its own, and the libraries of
    /// `#pragma comment(lib)` where lld looks for them.
    fn recorded_strings(&mut self) {
        let (module, prefix) = (self.context.module, &self.context.target.assembly.type_prefix);
        let places = [
            ("llvm.commandline", ".GCC.command.line", "progbits"),
            ("llvm.dependent-libraries", ".deplibs", "0x6fff4c04"),
        ];
        for (name, section, kind) in places {
            let nodes = module.metadata_named(name).iter();
            for string in nodes.filter_map(|&node| module.pools[node].values().next()?.as_string()) {
                directive!(&mut self.text, ".section {section},\"MS\",{prefix}{kind},1");
                directive!(&mut self.text, ".asciz {}", Quoted(&module.pools[string]));
            }
        }
    }

    fn switch_to(&mut self, section: String) {
        if self.section != section {
            directive!(&mut self.text, ".section {section}");
            self.section = section;
        }
    }

    fn blame(&self, global: Global, error: Error) -> Error {
        error.at(self.context.module.globals[global].span.start)
    }
}
