//! Modules and rules that are as large or as odd as users can make them.

use crate::tools::{Run, TOOLCHAINS, Toolchain, mentions, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::Path;
use std::process::Command;

type Outcome = Result<(), Failed>;

const NAMES: &str = r#"a b|a"b|a\b|a\|\"|é|a;b|a@b|a#b|a,b|a{b}|a:b|/*x|1a|r0|a0|sp|-a|a+b|a(GOT)|a%b|a'b|$d|{?}"#;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        Trial::test("limits/a_huge_zero_is_stored_by_a_call", a_huge_zero_is_stored_by_a_call),
        Trial::test("limits/endless_rules_are_named", endless_rules_are_named),
    ];
    for toolchain in TOOLCHAINS {
        for level in [0, 2] {
            let name = format!("limits/names_stay_text/{}/pic-{level}", toolchain.name);
            trials.push(Trial::test(name, move || names_stay_text(toolchain, level)));
        }
    }
    trials
}

fn compile(folder: &Path, module: &str, target: &str) -> Result<Command, Failed> {
    fs::write(folder.join("in.ll"), module)?;
    let mut command = rulec(&["compile", "in.ll", "--target", target]);
    command.current_dir(folder);
    Ok(command)
}

fn a_huge_zero_is_stored_by_a_call() -> Outcome {
    let folder = tempfile::tempdir()?;
    let module = "define void @f(ptr %p) { store [500000000 x i32] zeroinitializer, ptr %p  ret void }";
    let assembly = compile(folder.path(), module, "riscv64")?.succeed()?;
    mentions(&assembly, "memset")?;
    mentions(&assembly, &(2_000_000_000 >> 12).to_string())
}

fn endless_rules_are_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    let module = "define i32 @f(i32 %x, i32 %y) { %z = xor i32 %x, %y  ret i32 %z }";
    let start = "op u(a: i32, #n: i32) -> i32 means a cost 0\nrule start: xor.i32(x, y) => u(x, 0)\n";
    let cases = [
        ("expand looping: u(x, #n) => u(x, n + 1)", "256 rules deep, at rule `own.rules::looping`"),
        (
            "expand forking: u(x, #n) => u(u(x, n + 1), n + 1) if n <u 100",
            "too many nodes, at rule `own.rules::forking`",
        ),
        ("rule slow: u(x, #n) => x if any(i in 0..1 << 40, i < 0)", "the evaluation takes more than"),
        ("rule wide: u(x, #n) => x if any(i in 0..99999, sext(~n, 65536) * -1 == 0)", "the evaluation takes more than"),
    ];
    cases.into_iter().try_for_each(|(rule, message)| {
        fs::write(folder.path().join("own.rules"), format!("{start}{rule}"))?;
        mentions(&compile(folder.path(), module, "arm32")?.args(["--rules", "own.rules"]).refuse()?, message)
    })
}

/// Each name is that of a function, a variable, a thread-local variable, a section and a group. They add up to a sum.
fn names_stay_text(toolchain: &Toolchain, level: u32) -> Outcome {
    let quoted = |name: String| format!("\"{}\"", name.bytes().map(|byte| format!("\\{byte:02X}")).collect::<String>());
    let mut globals = format!("source_filename = {}\n", quoted(format!("{NAMES}\n")));
    let (mut body, count) = ("%sum0 = add i32 0, 0\n".to_owned(), NAMES.split('|').count());
    for (n, name) in NAMES.split('|').enumerate() {
        let [variable, function, local, section] = ["", "f", "t", "\n"].map(|first| quoted(format!("{first}{name}")));
        globals += &format!(
            "${variable} = comdat any\n@{variable} = linkonce_odr global i32 1, section {section}, comdat\n\
             @{local} = thread_local global i32 100\ndefine i32 @{function}() {{ ret i32 10000 }}\n"
        );
        body += &format!(
            "%a{n} = load i32, ptr @{variable}\n%b{n} = load i32, ptr @{local}\n%c{n} = call i32 @{function}()\n\
             %d{n} = add i32 %a{n}, %b{n}\n%e{n} = add i32 %d{n}, %c{n}\n%sum{} = add i32 %sum{n}, %e{n}\n",
            n + 1
        );
    }
    let module = format!(
        "{globals}@format = constant [3 x i8] c\"%d\\00\"\ndeclare i32 @printf(ptr, ...)\n\
         define i32 @main() {{\n{body}call i32 (ptr, ...) @printf(ptr @format, i32 %sum{count})\nret i32 0 }}\n\
         !llvm.module.flags = !{{!0}}\n!0 = !{{i32 8, !\"PIC Level\", i32 {level}}}"
    );
    let folder = tempfile::tempdir()?;
    compile(folder.path(), &module, toolchain.name)?.args(["-o", "out.s"]).succeed()?;
    tool(toolchain.gcc).args(["-static", "out.s", "-o", "program"]).current_dir(&folder).succeed()?;
    same(&(10101 * count).to_string(), &tool(toolchain.qemu).arg("./program").current_dir(&folder).succeed()?)
}
