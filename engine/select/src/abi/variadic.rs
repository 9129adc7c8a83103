//! The arguments beyond a function's parameters, and the `va_list` that finds them.

use super::entry::{self, Interface};
use super::reference;
use super::signature::{self, ArgumentPiece, Location};
use crate::builder::{Builder, Extension, FrameObject, MemoryRef, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::{memory, value};
use crate::skeleton::Bound;
use rulec_dsl::Type;
use rulec_ir::{self as ir, IntPredicate};
use rulec_rewrite::Id;
use rulec_target::convention::{Assigner, Demand, Holds, ListField, Overflow};
use smallvec::{SmallVec, smallvec};

/// Where the named arguments end.
pub(crate) struct Unnamed {
    /// For each pool, its first free slot.
    slots: SmallVec<[u32; 4]>,
    stack: u32,
    /// Each pool that has a home or is saved, and the values of its free registers.
    pub registers: Vec<(usize, Vec<Bound>)>,
    save_area: Option<FrameObject>,
}

/// Defines the registers that may hold variadic arguments.
pub(super) fn unnamed_arguments(builder: &mut Builder, assigner: &Assigner) -> Unnamed {
    let pools = &builder.target.convention.pools;
    let slots: SmallVec<_> = (0..pools.len()).map(|pool| assigner.next_slot(pool)).collect();
    let mut registers = Vec::new();
    for (index, (pool, &first)) in pools.iter().zip(&slots).enumerate() {
        if (pool.home || pool.saved) && first < pool.slots() {
            let pieces: SmallVec<[_; 8]> =
                signature::register_pieces(builder.input, index, first..pool.slots(), pool.slot).collect();
            let define = |piece: ArgumentPiece| match piece.location {
                Location::Register(register, _) => Some((builder.graph.opaque(piece.ty), register)),
                _ => None,
            };
            registers.push((index, pieces.into_iter().filter_map(define).collect()));
        }
    }
    Unnamed { slots, stack: assigner.stack, registers, save_area: None }
}

impl Unnamed {
    /// Stores the registers where a `va_list` finds them.
    pub(super) fn store(&mut self, builder: &mut Builder) -> Result {
        let convention = &builder.target.convention;
        let (bytes, alignment) = (convention.save_area_bytes(), builder.target.stack_alignment.into());
        self.save_area = (bytes > 0).then(|| builder.allocate(bytes.into(), alignment)).transpose()?.map(|own| own.0);
        for (index, values) in &self.registers {
            let (pool, first) = (&convention.pools[*index], self.slots[*index]);
            let Some(area) = self.save_area.filter(|_| pool.saved) else {
                entry::store_at_home(builder, pool.home_offset(first), values.iter().map(|&(value, _)| value));
                continue;
            };
            let start = MemoryRef::new(builder.local_address(area), alignment).plus(pool.save_offset);
            for (slot, &(value, _)) in (first..).step_by(pool.slots_per_register as usize).zip(values) {
                builder.store(value, start.plus(slot * pool.slot));
            }
        }
        Ok(())
    }
}

fn list_place(builder: &mut Builder, list: ir::Value) -> Result<MemoryRef> {
    Ok(MemoryRef::new(value::scalar(builder, list)?, builder.address.bytes().into()))
}

/// The offset and type of each field of a `va_list`.
fn list_layout(input: &Input) -> SmallVec<[(u32, Type); 5]> {
    let place = |end: &mut u32, bytes: u32| {
        *end = end.next_multiple_of(bytes) + bytes;
        Some((*end - bytes, Type::int(8 * bytes)))
    };
    let sizes = input.target.convention.list.iter().map(|field| field.bytes.unwrap_or(input.address.bytes()));
    sizes.scan(0, place).collect()
}

impl Interface {
    pub(crate) fn start_variadic_list(&self, builder: &mut Builder, list: ir::Value) -> Result {
        let Some(Unnamed { slots, stack, save_area, .. }) = &self.unnamed else {
            return unsupported("`va_start` in a function that is not variadic");
        };
        let (slots, stack, convention) = (slots.clone(), *stack as i32, &builder.target.convention);
        let list = list_place(builder, list)?;
        for (field, (at, ty)) in convention.list.iter().zip(list_layout(builder.input)) {
            let home = field.pool.map(|index| (&convention.pools[index], slots[index]));
            let (next, end) = home.map_or((0, 0), |(pool, first)| (pool.home_offset(first), pool.home_end));
            let value = match field.holds {
                Holds::Next if home.is_none() => {
                    return unsupported("a variadic function, in a convention whose registers have no home,");
                }
                Holds::Next if next < end => entry::argument_address(builder, next),
                Holds::Next | Holds::Stack => entry::argument_address(builder, stack),
                Holds::HomeEnd => entry::argument_address(builder, end),
                Holds::HomeOffset => builder.graph.number(ty, (next - end).into()),
                Holds::SaveArea if let Some(area) = *save_area => builder.local_address(area),
                Holds::SaveOffset if let Some((pool, first)) = home => {
                    builder.graph.number(ty, (pool.save_offset + first * pool.slot).into())
                }
                Holds::SaveArea | Holds::SaveOffset | Holds::Zero => builder.zero(ty),
            };
            let value = builder.resize(value, ty, Default::default());
            builder.store(value, list.plus(at));
        }
        Ok(())
    }
}

pub(crate) fn copy_variadic_list(builder: &mut Builder, to: ir::Value, from: ir::Value) -> Result {
    let (to, from) = (list_place(builder, to)?, list_place(builder, from)?);
    for (at, ty) in list_layout(builder.input) {
        let field = builder.load(ty, from.plus(at));
        builder.store(field, to.plus(at));
    }
    Ok(())
}

pub(crate) fn next_variadic_argument(builder: &mut Builder, data: &ir::InstructionData) -> Result<Scalars> {
    let (convention, list) = (&builder.target.convention, data.operands[0]);
    let Some(bits) = builder.input.pools.int_width(data.ty).filter(|&bits| convention.is_referenced(bits)) else {
        return take_from_list(builder, list, data.ty);
    };
    let address = take_from_list(builder, list, ir::Type::POINTER)?[0];
    Ok(smallvec![reference::load_referenced(builder, Type::int(bits), address)])
}

/// The address of a field of a `va_list`, and its type.
fn list_field(input: &Input, list: MemoryRef, is_wanted: impl Fn(&ListField) -> bool) -> Option<(MemoryRef, Type)> {
    let mut fields = input.target.convention.list.iter().zip(list_layout(input));
    fields.find(|(field, _)| is_wanted(field)).map(|(_, (at, ty))| (list.plus(at), ty))
}

fn round_up(builder: &mut Builder, value: Id, multiple: u64) -> Id {
    let value = builder.offset(value, multiple.cast_signed() - 1);
    builder.with_number(builder.operations.and, value, -multiple.cast_signed())
}

fn take_from_list(builder: &mut Builder, list: ir::Value, ty: ir::Type) -> Result<Scalars> {
    let input = builder.input;
    let convention = &input.target.convention;
    let slot = u64::from(convention.stack_slot);
    let alignment = input.layout.abi_align(input.pools, ty).bytes().min(convention.maximum_alignment.into());
    let list = list_place(builder, list)?;
    let Some((pointer, _)) = list_field(input, list, |field| matches!(field.holds, Holds::Next | Holds::Stack)) else {
        return unsupported("the instruction `va_arg`, in a convention whose `va_list` does not point to the stack,");
    };
    let current = builder.load(builder.address, pointer);
    let mut address = if alignment > slot { round_up(builder, current, alignment) } else { current };
    let mut next = builder.offset(address, input.layout.size(input.pools, ty).next_multiple_of(slot).cast_signed());
    let mut alignment = alignment.max(slot);
    if convention.list.len() > 1
        && let Some((fits, saved)) = take_from_registers(builder, list, ty)?
    {
        (address, next) = (builder.select(fits, saved, address), builder.select(fits, current, next));
        alignment = slot;
    }
    builder.store(next, pointer);
    memory::load_value(builder, ty, MemoryRef::new(address, alignment))
}

/// Steps the offset that a `va_list` keeps for the pool of a type, if it has one. Gives whether the argument is still
/// among the stored registers, and its address if so.
fn take_from_registers(builder: &mut Builder, list: MemoryRef, ty: ir::Type) -> Result<Option<(Id, Id)>> {
    let input = builder.input;
    let convention = &input.target.convention;
    let Some(item) = signature::unnamed_item(input, ty) else {
        return unsupported("the instruction `va_arg` for this type, in a convention whose `va_list` is a structure,");
    };
    let clauses = convention.variant(None, true).map_or(&[][..], |variant| &variant.arguments);
    let Some(Demand { clause, needed, step }) = Assigner::new(convention, clauses).demands(item).next() else {
        return Ok(None);
    };
    let pool = &convention.pools[clause.pool];
    let own = |holds| list_field(input, list, |field| field.holds == holds && field.pool == Some(clause.pool));
    let (base, offset, end) = if pool.saved {
        let area = list_field(input, list, |field| field.holds == Holds::SaveArea);
        (area, own(Holds::SaveOffset), i64::from(pool.save_offset + pool.slots() * pool.slot))
    } else {
        (own(Holds::HomeEnd), own(Holds::HomeOffset), 0)
    };
    let (Some((base, _)), Some((field, field_type))) = (base, offset) else {
        return unsupported("the instruction `va_arg`, in a convention whose `va_list` does not find its registers,");
    };
    let current = builder.load(field_type, field);
    let start = round_up(builder, current, (step * pool.slot).into());
    let next = builder.offset(start, (needed * pool.slot).into());
    let fits = builder.compare_with_number(IntPredicate::Sle, next, end);
    let otherwise =
        if matches!(clause.overflow, Overflow::Close) { builder.graph.number(field_type, end) } else { current };
    let next = builder.select(fits, next, otherwise);
    builder.store(next, field);
    let (base, start) = (builder.load(builder.address, base), builder.resize(start, builder.address, Extension::Sign));
    Ok(Some((fits, builder.binary(builder.operations.add, base, start))))
}
