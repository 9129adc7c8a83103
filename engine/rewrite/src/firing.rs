//! Logs the types and constants at which watched rules take effect, so that each can be proved just there.
//!
//! A graph notes its matches as it grows, and hands them to the rule set only if its result is used. A rule that is not
//! watched costs one look at a table.

use crate::matcher::Match;
use crate::{Graph, RuleSet};
use cranelift_entity::EntitySet;
use egg::Id;
use rulec_dsl::{Rule, RuleId, Test, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A rule that took effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Firing {
    pub rule: RuleId,
    /// The type of each node of its pattern.
    pub types: SmallVec<[Type; 6]>,
    /// The value of each node that is a free constant, unless it is a symbol.
    pub constants: SmallVec<[(usize, Value); 2]>,
}

impl Firing {
    pub fn new(id: RuleId, rule: &Rule, ty: impl Fn(usize) -> Type, value: impl Fn(usize) -> Option<Value>) -> Firing {
        let free = (0..rule.pattern.len()).filter(|node| matches!(rule.pattern[*node].test, Test::Constant));
        let constants = free.filter_map(|node| Some((node, value(node)?)));
        let constants = constants.filter(|(_, value)| !matches!(value, Value::Unknown { .. }));
        Firing { rule: id, types: (0..rule.pattern.len()).map(ty).collect(), constants: constants.collect() }
    }
}

/// For each firing, the first [origin](Graph::set_origin) that it has.
type Firings = FxHashMap<Firing, Option<u32>>;

#[derive(Default)]
pub(crate) struct Log {
    watched: EntitySet<RuleId>,
    firings: Mutex<Firings>,
}

impl Log {
    fn lock(&self) -> MutexGuard<'_, Firings> {
        self.firings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RuleSet {
    /// From now on, logs where the rules that pass a test take effect.
    pub fn watch(&mut self, is_watched: impl Fn(&Rule) -> bool) {
        self.log.watched.extend(self.library.rules.iter().filter(|(_, rule)| is_watched(rule)).map(|(id, _)| id));
    }

    pub fn is_watched(&self, rule: RuleId) -> bool {
        self.log.watched.contains(rule)
    }

    /// Adds firings of watched rules, with their origins.
    pub fn log(&self, firings: impl IntoIterator<Item = (Firing, Option<u32>)>) {
        let mut known = self.log.lock();
        for (firing, origin) in firings {
            let first = known.entry(firing).or_insert(origin);
            *first = first.iter().chain(&origin).min().copied();
        }
    }

    /// Empties the log. The order depends on the threads.
    pub fn take_firings(&self) -> Vec<(Firing, Option<u32>)> {
        self.log.lock().drain().collect()
    }
}

/// The matches of watched rules in one graph.
#[derive(Default)]
pub(crate) struct Notes {
    matches: Vec<(RuleId, SmallVec<[Id; 8]>)>,
    /// The positions of those that took effect.
    fired: Vec<u32>,
}

impl Graph<'_> {
    /// Notes a match that may yet lose to another, and gives its position if its rule is watched.
    #[inline]
    pub(crate) fn note_candidate(&self, found: &Match) -> Option<u32> {
        self.rules.is_watched(found.rule).then(|| {
            let matches = &mut self.notes.borrow_mut().matches;
            matches.push((found.rule, found.classes.clone()));
            matches.len() as u32 - 1
        })
    }

    #[inline]
    pub(crate) fn note_firing(&self, found: &Match) {
        if let Some(position) = self.note_candidate(found) {
            self.confirm_firings([position]);
        }
    }

    pub(crate) fn confirm_firings(&self, positions: impl IntoIterator<Item = u32>) {
        self.notes.borrow_mut().fired.extend(positions);
    }

    pub(crate) fn log_firings(&self) {
        let Notes { matches, fired } = self.notes.take();
        if fired.is_empty() {
            return;
        }
        self.rules.log(fired.into_iter().flat_map(|position| {
            let (id, classes) = &matches[position as usize];
            let rule = &self.rules.library.rules[*id];
            // Constants whose lanes differ are proved lane by lane.
            let lanes = if self.has_lanes && self.binds_lanes(rule, classes) { self.ty(classes[0]).lanes } else { 1 };
            (0..usize::from(lanes)).map(move |lane| {
                let value = |node| match self.value(classes[node])? {
                    Value::Tuple(lanes) => lanes.get(lane).cloned(),
                    value => Some(value.clone()),
                };
                (Firing::new(*id, rule, |node| self.ty(classes[node]), value), self.origin(classes[0]))
            })
        }));
    }
}
