//! Runs of vector accesses, each of which starts where the one before it ends.
//!
//! Some vector accesses take no offset, but can step their pointer past what they touch. `p`, `p + 16` and `p + 32` would
//! each need a sum of their own. Written as `p`, `q = p + 16` and `q + 16`, each sum is the step of the access before
//! it, and a window rule joins the two. Without such a rule there are as many sums as before.
//!
//! Each step is frozen. That costs nothing, and keeps the rules from adding the constants up again.

use super::super::Translator;
use super::super::memory::Place;
use crate::skeleton::Block;
use rulec_dsl::{Type, Value};
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;

/// The last access of a run.
#[derive(Clone, Copy)]
struct Last {
    block: Block,
    address: Id,
    /// From the base of the run.
    offset: i64,
    bytes: i64,
}

/// For each base address, the run that was last seen at constant offsets from it.
#[derive(Default)]
pub(in super::super) struct Runs(FxHashMap<Id, Last>);

impl Translator<'_, '_> {
    /// Whether pieces are better reached by steps than by offsets.
    pub(super) fn takes_steps(&self, piece: Type, place: Place) -> bool {
        let alignment = place.alignment().min(piece.bytes().into()).cast_signed();
        !place.volatile && !self.target.rules.has_offset_load(piece, alignment, piece.bytes().into())
    }

    /// The same place for an access of one piece, but as a step from the access before it if it continues a run.
    pub(super) fn in_run(&mut self, piece: Type, place: Place) -> Place {
        if !self.takes_steps(piece, place) {
            return place;
        }
        let written = self.address_of(place);
        let (base, offset) = self.base_and_offset(written);
        let address = self.offset_by_step(base, offset);
        self.runs.0.insert(base, Last { block: self.blocks.current(), address, offset, bytes: piece.bytes().into() });
        Place::new(address, place.alignment())
    }

    /// `base + offset`, as one more step if a run in this block ends there.
    pub(in super::super) fn offset_by_step(&mut self, base: Id, offset: i64) -> Id {
        let ends_there =
            |last: &Last| last.block == self.blocks.current() && last.offset.wrapping_add(last.bytes) == offset;
        let Some(last) = self.runs.0.get(&base).copied().filter(|last| offset != 0 && ends_there(last)) else {
            return self.offset(base, offset);
        };
        let from = match self.base_and_offset(last.address) {
            (_, 0) => last.address,
            _ => self.build(self.operations.freeze, self.address, &[last.address]),
        };
        let next = self.offset(from, last.bytes);
        self.build(self.operations.freeze, self.address, &[next])
    }

    fn base_and_offset(&self, address: Id) -> (Id, i64) {
        let node = self.graph.node(address);
        if node.opcode == self.operations.add
            && let &[base, offset] = node.operands()
            && let Some(offset) = self.graph.value(offset).and_then(Value::bits).and_then(|bits| bits.to_i64())
        {
            return (base, offset);
        }
        (address, 0)
    }
}
