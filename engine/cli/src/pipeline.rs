//! The passes that a compiler runs, and the errors of choosing and running them.

use crate::peephole::Peephole;
use crate::rule_book::excerpt;
use crate::session::Setting;
use crate::validation::Validator;
use crate::{Error, TextFile};
use rulec_ir::{Function, Module};
use rulec_passes::{Manager, Observer, Options, Pass, Report, Table, TableError};
use rulec_rewrite::trace::Watch;
use std::sync::{Arc, Mutex, PoisonError};

type Watcher = Box<dyn Fn(Setting, &Function) -> Option<Watch> + Send + Sync>;

/// An observer that its maker can still read when the passes have run.
pub(crate) type SharedObserver = Arc<Mutex<dyn Observer + Send>>;

#[derive(Default)]
pub(crate) struct Pipeline {
    /// The names of the passes and pipelines to run.
    pub names: Vec<String>,
    pub own_passes: Vec<Pass>,
    pub pipeline_files: Vec<TextFile>,
    pub options: Options,
    pub observers: Vec<SharedObserver>,
    /// If each pass is validated, how often a loop may repeat.
    pub validation: Option<u32>,
    pub listener: Option<Box<dyn Fn(Report) + Send + Sync>>,
    pub watcher: Option<Watcher>,
}

impl Pipeline {
    pub fn table(&self) -> Result<Table, Error> {
        let mut table = Table::default();
        self.own_passes.iter().for_each(|pass| table.add_pass(*pass));
        for file in &self.pipeline_files {
            table.add_pipelines(&file.text).map_err(|error| match error {
                TableError::Syntax { message, span } => Error::at(message, [file.excerpt(span.unwrap_or_default())]),
                error => Error::new(format!("in `{}`: {error}", file.name)),
            })?;
        }
        Ok(table)
    }

    /// The passes to run. Every other name in the options must exist too.
    pub fn passes(&self) -> Result<Vec<Pass>, Error> {
        let table = self.table()?;
        let help = "`rulec opt --list-passes` shows them";
        let mut watched = self.options.print_after.iter().chain(&self.options.remarks);
        let is_known = |name: &String| {
            name == "all" || table.passes().iter().any(|pass| pass.name == name) || is_machine_pass(name)
        };
        if let Some(name) = watched.find(|name| !is_known(name)) {
            return Err(Error::new(format!("there is no pass `{name}`")).help(help));
        }
        let names: Vec<_> = self.names.iter().filter(|name| !name.trim().is_empty()).cloned().collect();
        table.expand(&names).map_err(|error| match error {
            TableError::Unknown(name) if is_machine_pass(&name) => {
                Error::new(format!("`{name}` is a pass over machine code"))
                    .help("`compile` always runs those, in their own order")
            }
            TableError::Unknown(_) => Error::new(error.to_string()).help(help),
            _ => Error::new(error.to_string()),
        })
    }

    /// Leaves in `peephole` the records that the watcher asks for.
    pub fn run(
        &self,
        passes: &[Pass],
        peephole: Option<&mut Peephole>,
        input: &TextFile,
        module: &mut Module,
    ) -> Result<(), Error> {
        let lock = |observer| Mutex::lock(observer).unwrap_or_else(PoisonError::into_inner);
        let mut guards: Vec<_> = self.observers.iter().map(|observer| lock(&**observer)).collect();
        let mut observers: Vec<&mut (dyn Observer + Send)> = guards.iter_mut().map(|guard| &mut **guard as _).collect();
        let mut validator = self.validation.map(|_| Validator::default());
        observers.extend(validator.as_mut().map(|validator| validator as &mut (dyn Observer + Send)));
        let (shared, mut report) = (peephole.as_deref(), Report::default());
        let watcher = |module: &Module, function: &Function| {
            self.watcher.as_ref()?(Setting { input, module, book: shared?.book() }, function)
        };
        let rules = shared.map(|peephole| &peephole.rules);
        let manager = Manager { passes, options: &self.options, rules, watcher: &watcher };
        let result = manager.run(module, &mut observers, &mut report).map_err(|error| {
            let rule = if let rulec_passes::Error::Rule { error, .. } = &error { error.rule } else { None };
            Error::at(error.to_string(), rule.and_then(|span| excerpt(&shared?.sources, span)))
        });
        let result = match validator.zip(self.validation) {
            Some((validator, unroll)) if result.is_ok() => validator.finish(module, unroll, &self.options, &mut report),
            _ => result,
        };
        if let Some(peephole) = peephole {
            peephole.records = std::mem::take(&mut report.records);
        }
        if let Some(listener) = &self.listener {
            listener(report);
        }
        result
    }
}

fn is_machine_pass(name: &str) -> bool {
    rulec_codegen::pipeline::PASSES.iter().any(|pass| pass.name == name)
}
