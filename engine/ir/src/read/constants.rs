//! Parses constants.

use super::lexer::TokenKind;
use super::operations::Form;
use super::parser::{Parsed, Parser, fail};
use crate::{
    Constant, ConstantExpression, ConstantKind, ErrorKind, Global, Identifier, InlineAssembly, Type, TypeKind,
};

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let pools = self.pools;
        let simple = match (&pools[ty], self.token.text) {
            (TypeKind::Int(_), _) if self.at_int() => return self.int_literal(ty),
            (&TypeKind::Float(kind), _) if self.at(TokenKind::Float) => return self.float_literal(ty, kind),
            (TypeKind::Pointer { .. }, _) if self.at(TokenKind::Global) => return self.global_address(ty),
            (TypeKind::Label | TypeKind::Metadata, _) => {
                return self.unfit_type(ty, self.token.start, "the type of this operand");
            }
            (TypeKind::Int(1), text @ ("true" | "false")) => pools.int(ty, text == "true"),
            (TypeKind::Pointer { .. }, "null") | (TypeKind::Token, "none") | (_, "zeroinitializer") => pools.zero(ty),
            (_, "undef") => pools.undef(ty),
            (_, "poison") => pools.poison(ty),
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        self.advance();
        Ok(simple)
    }

    fn compound_constant(&mut self, ty: Type) -> Parsed<Constant> {
        let pools = self.pools;
        let kind = match &pools[ty] {
            TypeKind::Array { element: Type::I8, .. } if self.eat("c") => ConstantKind::Bytes(self.string()?.into()),
            TypeKind::Array { .. } if self.eat("[") => self.members("]")?,
            TypeKind::Vector { .. } if self.eat("<") => self.members(">")?,
            TypeKind::Struct { packed: false, .. } if self.eat("{") => self.members("}")?,
            TypeKind::Struct { packed: true, .. } if self.eat("<") => {
                self.expect("{")?;
                let members = self.members("}")?;
                self.expect(">")?;
                members
            }
            TypeKind::Vector { .. } if self.eat("splat") => {
                ConstantKind::Splat(self.parenthesised(Self::typed_constant)?)
            }
            TypeKind::Pointer { .. } if self.eat("blockaddress") => self.parenthesised(Self::block_address)?,
            TypeKind::Pointer { .. } if self.eat("asm") => ConstantKind::InlineAssembly(self.inline_assembly()?),
            TypeKind::Pointer { .. } if self.eat("no_cfi") => ConstantKind::NoCfi(self.global_name()?),
            TypeKind::Pointer { .. } if self.eat("dso_local_equivalent") => {
                ConstantKind::DsoLocalEquivalent(self.global_name()?)
            }
            TypeKind::Pointer { .. } if self.eat("ptrauth") => {
                self.expect("(")?;
                ConstantKind::SignedPointer(self.list(")", Self::typed_constant)?.into())
            }
            _ => return self.typed_expression(ty),
        };
        Ok(pools.constant(ty, kind))
    }

    fn members(&mut self, close: &str) -> Parsed<ConstantKind> {
        Ok(ConstantKind::Aggregate(self.list(close, Self::typed_constant)?.into()))
    }

    fn global_name(&mut self) -> Parsed<Global> {
        let (name, span) = self.identifier(TokenKind::Global, "a global")?;
        self.symbols.globals.get(name).map_or_else(|| self.undefined(span), Ok)
    }

    fn global_address(&mut self, ty: Type) -> Parsed<Constant> {
        let (identifier, span) = self.identifier(TokenKind::Global, "a global")?;
        let kind = match (self.symbols.globals.get(identifier), identifier) {
            (Some(global), _) => ConstantKind::Global(global),
            (None, Identifier::Named(name)) if self.pools[name].starts_with(b"llvm.") => ConstantKind::Intrinsic(name),
            _ => return self.undefined(span),
        };
        Ok(self.pools.constant(ty, kind))
    }

    fn block_address(&mut self) -> Parsed<ConstantKind> {
        let function = self.global_name()?;
        self.expect(",")?;
        let (label, span) = self.identifier(TokenKind::Local, "a label")?;
        match self.symbols.addressed_blocks.get(&function).and_then(|blocks| blocks.get(&label)) {
            Some(&block) => Ok(ConstantKind::BlockAddress { function, block }),
            None => self.undefined(span),
        }
    }

    fn inline_assembly(&mut self) -> Parsed<InlineAssembly> {
        let [side_effects, align_stack, alternate_dialect, can_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|keyword| self.eat(keyword));
        let text = self.string_name()?;
        self.expect(",")?;
        let constraints = self.string_name()?;
        Ok(InlineAssembly { text, constraints, side_effects, align_stack, alternate_dialect, can_unwind })
    }

    fn typed_expression(&mut self, ty: Type) -> Parsed<Constant> {
        let start = self.token.start;
        match self.expression()? {
            Some(constant) if self.pools[constant].ty == ty => Ok(constant),
            Some(constant) => {
                let [found, wanted] = [self.pools[constant].ty, ty].map(|ty| self.pools.display_type(ty));
                let message = format!("this expression has type `{found}`, but is used as `{wanted}`");
                fail(ErrorKind::Type, self.span_from(start), message)
            }
            None => self.expected(&format!("a constant of type `{}`", self.pools.display_type(ty))),
        }
    }

    /// A constant expression, if one is next.
    pub fn expression(&mut self) -> Parsed<Option<Constant>> {
        let mut in_range = None;
        let Some(data) = self.operation(&mut Form::Constant { in_range: &mut in_range })? else { return Ok(None) };
        let operands = data.operands.iter().filter_map(|operand| operand.as_constant()).collect();
        let expression = ConstantExpression { kind: data.kind, flags: data.flags, operands, in_range };
        Ok(Some(self.pools.constant(data.ty, ConstantKind::Expression(Box::new(expression)))))
    }
}
