//! Compiles a whole module to GNU assembly for ELF: its functions in parallel, and then its data.

mod context;
mod data;
mod functions;
mod globals;
mod names;
mod scalar;
mod sections;

pub use context::Context;
pub use names::Quoted;
pub use scalar::spell_constant;

use crate::provenance::Observer;
use crate::{Error, Target};
use rulec_ir::{GlobalData, Linkage, Module};
use sections::Sections;

/// Compiles a module that [`rulec_ir::check`] has accepted, on rayon's current pool, whose threads need large stacks.
///
/// `progress` is told how many functions are done, and how many there are. Neither the text nor the error depends on
/// the number of threads.
pub fn compile(module: &Module, target: &Target, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<String, Error> {
    compile_observed(module, target, progress, None)
}

/// The same, with someone who may trace each function and change its text.
pub fn compile_observed(
    module: &Module,
    target: &Target,
    progress: &(dyn Fn(usize, usize) + Sync),
    observer: Option<Observer>,
) -> Result<String, Error> {
    let context = Context::new(module, target)?;
    let sections = Sections::new(&context);
    let bodies = functions::compile_all(&context, progress, observer)?;
    let text = String::with_capacity(bodies.iter().map(|(_, body)| body.len()).sum());
    let mut file = File { context: &context, sections, section: String::new(), text };
    file.open()?;
    module.globals.keys().for_each(|global| file.introduce(global));
    context.debug.iter().for_each(|unit| unit.open(&mut file.text));
    for (global, body) in bodies {
        file.function(global, &body).map_err(|error| file.blame(global, error))?;
    }
    for global in module.globals.keys() {
        file.global(global).map_err(|error| file.blame(global, error))?;
    }
    module.globals.keys().for_each(|global| file.declare(global));
    context.debug.iter().for_each(|unit| unit.close(&context, &mut file.text));
    // Without this section, the linker makes the stack executable.
    directive!(&mut file.text, ".section .note.GNU-stack,\"\",{}progbits", target.assembly.type_prefix);
    Ok(file.text)
}

/// Whether another file defines a global's symbol.
fn is_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}

/// The assembly file, as far as it is written.
struct File<'t> {
    context: &'t Context<'t>,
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

    fn header(&mut self) {
        for line in &self.context.target.assembly.header {
            directive!(&mut self.text, "{line}");
        }
    }

    fn switch_to(&mut self, section: String) {
        if self.section != section {
            directive!(&mut self.text, ".section {section}");
            self.section = section;
        }
    }

    fn blame(&self, global: rulec_ir::Global, error: Error) -> Error {
        error.at(self.context.module.globals[global].span.start)
    }
}
