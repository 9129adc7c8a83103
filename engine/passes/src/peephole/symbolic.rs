//! Folds the constants that rules have no values for: the addresses of globals, and the members of constant aggregates.

use crate::address::Step;
use crate::editor::Editor;
use rulec_ir::{CastOperator, ConstantExpression, ConstantKind, Instruction, InstructionData, Kind, Type, Value};

pub(super) fn fold(editor: &Editor, instruction: Instruction) -> Option<Value> {
    let (pools, &InstructionData { kind, ty, flags, ref operands, .. }) =
        (&editor.module.pools, &editor.function[instruction]);
    let first = operands.first()?.as_constant()?;
    let constant = match kind {
        Kind::ExtractValue(path) => {
            pools[path].iter().try_fold(first, |outer, &index| pools.member(outer, index.into()))?
        }
        Kind::ExtractElement => pools.member(first, pools.as_u64(operands[1].as_constant()?)?)?,
        // A chain of addresses does not nest.
        Kind::GetElementPtr { .. } | Kind::Cast(CastOperator::IntToPtr)
            if ty == Type::POINTER && Step::of(editor, first.into()).is_none() =>
        {
            let operands = operands.iter().map(|operand| operand.as_constant()).collect::<Option<_>>()?;
            pools.constant(
                ty,
                ConstantKind::Expression(Box::new(ConstantExpression { kind, flags, operands, in_range: None })),
            )
        }
        _ => return None,
    };
    Some(constant.into())
}
