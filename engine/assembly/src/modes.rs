//! Tells the assembler which machine the file is for, and each function that is for another.

use crate::File;
use rulec_ir::{ConstantData, ConstantKind, Function, Global, Module};
use rulec_target::{Header, Processors, Target};
use rustc_hash::FxHashSet;

pub struct Modes<'t> {
    processors: Processors<'t>,
    /// For each of the distinct processors.
    headers: Vec<Header>,
    /// The lines that open the file.
    of_file: Vec<String>,
    with_inline_assembly: FxHashSet<Global>,
}

impl<'t> Modes<'t> {
    pub fn new(module: &'t Module, target: &Target) -> Modes<'t> {
        let processors = Processors::new(module, target.processor.as_ref());
        let headers: Vec<_> =
            processors.distinct.iter().map(|(_, own)| target.variant_for(own).header(module, own)).collect();
        let of_file = target.header(module, &target.processor.clone().unwrap_or_else(|| processors.common()));
        let of_file = if module.assembly.is_empty() { of_file.plain } else { of_file.with_inline_assembly };
        // Most modules have no assembly, which their constants show far sooner than their instructions.
        let matters = headers.iter().any(|header| header.plain != header.with_inline_assembly)
            && module.pools.all_constants().any(|constant| is_assembly(module, constant));
        let functions = module.functions.iter().filter(|function| matters && has_inline_assembly(module, function));
        Modes { processors, headers, of_file, with_inline_assembly: functions.map(|own| own.global).collect() }
    }

    /// The lines of a function that those of the file do not suit.
    fn of_function(&self, function: Global) -> Option<&[String]> {
        let Header { plain, with_inline_assembly } = &self.headers[self.processors.position(function)];
        let lines = if self.with_inline_assembly.contains(&function) { with_inline_assembly } else { plain };
        (*lines != self.of_file).then_some(lines)
    }
}

fn has_inline_assembly(module: &Module, function: &Function) -> bool {
    let mut callees = function.placed_instructions().filter_map(|(_, own)| function[own].callee()?.as_constant());
    callees.any(|callee| is_assembly(module, &module.pools[callee]))
}

fn is_assembly(module: &Module, constant: &ConstantData) -> bool {
    matches!(&constant.kind, ConstantKind::InlineAssembly(own) if !module.pools[own.text].trim_ascii().is_empty())
}

impl File<'_> {
    pub fn header(&mut self) {
        self.set_modes(&self.modes.of_file);
    }

    /// Has `write` add a function, under the lines for its own machine.
    pub fn in_modes_of<T>(&mut self, function: Global, write: impl FnOnce(&mut Self) -> T) -> T {
        let Some(lines) = self.modes.of_function(function) else { return write(self) };
        let assembly = &self.context.target.assembly;
        self.text.push('\n');
        self.set_modes(&assembly.save_modes);
        self.set_modes(lines);
        let result = write(self);
        self.set_modes(if assembly.restore_modes.is_empty() { &self.modes.of_file } else { &assembly.restore_modes });
        result
    }

    fn set_modes(&mut self, lines: &[String]) {
        for line in lines {
            directive!(&mut self.text, "{line}");
        }
        // They may have changed the section.
        self.section.clear();
    }
}
