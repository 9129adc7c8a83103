//! Keeps what is known about a set of rule files, in the program or on disk. Reading a checked library back is ten times as
//! fast as checking its files again.
//!
//! A library that is built into the program is named by the digest of all that it was made from, so a user's files never
//! find it. A file on disk is such a digest, a digest of its content, and that content. One that is stale, damaged or half
//! written is therefore only slow.

use crate::deferred::{decode, try_decode};
use crate::{Diagnostic, Library, Machine, Source, load};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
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

/// The places where prepared libraries are kept.
#[derive(Clone, Copy)]
pub struct Libraries<'a> {
    /// Finds one by its name among those that are built into the program.
    pub built_in: fn(&str) -> Option<&'static [u8]>,
    /// The cache for all others.
    pub folder: Option<&'a Path>,
    /// Is given each one that had to be prepared, and the name by which `built_in` will be asked for it.
    pub export: fn(&str, &[u8]),
}

impl Default for Libraries<'_> {
    fn default() -> Self {
        Libraries { built_in: |_| None, folder: None, export: |_, _| () }
    }
}

/// What `prepare` makes of the library that [`load`] gives. It is kept, so the same sources and machine must always be
/// prepared in the same way. With it comes a place for one more value that follows from it.
pub fn load_cached<T: Serialize + DeserializeOwned>(
    sources: &[Source],
    machine: Machine,
    libraries: Libraries,
    prepare: impl FnOnce(Library) -> T,
) -> Result<(T, Option<CacheEntry>), Vec<Diagnostic>> {
    let digests = Digests::new(sources, &machine);
    let entry = libraries.folder.and_then(|folder| digests.entry(&folder.join("libraries")));
    let (name, appendix) = (format!("{:x}", digests.content), entry.as_ref().map(CacheEntry::appendix));
    let built_in = (libraries.built_in)(&name).map(|bytes| decode(&Bytes::from_static(bytes)));
    if let Some(prepared) = built_in.or_else(|| entry.as_ref()?.read()) {
        return Ok((prepared, appendix));
    }
    let bytes = encode(&prepare(load(sources, machine)?));
    (libraries.export)(&name, &bytes);
    if let Some(entry) = entry {
        entry.write_encoded(&bytes);
    }
    // What is read back takes a fifth of the memory, as most of it is never decoded.
    Ok((decode(&bytes.into()), appendix))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("what is cached has only sequences of a known length")
}

struct Digests {
    /// Of the machine and the names of the files.
    names: u64,
    /// Of those, and of the texts that are not built in.
    content: u128,
}

impl Digests {
    fn new(sources: &[Source], machine: &Machine) -> Digests {
        let mut digest = Xxh3::new();
        digest.update(&encode(machine));
        sources.iter().for_each(|source| (&source.namespace, &source.path).hash(&mut digest));
        let names = digest.digest();
        for Source { text, .. } in sources {
            (text.len(), matches!(text, Cow::Owned(_)).then_some(text)).hash(&mut digest);
        }
        Digests { names, content: digest.digest128() }
    }

    fn entry(&self, folder: &Path) -> Option<CacheEntry> {
        let (program, mut digest) = (std::env::current_exe().ok()?, Xxh3::new());
        (&program, self.names).hash(&mut digest);
        let number = digest.digest();
        // Another build of the program may check the same text differently.
        let build = program.metadata().ok()?;
        (build.len(), build.modified().ok()?, self.content).hash(&mut digest);
        Some(CacheEntry { folder: folder.to_owned(), number, origin: digest.digest128().to_le_bytes() })
    }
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
        Digests::new(sources, machine).entry(folder)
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
        let file = Bytes::from(fs::read(self.path()).ok()?);
        let (digest, bytes) = file.strip_prefix(&self.origin)?.split_first_chunk()?;
        (self.seal(bytes) == *digest).then(|| try_decode(&file.slice_ref(bytes)))?
    }

    /// A value that cannot be written is only lost.
    pub fn write(&self, value: &impl Serialize) {
        self.write_encoded(&encode(value));
    }

    fn write_encoded(&self, bytes: &[u8]) {
        _ = fs::create_dir_all(&self.folder).and_then(|()| {
            prune_cache(&self.folder, |name| name.parse::<u64>().is_ok(), FILES, u64::MAX)?;
            let mut file = File::create(self.path())?;
            [&self.origin[..], &self.seal(bytes), bytes].iter().try_for_each(|part| file.write_all(part))
        });
    }
}
