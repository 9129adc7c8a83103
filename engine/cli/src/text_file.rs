//! Input files, read as text.

use crate::Error;
use std::io;
use std::path::Path;

/// A module or a rule file: its text, and the name that errors call it by.
#[derive(Clone, Debug)]
pub struct TextFile {
    pub(crate) name: String,
    pub(crate) text: String,
}

impl TextFile {
    /// A file that is in memory already.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> TextFile {
        TextFile { name: name.into(), text: text.into() }
    }

    /// Reads a file, which must be UTF-8.
    pub fn read(path: impl AsRef<Path>) -> Result<TextFile, Error> {
        TextFile::decode(path.as_ref().display().to_string(), std::fs::read(path))
    }

    pub(crate) fn decode(name: String, contents: io::Result<Vec<u8>>) -> Result<TextFile, Error> {
        let bytes = contents.map_err(|error| Error::new(format!("cannot read `{name}`: {error}")))?;
        if rulec_ir::is_bitcode(&bytes) {
            let error = Error::new(format!("`{name}` is LLVM bitcode, and rulec reads only the text form"));
            return Err(error.help("convert it with `llvm-dis`, or run clang with `-S -emit-llvm`"));
        }
        match String::from_utf8(bytes) {
            // Where lines end in a lone CR, the first comment would otherwise run to the end of the file.
            Ok(text) if !text.contains('\n') => Ok(TextFile { name, text: text.replace('\r', "\n") }),
            Ok(text) => Ok(TextFile { name, text }),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.split(|&byte| byte == b'\n').count();
                Err(Error::new(format!("line {line} of `{name}` is not UTF-8 text")))
            }
        }
    }
}
