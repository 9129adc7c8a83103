//! How long a compiled program runs: on llvm-mca's model of an in-order core, or natively where there is none.

use crate::tools::{Run, Toolchain, tool};
use libtest_mimic::Failed;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// In cycles or in seconds. The program has run, executed so many instructions, and left a `trace`.
pub fn run_time(toolchain: &Toolchain, executable: &Path, trace: &Path, executed: f64) -> Result<f64, Failed> {
    let model = match toolchain.name {
        "arm32" => ["-mtriple=armv7a", "-mcpu=cortex-r52", "-mattr=+neon"],
        "riscv64" => ["-mtriple=riscv64", "-mcpu=sifive-u74", "-mattr=+m,+a,+f,+d,+c"],
        "aarch64" => ["-mtriple=aarch64", "-mcpu=cortex-a53", "-mattr=+neon"],
        _ => return (0..9).try_fold(f64::INFINITY, |least, _| Ok(least.min(seconds(toolchain, executable)?))),
    };
    let listing = tool(&["llvm-objdump-22", "-d", "--no-show-raw-insn"])
        .arg(format!("-{}", model[2]))
        .arg(executable)
        .succeed()?;
    let instructions: BTreeMap<u64, String> = listing.lines().filter_map(instruction).collect();
    let (sample, mut text) = (trace.with_extension("sample"), "there:\n".to_owned());
    for (address, length) in fs::read_to_string(trace)?.lines().filter_map(|line| line.split_once(' ')) {
        let block = instructions.range(u64::from_str_radix(address, 16)?..).take(usize::from_str_radix(length, 16)?);
        text.extend(block.map(|(_, line)| line.as_str()));
    }
    fs::write(&sample, text)?;
    let options = ["-iterations=1", "-call-latency=1", "-all-views=false", "-summary-view"];
    let mut mca = tool(&["llvm-mca-22", "-skip-unsupported-instructions=any"]);
    let report = String::from_utf8(mca.args(model).args(options).arg(sample).output()?.stdout)?;
    let figure = |name: &str| report.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<f64>().ok());
    let (cycles, modelled) = figure("Total Cycles:").zip(figure("Instructions:")).ok_or("llvm-mca gave no summary")?;
    Ok(executed * cycles / modelled)
}

/// The address in a line of a listing, and its instruction as an assembler takes it.
fn instruction(line: &str) -> Option<(u64, String)> {
    let (address, text) = line.split_once(':')?;
    let text = text.split(" @ ").next()?.split("//").next()?;
    // A branch ends in its destination, as in `0x10a4 <main+0x20>`.
    let text = match text.split_once(" <").and_then(|(before, _)| before.rsplit_once("0x")) {
        Some((start, _)) => format!("{start}there\n"),
        None => format!("{text}\n"),
    };
    Some((u64::from_str_radix(address.trim(), 16).ok()?, text))
}

fn seconds(toolchain: &Toolchain, executable: &Path) -> Result<f64, Failed> {
    let (mut run, start) = (tool(&[&["env"], toolchain.qemu].concat()), std::time::Instant::now());
    run.arg(executable).succeed()?;
    Ok(start.elapsed().as_secs_f64())
}
