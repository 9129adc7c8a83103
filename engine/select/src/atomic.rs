//! Atomic instructions, built from relaxed accesses to integers, a compare-and-exchange, and fences.
//!
//! libatomic makes the accesses that are too wide for the target, or are aligned to less than their size.

use super::bits::Extension;
use super::blocks::edge_to;
use super::{Result, Scalars, Translator, unsupported};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, AtomicOperator, IntPredicate, Ordering};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, Selection, Usage};
use smallvec::smallvec;

/// `memory_order_seq_cst`, as libatomic numbers it.
const STRONGEST_ORDERING: i64 = 5;

/// The memory that an atomic instruction accesses.
#[derive(Clone, Copy)]
struct Cell {
    /// The integer that is moved.
    ty: Type,
    address: Id,
    needs_library: bool,
}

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

    fn cell(&mut self, ty: ir::Type, address: ir::Value, access: ir::Access) -> Result<Cell> {
        let bits = self.layout.size_in_bits(self.pools, ty);
        if bits < 8 || !bits.is_power_of_two() || bits > Type::MAX_BITS.into() {
            return unsupported(format!("an atomic access to `{}`", self.pools.display_type(ty)));
        }
        let (ty, address) = (Type::int(bits as u32), self.scalar(address)?);
        let is_misaligned = access.align.is_some_and(|align| align.bytes() * 8 < bits);
        let is_too_wide = ty.bits > self.vocabulary.word.bits && {
            let operands = [self.address, ty, ty].map(|ty| self.graph.opaque(ty));
            !self.graph.can_compute(Node::new(self.operations.cmpxchg, ty, &operands))
        };
        Ok(Cell { ty, address, needs_library: is_misaligned || is_too_wide })
    }

    /// Calls a routine that takes a size, the cell, the addresses of copies of some values, and some orderings.
    /// Gives what it leaves in the first copy.
    fn access_by_library(&mut self, name: &'static str, cell: Cell, values: &[Id], orderings: usize) -> Result<Id> {
        let (bytes, word) = (cell.ty.bytes(), self.vocabulary.word);
        let mut arguments: Scalars = smallvec![self.graph.number(self.address, bytes.into()), cell.address];
        let copies = self.temporary(u64::from(bytes) * values.len() as u64, word.bytes().into())?;
        for (index, &value) in (0..).zip(values) {
            self.store(value, copies.plus(index * bytes));
            arguments.push(self.address_of(copies.plus(index * bytes)));
        }
        arguments.extend((0..orderings).map(|_| self.graph.number(word, STRONGEST_ORDERING)));
        self.call_procedure(name, &arguments)?;
        Ok(self.load(cell.ty, copies))
    }

    fn load_cell(&mut self, cell: Cell) -> Result<Id> {
        if cell.needs_library {
            let nothing = self.zero(cell.ty);
            return self.access_by_library("load_atomically", cell, &[nothing], 1);
        }
        Ok(self.build(self.operations.atomic_load, cell.ty, &[cell.address]))
    }

    /// Gives the old value.
    fn exchange_if(&mut self, cell: Cell, expected: Id, new: Id) -> Result<Id> {
        if cell.needs_library {
            return self.access_by_library("exchange_atomically", cell, &[expected, new], 2);
        }
        Ok(self.build(self.operations.cmpxchg, cell.ty, &[cell.address, expected, new]))
    }

    fn pack(&mut self, lanes: &[Id], ty: Type) -> Id {
        self.extract(&self.packed(lanes), 0, ty)
    }

    fn unpack(&mut self, integer: Id, ty: ir::Type) -> Result<Scalars> {
        let types = (0..).zip(self.scalar_types(ty)?);
        Ok(types.map(|(index, ty)| self.extract(&[(0, integer)], index * ty.bits, ty)).collect())
    }

    pub(super) fn atomic_load(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result<Scalars> {
        let cell = self.cell(data.ty, data.operands[0], access)?;
        if access.ordering == Some(Ordering::SeqCst) && self.target.convention.fence_before_loads {
            self.fence();
        }
        let loaded = self.load_cell(cell)?;
        self.fence_if_acquiring(access.ordering);
        self.unpack(loaded, data.ty)
    }

    pub(super) fn atomic_store(&mut self, data: &ir::InstructionData, access: ir::Access) -> Result {
        let lanes = self.value(data.operands[0])?;
        let cell = self.cell(self.type_of(data.operands[0]), data.operands[1], access)?;
        let value = self.pack(&lanes, cell.ty);
        if cell.needs_library {
            return self.access_by_library("store_atomically", cell, &[value], 1).map(drop);
        }
        self.fence_if_releasing(access.ordering);
        self.build(self.operations.atomic_store, Type::VOID, &[value, cell.address]);
        self.fence_if_acquiring(access.ordering);
        Ok(())
    }

    pub(super) fn compare_and_exchange(
        &mut self,
        data: &ir::InstructionData,
        access: ir::Access,
        failure: Ordering,
    ) -> Result<Scalars> {
        let cell = self.cell(self.type_of(data.operands[1]), data.operands[0], access)?;
        let (expected, replacement) = (self.scalar(data.operands[1])?, self.scalar(data.operands[2])?);
        let ordering = match (access.ordering, failure) {
            (_, Ordering::SeqCst) | (Some(Ordering::Release), Ordering::Acquire) => Some(Ordering::SeqCst),
            (success, _) => success.max(Some(failure)),
        };
        self.fence_if_releasing(ordering);
        let old = self.exchange_if(cell, expected, replacement)?;
        self.fence_if_acquiring(ordering);
        Ok(smallvec![old, self.compare(IntPredicate::Eq, old, expected)])
    }

    pub(super) fn read_modify_write(
        &mut self,
        data: &ir::InstructionData,
        operator: AtomicOperator,
        access: ir::Access,
    ) -> Result<Scalars> {
        let cell = self.cell(data.ty, data.operands[0], access)?;
        let (ty, operands) = (cell.ty, self.value(data.operands[1])?);
        self.fence_if_releasing(access.ordering);
        if let (&[operand], false) = (&operands[..], cell.needs_library)
            && let Some((opcode, ty)) = self.modification(operator, ty)
        {
            let operand = self.reinterpret(operand, ty);
            let old = self.build(opcode, ty, &[cell.address, operand]);
            self.fence_if_acquiring(access.ordering);
            return self.unpack(old, data.ty);
        }
        let first = self.load_cell(cell)?;
        let (attempt, done) = (self.blocks.create(), self.blocks.create());
        let enter = self.edge_with(attempt, &[first]);
        self.blocks.jump(enter);

        self.blocks.begin(attempt);
        let expected = self.parameter(ty, Extension::Any);
        let old = self.unpack(expected, data.ty)?;
        let update = self.vocabulary.update(operator);
        let new: Scalars = old.iter().zip(operands).map(|(&old, operand)| self.binary(update, old, operand)).collect();
        let new = self.pack(&new, ty);
        let seen = self.exchange_if(cell, expected, new)?;
        let retry = self.edge_with(attempt, &[seen]);
        let succeeded = self.compare(IntPredicate::Eq, seen, expected);
        self.branch(succeeded, edge_to(done), retry);

        self.blocks.begin(done);
        self.fence_if_acquiring(access.ordering);
        Ok(old)
    }

    /// The operation that does it all at once on a cell, and its type, if the target can lower that.
    fn modification(&self, operator: AtomicOperator, cell: Type) -> Option<(Opcode, Type)> {
        let (rules, mut usage) = (&self.target.rules, Usage::default());
        let opcode = rules.dictionary.modification(operator).filter(|_| cell.bits <= self.vocabulary.word.bits)?;
        let ty = Type { kind: rules.library.operations[opcode].generics[0]?, ..cell };
        let mut graph = Graph::new(rules);
        let mut builder = Detached::new(&mut graph);
        let operands = [builder.input(self.address)?, builder.input(ty)?];
        builder.add(Node::new(opcode, ty, &operands));
        builder.placed.into_iter().for_each(|id| usage.define(&graph, id));
        Selection::new(&mut graph, &usage).is_ok().then_some((opcode, ty))
    }
}
