//! Lets build tools see the rules that come from files, as they see headers.
//!
//! Preprocessed text ends in a line marker that holds a digest of them. ccache hashes that, and since the marker names
//! no real file, it preprocesses each time. A machine that distcc sends the text to compares the digest with its own.

use crate::{Error, TextFile};
use xxhash_rust::xxh3::Xxh3;

const OPENING: &str = "# 1 \"rulec-rules-";

pub struct Stamp {
    pub files: Vec<TextFile>,
}

impl Stamp {
    /// Empty if all rules are built in, as the program's own identity then stands for them.
    pub fn marker(&self) -> String {
        if self.files.is_empty() {
            return String::new();
        }
        let mut digest = Xxh3::new();
        for file in &self.files {
            digest.update(&(file.text.len() as u64).to_le_bytes());
            digest.update(file.text.as_bytes());
        }
        format!("{OPENING}{:032x}\"\n", digest.digest128())
    }

    /// Refuses preprocessed text that was made for other rules.
    pub fn check(&self, path: &str) -> Result<(), Error> {
        let is_preprocessed = path.ends_with(".i") || path.ends_with(".ii");
        let bytes = if is_preprocessed { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
        match String::from_utf8_lossy(&bytes).lines().next_back() {
            Some(last) if last.starts_with(OPENING) && last != self.marker().trim_end() => {
                Err(Error::new(format!("`{path}` was preprocessed with other rules than these")))
            }
            _ => Ok(()),
        }
    }

    /// The arguments that make clang list the files as dependencies.
    pub fn dependencies(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|file| ["-Xclang".to_owned(), format!("-fdepfile-entry={}", file.name)])
    }
}
