//! The target-independent rule files, embedded so that an installed binary needs no checkout.
//!
//! `ops` gives each IR operation its meaning, `peephole` simplifies terms, `algebra` has the laws of saturation, and
//! `legalize` expands what a target cannot lower into operations that it can. `midend` has the further rules of the
//! passes, which code generation does not load.

use include_dir::{Dir, include_dir};
use std::sync::LazyLock;

/// The C library's functions for the operations that have no expansion, as TOML.
pub const LIBRARY: &str = include_str!("../library.toml");

/// The attributes and module flags that code generation honours or may pass over, as TOML.
pub const REQUESTS: &str = include_str!("../requests.toml");

static FOLDERS: [(&str, Dir); 5] = [
    ("ops", include_dir!("$CARGO_MANIFEST_DIR/ops")),
    ("peephole", include_dir!("$CARGO_MANIFEST_DIR/peephole")),
    ("algebra", include_dir!("$CARGO_MANIFEST_DIR/algebra")),
    ("legalize", include_dir!("$CARGO_MANIFEST_DIR/legalize")),
    ("midend", include_dir!("$CARGO_MANIFEST_DIR/midend")),
];

/// The path and text of every rule file that code generation loads, sorted by path.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().filter(|(path, _)| !path.starts_with("midend/"))
}

/// The files of the `midend` folder. They see the names of `ops` and `peephole`.
pub fn midend_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    all().filter(|(path, _)| path.starts_with("midend/"))
}

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    static FILES: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
        let files = FOLDERS.iter().flat_map(|(name, folder)| folder.files().map(move |file| (name, file)));
        let mut files: Vec<_> = files
            .filter(|(_, file)| file.path().extension().is_some_and(|extension| extension == "rules"))
            .filter_map(|(name, file)| Some((format!("{name}/{}", file.path().display()), file.contents_utf8()?)))
            .collect();
        files.sort();
        files
    });
    FILES.iter().map(|(path, text)| (path.as_str(), *text))
}
