//! Starts clang and the target's C compiler.

use crate::Error;
use rulec_codegen::Toolchain;
use std::fs::File;
use std::io::{Seek, Write};
use std::process::{Child, Command, Output, Stdio};

/// Names the clang to use.
const CLANG_VARIABLE: &str = "RULEC_CLANG";
/// The versions whose IR can be read.
const CLANG_VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

/// Each of these names a whole machine, so it takes the place of all that the target says of one.
const MACHINES: [&str; 2] = ["-march=", "-mcpu="];
const MACHINE_PARTS: [&str; 3] = ["-march=", "-mcpu=", "-mfpu="];

/// The newest clang on the path, set up for the target, with the user's options.
pub fn clang(toolchain: &Toolchain, options: &[String]) -> Command {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut names = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}"));
    let found = names.find(|name| folders.iter().any(|folder| folder.join(name).is_file()));
    let mut command = Command::new(std::env::var_os(CLANG_VARIABLE).unwrap_or(found.unwrap_or("clang".into()).into()));
    command.args(unless_replaced(&toolchain.clang, options));
    // One command line serves every step, and was perhaps written for gcc.
    command.args(["-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-deprecated-ofast"]).args(options);
    command
}

/// The target's C compiler, with the user's options.
pub fn cc(toolchain: &Toolchain, options: &[String]) -> Command {
    let mut command = Command::new(&toolchain.cc[0]);
    command.args(unless_replaced(&toolchain.cc[1..], options)).args(options);
    command
}

/// The same, for the assembly that rulec writes.
pub fn assembler(toolchain: &Toolchain) -> Command {
    let mut command = cc(toolchain, &[]);
    command.args(assembler_options(toolchain));
    command
}

/// What the target's C compiler needs, beyond its own arguments, to assemble what rulec writes.
pub fn assembler_options(toolchain: &Toolchain) -> impl Iterator<Item = &String> {
    unless_replaced(&toolchain.assembler, &toolchain.cc)
}

fn unless_replaced<'a>(defaults: &'a [String], options: &[String]) -> impl Iterator<Item = &'a String> + use<'a> {
    let starts = |option: &String, starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
    let names_machine = options.iter().any(|option| starts(option, &MACHINES));
    defaults.iter().filter(move |default| !(names_machine && starts(default, &MACHINE_PARTS)))
}

/// A program's standard input. A pipe would end early if rulec were stopped, and a part would pass for the whole.
pub fn input(text: &[u8]) -> Result<File, Error> {
    let file = tempfile::tempfile().and_then(|mut file| file.write_all(text).and(file.rewind()).map(|()| file));
    file.map_err(|error| Error::new(format!("cannot write a temporary file: {error}")))
}

/// Runs a program, which prints its own messages. It gives the standard output if that is piped.
pub fn run(command: &mut Command) -> Result<Vec<u8>, Error> {
    let output = finish(command)?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(Error::new(format!("`{}` failed ({})", command.get_program().display(), output.status)))
    }
}

/// Runs a program in silence. It gives whether that succeeded, and its messages.
pub fn messages(command: &mut Command) -> Result<(bool, String), Error> {
    let output = finish(command.stdout(Stdio::null()).stderr(Stdio::piped()))?;
    Ok((output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned()))
}

fn finish(command: &mut Command) -> Result<Output, Error> {
    let output = command.spawn().and_then(Child::wait_with_output);
    output.map_err(|error| Error::new(format!("cannot run `{}`: {error}", command.get_program().display())))
}
