//! What the passes know about a function's control flow, and about what is live where.

mod liveness;
mod real_liveness;
mod state;
mod worklist;

pub(crate) use liveness::{Liveness, Site};
pub(crate) use real_liveness::RealLiveness;
pub(crate) use state::StateLiveness;

use crate::code::{Block, Blocks};
use rulec_ir::{Cfg, Dominators, Loops};

pub struct Flow {
    pub cfg: Cfg<u32>,
    pub dominators: Dominators<u32>,
    pub loops: Loops<u32>,
}

impl Flow {
    pub fn new(cfg: Cfg<u32>) -> Flow {
        let dominators = Dominators::new(&cfg);
        Flow { loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    pub(crate) fn of(blocks: &Blocks) -> Flow {
        let successors = |block| blocks[Block::from_u32(block)].successors.iter().map(|to| to.as_u32());
        Flow::new(Cfg::from_successors(blocks.len(), successors))
    }
}
