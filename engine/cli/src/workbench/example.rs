//! Runs one example: a module, with the output that it must give and the rules that must fire.

use crate::folders::enclosing_target;
use crate::scope::Scope;
use crate::session::{Optimised, Session, Setting, start};
use crate::target::{Variant, layer};
use crate::{Compiler, Error, TextFile};
use rulec_dsl::RuleId;
use rulec_ir::Global;
use rulec_rewrite::trace::{Record, Watch};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The keys of the comments that mean nothing to `rulec opt`.
const FOR_CODE_GENERATION: [&str; 4] = ["target", "features", "assume", "saturate"];
const FOR_ANY_EXAMPLE: [&str; 3] = ["passes", "disable-rule", "fires"];

/// Whether a word in lower case is a directive's key with a slip.
fn is_slip(word: &str, key: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(&byte))
        && word.starts_with(&key[..3])
        && rulec_dsl::text::nearest(word, [key]).is_some()
}

pub struct Example {
    file: TextFile,
}

pub struct Run {
    pub output: String,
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
        let lists = self.comments().filter(move |(own, _)| *own == key);
        let values = lists.flat_map(|(_, list)| list.split(',')).map(str::trim);
        values.filter(|value| !value.is_empty()).map(|value| (value, self.place_of(value)))
    }

    /// Each comment that has a colon, in its parts before and after that.
    fn comments(&self) -> impl Iterator<Item = (&str, &str)> {
        let comments = self.file.text.lines().filter_map(|line| line.trim_start_matches('\u{feff}').strip_prefix(';'));
        comments.filter_map(|comment| comment.trim_start().split_once(':'))
    }

    /// Where a slice of the text lies.
    fn place_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.file.text.as_ptr() as usize;
        start..start + part.len()
    }

    fn is_for_passes(&self) -> bool {
        self.directives("passes").next().is_some()
    }

    /// Refuses a comment that would have no effect.
    fn check_directives(&self) -> Result<(), Error> {
        let refuse = |message: String, place| Err(Error::at(message, [self.file.excerpt(place)]));
        let keys = || FOR_CODE_GENERATION.into_iter().chain(FOR_ANY_EXAMPLE);
        for (key, _) in self.comments().filter(|(key, _)| keys().all(|known| known != *key)) {
            // Any other word before a colon is prose.
            if let Some(near) = keys().find(|known| is_slip(key, known)) {
                return refuse(format!("there is no directive `{key}`; did you mean `{near}`?"), self.place_of(key));
            }
        }
        for key in FOR_CODE_GENERATION {
            if let Some((_, place)) = self.directives(key).next()
                && self.is_for_passes()
            {
                return refuse(format!("`; {key}:` does not apply to an example with `; passes:`"), place);
            }
        }
        match self.directives("saturate").find(|(answer, _)| !matches!(*answer, "yes" | "no")) {
            Some((_, place)) => refuse("expected `yes` or `no`".to_owned(), place),
            None => Ok(()),
        }
    }

    /// The file that holds what it must give.
    pub fn expectation(&self) -> PathBuf {
        Path::new(&self.file.name).with_extension(if self.is_for_passes() { "out" } else { "s" })
    }

    /// The target that the example names, or else the one chosen, or else the one in whose folder it lies.
    pub fn target(&self, chosen: Option<&Path>) -> Option<PathBuf> {
        let path = Path::new(&self.file.name);
        let is_builtin = |name: &Path| layer::builtin(name).is_some();
        let named = self.directives("target").next().map(|(name, _)| Path::new(name));
        let named = named.map(|name| if is_builtin(name) { name.to_owned() } else { path.with_file_name(name) });
        let namesake = || Some(PathBuf::from(path.parent()?.file_name()?)).filter(|name| is_builtin(name));
        named.or(chosen.map(Path::to_owned)).or_else(|| enclosing_target(path)).or_else(namesake)
    }

    /// The rule file of the same name is added, unless it is part of a target or among those that are added anyway.
    pub fn run(&self, mut compiler: Compiler, target: Option<&Path>, added: &[PathBuf]) -> Result<Run, Error> {
        self.check_directives()?;
        let (own, mut target) = (Path::new(&self.file.name).with_extension("rules"), self.target(target));
        let is_added = added.iter().any(|path| path.canonicalize().ok() == own.canonicalize().ok());
        if own.is_file() && enclosing_target(&own).is_none() && !is_added {
            let rules = TextFile::read(own)?;
            if !self.is_for_passes() && !self.file.text.contains("target triple") {
                target = Some(Scope::of_file(target, &[], &rules, &Variant::default()).target);
            }
            compiler = compiler.rules(rules);
        }
        compiler = self.directives("disable-rule").fold(compiler, |compiler, (name, _)| compiler.disable_rule(name));
        if self.is_for_passes() {
            compiler = compiler.passes(self.directives("passes").map(|(name, _)| name));
            return compiler.watch_passes(|_, _| Some(Watch::default())).optimised(&self.file, |it| self.optimise(it));
        }
        compiler = target.into_iter().fold(compiler, Compiler::target);
        compiler = self.directives("features").fold(compiler, |compiler, (list, _)| compiler.features(list));
        compiler = self.directives("assume").fold(compiler, |compiler, (name, _)| compiler.assume(name));
        compiler = compiler.saturate(self.directives("saturate").any(|(answer, _)| answer == "yes"));
        compiler.session(&self.file, |session| self.compile(session))
    }

    fn compile(&self, session: &Session) -> Result<Run, Error> {
        let (assembly, wins) = session.trace(|function, record| (function.global, winners(record)))?;
        self.judge(session.setting(), assembly, wins)
    }

    fn optimise(&self, optimised: Optimised) -> Result<Run, Error> {
        let (setting, records) =
            optimised.traces().ok_or_else(|| Error::new("`; passes:` must include `peephole` or `saturate`"))?;
        let wins = records.iter().map(|(function, record)| (*function, winners(record)));
        self.judge(setting, optimised.text()?, wins.collect())
    }

    fn judge(&self, setting: Setting, output: String, wins: Vec<(Global, Vec<RuleId>)>) -> Result<Run, Error> {
        let Setting { module, book, .. } = setting;
        let mut functions: BTreeMap<u32, Vec<RuleId>> =
            module.functions.iter().map(|function| (start(module, function.global), Vec::new())).collect();
        for (function, rules) in wins {
            functions.entry(start(module, function)).or_default().extend(rules);
        }
        let mut failures = Vec::new();
        for (name, place) in self.directives("fires") {
            let excerpt = || self.file.excerpt(place.clone());
            let rules = book.named(name).map_err(|error| error.pointing(excerpt()))?;
            let no_function = || Error::at("no function follows this", [excerpt()]);
            let (_, wins) = functions.range(place.start as u32..).next().ok_or_else(no_function)?;
            if !rules.iter().any(|rule| wins.contains(rule)) {
                let error = Error::at(format!("rule `{name}` does not fire"), [excerpt()]);
                failures.push(error.help(format!("`rulec explain --why-not {name}` says why")));
            }
        }
        let fired = functions.into_values().flatten().map(|rule| book.library.rules[rule].name.clone()).collect();
        Ok(Run { output, fired, failures })
    }
}

fn winners(record: &Record) -> Vec<RuleId> {
    record.wins().map(|(rule, _)| rule).collect()
}
