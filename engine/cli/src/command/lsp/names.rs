//! What an editor asks about names: where they are defined, what they mean, and which there are.

use super::protocol;
use crate::rule_book::is_built_in;
use rulec_dsl::Source;
use rulec_dsl::text::{Entry, outline};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

const KEYWORDS: &str = "ascending assumes assumption clobbers combine commutative consecutive cost early else enum expand \
    fact fastmath fn for from if in indivisible inst inverse language lanewise let match means op operand ordered override \
    pattern poison property repr requires rule size temp then transfers ub unproved where";

/// The protocol's kinds of completion.
const FUNCTION: u8 = 3;
const KEYWORD: u8 = 14;

/// The definitions that one file can see.
pub struct Names {
    sources: Vec<Source>,
    entries: Vec<Entry>,
}

impl Names {
    pub fn new(sources: Vec<Source>) -> Names {
        let entries = sources.iter().zip(0..).flat_map(|(source, index)| outline(&source.text, index));
        let is_definition =
            |entry: &Entry| !["for", "rule", "expand", "fact", "requires", "assumes"].contains(&&*entry.keyword);
        Names { entries: entries.filter(is_definition).collect(), sources }
    }

    /// The definitions of the name at an offset. A function and an operation may share one.
    fn at(&self, text: &str, offset: usize) -> Vec<&Entry> {
        let (owner, name) = word(text, offset);
        let named = |name: &str| {
            let is_member = |entry: &Entry| entry.keyword == "enum" && entry.words.iter().any(|word| word.text == name);
            self.entries.iter().rev().filter(|entry| entry.name == name || is_member(entry)).collect::<Vec<_>>()
        };
        Some(named(&format!("{owner}.{name}"))).filter(|found| !found.is_empty()).unwrap_or_else(|| named(name))
    }

    pub fn hover(&self, text: &str, offset: usize) -> Value {
        let about = |entry: &&Entry| format!("```rulec\n{}\n```\n{}", entry.text(), entry.comment);
        let parts: Vec<_> = self.at(text, offset).iter().map(about).collect();
        if parts.is_empty() {
            Value::Null
        } else {
            json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") } })
        }
    }

    /// A built-in file is written to `copies`, for the editor to open.
    pub fn definitions(&self, text: &str, offset: usize, copies: &Path) -> Value {
        let location = |entry: &Entry| {
            let source = &self.sources[entry.name_span.source as usize];
            let path = if is_built_in(source) { copies.join(&source.path) } else { source.path.as_str().into() };
            if is_built_in(source) && !path.exists() {
                std::fs::create_dir_all(path.parent()?).and_then(|()| std::fs::write(&path, &*source.text)).ok()?;
            }
            let range = protocol::range(&source.text, entry.name_span.start as usize..entry.name_span.end as usize);
            Some(json!({ "uri": protocol::uri(&path), "range": range }))
        };
        self.at(text, offset).into_iter().filter_map(location).collect()
    }

    /// After `Operand.` these are its variants. The editor narrows them down as the user types.
    pub fn completions(&self, text: &str, offset: usize) -> Value {
        let (owner, _) = word(text, offset);
        let keywords = KEYWORDS.split_whitespace().filter(|_| owner.is_empty());
        let mut items: BTreeMap<_, _> =
            keywords.map(|word| (word, json!({ "label": word, "kind": KEYWORD }))).collect();
        for entry in &self.entries {
            let (own, label) = entry.name.split_once('.').unwrap_or(("", &entry.name));
            if own == owner {
                items.insert(label, json!({ "label": label, "kind": FUNCTION, "detail": entry.text() }));
            }
        }
        items.into_values().collect()
    }
}

/// The name around an offset, and before that the one that a dot joins it to, if any.
fn word(text: &str, offset: usize) -> (&str, &str) {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let before = text[..offset].trim_end_matches(is_letter);
    let end = text.len() - text[offset..].trim_start_matches(is_letter).len();
    let owner = before.strip_suffix('.').map_or("", |rest| &rest[rest.trim_end_matches(is_letter).len()..]);
    (owner, &text[before.len()..end])
}
