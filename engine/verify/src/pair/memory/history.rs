//! The contents of memory, as the writes that led to them.
//!
//! A *version* is a write on top of an earlier version. A read walks back through the writes, and gives a chain of
//! selections: after `store 1, %p` and `store 2, %q`, a load from `%p` is `if %p == %q then 2 else 1`. The chain ends at
//! the first write that surely covers the place, or else in a table of unknown bytes. Whole values are kept where the
//! sizes and alignments allow that, and otherwise the read goes byte by byte.
//!
//! Equal versions are one, so two runs that do the same get the same terms.

use super::Cell;
use crate::pair::lane::Lane;
use crate::pair::objects::{Objects, TIME_BITS};
use crate::pair::pointer::{displaced, split_address};
use crate::pair::provenance::{self, OBJECT_BITS, numbered, same_object};
use crate::pair::table::Table;
use crate::solver::Term;
use rulec_dsl::Type;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

const VERSION_BITS: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place<'t> {
    pub object: Term<'t>,
    pub address: Term<'t>,
    /// What the address is a multiple of, unless the behaviour is undefined.
    pub align: u64,
}

/// One of the histories that a pointer may lead to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region<'t> {
    pub when: Term<'t>,
    pub object: Term<'t>,
    pub version: Version,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Write<'t> {
    /// What the caller or a callee left, with the local objects that it may point to.
    Unknown {
        time: Term<'t>,
        escaped: Vec<(u32, Term<'t>)>,
    },
    /// The same byte everywhere.
    Uniform(Cell<'t>),
    Store {
        before: Version,
        at: Place<'t>,
        cell: Cell<'t>,
    },
    Copy {
        before: Version,
        at: Place<'t>,
        length: Term<'t>,
        from: Vec<Region<'t>>,
        origin: Term<'t>,
    },
    /// One object has the contents of another version.
    Clobber {
        before: Version,
        object: Term<'t>,
        after: Version,
    },
    Merge {
        condition: Term<'t>,
        then: Version,
        otherwise: Version,
    },
}

pub struct History<'a, 't> {
    pub objects: &'a Objects<'a, 't>,
    /// Whether unknown bytes may be `undef`.
    pub(super) has_undef: bool,
    /// Whether a run has looked at an unknown byte or at a callee's result.
    pub has_met_foreign: std::cell::Cell<bool>,
    writes: RefCell<Vec<Rc<Write<'t>>>>,
    versions: RefCell<FxHashMap<Rc<Write<'t>>, Version>>,
    /// For each version, a term that selects the number of the one among those merged into it that applies.
    selectors: RefCell<Vec<Term<'t>>>,
    selected: RefCell<FxHashMap<Term<'t>, Version>>,
    reads: RefCell<FxHashMap<(Version, Place<'t>, Type), Cell<'t>>>,
    /// The terms that say whether two accesses meet, and the bytes that depend on that. Few proofs look inside them.
    pub cut_points: RefCell<Vec<Term<'t>>>,
}

impl<'t> Place<'t> {
    pub fn of(pointer: Lane<'t>, align: u64) -> Place<'t> {
        Place { object: pointer.object(), address: pointer.bits(), align }
    }

    pub fn plus(self, offset: u64) -> Place<'t> {
        let align = if offset == 0 { self.align } else { self.align.min(1 << offset.trailing_zeros()) };
        Place { address: displaced(self.address, self.address.like(offset as i64)), align, ..self }
    }

    /// How far it is above another, if that is constant.
    fn distance(self, other: Place<'t>) -> Option<i128> {
        let ((base, offset), (other_base, other_offset)) = (split_address(self.address), split_address(other.address));
        (base == other_base).then(|| Some((offset - other_offset).known()?.to_i64()?.into()))?
    }
}

/// An object that the caller or a callee chooses: one outside, or a local one that has escaped.
pub fn foreign_object<'t>(unknown: Term<'t>, escaped: &[(u32, Term<'t>)]) -> Term<'t> {
    escaped.iter().fold(provenance::outside(unknown), |rest, (local, when)| {
        let local = numbered(unknown.terms(), *local);
        (*when & unknown.equals(local)).select(local, rest)
    })
}

impl<'a, 't> History<'a, 't> {
    pub fn new(objects: &'a Objects<'a, 't>, has_undef: bool) -> Self {
        let (has_met_foreign, writes, versions, selectors, selected, reads, cut_points) = Default::default();
        History { objects, has_undef, has_met_foreign, writes, versions, selectors, selected, reads, cut_points }
    }

    pub fn add(&self, write: Write<'t>) -> Version {
        *self.versions.borrow_mut().entry(Rc::new(write)).or_insert_with_key(|write| {
            let version = Version(self.writes.borrow().len());
            let selector = match **write {
                Write::Merge { condition, then, otherwise } => {
                    condition.select(self.selector(then), self.selector(otherwise))
                }
                _ => self.objects.terms.number(VERSION_BITS, version.0 as i64),
            };
            self.writes.borrow_mut().push(write.clone());
            self.selectors.borrow_mut().push(selector);
            *self.selected.borrow_mut().entry(selector).or_insert(version)
        })
    }

    /// Two versions are the same wherever their selectors are.
    pub fn selector(&self, version: Version) -> Term<'t> {
        self.selectors.borrow()[version.0]
    }

    pub fn selected_by(&self, selector: Term<'t>) -> Option<Version> {
        self.selected.borrow().get(&selector).copied()
    }

    pub fn write(&self, version: Version) -> Rc<Write<'t>> {
        self.writes.borrow()[version.0].clone()
    }

    pub fn at_entry(&self) -> Version {
        self.add(Write::Unknown { time: self.objects.terms.number(TIME_BITS, 0), escaped: Vec::new() })
    }

    pub fn merge(&self, condition: Term<'t>, then: Version, otherwise: Version) -> Version {
        match condition.as_complement() {
            _ if then == otherwise || condition.is(1) => then,
            _ if condition.is(0) => otherwise,
            Some(opposite) => self.merge(opposite, otherwise, then),
            None => self.add(Write::Merge { condition, then, otherwise }),
        }
    }

    pub fn is_big_endian(&self) -> bool {
        self.objects.sides[0].module.layout.is_big_endian()
    }

    /// Reads from whichever region applies. There must be at least one.
    pub fn read_any(&self, regions: &[Region<'t>], place: Place<'t>, ty: Type) -> Cell<'t> {
        let read = |region: &Region<'t>| self.read(region.version, Place { object: region.object, ..place }, ty);
        regions[1..].iter().fold(read(&regions[0]), |rest, region| read(region).or_else(region.when, rest))
    }

    /// The width of the type is a whole number of bytes.
    pub fn read(&self, version: Version, place: Place<'t>, ty: Type) -> Cell<'t> {
        let place = if ty.bits == 8 { Place { align: 1, ..place } } else { place };
        if let Some(cell) = self.reads.borrow().get(&(version, place, ty)) {
            return *cell;
        }
        let cell = self.whole(version, place, ty).unwrap_or_else(|| {
            let byte = |offset: u32| self.read(version, place.plus(offset.into()), Type::int(8));
            Cell::joined(&(0..ty.bits / 8).map(byte).collect::<Vec<_>>(), ty, self.is_big_endian())
        });
        // Null is the same however it was stored.
        let is_null = ty.bits == self.objects.width && cell.lane.bits().is(0);
        let cell = if is_null { Cell { is_integer: cell.is_integer.like(0), ..cell } } else { cell };
        self.reads.borrow_mut().insert((version, place, ty), cell);
        cell
    }

    /// `None` if the bytes must be read one by one, which is never so for a single byte.
    fn whole(&self, version: Version, place: Place<'t>, ty: Type) -> Option<Cell<'t>> {
        let (size, earlier) = (u64::from(ty.bits / 8), |version: &Version| self.read(*version, place, ty));
        let (before, hit, cell) = match &*self.write(version) {
            Write::Unknown { time, escaped } => return (size == 1).then(|| self.unknown_byte(*time, escaped, place)),
            Write::Uniform(byte) => return (size == 1).then_some(*byte),
            Write::Merge { condition, then, otherwise } => {
                return Some(earlier(then).or_else(*condition, earlier(otherwise)));
            }
            Write::Clobber { before, object, after } => (*before, same_object(*object, place.object), earlier(after)),
            Write::Store { before, at, cell } => {
                let hit = self.meeting(place, size, *at, self.objects.word(cell.size()))?;
                let cell = match place.distance(*at) {
                    _ if hit.is(0) => return Some(earlier(before)),
                    Some(offset) => cell.part(offset as u64, ty, self.is_big_endian()),
                    None if size == cell.size() => cell.part(0, ty, false),
                    None => cell.byte_at(place.address - at.address, self.is_big_endian()),
                };
                (*before, hit, cell)
            }
            Write::Copy { before, at, length, from, origin } => {
                let hit = self.meeting(place, size, *at, *length)?;
                if hit.is(0) {
                    return Some(earlier(before));
                }
                let offset = place.distance(*at).map_or(place.address - at.address, |it| origin.like(it as i64));
                (
                    *before,
                    hit,
                    self.read_any(from, Place { address: displaced(*origin, offset), align: 1, ..place }, ty),
                )
            }
        };
        if hit.is(1) {
            return Some(cell);
        }
        let cell = cell.or_else(hit, earlier(&before));
        self.cut_points.borrow_mut().extend([hit].into_iter().chain((size == 1).then(|| cell.lane.bits())));
        Some(cell)
    }

    /// Whether a read lies within a write. It is `None` if only a part of the read might.
    fn meeting(&self, read: Place<'t>, size: u64, written: Place<'t>, length: Term<'t>) -> Option<Term<'t>> {
        let (is_same, known) = (same_object(read.object, written.object), length.known().and_then(|it| it.to_u64()));
        let is_aligned = size.is_power_of_two() && read.align.min(written.align) >= size;
        Some(match (read.distance(written), known.map(i128::from), i128::from(size)) {
            _ if is_same.is(0) => is_same,
            (Some(offset), Some(length), size) if offset >= length || offset + size <= 0 => is_same.like(0),
            (Some(offset), Some(length), size) if offset >= 0 && offset + size <= length => is_same,
            (None, ..) if is_aligned && known == Some(size) => is_same & read.address.equals(written.address),
            (_, _, 1) => is_same & (read.address - written.address).below(length),
            _ => return None,
        })
    }

    fn unknown_byte(&self, time: Term<'t>, escaped: &[(u32, Term<'t>)], place: Place<'t>) -> Cell<'t> {
        let offset = self.objects.known_offset(place.object, place.address).zip(provenance::number(place.object));
        offset.and_then(|(offset, object)| self.constant_byte(object, offset)).unwrap_or_else(|| {
            let mut byte = self.tabled_byte([time, place.object, place.address]);
            let unknown = Table::ByteObject.at(time.terms(), OBJECT_BITS, &[time, place.object, place.address]);
            byte.lane.provenance = Some(provenance::of_object(foreign_object(unknown, escaped)));
            byte
        })
    }

    /// The byte that the tables have for a time, an object and an address.
    pub(super) fn tabled_byte(&self, key: [Term<'t>; 3]) -> Cell<'t> {
        let at = |table: Table, width| table.at(self.objects.terms, width, &key);
        let provenance = Some(provenance::of_object(provenance::outside(at(Table::ByteObject, OBJECT_BITS))));
        let byte =
            Cell::of(Lane { provenance, ..Lane::integer(at(Table::Byte, 8)).poisoned_if(at(Table::ByteIsPoison, 1)) });
        self.has_met_foreign.set(true);
        if self.has_undef { Cell { blank: at(Table::Undef, 8), ..byte } } else { byte }
    }
}
