//! Variants of targets: features, assumptions, `extends`, emulation, and the `target` command with its tutorial.

use crate::tools::{Run, TOOLCHAINS, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;
use std::process::Command;

type Outcome = Result<(), Failed>;

macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(Trial::test(concat!("experiments/", stringify!($test)), || $test(tempfile::tempdir()?.path()))),*]
    };
}

pub fn trials() -> Vec<Trial> {
    trials![
        features_follow_the_module_unless_asked,
        a_rule_waits_for_its_assumption,
        a_target_changes_its_base,
        mistakes_are_found_in_their_own_file,
        a_new_target_works_as_it_is,
        made_up_instructions_run,
        a_wrong_rule_makes_the_programs_differ,
        the_tutorial_runs,
    ]
}

const MODULE: &str = r#"target triple = "armv7a-linux-gnueabihf"
define i32 @f(i32 %a, i32 %b, i32 %c) #0 {
  %p = mul i32 %a, %b
  %s = add i32 %p, %c
  %q = udiv i32 %s, %b
  %r = add i32 %q, %a
  ret i32 %r
}
attributes #0 = { "target-features"="FEATURES" }
"#;

fn compile(folder: &Path, features: &str, arguments: &[&str]) -> Result<Command, Failed> {
    fs::write(folder.join("in.ll"), MODULE.replace("FEATURES", features))?;
    Ok(within(folder, &[&["compile", "in.ll"], arguments].concat()))
}

fn within(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = rulec(arguments);
    command.current_dir(folder);
    command
}

fn lacks(text: &str, part: &str) -> Outcome {
    if text.contains(part) { Err(format!("expected no `{part}` in:\n{text}").into()) } else { Ok(()) }
}

fn describe(folder: &Path, name: &str, base: &str, rest: &str) -> Outcome {
    fs::create_dir_all(folder.join(name))?;
    let text = format!("\u{feff}format = 1\r\nname = '{name}'\r\nextends = '{base}'\r\n{rest}");
    Ok(fs::write(folder.join(name).join("target.toml"), text)?)
}

fn features_follow_the_module_unless_asked(folder: &Path) -> Outcome {
    lacks(&compile(folder, "", &[])?.succeed()?, "\tudiv")?;
    mentions(&compile(folder, "+hwdiv-arm", &[])?.succeed()?, "\tudiv")?;
    lacks(&compile(folder, "+hwdiv-arm", &["--features", "-hwdiv"])?.succeed()?, "\tudiv")?;
    mentions(&compile(folder, "-hwdiv-arm", &["--features", "-neon,+hwdiv"])?.succeed()?, "\tudiv")?;
    mentions(&compile(folder, "", &["--features", "+hwdvi"])?.refuse()?, "`arm32` has no feature `hwdvi`")
}

fn a_rule_waits_for_its_assumption(folder: &Path) -> Outcome {
    let rules = "assumption tiny(x: i32) \"No word exceeds 1\" means x <=u 1
        rule by_one: udiv.i32(a, b) => MOV(a) requires tiny";
    fs::write(folder.join("tiny.rules"), rules)?;
    mentions(&compile(folder, "", &["--rules", "tiny.rules"])?.succeed()?, "__aeabi_uidiv")?;
    lacks(&compile(folder, "", &["--rules", "tiny.rules", "--assume", "tiny"])?.succeed()?, "__aeabi_uidiv")?;
    mentions(&compile(folder, "", &["--assume", "tiny"])?.refuse()?, "there is no assumption `tiny`")
}

fn a_target_changes_its_base(folder: &Path) -> Outcome {
    let with = |target: &str| compile(folder, "-hwdiv-arm", &["--target", target])?.succeed();
    describe(folder, "same", "arm32", "")?;
    same(&with("arm32")?, &with("same")?)?;
    mentions(&with("same")?, "\tmla ")?;
    for change in ["remove = ['MLA']", "remove = ['mul_add']", "cost.MLA = 9"] {
        describe(folder, "slow", "../same", change)?;
        lacks(&with("slow")?, "\tmla ")?;
    }
    describe(folder, "dividing", "arm32", "fixed-features = ['+hwdiv']\n[assembly]\nfunction-alignment = 64")?;
    mentions(&with("dividing")?, "\tudiv")?;
    mentions(&with("dividing")?, ".balign 64")?;
    let few = "remove = ['r4', 'r5', 'r6', 'r7', 'r8', 'r9', 'r10']\nadd-registers.i32 = ['r16', 'r17']";
    describe(folder, "other", "arm32", few)?;
    mentions(&within(folder, &["target", "show", "other"]).succeed()?, " r0 r1 r2 r3 r11 ip lr r16 r17 ")
}

fn mistakes_are_found_in_their_own_file(folder: &Path) -> Outcome {
    describe(folder, "outer", "../inner", "")?;
    for (base, rest, message, line) in [
        ("../outer", "", "a target cannot extend itself", 3),
        (".", "", "a target cannot extend itself", 3),
        ("arm33", "", "there is no target `arm33`", 3),
        ("arm32", "remove = ['MLAA']", "there is no register, instruction or rule `MLAA`; did you mean `MLA`?", 4),
        ("arm32", "fixed-features = ['+hwdv']", "there is no such feature; did you mean `hwdiv`?", 4),
        ("arm32", "costs.MUL = 2", "unknown field `costs`; did you mean `cost`?", 4),
        ("arm32", "remove = ['r0']", "needs this register", 4),
        ("arm32", "cost.MUL = -1", "expected a number from 0 to 10000", 4),
        ("arm32", "add-registers.i8 = ['b0']", "no bank has this `type`", 4),
        ("arm32", "[frame]\nalignmnet = 8", "unknown field `alignmnet`; did you mean `alignment`?", 5),
    ] {
        describe(folder, "inner", base, rest)?;
        let error = compile(folder, "", &["--target", "outer"])?.refuse()?;
        mentions(&error, message)?;
        mentions(&error, &format!("inner/target.toml:{line}:"))?;
    }
    Ok(())
}

fn a_new_target_works_as_it_is(folder: &Path) -> Outcome {
    mentions(&within(folder, &["target", "list"]).succeed()?, "\narm32 ")?;
    let expected = compile(folder, "", &[])?.succeed()?;
    for (name, how) in [("an \"odd\" name", "--extends"), ("copy", "--copy")] {
        within(folder, &["target", "new", name, how, "arm32"]).succeed()?;
        same(&expected, &compile(folder, "", &["--target", name])?.succeed()?)?;
    }
    mentions(&within(folder, &["target", "new", "copy"]).refuse()?, "`copy` is not empty")
}

fn imaginary_program(folder: &Path) -> Outcome {
    let source = repository("tests/targets/imaginary/program.c");
    tool(TOOLCHAINS[0].clang)
        .args(["-O2", "-S", "-emit-llvm", "-o", "in.ll"])
        .arg(source)
        .current_dir(folder)
        .succeed()?;
    Ok(())
}

fn made_up_instructions_run(folder: &Path) -> Outcome {
    imaginary_program(folder)?;
    let mut command = within(folder, &["target", "compare", "--run", "--top", "99", "arm32"]);
    let report = command.arg(repository("tests/targets/imaginary")).arg("in.ll").succeed()?;
    mentions(&report, "The two programs print the same.")?;
    let times = |name: &str| {
        let mut rows = report.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        rows.find(|cells| cells.first() == Some(&name)).map_or(0, |cells| cells[2].parse().unwrap_or(0))
    };
    same("[5, 5, 5, 5, 5]", &format!("{:?}", ["DIVIDE", "COUNT", "FETCH", "RATIO", "SHRINK"].map(times)))?;
    match ["PLUS", "ORDER", "PICK", "PUT"].into_iter().find(|name| times(name) == 0) {
        Some(name) => Err(format!("`{name}` never ran:\n{report}").into()),
        None => Ok(()),
    }
}

fn a_wrong_rule_makes_the_programs_differ(folder: &Path) -> Outcome {
    imaginary_program(folder)?;
    describe(folder, "wrong", "arm32", "")?;
    fs::write(folder.join("wrong/count.rules"), "rule count: ctpop.i32(a) => CLZ(a)")?;
    let compare = || within(folder, &["target", "compare", "arm32", "wrong", "in.ll", "--run"]);
    mentions(&String::from_utf8(compare().output()?.stderr)?, "count` is wrong")?;
    let output = compare().arg("--no-verify").output()?;
    same("Some(1)", &format!("{:?}", output.status.code()))?;
    mentions(&String::from_utf8(output.stdout)?, "The two programs DIFFER")
}

/// Runs the `sh` blocks of the tutorial. Each `text` block must be part of what they print, apart from spaces.
fn the_tutorial_runs(folder: &Path) -> Outcome {
    let page = fs::read_to_string(repository("docs/retargeting.md"))?;
    let tutorial = page.split("\n## ").find(|section| section.starts_with("Tutorial")).ok_or("there is no tutorial")?;
    let blocks = |language: &'static str| tutorial.split("```").filter_map(move |block| block.strip_prefix(language));
    let script = format!("rulec() {{ \"$RULEC\" \"$@\"; }}\nexec 2>&1\n{}", blocks("sh\n").collect::<String>());
    std::os::unix::fs::symlink(repository("examples"), folder.join("examples"))?;
    let mut shell = tool(&["sh", "-ec", &script]);
    let printed = shell
        .env("RULEC", env!("CARGO_BIN_EXE_rulec-tests"))
        .env("XDG_CACHE_HOME", folder)
        .current_dir(folder)
        .succeed()?;
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    blocks("text\n").flat_map(str::lines).try_for_each(|line| mentions(&words(&printed), &words(line)))
}
