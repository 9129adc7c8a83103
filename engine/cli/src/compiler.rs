//! Drives a module from its text to the output, and ties each stage's errors to their sources.

use crate::peephole::Peephole;
use crate::pipeline::Pipeline;
use crate::rule_book::idle_files;
use crate::session::{Optimised, Session, Setting};
use crate::target::{Folder, Variant};
use crate::verification::Gate;
use crate::{Error, Proofs, TextFile, Warning, unmet};
use rulec_ir::{DataLayout, Function, Module};
use rulec_passes::{Pass, Report};
use rulec_rewrite::trace::Watch;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// Rewriting recurses along chains of operations. Only the pages that it touches take memory.
const STACK_BYTES: usize = 128 << 20;

type WarningListener = Box<dyn Fn(Warning) + Send + Sync>;

/// The settings of a compilation, which can serve any number of modules.
///
/// ```
/// use rulec::{Compiler, TextFile};
///
/// let module = TextFile::new("ratio.ll", "define i32 @ratio(i32 %a, i32 %b) { %r = udiv i32 %a, %b  ret i32 %r }");
/// let compiler = Compiler::new().target("arm32").features("+hwdiv").on_warning(|warning| eprintln!("{warning}"));
/// assert!(compiler.compile(&module)?.contains("udiv r0, r0, r1"));
///
/// let error = compiler.disable_rule("absent").compile(&module).unwrap_err();
/// assert!(error.to_string().contains("there is no rule `absent`"));
/// # Ok::<(), rulec::Error>(())
/// ```
#[must_use]
#[derive(Default)]
pub struct Compiler {
    pub(crate) target: Option<PathBuf>,
    variant: Variant,
    rules: Vec<TextFile>,
    pub(crate) pipeline: Pipeline,
    threads: Option<NonZeroUsize>,
    progress: Option<Box<dyn Fn(usize, usize) + Send + Sync>>,
    warnings: Option<WarningListener>,
    cache: Option<PathBuf>,
    proofs: Proofs,
    saturates: bool,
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
    /// [`Compiler::optimize`], it adds to the rules of the passes `peephole` and `saturate`.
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
    #[doc(hidden)]
    pub fn define_pass(mut self, pass: Pass) -> Compiler {
        self.pipeline.own_passes.push(pass);
        self
    }

    /// Calls `listener` with the remarks and other messages of the passes, once they have run.
    #[doc(hidden)]
    pub fn on_report(mut self, listener: impl Fn(Report) + Send + Sync + 'static) -> Compiler {
        self.pipeline.listener = Some(Box::new(listener));
        self
    }

    /// Checks that each pass keeps the meaning of each function, while no loop repeats more than `unroll` times. A pass
    /// that is shown to be wrong is an error.
    pub fn validate(mut self, unroll: u32) -> Compiler {
        self.pipeline.validation = Some(unroll);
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

    /// Leaves out a rule, or a whole family.
    pub fn disable_rule(mut self, name: impl Into<String>) -> Compiler {
        self.variant.disable_rule.push(name.into());
        self
    }

    /// Makes [`Compiler::compile`] search among equal terms for those that cost the target least. For
    /// [`Compiler::optimize`], name the pass `saturate` instead.
    ///
    /// ```
    /// use rulec::{Compiler, TextFile};
    ///
    /// let text = "define i32 @f(i32 %x, i32 %y, i32 %z) {
    ///     %a = xor i32 %x, %y  %b = xor i32 %a, %z  %r = xor i32 %b, %x  ret i32 %r }";
    /// let assembly = Compiler::new().target("arm32").saturate(true).compile(&TextFile::new("f.ll", text))?;
    /// assert_eq!(assembly.matches("eor").count(), 1);
    /// # Ok::<(), rulec::Error>(())
    /// ```
    pub fn saturate(self, saturates: bool) -> Compiler {
        Compiler { saturates, ..self }
    }

    pub(crate) fn variant(self, variant: Variant) -> Compiler {
        Compiler { variant, ..self }
    }

    /// Chooses the rules that are proved, at the types where they fired, before a result is given. At first those are
    /// all that are not built in. One that is wrong, or undecided without saying `unproved`, is an error.
    ///
    /// ```
    /// use rulec::{Compiler, Proofs, TextFile};
    ///
    /// let module = TextFile::new("f.ll", "define i8 @f(i8 %x) { %r = sdiv i8 %x, 2  ret i8 %r }");
    /// let rules = TextFile::new("halve.rules", "rule halve: sdiv(x, 2) => ashr(x, 1)");
    /// let compiler = Compiler::new().rules(rules).passes(["peephole"]);
    /// assert!(compiler.optimize(&module).unwrap_err().to_string().contains("rule `halve` is wrong for i8"));
    /// assert!(compiler.proofs(Proofs::None).optimize(&module)?.contains("ashr"));
    /// # Ok::<(), rulec::Error>(())
    /// ```
    pub fn proofs(self, proofs: Proofs) -> Compiler {
        Compiler { proofs, ..self }
    }

    /// Keeps checked rules and verdicts in a folder, which saves most of the time that a small module takes. It holds at
    /// most 144 files, and may be shared or deleted at any time. Without one, a compiler writes nothing to disk.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Compiler {
        Compiler { cache: Some(folder.into()), ..self }
    }

    /// Sets the number of threads, which never changes the output.
    pub fn threads(self, count: NonZeroUsize) -> Compiler {
        Compiler { threads: Some(count), ..self }
    }

    /// Calls `report`, from any thread, with the number of functions compiled so far and the number in all.
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Compiler {
        Compiler { progress: Some(Box::new(report)), ..self }
    }

    /// Calls `listener`, from any thread, with each warning. Without a listener they are dropped.
    pub fn on_warning(self, listener: impl Fn(Warning) + Send + Sync + 'static) -> Compiler {
        Compiler { warnings: Some(Box::new(listener)), ..self }
    }

    /// Traces the rules of `peephole` on the functions for which `watcher` gives something.
    pub(crate) fn watch_passes(
        mut self,
        watcher: impl Fn(Setting, &Function) -> Option<Watch> + Send + Sync + 'static,
    ) -> Compiler {
        self.pipeline.watcher = Some(Box::new(watcher));
        self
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
            let mut module = input.parse()?;
            let triple = module.triple.as_deref().filter(|triple| !triple.is_empty());
            let folder = Folder::find(self.target.as_deref(), triple)?.vary(&self.variant, Some(&module))?;
            if module.layout.text().is_empty() {
                let layout = DataLayout::parse(&folder.description.data_layout);
                module.layout = layout.map_err(|error| Error::new(error.to_string()))?;
            }
            let cache = self.cache.as_deref();
            let (checked, loaded) = rayon::join(|| input.check(&module), || folder.cached_in(cache).load(&self.rules));
            let mut loaded = checked.and(loaded)?;
            self.warn(idle_files(&self.rules).into_iter().chain(unmet::warnings(&module, &input.name)));
            let peephole =
                passes.iter().any(Pass::uses_rules).then(|| Peephole::load(&[], &module, cache)).transpose()?;
            let mut peephole = peephole.map(|peephole| peephole.without(&self.variant.disable_rule));
            self.run_passes(&passes, peephole.as_mut(), input, &mut module)?;
            let progress = self.progress.as_deref().unwrap_or(&|_, _| ());
            loaded.watch(self.gate(input));
            loaded.target.saturates = self.saturates;
            let session = Session { input, module, peephole, loaded, pipeline: &self.pipeline, progress };
            let result = work(&session).and_then(|output| session.loaded.prove(self.gate(input)).map(|()| output));
            self.release(session);
            result
        })
    }

    /// Reads and checks a module of LLVM IR, runs the passes on it, and prints it again.
    pub fn optimize(&self, input: &TextFile) -> Result<String, Error> {
        self.optimised(input, |optimised| optimised.text())
    }

    /// Runs the passes on a module, and hands it to `work`.
    pub(crate) fn optimised<T: Send>(
        &self,
        input: &TextFile,
        work: impl FnOnce(Optimised) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let passes = self.pipeline.passes()?;
        self.in_pool(|| {
            let mut module = input.module()?;
            let mut peephole = passes.iter().any(Pass::uses_rules).then(|| self.peephole(&module)).transpose()?;
            if peephole.is_none() {
                self.warn(self.unused_rules());
            }
            self.run_passes(&passes, peephole.as_mut(), input, &mut module)?;
            let result = work(Optimised { input, module: &module, peephole: peephole.as_ref() });
            self.release((module, peephole));
            result
        })
    }

    pub(crate) fn gate<'a>(&'a self, input: &'a TextFile) -> Gate<'a> {
        Gate { proofs: self.proofs, cache: self.cache.as_deref(), input }
    }

    fn run_passes(
        &self,
        passes: &[Pass],
        peephole: Option<&mut Peephole>,
        input: &TextFile,
        module: &mut Module,
    ) -> Result<(), Error> {
        let (Some(peephole), gate) = (peephole, self.gate(input)) else {
            return self.pipeline.run(passes, None, input, module);
        };
        gate.watch(&mut peephole.rules.set, &peephole.sources);
        self.pipeline.run(passes, Some(peephole), input, module)?;
        let built_in = || Ok(vec![Peephole::load(&[], module, gate.cache)?.rules.set.library]);
        gate.check(&peephole.rules.set, &peephole.sources, built_in)
    }

    /// The rules of that pass, where there is no target to share the user's files and names with.
    fn peephole(&self, module: &Module) -> Result<Peephole, Error> {
        let peephole = Peephole::load(&self.rules, module, self.cache.as_deref())?;
        let is_left_out = |name: &&String| peephole.rules.left_out.iter().any(|(rule, _)| rule.is_named(name));
        for name in self.variant.disable_rule.iter().filter(|name| !is_left_out(name)) {
            peephole.book().named(name)?;
        }
        let first_added = peephole.sources.len() - self.rules.len();
        self.warn(idle_files(&self.rules));
        self.warn(peephole.refusals(|rule| rule.span.source as usize >= first_added));
        Ok(peephole.without(&self.variant.disable_rule))
    }

    /// The warning for passes that apply no rule, if the user has added or left out any.
    pub(crate) fn unused_rules(&self) -> Option<Error> {
        let names_rules = !(self.rules.is_empty() && self.variant.disable_rule.is_empty());
        names_rules
            .then(|| Error::new("no rule is applied, since neither `peephole` nor `saturate` is among the passes"))
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = Error>) {
        if let Some(listener) = &self.warnings {
            warnings.into_iter().for_each(|warning| listener(Warning(warning.warning())));
        }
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

impl fmt::Debug for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let passes = &self.pipeline.names;
        out.debug_struct("Compiler").field("target", &self.target).field("passes", passes).finish_non_exhaustive()
    }
}
