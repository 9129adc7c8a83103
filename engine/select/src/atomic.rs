//! Atomic instructions, built from relaxed accesses to integers, a compare-and-exchange, and fences.
//!
//! libatomic makes the accesses that are too wide for the target, or are aligned to less than their size.
//!
//! An ordering becomes a fence before an access that releases, and one after an access that acquires. An `atomicrmw`
//! that the target has no operation for becomes a loop. For `nand`:
//!
//! ```text
//!        first = load p
//! retry: old = phi(first, seen)
//!        seen = cmpxchg p, old, ~(old & x)
//!        br seen == old, done, retry
//! ```

use crate::builder::{Builder, Extension, Scalars, edge_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::{bits, library, value};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, AtomicOperator, IntPredicate, Ordering};
use rulec_rewrite::{Builder as _, Detached, Graph, Id, Node, Selection, Usage};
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

pub(crate) fn fence(builder: &mut Builder) {
    builder.build(builder.operations.fence, Type::VOID, &[]);
}

fn fence_if_releasing(builder: &mut Builder, ordering: Option<Ordering>) {
    if matches!(ordering, Some(Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)) {
        fence(builder);
    }
}

fn fence_if_acquiring(builder: &mut Builder, ordering: Option<Ordering>) {
    if matches!(ordering, Some(Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)) {
        fence(builder);
    }
}

fn accessed_cell(builder: &mut Builder, ty: ir::Type, address: ir::Value, access: ir::Access) -> Result<Cell> {
    let input = builder.input;
    let bits = input.layout.size_in_bits(input.pools, ty);
    if bits < 8 || !bits.is_power_of_two() || bits > Type::MAX_BITS.into() {
        return unsupported(format!("an atomic access to `{}`", input.pools.display_type(ty)));
    }
    let (ty, address) = (Type::int(bits as u32), value::scalar(builder, address)?);
    let is_misaligned = access.align.is_some_and(|align| align.bytes() * 8 < bits);
    let is_too_wide = ty.bits > builder.vocabulary.word.bits && {
        let operands = [builder.address, ty, ty].map(|ty| builder.graph.opaque(ty));
        !builder.graph.can_compute(Node::new(builder.operations.cmpxchg, ty, &operands))
    };
    Ok(Cell { ty, address, needs_library: is_misaligned || is_too_wide })
}

/// Calls a routine that takes a size, the cell, the addresses of copies of some values, and some orderings.
/// Gives what it leaves in the first copy.
fn access_by_library(
    builder: &mut Builder,
    name: &'static str,
    cell: Cell,
    values: &[Id],
    orderings: usize,
) -> Result<Id> {
    let (bytes, word) = (cell.ty.bytes(), builder.vocabulary.word);
    let mut arguments: Scalars = smallvec![builder.graph.number(builder.address, bytes.into()), cell.address];
    let copies = builder.temporary(u64::from(bytes) * values.len() as u64, word.bytes().into())?;
    for (index, &value) in (0..).zip(values) {
        builder.store(value, copies.plus(index * bytes));
        arguments.push(builder.address_of(copies.plus(index * bytes)));
    }
    arguments.extend((0..orderings).map(|_| builder.graph.number(word, STRONGEST_ORDERING)));
    library::call_procedure(builder, name, &arguments)?;
    Ok(builder.load(cell.ty, copies))
}

fn load_cell(builder: &mut Builder, cell: Cell) -> Result<Id> {
    if cell.needs_library {
        let nothing = builder.zero(cell.ty);
        return access_by_library(builder, "load_atomically", cell, &[nothing], 1);
    }
    Ok(builder.build(builder.operations.atomic_load, cell.ty, &[cell.address]))
}

/// Gives the old value.
fn exchange_if(builder: &mut Builder, cell: Cell, expected: Id, new: Id) -> Result<Id> {
    if cell.needs_library {
        return access_by_library(builder, "exchange_atomically", cell, &[expected, new], 2);
    }
    Ok(builder.build(builder.operations.cmpxchg, cell.ty, &[cell.address, expected, new]))
}

fn pack(builder: &mut Builder, lanes: &[Id], ty: Type) -> Id {
    bits::extract(builder, &bits::packed(builder, lanes), 0, ty)
}

fn unpack(builder: &mut Builder, integer: Id, ty: ir::Type) -> Result<Scalars> {
    let types = (0..).zip(builder.input.scalar_types(ty)?);
    Ok(types.map(|(index, ty)| bits::extract(builder, &[(0, integer)], index * ty.bits, ty)).collect())
}

pub(crate) fn atomic_load(builder: &mut Builder, data: &ir::InstructionData, access: ir::Access) -> Result<Scalars> {
    let cell = accessed_cell(builder, data.ty, data.operands[0], access)?;
    if access.ordering == Some(Ordering::SeqCst) && builder.target.convention.fence_before_loads {
        fence(builder);
    }
    let loaded = load_cell(builder, cell)?;
    fence_if_acquiring(builder, access.ordering);
    unpack(builder, loaded, data.ty)
}

pub(crate) fn atomic_store(builder: &mut Builder, data: &ir::InstructionData, access: ir::Access) -> Result {
    let lanes = value::scalars(builder, data.operands[0])?;
    let cell = accessed_cell(builder, builder.input.type_of(data.operands[0]), data.operands[1], access)?;
    let value = pack(builder, &lanes, cell.ty);
    if cell.needs_library {
        return access_by_library(builder, "store_atomically", cell, &[value], 1).map(drop);
    }
    fence_if_releasing(builder, access.ordering);
    builder.build(builder.operations.atomic_store, Type::VOID, &[value, cell.address]);
    fence_if_acquiring(builder, access.ordering);
    Ok(())
}

pub(crate) fn compare_and_exchange(
    builder: &mut Builder,
    data: &ir::InstructionData,
    access: ir::Access,
    failure: Ordering,
) -> Result<Scalars> {
    let cell = accessed_cell(builder, builder.input.type_of(data.operands[1]), data.operands[0], access)?;
    let (expected, replacement) =
        (value::scalar(builder, data.operands[1])?, value::scalar(builder, data.operands[2])?);
    let ordering = match (access.ordering, failure) {
        (_, Ordering::SeqCst) | (Some(Ordering::Release), Ordering::Acquire) => Some(Ordering::SeqCst),
        (success, _) => success.max(Some(failure)),
    };
    fence_if_releasing(builder, ordering);
    let old = exchange_if(builder, cell, expected, replacement)?;
    fence_if_acquiring(builder, ordering);
    Ok(smallvec![old, builder.compare(IntPredicate::Eq, old, expected)])
}

pub(crate) fn read_modify_write(
    builder: &mut Builder,
    data: &ir::InstructionData,
    operator: AtomicOperator,
    access: ir::Access,
) -> Result<Scalars> {
    let cell = accessed_cell(builder, data.ty, data.operands[0], access)?;
    let (ty, operands) = (cell.ty, value::scalars(builder, data.operands[1])?);
    fence_if_releasing(builder, access.ordering);
    if let (&[operand], false) = (&operands[..], cell.needs_library)
        && let Some((opcode, ty)) = modification(builder.input, operator, ty)
    {
        let operand = builder.reinterpret(operand, ty);
        let old = builder.build(opcode, ty, &[cell.address, operand]);
        fence_if_acquiring(builder, access.ordering);
        return unpack(builder, old, data.ty);
    }
    let first = load_cell(builder, cell)?;
    let (attempt, done) = (builder.blocks.create(), builder.blocks.create());
    let enter = bits::edge_with(builder, attempt, &[first]);
    builder.blocks.jump(enter);

    builder.blocks.begin(attempt);
    let expected = bits::block_parameter(builder, ty, Extension::Any);
    let old = unpack(builder, expected, data.ty)?;
    let update = builder.vocabulary.update(operator);
    let new: Scalars = old.iter().zip(operands).map(|(&old, operand)| builder.binary(update, old, operand)).collect();
    let new = pack(builder, &new, ty);
    let seen = exchange_if(builder, cell, expected, new)?;
    let retry = bits::edge_with(builder, attempt, &[seen]);
    let succeeded = builder.compare(IntPredicate::Eq, seen, expected);
    builder.branch(succeeded, edge_to(done), retry);

    builder.blocks.begin(done);
    fence_if_acquiring(builder, access.ordering);
    Ok(old)
}

/// The operation that does it all at once on a cell, and its type, if the target can lower that.
fn modification(input: &Input, operator: AtomicOperator, cell: Type) -> Option<(Opcode, Type)> {
    let (rules, mut usage) = (&input.target.rules, Usage::default());
    let opcode = rules.dictionary.modification(operator).filter(|_| cell.bits <= input.vocabulary.word.bits)?;
    let ty = Type { kind: rules.library.operations[opcode].generics[0]?, ..cell };
    let mut graph = Graph::new(rules);
    let mut builder = Detached::new(&mut graph);
    let operands = [builder.input(input.address)?, builder.input(ty)?];
    builder.add(Node::new(opcode, ty, &operands));
    builder.placed.into_iter().for_each(|id| usage.define(&graph, id));
    Selection::new(&mut graph, &usage).is_ok().then_some((opcode, ty))
}
