//! The paths and namespaces of the built-in rule files. The build script must use the same ones, so it includes this file.

use rulec_dsl::Source;

/// The namespace of the rules that every target shares.
pub const GENERAL: &str = "core";
/// The namespace of the rules that only `peephole` loads.
pub const MIDEND: &str = "midend";

fn source(namespace: &str, (path, text): (&str, &'static str)) -> Source {
    Source { path: format!("rules/{path}"), namespace: namespace.to_owned(), text: text.into() }
}

pub fn general_sources() -> impl Iterator<Item = Source> {
    rulec_rules::files().map(|file| source(GENERAL, file))
}

pub fn midend_sources() -> impl Iterator<Item = Source> {
    rulec_rules::midend_files().map(|file| source(MIDEND, file))
}

/// The general files without the expansions, and those of the pass itself.
pub fn peephole_sources() -> impl Iterator<Item = Source> {
    general_sources().filter(|source| !source.path.starts_with("rules/legalize/")).chain(midend_sources())
}

/// What messages call a file of a built-in target.
pub fn shown_path(target: &str, path: &str) -> String {
    format!("targets/{target}/{path}")
}
