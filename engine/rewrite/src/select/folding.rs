//! Decides whether a tile may perform the loads inside its pattern.
//!
//! A tile with an ordered root runs at that root, and any other at the last of its loads. Each earlier load must be able to
//! [move](crate::timeline) there, and must have no other user, which would need it done again.

use super::{Tile, Usage};
use crate::Graph;
use crate::matcher::{GraphWorld, Match, Search};
use crate::memo::Question;
use crate::trace::Refusal;
use egg::Id;
use rulec_dsl::{Evaluator, Form, Kept};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::ops::Range;
use thin_vec::ThinVec;

impl Graph<'_> {
    /// The ordered operations below the root of a match, the last first.
    pub(super) fn folding(
        &self,
        (id, form): (Id, Form),
        found: &Match,
        usage: &Usage,
        unfoldable: &FxHashSet<Id>,
    ) -> Result<ThinVec<Id>, Refusal> {
        let (pattern, inner) =
            (&self.rules.library.rules[found.rule].pattern, self.rules.lowering(found.rule).inner_ordered);
        let mut nodes: SmallVec<[usize; 4]> =
            inner.iter().filter(|node| self.is_ordered(found.classes[*node])).collect();
        nodes.sort_by_key(|node| std::cmp::Reverse(self.class(found.classes[*node]).scope));
        let is_inline = !self.rules.library.is_shared(form);
        let place = nodes.first().map(|last| found.classes[*last]).filter(|_| !self.is_ordered(id)).unwrap_or(id);
        for &node in &nodes {
            let load = found.classes[node];
            if self.has_effect(load) {
                return Err(Refusal::NotPlain(node));
            }
            let mut path = std::iter::successors(Some(node), |node| pattern[*node].parent);
            let has_other_user = |node: &usize| {
                (*node > 0 || is_inline) && self.class(if *node == 0 { id } else { found.classes[*node] }).uses != 1
            };
            if let Some(shared) = path.find(has_other_user) {
                return Err(Refusal::Needed(shared));
            }
            if let Some(effect) =
                (load != place).then(|| usage.timeline.conflict(self, load, usage.timeline.time(place))).flatten()
            {
                return Err(Refusal::Conflict(node, effect.origin));
            }
            if unfoldable.contains(&load) {
                return Err(Refusal::Because(
                    "a load would be done twice, or after something that may change its memory",
                ));
            }
        }
        Ok(nodes.into_iter().map(|node| found.classes[node]).collect())
    }

    /// The base-2 logarithm of the alignment of a match's only access, if its instructions make just that access.
    pub(super) fn alignment(&self, found: &Match) -> Option<u8> {
        let alignment = self.value(found.classes[usize::from(self.rules.compiled[found.rule].alignment?)])?.bits()?;
        let is_kept = self.remembered_truth(Question::of_accesses(self, found.rule, &found.classes), || {
            let (library, mut world) = (&self.rules.library, GraphWorld::new(self, &found.classes, Search::default()));
            Evaluator::default().kept(library, &library.rules[found.rule], &found.locals, &mut world) >= Kept::Meant
        });
        is_kept.then(|| alignment.trailing_zeros().min(30) as u8)
    }
}

impl Tile {
    /// If its pattern has one access to memory, which is a plain load or store: its base address, and the bytes from that.
    pub fn footprint(&self, graph: &Graph) -> Option<(Id, Range<i64>)> {
        let operations = &graph.rules.library.operations;
        let uses_memory = |id: &&Id| operations.get(graph.node(**id).opcode).is_some_and(|own| own.uses_memory);
        let mut accesses = self.folded.iter().chain([&self.class]).filter(uses_memory);
        let (access, None) = (accesses.next()?, accesses.next()) else { return None };
        graph.bytes_of(*access)
    }
}
