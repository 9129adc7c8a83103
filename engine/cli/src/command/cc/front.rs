//! Has clang preprocess, compile and optimise.

use super::input::{Input, Kind};
use super::invocation::{Invocation, Stage};
use super::{Driver, tools};
use crate::command::{interruption, streams};
use crate::requests::defaults::Defaults;
use crate::target::Folder;
use crate::{Error, TextFile};
use rulec_codegen::Toolchain;
use std::process::{Command, Stdio};

/// Prefixes of options, each list with the module flags that those options set.
const FLAGS: [(&[&str], &[&str]); 2] =
    [(&["-fPIC", "-fpic", "-fPIE", "-fpie"], &["PIC Level", "PIE Level"]), (&["-mcmodel="], &["Code Model"])];

/// Likewise for the attributes of functions.
const ATTRIBUTES: [(&[&str], &[&str]); 5] = [
    (&["-fstack-protector", "-fno-stack-protector"], &["ssp", "sspstrong", "sspreq"]),
    (&["--param=ssp-buffer-size"], &["stack-protector-buffer-size"]),
    (&["-fno-omit-frame-pointer", "-fomit-frame-pointer"], &["frame-pointer"]),
    (&["-fno-jump-tables", "-fjump-tables"], &["no-jump-tables"]),
    (&["-funwind-tables", "-fasynchronous-unwind-tables", "-fno-unwind-tables"], &["uwtable"]),
];

/// What the options say of the machine, the model and the frames, for a module that does not.
pub fn defaults(invocation: &Invocation, toolchain: &Toolchain) -> Defaults {
    let is_relevant = |option: &&String| {
        ["-m", "-ffixed-", "--target="]
            .iter()
            .chain(FLAGS[0].0)
            .chain(ATTRIBUTES.iter().flat_map(|own| own.0))
            .any(|start| option.starts_with(start))
    };
    // The word after `-Xclang` is not an option of the driver's.
    let options = super::files::without_values(&invocation.front, &["-Xclang", "-Xpreprocessor"]);
    let (mut options, toolchain): (Vec<_>, _) = (options.filter(is_relevant).cloned().collect(), toolchain.clone());
    let mut attributes: Vec<_> = ATTRIBUTES.iter().filter(|own| invocation.has(own.0)).map(|own| own.1).collect();
    if invocation.is_on("stack-clash-protection") {
        options.extend(["-Xclang", "-fstack-clash-protection"].map(str::to_owned));
        attributes.push(&["probe-stack", "stack-probe-size"]);
    }
    let sample = move || {
        let mut command = tools::clang(&toolchain, &options);
        command.args(["-w", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]).stdout(Stdio::piped());
        TextFile::decode("<sample>".to_owned(), Ok(tools::run(command.stdin(tools::input(b"void f(void) {}")?))?))
    };
    let flags = FLAGS.into_iter().filter(|(options, _)| invocation.has(options)).map(|(_, flags)| flags);
    let foreign = invocation.inputs.iter().filter(|input| input.kind() == Kind::Ir);
    let foreign = foreign.flat_map(|input| [input.path.clone(), name_as_ir(input)]).collect();
    Defaults { sample: Box::new(sample), flags: flags.collect(), attributes, foreign }
}

/// What errors call the text that clang makes of an input.
fn name_as_ir(input: &Input) -> String {
    format!("{} (as IR)", input.path)
}

impl Driver<'_> {
    /// clang with some options, and with those that rulec's own stand for.
    pub(super) fn clang(&self, options: &[String]) -> Command {
        let mut command = tools::clang(self.toolchain, options);
        if self.runs_passes {
            command.args(["-Xclang", "-disable-O0-optnone"]);
        }
        // clang's driver drops this option on the machines where LLVM has no probes.
        if self.invocation.is_on("stack-clash-protection") {
            command.args(["-Xclang", "-fstack-clash-protection"]);
        }
        command.args(self.stamp.dependencies()).stdout(Stdio::piped());
        command
    }

    /// clang writes to a pipe, so it must be told what it would otherwise take from the name of its output.
    pub(super) fn run_clang(&self, input: &Input, options: &[&str]) -> Result<Vec<u8>, Error> {
        let (mut command, invocation) = (self.clang(&self.invocation.front), &self.invocation);
        if let Some(file) = self.implied_dependency_file(input) {
            command.arg("-MF").arg(file);
        }
        if invocation.has(&["-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD"]) && !invocation.has(&["-MT", "-MQ"]) {
            command.arg("-MQ").arg(self.output(input, "o"));
        }
        command.args(options).args(["-x", &input.language, &input.path, "-o"]);
        if !invocation.prints_side_output() || !invocation.has_output() {
            return tools::run(command.arg("-"));
        }
        // In one pipe, the side output would become a part of the main one.
        let folder = interruption::temporary_folder()?;
        let output = folder.path().join("output");
        tools::run(command.arg(&output).stdout(Stdio::inherit()))?;
        std::fs::read(output).map_err(|error| Error::new(format!("clang left no output for `{}`: {error}", input.path)))
    }

    pub(super) fn front_only(&self) -> Result<(), Error> {
        let is_plain = !self.invocation.is_given(&["-P", "-M", "-MM", "-dM", "-fsyntax-only", "-###"]);
        let mut text = Vec::new();
        for input in &self.invocation.inputs {
            text.extend(self.run_clang(input, &[])?);
            text.extend(self.stamp.marker().bytes().filter(|_| is_plain));
        }
        streams::write(self.sole_output(), &text)
    }

    /// What `-emit-llvm` writes.
    pub(super) fn emitted_ir(&self, input: &Input) -> Result<Vec<u8>, Error> {
        self.run_clang(input, &[if self.invocation.stage == Stage::Object { "-c" } else { "-S" }, "-emit-llvm"])
    }

    /// The IR of a source or of IR, optimised as far as the options ask.
    pub(super) fn module(&self, input: &Input) -> Result<TextFile, Error> {
        let name = name_as_ir(input);
        if input.kind() != Kind::Ir {
            self.stamp.check(&input.path)?;
            return TextFile::decode(name, Ok(self.run_clang(input, &["-S", "-emit-llvm"])?));
        }
        let file = streams::read_binary(input.path.as_ref())?;
        let triple = match rulec_ir::is_bitcode(&file.bytes) {
            true => rulec_ir::bitcode_triple(&file.bytes),
            false if self.invocation.optimises() => file.clone().into_text()?.module()?.triple,
            false => return file.into_text(),
        };
        // clang would put its own triple in the place of another machine's.
        Folder::find(self.target, triple.as_deref().filter(|triple| !triple.is_empty()))?;
        let mut command = self.clang(&self.invocation.front);
        command.args(["-Wno-override-module", "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-"]);
        let text = tools::run(command.stdin(tools::input(&file.bytes)?));
        TextFile::decode(name, Ok(text.map_err(|error| error.note(format!("it was reading `{}`", file.name)))?))
    }
}
