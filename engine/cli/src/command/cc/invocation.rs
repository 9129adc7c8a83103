//! Sorts gcc's arguments by the program that needs them.

use crate::{Error, TextFile};
use std::path::Path;

/// How deep response files may name each other.
const MAX_RESPONSE_DEPTH: u32 = 16;

/// The options whose value is the next argument.
const WITH_VALUE: &str = "-o -x -I -D -U -L -l -B -T -u -z -e -include -imacros -isystem -iquote -idirafter -isysroot \
    -iprefix -iwithprefix -iwithprefixbefore -MF -MT -MQ -MJ -Xlinker -Xassembler -Xpreprocessor -Xclang --param \
    --sysroot --serialize-diagnostics";
const FOR_LINKER: &str = "-static -static-pie -shared -rdynamic -pie -no-pie -nostdlib -nostartfiles -nodefaultlibs \
    -nolibc -s -r -e -Xlinker -static-libgcc -shared-libgcc";
const PREFIXES_FOR_LINKER: [&str; 8] = ["-l", "-L", "-Wl,", "-T", "-B", "-u", "-z", "-fuse-ld="];
/// These need a run-time library of clang's, which the target's linker does not have.
const PREFIXES_FOR_COUNTERS: [&str; 5] =
    ["--coverage", "-coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate"];
const FOR_UNWIND_TABLES: [&str; 2] = ["unwind-tables", "asynchronous-unwind-tables"];

/// The last step to take. An earlier one wins, as in gcc.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// clang does all that is asked.
    Front,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// For clang to turn into IR.
    Source,
    Ir,
    Assembly,
    /// Assembly that must be preprocessed.
    AssemblySource,
}

pub struct Input {
    pub path: String,
    pub language: Language,
    /// The `-x` that it was given under, or `none`.
    pub stated: String,
    /// Where its object goes among the linker's arguments.
    pub position: usize,
}

#[derive(Default)]
pub struct Invocation {
    pub stage: Stage,
    pub output: Option<String>,
    /// What follows the last `-O`.
    pub level: Option<String>,
    pub inputs: Vec<Input>,
    /// The objects and libraries among the linker's arguments.
    pub objects: Vec<String>,
    pub response_files: Vec<String>,
    pub front: Vec<String>,
    pub assembler: Vec<String>,
    pub linker: Vec<String>,
}

impl Invocation {
    pub fn parse(arguments: &[String]) -> Result<Invocation, Error> {
        let (mut invocation, mut stated) = (Invocation::default(), "none".to_owned());
        let mut arguments = expand(arguments, 0, &mut invocation.response_files)?.into_iter();
        while let Some(argument) = arguments.next() {
            let missing = || Error::new(format!("`{argument}` needs a value"));
            let takes_value = WITH_VALUE.split_whitespace().any(|option| option == argument);
            let value = takes_value.then(|| arguments.next().ok_or_else(missing)).transpose()?;
            match argument.split_at_checked(2) {
                Some(("-o", joined)) => invocation.output = Some(value.unwrap_or(joined.to_owned())),
                Some(("-x", joined)) => stated = value.unwrap_or(joined.to_owned()),
                Some(("-O", level)) => invocation.level = Some(level.to_owned()),
                _ if argument.starts_with('-') && argument != "-" => invocation.option(argument, value),
                _ => invocation.input(argument, &stated),
            }
        }
        if invocation.output.is_some() && invocation.inputs.len() > 1 && invocation.stage != Stage::Link {
            return Err(Error::new("`-o` names one file, but with `-c`, `-S` or `-E` each input gives its own"));
        }
        if let Some(option) = invocation.find(&PREFIXES_FOR_COUNTERS) {
            return Err(Error::new(format!("`{option}` is not supported: rulec cannot link the library of counters")));
        }
        Ok(invocation)
    }

    /// A warning for what is asked of the code and not done, where the IR would not tell that from clang's default.
    pub fn unmet(&self) -> Option<Error> {
        let is_about_tables = |option: &&String| {
            let name = option.strip_prefix("-fno-").or(option.strip_prefix("-f"));
            name.is_some_and(|name| FOR_UNWIND_TABLES.contains(&name))
        };
        let option = self.front.iter().rfind(is_about_tables).filter(|option| !option.starts_with("-fno-"))?;
        let makes_code = self.stage != Stage::Front && !self.inputs.is_empty();
        makes_code.then(|| Error::new(format!("rulec emits no unwind tables, so `{option}` is ignored")))
    }

    fn option(&mut self, option: String, value: Option<String>) {
        let stage = match option.as_str() {
            "-E" | "-M" | "-MM" | "-fsyntax-only" | "-###" => Stage::Front,
            "-S" => Stage::Assembly,
            "-c" => Stage::Object,
            _ => Stage::Link,
        };
        self.stage = self.stage.min(stage);
        let lists = match option.as_str() {
            "-S" | "-c" | "-pipe" => vec![],
            "-undef" => vec![&mut self.front],
            // There is no optimiser at link time.
            _ if option.starts_with("-flto") => vec![],
            _ if option == "-pthread" || option == "-v" || option.starts_with("--sysroot") => {
                vec![&mut self.front, &mut self.linker]
            }
            _ if option == "-Xassembler" || option.starts_with("-Wa,") => vec![&mut self.assembler],
            _ if FOR_LINKER.split_whitespace().any(|own| own == option) => vec![&mut self.linker],
            _ if PREFIXES_FOR_LINKER.iter().any(|prefix| option.starts_with(prefix)) => vec![&mut self.linker],
            _ => vec![&mut self.front],
        };
        lists.into_iter().for_each(|list| list.extend([option.clone()].into_iter().chain(value.clone())));
    }

    fn input(&mut self, path: String, stated: &str) {
        let extension = Path::new(&path).extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let language = match (stated, extension) {
            ("ir", _) | ("none", "ll") => Language::Ir,
            ("assembler", _) | ("none", "s") => Language::Assembly,
            ("assembler-with-cpp", _) | ("none", "S" | "sx") => Language::AssemblySource,
            ("none", "c" | "i" | "cc" | "cpp" | "cxx" | "C" | "ii") => Language::Source,
            ("none", _) if path != "-" && extension != "h" => {
                self.objects.push(path.clone());
                return self.linker.push(path);
            }
            _ => Language::Source,
        };
        self.inputs.push(Input { path, language, stated: stated.to_owned(), position: self.linker.len() });
        self.linker.push(String::new());
    }

    /// Whether `-o` names a file that is written. It does not where clang only checks the sources or shows its
    /// commands, nor where `-MF` takes the only thing that is made.
    pub fn has_output(&self) -> bool {
        let is_given = |options: &[&str]| self.front.iter().any(|option| options.contains(&option.as_str()));
        match self.stage {
            Stage::Front if is_given(&["-###"]) => false,
            Stage::Front if is_given(&["-M", "-MM"]) => !self.has(&["-MF"]),
            Stage::Front => is_given(&["-E"]),
            _ => true,
        }
    }

    /// Whether an option for clang starts with one of these.
    pub fn has(&self, prefixes: &[&str]) -> bool {
        self.find(prefixes).is_some()
    }

    fn find(&self, prefixes: &[&str]) -> Option<&String> {
        self.front.iter().find(|option| prefixes.iter().any(|prefix| option.starts_with(prefix)))
    }
}

/// Replaces each `@file` by the arguments in that file, and adds it to `files`.
fn expand(arguments: &[String], depth: u32, files: &mut Vec<String>) -> Result<Vec<String>, Error> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(path) = argument.strip_prefix('@').filter(|path| Path::new(path).is_file()) else {
            expanded.push(argument.clone());
            continue;
        };
        files.push(path.to_owned());
        let text = TextFile::read(path)?.text.replace(['\r', '\u{feff}'], " ");
        let inner = shlex::split(&text).filter(|_| depth < MAX_RESPONSE_DEPTH);
        let malformed = || Error::new(format!("the response file `{path}` has an open quote, or names itself"));
        expanded.extend(expand(&inner.ok_or_else(malformed)?, depth + 1, files)?);
    }
    Ok(expanded)
}
