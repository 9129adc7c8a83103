//! Control flow: branches, switches, and the edges that pass values to phis.
//!
//! A phi becomes parameters of its block, and each edge carries arguments for them. Those are computed before the
//! branch, unless one is an address that must be built. Then the edge takes a *detour* through a block of its own, so
//! that the other edges do not pay for it.

mod branch;
mod phi;
mod switch;

pub(crate) use branch::{ShortCircuits, computed_goto, conditional_branch, short_circuits};
pub(crate) use phi::phi_parameters;
pub(crate) use switch::lower_switch;

use crate::builder::{Builder, edge_to};
use crate::error::Result;
use crate::induction::Induction;
use crate::legalize::pieces::Runs;
use crate::skeleton::{Block, Edge};
use rulec_ir::{self as ir, ConstantKind};
use smallvec::SmallVec;

/// Makes the edges that leave one block of the IR.
pub(crate) struct Successors<'a> {
    from: ir::Block,
    induction: &'a Induction,
    runs: &'a Runs,
    /// Blocks on edges that still have to compute the arguments for a block of the IR.
    detours: SmallVec<[(Block, ir::Block); 2]>,
}

impl<'a> Successors<'a> {
    pub fn new(from: ir::Block, induction: &'a Induction, runs: &'a Runs) -> Self {
        Successors { from, induction, runs, detours: SmallVec::new() }
    }

    /// An edge whose arguments are computed in the current block.
    pub(crate) fn edge(&self, builder: &mut Builder, to: ir::Block) -> Result<Edge> {
        let mut edge = edge_to(builder.blocks.start_of(to));
        self.induction.pass_on_edge(builder, self.runs, self.from, to, &mut edge)?;
        for &phi in builder.input.function.phis(to) {
            phi::pass_to_phi(builder, phi, self.from, &mut edge.arguments)?;
        }
        Ok(edge)
    }

    /// One of several edges. If it passes an address that must be built, it does so in a block of its own.
    pub(crate) fn conditional_edge(&mut self, builder: &mut Builder, to: ir::Block) -> Result<Edge> {
        let input = builder.input;
        let is_built = |value| match value {
            ir::Value::Instruction(instruction) => builder.values.is_local(instruction),
            ir::Value::Argument(_) => false,
            ir::Value::Constant(constant) => matches!(
                input.pools[constant].kind,
                ConstantKind::Global(_) | ConstantKind::Expression(_) | ConstantKind::BlockAddress { .. }
            ),
        };
        if !input.function.phis(to).iter().filter_map(|&phi| input.incoming(phi, self.from)).any(is_built) {
            return self.edge(builder, to);
        }
        let detour = builder.blocks.create();
        self.detours.push((detour, to));
        Ok(edge_to(detour))
    }

    /// Computes the arguments of the edges that take a detour, once the terminator is done.
    pub(crate) fn fill_detours(&self, builder: &mut Builder) -> Result {
        for &(detour, to) in &self.detours {
            builder.blocks.begin(detour);
            let edge = self.edge(builder, to)?;
            builder.blocks.jump(edge);
        }
        Ok(())
    }
}
