//! The tables that turn names and numbers in the text into ids.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::unescape;
use super::parser::{Parsed, fail};
use crate::{AttributeSet, Block, ErrorKind, Global, Identifier, Metadata, Name, Pools, Span, Type};

/// A map that is a vector for the small numbers that printers hand out.
pub(super) struct IdentifierMap<T> {
    dense: Vec<Option<T>>,
    /// Larger numbers are hashed, so that `%4000000000` costs no more than `%4`.
    dense_limit: u32,
    sparse: FxHashMap<Identifier, T>,
}

impl<T: Copy> IdentifierMap<T> {
    /// A map for the definitions in `bytes` of text.
    pub fn for_text(bytes: u32) -> Self {
        Self { dense: Vec::new(), dense_limit: bytes / 8, sparse: FxHashMap::default() }
    }

    #[inline(always)]
    pub fn get(&self, key: Identifier) -> Option<T> {
        match key {
            Identifier::Numbered(number) if number < self.dense_limit => *self.dense.get(number as usize)?,
            _ => self.sparse.get(&key).copied(),
        }
    }

    /// Returns what the key stood for before.
    #[inline]
    pub fn insert(&mut self, key: Identifier, value: T) -> Option<T> {
        match key {
            Identifier::Numbered(number) if number < self.dense_limit => {
                if self.dense.len() <= number as usize {
                    self.dense.resize((number as usize + 1).next_multiple_of(64), None);
                }
                self.dense[number as usize].replace(value)
            }
            _ => self.sparse.insert(key, value),
        }
    }
}

/// Everything that one item may name of another.
pub(super) struct Symbols {
    pub globals: IdentifierMap<Global>,
    pub metadata: IdentifierMap<Metadata>,
    /// `None` until the definition has been parsed.
    pub types: FxHashMap<Identifier, Option<Type>>,
    pub attribute_groups: FxHashMap<u32, AttributeSet>,
    pub comdats: FxHashSet<Name>,
    /// The labels that a `blockaddress` names, with the ids that their function must give them.
    pub addressed_blocks: FxHashMap<Global, FxHashMap<Identifier, Block>>,
    pub program_address_space: u32,
}

impl Symbols {
    pub fn for_text(bytes: u32) -> Self {
        Self {
            globals: IdentifierMap::for_text(bytes),
            metadata: IdentifierMap::for_text(bytes),
            types: FxHashMap::default(),
            attribute_groups: FxHashMap::default(),
            comdats: FxHashSet::default(),
            addressed_blocks: FxHashMap::default(),
            program_address_space: 0,
        }
    }
}

/// Decodes a number, a bare name or a quoted name, without its sigil or colon.
#[inline(always)]
pub(super) fn decode_identifier(pools: &Pools, spelling: &str, span: Span) -> Parsed<Identifier> {
    match short_number(spelling) {
        Some(number) => Ok(Identifier::Numbered(number)),
        None => decode_other_identifier(pools, spelling, span),
    }
}

/// A number of up to nine digits, which cannot overflow.
#[inline(always)]
pub(super) fn short_number(digits: &str) -> Option<u32> {
    let add_digit = |number: u32, byte: u8| byte.is_ascii_digit().then(|| 10 * number + u32::from(byte - b'0'));
    (1..=9).contains(&digits.len()).then(|| digits.bytes().try_fold(0, add_digit))?
}

fn decode_other_identifier(pools: &Pools, spelling: &str, span: Span) -> Parsed<Identifier> {
    match spelling.as_bytes() {
        [b'"', .., b'"'] => Ok(Identifier::Named(pools.name(unescape(&spelling[1..spelling.len() - 1])))),
        [b'0'..=b'9', ..] if let Ok(number) = spelling.parse() => Ok(Identifier::Numbered(number)),
        [b'0'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
            fail(ErrorKind::Limit, span, "this number does not fit 32 bits")
        }
        _ => Ok(Identifier::Named(pools.name(spelling))),
    }
}
