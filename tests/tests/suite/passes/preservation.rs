//! Every pass, and the rules of every target, must keep the debug information that they can keep.

use crate::tools::{Run, TOOLCHAINS, Toolchain, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const PROGRAMS: [&str; 5] = ["builtins.c", "calls.c", "odd-widths.c", "switch.c", "vectors.c"];
const LEVELS: [&str; 2] = ["-O0", "-O2"];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("preservation/exports", exports)];
    for program in PROGRAMS {
        for level in LEVELS {
            trials.push(Trial::test(format!("preservation/passes/{program}/{level}"), move || passes(program, level)));
        }
        for toolchain in TOOLCHAINS {
            let name = format!("preservation/lowering/{program}/{}", toolchain.name);
            trials.push(Trial::test(name, move || lowering(toolchain, program)));
        }
    }
    trials
}

fn emit(toolchain: &Toolchain, program: &str, level: &str, module: &Path) -> Result<String, Failed> {
    let mut clang = tool(toolchain.clang);
    clang.args(["-w", level, "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "-o"]).arg(module);
    clang.arg(repository("tests/programs").join(program)).succeed()
}

/// The names in `--list-passes`, which lists the pipelines too.
fn all_passes() -> Result<Vec<String>, Failed> {
    let list = rulec(&["opt", "--list-passes"]).succeed()?;
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split_whitespace().next());
    Ok(names.filter(|name| !name.contains("debugify")).map(str::to_owned).collect())
}

/// The `line` of each node in a module that is of some kind, by the node's number.
fn lines_of_nodes<'a>(module: &'a str, kind: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    module.lines().filter_map(move |line| {
        let (number, fields) = line.split_once(kind)?;
        Some((number.strip_suffix(" = !")?, fields.split_once("line: ")?.1.split([',', ')']).next()?))
    })
}

/// The lines of the instructions that have a certain text.
fn lines_with<'a>(module: &'a str, text: &str) -> BTreeSet<&'a str> {
    let locations = module.lines().filter(|line| line.contains(text));
    let locations: BTreeSet<_> = locations.filter_map(|line| line.split_once("!dbg ")?.1.split(',').next()).collect();
    lines_of_nodes(module, "DILocation(").filter(|(node, _)| locations.contains(node)).map(|(_, line)| line).collect()
}

/// No instruction is left without a location, and no record with a value of the wrong size. A variable may go only with
/// its block, and none does while the blocks stay.
fn passes(program: &str, level: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("case.ll");
    emit(&TOOLCHAINS[0], program, level, &module)?;
    let blocks = |module: &str| module.lines().filter(|line| line.trim_start().starts_with("br ")).count();
    let before = blocks(&fs::read_to_string(&module)?);
    for pass in all_passes()? {
        let output = rulec(&["opt", "--enable-debugify", "--verify-each", "--passes", &pass]).arg(&module).output()?;
        let (messages, result) = (String::from_utf8(output.stderr)?, String::from_utf8(output.stdout)?);
        let is_allowed = |line: &&str| {
            line.starts_with("WARNING: Missing line")
                || line.starts_with("NOTE:")
                || line.contains(" = alloca ")
                || line.starts_with("WARNING: Missing variable") && blocks(&result) < before
        };
        let others: String =
            messages.lines().filter(|line| !is_allowed(line)).flat_map(|line| [&pass, ": ", line, "\n"]).collect();
        same(&format!("{pass}: CheckModuleDebugify: PASS\n"), &others)?;
    }
    Ok(())
}

/// Each call of a function is in the line table.
fn lowering(toolchain: &Toolchain, program: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("case.ll");
    emit(toolchain, program, "-O2", &module)?;
    let described = rulec(&["opt", "--passes", "debugify"]).arg(&module).succeed()?;
    fs::write(&module, &described)?;
    let assembly = rulec(&["compile"]).arg(&module).succeed()?;
    let rows: BTreeSet<_> =
        assembly.lines().filter_map(|line| line.strip_prefix("\t.loc 1 ")?.split(' ').next()).collect();
    let calls = lines_with(&described, "@printf(");
    if calls.is_empty() {
        return Err("the program has no calls to look for".into());
    }
    same("", &calls.difference(&rows).flat_map(|line| [line, "\n"]).collect::<String>())
}

fn exports() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("export");
    let run = |case: &str, options: &[&str]| {
        let mut command = rulec(&["opt", "--debugify-quiet", "--passes", "dce"]);
        command.arg(repository("tests/passes").join(case)).args(options).arg(&file).succeed()
    };
    run("debugify-each.ll", &["--debugify-each", "--debugify-export"])?;
    mentions(&fs::read_to_string(&file)?, "location ratio\nDCEPass,0,1,0.000000e+00,2.500000e-01\n")?;
    fs::write(&file, "")?;
    for options in [
        &["--verify-debuginfo-preserve", "--verify-di-preserve-export"][..],
        &["--verify-each-debuginfo-preserve", "--debugify-func-limit=1", "--verify-di-preserve-export"],
        &["--verify-each-debuginfo-preserve", "--debugify-func-limit=0", "--verify-di-preserve-export"],
        &["--verify-each-debuginfo-preserve", "--debugify-level=locations", "--verify-di-preserve-export"],
    ] {
        run("debugify-original.ll", options)?;
    }
    let bugs = r#"[[{"action":"drop","fn-name":"f","metadata":"dbg-var-intrinsic","name":"x"}]]"#;
    let lines =
        ["no-name", "DCEPass"].map(|pass| format!("{{\"file\":\"m.c\", \"pass\":\"{pass}\", \"bugs\": {bugs}}}\n"));
    same(&lines.concat(), &fs::read_to_string(&file)?)
}
