//! `rulec check`.

use super::arguments::{RuleSet, Threads};
use super::{Status, streams};
use crate::Error;
use crate::workbench::lint;
use clap::Args;
use std::path::PathBuf;

/// Find mistakes in rule files, and warn of rules and names that serve no purpose
#[derive(Args)]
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
            for warning in self.threads.compiler().in_pool(|| Ok(lint::warnings(&scope, &loaded)))? {
                streams::report(&warning);
                status = Status::Finding;
            }
        }
        Ok(status)
    }
}
