//! `rulec opt`.

use super::arguments::{Job, Proving};
use super::overwriting::Inputs;
use super::passes::PassArguments;
use super::statistics::StatisticsArguments;
use super::{Status, streams};
use crate::validation::DEFAULT_UNROLL;
use crate::workbench::bisection::Bisectable;
use crate::{Compiler, Error};
use clap::{Arg, Args};
use std::path::PathBuf;

/// Run passes on LLVM IR or on a SPIR-V binary, and write it again
#[derive(Args)]
#[command(mut_arg("input", unless_listing))]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// Add the rules of a file to those of `peephole`; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Leave out a rule, or a whole family; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    disable_rule: Vec<String>,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    statistics: StatisticsArguments,
    #[command(flatten)]
    passes: PassArguments,
    /// Check that each pass keeps the meaning of each function, and name the pass that does not
    #[arg(long, help_heading = "Passes")]
    validate: bool,
    /// How often a loop may repeat in those checks
    #[arg(long, value_name = "N", default_value_t = DEFAULT_UNROLL, requires = "validate", help_heading = "Passes")]
    unroll: u32,
}

fn unless_listing(input: Arg) -> Arg {
    let input = input.value_name("IN.ll|IN.spv").help("LLVM IR as text, or a SPIR-V binary; - is standard input");
    super::passes::unless_listing(input)
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let inputs = Inputs::default().with(&self.rules).with(&self.statistics.more);
        if self.passes.list_passes {
            self.passes.protect(inputs.with([&self.job.input]), None, &self.job.output)?;
            self.job.write(&self.passes.list(false)?)?;
            return Ok(Status::Success);
        }
        self.passes.protect(inputs, Some(&self.job.input), &self.job.output)?;
        let compiler =
            streams::read_all(&self.rules)?.into_iter().fold(self.statistics.compiler(&self.job), Compiler::rules);
        let (compiler, findings) = self
            .passes
            .configure(self.disable_rule.iter().fold(self.proving.configure(compiler), Compiler::disable_rule))?;
        let compiler = if self.validate { compiler.validate(self.unroll) } else { compiler };
        if self.statistics.is_wanted() {
            self.statistics.print(&self.job, |input, counts| compiler.optimised(input, |it| counts.optimise(it)))?;
            return findings.finish();
        }
        let input = streams::read_binary(&self.job.input)?;
        if input.is_spirv() {
            streams::write_binary(&self.job.output, &compiler.optimize_spirv(&input)?)?;
            return findings.finish();
        }
        let module = Bisectable::new(compiler)?.optimize(&input.into_text()?)?;
        let status = findings.finish()?;
        self.job.write(&module)?;
        Ok(status)
    }
}
