//! The contents of constant globals. A read at a known offset gives them directly. Any other read goes to the tables
//! of unknown bytes, and is corrected by a fact if a counterexample misuses it.

use super::{Cell, History};
use crate::pair::lane::Lane;
use crate::pair::objects::TIME_BITS;
use crate::pair::pointer::displaced;
use crate::pair::provenance::numbered;
use crate::pair::table::Table;
use crate::pair::{Modelled, unmodelled};
use crate::solver::{Model, Term};
use rulec_dsl::{Bits, Type};
use rulec_ir::{self as ir, Constant, ConstantKind, Kind, Module, TypeKind};
use std::collections::BTreeSet;

/// A fact about a constant of up to this size gives all its bytes, and for a larger one only the byte that was misread.
const MAX_SPELLED_BYTES: u64 = 128;

impl<'t> History<'_, 't> {
    /// `None` unless the object is a constant with a known byte there.
    pub(super) fn constant_byte(&self, object: u32, offset: u64) -> Option<Cell<'t>> {
        let symbol = self.objects.symbol(object)?;
        let (Module { pools, layout, .. }, terms) = (self.objects.sides[symbol.side].module, self.objects.terms);
        let (mut constant, mut offset) = (symbol.contents?, offset);
        if offset >= layout.size(pools, pools[constant].ty) {
            return None;
        }
        loop {
            let ty = pools[constant].ty;
            let (index, start) = match pools[ty] {
                _ if pools[constant].kind == ConstantKind::Zero => {
                    return Some(Cell::of(Lane::integer(terms.number(8, 0))));
                }
                _ if offset >= layout.store_size(pools, ty) => return Some(Cell::uninitialised(terms, 8)),
                TypeKind::Struct { .. } => {
                    let offsets = &layout.struct_layout(pools, ty).offsets;
                    let index = offsets.iter().rposition(|start| *start <= offset)?;
                    (index as u64, offsets[index])
                }
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                    let stride = layout.size(pools, element);
                    if matches!(pools[ty], TypeKind::Vector { .. }) && layout.size_in_bits(pools, element) != 8 * stride
                    {
                        return None;
                    }
                    (offset / stride, offset - offset % stride)
                }
                _ => return Some(self.scalar(symbol.side, constant)?.part(offset, Type::int(8), self.is_big_endian())),
            };
            (constant, offset) = (pools.member(constant, index)?, offset - start);
        }
    }

    fn scalar(&self, side: usize, constant: Constant) -> Option<Cell<'t>> {
        let (module, terms) = (self.objects.sides[side].module, self.objects.terms);
        let data = &module.pools[constant];
        let width = Some(module.layout.size_in_bits(&module.pools, data.ty) as u32).filter(|width| width % 8 == 0)?;
        Some(Cell::of(match &data.kind {
            ConstantKind::Undef => return Some(Cell::uninitialised(terms, width)),
            ConstantKind::Poison => Lane::integer(terms.number(width, 0)).poisoned(),
            ConstantKind::Global(global) => self.objects.address_of(side, *global).ok()?,
            ConstantKind::Expression(expression) if let Kind::GetElementPtr { source } = expression.kind => {
                let indices = expression.operands[1..].iter().copied().map(ir::Value::from);
                let offset = module.element_offset(source, indices).filter(|offset| offset.scaled.is_empty())?.constant;
                let base = self.scalar(side, expression.operands[0])?.lane;
                let pointer = Lane { views: [displaced(base.bits(), base.bits().like(offset)); 3], ..base };
                let is_plain = offset >= 0 && self.objects.covers(pointer, self.objects.word(0)).is(1);
                Some(pointer).filter(|_| is_plain && expression.in_range.is_none())?
            }
            _ => Lane::integer(terms.constant(Bits::from_bytes(width, &module.pools.to_bits(constant)?.to_bytes_le()))),
        }))
    }

    /// The facts about constants that bear on what some lookups read under a model.
    pub fn constant_facts(&self, lookups: &[Term<'t>], model: &Model<'t>) -> Modelled<Vec<Term<'t>>> {
        let tables = [Table::Byte, Table::ByteIsPoison, Table::ByteObject, Table::Undef];
        let is_byte = |term| tables.iter().any(|table| table.first_gives(term));
        let keys = lookups.iter().filter(|lookup| is_byte(**lookup)).map(|lookup| lookup.operands());
        let keys: BTreeSet<_> = keys.map(|key| [key[0], key[1], key[2]]).collect();
        let mut facts = Vec::new();
        for global in self.objects.globals().filter(|global| self.objects.is_constant(*global)) {
            let object = numbered(self.objects.terms, global);
            let meetings: Vec<_> = keys.iter().map(|key| key[1].equals(object)).collect();
            for ((key, is_it), holds) in keys.iter().zip(&meetings).zip(model.values(&meetings)) {
                if !holds.is_zero() || is_it.has_choice() {
                    facts.push(is_it.implies(self.agreement(global, *key, model)?));
                }
            }
        }
        Ok(facts)
    }

    /// That the byte in the tables is the one that a constant has.
    fn agreement(&self, global: u32, key: [Term<'t>; 3], model: &Model<'t>) -> Modelled<Term<'t>> {
        let (objects, found) = (self.objects, self.tabled_byte(key));
        let is = |wanted: Cell<'t>| {
            let (own, other) = (found.lane, wanted.lane);
            let has_value = own.bits().equals(other.bits()) & own.object().equals(other.object());
            let has_mask = if self.has_undef { found.blank.equals(wanted.blank) } else { has_value.like(1) };
            own.poison.equals(other.poison) & has_mask & (has_value | wanted.blank.equals(wanted.blank.like(-1)))
        };
        let Some(symbol) = objects.symbol(global).filter(|symbol| symbol.contents.is_some()) else {
            return Ok(is(self.tabled_byte([objects.terms.number(TIME_BITS, 0), key[1], key[2]])));
        };
        let offset = key[2] - objects.start_of(global).bits();
        let size = objects.least_size(global).and_then(|size| size.known()?.to_u64()).unwrap_or(0);
        let read = model.value(offset).to_u64().unwrap_or(u64::MAX);
        let offsets = if size <= MAX_SPELLED_BYTES { 0..size } else { read..read.saturating_add(1).min(size) };
        let mut cases = Vec::new();
        for at in offsets {
            match self.constant_byte(global, at) {
                Some(byte) => cases.push(offset.equals(objects.word(at)).implies(is(byte))),
                None if at != read => {}
                None => {
                    let name = objects.sides[symbol.side].module.display_global(symbol.global);
                    return unmodelled(format!("the model does not know all bytes of `{name}`"));
                }
            }
        }
        Ok(objects.terms.all(cases))
    }
}
