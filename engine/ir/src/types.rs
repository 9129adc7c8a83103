//! Types, and the questions about them that need no data layout.

use std::ops::Index;

use cranelift_entity::EntityRef;
use strum::{EnumString, IntoStaticStr};

use crate::interner::pool_id;
use crate::{Identifier, Name, Pools};

pool_id! {
    /// An interned type. `pools[ty]` is its [`TypeKind`].
    Type
}

impl Type {
    pub const VOID: Self = Self::at(0);
    pub const I1: Self = Self::at(1);
    pub const I8: Self = Self::at(2);
    pub const I16: Self = Self::at(3);
    pub const I32: Self = Self::at(4);
    pub const I64: Self = Self::at(5);
    pub const FLOAT: Self = Self::at(6);
    pub const DOUBLE: Self = Self::at(7);
    /// A pointer in address space 0.
    pub const POINTER: Self = Self::at(8);
    pub const LABEL: Self = Self::at(9);
    pub const METADATA: Self = Self::at(10);
    pub const TOKEN: Self = Self::at(11);

    pub(crate) const PREDEFINED: [TypeKind; 12] = [
        TypeKind::Void,
        TypeKind::Int(1),
        TypeKind::Int(8),
        TypeKind::Int(16),
        TypeKind::Int(32),
        TypeKind::Int(64),
        TypeKind::Float(FloatKind::Float),
        TypeKind::Float(FloatKind::Double),
        TypeKind::Pointer { address_space: 0 },
        TypeKind::Label,
        TypeKind::Metadata,
        TypeKind::Token,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    /// An integer of this many bits.
    Int(u32),
    Float(FloatKind),
    Pointer {
        address_space: u32,
    },
    /// A scalable vector has a multiple of `lanes` lanes, known only at run time.
    Vector {
        element: Type,
        lanes: u32,
        scalable: bool,
    },
    Array {
        element: Type,
        length: u64,
    },
    Struct {
        name: Option<Identifier>,
        fields: Box<[Type]>,
        packed: bool,
    },
    /// A named struct without a body.
    Opaque(Identifier),
    Function(FunctionType),
    Label,
    Metadata,
    Token,
    /// The matrix register type of the IR.
    Tile,
    /// `target("name", types…, integers…)`.
    Target {
        name: Name,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    Extended,
    #[strum(serialize = "fp128")]
    Quad,
    #[strum(serialize = "ppc_fp128")]
    DoubleDouble,
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::Extended => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }
}

/// A type with the facts that would otherwise take a walk over it, which named structs can make exponential.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct TypeEntry {
    kind: TypeKind,
    depth: u32,
    sized: bool,
    scalable: bool,
    holds_target_type: bool,
}

impl Index<Type> for Pools {
    type Output = TypeKind;

    #[inline]
    fn index(&self, ty: Type) -> &TypeKind {
        &self.type_entry(ty).kind
    }
}

impl Pools {
    #[inline]
    fn type_entry(&self, ty: Type) -> &TypeEntry {
        self.types.get(ty.index())
    }

    pub fn intern_type(&self, kind: TypeKind) -> Type {
        let (first, others): (Option<Type>, &[Type]) = match &kind {
            TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => (Some(*element), &[]),
            TypeKind::Struct { fields: types, .. } | TypeKind::Target { types, .. } => (None, types),
            TypeKind::Function(function) => (Some(function.result), &function.parameters),
            _ => (None, &[]),
        };
        let mut depth = 0;
        let mut sized = !matches!(
            kind,
            TypeKind::Void
                | TypeKind::Opaque(_)
                | TypeKind::Function(_)
                | TypeKind::Label
                | TypeKind::Metadata
                | TypeKind::Token
        );
        let mut scalable = matches!(kind, TypeKind::Vector { scalable: true, .. });
        let mut holds_target_type = matches!(kind, TypeKind::Target { .. });
        for part in first.iter().chain(others).map(|&part| self.type_entry(part)) {
            depth = depth.max(part.depth + 1);
            sized &= part.sized || matches!(kind, TypeKind::Target { .. });
            scalable |= part.scalable;
            holds_target_type |= part.holds_target_type;
        }
        Type::at(self.types.intern(TypeEntry { kind, depth, sized, scalable, holds_target_type }))
    }

    pub fn int_type(&self, bits: u32) -> Type {
        self.intern_type(TypeKind::Int(bits))
    }

    pub fn pointer_type(&self, address_space: u32) -> Type {
        if address_space == 0 { Type::POINTER } else { self.intern_type(TypeKind::Pointer { address_space }) }
    }

    /// A vector of fixed length.
    pub fn vector_type(&self, element: Type, lanes: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, lanes, scalable: false })
    }

    pub fn array_type(&self, element: Type, length: u64) -> Type {
        self.intern_type(TypeKind::Array { element, length })
    }

    /// A struct that is neither named nor packed.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.intern_type(TypeKind::Struct { name: None, fields: fields.into(), packed: false })
    }

    pub fn function_type(&self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        self.intern_type(TypeKind::Function(FunctionType { result, parameters: parameters.into(), variadic }))
    }

    /// The parts of a function type.
    ///
    /// # Panics
    /// If `ty` is another type, which is never so for the type of a call or a function.
    pub fn signature(&self, ty: Type) -> &FunctionType {
        match &self[ty] {
            TypeKind::Function(function) => function,
            other => panic!("{other:?} is not a function type"),
        }
    }

    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    /// The address space of a scalar pointer.
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Pointer { address_space } = self[ty] { Some(address_space) } else { None }
    }

    /// The element of a vector, or else the type itself.
    pub fn scalar_type(&self, ty: Type) -> Type {
        if let TypeKind::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// `scalar`, in a vector of the same length if `shape` is a vector.
    pub fn with_scalar_type(&self, shape: Type, scalar: Type) -> Type {
        match self[shape] {
            TypeKind::Vector { lanes, scalable, .. } => {
                self.intern_type(TypeKind::Vector { element: scalar, lanes, scalable })
            }
            _ => scalar,
        }
    }

    /// The number of fields, elements or lanes of a struct, array or fixed vector.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match &self[ty] {
            TypeKind::Struct { fields, .. } => Some(fields.len() as u64),
            TypeKind::Array { length, .. } => Some(*length),
            TypeKind::Vector { lanes, scalable: false, .. } => Some(u64::from(*lanes)),
            _ => None,
        }
    }

    /// The type of a field, element or lane. Only the index of a field is checked against the length.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match &self[ty] {
            TypeKind::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The type that the indices of an `extractvalue` or `insertvalue` select.
    pub fn indexed_type(&self, ty: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(ty, |ty, &index| {
            let exists = self.is_aggregate(ty) && u64::from(index) < self.member_count(ty)?;
            self.member_type(ty, index.into()).filter(|_| exists)
        })
    }

    /// Whether `ty` is a struct or an array.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Struct { .. } | TypeKind::Array { .. })
    }

    /// Whether values of `ty` can be kept in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.type_entry(ty).sized
    }

    /// Whether `ty` is or contains a scalable vector.
    pub fn is_scalable(&self, ty: Type) -> bool {
        self.type_entry(ty).scalable
    }

    /// Whether the data layout gives the real size of `ty`. It cannot for a scalable vector or a target's own type.
    pub fn has_known_size(&self, ty: Type) -> bool {
        let entry = self.type_entry(ty);
        !entry.scalable && !entry.holds_target_type
    }

    /// How deeply types are nested in `ty`: 0 for a scalar.
    pub fn type_depth(&self, ty: Type) -> u32 {
        self.type_entry(ty).depth
    }
}
