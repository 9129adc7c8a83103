//! Extraction: covers the graph with tiles, each a lowering rule that gives one class in one form.

mod choices;
mod folding;
mod gather;
mod price;
mod usage;

pub use usage::Usage;

use crate::compiled::templates;
use crate::{Error, Graph};
use cranelift_entity::{PrimaryMap, entity_impl};
use egg::Id;
use price::Pricer;
use rulec_dsl::{Form, Library, Locals, RuleId};
use rustc_hash::FxHashSet;
use thin_vec::ThinVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId(u32);
entity_impl!(TileId);

pub struct Tile {
    pub class: Id,
    pub form: Form,
    /// That form is computed once and kept.
    pub is_shared: bool,
    /// `None` for a leaf that is in its register already.
    pub rule: Option<RuleId>,
    pub locals: Locals,
    /// Where its [operands](Selection::operands) lie among those of all tiles.
    first_operand: u32,
    operand_count: u16,
    /// The ordered operations inside the pattern, the last first.
    folded: ThinVec<Id>,
    /// The base-2 logarithm of what is known to divide the address of its access, if a window rule may ask.
    pub alignment: u8,
    price: i32,
    /// Where the graph noted its match, if its rule is [watched](crate::RuleSet::watch).
    note: Option<u32>,
}

impl Tile {
    fn leaf(class: Id, form: Form) -> Tile {
        let (rule, locals, first_operand, operand_count, folded, alignment, price, note) = Default::default();
        Tile {
            class,
            form,
            is_shared: true,
            rule,
            locals,
            first_operand,
            operand_count,
            folded,
            alignment,
            price,
            note,
        }
    }
}

/// The tiles that a skeleton needs.
pub struct Selection {
    pub tiles: PrimaryMap<TileId, Tile>,
    operands: Vec<TileId>,
    /// For each class that the skeleton uses, its tile.
    own: Vec<Option<TileId>>,
    /// The shared tiles, by the class where each belongs, and for each class where its tiles start among them.
    placed: Vec<TileId>,
    starts: Vec<u32>,
}

impl Selection {
    /// It fails with an explanation if some value has no tile.
    pub fn new(graph: &mut Graph, usage: &Usage) -> Result<Selection, Error> {
        Selection::cover(graph, usage, |pricer, id| {
            let culprit = pricer.culprit(id);
            pricer.graph.report_unlowered(culprit);
        })
    }

    /// The same for one who only asks whether there is a way, since an explanation takes far longer than a selection.
    pub fn attempt(graph: &mut Graph, usage: &Usage) -> Result<Option<Selection>, Error> {
        match Selection::cover(graph, usage, |pricer, id| pricer.graph.report(id, None, String::new)) {
            Err(error) if error.rule.is_none() => Ok(None),
            selection => selection.map(Some),
        }
    }

    fn cover(graph: &mut Graph, usage: &Usage, report_unlowered: fn(&mut Pricer, Id)) -> Result<Selection, Error> {
        graph.status()?;
        let mut unfoldable = FxHashSet::default();
        loop {
            usage.count(graph);
            let mut pricer = Pricer::new(graph, usage, &unfoldable);
            pricer.selection.own = pricer.cover().map_err(|id| report_unlowered(&mut pricer, id)).unwrap_or_default();
            pricer.graph.status()?;
            // Use counts are estimates, so a load may turn out to be wanted twice. It is then computed by itself.
            let (needed, repeated) = pricer.selection.place(pricer.graph, usage);
            if repeated.is_empty() {
                pricer.show_passed_over();
                let selection = pricer.selection;
                let tiles = selection.tiles.values().zip(needed).filter(|(_, is_needed)| *is_needed);
                graph.confirm_firings(tiles.filter_map(|(tile, _)| tile.note));
                graph.note_roots(usage.roots.iter().map(|(id, _)| *id));
                return Ok(selection);
            }
            unfoldable.extend(repeated);
        }
    }

    /// Says for each tile whether the roots need it, and gives the ordered operations that must not be folded: those that
    /// more than one would perform, or that would be performed too late.
    fn place(&mut self, graph: &Graph, usage: &Usage) -> (Vec<bool>, Vec<Id>) {
        let mut needed = vec![false; self.tiles.len()];
        let has_inline_loads = self.tiles.values().any(|tile| !tile.is_shared && !tile.folded.is_empty());
        let (mut performed, mut repeated) = (vec![false; graph.class_count()], Vec::new());
        let mut pending: Vec<TileId> = usage.roots.iter().map(|(id, _)| self.tile(*id)).collect();
        let mut places = Vec::with_capacity(self.tiles.len());
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut needed[id.as_u32() as usize], true) {
                continue;
            }
            let tile = &self.tiles[id];
            self.operands(id).iter().for_each(|operand| pending.push(*operand));
            let ordered = graph.is_ordered(tile.class);
            let itself = (ordered && self.own[usize::from(tile.class)] == Some(id)).then_some(tile.class);
            for operation in itself.into_iter().chain(tile.folded.iter().copied()) {
                if std::mem::replace(&mut performed[usize::from(operation)], true) {
                    repeated.push(operation);
                }
            }
            if tile.is_shared && !graph.is_rematerialisable(tile.class) {
                let place = tile.folded.first().copied().filter(|_| !ordered).unwrap_or(tile.class);
                places.push((place, id));
                if has_inline_loads {
                    self.find_stale_loads(id, usage.timeline.time(place), graph, usage, &mut repeated);
                }
            }
        }
        self.sort_by_place(graph.class_count(), &places);
        (needed, repeated)
    }

    /// A counting sort, which keeps the order of the tiles at each class.
    fn sort_by_place(&mut self, classes: usize, places: &[(Id, TileId)]) {
        let (mut starts, mut total) = (vec![0; classes + 1], 0);
        places.iter().for_each(|&(place, _)| starts[usize::from(place)] += 1);
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        self.placed = vec![TileId(0); places.len()];
        for &(place, tile) in places.iter().rev() {
            starts[usize::from(place)] -= 1;
            self.placed[starts[usize::from(place)] as usize] = tile;
        }
        self.starts = starts;
    }

    /// An operand that is built for each use loads where its user runs, which is known only now.
    fn find_stale_loads(&self, user: TileId, time: Option<u32>, graph: &Graph, usage: &Usage, stale: &mut Vec<Id>) {
        for &id in self.operands(user) {
            let tile = &self.tiles[id];
            if !tile.is_shared {
                stale.extend(tile.folded.iter().filter(|load| usage.timeline.conflict(graph, **load, time).is_some()));
                self.find_stale_loads(id, time, graph, usage, stale);
            }
        }
    }

    /// What the instructions and operands cost that the roots need, in sixteenths.
    pub fn cost(&self, library: &Library, usage: &Usage) -> u32 {
        let (mut pending, mut paid, mut total) =
            (Vec::from_iter(usage.roots.iter().map(|(id, _)| self.tile(*id))), FxHashSet::default(), 0);
        while let Some(id) = pending.pop() {
            let tile = &self.tiles[id];
            if tile.is_shared && !paid.insert(id) {
                continue;
            }
            pending.extend(self.operands(id));
            if let Some(rule) = tile.rule {
                total += templates(library, &library.rules[rule].terms).map(|template| template.cost).sum::<u32>();
            }
        }
        total
    }

    /// The tile of a value that was [required](Usage::require).
    pub fn tile(&self, id: Id) -> TileId {
        self.own[usize::from(id)].expect("selection fails unless every required value has a tile")
    }

    /// The tile of each [`Held`](rulec_dsl::Term::Held) term of a tile's rule, in order.
    #[inline]
    pub fn operands(&self, tile: TileId) -> &[TileId] {
        let Tile { first_operand, operand_count, .. } = self.tiles[tile];
        &self.operands[first_operand as usize..][..operand_count.into()]
    }

    /// The tiles to compute where the input computed a class. A folded load's user is computed at the load.
    pub fn placed(&self, id: Id) -> &[TileId] {
        &self.placed[self.starts[usize::from(id)] as usize..self.starts[usize::from(id) + 1] as usize]
    }
}
