//! Lists the targets' files, so that each is embedded as a string. Unlike bytes, that needs no pass over it to be used as text.

use std::path::Path;
use std::{env, fs};

fn main() {
    let mut paths = Vec::new();
    for folder in ["aarch64", "arm32", "riscv64", "x86_64", "starter"] {
        println!("cargo::rerun-if-changed={folder}");
        let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.expect("the folder is readable"));
        paths.extend(
            files
                .map(|file| file.path().display().to_string())
                .filter(|path| path.ends_with(".rules") || path.ends_with("/target.toml")),
        );
    }
    paths.sort();
    let entry = |path| format!(r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))),"#);
    let list = Path::new(&env::var_os("OUT_DIR").expect("cargo names a folder")).join("files.rs");
    fs::write(list, format!("&[{}]", String::from_iter(paths.iter().map(entry))))
        .expect("cargo's folder can be written");
}
