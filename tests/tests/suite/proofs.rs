//! `rulec verify` on rules: all the built-in ones, the reports on those in `proofs/`, and the options.

use crate::tools::{Run, cases, golden, mentions, repository, rulec, same};
use libtest_mimic::{Failed, Trial};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

type Outcome = Result<(), Failed>;

const RIGHT: &str = "rule cancel: sub(add(x, y), y) => x\n";
const WRONG: &str = "rule cancel: sub(add(x, y), y) => y\n";

/// Each test runs in a folder of its own.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        [$(Trial::test(concat!("proofs/", stringify!($test)), || $test(tempfile::tempdir()?.path()))),*]
    };
}

pub fn trials() -> Vec<Trial> {
    let reports = cases("proofs", &["rules"]).into_iter().map(|(name, path)| Trial::test(name, move || report(&path)));
    let options = trials![
        built_in_rules_hold,
        the_cache_follows_edits,
        a_damaged_cache_proves_nothing,
        the_cache_drops_old_files,
        shards_share_the_rules,
        threads_change_nothing,
        a_file_is_verified_in_its_target,
        another_solver_takes_over,
        obligations_are_exported,
        bad_usage_is_named,
    ];
    reports.chain(options).collect()
}

fn verify(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = rulec(&["verify"]);
    command.args(arguments).current_dir(folder).env("XDG_CACHE_HOME", folder);
    command
}

/// The exit status, the errors, and then the verdicts.
fn transcript(command: &mut Command) -> Result<String, Failed> {
    let output = command.output()?;
    Ok(format!("{}\n{}", output.status, String::from_utf8([output.stderr, output.stdout].concat())?))
}

fn report(case: &Path) -> Outcome {
    let text = fs::read_to_string(case)?;
    let (_, arguments) = text.lines().next().and_then(|line| line.split_once(" rulec verify ")).ok_or("no command")?;
    let arguments: Vec<_> = arguments.split_whitespace().chain(["--no-cache"]).collect();
    let cache = tempfile::tempdir()?;
    let mut command = verify(cache.path(), &arguments);
    golden(&case.with_extension("out"), &transcript(command.current_dir(repository("tests/proofs")))?)
}

/// Each is also tested at the extreme widths and lengths. This takes minutes, so it runs without the usual limit on time.
fn built_in_rules_hold(_: &Path) -> Outcome {
    let output =
        Command::new(env!("CARGO_BIN_EXE_rulec-tests")).args(["verify", "--no-cache", "--format=json"]).output()?;
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let rules = report["rules"].as_array().ok_or("no rules")?;
    let count = |verdict: &str| rules.iter().filter(|rule| rule["verdict"] == verdict).count();
    let (proved, tested, trusted) = (count("proved"), count("tested only"), count("trusted"));
    let is_settled = output.status.success() && proved + tested + trusted == rules.len();
    if is_settled && proved > 0 && 100 * proved >= 97 * (proved + tested) && 100 * trusted <= 5 * rules.len() {
        return Ok(());
    }
    let others = rules.iter().filter(|rule| rule["verdict"] != "proved" && rule["verdict"] != "trusted");
    let lines =
        others.map(|rule| format!("{} {} {}\n", rule["name"], rule["reason"], rule["counterexample"]["inputs"]));
    Err(format!("{}{}", lines.collect::<String>(), report["summary"]).into())
}

fn cached_lines(folder: &Path) -> Result<(std::path::PathBuf, Vec<String>), Failed> {
    let path = fs::read_dir(folder.join("rulec"))?.flatten().map(|entry| entry.path()).find(|path| path.is_file());
    let path = path.ok_or("no cache")?;
    let lines = fs::read_to_string(&path)?.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
    Ok((path, lines))
}

fn the_cache_follows_edits(folder: &Path) -> Outcome {
    let run = |amount: &str, extra: &str| {
        let rules = format!(
            "{extra}fn step() = {amount}\nop next(a: i8) -> i8 means a + step()\nrule step: add(x, 1) => next(x)\n"
        );
        fs::write(folder.join("own.rules"), rules)?;
        Ok::<_, Failed>((transcript(&mut verify(folder, &["own.rules"]))?, cached_lines(folder)?.1.len()))
    };
    let (first, entries) = run("1", "")?;
    mentions(&first, "status: 0")?;
    let (_, after_moving) = run("1", "// Moved.\nfn unused() = 0\n")?;
    let (_, after_adding) = run("1", RIGHT)?;
    same(&format!("{:?}", [1, 1, 2]), &format!("{:?}", [entries, after_moving, after_adding]))?;
    mentions(&run("2", "")?.0, "rule `step` is wrong for i8")
}

fn a_damaged_cache_proves_nothing(folder: &Path) -> Outcome {
    fs::write(folder.join("own.rules"), "rule never: add(x, #c) => x if c <u 0\n")?;
    let expected = transcript(&mut verify(folder, &["own.rules"]))?;
    mentions(&expected, "never applies")?;
    let (path, lines) = cached_lines(folder)?;
    let line = lines.first().filter(|line| line.contains("Inapplicable")).ok_or("nothing was cached")?;
    for damaged in [
        line.replace("Inapplicable", "Proved").into_bytes(),
        line.as_bytes()[..line.len() / 2].to_vec(),
        vec![0xff; 99],
    ] {
        fs::write(&path, damaged)?;
        same(&expected, &transcript(&mut verify(folder, &["own.rules"]))?)?;
    }
    Ok(())
}

fn the_cache_drops_old_files(folder: &Path) -> Outcome {
    fs::write(folder.join("own.rules"), RIGHT)?;
    fs::create_dir(folder.join("kept"))?;
    let old = (0..20).map(|age| (format!("proofs-{age}"), age)).chain([("notes".to_owned(), 99)]);
    for (name, age) in old {
        let written = SystemTime::now() - Duration::from_secs(60 * (age + 1));
        fs::File::create(folder.join("kept").join(name))?.set_modified(written)?;
    }
    verify(folder, &["own.rules", "--cache", "kept"]).succeed()?;
    let left = ["notes", "proofs-0", "proofs-14", "proofs-15"].map(|name| folder.join("kept").join(name).exists());
    same("[true, true, true, false]", &format!("{left:?}"))
}

fn shards_share_the_rules(folder: &Path) -> Outcome {
    fs::write(
        folder.join("own.rules"),
        "for n in [0, 1, 2, 3, 4, 5, 6, 7, 8] { rule same: sub.i8(add(x, n), n) => x }",
    )?;
    let names = |arguments: &[&str]| -> Result<Vec<String>, Failed> {
        let output = verify(folder, &["own.rules"]).args(arguments).succeed()?;
        Ok(output.lines().filter(|line| line.starts_with("proved")).map(str::to_owned).collect())
    };
    let shares = [names(&["--shard", "1/2"])?, names(&["--shard", "2/2"])?];
    let mut together = shares.concat();
    together.sort();
    same("9 true", &format!("{} {}", together.len(), shares.iter().all(|share| !share.is_empty())))?;
    same(&names(&[])?.join("\n"), &together.join("\n"))
}

fn threads_change_nothing(folder: &Path) -> Outcome {
    let file = repository("tests/tests/rules/upstream.rules");
    let run = |threads| transcript(verify(folder, &["--no-cache", "-j", threads]).arg(&file));
    same(&run("1")?, &run("4")?)
}

fn a_file_is_verified_in_its_target(folder: &Path) -> Outcome {
    fs::create_dir(folder.join("own"))?;
    fs::write(folder.join("own/target.toml"), "format = 1\nname = \"own\"\nextends = \"arm32\"\n")?;
    fs::write(
        folder.join("own/instructions.rules"),
        format!("inst TWICE(a: Gpr) -> d: Gpr \"add {{d}}, {{a}}, {{a}}\" means a + a\n{WRONG}"),
    )?;
    fs::write(folder.join("own/lower.rules"), "\u{feff}rule twice: shl.i32(x, 1) => TWICE(x)\r\n")?;
    mentions(&verify(folder, &["own/lower.rules"]).succeed()?, "proved       own::twice, for i32")?;
    mentions(&transcript(&mut verify(folder, &["own"]))?, "rule `own::cancel` is wrong")
}

fn another_solver_takes_over(folder: &Path) -> Outcome {
    fs::write(folder.join("own.rules"), "rule carries: add.i16(x, y) => add(xor(x, y), shl(and(x, y), 1))\n")?;
    mentions(&transcript(&mut verify(folder, &["own.rules", "--conflicts=0"]))?, "status: 3\nundecided    ")?;
    for solver in ["cvc5", "z3"] {
        mentions(&verify(folder, &["own.rules", "--conflicts=0", "--solver", solver]).succeed()?, "proved       ")?;
    }
    let mut without = Command::new(env!("CARGO_BIN_EXE_rulec-tests"));
    without
        .args(["verify", "own.rules", "--no-cache", "--conflicts=0", "--solver=z3"])
        .current_dir(folder)
        .env("PATH", folder);
    mentions(&without.refuse()?, "apt-get install z3")
}

fn obligations_are_exported(folder: &Path) -> Outcome {
    for (name, rule, answer) in [("right", RIGHT, "unsat"), ("wrong", WRONG, "sat")] {
        fs::write(folder.join("own.rules"), rule.replace("sub(", "sub.i8("))?;
        transcript(&mut verify(folder, &["own.rules", "--emit-smt", name]))?;
        let script = fs::read_dir(folder.join(name))?.next().ok_or("no script")??.path();
        same(answer, crate::tools::tool(&["cvc5"]).arg(script).succeed()?.trim())?;
    }
    Ok(())
}

fn bad_usage_is_named(folder: &Path) -> Outcome {
    fs::write(folder.join("own.rules"), RIGHT)?;
    fs::write(folder.join("broken.rules"), "rule broken: mull(x, 1) => x")?;
    fs::create_dir(folder.join("empty"))?;
    let cases: [(&[&str], &str); 6] = [
        (&["missing.rules"], "cannot read `missing.rules`"),
        (&["broken.rules"], "`mull`"),
        (&["empty"], "`empty` holds no .rules or target.toml file"),
        (&["own.rules", "--shard=3/2"], "expected K/N"),
        (&["own.rules", "--only=cancle"], "there is no rule `cancle`"),
        (&["own.rules", "--cache=own.rules"], "cannot use the cache `own.rules`"),
    ];
    cases.into_iter().try_for_each(|(arguments, message)| mentions(&verify(folder, arguments).refuse()?, message))
}
