//! Finds the words of an instruction that are ids, from the grammar tables of `rspirv`.
//!
//! In `%9 = OpCompositeExtract %4 %8 4`, the first 4 is an id and the second is not. Where the tables give out, at a
//! newer opcode, enumerant or instruction set, each remaining word is [`Role::Unknown`].

use crate::error::Fault;
use crate::module::{Instruction, Module};
use rspirv::dr::Operand;
use rspirv::grammar::{self, ExtInstOp, InstructionTable, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::Op;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Result,
    ResultType,
    Reference,
    /// It may define an id, refer to one, or be a literal.
    Unknown,
}

/// What `OpExtInstImport` names.
#[derive(Clone, Copy)]
pub(crate) struct InstructionSet {
    operands: SetOperands,
    pub debug: Option<DebugSet>,
}

#[derive(Clone, Copy)]
enum SetOperands {
    /// The rule for every `NonSemantic.` set, known or not.
    AllIds,
    Listed(&'static InstructionTable<ExtInstOp>),
    Unknown,
}

/// The two sets number their common instructions alike. One has constants where the other has literals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DebugSet {
    Shader,
    OpenCl,
}

impl InstructionSet {
    pub fn named(name: &str) -> InstructionSet {
        let operands = match grammar::ext_inst_table(name) {
            _ if name.starts_with("NonSemantic.") => SetOperands::AllIds,
            Some(table) => SetOperands::Listed(table),
            None => SetOperands::Unknown,
        };
        let debug = match name {
            "OpenCL.DebugInfo.100" => Some(DebugSet::OpenCl),
            // Later versions only add instructions and operands.
            _ => name.starts_with("NonSemantic.Shader.DebugInfo.").then_some(DebugSet::Shader),
        };
        InstructionSet { operands, debug }
    }
}

/// `rspirv` searches its table from the start, which is too slow to do for each instruction.
fn core_entry(opcode: u32) -> Option<&'static grammar::Instruction<'static>> {
    static BY_OPCODE: LazyLock<Vec<Option<&grammar::Instruction>>> = LazyLock::new(|| {
        let mut table = Vec::new();
        for entry in grammar::INSTRUCTION_TABLE.iter() {
            let opcode = entry.opcode as usize;
            table.resize(table.len().max(opcode + 1), None);
            table[opcode] = Some(entry);
        }
        table
    });
    *BY_OPCODE.get(opcode as usize)?
}

fn core_operands(opcode: u32) -> Option<&'static [LogicalOperand]> {
    core_entry(opcode).map(|entry| entry.operands)
}

pub(crate) fn declares_type(instruction: Instruction) -> bool {
    core_entry(instruction.opcode.into()).is_some_and(|entry| entry.opname.starts_with("Type"))
}

/// Adds to `found` the position and role of each operand that may be an id. `module` is read up to the instruction.
pub(crate) fn find_ids(module: &Module, instruction: Instruction, found: &mut Vec<(usize, Role)>) -> Result<(), Fault> {
    let mut walk = Walk { module, words: instruction.operands, at: 0, is_lost: false, found };
    walk.operands(core_operands(instruction.opcode.into()))?;
    if walk.has_more() { Err(Fault::SurplusWords) } else { Ok(()) }
}

struct Walk<'a> {
    module: &'a Module,
    words: &'a [u32],
    at: usize,
    /// The grammar gave out, so it cannot say which operands are missing either.
    is_lost: bool,
    found: &'a mut Vec<(usize, Role)>,
}

impl Walk<'_> {
    fn has_more(&self) -> bool {
        self.at < self.words.len()
    }

    fn literal(&mut self) -> Result<u32, Fault> {
        let word = *self.words.get(self.at).ok_or(Fault::MissingOperand)?;
        self.at += 1;
        Ok(word)
    }

    fn id(&mut self, role: Role) -> Result<(), Fault> {
        self.found.push((self.at, role));
        self.literal().map(drop)
    }

    fn rest(&mut self, role: Role) -> Result<(), Fault> {
        self.found.extend((self.at..self.words.len()).map(|position| (position, role)));
        (self.at, self.is_lost) = (self.words.len(), true);
        Ok(())
    }

    fn operands(&mut self, expected: Option<&[LogicalOperand]>) -> Result<(), Fault> {
        let Some(expected) = expected else { return self.rest(Role::Unknown) };
        for &LogicalOperand { kind, quantifier } in expected {
            if self.has_more() || (quantifier == OperandQuantifier::One && !self.is_lost) {
                self.operand(kind)?;
            }
            while quantifier == OperandQuantifier::ZeroOrMore && self.has_more() {
                self.operand(kind)?;
            }
        }
        Ok(())
    }

    fn operand(&mut self, kind: OperandKind) -> Result<(), Fault> {
        use OperandKind::*;
        match kind {
            IdResult => self.id(Role::Result),
            IdResultType => self.id(Role::ResultType),
            IdRef | IdScope | IdMemorySemantics => self.id(Role::Reference),
            PairIdRefIdRef => self.id(Role::Reference).and_then(|()| self.id(Role::Reference)),
            PairIdRefLiteralInteger => self.id(Role::Reference).and_then(|()| self.literal().map(drop)),
            PairLiteralIntegerIdRef => self.switch_case(),
            LiteralString => self.string(),
            LiteralContextDependentNumber => self.literal().map(|_| self.at = self.words.len()),
            LiteralExtInstInteger => self.extended_instruction(),
            LiteralSpecConstantOpInteger => self.specialised_operation(),
            _ => self.enumerant(kind),
        }
    }

    fn string(&mut self) -> Result<(), Fault> {
        let last = self.words[self.at..].iter().position(|word| word.to_le_bytes().contains(&0));
        self.at += last.ok_or(Fault::OpenString)? + 1;
        Ok(())
    }

    /// The literal is as wide as the selector.
    fn switch_case(&mut self) -> Result<(), Fault> {
        let selector = self.module.definition(self.words[0]);
        let Some(ty) = selector.and_then(|selector| self.module.defined_by(selector.operands[0], Op::TypeInt)) else {
            return self.rest(Role::Unknown);
        };
        self.at += ty[1].div_ceil(32) as usize;
        self.id(Role::Reference)
    }

    fn extended_instruction(&mut self) -> Result<(), Fault> {
        let set = self.module.sets.get(&self.words[self.at - 1]);
        let number = self.literal()?;
        match set.map_or(SetOperands::Unknown, |set| set.operands) {
            SetOperands::AllIds => return self.rest(Role::Reference),
            SetOperands::Listed(table) => self.operands(table.lookup_opcode(number).map(|entry| entry.operands))?,
            SetOperands::Unknown => {}
        }
        self.rest(Role::Unknown)
    }

    /// The operands of the opcode that `OpSpecConstantOp` names, less its result type and result.
    fn specialised_operation(&mut self) -> Result<(), Fault> {
        match core_operands(self.literal()?) {
            Some([_, result, rest @ ..]) if result.kind == OperandKind::IdResult && is_plain(rest) => {
                self.operands(Some(rest))
            }
            _ => self.rest(Role::Unknown),
        }
    }

    /// One word, and the parameters that its value calls for.
    fn enumerant(&mut self, kind: OperandKind) -> Result<(), Fault> {
        let word = self.literal()?;
        let operand = match kind {
            OperandKind::Decoration => spirv::Decoration::from_u32(word).map(Operand::from),
            OperandKind::ExecutionMode => spirv::ExecutionMode::from_u32(word).map(Operand::from),
            OperandKind::ImageOperands => spirv::ImageOperands::from_bits(word).map(Operand::from),
            OperandKind::LoopControl => spirv::LoopControl::from_bits(word).map(Operand::from),
            OperandKind::MemoryAccess => spirv::MemoryAccess::from_bits(word).map(Operand::from),
            OperandKind::TensorOperands => spirv::TensorOperands::from_bits(word).map(Operand::from),
            OperandKind::TensorAddressingOperands => {
                spirv::TensorAddressingOperands::from_bits(word).map(Operand::from)
            }
            _ => return Ok(()),
        };
        let Some(mut parameters) = operand.map(|operand| operand.additional_operands()) else {
            return self.rest(Role::Unknown);
        };
        if kind == OperandKind::MemoryAccess {
            // Parameters come in the order of their bits, so the alignment is first. `rspirv` lists it last.
            parameters.sort_by_key(|parameter| parameter.kind != OperandKind::LiteralInteger);
        }
        self.operands(Some(&parameters))
    }
}

/// Whether they are only ids and integers, as those of every operation that can be specialised are.
fn is_plain(operands: &[LogicalOperand]) -> bool {
    operands.iter().all(|operand| matches!(operand.kind, OperandKind::IdRef | OperandKind::LiteralInteger))
}
