//! What the passes ask of the target's rules once registers are allocated.

use crate::instruction::Instruction;
use rulec_dsl::{Evaluator, Register};
use rulec_target::{Error, Target};
use std::fmt;

/// What a pass may use besides its function.
pub struct Context<'a> {
    pub target: &'a Target,
    pub requests: &'a mut dyn Lower,
    pub evaluator: &'a mut Evaluator,
}

/// Turns requests into instructions of the target.
pub trait Lower {
    /// `None` if no rule matches.
    fn lower(&mut self, request: Request) -> Result<Option<&Lowered>, Error>;

    /// Lowers a request that no target can do without.
    fn required(&mut self, request: Request) -> Result<&Lowered, Error> {
        self.lower(request)?.ok_or_else(|| Error::new(format!("the target has no rule that lowers {request}")))
    }
}

/// Instructions over real registers.
pub struct Lowered {
    pub instructions: Vec<Instruction>,
    pub uses_scratch: bool,
}

/// The steps that set a frame up and take it down, which the [stages](crate::Stage) of instructions count.
#[derive(Default)]
pub struct Outline {
    pub prologue: Vec<Request>,
    pub epilogue: Vec<Request>,
    pub size: i32,
    /// The offset of the spill area from the bottom of the frame.
    pub spill_start: u64,
    /// The stack pointer moves in the body, so only the frame pointer leads to the caller.
    pub is_dynamic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    Copy {
        to: Register,
        from: Register,
    },
    Load {
        ty: rulec_dsl::Type,
        to: Register,
        base: Register,
        offset: i32,
    },
    Store {
        ty: rulec_dsl::Type,
        from: Register,
        base: Register,
        offset: i32,
    },
    /// `to` may be `base`, or the stack pointer.
    Add {
        to: Register,
        base: Register,
        offset: i32,
    },
    /// To [`TAKEN`](crate::Symbols::TAKEN).
    Jump,
    /// Likewise, at any distance. It may overwrite the scratch register.
    JumpFar,
    JumpIndirect {
        base: Register,
    },
    /// Of [`TAKEN`](crate::Symbols::TAKEN), like the next.
    Call,
    Address {
        to: Register,
    },
    Return,
    Push {
        bank: u8,
        set: u64,
    },
    Pop {
        bank: u8,
        set: u64,
    },
    PopReturn {
        bank: u8,
        set: u64,
    },
}

/// In the words of the rule files.
impl fmt::Display for Request {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Request::Copy { to, .. } => write!(out, "`copy` in bank {}", to.bank),
            Request::Load { ty, offset, .. } => write!(out, "a `load` of {ty} at offset {offset} in the frame"),
            Request::Store { ty, offset, .. } => write!(out, "a `store` of {ty} at offset {offset} in the frame"),
            Request::Add { offset, .. } => write!(out, "an `add` of {offset} to an address"),
            Request::Jump => write!(out, "`jump`"),
            Request::JumpFar => write!(out, "`jump_far`"),
            Request::JumpIndirect { .. } => write!(out, "`jump_indirect`"),
            Request::Call => write!(out, "`call`"),
            Request::Address { .. } => write!(out, "`symbol`"),
            Request::Return => write!(out, "`return`"),
            Request::Push { bank, .. } => write!(out, "`push` in bank {bank}"),
            Request::Pop { bank, .. } | Request::PopReturn { bank, .. } => write!(out, "`pop` in bank {bank}"),
        }
    }
}
