//! The target-independent rule files, embedded so that an installed binary needs no checkout.
//!
//! `ops` gives each IR operation its meaning, `peephole` simplifies terms, `algebra` has the laws of saturation, and
//! `legalize` expands what a target cannot lower into operations that it can. `midend` has the further rules of the
//! passes, which code generation does not load.

/// The C library's functions for the operations that have no expansion, as TOML.
pub const LIBRARY: &str = include_str!("../library.toml");

/// The attributes and module flags that code generation honours or may pass over, as TOML.
pub const REQUESTS: &str = include_str!("../requests.toml");

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The path and text of every rule file that code generation loads, sorted by path.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().copied().filter(|(path, _)| !path.starts_with("midend/"))
}

/// The files of the `midend` folder. They see the names of `ops` and `peephole`.
pub fn midend_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().copied().filter(|(path, _)| path.starts_with("midend/"))
}
