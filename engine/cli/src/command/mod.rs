//! The command line. It is public only for the binaries that call it.

mod progress;
mod streams;

use crate::{Compiler, Error};
use annotate_snippets::Renderer;
use clap::{Args, Parser, Subcommand};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

/// clap gives bad usage the same status.
const BAD_INPUT: u8 = 2;

/// More threads than this would only exhaust the address space with their stacks.
const MAX_THREADS: i64 = 1024;

const AFTER_HELP: &str = "\
Examples:
  clang --target=TRIPLE -O2 -S -emit-llvm program.c
  rulec compile program.ll -o program.s
  rulec compile program.ll --rules mine.rules --target ./my-target

Exit status: 0 on success, 2 for bad input or usage.";

/// A compiler back end for LLVM IR that is programmed with rules
#[derive(Parser)]
#[command(name = "rulec", version, after_help = AFTER_HELP)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile LLVM IR to GNU assembly
    Compile {
        /// A built-in target, or a folder with a target.toml and rule files [default: from the module's triple]
        #[arg(long, value_name = "NAME|DIR")]
        target: Option<PathBuf>,
        /// Add the rules of a file to those of the target; may be repeated
        #[arg(long, value_name = "FILE")]
        rules: Vec<PathBuf>,
        #[command(flatten)]
        job: Job,
    },
    /// Read and check LLVM IR, and print it again
    Opt(Job),
}

#[derive(Args)]
struct Job {
    /// A module of LLVM IR as text, or - for standard input
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// Where to write, or - for standard output; a file is replaced only on success
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The number of threads, which never changes the output [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    jobs: Option<u16>,
}

impl Job {
    fn compiler(&self) -> Compiler {
        let threads = self.jobs.and_then(|count| NonZeroUsize::new(count.into()));
        threads.into_iter().fold(Compiler::new().last_in_process(), Compiler::threads)
    }
}

pub fn main() -> ExitCode {
    let Err(error) = run(CommandLine::parse().command) else { return ExitCode::SUCCESS };
    // If this stream is closed too, the status is all that can be said.
    let _ = writeln!(anstream::stderr(), "{}", error.render(&Renderer::styled()));
    ExitCode::from(BAD_INPUT)
}

fn run(command: Command) -> Result<(), Error> {
    match command {
        Command::Compile { target, rules, job } => {
            if rules.iter().chain([&job.input]).filter(|path| streams::is_standard(path)).count() > 1 {
                return Err(Error::new("only one file can come from standard input"));
            }
            let mut compiler = target.into_iter().fold(job.compiler(), Compiler::target);
            for path in &rules {
                compiler = compiler.rules(streams::read(path)?);
            }
            // The bar is cleared when the compiler is dropped, before anything else is printed.
            let assembly = compiler.progress(progress::bar()).compile(&streams::read(&job.input)?)?;
            streams::write(&job.output, &assembly)
        }
        Command::Opt(job) => streams::write(&job.output, &job.compiler().optimize(&streams::read(&job.input)?)?),
    }
}
