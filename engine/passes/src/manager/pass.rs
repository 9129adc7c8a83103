//! What a pass is, what it is given, and who may watch it.

use super::{Analyses, Message, Position, Report, Watcher};
use crate::Rules;
use crate::effects::Callees;
use rulec_ir::{Function, Metadata, Module};

/// One row of the pass table.
#[derive(Clone, Copy)]
pub struct Pass {
    /// What `--passes` calls it.
    pub name: &'static str,
    /// What reports on debug information call it: for a pass that LLVM has too, the name of its class there.
    pub title: &'static str,
    pub summary: &'static str,
    pub run: Run,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// Runs on each function that is not `optnone`, on several at a time.
    Function(fn(&mut Function, &mut Context) -> Changed),
    /// Runs once. It must leave alone what [`Module::is_optimisable`] refuses.
    Module(fn(&mut Module, &Options, &mut Report)),
}

impl Pass {
    pub const fn function(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: fn(&mut Function, &mut Context) -> Changed,
    ) -> Pass {
        Pass { name, title, summary, run: Run::Function(run) }
    }

    /// Whether the manager needs [`Rules`] to run it.
    pub fn uses_rules(&self) -> bool {
        [crate::peephole::NAME, crate::saturate::NAME].contains(&self.name)
    }

    pub const fn module(
        name: &'static str,
        title: &'static str,
        summary: &'static str,
        run: fn(&mut Module, &Options, &mut Report),
    ) -> Pass {
        Pass { name, title, summary, run: Run::Module(run) }
    }
}

/// How much of a function a pass changed, which decides the analyses that are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changed {
    Nothing,
    /// Instructions or debug records, but no block and no edge.
    Instructions,
    ControlFlow,
}

impl Changed {
    pub fn instructions_if(changed: bool) -> Changed {
        if changed { Changed::Instructions } else { Changed::Nothing }
    }
}

/// The settings of the manager and of the passes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The passes after which the IR is printed. `all` stands for every pass.
    pub print_after: Vec<String>,
    /// The passes whose remarks are reported. `all` stands for every pass.
    pub remarks: Vec<String>,
    /// Whether the IR is checked after every pass.
    pub verify_each: bool,
    pub time_passes: bool,
    /// `sroa` leaves whole an aggregate with more direct members than this, unless it is 0.
    pub sroa_limit: u64,
    /// Whether `peephole` fills [`Report::lost_locations`].
    pub blame_rules: bool,
    pub debugify: crate::debugify::Settings,
    /// Whether `openmp-opt` remarks on the initial values of the control variables.
    pub print_control_variables: bool,
}

pub(super) fn lists(names: &[String], pass: &str) -> bool {
    names.iter().any(|name| name == pass || name == "all")
}

impl Options {
    pub fn prints_after(&self, pass: &str) -> bool {
        lists(&self.print_after, pass)
    }

    pub fn wants_remarks(&self, pass: &str) -> bool {
        lists(&self.remarks, pass)
    }
}

/// What a function pass may use besides its function.
pub struct Context<'a> {
    /// Its `functions` are out on loan, and must not be read.
    pub module: &'a Module,
    pub options: &'a Options,
    pub analyses: &'a Analyses,
    pub report: &'a mut Report,
    pub(crate) callees: &'a Callees,
    pub(crate) rules: Option<&'a Rules>,
    pub(crate) watcher: Watcher<'a>,
    /// A rule that went wrong, which ends the pipeline.
    pub(crate) failure: Option<rulec_rewrite::Error>,
    pub(super) pass: &'static str,
}

impl Context<'_> {
    /// Runs a pass that applies rules, with a trace if the watcher asks for one.
    pub(crate) fn watched(
        &mut self,
        function: &mut Function,
        pass: impl FnOnce(&mut Function, &mut Self) -> Changed,
    ) -> Changed {
        let Some(watch) = (self.watcher)(self.module, function) else { return pass(function, self) };
        let (changed, records) = rulec_rewrite::trace::record(watch, || pass(function, self));
        self.report.records.extend(records.into_iter().map(|record| (function.global, record)));
        changed
    }

    /// Says what the pass did or could not do at a `DILocation`, if the user asked for its remarks.
    pub fn remark(&mut self, location: Option<Metadata>, text: impl FnOnce() -> String) {
        if self.options.wants_remarks(self.pass) {
            let position = location.and_then(|location| Position::of(&self.module.pools, location));
            self.report.messages.push(Message::Remark { pass: self.pass, position, text: text() });
        }
    }
}

/// What a pass runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Module,
    /// An index into [`Module::functions`].
    Function(usize),
}

/// Watches a pipeline. It may change anything in the module but its control flow and its list of functions.
pub trait Observer {
    fn before_pipeline(&mut self, _module: &mut Module, _report: &mut Report) {}

    fn after_pipeline(&mut self, _module: &mut Module, _report: &mut Report) {}

    /// Whether the two methods below are wanted. Functions then take turns, each through a whole run of function passes.
    fn watches_passes(&self) -> bool {
        false
    }

    fn before_pass(&mut self, _pass: &Pass, _unit: Unit, _module: &mut Module, _report: &mut Report) {}

    fn after_pass(&mut self, _pass: &Pass, _unit: Unit, _module: &mut Module, _report: &mut Report) {}
}
