//! Each module in `passes/` is run through `rulec opt`, with the arguments on its first line: `; rulec opt ARGUMENTS`.
//!
//! LLVM must accept the result. A case with `CHECK` lines is judged by FileCheck, on the result as LLVM prints it. Any
//! other must print the `.out` file beside it: first its messages, then its module. A case with a `@main` must return 0
//! both before and after. A line `; status N` expects that exit status. `--validate` must refute no pass.

mod openmp;
mod pipeline;
mod preservation;
mod validation;
mod wide;

use crate::tools::{Run, cases, golden, mentions, repository, rulec, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let modules = cases("passes", &["ll"]).into_iter().map(|(name, path)| Trial::test(name, move || optimise(&path)));
    modules
        .chain(openmp::trials())
        .chain(pipeline::trials())
        .chain(preservation::trials())
        .chain(wide::trials())
        .chain(validation::trials())
        .collect()
}

fn optimise(case: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(case)?;
    let arguments = text.lines().next().and_then(|line| line.strip_prefix("; rulec opt ")).ok_or("no command")?;
    let status = text.lines().find_map(|line| line.strip_prefix("; status ")).map_or(Ok(0), str::parse)?;
    let mut command = rulec(&["opt", "--verify-each"]);
    command.arg(case.file_name().ok_or("no name")?).args(arguments.split_whitespace());
    let output = command.current_dir(repository("tests/passes")).output()?;
    let (messages, module) = (String::from_utf8(output.stderr)?, String::from_utf8(output.stdout)?);
    if output.status.code() != Some(status) {
        return Err(format!("{command:?}\nended with {}\n{messages}", output.status).into());
    }
    let validation = String::from_utf8(command.arg("--validate").output()?.stderr)?;
    mentions(&validation, " proved, 0 refuted, ")?;
    let folder = tempfile::tempdir()?;
    let (result, printed) = (folder.path().join("result.ll"), folder.path().join("printed.ll"));
    fs::write(&result, &module)?;
    tool(&["opt-22", "-S", "-passes=verify"]).arg(&result).arg("-o").arg(&printed).succeed()?;
    if text.contains("; CHECK") {
        tool(&["FileCheck-22"]).arg(case).arg("--input-file").arg(&printed).succeed()?;
    } else {
        golden(&case.with_extension("out"), &(messages + &module))?;
    }
    if text.contains("@main(") {
        [case, &printed].into_iter().try_for_each(|module| run(module, folder.path()))?;
    }
    Ok(())
}

/// Runs a module as LLVM compiles it: under QEMU if it is for ARM, and otherwise on the host.
fn run(module: &Path, folder: &Path) -> Result<(), Failed> {
    if !fs::read_to_string(module)?.contains("target triple = \"armv7") {
        return tool(&["lli-22", "-O0"]).arg(module).succeed().map(drop);
    }
    let (object, program) = (folder.join("case.o"), folder.join("case"));
    tool(&["llc-22", "-O0", "-filetype=obj"]).arg(module).arg("-o").arg(&object).succeed()?;
    tool(&["arm-linux-gnueabihf-gcc", "-static"]).arg(&object).arg("-o").arg(&program).succeed()?;
    tool(&["qemu-arm"]).arg(&program).succeed().map(drop)
}
