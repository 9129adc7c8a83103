//! A machine without a multiplier, or without floats, leaves those to its library and computes the same.

use super::{Outcome, run};
use crate::tools::{Run, SMALL_TOOLCHAINS, TOOLCHAINS, Toolchain, mentions, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};

pub const INTEGERS: &str = r#"
    int printf(const char *, ...);
    volatile long long numbers[] = {0, 7, -99, 0x7fffffffffffffff, -0x123456789abcdef, 0xfedcba98};
    int main(void) {
        for (int i = 0; i < 36; i++) {
            long long a = numbers[i / 6], b = numbers[i % 6], product;
            unsigned long long u = a, upper = (unsigned __int128)u * (unsigned long long)b >> 64;
            printf("%lld %lld %llu %llu %d %u ", a / 10, a % -7, u / 10, u % 1000, (int)a / 3, (unsigned)a % 9);
            printf("%llx %llx %d\n", upper, (long long)((__int128)a * b >> 64), __builtin_mul_overflow(a, b, &product));
        }
    }"#;

/// It passes no float to a function, so it suits any convention.
pub const FLOATS: &str = r#"
    int printf(const char *, ...);
    #define TRY(Float, Bits) { \
        volatile Float a = whole, b = (unsigned)whole, c = huge, d = (unsigned long long)huge; \
        union { Float value; Bits bits; } result = {(a + b) * c / (d - a) + (float)((double)a * b)}; \
        printf("%llx %d %u %lld %llu %d\n", (long long)result.bits, (int)a, (unsigned)b, (long long)c, \
            (unsigned long long)d, a < b); }
    volatile int whole = -1234567;
    volatile long long huge = -0x123456789abcdef;
    int main(void) { TRY(float, int) TRY(double, long long) }"#;

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("routines/no_multiplier", no_multiplier),
        Trial::test("routines/no_upper_product", no_upper_product),
        Trial::test("routines/no_float_division", no_float_division),
        Trial::test("routines/soft_floats", soft_floats),
        Trial::test("routines/a_convention_is_not_guessed", a_convention_is_not_guessed),
    ]
}

/// The assembly of a program, once it has printed what gcc's build prints.
pub fn compare(toolchain: &Toolchain, target: &Path, program: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("in.c"), program)?;
    let flags = ["-O2", "-fno-pic", "-ffp-contract=off", "in.c"];
    tool(toolchain.clang).args(flags).args(["-S", "-emit-llvm"]).current_dir(&folder).succeed()?;
    tool(toolchain.gcc).args(flags).arg("-static").current_dir(&folder).succeed()?;
    let (assembly, printed) = run(toolchain, target, &folder.path().join("in.ll"))?;
    same(&tool(toolchain.qemu).arg("./a.out").current_dir(&folder).succeed()?, &printed)?;
    Ok(assembly)
}

fn smaller_riscv(folder: &Path, changes: &str) -> Result<PathBuf, Failed> {
    fs::write(folder.join("target.toml"), format!("format = 1\nname = 'small'\nextends = 'riscv64'\n{changes}"))?;
    Ok(folder.to_owned())
}

fn no_multiplier() -> Outcome {
    let folder = tempfile::tempdir()?;
    let changes =
        "remove = ['MUL', 'MULW', 'MULH', 'MULHU', 'DIV', 'DIVU', 'DIVW', 'DIVUW', 'REM', 'REMU', 'REMW', 'REMUW']
        [library]
        'mul.i64' = '__muldi3'
        'sdiv.i64' = '__divdi3'
        'udiv.i64' = '__udivdi3'
        'srem.i64' = '__moddi3'
        'urem.i64' = '__umoddi3'";
    let assembly = compare(&TOOLCHAINS[1], &smaller_riscv(folder.path(), changes)?, INTEGERS)?;
    ["__muldi3", "__divdi3", "__udivdi3", "__moddi3", "__umoddi3"].iter().try_for_each(|name| mentions(&assembly, name))
}

fn no_upper_product() -> Outcome {
    let folder = tempfile::tempdir()?;
    let assembly = compare(&TOOLCHAINS[1], &smaller_riscv(folder.path(), "remove = ['MULH', 'MULHU']")?, INTEGERS)?;
    mentions(&assembly, "\tmul ")
}

fn no_float_division() -> Outcome {
    let folder = tempfile::tempdir()?;
    let assembly = compare(&TOOLCHAINS[1], &smaller_riscv(folder.path(), "remove = ['FDIV_S', 'FDIV_D']")?, FLOATS)?;
    ["__divsf3", "__divdf3", "fmul.d"].iter().try_for_each(|name| mentions(&assembly, name))
}

/// Here libgcc takes floats in core registers, and other functions take them in float registers.
fn a_convention_is_not_guessed() -> Outcome {
    let folder = tempfile::tempdir()?;
    let description = "format = 1\nname = 'small'\nextends = 'arm32'\nremove = ['VDIVS', 'VDIVD']\n";
    fs::write(folder.path().join("target.toml"), description)?;
    fs::write(
        folder.path().join("in.ll"),
        "define float @f(float %a, float %b) { %q = fdiv float %a, %b  ret float %q }",
    )?;
    mentions(
        &rulec(&["compile", "in.ll", "--target", "./"]).current_dir(&folder).refuse()?,
        "no rule matches `fdiv.f32(",
    )?;
    let names = "[library]\n'fallback.fdiv.f32' = '__aeabi_fdiv'\n'fallback.fdiv.f64' = '__aeabi_ddiv'";
    fs::write(folder.path().join("target.toml"), format!("{description}{names}"))?;
    mentions(&compare(&TOOLCHAINS[0], folder.path(), FLOATS)?, "__aeabi_fdiv")
}

/// The library of this toolchain takes floats in float registers, so only the names can be checked.
fn soft_floats() -> Outcome {
    let (toolchain, folder) = (&SMALL_TOOLCHAINS[0], tempfile::tempdir()?);
    fs::write(folder.path().join("in.c"), FLOATS)?;
    tool(toolchain.clang).args(["-O2", "-fno-pic", "-S", "-emit-llvm", "in.c"]).current_dir(&folder).succeed()?;
    let assembly = rulec(&["compile", "in.ll", "--target"]).arg(toolchain.target()).current_dir(&folder).succeed()?;
    let names = "add#3 sub#3 mul#3 div#3 floatsi# floatunsi# floatdi# floatundi# fix#si fixuns#si fix#di fixuns#di";
    for format in ["sf", "df"] {
        names.split(' ').try_for_each(|name| mentions(&assembly, &format!("__{}", name.replace('#', format))))?;
    }
    ["__extendsfdf2", "__truncdfsf2"].iter().try_for_each(|name| mentions(&assembly, name))
}
