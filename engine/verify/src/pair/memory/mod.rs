//! Memory. A byte is data, poison or uninitialised, and keeps the provenance of the pointer that it was part of.
//!
//! Each local object has a [history](history) of its own, and all objects outside share one. So a function whose stack
//! slots have become values leaves the very same history outside, and nothing needs comparing.

mod access;
mod cell;
mod compare;
mod constant;
mod history;
mod intrinsic;
mod local;
mod parameter;

pub use cell::Cell;
pub use compare::{Flaw, Sighting, View};
pub use history::{History, Place, Version, Write, foreign_object};
pub use intrinsic::marked_slots;
pub use local::{Local, Storage, Twins};
pub use parameter::Access;

use super::objects::TIME_BITS;
use super::provenance::{self, by_leaf, number, same_object};
use super::table::Table;
use crate::solver::{Term, Terms};
use std::collections::BTreeMap;

/// What is so of a local object at one point.
#[derive(Clone, Copy)]
pub struct Slot<'t> {
    pub version: Version,
    pub is_alive: Term<'t>,
    /// Whether a callee could find it without being given it.
    pub has_escaped: Term<'t>,
    /// Whether a callee has written it as an output parameter: while it was still empty, or without capturing it.
    /// Alive2 takes it that such a slot stays as it was, so pairs that were written for it must not be refuted by that.
    pub is_output: Term<'t>,
}

/// All that a run carries along a path, apart from its values.
#[derive(Clone)]
pub struct State<'t> {
    pub outside: Version,
    pub slots: BTreeMap<u32, Slot<'t>>,
    /// How many events there have been.
    pub time: Term<'t>,
    /// The time after the last event that may have freed something.
    pub last_free: Term<'t>,
    /// Whether a call that is no event has failed to return.
    pub has_halted: Term<'t>,
    /// The objects outside that the function itself has freed, each with the condition under which it did.
    pub freed: Vec<[Term<'t>; 2]>,
}

impl<'t> State<'t> {
    pub fn at_entry(terms: &'t Terms, history: &History<'_, 't>) -> State<'t> {
        let (time, has_halted) = (terms.number(TIME_BITS, 0), terms.truth(false));
        State { outside: history.at_entry(), slots: BTreeMap::new(), time, last_free: time, has_halted, freed: vec![] }
    }

    /// This state if the condition holds, and otherwise the other.
    pub fn or_else(self, condition: Term<'t>, mut other: State<'t>, history: &History<'_, 't>) -> State<'t> {
        for (object, own) in self.slots {
            let slot = other.slots.entry(object).or_insert(own);
            *slot = Slot {
                version: history.merge(condition, own.version, slot.version),
                is_alive: condition.select(own.is_alive, slot.is_alive),
                has_escaped: condition.select(own.has_escaped, slot.has_escaped),
                is_output: condition.select(own.is_output, slot.is_output),
            };
        }
        let more: Vec<_> = self.freed.into_iter().filter(|entry| !other.freed.contains(entry)).collect();
        State {
            outside: history.merge(condition, self.outside, other.outside),
            slots: other.slots,
            time: condition.select(self.time, other.time),
            last_free: condition.select(self.last_free, other.last_free),
            has_halted: condition.select(self.has_halted, other.has_halted),
            freed: [other.freed, more].concat(),
        }
    }

    pub fn has_freed(&self, object: Term<'t>) -> Term<'t> {
        object.terms().any(self.freed.iter().map(|[freed, when]| *when & same_object(*freed, object)))
    }

    pub fn is_alive(&self, object: Term<'t>) -> Term<'t> {
        let terms = object.terms();
        by_leaf(object, |leaf| match number(leaf) {
            Some(local) if provenance::is_local(local) => {
                self.slots.get(&local).map_or(terms.truth(false), |it| it.is_alive)
            }
            Some(_) => terms.truth(true),
            None => self.last_free.below(Table::Death.at(terms, TIME_BITS, &[leaf])) & !self.has_freed(leaf),
        })
    }

    /// The local objects that may have escaped, each with the condition under which it has.
    pub fn escaped(&self) -> Vec<(u32, Term<'t>)> {
        self.slots.iter().map(|(object, slot)| (*object, slot.has_escaped)).filter(|(_, when)| !when.is(0)).collect()
    }
}
