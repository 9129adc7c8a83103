//! Whole programs must print the same after the default pipeline: those in `passes/programs/`, and some from Csmith.
//!
//! They are C, C++ or Rust, and run on the host. LLVM checks the result, and compiles it without optimising.

use crate::tools::{Run, cases, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

/// Seeds whose programs are small and end quickly.
const SEEDS: [u32; 6] = [1, 2, 3, 7, 8, 12];

/// IR as the front end writes it, the same with lifetime markers and type metadata, and optimised IR.
const CLANG_LEVELS: [&[&str]; 3] =
    [&["-O0", "-Xclang", "-disable-O0-optnone"], &["-O2", "-Xclang", "-disable-llvm-passes"], &["-O2"]];

pub fn trials() -> Vec<Trial> {
    let programs = cases("passes/programs", &["c", "cpp", "rs"]).into_iter().map(|(name, path)| {
        let is_rust = name.ends_with(".rs");
        Trial::test(name, move || if is_rust { from_rustc(&path) } else { from_clang(&path, &CLANG_LEVELS) })
    });
    programs.chain(SEEDS.map(|seed| Trial::test(format!("passes/csmith/{seed}"), move || from_csmith(seed)))).collect()
}

fn from_csmith(seed: u32) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    tool(&["csmith", "--seed", &seed.to_string(), "-o", "random.c"]).current_dir(&folder).succeed()?;
    from_clang(&folder.path().join("random.c"), &CLANG_LEVELS[seed as usize % 2..][..1])
}

fn from_clang(source: &Path, levels: &[&[&str]]) -> Result<(), Failed> {
    levels.iter().try_for_each(|level| {
        let folder = tempfile::tempdir()?;
        let mut clang = tool(&["clang-22", "-g", "-w", "-I/usr/include/csmith", "-S", "-emit-llvm", "-o", "before.ll"]);
        clang.args(*level).arg(source).current_dir(&folder).succeed()?;
        compare(folder.path(), &[])
    })
}

fn from_rustc(source: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let mut rustc = tool(&["rustc", "--edition=2024", "-g", "-Cprefer-dynamic", "--emit=llvm-ir", "-o"]);
    rustc.arg(folder.path().join("before.ll")).arg(source).succeed()?;
    let libraries = tool(&["rustc", "--print", "target-libdir"]).succeed()?;
    let paths = fs::read_dir(libraries.trim())?.flatten().map(|entry| entry.path().display().to_string());
    let shared: Vec<_> = paths.filter(|path| path.ends_with(".so")).collect();
    compare(folder.path(), &[shared, vec![format!("-Wl,-rpath,{}", libraries.trim())]].concat())
}

/// Runs the `before.ll` of a folder, and what the pipeline makes of it.
fn compare(folder: &Path, link: &[String]) -> Result<(), Failed> {
    let optimise = |threads| rulec(&["opt", "before.ll", "--passes", "default", "--verify-each", threads]);
    let after = optimise("-j1").current_dir(folder).succeed()?;
    same(&after, &optimise("-j3").current_dir(folder).succeed()?)?;
    fs::write(folder.join("after.ll"), after)?;
    tool(&["opt-22", "-passes=verify", "-disable-output", "after.ll"]).current_dir(folder).succeed()?;
    let run = |module| {
        tool(&["clang++-22", "-w", module, "-o", "program"]).args(link).current_dir(folder).succeed()?;
        tool(&["./program"]).current_dir(folder).succeed()
    };
    same(&run("before.ll")?, &run("after.ll")?)
}
