//! Finds which allocas may be alive at the same time, so that the others can share their room. LLVM calls this stack
//! colouring.
//!
//! An alloca with a `lifetime.start` is dead until that runs, and again after a `lifetime.end`. To access it then is
//! undefined, so it does not matter where its address has escaped to. It *may be alive* at each place that some path
//! from one of its starts reaches without passing one of its ends. Of two allocas that are alive together, one started
//! while the other was alive. So two *interfere* if a start of one lies where the other may be alive.
//!
//! ```text
//! loop:  start a; end a          a interferes with b, which may still be alive when the loop comes round
//!        start b
//!        br c, loop, done
//! done:  end b; start d; end d   d interferes with neither
//! ```
//!
//! This forward data-flow problem is solved for one alloca at a time, by a walk over just the blocks where it may be
//! alive. An alloca that the analysis leaves out counts as alive throughout the function.

use super::protector::Risk;
use crate::input::Input;
use crate::vocabulary::Intrinsic;
use cranelift_entity::SecondaryMap;
use rulec_ir::{self as ir, Block, CastOperator, Instruction, Kind, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::ops::Range;

/// How many edges and markers the walks may pass for each instruction of the function. Thousands of allocas that are all
/// alive together would take quadratic time. The largest are walked first, so those that are left out matter least.
const WORK_PER_INSTRUCTION: usize = 128;

/// How many casts and steps are looked through to find the alloca of a marker.
const MAX_STEPS: usize = 8;

/// An alloca of a fixed size.
pub(super) struct Slot {
    pub alloca: Instruction,
    pub size: u64,
    pub alignment: u64,
    pub risk: Risk,
}

/// For each slot, by its position: the slots that it interferes with, or `None` if it is alive throughout.
pub(super) type Interference = Vec<Option<Vec<u32>>>;

#[derive(Clone, Copy)]
struct Marker {
    slot: u32,
    is_start: bool,
}

#[derive(Default)]
struct Markers {
    /// In the order of the layout.
    all: Vec<Marker>,
    of_block: SecondaryMap<Block, Range<usize>>,
    /// For each slot, the block of each start and the position after it. Empty if its markers cannot be relied on.
    starts: Vec<SmallVec<[(Block, usize); 1]>>,
}

pub(super) fn find_interference(input: &Input, slots: &[Slot]) -> Interference {
    // A debugger expects each variable of an `optnone` function to keep its value. And `longjmp` comes back to
    // `setjmp` along an edge that the function does not show.
    let may_share = |markers: &Markers| {
        !markers.all.is_empty() && input.module.is_optimisable(input.function) && !input.calls_setjmp()
    };
    match (slots.len() > 1).then(|| find_markers(input, slots)).flatten().filter(may_share) {
        Some(markers) => markers.interference(input.function, slots),
        None => vec![None; slots.len()],
    }
}

/// `None` if some start could be that of any slot.
fn find_markers(input: &Input, slots: &[Slot]) -> Option<Markers> {
    let numbers: FxHashMap<Instruction, u32> = slots.iter().map(|slot| slot.alloca).zip(0..).collect();
    let mut markers = Markers { starts: vec![SmallVec::new(); slots.len()], ..Markers::default() };
    let mut partly_marked = Vec::new();
    for &block in &input.function.layout {
        let first = markers.all.len();
        for data in input.function[block].instructions.iter().map(|&instruction| &input.function[instruction]) {
            let Some(Intrinsic::Lifetime { is_start }) = input.called_intrinsic(data) else { continue };
            // Before LLVM 22, a size comes first.
            let (&pointer, size) = data.arguments(input.pools).split_last()?;
            let (Value::Instruction(object), is_at_start) = marked_object(input, pointer) else { continue };
            let Some(&slot) = numbers.get(&object) else {
                // To ignore an end only makes some slot live longer.
                if is_start && !matches!(input.function[object].kind, Kind::Alloca { .. }) {
                    return None;
                }
                continue;
            };
            let covers = |&size: &Value| input.literal(size).is_some_and(|size| size >= slots[slot as usize].size);
            if !is_at_start || !size.iter().all(covers) {
                partly_marked.push(slot);
            }
            markers.all.push(Marker { slot, is_start });
            markers.starts[slot as usize].extend(is_start.then_some((block, markers.all.len())));
        }
        markers.of_block[block] = first..markers.all.len();
    }
    partly_marked.into_iter().for_each(|slot| markers.starts[slot as usize].clear());
    Some(markers)
}

/// What a pointer is derived from, and whether it is sure to have the same address.
fn marked_object(input: &Input, mut pointer: Value) -> (Value, bool) {
    let mut is_at_start = true;
    for _ in 0..MAX_STEPS {
        let Some(data) = pointer.as_instruction().map(|instruction| &input.function[instruction]) else { break };
        match data.kind {
            Kind::Cast(CastOperator::BitCast | CastOperator::AddrSpaceCast) => {}
            Kind::GetElementPtr { .. } => {
                is_at_start &= data.operands[1..].iter().all(|&index| input.literal(index) == Some(0));
            }
            _ => break,
        }
        pointer = data.operands[0];
    }
    (pointer, is_at_start)
}

impl Markers {
    fn interference(&self, function: &ir::Function, slots: &[Slot]) -> Interference {
        let mut marked: Vec<usize> = (0..slots.len()).filter(|&slot| !self.starts[slot].is_empty()).collect();
        marked.sort_by_key(|&slot| Reverse(slots[slot].size));
        let (mut interference, mut pairs) = (vec![None; slots.len()], Vec::new());
        // The last slot that was found to be alive at the start of each block.
        let mut entered = SecondaryMap::<Block, Option<u32>>::new();
        let (mut pending, mut work) = (Vec::new(), 0);
        for slot in marked {
            if work > WORK_PER_INSTRUCTION * function.instructions.len() {
                break;
            }
            interference[slot] = Some(Vec::new());
            pending.extend_from_slice(&self.starts[slot]);
            let slot = slot as u32;
            while let Some((block, position)) = pending.pop() {
                // The slot's next marker either ends it, or is a start that has a walk of its own.
                let ahead = &self.all[position..self.of_block[block].end];
                let own = ahead.iter().position(|marker| marker.slot == slot);
                let passed = &ahead[..own.unwrap_or(ahead.len())];
                pairs.extend(passed.iter().filter(|marker| marker.is_start).map(|marker| (slot, marker.slot)));
                let successors = if own.is_none() { function.successors(block) } else { &[] };
                for &successor in successors {
                    if entered[successor].replace(slot) != Some(slot) {
                        pending.push((successor, self.of_block[successor].start));
                    }
                }
                work += passed.len() + successors.len();
            }
        }
        for (slot, other) in pairs.into_iter().flat_map(|(first, second)| [(first, second), (second, first)]) {
            if let Some(others) = &mut interference[slot as usize] {
                others.push(other);
            }
        }
        interference
    }
}
