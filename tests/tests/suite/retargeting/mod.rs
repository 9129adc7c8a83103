//! What any target can rely on: its folder may lie anywhere, and its branches need not reach far.

mod deriving;
mod experiments;
mod gaps;
mod linking;
mod routines;
mod signatures;

use crate::tools::{Run, SMALL_TOOLCHAINS, TOOLCHAINS, Toolchain, cases, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};

type Outcome = Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let mut trials: Vec<_> = [
        deriving::trials(),
        experiments::trials(),
        gaps::trials(),
        linking::trials(),
        routines::trials(),
        signatures::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    let mut add = |name: &str, toolchain: &'static Toolchain, test: fn(&Toolchain, &Path) -> Outcome| {
        let name = format!("retargeting/{name}/{}", toolchain.name);
        trials.push(Trial::test(name, move || test(toolchain, tempfile::tempdir()?.path())));
    };
    for toolchain in TOOLCHAINS {
        add("a_renamed_copy_gives_the_same_assembly", toolchain, renamed_copy);
        add("branches_reach_over_the_padding_of_loops", toolchain, padded_loops);
    }
    // These state how far their branches reach.
    for toolchain in [&TOOLCHAINS[1], &TOOLCHAINS[3]].into_iter().chain(SMALL_TOOLCHAINS) {
        add("short_branches_are_lengthened", toolchain, short_branches);
    }
    add("a_huge_function_runs", &TOOLCHAINS[1], huge_function);
    trials
}

/// Copies a target, and replaces the lines of its description that set some keys.
fn edited_copy(toolchain: &Toolchain, folder: &Path, lines: &[&str]) -> Result<PathBuf, Failed> {
    let copy = folder.join("mine");
    tool(&["cp", "-R"]).arg(toolchain.folder()).arg(&copy).succeed()?;
    let mut text = fs::read_to_string(copy.join("target.toml"))?;
    for line in lines {
        let key = line.split_inclusive('=').next().unwrap_or_default();
        if let Some(old) = text.lines().find(|old| old.starts_with(key)) {
            text = text.replacen(old, line, 1);
        }
    }
    fs::write(copy.join("target.toml"), text)?;
    Ok(copy)
}

fn renamed_copy(toolchain: &Toolchain, folder: &Path) -> Outcome {
    // Namespaces are named after targets, and this name sorts on the other side of `core`.
    let name = if toolchain.name < "core" { "name = 'zebra'" } else { "name = 'aardvark'" };
    let copy = edited_copy(toolchain, folder, &[name])?;
    let lowerings = cases(&format!("lowering/{}", toolchain.name), &["ll"]).into_iter().map(|(_, path)| path);
    for module in lowerings.chain([emit_ir(toolchain, folder, "arithmetic")?]) {
        let compile = |target: &Path| rulec(&["compile", "--target"]).arg(target).arg(&module).succeed();
        same(&compile(toolchain.name.as_ref())?, &compile(&copy)?)?;
    }
    Ok(())
}

fn emit_ir(toolchain: &Toolchain, folder: &Path, program: &str) -> Result<PathBuf, Failed> {
    let (source, module) = (repository(&format!("tests/programs/integer/{program}.c")), folder.join("in.ll"));
    tool(toolchain.clang)
        .args(["-O2", "-w", "-fno-pic", "-S", "-emit-llvm", "-o"])
        .arg(&module)
        .arg(source)
        .succeed()?;
    Ok(module)
}

/// The assembly, and what the program prints.
fn run(toolchain: &Toolchain, target: &Path, module: &Path) -> Result<(String, String), Failed> {
    let (assembly, program) = (module.with_extension("s"), module.with_extension("exe"));
    rulec(&["compile", "--target"]).arg(target).arg(module).arg("-o").arg(&assembly).succeed()?;
    tool(toolchain.gcc).arg("-static").arg(&assembly).arg("-o").arg(&program).succeed()?;
    Ok((fs::read_to_string(assembly)?, tool(toolchain.qemu).arg(program).succeed()?))
}

fn short_branches(toolchain: &Toolchain, folder: &Path) -> Outcome {
    let copy = edited_copy(toolchain, folder, &["branch-reach = 64", "jump-reach = 128"])?;
    let module = emit_ir(toolchain, folder, "arithmetic")?;
    let (near, far) = (run(toolchain, &toolchain.folder(), &module)?, run(toolchain, &copy, &module)?);
    if far.0.lines().count() <= near.0.lines().count() {
        return Err("no branch was lengthened".into());
    }
    same(&near.1, &far.1)
}

/// The loops are tiny, but with their padding they are longer than some branches reach.
fn padded_loops(toolchain: &Toolchain, folder: &Path) -> Outcome {
    let (copy, module) = (folder.join("mine"), folder.join("in.ll"));
    fs::create_dir(&copy)?;
    let base = format!("format = 1\nname = 'mine'\nextends = '{}'\n", toolchain.name);
    fs::write(copy.join("target.toml"), base + "[assembly]\nloop-alignment = 4096")?;
    let mut text = String::from(
        "@busy = global i1 false
        define i32 @main(i32 %count) {
          %skips = trunc i32 %count to i1
          br i1 %skips, label %loop12, label %loop0\n",
    );
    for (own, next) in (0..12).zip(1..) {
        text += &format!("loop{own}:\n%busy{own} = load volatile i1, ptr @busy\n");
        text += &format!("br i1 %busy{own}, label %loop{own}, label %loop{next}\n");
    }
    fs::write(&module, text + "loop12:\nstore volatile i1 true, ptr @busy\nret i32 0\n}")?;
    let (assembly, _) = run(toolchain, &copy, &module)?;
    same("12", &assembly.matches(".balign 4096").count().to_string())
}

/// A loop whose body, more than a mebibyte of stores, is skipped in every other round.
fn huge_function(toolchain: &Toolchain, folder: &Path) -> Outcome {
    let mut text = String::from(
        "@format = constant [4 x i8] c\"%d\\0A\\00\"
        declare i32 @printf(ptr, ...)
        define i32 @main() {
        entry:
          %cell = alloca i64
          store i64 0, ptr %cell
          br label %head
        head:
          %round = phi i32 [0, %entry], [%next, %tail]
          %odd = trunc i32 %round to i1
          br i1 %odd, label %body, label %tail
        body:
          %old = load i64, ptr %cell
          %new = add i64 %old, 1\n",
    );
    text += &"store volatile i64 %new, ptr %cell, align 1\n".repeat(34_000);
    text += "br label %tail
        tail:
          %next = add i32 %round, 1
          %again = icmp ult i32 %next, 7
          br i1 %again, label %head, label %done
        done:
          %count = load i32, ptr %cell
          call i32 (ptr, ...) @printf(ptr @format, i32 %count)
          ret i32 0
        }";
    fs::write(folder.join("in.ll"), text)?;
    let (assembly, printed) = run(toolchain, &toolchain.folder(), &folder.join("in.ll"))?;
    mentions(&assembly, "\ttail .L")?;
    same("3\n", &printed)
}
