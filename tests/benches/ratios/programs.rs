//! The programs that are measured: C libraries from published crates, each with a `main` in `programs/`.

use crate::tools::{Run, repository, tool};
use libtest_mimic::Failed;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name of a program, its crate and version, the folder of its sources there, and those of them that are left out.
const CRATES: [(&str, &str, &str, &str, &[&str]); 4] = [
    ("zlib", "libz-sys", "1.1.33", "src/zlib", &["gzclose.c", "gzlib.c", "gzread.c", "gzwrite.c"]),
    (
        "bzip2",
        "bzip2-sys",
        "0.1.13",
        "bzip2-1.0.8",
        &["bzip2.c", "bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"],
    ),
    ("lua", "lua-src", "551.1.1", "lua-5.4.9", &[]),
    ("sqlite", "libsqlite3-sys", "0.41.0", "sqlite3", &["wasm32-wasi-vfs.c"]),
];

pub struct Program {
    pub name: &'static str,
    root: PathBuf,
    sources: Vec<PathBuf>,
    folder: PathBuf,
}

/// Has cargo download the crates, without building them.
pub fn fetch(folder: &Path) -> Result<Vec<Program>, Failed> {
    let dependencies = CRATES.map(|(_, name, version, ..)| format!("{name} = \"={version}\"\n")).concat();
    let manifest = "[workspace]\n[package]\nname = \"sources\"\nedition = \"2024\"\n[lib]\npath = \"none.rs\"\n";
    fs::create_dir_all(folder)?;
    fs::write(folder.join("Cargo.toml"), format!("{manifest}[dependencies]\n{dependencies}"))?;
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "-q", "--format-version=1"]).current_dir(folder).succeed()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let program = |(name, package, _, within, omitted): (&'static str, &str, &str, &str, &[&str])| {
        let found = metadata["packages"].as_array().into_iter().flatten().find(|each| each["name"] == package);
        let manifest = found.and_then(|found| found["manifest_path"].as_str()).ok_or("a crate is missing")?;
        let root = Path::new(manifest).with_file_name(within);
        let mut sources = fs::read_dir(&root)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        sources.retain(|path| {
            path.extension().is_some_and(|end| end == "c") && !omitted.iter().any(|file| path.ends_with(file))
        });
        sources.sort();
        sources.push(repository("tests").join(format!("benches/ratios/programs/{name}.c")));
        Ok(Program { name, root, sources, folder: folder.join(name) })
    };
    CRATES.into_iter().map(program).collect()
}

impl Program {
    /// The whole program as one module, which is built once.
    pub fn module(&self, flavour: &str, clang: &[&str], flags: &[&str]) -> Result<PathBuf, Failed> {
        let folder = self.folder.join(flavour);
        let whole = folder.join("whole.ll");
        if !whole.exists() {
            fs::create_dir_all(&folder)?;
            let mut compile = Command::new(clang[0]);
            compile.args(&clang[1..]).args(flags).args([
                "-w",
                "-fno-pic",
                "-Dluai_makeseed(L)=0",
                "-c",
                "-emit-llvm",
                "-I",
            ]);
            compile.arg(&self.root).args(&self.sources).current_dir(&folder).succeed()?;
            let parts =
                self.sources.iter().filter_map(|source| Some(folder.join(source.file_name()?).with_extension("bc")));
            tool(&["llvm-link-22", "-S", "-o"]).arg(&whole).args(parts).succeed()?;
        }
        Ok(whole)
    }
}
