//! `rulec verify`.

use super::arguments::{RuleSet, Threads};
use super::{Status, streams};
use crate::target::{self, Folder};
use crate::{Error, TextFile};
use clap::{Args, ValueEnum};
use rulec_dsl::trial::{Failure, Trial};
use std::path::PathBuf;

/// Check that rules are right
#[derive(Args)]
pub struct Arguments {
    /// Rule files [default: the built-in rules]
    #[arg(value_name = "FILE.rules")]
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
    threads: Threads,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let files = self.rules.rules.iter().chain(&self.inputs).map(|path| streams::read(path));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        if let Some(runner) = &self.run {
            return super::emulate::run(&self.rules, &files, runner, self.format == Format::Json);
        }
        self.verify_rules(&files)
    }

    fn verify_rules(&self, files: &[TextFile]) -> Result<Status, Error> {
        let loaded = Folder::find(self.rules.target.as_deref(), None)?.vary(&self.rules.variant, None)?.load(files)?;
        let (library, mut status) = (&loaded.target.rules.library, Status::Success);
        let first = if files.is_empty() { 0 } else { loaded.sources.len() - files.len() };
        for (id, rule) in library.rules.iter().filter(|(_, rule)| rule.span.source as usize >= first) {
            if let Err(failure @ (Failure::Refuted { .. } | Failure::Faulty { .. })) =
                Trial::new(library, 1, 200).rule(id)
            {
                let excerpt = target::excerpt(&loaded.sources, rule.span);
                streams::report(&Error::at(format!("rule `{}` {failure}", rule.name), excerpt));
                status = Status::Finding;
            }
        }
        Ok(status)
    }
}
