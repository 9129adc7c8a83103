//! Drives a module from its text to the output, and ties each stage's errors to their sources.

use crate::error::Excerpt;
use crate::pipeline::Pipeline;
use crate::target::{self, Folder, Loaded, Variant};
use crate::{Error, TextFile};
use rulec_codegen::provenance::Observer;
use rulec_dsl::Source;
use rulec_ir::{DataLayout, Module};
use rulec_passes::{Pass, Report};
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Rewriting recurses along chains of operations. Only the pages that it touches take memory.
const STACK_BYTES: usize = 128 << 20;

/// The settings of a compilation. The output does not depend on the number of threads.
#[derive(Default)]
pub struct Compiler {
    pub(crate) target: Option<PathBuf>,
    variant: Variant,
    rules: Vec<TextFile>,
    pub(crate) pipeline: Pipeline,
    threads: Option<NonZeroUsize>,
    progress: Option<Box<dyn Fn(usize, usize) + Send + Sync>>,
    /// The process ends next, which frees memory faster than dropping it would.
    last_in_process: bool,
}

impl Compiler {
    /// A compiler that uses all cores, and the built-in target for each module's triple.
    pub fn new() -> Compiler {
        Compiler::default()
    }

    /// Chooses a built-in target by its name, or else a folder that holds a `target.toml` and rule files.
    pub fn target(self, name_or_folder: impl Into<PathBuf>) -> Compiler {
        Compiler { target: Some(name_or_folder.into()), ..self }
    }

    /// Adds a rule file, which sees the definitions of the target and of the files added before it. For
    /// [`Compiler::optimize`], it adds to the rules of the `peephole` pass.
    pub fn rules(mut self, file: TextFile) -> Compiler {
        self.rules.push(file);
        self
    }

    /// Adds passes or pipelines to those that are run, by their names. At first there are none.
    pub fn passes(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Compiler {
        self.pipeline.names.extend(names.into_iter().map(Into::into));
        self
    }

    /// Makes a pass of your own known, so that [`Compiler::passes`] and pipelines can name it.
    pub fn define_pass(mut self, pass: Pass) -> Compiler {
        self.pipeline.own_passes.push(pass);
        self
    }

    /// Calls `listener` with the remarks and other messages of the passes, once they have run.
    pub fn on_report(mut self, listener: impl Fn(Report) + Send + Sync + 'static) -> Compiler {
        self.pipeline.listener = Some(Box::new(listener));
        self
    }

    /// Turns features of the target on or off, as in `+one,-other`, whatever the module's `target-features` say.
    pub fn features(mut self, list: impl AsRef<str>) -> Compiler {
        self.variant.features.extend(list.as_ref().split(',').map(str::to_owned));
        self
    }

    /// Allows the rules that need a named assumption.
    pub fn assume(mut self, name: impl Into<String>) -> Compiler {
        self.variant.assume.push(name.into());
        self
    }

    pub(crate) fn variant(self, variant: Variant) -> Compiler {
        Compiler { variant, ..self }
    }

    /// Sets the number of threads.
    pub fn threads(self, count: NonZeroUsize) -> Compiler {
        Compiler { threads: Some(count), ..self }
    }

    /// Calls `report`, from any thread, with the number of functions compiled so far and the number in all.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Compiler {
        Compiler { progress: Some(Box::new(report)), ..self }
    }

    pub(crate) fn last_in_process(self) -> Compiler {
        Compiler { last_in_process: true, ..self }
    }

    /// Compiles a module of LLVM IR to GNU assembly.
    pub fn compile(&self, input: &TextFile) -> Result<String, Error> {
        self.session(input, |session| session.compile(None))
    }

    /// Makes a module and its target ready for code generation, and hands them to `work`.
    pub(crate) fn session<T: Send>(
        &self,
        input: &TextFile,
        work: impl FnOnce(&Session) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let passes = self.pipeline.passes()?;
        self.in_pool(|| {
            let mut module = read(input)?;
            let triple = module.triple.as_deref().filter(|triple| !triple.is_empty());
            let folder = Folder::find(self.target.as_deref(), triple)?.vary(&self.variant, Some(&module))?;
            if module.layout.text().is_empty() {
                let layout = DataLayout::parse(&folder.description.data_layout);
                module.layout = layout.map_err(|error| Error::new(error.to_string()))?;
            }
            let (checked, loaded) = rayon::join(|| check(input, &module), || folder.load(&self.rules));
            let loaded = checked.and(loaded)?;
            self.pipeline.run(&passes, &[], &self.variant.disable_rule, &mut module)?;
            let session = Session { input, module, loaded, progress: self.progress.as_deref().unwrap_or(&|_, _| ()) };
            let result = work(&session);
            self.release(session);
            result
        })
    }

    /// Reads and checks a module of LLVM IR, runs the passes on it, and prints it again.
    pub fn optimize(&self, input: &TextFile) -> Result<String, Error> {
        let passes = self.pipeline.passes()?;
        self.in_pool(|| {
            let mut module = read(input)?;
            check(input, &module)?;
            self.pipeline.run(&passes, &self.rules, &self.variant.disable_rule, &mut module)?;
            // Growing the text step by step would touch twice the memory.
            let mut text = String::with_capacity(input.text.len());
            write!(text, "{module}").map_err(|error| Error::new(error.to_string()))?;
            self.release(module);
            Ok(text)
        })
    }

    pub(crate) fn in_pool<T: Send>(&self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        let threads = self.threads.map_or(0, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        pool.map_err(|error| Error::new(format!("cannot start the threads: {error}")))?.install(work)
    }

    fn release<T>(&self, value: T) {
        if self.last_in_process {
            std::mem::forget(value);
        }
    }
}

/// A module that the passes have run on, and its target.
pub(crate) struct Session<'a> {
    pub input: &'a TextFile,
    pub module: Module,
    pub loaded: Loaded,
    progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Session<'_> {
    pub fn compile(&self, observer: Option<Observer>) -> Result<String, Error> {
        let assembly = rulec_codegen::compile_observed(&self.module, &self.loaded.target, self.progress, observer);
        assembly.map_err(|error| uncompilable(self.input, &self.loaded.sources, error))
    }

    /// Where a function starts in the input.
    pub fn start(&self, function: &rulec_ir::Function) -> u32 {
        self.module.globals[function.global].span.start
    }
}

fn read(input: &TextFile) -> Result<Module, Error> {
    let module = rulec_ir::read(&input.text).map_err(|error| invalid(input, error))?;
    Ok(Module { name: input.name.clone(), ..module })
}

fn check(input: &TextFile, module: &Module) -> Result<(), Error> {
    rulec_ir::check(module).map_err(|error| invalid(input, error))
}

fn invalid(input: &TextFile, error: rulec_ir::Error) -> Error {
    Error::at(error.message, [Excerpt::new(&input.name, &input.text, error.span.range())])
}

pub(crate) fn uncompilable(input: &TextFile, sources: &[Source], error: rulec_codegen::Error) -> Error {
    let construct = error.offset.map(|offset| {
        let start = offset as usize;
        let line = input.text.get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        Excerpt::new(&input.name, &input.text, start..start + line.trim_end().len())
    });
    let rule = error.rule.and_then(|span| target::excerpt(sources, span)).map(|rule| rule.label("while using this"));
    let nearest = error.unlowered.into_iter().flat_map(|unlowered| unlowered.nearest);
    let nearest = nearest.filter_map(|(span, reason)| Some(target::excerpt(sources, span)?.label(reason)));
    let message = match error.function {
        Some(function) => format!("in `{function}`: {}", error.message),
        None => error.message,
    };
    Error::at(message, construct.into_iter().chain(rule).chain(nearest))
}
