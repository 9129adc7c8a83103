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

/// The first language has no `indivisible`. An instruction is presumed to be so if its text allows that: only one of its
/// lines has operands, or it is a loop that tries again, as in `1: … bne 1b`.
fn presume_indivisible(signature: &mut Signature) {
    let lines = || {
        signature
            .clauses
            .iter()
            .filter_map(|(_, clause)| if let Clause::Line(line) = clause { Some(line) } else { None })
    };
    let is_backward_label = |word: &str| word.strip_suffix('b').is_some_and(|number| number.parse::<u32>().is_ok());
    let loops = lines().flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric())).any(is_backward_label);
    let is_said = signature.clauses.iter().any(|(_, clause)| matches!(clause, Clause::Atomicity(_)));
    if !is_said && (loops || lines().filter(|line| line.replace("{?}", "").contains('{')).count() <= 1) {
        signature.clauses.push((signature.name.span, Clause::Atomicity(Atomicity::Presumed)));
    }
}
