//! Parses the small top-level items: the target, module assembly, comdats and attribute groups.

use super::attributes::Position;
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail};
use crate::{AttributeSet, Comdat, DataLayout, ErrorKind, Identifier, Name};

pub(super) enum Setting {
    SourceFilename(Name),
    Triple(String),
    Layout(Box<DataLayout>),
    Assembly(Name),
    Comdat(Comdat),
    AttributeGroup(u32, AttributeSet),
}

impl Parser<'_> {
    pub fn setting(&mut self) -> Parsed<Setting> {
        if self.eat("source_filename") {
            self.expect("=")?;
            Ok(Setting::SourceFilename(self.string_name()?))
        } else if self.eat("target") {
            self.target_setting()
        } else if self.eat("module") {
            self.expect("asm")?;
            Ok(Setting::Assembly(self.string_name()?))
        } else if self.eat("attributes") {
            let number = self.group_number()?;
            self.expect("=")?;
            self.expect("{")?;
            let set = self.attributes(Position::Group)?;
            if self.eat("}") { Ok(Setting::AttributeGroup(number, set)) } else { self.expected("an attribute or `}`") }
        } else {
            let name = self.comdat_name()?;
            self.expect("=")?;
            self.expect("comdat")?;
            Ok(Setting::Comdat(Comdat { name, selection: self.keyword("a selection kind such as `any`")? }))
        }
    }

    fn target_setting(&mut self) -> Parsed<Setting> {
        let is_triple = self.eat("triple");
        if !is_triple && !self.eat("datalayout") {
            return self.expected("`triple` or `datalayout`");
        }
        self.expect("=")?;
        let span = self.token.span();
        let text = String::from_utf8_lossy(&self.string()?).into_owned();
        if is_triple {
            return Ok(Setting::Triple(text));
        }
        match DataLayout::parse(&text) {
            Ok(layout) => Ok(Setting::Layout(Box::new(layout))),
            Err(error) => fail(ErrorKind::Syntax, span, error.to_string()),
        }
    }

    pub fn comdat_name(&mut self) -> Parsed<Name> {
        match self.identifier(TokenKind::Comdat, "a `$comdat`")? {
            (Identifier::Named(name), _) => Ok(name),
            (Identifier::Numbered(_), span) => fail(ErrorKind::Syntax, span, "a comdat needs a name, not a number"),
        }
    }
}
