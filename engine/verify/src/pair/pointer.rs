//! The arithmetic of addresses. A pointer may lie outside its object, unless a flag says that it does not.

use super::execute::Execution;
use super::lane::Lane;
use super::{Modelled, unmodelled};
use crate::solver::Term;
use rulec_dsl::{Primitive, Type};
use rulec_ir::{self as ir, Flags, Module, TypeKind};

/// An address as a base and a constant.
pub fn split_address(address: Term<'_>) -> (Term<'_>, Term<'_>) {
    let sum = address.as_binary(Primitive::Add).filter(|(_, offset)| offset.known().is_some());
    sum.unwrap_or((address, address.like(0)))
}

/// A sum that has its constant outermost, so that the distance between neighbouring addresses is plain to see.
pub fn displaced<'t>(address: Term<'t>, offset: Term<'t>) -> Term<'t> {
    let ((base, constant), (rest, more)) = (split_address(address), split_address(offset));
    base + rest + (constant + more)
}

impl<'t> Execution<'_, 't> {
    /// One lane of a `getelementptr`.
    pub fn element_address(&mut self, source: ir::Type, flags: Flags, lanes: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        let (objects, terms, base) = (self.setting.objects, self.setting.terms, lanes[0]);
        let (is_signed, is_unsigned) = (flags.intersects(Flags::INBOUNDS | Flags::NUSW), flags.contains(Flags::NUW));
        let wrapping = (flags & Flags::NUW) | if is_signed { Flags::NSW } else { Flags::empty() };
        let (zero, mut pointer) = (base.bits().like(0), base);
        let (mut total, mut in_bounds) = (Lane::integer(zero), objects.covers(base, zero));
        for offset in self.offsets(source, wrapping, base.ty, &lanes[1..])? {
            total = self.flagged("add", wrapping, base.ty, &[total, offset])?;
            let (old, new) = (pointer.bits(), displaced(pointer.bits(), offset.bits()));
            let stays_inside = objects.covers(pointer, offset.bits()).is(1) && offset.bits().sign().is(0);
            let carries = terms.truth(!stays_inside) & new.below(old);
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
        let (Module { pools, layout, .. }, terms) = (self.module, self.setting.terms);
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
                Some(outer)
                    if matches!(pools[outer], TypeKind::Vector { .. }) && !self.module.is_packed_exactly(inner) =>
                {
                    return unmodelled("it indexes a vector whose lanes lie closer than the elements of an array");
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
