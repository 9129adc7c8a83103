//! Translates calls of intrinsics.

mod builtins;
mod lanes;
mod masked;
mod routines;

pub(crate) use builtins::builtin_call;

use crate::abi::{self, Interface};
use crate::builder::{Builder, Extension, MemoryRef, Scalars};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::blocks::{self, Calls};
use crate::legalize::operation::{self, lane};
use crate::legalize::{bits, value};
use crate::vocabulary::Intrinsic;
use crate::{assembly, exception, stack};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, Flags, TypeKind};
use rulec_rewrite::Id;
use smallvec::smallvec;

pub(crate) fn translate<'t>(
    builder: &mut Builder<'_, 't>,
    interface: &Interface,
    intrinsic: Intrinsic<'t>,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Scalars> {
    let input = builder.input;
    let (pools, ty, arguments) = (input.pools, data.ty, data.arguments(input.pools));
    let arity = |opcode: Opcode| builder.target.rules.library.operations[opcode].operands.len();
    let is_integer = |ty| pools.int_width(ty).is_some();
    match (intrinsic, arguments) {
        (Intrinsic::Ignored | Intrinsic::Lifetime { .. }, _) => value::zeros(builder, ty),
        (Intrinsic::Identity | Intrinsic::Expect, &[first, ..]) if input.type_of(first) == ty => {
            value::scalars(builder, first)
        }
        (Intrinsic::Fence, &[first]) if input.type_of(first) == ty => hidden(builder, first),
        (Intrinsic::Lanewise(opcode), _) if is_lanewise(input, data) && arguments.len() >= arity(opcode) => {
            operation::lanewise(builder, opcode, data.flags, ty, None, arguments)
        }
        (Intrinsic::WithOverflow(value, flag), &[first, _]) => {
            let ty = input.type_of(first);
            let mut scalars = operation::lanewise(builder, value, Flags::empty(), ty, None, arguments)?;
            let flags = pools.with_scalar_type(ty, ir::Type::I1);
            scalars.extend(operation::lanewise(builder, flag, Flags::empty(), flags, None, arguments)?);
            Ok(scalars)
        }
        (Intrinsic::Reduce(opcode), [_, ..]) if arity(opcode) == 2 => lanes::reduce(builder, opcode, arguments),
        (Intrinsic::Rearrange(how), _) => lanes::rearrange(builder, how, data),
        (Intrinsic::LanePositions, []) if is_integer(pools.scalar_type(ty)) => lanes::lane_positions(builder, ty),
        (Intrinsic::ActiveLanes, &[start, end])
            if pools.scalar_type(ty) == ir::Type::I1
                && is_integer(input.type_of(start))
                && input.type_of(start) == input.type_of(end) =>
        {
            lanes::active_lanes(builder, ty, start, end)
        }
        (Intrinsic::Masked(addressing), _) => masked::masked_access(builder, addressing, data, call),
        (Intrinsic::PointerMask, &[first, mask]) if is_lanewise(input, data) && input.type_of(first) == ty => {
            mask_pointers(builder, first, mask)
        }
        (Intrinsic::Registers(name), _) => assembly::register_intrinsic(builder, name, data, call),
        (Intrinsic::SineAndCosine | Intrinsic::TwoResults(_), &[value]) => {
            routines::two_results(builder, intrinsic, data, value)
        }
        (Intrinsic::Other(name, opcode), _) => routines::other_intrinsic(builder, name, opcode, data),
        _ if ty == ir::Type::VOID => effect(builder, interface, intrinsic, data, call).map(|()| Scalars::new()),
        _ => Ok(smallvec![scalar_intrinsic(builder, interface, intrinsic, data)?]),
    }
}

fn scalar_intrinsic<'t>(
    builder: &mut Builder<'_, 't>,
    interface: &Interface,
    intrinsic: Intrinsic<'t>,
    data: &ir::InstructionData,
) -> Result<Id> {
    let input = builder.input;
    let (operations, ty) = (builder.operations, data.ty);
    Ok(match (intrinsic, data.arguments(input.pools)) {
        (Intrinsic::True, _) if ty == ir::Type::I1 => builder.graph.number(Type::BOOL, 1),
        (Intrinsic::ObjectSize, &[_, wants_minimum, ..]) => {
            builder.graph.number(input.lane_type(ty)?, if input.literal(wants_minimum) == Some(0) { -1 } else { 0 })
        }
        (Intrinsic::FirstLane, &[vector, _]) => lanes::first_lane(builder, input.lane_type(ty)?, vector)?,
        (Intrinsic::LoadRelative, &[table, offset]) => load_relative(builder, table, offset)?,
        (Intrinsic::IsConstant, &[value]) if ty == ir::Type::I1 => {
            let scalars = value::scalars(builder, value)?;
            let is_number = |&scalar: &Id| builder.graph.value(scalar).is_some_and(|own| own.bits().is_some());
            builder.graph.number(Type::BOOL, scalars.iter().all(is_number).into())
        }
        (Intrinsic::DynamicAreaOffset, []) => builder.graph.number(input.lane_type(ty)?, builder.frame.reserved.into()),
        (Intrinsic::StackSave, []) => {
            builder.frame.is_exposed = true;
            builder.stack_pointer()
        }
        (Intrinsic::ReturnAddress, &[depth]) => match interface.return_address {
            Some(own) if input.literal(depth) == Some(0) => own,
            _ => stack::return_address(builder, depth)?,
        },
        (Intrinsic::FrameAddress, &[depth]) if ty == ir::Type::POINTER => stack::frame_address(builder, depth)?,
        (Intrinsic::CallFrameAddress, &[offset]) if input.literal(offset) == Some(0) => {
            abi::incoming_address(builder, 0)
        }
        (Intrinsic::Selector, &[ir::Value::Constant(caught)]) => {
            let selector = exception::selector(builder, caught)?;
            builder.graph.number(input.lane_type(ty)?, selector.into())
        }
        (Intrinsic::ThreadPointer, []) => builder.build(operations.thread_pointer, builder.address, &[]),
        (Intrinsic::FromHalf, &[bits]) if is_plain_float(ty) && input.type_of(bits) == ir::Type::I16 => {
            let bits = value::scalar(builder, bits)?;
            let half = builder.reinterpret(bits, Type::float(16));
            builder.build(operations.fpext, input.lane_type(ty)?, &[half])
        }
        (Intrinsic::ToHalf, &[value]) if ty == ir::Type::I16 && is_plain_float(input.type_of(value)) => {
            let value = value::scalar(builder, value)?;
            let half = builder.build(operations.fptrunc, Type::float(16), &[value]);
            builder.as_integer(half)
        }
        _ => return input.unsupported_intrinsic(data),
    })
}

/// A value as the parameters of a new block, which no pattern looks through.
fn hidden(builder: &mut Builder, value: ir::Value) -> Result<Scalars> {
    let (scalars, next) = (value::scalars(builder, value)?, builder.blocks.create());
    let edge = bits::edge_with(builder, next, &scalars);
    builder.blocks.jump(edge);
    builder.blocks.begin(next);
    Ok(scalars.iter().map(|&scalar| bits::block_parameter(builder, builder.graph.ty(scalar), Extension::Any)).collect())
}

fn mask_pointers(builder: &mut Builder, pointers: ir::Value, masks: ir::Value) -> Result<Scalars> {
    let (pointers, masks) = (value::scalars(builder, pointers)?, value::scalars(builder, masks)?);
    let apply = |(index, pointer)| {
        let mask = builder.resize(lane(&masks, index), builder.graph.ty(pointer), Extension::Zero);
        builder.binary(builder.operations.and, pointer, mask)
    };
    Ok(pointers.into_iter().enumerate().map(apply).collect())
}

/// An entry of a table of 32-bit distances from the table's start.
fn load_relative(builder: &mut Builder, table: ir::Value, offset: ir::Value) -> Result<Id> {
    let (table, offset) = (value::scalar(builder, table)?, value::scalar(builder, offset)?);
    let offset = builder.resize(offset, builder.address, Extension::Sign);
    let entry = builder.binary(builder.operations.add, table, offset);
    let distance = builder.load(Type::int(32), MemoryRef::new(entry, 4));
    let distance = builder.resize(distance, builder.address, Extension::Sign);
    Ok(builder.binary(builder.operations.add, table, distance))
}

/// Whether the result is made of numbers, and each argument is a number or has as many lanes.
fn is_lanewise(input: &Input, data: &ir::InstructionData) -> bool {
    let pools = input.pools;
    let fits = |ty| {
        matches!(pools[pools.scalar_type(ty)], TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. })
            && pools.member_count(ty).is_none_or(|lanes| Some(lanes) == pools.member_count(data.ty))
    };
    fits(data.ty) && data.arguments(pools).iter().all(|&argument| fits(input.type_of(argument)))
}

/// The block that a pointer argument of a memory intrinsic addresses. The last argument says if it is volatile.
fn block_place(
    builder: &mut Builder,
    data: &ir::InstructionData,
    call: &ir::CallData,
    index: usize,
) -> Result<MemoryRef> {
    let arguments = data.arguments(builder.input.pools);
    let alignment = abi::passing_of(builder.input, [call.attributes.parameter(index); 2])?.alignment.unwrap_or(1);
    let mut place = MemoryRef::new(value::scalar(builder, arguments[index])?, alignment);
    let volatile = value::scalar(builder, arguments[arguments.len() - 1])?;
    place.volatile = builder.known(volatile) != Some(0);
    Ok(place)
}

fn effect<'t>(
    builder: &mut Builder<'_, 't>,
    interface: &Interface,
    intrinsic: Intrinsic<'t>,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result {
    let calls = |inline| if inline { Calls::Never } else { Calls::IfLong };
    match (intrinsic, data.arguments(builder.input.pools)) {
        (Intrinsic::Effect(opcode), _) => {
            builder.build(opcode, Type::VOID, &[]);
        }
        (Intrinsic::Prefetch, &[address, ..]) => {
            let address = value::scalar(builder, address)?;
            builder.build(builder.operations.prefetch, Type::VOID, &[address]);
        }
        (Intrinsic::Copy { overlapping, inline }, &[_, _, size, _]) => {
            let calls = calls(inline);
            let (to, from) = (block_place(builder, data, call, 0)?, block_place(builder, data, call, 1)?);
            let size = value::scalar(builder, size)?;
            blocks::copy_memory(builder, to, from, size, calls, overlapping)?;
        }
        (Intrinsic::Fill { inline }, &[_, byte, size, _]) => {
            let calls = calls(inline);
            let (to, byte, size) =
                (block_place(builder, data, call, 0)?, value::scalar(builder, byte)?, value::scalar(builder, size)?);
            blocks::fill_memory(builder, to, byte, size, calls)?;
        }
        (Intrinsic::VariadicStart, &[list]) => interface.start_variadic_list(builder, list)?,
        (Intrinsic::VariadicCopy, &[to, from]) => abi::copy_variadic_list(builder, to, from)?,
        (Intrinsic::StackRestore, &[saved]) => {
            let saved = value::scalar(builder, saved)?;
            builder.set_stack_pointer(saved);
        }
        _ => return builder.input.unsupported_intrinsic(data),
    }
    Ok(())
}

fn is_plain_float(ty: ir::Type) -> bool {
    ty == ir::Type::FLOAT || ty == ir::Type::DOUBLE
}
