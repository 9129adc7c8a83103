//! `rulec verify PAIR.ll` on the files in `pairs/`. The comment before each source starts with its verdict.

mod concrete;
mod program;

use crate::tools::{Run, cases, golden, mentions, repository, rulec, same};
use libtest_mimic::{Failed, Trial};
use serde_json::Value;
use std::fs;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let files = cases("pairs", &["ll"]).into_iter().map(|(name, path)| Trial::test(name, move || verdicts(&path)));
    let others = [
        Trial::test("pairs/report", report),
        Trial::test("pairs/mismatches", mismatches),
        Trial::test("pairs/vacuous", vacuous),
        Trial::test("pairs/undef-input", undef_input),
        Trial::test("pairs/causes", causes),
        Trial::test("pairs/optnone", optnone),
        Trial::test("pairs/unroll", unroll),
        Trial::test("pairs/two-files", two_files),
        Trial::test("pairs/concrete", concrete::verdicts_hold),
    ];
    files.chain(others).collect()
}

fn verdicts(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let lines: Vec<_> = text.lines().collect();
    let expected = lines.windows(2).filter_map(|lines| {
        let name = lines[1].strip_prefix("define ")?.split_once("@src")?.1.split_once('(')?.0;
        Some(format!("@src{name} {}\n", lines[0].strip_prefix("; ")?.split_once(':')?.0))
    });
    let expected: String = expected.collect();
    let output = rulec(&["verify", "--format", "json"]).arg(path).output()?;
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let pairs = report["pairs"].as_array().ok_or("no pairs")?.iter();
    let actual = pairs.map(|pair| format!("{} {}\n", pair["source"], pair["verdict"]).replace('"', ""));
    same(&expected, &actual.collect::<String>())?;
    let worst = [(" refuted\n", 1), (" undecided\n", 3)].into_iter().find(|(verdict, _)| expected.contains(verdict));
    assert_eq!(output.status.code(), Some(worst.map_or(0, |(_, status)| status)));
    Ok(())
}

fn report() -> Result<(), Failed> {
    let output = rulec(&["verify", "report.ll"]).current_dir(repository("tests/pairs")).output()?;
    golden(&repository("tests/pairs/report.stdout"), &String::from_utf8(output.stdout)?)
}

/// The exit status, the report and the warnings for a module.
fn verify(text: &str, options: &[&str]) -> Result<(Option<i32>, String, String), Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("pair.ll"), text)?;
    let output = rulec(&["verify", "pair.ll"]).args(options).current_dir(&folder).output()?;
    Ok((output.status.code(), String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?))
}

fn vacuous() -> Result<(), Failed> {
    let pair = |divisor| {
        let body = format!("(i8 %x) {{ %r = udiv i8 1, {divisor}\n ret i8 %r }}");
        format!("define i8 @src{body}\ndefine i8 @tgt{body}")
    };
    for divisor in ["0", "undef"] {
        let (status, _, warnings) = verify(&pair(divisor), &[])?;
        assert_eq!(status, Some(0));
        mentions(&warnings, "warning: pair.ll: @src always has undefined behaviour")?;
    }
    mentions(&verify(&pair("0"), &["--format", "json"])?.1, "\"warning\": \"@src always")?;
    same("", &verify(&pair("%x"), &[])?.2)
}

fn undef_input() -> Result<(), Failed> {
    let pair = "define i1 @src(i1 %x) { %r = and i1 %x, false\n ret i1 %r }
                define i1 @tgt(i1 %x) { %r = xor i1 %x, %x\n ret i1 %r }";
    let (status, report, _) = verify(pair, &[])?;
    assert_eq!(status, Some(1));
    mentions(&report, "with %x = undef (")?;
    assert_eq!(verify(pair, &["--disable-undef-input"])?.0, Some(0));
    let loaded = pair.replace("(i1 %x) {", "(ptr %p) { %v = load i8, ptr %p  %x = trunc i8 %v to i1 ");
    let (status, report, _) = verify(&loaded, &[])?;
    assert_eq!(status, Some(3));
    mentions(&report, "they may differ if memory or a callee's result holds `undef`")?;
    assert_eq!(verify(&loaded, &["--disable-undef-input"])?.0, Some(0));
    mentions(&rulec(&["verify", "--disable-undef-input"]).refuse()?, "only for pairs")
}

fn causes() -> Result<(), Failed> {
    let cases = [
        ("load i8, ptr %p, align 4", "the address is less aligned than the access says"),
        ("load i16, ptr %p, align 1", "the access is not within its object"),
        ("call i8 @f(ptr noundef align 2 %p)", "`align` does not hold"),
        ("call i8 @f(ptr %p) nounwind", "the callee unwinds, against `nounwind`"),
    ];
    for (instruction, cause) in cases {
        let function = |name, first| {
            format!("define void @{name}(ptr %p) {{ load i8, ptr %p\n {first}\n call i8 @f(ptr %p)\n ret void }}\n")
        };
        let own = if instruction.starts_with("call") { "call i8 @f(ptr %p)" } else { "" };
        let pair = format!("declare i8 @f(ptr)\n{}{}", function("src", own), function("tgt", instruction));
        mentions(&verify(&pair, &[])?.1, &format!("undefined behaviour: {cause}"))?;
    }
    Ok(())
}

fn optnone() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("in.ll"), "define void @f() noinline optnone { ret void }")?;
    let output = rulec(&["opt", "in.ll", "--validate", "--passes", "sroa"]).current_dir(&folder).output()?;
    mentions(&String::from_utf8(output.stderr)?, "passes skip the 1 with `optnone`")
}

fn unroll() -> Result<(), Failed> {
    let pair = "define i8 @src() { start: br label %loop
                  loop: %i = phi i8 [0, %start], [%j, %loop]  %j = add i8 %i, 1  %c = icmp ult i8 %j, 41
                  br i1 %c, label %loop, label %end  end: ret i8 %j }
                define i8 @tgt() { ret i8 41 }";
    let (status, report, _) = verify(pair, &["--unroll", "39"])?;
    assert_eq!(status, Some(3));
    mentions(&report, "they agree while none repeats more than 39 times (line 3)")?;
    assert_eq!(verify(pair, &["--unroll", "40"])?.0, Some(0));
    mentions(&rulec(&["verify", "--unroll", "2"]).refuse()?, "only for pairs")
}

fn two_files() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let compare = |source: &str, target: &str| {
        fs::write(folder.path().join("a.ll"), source)?;
        fs::write(folder.path().join("b.ll"), target)?;
        let output = rulec(&["verify", "a.ll", "b.ll"]).current_dir(&folder).output()?;
        Ok::<_, Failed>((output.status.code(), String::from_utf8([output.stdout, output.stderr].concat())?))
    };
    let set = |global| format!("define void @set() {{ store i8 1, ptr @{global}  ret void }}\n");
    let source = format!("@g = global i8 0\n@h = global i8 0\n{}", set("g"));
    let target =
        |global| format!("@h = global i8 0\n@g = global i8 0\n{}define void @new() {{ ret void }}", set(global));
    let (status, report) = compare(&source, &target("g"))?;
    assert_eq!(status, Some(0));
    mentions(&report, "b.ll: proved: @set of b.ll refines @set of a.ll")?;
    mentions(&report, "warning: only `b.ll` defines `@new`")?;
    assert_eq!(compare(&source, &target("h"))?.0, Some(1));
    let (status, report) = compare(&source, &target("g").replace("@g = global", "@g = constant"))?;
    assert_eq!(status, Some(3));
    mentions(&report, "the two modules differ in `@g` (line 3 of b.ll)")?;
    let indirect = |byte| {
        format!("@inner = constant i8 {byte}\n@outer = constant ptr @inner\ndefine ptr @get() {{ ret ptr @outer }}")
    };
    assert_eq!(compare(&indirect(1), &indirect(1))?.0, Some(0));
    mentions(&compare(&indirect(1), &indirect(2))?.1, "the two modules differ in `@inner`")?;
    for changed in ["@g = global i8 1", "@g = thread_local global i8 0"] {
        let (status, report) = compare(&source, &source.replace("@g = global i8 0", changed))?;
        assert_eq!(status, Some(3));
        mentions(&report, "the two modules differ in `@g`")?;
    }
    let (status, report) = compare(&source, &source.replace("@h = global i8 0", "@h = global i8 1"))?;
    assert_eq!(status, Some(0));
    mentions(&report, "warning: `a.ll` and `b.ll` differ in the initializer or `thread_local` of `@h`")?;
    assert_eq!(compare(&source, &source.replace("= global", "= local_unnamed_addr global"))?.0, Some(0));
    let retyped = |ty| format!("define void @first({ty} %x) {{ ret void }}\n{source}");
    let (status, report) = compare(&retyped("i8"), &retyped("i16"))?;
    assert_eq!(status, Some(3));
    mentions(&report, "because they have different types (line 1 of b.ll)")?;
    mentions(&report, "proved: @set of b.ll")?;
    mentions(&compare(&source, "")?.1, "define no function of the same name")?;
    let pair = "define i8 @src() { ret i8 0 }\ndefine i8 @tgt() { ret i8 1 }";
    mentions(&compare(pair, pair)?.1, "a.ll: refuted: @tgt gives another value")
}

fn mismatches() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let refusal = |text: &str| {
        fs::write(folder.path().join("pair.ll"), text)?;
        rulec(&["verify", "pair.ll"]).current_dir(&folder).refuse()
    };
    let source = "define i8 @src() { ret i8 0 }\n";
    mentions(&refusal("")?, "defines no `@src` and `@tgt`")?;
    mentions(&refusal(source)?, "needs a definition of `@tgt`")?;
    mentions(&refusal(&format!("{source}define i9 @tgt() {{ ret i9 0 }}"))?, "have different types")
}
