//! What one target makes of some modules, counted from the code or from a run of it.

use crate::command::interruption::temporary_folder;
use crate::emulation::{Experiment, Item, Purpose};
use crate::{Compiler, Error, TextFile};
use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, ExitStatus, Output, Stdio};

/// Sums over instructions, each taken some number of times.
#[derive(Default)]
pub struct Figures {
    pub instructions: f64,
    pub bytes: f64,
    pub cost: f64,
    pub cost_by_function: BTreeMap<String, f64>,
    pub count_by_rule: BTreeMap<String, f64>,
    pub count_by_instruction: BTreeMap<String, f64>,
}

/// What a program did.
pub struct Run {
    pub figures: Figures,
    pub output: Vec<u8>,
    pub status: ExitStatus,
}

/// How a program is built and started.
pub struct Launch<'a> {
    /// In place of the target's own.
    pub runner: Option<Vec<String>>,
    pub link: &'a [String],
    pub arguments: &'a [String],
}

impl Figures {
    /// Counts each instruction as often as `times` says.
    pub fn add(&mut self, experiment: &Experiment, times: impl Fn(&Item) -> f64) {
        for item in &experiment.items {
            let times = times(item);
            self.instructions += times * f64::from(item.length);
            self.bytes += times * f64::from(item.bytes);
            self.cost += times * item.cost;
            *self.cost_by_function.entry(item.function.clone()).or_default() += times * item.cost;
            *self.count_by_instruction.entry(item.name.clone()).or_default() += times;
            if let Some(rule) = &item.rule {
                *self.count_by_rule.entry(rule.clone()).or_default() += times;
            }
        }
    }
}

fn execute(words: &[String], key: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output, Error> {
    let missing = || Error::new(format!("`--run` needs `{key}` in the target's `[toolchain]`"));
    let (program, arguments) = words.split_first().ok_or_else(missing)?;
    let output = prepare(Command::new(program).args(arguments).stdin(Stdio::null())).output();
    output.map_err(|error| Error::new(format!("cannot start `{program}`: {error}")))
}

fn failure(what: &str, output: &Output) -> Error {
    let said: Vec<_> = String::from_utf8_lossy(&output.stderr).lines().take(10).map(str::to_owned).collect();
    Error::new(format!("{what} ({})\n{}", output.status, said.join("\n")).trim_end())
}

/// Links the modules into a program with counters, and runs it.
pub fn run(compiler: &Compiler, files: &[TextFile], launch: &Launch) -> Result<Run, Error> {
    let unwritable = |error: std::io::Error| Error::new(format!("cannot write a temporary file: {error}"));
    let folder = temporary_folder()?;
    let path = |index: usize, extension: &str| folder.path().join(format!("{index}.{extension}"));
    let mut experiments = Vec::new();
    for (index, file) in files.iter().enumerate() {
        experiments.push(compiler.experiment(file, Purpose::Count(&path(index, "counts")))?);
        fs::write(path(index, "s"), &experiments[index].assembly).map_err(unwritable)?;
    }
    let (Experiment { target, toolchain, counter_bytes, .. }, program) =
        (&experiments[0], folder.path().join("program"));
    let linked = execute(&toolchain.cc, "cc", |command| {
        command
            .arg("-static")
            .args((0..files.len()).map(|index| path(index, "s")))
            .args(launch.link)
            .args(["-lm", "-o"])
            .arg(&program)
    })?;
    if !linked.status.success() {
        return Err(failure(&format!("the program for `{target}` cannot be linked"), &linked));
    }
    let runner = launch.runner.as_ref().unwrap_or(&toolchain.run);
    let ran = execute(runner, "run", |command| command.arg(&program).args(launch.arguments))?;
    let mut figures = Figures::default();
    for (index, experiment) in experiments.iter().enumerate() {
        let unfinished = |_| failure(&format!("the program for `{target}` did not reach `exit`"), &ran);
        let bytes = fs::read(path(index, "counts")).map_err(unfinished)?;
        let little_endian = |word: &[u8]| word.iter().rev().fold(0.0, |high, &byte| high * 256.0 + f64::from(byte));
        let counts: Vec<f64> = bytes.chunks(*counter_bytes).map(little_endian).collect();
        figures.add(experiment, |item| counts.get(item.counter).copied().unwrap_or_default());
    }
    Ok(Run { figures, output: ran.stdout, status: ran.status })
}
