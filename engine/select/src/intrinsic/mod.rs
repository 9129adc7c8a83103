//! Translates calls of intrinsics.

mod lanes;
mod masked;
#[path = "../vocabulary/intrinsics.rs"]
mod names;
mod routines;

pub(super) use names::Intrinsic;

use super::bits::Extension;
use super::instruction::lane;
use super::memory::Place;
use super::{Result, Scalars, Translator, unsupported};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, ConstantKind, Flags, TypeKind};
use rulec_rewrite::Id;
use smallvec::smallvec;

/// The longest block that `memcpy.inline` and `memset.inline` handle without a call, in bytes.
const FORCED_INLINE_LIMIT: u32 = 1 << 16;

impl<'t> Translator<'_, 't> {
    pub(super) fn called_intrinsic(&self, data: &ir::InstructionData) -> Option<Intrinsic<'t>> {
        match self.pools[data.callee()?.as_constant()?].kind {
            ConstantKind::Global(global) => self.vocabulary.intrinsics[global],
            ConstantKind::Intrinsic(name) => {
                Intrinsic::named(&self.pools[name], &self.target.rules.library, self.operations)
            }
            _ => None,
        }
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic<'t>,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<Scalars> {
        let (pools, ty, arguments) = (self.pools, data.ty, data.arguments(self.pools));
        let arity = |opcode: Opcode| self.target.rules.library.operations[opcode].operands.len();
        let is_integer = |ty| pools.int_width(ty).is_some();
        match (intrinsic, arguments) {
            (Intrinsic::Ignored | Intrinsic::Lifetime { .. }, _) => self.zeros(ty),
            (Intrinsic::Identity | Intrinsic::Expect, &[first, ..]) if self.type_of(first) == ty => self.value(first),
            (Intrinsic::Lanewise(opcode), _) if self.is_lanewise(data) && arguments.len() >= arity(opcode) => {
                self.lanewise(opcode, data.flags, ty, None, arguments)
            }
            (Intrinsic::WithOverflow(value, flag), &[first, _]) => {
                let ty = self.type_of(first);
                let mut scalars = self.lanewise(value, Flags::empty(), ty, None, arguments)?;
                let flags = pools.with_scalar_type(ty, ir::Type::I1);
                scalars.extend(self.lanewise(flag, Flags::empty(), flags, None, arguments)?);
                Ok(scalars)
            }
            (Intrinsic::Reduce(opcode), [_, ..]) if arity(opcode) == 2 => self.reduce(opcode, arguments),
            (Intrinsic::Rearrange(how), _) => self.rearrange(how, data),
            (Intrinsic::LanePositions, []) if is_integer(pools.scalar_type(ty)) => self.lane_positions(ty),
            (Intrinsic::ActiveLanes, &[start, end])
                if pools.scalar_type(ty) == ir::Type::I1
                    && is_integer(self.type_of(start))
                    && self.type_of(start) == self.type_of(end) =>
            {
                self.active_lanes(ty, start, end)
            }
            (Intrinsic::Masked(addressing), _) => self.masked_access(addressing, data, call),
            (Intrinsic::PointerMask, &[first, mask]) if self.is_lanewise(data) && self.type_of(first) == ty => {
                self.mask_pointers(first, mask)
            }
            (Intrinsic::Registers(name), _) => self.register_intrinsic(name, data, call),
            (Intrinsic::SineAndCosine | Intrinsic::TwoResults(_), &[value]) => self.two_results(intrinsic, data, value),
            (Intrinsic::Routine(name), _) => self.other_intrinsic(name, data),
            _ if ty == ir::Type::VOID => self.effect(intrinsic, data, call).map(|()| Scalars::new()),
            _ => Ok(smallvec![self.scalar_intrinsic(intrinsic, data)?]),
        }
    }

    fn scalar_intrinsic(&mut self, intrinsic: Intrinsic<'t>, data: &ir::InstructionData) -> Result<Id> {
        let (operations, ty) = (self.operations, data.ty);
        Ok(match (intrinsic, data.arguments(self.pools)) {
            (Intrinsic::True, _) if ty == ir::Type::I1 => self.graph.number(Type::BOOL, 1),
            (Intrinsic::ObjectSize, &[_, wants_minimum, ..]) => {
                self.graph.number(self.lane_type(ty)?, if self.literal(wants_minimum) == Some(0) { -1 } else { 0 })
            }
            (Intrinsic::FirstLane, &[vector, _]) => self.first_lane(self.lane_type(ty)?, vector)?,
            (Intrinsic::LoadRelative, &[table, offset]) => self.load_relative(table, offset)?,
            (Intrinsic::StackSave, []) => self.stack_pointer(),
            (Intrinsic::ReturnAddress, &[depth]) => {
                let own = self.interface.return_address.filter(|_| self.literal(depth) == Some(0));
                own.unwrap_or(self.zero(self.address))
            }
            (Intrinsic::FrameAddress, &[depth]) if ty == ir::Type::POINTER => match self.literal(depth) {
                Some(0) => self.incoming_address(0),
                _ => self.zero(self.address),
            },
            (Intrinsic::ThreadPointer, []) => self.build(operations.thread_pointer, self.address, &[]),
            (Intrinsic::FromHalf, &[bits]) if is_plain_float(ty) && self.type_of(bits) == ir::Type::I16 => {
                let bits = self.scalar(bits)?;
                let half = self.reinterpret(bits, Type::float(16));
                self.build(operations.fpext, self.lane_type(ty)?, &[half])
            }
            (Intrinsic::ToHalf, &[value]) if ty == ir::Type::I16 && is_plain_float(self.type_of(value)) => {
                let value = self.scalar(value)?;
                let half = self.build(operations.fptrunc, Type::float(16), &[value]);
                self.as_integer(half)
            }
            _ => return self.unsupported_intrinsic(data),
        })
    }

    fn mask_pointers(&mut self, pointers: ir::Value, masks: ir::Value) -> Result<Scalars> {
        let (pointers, masks) = (self.value(pointers)?, self.value(masks)?);
        let apply = |(index, pointer)| {
            let mask = self.resize(lane(&masks, index), self.graph.ty(pointer), Extension::Zero);
            self.binary(self.operations.and, pointer, mask)
        };
        Ok(pointers.into_iter().enumerate().map(apply).collect())
    }

    /// An entry of a table of 32-bit distances from the table's start.
    fn load_relative(&mut self, table: ir::Value, offset: ir::Value) -> Result<Id> {
        let (table, offset) = (self.scalar(table)?, self.scalar(offset)?);
        let offset = self.resize(offset, self.address, Extension::Sign);
        let entry = self.binary(self.operations.add, table, offset);
        let distance = self.load(Type::int(32), Place::new(entry, 4));
        let distance = self.resize(distance, self.address, Extension::Sign);
        Ok(self.binary(self.operations.add, table, distance))
    }

    /// The value of an integer constant, as unsigned.
    pub(super) fn literal(&self, value: ir::Value) -> Option<u64> {
        self.pools.as_u64(value.as_constant()?)
    }

    pub(super) fn unsupported_intrinsic<T>(&self, data: &ir::InstructionData) -> Result<T> {
        let name = String::from_utf8_lossy(self.module.callee_name(data).unwrap_or_default());
        unsupported(format!("the intrinsic `{name}`"))
    }

    /// Whether the result is made of numbers, and each argument is a number or has as many lanes.
    fn is_lanewise(&self, data: &ir::InstructionData) -> bool {
        let pools = self.pools;
        let fits = |ty| {
            matches!(pools[pools.scalar_type(ty)], TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. })
                && pools.member_count(ty).is_none_or(|lanes| Some(lanes) == pools.member_count(data.ty))
        };
        fits(data.ty) && data.arguments(pools).iter().all(|&argument| fits(self.type_of(argument)))
    }

    /// The block that a pointer argument of a memory intrinsic addresses. The last argument says if it is volatile.
    fn block_place(&mut self, data: &ir::InstructionData, call: &ir::CallData, index: usize) -> Result<Place> {
        let arguments = data.arguments(self.pools);
        let alignment = self.passing([call.attributes.parameter(index); 2])?.alignment.unwrap_or(1);
        let mut place = Place::new(self.scalar(arguments[index])?, alignment);
        let volatile = self.scalar(arguments[arguments.len() - 1])?;
        place.volatile = self.known(volatile) != Some(0);
        Ok(place)
    }

    fn effect(&mut self, intrinsic: Intrinsic<'t>, data: &ir::InstructionData, call: &ir::CallData) -> Result {
        let limit = |inline| if inline { FORCED_INLINE_LIMIT } else { self.target.inline_memory_limit };
        match (intrinsic, data.arguments(self.pools)) {
            (Intrinsic::Effect(opcode), _) => {
                self.build(opcode, Type::VOID, &[]);
            }
            (Intrinsic::Prefetch, &[address, ..]) => {
                let address = self.scalar(address)?;
                self.build(self.operations.prefetch, Type::VOID, &[address]);
            }
            (Intrinsic::Copy { overlapping, inline }, &[_, _, size, _]) => {
                let limit = limit(inline);
                let (to, from) = (self.block_place(data, call, 0)?, self.block_place(data, call, 1)?);
                let size = self.scalar(size)?;
                self.copy_memory(to, from, size, limit, overlapping)?;
            }
            (Intrinsic::Fill { inline }, &[_, byte, size, _]) => {
                let limit = limit(inline);
                let (to, byte, size) = (self.block_place(data, call, 0)?, self.scalar(byte)?, self.scalar(size)?);
                self.fill_memory(to, byte, size, limit)?;
            }
            (Intrinsic::VariadicStart, &[list]) => self.start_variadic_list(list)?,
            (Intrinsic::VariadicCopy, &[to, from]) => self.copy_variadic_list(to, from)?,
            (Intrinsic::StackRestore, &[saved]) => {
                let saved = self.scalar(saved)?;
                self.set_stack_pointer(saved);
            }
            _ => return self.unsupported_intrinsic(data),
        }
        Ok(())
    }
}

fn is_plain_float(ty: ir::Type) -> bool {
    ty == ir::Type::FLOAT || ty == ir::Type::DOUBLE
}
