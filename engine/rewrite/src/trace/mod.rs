//! Provenance: which rules matched, what they built, and what selection made of their offers.
//!
//! Graphs keep a trace only inside [`record`]. Elsewhere each hook is one test of a null pointer.

mod mismatch;
mod nearest;
mod record;

pub use mismatch::{Attempt, Mismatch};
pub use nearest::Unlowered;
pub use record::{Bid, ClassRecord, Label, Limit, Record, Refusal, Rewrite, ShuffleSearch, Tally, TileRecord};

use crate::matcher::Match;
use crate::{Graph, TileId};
use egg::Id;
use rulec_dsl::{Form, RuleId, Test};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

/// A rule, and the [origin](Graph::set_origin) of the term that it is used on.
pub type Application = (RuleId, Option<u32>);

/// What a recording looks into, and what it prevents.
#[derive(Clone, Default)]
pub struct Watch {
    /// Rules to try on every term once more, to find out where they stop matching.
    pub questioned: Vec<RuleId>,
    /// These do not happen, except for a lowering that has no rival.
    pub withheld: FxHashSet<Application>,
}

struct Recording {
    watch: Watch,
    records: RefCell<Vec<Record>>,
}

thread_local! {
    static RECORDING: RefCell<Option<Rc<Recording>>> = const { RefCell::new(None) };
}

/// Traces the graphs that `work` makes on this thread, and gives the records of those that it [publishes](Graph::publish).
pub fn record<T>(watch: Watch, work: impl FnOnce() -> T) -> (T, Vec<Record>) {
    let recording = Rc::new(Recording { watch, records: RefCell::default() });
    let outer = RECORDING.replace(Some(recording.clone()));
    let result = work();
    RECORDING.set(outer);
    (result, recording.records.take())
}

/// Adds to a published record that a window rule joins instructions of two tiles, unless that is withheld.
pub fn join(record: u32, rule: RuleId, first: TileId, second: Option<TileId>) -> bool {
    let Some(recording) = RECORDING.with_borrow(Option::clone) else { return true };
    let record = &mut recording.records.borrow_mut()[record as usize];
    let origin = record.tiles.get(&first).and_then(|tile| record.class(tile.class).origin);
    if recording.watch.withheld.contains(&(rule, origin)) {
        return false;
    }
    let tally = record.tallies.entry(rule).or_default();
    (tally.matches, tally.wins) = (tally.matches + 1, tally.wins + 1);
    record.joins.insert(first, (rule, second));
    true
}

/// Adds to a published record that the instructions of a window rule were found, but that something with an origin lies
/// between them.
pub fn separate(record: u32, rule: RuleId, origin: Option<u32>) {
    if let Some(recording) = RECORDING.with_borrow(Option::clone) {
        recording.records.borrow_mut()[record as usize].separations.push((rule, origin));
    }
}

/// Whether this thread is recording why some rules do not fire.
pub fn has_questions() -> bool {
    RECORDING.with_borrow(|recording| recording.as_ref().is_some_and(|own| !own.watch.questioned.is_empty()))
}

/// The record of one graph, while it grows.
pub(crate) struct Trace {
    recording: Rc<Recording>,
    record: RefCell<Record>,
}

impl Trace {
    pub fn start() -> Option<Box<Trace>> {
        let recording = RECORDING.with_borrow(Option::clone)?;
        Some(Box::new(Trace { recording, record: RefCell::default() }))
    }
}

impl Graph<'_> {
    #[inline]
    pub(crate) fn note(&self, change: impl FnOnce(&mut Record)) {
        if let Some(trace) = &self.trace {
            std::hint::cold_path();
            change(&mut trace.record.borrow_mut());
        }
    }

    #[inline]
    pub(crate) fn withholds(&self, rule: RuleId, id: Id) -> bool {
        let is_withheld = |trace: &Trace| trace.recording.watch.withheld.contains(&(rule, self.origin(id)));
        self.trace.as_deref().is_some_and(is_withheld)
    }

    /// Runs the matcher for a rule.
    #[inline]
    pub(crate) fn timed<T>(&self, rule: RuleId, work: impl FnOnce() -> T) -> T {
        let start = self.trace.as_ref().map(|_| Instant::now());
        let result = work();
        if let Some(start) = start {
            self.note(|record| record.tallies.entry(rule).or_default().time += start.elapsed());
        }
        result
    }

    /// A pattern matched and its guards hold. Says whether the match may be used.
    #[inline]
    pub(crate) fn note_match(&self, rule: RuleId, id: Id) -> bool {
        self.note(move |record| _ = record.matched.insert((rule, id)));
        !self.withholds(rule, id) || matches!(self.rules.library.rules[rule].role, rulec_dsl::Role::Lowering(_))
    }

    #[inline]
    pub(crate) fn note_limit(&self, limit: Limit) {
        self.note(|record| *record.limits.entry(limit).or_default() += 1);
    }

    /// A fact told something about a class.
    #[inline]
    pub(crate) fn note_fact(&self, rule: RuleId, id: Id) {
        self.note(|record| record.facts.push((rule, id)));
    }

    /// A rule's result was built, and with it the classes from `first` on.
    #[inline]
    pub(crate) fn note_rewrite(&self, found: &Match, to: Id, first: usize, is_local: bool) {
        self.note(|record| {
            let (rule, from, through) = (found.rule, found.classes[0], self.alternatives_in(found));
            record.rewrites.push(Rewrite {
                rule,
                from,
                to,
                built: first..self.class_count(),
                through,
                taken: is_local,
            });
        });
    }

    /// A match is not used.
    #[inline]
    pub(crate) fn note_refusal(&self, found: &Match, refusal: Refusal) {
        self.note(|record| record.refusals.push((found.rule, found.classes.to_vec(), refusal)));
    }

    /// Says why a class is a variable, although an instruction computes it.
    #[inline]
    pub fn note_hidden(&self, id: Id, reason: impl FnOnce() -> Option<&'static str>) {
        self.note(|record| record.hidden.extend(reason().map(|reason| (id, reason))));
    }

    /// The classes from `first` on were made by the search for shuffles. `shuffles` adds the terms that rules could
    /// have taken instead, and `costs` are as in [`ShuffleSearch`].
    #[inline]
    pub fn note_search(
        &mut self,
        first: usize,
        costs: (u32, Option<u32>),
        shuffles: impl FnOnce(&mut Self) -> Vec<Id>,
    ) {
        if self.trace.is_some() {
            let (built, shuffles) = (first..self.class_count(), shuffles(self));
            self.note(|record| {
                record.searches.push(ShuffleSearch { built, shuffles, cost: costs.0, by_rules: costs.1 })
            });
        }
    }

    /// A lowering can give a class in a form, at a price.
    #[inline]
    pub(crate) fn note_bid(&self, id: Id, form: Form, found: &Match, price: i32) {
        self.note(move |record| {
            let mut through = self.alternatives_in(found);
            through.extend((found.classes[0] != id).then_some((id, found.classes[0])));
            let bids = record.bids.entry((id, form)).or_default();
            bids.retain(|bid| (bid.rule, bid.price) != (found.rule, price));
            bids.push(Bid { rule: found.rule, price, classes: found.classes.to_vec(), through });
        });
    }

    /// Says which values of the input some classes stand for. They are asked for only if there is a trace.
    #[inline]
    pub fn note_labels(&self, labels: impl FnOnce() -> Vec<(Id, Label)>) {
        self.note(|record| record.labels = labels());
    }

    /// The skeleton needs these classes.
    #[inline]
    pub(crate) fn note_roots(&self, roots: impl Iterator<Item = Id>) {
        self.note(|record| record.roots = roots.collect());
    }

    /// The inner classes that a match saw through an alternative, each with that alternative.
    fn alternatives_in(&self, found: &Match) -> Vec<(Id, Id)> {
        let pattern = &self.rules.library.rules[found.rule].pattern;
        let seen_through = |(node, &class): (&rulec_dsl::PatternNode, &Id)| {
            let Test::Operation { opcode, operands, .. } = &node.test else { return None };
            let fits = |id: &Id| {
                let node = self.node(*id);
                node.opcode == *opcode && operands.iter().all(|each| node.operands().contains(&found.classes[*each]))
            };
            let mut alternatives = self.alternatives(class).iter().map(|alternative| alternative.node);
            alternatives.find(fits).filter(|_| !fits(&class)).map(|alternative| (class, alternative))
        };
        pattern.iter().zip(&found.classes).skip(1).filter_map(seen_through).collect()
    }
}
