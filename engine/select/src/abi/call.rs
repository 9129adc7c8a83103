//! Calls, and the moves of scalars to and from the registers and stack slots that a plan gives them.

use super::signature::{self, ByValue, CallPlan, Location, Signature, Transfer};
use super::{reference, tail};
use crate::builder::{Builder, Extension, MemoryRef, RARE_AGAINST, Scalars, descend_to, edge_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::bits::{self, Field, Fields};
use crate::legalize::blocks::{self, Calls};
use crate::legalize::{memory, pieces, value};
use crate::skeleton::{Bound, Call, Edge, Exit, Landing, Manner, Step};
use rulec_dsl::{Opcode, Register, Type};
use rulec_ir::{self as ir, Tail};
use rulec_rewrite::{Builder as _, Id, Node};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::{Arc, Mutex, PoisonError};

/// What goes into each register, by the position of its bits there.
type Contents = SmallVec<[(Register, Field); 8]>;

/// The signatures that have been planned. A module calls few functions, each many times.
#[derive(Default)]
pub(crate) struct Signatures<'t>(Mutex<FxHashMap<CallShape, Arc<Signature<'t>>>>);

/// All that a signature depends on.
#[derive(PartialEq, Eq, Hash)]
struct CallShape {
    call: Option<ir::Call>,
    /// The function whose attributes count too.
    callee: Option<ir::Global>,
    /// The types of the arguments beyond the parameters.
    unnamed: SmallVec<[ir::Type; 4]>,
}

/// `call` must be that of the instruction.
pub(crate) fn call_signature<'t>(
    input: &Input<'_, 't>,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Arc<Signature<'t>>> {
    let (callee, arguments) = (input.module.as_global(data.operands[0]), data.arguments(input.pools));
    let types = arguments.iter().map(|&argument| input.type_of(argument));
    signature::check_vectors(input, call.convention, types.clone().chain([data.ty]))?;
    let unnamed = types.clone().skip(input.pools.signature(call.function_type).parameters.len()).collect();
    let shape = CallShape { call: data.kind.as_call(), callee, unnamed };
    let known = || input.vocabulary.signatures.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(signature) = known().get(&shape) {
        return Ok(signature.clone());
    }
    let callee = callee.map(|global| &input.module.globals[global]);
    let header = callee.filter(|callee| callee.value_type == call.function_type).and_then(|own| own.as_function());
    let attributes = [header.map_or(&call.attributes, |header| &header.attributes), &call.attributes];
    let signature = Arc::new(signature::plan_signature(input, call.convention, call.function_type, types, attributes)?);
    known().insert(shape, signature.clone());
    Ok(signature)
}

/// The signature of the function that an instruction calls. Its errors wait until it is translated.
fn called_signature<'t>(input: &Input<'_, 't>, data: &ir::InstructionData) -> Option<Arc<Signature<'t>>> {
    let call = data
        .kind
        .as_call()
        .filter(|_| input.called_intrinsic(data).is_none() && input.called_assembly(data).is_none())?;
    call_signature(input, data, &input.pools[call]).ok()
}

/// The bytes of stack that an instruction passes to a function.
pub(crate) fn stack_bytes(input: &Input, data: &ir::InstructionData) -> Option<u32> {
    Some(called_signature(input, data)?.arguments.assigner.outgoing())
}

/// Whether an instruction passes an argument that needs more alignment than the stack has.
pub(crate) fn realigns_stack(input: &Input, data: &ir::InstructionData) -> bool {
    let usual = input.target.stack_alignment;
    input.target.convention.maximum_alignment > usual
        && called_signature(input, data).is_some_and(|signature| signature.arguments.assigner.stack_alignment > usual)
}

/// An ordinary call of a function, or an invoke. That ends the block, and translation goes on where it returns.
pub(crate) fn call(
    builder: &mut Builder,
    data: &ir::InstructionData,
    call: &ir::CallData,
    landing: Option<Landing>,
) -> Result<Scalars> {
    let input = builder.input;
    let (pools, callee) = (input.pools, data.operands[0]);
    if call.tail == Some(Tail::MustTail) {
        return unsupported("`musttail`, where the target cannot hand over to the callee,");
    }
    if let Some(bundle) = call.bundles.first() {
        return unsupported(format!("the operand bundle `{}`", pools.text(bundle.tag)));
    }
    let signature = call_signature(input, data, call)?;
    let (mut scalars, mut memory) = (Scalars::new(), None);
    if signature.result.is_none() {
        let alignment = input.layout.abi_align(pools, data.ty).bytes();
        let place = *memory.insert(builder.temporary(input.layout.size(pools, data.ty), alignment)?);
        scalars.push(builder.address_of(place));
    }
    for &argument in data.arguments(pools) {
        scalars.extend(value::scalars(builder, argument)?);
    }
    let alignment = signature.arguments.assigner.stack_alignment;
    if alignment > builder.target.stack_alignment {
        // The frame is dynamic. Rounding again changes nothing, so a loop needs no undoing of it.
        let bottom = builder.stack_pointer();
        let bottom = builder.with_number(builder.operations.and, bottom, -i64::from(alignment));
        descend_to(builder, bottom);
    }
    copy_arguments(builder, &signature.arguments, &mut scalars)?;
    let (node, result) = (call_node(builder, callee)?, signature.result.as_deref().unwrap_or_default());
    let stays = call.tail == Some(Tail::NoTail) || tail::may_be_absent(input, callee);
    let manner =
        Manner { returns_twice: input.returns_twice(callee, call), tail: stays.then_some(Tail::NoTail), landing };
    let results = make_call(builder, node, &signature.arguments, &scalars, result, manner);
    memory.map_or(Ok(results), |place| memory::load_value(builder, data.ty, place))
}

pub(super) fn call_node(builder: &mut Builder, callee: ir::Value) -> Result<Node> {
    Ok(match builder.input.module.as_global(callee) {
        Some(global) => {
            Node::new(builder.operations.call, Type::VOID, &[builder.symbol(builder.input.context.spelling(global))])
        }
        None => Node::new(builder.operations.call_indirect, Type::VOID, &[value::scalar(builder, callee)?]),
    })
}

/// Sends the arguments, makes the call, and receives the result.
pub(crate) fn make_call(
    builder: &mut Builder,
    node: Node,
    arguments: &CallPlan,
    scalars: &[Id],
    result: &[Transfer],
    mut manner: Manner,
) -> Scalars {
    builder.frame.outgoing = builder.frame.outgoing.max(arguments.assigner.outgoing());
    let arguments = send_arguments(builder, arguments, scalars, None);
    let (operation, results) = (builder.add_unplaced(node), define_registers(builder, result));
    let defined = SmallVec::<[Bound; 4]>::from_slice(&results);
    if !builder.input.allows_tail_calls() {
        manner.tail = Some(Tail::NoTail);
    }
    let call = Box::new(Call { operation, arguments, results, manner });
    if let Some(Landing { block, .. }) = manner.landing {
        let next = builder.blocks.create();
        let edges = [Edge { weight: 1, ..edge_to(block) }, Edge { weight: RARE_AGAINST, ..edge_to(next) }];
        builder.blocks.end(Exit::Invoke(call), edges.into());
        builder.blocks.begin(next);
    } else {
        builder.step(Step::Call(call));
    }
    result.iter().flat_map(|transfer| receive(builder, transfer, &defined)).collect()
}

fn outgoing_area(builder: &mut Builder) -> MemoryRef {
    MemoryRef::new(builder.stack_pointer(), builder.target.stack_alignment.into())
        .plus(builder.target.convention.reserved_stack)
}

/// Makes the copies in memory that a call needs, and points the arguments that go by reference at theirs.
pub(super) fn copy_arguments(builder: &mut Builder, plan: &CallPlan, scalars: &mut [Id]) -> Result {
    for (position, transfer) in plan.positions() {
        if let Some(reference) = transfer.reference {
            scalars[position] = reference::copy_referenced(builder, reference, scalars[position])?;
        }
    }
    copy_by_value(builder, plan, scalars, None)
}

/// Copies the parts of `byval` arguments that go on the stack. That comes first, because it may take a call.
pub(super) fn copy_by_value(builder: &mut Builder, plan: &CallPlan, scalars: &[Id], area: Option<MemoryRef>) -> Result {
    for (position, transfer) in plan.positions() {
        if let Some(ByValue { size, alignment, assignment }) = &transfer.memory
            && let Some(stack) = assignment.stack
        {
            let start: u32 = transfer.pieces.iter().map(|piece| piece.ty.bytes()).sum();
            let (to, from) = (
                area.unwrap_or_else(|| outgoing_area(builder)).plus(stack),
                MemoryRef::new(scalars[position], *alignment),
            );
            let rest = builder.graph.number(builder.address, (size - start).into());
            blocks::copy_memory(builder, to, from.plus(start), rest, Calls::IfLong, false)?;
        }
    }
    Ok(())
}

/// Like [`send`], and also tells a variadic callee how many registers it must store.
pub(super) fn send_arguments(
    builder: &mut Builder,
    plan: &CallPlan,
    scalars: &[Id],
    area: Option<MemoryRef>,
) -> Vec<Bound> {
    let mut registers = send(builder, &plan.transfers, scalars, area);
    if let Some((register, pool)) = builder.target.convention.counter().filter(|_| plan.is_variadic) {
        registers.push((builder.graph.number(builder.address, plan.assigner.next_slot(pool).into()), register));
    }
    registers
}

/// Stores the pieces that go on the stack, by default in the outgoing area, and gives the value of each register.
pub(super) fn send(
    builder: &mut Builder,
    transfers: &[Transfer],
    mut scalars: &[Id],
    mut stack: Option<MemoryRef>,
) -> Vec<Bound> {
    let (mut contents, mut extended) = (Contents::new(), Scalars::new());
    for transfer in transfers {
        let own;
        (own, scalars) = scalars.split_at(transfer.scalar_count());
        let mut fields = Fields::new();
        for (carried, &scalar) in transfer.scalars.iter().zip(own) {
            fields.push((carried.offset, fill_carrier(builder, scalar, carried.carrier, transfer.extension)));
        }
        for piece in &transfer.pieces {
            let value = match &transfer.memory {
                Some(memory) => {
                    // The last register must not read past the end of the argument.
                    let ty = Type::int(piece.ty.bytes().min(memory.size - piece.offset / 8) * 8);
                    let loaded = builder.load(ty, MemoryRef::new(own[0], memory.alignment).plus(piece.offset / 8));
                    builder.resize(loaded, piece.ty, Extension::Any)
                }
                None if piece.ty.lanes > 1 => {
                    let inside = fields
                        .iter()
                        .filter(|(at, _)| (piece.offset..piece.offset + piece.ty.total_bits()).contains(at));
                    pieces::piece_from(builder, piece.ty, &inside.map(|(_, lane)| *lane).collect::<Scalars>())
                }
                None => bits::extract(builder, &fields, piece.offset, piece.ty),
            };
            match piece.location {
                Location::Register(register, at) => contents.push((register, (at, value))),
                Location::Stack(offset) => {
                    let area = *stack.get_or_insert_with(|| outgoing_area(builder));
                    builder.store(value, area.plus(offset));
                }
                Location::Extended => {
                    extended.push(convert_extended(builder, builder.operations.fpext, value, Type::EXTENDED))
                }
            }
        }
    }
    // The first is to be received first, so it goes on top.
    for &value in extended.iter().rev() {
        builder.build(builder.operations.send_extended, Type::VOID, &[value]);
    }
    contents.sort_unstable_by_key(|&(register, (at, _))| (register, at));
    let fill = |shared: &[(Register, Field)]| match *shared {
        [(register, (0, value))] => (value, register),
        _ => {
            let (register, fields): (_, Fields) = (shared[0].0, shared.iter().map(|&(_, field)| field).collect());
            (bits::extract(builder, &fields, 0, builder.target.registers.ty(register)), register)
        }
    };
    contents.chunk_by(|first, second| first.0 == second.0).map(fill).collect()
}

/// Makes a result an 80-bit float, or one of those the result, unless it is that already.
fn convert_extended(builder: &mut Builder, opcode: Opcode, value: Id, ty: Type) -> Id {
    match builder.vocabulary.extended(opcode) {
        Some(conversion) if builder.graph.ty(value) != ty => builder.build(conversion, ty, &[value]),
        _ => value,
    }
}

fn fill_carrier(builder: &mut Builder, scalar: Id, carrier: Type, extension: Extension) -> Id {
    let bits = builder.graph.ty(scalar).bits;
    if !builder.target.convention.boxed_floats || carrier.kind != rulec_dsl::Kind::Float || bits == carrier.bits {
        return builder.resize(scalar, carrier, extension);
    }
    let widened = builder.resize(scalar, Type::int(carrier.bits), Extension::Any);
    let boxed = builder.with_number(builder.operations.or, widened, -1 << bits.min(63));
    builder.reinterpret(boxed, carrier)
}

/// An opaque value for each register that holds any pieces.
pub(super) fn define_registers(builder: &mut Builder, transfers: &[Transfer]) -> Vec<Bound> {
    let mut types = SmallVec::<[(Register, Type); 8]>::new();
    for piece in transfers.iter().flat_map(|transfer| &transfer.pieces) {
        if let Location::Register(register, at) = piece.location {
            let whole = builder.target.registers.ty(register);
            match types.iter_mut().find(|(known, _)| *known == register) {
                Some((_, ty)) => *ty = whole,
                None => types.push((register, if at == 0 { piece.ty } else { whole })),
            }
        }
    }
    types.into_iter().map(|(register, ty)| (builder.graph.opaque(ty), register)).collect()
}

/// The pieces of a transfer, out of the registers that were defined for it and the incoming stack arguments.
pub(super) fn gather(builder: &mut Builder, transfer: &Transfer, registers: &[Bound]) -> Fields {
    let mut fields = Fields::new();
    for piece in &transfer.pieces {
        let value = match piece.location {
            Location::Register(register, at) => {
                let held = registers.iter().filter(|bound| bound.1 == register).map(|&(value, _)| (0, value));
                match held.collect::<Fields>() {
                    held if piece.ty.lanes > 1 => held[0].1,
                    held => bits::extract(builder, &held, at, piece.ty),
                }
            }
            Location::Extended => {
                let received = builder.build(builder.operations.receive_extended, Type::EXTENDED, &[]);
                convert_extended(builder, builder.operations.fptrunc, received, piece.ty)
            }
            Location::Stack(offset) if builder.frame.are_arguments_overwritten => {
                let area = tail::incoming_area(builder);
                builder.load(piece.ty, area.plus(offset))
            }
            Location::Stack(offset) => {
                let value = builder.graph.opaque(piece.ty);
                let offset = (offset + builder.target.convention.reserved_stack) as i32;
                builder.step(Step::Incoming { value, offset, load: true });
                value
            }
        };
        fields.push((piece.offset, value));
    }
    fields
}

pub(super) fn receive(builder: &mut Builder, transfer: &Transfer, registers: &[Bound]) -> Scalars {
    let (fields, mut scalars) = (gather(builder, transfer, registers), Scalars::new());
    for carried in &transfer.scalars {
        let lane = (transfer.scalars.len() > 1)
            .then(|| pieces::received_lane(builder, &fields, carried.offset, carried.carrier));
        let carrier =
            lane.flatten().unwrap_or_else(|| bits::extract(builder, &fields, carried.offset, carried.carrier));
        let extension = if builder.target.convention.partial_extension { Extension::Any } else { transfer.extension };
        scalars.push(builder.narrow(carrier, carried.ty, extension));
    }
    scalars
}
