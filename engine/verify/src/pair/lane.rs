//! IR values as terms. A vector or an aggregate is the flat list of the scalars in it.

use super::{Modelled, unmodelled};
use crate::solver::{Term, Terms};
use rulec_dsl::{Datum, Type};
use rulec_ir::{self as ir, Module, TypeKind};
use rulec_rewrite::Dictionary;

/// The most scalars that one value may have.
const MAX_LANES: usize = 4096;

/// How much of a float matters to its user. A coarser view depends on fewer choices, so both functions share more terms.
#[derive(Clone, Copy)]
pub enum View {
    Exact,
    /// One NaN stands for all.
    AnyNan,
    /// And a zero may have the wrong sign.
    AnyZero,
}

pub const VIEWS: [View; 3] = [View::Exact, View::AnyNan, View::AnyZero];

/// An integer, a float or a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane<'t> {
    pub ty: Type,
    pub views: [Term<'t>; 3],
    pub poison: Term<'t>,
    /// For a pointer, [where it comes from](super::provenance).
    pub provenance: Option<Term<'t>>,
}

pub type Lanes<'t> = Vec<Lane<'t>>;

/// The type of a lane, and whether it is a pointer.
pub type Leaf = (Type, bool);

impl<'t> Lane<'t> {
    pub fn new(ty: Type, bits: Term<'t>) -> Lane<'t> {
        Lane { ty, views: [bits; 3], poison: bits.terms().truth(false), provenance: None }
    }

    pub fn integer(bits: Term<'t>) -> Lane<'t> {
        Lane::new(Type::int(bits.width()), bits)
    }

    /// Zero bits, or the null pointer.
    pub fn zero(terms: &'t Terms, (ty, is_pointer): Leaf) -> Lane<'t> {
        let provenance = is_pointer.then(|| super::provenance::no_object(terms));
        Lane { provenance, ..Lane::new(ty, terms.number(ty.bits, 0)) }
    }

    pub fn bits(self) -> Term<'t> {
        self.views[View::Exact as usize]
    }

    pub fn datum(self, view: View) -> Datum {
        Datum { ty: self.ty, value: self.views[view as usize].into(), poison: self.poison.into() }
    }

    pub fn poisoned_if(self, condition: Term<'t>) -> Lane<'t> {
        Lane { poison: self.poison | condition, ..self }
    }

    pub fn poisoned(self) -> Lane<'t> {
        self.poisoned_if(self.poison.like(1))
    }

    /// This lane if the condition holds, and otherwise the other.
    pub fn or_else(self, condition: Term<'t>, other: Lane<'t>) -> Lane<'t> {
        Lane {
            ty: self.ty,
            views: [0, 1, 2].map(|view| condition.select(self.views[view], other.views[view])),
            poison: condition.select(self.poison, other.poison),
            provenance: self.provenance.zip(other.provenance).map(|(own, other)| condition.select(own, other)),
        }
    }

    pub fn map(self, change: impl Fn(Term<'t>) -> Term<'t>) -> Lane<'t> {
        Lane {
            views: self.views.map(&change),
            poison: change(self.poison),
            provenance: self.provenance.map(&change),
            ..self
        }
    }

    pub fn terms(self) -> impl Iterator<Item = Term<'t>> {
        self.views.into_iter().chain([self.poison]).chain(self.provenance)
    }
}

pub fn either<'t>(condition: Term<'t>, then: &[Lane<'t>], otherwise: &[Lane<'t>]) -> Lanes<'t> {
    then.iter().zip(otherwise).map(|(then, otherwise)| then.or_else(condition, *otherwise)).collect()
}

/// The lane at an index, where a single lane stands for all.
pub fn broadcast<'t>(lanes: &[Lane<'t>], index: usize) -> Lane<'t> {
    lanes[index % lanes.len()]
}

pub fn leaves(module: &Module, ty: ir::Type) -> Modelled<Vec<Leaf>> {
    let pools = &module.pools;
    let Some(count) = pools.member_count(ty) else {
        return match (&pools[ty], Dictionary::ty(pools, ty)) {
            (TypeKind::Void, _) => Ok(Vec::new()),
            (TypeKind::Pointer { address_space: 0 }, _) => Ok(vec![(Type::int(module.layout.pointer_bits(0)), true)]),
            (_, Some(scalar)) => Ok(vec![(scalar, false)]),
            _ => unmodelled(format!("it uses the type `{}`", pools.display_type(ty))),
        };
    };
    let mut all = Vec::new();
    for member in (0..count).filter_map(|index| pools.member_type(ty, index)) {
        all.extend(leaves(module, member)?);
        if all.len().max(count as usize) > MAX_LANES {
            return unmodelled(format!("a value has more than {MAX_LANES} parts"));
        }
    }
    Ok(all)
}

/// Where the member that some indexes select starts among the lanes of an aggregate.
pub fn position(module: &Module, mut ty: ir::Type, indices: &[u32]) -> Modelled<usize> {
    let mut start = 0;
    for index in indices.iter().copied().map(u64::from) {
        for earlier in (0..index).filter_map(|earlier| module.pools.member_type(ty, earlier)) {
            start += leaves(module, earlier)?.len();
        }
        ty = module.pools.member_type(ty, index).unwrap_or(ty);
    }
    Ok(start)
}
