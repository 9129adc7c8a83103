//! Keeps the output within the limits of SPIR-V, which also bounds the time that a huge type can take.

use super::remark::Reason;
use crate::debug_info::MARK_KINDS;
use crate::layout::Function;
use crate::module::{MAX_BOUND, Module};
use spirv::Op;

/// The most variables that a function may have, from the specification's "Universal Limits".
pub(super) const MAX_VARIABLES: u64 = 524_287;

/// The ids that a debug instruction may take besides one for each piece: its marks, their opposites, an expression, and
/// a `Deref` with its constant and type.
pub(super) const IDS_OF_RECORD: u64 = 2 * MARK_KINDS as u64 + 4;

/// What is left. Each charge is the most that a split can take.
pub(super) struct Budget {
    ids: u64,
    /// In the current function.
    variables: u64,
    /// The constants 0, 1, 2… that have been paid for, as indexes of debug instructions.
    indexes: u64,
}

impl Budget {
    pub fn new(module: &Module) -> Budget {
        // The type of any member may need a pointer type and a null.
        let aggregates = module.globals().filter(|global| global.is(Op::TypeStruct) || global.is(Op::TypeArray));
        let members: u64 = aggregates.map(|ty| ty.operands.len() as u64 - 1).sum();
        let ids = u64::from(MAX_BOUND - module.bound()).saturating_sub(2 * members);
        Budget { ids, variables: 0, indexes: 0 }
    }

    pub fn enter(&mut self, function: &Function) {
        self.variables = MAX_VARIABLES.saturating_sub(function.variables.len() as u64);
    }

    /// Whether one variable can become so many, if each takes `ids_each`.
    pub fn check(&self, pieces: u64, ids_each: u64) -> Result<(), Reason> {
        let fits = pieces <= self.variables + 1 && pieces.saturating_mul(ids_each) <= self.ids;
        if fits { Ok(()) } else { Err(Reason::TooLarge) }
    }

    pub fn spend_on_pieces(&mut self, pieces: u64, ids_each: u64) -> Result<(), Reason> {
        self.check(pieces, ids_each)?;
        self.variables = self.variables + 1 - pieces;
        self.spend(pieces * ids_each)
    }

    pub fn spend_on_indexes(&mut self, count: u64) -> Result<(), Reason> {
        self.spend(count.saturating_sub(self.indexes))?;
        self.indexes = self.indexes.max(count);
        Ok(())
    }

    pub fn spend(&mut self, ids: u64) -> Result<(), Reason> {
        self.ids = self.ids.checked_sub(ids).ok_or(Reason::TooLarge)?;
        Ok(())
    }
}
