//! Machine code: instructions of the target over virtual registers, and over real ones after allocation.

use crate::note::Note;
use crate::provenance::Cause;
use crate::skeleton::{Block, JumpTable};
use crate::symbol::Symbols;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use rulec_dsl::{AccessKind, Constraint, InstructionId, Output, Register, VariantId};
use rulec_ir::{Function, Module};
use rulec_rewrite::Constant;
use smallvec::SmallVec;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Virtual(u32);
entity_impl!(Virtual);

/// A function in SSA form. The first block is the entry, all are reachable, and no edge is critical.
pub struct Code {
    pub blocks: PrimaryMap<Block, MachineBlock>,
    /// The bank of each virtual register. Machine state has none.
    pub banks: PrimaryMap<Virtual, Option<u8>>,
    pub frame: Frame,
    pub symbols: Symbols,
}

impl Code {
    pub fn instruction_count(&self) -> usize {
        self.blocks.values().map(|block| block.instructions.len()).sum()
    }

    /// Marks the instructions that perform a function's `nomerge`, `noduplicate` and `convergent` calls. The call of an
    /// intrinsic, such as a trap, may have become a plain instruction.
    pub fn pin_calls(&mut self, module: &Module, function: &Function) {
        for instruction in self.blocks.values_mut().flat_map(|block| &mut block.instructions) {
            if instruction.is_call() || instruction.keep && matches!(instruction.action, Action::Plain(_)) {
                let source = instruction.note.source.expand();
                instruction.pinned = source.filter(|&source| module.is_pinned_call(&function[source])).into();
            }
        }
    }
}

/// The parts of the frame that are known before registers are allocated.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// Bytes of outgoing arguments and allocas, which lie at the bottom of the frame.
    pub locals: u32,
    /// Bytes directly below the incoming stack arguments, where the function stores argument registers.
    pub home: u32,
    /// The stack pointer moves in the body, so the frame register holds the base of the frame.
    pub dynamic: bool,
}

/// An alloca at a fixed offset from the bottom of the frame.
#[derive(Clone, Copy)]
pub struct Local {
    pub alloca: rulec_ir::Instruction,
    pub offset: u32,
    /// If the stack is less aligned than it must be, its address is rounded down to a multiple of this.
    pub rounding: Option<u32>,
}

#[derive(Default)]
pub struct MachineBlock {
    pub parameters: Vec<Virtual>,
    /// The last one is the only one whose action ends a block.
    pub instructions: Vec<Instruction>,
    /// All different. A block with several is the only predecessor of each, and they have no parameters.
    pub successors: SmallVec<[Block; 2]>,
    /// For the parameters of the only successor.
    pub arguments: Vec<Virtual>,
    /// Its entries index the successors.
    pub table: Option<JumpTable>,
    /// Labels that must be defined at the start of this block, or wherever it leads if it is removed.
    pub labels: Vec<String>,
    /// For each successor, the probability of going there.
    pub probabilities: SmallVec<[f32; 2]>,
    /// How often the block runs for each run of the entry, as an estimate.
    pub frequency: f32,
}

impl MachineBlock {
    /// The instructions before the one that ends the block.
    pub fn body(&self) -> &[Instruction] {
        &self.instructions[..self.instructions.len().saturating_sub(1)]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub action: Action,
    /// For an instruction of the target: its outputs, then its inputs, then the condition if it is predicated. Last come
    /// those that are not printed: what a predicated result is otherwise, and a call's arguments and results.
    pub arguments: Arguments,
    pub predicated: bool,
    /// It has an effect, so it stays even if nothing uses its results.
    pub keep: bool,
    /// What the program asks of its accesses to memory.
    pub access: AccessKind,
    /// The base-2 logarithm of what is known to divide the address of its access, if a window rule may ask.
    pub alignment: u8,
    /// The call of the IR that it performs, if that must be neither merged nor copied. It equals no other call's.
    pub pinned: PackedOption<rulec_ir::Instruction>,
    pub cause: Cause,
    pub note: Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Plain(InstructionId),
    /// It overwrites all state and the registers that a callee need not keep, apart from its results.
    Call {
        instruction: InstructionId,
        returns_twice: bool,
        /// Whether it may, must or must not become a jump if a return follows. `None` leaves that to the frame.
        tail: Option<rulec_ir::Tail>,
    },
    /// Inline assembly, which overwrites all state. Its clobbers are real registers that it writes early.
    Assembly {
        /// An index of [`Symbols::statements`].
        statement: u32,
        /// An estimate.
        bytes: u32,
        /// No input that is free to move may share a register with anything that is written.
        exclusive: bool,
    },
    /// Defines its arguments and prints nothing: for incoming arguments, and for undefined values.
    Define,
    /// Moves its second argument to its first, within one bank.
    Copy,
    /// Defines its argument: the address at an offset from the first incoming stack argument, or the bytes there.
    Incoming {
        offset: i32,
        load: Option<rulec_dsl::Type>,
    },
    /// Stores its argument at this offset in the spill area. Before allocation, a second argument stands for the slot.
    Spill(u32),
    /// The reverse of a spill.
    Reload(u32),
    /// Ends a block. It has no instruction until the blocks are laid out.
    Jump,
    /// Ends a block: goes to the first successor, which is the symbol [`Symbols::TAKEN`], or else to the second.
    Branch(InstructionId),
    /// Ends a block.
    Indirect(InstructionId),
    /// Ends a block, and uses the results. It has no instructions until the frame is laid out.
    Return,
    /// Ends a block.
    Unreachable,
}

pub type Arguments = SmallVec<[Argument; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Virtual(Virtual, Access),
    /// Before allocation, only a register that is never allocated.
    Real(Register, Access),
    Constant(Constant),
    /// An operand, followed by its inputs.
    Variant(VariantId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    ReadFrom(Register),
    Write,
    WriteEarly,
    WriteTo(Register),
    /// Written in the register of the argument at this position.
    WriteOver(u8),
}

impl Access {
    /// How an instruction writes an output. `positions` are those of its inputs among its arguments.
    pub fn of_output(output: &Output, positions: &[u8]) -> Access {
        match output.constraint {
            Constraint::Any if output.early => Access::WriteEarly,
            Constraint::Any => Access::Write,
            Constraint::Fixed(register) => Access::WriteTo(register),
            Constraint::Tied(input) => Access::WriteOver(positions[input]),
        }
    }

    pub fn is_write(self) -> bool {
        !matches!(self, Access::Read | Access::ReadFrom(_))
    }
}

impl Instruction {
    pub fn new(action: Action, arguments: impl IntoIterator<Item = Argument>) -> Instruction {
        Instruction {
            action,
            arguments: arguments.into_iter().collect(),
            predicated: false,
            keep: false,
            access: AccessKind::Plain,
            alignment: 0,
            pinned: None.into(),
            cause: Cause::default(),
            note: Note::default(),
        }
    }

    /// The instruction of the target that this prints as.
    pub fn template(&self) -> Option<InstructionId> {
        match self.action {
            Action::Plain(id) | Action::Call { instruction: id, .. } | Action::Branch(id) | Action::Indirect(id) => {
                Some(id)
            }
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.action, Action::Call { .. })
    }

    pub fn virtuals(&self) -> impl Iterator<Item = (Virtual, Access)> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Virtual(register, access) => Some((*register, *access)),
            _ => None,
        })
    }

    pub fn reads(&self) -> impl Iterator<Item = Virtual> {
        self.virtuals().filter(|(_, access)| !access.is_write()).map(|(value, _)| value)
    }

    pub fn writes(&self) -> impl Iterator<Item = Virtual> {
        self.virtuals().filter(|(_, access)| access.is_write()).map(|(value, _)| value)
    }
}

/// What the engine asks of the rules once registers are allocated. [`Requests`](crate::emit::Requests) lowers it.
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
    /// To [`Symbols::TAKEN`].
    Jump,
    /// Likewise, at any distance. It may overwrite the scratch register.
    JumpFar,
    JumpIndirect {
        base: Register,
    },
    /// Of [`Symbols::TAKEN`], like the next.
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
