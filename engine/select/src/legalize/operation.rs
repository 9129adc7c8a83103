//! Dispatches on the kind of an instruction, and translates those that only compute, lane by lane.

use super::bits::Extension;
use super::branch::ShortCircuits;
use super::{Result, Scalars, Translator, unsupported};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, CastOperator, Flags, FloatPredicate, Kind};
use rulec_rewrite::{Builder, Id, Node};
use smallvec::{SmallVec, smallvec};

/// A lane of a vector, or the scalar that stands for all of them.
pub(super) fn lane(scalars: &[Id], index: usize) -> Id {
    scalars[if scalars.len() == 1 { 0 } else { index }]
}

impl Translator<'_, '_> {
    pub(super) fn instruction(
        &mut self,
        block: ir::Block,
        instruction: ir::Instruction,
        branching: &ShortCircuits,
    ) -> Result {
        let data = &self.function[instruction];
        (self.blocks.source, self.rewritten.is_current) = (Some(instruction), false);
        self.strides.pass(data.kind);
        if let Kind::Load(access) = data.kind
            && let Some(lanes) = self.load_interleaved(instruction, access)?
        {
            self.values.define(instruction, &lanes);
            return Ok(());
        }
        let stepped =
            matches!(data.kind, Kind::GetElementPtr { .. } | Kind::ICmp(_)).then(|| self.stepped(instruction));
        let whole = match stepped.transpose()?.flatten() {
            Some(stepped) => Some(stepped),
            None if matches!(data.kind, Kind::GetElementPtr { .. }) => self.displaced_address(instruction)?,
            None => self.lower_as_written(data)?,
        };
        let pieces = match whole {
            Some(whole) => (self.graph.ty(whole).lanes > 1).then(|| smallvec![whole]),
            None => self.vector_instruction(data)?.map(|vector| vector.pieces),
        };
        if let Some(pieces) = pieces {
            pieces.iter().for_each(|&piece| self.graph.note_uses(piece, self.uses[instruction]));
            self.values.define_pieces(ir::Value::Instruction(instruction), &pieces);
            self.rewritten.note(instruction, data);
            return Ok(());
        }
        let scalars = match data.kind {
            _ if let Some(whole) = whole => smallvec![whole],
            _ if let Some(scalars) = self.vector_consumer(data)? => scalars,
            Kind::Phi => self.phi(instruction)?,
            Kind::Alloca { .. } if self.values.is_local(instruction) || self.uses[instruction] == 0 => return Ok(()),
            Kind::Alloca { .. } => self.allocate_dynamically(data)?,
            Kind::Load(access) => self.load_instruction(data, access)?,
            Kind::Store(access) => return self.store_instruction(data, access),
            Kind::Fence { .. } => {
                self.fence();
                return Ok(());
            }
            Kind::CmpXchg { access, failure, .. } => self.compare_and_exchange(data, access, failure)?,
            Kind::AtomicRmw { operator, access } => self.read_modify_write(data, operator, access)?,
            Kind::Call(call) if self.tail_call(block, instruction, &self.pools[call])? => return Ok(()),
            Kind::Call(call) => self.call(data, &self.pools[call])?,
            Kind::VaArg => self.next_variadic_argument(data)?,
            Kind::Ret => return self.return_value(data.operands.first().copied()),
            Kind::Br => {
                let edge = self.edge(block, data.blocks[0])?;
                self.blocks.jump(edge);
                return Ok(());
            }
            Kind::CondBr => return self.conditional_branch(block, data, branching),
            Kind::Switch => return self.switch(block, data),
            Kind::IndirectBr => return self.computed_goto(block, data),
            Kind::Unreachable => return Ok(()),
            Kind::CallBr(call) => return self.jumping_assembly(block, instruction, &self.pools[call]),
            kind if kind.is_terminator() || kind.is_exception_pad() => {
                return unsupported(format!("exception handling (`{}`)", kind.keyword()));
            }
            kind => self.operation(kind, data.flags, data.ty, &data.operands)?,
        };
        scalars.iter().for_each(|&scalar| self.graph.note_uses(scalar, self.uses[instruction]));
        if matches!(data.kind, Kind::Phi | Kind::Load(_))
            || data.kind.as_call().is_some() && self.called_intrinsic(data).is_none()
        {
            self.describe(ir::Value::Instruction(instruction), &scalars);
        }
        self.rewritten.note(instruction, data);
        self.values.define(instruction, &scalars);
        self.assemble(ir::Value::Instruction(instruction), &scalars);
        Ok(())
    }

    /// An instruction without effects, or a constant expression.
    pub(super) fn operation(
        &mut self,
        kind: Kind,
        flags: Flags,
        ty: ir::Type,
        operands: &[ir::Value],
    ) -> Result<Scalars> {
        let operations = self.operations;
        match kind {
            Kind::Binary(operator) => self.lanewise(self.vocabulary.binary(operator), flags, ty, None, operands),
            Kind::FNeg => self.lanewise(operations.fneg, flags, ty, None, operands),
            Kind::Cast(operator) => self.cast(operator, flags, ty, operands[0]),
            Kind::ICmp(predicate) => {
                let predicate = self.graph.constant(Type::ATOM, self.vocabulary.predicate(predicate));
                self.lanewise(operations.icmp, flags, ty, Some(predicate), operands)
            }
            Kind::FCmp(predicate) => match self.vocabulary.float_predicate(predicate) {
                Some(predicate) => {
                    let predicate = self.graph.constant(Type::ATOM, predicate);
                    self.lanewise(operations.fcmp, flags, ty, Some(predicate), operands)
                }
                None => {
                    let truth = self.graph.number(Type::BOOL, (predicate == FloatPredicate::True).into());
                    Ok(self.scalar_types(ty)?.iter().map(|_| truth).collect())
                }
            },
            Kind::Select => self.lanewise(operations.select, flags, ty, None, operands),
            Kind::Freeze => {
                let scalars = self.value(operands[0])?.into_iter();
                Ok(scalars.map(|scalar| self.freeze(scalar)).collect())
            }
            Kind::GetElementPtr { source } => self.element_address(source, ty, operands),
            Kind::ExtractElement => self.extract_lane(operands[0], operands[1]),
            Kind::InsertElement => self.insert_lane(operands[0], operands[1], operands[2]),
            Kind::ShuffleVector(mask) => self.shuffle(ty, operands, &self.pools[mask]),
            Kind::ExtractValue(indexes) => {
                let aggregate = self.value(operands[0])?;
                let start = self.member_position(self.type_of(operands[0]), &self.pools[indexes])?;
                Ok(Scalars::from_slice(&aggregate[start..][..self.scalar_types(ty)?.len()]))
            }
            Kind::InsertValue(indexes) => {
                let (mut aggregate, member) = (self.value(operands[0])?, self.value(operands[1])?);
                let start = self.member_position(ty, &self.pools[indexes])?;
                aggregate[start..][..member.len()].copy_from_slice(&member);
                Ok(aggregate)
            }
            _ => unsupported(format!("`{}` in a constant", kind.keyword())),
        }
    }

    fn freeze(&mut self, scalar: Id) -> Id {
        match self.graph.value(scalar) {
            Some(_) => scalar,
            None => self.build(self.operations.freeze, self.graph.ty(scalar), &[scalar]),
        }
    }

    /// Applies an operation to each lane of its operands, which follow its predicate if it has one.
    pub(super) fn lanewise(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        ty: ir::Type,
        predicate: Option<Id>,
        operands: &[ir::Value],
    ) -> Result<Scalars> {
        // The further arguments of an intrinsic say whether it may give poison.
        let rules = &self.target.rules;
        let (operands, rest) = operands.split_at(operands.len().min(rules.library.operations[opcode].operands.len()));
        let flags = rules.dictionary.call_flags(opcode, flags, rest.iter().any(|flag| self.literal(*flag) == Some(1)));
        let types = self.scalar_types(ty)?;
        let mut values = SmallVec::<[Scalars; 3]>::new();
        for &operand in operands {
            values.push(self.value(operand)?);
        }
        let apply = |(index, ty)| {
            let lanes: Scalars = predicate.into_iter().chain(values.iter().map(|value| lane(value, index))).collect();
            self.add(Node::new(opcode, ty, &lanes).with_flags(flags))
        };
        Ok(types.into_iter().enumerate().map(apply).collect())
    }

    fn cast(&mut self, operator: CastOperator, flags: Flags, ty: ir::Type, operand: ir::Value) -> Result<Scalars> {
        let opcode = match operator {
            CastOperator::Trunc => self.operations.trunc,
            CastOperator::ZExt => self.operations.zext,
            CastOperator::SExt => self.operations.sext,
            CastOperator::FpTrunc => self.operations.fptrunc,
            CastOperator::FpExt => self.operations.fpext,
            CastOperator::FpToUi => self.operations.fptoui,
            CastOperator::FpToSi => self.operations.fptosi,
            CastOperator::UiToFp => self.operations.uitofp,
            CastOperator::SiToFp => self.operations.sitofp,
            CastOperator::PtrToInt | CastOperator::PtrToAddr | CastOperator::IntToPtr | CastOperator::AddrSpaceCast => {
                let (ty, scalars) = (self.lane_type(ty)?, self.value(operand)?);
                return Ok(scalars.into_iter().map(|scalar| self.resize(scalar, ty, Extension::Zero)).collect());
            }
            CastOperator::BitCast => {
                let scalars = self.value(operand)?;
                let (fields, types) = (self.packed(&scalars), self.scalar_types(ty)?);
                return Ok((0..).zip(types).map(|(index, ty)| self.extract(&fields, index * ty.bits, ty)).collect());
            }
        };
        self.lanewise(opcode, flags, ty, None, &[operand])
    }

    /// Adds all the constant steps last, where an address mode can take them.
    fn element_address(&mut self, source: ir::Type, ty: ir::Type, operands: &[ir::Value]) -> Result<Scalars> {
        let Some(offset) = self.module.wrapping_element_offset(source, operands[1..].iter().copied()) else {
            return unsupported("indexing a scalable vector");
        };
        let base = self.value(operands[0])?;
        let mut addresses: Scalars = (0..self.scalar_types(ty)?.len()).map(|index| lane(&base, index)).collect();
        for &(index, scale) in &offset.scaled {
            let indexes = self.value(index)?;
            for (number, address) in addresses.iter_mut().enumerate() {
                let mut step = self.resize(lane(&indexes, number), self.address, Extension::Sign);
                if scale != 1 {
                    step = self.with_number(self.operations.mul, step, scale.cast_signed());
                }
                *address = self.binary(self.operations.add, *address, step);
            }
        }
        Ok(addresses.into_iter().map(|address| self.offset(address, offset.constant)).collect())
    }
}
