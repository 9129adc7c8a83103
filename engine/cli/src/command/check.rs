//! `rulec check`.

use super::arguments::{RuleSet, Threads, target_of_files};
use super::{Status, streams};
use crate::Error;
use crate::workbench::{gaps, lint};
use clap::Args;
use std::path::PathBuf;

/// Find mistakes in rule files, rules and names that serve no purpose, and what a target cannot lower
#[derive(Args)]
#[command(mut_arg("target", target_of_files))]
pub struct Arguments {
    /// Rule files, or folders of them [default: those of the target, or of each built-in one]
    #[arg(value_name = "FILE.rules|DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    threads: Threads,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let mut status = Status::Success;
        for scope in self.rules.scopes(&self.paths)? {
            let loaded = scope.load(&self.rules.variant)?;
            let is_whole = self.paths.is_empty() || scope.subjects.is_empty();
            let find = || {
                let gaps = if is_whole { gaps::reports(&loaded)? } else { Vec::new() };
                Ok([lint::files_without_rules(&scope), lint::warnings(&scope, &loaded), gaps].concat())
            };
            for finding in self.threads.compiler().in_pool(find)? {
                streams::report(&finding);
                status = Status::Finding;
            }
        }
        Ok(status)
    }
}
