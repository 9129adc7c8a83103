//! Blocks with hundreds of edges, and loops that nest as deep. The passes index what they would otherwise search, so
//! these take other paths than small functions do.

use crate::tools::{Run, TOOLCHAINS, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;

const COUNT: usize = 100;

/// Gives the statements of a program.
type Shape = fn() -> String;

pub fn trials() -> Vec<Trial> {
    let shapes: [(&str, Shape); 6] = [
        ("state_machine", state_machine),
        ("conditional_stores", conditional_stores),
        ("empty_cases", empty_cases),
        ("threaded_switch", threaded_switch),
        ("nested_loops", nested_loops),
        ("nested_counters", nested_counters),
    ];
    shapes.map(|(name, body)| Trial::test(format!("passes/wide/{name}"), move || keeps_result(&body()))).into()
}

fn each(line: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(line).collect()
}

fn state_machine() -> String {
    let cases = each(|n| format!("case {n}: v{n} += next() + v{}; break;\n", n * 7 % COUNT));
    format!("for (int i = 0; i < 1000; i++) switch (next() % {}) {{ {cases} }}", COUNT + 9)
}

fn conditional_stores() -> String {
    each(|n| format!("if (next() & 1) v{n} = next(); else if (v{} & 2) v{} = {n};\n", n / 2, n * 3 % COUNT))
}

/// Runs of cases that do nothing, or only choose a constant, and then share a target.
fn empty_cases() -> String {
    let cases = each(|n| match n % 50 {
        49 => format!("case {n}: v1 += next(); break;\n"),
        40.. => format!("case {n}: v0 = {n}; break;\n"),
        _ => format!("case {n}:;\n"),
    });
    format!("for (int i = 0; i < 1000; i++) {{ switch (next() % {}) {{ {cases} }} v2 = v2 * 3 + v0; }}", COUNT + 9)
}

/// Each case of the first switch decides the second.
fn threaded_switch() -> String {
    let first = each(|n| format!("case {n}: next(); state = {}; break;\n", n * n % (COUNT + 9)));
    let second = each(|n| format!("case {n}: v{} ^= next() + {n}; break;\n", n % 3));
    format!(
        "for (int i = 0; i < 1000; i++) {{ unsigned state = next() & 7;
           switch (next() % {}) {{ {first} }} switch (state) {{ {second} }} }}",
        COUNT + 9
    )
}

fn nested_loops() -> String {
    let entries = each(|n| format!("l{n}: v{n} += v{} ^ next();\n", n * 7 % COUNT));
    entries + &each(|n| format!("if (next() % 64 == 0) goto l{};\n", COUNT - 1 - n))
}

/// Each counter is set again in every round of the loop around it.
fn nested_counters() -> String {
    let entries = each(|n| format!("v{n} = next() % 64 == 0; do {{\n"));
    entries + &each(|n| format!("}} while (v{}--);\n", COUNT - 1 - n))
}

/// Statements over the variables `v0`, `v1`… leave the same in them after the default pipeline, which promotes them all.
fn keeps_result(body: &str) -> Result<(), Failed> {
    let (toolchain, folder) = (&TOOLCHAINS[1], tempfile::tempdir()?);
    let (variables, sum) = (each(|n| format!("unsigned v{n} = {n};")), each(|n| format!("sum = sum * 31 + v{n};")));
    let program = format!(
        "int printf(const char *, ...);
         unsigned seed; unsigned next(void) {{ return (seed = seed * 1103515245 + 12345) >> 16; }}
         int main(void) {{ {variables} {body} unsigned sum = 0; {sum} printf(\"%u\", sum); }}"
    );
    fs::write(folder.path().join("in.c"), program)?;
    let flags = ["-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", "in.c"];
    tool(toolchain.clang).args(flags).current_dir(&folder).succeed()?;
    rulec(&["opt", "in.ll", "--passes", "default", "--verify-each", "-o", "out.ll"]).current_dir(&folder).succeed()?;
    if fs::read_to_string(folder.path().join("out.ll"))?.contains("alloca") {
        return Err("a variable was left in memory".into());
    }
    let printed = |module: &str| {
        tool(toolchain.clang).args(["-c", module, "-o", "out.o"]).current_dir(&folder).succeed()?;
        tool(toolchain.gcc).args(["-static", "out.o"]).current_dir(&folder).succeed()?;
        tool(toolchain.qemu).arg("./a.out").current_dir(&folder).succeed()
    };
    same(&printed("in.ll")?, &printed("out.ll")?)
}
