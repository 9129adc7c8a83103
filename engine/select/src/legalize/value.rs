//! The scalars that stand for each value of the IR.

use super::{operation, pieces, thread_local};
use crate::builder::{Builder, Definition, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use rulec_dsl::Bits;
use rulec_ir::{self as ir, ConstantKind};
use rulec_machine::module::is_elsewhere;
use rulec_rewrite::Id;
use smallvec::{SmallVec, smallvec};

pub(crate) fn scalars(builder: &mut Builder, value: ir::Value) -> Result<Scalars> {
    if let ir::Value::Constant(constant) = value {
        return constant_scalars(builder, constant);
    }
    match builder.values.definition(value) {
        Some(Definition::Scalars { start, end }) => Ok(builder.values.classes(start, end)),
        Some(Definition::Pieces { .. }) => {
            let element = builder.input.lane_type(builder.input.type_of(value))?;
            Ok(pieces::as_pieces(builder, value)?
                .map(|vector| pieces::lanes_of(builder, &vector, element))
                .unwrap_or_default())
        }
        Some(Definition::Local(local)) => Ok(smallvec![builder.local_address(local)]),
        None => unsupported("a use that comes before its definition"),
    }
}

#[inline]
pub(crate) fn scalar(builder: &mut Builder, value: ir::Value) -> Result<Id> {
    builder.values.sole_scalar(value).map_or_else(|| build_scalar(builder, value), Ok)
}

fn build_scalar(builder: &mut Builder, value: ir::Value) -> Result<Id> {
    match *scalars(builder, value)? {
        [scalar] => Ok(scalar),
        _ => unsupported(format!(
            "an operand of type `{}` here",
            builder.input.pools.display_type(builder.input.type_of(value))
        )),
    }
}

pub(crate) fn zeros(builder: &mut Builder, ty: ir::Type) -> Result<Scalars> {
    Ok(builder.input.scalar_types(ty)?.into_iter().map(|ty| builder.zero(ty)).collect())
}

/// The value that all defined lanes of a vector have. The others take it too, since rules know a constant vector
/// only as one lane that fills it, and some instructions have no other form.
fn common_lane(input: &Input, vector: ir::Constant) -> Option<ir::Constant> {
    let data = &input.pools[vector];
    let (ConstantKind::Aggregate(lanes), false) = (&data.kind, input.pools.is_aggregate(data.ty)) else {
        return None;
    };
    let mut defined = lanes.iter().copied().filter(|&lane| !input.is_undefined(lane.into()));
    defined.next().filter(|&first| defined.all(|other| other == first))
}

fn constant_scalars(builder: &mut Builder, constant: ir::Constant) -> Result<Scalars> {
    let input = builder.input;
    let pools = input.pools;
    let data = &pools[constant];
    let scalar = match &data.kind {
        ConstantKind::Int(number) => {
            let ty = input.lane_type(data.ty)?;
            let bits = match pools.as_u64(constant) {
                Some(small) => Bits::new(ty.bits, small),
                None => Bits::from_bytes(ty.bits, &number.to_bytes_le()),
            };
            builder.graph.constant(ty, bits.into())
        }
        ConstantKind::Float(bits) => {
            let ty = input.lane_type(data.ty)?;
            builder.graph.constant(ty, Bits::from_bytes(ty.bits, &bits.to_le_bytes()).into())
        }
        ConstantKind::Null | ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
            return zeros(builder, data.ty);
        }
        ConstantKind::Bytes(_) | ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
            input.scalar_types(data.ty)?;
            let (mut scalars, common) = (Scalars::new(), common_lane(input, constant));
            for member in (0..).map_while(|index| pools.member(constant, index)) {
                scalars.extend(constant_scalars(builder, common.unwrap_or(member))?);
            }
            return Ok(scalars);
        }
        &(ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global)) => {
            global_address(builder, global)
        }
        &ConstantKind::BlockAddress { function, .. } if is_elsewhere(&input.module.globals[function]) => {
            return unsupported("the address of a block of a function that another file defines");
        }
        &ConstantKind::BlockAddress { function, block } => builder.block_address(function, block),
        ConstantKind::Expression(expression) => {
            let operands: SmallVec<[ir::Value; 4]> = expression.operands.iter().map(|&each| each.into()).collect();
            return operation::translate(builder, expression.kind, expression.flags, data.ty, &operands);
        }
        ConstantKind::SignedPointer(_) => return unsupported("`ptrauth`"),
        ConstantKind::NoToken => return unsupported("a token"),
        ConstantKind::Intrinsic(_) | ConstantKind::InlineAssembly(_) | ConstantKind::Metadata(_) => {
            return unsupported("taking the value of an intrinsic, of inline assembly or of metadata");
        }
    };
    Ok(smallvec![scalar])
}

fn global_address(builder: &mut Builder, global: ir::Global) -> Id {
    if let Some(&(_, address)) = builder.values.addresses.get(&global).filter(|(at, _)| *at == builder.blocks.current())
    {
        return address;
    }
    let (context, operations) = (builder.input.context, builder.operations);
    let (data, spelling) = (&builder.input.module.globals[global], context.spelling(global));
    let address = if let Some(model) = data.thread_local {
        thread_local::thread_local_address(builder, global, model)
    } else if !context.is_local(global) {
        builder.apply_to_symbol(operations.symbol_got, spelling)
    } else {
        builder.label_address(spelling)
    };
    builder.values.addresses.insert(global, (builder.blocks.current(), address));
    address
}
