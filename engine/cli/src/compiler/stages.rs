//! Drives a module from its text to the output, and ties each stage's errors to their sources.

use super::Compiler;
use crate::peephole::Peephole;
use crate::requests::calls::{self, Treatment};
use crate::rule_book::idle_files;
use crate::session::{Optimised, Session};
use crate::target::Folder;
use crate::verification::Gate;
use crate::{Error, TextFile, Warning, requests};
use rulec_ir::{DataLayout, Module};
use rulec_passes::Pass;
use std::num::NonZeroUsize;

/// Rewriting recurses along chains of operations. Only the pages that it touches take memory.
const STACK_BYTES: usize = 128 << 20;

impl Compiler {
    /// Makes a module and its target ready for code generation, and hands them to `work`.
    pub(crate) fn session<T: Send>(
        &self,
        input: &TextFile,
        work: impl FnOnce(&Session) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let passes = self.pipeline.passes()?;
        self.in_pool(|| {
            let mut module = input.parse()?;
            let processor =
                self.defaults.as_ref().map(|defaults| defaults.apply(&mut module, &input.name)).transpose()?.flatten();
            let triple = module.triple.as_deref().filter(|triple| !triple.is_empty());
            let mut folder = Folder::find(self.target.as_deref(), triple)?;
            folder.description.processor = processor;
            let folder = folder.vary(&self.variant, Some(&module))?;
            if module.layout.text().is_empty() {
                let layout = DataLayout::parse(&folder.description.data_layout);
                module.layout = layout.map_err(|error| Error::new(error.to_string()))?;
            }
            let cache = self.cache.as_deref();
            let load = || folder.cached_in(cache).load_for(&module, &self.variant, &self.rules);
            let (checked, loaded) = rayon::join(|| input.check(&module), load);
            let mut loaded = checked.and(loaded)?;
            self.warn(idle_files(&self.rules));
            requests::check(&module, &loaded.target, input)?;
            let peephole =
                passes.iter().any(Pass::uses_rules).then(|| Peephole::load(&[], &module, cache)).transpose()?;
            let mut peephole = peephole.map(|peephole| peephole.without(&self.variant.disable_rule));
            self.run_passes(&passes, peephole.as_mut(), input, &mut module)?;
            self.report_marked_calls(&module, input)?;
            let progress = self.progress.as_deref().unwrap_or(&|_, _| ());
            loaded.watch(self.gate(input));
            loaded.configure(|target| (target.saturates, target.own_sections) = (self.saturates, self.own_sections));
            let session = Session { input, module, peephole, loaded, pipeline: &self.pipeline, progress };
            let result = work(&session).and_then(|output| session.loaded.prove(self.gate(input)).map(|()| output));
            self.release(session);
            result
        })
    }

    fn report_marked_calls(&self, module: &Module, input: &TextFile) -> Result<(), Error> {
        let mut errors = calls::marked(module, input, calls::ERROR);
        match self.attribute_warnings {
            Treatment::Ignore => {}
            Treatment::Warn => self.warn(calls::marked(module, input, calls::WARNING)),
            Treatment::Refuse => errors.extend(calls::marked(module, input, calls::WARNING)),
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::all(errors)) }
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

    /// The rules of `peephole` for `opt`. With no target, the user's files and disabled rules are all this pass's.
    fn peephole(&self, module: &Module) -> Result<Peephole, Error> {
        let peephole = Peephole::load(&self.rules, module, self.cache.as_deref())?;
        let is_left_out = |name: &&String| peephole.rules.left_out.iter().any(|(rule, _)| rule.is_named(name));
        for name in self.variant.disable_rule.iter().filter(|name| !is_left_out(name)) {
            peephole.book().named(name)?;
        }
        let first_added = peephole.sources.len() - self.rules.len();
        if !self.rules.is_empty() {
            self.warn(idle_files(&self.rules));
            self.warn(peephole.refusals(|rule| rule.span.source as usize >= first_added));
        }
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
