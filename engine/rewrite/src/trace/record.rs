//! What a trace leaves behind once its graph is gone.

use super::{Application, Attempt};
use crate::{Graph, Node, Selection, TileId};
use egg::Id;
use rulec_dsl::{COST_UNIT, Form, Opcode, RuleId, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

/// The history of one graph.
#[derive(Default)]
pub struct Record {
    /// By id.
    pub classes: Vec<ClassRecord>,
    pub labels: Vec<(Id, Label)>,
    /// In the order that they ended, so an outer one follows those that its result led to.
    pub rewrites: Vec<Rewrite>,
    /// The facts that told something, and the classes that they were about.
    pub facts: Vec<(RuleId, Id)>,
    pub bids: FxHashMap<(Id, Form), Vec<Bid>>,
    /// The tiles that the skeleton needs.
    pub tiles: BTreeMap<TileId, TileRecord>,
    /// The window rule that joined an instruction of a tile with another, and the tile of that one.
    pub joins: BTreeMap<TileId, (RuleId, Option<TileId>)>,
    pub tallies: FxHashMap<RuleId, Tally>,
    /// How often each limit cut a search short.
    pub limits: BTreeMap<Limit, u64>,
    /// How the [questioned](super::Watch::questioned) rules fare on each term that has their root.
    pub attempts: Vec<Attempt>,
    /// The matches that were not used, with the class of each node of the pattern.
    pub refusals: Vec<(RuleId, Vec<Id>, Refusal)>,
    /// The results of instructions that rules see as variables, and why.
    pub hidden: Vec<(Id, &'static str)>,
    pub searches: Vec<ShuffleSearch>,
    /// The window rules whose instructions could not be brought together, each with the origin of what lay between.
    pub separations: Vec<Application>,
    /// For each saturation that found a cheaper term, its classes from the root on, each as some terms that are equal.
    pub saturations: Vec<Vec<Vec<Id>>>,
    /// Its terms were lowered, so they were not IR as it is written.
    pub is_selected: bool,
    pub(crate) matched: FxHashSet<(RuleId, Id)>,
    pub(super) roots: Vec<Id>,
}

/// A shuffle that the search over permutes made, since no rule did so for as little.
pub struct ShuffleSearch {
    /// The ids of the classes that it made.
    pub built: Range<usize>,
    /// The shuffle, with its operands in each order. It has none if it takes lanes from more than two vectors.
    pub shuffles: Vec<Id>,
    /// In sixteenths of an instruction, and the same for the rules that match it.
    pub cost: u32,
    pub by_rules: Option<u32>,
}

/// Why a match was not used. Positions are those of its pattern's nodes.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// This load cannot move across an effect, which has this origin.
    Conflict(usize, Option<u32>),
    /// This load is volatile or atomic.
    NotPlain(usize),
    /// This operation has another user, so the rule would add an instruction.
    Shared(usize),
    /// This operation has another user, so a load would be done twice.
    Needed(usize),
    /// This operation depends on a flag that the rule was [not proved with](rulec_dsl::Rule::is_flagless), and no copy
    /// without it will do.
    Flagged(usize),
    /// What the pattern and the result cost on the target, in sixteenths.
    Costs([u32; 2]),
    /// What a term costs in the usual way, and with this lowering over its operands as they are written.
    Cover([u32; 2]),
    Because(&'static str),
}

pub struct ClassRecord {
    /// The operation and its flags, unless it is a leaf.
    pub operation: Option<(Opcode, u16)>,
    /// An operation with its type and flags, or a constant. `None` for a value from outside the graph.
    pub head: Option<String>,
    pub ty: Type,
    pub operands: Vec<Id>,
    pub alternatives: Vec<Id>,
    pub origin: Option<u32>,
}

/// A value of the input.
#[derive(Clone, Copy)]
pub enum Label {
    /// By its position.
    Argument(u32),
    /// The result of the instruction at this [origin](Graph::set_origin).
    Origin(u32),
}

/// One use of a rule from IR to IR.
pub struct Rewrite {
    pub rule: RuleId,
    pub from: Id,
    pub to: Id,
    /// The ids of the classes that were new in its result.
    pub built: Range<usize>,
    /// The classes that its pattern saw through an alternative, each with that alternative.
    pub through: Vec<(Id, Id)>,
    /// Its result replaced the term, or was an alternative that a winner went through.
    pub taken: bool,
}

/// One way to have a class in a form.
#[derive(Clone)]
pub struct Bid {
    pub rule: RuleId,
    pub price: i32,
    /// The class of each node of the pattern.
    pub classes: Vec<Id>,
    pub through: Vec<(Id, Id)>,
}

impl Bid {
    /// The price in the units of `cost`: the rule's instructions and operands, less the operations that it covers.
    pub fn cost(&self) -> f64 {
        f64::from(self.price) / f64::from(COST_UNIT * crate::compiled::COST_WEIGHT)
    }
}

pub struct TileRecord {
    pub class: Id,
    pub form: Form,
    /// `None` for a value that is in its register already.
    pub bid: Option<Bid>,
    pub operands: Vec<TileId>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The terms that the pattern matched with its guards holding.
    pub matches: u64,
    pub wins: u64,
    /// Spent in its pattern and guards.
    pub time: Duration,
}

/// A bound on work that makes a search give up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Alternatives,
    AlternativeDepth,
    FactDepth,
    MatchAttempts,
    Selection,
    Rewriting,
    Saturation,
}

impl Limit {
    pub fn description(self) -> &'static str {
        match self {
            Limit::Alternatives => "alternatives for one term",
            Limit::AlternativeDepth => "depth of alternatives",
            Limit::FactDepth => "depth of known bits",
            Limit::MatchAttempts => "ways to match one pattern",
            Limit::Selection => "search for one value's lowering",
            Limit::Rewriting => "rewriting of one operation",
            Limit::Saturation => "nodes or steps of one saturation",
        }
    }
}

impl Record {
    /// Every use of a rule that shaped the result.
    pub fn wins(&self) -> impl Iterator<Item = Application> {
        let rewrites = self.rewrites.iter().filter(|rewrite| rewrite.taken).map(|each| (each.rule, each.from));
        let tiles = self.tiles.values().filter_map(|tile| Some((tile.bid.as_ref()?.rule, tile.class)));
        let joins = self.joins.iter().filter_map(|(tile, (rule, _))| Some((*rule, self.tiles.get(tile)?.class)));
        let wins = rewrites.chain(self.facts.iter().copied()).chain(tiles).chain(joins);
        wins.map(|(rule, id)| (rule, self.class(id).origin))
    }

    pub fn class(&self, id: Id) -> &ClassRecord {
        &self.classes[usize::from(id)]
    }

    fn keep_tiles(&mut self, selection: &Selection) {
        let mut pending: Vec<TileId> = self.roots.iter().map(|root| selection.tile(*root)).collect();
        while let Some(id) = pending.pop() {
            let tile = &selection.tiles[id];
            self.tiles.entry(id).or_insert_with(|| {
                let bids = self.bids.get(&(tile.class, tile.form)).into_iter().flatten();
                let bid = bids.filter(|bid| Some(bid.rule) == tile.rule).min_by_key(|bid| bid.price).cloned();
                pending.extend(selection.operands(id));
                TileRecord { class: tile.class, form: tile.form, bid, operands: selection.operands(id).to_vec() }
            });
        }
    }

    fn mark_taken(&mut self, graph: &Graph) {
        let bids = self.tiles.values().flat_map(|tile| &tile.bid);
        let mut used: FxHashSet<(Id, Id)> = bids.flat_map(|bid| bid.through.iter().copied()).collect();
        for rewrite in self.rewrites.iter_mut().rev() {
            rewrite.taken |=
                graph.class(rewrite.from).replacement == rewrite.to || used.contains(&(rewrite.from, rewrite.to));
            used.extend(rewrite.through.iter().filter(|_| rewrite.taken));
        }
    }

    fn tally(&mut self) {
        let mut tallies = std::mem::take(&mut self.tallies);
        self.matched.iter().for_each(|(rule, _)| tallies.entry(*rule).or_default().matches += 1);
        self.wins().for_each(|(rule, _)| tallies.entry(rule).or_default().wins += 1);
        self.tallies = tallies;
    }
}

impl Graph<'_> {
    /// Says that the graph's result is used. Its [firings](crate::Firing) are logged, and if there is a
    /// [recording](super::record), that gets its history. Gives its position there.
    pub fn publish(&self, selection: Option<&Selection>) -> Option<u32> {
        self.log_firings();
        let trace = self.trace.as_ref()?;
        let mut record = trace.record.take();
        record.classes = (0..self.class_count()).map(|index| self.class_record(index.into())).collect();
        if let Some(selection) = selection {
            record.keep_tiles(selection);
        }
        record.is_selected = self.policy.is_none();
        record.mark_taken(self);
        record.tally();
        record.attempts = trace.recording.watch.questioned.iter().flat_map(|rule| self.attempts(*rule)).collect();
        let mut records = trace.recording.records.borrow_mut();
        records.push(record);
        Some(records.len() as u32 - 1)
    }

    fn class_record(&self, id: Id) -> ClassRecord {
        let node = self.node(id);
        let head = if node.is_leaf() { self.value(id).map(|_| self.describe(id, 0)) } else { Some(self.head(node)) };
        let alternatives = self.alternatives(id).iter().map(|alternative| alternative.node).collect();
        ClassRecord {
            operation: (!node.is_leaf()).then_some((node.opcode, node.flags)),
            head,
            ty: node.ty,
            operands: node.operands().to_vec(),
            alternatives,
            origin: self.origin(id),
        }
    }

    /// An operation as a pattern spells it, up to its operands.
    pub fn head(&self, node: &Node) -> String {
        let operation = &self.rules.library.operations[node.opcode];
        let flags = operation.flag_names(node.flags);
        let suffix = if node.ty == Type::VOID { String::new() } else { format!(".{}", node.ty) };
        format!("{}{suffix}[{flags}]", operation.name).trim_end_matches("[]").to_owned()
    }
}
