//! Changes the unknowns of a linear system so that one of them has few values, as Lenstra's algorithm does.
//!
//! Elimination reasons about fractions, so it cannot see that a long, thin region holds no whole point. In 8 bits,
//! `171x - 256k` is the product of `x` and the inverse of 3, and both `x` and `k` have many values. But with
//! `x = 3q + r` and `k = j + 2q` it is `q + 171r - 256j`, where `r` and `j` have three values or fewer.
//!
//! Such a change is found by the LLL algorithm. Each unknown is a vector of its coefficients in the facts, scaled by how
//! little room each fact leaves. Adding a multiple of one unknown to another maps whole points to whole points, both
//! ways, so the vectors only guide the choice, and no mistake in them could make a proof wrong.

use super::system::{Budget, System};
use crate::solver::polynomial::{Monomial, Polynomial, unknowns_in};
use num_bigint::BigInt;
use num_integer::Integer;

/// The time of a reduction grows with about the fifth power of the number of unknowns.
const MAX_UNKNOWNS: usize = 10;
/// The determinants grow far beyond the width of the terms, so their size counts as work.
const BITS_PER_STEP: usize = 512;

/// Reduces the basis of a linear system, and gives the unknown that is likely to have the fewest values.
pub(super) fn reduce(system: &mut System, budget: &mut Budget) -> Option<u32> {
    let unknowns = unknowns_in(&system.facts);
    if !(2..=MAX_UNKNOWNS).contains(&unknowns.len()) || system.facts.iter().any(|fact| fact.degree() > 1) {
        return None;
    }
    let mut vectors = vectors(system, &unknowns);
    // What each new unknown is in the old ones, and each old one in the new, which are numbered after all others.
    let first = system.ranges.len() as u32;
    let mut new: Vec<_> = unknowns.iter().map(|old| Polynomial::unknown(*old)).collect();
    let mut columns = new.clone();
    let mut next = 1;
    while next < vectors.len() && !budget.is_spent() {
        let mut products = gram_schmidt(&vectors[..=next]);
        budget.spend(next * next * (1 + products[next][next].bits() as usize / BITS_PER_STEP));
        for earlier in (0..next).rev() {
            let length = products[earlier][earlier].clone();
            let multiple = (&products[next][earlier] * 2u8 + &length).div_floor(&(length * 2u8));
            vectors[next] =
                vectors[next].iter().zip(&vectors[earlier]).map(|(own, other)| own - other * &multiple).collect();
            products[next] = (0..=next)
                .map(|at| &products[next][at] - products[earlier].get(at).unwrap_or(&BigInt::ZERO) * &multiple)
                .collect();
            new[earlier] = new[earlier].plus(multiple.clone(), &new[next]);
            columns[next] = columns[next].plus(-multiple, &columns[earlier]);
        }
        let length = |at: Option<usize>| at.map_or(BigInt::from(1), |at| products[at][at].clone());
        let swapped = length(Some(next)) * length(next.checked_sub(2)) + products[next][next - 1].pow(2);
        if swapped * 4 < length(Some(next - 1)).pow(2) * 3 {
            vectors.swap(next - 1, next);
            new.swap(next - 1, next);
            columns.swap(next - 1, next);
            next = (next - 1).max(1);
        } else {
            next += 1;
        }
    }
    for definition in &new {
        system.unknown(system.range(definition));
    }
    for old in unknowns {
        let summands =
            (first..).zip(&columns).map(|(own, column)| (Monomial::from_slice(&[own]), column.coefficient(old)));
        system.substitute(old, &summands.collect());
    }
    Some(system.ranges.len() as u32 - 1)
}

/// The coefficients of each unknown. The ranges count as facts, which keeps the vectors independent.
fn vectors(system: &System, unknowns: &[u32]) -> Vec<Vec<BigInt>> {
    let bounds = unknowns.iter().map(|unknown| system.bounds(*unknown)[0].clone());
    let facts: Vec<Polynomial> = system.facts.iter().cloned().chain(bounds).collect();
    let room = |fact: &Polynomial| {
        let sums = facts.iter().map(|other| fact + other).filter(|sum| sum.degree() == 0);
        let most = sums.chain([fact.clone()]).map(|sum| system.range(&sum).high).min().unwrap_or_default();
        most.bits()
    };
    let rooms: Vec<u64> = facts.iter().map(room).collect();
    let largest = rooms.iter().max().copied().unwrap_or(0);
    let vector = |unknown: &u32| {
        facts.iter().zip(&rooms).map(|(fact, room)| fact.coefficient(*unknown) << (largest - room)).collect()
    };
    unknowns.iter().map(vector).collect()
}

/// Gram–Schmidt without fractions. Entry `[i][i]` is the Gram determinant of the vectors up to `i`, and `[i][j]` over
/// `[j][j]` is how much of the orthogonal part of vector `j` is in vector `i`.
fn gram_schmidt(vectors: &[Vec<BigInt>]) -> Vec<Vec<BigInt>> {
    let mut rows: Vec<Vec<BigInt>> = Vec::new();
    for (i, vector) in vectors.iter().enumerate() {
        rows.push(Vec::new());
        for j in 0..=i {
            let mut product: BigInt = vector.iter().zip(&vectors[j]).map(|(a, b)| a * b).sum();
            for k in 0..j {
                product = product * &rows[k][k] - &rows[i][k] * &rows[j][k];
                if k > 0 {
                    product /= &rows[k - 1][k - 1];
                }
            }
            rows[i].push(product);
        }
    }
    rows
}
