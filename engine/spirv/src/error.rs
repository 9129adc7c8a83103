//! Why a binary cannot be read, and where.

use crate::module::{Id, MAX_BOUND};
use spirv::Op;

/// The first damage in a binary.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset:#x}{}: {fault}", within(*opcode))]
pub struct Error {
    /// In bytes from the start of the file, as `spirv-dis --offsets` counts.
    pub offset: usize,
    opcode: Option<u16>,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the magic number of SPIR-V is missing")]
    Magic,
    #[error("the file ends inside {0}")]
    Cut(&'static str),
    #[error("the file is larger than 4 GiB")]
    TooLarge,
    #[error("{0:#010x} is not a version of SPIR-V 1")]
    Version(u32),
    #[error("the id bound is {0}, and must be from 1 to {MAX_BOUND}")]
    Bound(u32),
    #[error("the instruction has a length of 0 words")]
    Empty,
    #[error("an operand is missing")]
    MissingOperand,
    #[error("the instruction is longer than its operands")]
    SurplusWords,
    #[error("a string has no end")]
    OpenString,
    #[error("0 is not an id")]
    ZeroId,
    #[error("the id %{id} is not below the module's bound, {bound}")]
    PastBound { id: Id, bound: u32 },
    #[error("%{0} is defined twice")]
    Redefined(Id),
    #[error("%{0} is never defined")]
    Undefined(Id),
    #[error("%{0} is not a type")]
    NotType(Id),
    #[error("%{0} must be declared before the type that it is part of")]
    LateMember(Id),
    #[error("the instruction cannot stand {0}")]
    Misplaced(&'static str),
    #[error("the module has no {0}")]
    Lacks(&'static str),
}

impl Fault {
    pub(crate) fn at_word(self, word: usize) -> Error {
        Error { offset: word * 4, opcode: None, fault: self }
    }

    pub(crate) fn in_instruction(self, word: usize, opcode: u16) -> Error {
        Error { opcode: Some(opcode), ..self.at_word(word) }
    }
}

fn within(opcode: Option<u16>) -> String {
    opcode.map(|opcode| format!(", in {}", opcode_name(opcode))).unwrap_or_default()
}

pub(crate) fn opcode_name(opcode: u16) -> String {
    Op::from_u32(opcode.into()).map_or_else(|| format!("opcode {opcode}"), |op| format!("Op{op:?}"))
}
