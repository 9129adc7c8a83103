//! What a phi takes from each predecessor. Wide phis are indexed, so that asking for every edge stays linear.

use super::Input;
use rulec_ir::{self as ir, Kind};
use rustc_hash::FxHashMap;

/// A phi with more inputs than this is not searched again for each edge.
const FEW: usize = 16;

/// The phis that have many inputs.
pub(crate) struct WidePhis(FxHashMap<ir::Instruction, WidePhi>);

struct WidePhi {
    incoming: FxHashMap<ir::Block, ir::Value>,
    hands_on: bool,
}

impl WidePhis {
    pub fn new(function: &ir::Function) -> WidePhis {
        let placed = function.placed_instructions().map(|(_, id)| (id, &function[id]));
        let wide = placed.filter(|(_, data)| data.operands.len() > FEW && matches!(data.kind, Kind::Phi));
        let index = |(phi, data): (_, &ir::InstructionData)| {
            let incoming = data.incoming().map(|(value, block)| (block, value)).collect();
            (phi, WidePhi { incoming, hands_on: hands_on(function, phi) })
        };
        WidePhis(wide.map(index).collect())
    }
}

fn hands_on(function: &ir::Function, phi: ir::Instruction) -> bool {
    function[phi].operands.iter().all(|operand| match *operand {
        ir::Value::Instruction(source) => matches!(function[source].kind, Kind::Load(_) | Kind::Phi),
        ir::Value::Argument(_) => false,
        ir::Value::Constant(_) => true,
    })
}

impl Input<'_, '_> {
    /// Whether a phi takes nothing but loads, constants and other phis.
    pub(crate) fn only_hands_on(&self, phi: ir::Instruction) -> bool {
        self.wide_phis.0.get(&phi).map_or_else(|| hands_on(self.function, phi), |wide| wide.hands_on)
    }

    pub(crate) fn incoming(&self, phi: ir::Instruction, from: ir::Block) -> Option<ir::Value> {
        match self.wide_phis.0.get(&phi) {
            Some(wide) => wide.incoming.get(&from).copied(),
            None => self.function[phi].incoming().find(|&(_, block)| block == from).map(|(value, _)| value),
        }
    }
}
