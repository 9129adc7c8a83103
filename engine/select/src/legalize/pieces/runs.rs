//! Runs of vector accesses, each of which starts where the one before it ends.
//!
//! Some vector accesses take no offset, but can step their pointer past what they touch. `p`, `p + 16` and `p + 32`
//! would each need a sum of their own. Written as `p`, `q = p + 16` and `q + 16`, each sum is the step of the access
//! before it, and a window rule joins the two. Without such a rule there are as many sums as before.
//!
//! Each step is frozen. That costs nothing, and keeps the rules from adding the constants up again.

use crate::builder::{Builder, MemoryRef};
use crate::input::Input;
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
pub(crate) struct Runs(FxHashMap<Id, Last>);

/// Whether pieces are better reached by steps than by offsets.
pub(super) fn takes_steps(input: &Input, piece: Type, place: MemoryRef) -> bool {
    let alignment = place.alignment().min(piece.bytes().into()).cast_signed();
    !place.volatile && !input.target.rules.has_offset_load(piece, alignment, piece.bytes().into())
}

impl Runs {
    /// The same place for an access of one piece, but as a step from the access before it if it continues a run.
    pub(super) fn in_run(&mut self, builder: &mut Builder, piece: Type, place: MemoryRef) -> MemoryRef {
        if !takes_steps(builder.input, piece, place) {
            return place;
        }
        let written = builder.address_of(place);
        let (base, offset) = base_and_offset(builder, written);
        let address = self.offset_by_step(builder, base, offset);
        self.0.insert(base, Last { block: builder.blocks.current(), address, offset, bytes: piece.bytes().into() });
        MemoryRef::new(address, place.alignment())
    }

    /// `base + offset`, as one more step if a run in this block ends there.
    pub(crate) fn offset_by_step(&self, builder: &mut Builder, base: Id, offset: i64) -> Id {
        let ends_there =
            |last: &Last| last.block == builder.blocks.current() && last.offset.wrapping_add(last.bytes) == offset;
        let Some(last) = self.0.get(&base).copied().filter(|last| offset != 0 && ends_there(last)) else {
            return builder.offset(base, offset);
        };
        let from = match base_and_offset(builder, last.address) {
            (_, 0) => last.address,
            _ => builder.build(builder.operations.freeze, builder.address, &[last.address]),
        };
        let next = builder.offset(from, last.bytes);
        builder.build(builder.operations.freeze, builder.address, &[next])
    }
}

fn base_and_offset(builder: &Builder, address: Id) -> (Id, i64) {
    let node = builder.graph.node(address);
    if node.opcode == builder.operations.add
        && let &[base, offset] = node.operands()
        && let Some(offset) = builder.graph.value(offset).and_then(Value::bits).and_then(|bits| bits.to_i64())
    {
        return (base, offset);
    }
    (address, 0)
}
