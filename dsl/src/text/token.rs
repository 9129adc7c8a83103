//! Cuts a rule file into tokens. The grammar says which words are names and which signs are operators.

use crate::limits::MAX_DEPTH;
use crate::syntax::{Production, pairs};
use pest::iterators::Pair;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    /// A number or a string.
    Literal,
    Prefix,
    Infix,
    Punctuation,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
    /// It is the first token of an item, or of a variant of an operand.
    pub opens_item: bool,
    /// It is a name that a parameter, a result, a `let`, a `where` or a `for` introduces.
    pub binds: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of a file, and the grammar's view of its items. Malformed items have only rough tokens.
pub fn tokens(text: &str) -> (Vec<Token<'_>>, Vec<Pair<'_, Production>>) {
    let mut scanner = Scanner { text, position: 0, depth: 0, tokens: Vec::new() };
    let items: Vec<_> = pairs(text).into_iter().flatten().flat_map(Pair::into_inner).collect();
    items.iter().for_each(|item| scanner.pair(item.clone(), Production::file, false));
    scanner.advance(text.len());
    (scanner.tokens, items)
}

struct Scanner<'t> {
    text: &'t str,
    position: usize,
    /// The expressions around the current pair.
    depth: usize,
    tokens: Vec<Token<'t>>,
}

impl<'t> Scanner<'t> {
    fn pair(&mut self, pair: Pair<'t, Production>, parent: Production, binds: bool) {
        let (production, span) = (pair.as_rule(), pair.as_span());
        self.advance(span.start());
        let kind = match production {
            Production::name | Production::switch => Some(Kind::Name),
            Production::number | Production::real | Production::decimal | Production::text => Some(Kind::Literal),
            Production::prefix | Production::hash | Production::spread => Some(Kind::Prefix),
            Production::infix => Some(Kind::Infix),
            _ => None,
        };
        if let Some(kind) = kind {
            return self.push(kind, span.start()..span.end(), binds && kind == Kind::Name);
        }
        let (first, outer) = (self.tokens.len(), self.depth);
        self.depth += usize::from(production == Production::expression);
        let children: Vec<_> = pair.into_inner().filter(|_| self.depth <= MAX_DEPTH).collect();
        for (position, child) in children.iter().enumerate() {
            let binds = match (production, child.as_rule()) {
                (Production::family, Production::names) | (Production::function, Production::list) => true,
                (Production::binding, _) => position == 0 && parent == Production::rewrite,
                (Production::let_step, kind) => kind != Production::annotated,
                // The text need not name a result whose register is settled.
                (Production::parameter, Production::name) => {
                    let is_open = parent == Production::parameters || !span.as_str().contains('@');
                    is_open && self.text[child.as_span().end()..].trim_start().starts_with(':')
                }
                // Types are not introduced, and neither is the form that a `let` takes apart.
                (Production::annotated, _) => binds && position == 0,
                (Production::reference, Production::name) => binds && children.len() == 1,
                _ => binds,
            };
            self.pair(child.clone(), production, binds);
        }
        self.depth = outer;
        self.advance(span.end());
        let opens_item = is_item(production) || parent == Production::file || parent == Production::operand;
        if let Some(token) = self.tokens.get_mut(first) {
            token.opens_item |= opens_item;
        }
    }

    fn push(&mut self, kind: Kind, range: Range<usize>, binds: bool) {
        self.position = range.end;
        self.tokens.push(Token { kind, start: range.start, text: &self.text[range], opens_item: false, binds });
    }

    /// Scans the text that the grammar has no name for.
    fn advance(&mut self, end: usize) {
        let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        while self.position < end {
            let rest = self.text[self.position..end].trim_start_matches([' ', '\t', '\r', '\n', '\u{feff}']);
            let (kind, length) = match rest.chars().next() {
                None => break,
                _ if rest.starts_with("//") => (Kind::Comment, rest.lines().next().unwrap_or(rest).trim_end().len()),
                _ if rest.starts_with("->") || rest.starts_with("=>") => (Kind::Punctuation, 2),
                Some(first) if is_letter(first) => {
                    (Kind::Keyword, rest.len() - rest.trim_start_matches(is_letter).len())
                }
                Some(first) => (Kind::Punctuation, first.len_utf8()),
            };
            self.push(kind, end - rest.len()..end - rest.len() + length, false);
        }
        self.position = self.position.max(end);
    }
}

pub fn is_item(production: Production) -> bool {
    use Production::{definition, family, function, members, operand, rewrite};
    [definition, family, function, members, operand, rewrite].contains(&production)
}
