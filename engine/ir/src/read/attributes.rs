//! Parses attributes and calling conventions.

use smallvec::SmallVec;

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail};
use super::types::is_type_keyword;
use crate::{Attribute, AttributeSet, AttributeValue, ErrorKind, Name};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// Of a parameter or a result.
    Value,
    /// Of a function, call or variable. Groups may be named here, and `align` is not an attribute.
    Function,
    Group,
}

/// What follows the keyword of an attribute.
enum Shape {
    Plain,
    Alignment,
    Int,
    Type,
    Arguments,
    OptionalArguments,
}

/// Nothing but this list tells the last attribute from the keyword that follows it.
#[rustfmt::skip]
fn shape(keyword: &str) -> Option<Shape> {
    Some(match keyword {
        "align" | "alignstack" => Shape::Alignment,
        "dereferenceable" | "dereferenceable_or_null" => Shape::Int,
        "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => Shape::Type,
        "allockind" | "allocsize" | "captures" | "initializes" | "memory" | "nofpclass" | "range" | "vscale_range" => {
            Shape::Arguments
        }
        "uwtable" => Shape::OptionalArguments,
        "allocalign" | "allocptr" | "alwaysinline" | "argmemonly" | "builtin" | "cold" | "convergent"
        | "coro_elide_safe" | "coro_only_destroy_when_complete" | "dead_on_return" | "dead_on_unwind"
        | "disable_sanitizer_instrumentation" | "fn_ret_thunk_extern" | "hot" | "hybrid_patchable" | "immarg"
        | "inaccessiblemem_or_argmemonly" | "inaccessiblememonly" | "inlinehint" | "inreg" | "jumptable" | "minsize"
        | "mustprogress" | "naked" | "nest" | "noalias" | "nobuiltin" | "nocallback" | "nocapture" | "nocf_check"
        | "nocreateundeforpoison" | "nodivergencesource" | "noduplicate" | "noext" | "nofree" | "noimplicitfloat"
        | "noinline" | "nomerge" | "nonlazybind" | "nonnull" | "noprofile" | "norecurse" | "noredzone" | "noreturn"
        | "nosanitize_bounds" | "nosanitize_coverage" | "nosync" | "noundef" | "nounwind" | "null_pointer_is_valid"
        | "optdebug" | "optforfuzzing" | "optnone" | "optsize" | "presplitcoroutine" | "readnone" | "readonly"
        | "returned" | "returns_twice" | "safestack" | "sanitize_address" | "sanitize_alloc_token"
        | "sanitize_hwaddress" | "sanitize_memory" | "sanitize_memtag" | "sanitize_numerical_stability"
        | "sanitize_realtime" | "sanitize_realtime_blocking" | "sanitize_thread" | "sanitize_type"
        | "shadowcallstack" | "signext" | "skipprofile" | "speculatable" | "speculative_load_hardening" | "ssp"
        | "sspreq" | "sspstrong" | "strictfp" | "swiftasync" | "swifterror" | "swiftself" | "willreturn"
        | "writable" | "writeonly" | "zeroext" => Shape::Plain,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Any number of attributes, with the groups among them expanded.
    pub fn attributes(&mut self, position: Position) -> Parsed<AttributeSet> {
        let mut attributes = SmallVec::<[Attribute; 8]>::new();
        let mut groups = SmallVec::<[AttributeSet; 2]>::new();
        loop {
            match self.token.kind {
                TokenKind::Word if position == Position::Function && self.token.is("align") => break,
                TokenKind::Word if let Some(shape) = shape(self.token.text) => {
                    let name = self.pools.name(self.token.text);
                    self.advance();
                    attributes.push(Attribute { name, value: self.attribute_value(shape)? });
                }
                TokenKind::String => {
                    let name = self.string_name()?;
                    let text = self.after("=", Self::string_name)?.unwrap_or_else(|| self.pools.name(""));
                    attributes.push(Attribute { name, value: AttributeValue::String(text) });
                }
                TokenKind::Hash if position == Position::Function && !self.at_record() => {
                    // LLVM takes a group that is never defined to be empty, and reduced test cases rely on it.
                    let number = self.group_number()?;
                    groups.extend(
                        self.symbols.attribute_groups.get(&number).filter(|&set| !groups.contains(set)).copied(),
                    );
                }
                _ => break,
            }
        }
        if attributes.is_empty() && groups.len() <= 1 {
            return Ok(groups.pop().unwrap_or_default());
        }
        attributes.extend(groups.iter().flat_map(|&group| &self.pools[group]).copied());
        Ok(self.pools.attribute_set(&attributes))
    }

    pub fn group_number(&mut self) -> Parsed<u32> {
        let token = self.take(TokenKind::Hash, "an attribute group such as `#0`")?;
        token.text[1..].parse().or_else(|_| fail(ErrorKind::Syntax, token.span(), "this is not an attribute group"))
    }

    fn attribute_value(&mut self, shape: Shape) -> Parsed<AttributeValue> {
        Ok(match shape {
            Shape::Alignment if self.token.is("(") => AttributeValue::Int(self.parenthesised(Self::alignment)?.bytes()),
            Shape::Alignment => {
                self.eat("=");
                AttributeValue::Int(self.alignment()?.bytes())
            }
            Shape::Int => AttributeValue::Int(self.parenthesised(Self::number)?),
            Shape::Type => AttributeValue::Type(self.parenthesised(Self::any_type)?),
            Shape::OptionalArguments if !self.token.is("(") => AttributeValue::None,
            Shape::Arguments | Shape::OptionalArguments => AttributeValue::Arguments(self.attribute_arguments()?),
            Shape::Plain => AttributeValue::None,
        })
    }

    /// The tokens between parentheses, spaced in one way however they were written.
    fn attribute_arguments(&mut self) -> Parsed<Name> {
        self.expect("(")?;
        let mut text = SmallVec::<[u8; 64]>::new();
        let mut depth = 0u32;
        while depth > 0 || !self.token.is(")") {
            let is_plain =
                matches!(self.token.kind, TokenKind::Word | TokenKind::Label | TokenKind::Integer | TokenKind::String);
            if !is_plain && !matches!(self.token.text, "(" | ")" | "," | ":") {
                return self.expected("`)`");
            }
            depth = depth + u32::from(self.token.is("(")) - u32::from(self.token.is(")"));
            if !matches!(self.token.text, "," | ")") && !matches!(text.last(), None | Some(b'(')) {
                text.push(b' ');
            }
            text.extend_from_slice(self.token.text.as_bytes());
            self.advance();
        }
        self.advance();
        Ok(self.pools.name(text))
    }

    /// A calling convention. Most belong to one target, so they are known by their form and kept as text.
    pub fn convention(&mut self) -> Parsed<Option<Name>> {
        let word = self.token.text;
        if !self.at(TokenKind::Word) || self.eat("ccc") {
            return Ok(None);
        }
        let number = match word.strip_prefix("cc").map(str::parse::<u32>) {
            _ if self.eat("cc") => self.number()?,
            Some(Ok(number)) => {
                self.advance();
                number
            }
            _ if !(word.ends_with("cc") || word.contains('_')) || is_type_keyword(word) || shape(word).is_some() => {
                return Ok(None);
            }
            _ => {
                self.advance();
                if !self.token.is("(") {
                    return Ok(Some(self.pools.name(word)));
                }
                let parameter: u32 = self.parenthesised(Self::number)?;
                return Ok(Some(self.pools.name(format!("{word}({parameter})"))));
            }
        };
        Ok((number != 0).then(|| self.pools.name(format!("cc {number}"))))
    }
}
