//! Parses `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::attributes::Position;
use super::parser::{Parsed, Parser};
use super::records::is_debug_intrinsic;
use crate::{AttributeList, Bundle, CallData, ConstantKind, InstructionData, Kind, Tail, Type, TypeKind, Value};

type Operands = SmallVec<[Value; 3]>;

impl Parser<'_> {
    /// It is `None` for a call that became a debug record.
    pub fn call(&mut self) -> Parsed<Option<InstructionData>> {
        let tail: Option<Tail> = self.eat_keyword();
        let keyword = self.token.text;
        if tail.is_some() && keyword != "call" {
            return self.expected("`call`");
        }
        let flags = self.flags_after_keyword();
        let convention = self.convention()?;
        let mut attributes = AttributeList { result: self.attributes(Position::Value)?, ..AttributeList::default() };
        let address_space = self.address_space()?.unwrap_or(self.symbols.program_address_space);
        let start = self.token.start;
        let written = self.any_type()?;
        if keyword == "call" && is_debug_intrinsic(self.token) {
            return self.record_from_call().map(|()| None);
        }
        let mut operands = Operands::new();
        operands.push(self.value(self.pools.pointer_type(address_space))?);
        let types = self.call_arguments(&mut operands, &mut attributes, tail)?;
        let function_type = match self.pools[written] {
            TypeKind::Function(_) => written,
            _ => self.function_type(written, &types, false, start)?,
        };
        attributes.function = self.attributes(Position::Function)?;
        let bundles = if self.eat("[") { self.list("]", |parser| parser.bundle(&mut operands))? } else { Vec::new() };
        let call = self.pools.call(CallData { function_type, convention, tail, attributes, bundles: bundles.into() });
        let mut data = InstructionData::new(Kind::Call(call), self.pools.signature(function_type).result, &[]);
        (data.flags, data.operands) = (flags, operands);
        if keyword != "call" {
            self.expect("to")?;
            data.blocks.push(self.label()?);
            if keyword == "invoke" {
                self.expect("unwind")?;
                data.kind = Kind::Invoke(call);
                data.blocks.push(self.label()?);
            } else {
                data.kind = Kind::CallBr(call);
                data.blocks.extend(self.labels()?);
            }
        }
        Ok(Some(data))
    }

    /// Adds the arguments and their attributes, and returns their types.
    fn call_arguments(
        &mut self,
        operands: &mut Operands,
        attributes: &mut AttributeList,
        tail: Option<Tail>,
    ) -> Parsed<SmallVec<[Type; 8]>> {
        let mut types = SmallVec::new();
        self.expect("(")?;
        self.each(")", |parser| {
            // The variadic arguments of the caller are passed on whether or not this is written.
            if tail == Some(Tail::MustTail) && parser.eat("...") {
                return Ok(());
            }
            let ty = parser.value_type()?;
            types.push(ty);
            attributes.parameters.push(parser.attributes(Position::Value)?);
            operands.push(parser.call_operand(ty)?);
            Ok(())
        })?;
        Ok(types)
    }

    fn call_operand(&mut self, ty: Type) -> Parsed<Value> {
        if ty != Type::METADATA {
            return self.value(ty);
        }
        Ok(self.pools.constant(ty, ConstantKind::Metadata(self.metadata_operand()?)).into())
    }

    fn bundle(&mut self, operands: &mut Operands) -> Parsed<Bundle> {
        let tag = self.string_name()?;
        let before = operands.len();
        self.expect("(")?;
        self.each(")", |parser| {
            let ty = parser.value_type()?;
            parser.call_operand(ty).map(|value| operands.push(value))
        })?;
        Ok(Bundle { tag, operand_count: (operands.len() - before) as u32 })
    }
}
