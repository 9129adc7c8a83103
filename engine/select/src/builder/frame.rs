//! The frame as it grows: the area for outgoing arguments at the bottom, and the objects above it.

use super::Builder;
use super::memory::MemoryRef;
use crate::error::{Result, unsupported};
use crate::skeleton::Step;
use rulec_machine::{Chain, Frame};
use rulec_rewrite::Id;
use std::ops::Range;

/// In bytes. It leaves every offset within the frame far from overflowing.
pub(crate) const LARGEST_FRAME: u64 = 1 << 30;

/// Memory at a fixed offset from the base of the frame.
#[derive(Clone, Copy)]
pub(crate) struct FrameObject {
    pub offset: u32,
    pub alignment: u32,
}

#[derive(Default)]
pub(crate) struct FrameBuilder {
    /// The size of the outgoing area that the offsets of locals assume.
    pub reserved: u32,
    /// The most that a call has used of that area.
    pub outgoing: u32,
    /// The end of the highest local, if there is one.
    top: Option<u32>,
    /// The bytes below the stack arguments where argument registers are stored.
    pub home: u32,
    /// Some alloca moves the stack pointer.
    pub dynamic: bool,
    /// These five are those of the [`Frame`].
    pub is_exposed: bool,
    pub spill_room: Option<(u32, u32)>,
    pub chain: Chain,
    pub record: Option<u32>,
    pub probe: Option<u32>,
    /// Where the stack protector keeps its copy of the guard.
    pub canary: Option<FrameObject>,
    /// A tail call may store over the function's own stack arguments.
    pub are_arguments_overwritten: bool,
}

impl FrameBuilder {
    /// The size that the outgoing area must have, if locals were put within it.
    pub fn outgrown(&self) -> Option<u32> {
        (self.outgoing > self.reserved && (self.top.is_some() || self.dynamic)).then_some(self.outgoing)
    }

    pub fn finish(&self, alignment: u32) -> Frame {
        let locals = self.top().max(self.outgoing).next_multiple_of(alignment);
        let FrameBuilder { dynamic, is_exposed, chain, record, probe, spill_room, .. } = *self;
        Frame {
            locals,
            home: self.home.next_multiple_of(alignment),
            spills: 0,
            spill_room,
            dynamic,
            is_exposed,
            chain,
            record,
            probe,
        }
    }

    /// The end of all that has room so far.
    pub fn top(&self) -> u32 {
        self.top.unwrap_or(self.reserved)
    }
}

impl Builder<'_, '_> {
    /// A local above all others, and the room that it takes.
    pub(crate) fn allocate(&mut self, size: u64, alignment: u64) -> Result<(FrameObject, Range<u32>)> {
        self.allocate_between(self.frame.top(), &[], size, alignment)
    }

    /// A local in the first room from `floor` on that is not taken. `taken` is sorted by its starts.
    pub(crate) fn allocate_between(
        &mut self,
        floor: u32,
        taken: &[Range<u32>],
        size: u64,
        alignment: u64,
    ) -> Result<(FrameObject, Range<u32>)> {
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
        Ok((FrameObject { offset: (start + slack) as u32, alignment: alignment as u32 }, start as u32..end as u32))
    }

    /// Memory for a value that the input does not know of.
    pub(crate) fn temporary(&mut self, size: u64, alignment: u64) -> Result<MemoryRef> {
        let (local, _) = self.allocate(size, alignment)?;
        Ok(MemoryRef::new(self.local_address(local), alignment))
    }

    pub(crate) fn local_address(&mut self, local: FrameObject) -> Id {
        let (base, origin) = match self.frame.dynamic {
            true => (self.frame_pointer(), Frame::origin(self.frame.record, self.target)),
            false => (self.stack_pointer(), 0),
        };
        let address = self.offset(base, i64::from(local.offset) - i64::from(origin));
        if local.alignment <= self.target.stack_alignment {
            return address;
        }
        self.with_number(self.operations.and, address, -i64::from(local.alignment))
    }

    /// Only for a frame that is dynamic or in the chain.
    pub(crate) fn frame_pointer(&mut self) -> Id {
        self.graph.pinned(self.address, self.target.frame_pointer)
    }

    pub(crate) fn stack_pointer(&mut self) -> Id {
        if !self.frame.dynamic {
            return self.graph.pinned(self.address, self.target.stack_pointer);
        }
        let value = self.graph.opaque(self.address);
        self.step(Step::ReadRegister((value, self.target.stack_pointer)));
        value
    }

    pub(crate) fn set_stack_pointer(&mut self, value: Id) {
        if self.frame.dynamic {
            self.step(Step::WriteRegister((value, self.target.stack_pointer)));
        }
    }
}
