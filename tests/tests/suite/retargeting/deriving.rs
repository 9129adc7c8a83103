//! `rulec target derive`: for new instructions, for a target that has lost most of its rules, and on bad input.

use super::{Outcome, routines};
use crate::tools::{Run, TOOLCHAINS, golden, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let trial = |name: &str, test: fn(&Path) -> Outcome| {
        Trial::test(format!("deriving/{name}"), move || test(tempfile::tempdir()?.path()))
    };
    vec![
        trial("new_instructions_get_rules", new_instructions_get_rules),
        trial("a_stripped_target_is_made_whole", a_stripped_target_is_made_whole),
        trial("only_its_own_output_is_replaced", only_its_own_output_is_replaced),
    ]
}

fn copy(from: &str, folder: &Path) -> Outcome {
    tool(&["cp", "-R"]).arg(repository(from)).arg(folder.join("mine")).succeed().map(drop)
}

/// The exit status, the report, and the rules.
fn derive(folder: &Path, options: &[&str]) -> Result<(Option<i32>, String, String), Failed> {
    let mut command = rulec(&["target", "derive", "mine", "-o", "mine/derived.rules"]);
    let output = command.args(options).current_dir(folder).output()?;
    Ok((
        output.status.code(),
        String::from_utf8(output.stderr)?,
        fs::read_to_string(folder.join("mine/derived.rules"))?,
    ))
}

fn new_instructions_get_rules(folder: &Path) -> Outcome {
    copy("tests/targets/underived", folder)?;
    let (status, report, rules) = derive(folder, &["-j1"])?;
    assert_eq!(status, Some(0), "{report}");
    mentions(&report, "no use was found for SLOW_ADD\n")?;
    golden(&repository("tests/synthesis/underived.out"), &rules)?;
    rulec(&["fmt", "--check", "mine/derived.rules"]).current_dir(folder).succeed()?;
    rulec(&["verify", "--no-cache", "mine/derived.rules"]).current_dir(folder).succeed()?;
    // The earlier output is no input, and threads change nothing.
    same(&rules, &derive(folder, &["-j3"])?.2)
}

/// No meaning says how a symbol is reached, so that gap is reported and not filled.
fn a_stripped_target_is_made_whole(folder: &Path) -> Outcome {
    copy("targets/riscv64", folder)?;
    for name in ["arithmetic", "compare", "float", "memory", "select"] {
        fs::remove_file(folder.join(format!("mine/lower/{name}.rules")))?;
    }
    let without = |file: &str, start: &str| -> Result<String, Failed> {
        let (path, whole) = (folder.join(file), fs::read_to_string(folder.join(file))?);
        fs::write(path, whole.lines().filter(|line| !line.starts_with(start)).collect::<Vec<_>>().join("\n"))?;
        Ok(whole)
    };
    without("mine/lower/words.rules", "rule addiw_twice")?;
    let control = without("mine/lower/control.rules", "  rule symbol_relative")?;
    let (status, report, _) = derive(folder, &["--budget", "1"])?;
    assert_eq!(status, Some(1), "{report}");
    mentions(&report, "no rule matches `symbol_relative.i64(")?;
    mentions(&report, "has 1 gap\n")?;

    fs::write(folder.join("mine/lower/control.rules"), control)?;
    rulec(&["check", "--target", "mine"]).current_dir(folder).succeed()?;
    let target = folder.join("mine");
    [routines::INTEGERS, routines::FLOATS]
        .iter()
        .try_for_each(|program| routines::compare(&TOOLCHAINS[1], &target, program).map(drop))
}

fn only_its_own_output_is_replaced(folder: &Path) -> Outcome {
    copy("tests/targets/underived", folder)?;
    let refusal = |output: &str| rulec(&["target", "derive", "mine", "-o", output]).current_dir(folder).refuse();
    let instructions = fs::read_to_string(folder.join("mine/instructions.rules"))?;
    mentions(&refusal("mine/instructions.rules")?, "would overwrite the input")?;
    same(&instructions, &fs::read_to_string(folder.join("mine/instructions.rules"))?)?;

    fs::write(folder.join("earlier.rules"), "// Kept.\n")?;
    fs::write(folder.join("mine/instructions.rules"), instructions.replace("rotr(a, n)", "rotated(a, n)"))?;
    mentions(&refusal("earlier.rules")?, "mine/instructions.rules:")?;
    same("// Kept.\n", &fs::read_to_string(folder.join("earlier.rules"))?)
}
