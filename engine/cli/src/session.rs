//! A module on its way through the compiler, as the tools for rule authors see it.

use crate::peephole::Peephole;
use crate::pipeline::Pipeline;
use crate::rule_book::{RuleBook, excerpt};
use crate::target::Loaded;
use crate::{Error, TextFile};
use rulec_codegen::provenance::Observer;
use rulec_codegen::{Audience, Processor};
use rulec_dsl::Source;
use rulec_ir::{Function, Global, Module};
use rulec_passes::Report;
use rulec_rewrite::trace::Record;
use std::fmt::Write;

/// A module, and the rules that are applied to it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub input: &'a TextFile,
    pub module: &'a Module,
    pub book: RuleBook<'a>,
}

/// Where a function starts in the input.
pub fn start(module: &Module, function: Global) -> u32 {
    module.globals[function].span.start
}

/// A module that the passes have run on.
#[derive(Clone, Copy)]
pub struct Optimised<'a> {
    pub input: &'a TextFile,
    pub module: &'a Module,
    /// `None` if that pass did not run.
    pub peephole: Option<&'a Peephole>,
}

impl<'a> Optimised<'a> {
    pub fn text(self) -> Result<String, Error> {
        // Growing the text step by step would touch twice the memory.
        let mut text = String::with_capacity(self.input.text.len());
        write!(text, "{}", self.module).map_err(|error| Error::new(error.to_string()))?;
        Ok(text)
    }

    /// The rules of `peephole`, and what they did to the functions that were watched.
    pub fn traces(self) -> Option<(Setting<'a>, &'a [(Global, Record)])> {
        let (Optimised { input, module, .. }, peephole) = (self, self.peephole?);
        Some((Setting { input, module, book: peephole.book() }, &peephole.records))
    }
}

/// A module that the passes have run on, and its target.
pub struct Session<'a> {
    pub input: &'a TextFile,
    pub module: Module,
    pub peephole: Option<Peephole>,
    pub loaded: Loaded,
    pub pipeline: &'a Pipeline,
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Session<'_> {
    pub fn compile(&self, observer: Option<Observer>) -> Result<String, Error> {
        self.generate(observer).map_err(|error| uncompilable(self.input, &self.loaded.sources, error))
    }

    /// Like [`Session::compile`], but the error is not yet tied to its sources.
    pub fn generate(&self, observer: Option<Observer>) -> Result<String, rulec_codegen::Error> {
        let audience = Audience { progress: Some(self.progress), observer, options: Some(&self.pipeline.options) };
        let mut report = Report::default();
        let assembly = rulec_codegen::compile(&self.module, &self.loaded.target, audience, &mut report);
        if let Some(listener) = &self.pipeline.listener {
            listener(report);
        }
        assembly
    }

    /// Compiles with a trace, and shows `look` each record that the code of a function comes from.
    pub fn trace<T: Send>(&self, look: impl Fn(&Function, &Record) -> T + Sync) -> Result<(String, Vec<T>), Error> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let assembly = self.compile(Some(&|function, compile| {
            let listing = compile(Default::default())?;
            listing.used_records().for_each(|record| _ = sender.send(look(function, record)));
            Ok(listing.body())
        }))?;
        Ok((assembly, receiver.try_iter().collect()))
    }

    pub fn setting(&self) -> Setting<'_> {
        Setting { input: self.input, module: &self.module, book: self.loaded.book() }
    }

    /// The setting with the features of one function.
    pub fn setting_of(&self, function: Global) -> Setting<'_> {
        let target = &self.loaded.target;
        let processor = Processor::of(&self.module, function).or(target.processor.as_ref());
        let book = RuleBook { library: &target.variant_for(&processor).rules.library, ..self.loaded.book() };
        Setting { book, ..self.setting() }
    }

    pub fn optimised(&self) -> Optimised<'_> {
        Optimised { input: self.input, module: &self.module, peephole: self.peephole.as_ref() }
    }
}

pub fn uncompilable(input: &TextFile, sources: &[Source], error: rulec_codegen::Error) -> Error {
    let construct = error.offset.map(|offset| input.line_excerpt(offset));
    let rule = error.rule.and_then(|span| excerpt(sources, span)).map(|rule| rule.label("while using this"));
    let nearest = error.unlowered.into_iter().flat_map(|unlowered| unlowered.nearest);
    let nearest = nearest.filter_map(|(span, reason)| Some(excerpt(sources, span)?.label(reason)));
    let message = match error.function {
        Some(function) => format!("in `{function}`: {}", error.message),
        None => error.message,
    };
    Error::at(message, construct.into_iter().chain(rule).chain(nearest))
}
