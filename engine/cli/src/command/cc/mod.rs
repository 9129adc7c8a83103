//! `rulec cc`: clang makes IR, rulec makes assembly, and the target's C compiler assembles and links it.

mod files;
mod invocation;
mod stamp;
mod tools;

use super::arguments::{Proving, RuleSet};
use super::{Status, streams};
use crate::target::Folder;
use crate::workbench::bisection::Bisectable;
use crate::{Error, TextFile};
use clap::Args;
use invocation::{Input, Invocation, Language, Stage};
use rulec_codegen::Toolchain;
use stamp::Stamp;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Compile and link C programs, with the options of gcc
#[derive(Args)]
#[command(mut_arg("target", |target| target.required(true).help("A built-in target, or a folder with a target.toml")))]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    proving: Proving,
    /// Files and options as for gcc
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "GCC_ARGUMENTS")]
    arguments: Vec<String>,
}

/// clap leaves to gcc all that follows the first of its arguments, so this moves rulec's own options before those.
pub fn own_options_first(mut command_line: Vec<OsString>) -> Vec<OsString> {
    if command_line.get(1).is_none_or(|command| command != "cc") {
        return command_line;
    }
    let options = Proving::augment_args(RuleSet::augment_args(clap::Command::new("cc")));
    let mut own: Vec<_> = options.get_arguments().collect();
    let (mut arguments, mut others) = (command_line.split_off(2).into_iter(), Vec::new());
    while let Some(argument) = arguments.next() {
        let long = argument.to_str().and_then(|text| text.strip_prefix("--")).unwrap_or_default();
        let (name, is_joined) = long.split_once('=').map_or((long, false), |(name, _)| (name, true));
        if let Some(option) = own.iter().find(|option| option.get_long() == Some(name)) {
            let has_value = option.get_action().takes_values() && !is_joined;
            // A second `--target` is clang's.
            own.retain(|option| name != "target" || option.get_long() != Some(name));
            command_line.push(argument);
            command_line.extend(arguments.by_ref().take(usize::from(has_value)));
        } else {
            others.push(argument);
        }
    }
    [command_line, others].concat()
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let (invocation, folder) =
            (Invocation::parse(&self.arguments)?, Folder::find(self.rules.target.as_deref(), None)?);
        let toolchain = &folder.description.toolchain;
        if toolchain.cc.is_empty() || toolchain.clang.is_empty() {
            let error = Error::new(format!("`{}` does not name its tools", folder.description.name));
            return Err(error.help("set `cc` and `clang` in the `[toolchain]` table of its target.toml"));
        }
        let stamp = Stamp { files: [&folder.files_on_disk(), self.rules.files()?].concat() };
        let mut compiler = self.rules.configure(self.proving.configure(super::caching_compiler()))?;
        if !invocation.front.iter().any(|option| option == "-w") {
            compiler = compiler.on_warning(|warning| streams::report(&warning.0));
        }
        compiler.warn(invocation.unmet());
        let compiler = compiler.passes(invocation.level.as_ref().filter(|level| *level != "0").map(|_| "default"));
        let driver = Driver { invocation, toolchain, stamp, compiler: Bisectable::new(compiler)? };
        driver.protect(self.rules.inputs())?;
        match driver.invocation.stage {
            _ if driver.invocation.has(&["--version"]) => {
                streams::print(concat!("rulec cc ", env!("CARGO_PKG_VERSION"), "\n"))?
            }
            // Such as `-dumpmachine`, which the target's compiler can answer.
            _ if driver.invocation.inputs.is_empty() && driver.invocation.objects.is_empty() => {
                tools::run(tools::cc(toolchain).args(&self.arguments))?;
            }
            Stage::Front => driver.front_only()?,
            Stage::Assembly | Stage::Object => {
                driver.invocation.inputs.iter().try_for_each(|input| driver.translate(input))?
            }
            Stage::Link => driver.link()?,
        }
        Ok(Status::Success)
    }
}

struct Driver<'a> {
    invocation: Invocation,
    toolchain: &'a Toolchain,
    stamp: Stamp,
    compiler: Bisectable,
}

impl Driver<'_> {
    /// clang at its lowest level, which runs none of LLVM's optimisations, with the macros of the level asked for.
    fn clang(&self, input: &Input) -> Command {
        self.clang_with(input, &self.invocation.front)
    }

    fn clang_with<'o>(&self, input: &Input, options: impl IntoIterator<Item = &'o String>) -> Command {
        let mut command = tools::clang(self.toolchain);
        let optimising = ["-Xclang", "-disable-O0-optnone", "-D__OPTIMIZE__"];
        match self.invocation.level.as_deref() {
            None | Some("0") => &mut command,
            Some("s" | "z") => command.args(optimising).arg("-D__OPTIMIZE_SIZE__"),
            Some("fast") => command.args(optimising).arg("-ffast-math"),
            Some(_) => command.args(optimising),
        };
        command.args(options).args(self.stamp.dependencies()).stdout(Stdio::piped());
        command.args(["-x", &input.stated, &input.path]);
        command
    }

    /// What the user named, or else the input's own name in this folder.
    fn output(&self, input: &Input, extension: &str) -> PathBuf {
        let own = || Path::new(&input.path).with_extension(extension).file_name().unwrap_or_default().into();
        self.invocation.output.as_ref().map_or_else(own, PathBuf::from)
    }

    /// Where the last step writes, for a step that makes one file of all the inputs.
    fn sole_output(&self) -> &Path {
        let usual = if self.invocation.stage == Stage::Link { "a.out" } else { "-" };
        Path::new(self.invocation.output.as_deref().filter(|_| self.invocation.has_output()).unwrap_or(usual))
    }

    /// Where `-S` or `-c` writes.
    fn product(&self, input: &Input) -> PathBuf {
        self.output(input, if self.invocation.stage == Stage::Object { "o" } else { "s" })
    }

    /// Where `-MD` writes, if no option says.
    fn implied_dependency_file(&self, input: &Input) -> Option<PathBuf> {
        let is_implied = self.invocation.has(&["-MD", "-MMD"]) && !self.invocation.has(&["-MF", "-Wp,-M"]);
        is_implied.then(|| self.output(input, "o").with_extension("d"))
    }

    /// clang writes to a pipe, so it must be told what it would otherwise take from the name of its output.
    fn run_clang(&self, input: &Input, options: &[&str]) -> Result<Vec<u8>, Error> {
        let (mut command, invocation) = (self.clang(input), &self.invocation);
        if let Some(file) = self.implied_dependency_file(input) {
            command.arg("-MF").arg(file);
        }
        if invocation.has(&["-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD"]) && !invocation.has(&["-MT", "-MQ"]) {
            command.arg("-MQ").arg(self.output(input, "o"));
        }
        tools::run(command.args(options).args(["-o", "-"]))
    }

    fn front_only(&self) -> Result<(), Error> {
        let is_plain =
            |option: &String| !["-P", "-M", "-MM", "-dM", "-fsyntax-only", "-###"].contains(&option.as_str());
        let mut text = Vec::new();
        for input in &self.invocation.inputs {
            text.extend(self.run_clang(input, &[])?);
            text.extend(self.stamp.marker().bytes().filter(|_| self.invocation.front.iter().all(is_plain)));
        }
        streams::write(self.sole_output(), &text)
    }

    fn assembly(&self, input: &Input) -> Result<Vec<u8>, Error> {
        let module = match input.language {
            Language::Assembly => return Ok(streams::read(input.path.as_ref())?.text.into()),
            Language::AssemblySource => return self.run_clang(input, &["-E"]),
            Language::Ir => streams::read(input.path.as_ref())?,
            Language::Source => {
                self.stamp.check(&input.path)?;
                TextFile::decode(format!("{} (as IR)", input.path), Ok(self.run_clang(input, &["-S", "-emit-llvm"])?))?
            }
        };
        self.compiler.compile(&module).map(String::into_bytes)
    }

    fn assemble(&self, input: &Input, object: &Path) -> Result<(), Error> {
        let mut command = tools::cc(self.toolchain);
        if matches!(input.language, Language::Assembly | Language::AssemblySource) {
            let applies = |option: &&String| option.starts_with("-m") || option.starts_with("-I") && option.len() > 2;
            command.args(self.invocation.front.iter().filter(applies));
        }
        command.args(&self.invocation.assembler).args(["-c", "-x", "assembler", "-o"]).arg(object);
        match input.language {
            Language::Assembly => tools::run(command.arg(&input.path)),
            _ => tools::run(command.arg("-").stdin(tools::input(&self.assembly(input)?)?)),
        }
        .map(drop)
    }

    fn translate(&self, input: &Input) -> Result<(), Error> {
        let made = if self.invocation.stage == Stage::Object { self.object(input)? } else { self.assembly(input)? };
        streams::write(&self.product(input), &made)
    }

    /// An assembler that fails deletes its output, so it is not given the user's file.
    fn object(&self, input: &Input) -> Result<Vec<u8>, Error> {
        let folder = super::interruption::temporary_folder()?;
        let object = folder.path().join("object.o");
        self.assemble(input, &object)?;
        fs::read(object)
            .map_err(|error| Error::new(format!("the assembler left no object for `{}`: {error}", input.path)))
    }

    fn link(&self) -> Result<(), Error> {
        let folder = super::interruption::temporary_folder()?;
        let mut arguments: Vec<PathBuf> = self.invocation.linker.iter().map(PathBuf::from).collect();
        for input in &self.invocation.inputs {
            arguments[input.position] = folder.path().join(format!("{}.o", input.position));
            self.assemble(input, &arguments[input.position])?;
        }
        tools::run(tools::cc(self.toolchain).args(arguments).arg("-o").arg(self.sole_output())).map(drop)
    }
}
