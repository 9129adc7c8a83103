//! Parses the blocks of a function, and resolves the names of its values and labels.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::lexer::TokenKind;
use super::parser::{Parsed, Parser, defined_twice, fail};
use super::symbols::{IdentifierMap, decode_identifier};
use crate::{
    ArgumentData, Attachment, Attachments, Block, BlockData, DebugRecord, ErrorKind, Function, Global, Identifier,
    Instruction, InstructionData, Metadata, Name, Span, Type, Value,
};

/// An operand that is used before its definition is an instruction id from here up, until the body ends.
const FIRST_FORWARD_USE: u32 = 1 << 31;

#[derive(Clone, Copy)]
enum Local {
    Value(Value, Type),
    Block(Block),
}

pub(super) struct Body {
    function: Function,
    locals: IdentifierMap<Local>,
    next_number: u32,
    forward_uses: Vec<(Identifier, Type, Span)>,
    is_defined: SecondaryMap<Block, bool>,
    /// The records that wait for the next instruction.
    pub records: Vec<DebugRecord>,
}

impl Body {
    pub fn new(span: Span) -> Self {
        Self {
            function: Function::new(Global::from_u32(0)),
            locals: IdentifierMap::for_text(span.end - span.start),
            next_number: 0,
            forward_uses: Vec::new(),
            is_defined: SecondaryMap::new(),
            records: Vec::new(),
        }
    }
}

/// How many lines are indented as LLVM indents an instruction, and not as a label or a debug record. Room for them
/// is made at once, since the instructions are most of a module's memory.
fn instruction_lines(text: &[u8]) -> usize {
    // Counts that fit a byte are made for many bytes at a time.
    const STRETCH: usize = 224;
    let [ends, indents, starts] = [0, 1, 3].map(|offset| text.get(offset..).unwrap_or_default().chunks(STRETCH));
    let count = |((ends, indents), starts): ((&[u8], &[u8]), &[u8])| {
        let lines = ends.iter().zip(indents).zip(starts);
        let counted =
            lines.map(|((&end, &indent), &start)| u8::from((end == b'\n') & (indent == b' ') & (start != b' ')));
        usize::from(counted.fold(0, u8::wrapping_add))
    };
    ends.zip(indents).zip(starts).map(count).sum()
}

fn name_of(identifier: Identifier) -> Option<Name> {
    if let Identifier::Named(name) = identifier { Some(name) } else { None }
}

impl Parser<'_> {
    /// The identifier that a definition gets: its own, or else the next number.
    #[inline]
    fn claim(&mut self, written: Option<Identifier>, span: Span) -> Parsed<Identifier> {
        let next = self.body.next_number;
        let number = match written {
            Some(Identifier::Named(name)) if !self.pools[name].is_empty() => return Ok(Identifier::Named(name)),
            Some(Identifier::Numbered(number)) => number,
            _ => next,
        };
        if number < next {
            let message = format!("values and blocks are numbered in order, so this must be %{next} or higher");
            return fail(ErrorKind::Name, span, message);
        }
        self.body.next_number = number.saturating_add(1);
        Ok(Identifier::Numbered(number))
    }

    #[inline]
    fn written_local(&mut self) -> Parsed<Option<Identifier>> {
        Ok(if self.at(TokenKind::Local) { Some(self.identifier(TokenKind::Local, "a name")?.0) } else { None })
    }

    #[inline]
    fn define_value(&mut self, written: Option<Identifier>, span: Span, local: Local) -> Parsed<Option<Name>> {
        let identifier = self.claim(written, span)?;
        match self.body.locals.insert(identifier, local) {
            None => Ok(name_of(identifier)),
            Some(Local::Block(block)) if !self.body.is_defined[block] => self.misused(self.body.function[block].span),
            Some(_) => defined_twice(self.lexer.text, span),
        }
    }

    #[cold]
    fn misused<T>(&self, span: Span) -> Parsed<T> {
        fail(ErrorKind::Type, span, format!("`{}` is used both as a value and as a label", self.source(span)))
    }

    /// Adds an argument, with its name if one is next.
    pub fn argument(&mut self, ty: Type) -> Parsed<()> {
        let span = self.token.span();
        let written = self.written_local()?;
        let value = Value::Argument(self.body.function.arguments.next_key());
        let name = self.define_value(written, span, Local::Value(value, ty))?;
        self.body.function.arguments.push(ArgumentData { ty, name });
        Ok(())
    }

    #[inline]
    pub fn typed_value(&mut self) -> Parsed<(Value, Type)> {
        let ty = self.value_type()?;
        Ok((self.value(ty)?, ty))
    }

    pub fn value(&mut self, ty: Type) -> Parsed<Value> {
        if !self.at(TokenKind::Local) {
            return self.constant(ty).map(Value::Constant);
        }
        let (identifier, span) = self.identifier(TokenKind::Local, "a value")?;
        if let Some(local) = self.body.locals.get(identifier) {
            return self.use_local(local, ty, span);
        }
        self.body.forward_uses.push((identifier, ty, span));
        Ok(Instruction::from_u32(FIRST_FORWARD_USE + self.body.forward_uses.len() as u32 - 1).into())
    }

    #[inline]
    fn use_local(&self, local: Local, ty: Type, span: Span) -> Parsed<Value> {
        match local {
            Local::Value(value, own) if own == ty => Ok(value),
            Local::Value(_, own) => {
                let [own, ty] = [own, ty].map(|ty| self.pools.display_type(ty));
                fail(ErrorKind::Type, span, format!("`{}` has type `{own}`, but is used as `{ty}`", self.source(span)))
            }
            Local::Block(_) => self.misused(span),
        }
    }

    /// `label %name`
    pub fn label(&mut self) -> Parsed<Block> {
        self.expect("label")?;
        self.block_name()
    }

    pub fn block_name(&mut self) -> Parsed<Block> {
        let (identifier, span) = self.identifier(TokenKind::Local, "a label")?;
        let block = self.block_for(identifier).map_or_else(|| self.misused(span), Ok)?;
        // Until the definition is seen, the span is that of the first use.
        if self.body.function[block].span == Span::default() {
            self.body.function[block].span = span;
        }
        Ok(block)
    }

    /// The block with this name, which is created at its first mention. It is `None` if a value has the name.
    fn block_for(&mut self, identifier: Identifier) -> Option<Block> {
        match self.body.locals.get(identifier) {
            Some(Local::Block(block)) => Some(block),
            Some(Local::Value(..)) => None,
            None => {
                let addressed = self.symbols.addressed_blocks.get(&self.body.function.global);
                let block = match addressed.and_then(|blocks| blocks.get(&identifier)) {
                    _ if self.body.function.layout.is_empty() => Block::ENTRY,
                    Some(&block) => block,
                    None => self.body.function.blocks.push(BlockData::default()),
                };
                self.body.locals.insert(identifier, Local::Block(block));
                Some(block)
            }
        }
    }

    pub fn function_body(&mut self, global: Global) -> Parsed<Function> {
        let function = &mut self.body.function;
        function.global = global;
        // Passes add a few, such as phis.
        let lines = instruction_lines(&self.lexer.text.as_bytes()[self.token.start as usize..]);
        function.instructions.reserve_exact(lines + lines / 8);
        function.blocks.push(BlockData::default());
        for _ in 0..self.symbols.addressed_blocks.get(&global).map_or(0, |blocks| blocks.len()) {
            function.blocks.push(BlockData { address_taken: true, ..BlockData::default() });
        }
        self.expect("{")?;
        loop {
            self.block()?;
            self.skip_use_list_orders()?;
            if self.eat("}") {
                return self.finish_body();
            }
        }
    }

    /// The order of uses is a hint for reproducing LLVM's own behaviour, which has no meaning here.
    fn skip_use_list_orders(&mut self) -> Parsed<()> {
        while self.eat("uselistorder") {
            if self.token.is("label") { self.label().map(drop) } else { self.typed_value().map(drop) }?;
            self.expect(",")?;
            self.expect("{")?;
            self.list("}", Self::number::<u32>)?;
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        let span = self.token.span();
        let mut written = None;
        if self.at(TokenKind::Label) {
            written = Some(decode_identifier(self.pools, &self.token.text[..self.token.text.len() - 1], span)?);
            self.advance();
        }
        let identifier = self.claim(written, span)?;
        let Some(block) = self.block_for(identifier).filter(|&block| !self.body.is_defined[block]) else {
            return defined_twice(self.lexer.text, span);
        };
        self.body.is_defined[block] = true;
        self.body.function.layout.push(block);
        let first = self.body.function.instructions.len() as u32;
        while !self.statement()? {}
        let instructions = (first..self.body.function.instructions.len() as u32).map(Instruction::from_u32).collect();
        let data = &mut self.body.function[block];
        (data.name, data.span, data.instructions) = (name_of(identifier), span, instructions);
        Ok(())
    }

    /// Parses an instruction or a debug record, and returns whether it ends the block.
    fn statement(&mut self) -> Parsed<bool> {
        if self.at_record() {
            return self.record().map(|()| false);
        }
        let name_span = self.token.span();
        if self.at(TokenKind::Label) || self.token.is("}") {
            let message = "the block before this does not end in a terminator such as `br` or `ret`";
            return fail(ErrorKind::Structure, name_span, message);
        }
        let written = self.written_local()?;
        if written.is_some() {
            self.expect("=")?;
        }
        let Some(mut data) = self.instruction()? else { return Ok(false) };
        (data.location, data.attachments) = self.instruction_attachments()?;
        data.span = self.span_from(name_span.start);
        if data.ty != Type::VOID {
            let value = self.body.function.instructions.next_key().into();
            data.name = self.define_value(written, name_span, Local::Value(value, data.ty))?;
        } else if written.is_some() {
            return fail(ErrorKind::Type, name_span, "an instruction without a result cannot have a name");
        }
        Ok(self.push_instruction(data))
    }

    #[inline]
    fn push_instruction(&mut self, mut data: InstructionData) -> bool {
        if !self.body.records.is_empty() {
            data.records = ThinVec::with_capacity(self.body.records.len());
            data.records.extend(self.body.records.drain(..));
        }
        let is_terminator = data.kind.is_terminator();
        self.body.function.instructions.push(data);
        is_terminator
    }

    /// The `!dbg` attachment, and the others.
    pub fn instruction_attachments(&mut self) -> Parsed<(Option<Metadata>, Attachments)> {
        let (mut location, mut others) = (None, SmallVec::<[Attachment; 4]>::new());
        while self.eat(",") {
            if self.eat("!dbg") {
                location = Some(self.node()?);
            } else {
                others.push(self.attachment()?);
            }
        }
        Ok((location, if others.is_empty() { Attachments::EMPTY } else { self.pools.attachments(&others) }))
    }

    fn finish_body(&mut self) -> Parsed<Function> {
        let resolve = |&(identifier, ty, span)| match self.body.locals.get(identifier) {
            Some(local) => self.use_local(local, ty, span),
            None => self.undefined(span),
        };
        let resolved: Vec<Value> = self.body.forward_uses.iter().map(resolve).collect::<Parsed<_>>()?;
        let is_missing = |(block, data): &(Block, &BlockData)| !self.body.is_defined[*block] && data.span.end > 0;
        if let Some((_, data)) = self.body.function.blocks.iter().find(is_missing) {
            return self.undefined(data.span);
        }
        let empty = Function::new(self.body.function.global);
        let mut function = std::mem::replace(&mut self.body.function, empty);
        if !resolved.is_empty() {
            function.map_values(|value| {
                let forward = value.as_instruction().and_then(|used| used.as_u32().checked_sub(FIRST_FORWARD_USE));
                forward.map_or(value, |index| resolved[index as usize])
            });
        }
        Ok(function)
    }
}
