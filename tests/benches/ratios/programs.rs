//! The programs that are measured: C libraries from published crates, each with a `main` in `programs/`.

use crate::tools::{Run, repository, tool};
use libtest_mimic::Failed;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name of a program, its crate and version, the folder of its sources there, and how the names of those start.
const CRATES: [(&str, &str, &str, &str, &str); 8] = [
    ("lz4", "lz4-sys", "1.11.1", "liblz4/lib", "lz4. lz4hc"),
    ("zlib", "libz-sys", "1.1.33", "src/zlib", "adler32 compress crc32 deflate inf trees uncompr zutil"),
    ("bzip2", "bzip2-sys", "0.1.13", "bzip2-1.0.8", "blocksort bzlib compress crctable decompress huffman randtable"),
    ("lua", "lua-src", "551.1.1", "lua-5.4.9", "l"),
    ("stb", "stb-sys", "0.6.0", "vendor/stb", ""),
    ("xxhash", "xxhash-c-sys", "0.8.7", "src/c", "xxhash"),
    ("blake3", "blake3", "1.8.9", "c", "blake3. blake3_dispatch blake3_portable"),
    ("sqlite", "libsqlite3-sys", "0.41.0", "sqlite3", "sqlite3."),
];

/// Lua hashes alike in every run, and BLAKE3 uses the vectors that every processor of a target has.
const DEFINITIONS: [&str; 5] = [
    "-Dluai_makeseed(L)=0",
    "-DBLAKE3_USE_NEON=__ARM_NEON",
    "-DBLAKE3_NO_SSE41",
    "-DBLAKE3_NO_AVX2",
    "-DBLAKE3_NO_AVX512",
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
    let program = |(name, package, _, within, starts): (&'static str, &str, &str, &str, &str)| {
        let found = metadata["packages"].as_array().into_iter().flatten().find(|each| each["name"] == package);
        let manifest = found.and_then(|found| found["manifest_path"].as_str()).ok_or("a crate is missing")?;
        let root = Path::new(manifest).with_file_name(within);
        let mut sources = fs::read_dir(&root)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        let is_wanted =
            |file: &str| file.ends_with(".c") && starts.split_whitespace().any(|start| file.starts_with(start));
        sources.retain(|path| path.file_name().and_then(OsStr::to_str).is_some_and(is_wanted));
        sources.sort();
        sources.push(repository("tests").join(format!("benches/ratios/programs/{name}_main.c")));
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
            compile.args(&clang[1..]).args(flags).args(DEFINITIONS).args(["-w", "-fno-pic", "-c", "-emit-llvm", "-I"]);
            compile.arg(&self.root).args(&self.sources).current_dir(&folder).succeed()?;
            let parts =
                self.sources.iter().filter_map(|source| Some(folder.join(source.file_name()?).with_extension("bc")));
            tool(&["llvm-link-22", "-S", "-o"]).arg(&whole).args(parts).succeed()?;
        }
        Ok(whole)
    }
}
