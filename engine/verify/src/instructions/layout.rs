//! Where each register and each piece of state lies in the record that a probe starts from and leaves behind.

use rulec_codegen::Target;
use rulec_dsl::{ClassId, Register};
use std::ops::Range;

/// The size of the memory that instructions are steered into.
pub const MEMORY_BYTES: usize = 128;

/// A record is a snapshot of the machine followed by the memory.
pub struct Layout {
    /// The scratch register comes first, since reaching the slots further on may overwrite it.
    pub registers: Vec<(Register, Range<usize>)>,
    /// The registers that are parts of those.
    parts: Vec<(Register, Range<usize>)>,
    /// One word for each piece of state that the toolchain can reach.
    pub state: Vec<(ClassId, Range<usize>)>,
    /// The address of the probe to run, which the harness expects to come first.
    pub entry: Range<usize>,
    /// Not zero after a probe has jumped to its landing.
    pub landed: Range<usize>,
    pub memory: Range<usize>,
    /// It moves values between the record and the frame, and holds where a return leads. That is the link register if
    /// there is one.
    pub carrier: Register,
}

impl Layout {
    pub fn new(target: &Target) -> Layout {
        let word = target.machine().address().bytes() as usize;
        let mut end = 0usize;
        let mut take = |bytes: usize| {
            end = end.next_multiple_of(bytes) + bytes;
            end - bytes..end
        };
        let (entry, landed) = (take(word), take(word));
        let classes = target.machine().classes.iter();
        let reachable = classes.filter(|(_, class)| {
            class.bank.is_none() && class.bits as usize <= 8 * word && target.toolchain.state.contains_key(&class.name)
        });
        let state = reachable.map(|(id, _)| (id, take(word))).collect();
        let mut all = target.outermost_registers();
        let carrier = target.link.unwrap_or(target.frame_pointer);
        all.extend([carrier, target.scratch]);
        all.sort_by_key(|register| (register.bank != carrier.bank, *register != target.scratch, *register));
        all.dedup();
        let size = |register: Register| target.registers.ty(register).bytes() as usize;
        let registers: Vec<_> = all.into_iter().map(|register| (register, take(size(register)))).collect();
        let slot_of = |part: Register| {
            let inside = |(whole, slot): &(Register, Range<usize>)| {
                Some(slot.start + target.registers.offset_in(part, *whole)? as usize)
            };
            registers.iter().find_map(inside).map(|start| (part, start..start + size(part)))
        };
        let parts = target.registers.all_allocatable().filter_map(slot_of).collect();
        let start = end.next_multiple_of(64);
        Layout { registers, parts, state, entry, landed, memory: start..start + MEMORY_BYTES, carrier }
    }

    /// The slot of a wider register that has no other part. No value lives in the rest of it while this part is written.
    pub fn sole_whole(&self, target: &Target, part: Register) -> Option<Range<usize>> {
        let file = &target.registers;
        let (whole, slot) = self.registers.iter().find(|(whole, _)| *whole != part && file.overlap(*whole, part))?;
        let mut others = target.machine().registers.iter().flat_map(|(_, members)| members);
        others.all(|other| file.overlap(*other, part) || !file.overlap(*other, *whole)).then(|| slot.clone())
    }

    /// `None` for a reserved register.
    pub fn register(&self, register: Register) -> Option<Range<usize>> {
        self.registers.iter().chain(&self.parts).find(|(known, _)| *known == register).map(|(_, slot)| slot.clone())
    }

    pub fn state(&self, class: ClassId) -> Option<Range<usize>> {
        self.state.iter().find(|(known, _)| *known == class).map(|(_, slot)| slot.clone())
    }

    pub fn bytes(&self) -> usize {
        self.memory.end
    }
}
