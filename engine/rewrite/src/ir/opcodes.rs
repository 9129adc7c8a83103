//! A map from the kinds of instructions to operations, in which the commonest kinds are found without hashing.

use rulec_dsl::Opcode;
use rulec_ir::Kind;
use rustc_hash::FxHashMap;

/// More than any kind of instruction has.
const OPERATORS: usize = 32;

#[derive(Default)]
pub(super) struct Opcodes {
    /// Those of the binary operators, the casts and the integer comparisons.
    common: [[Option<Opcode>; OPERATORS]; 3],
    others: FxHashMap<Kind, Opcode>,
}

impl Opcodes {
    pub fn insert(&mut self, kind: Kind, opcode: Opcode) {
        match position(kind) {
            Some((row, column)) => self.common[row][column] = Some(opcode),
            None => _ = self.others.insert(kind, opcode),
        }
    }

    #[inline]
    pub fn get(&self, kind: Kind) -> Option<Opcode> {
        position(kind).map_or_else(|| self.others.get(&kind).copied(), |(row, column)| self.common[row][column])
    }
}

#[inline]
fn position(kind: Kind) -> Option<(usize, usize)> {
    match kind {
        Kind::Binary(operator) => Some((0, operator as usize)),
        Kind::Cast(operator) => Some((1, operator as usize)),
        Kind::ICmp(predicate) => Some((2, predicate as usize)),
        _ => None,
    }
}
