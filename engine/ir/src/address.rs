//! The arithmetic of `getelementptr`, reduced to bytes.

use smallvec::SmallVec;

use crate::{Module, Type, TypeKind, Value};

/// What a `getelementptr` adds to its base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    pub constant: i64,
    /// The indices that are not constant, each with the size of its elements.
    pub scaled: SmallVec<[(Value, u64); 2]>,
    /// The constant has wrapped around, an index is a vector of constants, or one selects among packed lanes.
    is_irregular: bool,
}

impl Offset {
    fn add(&mut self, count: i64, size: u64) {
        let sum = i128::from(self.constant) + i128::from(count) * i128::from(size);
        self.is_irregular |= i64::try_from(sum).is_err();
        self.constant = sum as i64;
    }
}

impl Module {
    /// The offset of some indices into `source`. It is `None` for unknown sizes, lanes, and sums beyond 64 bits.
    pub fn element_offset(&self, source: Type, indices: impl IntoIterator<Item = Value>) -> Option<Offset> {
        self.wrapping_element_offset(source, indices).filter(|offset| !offset.is_irregular)
    }

    /// The same as machine code computes it: sums wrap around, and the indices may be vectors.
    pub fn wrapping_element_offset(&self, source: Type, indices: impl IntoIterator<Item = Value>) -> Option<Offset> {
        let (pools, mut offset, mut ty) = (&self.pools, Offset::default(), source);
        if !pools.has_known_size(source) {
            return None;
        }
        for (position, index) in indices.into_iter().enumerate() {
            let scalar = index.as_constant().and_then(|constant| pools.splat_value(constant));
            let number = scalar.and_then(|scalar| pools.as_i64(scalar));
            offset.is_irregular |= scalar != index.as_constant();
            match pools[ty] {
                _ if position == 0 => {}
                TypeKind::Struct { ref fields, .. } => {
                    let field = usize::try_from(number?).ok()?;
                    offset.add(1, self.layout.field_offset(pools, ty, field));
                    ty = fields[field];
                    continue;
                }
                TypeKind::Array { element, .. } => ty = element,
                TypeKind::Vector { element, .. } => {
                    offset.is_irregular |= !self.is_packed_exactly(element);
                    ty = element;
                }
                _ => return None,
            }
            match number {
                Some(0) => {}
                Some(number) => offset.add(number, self.layout.size(pools, ty)),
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
