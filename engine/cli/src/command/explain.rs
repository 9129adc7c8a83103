//! `rulec explain`.

use super::Status;
use super::arguments::{Job, RuleSet};
use crate::session::Session;
use crate::workbench::explain;
use crate::{Error, Proofs};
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
    /// Search among equal terms for those that cost the target least
    #[arg(long, conflicts_with = "passes")]
    saturate: bool,
    /// Explain these passes as `rulec opt` runs them, in place of code generation
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["html", "target", "features", "assume"])]
    passes: Vec<String>,
    #[command(flatten)]
    rules: RuleSet,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        self.rules.inputs().with([&self.job.input]).protect_from(&self.job.output)?;
        // It writes no code, and must be able to show what a wrong rule does.
        let (compiler, input) =
            (self.rules.configure(self.job.compiler().proofs(Proofs::None).saturate(self.saturate))?, self.job.read()?);
        let text = if self.passes.is_empty() {
            compiler.session(&input, |session| self.code(session))?
        } else {
            let (function, rule) = (self.function.as_deref(), self.why_not.as_deref());
            explain::passes::explain(compiler.passes(&self.passes), &input, function, rule)?
        };
        self.job.write(&text)?;
        Ok(Status::Success)
    }

    fn code(&self, session: &Session) -> Result<String, Error> {
        let rules = self.why_not.as_ref().map(|name| session.loaded.book().named(name)).transpose()?;
        let questioned = rules.as_deref().unwrap_or_default();
        explain::explain(session, self.function.as_deref(), questioned, |explanation| match &rules {
            Some(rules) => explanation.why_not(rules),
            None if self.html => explanation.html(),
            None => explanation.text(),
        })
    }
}
