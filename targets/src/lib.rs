//! The built-in targets, embedded so that an installed binary needs no checkout.

const NAMES: [&str; 4] = ["aarch64", "arm32", "riscv64", "x86_64"];

/// The path and text of each file, in the order of the paths.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The files of one target's folder.
pub struct Builtin {
    pub name: &'static str,
    /// The text of `target.toml`.
    pub description: &'static str,
    /// Each rule file's path within the folder and its text, in the order of the paths.
    pub rules: Vec<(&'static str, &'static str)>,
}

pub fn all() -> Vec<Builtin> {
    NAMES.map(builtin).into()
}

pub fn named(name: &str) -> Option<Builtin> {
    NAMES.into_iter().find(|own| *own == name).map(builtin)
}

/// What `rulec target new` writes: a target that extends a built-in one, and changes nothing yet.
pub fn starter() -> Builtin {
    builtin("starter")
}

fn builtin(name: &'static str) -> Builtin {
    let files = FILES.iter().filter_map(|&(path, text)| Some((path.strip_prefix(name)?.strip_prefix('/')?, text)));
    let description = files.clone().find(|(path, _)| *path == "target.toml").map_or("", |(_, text)| text);
    Builtin { name, description, rules: files.filter(|(path, _)| path.ends_with(".rules")).collect() }
}
