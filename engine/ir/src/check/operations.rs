//! The typing rules of pure operations, which hold for instructions and constant expressions alike.

use super::{Checked, Checker, fail, require};
use crate::{CastOperator, ErrorKind, Flags, Kind, POISON_LANE, Type, TypeKind, Value};

/// An instruction or expression, with the types of its operands.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub kind: Kind,
    pub flags: Flags,
    pub result: Type,
    pub operands: &'a [Value],
    pub types: &'a [Type],
}

impl Checker<'_> {
    pub fn flags(self, Operation { kind, flags, result, .. }: Operation) -> Checked {
        if let Some((flag, _)) = (flags - kind.permitted_flags()).iter_names().next() {
            return fail(
                ErrorKind::Type,
                format!("`{}` cannot have the flag `{}`", kind.keyword(), flag.to_lowercase()),
            );
        }
        if flags.is_empty() || !matches!(kind, Kind::Phi | Kind::Select | Kind::Call(_)) {
            return Ok(());
        }
        self.expect(self.is_all_floats(result), result, "a result with fast-math flags", "floating point")
    }

    pub fn operation(self, operation: Operation) -> Checked {
        let (pools, result) = (self.pools, operation.result);
        let computed = match (operation.kind, operation.types) {
            (Kind::Binary(operator), &[left, right]) => {
                self.arithmetic(left, operator.is_float())?;
                self.same(right, left, "the second operand")?;
                left
            }
            (Kind::FNeg, &[value]) => self.arithmetic(value, true).map(|()| value)?,
            (Kind::Cast(operator), &[value]) => return self.cast(operator, value, result),
            (kind @ (Kind::ICmp(_) | Kind::FCmp(_)), &[left, right]) => {
                let is_float = matches!(kind, Kind::FCmp(_));
                if is_float || self.address_space(left).is_none() {
                    self.arithmetic(left, is_float)?;
                }
                self.same(right, left, "the second operand")?;
                pools.with_scalar_type(left, Type::I1)
            }
            (Kind::Select, &[condition, if_true, if_false]) => {
                if condition != Type::I1 {
                    self.same(condition, pools.with_scalar_type(if_true, Type::I1), "the condition")?;
                }
                self.expect(if_true != Type::TOKEN, if_true, "a selected value", "copyable")?;
                self.same(if_false, if_true, "the last operand")?;
                if_true
            }
            (Kind::Freeze, &[value]) => value,
            (Kind::GetElementPtr { source }, &[_, ..]) => self.element_address(source, operation)?,
            (Kind::ExtractElement, &[vector, index]) => self.lane(vector, index).map(|()| pools.scalar_type(vector))?,
            (Kind::InsertElement, &[vector, element, index]) => {
                self.lane(vector, index)?;
                self.same(element, pools.scalar_type(vector), "the inserted element")?;
                vector
            }
            (Kind::ShuffleVector(mask), &[first, second]) => self.shuffle(&pools[mask], first, second)?,
            (Kind::ExtractValue(path), &[aggregate])
                if let Some(member) = pools.indexed_type(aggregate, &pools[path]) =>
            {
                member
            }
            (Kind::InsertValue(path), &[aggregate, value])
                if let Some(member) = pools.indexed_type(aggregate, &pools[path]) =>
            {
                self.same(value, member, "the inserted value").map(|()| aggregate)?
            }
            (kind, _) => return fail(ErrorKind::Type, format!("the operands do not fit `{}`", kind.keyword())),
        };
        self.same(result, computed, "the result")
    }

    fn arithmetic(self, ty: Type, is_float: bool) -> Checked {
        if is_float {
            self.expect(self.is_float(ty), ty, "the operand", "floating point")
        } else {
            self.expect(self.is_int(ty), ty, "the operand", "an integer or a vector of integers")
        }
    }

    fn lane(self, vector: Type, index: Type) -> Checked {
        self.expect(self.shape(vector).is_some(), vector, "the first operand", "a vector")?;
        self.scalar_int(index, "the index")
    }

    fn shuffle(self, mask: &[u32], first: Type, second: Type) -> Checked<Type> {
        self.lane(first, Type::I32)?;
        self.same(second, first, "the second operand")?;
        let (lanes, scalable) = self.shape(first).unwrap_or_default();
        let limit = if scalable { 1 } else { 2 * lanes };
        let in_range = !mask.is_empty() && mask.iter().all(|&lane| lane < limit || lane == POISON_LANE);
        require(in_range, ErrorKind::Type, "the mask selects a lane that the operands do not have")?;
        let element = self.pools.scalar_type(first);
        Ok(self.pools.intern_type(TypeKind::Vector { element, lanes: mask.len() as u32, scalable }))
    }

    fn cast(self, operator: CastOperator, from: Type, to: Type) -> Checked {
        use CastOperator as Cast;
        let pools = self.pools;
        let (source, target) = (&pools[pools.scalar_type(from)], &pools[pools.scalar_type(to)]);
        let fits = match (operator, source, target) {
            (Cast::BitCast, TypeKind::Pointer { .. }, _) | (Cast::BitCast, _, TypeKind::Pointer { .. }) => {
                let lanes = |ty| self.shape(ty).unwrap_or((1, false));
                return self.cast_fits(source == target && lanes(from) == lanes(to), operator, from, to);
            }
            (Cast::BitCast, ..) => {
                let size = |ty| (self.module.layout.size_in_bits(pools, ty), pools.is_scalable(ty));
                let is_plain = |kind| matches!(kind, &(TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Tile));
                return self.cast_fits(
                    is_plain(source) && is_plain(target) && size(from) == size(to),
                    operator,
                    from,
                    to,
                );
            }
            (Cast::Trunc, TypeKind::Int(wide), TypeKind::Int(narrow))
            | (Cast::ZExt | Cast::SExt, TypeKind::Int(narrow), TypeKind::Int(wide)) => narrow < wide,
            (Cast::FpTrunc, TypeKind::Float(wide), TypeKind::Float(narrow))
            | (Cast::FpExt, TypeKind::Float(narrow), TypeKind::Float(wide)) => narrow.bits() < wide.bits(),
            (Cast::PtrToAddr, TypeKind::Pointer { address_space }, TypeKind::Int(bits)) => {
                *bits == self.module.layout.index_bits(*address_space)
            }
            (Cast::AddrSpaceCast, TypeKind::Pointer { .. }, TypeKind::Pointer { .. }) => source != target,
            (Cast::FpToUi | Cast::FpToSi, TypeKind::Float(_), TypeKind::Int(_))
            | (Cast::UiToFp | Cast::SiToFp, TypeKind::Int(_), TypeKind::Float(_))
            | (Cast::PtrToInt, TypeKind::Pointer { .. }, TypeKind::Int(_))
            | (Cast::IntToPtr, TypeKind::Int(_), TypeKind::Pointer { .. }) => true,
            _ => false,
        };
        self.cast_fits(fits && self.shape(from) == self.shape(to), operator, from, to)
    }

    fn cast_fits(self, fits: bool, operator: CastOperator, from: Type, to: Type) -> Checked {
        if fits {
            return Ok(());
        }
        let [from, to] = [from, to].map(|ty| self.pools.display_type(ty));
        fail(ErrorKind::Type, format!("`{}` cannot turn `{from}` into `{to}`", <&str>::from(operator)))
    }

    fn element_address(self, source: Type, operation: Operation) -> Checked<Type> {
        let (pools, base) = (self.pools, operation.types[0]);
        self.expect(self.address_space(base).is_some(), base, "the base", "a pointer or a vector of pointers")?;
        self.sized(source, "the indexed type")?;
        let (mut result, mut current) = (base, source);
        for (position, (&index, &ty)) in operation.operands.iter().zip(operation.types).enumerate().skip(1) {
            self.expect(self.is_int(ty), ty, "an index", "an integer or a vector of integers")?;
            if let Some(shape) = self.shape(ty) {
                let agrees = self.shape(result).is_none_or(|other| other == shape);
                require(agrees, ErrorKind::Type, "all vector operands must have the same length")?;
                result = pools.with_scalar_type(ty, pools.scalar_type(base));
            }
            // The first index steps over whole values.
            if position == 1 {
                continue;
            }
            let member = if matches!(pools[current], TypeKind::Struct { .. }) {
                let field = index.as_constant().filter(|_| pools.scalar_type(ty) == Type::I32);
                field.and_then(|field| pools.member_type(current, pools.as_u64(pools.splat_value(field)?)?))
            } else {
                pools.member_type(current, 0)
            };
            match member {
                Some(member) => current = member,
                None => {
                    let ty = pools.display_type(current);
                    fail(ErrorKind::Type, format!("index {position} does not select a member of `{ty}`"))?;
                }
            }
        }
        Ok(result)
    }
}
