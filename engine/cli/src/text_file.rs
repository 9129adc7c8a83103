//! Input files, read as text.

use crate::error::Excerpt;
use crate::{BinaryFile, Error};
use rulec_dsl::Source;
use rulec_ir::Module;
use std::io;
use std::ops::Range;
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
        let BinaryFile { name, bytes } = BinaryFile::received(name, contents)?;
        if rulec_spirv::is_spirv(&bytes) {
            let error = Error::new(format!("`{name}` is a SPIR-V binary, and text is needed here"));
            return Err(error.help("all that applies to SPIR-V is `rulec opt --passes sroa`"));
        }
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

    /// As a rule file, which is a namespace by itself.
    pub(crate) fn source(&self) -> Source {
        Source { path: self.name.clone(), namespace: self.name.clone(), text: self.text.clone().into() }
    }

    /// As a module that has not been checked yet.
    pub(crate) fn parse(&self) -> Result<Module, Error> {
        let module = rulec_ir::read(&self.text).map_err(|error| self.invalid(error))?;
        Ok(Module { name: self.name.clone(), ..module })
    }

    pub(crate) fn check(&self, module: &Module) -> Result<(), Error> {
        rulec_ir::check(module).map_err(|error| self.invalid(error))
    }

    /// As a checked module.
    pub(crate) fn module(&self) -> Result<Module, Error> {
        let module = self.parse()?;
        self.check(&module).map(|()| module)
    }

    pub(crate) fn invalid(&self, error: rulec_ir::Error) -> Error {
        Error::at(error.message, [self.excerpt(error.span.range())])
    }

    pub(crate) fn excerpt(&self, range: Range<usize>) -> Excerpt {
        Excerpt::new(&self.name, &self.text, range)
    }

    /// The rest of the line that an offset is in.
    pub(crate) fn line_from(&self, offset: u32) -> &str {
        self.text.get(offset as usize..).and_then(|rest| rest.lines().next()).unwrap_or_default().trim_end()
    }

    pub(crate) fn line_excerpt(&self, offset: u32) -> Excerpt {
        self.excerpt(offset as usize..offset as usize + self.line_from(offset).len())
    }
}

pub(crate) fn line_number(text: &str, offset: u32) -> usize {
    text.bytes().take(offset as usize).filter(|byte| *byte == b'\n').count() + 1
}
