//! The scalar types that stand for each type of the IR.

use super::{Result, Translator, unsupported};
use rulec_dsl::Type;
use rulec_ir::{self as ir, FloatKind, TypeKind};
use smallvec::{SmallVec, smallvec};

/// The largest value that is taken apart into scalars, in bytes.
const LARGEST_VALUE: u64 = 1 << 18;

pub(super) type ScalarTypes = SmallVec<[Type; 4]>;

impl Translator<'_, '_> {
    /// The type of a scalar, or of a vector's lanes.
    pub(super) fn lane_type(&self, ty: ir::Type) -> Result<Type> {
        match self.pools[ty] {
            TypeKind::Int(bits) => Ok(Type::int(bits)),
            TypeKind::Pointer { address_space } if self.layout.pointer_bits(address_space) == self.address.bits => {
                Ok(self.address)
            }
            TypeKind::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double | FloatKind::Quad)) => {
                Ok(Type::float(kind.bits()))
            }
            TypeKind::Vector { element, scalable: false, .. } => self.lane_type(element),
            TypeKind::Vector { .. } => unsupported(format!("the scalable vector `{}`", self.pools.display_type(ty))),
            _ => unsupported(format!("a value of type `{}`", self.pools.display_type(ty))),
        }
    }

    /// The members of an aggregate that hold any scalars, with their offsets.
    pub(super) fn members(&self, ty: ir::Type) -> Result<Vec<(u64, ir::Type)>> {
        let size = |ty| self.layout.size(self.pools, ty);
        if size(ty) > LARGEST_VALUE {
            return unsupported(format!("a value of more than {LARGEST_VALUE} bytes"));
        }
        Ok(match &self.pools[ty] {
            TypeKind::Struct { fields, .. } => {
                let layout = self.layout.struct_layout(self.pools, ty);
                let all = layout.offsets.iter().copied().zip(fields.iter().copied());
                all.filter(|&(_, field)| size(field) > 0).collect()
            }
            &TypeKind::Array { element, length } if size(element) > 0 => {
                let stride = size(element);
                (0..length).map(|index| (index * stride, element)).collect()
            }
            _ => Vec::new(),
        })
    }

    pub(super) fn scalar_types(&self, ty: ir::Type) -> Result<ScalarTypes> {
        match self.pools[ty] {
            TypeKind::Void => Ok(ScalarTypes::new()),
            TypeKind::Vector { lanes, .. } => Ok(smallvec![self.lane_type(ty)?; lanes as usize]),
            TypeKind::Struct { .. } | TypeKind::Array { .. } => {
                let mut types = ScalarTypes::new();
                for (_, member) in self.members(ty)? {
                    types.extend(self.scalar_types(member)?);
                }
                Ok(types)
            }
            _ => Ok(smallvec![self.lane_type(ty)?]),
        }
    }

    /// The position among an aggregate's scalars of the member that some indexes select.
    pub(super) fn member_position(&self, mut ty: ir::Type, indexes: &[u32]) -> Result<usize> {
        let mut position = 0;
        for &index in indexes {
            match &self.pools[ty] {
                TypeKind::Struct { fields, .. } => {
                    for &earlier in &fields[..index as usize] {
                        position += self.scalar_types(earlier)?.len();
                    }
                    ty = fields[index as usize];
                }
                &TypeKind::Array { element, .. } => {
                    position += index as usize * self.scalar_types(element)?.len();
                    ty = element;
                }
                _ => return unsupported("an index into a scalar"),
            }
        }
        Ok(position)
    }
}
