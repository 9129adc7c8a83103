//! What shows only between objects, on every built-in target: shared libraries, inline functions that several objects
//! define, and a register that all of them leave alone.

use crate::tools::{Run, TOOLCHAINS, Toolchain, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

type Test = fn(&Toolchain, &Path) -> Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for toolchain in TOOLCHAINS {
        for (name, flags) in [("pie", ["-fPIE", "-pie"]), ("fixed", ["-fno-pic", "-no-pie"])] {
            let test = move || link_and_load(toolchain, flags, tempfile::tempdir()?.path());
            trials.push(Trial::test(format!("linking/{}/{name}", toolchain.name), test));
        }
        for (name, test) in [("inline", merge_inline_functions as Test), ("reserved", keep_a_register)] {
            // clang cannot reserve a register of x86-64.
            if (name, toolchain.name) == ("reserved", "x86_64") {
                continue;
            }
            let test = move || test(toolchain, tempfile::tempdir()?.path());
            trials.push(Trial::test(format!("linking/{}/{name}", toolchain.name), test));
        }
    }
    trials
}

/// Compiles a file of `tests/linking/` with rulec, and links it. No relocation may touch the code.
fn build(toolchain: &Toolchain, folder: &Path, name: &str, compile: &[&str], link: &[&str]) -> Result<(), Failed> {
    let source = repository(&format!("tests/linking/{name}"));
    tool(toolchain.clang)
        .args(["-O2", "-S", "-emit-llvm", "-o", "in.ll"])
        .args(compile)
        .arg(source)
        .current_dir(folder)
        .succeed()?;
    rulec(&["compile", "in.ll", "-o", "in.s"]).current_dir(folder).succeed()?;
    tool(toolchain.gcc).args(["in.s", "-Wl,-z,text"]).args(link).current_dir(folder).succeed()?;
    Ok(())
}

fn run(toolchain: &Toolchain, folder: &Path) -> Result<String, Failed> {
    tool(toolchain.qemu).arg("./program").current_dir(folder).succeed()
}

fn link_and_load(toolchain: &Toolchain, [compile, link]: [&str; 2], folder: &Path) -> Result<(), Failed> {
    build(toolchain, folder, "library.c", &["-fPIC"], &["-shared", "-o", "library.so"])?;
    build(toolchain, folder, "plugin.c", &["-fPIC"], &["-shared", "-o", "plugin.so"])?;
    build(toolchain, folder, "program.c", &[compile], &[link, "./library.so", "-pthread", "-o", "program"])?;
    let printed = run(toolchain, folder)?;
    same("replaced 70, same address 1\nthread 1: 1019 107\nthread 2: 1026 114\nmain: 1012 100, counter 9\n", &printed)
}

fn merge_inline_functions(toolchain: &Toolchain, folder: &Path) -> Result<(), Failed> {
    build(toolchain, folder, "inline.cpp", &["-g", "-fno-exceptions", "-DOTHER"], &["-c", "-o", "other.o"])?;
    build(toolchain, folder, "inline.cpp", &["-g", "-fno-exceptions"], &["other.o", "-o", "program"])?;
    same("30 18\n", &run(toolchain, folder)?)
}

fn keep_a_register(toolchain: &Toolchain, folder: &Path) -> Result<(), Failed> {
    let register = if toolchain.name == "arm32" { "r9" } else { "x18" };
    let flags = [format!("-ffixed-{register}"), format!("-DREGISTER=\"{register}\"")];
    build(toolchain, folder, "reserved.c", &[&flags[0], &flags[1]], &["-o", "program"])?;
    same("16 15 25 77 87\n", &run(toolchain, folder)?)
}
