//! The command line. It is public only for the binaries that call it.
//!
//! A command is a file with an `Arguments` and its `run`, and one row in the table below.

mod arguments;
mod debugify;
mod interruption;
mod overwriting;
mod passes;
mod progress;
mod statistics;
mod status;
mod streams;
mod table;

mod bisect;
mod cc;
mod check;
mod compile;
mod completions;
mod cxx;
mod explain;
mod fmt;
mod lsp;
mod opt;
mod synth;
mod target;
mod test;
mod verify;

use crate::{Compiler, Error};
use clap::{Parser, Subcommand};
use rulec_verify::rules::{Cache, Prover};
use status::Status;
use std::path::PathBuf;
use std::process::ExitCode;

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident => $file:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($(#[$attribute])* $name($file::Arguments),)*
        }

        impl Command {
            fn run(self) -> Result<Status, Error> {
                match self {
                    $(Command::$name(arguments) => arguments.run(),)*
                }
            }
        }
    };
}

commands! {
    Compile => compile,
    Opt => opt,
    Verify => verify,
    Synth => synth,
    Cc => cc,
    #[command(name = "c++")]
    Cxx => cxx,
    Target => target,
    Check => check,
    Explain => explain,
    Test => test,
    Bisect => bisect,
    Fmt => fmt,
    Lsp => lsp,
    Completions => completions,
}

const AFTER_HELP: &str = "\
Examples:
  clang --target=TRIPLE -O2 -S -emit-llvm program.c
  rulec compile program.ll -o program.s
  rulec compile program.ll --rules mine.rules --target ./my-target

Exit status: 0 on success, 1 for a finding, 2 for bad input or usage, 3 if undecided.";

/// A compiler back end for LLVM IR that is programmed with rules
#[derive(Parser)]
#[command(name = "rulec", version, after_help = AFTER_HELP)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

/// rulec's place in the user's folder for caches.
fn cache_folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("rulec"))
}

/// A compiler that keeps checked rules in that folder.
fn caching_compiler() -> Compiler {
    cache_folder().into_iter().fold(Compiler::new(), Compiler::cache)
}

/// The verdicts in that folder, if it can be used.
fn usual_verdicts(prover: &Prover) -> Option<Cache> {
    Cache::open(&cache_folder()?, prover).ok()
}

pub fn main() -> ExitCode {
    let CommandLine { command } = CommandLine::parse_from(cc::own_options_first(std::env::args_os().collect()));
    let status = command.run().inspect_err(streams::report).unwrap_or_else(Status::from);
    ExitCode::from(status as u8)
}
