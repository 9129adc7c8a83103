//! Keeps checked libraries on disk. Reading one back is ten times as fast as checking its rule files again.
//!
//! A file is a digest of all that its library was made from, a digest of the library's bytes, and those bytes. One that
//! is stale or damaged is therefore only slow.

use crate::{Diagnostic, Library, Machine, Source};
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// How many files the cache holds. Libraries of the same files take the same one, so edits do not fill it.
const FILES: u64 = 64;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Makes [`load`] keep its results in a folder, for the rest of the process.
pub fn cache_libraries_in(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

/// Reads rule files, and gives either all that they define or all their errors.
pub fn load(sources: &[Source], machine: Machine) -> Result<Library, Vec<Diagnostic>> {
    let Some(entry) = Entry::new(sources, &machine) else { return crate::check::load(sources, machine) };
    if let Some(library) = entry.read() {
        return Ok(library);
    }
    crate::check::load(sources, machine).inspect(|library| _ = entry.write(library))
}

struct Entry {
    path: PathBuf,
    origin: [u8; 16],
}

impl Entry {
    fn new(sources: &[Source], machine: &Machine) -> Option<Entry> {
        let (folder, program, mut digest) = (FOLDER.get()?, std::env::current_exe().ok()?, Xxh3::new());
        (&program, postcard::to_allocvec(machine).ok()?).hash(&mut digest);
        sources.iter().for_each(|source| (&source.namespace, &source.path).hash(&mut digest));
        let path = folder.join(format!("libraries/{}", digest.digest() % FILES));
        // Another build of the program may check the same text differently.
        let build = program.metadata().ok()?;
        (build.len(), build.modified().ok()?).hash(&mut digest);
        sources.iter().for_each(|source| source.text.hash(&mut digest));
        Some(Entry { path, origin: digest.digest128().to_le_bytes() })
    }

    fn read(&self) -> Option<Library> {
        let file = std::fs::read(&self.path).ok()?;
        let (digest, bytes) = file.strip_prefix(&self.origin)?.split_first_chunk()?;
        (xxh3_128(bytes).to_le_bytes() == *digest).then(|| postcard::from_bytes(bytes).ok())?
    }

    fn write(&self, library: &Library) -> Option<()> {
        let (folder, bytes) = (self.path.parent()?, postcard::to_allocvec(library).ok()?);
        std::fs::create_dir_all(folder).ok()?;
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(&[&self.origin[..], &xxh3_128(&bytes).to_le_bytes(), &bytes].concat()).ok()?;
        file.persist(&self.path).ok().map(drop)
    }
}
