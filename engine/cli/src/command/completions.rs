//! `rulec completions`.

use super::{CommandLine, Status, streams};
use crate::Error;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

/// Print a script that makes a shell complete rulec's commands and options
#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "rulec", &mut script);
        streams::print(&String::from_utf8_lossy(&script))?;
        Ok(Status::Success)
    }
}
