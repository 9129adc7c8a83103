//! NEON under QEMU: random shuffles of many shapes, and when subnormal floats may be flushed.

use crate::tools::{Run, TOOLCHAINS, mentions, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fmt::Write;
use std::fs;

const SHUFFLES: usize = 400;
/// The most bytes of a vector in the shuffles.
const LONGEST: usize = 32;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("vectors/random_shuffles", random_shuffles)];
    // The program prints twice the least subnormal, and whether that is greater than zero.
    for (name, flags, attributes, options, printed) in [
        ("kept", "", "", &[][..], "2 -1\n"),
        ("kept_without_neon", "fast", "", &["--features", "-neon"][..], "2 -1\n"),
        ("flushed_if_assumed_absent", "", "", &["--assume", "no_subnormals"][..], "0 0\n"),
        ("flushed_if_fast", "fast", "", &[][..], "0 0\n"),
        ("flushed_by_attribute", "", r#""denormal-fp-math"="preserve-sign,preserve-sign""#, &[][..], "0 0\n"),
        ("kept_if_only_results_may_flush", "", r#""denormal-fp-math"="preserve-sign,ieee""#, &[][..], "2 -1\n"),
    ] {
        trials.push(Trial::test(format!("vectors/subnormals/{name}"), move || {
            let (assembly, output) = run(&subnormal_module(flags, attributes), options, SUBNORMAL_DRIVER)?;
            mentions(&assembly, if printed == "0 0\n" { "vadd.f32 q" } else { "vadd.f32 s" })?;
            same(printed, &output)
        }));
    }
    trials
}

/// The assembly of a module, and what it prints when it is linked with a C file.
fn run(module: &str, options: &[&str], driver: &str) -> Result<(String, String), Failed> {
    let (toolchain, folder) = (&TOOLCHAINS[0], tempfile::tempdir()?);
    fs::write(folder.path().join("in.ll"), module)?;
    fs::write(folder.path().join("main.c"), driver)?;
    rulec(&["compile", "in.ll", "--target", "arm32", "-o", "out.s"]).args(options).current_dir(&folder).succeed()?;
    tool(toolchain.gcc).args(["-static", "out.s", "main.c"]).current_dir(&folder).succeed()?;
    Ok((
        fs::read_to_string(folder.path().join("out.s"))?,
        tool(toolchain.qemu).arg("./a.out").current_dir(&folder).succeed()?,
    ))
}

const SUBNORMAL_DRIVER: &str = r#"#include <stdio.h>
void compute(const int *, int *, int *);
int main(void) {
    int in[8] = {1, 1, 1, 1}, sum[4], greater[4];
    compute(in, sum, greater);
    printf("%d %d\n", sum[3], greater[2]);
}"#;

fn subnormal_module(flags: &str, attributes: &str) -> String {
    format!(
        "define void @compute(ptr %in, ptr %sum, ptr %greater) {attributes} {{
           %least = load <4 x float>, ptr %in, align 4
           %next = getelementptr i8, ptr %in, i32 16
           %zero = load <4 x float>, ptr %next, align 4
           %twice = fadd {flags} <4 x float> %least, %least
           store <4 x float> %twice, ptr %sum, align 4
           %above = fcmp {flags} ogt <4 x float> %least, %zero
           %mask = sext <4 x i1> %above to <4 x i32>
           store <4 x i32> %mask, ptr %greater, align 4
           ret void
         }}"
    )
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    /// A mask that is random, or a run with some stride, and may have poison lanes.
    fn mask(&mut self, length: usize, sources: usize) -> Vec<Option<usize>> {
        let (style, start, stride, poison) = (self.below(3), self.below(sources), self.below(4), self.below(3));
        let lane = |index: usize| {
            let regular = [start + index * stride, start + index / 2 + index % 2 * sources / 2];
            let lane = regular.get(style).copied().unwrap_or_else(|| self.below(sources)) % sources;
            (poison > 0 || self.below(4) > 0).then_some(lane)
        };
        (0..length).map(lane).collect()
    }
}

/// Writes a chain of shuffles as a function, and gives the byte of the input that each byte of its result must be.
fn shuffle_chain(number: usize, random: &mut Random, module: &mut String) -> Result<Vec<Option<usize>>, Failed> {
    let (element, size) = [("i8", 1), ("i16", 2), ("i32", 4), ("float", 4), ("i64", 8)][random.below(5)];
    let length =
        |random: &mut Random| [8, 16, 16, 16, LONGEST, random.below(LONGEST)][random.below(6)].max(2 * size) / size;
    let first = length(random);
    writeln!(module, "define void @s{number}(ptr %p, ptr %q, ptr %r) {{")?;
    writeln!(
        module,
        "%v0 = load <{first} x {element}>, ptr %p, align 1\n%b = load <{first} x {element}>, ptr %q, align 1"
    )?;
    let (mut lanes, steps): (Vec<_>, _) = ((0..first).map(|lane| Some(lane * size)).collect(), 1 + random.below(3));
    for step in 0..steps {
        let ty = format!("<{} x {element}>", lanes.len());
        let second = if lanes.len() == first && random.below(4) > 0 { "%b".to_owned() } else { format!("%v{step}") };
        let others: Vec<_> =
            if second == "%b" { (0..first).map(|lane| Some(LONGEST + lane * size)).collect() } else { lanes.clone() };
        let result = if random.below(2) == 0 { lanes.len() } else { length(random) };
        let mask = random.mask(result, 2 * lanes.len());
        let spelt: Vec<_> =
            mask.iter().map(|lane| lane.map_or("i32 poison".to_owned(), |lane| format!("i32 {lane}"))).collect();
        writeln!(
            module,
            "%v{} = shufflevector {ty} %v{step}, {ty} {second}, <{result} x i32> <{}>",
            step + 1,
            spelt.join(", ")
        )?;
        lanes.extend(others);
        lanes = mask.into_iter().map(|lane| lanes[lane?]).collect();
    }
    writeln!(module, "store <{} x {element}> %v{steps}, ptr %r, align 1\nret void\n}}", lanes.len())?;
    Ok(lanes.into_iter().flat_map(|lane| (0..size).map(move |byte| Some(lane? + byte))).collect())
}

fn random_shuffles() -> Result<(), Failed> {
    let (mut random, mut module) = (Random(1), String::new());
    let (mut declarations, mut calls) = (String::new(), String::new());
    for number in 0..SHUFFLES {
        let bytes = shuffle_chain(number, &mut random, &mut module)?;
        let expected: Vec<_> = bytes.iter().map(|byte| byte.map_or("-1".to_owned(), |byte| byte.to_string())).collect();
        writeln!(declarations, "shuffle s{number};")?;
        writeln!(calls, "check({number}, s{number}, {}, (signed char[]){{{}}});", bytes.len(), expected.join(", "))?;
    }
    // Bytes past the end of the result must keep their value.
    let driver = format!(
        r#"#include <stdio.h>
        #include <string.h>
        typedef void shuffle(char *, char *, char *);
        {declarations}
        static void check(int number, shuffle *run, int length, signed char *expected) {{
            char in[2 * {LONGEST}], out[2 * {LONGEST}];
            for (int i = 0; i < sizeof in; i++) in[i] = i, out[i] = 99;
            run(in, in + {LONGEST}, out);
            for (int i = 0; i < sizeof out; i++)
                if (i < length ? expected[i] >= 0 && out[i] != expected[i] : out[i] != 99) printf("s%d is wrong at %d\n", number, i);
        }}
        int main(void) {{ {calls} puts("done"); }}"#
    );
    same("done\n", &run(&module, &[], &driver)?.1)
}
