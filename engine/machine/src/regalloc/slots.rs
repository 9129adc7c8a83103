//! Gives each bundle of spilled values a slot. Bundles share one if the stretches of code that they span are apart.

use super::coalesce::Bundles;
use super::ranges::Ranges;
use crate::code::{Code, Frame};
use crate::instruction::Virtual;
use cranelift_entity::SecondaryMap;
use rulec_target::RegisterFile;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// The offset in the spill area of each virtual register that stands for a slot.
pub type Slots = SecondaryMap<Virtual, u32>;

pub fn assign(file: &RegisterFile, code: &Code, ranges: &Ranges, bundles: &Bundles, frame: &mut Frame) -> Slots {
    let values = || code.is_slot.iter().filter(|(_, is_slot)| **is_slot).map(|(value, _)| value);
    let span = |leader: Virtual| {
        let (first, last) = (bundles.pieces(leader).first()?, bundles.pieces(leader).last()?);
        Some((ranges.pieces[*first].start, ranges.pieces[*last].end, leader, file.bank(code.banks[leader]?).ty.bytes()))
    };
    let mut spans: Vec<_> = values().filter_map(span).collect();
    spans.sort_unstable();
    // For each size, the slots by the point where they become free.
    let mut taken = BTreeMap::<u32, BinaryHeap<Reverse<(u32, u32)>>>::new();
    let mut slots = Slots::new();
    for (start, end, leader, bytes) in spans {
        let of_size = taken.entry(bytes).or_default();
        let free = of_size.peek().filter(|Reverse((end, _))| *end <= start).map(|Reverse((_, offset))| *offset);
        slots[leader] = free.inspect(|_| _ = of_size.pop()).unwrap_or_else(|| frame.add_slot(bytes));
        of_size.push(Reverse((end, slots[leader])));
    }
    values().for_each(|value| slots[value] = slots[bundles.leader(value)]);
    slots
}
