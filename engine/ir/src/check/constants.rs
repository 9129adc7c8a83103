//! Checks constants against their types.

use smallvec::SmallVec;

use super::operations::Operation;
use super::{Checked, Checker, fail, require};
use crate::{Block, Constant, ConstantKind, ErrorKind, Global, Type, TypeKind, Value};

impl Checker<'_> {
    /// Checks a constant that is not being called.
    pub fn constant(self, constant: Constant) -> Checked {
        let data = &self.pools[constant];
        let fits = match (&data.kind, &self.pools[data.ty]) {
            (ConstantKind::Int(bits), TypeKind::Int(width)) => bits.bits() <= u64::from(*width),
            (ConstantKind::Float(bits), TypeKind::Float(kind)) => u128::BITS - bits.leading_zeros() <= kind.bits(),
            (ConstantKind::Null, TypeKind::Pointer { .. })
            | (ConstantKind::NoToken, TypeKind::Token)
            | (ConstantKind::Metadata(_), TypeKind::Metadata) => true,
            (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => {
                return if data.ty == Type::TOKEN { Ok(()) } else { self.sized(data.ty, "the type of a constant") };
            }
            (ConstantKind::Bytes(bytes), TypeKind::Array { element: Type::I8, .. }) => {
                return self.member_count(data.ty, bytes.len());
            }
            (ConstantKind::Aggregate(members), _) => return self.members(data.ty, members),
            (ConstantKind::Splat(lane), TypeKind::Vector { element, .. }) => return self.member(*lane, *element),
            (
                ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global),
                _,
            ) => {
                require(!self.is_intrinsic(*global), ErrorKind::Type, "an intrinsic can only be called")?;
                return self.address(data.ty, *global);
            }
            (ConstantKind::BlockAddress { function, block }, _) => {
                return self.address(data.ty, *function).and_then(|()| self.block_address(*function, *block));
            }
            (ConstantKind::SignedPointer(operands), _) => {
                operands.iter().try_for_each(|&operand| self.constant(operand))?;
                let wanted = [data.ty, Type::I32, Type::I64, Type::POINTER, Type::POINTER];
                let types = operands.iter().map(|&operand| self.pools[operand].ty);
                operands.len() >= 2 && types.eq(wanted.into_iter().take(operands.len()))
            }
            (ConstantKind::Expression(expression), _) => {
                expression.operands.iter().try_for_each(|&operand| self.constant(operand))?;
                let operands: SmallVec<[Value; 4]> =
                    expression.operands.iter().map(|&operand| operand.into()).collect();
                let types: SmallVec<[Type; 4]> = expression.operands.iter().map(|&own| self.pools[own].ty).collect();
                let (kind, flags) = (expression.kind, expression.flags);
                let operation = Operation { kind, flags, result: data.ty, operands: &operands, types: &types };
                return self.flags(operation).and_then(|()| self.operation(operation));
            }
            (ConstantKind::Intrinsic(_), _) => return fail(ErrorKind::Type, "an intrinsic can only be called"),
            (ConstantKind::InlineAssembly(_), _) => return fail(ErrorKind::Type, "inline assembly can only be called"),
            _ => false,
        };
        if fits {
            return Ok(());
        }
        fail(ErrorKind::Type, format!("`{:.80}` does not fit its type", self.module.display_constant(constant)))
    }

    pub fn address(self, ty: Type, global: Global) -> Checked {
        self.same(ty, self.pools.pointer_type(self.module.globals[global].address_space), "the address of this global")
    }

    /// The checks of a body make sure that a block whose address is taken exists.
    fn block_address(self, function: Global, block: Block) -> Checked {
        let is_defined = self.module.globals[function].as_function().is_some_and(|header| header.is_definition);
        require(is_defined, ErrorKind::Name, "`blockaddress` needs a function that is defined in this module")?;
        require(block != Block::ENTRY, ErrorKind::Structure, "the entry block has no address")
    }

    fn member_count(self, ty: Type, count: usize) -> Checked {
        if self.pools.member_count(ty) == Some(count as u64) {
            return Ok(());
        }
        fail(
            ErrorKind::Type,
            format!("a constant of type `{}` cannot have {count} members", self.pools.display_type(ty)),
        )
    }

    fn members(self, ty: Type, members: &[Constant]) -> Checked {
        self.member_count(ty, members.len())?;
        let types = (0..).map_while(|index| self.pools.member_type(ty, index));
        members.iter().zip(types).try_for_each(|(&member, wanted)| self.member(member, wanted))
    }

    fn member(self, member: Constant, wanted: Type) -> Checked {
        self.same(self.pools[member].ty, wanted, "a member of this constant")?;
        self.constant(member)
    }
}
