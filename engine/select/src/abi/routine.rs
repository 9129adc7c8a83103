//! Calls of library routines, whose signatures follow from their operands' types.

use super::call;
use super::signature::{self, Passing};
use crate::builder::{Builder, Extension, Scalars};
use crate::skeleton::Manner;
use rulec_dsl::{Kind, Type};
use rulec_rewrite::{Id, Node};
use rulec_target::Routine;

/// Calls a routine, and gives its result unless it has none, or one that registers cannot hold.
pub(crate) fn call_routine(builder: &mut Builder, routine: &Routine, ty: Type, operands: &[Id]) -> Option<Id> {
    let input = builder.input;
    let mut arguments = Scalars::from_slice(operands);
    arguments
        .extend(routine.extra_arguments().iter().map(|&extra| builder.graph.number(builder.vocabulary.word, extra)));
    let (mut plan, mut result) =
        signature::empty_plans(input, builder.target.convention.routine_variant(routine.name()));
    let plan_scalar = |plan: &mut _, ty: Type| {
        let mut passing = Passing::default();
        if ty.kind == Kind::Int && ty != Type::BOOL {
            passing.extension = Extension::Sign;
        }
        signature::plan_scalar(input, plan, ty, ty.bytes().next_power_of_two(), passing);
    };
    if ty != Type::VOID {
        signature::plan_scalar(input, &mut result, ty, ty.bytes().next_power_of_two(), Passing::default());
    }
    if result.assigner.stack > 0 {
        return None;
    }
    arguments.iter().for_each(|&argument| plan_scalar(&mut plan, builder.graph.ty(argument)));
    call::copy_arguments(builder, &plan, &mut arguments).ok()?;
    let node = Node::new(builder.operations.call, Type::VOID, &[builder.symbol(routine.name())]);
    call::make_call(builder, node, &plan, &arguments, &result.transfers, Manner::default()).first().copied()
}
