//! A scalar as it lies in memory, and its bytes.

use crate::pair::lane::Lane;
use crate::pair::provenance::no_object;
use crate::solver::{Term, Terms};
use rulec_dsl::Type;

/// Its width is a whole number of bytes, and it always has a provenance, which is that of null unless it is a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell<'t> {
    pub lane: Lane<'t>,
    /// A mask of the bits that are `undef`. They get their choices only when they are loaded.
    pub blank: Term<'t>,
    /// Whether any of its bytes was stored as an integer or a float.
    pub is_integer: Term<'t>,
}

impl<'t> Cell<'t> {
    pub fn of(lane: Lane<'t>) -> Cell<'t> {
        let provenance = lane.provenance.or(Some(no_object(lane.poison.terms())));
        let is_integer = lane.poison.like(lane.provenance.is_none().into());
        Cell { lane: Lane { provenance, ..lane }, blank: lane.bits().like(0), is_integer }
    }

    pub fn uninitialised(terms: &'t Terms, width: u32) -> Cell<'t> {
        Cell {
            blank: terms.number(width, -1),
            is_integer: terms.truth(false),
            ..Cell::of(Lane::integer(terms.number(width, 0)))
        }
    }

    pub fn size(self) -> u64 {
        u64::from(self.lane.ty.bits / 8)
    }

    pub fn or_else(self, condition: Term<'t>, other: Cell<'t>) -> Cell<'t> {
        Cell {
            lane: self.lane.or_else(condition, other.lane),
            blank: condition.select(self.blank, other.blank),
            is_integer: condition.select(self.is_integer, other.is_integer),
        }
    }

    fn with_bits(self, ty: Type, take: impl Fn(Term<'t>) -> Term<'t>) -> Cell<'t> {
        Cell { lane: Lane { ty, views: [take(self.lane.bits()); 3], ..self.lane }, blank: take(self.blank), ..self }
    }

    /// What is read with a type at an offset.
    pub fn part(self, offset: u64, ty: Type, is_big_endian: bool) -> Cell<'t> {
        if ty == self.lane.ty {
            return self;
        }
        let low = if is_big_endian { self.lane.ty.bits - ty.bits - 8 * offset as u32 } else { 8 * offset as u32 };
        self.with_bits(ty, |whole| whole.slice(low, ty.bits))
    }

    /// The byte at an offset that is not known, but within the cell.
    pub fn byte_at(self, offset: Term<'t>, is_big_endian: bool) -> Cell<'t> {
        let width = self.lane.ty.bits;
        let offset = offset.resize(self.size().next_power_of_two().ilog2().max(1)).resize(width);
        let index = if is_big_endian { offset.like(self.size() as i64 - 1) - offset } else { offset };
        let amount = index << index.like(3);
        let byte = |whole: Term<'t>| if whole.is(-1) || width == 8 { whole } else { whole >> amount }.slice(0, 8);
        self.with_bits(Type::int(8), byte)
    }

    /// The value that some bytes make, from the lowest address. It has a provenance only if they all have the same.
    pub fn joined(bytes: &[Cell<'t>], ty: Type, is_big_endian: bool) -> Cell<'t> {
        let (first, terms) = (bytes[0].lane, bytes[0].blank.terms());
        let join = |part: fn(&Cell<'t>) -> Term<'t>| {
            let add = |earlier: Term<'t>, next: Term<'t>| {
                if is_big_endian { earlier.concat(next) } else { next.concat(earlier) }
            };
            bytes[1..].iter().map(part).fold(part(&bytes[0]), add)
        };
        let origin = |byte: &Cell<'t>| byte.lane.provenance.unwrap_or(no_object(terms));
        let agree = terms.all(bytes.iter().map(|byte| origin(byte).equals(origin(&bytes[0]))));
        let lane = Lane {
            ty,
            views: [join(|byte| byte.lane.bits()); 3],
            poison: terms.any(bytes.iter().map(|byte| byte.lane.poison)),
            provenance: first.provenance.map(|own| agree.select(own, no_object(terms))),
        };
        Cell { lane, blank: join(|byte| byte.blank), is_integer: terms.any(bytes.iter().map(|byte| byte.is_integer)) }
    }
}
