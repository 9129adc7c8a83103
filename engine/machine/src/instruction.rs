//! One machine instruction: what it does, and its registers and constants.

use crate::handler::Handler;
use crate::note::{Cause, Note};
use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use rulec_dsl::{AccessKind, Constraint, InstructionId, Output, Register, VariantId};
use rulec_rewrite::Constant;
use rulec_target::{RegisterFile, Target, Units};
use smallvec::SmallVec;
use std::fmt;
use std::num::NonZeroU16;

/// It is unaligned, so that an [`Argument`] takes eight bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed)]
pub struct Virtual(u32);
entity_impl!(Virtual);

impl fmt::Display for Virtual {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "v{}", self.as_u32())
    }
}

impl fmt::Debug for Virtual {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// The bytes that an instruction's only access to memory touches.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Within one block, equal numbers stand for equal addresses.
    pub base: u32,
    pub offset: i32,
    pub bytes: NonZeroU16,
}

impl Footprint {
    /// The base of spills and reloads, which no other access reaches.
    pub const SPILL_AREA: u32 = u32::MAX;

    pub fn of_slot(offset: i32, bytes: u32) -> Option<Footprint> {
        Some(Footprint { base: Footprint::SPILL_AREA, offset, bytes: NonZeroU16::new(bytes as u16)? })
    }

    /// The bytes from the first of either to the last.
    pub fn with(self, other: Footprint) -> Option<Footprint> {
        let end = |own: Footprint| i64::from(own.offset) + i64::from(own.bytes.get());
        let offset = self.offset.min(other.offset);
        let bytes = u16::try_from(end(self).max(end(other)) - i64::from(offset)).ok().and_then(NonZeroU16::new)?;
        (self.base == other.base).then_some(Footprint { offset, bytes, ..self })
    }

    pub fn is_apart_from(self, other: Footprint) -> bool {
        if self.base != other.base {
            return self.base == Footprint::SPILL_AREA || other.base == Footprint::SPILL_AREA;
        }
        let distance = i64::from(other.offset) - i64::from(self.offset);
        distance >= i64::from(self.bytes.get()) || -distance >= i64::from(other.bytes.get())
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

// Passes move and scan instructions all the time. A larger one is moved by a call of `memcpy`.
const _: () = assert!(size_of::<Instruction>() <= 128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Plain(InstructionId),
    /// It overwrites all state and the registers that a callee need not keep, apart from its results.
    Call {
        instruction: InstructionId,
        returns_twice: bool,
        /// Whether it may, must or must not become a jump if a return follows. `None` leaves that to the frame.
        tail: Option<rulec_ir::Tail>,
        /// With one, the call is an *invoke* and ends its block. An exception lands in the first successor, in the
        /// registers of two of the results. A return goes on to the second.
        handler: PackedOption<Handler>,
    },
    /// Inline assembly, which overwrites all state. Its clobbers are real registers that it writes early.
    Assembly {
        /// An index of [`Symbols::statements`](crate::Symbols::statements).
        statement: u32,
        /// An estimate.
        bytes: u32,
        /// No input that is free to move may share a register with anything that is written.
        exclusive: bool,
        /// How many arguments come before the clobbers and the subsets.
        operands: u16,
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
    /// Stores its argument at this offset in the spill area. Until allocation, a second argument may stand for
    /// the slot in place of the offset.
    Spill(u32),
    /// The reverse of a spill.
    Reload(u32),
    /// Ends a block. It has no instruction until the blocks are laid out.
    Jump,
    /// Ends a block: goes to the first successor, which is the symbol [`TAKEN`](crate::Symbols::TAKEN), or else to the second.
    Branch(InstructionId),
    /// Ends a block.
    Indirect(InstructionId),
    /// Ends a block, and uses the results. It has no instructions until the frame is laid out.
    Return,
    /// Ends a block.
    Unreachable,
}

impl Action {
    /// What an invoke catches.
    pub fn handler(self) -> Option<Handler> {
        if let Action::Call { handler, .. } = self { handler.expand() } else { None }
    }

    /// Whether it ends a block, and control may go on to the last successor without being sent there.
    pub fn falls_through(self) -> bool {
        matches!(self, Action::Jump | Action::Branch(_)) || self.handler().is_some()
    }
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
    /// For inline assembly: some registers that the operand at a position must not be in, with a bit for each from
    /// the `first` on. A whole set would make every argument larger.
    Excluded {
        position: u8,
        first: u8,
        /// Little-endian.
        set: [u8; 4],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    ReadFrom(Register),
    Write,
    WriteEarly,
    WriteTo(Register),
    /// A tied operand: it is written in the register of the argument at this position.
    Tied(u8),
}

impl Access {
    /// How an instruction writes an output. `positions` are those of its inputs among its arguments.
    pub fn of_output(output: &Output, positions: &[u8]) -> Access {
        match output.constraint {
            Constraint::Any if output.early => Access::WriteEarly,
            Constraint::Any => Access::Write,
            Constraint::Fixed(register) => Access::WriteTo(register),
            Constraint::Tied(input) => Access::Tied(positions[input]),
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

    /// Whether its text overwrites machine state that is none of its results.
    pub fn clobbers_state(&self, target: &Target) -> bool {
        self.template().is_some_and(|id| !target.rules.library.instructions[id].clobbered_state.is_empty())
    }

    pub fn returns_twice(&self) -> bool {
        matches!(self.action, Action::Call { returns_twice: true, .. })
    }

    pub fn copy(to: Register, from: Register) -> Instruction {
        Instruction::new(Action::Copy, [Argument::Real(to, Access::Write), Argument::Real(from, Access::Read)])
    }

    /// The destination and the source of a copy between real registers.
    pub fn as_copy(&self) -> Option<(Register, Register)> {
        match (self.action, &self.arguments[..]) {
            (Action::Copy, &[Argument::Real(to, _), Argument::Real(from, _)]) => Some((to, from)),
            _ => None,
        }
    }

    /// The register that a copy, a spill, a reload or an incoming argument is about.
    pub fn first_register(&self) -> Option<Register> {
        match self.arguments.first() {
            Some(&Argument::Real(register, _)) => Some(register),
            _ => None,
        }
    }

    pub fn reals(&self) -> impl Iterator<Item = (Register, Access)> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Real(register, access) => Some((*register, *access)),
            _ => None,
        })
    }

    pub fn units_read(&self, file: &RegisterFile) -> Units {
        self.reals().filter(|(_, access)| !access.is_write()).map(|(register, _)| file.units(register)).collect()
    }

    /// Those of its real results, and all that it overwrites without naming it.
    #[inline]
    pub fn units_written(&self, target: &Target) -> Units {
        self.units_used(target).1
    }

    /// Those that it [reads](Instruction::units_read), and those that it [writes](Instruction::units_written).
    #[inline(always)]
    pub fn units_used(&self, target: &Target) -> (Units, Units) {
        let is_unconstrained = matches!(self.action, Action::Plain(id) if target.is_unconstrained[id]);
        let (file, mut read) = (&target.registers, Units::NONE);
        let mut written = if is_unconstrained { Units::NONE } else { self.clobbers(target) };
        for (register, access) in self.reals() {
            if access.is_write() { written |= file.units(register) } else { read |= file.units(register) }
        }
        if let Some(template) = self.template().filter(|&template| !is_unconstrained && target.widens[template]) {
            for (output, argument) in target.rules.library.instructions[template].outputs.iter().zip(&self.arguments) {
                if let (Some(bank), &Argument::Real(register, _)) = (output.enclosing, argument) {
                    written |= file.aligned(register, bank).map_or(Units::NONE, |whole| file.units(whole));
                }
            }
        }
        (read, written)
    }

    /// The units that it overwrites wherever its operands are.
    #[inline]
    pub fn clobbers(&self, target: &Target) -> Units {
        let file = &target.registers;
        if let Action::Assembly { operands, .. } = self.action {
            return self.arguments[operands.into()..]
                .iter()
                .filter_map(
                    |clobber| {
                        if let Argument::Real(register, _) = clobber { Some(file.units(*register)) } else { None }
                    },
                )
                .collect();
        }
        let Some(template) = self.template() else { return Units::NONE };
        let listed = target.clobbers[template];
        if self.is_call() { target.caller_saved() | listed } else { listed }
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
