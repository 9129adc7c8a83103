//! The scalar types that stand for each type of the IR.

use super::Input;
use crate::error::{Result, unsupported};
use rulec_dsl::{Kind, Type};
use rulec_ir::{self as ir, FloatKind, TypeKind};
use smallvec::{SmallVec, smallvec};

/// The largest value that is taken apart into scalars, in bytes.
const LARGEST_VALUE: u64 = 1 << 18;

pub(crate) type ScalarTypes = SmallVec<[Type; 4]>;

impl Input<'_, '_> {
    /// The type of a scalar, or of a vector's lanes.
    pub(crate) fn lane_type(&self, ty: ir::Type) -> Result<Type> {
        match self.pools[ty] {
            TypeKind::Int(bits) => Ok(Type::int(bits)),
            TypeKind::Pointer { address_space } if self.target.refused_address_spaces.contains(&address_space) => {
                unsupported(format!("the address space {address_space}"))
            }
            TypeKind::Pointer { address_space } if self.layout.pointer_bits(address_space) == self.address.bits => {
                Ok(self.address)
            }
            TypeKind::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double | FloatKind::Quad)) => {
                Ok(Type::float(kind.bits()))
            }
            TypeKind::Float(FloatKind::Extended) => Ok(Type::EXTENDED),
            TypeKind::Vector { element, scalable: false, .. } => self.lane_type(element),
            TypeKind::Vector { .. } => unsupported(format!("the scalable vector `{}`", self.pools.display_type(ty))),
            _ => unsupported(format!("a value of type `{}`", self.pools.display_type(ty))),
        }
    }

    /// The members of an aggregate that hold any scalars, with their offsets.
    pub(crate) fn members(&self, ty: ir::Type) -> Result<Vec<(u64, ir::Type)>> {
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

    pub(crate) fn scalar_types(&self, ty: ir::Type) -> Result<ScalarTypes> {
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
    pub(crate) fn member_position(&self, mut ty: ir::Type, indexes: &[u32]) -> Result<usize> {
        let mut position = 0;
        for &index in indexes {
            match &self.pools[ty] {
                TypeKind::Struct { fields, .. } => {
                    position += self.field_position(ty, fields, index)?;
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

    /// The position of a field among the scalars of its struct, which is worked out for all fields at once.
    fn field_position(&self, ty: ir::Type, fields: &[ir::Type], index: u32) -> Result<usize> {
        let mut known = self.field_positions.borrow_mut();
        let positions = known.entry(ty).or_insert_with(|| vec![0]);
        for &field in &fields[positions.len() - 1..] {
            positions.push(positions[positions.len() - 1] + self.scalar_types(field)?.len());
        }
        Ok(positions[index as usize])
    }

    /// The shortest legal vector that holds all the lanes, or else the longest. Floats keep to those that add whole.
    pub(crate) fn piece_type(&self, element: Type, lanes: u32) -> Option<Type> {
        let shortest = self.vocabulary.legal_vectors(element).next()?;
        let suited =
            || self.vocabulary.legal_vectors(element).filter(|ty| ty.kind == Kind::Int || self.adds_floats(*ty));
        Some(suited().find(|ty| u32::from(ty.lanes) >= lanes).or_else(|| suited().next_back()).unwrap_or(shortest))
    }

    /// The lanes of a type of the IR and its usual piece, if it is a vector that the target's registers suit.
    pub(crate) fn shape(&self, ty: ir::Type) -> Option<(u32, Type)> {
        let TypeKind::Vector { lanes: lanes @ 2.., scalable: false, .. } = self.pools[ty] else { return None };
        let piece = match self.lane_type(ty).ok()? {
            // A mask usually belongs to a vector that fills the longest register.
            Type::BOOL => {
                let masks = self.vocabulary.legal_types.iter().filter(|ty| ty.lanes > 1 && ty.kind == Kind::Int);
                *masks.min_by_key(|ty| {
                    (u32::from(ty.lanes).abs_diff(lanes), ty.bits.abs_diff(self.vocabulary.word.bits))
                })?
            }
            element => self.piece_type(element, lanes)?,
        };
        Some((lanes, piece))
    }

    /// Whether a type is the float of 80 bits, or a vector of those.
    pub(crate) fn is_extended(&self, ty: ir::Type) -> bool {
        self.pools[self.pools.scalar_type(ty)] == TypeKind::Float(FloatKind::Extended)
    }

    /// Whether a type is a scalar that the usual operations take.
    pub(crate) fn is_number(&self, ty: ir::Type) -> bool {
        match self.pools[ty] {
            TypeKind::Float(kind) => kind != FloatKind::Extended,
            ref kind => matches!(kind, TypeKind::Int(_) | TypeKind::Pointer { .. }),
        }
    }

    pub(crate) fn is_mask(&self, ty: ir::Type) -> bool {
        self.pools.scalar_type(ty) == ir::Type::I1
    }
}
