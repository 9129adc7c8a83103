//! What is known about a machine instruction. Instructions compare without it, so it never keeps two from merging.

use crate::debug::Snapshot;
use crate::instruction::Footprint;
use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use rulec_dsl::RuleId;
use rulec_rewrite::{TileId, trace};

/// An entry of the checker's ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry(u32);
entity_impl!(Entry);

/// An index of a function's windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowId(u32);
entity_impl!(WindowId);

#[derive(Clone, Copy, Debug, Default)]
pub struct Note {
    /// The instruction of the IR that it helps to perform. Moves and spills have none.
    pub source: PackedOption<rulec_ir::Instruction>,
    /// Where in the input the value of its tile comes from.
    pub origin: Option<u32>,
    /// `None` before the frame is laid out, and for what is added later: the stage is then that of its neighbours.
    pub stage: Option<Stage>,
    pub footprint: Option<Footprint>,
    /// It is tentative: it stands for the members of a window until it is known whether its registers suit it.
    pub window: PackedOption<WindowId>,
    /// What the checker expects it to do.
    pub entry: PackedOption<Entry>,
    /// Where a debugger finds the variables as it starts.
    pub snapshot: PackedOption<Snapshot>,
}

/// All notes are equal, so that instructions compare by what they do.
impl PartialEq for Note {
    fn eq(&self, _: &Note) -> bool {
        true
    }
}

/// How much of the frame exists when an instruction starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Outside,
    /// So many steps of the prologue are done.
    Prologue(u16),
    Inside,
    /// So many steps of the epilogue are done.
    Epilogue(u16),
}

/// The tile that an instruction comes from, and the position of its graph's record. All causes are equal, so that
/// observing a function cannot change which of its instructions look alike.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cause {
    record: u32,
    tile: PackedOption<TileId>,
}

impl PartialEq for Cause {
    fn eq(&self, _: &Cause) -> bool {
        true
    }
}

impl Cause {
    /// Only a graph that is traced has a record.
    pub fn new(record: Option<u32>, tile: TileId) -> Cause {
        record.map_or_else(Cause::default, |record| Cause { record, tile: tile.into() })
    }

    pub fn get(self) -> Option<(u32, TileId)> {
        self.tile.map(|tile| (self.record, tile))
    }

    /// A window rule is about to join this instruction with another. Says whether it may.
    pub fn join(self, rule: RuleId, other: Cause) -> bool {
        self.get().is_none_or(|(record, tile)| trace::join(record, rule, tile, other.tile.expand()))
    }

    /// The instructions of a window rule, this one among them, are kept apart by what has an origin.
    pub fn separate(self, rule: RuleId, origin: Option<u32>) {
        if let Some((record, _)) = self.get() {
            trace::separate(record, rule, origin);
        }
    }
}
