//! Input files, read as bytes.

use crate::{Error, TextFile};
use std::io;
use std::path::Path;

/// A SPIR-V module: its bytes, and the name that errors call it by.
#[derive(Clone, Debug)]
pub struct BinaryFile {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl BinaryFile {
    /// A file that is in memory already.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> BinaryFile {
        BinaryFile { name: name.into(), bytes: bytes.into() }
    }

    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<BinaryFile, Error> {
        BinaryFile::received(path.as_ref().display().to_string(), std::fs::read(path))
    }

    pub(crate) fn received(name: String, contents: io::Result<Vec<u8>>) -> Result<BinaryFile, Error> {
        let bytes = contents.map_err(|error| Error::new(format!("cannot read `{name}`: {error}")))?;
        Ok(BinaryFile { name, bytes })
    }

    /// Whether it is SPIR-V, or the remains of it. A shader that is cut to nothing must not pass for empty IR.
    pub(crate) fn is_spirv(&self) -> bool {
        let is_no_text = || self.bytes.len() < size_of::<u32>() || self.bytes.contains(&0);
        rulec_spirv::is_spirv(&self.bytes) || (self.name.ends_with(".spv") && is_no_text())
    }

    pub(crate) fn into_text(self) -> Result<TextFile, Error> {
        TextFile::decode(self.name, Ok(self.bytes))
    }
}
