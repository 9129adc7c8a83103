//! Extraction: covers the graph with tiles, each a lowering rule that gives one class in one form.

mod price;
mod usage;

pub use usage::Usage;

use crate::{Error, Graph};
use cranelift_entity::{PrimaryMap, entity_impl};
use egg::Id;
use price::Pricer;
use rulec_dsl::{Form, Locals, RuleId};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId(u32);
entity_impl!(TileId);

pub struct Tile {
    pub class: Id,
    pub form: Form,
    /// `None` for a leaf that is in its register already.
    pub rule: Option<RuleId>,
    pub locals: Locals,
    /// The tile of each [`Held`](rulec_dsl::Term::Held) term of the rule, in order.
    pub operands: SmallVec<[TileId; 4]>,
    /// An ordered operation inside the pattern.
    folded: Option<Id>,
    price: i32,
    /// See [`Match::doubtful`](crate::matcher::Match::doubtful).
    doubtful: bool,
    /// Where the graph noted its match, if its rule is [watched](crate::RuleSet::watch).
    note: Option<u32>,
}

/// The tiles that a skeleton needs.
pub struct Selection {
    pub tiles: PrimaryMap<TileId, Tile>,
    /// For each class that the skeleton uses, its tile.
    own: Vec<Option<TileId>>,
    /// For each class, the shared tiles that belong where the class is computed.
    placed: Vec<SmallVec<[TileId; 2]>>,
}

impl Selection {
    pub fn new(graph: &mut Graph, usage: &Usage) -> Result<Selection, Error> {
        graph.status()?;
        let mut unfoldable = rustc_hash::FxHashSet::default();
        loop {
            usage.count(graph);
            let mut pricer = Pricer::new(graph, usage, &unfoldable);
            let own = pricer.cover();
            let tiles = pricer.tiles;
            graph.status()?;
            let placed = std::iter::repeat_with(SmallVec::new).take(graph.class_count()).collect();
            let mut selection = Selection { tiles, own, placed };
            // Use counts are estimates, so a load may turn out to be wanted twice. It is then computed by itself.
            let (needed, repeated) = selection.place(graph, usage);
            if repeated.is_empty() {
                let tiles = selection.tiles.values().zip(needed).filter(|(_, is_needed)| *is_needed);
                graph.confirm_firings(tiles.filter_map(|(tile, _)| tile.note));
                graph.note_roots(usage.roots.iter().map(|(id, _)| *id));
                return Ok(selection);
            }
            unfoldable.extend(repeated);
        }
    }

    /// Says for each tile whether the roots need it, and gives the ordered operations that more than one would perform.
    fn place(&mut self, graph: &Graph, usage: &Usage) -> (Vec<bool>, Vec<Id>) {
        let mut needed = vec![false; self.tiles.len()];
        let (mut performed, mut repeated) = (vec![false; graph.class_count()], Vec::new());
        let mut pending: Vec<TileId> = usage.roots.iter().map(|(id, _)| self.tile(*id)).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut needed[id.as_u32() as usize], true) {
                continue;
            }
            let tile = &self.tiles[id];
            pending.extend(&tile.operands);
            let ordered = graph.is_ordered(tile.class);
            let itself = (ordered && self.own[usize::from(tile.class)] == Some(id)).then_some(tile.class);
            for operation in itself.into_iter().chain(tile.folded) {
                if std::mem::replace(&mut performed[usize::from(operation)], true) {
                    repeated.push(operation);
                }
            }
            if graph.rules.library.is_shared(tile.form) && !graph.is_rematerialisable(tile.class) {
                self.placed[usize::from(tile.folded.filter(|_| !ordered).unwrap_or(tile.class))].push(id);
            }
        }
        (needed, repeated)
    }

    /// The tile of a value that was [required](Usage::require).
    pub fn tile(&self, id: Id) -> TileId {
        self.own[usize::from(id)].expect("selection fails unless every required value has a tile")
    }

    /// The tiles to compute where the input computed a class. A folded load's user is computed at the load.
    pub fn placed(&self, id: Id) -> &[TileId] {
        &self.placed[usize::from(id)]
    }
}
