//! Where a pointer comes from: the *object* that it may access, and its *basis*, the parameter that it is derived from.
//!
//! Both are numbers, and a term for one is always a tree of selections. A leaf is a constant, or for an object also an
//! unknown whose top bit is clear. So the leaves show, without a solver, which local objects a pointer can be in.
//!
//! | Object | Is |
//! |---|---|
//! | 0 | None, as for null |
//! | Below `FIRST_LOCAL` | *Outside*: a global, or an object of the caller or of a callee |
//! | From `FIRST_LOCAL` | *Local*: a stack slot, the copy of a `byval` argument, or what `malloc` gave |
//! | `ANY` | Whichever is at the address, for a pointer that was made from an integer |

use super::lane::Lane;
use crate::solver::{Term, Terms};
use rulec_dsl::Primitive;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub const OBJECT_BITS: u32 = 16;
/// A basis is one more than the position of its parameter, or zero.
pub const BASIS_BITS: u32 = 8;
pub const FIRST_LOCAL: u32 = 1 << (OBJECT_BITS - 1);
pub const ANY: u32 = (1 << OBJECT_BITS) - 1;

pub fn numbered(terms: &Terms, object: u32) -> Term<'_> {
    terms.number(OBJECT_BITS, object.into())
}

/// The provenance of a pointer into an object that is derived from no parameter.
pub fn of_object(object: Term<'_>) -> Term<'_> {
    object.resize(BASIS_BITS + OBJECT_BITS)
}

/// The provenance of null.
pub fn no_object(terms: &Terms) -> Term<'_> {
    of_object(numbered(terms, 0))
}

/// The provenance of a pointer that was made from an integer.
pub fn any_object(terms: &Terms) -> Term<'_> {
    of_object(numbered(terms, ANY))
}

/// An object that is outside, or none, from the low bits of an unknown.
pub fn outside(unknown: Term<'_>) -> Term<'_> {
    unknown.resize(OBJECT_BITS - 1).resize(OBJECT_BITS)
}

pub fn is_local(object: u32) -> bool {
    (FIRST_LOCAL..ANY).contains(&object)
}

/// The value of a leaf that is constant.
pub fn number(leaf: Term) -> Option<u32> {
    Some(leaf.known()?.to_u64()? as u32)
}

/// A tree of selections with something else for each leaf.
pub fn by_leaf<'t>(tree: Term<'t>, mut change: impl FnMut(Term<'t>) -> Term<'t>) -> Term<'t> {
    fn visit<'t>(
        tree: Term<'t>,
        change: &mut dyn FnMut(Term<'t>) -> Term<'t>,
        done: &mut FxHashMap<Term<'t>, Term<'t>>,
    ) -> Term<'t> {
        let Some((Primitive::Select, parts)) = tree.application() else { return change(tree) };
        if !done.contains_key(&tree) {
            let new = parts[0].select(visit(parts[1], change, done), visit(parts[2], change, done));
            done.insert(tree, new);
        }
        done[&tree]
    }
    visit(tree, &mut change, &mut FxHashMap::default())
}

/// Whether a tree is a constant that passes a test.
pub fn is_one_that<'t>(tree: Term<'t>, test: impl Fn(u32) -> bool) -> Term<'t> {
    by_leaf(tree, |leaf| tree.terms().truth(number(leaf).is_some_and(&test)))
}

/// The leaves that are constant.
pub fn numbers(tree: Term) -> BTreeSet<u32> {
    let mut found = BTreeSet::new();
    by_leaf(tree, |leaf| {
        found.extend(number(leaf));
        leaf
    });
    found
}

pub fn locals(object: Term) -> impl Iterator<Item = u32> + use<> {
    numbers(object).into_iter().filter(|number| is_local(*number))
}

pub fn is_outside(object: Term<'_>) -> Term<'_> {
    !is_one_that(object, |number| number >= FIRST_LOCAL)
}

pub fn same_object<'t>(first: Term<'t>, second: Term<'t>) -> Term<'t> {
    match () {
        () if first.known().is_some() => by_leaf(second, |leaf| leaf.equals(first)),
        () if second.known().is_some() => same_object(second, first),
        () => first.equals(second),
    }
}

impl<'t> Lane<'t> {
    fn origin(self) -> Term<'t> {
        self.provenance.unwrap_or_else(|| no_object(self.poison.terms()))
    }

    pub fn object(self) -> Term<'t> {
        self.origin().slice(0, OBJECT_BITS)
    }

    pub fn basis(self) -> Term<'t> {
        self.origin().slice(OBJECT_BITS, BASIS_BITS)
    }

    pub fn is_from_integer(self) -> Term<'t> {
        is_one_that(self.object(), |number| number == ANY)
    }
}

/// Whether the second of two pointers with one address can access all that the first can.
pub fn keeps_provenance<'t>(source: Lane<'t>, target: Lane<'t>) -> Term<'t> {
    let (own, other) = (source.object(), target.object());
    same_object(own, other) | same_object(own, own.like(0)) | target.is_from_integer()
}

/// Whether the second of two pointers is made from an integer, and the first is derived from an object.
pub fn forgets_object<'t>(source: Lane<'t>, target: Lane<'t>) -> Term<'t> {
    let own = source.object();
    target.is_from_integer() & !source.is_from_integer() & !same_object(own, own.like(0))
}
