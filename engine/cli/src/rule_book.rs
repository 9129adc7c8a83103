//! Rules together with the files that they were read from, and the messages that point into those.

use crate::error::Excerpt;
use crate::text_file::line_number;
use crate::{Error, TextFile};
use rulec_dsl::{Diagnostic, Library, Rule, RuleId, Source, Span, text};
use rulec_rewrite::RuleSet;

/// The rules of a target, or those of the `peephole` pass.
#[derive(Clone, Copy)]
pub struct RuleBook<'a> {
    pub library: &'a Library,
    pub sources: &'a [Source],
}

impl RuleBook<'_> {
    /// The rules that a user means by a name.
    pub fn named(&self, name: &str) -> Result<Vec<RuleId>, Error> {
        let rules = &self.library.rules;
        let found: Vec<_> = rules.keys().filter(|id| rules[*id].is_named(name)).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let families = rules.values().map(|rule| rule.own_name().split('[').next().unwrap_or_default());
        let known = families.chain(rules.values().map(Rule::own_name));
        Err(Error::new(format!("there is no rule `{name}`")).suggest(name, known))
    }

    /// The file and the line of a rule.
    pub fn place(&self, rule: RuleId) -> String {
        let span = self.library.rules[rule].span;
        let source = &self.sources[span.source as usize];
        format!("{}:{}", source.path, line_number(&source.text, span.start))
    }

    pub fn cite(&self, rule: RuleId) -> String {
        format!("{} ({})", self.library.rules[rule].own_name(), self.place(rule))
    }

    pub fn is_built_in(&self, rule: RuleId) -> bool {
        is_built_in(&self.sources[self.library.rules[rule].span.source as usize])
    }
}

/// The text of a built-in file is borrowed from the program.
pub fn is_built_in(source: &Source) -> bool {
    matches!(source.text, std::borrow::Cow::Borrowed(_))
}

pub fn excerpt(sources: &[Source], span: Span) -> Option<Excerpt> {
    let source = sources.get(span.source as usize)?;
    Some(Excerpt::new(&source.path, &source.text, span.start as usize..span.end as usize))
}

pub fn mistakes(sources: &[Source], found: Vec<Diagnostic>) -> Error {
    Error::all(found.into_iter().map(|each| Error::at(each.message, excerpt(sources, each.span))))
}

/// Leaves out the rules and families of some names.
pub fn without(rules: RuleSet, names: &[String]) -> RuleSet {
    if names.is_empty() {
        return rules;
    }
    let mut library = rules.library;
    let rules = std::mem::take(&mut library.rules).into_values();
    library.rules = rules.filter(|rule| !names.iter().any(|name| rule.is_named(name))).collect();
    RuleSet::new(library)
}

/// The names of the rules in a text, without checking them.
pub fn names_in(text: &str) -> impl Iterator<Item = String> + use<> {
    let entries = text::outline(text, 0).into_iter();
    entries.filter(|entry| matches!(&*entry.keyword, "rule" | "expand" | "fact")).map(|entry| entry.name)
}

/// A warning for each file that has no rule, unless it has definitions that the rules of a later file may use.
pub fn idle_files(files: &[TextFile]) -> Vec<Error> {
    let last = files.iter().rposition(|file| names_in(&file.text).next().is_some());
    let is_idle = |(index, file): &(usize, &TextFile)| Some(*index) > last || text::outline(&file.text, 0).is_empty();
    let idle = files.iter().enumerate().filter(is_idle);
    idle.map(|(_, file)| Error::new(format!("`{}` has no rules", file.name)).warning()).collect()
}
