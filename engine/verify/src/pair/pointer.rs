//! Pointers: an address, and the number of the object that it was derived from.
//!
//! Each global variable is an object, and each pointer argument brings one more of unknown place and size. An argument
//! may belong to any of them, or to none, and may lie outside its object.

use super::execute::Execution;
use super::lane::Lane;
use super::{Modelled, known, unmodelled};
use crate::solver::{Term, Terms};
use rulec_dsl::Type;
use rulec_ir::{self as ir, Flags, Global, Linkage, Module, TypeKind};

const NUMBER_BITS: u32 = 24;

/// The provenance of null.
pub fn no_object(terms: &Terms) -> Term<'_> {
    terms.number(NUMBER_BITS, 0)
}

/// The provenance of a pointer that was made from an integer.
pub fn any_object(terms: &Terms) -> Term<'_> {
    terms.number(NUMBER_BITS, -1)
}

struct Object<'t> {
    global: Option<Global>,
    start: Term<'t>,
    size: Term<'t>,
}

/// Object `n` is at index `n - 1`.
pub struct Objects<'t> {
    terms: &'t Terms,
    list: Vec<Object<'t>>,
    /// What holds of the objects and of the arguments' provenance.
    pub facts: Term<'t>,
}

impl<'t> Objects<'t> {
    pub fn new(module: &Module, terms: &'t Terms) -> Objects<'t> {
        let mut objects = Objects { terms, list: Vec::new(), facts: terms.truth(true) };
        let width = module.layout.pointer_bits(0);
        for (global, data) in &module.globals {
            let is_plain = known::is_plain_variable(&module.pools, data)
                && data.linkage != Linkage::ExternWeak
                && data.address_space == 0;
            if !is_plain || !module.pools.is_sized(data.value_type) || module.pools.is_scalable(data.value_type) {
                continue;
            }
            let declared = terms.number(width, module.layout.size(&module.pools, data.value_type) as i64);
            let may_be_larger = data.is_declaration() || module.is_interposable(global);
            let (start, size) = (terms.variable(width), if may_be_larger { terms.variable(width) } else { declared });
            let align = data.align.unwrap_or_else(|| module.layout.abi_align(&module.pools, data.value_type));
            let mut facts = (start & start.like(align.bytes() as i64 - 1)).is_zero() & !size.below(declared);
            let is_unique = |global: Global| module.globals[global].unnamed_address.is_none();
            for other in objects.list.iter().filter(|other| is_unique(global) && other.global.is_some_and(is_unique)) {
                facts = facts & !(start.below(other.start + other.size) & other.start.below(start + size));
            }
            objects.add(Object { global: Some(global), start, size }, facts);
        }
        objects
    }

    /// No object holds null or wraps around, and none is larger than half of the address space.
    fn add(&mut self, object: Object<'t>, facts: Term<'t>) {
        let Object { start, size, .. } = object;
        self.facts = self.facts & facts & !start.is_zero() & !size.sign() & !(start + size).below(start);
        self.list.push(object);
    }

    /// The provenance of a new argument.
    pub fn add_argument(&mut self, width: u32) -> Term<'t> {
        let number = self.terms.variable(NUMBER_BITS);
        let is_known = !number.like(self.list.len() as i64 + 1).below(number);
        self.add(
            Object { global: None, start: self.terms.variable(width), size: self.terms.variable(width) },
            is_known,
        );
        number
    }

    pub fn address_of(&self, global: Global) -> Option<Lane<'t>> {
        let (index, object) = self.list.iter().enumerate().find(|(_, object)| object.global == Some(global))?;
        Some(Lane { provenance: Some(self.terms.number(NUMBER_BITS, index as i64 + 1)), ..Lane::integer(object.start) })
    }

    /// Whether so many bytes from a pointer lie within its object. The address after the object's end counts.
    pub fn covers(&self, pointer: Lane<'t>, bytes: Term<'t>) -> Term<'t> {
        let (address, number) = (pointer.bits(), pointer.provenance.unwrap_or(no_object(self.terms)));
        let (mut start, mut size) = (address.like(0), address.like(0));
        for (own, object) in (1..).zip(&self.list) {
            let is_own = number.equals(number.like(own));
            (start, size) = (is_own.select(object.start, start), is_own.select(object.size, size));
        }
        let offset = address - start;
        let is_within = !size.below(offset) & !(size - offset).below(bytes);
        is_within | number.equals(any_object(self.terms)) & !address.is_zero()
    }
}

/// Whether the second of two pointers with one address can access all that the first can.
pub fn keeps_provenance<'t>(source: Lane<'t>, target: Lane<'t>) -> Term<'t> {
    let terms = source.poison.terms();
    let Some((own, other)) = source.provenance.zip(target.provenance) else { return terms.truth(true) };
    own.equals(other) | own.equals(no_object(terms)) | other.equals(any_object(terms)) | source.bits().is_zero()
}

/// Whether the second of two pointers is made from an integer, and the first is derived from an object.
pub fn forgets_object<'t>(source: Lane<'t>, target: Lane<'t>) -> Term<'t> {
    let terms = source.poison.terms();
    let Some((own, other)) = source.provenance.zip(target.provenance) else { return terms.truth(false) };
    other.equals(any_object(terms)) & !own.equals(other) & !own.equals(no_object(terms)) & !source.bits().is_zero()
}

impl<'t> Execution<'_, 't> {
    /// One lane of a `getelementptr`.
    pub fn element_address(&mut self, source: ir::Type, flags: Flags, lanes: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        let (objects, terms, base) = (&self.setting.objects, self.setting.terms, lanes[0]);
        let (is_signed, is_unsigned) = (flags.intersects(Flags::INBOUNDS | Flags::NUSW), flags.contains(Flags::NUW));
        let wrapping = (flags & Flags::NUW) | if is_signed { Flags::NSW } else { Flags::empty() };
        let (zero, mut pointer) = (base.bits().like(0), base);
        let (mut total, mut in_bounds) = (Lane::integer(zero), objects.covers(base, zero));
        for offset in self.offsets(source, wrapping, base.ty, &lanes[1..])? {
            total = self.flagged("add", wrapping, base.ty, &[total, offset])?;
            let (old, new) = (pointer.bits(), base.bits() + total.bits());
            let carries = new.below(old);
            let wraps = terms.truth(is_unsigned) & carries | terms.truth(is_signed) & (carries ^ offset.bits().sign());
            pointer = Lane { views: [new; 3], ..pointer.poisoned_if(total.poison | wraps) };
            in_bounds = in_bounds & objects.covers(pointer, zero);
        }
        let stays = terms.all(lanes[1..].iter().map(|index| index.bits().is_zero()));
        let is_poison = terms.any(lanes.iter().map(|lane| lane.poison));
        Ok(pointer.poisoned_if(is_poison | terms.truth(flags.contains(Flags::INBOUNDS)) & !stays & !in_bounds))
    }

    /// What each index adds to the address.
    fn offsets(
        &mut self,
        source: ir::Type,
        wrapping: Flags,
        word: Type,
        indices: &[Lane<'t>],
    ) -> Modelled<Vec<Lane<'t>>> {
        let (Module { pools, layout, .. }, terms) = (self.setting.module, self.setting.terms);
        if layout.index_bits(0) != word.bits || pools.is_scalable(source) {
            return unmodelled("it computes addresses with scalable sizes or narrow indexes");
        }
        let number = |number: u64| Lane::integer(terms.number(word.bits, number as i64));
        let (mut outer, mut offsets) = (None, Vec::new());
        for &index in indices {
            let field = index.bits().known().and_then(|bits| bits.to_u64()).unwrap_or(0);
            let inner = outer.and_then(|outer| pools.member_type(outer, field)).unwrap_or(source);
            offsets.push(match outer {
                Some(outer) if matches!(pools[outer], TypeKind::Struct { .. }) => {
                    number(layout.field_offset(pools, outer, field as usize))
                }
                _ => {
                    let count = match index.ty.bits.cmp(&word.bits) {
                        std::cmp::Ordering::Less => self.named("sext", word, &[index])?,
                        std::cmp::Ordering::Equal => index,
                        std::cmp::Ordering::Greater => self.flagged("trunc", wrapping, word, &[index])?,
                    };
                    self.flagged("mul", wrapping, word, &[count, number(layout.size(pools, inner))])?
                }
            });
            outer = Some(inner);
        }
        Ok(offsets)
    }
}
