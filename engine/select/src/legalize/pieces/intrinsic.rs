//! Intrinsics on vectors that the rules define as operations, as a target does for its own.
//!
//! An operation has one result and few operands, so several vectors travel as one *group*: their concatenation, filled
//! up with undefined members to a power of two.

use super::{Vector, concat, doubled, half_of, lanes, operation, regroup};
use crate::builder::{Builder, Scalars};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::value;
use crate::vocabulary::Intrinsic;
use rulec_dsl::{Declared, Evaluator, Opcode, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::Id;
use smallvec::smallvec;

pub(super) fn lanewise_intrinsic(
    builder: &mut Builder,
    data: &ir::InstructionData,
    lanes: u32,
    piece: Type,
) -> Result<Option<Vector>> {
    let input = builder.input;
    let Some(Intrinsic::Lanewise(opcode)) = input.called_intrinsic(data) else { return Ok(None) };
    let arity = builder.target.rules.library.operations[opcode].operands.len();
    let Some(arguments) = data.arguments(input.pools).get(..arity) else { return Ok(None) };
    if arguments.iter().all(|&argument| input.type_of(argument) == data.ty) {
        return operation::arithmetic(builder, opcode, data.flags, piece, arguments);
    }
    // Where the types differ, each must fill one register.
    let Some(ty) = member_type(input, data.ty).filter(|ty| builder.vocabulary.is_piece(*ty)) else { return Ok(None) };
    let Some(operands) = members_of(builder, arguments)? else { return Ok(None) };
    let is_whole = accepts(builder, opcode, ty, &operands) && builder.can_compute(opcode, ty, &operands);
    Ok(is_whole.then(|| Vector { lanes, pieces: smallvec![builder.build(opcode, ty, &operands)] }))
}

/// An intrinsic whose operation is not lanewise. Gives the lanes of its result, or of each member of that.
pub(super) fn whole_intrinsic(
    builder: &mut Builder,
    opcode: Opcode,
    data: &ir::InstructionData,
) -> Result<Option<Scalars>> {
    let input = builder.input;
    let arguments = data.arguments(input.pools);
    let results: Vec<ir::Type> = match &input.pools[data.ty] {
        TypeKind::Void => Vec::new(),
        TypeKind::Struct { fields, .. } => fields.to_vec(),
        _ => vec![data.ty],
    };
    let mut types = results.iter().copied().chain(arguments.iter().map(|argument| input.type_of(*argument)));
    if !types.any(|ty| matches!(input.pools[ty], TypeKind::Vector { .. })) {
        return Ok(None);
    }
    let ty = match results.first().map(|first| member_type(input, *first)) {
        None => Type::VOID,
        Some(Some(member)) if results.len() <= 4 && results.iter().all(|other| *other == results[0]) => {
            Type { lanes: member.lanes * results.len().next_power_of_two() as u16, ..member }
        }
        _ => return Ok(None),
    };
    let operands = members_of(builder, arguments)?.and_then(|members| grouped(builder, opcode, members));
    let Some(operands) = operands.filter(|operands| accepts(builder, opcode, ty, operands)) else { return Ok(None) };
    let group = builder.build(opcode, ty, &operands);
    let members = split_group(builder, group, results.len());
    let lanes = |member: Id| match builder.graph.ty(member) {
        Type { lanes: 1, .. } => smallvec![member],
        ty => lanes::lanes_of(builder, &Vector { lanes: ty.lanes.into(), pieces: smallvec![member] }, ty.element()),
    };
    Ok(Some(members.into_iter().flat_map(lanes).collect()))
}

/// The type of a scalar, of a vector of one lane, or of a vector that is one piece.
fn member_type(input: &Input, ty: ir::Type) -> Option<Type> {
    let lanes = input.pools.member_count(ty).unwrap_or(1).try_into().ok()?;
    Some(Type { lanes, ..input.lane_type(ty).ok()? }).filter(|ty| ty.lanes == 1 || input.vocabulary.is_piece(*ty))
}

fn members_of(builder: &mut Builder, arguments: &[ir::Value]) -> Result<Option<Scalars>> {
    let input = builder.input;
    let mut members = Scalars::new();
    for &argument in arguments {
        members.push(match member_type(input, input.type_of(argument)) {
            Some(Type { lanes: 1, .. }) => value::scalar(builder, argument)?,
            Some(ty) if !input.is_mask(input.type_of(argument)) => regroup::pieces_as(builder, argument, ty)?.pieces[0],
            _ => return Ok(None),
        });
    }
    Ok(Some(members))
}

/// Joins the surplus arguments into the first operand whose type is not declared as that of its argument.
fn grouped(builder: &mut Builder, opcode: Opcode, mut members: Scalars) -> Option<Scalars> {
    let operands = &builder.target.rules.library.operations[opcode].operands;
    let surplus = members.len().checked_sub(operands.len()).filter(|surplus| *surplus < 4)?;
    if surplus > 0 {
        let differs = |index: &usize| operands[*index].ty != Declared::Fixed(builder.graph.ty(members[*index]));
        let start = (0..operands.len()).find(differs)?;
        let group: Scalars = members.drain(start..=start + surplus).collect();
        if group.iter().any(|member| builder.graph.ty(*member) != builder.graph.ty(group[0])) {
            return None;
        }
        members.insert(start, join_group(builder, &group)?);
    }
    Some(members)
}

pub(super) fn join_group(builder: &mut Builder, members: &[Id]) -> Option<Id> {
    let mut members = Scalars::from_slice(members);
    while members.len() > 1 {
        let ty = builder.graph.ty(members[0]);
        let join = |pair: &[Id]| match ty.lanes {
            1 => builder.vocabulary.is_piece(doubled(ty)).then(|| lanes::piece_from(builder, doubled(ty), pair)),
            _ => Some(concat(builder, pair[0], pair.get(1).copied())),
        };
        members = members.chunks(2).map(join).collect::<Option<_>>()?;
    }
    members.pop()
}

pub(super) fn split_group(builder: &mut Builder, group: Id, count: usize) -> Scalars {
    let mut members: Scalars = smallvec![group];
    while members.len() < count {
        let is_pair = builder.graph.ty(members[0]).lanes == 2;
        let split = |part| {
            [false, true].map(|upper| {
                if is_pair { lanes::get_lane(builder, part, upper.into()) } else { half_of(builder, part, upper) }
            })
        };
        members = members.into_iter().flat_map(split).collect();
    }
    members.truncate(count);
    members
}

/// Whether the operation exists at these types. The IR's checker does not know a target's intrinsics.
fn accepts(builder: &Builder, opcode: Opcode, result: Type, operands: &[Id]) -> bool {
    let library = &builder.target.rules.library;
    let operation = &library.operations[opcode];
    let types = || operands.iter().map(|operand| builder.graph.ty(*operand));
    let declared = operation.operands.iter().map(|operand| (operand.ty, operand.constant));
    let mut bound = vec![None; operation.generics.len()];
    let fits = |((declared, constant), ty): ((Declared, bool), Type)| {
        let lanes_agree = !operation.lanewise || constant || ty.lanes == result.lanes;
        let ty = if operation.lanewise { ty.element() } else { ty };
        lanes_agree
            && match declared {
                Declared::Fixed(fixed) => fixed == ty,
                Declared::Generic(index) => {
                    *bound[index].get_or_insert(ty) == ty
                        && operation.generics[index].is_none_or(|kind| kind == ty.kind)
                }
                Declared::Enum(_) => false,
            }
    };
    let mut constants = operation.operands.iter().zip(operands).filter(|(operand, _)| operand.constant);
    declared.chain([(operation.result, false)]).zip(types().chain([result])).all(fits)
        && constants.all(|(_, operand)| builder.graph.value(*operand).is_some())
        && Evaluator::default().accepts(library, opcode, result, types()).unwrap_or(false)
}
