//! `simplifycfg`: removes the blocks and branches that decide nothing, and turns small decisions into instructions.

mod bypass;
mod flow;
mod fold;
mod predecessors;
mod records;
mod select;
mod switch;

pub(crate) use fold::decided_target;

use crate::{Changed, Context};
use flow::Flow;
use rulec_ir::{Block, Function};

/// Each round looks at every block. Nested decisions fold from the inside out, several levels in a round.
const MAX_ROUNDS: usize = 32;
/// The most instructions and edges of a block that is absorbed from the back. A longer one waits for the next round.
const MAX_ABSORBED: usize = 256;

pub(crate) fn run(function: &mut Function, context: &mut Context) -> Changed {
    if function.layout.len() == 1 {
        return Changed::Nothing;
    }
    let mut flow = Flow::new(function, context);
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        let postorder = flow.start_round();
        // From the front, a chain of blocks is copied once. From the back, it would be copied at every link.
        for &block in postorder.iter().rev() {
            while flow.is_entered(block) && flow.absorb_successor(block) {
                changed = true;
            }
        }
        for block in postorder {
            changed |= flow.simplify(block);
        }
        if !changed {
            break;
        }
    }
    flow.finish()
}

/// Removes the edges that constant conditions rule out, and the blocks that nothing reaches then.
pub(crate) fn remove_dead_edges(function: &mut Function, context: &Context) {
    let mut flow = Flow::new(function, context);
    for position in 0..flow.editor.function.layout.len() {
        flow.fold_decided(flow.editor.function.layout[position]);
    }
    flow.finish();
}

impl Flow<'_> {
    fn simplify(&mut self, block: Block) -> bool {
        let mut changed = false;
        while self.is_entered(block)
            && (self.fold_branch(block)
                || self.has_short_successor(block) && self.absorb_successor(block)
                || self.make_selects(block)
                || self.extend_switch(block))
        {
            changed = true;
        }
        self.is_entered(block) && self.bypass(block) || changed
    }

    fn has_short_successor(&self, block: Block) -> bool {
        let function = &*self.editor.function;
        let length = |next: Block| function[next].instructions.len() + function.successors(next).len();
        matches!(*function.successors(block), [next] if length(next) <= MAX_ABSORBED)
    }
}
