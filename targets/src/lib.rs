//! The built-in targets, embedded so that an installed binary needs no checkout.

use include_dir::{Dir, File, include_dir};

static FOLDERS: &[(&str, Dir)] = &[
    ("aarch64", include_dir!("$CARGO_MANIFEST_DIR/aarch64")),
    ("arm32", include_dir!("$CARGO_MANIFEST_DIR/arm32")),
    ("riscv64", include_dir!("$CARGO_MANIFEST_DIR/riscv64")),
    ("x86_64", include_dir!("$CARGO_MANIFEST_DIR/x86_64")),
];

/// The files of one target's folder.
pub struct Builtin {
    pub name: &'static str,
    /// The text of `target.toml`.
    pub description: &'static str,
    /// Each rule file's path within the folder and its text, in the order of the paths.
    pub rules: Vec<(&'static str, &'static str)>,
}

pub fn all() -> Vec<Builtin> {
    FOLDERS.iter().map(|(name, folder)| builtin(name, folder)).collect()
}

pub fn named(name: &str) -> Option<Builtin> {
    FOLDERS.iter().find(|(own, _)| *own == name).map(|(name, folder)| builtin(name, folder))
}

/// What `rulec target new` writes: a target that extends a built-in one, and changes nothing yet.
pub fn starter() -> Builtin {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");
    builtin("starter", &FOLDER)
}

fn builtin(name: &'static str, folder: &'static Dir) -> Builtin {
    let description = folder.get_file("target.toml").and_then(File::contents_utf8).unwrap_or_default();
    let mut rules = Vec::new();
    collect_rules(folder, &mut rules);
    rules.sort_unstable();
    Builtin { name, description, rules }
}

fn collect_rules(folder: &'static Dir, rules: &mut Vec<(&'static str, &'static str)>) {
    let texts = folder.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8()));
    rules.extend(texts.filter(|(path, _)| path.ends_with(".rules")));
    folder.dirs().for_each(|inner| collect_rules(inner, rules));
}
