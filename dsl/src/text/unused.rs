//! Finds variables and definitions that nothing uses. A leading `_` says that this is meant.

use super::token::Kind;
use super::{Entry, Word, outline};
use crate::{Diagnostic, Library, Rule, Source, Span, Term, Test};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// The kinds of definition that only other items can use. The engine itself asks for operations.
const DEFINITIONS: [&str; 6] = ["fn", "pattern", "inst", "operand", "repr", "variant"];

/// Warnings about the sources of a library: first of variables, and then of definitions.
pub fn unused(sources: &[Source], library: &Library) -> [Vec<Diagnostic>; 2] {
    let entries: Vec<Entry> =
        sources.iter().zip(0..).flat_map(|(source, index)| outline(&source.text, index)).collect();
    [variables(&entries, library).warnings(), definitions(&entries).warnings()]
}

/// Each place with its warning, or with none if any member of its family uses what is there.
#[derive(Default)]
struct Verdicts(BTreeMap<Span, Option<Diagnostic>>);

impl Verdicts {
    fn add(&mut self, place: Span, warning: Option<Diagnostic>) {
        let verdict = self.0.entry(place).or_insert(warning.clone());
        *verdict = verdict.take().filter(|_| warning.is_some());
    }

    fn warnings(self) -> Vec<Diagnostic> {
        self.0.into_values().flatten().collect()
    }
}

/// The names among some words, and those in the braces of their strings.
fn names(words: &[Word]) -> Vec<&str> {
    let mut names = Vec::new();
    for word in words {
        names.extend((word.kind == Kind::Name).then_some(word.text.as_str()));
        let placeholders = word.text.split('{').skip(1).map(|rest| rest.split('}').next().unwrap_or(rest));
        names.extend(
            placeholders.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')),
        );
    }
    names
}

fn variables(entries: &[Entry], library: &Library) -> Verdicts {
    let mut rules = FxHashMap::<(u32, u32), Vec<&Rule>>::default();
    library.rules.values().for_each(|rule| rules.entry((rule.span.source, rule.span.start)).or_default().push(rule));
    let mut verdicts = Verdicts::default();
    for entry in entries.iter().filter(|entry| entry.keyword != "operand") {
        let rules = rules.get(&(entry.span.source, entry.span.start)).map_or(&[][..], Vec::as_slice);
        // The first name of a family is a variable. That of any other item is its own.
        let own = entry.words.iter().position(|word| word.span == entry.name_span).filter(|_| entry.keyword != "for");
        let words = &entry.words[own.map_or(0, |position| position + 1)..];
        let names = names(words);
        let is_variable = |word: &&Word| word.binds || rules.iter().any(|rule| binds_once(rule, &word.text));
        for word in words.iter().filter(|word| word.kind == Kind::Name).filter(is_variable) {
            // The first entry of a row also names its rules.
            let is_used = word.text.starts_with('_')
                || word.span == entry.name_span
                || names.iter().filter(|name| **name == word.text).count() > 1;
            let message = || format!("`{0}` is never used; write `_{0}` if that is meant", word.text);
            verdicts.add(word.span, (!is_used).then(|| word.span.error(message())));
        }
    }
    verdicts
}

/// Whether a pattern has a variable that no named pattern repeats or builds with.
fn binds_once(rule: &Rule, name: &str) -> bool {
    let Some(bound) = rule.pattern.iter().position(|node| node.name.as_deref() == Some(name)) else { return false };
    !rule.pattern.iter().any(|node| matches!(node.test, Test::Same(same) if same == bound))
        && !rule.terms.iter().any(|term| matches!(term, Term::Matched(node) if *node == bound))
}

fn definitions(entries: &[Entry]) -> Verdicts {
    let mut used = FxHashSet::<String>::default();
    for entry in entries.iter().filter(|entry| entry.keyword != "for") {
        let words: Vec<Word> = entry.words.iter().filter(|word| word.span != entry.name_span).cloned().collect();
        used.extend(names(&words).into_iter().map(str::to_owned));
        let variants = words.windows(3).filter(|three| three[1].text == ".");
        used.extend(variants.map(|three| format!("{}.{}", three[0].text, three[2].text)));
    }
    let mut verdicts = Verdicts::default();
    for entry in entries.iter().filter(|entry| DEFINITIONS.contains(&entry.keyword.as_str())) {
        let is_used = used.contains(&entry.name) || entry.name.starts_with('_');
        verdicts.add(entry.span, (!is_used).then(|| entry.name_span.error(format!("`{}` is never used", entry.name))));
    }
    verdicts
}
