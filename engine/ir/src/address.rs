//! The arithmetic of `getelementptr`, reduced to bytes.

use smallvec::SmallVec;

use crate::{Module, Type, TypeKind, Value};

/// What a `getelementptr` adds to its base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    pub constant: i64,
    /// The indices that are not constant, each with the size of its elements.
    pub scaled: SmallVec<[(Value, u64); 2]>,
}

impl Module {
    /// The offset of some indices into `source`. It is `None` for scalable types, lanes, and sums beyond 64 bits.
    pub fn element_offset(&self, source: Type, indices: impl IntoIterator<Item = Value>) -> Option<Offset> {
        let (pools, mut offset) = (&self.pools, Offset::default());
        if pools.is_scalable(source) {
            return None;
        }
        let mut ty = source;
        for (position, index) in indices.into_iter().enumerate() {
            let number = index.as_constant().and_then(|constant| pools.as_i64(constant));
            match &pools[ty] {
                _ if position == 0 => {}
                TypeKind::Array { element, .. } => ty = *element,
                TypeKind::Struct { fields, .. } => {
                    let field = usize::try_from(number?).ok()?;
                    let bytes = i64::try_from(self.layout.field_offset(pools, ty, field)).ok()?;
                    offset.constant = offset.constant.checked_add(bytes)?;
                    ty = fields[field];
                    continue;
                }
                TypeKind::Vector { element, .. } if self.is_packed_exactly(*element) => ty = *element,
                _ => return None,
            }
            match number {
                Some(0) => {}
                Some(number) => {
                    let bytes = number.checked_mul(i64::try_from(self.layout.size(pools, ty)).ok()?)?;
                    offset.constant = offset.constant.checked_add(bytes)?;
                }
                None => offset.scaled.push((index, self.layout.size(pools, ty))),
            }
        }
        Some(offset)
    }

    /// Whether every bit of the room that a type takes in an array belongs to its value.
    pub fn is_packed_exactly(&self, ty: Type) -> bool {
        self.layout.size_in_bits(&self.pools, ty) == self.layout.size(&self.pools, ty).saturating_mul(8)
    }
}
