//! Tells whether a load may happen later than it is written, so that one rule can cover it together with its users.
//!
//! A timeline lists the effects of a function in order: writes, volatile and atomic accesses, calls, and the starts of
//! blocks. The time of a value is the number of effects before it. A load may move to a later time if each effect in
//! between is a plain store to other bytes, as one to `p + 4` is for a load of four bytes at `p`.

use crate::{Graph, Node};
use egg::Id;
use rulec_dsl::{AccessKind, Value};
use std::ops::Range;

/// The most stores that a load moves across.
const MAX_CROSSED: usize = 16;
/// How many constant offsets are added up in one address.
const MAX_OFFSETS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// `None` if it is not in the graph.
    class: Option<Id>,
    /// See [`Graph::set_origin`].
    pub origin: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Timeline {
    effects: Vec<Effect>,
    /// By class, the last time at which it is computed.
    times: Vec<Option<u32>>,
}

impl Timeline {
    pub fn barrier(&mut self, origin: Option<u32>) {
        self.effects.push(Effect { class: None, origin });
    }

    pub fn reserve(&mut self, effects: usize) {
        self.effects.reserve(effects);
    }

    /// Makes room for the times of so many classes.
    pub fn cover(&mut self, classes: usize) {
        if self.times.len() < classes {
            self.times.resize(classes, None);
        }
    }

    /// A class is computed now.
    pub fn note(&mut self, id: Id, has_effect: bool, origin: Option<u32>) {
        let index = usize::from(id);
        self.cover(index + 1);
        self.times[index] = Some(self.now());
        if has_effect {
            self.effects.push(Effect { class: Some(id), origin });
        }
    }

    pub fn now(&self) -> u32 {
        self.effects.len() as u32
    }

    pub fn time(&self, id: Id) -> Option<u32> {
        self.times.get(usize::from(id)).copied().flatten()
    }

    /// The first effect that keeps an ordered operation from moving to a time.
    pub fn conflict(&self, graph: &Graph, moving: Id, to: Option<u32>) -> Option<Effect> {
        let between = self.time(moving).zip(to).and_then(|(from, to)| self.effects.get(from as usize..to as usize));
        let Some(between) = between else { return Some(Effect { class: None, origin: None }) };
        let is_apart = |effect: &Effect| {
            let places = graph.bytes_of(moving).zip(effect.class.and_then(|store| graph.bytes_of(store)));
            places.is_some_and(|((base, own), (other_base, other))| {
                base == other_base && (own.end <= other.start || other.end <= own.start)
            })
        };
        between
            .iter()
            .enumerate()
            .find(|(count, effect)| *count == MAX_CROSSED || !is_apart(effect))
            .map(|(_, effect)| *effect)
    }
}

impl Graph<'_> {
    /// What a plain load or store touches, as a base and offsets from it.
    pub(crate) fn bytes_of(&self, id: Id) -> Option<(Id, Range<i64>)> {
        let node = Some(self.node(id)).filter(|node| node.access == AccessKind::Plain)?;
        let shape = self.rules.dictionary.access(node.opcode)?;
        let moved = if shape.address == 0 { node.ty } else { self.ty(node.operands()[0]) };
        let (mut base, mut start) = (node.operands()[shape.address], 0);
        for _ in 0..MAX_OFFSETS {
            let Some((inner, offset)) = self.offset_of(self.node(base)) else { break };
            (base, start) = (inner, start + i64::from(offset));
        }
        Some((base, start..start + i64::from(shape.bytes.unwrap_or(moved.bytes()))))
    }

    /// The offset is small, so that sums of a few do not wrap around.
    fn offset_of(&self, node: &Node) -> Option<(Id, i16)> {
        let named = &self.rules.dictionary.named;
        let &[base, offset] = node.operands() else { return None };
        let offset = self.value(offset).and_then(Value::bits)?.to_i64()?.try_into().ok()?;
        ([named.add, named.ptradd].contains(&Some(node.opcode)) && node.ty.bits >= 32).then_some((base, offset))
    }
}
