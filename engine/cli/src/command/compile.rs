//! `rulec compile`.

use super::arguments::{Job, RuleSet};
use super::passes::PassArguments;
use super::{Status, progress};
use crate::Error;
use clap::Args;

/// Compile LLVM IR to GNU assembly
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    passes: PassArguments,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let (compiler, findings) = self.passes.configure(self.rules.configure(self.job.compiler())?)?;
        // The bar is cleared when the compiler is dropped, before anything else is printed.
        let assembly = compiler.progress(progress::bar()).compile(&self.job.read()?)?;
        let status = findings.finish()?;
        self.job.write(&assembly)?;
        Ok(status)
    }
}
