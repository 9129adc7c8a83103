//! The items of a rule file as text, with each member of a family written out.

use super::token::{Kind, Token, is_item, tokens};
use crate::Span;
use crate::syntax::{Budget, Production, expand_families, parse_file};
use pest::iterators::Pair;

/// An item, or a variant of an operand.
pub struct Entry {
    /// The word that starts it, or `variant`.
    pub keyword: String,
    /// As other items and commands spell it: `Op2.lsl`, `binary[add]`.
    pub name: String,
    /// Where the name is written. For a name from a family, that is in its row.
    pub name_span: Span,
    pub span: Span,
    /// The lines of comment directly above it, without their slashes.
    pub comment: String,
    /// The members of a family have their row's entries in place of the variables. A family has just its own tokens.
    pub words: Vec<Word>,
}

/// A token of an entry.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub span: Span,
    pub(super) kind: Kind,
    pub(super) binds: bool,
    /// What separates it from the word before.
    gap: String,
}

impl Entry {
    /// Its text on as many lines as the author gave it, without the padding of tables.
    pub fn text(&self) -> String {
        let rest = self.words.iter().skip(1).flat_map(|word| [word.gap.as_str(), &word.text]);
        self.words.iter().take(1).map(|word| word.text.as_str()).chain(rest).collect()
    }
}

/// The entries of a file. Malformed items are left out, and so are the members of all families if one is malformed.
pub fn outline(text: &str, source: u32) -> Vec<Entry> {
    let (tokens, items) = tokens(text);
    // The checker's expansion finds the families that are too large to write out.
    let mut errors = Vec::new();
    expand_families(parse_file(text, source, &mut Vec::new()), &mut Budget::default(), &mut errors);
    let (variables, labels, entries) = Default::default();
    let mut walker = Walker { text, source, tokens, variables, labels, expands: errors.is_empty(), entries };
    items.into_iter().filter(|item| item.as_rule() != Production::skipped).for_each(|item| walker.item(item));
    walker.entries
}

struct Walker<'t> {
    text: &'t str,
    source: u32,
    tokens: Vec<Token<'t>>,
    variables: Vec<(&'t str, Vec<Word>)>,
    /// What the enclosing families add to the name of a rule.
    labels: String,
    expands: bool,
    entries: Vec<Entry>,
}

impl<'t> Walker<'t> {
    fn item(&mut self, pair: Pair<'t, Production>) {
        let Some(mut entry) = self.entry(&pair) else { return };
        let (production, owner) = (pair.as_rule(), entry.name.clone());
        if production == Production::rewrite {
            entry.name += &self.labels;
        }
        self.entries.push(entry);
        if production == Production::family {
            return self.family(pair);
        }
        for part in pair.into_inner() {
            if is_item(part.as_rule()) {
                self.item(part);
            } else if (production, part.as_rule()) == (Production::operand, Production::signature) {
                let name = |entry: Entry| Entry {
                    keyword: "variant".into(),
                    name: format!("{owner}.{}", entry.name),
                    ..entry
                };
                self.entries.extend(self.entry(&part).map(name));
            }
        }
    }

    fn family(&mut self, pair: Pair<'t, Production>) {
        let mut parts = pair.into_inner();
        let Some((names, list)) = parts.next().zip(parts.next()).filter(|_| self.expands) else { return };
        let names: Vec<&str> = names.into_inner().map(|name| name.as_str()).collect();
        let outer = (self.variables.len(), self.labels.len());
        for row in split(&self.words(&list)).into_iter().filter(|row| !row.is_empty()) {
            let inside = row.get(1..row.len() - 1).filter(|_| names.len() > 1);
            let entries = inside.map_or_else(|| vec![row.clone()], split);
            self.labels += &format!("[{}]", spelling(&entries[0]));
            self.variables.extend(names.iter().copied().zip(entries));
            parts.clone().for_each(|member| self.item(member));
            self.variables.truncate(outer.0);
            self.labels.truncate(outer.1);
        }
    }

    fn entry(&self, pair: &Pair<Production>) -> Option<Entry> {
        let (own, words) = (self.own_tokens(pair), self.words(pair));
        let name = words.iter().find(|word| word.kind == Kind::Name)?;
        let keyword = words.iter().find(|word| word.text != "override" && word.text != "early")?.text.clone();
        let above = self.text[..own.first()?.start].trim_end_matches([' ', '\t']).lines().rev();
        let mut comment: Vec<_> = above.map_while(|line| Some(line.trim_start().strip_prefix("//")?.trim())).collect();
        comment.reverse();
        let end = own.iter().rfind(|token| token.kind != Kind::Comment)?.end();
        let span = Span { source: self.source, start: own[0].start as u32, end: end as u32 };
        Some(Entry { keyword, name: name.text.clone(), name_span: name.span, span, comment: comment.join("\n"), words })
    }

    fn own_tokens(&self, pair: &Pair<Production>) -> &[Token<'t>] {
        let position = |offset| self.tokens.partition_point(|token| token.start < offset);
        &self.tokens[position(pair.as_span().start())..position(pair.as_span().end())]
    }

    fn words(&self, pair: &Pair<Production>) -> Vec<Word> {
        let own: Vec<_> = self.own_tokens(pair).iter().filter(|token| token.kind != Kind::Comment).collect();
        let mut words = Vec::new();
        for (index, token) in own.iter().enumerate() {
            let before = own[index.saturating_sub(1)];
            let gap = match self.text.get(before.end()..token.start).unwrap_or_default() {
                gap if gap.contains('\n') => "\n  ",
                gap => &"  "[..gap.len().min(2)],
            };
            let span = Span { source: self.source, start: token.start as u32, end: token.end() as u32 };
            let word = Word { text: self.filled(token), span, kind: token.kind, binds: token.binds, gap: gap.into() };
            let Some((_, entry)) =
                self.variables.iter().find(|(name, _)| token.kind == Kind::Name && *name == token.text)
            else {
                words.push(word);
                continue;
            };
            let is_operator = |token: &&Token| matches!(token.kind, Kind::Infix | Kind::Prefix);
            let is_operand = is_operator(&before) || own.get(index + 1).is_some_and(is_operator);
            let bracket = |text: &str| {
                let word = Word { text: text.into(), span, kind: Kind::Punctuation, binds: false, gap: String::new() };
                (is_operand && entry.iter().any(|word| word.kind == Kind::Infix)).then_some(word)
            };
            let first = words.len();
            words.extend(bracket("(").into_iter().chain(entry.iter().cloned()).chain(bracket(")")));
            if let Some(first) = words.get_mut(first) {
                first.gap = gap.into();
            }
        }
        words
    }

    /// A string has the entries of its family's row in place of `{variable}`.
    fn filled(&self, token: &Token) -> String {
        let fill =
            |text: String, (name, entry): &(&str, Vec<Word>)| text.replace(&format!("{{{name}}}"), &spelling(entry));
        self.variables.iter().filter(|_| token.text.starts_with('"')).fold(token.text.to_owned(), fill)
    }
}

/// Cuts at the commas that are outside all brackets.
fn split(words: &[Word]) -> Vec<Vec<Word>> {
    let mut depth = 0;
    let is_border = |word: &Word| {
        depth += i32::from(matches!(&*word.text, "(" | "[" | "{")) - i32::from(matches!(&*word.text, ")" | "]" | "}"));
        depth == 0 && word.text == ","
    };
    let mut parts: Vec<_> = words.split(is_border).map(<[Word]>::to_vec).collect();
    parts.iter_mut().flat_map(|part| part.first_mut()).for_each(|first| first.gap.clear());
    parts
}

/// An entry as it reads in a rule's name or in assembly text.
fn spelling(entry: &[Word]) -> String {
    let head = entry.iter().take_while(|word| !matches!(&*word.text, "(" | "["));
    head.map(|word| word.text.trim_matches(['"', '<', '>'])).collect()
}
