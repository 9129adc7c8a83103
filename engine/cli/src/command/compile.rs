//! `rulec compile`.

use super::arguments::{Job, RuleSet};
use super::passes::PassArguments;
use super::{Status, progress, streams};
use crate::compiler::Session;
use crate::emulation::Purpose;
use crate::workbench::bisection::Bisection;
use crate::workbench::explain;
use crate::workbench::statistics::Statistics;
use crate::{Compiler, Error};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

/// Compile LLVM IR to GNU assembly
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    job: Job,
    /// More modules to count, with --stats
    #[arg(value_name = "MORE.ll", requires = "stats", conflicts_with = "output")]
    more: Vec<PathBuf>,
    /// Name the rules behind each instruction in a comment
    #[arg(long)]
    annotate: bool,
    /// Replace the instructions that the base target lacks by calls that compute their meaning
    #[arg(long, conflicts_with_all = ["annotate", "stats"])]
    emulate: bool,
    /// Print each rule's matches, wins and time; the assembly is then written only to a file
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "table")]
    #[arg(conflicts_with = "annotate")]
    stats: Option<Format>,
    #[command(flatten)]
    passes: PassArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

/// Compiles as usual, unless `rulec bisect` has started this process.
pub fn assembly(session: &Session) -> Result<String, Error> {
    Bisection::from_environment().map_or_else(|| session.compile(None), |bisection| bisection.compile(session))
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let compiler = if self.more.is_empty() { self.job.compiler() } else { self.job.threads.compiler() };
        let (compiler, findings) = self.passes.configure(self.rules.configure(compiler)?)?;
        if let Some(format) = self.stats {
            self.count(&compiler, format)?;
            return findings.finish();
        }
        let generate = if self.annotate { explain::annotate } else { assembly };
        // The bar is cleared when the compiler is dropped, before anything else is printed.
        let assembly = match self.emulate {
            true => compiler.experiment(&self.job.read()?, Purpose::Emulate)?.assembly,
            false => compiler.progress(progress::bar()).session(&self.job.read()?, generate)?,
        };
        let status = findings.finish()?;
        self.job.write(&assembly)?;
        Ok(status)
    }

    fn count(&self, compiler: &Compiler, format: Format) -> Result<(), Error> {
        let mut statistics = Statistics::default();
        for path in [&self.job.input].into_iter().chain(&self.more) {
            let assembly = compiler.session(&streams::read(path)?, |session| statistics.compile(session))?;
            if !streams::is_standard(&self.job.output) {
                self.job.write(&assembly)?;
            }
        }
        streams::print(&match format {
            Format::Table => statistics.table(),
            Format::Json => statistics.json(),
        })
    }
}
