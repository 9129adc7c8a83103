//! Compares what the source and the target leave where a callee or the caller can see it.
//!
//! Two histories that start alike can differ only where one of them writes, so those bytes are compared. Where that is
//! no short list, as after a copy of unknown length, a *probe* is added: a byte at an unknown place.

use super::history::Write;
use super::{Cell, History, Place, State, Version};
use crate::pair::Pair;
use crate::pair::provenance::{self, OBJECT_BITS, forgets_object, keeps_provenance, numbered, same_object};
use crate::solver::Term;
use rulec_dsl::Type;
use std::collections::{BTreeMap, BTreeSet};

/// The bytes of a longer copy are left to the probe. A list makes more terms, but easier ones if the other run has stores
/// in place of the copy. A pass seldom does that, so it gets the shorter list.
const MAX_LISTED_BYTES: u64 = 256;
const MAX_LISTED_BYTES_IN_PLACE: u64 = 32;

/// How a value of the target can fail to refine that of the source, from the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Poison,
    Value,
    Provenance,
    /// Two uses of it can differ.
    Undef,
    /// It is a pointer that has been through an integer. LLVM has not settled what such a pointer may access.
    FromInteger,
}

/// A value that can be seen from outside, in the source and in the target.
#[derive(Clone, Copy)]
pub struct Sighting<'t> {
    pub when: Term<'t>,
    pub cells: [Cell<'t>; 2],
    /// For a byte of memory.
    pub place: Option<Place<'t>>,
    /// Whether it stands for any of many bytes that the function itself wrote.
    pub is_sample: bool,
}

/// The memory that someone else can see.
#[derive(Clone)]
pub struct View<'t> {
    pub state: State<'t>,
    /// The objects outside, each with a condition. `None` stands for all.
    pub outside: Option<Vec<[Term<'t>; 2]>>,
    pub locals: BTreeMap<u32, Term<'t>>,
}

impl<'t> Sighting<'t> {
    pub fn of(cells: [Cell<'t>; 2]) -> Sighting<'t> {
        Sighting { when: cells[0].blank.terms().truth(true), cells, place: None, is_sample: false }
    }

    /// The conditions for each flaw that one use of the value can show.
    pub fn flaws(self) -> Vec<(Flaw, Term<'t>)> {
        let [Cell { lane: own, blank, .. }, Cell { lane: other, blank: other_blank, .. }] = self.cells;
        let matters = self.when & !own.poison;
        let differs = match blank.is(0) {
            true => !own.bits().equals(other.bits()),
            false => !((own.bits() ^ other.bits()) & !blank & !other_blank).is_zero(),
        };
        // A whole pointer that is null can access nothing, but one of its bytes says nothing about the others.
        let (is_byte, none) = (self.place.is_some(), numbered(own.poison.terms(), 0));
        let can_access = matters & (matters.like(is_byte.into()) | !own.bits().is_zero());
        let is_stripped = matters.like(is_byte.into()) & same_object(other.object(), none);
        let loses_object = can_access & !keeps_provenance(own, other);
        vec![
            (Flaw::Poison, matters & other.poison),
            (Flaw::Value, matters & !other.poison & differs),
            (Flaw::Provenance, loses_object & !is_stripped),
            (Flaw::Undef, matters & !(other_blank & !blank).is_zero()),
            (Flaw::FromInteger, can_access & forgets_object(own, other) | loses_object & is_stripped),
        ]
    }
}

impl<'t> History<'_, 't> {
    /// The bytes that can be seen in the source's view, and may differ in the target's.
    pub fn sightings(&self, own: &View<'t>, other: &View<'t>) -> Vec<Sighting<'t>> {
        let terms = self.objects.terms;
        let is_seen = |object: Term<'t>| {
            let among = |listed: &Vec<[Term<'t>; 2]>| {
                terms.any(listed.iter().map(|[it, when]| *when & same_object(*it, object)))
            };
            own.outside.as_ref().map_or(terms.truth(true), among)
                & provenance::is_outside(object)
                & !own.state.has_freed(object)
        };
        let mut found = Vec::new();
        if own.outside.as_ref().is_none_or(|listed| !listed.is_empty()) {
            found = self.differences([own.state.outside, other.state.outside], None, is_seen);
        }
        for (local, when) in &own.locals {
            let Some(other_when) = other.locals.get(local) else { continue };
            let slots = [own, other].map(|view| view.state.slots[local]);
            let when = *when & *other_when & slots[0].is_alive;
            found.extend(self.differences(slots.map(|slot| slot.version), Some(numbered(terms, *local)), |_| when));
        }
        found
    }

    fn differences(
        &self,
        versions: [Version; 2],
        local: Option<Term<'t>>,
        is_seen: impl Fn(Term<'t>) -> Term<'t>,
    ) -> Vec<Sighting<'t>> {
        if versions[0] == versions[1] {
            return Vec::new();
        }
        let [source, target] = self.objects.sides;
        let most = if (Pair { source, target }).is_in_place() { MAX_LISTED_BYTES_IN_PLACE } else { MAX_LISTED_BYTES };
        let (mut places, mut bases, mut has_long_copy) = (BTreeSet::new(), 0, false);
        let (mut pending, mut seen) = (Vec::from(versions), BTreeSet::from(versions));
        while let Some(version) = pending.pop() {
            let mut list = |at: &Place<'t>, size: u64| {
                let at = Place { object: local.unwrap_or(at.object), align: 1, ..*at };
                places.extend((0..size).map(|offset| at.plus(offset)));
            };
            let earlier = match &*self.write(version) {
                Write::Unknown { .. } | Write::Uniform(_) => {
                    bases += 1;
                    continue;
                }
                Write::Store { before, at, cell } => {
                    list(at, cell.size());
                    [*before; 2]
                }
                Write::Copy { before, at, length, .. } => {
                    match length.known().and_then(|length| length.to_u64()) {
                        Some(length) if length <= most => list(at, length),
                        _ => has_long_copy = true,
                    }
                    [*before; 2]
                }
                Write::Clobber { before, after, .. } => [*before, *after],
                Write::Merge { then, otherwise, .. } => [*then, *otherwise],
            };
            pending.extend(earlier.into_iter().filter(|version| seen.insert(*version)));
        }
        let sighting = |place: Place<'t>, is_sample| Sighting {
            when: is_seen(place.object),
            cells: versions.map(|version| self.read(version, place, Type::int(8))),
            place: Some(place),
            is_sample,
        };
        let probe = (bases > 1 || has_long_copy).then(|| sighting(self.probe(local), has_long_copy));
        let all = places.into_iter().map(|place| sighting(place, false)).chain(probe);
        all.filter(|sighting| sighting.cells[0] != sighting.cells[1]).collect()
    }

    fn probe(&self, object: Option<Term<'t>>) -> Place<'t> {
        let terms = self.objects.terms;
        let object = object.unwrap_or_else(|| provenance::outside(terms.variable(OBJECT_BITS)));
        Place { object, address: terms.variable(self.objects.width), align: 1 }
    }
}

impl<'t> View<'t> {
    /// Whether something that can be seen has died in the target and not in the source.
    pub fn outlives(&self, other: &View<'t>) -> Term<'t> {
        let outside = other.state.freed.iter().map(|[object, when]| *when & !self.state.has_freed(*object));
        let locals = self.locals.iter().filter_map(|(local, when)| {
            Some(
                *when
                    & self.state.slots[local].is_alive
                    & *other.locals.get(local)?
                    & !other.state.slots[local].is_alive,
            )
        });
        let (own, later) = (&self.state, &other.state);
        let dies = |[object, when]: &[Term<'t>; 2]| *when & own.is_alive(*object) & !later.is_alive(*object);
        let by_callees = match &self.outside {
            Some(listed) => own.time.terms().any(listed.iter().map(dies)),
            None => own.last_free.below(later.last_free),
        };
        by_callees.terms().any(outside.chain(locals)) | by_callees
    }

    /// Whether the target lets a local object be seen, and the source does not.
    pub fn hides_more_than(&self, other: &View<'t>) -> Term<'t> {
        let hidden = |(local, when): (&u32, &Term<'t>)| self.locals.get(local).map_or(*when, |own| *when & !*own);
        self.state.time.terms().any(other.locals.iter().map(hidden))
    }
}
