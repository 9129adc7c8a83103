//! Lets a lowering cover operations that legalisation would have taken apart before their user is matched.
//!
//! `icmp(eq, urem(x, 3), 0) => DIVISIBLE(x)` finds no `urem` in the graph, which has become a product. So the caller copies
//! such a group of instructions into the graph verbatim, and asks whether a lowering takes it for less than the usual way.

use crate::estimate::Sample;
use crate::index::Lowerings;
use crate::matcher::Search;
use crate::trace::Refusal;
use crate::{Graph, Node};
use egg::Id;
use std::ops::ControlFlow;

impl Graph<'_> {
    /// `inner` are the verbatim classes below the root, each with whether the root is its only user.
    pub fn pays_verbatim(&mut self, root: Node, inner: &[(Id, bool)]) -> bool {
        let root = self.add_verbatim(root);
        let is_inner = |id: Id| id == root || inner.iter().any(|(own, _)| *own == id);
        let dies = |id: Id| id == root || inner.contains(&(id, true));
        let covered = Sample { is_verbatim: true, ..self.sample(root, &|id| !is_inner(id)) };
        let Some(covered) = self.can_lower(root).then(|| self.rules.estimate(covered)).flatten() else { return false };
        let Some(usual) = self.rules.estimate(self.sample(root, &|id| !dies(id))) else { return true };
        if covered >= usual && self.trace.is_some() {
            self.refuse_covers(root, Refusal::Cover([usual, covered]));
        }
        covered < usual
    }

    fn refuse_covers(&self, root: Id, refusal: Refusal) {
        for candidates in self.rules.operations[self.node(root).opcode].lowerings.iter().flat_map(Lowerings::lists) {
            self.search(candidates, root, Search::default(), &mut |found| {
                self.note_refusal(&found, refusal);
                ControlFlow::Continue(())
            });
        }
    }

    /// Whether a value of some type is computed at its own place, and not again by each user.
    pub fn is_kept_in_place(&self, ty: rulec_dsl::Type) -> bool {
        self.rules.shared_form(ty).is_some()
    }
}
