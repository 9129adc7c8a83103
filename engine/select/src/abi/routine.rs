//! Calls of library routines, whose signatures follow from their operands' types.

use super::call;
use super::signature::{self, Passing};
use crate::builder::{Builder, Callee, Extension, Scalars};
use crate::skeleton::Manner;
use rulec_dsl::{Kind, Type};
use rulec_ir::Tail;
use rulec_rewrite::{Id, Node};

/// Calls a routine by an operation that takes its symbol. Gives the result unless it has none, or one that registers cannot hold.
pub(crate) fn call_routine(
    builder: &mut Builder,
    (opcode, symbol): Callee,
    ty: Type,
    mut arguments: Scalars,
) -> Option<Id> {
    let input = builder.input;
    let (mut plan, mut result) = signature::empty_plans(input, builder.target.convention.routine_variant(symbol));
    let plan_scalar = |plan: &mut _, ty: Type, extension| {
        if ty == Type::EXTENDED {
            return signature::plan_extended(input, plan, Passing::default()).ok();
        }
        let mut passing = Passing::default();
        if ty.kind == Kind::Int && ty != Type::BOOL {
            passing.extension = extension;
        }
        signature::plan_scalar(input, plan, ty, ty.bytes().next_power_of_two(), passing);
        Some(())
    };
    if ty != Type::VOID {
        plan_scalar(&mut result, ty, Extension::Any)?;
    }
    if result.assigner.stack > 0 {
        return None;
    }
    arguments.iter().try_for_each(|&argument| plan_scalar(&mut plan, builder.graph.ty(argument), Extension::Sign))?;
    call::copy_arguments(builder, &plan, &mut arguments).ok()?;
    let node = Node::new(opcode, Type::VOID, &[builder.symbol(symbol)]);
    // Only a plain call can become a jump to its symbol.
    let manner = Manner { tail: (opcode != builder.operations.call).then_some(Tail::NoTail), ..Manner::default() };
    call::make_call(builder, node, &plan, &arguments, &result.transfers, manner).first().copied()
}
