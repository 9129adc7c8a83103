//! `--stats`, which `compile` and `opt` share.

use super::arguments::{Format, Job};
use super::streams;
use crate::workbench::statistics::Statistics;
use crate::{Compiler, Error, TextFile};
use clap::Args;
use rulec_rewrite::trace::Watch;
use std::path::PathBuf;

#[derive(Args)]
pub struct StatisticsArguments {
    /// More modules to count, with --stats
    #[arg(index = 2, value_name = "MORE.ll", requires = "stats", conflicts_with = "output")]
    pub more: Vec<PathBuf>,
    /// Print each rule's matches, wins and time; the usual output is then written only to a file
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    stats: Option<Format>,
}

impl StatisticsArguments {
    pub fn is_wanted(&self) -> bool {
        self.stats.is_some()
    }

    pub fn compiler(&self, job: &Job) -> Compiler {
        match self.is_wanted() {
            true => job.threads.compiler().watch_passes(|_, _| Some(Watch::default())),
            false => job.compiler(),
        }
    }

    /// `count` adds the counts of one module, and gives its usual output.
    pub fn print(
        &self,
        job: &Job,
        count: impl Fn(&TextFile, &mut Statistics) -> Result<String, Error>,
    ) -> Result<(), Error> {
        let mut statistics = Statistics::default();
        for path in [&job.input].into_iter().chain(&self.more) {
            let output = count(&streams::read(path)?, &mut statistics)?;
            if !streams::is_standard(&job.output) {
                job.write(&output)?;
            }
        }
        streams::print(&if let Some(Format::Json) = self.stats { statistics.json() } else { statistics.table() })
    }
}
