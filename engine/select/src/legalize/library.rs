//! Calls of library routines, for what no instruction does.

use crate::builder::{Builder, Scalars};
use crate::error::Result;
use rulec_dsl::{Kind, Type};
use rulec_rewrite::{Id, Node};
use rulec_target::Error;
use smallvec::SmallVec;

/// Calls a routine whose key in the table has no types, and ignores its result.
pub(crate) fn call_procedure<'t>(builder: &mut Builder<'_, 't>, name: &'t str, arguments: &[Id]) -> Result {
    let routine = builder.vocabulary.routine(name, []).ok_or_else(|| no_routine(name, &[]))?;
    builder.call_routine(routine, Type::VOID, arguments);
    Ok(())
}

pub(crate) fn call_for_operation(builder: &mut Builder, node: &Node) -> Option<Id> {
    let (name, arguments, types) = as_routine(builder, node)?;
    builder.call_routine(builder.vocabulary.routine(name, types)?, node.ty, &arguments)
}

/// Where no register holds a float type, the expansions of its conversions would only make several calls of one.
pub(crate) fn call_for_soft_float(builder: &mut Builder, node: &Node) -> Option<Id> {
    let mut types = node.operands().iter().map(|&operand| builder.graph.ty(operand)).chain([node.ty]);
    types.any(|ty| ty.kind == Kind::Float && !builder.vocabulary.is_legal(ty)).then(|| call_fallback(builder, node))?
}

pub(crate) fn call_fallback(builder: &mut Builder, node: &Node) -> Option<Id> {
    let (name, arguments, types) = as_routine(builder, node)?;
    // The target did not choose this name, and a call by the wrong convention would be wrong code.
    let routine =
        builder.vocabulary.fallback(name, types).filter(|own| !builder.target.convention.is_in_doubt(own.name()))?;
    builder.call_routine(routine, node.ty, &arguments)
}

/// The name, the arguments and the types of a routine for a node, if its operation has any.
fn as_routine<'t>(builder: &Builder<'_, 't>, node: &Node) -> Option<(&'t str, Scalars, SmallVec<[Type; 4]>)> {
    if node.ty == Type::VOID || node.ty.lanes > 1 || !builder.vocabulary.has_routine(node.opcode) {
        return None;
    }
    let operation = &builder.target.rules.library.operations[node.opcode];
    let operands = node.operands().iter().zip(&operation.operands);
    let arguments: Scalars = operands.filter(|(_, operand)| !operand.constant).map(|(&id, _)| id).collect();
    let types = [node.ty].into_iter().chain(arguments.iter().map(|&argument| builder.graph.ty(argument))).collect();
    Some((&operation.name, arguments, types))
}

/// Calls the routine for an intrinsic on scalars. `outputs` are addresses that it takes after the operands.
pub(crate) fn call_for_intrinsic<'t>(
    builder: &mut Builder<'_, 't>,
    name: &'t str,
    ty: Type,
    operands: &[Id],
    outputs: &[Id],
) -> Result<Id> {
    let types: Vec<Type> = [ty].into_iter().chain(operands.iter().map(|&id| builder.graph.ty(id))).collect();
    if let Some(routine) = builder.vocabulary.routine(name, types.iter().copied()) {
        let arguments: Scalars = operands.iter().chain(outputs).copied().collect();
        return builder.call_routine(routine, ty, &arguments).ok_or_else(|| no_routine(name, &types));
    }
    // The C library has nothing for half precision.
    let (half, single) = (Type::float(16), Type::float(32));
    if !types.contains(&half) || !outputs.is_empty() {
        return Err(no_routine(name, &types));
    }
    let widen = |&id: &Id| {
        if builder.graph.ty(id) == half { builder.build(builder.operations.fpext, single, &[id]) } else { id }
    };
    let operands: Scalars = operands.iter().map(widen).collect();
    let result = call_for_intrinsic(builder, name, if ty == half { single } else { ty }, &operands, &[])?;
    Ok(if ty == half { builder.build(builder.operations.fptrunc, half, &[result]) } else { result })
}

fn no_routine(name: &str, types: &[Type]) -> Error {
    let types = types.first().map_or(String::new(), |ty| format!(" giving {ty}"));
    Error::new(format!(
        "`llvm.{name}`{types} is not supported: the target has no instruction or library routine for it"
    ))
}
