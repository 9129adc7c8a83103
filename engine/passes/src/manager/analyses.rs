//! The analyses of one function, computed when first asked for and kept until its control flow changes.

use rulec_ir::{Block, Cfg, Dominators, Function, Loops};
use std::cell::OnceCell;

/// A pass must not ask for an analysis after it has changed a block or an edge.
#[derive(Default)]
pub struct Analyses {
    cfg: OnceCell<Cfg<Block>>,
    dominators: OnceCell<Dominators<Block>>,
    loops: OnceCell<Loops<Block>>,
}

impl Analyses {
    pub fn cfg(&self, function: &Function) -> &Cfg<Block> {
        self.cfg.get_or_init(|| function.cfg())
    }

    pub fn dominators(&self, function: &Function) -> &Dominators<Block> {
        self.dominators.get_or_init(|| Dominators::new(self.cfg(function)))
    }

    pub fn loops(&self, function: &Function) -> &Loops<Block> {
        self.loops.get_or_init(|| Loops::new(self.cfg(function), self.dominators(function)))
    }
}
