//! `rulec check`.

use super::arguments::{RuleSet, Threads, target_of_files};
use super::{Status, streams};
use crate::Error;
use crate::scope::Fit;
use crate::workbench::{gaps, lint};
use clap::Args;
use std::path::PathBuf;

/// Find mistakes in rule files, rules and names that serve no purpose, and what a target cannot lower
#[derive(Args)]
#[command(mut_arg("target", target_of_files))]
pub struct Arguments {
    /// Rule files, or folders of them or of targets [default: what --target and --rules name, or else this folder]
    #[arg(value_name = "FILE.rules|DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    threads: Threads,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.threads.compiler().in_pool(|| self.check())
    }

    fn check(&self) -> Result<Status, Error> {
        let paths = if self.paths.is_empty() && self.rules.is_empty() { &[".".into()] } else { &self.paths[..] };
        let mut status = Status::Success;
        for scope in self.rules.scopes(paths, Fit::First)? {
            let loaded = scope.load(&self.rules.variant)?;
            let mut findings = [lint::files_without_rules(&scope), lint::findings(&scope, &loaded)].concat();
            if scope.is_whole {
                findings.extend(scope.folder(&self.rules.variant)?.unknown_names(loaded.library())?);
                findings.extend(gaps::reports(&loaded)?);
            }
            for finding in findings {
                streams::report(&finding);
                status = Status::Finding;
            }
        }
        Ok(status)
    }
}
