//! Picks the parser for an instruction, and parses those of control flow and exception handling.

use super::operations::Form;
use super::parser::{Parsed, Parser};
use crate::{Block, Flags, InstructionData, Kind, Type, TypeKind, Value};

fn terminator(kind: Kind, operands: &[Value], blocks: &[Block]) -> InstructionData {
    let mut data = InstructionData::new(kind, Type::VOID, operands);
    data.blocks.extend_from_slice(blocks);
    data
}

impl Parser<'_> {
    /// An instruction, from its opcode up to its attachments. It is `None` for a call that became a debug record.
    #[inline]
    pub fn instruction(&mut self) -> Parsed<Option<InstructionData>> {
        let parse: fn(&mut Self) -> Parsed<InstructionData> = match self.token.text {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(),
            "phi" => {
                let flags = self.flags_after_keyword();
                return self.phi(flags).map(Some);
            }
            "load" => Self::load,
            "store" => Self::store,
            "br" => Self::branch,
            "ret" => Self::ret,
            "alloca" => Self::alloca,
            "switch" => Self::switch,
            "fence" => Self::fence,
            "cmpxchg" => Self::compare_exchange,
            "atomicrmw" => Self::read_modify_write,
            "va_arg" => Self::variadic_argument,
            "indirectbr" => Self::indirect_branch,
            "landingpad" => Self::landing_pad,
            "catchswitch" => Self::catch_switch,
            "catchpad" => |parser| parser.funclet_pad(Kind::CatchPad),
            "cleanuppad" => |parser| parser.funclet_pad(Kind::CleanupPad),
            "catchret" => Self::catch_return,
            "cleanupret" => Self::cleanup_return,
            "unreachable" => |_| Ok(terminator(Kind::Unreachable, &[], &[])),
            "resume" => |parser| Ok(terminator(Kind::Resume, &[parser.typed_value()?.0], &[])),
            "freeze" => {
                |parser| parser.typed_value().map(|(value, ty)| InstructionData::new(Kind::Freeze, ty, &[value]))
            }
            _ => {
                return match self.operation(&mut Form::Instruction) {
                    Ok(None) => self.expected("an instruction"),
                    parsed => parsed,
                };
            }
        };
        self.advance();
        parse(self).map(Some)
    }

    fn phi(&mut self, flags: Flags) -> Parsed<InstructionData> {
        let mut data = InstructionData::new(Kind::Phi, self.value_type()?, &[]);
        data.flags = flags;
        let mut has_more = self.token.is("[");
        while has_more {
            self.expect("[")?;
            data.operands.push(self.value(data.ty)?);
            self.expect(",")?;
            data.blocks.push(self.block_name()?);
            self.expect("]")?;
            has_more = self.eat_operand_comma();
        }
        Ok(data)
    }

    fn ret(&mut self) -> Parsed<InstructionData> {
        if self.eat("void") {
            return Ok(terminator(Kind::Ret, &[], &[]));
        }
        Ok(terminator(Kind::Ret, &[self.typed_value()?.0], &[]))
    }

    fn branch(&mut self) -> Parsed<InstructionData> {
        if self.token.is("label") {
            return Ok(terminator(Kind::Br, &[], &[self.label()?]));
        }
        let (condition, _) = self.typed_value()?;
        self.expect(",")?;
        let if_true = self.label()?;
        self.expect(",")?;
        Ok(terminator(Kind::CondBr, &[condition], &[if_true, self.label()?]))
    }

    fn switch(&mut self) -> Parsed<InstructionData> {
        let (value, _) = self.typed_value()?;
        self.expect(",")?;
        let mut data = terminator(Kind::Switch, &[value], &[self.label()?]);
        self.expect("[")?;
        while !self.eat("]") {
            data.operands.push(self.typed_constant()?.into());
            self.expect(",")?;
            data.blocks.push(self.label()?);
        }
        Ok(data)
    }

    /// `[label %a, label %b]`
    pub fn labels(&mut self) -> Parsed<Vec<Block>> {
        self.expect("[")?;
        self.list("]", Self::label)
    }

    fn indirect_branch(&mut self) -> Parsed<InstructionData> {
        let (address, _) = self.typed_value()?;
        self.expect(",")?;
        Ok(terminator(Kind::IndirectBr, &[address], &self.labels()?))
    }

    fn landing_pad(&mut self) -> Parsed<InstructionData> {
        let ty = self.value_type()?;
        let mut data = InstructionData::new(Kind::LandingPad { cleanup: self.eat("cleanup") }, ty, &[]);
        while let keyword @ ("catch" | "filter") = self.token.text {
            self.advance();
            let start = self.token.start;
            let clause = self.typed_constant()?;
            let ty = self.pools[clause].ty;
            if matches!(self.pools[ty], TypeKind::Array { .. }) != (keyword == "filter") {
                return self.unfit_type(ty, start, &format!("the type of a `{keyword}` clause"));
            }
            data.operands.push(clause.into());
        }
        Ok(data)
    }

    fn pad_operand(&mut self, keyword: &str) -> Parsed<Value> {
        self.expect(keyword)?;
        self.value(Type::TOKEN)
    }

    /// `unwind label %name`, or `None` for `unwind to caller`.
    fn unwind_target(&mut self) -> Parsed<Option<Block>> {
        self.expect("unwind")?;
        if self.eat("to") { self.expect("caller").map(|()| None) } else { self.label().map(Some) }
    }

    fn catch_switch(&mut self) -> Parsed<InstructionData> {
        let parent = self.pad_operand("within")?;
        let mut blocks = self.labels()?;
        let unwind = self.unwind_target()?;
        blocks.extend(unwind);
        let kind = Kind::CatchSwitch { unwinds_to_caller: unwind.is_none() };
        Ok(InstructionData { ty: Type::TOKEN, ..terminator(kind, &[parent], &blocks) })
    }

    fn funclet_pad(&mut self, kind: Kind) -> Parsed<InstructionData> {
        let mut data = InstructionData::new(kind, Type::TOKEN, &[self.pad_operand("within")?]);
        self.expect("[")?;
        self.each("]", |parser| parser.typed_value().map(|(value, _)| data.operands.push(value)))?;
        Ok(data)
    }

    fn catch_return(&mut self) -> Parsed<InstructionData> {
        let pad = self.pad_operand("from")?;
        self.expect("to")?;
        Ok(terminator(Kind::CatchRet, &[pad], &[self.label()?]))
    }

    fn cleanup_return(&mut self) -> Parsed<InstructionData> {
        let pad = self.pad_operand("from")?;
        Ok(terminator(Kind::CleanupRet, &[pad], self.unwind_target()?.as_slice()))
    }
}
