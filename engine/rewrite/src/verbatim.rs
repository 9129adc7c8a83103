//! Lets a lowering cover operations that legalisation would have taken apart before their user is matched.
//!
//! `icmp(eq, urem(x, 3), 0) => DIVISIBLE(x)` finds no `urem` in the graph, which has become a product. So the caller copies
//! such a group of instructions into the graph verbatim, and asks whether a lowering takes it for less than the usual way.

use crate::estimate::Sample;
use crate::{Graph, Node};
use egg::Id;

impl Graph<'_> {
    /// `inner` are the verbatim classes below the root, each with whether the root is its only user.
    pub fn pays_verbatim(&mut self, root: Node, inner: &[(Id, bool)]) -> bool {
        let root = self.add_verbatim(root);
        let is_inner = |id: Id| id == root || inner.iter().any(|(own, _)| *own == id);
        let dies = |id: Id| id == root || inner.contains(&(id, true));
        let covered = Sample { is_verbatim: true, ..self.sample(root, &|id| !is_inner(id)) };
        let Some(covered) = self.can_lower(root).then(|| self.rules.estimate(covered)).flatten() else { return false };
        self.rules.estimate(self.sample(root, &|id| !dies(id))).is_none_or(|usual| covered < usual)
    }

    /// Whether a value of some type is computed at its own place, and not again by each user.
    pub fn is_kept_in_place(&self, ty: rulec_dsl::Type) -> bool {
        self.rules.shared_form(ty).is_some()
    }
}
