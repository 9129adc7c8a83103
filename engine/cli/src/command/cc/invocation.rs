//! Sorts gcc's arguments by the program that needs them.

use super::input::{Input, Kind, Mode, language_of};
use super::options::{self, Parsed, Recipient};
use crate::requests::calls::Treatment;
use crate::{Error, TextFile};
use rulec_codegen::Toolchain;
use std::path::Path;

/// How deep response files may name each other.
const MAX_RESPONSE_DEPTH: u32 = 16;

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

#[derive(Default)]
pub struct Invocation {
    pub mode: Mode,
    pub stage: Stage,
    pub output: Option<String>,
    pub inputs: Vec<Input>,
    /// The objects and libraries among the linker's arguments.
    pub objects: Vec<String>,
    pub response_files: Vec<String>,
    /// The arguments of each [`Recipient`].
    pub own: Vec<String>,
    pub front: Vec<String>,
    pub assembler: Vec<String>,
    pub users_assembly: Vec<String>,
    pub linker: Vec<String>,
    pub runtime: Vec<String>,
    pub questions_for_cc: Vec<String>,
    pub questions_for_clang: Vec<String>,
}

impl Invocation {
    pub fn parse(arguments: &[String], mode: Mode, toolchain: &Toolchain) -> Result<Invocation, Error> {
        let (mut invocation, mut stated) = (Invocation { mode, ..Invocation::default() }, None);
        let mut arguments = expand(arguments, 0, &mut invocation.response_files)?.into_iter();
        while let Some(argument) = arguments.next() {
            if !argument.starts_with('-') || argument == "-" {
                invocation.input(argument, stated.as_deref());
                continue;
            }
            let missing = || Error::new(format!("`{argument}` needs a value"));
            let value = options::takes_value(&argument).then(|| arguments.next().ok_or_else(missing)).transpose()?;
            let option = options::parse(&argument, value, toolchain)?;
            let value = |joined: &str| Some(option.value.as_deref().unwrap_or(joined).to_owned());
            match option.name.split_at_checked(2) {
                Some(("-o", joined)) => invocation.output = value(joined),
                Some(("-x", joined)) => stated = value(joined).filter(|language| language != "none"),
                _ => invocation.option(option),
            }
        }
        let is_header = |input: &Input| input.kind() == Kind::Header;
        if invocation.objects.is_empty() && !invocation.inputs.is_empty() && invocation.inputs.iter().all(is_header) {
            invocation.stage = invocation.stage.min(Stage::Object);
        }
        Ok(invocation)
    }

    fn option(&mut self, Parsed { name, value, recipients }: Parsed) {
        self.stage = self.stage.min(match name.as_str() {
            "-E" | "-M" | "-MM" | "-fsyntax-only" | "-###" => Stage::Front,
            "-S" => Stage::Assembly,
            "-c" => Stage::Object,
            _ => Stage::Link,
        });
        for recipient in recipients {
            let list = match recipient {
                Recipient::Rulec => &mut self.own,
                Recipient::Clang => &mut self.front,
                Recipient::Assembler => &mut self.assembler,
                Recipient::UsersAssembly => &mut self.users_assembly,
                Recipient::Linker => &mut self.linker,
                Recipient::Runtime => &mut self.runtime,
                Recipient::QuestionForCc => &mut self.questions_for_cc,
                Recipient::QuestionForClang => &mut self.questions_for_clang,
            };
            list.extend([name.clone()].into_iter().chain(value.clone()));
        }
    }

    fn input(&mut self, path: String, stated: Option<&str>) {
        let Some(language) = stated.or(language_of(&path, self.mode)) else {
            self.objects.push(path.clone());
            return self.linker.push(path);
        };
        self.inputs.push(Input { path, language: language.to_owned(), position: self.linker.len() });
        self.linker.push(String::new());
    }

    /// Refuses a command that would leave out an input or an option, or make nothing.
    pub fn check(&self) -> Result<(), Error> {
        let refuse = |message: String| Err(Error::new(message));
        let links = self.stage == Stage::Link;
        let has_libraries =
            self.linker.iter().any(|word| ["-l", "-Wl,", "-Xlinker"].iter().any(|own| word.starts_with(own)));
        if self.inputs.is_empty() && self.objects.is_empty() && !(links && has_libraries) {
            return refuse("there are no input files".to_owned());
        }
        if let Some(object) = self.objects.first().filter(|_| !links) {
            let error = Error::new(format!("`{object}` is taken for the linker's, and nothing is linked"));
            return Err(error.help("if it is a source, name its language with `-x`"));
        }
        if self.output.is_some() && self.inputs.len() > 1 && !links {
            return refuse("`-o` names one file, but with `-c`, `-S` or `-E` each input gives its own".to_owned());
        }
        if links && self.emits_ir() {
            return refuse("`-emit-llvm` needs `-c` or `-S`".to_owned());
        }
        let specs = self.linker.iter().find(|word| word.starts_with("-specs="));
        for input in &self.inputs {
            let path = &input.path;
            match (input.kind(), specs) {
                (Kind::Header, _) if links => return refuse(format!("`{path}` is a header, which cannot be linked")),
                (Kind::Source | Kind::Header, Some(specs)) => {
                    let error = Error::new(format!("`{specs}` cannot apply to `{path}`, since clang reads no specs"));
                    return Err(error.help("give it only to the command that links"));
                }
                _ if self.is_given(&["-E"]) && !input.needs_preprocessing() => {
                    return refuse(format!("`{path}` is not for the preprocessor, so `-E` makes nothing of it"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether `-o` names a file that is written. It does not where clang only checks the sources or shows its
    /// commands, nor where `-MF` takes the only thing that is made.
    pub fn has_output(&self) -> bool {
        match self.stage {
            Stage::Front if self.is_given(&["-###"]) => false,
            Stage::Front if self.is_given(&["-M", "-MM"]) => !self.has(&["-MF"]),
            Stage::Front => self.is_given(&["-E"]),
            _ => true,
        }
    }

    pub fn emits_ir(&self) -> bool {
        self.own.iter().any(|option| option == "-emit-llvm")
    }

    pub fn optimises(&self) -> bool {
        self.front.iter().rev().find_map(|option| option.strip_prefix("-O")).is_some_and(|level| level != "0")
    }

    /// Whether rulec was given `-fNAME`, and no `-fno-NAME` after it.
    pub fn is_on(&self, name: &str) -> bool {
        let mut switches = self.own.iter().filter_map(|option| option.strip_prefix("-f"));
        switches.rfind(|switch| switch.strip_prefix("no-").unwrap_or(switch) == name) == Some(name)
    }

    /// What the options make of the warning that gcc and clang call `attribute-warning`.
    pub fn attribute_warnings(&self) -> Treatment {
        let (mut is_on, mut is_error, mut all_are_errors) = (true, None, false);
        for option in &self.front {
            match option.as_str() {
                "-w" => return Treatment::Ignore,
                "-Werror" | "-Wno-error" => all_are_errors = option == "-Werror",
                "-Wattribute-warning" | "-Wno-attribute-warning" => is_on = option == "-Wattribute-warning",
                "-Werror=attribute-warning" => (is_on, is_error) = (true, Some(true)),
                "-Wno-error=attribute-warning" => is_error = Some(false),
                _ => {}
            }
        }
        match (is_on, is_error.unwrap_or(all_are_errors)) {
            (false, _) => Treatment::Ignore,
            (true, false) => Treatment::Warn,
            (true, true) => Treatment::Refuse,
        }
    }

    /// Whether one of these is an option for clang.
    pub fn is_given(&self, options: &[&str]) -> bool {
        self.front.iter().any(|option| options.contains(&option.as_str()))
    }

    /// Whether an option for clang starts with one of these.
    pub fn has(&self, prefixes: &[&str]) -> bool {
        self.front.iter().any(|option| prefixes.iter().any(|prefix| option.starts_with(prefix)))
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
        let inner = split(&text).filter(|_| depth < MAX_RESPONSE_DEPTH);
        let malformed = || Error::new(format!("the response file `{path}` has an open quote, or names itself"));
        expanded.extend(expand(&inner.ok_or_else(malformed)?, depth + 1, files)?);
    }
    Ok(expanded)
}

/// The words of a response file. It is quoted as for a shell, but has no comments.
fn split(text: &str) -> Option<Vec<String>> {
    // No argument holds a zero byte, so that can hide a `#` from the lexer.
    let words = shlex::split(&text.replace('#', "\0"))?;
    Some(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}
