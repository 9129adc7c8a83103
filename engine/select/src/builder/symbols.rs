//! Symbols as operands, and the addresses of labels.

use super::Builder;
use rulec_dsl::{Opcode, Value};
use rulec_ir as ir;
use rulec_rewrite::Id;

impl Builder<'_, '_> {
    pub(crate) fn symbol(&mut self, spelling: &str) -> Id {
        let value: Value = self.symbols.intern(spelling, self.address.bits);
        self.graph.constant(self.target.machine().symbol(), value)
    }

    pub(crate) fn apply_to_symbol(&mut self, opcode: Opcode, spelling: &str) -> Id {
        let symbol = self.symbol(spelling);
        self.build(opcode, self.address, &[symbol])
    }

    /// The address of a symbol that is in the same image as the code.
    pub(crate) fn label_address(&mut self, spelling: &str) -> Id {
        let relative = self.input.context.relative_addresses;
        self.apply_to_symbol(if relative { self.operations.symbol_relative } else { self.operations.symbol }, spelling)
    }

    pub(crate) fn block_address(&mut self, function: ir::Global, block: ir::Block) -> Id {
        self.label_address(&self.input.context.block_label(function, block))
    }
}
