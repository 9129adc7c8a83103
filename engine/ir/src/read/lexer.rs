//! Turns text into tokens, one at a time. The first byte picks the nom parser, so no alternative is tried in vain.
//!
//! Nearly all tokens are marks, words, integers and names without quotes, after the spacing that LLVM prints. Their path
//! makes no call, so it need not save registers. Comments, other spacing and the other tokens take a second path.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while, take_while1};
use nom::character::complete::{hex_digit1, one_of};
use nom::combinator::{opt, value};
use nom::number::complete::recognize_float;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    /// A name, number or string, with the colon after it.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`
    MetadataName,
    /// `!0`
    MetadataNumber,
    /// `#0` or `#dbg_value`
    Hash,
    /// `^0`
    Summary,
    String,
    Integer,
    Float,
    Punctuation,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    /// All of it: sigil, quotes and colon too.
    pub text: &'a str,
    pub start: u32,
}

impl Token<'_> {
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

type Lexed<'a, T> = IResult<&'a [u8], T, ()>;

const REFUSED: nom::Err<()> = nom::Err::Error(());

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// The bytes that open or close a parenthesis, a string or a comment.
const GROUP_MARKS: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'(' | b')' | b'"' | b';' | b'/');
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
}

#[inline(always)]
fn bare_name(input: &[u8]) -> Lexed<'_, &[u8]> {
    take_while1(is_name_byte)(input)
}

#[inline(never)]
fn string(input: &[u8]) -> Lexed<'_, &[u8]> {
    delimited(tag("\""), take_until("\""), tag("\"")).parse(input)
}

#[inline(never)]
fn comment(input: &[u8]) -> Lexed<'_, &[u8]> {
    if input.starts_with(b";") {
        let (line, rest) = input.split_at(memchr::memchr2(b'\n', b'\r', input).unwrap_or(input.len()));
        return Ok((rest, line));
    }
    delimited(tag("/*"), take_until("*/"), tag("*/")).parse(input)
}

#[inline(always)]
fn skip_trivia(mut input: &[u8]) -> &[u8] {
    loop {
        match input {
            [first, rest @ ..] if first.is_ascii_whitespace() => input = rest,
            [b';' | b'/', ..] if let Ok((rest, _)) = comment(input) => input = rest,
            _ => return input,
        }
    }
}

fn sigil_name(input: &[u8], kind: TokenKind) -> Lexed<'_, TokenKind> {
    value(kind, alt((string, bare_name))).parse(input)
}

#[inline(always)]
fn metadata(input: &[u8]) -> Lexed<'_, TokenKind> {
    let (rest, name) = take_while(|byte| is_name_byte(byte) || byte == b'\\')(input)?;
    let kind = match name {
        [] => TokenKind::Punctuation,
        [b'0'..=b'9', ..] => TokenKind::MetadataNumber,
        _ => TokenKind::MetadataName,
    };
    Ok((rest, kind))
}

fn float(input: &[u8]) -> Lexed<'_, TokenKind> {
    let hexadecimal = (tag("0x"), opt(one_of("HRKLM")), hex_digit1);
    alt((value(TokenKind::Float, hexadecimal), value(TokenKind::Float, recognize_float))).parse(input)
}

/// Keywords, integers and labels all start as a run of the same bytes. So do floats and comdats, which this refuses.
#[inline(always)]
fn bare(input: &[u8]) -> Lexed<'_, TokenKind> {
    let (rest, run) = bare_name(input)?;
    match (run, rest) {
        (_, [b':', rest @ ..]) => Ok((rest, TokenKind::Label)),
        ([b'0'..=b'9', digits @ ..] | [b'-', b'0'..=b'9', digits @ ..], _) => {
            digits.iter().all(u8::is_ascii_digit).then_some((rest, TokenKind::Integer)).ok_or(REFUSED)
        }
        ([b'$', ..], _) => Err(REFUSED),
        _ => Ok((rest, TokenKind::Word)),
    }
}

#[inline(always)]
fn common_token(input: &[u8]) -> Lexed<'_, TokenKind> {
    let (first, rest) = input.split_first().ok_or(REFUSED)?;
    match first {
        b',' | b'=' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'*' | b'|' | b':' => {
            Ok((rest, TokenKind::Punctuation))
        }
        b'%' => Ok((bare_name(rest)?.0, TokenKind::Local)),
        b'@' => Ok((bare_name(rest)?.0, TokenKind::Global)),
        b'!' => metadata(rest),
        _ => bare(input),
    }
}

fn rare_token(input: &[u8]) -> Lexed<'_, TokenKind> {
    let Some((first, rest)) = input.split_first() else { return Ok((input, TokenKind::End)) };
    match first {
        b'%' => sigil_name(rest, TokenKind::Local),
        b'@' => sigil_name(rest, TokenKind::Global),
        b'$' => sigil_name(rest, TokenKind::Comdat),
        b'#' => value(TokenKind::Hash, bare_name).parse(rest),
        b'^' => value(TokenKind::Summary, bare_name).parse(rest),
        b'"' => {
            let (rest, (_, colon)) = (string, opt(tag(":"))).parse(input)?;
            Ok((rest, if colon.is_some() { TokenKind::Label } else { TokenKind::String }))
        }
        _ => float(input),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub text: &'a str,
    /// The end of the text, from where the next token may start.
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, rest: &text[position..] }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        self.rest.as_bytes()
    }

    pub fn next_token(&mut self) -> Token<'a> {
        let mut token = Token { kind: TokenKind::End, text: "", start: 0 };
        self.advance(&mut token);
        token
    }

    /// Writes the next token straight into its place.
    #[inline(always)]
    pub fn advance(&mut self, token: &mut Token<'a>) {
        let input = self.rest.strip_prefix(' ').or_else(|| self.rest.strip_prefix("\n  ")).unwrap_or(self.rest);
        if let Ok((rest, kind)) = common_token(input.as_bytes())
            && let Some((text, rest)) = input.split_at_checked(input.len() - rest.len())
        {
            (*token, self.rest) = (Token { kind, text, start: (self.text.len() - input.len()) as u32 }, rest);
        } else {
            self.advance_rarely(token);
        }
    }

    #[inline(never)]
    fn advance_rarely(&mut self, token: &mut Token<'a>) {
        let input = skip_trivia(self.rest());
        let start = self.text.len() - input.len();
        let (end, kind) = match common_token(input).or_else(|_| rare_token(input)) {
            Ok((rest, kind)) => (self.text.len() - rest.len(), kind),
            Err(_) => (self.text.ceil_char_boundary(start + 1), TokenKind::Invalid),
        };
        (*token, self.rest) = (Token { kind, text: &self.text[start..end], start: start as u32 }, &self.text[end..]);
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek_byte(&self) -> Option<u8> {
        skip_trivia(self.rest()).first().copied()
    }

    /// Moves past ` = !Kind(…)`, if it has no bracket, string or comment inside. Most lines of debug information are so.
    pub fn skip_plain_definition(&mut self) {
        let Some(kind) = self.rest().strip_prefix(b" = !") else { return };
        let Ok(([b'(', fields @ ..], _)) = bare_name(kind) else { return };
        if let Some(end) = fields.iter().position(|&byte| GROUP_MARKS[usize::from(byte)])
            && fields[end] == b')'
        {
            self.rest = &self.rest[self.rest.len() - fields.len() + end + 1..];
        }
    }

    /// Moves past the bracket that closes the one just read, far faster than tokens would. It is false if none does.
    pub fn skip_group(&mut self, open: u8, close: u8) -> bool {
        // So many bytes are left at the next bracket or quote. It is kept, as many comments may come before it.
        let (mut input, mut depth, mut left_at_mark) = (self.rest(), 1u32, usize::MAX);
        while depth > 0 {
            if left_at_mark > input.len() {
                let Some(mark) = memchr::memchr3(open, close, b'"', input) else { return false };
                left_at_mark = input.len() - mark;
            }
            let mark = input.len() - left_at_mark;
            input = &input[memchr::memchr2(b';', b'/', &input[..mark]).unwrap_or(mark)..];
            input = match input[0] {
                b'"' if let Ok((rest, _)) = string(input) => rest,
                b';' | b'/' if let Ok((rest, _)) = comment(input) => rest,
                b'"' => return false,
                b'/' if input.starts_with(b"/*") => return false,
                byte => {
                    depth = depth + u32::from(byte == open) - u32::from(byte == close);
                    &input[1..]
                }
            };
        }
        self.rest = &self.text[self.text.len() - input.len()..];
        true
    }
}

/// Resolves `\\` and `\XX`. Any other backslash stands for itself, as in LLVM.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut input = text.as_bytes();
    if !input.contains(&b'\\') {
        return Cow::Borrowed(input);
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(input.len());
    loop {
        let (byte, rest) = match input {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', high, low, rest @ ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, rest)
            }
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        input = rest;
    }
}
