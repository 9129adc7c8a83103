//! `rulec opt`.

use super::arguments::Job;
use super::passes::PassArguments;
use super::{Status, streams};
use crate::Error;
use clap::{Arg, Args};
use std::path::PathBuf;

/// Run passes on LLVM IR, and print it again
#[derive(Args)]
#[command(mut_arg("input", unless_listing))]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// Add the rules of a file to those of `peephole`; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    passes: PassArguments,
    /// Show the passes and pipelines, and do nothing else
    #[arg(long)]
    list_passes: bool,
}

fn unless_listing(input: Arg) -> Arg {
    input.required(false).required_unless_present("list_passes").default_value_if("list_passes", "true", "-")
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        if self.list_passes {
            self.job.write(&self.passes.list()?)?;
            return Ok(Status::Success);
        }
        let (mut compiler, findings) = self.passes.configure(self.job.compiler())?;
        for path in &self.rules {
            compiler = compiler.rules(streams::read(path)?);
        }
        let module = compiler.optimize(&self.job.read()?)?;
        let status = findings.finish()?;
        self.job.write(&module)?;
        Ok(status)
    }
}
