//! Operations on floats of 80 bits (`x86_fp80`).
//!
//! No general rule on floats holds for a format that stores its integer bit, so such a value is an `i80` in the graph. An
//! operation `OP` on it is `extended_OP` if the target computes that, or else a library routine. Whatever is left is
//! computed in `f128`, which holds each such number exactly, unless that would round twice.

use crate::builder::{Builder, Scalars};
use crate::error::{Result, unsupported};
use crate::vocabulary::Operations;
use rulec_dsl::{Declared, Opcode, Type};
use rulec_rewrite::{Id, Node};

const QUAD: Type = Type::float(128);
/// The widest integer that is exact as one of those.
const QUAD_DIGITS: u32 = 113;

/// The result's type and each operand come with whether they are such floats.
pub(super) fn compute(
    builder: &mut Builder,
    opcode: Opcode,
    (ty, gives): (Type, bool),
    operands: &[(Id, bool)],
) -> Result<Id> {
    let (library, operations) = (&builder.target.rules.library, builder.operations);
    let (name, mut values): (_, Scalars) =
        (&library.operations[opcode].name, operands.iter().map(|own| own.0).collect());
    if let Some(own) = builder.vocabulary.extended(opcode) {
        let (operation, node) = (&library.operations[own], Node::new(own, ty, &values));
        let declared = operation.operands.iter().map(|operand| operand.ty).chain([operation.result]);
        let wanted = operands.iter().map(|own| own.1).chain([gives]);
        let fits = declared.map(|ty| ty == Declared::Fixed(Type::EXTENDED)).eq(wanted);
        if fits && builder.graph.is_well_typed(&node) && builder.graph.can_compute(node) {
            return Ok(builder.build(own, ty, &values));
        }
    }
    if let Some(result) = call(builder, name, ty, &values) {
        return Ok(result);
    }
    let Operations { fadd, fsub, fmul, fdiv, sqrt, fma, fmuladd, sitofp, uitofp, .. } = *operations;
    let rounds = [fadd, fsub, fmul, fdiv, sqrt, fma, fmuladd].contains(&opcode)
        || [sitofp, uitofp].contains(&opcode) && builder.graph.ty(values[0]).bits > QUAD_DIGITS;
    let mut in_quad = || {
        for (value, _) in values.iter_mut().zip(operands).filter(|(_, own)| own.1) {
            *value = call(builder, "fpext", QUAD, &[*value])?;
        }
        let result = builder.build(opcode, if gives { QUAD } else { ty }, &values);
        if gives { call(builder, "fptrunc", ty, &[result]) } else { Some(result) }
    };
    let result = if rounds { None } else { in_quad() };
    result.map_or_else(|| unsupported(format!("`{name}` of an 80-bit float on this target")), Ok)
}

fn call<'t>(builder: &mut Builder<'_, 't>, name: &'t str, ty: Type, arguments: &[Id]) -> Option<Id> {
    let types = [ty].into_iter().chain(arguments.iter().map(|&argument| builder.graph.ty(argument)));
    builder.call_routine(builder.vocabulary.routine(name, types)?, ty, arguments)
}
