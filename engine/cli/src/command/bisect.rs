//! `rulec bisect`.

use super::{Status, streams};
use crate::Error;
use crate::workbench::bisection::{Bisection, Site, VARIABLE};
use crate::workbench::counted;
use clap::Args;
use std::ffi::OsString;
use std::io::{IsTerminal, Write, stderr};
use std::path::Path;
use std::process::{Command, Stdio};

/// Find the one application of a rule that makes a test fail
#[derive(Args)]
pub struct Arguments {
    /// A command that compiles with `rulec compile` or `rulec cc` each time it runs, and fails if the result is wrong
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let folder =
            tempfile::tempdir().map_err(|error| Error::new(format!("cannot make a temporary folder: {error}")))?;
        let (passes, sites) = self.test(folder.path(), &[])?;
        if passes {
            return Err(Error::new("the command succeeds, so there is nothing to find"));
        }
        if !self.test(folder.path(), &sites)?.0 {
            let all = counted(sites.len(), "application");
            streams::print(&format!("The command still fails with all {all} withheld, as far as they can be.\n"))?;
            streams::print("The fault is not in a rule, or it is in one that has no substitute.\n")?;
            return Ok(Status::Undecided);
        }
        // It passes when the first `good` are allowed, and fails when the first `bad` are.
        let (mut good, mut bad) = (0, sites.len());
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if self.test(folder.path(), &sites[middle..])?.0 { &mut good } else { &mut bad }) = middle;
        }
        let unstable = || Error::new("the command fails only at times");
        let Site { rule, place, function, file, instruction, .. } = sites.get(good).ok_or_else(unstable)?;
        let verdict = match self.test(folder.path(), &sites[good..bad])?.0 {
            true => "The command succeeds without this one application.",
            false => "Without it the command still fails, so a later application is at fault too.",
        };
        let instruction = if instruction.is_empty() { String::new() } else { format!("  on {instruction}\n") };
        streams::print(&format!("rule {rule} ({place})\n{instruction}  in {function} of {file}\n{verdict}\n"))?;
        Ok(Status::Finding)
    }

    /// Says whether the command passes, and what won if nothing was withheld.
    fn test(&self, folder: &Path, withheld: &[Site]) -> Result<(bool, Vec<Site>), Error> {
        let bisection = Bisection::new(folder);
        bisection.withhold(withheld)?;
        let mut command = Command::new(&self.command[0]);
        // A compiler cache would answer from an earlier run, and another machine cannot see the folder.
        command
            .args(&self.command[1..])
            .env(VARIABLE, folder)
            .env("CCACHE_DISABLE", "1")
            .env("DISTCC_HOSTS", "localhost");
        let output = command.stdin(Stdio::null()).output();
        let output =
            output.map_err(|error| Error::new(format!("cannot run `{}`: {error}", self.command[0].display())))?;
        let Some(sites) = bisection.take_wins()? else {
            let _ = stderr().write_all(&output.stderr);
            return Err(Error::new("the command compiled nothing with rulec")
                .help("it must compile afresh each time, as `make -B` does"));
        };
        if stderr().is_terminal() {
            let _ = writeln!(stderr(), "{} withheld: {}", withheld.len(), output.status);
        }
        Ok((output.status.success(), sites))
    }
}
