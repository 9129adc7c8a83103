//! Gives each alloca its memory. One of a fixed size in the entry block gets an offset in the frame before translation
//! starts, and shares its room with those that are [never alive with it](lifetimes). Any other moves the stack pointer.
//! The frame may also be linked into the [chain], [probed](probe) and [protected](protector).

mod chain;
mod lifetimes;
mod probe;
mod protector;

pub(crate) use chain::{frame_address, return_address};
pub(crate) use protector::{check_canary, check_canary_before, set_canary};

use crate::abi;
use crate::builder::{Builder, Extension, Scalars, descend_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::value;
use lifetimes::Slot;
use protector::{Protector, Risk};
use rulec_ir::{self as ir, Kind};
use rulec_machine::{self as code, Chain};
use smallvec::smallvec;
use std::ops::Range;

/// An alloca of up to this many bytes is not worth a loop of probes.
const SMALL_SLOT: u64 = 1024;

/// The size of one element of an alloca, and its alignment.
fn element_layout(input: &Input, data: &ir::InstructionData) -> Result<(u64, u64)> {
    match data.kind {
        Kind::Alloca { allocated, .. } if input.pools.is_scalable(allocated) => {
            unsupported("an `alloca` of a scalable vector")
        }
        Kind::Alloca { allocated, align, in_alloca: false, swift_error: false } => {
            let align = align.unwrap_or_else(|| input.layout.preferred_align(input.pools, allocated));
            Ok((input.layout.size(input.pools, allocated), align.bytes()))
        }
        _ => unsupported("an `alloca` with `inalloca` or `swifterror`"),
    }
}

/// Gives each alloca of a fixed size its offset, above an outgoing area of at least so many bytes. A protected frame
/// also gets room for spills below them.
pub(crate) fn lay_out_frame(builder: &mut Builder, mut outgoing: u32, spill_room: u32) -> Result {
    let input = builder.input;
    let (function, mut fixed, mut protector) = (input.function, Vec::new(), None);
    if !input.has_attribute("naked") {
        (builder.frame.chain, builder.frame.probe) = (chain::requested(input)?, probe::requested(input)?);
        protector = Protector::requested(input)?;
    }
    let mut room = builder.frame.probe.map_or(u64::MAX, |page| u64::from(page) * probe::STRAIGHT_PAGES);
    for (block, instruction) in function.placed_instructions() {
        let data = &function[instruction];
        match data.kind {
            Kind::Alloca { allocated, .. } if input.uses[instruction] > 0 => {
                let (size, alignment) = element_layout(input, data).map_err(|error| error.at(data.span.start))?;
                let count = input.literal(data.operands[0]);
                let risk = protector.as_mut().map_or(Risk::None, |own| own.assess(instruction, allocated, count));
                match count.map(|count| size.saturating_mul(count)) {
                    Some(size) if block == ir::Block::ENTRY && (size <= room || size <= SMALL_SLOT) => {
                        room -= if builder.frame.probe.is_some() { size.min(room) } else { 0 };
                        fixed.push(Slot { alloca: instruction, size, alignment, risk });
                    }
                    _ => builder.frame.dynamic = true,
                }
            }
            Kind::Call(_) if chain::is_walked_by(input, data) => builder.frame.chain = Chain::All,
            _ => {}
        }
        builder.frame.dynamic |= abi::realigns_stack(input, data);
    }
    let is_protected = protector.is_some_and(|protector| protector.is_needed);
    if builder.frame.dynamic || is_protected || !fixed.is_empty() {
        let calls = function.placed_instructions().filter_map(|(_, placed)| abi::stack_bytes(input, &function[placed]));
        outgoing = calls.fold(outgoing, u32::max);
    }
    builder.frame.reserved = outgoing.next_multiple_of(builder.target.stack_alignment);
    let word = u64::from(builder.address.bytes());
    if builder.frame.dynamic && builder.frame.chain >= Chain::NonLeaf {
        builder.frame.record = Some(builder.allocate(2 * word, word)?.0.offset);
    }
    if is_protected {
        let room = if spill_room == 0 {
            0..0
        } else {
            builder.allocate(spill_room.into(), builder.target.stack_alignment.into())?.1
        };
        builder.frame.spill_room = Some((room.start, room.end));
    }
    fixed.sort_by_key(|slot| slot.risk);
    fixed.chunk_by(|first, second| first.risk == second.risk).try_for_each(|slots| place_slots(builder, slots))?;
    if is_protected {
        builder.frame.canary = Some(builder.allocate(word, word)?.0);
    }
    Ok(())
}

/// Small slots come first, where short offsets reach them. Each takes the lowest gap between the slots that it
/// interferes with (first fit). One that is alive throughout goes on top, and nothing later goes below it, so among
/// slots of about one size those are placed first.
fn place_slots(builder: &mut Builder, slots: &[Slot]) -> Result {
    let interference = lifetimes::find_interference(builder.input, slots);
    let mut order: Vec<usize> = (0..slots.len()).collect();
    order.sort_by_key(|&slot| (slots[slot].size.checked_ilog2(), interference[slot].is_some(), slots[slot].size));
    let (mut rooms, mut floor) = (vec![0..0; slots.len()], builder.frame.top());
    for slot in order {
        let Slot { alloca, size, alignment, .. } = slots[slot];
        let placed = match &interference[slot] {
            Some(others) => {
                let mut taken: Vec<_> = others.iter().map(|&other| rooms[other as usize].clone()).collect();
                taken.sort_unstable_by_key(|room: &Range<u32>| room.start);
                builder.allocate_between(floor, &taken, size, alignment)
            }
            None => builder.allocate(size, alignment).inspect(|(_, room)| floor = room.end),
        };
        let (local, room) = placed.map_err(|error| error.at(builder.input.function[alloca].span.start))?;
        rooms[slot] = room;
        let rounding = Some(local.alignment).filter(|&alignment| alignment > builder.target.stack_alignment);
        builder.blocks.note_local(code::Local { alloca, offset: local.offset, rounding });
        builder.values.define_local(alloca, local);
    }
    Ok(())
}

/// The new memory may cover the outgoing area, which moves down with the stack pointer.
pub(crate) fn allocate_dynamically(builder: &mut Builder, data: &ir::InstructionData) -> Result<Scalars> {
    let (size, alignment) = element_layout(builder.input, data)?;
    let (count, outgoing) = (value::scalar(builder, data.operands[0])?, i64::from(builder.frame.reserved));
    let count = builder.resize(count, builder.address, Extension::Zero);
    let bytes = builder.with_number(builder.operations.mul, count, size.cast_signed());
    let bottom = builder.stack_pointer();
    let end = builder.offset(bottom, outgoing);
    let start = builder.binary(builder.operations.sub, end, bytes);
    let alignment = alignment.max(builder.target.stack_alignment.into());
    let start = builder.with_number(builder.operations.and, start, -alignment.cast_signed());
    let bottom = builder.offset(start, -outgoing);
    descend_to(builder, bottom);
    Ok(smallvec![start])
}
