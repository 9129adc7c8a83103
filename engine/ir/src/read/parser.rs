//! The state of the parser for one top-level item, and the small steps that all of its grammar shares.

use std::borrow::Cow;
use std::str::FromStr;

use super::body::Body;
use super::lexer::{Lexer, Token, TokenKind, unescape};
use super::symbols::{Symbols, decode_identifier};
use crate::{Align, Error, ErrorKind, Identifier, MAX_NESTING, Name, Pools, Span};

/// The error is boxed to keep the results on hot paths in registers.
pub(super) type Parsed<T> = Result<T, Box<Error>>;

#[cold]
pub(super) fn fail<T>(kind: ErrorKind, span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Error::new(kind, span, message)))
}

#[cold]
pub(super) fn unexpected<T>(token: Token, expected: &str) -> Parsed<T> {
    let message = match token.kind {
        TokenKind::Invalid if token.is("\"") => "this string is never closed".to_owned(),
        TokenKind::Invalid => format!("expected {expected}, found `{}`", token.text.escape_debug()),
        TokenKind::End => format!("expected {expected}, but the definition ends here"),
        TokenKind::String => format!("expected {expected}, found a string"),
        _ => format!("expected {expected}, found `{:.60}`", token.text),
    };
    fail(ErrorKind::Syntax, token.span(), message)
}

pub(super) struct Parser<'a> {
    pub pools: &'a Pools,
    pub symbols: &'a Symbols,
    pub lexer: Lexer<'a>,
    /// The next token, which has not been consumed.
    pub token: Token<'a>,
    previous_end: u32,
    depth: u32,
    /// Empty outside a function.
    pub body: Body,
    /// Some of the [words](Parser::recurring_name) that it has met, each at a place that its spelling gives.
    recurring: [Option<(&'a str, Name)>; 16],
}

impl<'a> Parser<'a> {
    pub fn new(pools: &'a Pools, symbols: &'a Symbols, text: &'a str, span: Span) -> Self {
        let mut lexer = Lexer::new(&text[..span.end as usize], span.start as usize);
        let token = lexer.next_token();
        let (previous_end, body) = (span.start, Body::new(span));
        Self { pools, symbols, lexer, token, previous_end, depth: 0, body, recurring: Default::default() }
    }

    /// Goes on with another item that is no function.
    pub fn moved_to(&mut self, text: &'a str, span: Span) -> &mut Self {
        self.lexer = Lexer::new(&text[..span.end as usize], span.start as usize);
        self.advance();
        self.previous_end = span.start;
        self
    }

    /// The name for one of the few words that metadata repeats all the time, such as `line`. It may have escapes.
    #[inline]
    pub fn recurring_name(&mut self, word: &'a str) -> Name {
        let place = (word.len() + word.bytes().next().map_or(0, usize::from)) % self.recurring.len();
        match &mut self.recurring[place] {
            Some((known, name)) if known.len() == word.len() && known.bytes().eq(word.bytes()) => *name,
            other => other.insert((word, self.pools.name(unescape(word)))).1,
        }
    }

    /// Parses an item, which must end where the next one starts.
    pub fn whole<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let item = parse(self)?;
        if self.at(TokenKind::End) { Ok(item) } else { self.expected("the end of the definition") }
    }

    #[inline(never)]
    pub fn advance(&mut self) {
        self.previous_end = self.token.span().end;
        self.lexer.advance(&mut self.token);
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Consumes a keyword or punctuation mark if it is next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.token.is(text);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected_text(text) }
    }

    #[cold]
    fn expected_text(&self, text: &str) -> Parsed<()> {
        self.expected(&format!("`{text}`"))
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let start = if self.at(TokenKind::End) { self.previous_end } else { self.token.start };
        unexpected(Token { start, ..self.token }, what)
    }

    #[inline(always)]
    pub fn take(&mut self, kind: TokenKind, what: &str) -> Parsed<Token<'a>> {
        if !self.at(kind) {
            return self.expected(what);
        }
        let token = self.token;
        self.advance();
        Ok(token)
    }

    /// Consumes a comma, unless it introduces the metadata attachments that end an instruction.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        self.token.is(",") && self.lexer.peek_byte() != Some(b'!') && self.eat(",")
    }

    /// Consumes a keyword of an enumeration if one is next.
    pub fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        let keyword = self.token.text.parse().ok()?;
        self.advance();
        Some(keyword)
    }

    pub fn keyword<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.eat_keyword().map_or_else(|| self.expected(what), Ok)
    }

    /// Parses something if its keyword is next.
    pub fn after<T>(&mut self, keyword: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(keyword) { parse(self).map(Some) } else { Ok(None) }
    }

    pub fn parenthesised<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inner = parse(self)?;
        self.expect(")")?;
        Ok(inner)
    }

    /// Parses elements between commas, up to and including `close`.
    #[inline]
    pub fn each(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            element(self)?;
            if !self.eat(",") {
                return if self.eat(close) { Ok(()) } else { self.expected(&format!("`,` or `{close}`")) };
            }
        }
    }

    pub fn list<T>(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        self.each(close, |parser| element(parser).map(|parsed| elements.push(parsed)))?;
        Ok(elements)
    }

    /// Every cycle in the grammar passes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return too_deep(self.token.span());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// From `start` to the end of the last token consumed.
    pub fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.lexer.text[span.range()]
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let token = self.take(TokenKind::Integer, "a number")?;
        token.text.parse().or_else(|_| fail(ErrorKind::Limit, token.span(), "this number is out of range"))
    }

    pub fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let text = self.take(TokenKind::String, "a string")?.text;
        Ok(unescape(&text[1..text.len() - 1]))
    }

    pub fn string_name(&mut self) -> Parsed<Name> {
        Ok(self.pools.name(self.string()?))
    }

    /// Consumes a token that is a sigil and a name or number.
    #[inline(always)]
    pub fn identifier(&mut self, kind: TokenKind, what: &str) -> Parsed<(Identifier, Span)> {
        let token = self.take(kind, what)?;
        Ok((decode_identifier(self.pools, &token.text[1..], token.span())?, token.span()))
    }

    #[cold]
    pub fn undefined<T>(&self, span: Span) -> Parsed<T> {
        fail(ErrorKind::Name, span, format!("`{}` is not defined", self.source(span)))
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Parsed<Align> {
        let span = self.token.span();
        let invalid = || fail(ErrorKind::Syntax, span, "an alignment must be a power of two, up to 2^32");
        Align::from_bytes(self.number()?).map_or_else(invalid, Ok)
    }

    #[inline]
    pub fn address_space(&mut self) -> Parsed<Option<u32>> {
        self.after("addrspace", |parser| {
            let start = parser.token.start;
            match parser.parenthesised(Self::number)? {
                number @ ..0x100_0000 => Ok(number),
                _ => fail(ErrorKind::Limit, parser.span_from(start), "an address space has at most 24 bits"),
            }
        })
    }
}

pub(super) fn too_deep<T>(span: Span) -> Parsed<T> {
    fail(ErrorKind::Limit, span, format!("this is nested more than {MAX_NESTING} levels deep"))
}

pub(super) fn defined_twice<T>(text: &str, span: Span) -> Parsed<T> {
    fail(ErrorKind::Name, span, format!("`{}` is defined twice", text[span.range()].trim_end_matches(':')))
}
