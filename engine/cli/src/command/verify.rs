//! `rulec verify`.

use super::arguments::{RuleSet, Threads, Words, target_of_files};
use super::{Status, pairs, prove, streams};
use crate::Error;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

/// Prove that rules are right, or that `@tgt` refines `@src`
#[derive(Args)]
#[command(mut_arg("target", target_of_files))]
pub struct Arguments {
    /// Rule files, folders of them, the folder of a target, or pairs of functions [default: the built-in rules]
    #[arg(value_name = "FILE.rules|DIR|PAIR.ll")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleSet,
    /// Instead, test the instructions' meanings by running them with a command, such as an emulator
    #[arg(long, value_name = "COMMAND", requires = "target")]
    run: Option<Words>,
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
        let has_pairs = self.inputs.iter().any(|path| pairs::is_module(path));
        if (has_pairs || self.run.is_some()) && self.proofs.chooses_rules() {
            return Err(Error::new(
                "`--only`, `--shard` and `--emit-smt` are for proofs of rules, not for pairs or `--run`",
            ));
        }
        if let Some(Words(runner)) = &self.run {
            let files = streams::read_all(self.rules.rules.iter().chain(&self.inputs))?;
            return self.threads.compiler().in_pool(|| super::emulate::run(&self.rules, &files, runner, as_json));
        }
        if has_pairs {
            return self.threads.compiler().in_pool(|| pairs::run(&self.inputs, self.proofs.prover(), as_json));
        }
        self.proofs.run(&self.inputs, &self.rules, &self.threads, as_json)
    }
}
