//! Calls, and the moves of scalars to and from the registers and stack slots that a plan gives them.

use super::bits::{Extension, Field, Fields};
use super::memory::Place;
use super::signature::{ByValue, Location, Plan, Signature, Transfer};
use super::{Result, Scalars, Translator, unsupported};
use crate::skeleton::{Bound, Call, Step};
use rulec_dsl::{Register, Type};
use rulec_ir::{self as ir, Tail};
use rulec_rewrite::{Builder, Id, Node};
use smallvec::SmallVec;

/// What goes into each register, by the position of its bits there.
type Contents = SmallVec<[(Register, Field); 8]>;

impl<'t> Translator<'_, 't> {
    pub(super) fn call_signature(&self, data: &ir::InstructionData, call: &ir::CallData) -> Result<Signature<'t>> {
        let callee = self.module.as_global(data.operands[0]).map(|global| &self.module.globals[global]);
        let header = callee.filter(|callee| callee.value_type == call.function_type).and_then(|own| own.as_function());
        let attributes = [header.map_or(&call.attributes, |header| &header.attributes), &call.attributes];
        let types = data.arguments(self.pools).iter().map(|&argument| self.type_of(argument));
        self.signature(call.convention, call.function_type, types, attributes)
    }

    /// The bytes of stack that an instruction passes to a function. Its errors wait until it is translated.
    pub(super) fn stack_bytes(&self, data: &ir::InstructionData) -> Option<u32> {
        let call = data
            .kind
            .as_call()
            .filter(|_| self.called_intrinsic(data).is_none() && self.called_assembly(data).is_none())?;
        Some(self.call_signature(data, &self.pools[call]).ok()?.arguments.assigner.outgoing())
    }

    pub(super) fn call(&mut self, data: &ir::InstructionData, call: &ir::CallData) -> Result<Scalars> {
        if let Some(intrinsic) = self.called_intrinsic(data) {
            return self.intrinsic(intrinsic, data, call);
        }
        let (pools, callee) = (self.pools, data.operands[0]);
        if let Some(assembly) = self.called_assembly(data) {
            return self.inline_assembly(assembly, data, call);
        }
        if call.tail == Some(Tail::MustTail) {
            return unsupported("`musttail`, where the target cannot hand over to the callee,");
        }
        if let Some(bundle) = call.bundles.first() {
            return unsupported(format!("the operand bundle `{}`", pools.text(bundle.tag)));
        }
        let signature = self.call_signature(data, call)?;
        let (mut scalars, mut memory) = (Scalars::new(), None);
        if signature.result.is_none() {
            let alignment = self.layout.abi_align(pools, data.ty).bytes();
            let place = *memory.insert(self.temporary(self.layout.size(pools, data.ty), alignment)?);
            scalars.push(self.address_of(place));
        }
        for &argument in data.arguments(pools) {
            scalars.extend(self.value(argument)?);
        }
        self.copy_arguments(&signature.arguments, &mut scalars)?;
        let (node, result) = (self.call_node(callee)?, signature.result.unwrap_or_default());
        let stays = call.tail == Some(Tail::NoTail) || self.may_be_absent(callee);
        let returns_twice = self.returns_twice(callee, call);
        let results = self.make_call(node, &signature.arguments, &scalars, &result, |mut made| {
            made.returns_twice = returns_twice;
            if stays { Step::MarkedCall(made, Tail::NoTail) } else { Step::Call(made) }
        });
        memory.map_or(Ok(results), |place| self.load_value(data.ty, place))
    }

    pub(super) fn returns_twice(&self, callee: ir::Value, call: &ir::CallData) -> bool {
        let header = self.module.as_global(callee).and_then(|global| self.module.globals[global].as_function());
        let sets = header.map(|header| header.attributes.function).into_iter().chain([call.attributes.function]);
        sets.flat_map(|set| &self.pools[set]).any(|each| each.name == self.vocabulary.attributes.returns_twice)
    }

    pub(super) fn call_node(&mut self, callee: ir::Value) -> Result<Node> {
        Ok(match self.module.as_global(callee) {
            Some(global) => Node::new(self.operations.call, Type::VOID, &[self.symbol(self.context.spelling(global))]),
            None => Node::new(self.operations.call_indirect, Type::VOID, &[self.scalar(callee)?]),
        })
    }

    /// Sends the arguments, adds the step that `step` makes of the call, and receives the result.
    pub(super) fn make_call(
        &mut self,
        node: Node,
        arguments: &Plan,
        scalars: &[Id],
        result: &[Transfer],
        step: impl FnOnce(Box<Call>) -> Step,
    ) -> Scalars {
        self.frame.outgoing = self.frame.outgoing.max(arguments.assigner.outgoing());
        let arguments = self.send(&arguments.transfers, scalars, None);
        let (operation, results) = (self.add_unplaced(node), self.define_registers(result));
        let defined = SmallVec::<[Bound; 4]>::from_slice(&results);
        let step = match step(Box::new(Call { operation, arguments, results, returns_twice: false })) {
            Step::Call(call) if !self.allows_tail_calls() => Step::MarkedCall(call, Tail::NoTail),
            step => step,
        };
        self.step(step);
        result.iter().flat_map(|transfer| self.receive(transfer, &defined)).collect()
    }

    fn outgoing_area(&mut self) -> Place {
        Place::new(self.stack_pointer(), self.target.stack_alignment.into()).plus(self.target.convention.reserved_stack)
    }

    /// Makes the copies in memory that a call needs, and points the arguments that go by reference at theirs.
    pub(super) fn copy_arguments(&mut self, plan: &Plan, scalars: &mut [Id]) -> Result {
        for (position, transfer) in plan.positions() {
            if let Some(reference) = transfer.reference {
                scalars[position] = self.copy_referenced(reference, scalars[position])?;
            }
        }
        self.copy_by_value(plan, scalars, None)
    }

    /// Copies the parts of `byval` arguments that go on the stack. That comes first, because it may take a call.
    pub(super) fn copy_by_value(&mut self, plan: &Plan, scalars: &[Id], area: Option<Place>) -> Result {
        for (position, transfer) in plan.positions() {
            if let Some(ByValue { size, alignment, assignment }) = &transfer.memory
                && let Some(stack) = assignment.stack
            {
                let start: u32 = transfer.pieces.iter().map(|piece| piece.ty.bytes()).sum();
                let (to, from) = (
                    area.unwrap_or_else(|| self.outgoing_area()).plus(stack),
                    Place::new(scalars[position], *alignment),
                );
                let rest = self.graph.number(self.address, (size - start).into());
                self.copy_memory(to, from.plus(start), rest, self.target.inline_memory_limit, false)?;
            }
        }
        Ok(())
    }

    /// Stores the pieces that go on the stack, by default in the outgoing area, and gives the value of each register.
    pub(super) fn send(&mut self, transfers: &[Transfer], mut scalars: &[Id], mut stack: Option<Place>) -> Vec<Bound> {
        let mut contents = Contents::new();
        for transfer in transfers {
            let own;
            (own, scalars) = scalars.split_at(transfer.scalar_count());
            let mut fields = Fields::new();
            for (carried, &scalar) in transfer.scalars.iter().zip(own) {
                fields.push((carried.offset, self.fill_carrier(scalar, carried.carrier, transfer.extension)));
            }
            for piece in &transfer.pieces {
                let value = match &transfer.memory {
                    Some(memory) => {
                        // The last register must not read past the end of the argument.
                        let ty = Type::int(piece.ty.bytes().min(memory.size - piece.offset / 8) * 8);
                        let loaded = self.load(ty, Place::new(own[0], memory.alignment).plus(piece.offset / 8));
                        self.resize(loaded, piece.ty, Extension::Any)
                    }
                    None if piece.ty.lanes > 1 => {
                        let inside = fields
                            .iter()
                            .filter(|(at, _)| (piece.offset..piece.offset + piece.ty.total_bits()).contains(at));
                        self.piece_from(piece.ty, &inside.map(|(_, lane)| *lane).collect::<Scalars>())
                    }
                    None => self.extract(&fields, piece.offset, piece.ty),
                };
                match piece.location {
                    Location::Register(register, at) => contents.push((register, (at, value))),
                    Location::Stack(offset) => {
                        let area = *stack.get_or_insert_with(|| self.outgoing_area());
                        self.store(value, area.plus(offset));
                    }
                }
            }
        }
        contents.sort_unstable_by_key(|&(register, (at, _))| (register, at));
        let fill = |shared: &[(Register, Field)]| match *shared {
            [(register, (0, value))] => (value, register),
            _ => {
                let (register, fields): (_, Fields) = (shared[0].0, shared.iter().map(|&(_, field)| field).collect());
                (self.extract(&fields, 0, self.target.registers.ty(register)), register)
            }
        };
        contents.chunk_by(|first, second| first.0 == second.0).map(fill).collect()
    }

    fn fill_carrier(&mut self, scalar: Id, carrier: Type, extension: Extension) -> Id {
        let bits = self.graph.ty(scalar).bits;
        if !self.target.convention.boxed_floats || carrier.kind != rulec_dsl::Kind::Float || bits == carrier.bits {
            return self.resize(scalar, carrier, extension);
        }
        let widened = self.resize(scalar, Type::int(carrier.bits), Extension::Any);
        let boxed = self.with_number(self.operations.or, widened, -1 << bits.min(63));
        self.reinterpret(boxed, carrier)
    }

    /// An opaque value for each register that holds any pieces.
    pub(super) fn define_registers(&mut self, transfers: &[Transfer]) -> Vec<Bound> {
        let mut types = SmallVec::<[(Register, Type); 8]>::new();
        for piece in transfers.iter().flat_map(|transfer| &transfer.pieces) {
            if let Location::Register(register, at) = piece.location {
                let whole = self.target.registers.ty(register);
                match types.iter_mut().find(|(known, _)| *known == register) {
                    Some((_, ty)) => *ty = whole,
                    None => types.push((register, if at == 0 { piece.ty } else { whole })),
                }
            }
        }
        types.into_iter().map(|(register, ty)| (self.graph.opaque(ty), register)).collect()
    }

    /// The pieces of a transfer, out of the registers that were defined for it and the incoming stack arguments.
    pub(super) fn gather(&mut self, transfer: &Transfer, registers: &[Bound]) -> Fields {
        let mut fields = Fields::new();
        for piece in &transfer.pieces {
            let value = match piece.location {
                Location::Register(register, at) => {
                    let held = registers.iter().filter(|bound| bound.1 == register).map(|&(value, _)| (0, value));
                    match held.collect::<Fields>() {
                        held if piece.ty.lanes > 1 => held[0].1,
                        held => self.extract(&held, at, piece.ty),
                    }
                }
                Location::Stack(offset) if self.interface.is_overwritten => {
                    let area = self.incoming_area();
                    self.load(piece.ty, area.plus(offset))
                }
                Location::Stack(offset) => {
                    let value = self.graph.opaque(piece.ty);
                    let offset = (offset + self.target.convention.reserved_stack) as i32;
                    self.step(Step::Incoming { value, offset, load: true });
                    value
                }
            };
            fields.push((piece.offset, value));
        }
        fields
    }

    pub(super) fn receive(&mut self, transfer: &Transfer, registers: &[Bound]) -> Scalars {
        let (fields, mut scalars) = (self.gather(transfer, registers), Scalars::new());
        for carried in &transfer.scalars {
            let lane =
                (transfer.scalars.len() > 1).then(|| self.received_lane(&fields, carried.offset, carried.carrier));
            let carrier = lane.flatten().unwrap_or_else(|| self.extract(&fields, carried.offset, carried.carrier));
            scalars.push(self.narrow(carrier, carried.ty, transfer.extension));
        }
        scalars
    }
}
