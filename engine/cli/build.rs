//! Checks and indexes the built-in rules, so that a run with them starts at once and needs no cache. It also tells the
//! program the triple that it is built for, which cargo gives only to build scripts.

#[path = "src/built_in/sources.rs"]
mod sources;

use rulec_dsl::{Libraries, Source};
use rulec_target::{Description, Target};
use rulec_targets::Builtin;
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=RULEC_HOST={}", env::var("TARGET").unwrap_or_default());
    _ = fs::remove_dir_all(folder());
    fs::create_dir(folder()).expect("cargo's folder can be written");
    let export =
        |name: &str, bytes: &[u8]| fs::write(folder().join(name), bytes).expect("cargo's folder can be written");
    // A mistake in a file is left for the program to report, which shows its place.
    let libraries = Libraries { export, ..Libraries::default() };
    std::thread::scope(|scope| {
        for target in rulec_targets::all() {
            scope.spawn(move || prepare_target(&target, libraries));
        }
        for pointer_bits in [32, 64] {
            _ = rulec_passes::Rules::load(&Vec::from_iter(sources::peephole_sources()), pointer_bits, libraries);
        }
    });
}

fn folder() -> PathBuf {
    PathBuf::from(env::var_os("OUT_DIR").expect("cargo names a folder")).join("libraries")
}

/// With its default features.
fn prepare_target(target: &Builtin, libraries: Libraries) {
    let source = |&(path, text): &(&str, &'static str)| Source {
        path: sources::shown_path(target.name, path),
        namespace: target.name.to_owned(),
        text: text.into(),
    };
    let sources: Vec<_> = sources::general_sources().chain(target.rules.iter().map(source)).collect();
    if let Ok(description) = Description::layered(&[target.description]) {
        _ = Target::new(description, &sources, rulec_rules::LIBRARY, libraries);
    }
}
