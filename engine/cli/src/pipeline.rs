//! The passes that a compiler runs, and the errors of choosing and running them.

use crate::error::Excerpt;
use crate::target::excerpt;
use crate::{Error, TextFile};
use rulec_dsl::Source;
use rulec_ir::Module;
use rulec_passes::{Manager, Observer, Options, Pass, Report, Rules, Table, TableError};
use std::sync::{Arc, Mutex, PoisonError};

/// An observer that its maker can still read when the passes have run.
pub(crate) type SharedObserver = Arc<Mutex<dyn Observer + Send>>;

#[derive(Default)]
pub(crate) struct Pipeline {
    /// The names of the passes and pipelines to run.
    pub names: Vec<String>,
    pub own_passes: Vec<Pass>,
    pub pipeline_files: Vec<TextFile>,
    /// Further rules for `peephole`.
    pub rule_files: Vec<TextFile>,
    pub options: Options,
    pub observers: Vec<SharedObserver>,
    pub listener: Option<Box<dyn Fn(Report) + Send + Sync>>,
}

impl Pipeline {
    pub fn table(&self) -> Result<Table, Error> {
        let mut table = Table::default();
        self.own_passes.iter().for_each(|pass| table.add_pass(*pass));
        for file in &self.pipeline_files {
            table.add_pipelines(&file.text).map_err(|error| match error {
                TableError::Syntax { message, span } => {
                    Error::at(message, [Excerpt::new(&file.name, &file.text, span.unwrap_or_default())])
                }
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
        let is_known = |name: &String| name == "all" || table.passes().iter().any(|pass| pass.name == name);
        if let Some(name) = watched.find(|name| !is_known(name)) {
            return Err(Error::new(format!("there is no pass `{name}`")).help(help));
        }
        table.expand(&self.names).map_err(|error| match error {
            TableError::Unknown(_) => Error::new(error.to_string()).help(help),
            _ => Error::new(error.to_string()),
        })
    }

    pub fn run(&self, passes: &[Pass], module: &mut Module) -> Result<(), Error> {
        let sources = if passes.iter().any(Pass::uses_rules) { self.rule_sources() } else { Vec::new() };
        let rules = (!sources.is_empty()).then(|| Rules::load(&sources, module)).transpose().map_err(|mistakes| {
            Error::all(mistakes.into_iter().map(|mistake| Error::at(mistake.message, excerpt(&sources, mistake.span))))
        })?;
        let lock = |observer| Mutex::lock(observer).unwrap_or_else(PoisonError::into_inner);
        let mut guards: Vec<_> = self.observers.iter().map(|observer| lock(&**observer)).collect();
        let mut observers: Vec<&mut (dyn Observer + Send)> = guards.iter_mut().map(|guard| &mut **guard as _).collect();
        let mut report = Report::default();
        let result =
            Manager { passes, options: &self.options, rules: rules.as_ref() }.run(module, &mut observers, &mut report);
        if let Some(listener) = &self.listener {
            listener(report);
        }
        result.map_err(|error| {
            let rule = if let rulec_passes::Error::Rule { error, .. } = &error { error.rule } else { None };
            Error::at(error.to_string(), rule.and_then(|span| excerpt(&sources, span)))
        })
    }

    fn rule_sources(&self) -> Vec<Source> {
        let built_in = |namespace: &'static str| {
            move |(path, text): (&str, &'static str)| Source {
                path: format!("rules/{path}"),
                namespace: namespace.to_owned(),
                text: text.into(),
            }
        };
        let shared = rulec_rules::files().filter(|(path, _)| !path.starts_with("legalize/")).map(built_in("core"));
        let own = self.rule_files.iter().map(|file| Source {
            path: file.name.clone(),
            namespace: file.name.clone(),
            text: file.text.clone().into(),
        });
        shared.chain(rulec_rules::midend_files().map(built_in("midend"))).chain(own).collect()
    }
}
