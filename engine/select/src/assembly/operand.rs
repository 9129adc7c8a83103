//! Moves the operands of inline assembly into the places that their constraints ask for, and its results out of them.

use super::constraint::{Constraint, Role, Seat, named_registers};
use super::text::Printed;
use crate::builder::{Builder, Extension, MemoryRef, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::pieces::{self, Vector};
use crate::legalize::{bits, memory, value};
use crate::skeleton::Step;
use rulec_dsl::{Register, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_machine::Access;
use rulec_machine::module::scalar::spell_constant;
use rulec_rewrite::Id;
use rulec_target::Error;
use smallvec::smallvec;

/// An output in registers.
struct Output {
    /// Its place among the constraints, and that of its first register among the arguments.
    number: usize,
    position: usize,
    seat: Seat,
    parts: Scalars,
    ty: ir::Type,
    /// Where it is stored, if it is not a result of the call.
    address: Option<Id>,
}

#[derive(Default)]
pub(super) struct Operands {
    pub printed: Vec<Printed>,
    pub registers: Vec<(Id, Access)>,
    /// For each of those, the registers of its bank that it may be in.
    pub within: Vec<u64>,
    outputs: Vec<Output>,
    /// The registers that no further group may have.
    taken: Vec<Register>,
}

impl Operands {
    pub fn has_fixed_or_tied_output(&self) -> bool {
        self.registers.iter().any(|(_, access)| matches!(access, Access::WriteTo(_) | Access::Tied(_)))
    }

    fn add(&mut self, seat: &Seat, parts: &[Id], free: Access, is_memory: bool) {
        let start = self.registers.len();
        let fixed = if free.is_write() { Access::WriteTo } else { Access::ReadFrom };
        let accesses = seat.fixed.iter().copied().map(fixed).chain(std::iter::repeat(free));
        self.registers.extend(parts.iter().copied().zip(accesses));
        self.within.resize(self.registers.len(), seat.within);
        self.taken.extend(&seat.fixed);
        let positions = start..self.registers.len();
        self.printed.push(Printed::Registers { positions, class: seat.class, is_memory, bits: seat.bits });
    }
}

/// A value of the IR, or the memory that it points to.
#[derive(Clone, Copy)]
struct InputOperand {
    value: ir::Value,
    ty: ir::Type,
    indirect: bool,
}

fn mismatch() -> Error {
    Error::new("the constraints of the assembly do not match its arguments and results")
}

pub(super) fn assembly_operands(
    builder: &mut Builder,
    constraints: &[Constraint],
    clobbered: &[Register],
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Operands> {
    let (pools, dialect) = (builder.input.pools, &builder.target.dialect);
    let mut operands = Operands { taken: clobbered.to_vec(), ..Operands::default() };
    for name in constraints.iter().filter_map(|constraint| constraint.register) {
        operands.taken.extend(named_registers(builder.target, name)?);
    }
    let is_result = |constraint: &Constraint| constraint.role == Role::Output && !constraint.indirect;
    let mut results = match &pools[data.ty] {
        TypeKind::Void => Vec::new(),
        TypeKind::Struct { fields, .. } if constraints.iter().filter(|each| is_result(each)).count() > 1 => {
            fields.to_vec()
        }
        _ => vec![data.ty],
    }
    .into_iter();
    let mut arguments = data.arguments(pools).iter().enumerate();
    for (number, constraint) in constraints.iter().enumerate().filter(|(_, each)| each.role != Role::Label) {
        if is_result(constraint) {
            assembly_output(builder, number, constraint, results.next().ok_or_else(mismatch)?, None, &mut operands)?;
            continue;
        }
        let (index, &value) = arguments.next().ok_or_else(mismatch)?;
        let element = pools.type_attribute(call.attributes.parameter(index), "elementtype");
        let ty = if constraint.indirect { element.ok_or_else(mismatch)? } else { builder.input.type_of(value) };
        let is_tied = constraints.iter().any(|other| other.tie == Some(number));
        if constraint.indirect && constraint.allows_memory(dialect) && !is_tied {
            operands.add(&Seat::for_address(builder.target)?, &[value::scalar(builder, value)?], Access::Read, true);
        } else if constraint.role == Role::Output {
            let address = value::scalar(builder, value)?;
            assembly_output(builder, number, constraint, ty, Some(address), &mut operands)?;
        } else {
            assembly_input(
                builder,
                constraint,
                InputOperand { value, ty, indirect: constraint.indirect },
                &mut operands,
            )?;
        }
    }
    if results.next().is_some() { Err(mismatch()) } else { Ok(operands) }
}

/// The type that decides which registers hold a value.
fn operand_type(input: &Input, ty: ir::Type) -> Result<Type> {
    Ok(match (input.shape(ty), &input.scalar_types(ty)?[..]) {
        (Some((lanes, piece)), _) if lanes == u32::from(piece.lanes) => piece,
        (_, &[scalar]) => scalar,
        (_, scalars) => Type::int(scalars.iter().map(|scalar| scalar.bits).sum::<u32>().max(1)),
    })
}

fn assembly_output(
    builder: &mut Builder,
    number: usize,
    constraint: &Constraint,
    ty: ir::Type,
    address: Option<Id>,
    operands: &mut Operands,
) -> Result {
    let input = builder.input;
    let seat = Seat::choose(builder.target, constraint, operand_type(input, ty)?, &operands.taken)?;
    let (position, parts): (_, Scalars) =
        (operands.registers.len(), (0..seat.count).map(|_| builder.graph.opaque(seat.carrier)).collect());
    match reserved_seat(input, &seat) {
        Some(register) => operands.printed.push(name_of(input, &seat, register)),
        None => operands.add(&seat, &parts, if constraint.early { Access::WriteEarly } else { Access::Write }, false),
    }
    operands.outputs.push(Output { number, position, seat, parts, ty, address });
    Ok(())
}

/// The register of a seat, if the allocator knows nothing of it.
fn reserved_seat(input: &Input, seat: &Seat) -> Option<Register> {
    seat.fixed.first().copied().filter(|&register| !input.target.is_allocatable(register))
}

fn name_of(input: &Input, seat: &Seat, register: Register) -> Printed {
    Printed::Name(input.target.machine().classes[seat.class].names[usize::from(register.index)].clone())
}

/// A register that the machine always reserves, such as the stack pointer, is passed as it stands.
fn pass_input(builder: &mut Builder, source: InputOperand, seat: &Seat, operands: &mut Operands) -> Result {
    let input = builder.input;
    let parts = seated(builder, source, seat)?;
    let Some(register) = reserved_seat(input, seat) else {
        operands.add(seat, &parts, Access::Read, false);
        return Ok(());
    };
    let is_ordinary = builder.target.registers.units(register).meets(builder.target.registers.set_aside);
    if is_ordinary && !input.is_undefined(source.value) {
        builder.step(Step::WriteRegister((parts[0], register)));
    }
    operands.printed.push(name_of(input, seat, register));
    Ok(())
}

fn assembly_input(
    builder: &mut Builder,
    constraint: &Constraint,
    source: InputOperand,
    operands: &mut Operands,
) -> Result {
    let input = builder.input;
    let (target, dialect) = (builder.target, &builder.target.dialect);
    if let Some(tie) = constraint.tie {
        return tied_input(builder, tie, source, operands);
    }
    if let Some(printed) = constraint.takes_constant(dialect).then(|| constant_operand(builder, source)).flatten() {
        operands.printed.push(printed);
    } else if constraint.allows_register(dialect) {
        let seat = Seat::choose(target, constraint, operand_type(input, source.ty)?, &operands.taken)?;
        pass_input(builder, source, &seat, operands)?;
    } else if constraint.allows_memory(dialect) {
        let alignment = input.layout.abi_align(input.pools, source.ty).bytes();
        let place = builder.temporary(input.layout.size(input.pools, source.ty), alignment)?;
        let scalars = value::scalars(builder, source.value)?;
        memory::store_value(builder, source.ty, &mut scalars.as_slice(), place)?;
        operands.add(&Seat::for_address(target)?, &[builder.address_of(place)], Access::Read, true);
    } else if constraint.takes_constant(dialect) {
        return Err(Error::new(format!("the constraint `{}` needs a constant", constraint.text)));
    } else {
        return unsupported(format!("the constraint `{}`", constraint.text));
    }
    Ok(())
}

fn tied_input(builder: &mut Builder, tie: usize, source: InputOperand, operands: &mut Operands) -> Result {
    let output = operands.outputs.iter().find(|output| output.number == tie).ok_or_else(mismatch)?;
    let (seat, position) = (output.seat.clone(), output.position);
    if seat.fixed.is_empty() {
        let input = u8::try_from(operands.registers.len()).map_err(|_| mismatch())?;
        operands.registers[position].1 = Access::Tied(input);
    }
    pass_input(builder, source, &seat, operands)
}

fn constant_operand(builder: &mut Builder, source: InputOperand) -> Option<Printed> {
    let scalar = value::scalar(builder, source.value).ok().filter(|_| !source.indirect)?;
    match builder.graph.value(scalar).and_then(|value| value.bits()) {
        Some(bits) if bits.width() == 1 => Some(Printed::Number((!bits.is_zero()).into())),
        Some(bits) => bits.to_i64().map(Printed::Number),
        None => spell_constant(builder.input.context, source.value.as_constant()?).map(Printed::Symbol),
    }
}

/// The value for each register of a seat.
fn seated(builder: &mut Builder, source: InputOperand, seat: &Seat) -> Result<Scalars> {
    if seat.carrier.lanes > 1 && !source.indirect && operand_type(builder.input, source.ty)? == seat.carrier {
        return Ok(pieces::pieces_as(builder, source.value, seat.carrier)?.pieces);
    }
    let mut scalars = value::scalars(builder, source.value)?;
    if source.indirect {
        scalars = memory::load_value(builder, source.ty, MemoryRef::new(scalars[0], 1))?;
    }
    if let (&[scalar], 1, 1) = (&scalars[..], seat.count, seat.carrier.lanes) {
        let is_signed = builder.input.stays_signed(builder.graph.ty(scalar).bits);
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        return Ok(smallvec![builder.resize(scalar, seat.carrier, extension)]);
    }
    let (lane, lanes) = (seat.carrier.element(), u32::from(seat.carrier.lanes) * seat.count as u32);
    let fields = end_to_end(builder, &scalars);
    let parts: Scalars = (0..lanes).map(|index| bits::extract(builder, &fields, index * lane.bits, lane)).collect();
    Ok(if seat.carrier.lanes > 1 { pieces::vector_from(builder, seat.carrier, &parts).pieces } else { parts })
}

fn end_to_end(builder: &Builder, scalars: &[Id]) -> Vec<(u32, Id)> {
    let place = |end: &mut u32, &id: &Id| Some((std::mem::replace(end, *end + builder.graph.ty(id).bits), id));
    scalars.iter().scan(0, place).collect()
}

/// Stores the outputs that have an address, and gives the scalars of the others.
pub(super) fn assembly_results(builder: &mut Builder, operands: Operands) -> Result<Scalars> {
    let mut results = Scalars::new();
    for Output { seat, mut parts, ty, address, .. } in operands.outputs {
        let carrier = seat.carrier;
        if let Some(register) = reserved_seat(builder.input, &seat) {
            builder.step(Step::ReadRegister((parts[0], register)));
        }
        if carrier.lanes > 1 {
            parts =
                pieces::lanes_of(builder, &Vector { lanes: carrier.lanes.into(), pieces: parts }, carrier.element());
        }
        let (fields, mut scalars, mut start) = (end_to_end(builder, &parts), Scalars::new(), 0);
        for scalar in builder.input.scalar_types(ty)? {
            scalars.push(bits::extract(builder, &fields, start, scalar));
            start += scalar.bits;
        }
        match address {
            Some(address) => memory::store_value(builder, ty, &mut scalars.as_slice(), MemoryRef::new(address, 1))?,
            None => results.extend(scalars),
        }
    }
    Ok(results)
}
