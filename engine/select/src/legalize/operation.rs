//! The instructions that only compute, and constant expressions, lane by lane.

use super::{bits, extended, value, vector};
use crate::builder::{Builder, Extension, Scalars};
use crate::error::{Result, unsupported};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, CastOperator, Flags, FloatPredicate, Kind};
use rulec_rewrite::{Builder as _, Id, Node};
use smallvec::{SmallVec, smallvec};

/// A lane of a vector, or the scalar that stands for all of them.
pub(crate) fn lane(scalars: &[Id], index: usize) -> Id {
    scalars[if scalars.len() == 1 { 0 } else { index }]
}

/// An instruction without effects, or a constant expression.
pub(crate) fn translate(
    builder: &mut Builder,
    kind: Kind,
    flags: Flags,
    ty: ir::Type,
    operands: &[ir::Value],
) -> Result<Scalars> {
    let input = builder.input;
    let operations = builder.operations;
    match kind {
        Kind::Binary(operator) => lanewise(builder, builder.vocabulary.binary(operator), flags, ty, None, operands),
        Kind::FNeg => lanewise(builder, operations.fneg, flags, ty, None, operands),
        Kind::Cast(operator) => cast(builder, operator, flags, ty, operands[0]),
        Kind::ICmp(predicate) => {
            let predicate = builder.graph.constant(Type::ATOM, builder.vocabulary.predicate(predicate));
            lanewise(builder, operations.icmp, flags, ty, Some(predicate), operands)
        }
        Kind::FCmp(predicate) => match builder.vocabulary.float_predicate(predicate) {
            Some(predicate) => {
                let predicate = builder.graph.constant(Type::ATOM, predicate);
                lanewise(builder, operations.fcmp, flags, ty, Some(predicate), operands)
            }
            None => {
                let truth = builder.graph.number(Type::BOOL, (predicate == FloatPredicate::True).into());
                Ok(input.scalar_types(ty)?.iter().map(|_| truth).collect())
            }
        },
        Kind::Select => lanewise(builder, operations.select, flags, ty, None, operands),
        Kind::Freeze => {
            let scalars = value::scalars(builder, operands[0])?.into_iter();
            Ok(scalars.map(|scalar| freeze(builder, scalar)).collect())
        }
        Kind::GetElementPtr { source } => element_address(builder, source, ty, operands),
        Kind::ExtractElement => vector::extract_lane(builder, operands[0], operands[1]),
        Kind::InsertElement => vector::insert_lane(builder, operands[0], operands[1], operands[2]),
        Kind::ShuffleVector(mask) => vector::shuffle_lanes(builder, ty, operands, &input.pools[mask]),
        Kind::ExtractValue(indexes) => {
            let aggregate = value::scalars(builder, operands[0])?;
            let start = input.member_position(input.type_of(operands[0]), &input.pools[indexes])?;
            Ok(Scalars::from_slice(&aggregate[start..][..input.scalar_types(ty)?.len()]))
        }
        Kind::InsertValue(indexes) => {
            let (mut aggregate, member) =
                (value::scalars(builder, operands[0])?, value::scalars(builder, operands[1])?);
            let start = input.member_position(ty, &input.pools[indexes])?;
            aggregate[start..][..member.len()].copy_from_slice(&member);
            Ok(aggregate)
        }
        _ => unsupported(format!("`{}` in a constant", kind.keyword())),
    }
}

fn freeze(builder: &mut Builder, scalar: Id) -> Id {
    match builder.graph.value(scalar) {
        Some(_) => scalar,
        None => builder.build(builder.operations.freeze, builder.graph.ty(scalar), &[scalar]),
    }
}

/// Applies an operation to each lane of its operands, which follow its predicate if it has one.
pub(crate) fn lanewise(
    builder: &mut Builder,
    opcode: Opcode,
    flags: Flags,
    ty: ir::Type,
    predicate: Option<Id>,
    operands: &[ir::Value],
) -> Result<Scalars> {
    // The further arguments of an intrinsic say whether it may give poison.
    let rules = &builder.target.rules;
    let (operands, rest) = operands.split_at(operands.len().min(rules.library.operations[opcode].operands.len()));
    let flags =
        rules.dictionary.call_flags(opcode, flags, rest.iter().any(|flag| builder.input.literal(*flag) == Some(1)));
    let (input, mut lanes) = (builder.input, Scalars::new());
    if input.is_number(ty) && operands.iter().all(|&operand| input.is_number(input.type_of(operand))) {
        let ty = input.lane_type(ty)?;
        if let Some(predicate) = predicate {
            lanes.push(predicate);
        }
        for &operand in operands {
            lanes.push(value::scalar(builder, operand)?);
        }
        return Ok(smallvec![builder.add(Node::new(opcode, ty, &lanes).with_flags(flags))]);
    }
    let types = input.scalar_types(ty)?;
    let mut values = SmallVec::<[Scalars; 3]>::new();
    for &operand in operands {
        values.push(value::scalars(builder, operand)?);
    }
    let are_extended = || operands.iter().map(|&operand| input.is_extended(input.type_of(operand)));
    if opcode != builder.operations.select && (input.is_extended(ty) || are_extended().any(|own| own)) {
        let apply = |(index, lane_type)| {
            let lanes = values.iter().map(|value| lane(value, index)).zip(are_extended());
            let lanes: SmallVec<[_; 4]> = predicate.map(|own| (own, false)).into_iter().chain(lanes).collect();
            extended::compute(builder, opcode, (lane_type, input.is_extended(ty)), &lanes)
        };
        return types.into_iter().enumerate().map(apply).collect();
    }
    let apply = |(index, ty)| {
        let lanes: Scalars = predicate.into_iter().chain(values.iter().map(|value| lane(value, index))).collect();
        builder.add(Node::new(opcode, ty, &lanes).with_flags(flags))
    };
    Ok(types.into_iter().enumerate().map(apply).collect())
}

fn cast(
    builder: &mut Builder,
    operator: CastOperator,
    flags: Flags,
    ty: ir::Type,
    operand: ir::Value,
) -> Result<Scalars> {
    let opcode = match operator {
        CastOperator::Trunc => builder.operations.trunc,
        CastOperator::ZExt => builder.operations.zext,
        CastOperator::SExt => builder.operations.sext,
        CastOperator::FpTrunc => builder.operations.fptrunc,
        CastOperator::FpExt => builder.operations.fpext,
        CastOperator::FpToUi => builder.operations.fptoui,
        CastOperator::FpToSi => builder.operations.fptosi,
        CastOperator::UiToFp => builder.operations.uitofp,
        CastOperator::SiToFp => builder.operations.sitofp,
        CastOperator::PtrToInt | CastOperator::PtrToAddr | CastOperator::IntToPtr | CastOperator::AddrSpaceCast => {
            let (ty, scalars) = (builder.input.lane_type(ty)?, value::scalars(builder, operand)?);
            return Ok(scalars.into_iter().map(|scalar| builder.resize(scalar, ty, Extension::Zero)).collect());
        }
        CastOperator::BitCast => {
            let scalars = value::scalars(builder, operand)?;
            let (fields, types) = (bits::packed(builder, &scalars), builder.input.scalar_types(ty)?);
            return Ok((0..)
                .zip(types)
                .map(|(index, ty)| bits::extract(builder, &fields, index * ty.bits, ty))
                .collect());
        }
    };
    lanewise(builder, opcode, flags, ty, None, &[operand])
}

/// Adds all the constant steps last, where an address mode can take them.
fn element_address(builder: &mut Builder, source: ir::Type, ty: ir::Type, operands: &[ir::Value]) -> Result<Scalars> {
    let Some(offset) = builder.input.module.wrapping_element_offset(source, operands[1..].iter().copied()) else {
        return unsupported("indexing a scalable vector");
    };
    let mut addresses = value::scalars(builder, operands[0])?;
    if ty != ir::Type::POINTER {
        addresses = (0..builder.input.scalar_types(ty)?.len()).map(|index| lane(&addresses, index)).collect();
    }
    for &(index, scale) in &offset.scaled {
        let indexes = value::scalars(builder, index)?;
        for (number, address) in addresses.iter_mut().enumerate() {
            let mut step = builder.resize(lane(&indexes, number), builder.address, Extension::Sign);
            if scale != 1 {
                step = builder.with_number(builder.operations.mul, step, scale.cast_signed());
            }
            *address = builder.binary(builder.operations.add, *address, step);
        }
    }
    addresses.iter_mut().for_each(|address| *address = builder.offset(*address, offset.constant));
    Ok(addresses)
}
