//! Chooses the cheapest tile for a class in a form.
//!
//! Prices are marginal. Every value that the function uses is taken to be computed anyway, in its own form. A tile
//! pays for its instructions and for what it needs beyond that, and is credited with the operations that it covers.
//! A covered operation with several users is still computed for the others, so each of them gets only a share.
//!
//! [Roundabout](Lowering::is_roundabout) rules are for what no simple one can do, such as adding a long constant. They are
//! matched only if no other rule has bid less than the cheapest of them costs.

use super::choices::{Choice, Choices, Quote};
use super::{Selection, Tile, TileId, Usage};
use crate::build::{Detached, Effort, instantiate};
use crate::compiled::{Compiled, Lowering, Need};
use crate::graph::Graph;
use crate::matcher::Match;
use crate::node::Leaf;
use crate::trace::Limit;
use cranelift_entity::PrimaryMap;
use egg::Id;
use rulec_dsl::{Form, MAX_PATTERN, RuleId};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use thin_vec::ThinVec;

/// How deep the search for one tile may go. Rules whose results keep building new terms reach it.
const MAX_DEPTH: u32 = 64;
/// From this depth on, a value that the function uses gets a search of its own, so that a chain may have any length.
const POSTPONING_DEPTH: u32 = MAX_DEPTH / 2;
/// The most tiles that the search for one class's tile may try.
const MAX_TRIALS: u32 = 100_000;

/// What a match would cost as a tile.
struct Bid {
    price: i32,
    operands: SmallVec<[TileId; 4]>,
    folded: ThinVec<Id>,
}

/// Where a match starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Node,
    Alternative(u8),
    /// Its pattern is a variable.
    Conversion,
}

/// The match that leads so far.
struct Best {
    /// Less is better: a withheld rule is the last choice, and a doubtful match the one before. The rest breaks ties.
    rank: ((bool, bool, i32), Source, RuleId),
    /// Its position among those that wait.
    position: usize,
    bid: Bid,
}

pub(super) struct Pricer<'a, 'r> {
    pub graph: &'a mut Graph<'r>,
    usage: &'a Usage,
    unfoldable: &'a FxHashSet<Id>,
    /// It holds the tiles of all choices so far, needed or not.
    pub selection: Selection,
    choices: Choices,
    /// The matches of the open choices.
    pub pending: Vec<(Match, Source)>,
    /// Kept only for a trace.
    pub passed_over: Vec<(Id, Form)>,
    depth: u32,
    /// The least depth of an open choice that the current one ran into.
    blocked_at: u32,
    trials: u32,
    /// The choice for which the current search is being given up, and all those for which one ever was.
    interruption: Option<(Id, Form)>,
    postponed: FxHashSet<(Id, Form)>,
}

impl<'a, 'r> Pricer<'a, 'r> {
    pub fn new(graph: &'a mut Graph<'r>, usage: &'a Usage, unfoldable: &'a FxHashSet<Id>) -> Self {
        let classes = graph.class_count();
        let (tiles, operands) = (PrimaryMap::with_capacity(3 * classes / 2), Vec::with_capacity(2 * classes));
        let (depth, trials, interruption, postponed) = Default::default();
        Pricer {
            graph,
            usage,
            unfoldable,
            selection: Selection { tiles, operands, own: Vec::new(), placed: Vec::new(), starts: Vec::new() },
            choices: Choices::new(classes),
            pending: Vec::with_capacity(32),
            passed_over: Vec::new(),
            depth,
            blocked_at: u32::MAX,
            trials,
            interruption,
            postponed,
        }
    }

    /// Gives the tile of every used class in its own form, or else the first root that has none. Operands come first,
    /// which keeps the recursion shallow.
    pub fn cover(&mut self) -> Result<Vec<Option<TileId>>, Id> {
        let mut own = vec![None; self.graph.class_count()];
        for id in (0..own.len()).map(Id::from) {
            if self.graph.class(id).uses > 0 && !self.graph.node(id).is(Leaf::Constant) {
                self.trials = 0;
                own[usize::from(id)] = self.own_tile(id);
            }
        }
        for &(id, _) in &self.usage.roots {
            self.trials = 0;
            own[usize::from(id)] = Some(own[usize::from(id)].or_else(|| self.own_tile(id)).ok_or(id)?);
        }
        own.resize(self.graph.class_count(), None);
        Ok(own)
    }

    /// Lets a trace show the bids that were never asked for. Pricing may add terms and settle tiles, so this waits until
    /// nothing is left to choose.
    pub fn show_passed_over(&mut self) {
        for (id, form) in std::mem::take(&mut self.passed_over) {
            (self.trials, self.interruption) = (0, None);
            self.gather_passed_over(id, form);
            self.take_bids(id, form, 0, &mut None);
            self.pending.clear();
        }
    }

    /// The innermost value to blame for one that has no tile.
    pub fn culprit(&mut self, mut id: Id) -> Id {
        let mut pending = self.graph.node(id).operands().to_vec();
        let mut seen = FxHashSet::default();
        while let Some(operand) = pending.pop() {
            let (node, rules) = (*self.graph.node(operand), self.graph.rules);
            let legal = rules.home(node.ty).is_some();
            if !seen.insert(operand)
                || node.is_leaf() && !legal
                || rules.own_forms(node.ty).any(|form| self.settle(operand, form).is_some())
            {
                continue;
            }
            if legal || rules.library.operations[node.opcode].cost > 0 {
                id = operand;
                pending.clear();
            }
            pending.extend(node.operands());
        }
        id
    }

    /// The tile of a class in the first shared form that it can be kept in.
    fn own_tile(&mut self, id: Id) -> Option<TileId> {
        let form = self.own_form(id)?;
        self.settle(id, form)
    }

    /// Makes a choice that no other is waiting for. If it leads too deep, the deep one is made first.
    fn settle(&mut self, id: Id, form: Form) -> Option<TileId> {
        let (mut wanted, mut waiting) = ((id, form), Vec::new());
        loop {
            let quote = self.choose(wanted.0, wanted.1);
            wanted = match self.interruption.take() {
                Some(deep) => {
                    waiting.push(wanted);
                    deep
                }
                None if let Some(outer) = waiting.pop() => outer,
                None => return quote.map(|quote| quote.tile),
            };
            self.trials = 0;
        }
    }

    pub fn own_form(&self, id: Id) -> Option<Form> {
        self.graph.class(id).form
    }

    #[inline]
    fn choose(&mut self, id: Id, form: Form) -> Option<Quote> {
        match self.choices.get(id, form) {
            Choice::Made(quote) => quote,
            Choice::Open(depth) => {
                self.blocked_at = self.blocked_at.min(depth);
                None
            }
            Choice::Unasked => self.choose_anew(id, form),
        }
    }

    #[inline(never)]
    fn choose_anew(&mut self, id: Id, form: Form) -> Option<Quote> {
        if self.depth >= POSTPONING_DEPTH && self.interruption.is_none() && self.graph.class(id).uses > 0 {
            self.interruption = self.postponed.insert((id, form)).then_some((id, form));
        }
        if self.interruption.is_some() {
            self.blocked_at = 0;
            return None;
        }
        if self.depth == MAX_DEPTH || self.trials > MAX_TRIALS {
            self.graph.note_limit(Limit::Selection);
            self.blocked_at = 1;
            return None;
        }
        self.depth += 1;
        let choice = self.choices.open(id, form, self.depth);
        let outer = std::mem::replace(&mut self.blocked_at, u32::MAX);
        let quote = self.cheapest(id, form).map(|tile| Quote { tile, extra: self.extra(tile, false) });
        // A choice that was narrowed by a cycle through an outer one is right only inside that one.
        let provisional = self.blocked_at < self.depth;
        self.choices.close(choice, if provisional { Choice::Unasked } else { Choice::Made(quote) });
        self.blocked_at = if provisional { outer.min(self.blocked_at) } else { outer };
        self.depth -= 1;
        quote
    }

    fn cheapest(&mut self, id: Id, form: Form) -> Option<TileId> {
        let (node, rules) = (self.graph.node(id), self.graph.rules);
        if node.is_leaf() && !node.is(Leaf::Constant) && self.own_form(id) == Some(form) {
            return Some(self.selection.tiles.push(Tile::leaf(id, form)));
        }
        let first = self.pending.len();
        if node.is(Leaf::Constant) {
            self.gather_for_constant(id, form)
        } else {
            self.gather(id, form)
        }
        let mut best = None;
        self.take_bids(id, form, first, &mut best);
        let (node, usual) = (self.graph.node(id), self.pending.len());
        if !node.is_leaf()
            && let lowerings = &rules.operations[node.opcode].lowerings[rules.form_index(form)]
            && let Some(floors) = lowerings.floors
            && self.graph.is_computed_in(id, form)
        {
            if self.is_outbid(id, form, floors[usize::from(self.graph.prefers_size)], best.as_ref()) {
                self.note_passed_over(id, form);
            } else {
                self.gather_from(&lowerings.roundabout, id, Source::Node);
                self.take_bids(id, form, usual, &mut best);
            }
        }
        let tile = best.map(|best| self.award(id, form, best));
        self.pending.truncate(first);
        tile
    }

    /// Makes the tile of the match that has won.
    fn award(&mut self, id: Id, form: Form, Best { position, bid, .. }: Best) -> TileId {
        let (rules, (found, _)) = (self.graph.rules, &mut self.pending[position]);
        let asks_alignment = rules.asks_alignment && rules.lowering(found.rule).uses_memory;
        let first_operand = self.selection.operands.len() as u32;
        bid.operands.iter().for_each(|&operand| self.selection.operands.push(operand));
        self.selection.tiles.push(Tile {
            class: id,
            form,
            is_shared: rules.library.is_shared(form),
            rule: Some(found.rule),
            first_operand,
            operand_count: bid.operands.len() as u16,
            folded: bid.folded,
            alignment: if asks_alignment { self.graph.alignment(found).unwrap_or(0) } else { 0 },
            price: bid.price,
            note: self.graph.note_candidate(found),
            locals: std::mem::take(&mut found.locals),
        })
    }

    /// Whether a rule that covers no more than a class's own operation must lose, if its instructions have some price.
    fn is_outbid(&self, id: Id, form: Form, price: i32, best: Option<&Best>) -> bool {
        let credit =
            || if self.own_form(id) == Some(form) { 0 } else { self.share(id, self.graph.class(id).uses).max(0) };
        best.is_some_and(|best| best.rank.0 < (false, false, price.saturating_sub(credit())))
    }

    /// Prices the matches from a position on.
    fn take_bids(&mut self, id: Id, form: Form, first: usize, best: &mut Option<Best>) {
        for position in (first..self.pending.len()).rev() {
            let Some(bid) = self.price(id, form, position) else { continue };
            let (found, source) = &self.pending[position];
            let rank = ((self.graph.withholds(found.rule, id), found.doubtful, bid.price), *source, found.rule);
            // They are taken from the end, so of two matches of one rule the first wins.
            if best.as_ref().is_none_or(|best| rank <= best.rank) {
                *best = Some(Best { rank, position, bid });
            }
        }
    }

    /// The match stays at its position, since the choices of its operands add theirs after it.
    fn price(&mut self, id: Id, form: Form, position: usize) -> Option<Bid> {
        self.trials += 1;
        let (rules, (found, source)) = (self.graph.rules, &self.pending[position]);
        let alternative = if let Source::Alternative(position) = *source { Some(position) } else { None };
        let compiled @ Compiled { lowering, needs, .. } = &rules.compiled[found.rule];
        let Lowering { price, size_price, inner_ordered, builds, .. } = *lowering;
        let mut folded = ThinVec::new();
        if !inner_ordered.is_empty() {
            let folding = self.graph.folding((id, form), found, self.usage, self.unfoldable);
            folded = folding.map_err(|refusal| self.graph.note_refusal(found, refusal)).ok()?;
        }
        let runs_at = folded.first().copied().filter(|_| !self.graph.is_ordered(id) && rules.library.is_shared(form));
        let mut built = SmallVec::new();
        if builds || found.stale != 0 {
            let effort = Effort::new(self.graph);
            self.graph.continue_from(id);
            built = instantiate(&mut Detached::new(self.graph), found, effort);
        }
        let mut price = if self.graph.prefers_size { size_price } else { price };
        let mut operands = SmallVec::<[TileId; 4]>::new();
        for &Need { term, node, form, is_shared } in needs {
            let matched = || self.pending[position].0.classes[usize::from(node)];
            let class = if built.is_empty() { matched() } else { built[term as usize] };
            let Quote { tile: operand, extra } = self.choose(class, form)?;
            // The tile runs where the load is, so all that it needs must be there already.
            let scope = |id| self.graph.class(id).scope;
            if runs_at.is_some_and(|load| scope(class) >= scope(load)) {
                return None;
            }
            if !(is_shared && operands.contains(&operand)) {
                price = price.saturating_add(if class == id { self.extra(operand, true) } else { extra });
            }
            operands.push(operand);
        }
        let (found, _) = &self.pending[position];
        let is_covered = || !compiled.operations.is_empty() && self.own_form(id) != Some(form);
        let covers_more = compiled.has_inner() || alternative.is_some() || is_covered();
        if covers_more {
            price = price.saturating_sub(self.credit(id, form, found, alternative, &operands));
        }
        self.graph.note_bid(id, form, found, price);
        Some(Bid { price, operands, folded })
    }

    /// See [`Quote::extra`]. A class that is converted `by_itself` shares the tile with no other user.
    fn extra(&self, tile: TileId, by_itself: bool) -> i32 {
        let Tile { class, form, is_shared, price, .. } = self.selection.tiles[tile];
        let uses = self.graph.class(class).uses;
        match is_shared {
            true if uses == 0 || self.graph.node(class).is(Leaf::Constant) => price,
            true if self.own_form(class) == Some(form) => 0,
            true if !by_itself => price / uses.min(1 << 16) as i32,
            _ => price,
        }
    }

    /// What a tile saves by covering operations that would otherwise be computed in their own form.
    fn credit(&self, id: Id, form: Form, found: &Match, alternative: Option<u8>, operands: &[TileId]) -> i32 {
        let saving = |class: Id, sharers: u32| {
            let still_needed = operands.iter().any(|operand| self.selection.tiles[*operand].class == class);
            if still_needed { 0 } else { self.share(class, sharers) }
        };
        let (own, Compiled { steps, operations, .. }) =
            (self.own_form(id) == Some(form), &self.graph.rules.compiled[found.rule]);
        let (mut sharers, mut credit) = ([1u32; MAX_PATTERN], 0i32);
        for index in operations.iter() {
            let class = if index == 0 { id } else { found.classes[index] };
            let uses = if index == 0 && own { 1 } else { self.graph.class(class).uses.max(1) };
            sharers[index] = sharers[usize::from(steps[index].parent)].saturating_mul(uses);
            if index > 0 || !own {
                credit = credit.saturating_add(saving(class, sharers[index]));
            }
        }
        for &freed in alternative.iter().flat_map(|position| &self.graph.alternatives(id)[usize::from(*position)].frees)
        {
            credit =
                credit.saturating_add(saving(freed, sharers[0].saturating_mul(self.graph.class(freed).uses.max(1))));
        }
        credit
    }

    /// What each of so many users saves of a class's own tile by covering it. That is nothing until the tile is settled.
    fn share(&self, id: Id, sharers: u32) -> i32 {
        let form = self.own_form(id).filter(|_| self.graph.class(id).uses > 0);
        match form.map(|form| self.choices.get(id, form)) {
            Some(Choice::Made(Some(Quote { tile, .. }))) => {
                self.selection.tiles[tile].price / sharers.min(1 << 16) as i32
            }
            _ => 0,
        }
    }
}
