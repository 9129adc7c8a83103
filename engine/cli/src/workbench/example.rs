//! Runs one example: a module, with the assembly that it must give and the rules that must fire.

use super::rules_named;
use super::scope::{Scope, enclosing_target};
use crate::compiler::Session;
use crate::error::Excerpt;
use crate::{Compiler, Error, TextFile};
use rulec_dsl::RuleId;
use rulec_rewrite::trace::Watch;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

pub struct Example {
    file: TextFile,
}

pub struct Run {
    pub assembly: String,
    /// The full names of the rules that won.
    pub fired: BTreeSet<String>,
    /// One for each rule that should have, and did not.
    pub failures: Vec<Error>,
}

impl Example {
    pub fn read(path: &Path) -> Result<Example, Error> {
        TextFile::read(path).map(|file| Example { file })
    }

    /// The values in the comments `; key: a, b`, and where they are.
    pub fn directives<'a>(&'a self, key: &'a str) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        let text = self.file.text.as_str();
        let comments = text.lines().filter_map(|line| line.trim_start_matches('\u{feff}').strip_prefix(';'));
        let lists = comments.filter_map(move |comment| comment.trim_start().strip_prefix(key)?.strip_prefix(':'));
        lists.flat_map(|list| list.split(',')).map(str::trim).filter(|value| !value.is_empty()).map(|value| {
            let start = value.as_ptr() as usize - text.as_ptr() as usize;
            (value, start..start + value.len())
        })
    }

    /// The target that the example names, or else the one chosen, or else the one in whose folder it lies.
    fn target(&self, chosen: Option<&Path>) -> Option<PathBuf> {
        let path = Path::new(&self.file.name);
        let is_builtin = |name: &Path| rulec_targets::all().iter().any(|builtin| name.as_os_str() == builtin.name);
        let named = self.directives("target").next().map(|(name, _)| Path::new(name));
        let named = named.map(|name| if is_builtin(name) { name.to_owned() } else { path.with_file_name(name) });
        let namesake = || Some(PathBuf::from(path.parent()?.file_name()?)).filter(|name| is_builtin(name));
        named.or(chosen.map(Path::to_owned)).or_else(|| enclosing_target(path)).or_else(namesake)
    }

    /// The rule file of the same name is added, unless it is part of a target or among those that are added anyway.
    pub fn run(&self, mut compiler: Compiler, target: Option<&Path>, added: &[PathBuf]) -> Result<Run, Error> {
        let (own, mut target) = (Path::new(&self.file.name).with_extension("rules"), self.target(target));
        let is_added = added.iter().any(|path| path.canonicalize().ok() == own.canonicalize().ok());
        if own.is_file() && enclosing_target(&own).is_none() && !is_added {
            let rules = TextFile::read(own)?;
            if !self.file.text.contains("target triple") {
                target = Some(Scope::new(target, &[], vec![rules.clone()]).target);
            }
            compiler = compiler.rules(rules);
        }
        compiler = target.into_iter().fold(compiler, Compiler::target);
        compiler = self.directives("features").fold(compiler, |compiler, (list, _)| compiler.features(list));
        compiler = self.directives("assume").fold(compiler, |compiler, (name, _)| compiler.assume(name));
        compiler.session(&self.file, |session| self.observe(session))
    }

    fn observe(&self, session: &Session) -> Result<Run, Error> {
        let (sender, receiver) = mpsc::channel();
        let assembly = session.compile(Some(&|function, compile| {
            let listing = compile(Watch::default())?;
            let wins = listing.used_records().flat_map(|record| record.wins()).map(|(rule, _)| rule).collect();
            let _ = sender.send((session.start(function) as usize, wins));
            Ok(listing.body())
        }))?;
        let (functions, library): (BTreeMap<usize, BTreeSet<RuleId>>, _) =
            (receiver.try_iter().collect(), session.loaded.library());
        let mut failures = Vec::new();
        for (name, place) in self.directives("fires") {
            let excerpt = || Excerpt::new(&self.file.name, &self.file.text, place.clone());
            let rules = rules_named(library, name).map_err(|error| error.pointing(excerpt()))?;
            let no_function = || Error::at("no function follows this", [excerpt()]);
            let (_, wins) = functions.range(place.start..).next().ok_or_else(no_function)?;
            if !rules.iter().any(|rule| wins.contains(rule)) {
                let error = Error::at(format!("rule `{name}` does not fire"), [excerpt()]);
                failures.push(error.help(format!("`rulec explain --why-not {name}` says why")));
            }
        }
        let fired = functions.into_values().flatten().map(|rule| library.rules[rule].name.clone()).collect();
        Ok(Run { assembly, fired, failures })
    }
}
