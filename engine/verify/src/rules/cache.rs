//! Remembers verdicts between runs, in a file that only grows by whole lines.
//!
//! A line carries a checksum of its verdict, its claim's fingerprint and the prover that judged it. So a line that is
//! damaged, torn by another process, or written by another version is passed over, and the claim is proved again.

use super::{Judgement, Prover, Verdict};
use rustc_hash::FxHashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

/// Each build of the program and each setting of the prover has a file. Only this many are kept.
const MAX_FILES: usize = 16;
/// A longer file is started afresh.
const MAX_FILE_BYTES: u64 = 1 << 23;
const PREFIX: &str = "proofs-";

pub struct Cache {
    /// A hash of the running program and of the prover's settings.
    prover: u128,
    known: FxHashMap<u128, Judgement>,
    /// `None` in a folder that can only be read.
    file: Option<File>,
}

impl Cache {
    pub fn open(folder: &Path, prover: &Prover) -> io::Result<Cache> {
        let program = xxh3_128(&fs::read(std::env::current_exe()?)?);
        let prover = xxh3_128(format!("{program} {prover:?}").as_bytes());
        let path = folder.join(format!("{PREFIX}{prover:032x}"));
        fs::create_dir_all(folder)?;
        rulec_dsl::prune_cache(folder, |name| name.starts_with(PREFIX), MAX_FILES, MAX_FILE_BYTES)?;
        let mut cache = Cache {
            prover,
            known: FxHashMap::default(),
            file: File::options().append(true).create(true).open(&path).ok(),
        };
        cache.known = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default())
            .lines()
            .filter_map(|line| cache.parse(line))
            .collect();
        Ok(cache)
    }

    fn checksum(&self, entry: &str) -> String {
        format!("{:032x}", xxh3_128(format!("{} {entry}", self.prover).as_bytes()))
    }

    fn parse(&self, line: &str) -> Option<(u128, Judgement)> {
        let (_, entry) = line.split_once(' ').filter(|(checksum, entry)| *checksum == self.checksum(entry))?;
        serde_json::from_str(entry).ok()
    }

    pub fn get(&self, fingerprint: u128) -> Option<&Judgement> {
        self.known.get(&fingerprint)
    }

    /// A failure to write costs only time later, so it is not reported.
    pub fn put(&self, fingerprint: u128, judgement: &Judgement) {
        // A counterexample points into the text of one rule.
        let is_lasting = !matches!(judgement.verdict, Verdict::Refuted(_));
        if let (Some(mut file), true, Ok(entry)) =
            (self.file.as_ref(), is_lasting, serde_json::to_string(&(fingerprint, judgement)))
        {
            _ = file.write_all(format!("\n{} {entry}\n", self.checksum(&entry)).as_bytes());
        }
    }
}
