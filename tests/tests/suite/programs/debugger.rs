//! Debug information in assembly. Each program in `debugger/` runs under QEMU while gdb follows its `// gdb:` lines, and
//! FileCheck judges what gdb prints. Some of `programs/` must give the same code with and without debug information.
//!
//! A program with a line `// passes:` tests what those passes leave of its variables, so llc compiles it too. Its
//! `LLC:` checks are for that run alone, and its `OWN:` checks for the other.

use crate::tools::{Run, TOOLCHAINS, Toolchain, cases, mentions, repository, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

/// Between them they have every kind of frame, jump tables, and vectors.
const COMPARED: [&str; 5] = ["dynamic-frames.c", "large-frame.c", "setjmp.c", "switch.c", "vectors.c"];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for toolchain in TOOLCHAINS {
        for (name, path) in cases("debugger", &["c"]) {
            trials.push(Trial::test(format!("{name}/{}", toolchain.name), move || debug(toolchain, &path)));
        }
        let compared = COMPARED.map(|name| repository("tests/programs").join(name));
        for path in compared.into_iter().chain(cases("debugger/stepped", &["c"]).into_iter().map(|(_, path)| path)) {
            let name = path.file_name().unwrap_or_default().display();
            let name = format!("debugger/same-code/{name}/{}", toolchain.name);
            trials.push(Trial::test(name, move || compare(toolchain, &path)));
        }
    }
    trials
}

pub fn emit(toolchain: &Toolchain, source: &Path, flags: &str, module: &Path) -> Result<String, Failed> {
    let mut clang = tool(toolchain.clang);
    clang.args(["-w", "-g", "-fno-pic", "-S", "-emit-llvm"]).args(flags.split_whitespace());
    clang.arg(source).arg("-o").arg(module).succeed()
}

fn debug(toolchain: &Toolchain, source: &Path) -> Result<(), Failed> {
    let (text, folder) = (fs::read_to_string(source)?, tempfile::tempdir()?);
    let lines = |prefix| text.lines().filter_map(move |line| line.strip_prefix(prefix));
    let [module, assembly, object, transcript] =
        ["case.ll", "case.s", "case.o", "transcript"].map(|name| folder.path().join(name));
    emit(toolchain, source, lines("// flags:").next().unwrap_or_default(), &module)?;
    let mut builds = vec![(&assembly, "CHECK,OWN")];
    if let Some(passes) = lines("// passes:").next() {
        rulec(&["opt", "--verify-each", "--passes", passes.trim()]).arg(&module).arg("-o").arg(&module).succeed()?;
        tool(&["llc-22", "-O1", "-filetype=obj"]).arg(&module).arg("-o").arg(&object).succeed()?;
        builds.push((&object, "CHECK,LLC"));
    }
    rulec(&["compile"]).arg(&module).arg("-o").arg(&assembly).succeed()?;
    let commands: String = lines("// gdb:").flat_map(|command| [command, "\n"]).collect();
    builds.into_iter().try_for_each(|(code, prefixes)| {
        fs::write(&transcript, session(toolchain, code, &commands)?)?;
        let mut judge = tool(&["FileCheck-22", "--allow-unused-prefixes", "--check-prefixes", prefixes]);
        judge.arg(source).arg("--input-file").arg(&transcript).succeed().map(drop)
    })
}

/// Links a program, and gives what gdb prints as it follows some commands.
pub fn session(toolchain: &Toolchain, code: &Path, commands: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    let [program, socket, script] = ["case", "socket", "script"].map(|name| folder.path().join(name));
    tool(toolchain.gcc).arg("-static").arg(code).arg("-o").arg(&program).succeed()?;
    let start = if toolchain.is_native() { "starti".to_owned() } else { format!("target remote {}", socket.display()) };
    fs::write(&script, format!("{start}\n{commands}delete\ncontinue\n"))?;

    tool(&["gdb-multiarch", "--version"]).succeed()?;
    let debug = || tool(&["gdb-multiarch", "-nx", "-batch", "-x"]).arg(&script).arg(&program).succeed();
    if toolchain.is_native() {
        return debug();
    }
    let mut emulator = tool(toolchain.qemu).arg("-g").arg(&socket).arg(&program).stdout(Stdio::null()).spawn()?;
    while !socket.exists() && emulator.try_wait()?.is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let printed = debug();
    emulator.wait()?;
    printed
}

fn compare(toolchain: &Toolchain, source: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let [described, stripped, assembly, object] =
        ["g.ll", "bare.ll", "a.s", "a.o"].map(|name| folder.path().join(name));
    emit(toolchain, source, "-O2", &described)?;
    tool(&["opt-22", "-S", "-strip-debug"]).arg(&described).arg("-o").arg(&stripped).succeed()?;
    let code = |module: &Path| {
        rulec(&["compile"]).arg(module).arg("-o").arg(&assembly).succeed()?;
        tool(toolchain.gcc).arg("-c").arg(&assembly).arg("-o").arg(&object).succeed()?;
        tool(&["llvm-objdump-22", "--disassemble"]).arg(&object).succeed()
    };
    // The second column is the encoding. Some assemblers keep local labels, which show in the other columns.
    let encodings = |listing: String| {
        let instructions = listing.lines().filter(|line| line.starts_with(' '));
        instructions.filter_map(|line| line.split('\t').next()).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let expected = encodings(code(&stripped)?);
    mentions(&expected, " 0: ")?;
    same(&expected, &encodings(code(&described)?))?;
    let program = folder.path().join("program");
    let mut linker = tool(toolchain.gcc);
    linker.args(["-nostdlib", "-static", "-Wl,--unresolved-symbols=ignore-all,-e,0,--no-relax"]);
    linker.arg(&object).arg("-o").arg(&program).succeed()?;
    mentions(&tool(&["llvm-dwarfdump-22", "--verify"]).arg(&program).succeed()?, "No errors.")
}
