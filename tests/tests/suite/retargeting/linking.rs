//! Shared libraries on every built-in target: one that the program is linked with, and one that it loads.

use crate::tools::{Run, TOOLCHAINS, Toolchain, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for toolchain in TOOLCHAINS {
        for (name, flags) in [("pie", ["-fPIE", "-pie"]), ("fixed", ["-fno-pic", "-no-pie"])] {
            let test = move || link_and_load(toolchain, flags, tempfile::tempdir()?.path());
            trials.push(Trial::test(format!("linking/{}/{name}", toolchain.name), test));
        }
    }
    trials
}

/// Compiles a file of `tests/linking/` with rulec, and links it. No relocation may touch the code.
fn build(toolchain: &Toolchain, folder: &Path, name: &str, compile: &str, link: &[&str]) -> Result<(), Failed> {
    let source = repository(&format!("tests/linking/{name}.c"));
    tool(toolchain.clang)
        .args(["-O2", compile, "-S", "-emit-llvm", "-o", "in.ll"])
        .arg(source)
        .current_dir(folder)
        .succeed()?;
    rulec(&["compile", "in.ll", "-o", "in.s"]).current_dir(folder).succeed()?;
    tool(toolchain.gcc).args(["in.s", "-Wl,-z,text"]).args(link).current_dir(folder).succeed()?;
    Ok(())
}

fn link_and_load(toolchain: &Toolchain, [compile, link]: [&str; 2], folder: &Path) -> Result<(), Failed> {
    build(toolchain, folder, "library", "-fPIC", &["-shared", "-o", "library.so"])?;
    build(toolchain, folder, "plugin", "-fPIC", &["-shared", "-o", "plugin.so"])?;
    build(toolchain, folder, "program", compile, &[link, "./library.so", "-pthread", "-o", "program"])?;
    let printed = tool(toolchain.qemu).arg("program").current_dir(folder).succeed()?;
    same("replaced 70, same address 1\nthread 1: 1019 107\nthread 2: 1026 114\nmain: 1012 100, counter 9\n", &printed)
}
