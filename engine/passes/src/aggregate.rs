//! Looks into structs and arrays: their members in memory, in values and in constants.

use crate::editor::Editor;
use rulec_ir::{BigUint, Constant, Global, Kind, Module, Type, TypeKind, Value};
use smallvec::SmallVec;
use std::ops::Range;

/// How many `insertvalue` instructions are looked through for one member.
const MAX_INSERTIONS: usize = 256;

pub(crate) type Path = SmallVec<[u32; 4]>;

/// A part of an aggregate that is not taken apart further.
pub(crate) struct Leaf {
    pub offset: u64,
    pub ty: Type,
    pub path: Path,
}

/// Which leaves of a type are wanted.
pub(crate) struct Search<'a> {
    pub module: &'a Module,
    /// Only those that touch these bytes.
    pub bytes: Range<u64>,
    /// An aggregate with more members than this is a leaf.
    pub max_members: u64,
    pub max_leaves: usize,
}

impl Search<'_> {
    /// The leaves in the order of memory, or `None` if they are too many.
    pub fn leaves(&self, ty: Type) -> Option<Vec<Leaf>> {
        let mut leaves = Vec::new();
        self.visit(0, ty, &mut Path::new(), &mut leaves).map(|()| leaves)
    }

    fn visit(&self, offset: u64, ty: Type, path: &mut Path, leaves: &mut Vec<Leaf>) -> Option<()> {
        let (pools, layout) = (&self.module.pools, &self.module.layout);
        let size = layout.store_size(pools, ty);
        if size == 0 || offset >= self.bytes.end || offset + size <= self.bytes.start {
            return Some(());
        }
        let mut member = |index: u64, inner: u64, ty| {
            path.push(index.try_into().ok()?);
            self.visit(offset + inner, ty, path, leaves)?;
            path.pop().map(drop)
        };
        match &pools[ty] {
            TypeKind::Struct { fields, .. } if fields.len() as u64 <= self.max_members => {
                let offsets = &layout.struct_layout(pools, ty).offsets;
                (0..).zip(offsets.iter().zip(fields)).try_for_each(|(index, (at, field))| member(index, *at, *field))
            }
            &TypeKind::Array { element, length } if length <= self.max_members => {
                let stride = layout.size(pools, element);
                let first = self.bytes.start.saturating_sub(offset) / stride;
                let end = (self.bytes.end - offset).div_ceil(stride).min(length);
                (first..end).try_for_each(|index| member(index, index * stride, element))
            }
            _ => (leaves.len() < self.max_leaves).then(|| leaves.push(Leaf { offset, ty, path: path.clone() })),
        }
    }
}

/// Follows a member back through the instructions and constants that built its aggregate. Gives the innermost value
/// that holds it, and what is left of the path.
pub(crate) fn trace_member<'p>(editor: &Editor, mut value: Value, mut path: &'p [u32]) -> (Value, &'p [u32]) {
    let pools = &editor.module.pools;
    for _ in 0..MAX_INSERTIONS {
        value = editor.resolve(value);
        let Some((&first, rest)) = path.split_first() else { break };
        if let Some(member) = value.as_constant().and_then(|constant| pools.member(constant, first.into())) {
            (value, path) = (member.into(), rest);
            continue;
        }
        let Some(data) = editor.definition(value) else { break };
        let Kind::InsertValue(indices) = data.kind else { break };
        match path.strip_prefix(&pools[indices]) {
            Some(rest) => (value, path) = (data.operands[1], rest),
            None if pools[indices].starts_with(path) => break,
            None => value = data.operands[0],
        }
    }
    (editor.resolve(value), path)
}

/// What a load gives from a global that never changes.
pub(crate) fn load_constant(module: &Module, global: Global, offset: u64, ty: Type) -> Option<Constant> {
    let data = &module.globals[global];
    let (pools, layout) = (&module.pools, &module.layout);
    let has_offsets = pools.has_known_size(ty) && pools.has_known_size(data.value_type);
    let initializer = module.fixed_initializer(global).filter(|_| has_offsets)?;
    let size = layout.store_size(pools, ty);
    if offset.checked_add(size)? > layout.store_size(pools, data.value_type) {
        return None;
    }
    let search = Search { module, bytes: offset..offset + size, max_members: u64::MAX, max_leaves: 16 };
    let mut bits = BigUint::ZERO;
    for leaf in search.leaves(data.value_type)? {
        let member = leaf.path.iter().try_fold(initializer, |outer, &index| pools.member(outer, index.into()))?;
        if (leaf.offset, leaf.ty) == (offset, ty) {
            return Some(member);
        }
        if !module.is_packed_exactly(leaf.ty) || !module.is_packed_exactly(ty) {
            return None;
        }
        if !pools.is_undefined(member.into()) {
            let leaf_end = leaf.offset + layout.store_size(pools, leaf.ty);
            let (own, wanted) = if layout.is_big_endian() { (offset + size, leaf_end) } else { (leaf.offset, offset) };
            bits |= (pools.to_bits(member)? << (8 * own.saturating_sub(wanted))) >> (8 * wanted.saturating_sub(own));
        }
    }
    let is_scalar = matches!(pools[ty], TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { address_space: 0 });
    is_scalar.then(|| pools.from_bits(ty, bits % (BigUint::from(1u8) << (8 * size))))?
}
