//! `rulec check` finds what a target cannot lower, and a compilation that meets such a gap explains it.

use crate::tools::{Run, SMALL_TOOLCHAINS, TOOLCHAINS, mentions, repository, rulec, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;

type Outcome = Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let whole = TOOLCHAINS.iter().map(|toolchain| vec!["--target", toolchain.name]);
    let variants = [["arm32", "+hwdiv,-neon"], ["riscv64", "+zba,+zbb,+unaligned"]];
    let variants = variants.map(|[target, features]| vec!["--target", target, "--features", features]);
    let none = |arguments: Vec<&'static str>| {
        let name = format!("gaps/none/{}", arguments[1..].join(" "));
        Trial::test(name, move || rulec(&["check"]).args(arguments).succeed().map(drop))
    };
    let own = [
        Trial::test("gaps/removed_rules_are_missed", removed_rules_are_missed),
        Trial::test("gaps/the_nearest_rules_are_shown", the_nearest_rules_are_shown),
        Trial::test("gaps/a_copy_may_clobber_nothing", a_copy_may_clobber_nothing),
    ];
    whole.chain(variants).map(none).chain(own).collect()
}

/// A copy of the small MIPS target, with parts of its rule files replaced.
fn damaged(folder: &Path, changes: &[(&str, &str, &str)]) -> Outcome {
    tool(&["cp", "-R"]).arg(SMALL_TOOLCHAINS[0].folder()).arg(folder.join("mine")).succeed()?;
    for (file, old, new) in changes {
        let path = folder.join("mine").join(file);
        let text = fs::read_to_string(&path)?;
        mentions(&text, old)?;
        fs::write(path, text.replace(old, new))?;
    }
    Ok(())
}

fn findings(target: &Path) -> Result<String, Failed> {
    let output = rulec(&["check", "--target"]).arg(target).output()?;
    let text = String::from_utf8(output.stderr)?;
    if output.status.code() == Some(1) { Ok(text) } else { Err(format!("{}:\n{text}", output.status).into()) }
}

fn removed_rules_are_missed() -> Outcome {
    let folder = tempfile::tempdir()?;
    let changes = [
        ("integer.rules", "rule large:", "// "),
        ("integer.rules", "rule mul:", "// "),
        ("integer.rules", "rule low_bit:", "// "),
        ("control.rules", "rule jump:", "// "),
    ];
    damaged(folder.path(), &changes)?;
    let (before, after) = (findings(&repository("tests/targets/mips32"))?, findings(&folder.path().join("mine"))?);
    mentions(&before, "no rule matches `cmpxchg.i32(")?;
    mentions(&before, "%r = atomicrmw xchg ptr %p, i32 %a monotonic")?;
    for gap in
        ["matches `65520`", "matches `mul.i32(", "`branch(trunc.i1(", "lowers `jump`", "`load` of i32 at offset 32784"]
    {
        mentions(&after, gap)?;
        if before.contains(gap) {
            return Err(format!("the whole target lacks {gap}").into());
        }
    }
    Ok(())
}

fn the_nearest_rules_are_shown() -> Outcome {
    let folder = tempfile::tempdir()?;
    damaged(folder.path(), &[("integer.rules", "rule mul: mul.i32(a, b)", "rule mul: mul.i32(a, b @ shl(_, _))")])?;
    let rules = "rule small_factor: mul.i32(a, #c) => ADDU(a, a) if c == 2";
    fs::write(folder.path().join("more.rules"), rules)?;
    fs::write(folder.path().join("in.ll"), "define i32 @f(i32 %a) {\n  %r = mul i32 %a, 1001\n  ret i32 %r\n}\n")?;
    let message =
        rulec(&["compile", "in.ll", "--target", "mine", "--rules", "more.rules"]).current_dir(&folder).refuse()?;
    mentions(&message, "in `@f`: no rule matches `mul.i32(_: i32, 1001)`")?;
    mentions(&message, "%r = mul i32 %a, 1001")?;
    mentions(&message, "`more.rules::small_factor` matches, but this refuses it")?;
    mentions(&message, "`mips32::mul` finds `1001` here")
}

/// Copies come between any two instructions, after registers are allocated.
fn a_copy_may_clobber_nothing() -> Outcome {
    ["Hi", "s0"].into_iter().try_for_each(|clobbered| {
        let folder = tempfile::tempdir()?;
        let rough = format!(
            "inst ROUGH(a: Gpr) -> d: Gpr \"move {{d}}, {{a}}\" means a clobbers {clobbered}\nrule copy: copy.i32(x) => ROUGH(x)"
        );
        damaged(folder.path(), &[("integer.rules", "rule copy:          copy.i32(x) => MOVE(x)", &rough)])?;
        mentions(&findings(&folder.path().join("mine"))?, "the rules that lower `copy` in bank 0 need")
    })
}
