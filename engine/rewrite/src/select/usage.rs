//! How the skeleton uses the graph, and from that, how many users each class has.

use crate::Graph;
use crate::timeline::Timeline;
use egg::Id;
use rulec_dsl::{Form, Type};

/// A use in a deeper loop than the definition counts as this many.
const LOOP_WEIGHT: u32 = 8;

/// A description of a skeleton, given block by block in an order where dominators come first.
#[derive(Default)]
pub struct Usage {
    /// The values that the skeleton needs in their own form, each with the loop depth of the use.
    pub(super) roots: Vec<(Id, u8)>,
    /// The loop depth of each class's first definition.
    depths: Vec<Option<u8>>,
    pub(super) timeline: Timeline,
    depth: u8,
}

impl Usage {
    pub fn start_block(&mut self, loop_depth: u32) {
        self.depth = loop_depth.min(u8::MAX.into()) as u8;
        self.barrier();
    }

    /// Something happens here that no operation may move across.
    pub fn barrier(&mut self) {
        self.timeline.barrier(None);
    }

    /// A value is computed or defined here.
    pub fn define(&mut self, graph: &Graph, id: Id) {
        if self.depths.len() < graph.class_count() {
            self.depths.resize(graph.class_count(), None);
            self.timeline.cover(graph.class_count());
            self.roots.reserve(graph.class_count() / 2);
            self.timeline.reserve(graph.class_count() / 2);
        }
        self.depths[usize::from(id)].get_or_insert(self.depth);
        self.timeline.note(id, graph.has_effect(id), graph.origin(id));
        if graph.has_effect(id) {
            self.require(id);
        }
    }

    /// The skeleton needs a value here.
    pub fn require(&mut self, id: Id) {
        self.roots.push((id, self.depth));
    }

    /// Sets the use count of every class. One that nothing needs gets zero.
    pub(super) fn count(&self, graph: &mut Graph) {
        let depth = |id: Id| self.depths.get(usize::from(id)).copied().flatten();
        let note = |graph: &mut Graph, id, user_depth: Option<u8>, uses: u32| {
            let deeper = depth(id).is_some_and(|defined| user_depth > Some(defined));
            graph.note_uses(id, if deeper { uses.saturating_mul(LOOP_WEIGHT) } else { uses });
        };
        (0..graph.class_count()).for_each(|index| graph.class_mut(index.into()).uses = 0);
        self.roots.iter().for_each(|(id, depth)| note(graph, *id, Some(*depth), 1));
        for id in (0..graph.class_count()).rev().map(Id::from) {
            let (node, uses) = (*graph.node(id), graph.class(id).uses);
            if uses > 0 && !node.is_leaf() {
                // An operation that only packs its operands hands its users on to them.
                let packs = graph.rules.library.operations[node.opcode].cost == 0 && is_packed(graph, node.ty);
                node.operands()
                    .iter()
                    .for_each(|operand| note(graph, *operand, depth(id), if packs { uses } else { 1 }));
            }
        }
    }
}

fn is_packed(graph: &Graph, ty: Type) -> bool {
    !matches!(graph.rules.home(ty), Some(Form::Register(_) | Form::Effect))
}
