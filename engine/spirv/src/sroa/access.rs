//! Tells the uses of a variable's address that can be rewritten from those that cannot.

use super::Facts;
use super::remark::{Reason, Refusal};
use crate::debug_info::{DebugOp, EXTENDED};
use crate::module::{Id, Instruction, Module, Use};
use spirv::{Decoration, MemoryAccess, Op};

/// The position of the first index, in an access chain and in `OpCompositeExtract`.
pub(super) const FIRST_INDEX: usize = 3;
/// The position of the address in `DebugDeclare` and `DebugValue`. The expression and any indexes follow it.
pub(super) const DESCRIBED: usize = EXTENDED + 1;
/// The most indexes that an instruction may have, from the specification's "Universal Limits".
pub(super) const MAX_INDEXES: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Chain,
    Load,
    Store,
    TexelPointer,
    /// `DebugDeclare` or `DebugValue`.
    Record,
    /// A name or a decoration.
    Annotation,
}

impl Access {
    pub fn of(module: &Module, Use { user, position }: Use) -> Result<Access, Reason> {
        match (user.op().ok_or(Reason::Unknown(user.opcode))?, position) {
            (Op::AccessChain | Op::InBoundsAccessChain, 2) => Ok(Access::Chain),
            (Op::Load, 2) => check_memory_operands(&user.operands[3..]).map(|()| Access::Load),
            (Op::Store, 0) => check_memory_operands(&user.operands[2..]).map(|()| Access::Store),
            (Op::ImageTexelPointer, 2) => Ok(Access::TexelPointer),
            (Op::ExtInst, DESCRIBED) if is_record(module, user) => Ok(Access::Record),
            (Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString, 0) => Ok(Access::Annotation),
            (Op::GroupDecorate, 1..) => Ok(Access::Annotation),
            _ => Err(Reason::Escapes(user.opcode)),
        }
    }
}

fn check_memory_operands(operands: &[u32]) -> Result<(), Reason> {
    match operands.first().map(|&mask| MemoryAccess::from_bits(mask)) {
        Some(None) => Err(Reason::UnknownAccess),
        Some(Some(mask)) if mask.contains(MemoryAccess::VOLATILE) => Err(Reason::Volatile),
        _ => Ok(()),
    }
}

/// Whether it is a `DebugDeclare` or `DebugValue` that can take more indexes and a longer expression.
fn is_record(module: &Module, instruction: Instruction) -> bool {
    let Some(&[expression, ref indexes @ ..]) = instruction.operands.get(DESCRIBED + 1..) else { return false };
    let operations = module.debug_operands(expression, DebugOp::DebugExpression);
    matches!(module.debug_op(instruction), Some(DebugOp::DebugDeclare | DebugOp::DebugValue))
        && operations.is_some_and(|operations| operations.len().max(indexes.len()) <= MAX_INDEXES)
        && module.uses(instruction.result()).all(|used| used.user.is(Op::Name))
}

/// Whether a use of a loaded value only takes a part of it.
pub(super) fn is_extract(Use { user, position }: Use) -> bool {
    user.is(Op::CompositeExtract) && position == 2 && user.operands.len() > FIRST_INDEX
}

/// The member that an operand of an access chain or of `OpCompositeExtract` picks, out of `count`.
pub(super) fn member(module: &Module, path: Instruction, position: usize, count: u64) -> Result<u32, Reason> {
    let word = *path.operands.get(position).ok_or(Reason::NoIndex)?;
    let (index, width) = if path.is(Op::CompositeExtract) {
        (word.into(), 64)
    } else {
        module.integer(word).ok_or(Reason::VariableIndex)?
    };
    // The index of a chain is signed, whatever its type says.
    let is_negative = index >> (width.clamp(1, 64) - 1) != 0;
    u32::try_from(index).ok().filter(|_| index < count && !is_negative).ok_or(Reason::OutOfRange)
}

/// Checks every use of a variable, and of every pointer that chains derive from it.
pub(super) fn check_all(facts: &Facts, variable: Id) -> Result<(), Refusal> {
    let mut pointers = vec![variable];
    while let Some(pointer) = pointers.pop() {
        for used in facts.module.uses(pointer) {
            if Access::of(facts.module, used).map_err(|reason| reason.at(used.user))? != Access::Chain {
                continue;
            }
            let chain = used.user.result();
            // These two are hints that may be lost. Any other could state something that the split makes false.
            let hints = [Decoration::RelaxedPrecision, Decoration::NonUniform];
            if let Some(other) = facts.decorations.of(chain).iter().find(|decoration| !decoration.is_among(&hints)) {
                return Err(Reason::PointerDecoration(other.words[0]).at(used.user));
            }
            pointers.push(chain);
        }
    }
    Ok(())
}

/// Memory operands for an access to a piece. An alignment that came from the layout of the whole no longer holds, so
/// it is lowered to what the piece has.
pub(super) fn realigned(operands: &[u32], alignment: u32) -> Vec<u32> {
    let mut operands = operands.to_vec();
    if let [mask, claimed, ..] = &mut operands[..]
        && *mask & MemoryAccess::ALIGNED.bits() != 0
    {
        *claimed = alignment.min(*claimed);
    }
    operands
}
