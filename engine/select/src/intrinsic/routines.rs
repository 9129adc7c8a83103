//! Intrinsics that the engine does not know: a target's own operations on scalars, and library routines.

use super::is_lanewise;
use crate::builder::{Builder, Extension, Scalars};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::operation::lane;
use crate::legalize::{bits, library, value};
use crate::vocabulary::Intrinsic;
use rulec_dsl::{Declared, Opcode, Type};
use rulec_ir as ir;

pub(super) fn other_intrinsic<'t>(
    builder: &mut Builder<'_, 't>,
    name: &'t str,
    opcode: Option<Opcode>,
    data: &ir::InstructionData,
) -> Result<Scalars> {
    let input = builder.input;
    let arguments = data.arguments(input.pools);
    if let Some(opcode) = opcode.filter(|&opcode| has_types_of(input, opcode, data)) {
        let (operands, types) = (each_scalar(builder, arguments)?, input.scalar_types(data.ty)?);
        let result = builder.build(opcode, grouped(&types), &operands);
        if let [] | [_] = types[..] {
            return Ok(types.iter().map(|_| result).collect());
        }
        let stride = grouped(&types).bits / types.len() as u32;
        Ok((0..).zip(types).map(|(index, ty)| bits::extract(builder, &[(0, result)], index * stride, ty)).collect())
    } else if is_lanewise(input, data) {
        routine_for_lanes(builder, name, data.ty, arguments)
    } else if data.ty == ir::Type::VOID && builder.vocabulary.routine(name, []).is_some() {
        let arguments = each_scalar(builder, arguments)?;
        library::call_procedure(builder, name, &arguments).map(|()| Scalars::new())
    } else {
        input.unsupported_intrinsic(data)
    }
}

/// The type in which some results travel. Several lie side by side, the first lowest, each with the room of the widest.
fn grouped(types: &[Type]) -> Type {
    match *types {
        [] => Type::VOID,
        [only] => only,
        _ => Type::int(types.iter().map(|ty| ty.bits).max().unwrap_or(0) * types.len() as u32),
    }
}

fn each_scalar(builder: &mut Builder, values: &[ir::Value]) -> Result<Scalars> {
    values.iter().map(|&value| value::scalar(builder, value)).collect()
}

/// Whether an operation has exactly the scalar types of a call.
fn has_types_of(input: &Input, opcode: Opcode, data: &ir::InstructionData) -> bool {
    let (library, arguments) = (&input.target.rules.library, data.arguments(input.pools));
    let operation = &library.operations[opcode];
    let is = |declared: Declared, ty| {
        let is_vector = matches!(input.pools[ty], ir::TypeKind::Vector { lanes: 2.., .. });
        !is_vector && input.scalar_types(ty).is_ok_and(|types| declared == Declared::Fixed(grouped(&types)))
    };
    let fits = |(operand, &argument): (&rulec_dsl::Operand, &ir::Value)| {
        let ty = input.type_of(argument);
        !input.pools.is_aggregate(ty) && is(operand.ty, ty) && (!operand.constant || argument.as_constant().is_some())
    };
    let same_operands =
        operation.operands.len() == arguments.len() && operation.operands.iter().zip(arguments).all(fits);
    same_operands && is(operation.result, data.ty)
}

fn routine_for_lanes<'t>(
    builder: &mut Builder<'_, 't>,
    name: &'t str,
    ty: ir::Type,
    arguments: &[ir::Value],
) -> Result<Scalars> {
    let values = arguments.iter().map(|&argument| value::scalars(builder, argument)).collect::<Result<Vec<_>>>()?;
    let types = builder.input.scalar_types(ty)?.into_iter().enumerate();
    let operands = |index| values.iter().map(|value| lane(value, index)).collect::<Scalars>();
    types.map(|(index, ty)| library::call_for_intrinsic(builder, name, ty, &operands(index), &[])).collect()
}

pub(super) fn two_results<'t>(
    builder: &mut Builder<'_, 't>,
    intrinsic: Intrinsic<'t>,
    data: &ir::InstructionData,
    value: ir::Value,
) -> Result<Scalars> {
    let (lanes, types) = (value::scalars(builder, value)?, builder.input.scalar_types(data.ty)?);
    if types.len() != 2 * lanes.len() {
        return builder.input.unsupported_intrinsic(data);
    }
    let (mut firsts, mut seconds) = (Scalars::new(), Scalars::new());
    for (index, &operand) in lanes.iter().enumerate() {
        let (first, second) = (types[index], types[lanes.len() + index]);
        if let Intrinsic::TwoResults(name) = intrinsic {
            // An exponent is stored as an `int`.
            let stored = if second == first { second } else { Type::int(32) };
            let place = builder.temporary(stored.bytes().into(), stored.bytes().next_power_of_two().into())?;
            let address = builder.address_of(place);
            firsts.push(library::call_for_intrinsic(builder, name, first, &[operand], &[address])?);
            let loaded = builder.load(stored, place);
            seconds.push(builder.resize(loaded, second, Extension::Sign));
        } else {
            firsts.push(library::call_for_intrinsic(builder, "sin", first, &[operand], &[])?);
            seconds.push(library::call_for_intrinsic(builder, "cos", second, &[operand], &[])?);
        }
    }
    firsts.extend(seconds);
    Ok(firsts)
}
