//! Each program in `openmp/` must print the same with libomp after `openmp-opt`, and its module must pass FileCheck.

use crate::tools::{Run, cases, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    cases("openmp", &["c"]).into_iter().map(|(name, path)| Trial::test(name, move || compare(&path))).collect()
}

fn compare(source: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let [before, after, program] = ["before.ll", "after.ll", "program"].map(|name| folder.path().join(name));
    let clang = || tool(&["clang-22", "-fopenmp", "-g"]);
    clang()
        .args(["-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm"])
        .arg(source)
        .arg("-o")
        .arg(&before)
        .succeed()?;
    rulec(&["opt", "--verify-each", "--passes", "openmp-opt"]).arg(&before).arg("-o").arg(&after).succeed()?;
    tool(&["FileCheck-22"]).arg(source).arg("--input-file").arg(&after).succeed()?;
    let run = |module: &Path| {
        clang().arg(module).arg("-o").arg(&program).succeed()?;
        tool(&["env", "KMP_WARNINGS=off"]).arg(&program).succeed()
    };
    same(&run(&before)?, &run(&after)?)
}
