//! Atomic instructions, built from relaxed accesses to integers, a compare-and-exchange, and fences.

use super::bits::Extension;
use super::blocks::edge_to;
use super::{Result, Scalars, Translator, unsupported};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, AtomicOperator, IntPredicate, Ordering};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, Selection, Usage};
use smallvec::smallvec;

impl Translator<'_, '_> {
    pub(super) fn fence(&mut self) {
        self.build(self.operations.fence, Type::VOID, &[]);
    }

    fn fence_if_releasing(&mut self, ordering: Option<Ordering>) {
        if matches!(ordering, Some(Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)) {
            self.fence();
        }
    }

    fn fence_if_acquiring(&mut self, ordering: Option<Ordering>) {
        if matches!(ordering, Some(Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)) {
            self.fence();
        }
    }

    /// The integer that an atomic access to a value moves.
    fn atomic_type(&self, ty: ir::Type, access: ir::Access) -> Result<Type> {
        let bits = self.layout.size_in_bits(self.pools, ty);
        if bits < 8 || !bits.is_power_of_two() || bits > Type::MAX_BITS.into() {
            return unsupported(format!("an atomic access to `{}`", self.pools.display_type(ty)));
        }
        if access.align.is_some_and(|align| align.bytes() * 8 < bits) {
            return unsupported("an atomic access that is aligned to less than its size");
        }
        Ok(Type::int(bits as u32))
    }

    fn pack(&mut self, lanes: &[Id], ty: Type) -> Id {
        self.extract(&self.packed(lanes), 0, ty)
    }

    fn unpack(&mut self, integer: Id, ty: ir::Type) -> Result<Scalars> {
        let types = (0..).zip(self.scalar_types(ty)?);
        Ok(types.map(|(index, ty)| self.extract(&[(0, integer)], index * ty.bits, ty)).collect())
    }

    pub(super) fn atomic_load(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result<Scalars> {
        let (ty, address) = (self.atomic_type(data.ty, access)?, self.scalar(data.operands[0])?);
        if access.ordering == Some(Ordering::SeqCst) && self.target.convention.fence_before_loads {
            self.fence();
        }
        let loaded = self.build(self.operations.atomic_load, ty, &[address]);
        self.fence_if_acquiring(access.ordering);
        self.unpack(loaded, data.ty)
    }

    pub(super) fn atomic_store(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result {
        let ty = self.atomic_type(self.type_of(data.operands[0]), access)?;
        let (lanes, address) = (self.value(data.operands[0])?, self.scalar(data.operands[1])?);
        let value = self.pack(&lanes, ty);
        self.fence_if_releasing(access.ordering);
        self.build(self.operations.atomic_store, Type::VOID, &[value, address]);
        self.fence_if_acquiring(access.ordering);
        Ok(())
    }

    pub(super) fn compare_and_exchange(
        &mut self,
        data: &ir::InstructionData,
        access: ir::Access,
        failure: Ordering,
    ) -> Result<Scalars> {
        let ty = self.atomic_type(self.type_of(data.operands[1]), access)?;
        let (address, expected) = (self.scalar(data.operands[0])?, self.scalar(data.operands[1])?);
        let replacement = self.scalar(data.operands[2])?;
        let ordering = match (access.ordering, failure) {
            (_, Ordering::SeqCst) | (Some(Ordering::Release), Ordering::Acquire) => Some(Ordering::SeqCst),
            (success, _) => success.max(Some(failure)),
        };
        self.fence_if_releasing(ordering);
        let old = self.build(self.operations.cmpxchg, ty, &[address, expected, replacement]);
        self.fence_if_acquiring(ordering);
        Ok(smallvec![old, self.compare(IntPredicate::Eq, old, expected)])
    }

    pub(super) fn read_modify_write(
        &mut self,
        data: &ir::InstructionData,
        operator: AtomicOperator,
        access: ir::Access,
    ) -> Result<Scalars> {
        let ty = self.atomic_type(data.ty, access)?;
        let (address, operands) = (self.scalar(data.operands[0])?, self.value(data.operands[1])?);
        self.fence_if_releasing(access.ordering);
        if let Some(opcode) = self.modification(operator, ty).filter(|_| operands.len() == 1) {
            let operand = self.pack(&operands, ty);
            let old = self.build(opcode, ty, &[address, operand]);
            self.fence_if_acquiring(access.ordering);
            return self.unpack(old, data.ty);
        }
        let first = self.build(self.operations.atomic_load, ty, &[address]);
        let (attempt, done) = (self.blocks.create(), self.blocks.create());
        let enter = self.edge_with(attempt, &[first]);
        self.blocks.jump(enter);

        self.blocks.begin(attempt);
        let expected = self.parameter(ty, Extension::Any);
        let old = self.unpack(expected, data.ty)?;
        let new: Scalars =
            old.iter().zip(operands).map(|(&old, operand)| self.modify(operator, old, operand)).collect();
        let new = self.pack(&new, ty);
        let seen = self.build(self.operations.cmpxchg, ty, &[address, expected, new]);
        let retry = self.edge_with(attempt, &[seen]);
        let succeeded = self.compare(IntPredicate::Eq, seen, expected);
        self.branch(succeeded, edge_to(done), retry);

        self.blocks.begin(done);
        self.fence_if_acquiring(access.ordering);
        Ok(old)
    }

    /// The operation that does it all at once, if the target can lower that.
    fn modification(&self, operator: AtomicOperator, ty: Type) -> Option<Opcode> {
        let opcode = self.target.rules.library.opcode(&format!("atomic_{}", <&str>::from(operator)))?;
        let (mut graph, mut usage) = (Graph::new(&self.target.rules), Usage::default());
        let word = Some(self.vocabulary.word).filter(|word| word.bits >= ty.bits)?;
        let (address, mut operand) = (graph.opaque(self.address), graph.opaque(word));
        let mut builder = Detached::new(&mut graph);
        if ty != word {
            operand = builder.add(Node::new(self.operations.trunc, ty, &[operand]));
        }
        builder.add(Node::new(opcode, ty, &[address, operand]));
        builder.placed.into_iter().for_each(|id| usage.define(&graph, id));
        Selection::new(&mut graph, &usage).is_ok().then_some(opcode)
    }

    fn modify(&mut self, operator: AtomicOperator, old: Id, operand: Id) -> Id {
        let operations = self.operations;
        let opcode = match operator {
            AtomicOperator::Xchg => return operand,
            AtomicOperator::Add => operations.add,
            AtomicOperator::Sub => operations.sub,
            AtomicOperator::And => operations.and,
            AtomicOperator::Or => operations.or,
            AtomicOperator::Xor => operations.xor,
            AtomicOperator::Max => operations.smax,
            AtomicOperator::Min => operations.smin,
            AtomicOperator::UMax => operations.umax,
            AtomicOperator::UMin => operations.umin,
            AtomicOperator::FAdd => operations.fadd,
            AtomicOperator::FSub => operations.fsub,
            AtomicOperator::FMax => operations.maxnum,
            AtomicOperator::FMin => operations.minnum,
            AtomicOperator::FMaximum => operations.maximum,
            AtomicOperator::FMinimum => operations.minimum,
            AtomicOperator::USubSat => operations.usub_sat,
            AtomicOperator::Nand => {
                let both = self.binary(operations.and, old, operand);
                return self.with_number(operations.xor, both, -1);
            }
            AtomicOperator::UIncWrap => {
                let (next, zero) = (self.offset(old, 1), self.zero(self.graph.ty(old)));
                let stays = self.compare(IntPredicate::Ult, old, operand);
                return self.select(stays, next, zero);
            }
            AtomicOperator::UDecWrap => {
                let previous = self.offset(old, -1);
                let stays = self.compare(IntPredicate::Ult, previous, operand);
                return self.select(stays, previous, operand);
            }
            AtomicOperator::USubCond => {
                let difference = self.binary(operations.sub, old, operand);
                let fits = self.compare(IntPredicate::Uge, old, operand);
                return self.select(fits, difference, old);
            }
        };
        self.binary(opcode, old, operand)
    }
}
