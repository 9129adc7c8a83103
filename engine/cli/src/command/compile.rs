//! `rulec compile`.

use super::arguments::{Job, Proving, RuleSet};
use super::passes::PassArguments;
use super::statistics::StatisticsArguments;
use super::{Status, progress};
use crate::Error;
use crate::emulation::Purpose;
use crate::workbench::bisection::Bisectable;
use crate::workbench::explain;
use clap::Args;

/// Compile LLVM IR to GNU assembly
#[derive(Args)]
#[command(mut_arg("input", super::passes::unless_listing))]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    statistics: StatisticsArguments,
    /// Search among equal terms for those that cost the target least
    #[arg(long)]
    saturate: bool,
    /// Put each function in a section of its own, which the linker can drop
    #[arg(long)]
    function_sections: bool,
    /// Put each variable in a section of its own
    #[arg(long)]
    data_sections: bool,
    /// Name the rules behind each instruction in a comment
    #[arg(long, conflicts_with = "stats")]
    annotate: bool,
    /// Replace the instructions that the base target lacks by calls that compute their meaning
    #[arg(long, conflicts_with_all = ["annotate", "stats"])]
    emulate: bool,
    #[command(flatten)]
    passes: PassArguments,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let inputs = self.rules.inputs().with([&self.job.input]).with(&self.statistics.more);
        self.passes.protect(inputs, None, &self.job.output)?;
        if self.passes.list_passes {
            self.job.write(&self.passes.list(true)?)?;
            return Ok(Status::Success);
        }
        let compiler = self.proving.configure(self.statistics.compiler(&self.job).saturate(self.saturate));
        let compiler = compiler.function_sections(self.function_sections).data_sections(self.data_sections);
        let (compiler, findings) = self.passes.configure(self.rules.configure(compiler)?)?;
        if self.statistics.is_wanted() {
            self.statistics.print(&self.job, |input, counts| compiler.session(input, |it| counts.compile(it)))?;
            return findings.finish();
        }
        // The bar is cleared when the compiler is dropped, before anything else is printed.
        let assembly = {
            let (compiler, input) = (compiler.on_progress(progress::bar("Compiling", "functions")), self.job.read()?);
            if self.emulate {
                compiler.experiment(&input, Purpose::Emulate)?.assembly
            } else if self.annotate {
                compiler.session(&input, explain::annotate)?
            } else {
                Bisectable::new(compiler)?.compile(&input)?
            }
        };
        let status = findings.finish()?;
        self.job.write(&assembly)?;
        Ok(status)
    }
}
