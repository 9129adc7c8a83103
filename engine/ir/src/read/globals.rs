//! Parses variables, aliases, ifuncs and the headers of functions.

use super::attributes::Position;
use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail};
use crate::{
    Attachment, ErrorKind, Function, FunctionHeader, Global, GlobalData, GlobalKind, Identifier, Linkage, Name,
    ThreadLocalModel, Type, TypeKind, Variable,
};

impl Parser<'_> {
    pub fn global(&mut self, global: Global) -> Parsed<(GlobalData, Option<Function>)> {
        // The parts arrive one by one, and the kind last.
        let mut data = GlobalData::new(Identifier::Numbered(0), Type::VOID, GlobalKind::Variable(Variable::default()));
        let mut attachments = Vec::new();
        let mut body = None;
        if self.at(TokenKind::Global) {
            self.variable_or_alias(&mut data, &mut attachments)?;
        } else if self.function_header(&mut data, &mut attachments)? {
            body = Some(self.function_body(global)?);
        }
        data.attachments = self.pools.attachments(&attachments);
        Ok((data, body))
    }

    /// Returns the linkage if one is written.
    fn linker_properties(&mut self, data: &mut GlobalData) -> Option<Linkage> {
        let linkage = self.eat_keyword();
        data.linkage = linkage.unwrap_or_default();
        data.dso_local = !self.eat("dso_preemptable") && self.eat("dso_local");
        data.visibility = self.eat_keyword().unwrap_or_default();
        data.dll_storage = self.eat_keyword();
        linkage
    }

    fn variable_or_alias(&mut self, data: &mut GlobalData, attachments: &mut Vec<Attachment>) -> Parsed<()> {
        (data.name, data.span) = self.identifier(TokenKind::Global, "a global")?;
        self.expect("=")?;
        let is_declaration = matches!(self.linker_properties(data), Some(Linkage::External | Linkage::ExternWeak));
        data.thread_local = self.after("thread_local", |parser| match parser.token.is("(") {
            true => parser.parenthesised(|parser| parser.keyword("a thread-local model")),
            false => Ok(ThreadLocalModel::GeneralDynamic),
        })?;
        data.unnamed_address = self.eat_keyword();
        if matches!(self.token.text, "alias" | "ifunc") {
            return self.alias(data, attachments);
        }
        data.address_space = self.address_space()?.unwrap_or(0);
        let mut variable =
            Variable { externally_initialized: self.eat("externally_initialized"), ..Default::default() };
        variable.is_constant = self.eat("constant");
        if !variable.is_constant && !self.eat("global") {
            return self.expected("`global`, `constant`, `alias` or `ifunc`");
        }
        data.value_type = self.value_type()?;
        if !is_declaration {
            variable.initializer = Some(self.constant(data.value_type)?);
        }
        while self.eat(",") {
            if self.eat("code_model") {
                variable.code_model = Some(self.string_name()?);
            } else if self.at(TokenKind::Word) && self.token.text.contains("sanitize_") {
                variable.sanitizer_keywords.push(self.pools.name(self.token.text));
                self.advance();
            } else if !self.placement(data, attachments)? {
                return self.expected("a property such as `align` or `section`");
            }
        }
        variable.attributes = self.attributes(Position::Function)?;
        data.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn alias(&mut self, data: &mut GlobalData, attachments: &mut Vec<Attachment>) -> Parsed<()> {
        let is_alias = self.token.is("alias");
        self.advance();
        let start = self.token.start;
        data.value_type = self.any_type()?;
        if data.value_type == Type::VOID {
            return self.unfit_type(Type::VOID, start, "the type of an alias or ifunc");
        }
        self.expect(",")?;
        let start = self.token.start;
        let is_untyped = matches!(self.token.text, "getelementptr" | "bitcast" | "addrspacecast" | "inttoptr");
        let expression = if is_untyped { self.expression()? } else { None };
        let target = expression.map_or_else(|| self.typed_constant(), Ok)?;
        let TypeKind::Pointer { address_space } = self.pools[self.pools[target].ty] else {
            return self.unfit_type(self.pools[target].ty, start, "the target of an alias or ifunc");
        };
        data.address_space = address_space;
        data.kind = if is_alias { GlobalKind::Alias { target } } else { GlobalKind::IFunc { resolver: target } };
        while self.eat(",") {
            if !self.placement(data, attachments)? {
                return self.expected("`partition`");
            }
        }
        Ok(())
    }

    /// Parses one of the properties that end both variables and functions, if one is next.
    fn placement(&mut self, data: &mut GlobalData, attachments: &mut Vec<Attachment>) -> Parsed<bool> {
        if self.eat("align") {
            data.align = Some(self.alignment()?);
        } else if self.eat("section") {
            data.section = Some(self.string_name()?);
        } else if self.eat("partition") {
            data.partition = Some(self.string_name()?);
        } else if self.token.is("comdat") {
            data.comdat = Some(self.comdat_use(data.name)?);
        } else if self.at(TokenKind::MetadataName) {
            attachments.push(self.attachment()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn comdat_use(&mut self, owner: Identifier) -> Parsed<Name> {
        let start = self.token.start;
        self.advance();
        let name = match owner {
            Identifier::Named(name) if !self.token.is("(") => name,
            _ => self.parenthesised(Self::comdat_name)?,
        };
        if !self.symbols.comdats.contains(&name) {
            let message = format!("the comdat `${}` is not defined", self.pools.text(name));
            return fail(ErrorKind::Name, self.span_from(start), message);
        }
        Ok(name)
    }

    /// Returns whether a body follows.
    fn function_header(&mut self, data: &mut GlobalData, attachments: &mut Vec<Attachment>) -> Parsed<bool> {
        let is_definition = self.token.is("define");
        self.advance();
        while self.at(TokenKind::MetadataName) {
            attachments.push(self.attachment()?);
        }
        self.linker_properties(data);
        let mut header = FunctionHeader { is_definition, convention: self.convention()?, ..Default::default() };
        header.attributes.result = self.attributes(Position::Value)?;
        let start = self.token.start;
        let result = self.any_type()?;
        (data.name, data.span) = self.identifier(TokenKind::Global, "the name of the function")?;
        self.expect("(")?;
        let (parameters, variadic) = self.parameters(|parser| {
            let ty = parser.value_type()?;
            header.attributes.parameters.push(parser.attributes(Position::Value)?);
            parser.argument(ty)?;
            Ok(ty)
        })?;
        data.value_type = self.function_type(result, &parameters, variadic, start)?;
        data.unnamed_address = self.eat_keyword();
        data.address_space = self.address_space()?.unwrap_or(self.symbols.program_address_space);
        // LLVM counts the alignment among the attributes, so it may come before them.
        data.align = self.after("align", Self::alignment)?;
        header.attributes.function = self.attributes(Position::Function)?;
        while self.placement(data, attachments)? {}
        header.garbage_collector = self.after("gc", Self::string_name)?;
        header.prefix = self.after("prefix", Self::typed_constant)?;
        header.prologue = self.after("prologue", Self::typed_constant)?;
        header.personality = self.after("personality", Self::typed_constant)?;
        while self.placement(data, attachments)? {}
        data.kind = GlobalKind::Function(header);
        Ok(is_definition)
    }
}
