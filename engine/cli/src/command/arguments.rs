//! The groups of arguments that several commands take.

use super::overwriting::Inputs;
use super::streams;
use crate::folders::{RULES, files_in, is_target};
use crate::scope::{Fit, Request, Scope};
use crate::target::Variant;
use crate::target::layer::{self, DESCRIPTION};
use crate::{Compiler, Error, Proofs, TextFile};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::OnceLock;

/// More threads than this would only exhaust the address space with their stacks.
const MAX_THREADS: i64 = 1024;

/// The target, and the rules that are added to it.
#[derive(Args)]
pub struct RuleSet {
    /// A built-in target, or a folder with a target.toml and rule files [default: from the module's triple]
    #[arg(long, value_name = "NAME|DIR", value_parser = target_parser())]
    pub target: Option<PathBuf>,
    /// Add the rules of a file to those of the target; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    #[command(flatten)]
    pub variant: Variant,
    /// They are read once, since one may be a pipe.
    #[arg(skip)]
    files: OnceLock<Result<Vec<TextFile>, Error>>,
}

/// For every argument that chooses a target.
pub fn target_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(warn_of_namesake)
}

/// A copy of a built-in target often keeps its name, and the user must not think that edits to it took effect.
pub fn warn_of_namesake(choice: PathBuf) -> PathBuf {
    if let Some(name) = is_target(&choice).then(|| layer::builtin(&choice)).flatten().map(|builtin| builtin.name) {
        streams::report(
            &Error::new(format!("`{name}` is the built-in target; the folder here is `./{name}`")).warning(),
        );
    }
    choice
}

/// The help of `--target` for a command that is given rule files, and no module.
pub fn target_of_files(target: Arg) -> Arg {
    target
        .help("A built-in target, or a folder with a target.toml [default: the one that a rule file lies in, or fits]")
}

impl RuleSet {
    pub fn configure(&self, compiler: Compiler) -> Result<Compiler, Error> {
        let compiler = self.target.iter().fold(compiler.variant(self.variant.clone()), Compiler::target);
        Ok(self.files()?.iter().cloned().fold(compiler, Compiler::rules))
    }

    pub fn files(&self) -> Result<&[TextFile], Error> {
        self.files.get_or_init(|| streams::read_all(&self.rules)).as_deref().map_err(Error::clone)
    }

    /// The files that the rules come from.
    pub fn inputs(&self) -> Inputs {
        Inputs::default().with(&self.rules).with_target(self.target.as_deref())
    }

    /// What it takes to load the rule files and the targets in and below some paths.
    pub fn scopes(&self, paths: &[PathBuf], fit: Fit) -> Result<Vec<Scope>, Error> {
        let request = Request { target: self.target.as_deref(), added: self.files()?, variant: &self.variant, fit };
        Ok(request.scopes(streams::read_all(&files_in(paths, &[RULES, DESCRIPTION])?)?))
    }

    /// Whether the user named neither a target nor rules.
    pub fn is_empty(&self) -> bool {
        self.target.is_none() && self.rules.is_empty()
    }
}

/// Which rules are proved before a result is written.
#[derive(Args)]
pub struct Proving {
    /// Also prove the built-in rules, where they fire at types that the project's tests do not list
    #[arg(long, overrides_with = "no_verify")]
    verify: bool,
    /// Use added rules without proving them where they fire
    #[arg(long)]
    no_verify: bool,
}

impl Proving {
    pub fn configure(&self, compiler: Compiler) -> Compiler {
        compiler.proofs(match (self.verify, self.no_verify) {
            (true, _) => Proofs::All,
            (_, true) => Proofs::None,
            _ => Proofs::Added,
        })
    }
}

/// How a report is printed.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct Threads {
    /// The number of threads, which never changes the output [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    jobs: Option<u16>,
}

impl Threads {
    pub fn compiler(&self) -> Compiler {
        let threads = self.jobs.and_then(|count| NonZeroUsize::new(count.into()));
        threads
            .into_iter()
            .fold(super::caching_compiler().on_warning(|warning| streams::report(&warning.0)), Compiler::threads)
    }
}

/// A program and its arguments, quoted as for a shell.
#[derive(Clone)]
pub struct Words(pub Vec<String>);

impl FromStr for Words {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Words, Self::Err> {
        shlex::split(text).map(Words).ok_or("a quote is left open")
    }
}

/// One module in, and one file out.
#[derive(Args)]
pub struct Job {
    /// A module of LLVM IR as text, or - for standard input
    #[arg(index = 1, value_name = "IN.ll")]
    pub input: PathBuf,
    /// Where to write, or - for standard output; a file is replaced only on success
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    #[command(flatten)]
    pub threads: Threads,
}

impl Job {
    pub fn compiler(&self) -> Compiler {
        self.threads.compiler().last_in_process()
    }

    pub fn read(&self) -> Result<TextFile, Error> {
        streams::read(&self.input)
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        streams::write(&self.output, text)
    }
}
