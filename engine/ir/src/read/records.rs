//! Parses debug records, and the calls to `llvm.dbg.*` that stood for them until LLVM 18.

use smallvec::SmallVec;

use super::attributes::Position;
use super::lexer::Token;
use super::parser::{Parsed, Parser, fail};
use crate::{DebugRecord, ErrorKind, Metadata, MetadataValue, RecordKind, Value};

const RECORD_PREFIX: &str = "#dbg_";
const INTRINSIC_PREFIX: &str = "@llvm.dbg.";

pub(super) fn is_debug_intrinsic(token: Token) -> bool {
    matches!(token.text.strip_prefix(INTRINSIC_PREFIX), Some("value" | "declare" | "assign" | "label" | "addr"))
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Record,
    /// Each operand is preceded by `metadata`, and the location is an attachment.
    Call,
}

impl Parser<'_> {
    #[inline]
    pub fn at_record(&self) -> bool {
        self.token.text.starts_with(RECORD_PREFIX)
    }

    pub fn record(&mut self) -> Parsed<()> {
        let name = &self.token.text[RECORD_PREFIX.len()..];
        if !matches!(name, "value" | "declare" | "declare_value" | "assign" | "label") {
            return self.expected("a debug record such as `#dbg_value`");
        }
        self.record_operands(name, Syntax::Record)
    }

    /// Parses a call from its callee on.
    pub fn record_from_call(&mut self) -> Parsed<()> {
        self.record_operands(&self.token.text[INTRINSIC_PREFIX.len()..], Syntax::Call)
    }

    fn record_operands(&mut self, name: &str, syntax: Syntax) -> Parsed<()> {
        let start = self.token.start;
        self.advance();
        self.before_operand("(", syntax)?;
        let (mut values, mut is_list) = (SmallVec::new(), false);
        if name != "label" {
            is_list = self.eat("!DIArgList");
            if is_list {
                self.expect("(")?;
                self.each(")", |parser| parser.typed_value().map(|(value, _)| values.push(value)))?;
            } else {
                values.extend(self.value_or_empty()?);
            }
            self.before_operand(",", syntax)?;
        }
        let variable = self.node()?;
        let mut expression = if name == "label" { self.pools.debug_expression([]) } else { self.next_node(syntax)? };
        let kind = match name {
            "declare" => RecordKind::Declare,
            "declare_value" => RecordKind::DeclareValue,
            "label" => RecordKind::Label,
            "assign" => {
                let id = self.next_node(syntax)?;
                self.before_operand(",", syntax)?;
                RecordKind::Assign { id, address: self.value_or_empty()?, address_expression: self.next_node(syntax)? }
            }
            _ => RecordKind::Value,
        };
        if name == "addr" {
            expression = self.dereferenced(expression, start)?;
        }
        let location = self.record_location(syntax, start)?;
        self.body.records.push(DebugRecord { kind, values, is_list, variable, expression, location });
        Ok(())
    }

    fn before_operand(&mut self, separator: &str, syntax: Syntax) -> Parsed<()> {
        self.expect(separator)?;
        if syntax == Syntax::Call { self.expect("metadata") } else { Ok(()) }
    }

    fn next_node(&mut self, syntax: Syntax) -> Parsed<Metadata> {
        self.before_operand(",", syntax)?;
        self.node()
    }

    /// A node in place of a value is always the empty one, which says that the value is gone.
    fn value_or_empty(&mut self) -> Parsed<Option<Value>> {
        if self.token.text.starts_with('!') { self.node().map(|_| None) } else { Ok(Some(self.typed_value()?.0)) }
    }

    fn record_location(&mut self, syntax: Syntax, start: u32) -> Parsed<Metadata> {
        if syntax == Syntax::Record {
            let location = self.next_node(syntax)?;
            self.expect(")")?;
            return Ok(location);
        }
        self.expect(")")?;
        self.attributes(Position::Function)?;
        let (location, _) = self.instruction_attachments()?;
        location.map_or_else(|| fail(ErrorKind::Syntax, self.span_from(start), "this call needs a `!dbg` location"), Ok)
    }

    /// `llvm.dbg.addr` means a value whose expression dereferences it, before any fragment is taken.
    fn dereferenced(&self, expression: Metadata, start: u32) -> Parsed<Metadata> {
        // Numbered nodes are parsed after the functions.
        let Some(node) = self.pools.defined_metadata(expression) else {
            let message = "the expression of `llvm.dbg.addr` must be written in place";
            return fail(ErrorKind::Unsupported, self.span_from(start), message);
        };
        let word = |text| MetadataValue::Word(self.pools.name(text));
        let mut values: Vec<_> = node.values().collect();
        let is_last = |value: &MetadataValue| [word("DW_OP_stack_value"), word("DW_OP_LLVM_fragment")].contains(value);
        values.insert(values.iter().position(is_last).unwrap_or(values.len()), word("DW_OP_deref"));
        Ok(self.pools.debug_expression(values))
    }
}
