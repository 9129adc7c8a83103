//! Takes one input as far as assembly or an object, and names what is made of it.

use super::input::{Input, Kind};
use super::invocation::Stage;
use super::{Driver, tools};
use crate::Error;
use crate::command::{interruption, streams};
use std::fs;
use std::path::{Path, PathBuf};

impl Driver<'_> {
    /// What the user named, or else the input's own name in this folder. A precompiled header lies beside its source.
    pub(super) fn output(&self, input: &Input, extension: &str) -> PathBuf {
        match &self.invocation.output {
            Some(output) => output.into(),
            None if input.kind() == Kind::Header => format!("{}.gch", input.path).into(),
            None => Path::new(&input.path).with_extension(extension).file_name().unwrap_or_default().into(),
        }
    }

    /// Where the last step writes, for a step that makes one file of all the inputs.
    pub(super) fn sole_output(&self) -> &Path {
        let usual = if self.invocation.stage == Stage::Link { "a.out" } else { "-" };
        Path::new(self.invocation.output.as_deref().filter(|_| self.invocation.has_output()).unwrap_or(usual))
    }

    /// Where `-S` or `-c` writes.
    pub(super) fn product(&self, input: &Input) -> PathBuf {
        let extensions = if self.stays_ir(input) { ["ll", "bc"] } else { ["s", "o"] };
        self.output(input, extensions[usize::from(self.invocation.stage == Stage::Object)])
    }

    /// Where `-MD` writes, if no option says.
    pub(super) fn implied_dependency_file(&self, input: &Input) -> Option<PathBuf> {
        let is_implied = self.invocation.has(&["-MD", "-MMD"]) && !self.invocation.has(&["-MF", "-Wp,-M"]);
        is_implied.then(|| self.output(input, "o").with_extension("d"))
    }

    fn stays_ir(&self, input: &Input) -> bool {
        self.invocation.emits_ir() && matches!(input.kind(), Kind::Source | Kind::Ir)
    }

    pub(super) fn translate(&self, input: &Input) -> Result<(), Error> {
        let made = match self.invocation.stage {
            _ if input.kind() == Kind::Header => self.run_clang(input, &[])?,
            _ if self.stays_ir(input) => self.emitted_ir(input)?,
            Stage::Object => self.object(input)?,
            _ => self.assembly(input)?,
        };
        streams::write(&self.product(input), &made)
    }

    fn assembly(&self, input: &Input) -> Result<Vec<u8>, Error> {
        match input.kind() {
            Kind::Assembly => Ok(streams::read_binary(input.path.as_ref())?.bytes),
            Kind::AssemblySource => self.run_clang(input, &["-E"]),
            _ => self.compiler.compile(&self.module(input)?).map(String::into_bytes),
        }
    }

    pub(super) fn assemble(&self, input: &Input, object: &Path) -> Result<(), Error> {
        let mut command = match input.kind() {
            Kind::Assembly | Kind::AssemblySource => tools::cc(self.toolchain, &self.invocation.users_assembly),
            _ => tools::assembler(self.toolchain),
        };
        command.args(&self.invocation.assembler).args(["-c", "-x", "assembler", "-o"]).arg(object);
        match input.kind() {
            Kind::Assembly => tools::run(command.arg(&input.path)),
            _ => tools::run(command.arg("-").stdin(tools::input(&self.assembly(input)?)?)),
        }
        .map(drop)
    }

    /// An assembler that fails deletes its output, so it is not given the user's file.
    fn object(&self, input: &Input) -> Result<Vec<u8>, Error> {
        let folder = interruption::temporary_folder()?;
        let object = folder.path().join("object.o");
        self.assemble(input, &object)?;
        fs::read(object)
            .map_err(|error| Error::new(format!("the assembler left no object for `{}`: {error}", input.path)))
    }
}
