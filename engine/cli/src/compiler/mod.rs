//! The settings of a compilation, which are the library's interface.

mod stages;

use crate::pipeline::Pipeline;
use crate::requests::calls::Treatment;
use crate::requests::defaults::Defaults;
use crate::session::Setting;
use crate::target::Variant;
use crate::{Error, Proofs, TextFile, Warning};
use rulec_codegen::OwnSections;
use rulec_ir::Function;
use rulec_passes::{Pass, Report};
use rulec_rewrite::trace::Watch;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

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
    own_sections: OwnSections,
    pub(crate) attribute_warnings: Treatment,
    pub(crate) defaults: Option<Defaults>,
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

    /// Puts each function in a section of its own, so that the linker's `--gc-sections` can drop the unused ones.
    ///
    /// ```
    /// use rulec::{Compiler, TextFile};
    ///
    /// let module = TextFile::new("f.ll", "@count = global i32 1  define void @f() { ret void }");
    /// let assembly = Compiler::new().target("arm32").function_sections(true).data_sections(true).compile(&module)?;
    /// assert!(assembly.contains(".text.f") && assembly.contains(".data.count"));
    /// # Ok::<(), rulec::Error>(())
    /// ```
    pub fn function_sections(mut self, are_own: bool) -> Compiler {
        self.own_sections.functions = are_own;
        self
    }

    /// Does for variables what [`Compiler::function_sections`] does for functions.
    pub fn data_sections(mut self, are_own: bool) -> Compiler {
        self.own_sections.variables = are_own;
        self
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

    /// Keeps checked rules and verdicts in a folder, which saves most of the time that a small module takes with
    /// rules or features of your own. It holds at most 144 files, and may be shared or deleted at any time. Without one, a
    /// compiler writes nothing to disk.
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

    /// Reads and checks a module of LLVM IR, runs the passes on it, and prints it again.
    pub fn optimize(&self, input: &TextFile) -> Result<String, Error> {
        self.optimised(input, |optimised| optimised.text())
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let passes = &self.pipeline.names;
        out.debug_struct("Compiler").field("target", &self.target).field("passes", passes).finish_non_exhaustive()
    }
}
