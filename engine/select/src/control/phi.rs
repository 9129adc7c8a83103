//! Phis: the parameters that stand for them, and what each edge passes to those.

use super::bits::Extension;
use super::{Result, Scalars, Translator, unsupported};
use rulec_ir::{self as ir, Kind};
use rulec_rewrite::Id;
use rustc_hash::FxHashMap;

/// A phi with more inputs than this is not searched again for each edge.
const FEW: usize = 16;

/// The phis that have many inputs.
pub(super) struct WidePhis(FxHashMap<ir::Instruction, WidePhi>);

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

/// Whether a phi takes nothing but loads, constants and other phis.
fn hands_on(function: &ir::Function, phi: ir::Instruction) -> bool {
    function[phi].operands.iter().all(|operand| match *operand {
        ir::Value::Instruction(source) => matches!(function[source].kind, Kind::Load(_) | Kind::Phi),
        ir::Value::Argument(_) => false,
        ir::Value::Constant(_) => true,
    })
}

impl Translator<'_, '_> {
    /// A narrow phi is passed with zeros above it where those are likely to be there already.
    fn phi_extension(&self, phi: ir::Instruction) -> Extension {
        let is_free = || self.wide_phis.0.get(&phi).map_or_else(|| hands_on(self.function, phi), |wide| wide.hands_on);
        match self.pools.int_width(self.function[phi].ty) {
            Some(1) => Extension::Zero,
            Some(bits) if self.stays_signed(bits) => Extension::Sign,
            Some(bits) if bits < self.vocabulary.word.bits && is_free() => Extension::Zero,
            _ => Extension::Any,
        }
    }

    pub(super) fn phi(&mut self, phi: ir::Instruction) -> Result<Scalars> {
        let extension = self.phi_extension(phi);
        Ok(self.scalar_types(self.function[phi].ty)?.into_iter().map(|ty| self.parameter(ty, extension)).collect())
    }

    pub(super) fn incoming(&self, phi: ir::Instruction, from: ir::Block) -> Option<ir::Value> {
        match self.wide_phis.0.get(&phi) {
            Some(wide) => wide.incoming.get(&from).copied(),
            None => self.function[phi].incoming().find(|&(_, block)| block == from).map(|(value, _)| value),
        }
    }

    /// Adds what a phi takes from a block to the arguments of an edge. `None` is a value that does not matter.
    pub(super) fn pass_to_phi(
        &mut self,
        phi: ir::Instruction,
        from: ir::Block,
        arguments: &mut impl Extend<Option<Id>>,
    ) -> Result {
        let Some(value) = self.incoming(phi, from) else { return unsupported("a phi that misses an edge") };
        if let Some((_, piece)) = self.shape(self.function[phi].ty) {
            arguments.extend(self.pieces_as(value, piece)?.pieces.into_iter().map(Some));
            return Ok(());
        }
        let extension = self.phi_extension(phi);
        let undefined = extension == Extension::Any && self.is_undefined(value);
        for scalar in self.value(value)? {
            arguments.extend(self.split(scalar, extension).into_iter().map(|part| (!undefined).then_some(part)));
        }
        Ok(())
    }
}
