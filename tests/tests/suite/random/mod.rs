//! Random programs. Modules of well-defined IR must print under QEMU what LLVM's build of them prints, and one that
//! does not is shrunk. Csmith's programs must print what gcc's build prints, and those of llvm-stress must compile.

mod builds;
mod calls;
mod control;
mod expressions;
mod function;
mod memory;
mod types;

use crate::programs::{MODES, compare};
use crate::tools::{Run, TOOLCHAINS, rulec, same, seeds, tool};
use builds::{Build, REFERENCES, Workshop};
use function::Step;
use libtest_mimic::{Failed, Trial};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::fs;

/// In one module.
const FUNCTIONS: usize = 24;

pub fn trials() -> Vec<Trial> {
    let kinds: [(_, _, fn(u64) -> _); 3] =
        [("defined", 0..2, defined), ("stress", 0..6, stress), ("csmith", 1..4, csmith)];
    let of_kind = |(name, usual, test): (&'static str, _, fn(u64) -> _)| {
        seeds(usual).map(move |seed| Trial::test(format!("random/{name}/{seed}"), move || test(seed)))
    };
    kinds.into_iter().flat_map(of_kind).collect()
}

fn defined(seed: u64) -> Result<(), Failed> {
    // Shrinking takes up to four steps for each case.
    let config = Config { cases: 30, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
    let (mut runner, workshop) = (TestRunner::new(config), Workshop::new()?);
    let trees = (0..FUNCTIONS).map(|_| function::functions().new_tree(&mut runner));
    let mut trees = trees.collect::<Result<Vec<_>, _>>()?;
    let reference = |module: &str| REFERENCES.iter().find_map(|&reference| workshop.run(reference, module).ok());
    let mut module = function::module(&trees.iter().map(ValueTree::current).collect::<Vec<_>>());
    let mut expected = reference(&module);
    if expected.is_none() {
        // llc crashes on a few functions for every machine, and nothing else can judge those.
        trees.retain(|tree| reference(&function::module(&[tree.current()])).is_some());
        module = function::module(&trees.iter().map(ValueTree::current).collect::<Vec<_>>());
        expected = reference(&module).filter(|_| trees.len() > FUNCTIONS / 2);
    }
    let expected = expected.ok_or("llc cannot build the module for any machine")?;
    for build in builds::builds(seed) {
        let printed = workshop.run(build, &module);
        let lines: Vec<_> = printed.iter().flat_map(|printed| printed.lines()).collect();
        let suspects = (0..).zip(expected.lines()).filter(|(index, line)| lines.get(*index) != Some(line));
        let mut suspects = suspects.map(|(index, _)| index);
        if let Some(culprit) = suspects.find(|&index| check(&workshop, build, trees[index].current()).is_err()) {
            let tree = trees.into_iter().nth(culprit).ok_or("no such function")?;
            return Err(shrink(workshop, build, tree, runner));
        }
        printed?;
    }
    Ok(())
}

/// Tests one function by itself. It passes if it prints what any of the references does.
fn check(workshop: &Workshop, build: Build, function: Step) -> Result<(), Failed> {
    let module = function::module(&[function]);
    let printed = workshop.run(build, &module)?;
    let mut verdicts = REFERENCES.iter().map(|&reference| same(&workshop.run(reference, &module)?, &printed));
    let first = verdicts.next().ok_or("no reference")?;
    if first.is_err() && verdicts.any(|verdict| verdict.is_ok()) { Ok(()) } else { first }
}

fn shrink(workshop: Workshop, build: Build, tree: impl ValueTree<Value = Step>, mut runner: TestRunner) -> Failed {
    let fail = |failure: Failed| TestCaseError::fail(failure.message().unwrap_or_default().to_owned());
    let Err(TestError::Fail(reason, least)) = runner.run_one(tree, |step| check(&workshop, build, step).map_err(fail))
    else {
        return format!("{build:?} failed only once").into();
    };
    // This leaves the files of the least function that fails.
    let _ = workshop.run(build, &function::module(&[least]));
    format!("{build:?}\n{reason}\nthe module is {}", workshop.folder.keep().join("in.ll").display()).into()
}

fn stress(seed: u64) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let flags = [format!("-seed={seed}"), format!("-size={}", 40 << (seed % 6))];
    tool(&["llvm-stress-22", "-o", "in.ll"]).args(flags).current_dir(&folder).succeed()?;
    rulec(&["opt", "in.ll", "--passes", "default,saturate", "-o", "optimised.ll"]).current_dir(&folder).succeed()?;
    tool(&["llvm-as-22", "-disable-output", "optimised.ll"]).current_dir(&folder).succeed()?;
    for toolchain in TOOLCHAINS {
        rulec(&["compile", "in.ll", "--target", toolchain.name, "-o", "out.s"]).current_dir(&folder).succeed()?;
        tool(toolchain.gcc).args(["-c", "out.s"]).current_dir(&folder).succeed()?;
    }
    Ok(())
}

fn csmith(seed: u64) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let text = tool(&["csmith", "--seed", &seed.to_string(), "--max-funcs", "4"]).current_dir(&folder).succeed()?;
    let source = folder.path().join("random.c");
    fs::write(&source, text.replace("#include \"csmith.h\"", "#include <csmith/csmith.h>"))?;
    TOOLCHAINS.iter().try_for_each(|toolchain| compare(toolchain, MODES[seed as usize % MODES.len()], &source))
}
