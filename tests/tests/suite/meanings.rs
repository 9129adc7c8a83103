//! `rulec verify --run`: every target's instructions agree with QEMU, and each mistake in `meanings/wrong.rules` is found.

use crate::tools::{Run, SMALL_TOOLCHAINS, TOOLCHAINS, Toolchain, mentions, repository, rulec};
use libtest_mimic::{Failed, Trial};
use serde_json::Value;
use std::fs;
use std::process::Command;

/// Before version 8, QEMU counts the trailing zeros of the whole register for this instruction of riscv64.
const EMULATED_WRONGLY: &str = "CTZW";
/// Events that move a stack, order memory, set a mode or read a clock, which a test of one instruction cannot see.
const UNOBSERVABLE: &str = "thread_call push pop save_context restore_context dmb dsb isb hint set_fpscr sfence lfence \
    pause clflush ldmxcsr stmxcsr maskmovdqu rcp rsqrt rdtsc xgetbv send_extended receive_extended signal_fence rdcycle \
    rdtime cycles timer";

pub fn trials() -> Vec<Trial> {
    let targets = TOOLCHAINS.iter().chain(SMALL_TOOLCHAINS);
    let targets = targets.map(|toolchain| Trial::test(format!("meanings/{}", toolchain.name), || agree(toolchain)));
    targets
        .chain([Trial::test("meanings/mistakes", mistakes), Trial::test("meanings/bad runners", bad_runners)])
        .collect()
}

fn results(command: &mut Command) -> Result<(Option<i32>, Vec<Value>), Failed> {
    let output = command.args(["--format", "json"]).output()?;
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    Ok((output.status.code(), report["instructions"].as_array().ok_or("no instructions")?.clone()))
}

fn agree(toolchain: &Toolchain) -> Result<(), Failed> {
    let (_, results) = results(rulec(&["verify", "--run", toolchain.qemu[0], "--target"]).arg(toolchain.target()))?;
    let version = Command::new("qemu-riscv64").arg("--version").succeed()?;
    let is_excused = |result: &Value| {
        let reason = result["reason"].as_str().unwrap_or_default();
        match result["verdict"].as_str() {
            Some("agrees") => result["runs"].as_u64() > Some(0),
            Some("not run") => UNOBSERVABLE.split(' ').any(|event| reason.contains(&format!("the event \"{event}"))),
            _ => result["name"] == EMULATED_WRONGLY && version.contains("version 7."),
        }
    };
    let failures: Vec<_> = results.iter().filter(|result| !is_excused(result)).map(Value::to_string).collect();
    if failures.is_empty() && !results.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

fn mistakes() -> Result<(), Failed> {
    let file = repository("tests/meanings/wrong.rules");
    let (status, results) = results(rulec(&["verify", "--target", "arm32", "--run", "qemu-arm"]).arg(&file))?;
    let text = fs::read_to_string(file)?;
    let lines: Vec<_> = text.lines().collect();
    let definitions: Vec<_> = lines.windows(2).filter(|lines| lines[1].starts_with("inst ")).collect();
    assert_eq!((status, results.len()), (Some(1), definitions.len()));
    for (lines, result) in definitions.iter().zip(&results) {
        let expected = lines[0].strip_prefix("// ");
        assert_eq!(result["verdict"], if expected.is_some() { "wrong" } else { "agrees" }, "{result}");
        mentions(&result.to_string(), expected.unwrap_or("null"))?;
    }
    Ok(())
}

fn bad_runners() -> Result<(), Failed> {
    let file = repository("tests/meanings/wrong.rules");
    let refusal = |runner| rulec(&["verify", "--target", "arm32", "--run", runner]).arg(&file).refuse();
    mentions(&refusal("no-such-emulator")?, "cannot start `no-such-emulator`")?;
    mentions(&refusal("true")?, "`true` failed on the test program")
}
