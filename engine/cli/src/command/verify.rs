//! `rulec verify`.

use super::arguments::{RuleSet, Threads};
use super::{Status, prove, streams};
use crate::Error;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

/// Prove that rules are right
#[derive(Args)]
pub struct Arguments {
    /// Rule files, folders of them, or the folder of a target [default: the built-in rules]
    #[arg(value_name = "FILE.rules|DIR")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleSet,
    /// Instead, test the instructions' meanings by running them with a command, such as an emulator
    #[arg(long, value_name = "COMMAND", requires = "target")]
    run: Option<String>,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    proofs: prove::Options,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let as_json = self.format == Format::Json;
        if let Some(runner) = &self.run {
            let files = self.rules.rules.iter().chain(&self.inputs).map(|path| streams::read(path));
            return super::emulate::run(&self.rules, &files.collect::<Result<Vec<_>, _>>()?, runner, as_json);
        }
        self.proofs.run(&self.inputs, &self.rules, &self.threads, as_json)
    }
}
