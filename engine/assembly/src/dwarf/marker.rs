//! Writes the directives and labels that go between the instructions of one function.

use super::Located;
use super::Unit;
use super::lists::{Lists, Recorder};
use super::scopes::{Scope, Scopes};
use rulec_ir::{Function, Metadata, Pools};
use rulec_machine::Note;
use rulec_machine::module::Context;
use rulec_machine::{Action, Code, Instruction};

/// The assembler reads lines and columns as signed numbers of 32 bits.
const LARGEST_POSITION: u64 = i32::MAX as u64;

/// What the entries of a function need to know about its code.
pub struct Marks {
    /// Followed by a number, it is the label where a run of instructions in one scope starts.
    pub label_prefix: String,
    pub scopes: Scopes,
    pub lists: Lists,
}

pub struct Marker<'a> {
    unit: &'a Unit<'a>,
    pools: &'a Pools,
    function: &'a Function,
    subprogram: Option<Metadata>,
    marks: Marks,
    recorder: Option<Recorder<'a>>,
    /// What the next instruction has unless its own note says otherwise.
    location: Option<Metadata>,
    /// The file, line and column of the last row, if one was written after the prologue.
    row: Option<(usize, u64, u64)>,
    scope: Scope,
    /// The number of the label where the current run in that scope started.
    label: usize,
}

impl<'a> Marker<'a> {
    pub fn new(
        context: &'a Context,
        unit: &'a Unit,
        function: &'a Function,
        code: &'a Code,
        located: Option<Located>,
    ) -> Self {
        let label_prefix = format!("{}scope", context.label_prefix(function.global));
        Marker {
            unit,
            pools: &context.module.pools,
            function,
            subprogram: context.module.subprogram(function),
            marks: Marks { label_prefix, scopes: Scopes::default(), lists: Lists::default() },
            recorder: located.map(|located| Recorder::new(context, code, located, function.global)),
            location: None,
            row: None,
            scope: Scope::FUNCTION,
            label: 0,
        }
    }

    /// Writes what comes before the function's first instruction.
    pub fn open(&mut self, out: &mut String) {
        out.extend([&self.marks.label_prefix, "0:\n"]);
        if let Some((subprogram, file)) = self.subprogram.and_then(|own| Some((own, self.unit.files.of(own)?))) {
            let mut lines = ["scopeLine", "line"].into_iter().map(|field| self.pools.number_field(subprogram, field));
            directive!(out, ".loc {file} {} 0", lines.find(|&line| line != 0).unwrap_or(0).min(LARGEST_POSITION));
        }
    }

    /// The instructions that open a block without a note belong with those after them, and not with the block above.
    pub fn start_block(&mut self, instructions: &[Instruction], is_entry: bool) {
        if let Some(recorder) = &mut self.recorder {
            recorder.start_block();
        }
        if !is_entry {
            self.location = instructions.iter().find_map(|own| self.location_of(own.note)).or(self.location);
        }
    }

    /// Writes what must come before an instruction. One that prints nothing hands its note on to the next.
    pub fn mark(&mut self, instruction: &Instruction, out: &mut String) {
        if let Some(recorder) = &mut self.recorder {
            recorder.mark(instruction, out);
        }
        self.location = self.location_of(instruction.note).or(self.location);
        if instruction.template().is_some() || matches!(instruction.action, Action::Assembly { .. }) {
            self.write_row(out);
        }
    }

    /// Line 0 stands for no line in particular, so the previous one goes on.
    fn location_of(&self, note: Note) -> Option<Metadata> {
        let location = self.subprogram.and(self.function[note.source.expand()?].location);
        location.filter(|&location| self.pools.number_field(location, "line") != 0)
    }

    fn write_row(&mut self, out: &mut String) {
        let Some(location) = self.location.take() else { return };
        let Some(file) = self.pools.node_field(location, "scope").and_then(|scope| self.unit.files.of(scope)) else {
            return;
        };
        let scope = self.marks.scopes.of_location(self.pools, location);
        let enters_scope = scope != self.scope;
        if enters_scope {
            self.end_run(out);
            self.scope = scope;
        }
        let [line, column] =
            ["line", "column"].map(|field| self.pools.number_field(location, field).min(LARGEST_POSITION));
        match self.row.replace((file, line, column)) {
            None => directive!(out, ".loc {file} {line} {column} prologue_end"),
            Some(row) if row != (file, line, column) || enters_scope => directive!(out, ".loc {file} {line} {column}"),
            Some(_) => {}
        }
    }

    fn end_run(&mut self, out: &mut String) {
        self.marks.scopes.cover(self.scope, self.label);
        self.label += 1;
        out.extend([&self.marks.label_prefix, &self.label.to_string(), ":\n"]);
    }

    /// Writes what comes after the last instruction, and tells the unit about the function.
    pub fn close(mut self, out: &mut String) {
        if let Some(recorder) = self.recorder.take() {
            self.marks.lists = recorder.close(out);
        }
        self.end_run(out);
        self.unit.add(self.function.global, self.marks);
    }
}
