//! `rulec explain`.

use super::Status;
use super::arguments::{Job, RuleSet};
use crate::Error;
use crate::workbench::{explain, rules_named};
use clap::Args;

/// Show the rules behind each instruction of a function, or why a rule did not fire
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// The function to explain [default: the only one]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Show where this rule stops matching, or what is chosen over it
    #[arg(long, value_name = "RULE")]
    why_not: Option<String>,
    /// Write a web page that links the IR, the e-graph and the assembly
    #[arg(long, conflicts_with = "why_not")]
    html: bool,
    #[command(flatten)]
    rules: RuleSet,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let text = self.rules.configure(self.job.compiler())?.session(&self.job.read()?, |session| {
            let rules = self.why_not.as_ref().map(|name| rules_named(session.loaded.library(), name)).transpose()?;
            let questioned = rules.as_deref().unwrap_or_default();
            explain::explain(session, self.function.as_deref(), questioned, |explanation| match &rules {
                Some(rules) => explanation.why_not(rules),
                None if self.html => explanation.html(),
                None => explanation.text(),
            })
        })?;
        self.job.write(&text)?;
        Ok(Status::Success)
    }
}
