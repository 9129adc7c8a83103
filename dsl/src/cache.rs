//! Keeps what is known about a set of rule files on disk. Reading a checked library back is ten times as fast as checking
//! its files again.
//!
//! A file is a digest of all that its library was made from, a digest of its content, and that content. One that is
//! stale, damaged or half written is therefore only slow.

use crate::{Diagnostic, Library, Machine, Source, load};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// How many entries a folder holds. Libraries of the same files take the same one, so edits do not fill it.
const FILES: usize = 64;

/// Makes room for a file in a cache of `most` files, by removing the oldest and those that are longer than `longest`. Only
/// files whose names pass a test belong to it. A process that has one open only loses what it adds.
pub fn prune_cache(folder: &Path, is_own: impl Fn(&str) -> bool, most: usize, longest: u64) -> io::Result<()> {
    let own = fs::read_dir(folder)?.flatten().filter(|entry| is_own(&entry.file_name().to_string_lossy()));
    let mut files: Vec<_> = own.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
    files.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    for (age, (metadata, path)) in files.into_iter().enumerate() {
        if age + 1 >= most || metadata.len() > longest {
            _ = fs::remove_file(path);
        }
    }
    Ok(())
}

/// What `prepare` makes of the library that [`load`] gives. It is kept in a folder if there is one, so the same sources and
/// machine must always be prepared in the same way. With it comes a place for one more value that follows from it.
pub fn load_cached<T: Serialize + DeserializeOwned>(
    sources: &[Source],
    machine: Machine,
    folder: Option<&Path>,
    prepare: impl FnOnce(Library) -> T,
) -> Result<(T, Option<CacheEntry>), Vec<Diagnostic>> {
    let entry = folder.and_then(|folder| CacheEntry::new(&folder.join("libraries"), sources, &machine));
    let appendix = entry.as_ref().map(CacheEntry::appendix);
    if let Some(prepared) = entry.as_ref().and_then(CacheEntry::read) {
        return Ok((prepared, appendix));
    }
    let prepared = prepare(load(sources, machine)?);
    let Some(bytes) = entry.and_then(|entry| entry.write(&prepared)) else { return Ok((prepared, appendix)) };
    // What is read back takes a fifth of the memory, as most of it is never decoded.
    drop(prepared);
    Ok((postcard::from_bytes(&bytes).expect("what was just encoded can be decoded"), appendix))
}

/// A place for one value, which is lost when a rule file, the machine or this program changes.
pub struct CacheEntry {
    folder: PathBuf,
    /// The name of its file.
    number: u64,
    origin: [u8; 16],
}

impl CacheEntry {
    pub fn new(folder: &Path, sources: &[Source], machine: &Machine) -> Option<CacheEntry> {
        let (program, mut digest) = (std::env::current_exe().ok()?, Xxh3::new());
        (&program, postcard::to_allocvec(machine).ok()?).hash(&mut digest);
        sources.iter().for_each(|source| (&source.namespace, &source.path).hash(&mut digest));
        let number = digest.digest();
        // Another build of the program may check the same text differently.
        let build = program.metadata().ok()?;
        (build.len(), build.modified().ok()?).hash(&mut digest);
        sources.iter().for_each(|source| source.text.hash(&mut digest));
        Some(CacheEntry { folder: folder.to_owned(), number, origin: digest.digest128().to_le_bytes() })
    }

    /// Another place that is lost together with this one, and that never has the same file.
    fn appendix(&self) -> CacheEntry {
        let origin = xxh3_128(&self.origin).to_le_bytes();
        CacheEntry { folder: self.folder.clone(), number: self.number.wrapping_add(1), origin }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(self.number.to_string())
    }

    /// It depends on the origin, so that one process's header never vouches for the bytes of another.
    fn seal(&self, bytes: &[u8]) -> [u8; 16] {
        (xxh3_128(bytes) ^ u128::from_le_bytes(self.origin)).to_le_bytes()
    }

    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        let file = fs::read(self.path()).ok()?;
        let (digest, bytes) = file.strip_prefix(&self.origin)?.split_first_chunk()?;
        (self.seal(bytes) == *digest).then(|| postcard::from_bytes(bytes).ok())?
    }

    /// Gives the value as it is encoded, if it could be written.
    pub fn write(&self, value: &impl Serialize) -> Option<Vec<u8>> {
        let bytes = postcard::to_allocvec(value).ok()?;
        fs::create_dir_all(&self.folder).ok()?;
        prune_cache(&self.folder, |name| name.parse::<u64>().is_ok(), FILES, u64::MAX).ok()?;
        let mut file = File::create(self.path()).ok()?;
        [&self.origin[..], &self.seal(&bytes), &bytes].iter().try_for_each(|part| file.write_all(part)).ok()?;
        Some(bytes)
    }
}
