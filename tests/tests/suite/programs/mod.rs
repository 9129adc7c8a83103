//! Each program in `programs/` must print under QEMU what gcc's build of it prints, on every built-in target.
//! Those in `programs/TARGET/` are for one target, and those in `programs/integer/` also run on the small ones.
//!
//! `NAME.peer.c` is a second file of `NAME.c`. rulec compiles each of the two in turn while gcc compiles the other, so
//! calls cross between the compilers both ways. clang stands in for gcc where gcc cannot read the program: for an
//! `.ll` file, and for C that says `// reference: clang`. A line `// flags: …` gives both compilers more options.
//! Where neither is right, lines `// prints: …` state the output.

mod debugger;
mod stepping;

use crate::tools::{Run, SMALL_TOOLCHAINS, TOOLCHAINS, Toolchain, cases, rulec, same, tool};
use libtest_mimic::{Failed, Trial};
use std::fs;
use std::path::{Path, PathBuf};

/// The flags of clang, and those of the linker.
#[derive(Clone, Copy)]
pub struct Mode {
    name: &'static str,
    compile: &'static [&'static str],
    link: &'static [&'static str],
}

pub const MODES: [Mode; 4] = [
    Mode { name: "O0", compile: &["-O0", "-fno-pic"], link: &["-static"] },
    Mode { name: "O2", compile: &["-O2", "-fno-pic"], link: &["-static"] },
    Mode { name: "pic", compile: &["-O2", "-fPIC", "-g"], link: &["-pie", "-Wl,-z,text"] },
    Mode { name: "pie", compile: &["-Os", "-fPIE"], link: &["-pie", "-Wl,-z,text"] },
];

const C_FLAGS: [&str; 3] = ["-w", "-Wno-psabi", "-ffp-contract=off"];

pub fn trials() -> Vec<Trial> {
    let mut trials = debugger::trials();
    trials.extend(stepping::trials());
    for toolchain in TOOLCHAINS.iter().chain(SMALL_TOOLCHAINS) {
        let folders = ["programs/integer".to_owned(), "programs".to_owned(), format!("programs/{}", toolchain.name)];
        let (folders, modes) =
            if toolchain.is_built_in() { (&folders[..], &MODES[..]) } else { (&folders[..1], &MODES[..2]) };
        let programs = folders.iter().flat_map(|folder| cases(folder, &["c", "cpp", "ll"]));
        for (name, path) in programs.filter(|(name, _)| !name.ends_with(".peer.c")) {
            for &mode in if is_ir(&path) { &modes[..1] } else { modes } {
                let path = path.clone();
                let name = format!("{name}/{}/{}", toolchain.name, mode.name);
                trials.push(Trial::test(name, move || compare(toolchain, mode, &path)));
            }
        }
    }
    trials
}

fn is_ir(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension == "ll")
}

fn lines_of(source: &Path, prefix: &str) -> Result<Vec<String>, Failed> {
    Ok(fs::read_to_string(source)?.lines().filter_map(|line| line.strip_prefix(prefix)).map(str::to_owned).collect())
}

fn flags_of(source: &Path) -> Result<Vec<String>, Failed> {
    Ok(lines_of(source, "// flags: ")?.iter().flat_map(|line| line.split_whitespace()).map(str::to_owned).collect())
}

pub fn compare(toolchain: &Toolchain, mode: Mode, program: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let build = Build { toolchain, mode, folder: folder.path() };
    let sources: Vec<_> =
        [program.to_owned(), program.with_extension("peer.c")].into_iter().filter(|path| path.exists()).collect();
    let objects: Vec<_> = sources.iter().map(|source| build.with_reference(source)).collect::<Result<_, _>>()?;
    let stated = lines_of(program, "// prints: ")?;
    let expected = if stated.is_empty() { build.run(&objects)? } else { stated.join("\n") + "\n" };
    for (position, source) in sources.iter().enumerate() {
        let mut parts = objects.clone();
        parts[position] = build.with_rulec(source)?;
        same(&expected, &build.run(&parts)?)?;
    }
    Ok(())
}

struct Build<'a> {
    toolchain: &'a Toolchain,
    mode: Mode,
    folder: &'a Path,
}

impl Build<'_> {
    fn product(&self, source: &Path, extension: &str) -> PathBuf {
        self.folder.join(source.file_name().unwrap_or_default()).with_extension(extension)
    }

    fn with_reference(&self, source: &Path) -> Result<PathBuf, Failed> {
        let needs_clang = is_ir(source) || fs::read_to_string(source)?.contains("// reference: clang");
        let compiler = if needs_clang { self.toolchain.clang } else { self.toolchain.gcc };
        let object = self.product(source, "o");
        tool(compiler)
            .args(C_FLAGS)
            .args(flags_of(source)?)
            .args(["-c", "-fPIC", "-o"])
            .arg(&object)
            .arg(source)
            .succeed()?;
        Ok(object)
    }

    fn with_rulec(&self, source: &Path) -> Result<PathBuf, Failed> {
        let (module, assembly) = (self.product(source, "ll"), self.product(source, "s"));
        if is_ir(source) {
            fs::copy(source, &module)?;
        } else {
            let mut clang = tool(self.toolchain.clang);
            clang
                .args(C_FLAGS)
                .args(self.mode.compile)
                .args(flags_of(source)?)
                .args(["-S", "-emit-llvm", "-o"])
                .arg(&module)
                .arg(source)
                .succeed()?;
        }
        rulec(&["compile", "-o"]).arg(&assembly).arg("--target").arg(self.toolchain.target()).arg(module).succeed()?;
        Ok(assembly)
    }

    fn run(&self, parts: &[PathBuf]) -> Result<String, Failed> {
        let program = self.folder.join("program");
        let libraries = ["-Wl,--as-needed", "-lstdc++", "-lm", "-latomic", "-pthread"];
        let libraries = libraries.into_iter().filter(|&name| name != "-lstdc++" || self.toolchain.is_built_in());
        // This linker takes any offset from the thread pointer in a PIE for a relocation of the text, even gcc's.
        let excused = if (self.toolchain.name, self.mode.name) == ("riscv64", "pie") { "-Wl,-z,text" } else { "" };
        let flags = self.mode.link.iter().filter(|&&flag| flag != excused);
        tool(self.toolchain.gcc).args(flags).args(parts).args(libraries).arg("-o").arg(&program).succeed()?;
        tool(self.toolchain.qemu).arg(program).current_dir(self.folder).succeed()
    }
}
