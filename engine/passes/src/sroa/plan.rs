//! Decides where a slot is cut, and what each piece becomes.
//!
//! Integers, copies and fills can be cut at any byte. Other values are kept whole, so their accesses form one piece
//! wherever they overlap.

use super::bits::is_convertible;
use super::survey::{Access, Role, Slot, Survey};
use crate::aggregate::{Leaf, Search};
use rulec_ir::{Module, Type, TypeKind};
use std::ops::Range;

/// The most scalars that bytes which are only copied are cut into, and half as many if the whole slot is.
const MAX_COPIED_LEAVES: usize = 4;
/// The most bytes without a type of their own that travel as one integer.
const MAX_COPIED_INTEGER: u64 = 8;
/// The most bytes that overlapping accesses are combined in.
const MAX_COMBINED: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Scalar(Type),
    /// It stays in memory, as this type.
    Memory(Type),
    /// What is copied into it is never read, or what is copied from it was never written.
    Unused,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub bytes: Range<u64>,
    pub form: Form,
}

pub(super) struct Plan<'a> {
    pub slot: &'a Slot,
    /// In order, and covering every access.
    pub pieces: Vec<Piece>,
}

impl<'a> Plan<'a> {
    /// `None` if the slot is best left as it is.
    pub fn new(survey: &Survey, slot: &'a Slot) -> Option<Plan<'a>> {
        let mut accesses: Vec<_> = slot.accesses.iter().filter(|access| access.role != Role::Marker).collect();
        accesses.sort_by_key(|access| access.bytes.start);
        let kept = oversized_members(survey, slot, &accesses);
        let (mut waiting, mut open) = (accesses.iter().copied().peekable(), Vec::new());
        let max_leaves = if slot.is_only_copied() { MAX_COPIED_LEAVES / 2 } else { MAX_COPIED_LEAVES };
        let mut planner = Planner { module: survey.module, survey, slot, max_leaves, pieces: Vec::new() };
        for pair in cuts(survey.module, &accesses, &kept).windows(2) {
            let bytes = pair[0]..pair[1];
            open.extend(std::iter::from_fn(|| waiting.next_if(|access| access.bytes.start < bytes.end)));
            open.retain(|access| access.bytes.end > bytes.start && !access.bytes.is_empty());
            if kept.iter().any(|member| member.start < bytes.end && bytes.start < member.end) {
                planner.keep_in_memory(bytes);
            } else if !open.is_empty() {
                planner.add(bytes, &open);
            }
        }
        let stored = survey.module.layout.store_size(&survey.module.pools, slot.ty);
        let is_same = matches!(&planner.pieces[..], [Piece { bytes, form: Form::Memory(_) }] if bytes.start == 0 && bytes.end >= stored);
        (!is_same).then_some(Plan { slot, pieces: planner.pieces })
    }

    /// Each piece that some bytes touch, by its position, with the bytes that they share.
    pub fn overlaps(&self, bytes: &Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> {
        let first = self.pieces.partition_point(|piece| piece.bytes.end <= bytes.start);
        let shared = |piece: &Piece| piece.bytes.start.max(bytes.start)..piece.bytes.end.min(bytes.end);
        (first..).zip(self.pieces[first..].iter().map(shared)).take_while(|(_, shared)| !shared.is_empty())
    }
}

/// The bytes of the members that are accessed, but have more members themselves than the limit.
fn oversized_members(survey: &Survey, slot: &Slot, accesses: &[&Access]) -> Vec<Range<u64>> {
    let (module, max_members) = (survey.module, survey.max_members);
    let mut members = Vec::new();
    for access in accesses.iter().filter(|_| max_members != u64::MAX) {
        let search = Search { module, bytes: access.bytes.clone(), max_members, max_leaves: 1 << 16 };
        let leaves = search.leaves(slot.ty).unwrap_or_default().into_iter();
        let oversized = leaves.filter(|leaf| module.pools.is_aggregate(leaf.ty));
        members.extend(oversized.map(|leaf| bytes_of(module, &leaf)));
    }
    members.dedup();
    members
}

fn bytes_of(module: &Module, leaf: &Leaf) -> Range<u64> {
    leaf.offset..leaf.offset + module.layout.store_size(&module.pools, leaf.ty)
}

/// The ends of all accesses, apart from those within a value that is kept whole.
fn cuts(module: &Module, accesses: &[&Access], kept: &[Range<u64>]) -> Vec<u64> {
    let touches_kept = |bytes: &Range<u64>| kept.iter().any(|kept| kept.start < bytes.end && bytes.start < kept.end);
    let is_rigid = |access: &&&Access| {
        let is_bytes = |ty| module.pools.int_width(ty).is_some_and(|bits| bits % 8 == 0);
        access.ty().is_some_and(|ty| !is_bytes(ty) || touches_kept(&access.bytes))
    };
    let mut rigid: Vec<_> = accesses.iter().filter(is_rigid).map(|access| &access.bytes).chain(kept).collect();
    rigid.sort_by_key(|bytes| bytes.start);
    let ranges = accesses.iter().map(|access| &access.bytes).chain(kept).filter(|bytes| !bytes.is_empty());
    let mut cuts: Vec<_> = ranges.flat_map(|bytes| [bytes.start, bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let (mut rigid, mut reach) = (rigid.into_iter().peekable(), 0);
    cuts.retain(|&cut| {
        while let Some(bytes) = rigid.next_if(|bytes| bytes.start < cut) {
            reach = reach.max(bytes.end);
        }
        reach <= cut
    });
    cuts
}

struct Planner<'a> {
    module: &'a Module,
    survey: &'a Survey<'a>,
    slot: &'a Slot,
    max_leaves: usize,
    pieces: Vec<Piece>,
}

impl Planner<'_> {
    fn add(&mut self, bytes: Range<u64>, accesses: &[&Access]) {
        let has = |role| accesses.iter().any(|access| access.role == role);
        if accesses.iter().any(|access| access.ty().is_some()) {
            match self.scalar_type(&bytes, accesses) {
                Some(ty) => self.pieces.push(Piece { bytes, form: Form::Scalar(ty) }),
                None => self.keep_in_memory(bytes),
            }
        } else if !has(Role::CopyFrom) || !has(Role::CopyInto) && !has(Role::Fill) {
            self.pieces.push(Piece { bytes, form: Form::Unused });
        } else if let Some(pieces) = self.by_type(&bytes) {
            self.pieces.extend(pieces);
        } else {
            self.keep_in_memory(bytes);
        }
    }

    fn integer(&self, bytes: &Range<u64>) -> Type {
        self.module.pools.int_type(8 * (bytes.end - bytes.start) as u32)
    }

    /// The type that serves all accesses to a piece with the fewest conversions.
    fn scalar_type(&self, bytes: &Range<u64>, accesses: &[&Access]) -> Option<Type> {
        let (module, pools) = (self.module, &self.module.pools);
        let types = || accesses.iter().filter_map(|access| access.ty());
        let exact = || accesses.iter().filter(|access| access.bytes == *bytes).filter_map(|access| access.ty());
        if let Some(only) = exact().next()
            && accesses.iter().all(|access| access.ty() == Some(only) && access.bytes == *bytes)
        {
            return (!pools.is_aggregate(only)).then_some(only);
        }
        if !types().all(|ty| is_convertible(module, ty)) || bytes.end - bytes.start > MAX_COMBINED {
            return None;
        }
        let fills_bytes = |&ty: &Type| module.layout.size_in_bits(pools, ty) % 8 == 0;
        let is_cut = accesses.iter().any(|access| access.bytes.start > bytes.start || access.bytes.end < bytes.end);
        // Narrow lanes can hold any wider ones without spreading poison.
        let vectors = exact().filter(fills_bytes).filter(|&ty| matches!(pools[ty], TypeKind::Vector { .. }));
        let vector = vectors.min_by_key(|&ty| module.layout.size_in_bits(pools, pools.scalar_type(ty)));
        // A pointer that is only ever moved whole keeps its provenance.
        let whole = exact().find(|&ty| ty == Type::POINTER).or_else(|| exact().find(fills_bytes));
        Some(vector.or(whole.filter(|_| !is_cut)).unwrap_or_else(|| self.integer(bytes)))
    }

    fn leaves(&self, bytes: &Range<u64>) -> Option<Vec<Leaf>> {
        let (module, max_members) = (self.module, self.survey.max_members);
        Search { module, bytes: bytes.clone(), max_members, max_leaves: self.max_leaves }.leaves(self.slot.ty)
    }

    /// Cuts bytes into the scalars that the slot's type has there. Padding is copied too: a union may have data in it.
    fn by_type(&self, bytes: &Range<u64>) -> Option<Vec<Piece>> {
        let leaves = self.leaves(bytes);
        let is_typed = |leaf: &&Leaf| leaf.ty != Type::I8;
        let (mut cuts, mut pointers) = (vec![bytes.start], Vec::new());
        for leaf in leaves.iter().flatten().filter(is_typed) {
            let own = bytes_of(self.module, leaf);
            is_convertible(self.module, leaf.ty).then_some(())?;
            cuts.extend([own.start, own.end].into_iter().filter(|cut| bytes.contains(cut)));
            pointers.extend((leaf.ty == Type::POINTER).then_some(own));
        }
        cuts.push(bytes.end);
        cuts.dedup();
        let piece = |pair: &[u64]| {
            let bytes = Some(pair[0]..pair[1]).filter(|bytes| bytes.end - bytes.start <= MAX_COPIED_INTEGER)?;
            let ty = if pointers.contains(&bytes) { Type::POINTER } else { self.integer(&bytes) };
            Some(Piece { bytes, form: Form::Scalar(ty) })
        };
        cuts.windows(2).map(piece).collect()
    }

    fn keep_in_memory(&mut self, bytes: Range<u64>) {
        let member = self.leaves(&bytes).into_iter().flatten().find(|leaf| bytes_of(self.module, leaf) == bytes);
        let ty = member.map_or_else(|| self.module.pools.array_type(Type::I8, bytes.end - bytes.start), |leaf| leaf.ty);
        self.pieces.push(Piece { bytes, form: Form::Memory(ty) });
    }
}
