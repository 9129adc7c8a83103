//! `rulec opt`.

use super::Status;
use super::arguments::Job;
use crate::Error;
use clap::Args;

/// Read and check LLVM IR, and print it again
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.job.write(&self.job.compiler().optimize(&self.job.read()?)?)?;
        Ok(Status::Success)
    }
}
