//! The bottom of the frame: the area for outgoing arguments, the allocas above it, and those that move the stack.

use super::bits::Extension;
use super::lifetimes::Slot;
use super::memory::Place;
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::Step;
use rulec_ir::{self as ir, Kind};
use rulec_machine::{self as code, Frame};
use rulec_rewrite::Id;
use smallvec::smallvec;
use std::ops::Range;

/// In bytes. It leaves every offset within the frame far from overflowing.
pub(super) const LARGEST_FRAME: u64 = 1 << 30;

/// Memory at a fixed offset from the base of the frame.
#[derive(Clone, Copy)]
pub(super) struct Local {
    offset: u32,
    alignment: u32,
}

#[derive(Default)]
pub(super) struct FrameBuilder {
    /// The size of the outgoing area that the offsets of locals assume.
    reserved: u32,
    /// The most that a call has used of that area.
    pub outgoing: u32,
    /// The end of the highest local, if there is one.
    top: Option<u32>,
    pub home: u32,
    dynamic: bool,
}

impl FrameBuilder {
    /// The size that the outgoing area must have, if locals were put within it.
    pub fn outgrown(&self) -> Option<u32> {
        (self.outgoing > self.reserved && (self.top.is_some() || self.dynamic)).then_some(self.outgoing)
    }

    pub fn finish(&self, alignment: u32) -> Frame {
        let locals = self.top.unwrap_or(self.reserved).max(self.outgoing).next_multiple_of(alignment);
        Frame { locals, home: self.home.next_multiple_of(alignment), spills: 0, dynamic: self.dynamic }
    }
}

impl Translator<'_, '_> {
    /// The size of one element of an alloca, and its alignment.
    fn element_layout(&self, data: &ir::InstructionData) -> Result<(u64, u64)> {
        match data.kind {
            Kind::Alloca { allocated, .. } if self.pools.is_scalable(allocated) => {
                unsupported("an `alloca` of a scalable vector")
            }
            Kind::Alloca { allocated, align, in_alloca: false, swift_error: false } => {
                let align = align.unwrap_or_else(|| self.layout.preferred_align(self.pools, allocated));
                Ok((self.layout.size(self.pools, allocated), align.bytes()))
            }
            _ => unsupported("an `alloca` with `inalloca` or `swifterror`"),
        }
    }

    /// Gives each alloca of a fixed size its offset, above an outgoing area of at least so many bytes.
    pub(super) fn lay_out_frame(&mut self, mut outgoing: u32) -> Result {
        let (function, mut fixed) = (self.function, Vec::new());
        for (block, instruction) in function.placed_instructions() {
            let data = &function[instruction];
            if matches!(data.kind, Kind::Alloca { .. }) && self.uses[instruction] > 0 {
                let (size, alignment) = self.element_layout(data).map_err(|error| error.at(data.span.start))?;
                match data.operands[0].as_constant().and_then(|count| self.pools.as_u64(count)) {
                    Some(count) if block == ir::Block::ENTRY => {
                        fixed.push(Slot { alloca: instruction, size: size.saturating_mul(count), alignment });
                    }
                    _ => self.frame.dynamic = true,
                }
            }
        }
        if self.frame.dynamic || !fixed.is_empty() {
            let calls = function.placed_instructions().filter_map(|(_, placed)| self.stack_bytes(&function[placed]));
            outgoing = calls.fold(outgoing, u32::max);
        }
        self.frame.reserved = outgoing.next_multiple_of(self.target.stack_alignment);
        self.place_slots(&fixed)
    }

    /// Small slots come first, where short offsets reach them. Each takes the lowest gap between the slots that it
    /// interferes with (first fit). One that is alive throughout goes on top, and nothing later goes below it, so among
    /// slots of about one size those are placed first.
    fn place_slots(&mut self, slots: &[Slot]) -> Result {
        let interference = self.interference(slots);
        let mut order: Vec<usize> = (0..slots.len()).collect();
        order.sort_by_key(|&slot| (slots[slot].size.checked_ilog2(), interference[slot].is_some(), slots[slot].size));
        let (mut rooms, mut floor) = (vec![0..0; slots.len()], self.frame.reserved);
        for slot in order {
            let Slot { alloca, size, alignment } = slots[slot];
            let placed = match &interference[slot] {
                Some(others) => {
                    let mut taken: Vec<_> = others.iter().map(|&other| rooms[other as usize].clone()).collect();
                    taken.sort_unstable_by_key(|room: &Range<u32>| room.start);
                    self.allocate_between(floor, &taken, size, alignment)
                }
                None => self.allocate(size, alignment).inspect(|(_, room)| floor = room.end),
            };
            let (local, room) = placed.map_err(|error| error.at(self.function[alloca].span.start))?;
            rooms[slot] = room;
            let rounding = Some(local.alignment).filter(|&alignment| alignment > self.target.stack_alignment);
            self.blocks.note_local(code::Local { alloca, offset: local.offset, rounding });
            self.values.define_local(alloca, local);
        }
        Ok(())
    }

    /// A local above all others, and the room that it takes.
    fn allocate(&mut self, size: u64, alignment: u64) -> Result<(Local, Range<u32>)> {
        self.allocate_between(self.frame.top.unwrap_or(self.frame.reserved), &[], size, alignment)
    }

    /// A local in the first room from `floor` on that is not taken. `taken` is sorted by its starts.
    fn allocate_between(
        &mut self,
        floor: u32,
        taken: &[Range<u32>],
        size: u64,
        alignment: u64,
    ) -> Result<(Local, Range<u32>)> {
        let natural = alignment.min(self.target.stack_alignment.into());
        // An over-aligned local is found by rounding down from its offset, so what lies below that is slack.
        let slack = alignment - natural;
        let length = size.max(1).saturating_add(slack);
        let mut start = u64::from(floor).next_multiple_of(natural);
        for room in taken {
            if start.saturating_add(length) <= room.start.into() {
                break;
            }
            start = start.max(u64::from(room.end).next_multiple_of(natural));
        }
        let end = start.saturating_add(length);
        if end > LARGEST_FRAME {
            return unsupported(format!("a frame of more than {LARGEST_FRAME} bytes"));
        }
        self.frame.top = self.frame.top.max(Some(end as u32));
        Ok((Local { offset: (start + slack) as u32, alignment: alignment as u32 }, start as u32..end as u32))
    }

    /// Memory for a value that the input does not know of.
    pub(super) fn temporary(&mut self, size: u64, alignment: u64) -> Result<Place> {
        let (local, _) = self.allocate(size, alignment)?;
        Ok(Place::new(self.local_address(local), alignment))
    }

    pub(super) fn local_address(&mut self, local: Local) -> Id {
        let base = match self.frame.dynamic {
            true => self.graph.pinned(self.address, self.target.frame_pointer),
            false => self.stack_pointer(),
        };
        let address = self.offset(base, local.offset.into());
        if local.alignment <= self.target.stack_alignment {
            return address;
        }
        self.with_number(self.operations.and, address, -i64::from(local.alignment))
    }

    pub(super) fn stack_pointer(&mut self) -> Id {
        if !self.frame.dynamic && self.target.general_stack_pointer {
            return self.graph.pinned(self.address, self.target.stack_pointer);
        }
        let value = self.graph.opaque(self.address);
        self.step(Step::ReadRegister((value, self.target.stack_pointer)));
        value
    }

    pub(super) fn set_stack_pointer(&mut self, value: Id) {
        if self.frame.dynamic {
            self.step(Step::WriteRegister((value, self.target.stack_pointer)));
        }
    }

    /// The new memory may cover the outgoing area, which moves down with the stack pointer.
    pub(super) fn allocate_dynamically(&mut self, data: &ir::InstructionData) -> Result<Scalars> {
        let (size, alignment) = self.element_layout(data)?;
        let (count, outgoing) = (self.scalar(data.operands[0])?, i64::from(self.frame.reserved));
        let count = self.resize(count, self.address, Extension::Zero);
        let bytes = self.with_number(self.operations.mul, count, size.cast_signed());
        let bottom = self.stack_pointer();
        let end = self.offset(bottom, outgoing);
        let start = self.binary(self.operations.sub, end, bytes);
        let alignment = alignment.max(self.target.stack_alignment.into());
        let start = self.with_number(self.operations.and, start, -alignment.cast_signed());
        let bottom = self.offset(start, -outgoing);
        self.set_stack_pointer(bottom);
        Ok(smallvec![start])
    }
}
