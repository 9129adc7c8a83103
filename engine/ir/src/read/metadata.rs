//! Parses metadata nodes and attachments.

use smallvec::SmallVec;

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail};
use super::symbols::short_number;
use super::types::is_type_keyword;
use crate::{Attachment, ErrorKind, Field, Metadata, MetadataNode, MetadataValue, Name, NamedMetadata};

impl<'a> Parser<'a> {
    /// `!0 = …`
    pub fn metadata_definition(&mut self) -> Parsed<()> {
        let reserved = self.node_number()?;
        self.expect("=")?;
        let node = self.node_body()?;
        self.pools.define_metadata(reserved, node);
        Ok(())
    }

    /// `!name = !{…}`
    pub fn named_metadata(&mut self) -> Parsed<NamedMetadata> {
        let name = self.metadata_name()?;
        ["=", "!", "{"].into_iter().try_for_each(|mark| self.expect(mark))?;
        Ok(NamedMetadata { name, nodes: self.list("}", Self::node)? })
    }

    fn metadata_name(&mut self) -> Parsed<Name> {
        let token = self.take(TokenKind::MetadataName, "a metadata name such as `!dbg`")?;
        Ok(self.recurring_name(&token.text[1..]))
    }

    pub fn attachment(&mut self) -> Parsed<Attachment> {
        Ok(Attachment { kind: self.metadata_name()?, node: self.node()? })
    }

    fn node_number(&mut self) -> Parsed<Metadata> {
        let (number, span) = self.identifier(TokenKind::MetadataNumber, "a metadata number")?;
        self.symbols.metadata.get(number).map_or_else(|| self.undefined(span), Ok)
    }

    /// A node, by its number or written in place.
    pub fn node(&mut self) -> Parsed<Metadata> {
        if self.at(TokenKind::MetadataNumber) {
            self.node_number()
        } else {
            Ok(self.pools.metadata(self.nested(Self::node_body)?))
        }
    }

    fn node_body(&mut self) -> Parsed<MetadataNode> {
        let distinct = self.eat("distinct");
        let mut fields = SmallVec::<[Field; 16]>::new();
        let positional = |value| Field { name: None, value };
        let mut kind = None;
        if self.eat("!") {
            self.expect("{")?;
            self.each("}", |parser| parser.metadata_operand().map(|value| fields.push(positional(value))))?;
        } else if self.token.is("!DIArgList") {
            return fail(ErrorKind::Syntax, self.token.span(), "`!DIArgList` can only be the value of a debug record");
        } else if self.token.text.starts_with("!DI") {
            let is_expression = self.token.is("!DIExpression");
            kind = Some(self.metadata_name()?);
            self.expect("(")?;
            self.each(")", |parser| {
                fields.push(if is_expression { positional(parser.untyped_value()?) } else { parser.named_field()? });
                Ok(())
            })?;
        } else {
            return self.expected("a metadata node");
        }
        Ok(MetadataNode { kind, distinct, fields: fields[..].into() })
    }

    fn at_metadata_string(&self) -> bool {
        self.token.is("!") && self.lexer.peek_byte() == Some(b'"')
    }

    /// An element of a tuple, or an argument of type `metadata`.
    pub fn metadata_operand(&mut self) -> Parsed<MetadataValue> {
        if self.eat("null") {
            Ok(MetadataValue::Null)
        } else if self.at_metadata_string() {
            self.advance();
            Ok(MetadataValue::String(self.string_name()?))
        } else if self.token.text.starts_with('!') || self.token.is("distinct") {
            Ok(MetadataValue::Node(self.node()?))
        } else {
            Ok(MetadataValue::Constant(self.typed_constant()?))
        }
    }

    fn named_field(&mut self) -> Parsed<Field> {
        if !self.token.text.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return self.expected("a field such as `line:`");
        }
        let label = self.take(TokenKind::Label, "a field such as `line:`")?.text;
        let name = Some(self.recurring_name(&label[..label.len() - 1]));
        let value = match self.token.kind {
            TokenKind::Integer => self.untyped_value()?,
            TokenKind::String => MetadataValue::String(self.string_name()?),
            TokenKind::Word if !self.token.is("null") && !is_type_keyword(self.token.text) => self.untyped_value()?,
            _ => match self.metadata_operand()? {
                MetadataValue::String(text) => MetadataValue::StringNode(text),
                other => other,
            },
        };
        Ok(Field { name, value })
    }

    /// A number, a word, or several of them joined by `|`.
    fn untyped_value(&mut self) -> Parsed<MetadataValue> {
        let first = self.word_or_number()?;
        if self.token.is("|") {
            let mut joined = first.to_owned();
            while self.eat("|") {
                joined.extend([" | ", self.word_or_number()?]);
            }
            return Ok(MetadataValue::Word(self.pools.name(joined)));
        }
        if let Some(number) = short_number(first) {
            return Ok(MetadataValue::Unsigned(number.into()));
        }
        let number = first.parse().map(MetadataValue::Unsigned).or_else(|_| first.parse().map(MetadataValue::Negative));
        Ok(number.unwrap_or_else(|_| MetadataValue::Word(self.pools.name(first))))
    }

    fn word_or_number(&mut self) -> Parsed<&'a str> {
        let kind = if self.at(TokenKind::Word) { TokenKind::Word } else { TokenKind::Integer };
        Ok(self.take(kind, "a number or a keyword")?.text)
    }
}
