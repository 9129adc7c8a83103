//! Atomic instructions, built from accesses to integers, a compare-and-exchange, and fences.
//!
//! libatomic makes the accesses that are too wide for the target, or are aligned to less than their size.
//!
//! An access has its ordering as an operand if the target lowers such an operation. Otherwise there is a fence before
//! an access that releases, and one after an access that acquires. An `atomicrmw`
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
use rulec_dsl::{Opcode, Type, Value};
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

pub(crate) fn fence_instruction(builder: &mut Builder, ordering: Ordering, scope: Option<ir::Name>) {
    let (input, signal_fence) = (builder.input, builder.operations.signal_fence);
    let is_within_thread = scope.is_some_and(|name| &input.pools[name] == b"singlethread");
    if is_within_thread && is_lowered(input, signal_fence, Type::VOID, &[], None) {
        builder.build(signal_fence, Type::VOID, &[]);
    } else if build_ordered(builder, builder.operations.ordered_fence, Type::VOID, &[], Some(ordering)).is_none() {
        fence(builder);
    }
}

fn fence(builder: &mut Builder) {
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

fn ordering_value(input: &Input, ordering: Option<Ordering>) -> Option<Value> {
    let name = match ordering {
        Some(Ordering::Acquire) => "acquire",
        Some(Ordering::Release) => "release",
        Some(Ordering::AcqRel) => "acq_rel",
        Some(Ordering::SeqCst) => "seq_cst",
        _ => "relaxed",
    };
    input.target.rules.library.atom(name).map(Value::Atom)
}

/// Whether the target can lower an operation whose last operand is an ordering.
fn has_ordered(input: &Input, opcode: Opcode, ty: Type, operands: &[Type], ordering: Option<Ordering>) -> bool {
    let (rules, operations) = (&input.target.rules, input.operations);
    let kinds = [opcode, operations.ordered_cmpxchg];
    kinds.iter().any(|&own| rules.has_lowering(own))
        && ordering_value(input, ordering).is_some_and(|order| is_lowered(input, opcode, ty, operands, Some(order)))
}

fn build_ordered(
    builder: &mut Builder,
    opcode: Opcode,
    ty: Type,
    operands: &[Id],
    ordering: Option<Ordering>,
) -> Option<Id> {
    let types: Vec<Type> = operands.iter().map(|&operand| builder.graph.ty(operand)).collect();
    let order =
        ordering_value(builder.input, ordering).filter(|_| has_ordered(builder.input, opcode, ty, &types, ordering))?;
    let operands: Scalars = operands.iter().copied().chain([builder.graph.constant(Type::ATOM, order)]).collect();
    Some(builder.build(opcode, ty, &operands))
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
            && !has_ordered(input, builder.operations.ordered_cmpxchg, ty, &[builder.address, ty, ty], access.ordering)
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

/// Whether a compare-and-exchange gives an ordering without fences.
fn orders_exchange(builder: &Builder, cell: Cell, ordering: Option<Ordering>) -> bool {
    let (opcode, types) = (builder.operations.ordered_cmpxchg, [builder.address, cell.ty, cell.ty]);
    !cell.needs_library && has_ordered(builder.input, opcode, cell.ty, &types, ordering)
}

/// Gives the old value.
fn exchange_if(builder: &mut Builder, cell: Cell, [expected, new]: [Id; 2], ordering: Option<Ordering>) -> Result<Id> {
    if cell.needs_library {
        return access_by_library(builder, "exchange_atomically", cell, &[expected, new], 2);
    }
    let operands = [cell.address, expected, new];
    let ordered = build_ordered(builder, builder.operations.ordered_cmpxchg, cell.ty, &operands, ordering);
    Ok(ordered.unwrap_or_else(|| builder.build(builder.operations.cmpxchg, cell.ty, &operands)))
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
    if !cell.needs_library
        && let Some(loaded) =
            build_ordered(builder, builder.operations.ordered_load, cell.ty, &[cell.address], access.ordering)
    {
        return unpack(builder, loaded, data.ty);
    }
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
    if build_ordered(builder, builder.operations.ordered_store, Type::VOID, &[value, cell.address], access.ordering)
        .is_some()
    {
        return Ok(());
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
    let fenced = ordering.filter(|_| !orders_exchange(builder, cell, ordering));
    fence_if_releasing(builder, fenced);
    let old = exchange_if(builder, cell, [expected, replacement], ordering)?;
    fence_if_acquiring(builder, fenced);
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
    if let (&[operand], false) = (&operands[..], cell.needs_library) {
        if let Some(opcode) = builder.vocabulary.ordered(operator)
            && let operands = [cell.address, builder.reinterpret(operand, ty)]
            && let Some(old) = build_ordered(builder, opcode, ty, &operands, access.ordering)
        {
            return unpack(builder, old, data.ty);
        }
        if let Some((opcode, ty)) = modification(builder.input, operator, ty) {
            fence_if_releasing(builder, access.ordering);
            let operand = builder.reinterpret(operand, ty);
            let old = builder.build(opcode, ty, &[cell.address, operand]);
            fence_if_acquiring(builder, access.ordering);
            return unpack(builder, old, data.ty);
        }
    }
    let fenced = access.ordering.filter(|_| !orders_exchange(builder, cell, access.ordering));
    fence_if_releasing(builder, fenced);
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
    let seen = exchange_if(builder, cell, [expected, new], access.ordering)?;
    let retry = bits::edge_with(builder, attempt, &[seen]);
    let succeeded = builder.compare(IntPredicate::Eq, seen, expected);
    builder.branch(succeeded, edge_to(done), retry);

    builder.blocks.begin(done);
    fence_if_acquiring(builder, fenced);
    Ok(old)
}

/// The operation that does it all at once on a cell, and its type, if the target can lower that.
fn modification(input: &Input, operator: AtomicOperator, cell: Type) -> Option<(Opcode, Type)> {
    let rules = &input.target.rules;
    let opcode = rules.dictionary.modification(operator).filter(|_| cell.bits <= input.vocabulary.word.bits)?;
    let ty = Type { kind: rules.library.operations[opcode].generics[0]?, ..cell };
    is_lowered(input, opcode, ty, &[input.address, ty], None).then_some((opcode, ty))
}

/// Whether selection covers an operation on inputs of some types and perhaps a constant, or all that it expands to.
fn is_lowered(input: &Input, opcode: Opcode, ty: Type, operands: &[Type], last: Option<Value>) -> bool {
    let (mut graph, mut usage) = (Graph::new(&input.target.rules), Usage::default());
    let mut builder = Detached::new(&mut graph);
    let Some(mut operands) = operands.iter().map(|&ty| builder.input(ty)).collect::<Option<Scalars>>() else {
        return false;
    };
    operands.extend(last.map(|value| builder.graph.constant(Type::ATOM, value)));
    builder.add(Node::new(opcode, ty, &operands));
    builder.placed.into_iter().for_each(|id| usage.define(&graph, id));
    Selection::new(&mut graph, &usage).is_ok()
}
