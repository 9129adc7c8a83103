//! The rules that are built into the program: as text, and as the libraries that the build script prepared from that.

mod sources;

pub use sources::{GENERAL, MIDEND, general_sources, midend_sources, peephole_sources, shown_path};

use include_dir::{Dir, File, include_dir};
use rulec_dsl::Libraries;
use std::path::Path;

static PREPARED: Dir = include_dir!("$OUT_DIR/libraries");

/// Those, and a cache folder for any other rules or features.
pub fn libraries(folder: Option<&Path>) -> Libraries<'_> {
    Libraries { built_in: |name| PREPARED.get_file(name).map(File::contents), folder, ..Libraries::default() }
}
