//! `rulec synth`. Each line of `synthesis/rules.txt` has the arguments of a search, and what its rule must contain.

use crate::tools::{Run, mentions, repository, rulec};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let text = fs::read_to_string(repository("tests/synthesis/rules.txt")).expect("the searches are readable");
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned);
    let searches =
        lines.enumerate().map(|(index, line)| Trial::test(format!("synthesis/{index}"), move || search(&line)));
    searches
        .chain([
            Trial::test("synthesis/harvest", harvest),
            Trial::test("synthesis/general", general),
            Trial::test("synthesis/refusals", refusals),
        ])
        .collect()
}

/// What is printed must load and be proved as it is.
fn search(line: &str) -> Result<(), Failed> {
    let columns: Vec<_> = line.split(" | ").collect();
    let [options, subject, expected @ ..] = &columns[..] else { return Err("bad line".into()) };
    let options: Vec<_> = options.split(' ').collect();
    let rule = rulec(&["synth"]).args(&options).arg(subject).succeed()?;
    expected.iter().try_for_each(|part| mentions(&rule, part))?;
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("found.rules"), rule)?;
    rulec(&["verify", "--no-cache", "found.rules"]).args(&options[..2]).current_dir(&folder).succeed().map(drop)
}

/// A new instruction that no rule uses is found from a program, and the printed rule makes the program use it.
fn harvest() -> Result<(), Failed> {
    let (folder, data) = (tempfile::tempdir()?, repository("tests/synthesis"));
    let run = |command: &str, last: &[&Path]| {
        rulec(&[command, "--rules", "unused.rules"]).args(last).current_dir(&data).succeed()
    };
    let (program, found) = (Path::new("program.ll"), folder.path().join("found.rules"));
    let rules = run("synth", &["--from".as_ref(), program])?;
    mentions(&rules, "// Seen 2 times.")?;
    fs::write(&found, rules)?;
    assert!(!rulec(&["compile"]).arg(data.join(program)).succeed()?.contains("uxtb16"));
    mentions(&run("compile", &[program, "--rules".as_ref(), &found])?, "uxtb16")
}

/// What is learnt from one constant holds for others, both as a lowering and between IR terms.
fn general() -> Result<(), Failed> {
    let learn = |options: &[&str]| {
        rulec(&["synth", "--from", "roundabout.ll"]).args(options).current_dir(repository("tests/synthesis")).succeed()
    };
    let rewrites = learn(&["--ir"])?;
    mentions(&rewrites, "sub.i64(or(x, y), and(x, y)) => xor(x, y)")?;
    mentions(&rewrites, "shl.i64(lshr(x, #c), #k) => and(x, #(-1 << c)) if c == k")?;
    mentions(&learn(&[])?, "shl.i64(lshr(x, #c), #k) => ANDI(x, -1 << c) if c == k")
}

fn refusals() -> Result<(), Failed> {
    let refusal = |arguments: &[&str]| rulec(&["synth", "--target", "arm32"]).args(arguments).refuse();
    mentions(&refusal(&["add(a, b)"])?, "a type is left open")?;
    mentions(&refusal(&["adz.i32(a, b)"])?, "`adz`")?;
    mentions(&refusal(&["add.i64(a, b)"])?, "no register holds i64")?;
    mentions(&refusal(&["load.i32(p, 4)"])?, "is not a function of its operands")?;
    mentions(&refusal(&["add.i32(a, _)"])?, "give it a name")?;
    mentions(&refusal(&["shuffle.<2 x i32>(a: <2 x i32>, b, [0, 2])"])?, "`--shuffle`")?;
    mentions(&refusal(&["--shuffle", "0,9", "--type", "<2 x i32>"])?, "the last lane")
}
