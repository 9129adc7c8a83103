//! Starts clang and the target's C compiler.

use crate::Error;
use rulec_codegen::Toolchain;
use std::io::Write;
use std::process::{Command, Stdio};

/// Names the clang to use.
const CLANG_VARIABLE: &str = "RULEC_CLANG";
/// The versions whose IR can be read.
const CLANG_VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

/// The newest clang on the path, set up for the target.
pub fn clang(toolchain: &Toolchain) -> Command {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut names = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}"));
    let found = names.find(|name| folders.iter().any(|folder| folder.join(name).is_file()));
    let mut command = Command::new(std::env::var_os(CLANG_VARIABLE).unwrap_or(found.unwrap_or("clang".into()).into()));
    command.args(&toolchain.clang).args(["-Qunused-arguments", "-Wno-unknown-warning-option"]);
    command
}

pub fn cc(toolchain: &Toolchain) -> Command {
    let mut command = Command::new(&toolchain.cc[0]);
    command.args(&toolchain.cc[1..]);
    command
}

/// Runs a program, which prints its own messages. It gives the standard output if that is piped.
pub fn run(command: &mut Command, input: Option<&[u8]>) -> Result<Vec<u8>, Error> {
    let program = command.get_program().display().to_string();
    let cannot = |error| Error::new(format!("cannot run `{program}`: {error}"));
    let mut child = command.stdin(input.map_or_else(Stdio::inherit, |_| Stdio::piped())).spawn().map_err(cannot)?;
    if let Some((mut pipe, input)) = child.stdin.take().zip(input) {
        // A program that stops reading has failed, as its status tells.
        let _ = pipe.write_all(input);
    }
    let output = child.wait_with_output().map_err(cannot)?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::new(format!("`{program}` failed ({})", output.status)))
    }
}
