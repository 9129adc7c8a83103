//! Reads the items of an older language as the latest one would write them. A file that states no version is in the first.

use super::{Clause, Item, Signature};
use crate::Atomicity;

pub(super) fn to_latest(items: &mut [Item], version: i64) {
    for item in items.iter_mut().filter(|_| version < 2) {
        match item {
            Item::Instruction(signature) => presume_indivisible(signature),
            Item::Family(family) => to_latest(&mut family.body, version),
            _ => {}
        }
    }
}

/// The first language has no `indivisible`. The checker lets the presumption stand if the instruction's text allows it.
fn presume_indivisible(signature: &mut Signature) {
    if !signature.clauses.iter().any(|(_, clause)| matches!(clause, Clause::Atomicity(_))) {
        signature.clauses.push((signature.name.span, Clause::Atomicity(Atomicity::Presumed)));
    }
}
