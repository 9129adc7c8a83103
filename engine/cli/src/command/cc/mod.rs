//! `rulec cc` and `rulec c++`: clang makes IR, rulec makes assembly, and the target's C compiler assembles and links it.

mod files;
mod front;
mod input;
mod invocation;
mod link;
mod options;
mod stamp;
mod steps;
mod tools;

use super::arguments::{Proving, RuleSet};
use super::{Status, streams};
use crate::target::Folder;
use crate::workbench::bisection::Bisectable;
use crate::{Compiler, Error};
use clap::Args;
pub use input::Mode;
use invocation::{Invocation, Stage};
use rulec_codegen::Toolchain;
use stamp::Stamp;
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
pub use tools::assembler_options;

/// Compile and link C programs, with the options of gcc
#[derive(Args)]
#[command(mut_arg("target", |target| target.help("A built-in target, or a folder with a target.toml [default: the one for this machine]")))]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    proving: Proving,
    /// Run these of rulec's passes and pipelines on clang's IR, such as `default` or `sroa,dce`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    passes: Vec<String>,
    /// Files and options as for gcc
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "GCC_ARGUMENTS")]
    arguments: Vec<String>,
}

/// clap leaves to gcc all that follows the first of its arguments, so this moves rulec's own options before those.
pub fn own_options_first(mut command_line: Vec<OsString>) -> Vec<OsString> {
    if command_line.get(1).is_none_or(|command| command != "cc" && command != "c++") {
        return command_line;
    }
    let options = Arguments::augment_args(clap::Command::new("cc"));
    let mut own: Vec<_> = options.get_arguments().collect();
    let (mut arguments, mut others) = (command_line.split_off(2).into_iter(), Vec::new());
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        let long = text.strip_prefix("--").unwrap_or_default();
        let (name, is_joined) = long.split_once('=').map_or((long, false), |(name, _)| (name, true));
        let (list, has_value) = match own.iter().find(|option| option.get_long() == Some(name)) {
            Some(option) => (&mut command_line, option.get_action().takes_values() && !is_joined),
            None => (&mut others, options::takes_value(text)),
        };
        // A second `--target` is clang's.
        own.retain(|option| name != "target" || option.get_long() != Some(name));
        list.push(argument);
        list.extend(arguments.by_ref().take(usize::from(has_value)));
    }
    [command_line, others].concat()
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.run_as(Mode::C)
    }

    pub fn run_as(mut self, mode: Mode) -> Result<Status, Error> {
        if self.rules.target.is_none() {
            self.rules.target = Some(Folder::native()?.description.name.into());
        }
        let target = self.rules.target.as_deref();
        let folder = Folder::find(target, None)?;
        let toolchain = &folder.description.toolchain;
        if toolchain.cc.is_empty() || toolchain.clang.is_empty() {
            let error = Error::new(format!("`{}` does not name its tools", folder.description.name));
            return Err(error.help("set `cc` and `clang` in the `[toolchain]` table of its target.toml"));
        }
        let invocation = Invocation::parse(&self.arguments, mode, toolchain)?;
        if answer(&invocation, toolchain)? {
            return Ok(Status::Success);
        }
        invocation.check()?;
        let mut tables = ["exceptions", "unwind-tables", "asynchronous-unwind-tables"].into_iter();
        if let Some(switch) =
            tables.find(|own| invocation.is_on(own)).filter(|_| folder.description.unwinding.is_none())
        {
            return Err(Error::new(format!("`-f{switch}` needs unwind tables, and the target has no `[unwinding]`")));
        }
        let stamp = Stamp { files: [&folder.files_on_disk(), self.rules.files()?].concat() };
        let compiler = self.compiler(&invocation, toolchain)?;
        let runs_passes = !compiler.pipeline.passes()?.is_empty();
        if runs_passes && invocation.emits_ir() {
            let error = Error::new("`-emit-llvm` gives clang's IR, on which `--passes` has not run");
            return Err(error.help("give that IR to `rulec opt`"));
        }
        let driver = Driver { invocation, target, toolchain, stamp, runs_passes, compiler: Bisectable::new(compiler)? };
        driver.protect(self.rules.inputs())?;
        match driver.invocation.stage {
            Stage::Front => driver.front_only()?,
            Stage::Assembly | Stage::Object => {
                driver.invocation.inputs.iter().try_for_each(|input| driver.translate(input))?
            }
            Stage::Link => driver.link()?,
        }
        Ok(Status::Success)
    }

    fn compiler(&self, invocation: &Invocation, toolchain: &Toolchain) -> Result<Compiler, Error> {
        let mut compiler = self
            .rules
            .configure(self.proving.configure(super::caching_compiler()))?
            .passes(&self.passes)
            .function_sections(invocation.is_on("function-sections"))
            .data_sections(invocation.is_on("data-sections"));
        compiler.attribute_warnings = invocation.attribute_warnings();
        compiler.defaults = Some(front::defaults(invocation, toolchain));
        if !invocation.is_given(&["-w"]) {
            compiler = compiler.on_warning(|warning| streams::report(&warning.0));
        }
        Ok(compiler)
    }
}

/// Answers a command that only asks something, such as `-dumpmachine`. Gives `false` for any other.
fn answer(invocation: &Invocation, toolchain: &Toolchain) -> Result<bool, Error> {
    let Invocation { questions_for_cc, questions_for_clang, .. } = invocation;
    let is_only_verbose = invocation.is_given(&["-v"]) && invocation.linker.iter().all(|word| word == "-v");
    if questions_for_clang.iter().any(|question| question == "--version") {
        let text = tools::run(tools::clang(toolchain, &[]).arg("--version").stdout(Stdio::piped()))?;
        let (text, command) = (String::from_utf8_lossy(&text), if invocation.mode == Mode::C { "cc" } else { "c++" });
        // Build systems look for the name of a compiler that they know, and take the first version for its own.
        let clang = text.lines().next().unwrap_or_default();
        streams::print(&format!("rulec {command} ({clang}) {}\n", env!("CARGO_PKG_VERSION")))?;
    } else if !questions_for_clang.is_empty() {
        tools::run(tools::clang(toolchain, &[]).args(questions_for_clang))?;
    } else if !questions_for_cc.is_empty() || is_only_verbose {
        tools::run(
            tools::cc(toolchain, &invocation.users_assembly).args(&invocation.assembler).args(questions_for_cc),
        )?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

struct Driver<'a> {
    invocation: Invocation,
    /// As the user named it.
    target: Option<&'a Path>,
    toolchain: &'a Toolchain,
    stamp: Stamp,
    runs_passes: bool,
    compiler: Bisectable,
}
