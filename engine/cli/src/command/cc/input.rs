//! Tells the language of an input from `-x` or from its name.

use std::path::Path;

/// What `-x` calls each language, and the extensions of its files.
const EXTENSIONS: [(&str, &[&str]); 9] = [
    ("c", &["c"]),
    ("cpp-output", &["i"]),
    ("c-header", &["h"]),
    ("c++", &["cc", "cp", "cxx", "cpp", "CPP", "c++", "C"]),
    ("c++-cpp-output", &["ii"]),
    ("c++-header", &["hh", "H", "hp", "hxx", "hpp", "HPP", "h++", "tcc"]),
    ("assembler", &["s"]),
    ("assembler-with-cpp", &["S", "sx"]),
    ("ir", &["ll", "bc"]),
];

/// Whether the command is `cc`, or `c++`, which takes the files of C for C++ and links its library.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    C,
    Cxx,
}

/// The way that an input takes through the tools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// For clang to turn into IR.
    Source,
    /// For clang to precompile.
    Header,
    /// As text or as bitcode.
    Ir,
    Assembly,
    /// Assembly that must be preprocessed.
    AssemblySource,
}

pub struct Input {
    pub path: String,
    /// As `-x` calls it.
    pub language: String,
    /// Where its object goes among the linker's arguments.
    pub position: usize,
}

/// The language that a file's name implies. `None` for a file that is the linker's.
pub fn language_of(path: &str, mode: Mode) -> Option<&'static str> {
    let extension = if path == "-" { "c" } else { Path::new(path).extension()?.to_str()? };
    let (language, _) = EXTENSIONS.iter().find(|(_, extensions)| extensions.contains(&extension))?;
    Some(match (mode, *language) {
        (Mode::Cxx, "c") => "c++",
        (Mode::Cxx, "cpp-output") => "c++-cpp-output",
        (Mode::Cxx, "c-header") => "c++-header",
        (_, language) => language,
    })
}

impl Input {
    pub fn kind(&self) -> Kind {
        match self.language.as_str() {
            "ir" => Kind::Ir,
            "assembler" => Kind::Assembly,
            "assembler-with-cpp" => Kind::AssemblySource,
            language if language.ends_with("-header") => Kind::Header,
            _ => Kind::Source,
        }
    }

    /// Whether the preprocessor has work to do on it.
    pub fn needs_preprocessing(&self) -> bool {
        !matches!(self.kind(), Kind::Ir | Kind::Assembly) && !self.language.ends_with("cpp-output")
    }
}
