//! Constants: every operand that does not depend on a run of the function.

use std::ops::Index;

use cranelift_entity::EntityRef;
use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

use crate::interner::{hash_of, pool_id};
use crate::{Block, Flags, Global, IntPredicate, Kind, MetadataValue, Name, Pools, Type, TypeKind, Value};

pool_id! {
    /// An interned constant. `pools[constant]` is its [`ConstantData`].
    ///
    /// A vector or aggregate keeps its spelling, so `zeroinitializer` and a list of zeros have different ids.
    /// [`Pools::member`] sees through the difference.
    Constant
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantData {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The bits of a scalar integer, read as unsigned.
    Int(BigUint),
    /// The bits of a scalar float in its own format, as a `bitcast` to an integer gives them.
    Float(u128),
    /// The null pointer.
    Null,
    /// `zeroinitializer`. Integers, floats and pointers use the three kinds above instead.
    Zero,
    Undef,
    Poison,
    /// The token `none`.
    NoToken,
    /// An array of `i8`, written `c"…"`.
    Bytes(Box<[u8]>),
    /// The members of a struct, array or vector.
    Aggregate(Box<[Constant]>),
    /// A vector with this value in every lane.
    Splat(Constant),
    /// The address of a global.
    Global(Global),
    /// An intrinsic that has no declaration, which is also how a function pass calls a new one.
    Intrinsic(Name),
    BlockAddress {
        function: Global,
        block: Block,
    },
    DsoLocalEquivalent(Global),
    NoCfi(Global),
    /// The operands of `ptrauth`.
    SignedPointer(Box<[Constant]>),
    Expression(Box<ConstantExpression>),
    /// The callee of a call to inline assembly.
    InlineAssembly(InlineAssembly),
    /// An argument of type `metadata`.
    Metadata(MetadataValue),
}

/// An operation on constants, with the operands that an instruction of the same kind has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpression {
    pub kind: Kind,
    pub flags: Flags,
    pub operands: Box<[Constant]>,
    /// The `inrange(start, end)` of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAssembly {
    pub text: Name,
    pub constraints: Name,
    pub side_effects: bool,
    pub align_stack: bool,
    pub alternate_dialect: bool,
    pub can_unwind: bool,
}

impl Index<Constant> for Pools {
    type Output = ConstantData;

    #[inline]
    fn index(&self, constant: Constant) -> &ConstantData {
        self.constants.get(constant.index())
    }
}

impl Pools {
    pub fn constant(&self, ty: Type, kind: ConstantKind) -> Constant {
        match &kind {
            ConstantKind::Int(bits) if let Some(bits) = bits.to_u64() => self.word(ty, bits),
            _ => Constant::at(self.constants.intern(ConstantData { ty, kind })),
        }
    }

    /// The scalar integer with these bits, which must fit it. To find one again takes no allocation.
    fn word(&self, ty: Type, bits: u64) -> Constant {
        let is_same = |_: &(), known: &ConstantData| {
            known.ty == ty && matches!(&known.kind, ConstantKind::Int(own) if own.to_u64() == Some(bits))
        };
        let make = |()| ConstantData { ty, kind: ConstantKind::Int(bits.into()) };
        Constant::at(self.constants.intern_with(hash_of(&(ty, bits)), (), is_same, make))
    }

    /// `value`, wrapped to the width of `ty`, and in every lane if `ty` is a vector.
    ///
    /// # Panics
    /// If `ty` is not an integer or a vector of integers.
    pub fn int(&self, ty: Type, value: impl Into<BigInt> + TryInto<i64> + Clone) -> Constant {
        let scalar = self.scalar_type(ty);
        let width = self.int_width(scalar).expect("an integer constant has an integer type");
        let constant = match value.clone().try_into().ok() {
            Some(small) if width <= 64 => self.word(scalar, small as u64 & u64::MAX >> (64 - width)),
            Some(small @ 0..) => self.word(scalar, small as u64),
            _ => {
                let (_, bits) = (Into::<BigInt>::into(value) & ((BigInt::one() << width) - 1u8)).into_parts();
                self.constant(scalar, ConstantKind::Int(bits))
            }
        };
        if scalar == ty { constant } else { self.constant(ty, ConstantKind::Splat(constant)) }
    }

    /// The scalar integer or float that has these bits, which must fit it. Any other type can only be all zeros.
    pub fn from_bits(&self, ty: Type, bits: BigUint) -> Option<Constant> {
        match self[ty] {
            TypeKind::Int(_) => Some(self.constant(ty, ConstantKind::Int(bits))),
            TypeKind::Float(_) => Some(self.constant(ty, ConstantKind::Float(bits.to_u128()?))),
            _ => bits.is_zero().then(|| self.zero(ty)),
        }
    }

    /// The opposite of [`Pools::from_bits`].
    pub fn to_bits(&self, constant: Constant) -> Option<BigUint> {
        match &self[constant].kind {
            ConstantKind::Int(bits) => Some(bits.clone()),
            ConstantKind::Float(bits) => Some((*bits).into()),
            ConstantKind::Null | ConstantKind::Zero => Some(BigUint::zero()),
            _ => None,
        }
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&self, ty: Type) -> Constant {
        let kind = match self[ty] {
            TypeKind::Int(_) => ConstantKind::Int(BigUint::zero()),
            TypeKind::Float(_) => ConstantKind::Float(0),
            TypeKind::Pointer { .. } => ConstantKind::Null,
            TypeKind::Token => ConstantKind::NoToken,
            _ => ConstantKind::Zero,
        };
        self.constant(ty, kind)
    }

    pub fn poison(&self, ty: Type) -> Constant {
        self.constant(ty, ConstantKind::Poison)
    }

    pub fn undef(&self, ty: Type) -> Constant {
        self.constant(ty, ConstantKind::Undef)
    }

    /// Whether a value is `undef` or `poison` as a whole.
    pub fn is_undefined(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|own| matches!(self[own].kind, ConstantKind::Undef | ConstantKind::Poison))
    }

    /// The bits of a scalar integer.
    pub fn as_int(&self, constant: Constant) -> Option<&BigUint> {
        if let ConstantKind::Int(bits) = &self[constant].kind { Some(bits) } else { None }
    }

    /// A scalar integer, read as signed.
    pub fn as_signed(&self, constant: Constant) -> Option<BigInt> {
        let (bits, width) = (self.as_int(constant)?, self.int_width(self[constant].ty)?);
        let value = BigInt::from(bits.clone());
        Some(if bits.bit(u64::from(width) - 1) { value - (BigInt::one() << width) } else { value })
    }

    /// A scalar integer read as unsigned, if it fits.
    pub fn as_u64(&self, constant: Constant) -> Option<u64> {
        self.as_int(constant)?.to_u64()
    }

    /// A scalar integer read as signed, if it fits.
    pub fn as_i64(&self, constant: Constant) -> Option<i64> {
        match self.int_width(self[constant].ty)? {
            width @ ..=64 => Some((self.as_u64(constant)? as i64) << (64 - width) >> (64 - width)),
            _ => self.as_signed(constant)?.to_i64(),
        }
    }

    /// Compares two scalar integers, or two null pointers.
    pub fn compare(&self, predicate: IntPredicate, left: Constant, right: Constant) -> Option<bool> {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let order = match (predicate, &self[left].kind, &self[right].kind) {
            (_, ConstantKind::Null, ConstantKind::Null) => std::cmp::Ordering::Equal,
            (Sgt | Sge | Slt | Sle, ..) => self.as_signed(left)?.cmp(&self.as_signed(right)?),
            _ => self.as_int(left)?.cmp(self.as_int(right)?),
        };
        Some(match predicate {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
        })
    }

    /// A field, element or lane, however the constant is spelt. It is `None` for an expression.
    pub fn member(&self, constant: Constant, index: u64) -> Option<Constant> {
        let data = &self[constant];
        let ty = self.member_type(data.ty, index)?;
        if self.member_count(data.ty).is_some_and(|count| index >= count) {
            return None;
        }
        match &data.kind {
            ConstantKind::Aggregate(members) => members.get(index as usize).copied(),
            ConstantKind::Bytes(bytes) => bytes.get(index as usize).map(|&byte| self.int(Type::I8, byte)),
            ConstantKind::Splat(lane) => Some(*lane),
            ConstantKind::Zero => Some(self.zero(ty)),
            ConstantKind::Undef => Some(self.undef(ty)),
            ConstantKind::Poison => Some(self.poison(ty)),
            _ => None,
        }
    }

    /// The value that all lanes of a vector share, or a scalar itself.
    pub fn splat_value(&self, constant: Constant) -> Option<Constant> {
        let data = &self[constant];
        match (&self[data.ty], &data.kind) {
            (TypeKind::Vector { .. }, ConstantKind::Aggregate(lanes)) => {
                lanes.first().copied().filter(|first| lanes.iter().all(|lane| lane == first))
            }
            (TypeKind::Vector { .. }, _) => self.member(constant, 0),
            _ => Some(constant),
        }
    }
}
