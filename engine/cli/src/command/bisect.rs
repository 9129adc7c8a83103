//! `rulec bisect`.

use super::{Status, streams};
use crate::Error;
use crate::workbench::bisection::{Folder, Orders, Site, Stage, VARIABLE};
use crate::workbench::counted;
use clap::Args;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{IsTerminal, Write, stderr};
use std::process::{Command, Stdio};

/// Find the one application of a rule that makes a test fail
#[derive(Args)]
pub struct Arguments {
    /// A command that builds with `rulec compile`, `opt` or `cc` each time it runs, and fails if the result is wrong
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Arguments {
    pub fn run(self) -> Result<Status, Error> {
        let temporary = super::interruption::temporary_folder()?;
        let folder = Folder(temporary.path().to_owned());
        let run = |withheld: &[Site], lists_wins| self.test(&folder, &Orders { withheld: withheld.into(), lists_wins });
        let passes_without = |withheld| run(withheld, false).map(|(passes, _)| passes);
        let (passes, sites) = run(&[], true)?;
        if passes {
            return Err(Error::new("the command succeeds, so there is nothing to find"));
        }
        // It passes when the first `good` are allowed, and fails when the first `bad` are. Withholding from the passes
        // changes what code generation is given, so that is searched first, with the passes as they were.
        let (mut good, mut bad) = (sites.partition_point(|site| site.stage == Stage::Passes), sites.len());
        let (passes, remaining) = run(&sites[good..], true)?;
        if !passes {
            if good == 0 || !passes_without(&sites)? {
                return streams::print(&no_culprit(sites.len(), &remaining)).map(|()| Status::Undecided);
            }
            (good, bad) = (0, good);
        }
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            if passes_without(&sites[middle..])? {
                good = middle;
            } else {
                bad = middle;
            }
        }
        let unstable = || Error::new("the command fails only at times");
        let Site { stage, rule, place, function, file, instruction, .. } = sites.get(good).ok_or_else(unstable)?;
        let verdict = match passes_without(&sites[good..bad])? {
            true => "The command succeeds without this one application.",
            false => "Without it the command still fails, so a later application is at fault too.",
        };
        let instruction = if instruction.is_empty() { String::new() } else { format!("  on {instruction}\n") };
        let pass = if *stage == Stage::Passes { ", by the pass peephole" } else { "" };
        streams::print(&format!("rule {rule} ({place})\n{instruction}  in {function} of {file}{pass}\n{verdict}\n"))?;
        Ok(Status::Finding)
    }

    /// Says whether the command passes, and what won if that was asked for.
    fn test(&self, folder: &Folder, orders: &Orders) -> Result<(bool, Vec<Site>), Error> {
        folder.give(orders)?;
        let mut command = Command::new(&self.command[0]);
        // A compiler cache would answer from an earlier run, and another machine cannot see the folder.
        command
            .args(&self.command[1..])
            .env(VARIABLE, &folder.0)
            .env("CCACHE_DISABLE", "1")
            .env("DISTCC_HOSTS", "localhost");
        let output = command.stdin(Stdio::null()).output();
        let output =
            output.map_err(|error| Error::new(format!("cannot run `{}`: {error}", self.command[0].display())))?;
        let Some(sites) = folder.take_wins()? else {
            let _ = stderr().write_all(&output.stderr);
            return Err(Error::new("the command compiled nothing with rulec")
                .help("it must compile afresh each time, as `make -B` does"));
        };
        if stderr().is_terminal() {
            let _ = writeln!(stderr(), "{} withheld: {}", orders.withheld.len(), output.status);
        }
        Ok((output.status.success(), sites))
    }
}

/// What can be said when no application is to blame. `remaining` are those that won although all were withheld.
fn no_culprit(withheld: usize, remaining: &[Site]) -> String {
    let lowerings = remaining.iter().filter(|site| site.stage == Stage::CodeGeneration);
    let rules: BTreeSet<_> = lowerings.map(|site| (site.is_built_in, &site.rule, &site.place)).collect();
    let own = rules.iter().filter(|(is_built_in, ..)| !is_built_in);
    let own: Vec<_> = own.map(|(_, rule, place)| format!("  {rule} ({place})\n")).collect();
    format!(
        "The command still fails with all {} withheld, as far as they can be.\n\
         A rule that has no substitute cannot be withheld. The fault is in no rule, or in one of these:\n\
         {}  {}\n\
         `rulec verify` proves rules, and with `--run` it tests the meanings of their instructions.\n",
        counted(withheld, "application"),
        own.concat(),
        counted(rules.len() - own.len(), "built-in rule"),
    )
}
