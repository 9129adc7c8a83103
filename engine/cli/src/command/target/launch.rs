//! Links modules into a program with counters, and runs it.

use super::figures::Figures;
use crate::command::arguments::Words;
use crate::command::cc::assembler_options;
use crate::command::interruption::temporary_folder;
use crate::emulation::{Body, Experiment, Purpose};
use crate::{Compiler, Error, TextFile};
use clap::Args;
use rulec_explore::suggest::{Census, Limits};
use std::fs;
use std::process::{Command, ExitStatus, Output, Stdio};

/// How a program is built and started.
#[derive(Args)]
pub struct Launch {
    /// What runs the program, with its arguments [default: `run` in the target's [toolchain]]
    #[arg(long, value_name = "COMMAND")]
    runner: Option<Words>,
    /// A further argument for the linker, such as a library; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    link: Vec<String>,
    /// The arguments of the program
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// What a program did.
pub struct Run {
    pub functions: Vec<Body>,
    pub figures: Figures,
    /// Empty unless the run was given limits.
    pub census: Census,
    output: Vec<u8>,
    pub status: ExitStatus,
}

impl Run {
    pub fn behaves_like(&self, other: &Run) -> bool {
        (&self.output, self.status) == (&other.output, other.status)
    }
}

/// A sentence on whether some programs did the same.
pub fn verdict(count: usize, agree: bool, succeed: bool) -> String {
    let (subject, all) = if count == 2 { ("The two".to_owned(), "both") } else { (format!("The {count}"), "all") };
    match (count, agree, succeed) {
        (1, _, true) => "The program succeeds.".to_owned(),
        (1, _, false) => "The program fails.".to_owned(),
        (_, true, true) => format!("{subject} programs print the same."),
        (_, true, false) => format!("{subject} programs print the same, and {all} fail."),
        (_, false, _) => format!("{subject} programs DIFFER in their output or exit status."),
    }
}

fn execute(words: &[String], key: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output, Error> {
    let missing = || Error::new(format!("running a program needs `{key}` in the target's `[toolchain]`"));
    let (program, arguments) = words.split_first().ok_or_else(missing)?;
    let output = prepare(Command::new(program).args(arguments).stdin(Stdio::null())).output();
    output.map_err(|error| Error::new(format!("cannot start `{program}`: {error}")))
}

fn failure(what: &str, output: &Output) -> Error {
    let said: Vec<_> = String::from_utf8_lossy(&output.stderr).lines().take(10).map(str::to_owned).collect();
    Error::new(format!("{what} ({})\n{}", output.status, said.join("\n")).trim_end())
}

impl Launch {
    /// There must be a file. With `limits`, it also takes a census of the instructions that could be fused.
    pub fn run(&self, compiler: &Compiler, files: &[TextFile], limits: Option<Limits>) -> Result<Run, Error> {
        let unwritable = |error: std::io::Error| Error::new(format!("cannot write a temporary file: {error}"));
        let folder = temporary_folder()?;
        let path = |index: usize, extension: &str| folder.path().join(format!("{index}.{extension}"));
        let mut experiments = Vec::new();
        for (index, file) in files.iter().enumerate() {
            experiments.push(compiler.experiment(file, Purpose::Count(&path(index, "counts"), limits))?);
            fs::write(path(index, "s"), std::mem::take(&mut experiments[index].assembly)).map_err(unwritable)?;
        }
        let (Experiment { target, toolchain, .. }, program) = (&experiments[0], folder.path().join("program"));
        let linked = execute(&toolchain.cc, "cc", |command| {
            command
                .args(assembler_options(toolchain))
                .arg("-static")
                .args((0..files.len()).map(|index| path(index, "s")))
                .args(&self.link)
                .args(["-lm", "-o"])
                .arg(&program)
        })?;
        if !linked.status.success() {
            return Err(failure(&format!("the program for `{target}` cannot be linked"), &linked));
        }
        let runner = self.runner.as_ref().map_or(&toolchain.run, |Words(words)| words);
        let ran = execute(runner, "run", |command| command.arg(&program).args(&self.arguments))?;
        let unfinished = failure(&format!("the program for `{target}` did not reach `exit`"), &ran);
        let (functions, figures, census) = Default::default();
        let mut run = Run { functions, figures, census, output: ran.stdout, status: ran.status };
        for (index, experiment) in experiments.into_iter().enumerate() {
            let bytes = fs::read(path(index, "counts")).map_err(|_| unfinished.clone())?;
            let little_endian = |word: &[u8]| word.iter().rev().fold(0.0, |high, &byte| high * 256.0 + f64::from(byte));
            let counts: Vec<f64> = bytes.chunks(experiment.counter_bytes).map(little_endian).collect();
            let count = |counter: usize| counts.get(counter).copied().unwrap_or_default();
            for mut function in experiment.functions {
                run.figures.add_timed(&function, |item| count(item.counter));
                if let Some(sites) = function.sites.take() {
                    run.census.add(sites, &function.items.iter().map(|item| count(item.counter)).collect::<Vec<_>>());
                }
                run.functions.push(function);
            }
        }
        Ok(run)
    }
}
