//! Refutes a system by eliminating its unknowns, and by branching where that fails.
//!
//! Elimination depends on its order, so several are tried. Then each carry is eliminated last, which often leaves it
//! one value. If the system still stands, it is split: on each value of an unknown that has few, or `a != b` into
//! `a < b` and `a > b`. A linear system is first given an unknown with few values (`lattice`).
//!
//! In 8 bits, `x - t` is `x - t + 256k` with `k` either 0 or 1. If `t` is the upper half of `x·m`, then `256t <= xm` and
//! `m < 256` refute the branch `k = 1`. The other goes on with a difference that does not wrap.

use super::eliminate::{Order, eliminate};
use super::lattice;
use super::range::Range;
use super::system::{Budget, Consistent, System, in_all};
use crate::solver::polynomial::unknowns_in;

/// How many branches may lie one within the other.
const MAX_DEPTH: u32 = 8;
/// Each random order may save a proof, and adds to the time of every failure.
const RANDOM_ORDERS: u64 = 3;
/// An unknown is split if its range spans less than this.
const FEW_VALUES: u32 = 4;
/// The same for the unknown that the reduction of a lattice gives, which is known to matter.
const FEW_PLANES: u32 = 16;

pub(super) fn refute(mut system: System, depth: u32, budget: &mut Budget) -> Consistent {
    if budget.is_spent() {
        return Ok(());
    }
    system.simplify(budget)?;
    // The last difference is most likely the claim, without which nothing can be refuted.
    if depth == 0 && !system.differences.is_empty() {
        return either_sign(system, depth, budget);
    }
    let (fixed, carries) = (system.fixed_count(), system.carries());
    let orders = [Order::Cheapest].into_iter().chain((1..=RANDOM_ORDERS).map(Order::Random));
    for order in orders.chain(carries.into_iter().map(Order::EndingWith)) {
        eliminate(&mut system, order, budget)?;
        if system.fixed_count() > fixed {
            return refute(system, depth, budget);
        }
    }
    if depth == MAX_DEPTH {
        return Ok(());
    }
    system.simplify(budget)?;
    let mut reduced = system.clone();
    if let Some(thinnest) = lattice::reduce(&mut reduced, budget) {
        eliminate(&mut reduced, Order::EndingWith(thinnest), budget)?;
        if reduced.ranges[thinnest as usize].span() < FEW_PLANES.into() {
            return each_value(&reduced, thinnest, depth, budget);
        }
    }
    let has_few_values = |unknown: &u32| system.ranges[*unknown as usize].span() < FEW_VALUES.into();
    match unknowns_in(&system.facts).into_iter().rfind(has_few_values) {
        Some(newest) => each_value(&system, newest, depth, budget),
        None => either_sign(system, depth, budget),
    }
}

/// Splits on the sign of the last polynomial that is not zero.
fn either_sign(mut system: System, depth: u32, budget: &mut Budget) -> Consistent {
    let Some(difference) = system.differences.pop() else { return Ok(()) };
    in_all([-&difference, difference], |positive| {
        let mut case = system.clone();
        case.facts.push(positive.offset(-1));
        refute(case, depth + 1, budget)
    })
}

fn each_value(system: &System, unknown: u32, depth: u32, budget: &mut Budget) -> Consistent {
    let Range { low, high } = &system.ranges[unknown as usize];
    let values = std::iter::successors(Some(low.clone()), |value| (value < high).then(|| value + 1));
    in_all(values, |value| {
        let mut case = system.clone();
        case.ranges[unknown as usize] = Range::new(value.clone(), value);
        refute(case, depth + 1, budget)
    })
}
