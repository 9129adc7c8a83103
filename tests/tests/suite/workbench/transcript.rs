//! Replays a Markdown page in an empty folder, with a copy of the program on the path.
//!
//! A block that opens with a language and a name is a file. In a `console` block, each line after `$ ` is a command,
//! followed by all that it prints and by `[status N]` unless it succeeds. `...` stands for any text in a line, and
//! by itself for any lines.

use super::Outcome;
use crate::tools::{same, tool};
use libtest_mimic::Failed;
use std::fs;
use std::path::Path;
use std::process::Command;

const ANY: &str = "...";

/// Makes the program `rulec` in a folder's `bin`.
pub fn install(folder: &Path) -> Outcome {
    fs::create_dir(folder.join("bin"))?;
    Ok(std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_rulec-tests"), folder.join("bin/rulec"))?)
}

/// A line of shell that runs in a folder, and finds the programs in its `bin`.
pub fn shell(folder: &Path, line: &str) -> Command {
    let mut command = tool(&["sh", "-c", line]);
    let path = format!("{}:{}", folder.join("bin").display(), std::env::var("PATH").unwrap_or_default());
    command.current_dir(folder).env("PATH", path).env("NO_COLOR", "1").env("XDG_CACHE_HOME", folder.join(".cache"));
    command
}

pub fn replay(page: &Path) -> Outcome {
    let (text, folder) = (fs::read_to_string(page)?, tempfile::tempdir()?);
    install(folder.path())?;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (opening, body) = block.split_once('\n').ok_or("a block is empty")?;
        if let Some((_, name)) = opening.split_once(' ') {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, format!("{body}\n"))?;
        } else if opening == "console" {
            format!("\n{body}").split("\n$ ").skip(1).try_for_each(|exchange| run(folder.path(), exchange))?;
        }
    }
    Ok(())
}

fn run(folder: &Path, exchange: &str) -> Outcome {
    let (line, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
    let output = shell(folder, &format!("exec 2>&1; {line}")).output()?;
    let mut actual = String::from_utf8(output.stdout)?;
    actual.extend(output.status.code().filter(|code| *code != 0).map(|code| format!("[status {code}]\n")));
    let lines = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
    if expected.contains("[status") != output.status.success() && lines_fit(&lines(expected), &lines(&actual)) {
        return Ok(());
    }
    let hint = if output.status.code() == Some(127) { "`tests/run` installs the tools" } else { "" };
    let difference = same(&format!("{expected}\n"), &actual).err().and_then(|error| error.message().map(str::to_owned));
    Err(Failed::from(format!("$ {line}\n{}{hint}", difference.unwrap_or_default())))
}

fn lines_fit(expected: &[String], actual: &[String]) -> bool {
    match (expected, actual) {
        ([any, rest @ ..], _) if any == ANY => (0..=actual.len()).any(|skipped| lines_fit(rest, &actual[skipped..])),
        ([pattern, rest @ ..], [line, others @ ..]) => line_fits(pattern, line) && lines_fit(rest, others),
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn line_fits(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(ANY) else { return pattern == line };
    let tails =
        |tail: &str| (0..=tail.len()).filter_map(|skipped| tail.get(skipped..)).any(|tail| line_fits(rest, tail));
    line.strip_prefix(start).is_some_and(tails)
}
