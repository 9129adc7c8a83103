//! Builds the test program with the target's C compiler, and runs it.

use super::RunError;
use super::layout::{Layout, MEMORY_BYTES};
use super::predict::{Linked, word};
use super::program::{Addresses, Program};
use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

const HARNESS: &str = include_str!("harness.c");
const ASSEMBLY_FILE: &str = "probes.s";

pub struct Executable<'a> {
    folder: &'a Path,
    /// The command that runs a program of the target, or nothing if this machine does.
    runner: &'a [String],
}

/// The probes that the assembler refused, each with its message.
pub type Refusals = Vec<(usize, String)>;

fn run(words: &[String], prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output, RunError> {
    let (program, arguments) = words.split_first().ok_or(RunError::NoCommand)?;
    let output = prepare(Command::new(program).args(arguments)).output();
    output.map_err(|cause| RunError::CannotStart { program: program.clone(), cause })
}

fn failure(words: &[String], output: &Output) -> RunError {
    let message: Vec<_> = String::from_utf8_lossy(&output.stderr).lines().take(10).map(str::to_owned).collect();
    RunError::Failed { command: words.join(" "), message: format!("{}\n{}", output.status, message.join("\n")) }
}

impl<'a> Executable<'a> {
    pub fn build(
        compiler: &[String],
        runner: &'a [String],
        folder: &'a Path,
        layout: &Layout,
        program: &Program,
    ) -> Result<Result<Self, Refusals>, RunError> {
        let [assembly, harness, probes] = [ASSEMBLY_FILE, "harness.c", "probes"].map(|name| folder.join(name));
        fs::write(&assembly, &program.text)?;
        fs::write(&harness, HARNESS)?;
        let sizes = [format!("-DSNAPSHOT_BYTES={}", layout.memory.start), format!("-DMEMORY_BYTES={MEMORY_BYTES}")];
        // A static program has the same addresses in every run, and needs no libraries of the target.
        let output = run(compiler, |command| {
            command.env("LC_ALL", "C").args(sizes).arg("-static").args([assembly, harness]).arg("-o").arg(probes)
        })?;
        if output.status.success() {
            return Ok(Ok(Executable { folder, runner }));
        }
        let refusal = |line: &str| {
            let (number, message) = line.split_once(&format!("{ASSEMBLY_FILE}:"))?.1.split_once(':')?;
            let (number, (_, message)) = (number.parse().ok()?, message.split_once("rror: ")?);
            Some((program.first_lines.partition_point(|&first| first <= number).checked_sub(1)?, message.to_owned()))
        };
        let refusals: Refusals = String::from_utf8_lossy(&output.stderr).lines().filter_map(refusal).collect();
        if refusals.is_empty() { Err(failure(compiler, &output)) } else { Ok(Err(refusals)) }
    }

    pub fn addresses(&self, layout: &Layout, probes: usize) -> Result<(Linked, Vec<Addresses>), RunError> {
        let bytes = layout.entry.len();
        let answer = self.ask(b"?", (2 + Addresses::WORDS * probes) * bytes)?;
        let words: Vec<_> = answer.chunks(bytes).map(word).collect();
        let addresses = words[2..].as_chunks().0.iter().copied().map(Addresses::from_table).collect();
        Ok((Linked { thread_offset: words[0], memory: words[1] }, addresses))
    }

    /// Runs a probe for each record. Each answer is four bytes for the signal, and the record after the run.
    pub fn answers(&self, records: &[&[u8]]) -> Result<Vec<u8>, RunError> {
        let input = [&b"!"[..], &records.concat()].concat();
        self.ask(&input, input.len() - 1 + 4 * records.len())
    }

    fn ask(&self, input: &[u8], answer_bytes: usize) -> Result<Vec<u8>, RunError> {
        let mut file = tempfile::tempfile_in(self.folder)?;
        file.write_all(input)?;
        file.rewind()?;
        let program = self.folder.join("probes");
        let words = [self.runner, &[program.to_string_lossy().into_owned()]].concat();
        let output = run(&words, |command| command.stdin(Stdio::from(file)))?;
        let complete = output.status.success() && output.stdout.len() == answer_bytes;
        if complete {
            Ok(output.stdout)
        } else {
            Err(failure(if self.runner.is_empty() { &words } else { self.runner }, &output))
        }
    }
}
