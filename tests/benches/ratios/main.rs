//! Measures rulec against llc and opt on real C programs. Arguments choose programs by name.

mod cycles;
mod programs;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/suite/tools.rs"]
mod tools;

use libtest_mimic::Failed;
use programs::Program;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use tools::{Run, TOOLCHAINS, Toolchain, repository, same, tool};

const RULEC: &str = env!("CARGO_BIN_EXE_rulec-tests");
const OUR_PASSES: &str = "sroa,peephole,simplifycfg,dce,redundant-dbg-inst-elim";
const THEIR_PASSES: &str = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,dce,redundant-dbg-inst-elim";

fn main() -> Result<(), Failed> {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios");
    let mut programs = programs::fetch(&folder)?;
    programs.retain(|program| names.is_empty() || names.iter().any(|name| name == program.name));
    let counter = counter(&folder)?;
    for toolchain in TOOLCHAINS {
        let title = format!("{}, against llc -O2", toolchain.name);
        table(&title, ["executed", "run time", "size", "time", "memory"], &programs, |program| {
            code(toolchain, program, &counter)
        })?;
    }
    table("passes, against opt", ["instructions", "time", "memory"], &programs, passes)?;
    table("two threads, against one", ["speed"], &programs, threads)?;
    let time =
        |command| cost(command, &repository("examples/checksum.ll"), &folder.join("small.s")).map(|[time, _]| time);
    println!("one function, against llc -O2: time {:.3}", time(&[RULEC, "compile"][..])? / time(&["llc-22", "-O2"])?);
    Ok(())
}

/// Prints a row of ratios for each program, and their geometric means.
fn table<const N: usize>(
    title: &str,
    columns: [&str; N],
    programs: &[Program],
    measure: impl Fn(&Program) -> Result<[[f64; N]; 2], Failed>,
) -> Result<(), Failed> {
    let print =
        |name: &str, cells: [String; N]| println!("{name:26}{}", cells.map(|cell| format!("{cell:>13}")).concat());
    print(title, columns.map(str::to_owned));
    let mut products = [1.0; N];
    for program in programs {
        let [ours, theirs] = measure(program)?;
        let ratios: [f64; N] = std::array::from_fn(|column| ours[column] / theirs[column]);
        products.iter_mut().zip(ratios).for_each(|(product, ratio)| *product *= ratio);
        print(program.name, ratios.map(|ratio| format!("{ratio:.3}")));
    }
    print("mean", products.map(|product| format!("{:.3}", product.powf(1.0 / programs.len() as f64))));
    println!();
    Ok(())
}

fn code(toolchain: &Toolchain, program: &Program, counter: &Path) -> Result<[[f64; 5]; 2], Failed> {
    let module = program.module(toolchain.name, toolchain.clang, &["-O2"])?;
    // The GNU assembler for RISC-V is older than the extensions that llc names.
    let (features, assembler) = match toolchain.name {
        "arm32" => ("-mattr=+neon", toolchain.gcc),
        "riscv64" => ("-mattr=+m,+a,+f,+d", toolchain.clang),
        _ => ("-mattr=", toolchain.clang),
    };
    let measure = |name: &str, compiler: &[&str]| -> Result<_, Failed> {
        let [assembly, object, executable, count, trace] =
            ["s", "o", "exe", "count", "trace"].map(|end| module.with_file_name(name).with_extension(end));
        let [time, memory] = cost(compiler, &module, &assembly)?;
        tool(assembler).args(["-w", "-c", "-o"]).arg(&object).arg(assembly).succeed()?;
        let libraries = ["-lm", "-latomic", "-pthread", "-static", "-o"];
        tool(toolchain.gcc).arg(&object).args(libraries).arg(&executable).output()?;
        let mut run = tool(if toolchain.is_native() { &["qemu-x86_64"] } else { toolchain.qemu });
        let printed = run
            .arg("-plugin")
            .arg(counter)
            .arg(&executable)
            .env("COUNT_FILE", &count)
            .env("TRACE_FILE", &trace)
            .succeed()?;
        let executed = fs::read_to_string(count)?.parse()?;
        let sizes = tool(&["llvm-size-22"]).arg(object).succeed()?;
        let size = sizes.split_whitespace().find_map(|word| word.parse().ok()).ok_or("no size")?;
        Ok((printed, [executed, cycles::run_time(toolchain, &executable, &trace, executed)?, size, time, memory]))
    };
    let (ours, theirs) = (measure("rulec", &[RULEC, "compile", "-j1"])?, measure("llc", &["llc-22", "-O2", features])?);
    same(&theirs.0, &ours.0)?;
    Ok([ours.1, theirs.1])
}

fn passes(program: &Program) -> Result<[[f64; 3]; 2], Failed> {
    let module = program.module("host", &["clang-22"], &["-O0", "-g", "-Xclang", "-disable-O0-optnone"])?;
    let measure = |name: &str, optimiser: &[&str]| -> Result<_, Failed> {
        let output = module.with_file_name(name);
        let [time, memory] = cost(optimiser, &module, &output)?;
        let is_instruction = |line: &&str| line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']']));
        Ok([fs::read_to_string(output)?.lines().filter(is_instruction).count() as f64, time, memory])
    };
    let ours = measure("rulec.ll", &[RULEC, "opt", "-j1", "--passes", OUR_PASSES])?;
    Ok([ours, measure("opt.ll", &["opt-22", "-S", "-passes", THEIR_PASSES])?])
}

/// The time with one thread and with two.
fn threads(program: &Program) -> Result<[[f64; 1]; 2], Failed> {
    let module = program.module(TOOLCHAINS[0].name, TOOLCHAINS[0].clang, &["-O2"])?;
    let time =
        |threads| cost(&[RULEC, "compile", threads], &module, &module.with_extension("s")).map(|[time, _]| [time]);
    Ok([time("-j1")?, time("-j2")?])
}

/// The least time of three runs, and the peak memory.
fn cost(command: &[&str], input: &Path, output: &Path) -> Result<[f64; 2], Failed> {
    let (report, mut least) = (output.with_extension("cost"), [f64::INFINITY; 2]);
    for _ in 0..3 {
        // `time` counts only hundredths of a second, which is too coarse for the small programs.
        let (mut timed, start) = (tool(&["time", "-f", "%M", "-o"]), Instant::now());
        timed.arg(&report).args(command).arg(input).arg("-o").arg(output).succeed()?;
        let seconds = start.elapsed().as_secs_f64();
        least = [least[0].min(seconds), least[1].min(fs::read_to_string(&report)?.trim().parse()?)];
    }
    Ok(least)
}

/// Builds the QEMU plugin that counts instructions.
fn counter(folder: &Path) -> Result<PathBuf, Failed> {
    let version = Command::new("qemu-arm").arg("--version").succeed()?;
    let major: u32 = version.split([' ', '.']).find_map(|word| word.parse().ok()).ok_or("no version of QEMU")?;
    let (source, plugin) = (repository("tests").join("benches/ratios/counter.c"), folder.join("counter.so"));
    let interface = format!("-DINTERFACE={}", if major < 9 { 1 } else { 2 });
    tool(&["cc", "-O2", "-shared", "-fPIC", &interface])
        .args([source.as_os_str(), OsStr::new("-o"), plugin.as_os_str()])
        .succeed()?;
    Ok(plugin)
}
