//! A variable of optimised code may be missing, but is never wrong. gdb steps through each instruction of the function
//! `run` of a program in `debugger/stepped/`, and prints the variables of the current frame and of its caller. Each
//! value must be one that the variable has on that line without optimisation.
//!
//! So these programs call no library, point only to globals, and give each variable a value where they declare it.

use super::debugger::{emit, session};
use crate::tools::{Run, TOOLCHAINS, Toolchain, cases, rulec};
use libtest_mimic::{Failed, Trial};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The flags of clang, and the passes that follow it.
const OPTIMISED: [(&str, Option<&str>); 2] =
    [("-O2", None), ("-O0 -Xclang -disable-O0-optnone", Some("sroa,peephole,simplifycfg,dce"))];
/// The least share of the variables that must have a value, in percent.
const LEAST_SHOWN: usize = 70;
const MISSING: &str = "<optimized out>";

const COMMANDS: &str = "set width 0
set print frame-arguments none
set print address off
set print repeats unlimited
break *run
continue
up-silently
set $end = $pc
select-frame 0
while $pc != $end
  echo @arguments\\n
  frame apply 2 info args
  echo @locals\\n
  frame apply 2 info locals
  echo @step\\n
  stepi
end
";

/// One scalar of a variable, as gdb shows it in a frame.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Sight {
    function: String,
    line: usize,
    variable: String,
    position: usize,
    value: String,
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for toolchain in TOOLCHAINS {
        for (name, path) in cases("debugger/stepped", &["c"]) {
            trials.push(Trial::test(format!("{name}/{}", toolchain.name), move || compare(toolchain, &path)));
        }
    }
    trials
}

fn compare(toolchain: &Toolchain, source: &Path) -> Result<(), Failed> {
    let steps = step(toolchain, source, ("-O0", None))?;
    let mut known: BTreeSet<Sight> = steps.iter().flatten().cloned().collect();
    // The last instruction of a line may assign a variable, which shows only on the next.
    for pair in steps.windows(2) {
        let on_earlier_line = |later: &Sight| {
            let earlier = pair[0].iter().find(|earlier| earlier.function == later.function)?;
            Some(Sight { line: earlier.line, ..later.clone() })
        };
        known.extend(pair[1].iter().filter_map(on_earlier_line));
    }
    for build in OPTIMISED {
        let sights: Vec<Sight> = step(toolchain, source, build)?.into_iter().flatten().collect();
        let shown: Vec<&Sight> = sights.iter().filter(|sight| sight.value != MISSING).collect();
        let wrong: BTreeSet<String> =
            shown.iter().filter(|sight| !known.contains(sight)).map(|sight| format!("{sight:?}\n")).collect();
        if !wrong.is_empty() {
            return Err(format!("{build:?} shows wrong values:\n{}", String::from_iter(wrong)).into());
        }
        if shown.is_empty() || 100 * shown.len() < LEAST_SHOWN * sights.len() {
            return Err(format!("{build:?} shows only {} values of {}", shown.len(), sights.len()).into());
        }
    }
    Ok(())
}

/// What gdb shows before each instruction.
fn step(
    toolchain: &Toolchain,
    source: &Path,
    (flags, passes): (&str, Option<&str>),
) -> Result<Vec<Vec<Sight>>, Failed> {
    let (text, folder) = (fs::read_to_string(source)?, tempfile::tempdir()?);
    let [module, assembly] = ["case.ll", "case.s"].map(|name| folder.path().join(name));
    emit(toolchain, source, flags, &module)?;
    if let Some(passes) = passes {
        rulec(&["opt", "--passes", passes]).arg(&module).arg("-o").arg(&module).succeed()?;
    }
    rulec(&["compile"]).arg(&module).arg("-o").arg(&assembly).succeed()?;
    let (transcript, lines) = (session(toolchain, &assembly, COMMANDS)?, Vec::from_iter(text.lines()));
    let read = |step: &str| {
        let (arguments, locals) = step.split_once("@step\n")?.0.split_once("@locals\n")?;
        let locals = sights(locals).into_iter().filter(|sight| is_declared(&lines, sight));
        Some(sights(arguments).into_iter().chain(locals).collect())
    };
    Ok(transcript.split("@arguments\n").skip(1).filter_map(read).collect())
}

/// Reads lines such as `#0  sum (count=...) at scalars.c:20`, and `both = {left = 1, right = 2}` after them.
fn sights(printed: &str) -> Vec<Sight> {
    let (mut sights, mut frame) = (Vec::new(), None);
    for text in printed.lines() {
        if text.starts_with('#') {
            frame = text.split_whitespace().nth(1).zip(text.rsplit_once(':').and_then(|(_, line)| line.parse().ok()));
        } else if let (Some((function, line)), Some((variable, value))) = (frame, text.split_once(" = ")) {
            for (position, scalar) in value.split(", ").enumerate() {
                let value = scalar.rsplit(" = ").next().unwrap_or(scalar).trim_matches(['{', '}']).to_owned();
                sights.push(Sight { function: function.into(), line, variable: variable.into(), position, value });
            }
        }
    }
    sights
}

/// Whether an earlier line of the function names a local variable. Until then it may hold anything.
fn is_declared(lines: &[&str], sight: &Sight) -> bool {
    let earlier = lines[..sight.line - 1].iter().rev().take_while(|line| line.starts_with(' '));
    earlier
        .flat_map(|line| line.split(|own: char| !own.is_alphanumeric() && own != '_'))
        .any(|word| word == sight.variable)
}
