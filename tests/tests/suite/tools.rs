//! The programs that tests run, and the files that they find their cases in.

use libtest_mimic::Failed;
use similar::TextDiff;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The tools that produce input for a target, and that assemble, link and run its output.
pub struct Toolchain {
    pub name: &'static str,
    pub clang: &'static [&'static str],
    pub gcc: &'static [&'static str],
    pub qemu: &'static [&'static str],
}

/// For the built-in targets.
pub const TOOLCHAINS: &[Toolchain] = &[
    Toolchain {
        name: "arm32",
        clang: &["clang-22", "--target=armv7a-linux-gnueabihf", "-mcpu=cortex-a9", "-mfpu=neon", "-marm"],
        gcc: &["arm-linux-gnueabihf-gcc", "-mfpu=neon"],
        qemu: &["qemu-arm", "-cpu", "cortex-a9", "-L", "/usr/arm-linux-gnueabihf"],
    },
    Toolchain {
        name: "riscv64",
        clang: &["clang-22", "--target=riscv64-linux-gnu", "-march=rv64imafd", "-mabi=lp64d"],
        gcc: &["riscv64-linux-gnu-gcc"],
        qemu: &["qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"],
    },
    Toolchain {
        name: "x86_64",
        clang: &["clang-22", "--target=x86_64-linux-gnu", "-march=x86-64"],
        gcc: &["x86_64-linux-gnu-gcc"],
        qemu: if cfg!(target_arch = "x86_64") { &["env"] } else { &["qemu-x86_64", "-L", "/usr/x86_64-linux-gnu"] },
    },
    Toolchain {
        name: "aarch64",
        clang: &["clang-22", "--target=aarch64-linux-gnu", "-march=armv8-a"],
        gcc: &["aarch64-linux-gnu-gcc"],
        qemu: &["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"],
    },
];

/// For the targets in `tests/targets/`, which have only integers.
pub const SMALL_TOOLCHAINS: &[Toolchain] = &[Toolchain {
    name: "mips32",
    clang: &["clang-22", "--target=mipsel-linux-gnu"],
    gcc: &["mipsel-linux-gnu-gcc"],
    qemu: &["qemu-mipsel"],
}];

impl Toolchain {
    pub fn is_built_in(&self) -> bool {
        TOOLCHAINS.iter().any(|built_in| built_in.name == self.name)
    }

    /// Whether its programs run without an emulator.
    pub fn is_native(&self) -> bool {
        self.qemu == ["env"]
    }

    /// Where the target's files are.
    pub fn folder(&self) -> PathBuf {
        repository(if self.is_built_in() { "targets" } else { "tests/targets" }).join(self.name)
    }

    /// What `--target` takes.
    pub fn target(&self) -> PathBuf {
        if self.is_built_in() { self.name.into() } else { self.folder() }
    }
}

const INSTALL: &str = "sudo apt-get install clang-22 llvm-22 gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user \
    gcc-riscv64-linux-gnu libc6-dev-riscv64-cross gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
    gcc-mipsel-linux-gnu libc6-dev-mipsel-cross gdb-multiarch libomp-22-dev csmith libcsmith-dev \
    glslang-tools spirv-tools";

/// The exit status of `timeout` when it cannot find its program.
const NOT_FOUND: i32 = 127;

/// A command that is stopped if it hangs, as a miscompiled loop may.
pub fn tool(words: &[&str]) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").args(words);
    command
}

pub fn rulec(arguments: &[&str]) -> Command {
    let mut command = tool(&[env!("CARGO_BIN_EXE_rulec-tests")]);
    command.args(arguments).env("NO_COLOR", "1");
    command
}

pub trait Run {
    /// Expects success and no warning, and gives the standard output.
    fn succeed(&mut self) -> Result<String, Failed>;
    /// Expects the status for bad input and no output, and gives the message.
    fn refuse(&mut self) -> Result<String, Failed>;
}

impl Run for Command {
    fn succeed(&mut self) -> Result<String, Failed> {
        let output = self.output()?;
        if !output.status.success() || !output.stderr.is_empty() {
            return Err(unexpected(self, &output));
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    fn refuse(&mut self) -> Result<String, Failed> {
        let output = self.output()?;
        if output.status.code() != Some(2) || !output.stdout.is_empty() {
            return Err(unexpected(self, &output));
        }
        Ok(String::from_utf8(output.stderr)?)
    }
}

fn unexpected(command: &Command, output: &Output) -> Failed {
    let hint =
        if output.status.code() == Some(NOT_FOUND) { format!("install the tools: {INSTALL}") } else { String::new() };
    format!("{command:?}\nended with {}\n{}{hint}", output.status, String::from_utf8_lossy(&output.stderr)).into()
}

/// A path within the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The name and path of each file in a folder of `tests/` that has one of the extensions.
pub fn cases(folder: &str, extensions: &[&str]) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(repository("tests").join(folder)).expect("the folder of cases exists");
    let mut cases: Vec<_> = entries
        .map(|entry| entry.expect("the folder of cases is readable"))
        .map(|entry| (format!("{folder}/{}", entry.file_name().display()), entry.path()))
        .filter(|(_, path)| extensions.iter().any(|&wanted| path.extension().is_some_and(|own| own == wanted)))
        .collect();
    cases.sort();
    cases
}

/// The seeds of a random test: the usual ones, or those that `SEEDS=100..200` asks for.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(asked) = std::env::var("SEEDS") else { return usual };
    let ends = asked.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    ends.expect("SEEDS is a range such as 100..200")
}

pub fn same(expected: &str, actual: &str) -> Result<(), Failed> {
    if expected == actual {
        return Ok(());
    }
    Err(TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").into())
}

pub fn mentions(text: &str, part: &str) -> Result<(), Failed> {
    if text.contains(part) { Ok(()) } else { Err(format!("expected `{part}` in:\n{text}").into()) }
}

/// Compares with a checked-in file, or rewrites that file if `BLESS` is set.
pub fn golden(path: &Path, actual: &str) -> Result<(), Failed> {
    if std::env::var_os("BLESS").is_some() {
        return Ok(fs::write(path, actual)?);
    }
    same(&fs::read_to_string(path).unwrap_or_default(), actual).map_err(|difference| {
        let difference = difference.message().unwrap_or_default();
        format!("{difference}if the change is wanted, run: BLESS=1 cargo test --test suite").into()
    })
}
