//! The passes that a compiler runs, and the errors of choosing and running them.

use crate::error::Excerpt;
use crate::target::{excerpt, general_sources, without};
use crate::{Error, TextFile};
use rulec_dsl::Source;
use rulec_ir::Module;
use rulec_passes::{Manager, Observer, Options, Pass, Report, Rules, Table, TableError};
use std::sync::{Arc, Mutex, PoisonError};

/// The namespace of the rules that only `peephole` loads.
pub(crate) const MIDEND: &str = "midend";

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

    /// The rule files add to those of `peephole`, and the rules that are named as disabled are left out.
    pub fn run(
        &self,
        passes: &[Pass],
        rule_files: &[TextFile],
        disabled: &[String],
        module: &mut Module,
    ) -> Result<(), Error> {
        let sources = if passes.iter().any(Pass::uses_rules) { peephole_sources(rule_files) } else { Vec::new() };
        let rules = (!sources.is_empty()).then(|| Rules::load(&sources, module)).transpose().map_err(|mistakes| {
            Error::all(mistakes.into_iter().map(|mistake| Error::at(mistake.message, excerpt(&sources, mistake.span))))
        })?;
        let rules = rules.map(|mut rules| {
            rules.set = without(rules.set, disabled);
            rules
        });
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
}

/// The rules that the `peephole` pass loads: the general ones without the expansions, its own, and the user's.
pub(crate) fn peephole_sources(rule_files: &[TextFile]) -> Vec<Source> {
    let source = |namespace: &str, path, text| Source { path, namespace: namespace.to_owned(), text };
    let shared = general_sources().filter(|source| !source.path.starts_with("rules/legalize/"));
    let own = rulec_rules::midend_files().map(|(path, text)| source(MIDEND, format!("rules/{path}"), text.into()));
    let added = rule_files.iter().map(|file| source(&file.name, file.name.clone(), file.text.clone().into()));
    shared.chain(own).chain(added).collect()
}
