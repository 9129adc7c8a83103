//! Parses types.

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, fail, too_deep};
use crate::limits::{MAX_ABBREVIATION_BYTES, MAX_VECTOR_BITS};
use crate::{ErrorKind, FloatKind, Identifier, MAX_INT_WIDTH, MAX_NESTING, MAX_VECTOR_LANES, Type, TypeKind};

fn int_type_digits(word: &str) -> Option<&str> {
    word.strip_prefix('i').filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

#[inline]
fn predefined_type(word: &str) -> Option<Type> {
    Some(match word {
        "ptr" => Type::POINTER,
        "i32" => Type::I32,
        "i64" => Type::I64,
        "i8" => Type::I8,
        "i1" => Type::I1,
        "i16" => Type::I16,
        "void" => Type::VOID,
        "float" => Type::FLOAT,
        "double" => Type::DOUBLE,
        "label" => Type::LABEL,
        "metadata" => Type::METADATA,
        "token" => Type::TOKEN,
        _ => return None,
    })
}

/// Whether a word starts a type.
pub(super) fn is_type_keyword(word: &str) -> bool {
    predefined_type(word).is_some()
        || int_type_digits(word).is_some()
        || word.parse::<FloatKind>().is_ok()
        || matches!(word, "target" | "x86_amx" | "x86_mmx")
}

impl Parser<'_> {
    /// Any type, `void` and function types included.
    #[inline]
    pub fn any_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = match predefined_type(self.token.text) {
            Some(ty) => {
                self.advance();
                ty
            }
            None => self.nested(Self::built_type)?,
        };
        if matches!(self.token.text, "(" | "*" | "addrspace") { self.type_suffix(ty, start) } else { Ok(ty) }
    }

    /// A type that a value can have.
    #[inline]
    pub fn value_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = self.any_type()?;
        let is_common = matches!(ty, Type::POINTER | Type::I32 | Type::I64 | Type::I8 | Type::I1);
        if !is_common && matches!(self.pools[ty], TypeKind::Void | TypeKind::Function(_)) {
            return self.unfit_type(ty, start, "the type of a value");
        }
        Ok(ty)
    }

    #[cold]
    pub fn unfit_type<T>(&self, ty: Type, start: u32, role: &str) -> Parsed<T> {
        fail(ErrorKind::Type, self.span_from(start), format!("`{}` cannot be {role}", self.pools.display_type(ty)))
    }

    fn type_suffix(&mut self, mut ty: Type, start: u32) -> Parsed<Type> {
        if ty == Type::POINTER
            && let Some(address_space) = self.address_space()?
        {
            ty = self.pools.pointer_type(address_space);
        }
        if self.eat("(") {
            let (parameters, variadic) = self.nested(|parser| parser.parameters(Self::value_type))?;
            ty = self.function_type(ty, &parameters, variadic, start)?;
        }
        self.refuse_typed_pointer(start)?;
        Ok(ty)
    }

    fn refuse_typed_pointer(&mut self, start: u32) -> Parsed<()> {
        self.address_space()?;
        if !self.eat("*") {
            return Ok(());
        }
        let message = "typed pointers are not supported: emit the IR with LLVM 15 or later, \
                       or convert it to opaque pointers (`ptr`) with `opt -S` from LLVM 17 or later";
        fail(ErrorKind::Unsupported, self.span_from(start), message)
    }

    /// The parameters after `(`, and whether they end in `...`.
    pub fn parameters(&mut self, mut parameter: impl FnMut(&mut Self) -> Parsed<Type>) -> Parsed<(Vec<Type>, bool)> {
        let (mut parameters, mut variadic) = (Vec::new(), false);
        self.each(")", |parser| {
            if variadic {
                return parser.expected("nothing after `...`");
            }
            variadic = parser.eat("...");
            if variadic { Ok(()) } else { parameter(parser).map(|ty| parameters.push(ty)) }
        })?;
        Ok((parameters, variadic))
    }

    pub fn function_type(&self, result: Type, parameters: &[Type], variadic: bool, start: u32) -> Parsed<Type> {
        if matches!(self.pools[result], TypeKind::Function(_) | TypeKind::Label | TypeKind::Metadata) {
            return self.unfit_type(result, start, "the result of a function");
        }
        if parameters.contains(&Type::LABEL) {
            return self.unfit_type(Type::LABEL, start, "the type of a parameter");
        }
        self.within_depth(self.pools.function_type(result, parameters, variadic), start)
    }

    /// Named structs let a type be deeper than the text that spells it.
    fn within_depth(&self, ty: Type, start: u32) -> Parsed<Type> {
        if self.pools.type_depth(ty) > MAX_NESTING { too_deep(self.span_from(start)) } else { Ok(ty) }
    }

    fn built_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        if self.at(TokenKind::Local) {
            return self.named_type();
        }
        let kind = if self.at_struct() {
            self.struct_body(None)?
        } else if self.eat("[") {
            let length = self.number()?;
            self.expect("x")?;
            let element = self.member_type()?;
            self.expect("]")?;
            TypeKind::Array { element, length }
        } else if self.eat("<") {
            self.vector_body()?
        } else {
            self.keyword_type()?
        };
        self.within_depth(self.pools.intern_type(kind), start)
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let (name, span) = self.identifier(TokenKind::Local, "a type")?;
        let found = self.symbols.types.get(&name);
        if let Some(Some(ty)) = found {
            return Ok(*ty);
        }
        self.refuse_typed_pointer(span.start)?;
        let problem = if found.is_some() { "contains itself" } else { "is not defined" };
        fail(ErrorKind::Name, span, format!("the type `{}` {problem}", self.source(span)))
    }

    fn keyword_type(&mut self) -> Parsed<TypeKind> {
        if let Some(digits) = int_type_digits(self.token.text) {
            let Ok(bits @ 1..=MAX_INT_WIDTH) = digits.parse() else {
                return fail(ErrorKind::Limit, self.token.span(), format!("integers have 1 to {MAX_INT_WIDTH} bits"));
            };
            self.advance();
            Ok(TypeKind::Int(bits))
        } else if let Some(kind) = self.eat_keyword() {
            Ok(TypeKind::Float(kind))
        } else if self.eat("x86_amx") {
            Ok(TypeKind::Tile)
        } else if self.eat("x86_mmx") {
            // LLVM 20 replaced the type by this vector.
            Ok(TypeKind::Vector { element: Type::I64, lanes: 1, scalable: false })
        } else if self.eat("target") {
            self.parenthesised(Self::target_body)
        } else {
            self.expected("a type")
        }
    }

    fn target_body(&mut self) -> Parsed<TypeKind> {
        let name = self.string_name()?;
        let (mut types, mut integers) = (Vec::new(), Vec::new());
        while self.eat(",") {
            if self.at(TokenKind::Integer) || !integers.is_empty() {
                integers.push(self.number()?);
            } else {
                types.push(self.any_type()?);
            }
        }
        Ok(TypeKind::Target { name, types: types.into(), integers: integers.into() })
    }

    fn vector_body(&mut self) -> Parsed<TypeKind> {
        let scalable = self.after("vscale", |parser| parser.expect("x"))?.is_some();
        let span = self.token.span();
        let Ok(lanes @ 1..=MAX_VECTOR_LANES) = self.number::<u64>()?.try_into() else {
            return fail(ErrorKind::Limit, span, format!("vectors have 1 to {MAX_VECTOR_LANES} lanes"));
        };
        self.expect("x")?;
        let start = self.token.start;
        let element = self.any_type()?;
        if !matches!(self.pools[element], TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. }) {
            return self.unfit_type(element, start, "the element of a vector");
        }
        if self.pools.int_width(element).is_some_and(|bits| bits * lanes > MAX_VECTOR_BITS) {
            return fail(
                ErrorKind::Limit,
                self.span_from(span.start),
                format!("vectors have at most {MAX_VECTOR_BITS} bits"),
            );
        }
        self.expect(">")?;
        Ok(TypeKind::Vector { element, lanes, scalable })
    }

    fn member_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        match self.value_type()? {
            ty @ (Type::LABEL | Type::METADATA | Type::TOKEN) => self.unfit_type(ty, start, "part of an aggregate"),
            ty => Ok(ty),
        }
    }

    fn at_struct(&self) -> bool {
        self.token.is("{") || (self.token.is("<") && self.lexer.peek_byte() == Some(b'{'))
    }

    fn struct_body(&mut self, name: Option<Identifier>) -> Parsed<TypeKind> {
        let packed = self.eat("<");
        self.expect("{")?;
        let fields = self.list("}", Self::member_type)?.into();
        if packed {
            self.expect(">")?;
        }
        Ok(TypeKind::Struct { name, fields, packed })
    }

    /// `%name = type …`
    pub fn type_definition(&mut self) -> Parsed<(Identifier, Type)> {
        let (name, span) = self.identifier(TokenKind::Local, "the name of a type")?;
        self.expect("=")?;
        self.expect("type")?;
        let kind = if self.eat("opaque") {
            TypeKind::Opaque(name)
        } else if self.at_struct() {
            self.struct_body(Some(name))?
        } else {
            return Ok((name, self.abbreviated_type()?));
        };
        Ok((name, self.within_depth(self.pools.intern_type(kind), span.start)?))
    }

    fn abbreviated_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = self.any_type()?;
        if self.pools.display_type(ty).len() > MAX_ABBREVIATION_BYTES {
            let message = format!("this type takes more than {MAX_ABBREVIATION_BYTES} bytes to write out");
            return fail(ErrorKind::Limit, self.span_from(start), message);
        }
        Ok(ty)
    }
}
