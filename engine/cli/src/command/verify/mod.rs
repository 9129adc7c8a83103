//! `rulec verify`.

mod instructions;
mod pairs;
mod rules;
mod verdicts;

use super::Status;
use super::arguments::{Format, RuleSet, Threads, Words, target_of_files};
use crate::Error;
use clap::Args;
use rulec_verify::{DEFAULT_UNROLL, Inputs, PairOptions};
use std::path::PathBuf;

/// Prove that rules are right, or that `@tgt` refines `@src`
#[derive(Args)]
#[command(mut_arg("target", target_of_files))]
pub struct Arguments {
    /// Rule files, folders of them or of targets, files with pairs of functions, or two modules to compare [default: the built-in rules]
    #[arg(value_name = "FILE.rules|DIR|PAIR.ll")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleSet,
    /// Instead, test the instructions' meanings by running them with a command, such as an emulator [default: this machine, or the target's `toolchain.run`]
    #[arg(long, value_name = "COMMAND")]
    run: Option<Option<Words>>,
    /// Take it that no argument of a pair is `undef`
    #[arg(long)]
    disable_undef_input: bool,
    /// How often a loop in a pair may repeat [default: 32]
    #[arg(long, value_name = "N")]
    unroll: Option<u32>,
    /// How to print the verdicts
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    proofs: rules::Options,
    #[command(flatten)]
    threads: Threads,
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
        if has_pairs && (self.run.is_some() || !self.rules.rules.is_empty()) {
            return Err(Error::new("`--rules` and `--run` are not for pairs"));
        }
        if self.disable_undef_input && !has_pairs {
            return Err(Error::new("`--disable-undef-input` is only for pairs"));
        }
        if self.unroll.is_some() && !has_pairs {
            return Err(Error::new("`--unroll` is only for pairs"));
        }
        let inputs = if self.disable_undef_input { Inputs::NeverUndef } else { Inputs::Any };
        let options = PairOptions { inputs, unroll: self.unroll.unwrap_or(DEFAULT_UNROLL), ..PairOptions::default() };
        self.threads.compiler().in_pool(|| match &self.run {
            Some(runner) => {
                instructions::run(&self.inputs, &self.rules, runner.as_ref().map(|own| &own.0[..]), as_json)
            }
            None if has_pairs => pairs::run(&self.inputs, self.proofs.prover(), options, as_json),
            None => self.proofs.run(&self.inputs, &self.rules, as_json),
        })
    }
}
