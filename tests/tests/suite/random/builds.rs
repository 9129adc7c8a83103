//! The ways to build a random module, and what it prints after each.

use crate::tools::{Run, TOOLCHAINS, Toolchain, repository, rulec, tool};
use libtest_mimic::Failed;
use std::fs;
use tempfile::TempDir;

#[derive(Clone, Copy, Debug)]
pub enum Compiler {
    Llvm { inlines: bool },
    Rulec { features: &'static str, is_optimised: bool, is_position_independent: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Build {
    /// A position among the machines.
    machine: usize,
    compiler: Compiler,
}

struct Machine {
    toolchain: &'static Toolchain,
    /// For QEMU, a processor that has every feature.
    processor: &'static [&'static str],
    llc: &'static [&'static str],
    /// Builds take these in turn.
    features: [&'static str; 4],
}

const MACHINES: [Machine; 4] = [
    // With NEON, llc would flush subnormals.
    Machine {
        toolchain: &TOOLCHAINS[0],
        processor: &["-cpu", "cortex-a15"],
        llc: &["-mcpu=cortex-a9", "-mattr=-neon"],
        features: ["+neon", "+neon", "+hwdiv", "-neon"],
    },
    // libgcc has no routines for `half` here.
    Machine {
        toolchain: &TOOLCHAINS[1],
        processor: &["-cpu", "rv64,Zfh=true"],
        llc: &["-mattr=+m,+a,+f,+d,+zfh", "-target-abi=lp64d"],
        features: ["-zbb", "-zbb", "+zba,+zbb", "+unaligned"],
    },
    Machine {
        toolchain: &TOOLCHAINS[2],
        processor: &[],
        llc: &["-combiner-disabled"],
        features: ["-ssse3", "+ssse3", "-ssse3", "+sse41,+popcnt,+lzcnt,+bmi,+bmi2"],
    },
    Machine { toolchain: &TOOLCHAINS[3], processor: &[], llc: &[], features: [""; 4] },
];

/// llc has faults of its own with odd types, but seldom the same on two machines. A module means the same on all, so
/// any may speak for it. x86-64 is the quickest, where it needs no emulator. On every machine it garbles a
/// `<10 x i12>` that a call returns, so the last reference inlines the calls that it can.
pub const REFERENCES: [Build; 4] = [reference(2, false), reference(1, false), reference(0, false), reference(2, true)];

const fn reference(machine: usize, inlines: bool) -> Build {
    Build { machine, compiler: Compiler::Llvm { inlines } }
}

/// On each target, before and after the default pipeline and saturation.
pub fn builds(seed: u64) -> impl Iterator<Item = Build> {
    (0..MACHINES.len()).flat_map(|machine| [(machine, false), (machine, true)]).map(move |(machine, is_optimised)| {
        let turn = seed as usize + 2 * usize::from(is_optimised);
        let (features, is_position_independent) = (MACHINES[machine].features[turn % 4], turn.is_multiple_of(3));
        Build { machine, compiler: Compiler::Rulec { features, is_optimised, is_position_independent } }
    })
}

/// A folder with the driver for each machine, and the lines that name the machine in a module.
pub struct Workshop {
    pub folder: TempDir,
    headers: Vec<String>,
}

impl Workshop {
    pub fn new() -> Result<Workshop, Failed> {
        let (folder, mut headers) = (tempfile::tempdir()?, Vec::new());
        for Machine { toolchain: Toolchain { name, clang, gcc, .. }, .. } in MACHINES {
            let driver = repository("tests/random/driver.c");
            tool(gcc).args(["-O1", "-c", "-o", &format!("{name}.o")]).arg(driver).current_dir(&folder).succeed()?;
            let empty = tool(clang).args(["-S", "-emit-llvm", "-xc", "/dev/null", "-o-"]).succeed()?;
            headers.push(empty.split_inclusive('\n').filter(|line| line.starts_with("target ")).collect());
        }
        Ok(Workshop { folder, headers })
    }

    /// Gives the name of the file that it makes.
    fn compile(&self, Build { machine, compiler }: Build, module: &str) -> Result<&'static str, Failed> {
        let (folder, mut text) = (&self.folder, self.headers[machine].clone() + module);
        if let Compiler::Rulec { is_position_independent: true, .. } = compiler {
            text += "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\n";
        }
        fs::write(folder.path().join("in.ll"), text)?;
        let Compiler::Rulec { features, is_optimised, .. } = compiler else {
            if let Compiler::Llvm { inlines: true } = compiler {
                let opt = ["opt-22", "-passes=inline", "-inline-threshold=100000", "in.ll", "-S", "-o", "in.ll"];
                tool(&opt).current_dir(folder).succeed()?;
            }
            let mut llc = tool(&["llc-22", "-O0", "in.ll", "-filetype=obj", "-o", "out.o"]);
            llc.args(MACHINES[machine].llc).env("LLVM_DISABLE_SYMBOLIZATION", "1").current_dir(folder).succeed()?;
            return Ok("out.o");
        };
        let input = if is_optimised { "optimised.ll" } else { "in.ll" };
        if is_optimised {
            rulec(&["opt", "in.ll", "--passes", "default,saturate", "-o", input]).current_dir(folder).succeed()?;
            tool(&["llvm-as-22", "-disable-output", input]).current_dir(folder).succeed()?;
        }
        rulec(&["compile", input, &format!("--features={features}"), "-o", "out.s"]).current_dir(folder).succeed()?;
        Ok("out.s")
    }

    pub fn run(&self, build: Build, module: &str) -> Result<String, Failed> {
        let (Machine { toolchain, processor, .. }, code) = (&MACHINES[build.machine], self.compile(build, module)?);
        let driver = format!("{}.o", toolchain.name);
        tool(toolchain.gcc).args(["-no-pie", code, &driver, "-lm"]).current_dir(&self.folder).succeed()?;
        tool(toolchain.qemu).args(*processor).arg("./a.out").current_dir(&self.folder).succeed()
    }
}
