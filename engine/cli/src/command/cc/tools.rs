//! Starts clang and the target's C compiler.

use crate::Error;
use rulec_codegen::Toolchain;
use std::fs::File;
use std::io::{Seek, Write};
use std::process::{Child, Command};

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

/// A program's standard input. A pipe would end early if rulec were stopped, and a part would pass for the whole.
pub fn input(text: &[u8]) -> Result<File, Error> {
    let file = tempfile::tempfile().and_then(|mut file| file.write_all(text).and(file.rewind()).map(|()| file));
    file.map_err(|error| Error::new(format!("cannot write a temporary file: {error}")))
}

/// Runs a program, which prints its own messages. It gives the standard output if that is piped.
pub fn run(command: &mut Command) -> Result<Vec<u8>, Error> {
    let program = command.get_program().display().to_string();
    let output = command.spawn().and_then(Child::wait_with_output);
    let output = output.map_err(|error| Error::new(format!("cannot run `{program}`: {error}")))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::new(format!("`{program}` failed ({})", output.status)))
    }
}
