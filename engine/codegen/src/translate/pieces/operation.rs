//! The instructions that can work on whole pieces. Each function gives `None` to have its work done lane by lane.

use super::super::bits::Extension;
use super::super::intrinsic::Intrinsic;
use super::super::{Result, Scalars, Translator};
use super::Vector;
use rulec_dsl::{Kind, Opcode, Ordering, Type};
use rulec_ir::{self as ir, BinaryOperator, CastOperator, Flags};
use rulec_rewrite::Id;
use smallvec::{SmallVec, smallvec};

impl Translator<'_, '_> {
    /// An instruction whose result is a vector.
    pub(in super::super) fn vector_instruction(&mut self, data: &ir::InstructionData) -> Result<Option<Vector>> {
        let Some((lanes, piece)) = self.shape(data.ty) else { return Ok(None) };
        let (operations, operands, is_mask) =
            (self.operations, &data.operands[..], self.lane_type(data.ty)? == Type::BOOL);
        match data.kind {
            ir::Kind::Phi => Ok(Some(self.vector_parameter(lanes, piece))),
            ir::Kind::Load(access) if !is_mask && access.ordering.is_none() => {
                let place = self.accessed_place(operands[0], data.ty, access)?;
                Ok(self.load_vector(lanes, piece, place))
            }
            ir::Kind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor))
                if is_mask =>
            {
                let piece = self.mask_piece(operands).unwrap_or(piece);
                self.on_pieces(self.vocabulary.binary(operator), Flags::empty(), [piece; 2], None, operands).map(Some)
            }
            ir::Kind::Binary(operator) if !is_mask => {
                self.arithmetic(self.vocabulary.binary(operator), data.flags, piece, operands)
            }
            ir::Kind::FNeg => self.arithmetic(operations.fneg, data.flags, piece, operands),
            ir::Kind::ICmp(predicate) => {
                self.compare_pieces(operations.icmp_mask, Some(self.vocabulary.predicate(predicate)), operands)
            }
            ir::Kind::FCmp(predicate) => {
                self.compare_pieces(operations.fcmp_mask, self.vocabulary.float_predicate(predicate), operands)
            }
            ir::Kind::Select => {
                self.select_pieces(self.mask_piece(operands).filter(|_| is_mask).unwrap_or(piece), operands)
            }
            // A frozen mask would have to be made a mask again.
            ir::Kind::Freeze if !is_mask => self.arithmetic(operations.freeze, Flags::empty(), piece, operands),
            ir::Kind::Cast(operator) if !is_mask => self.cast_pieces(operator, lanes, piece, operands[0]),
            ir::Kind::InsertElement if let Some(vector) = self.shuffle_pieces(data, lanes)? => Ok(Some(vector)),
            ir::Kind::InsertElement if !is_mask => self.insert_into_pieces(operands),
            ir::Kind::ShuffleVector(_) => self.shuffle_pieces(data, lanes),
            ir::Kind::Call(_) if !is_mask => match self.called_intrinsic(data) {
                Some(Intrinsic::Lanewise(opcode)) => {
                    let arity = self.target.rules.library.operations[opcode].operands.len();
                    let arguments = data.arguments(self.pools).get(..arity);
                    match arguments
                        .filter(|arguments| arguments.iter().all(|&argument| self.type_of(argument) == data.ty))
                    {
                        Some(arguments) => self.arithmetic(opcode, Flags::empty(), piece, arguments),
                        None => Ok(None),
                    }
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// An instruction that takes a vector, and gives a scalar or nothing.
    pub(in super::super) fn vector_consumer(&mut self, data: &ir::InstructionData) -> Result<Option<Scalars>> {
        let (first, intrinsic) = match data.kind {
            ir::Kind::Store(_) | ir::Kind::ExtractElement => (data.operands.first(), None),
            ir::Kind::Call(_) => (data.operands.get(1), self.called_intrinsic(data)),
            _ => return Ok(None),
        };
        let Some(&first) = first.filter(|first| self.shape(self.type_of(**first)).is_some()) else { return Ok(None) };
        let is_scalars = first.as_constant().is_none() && self.values.pieces(first).is_none();
        if is_scalars || self.lane_type(self.type_of(first))? == Type::BOOL {
            return Ok(None);
        }
        let Some(vector) = self.vector(first)? else { return Ok(None) };
        Ok(match (data.kind, intrinsic) {
            (ir::Kind::Store(access), _) if access.ordering.is_none() => {
                let place = self.accessed_place(data.operands[1], self.type_of(first), access)?;
                self.store_vector(&vector, place).map(|()| Scalars::new())
            }
            (ir::Kind::ExtractElement, _) => Some(smallvec![self.extract_from_pieces(&vector, data.operands[1])?]),
            (_, Some(Intrinsic::Reduce(opcode))) if self.piece_of(&vector).kind == Kind::Int => {
                self.reduce_pieces(opcode, vector).map(|total| smallvec![total])
            }
            _ => None,
        })
    }

    pub(in super::super) fn vector_parameter(&mut self, lanes: u32, piece: Type) -> Vector {
        Vector { lanes, pieces: (0..lanes.div_ceil(piece.lanes.into())).map(|_| self.legal_parameter(piece)).collect() }
    }

    /// The type that some of these masks are in already.
    fn mask_piece(&self, operands: &[ir::Value]) -> Option<Type> {
        operands.iter().find_map(|operand| self.values.pieces(*operand)).map(|pieces| self.graph.ty(pieces[0]))
    }

    /// Applies an operation to each piece. The types are those of the operands' pieces and of the result's.
    fn on_pieces(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        [from, to]: [Type; 2],
        first: Option<Id>,
        operands: &[ir::Value],
    ) -> Result<Vector> {
        let vectors =
            operands.iter().map(|operand| self.pieces_as(*operand, from)).collect::<Result<SmallVec<[_; 3]>>>()?;
        let apply = |index: usize| {
            let pieces: Scalars = first.into_iter().chain(vectors.iter().map(|vector| vector.pieces[index])).collect();
            self.build_flagged(opcode, flags, to, &pieces)
        };
        Ok(Vector { lanes: vectors[0].lanes, pieces: (0..vectors[0].pieces.len()).map(apply).collect() })
    }

    fn arithmetic(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        piece: Type,
        operands: &[ir::Value],
    ) -> Result<Option<Vector>> {
        let operation = &self.target.rules.library.operations[opcode];
        let Some(last) = operands.last() else { return Ok(None) };
        // The lanes past the end could trap, unless the divisor is the same in all.
        let is_splat = last.as_constant().is_some_and(|constant| self.pools.splat_value(constant).is_some());
        if operation.ordering == Ordering::Trapping && !is_splat
            || self.vocabulary.routine(&operation.name, [piece.element()]).is_some() && !is_splat
        {
            return Ok(None);
        }
        self.on_pieces(opcode, flags, [piece; 2], None, operands).map(Some)
    }

    fn compare_pieces(
        &mut self,
        opcode: Opcode,
        predicate: Option<rulec_dsl::Value>,
        operands: &[ir::Value],
    ) -> Result<Option<Vector>> {
        let ty = self.type_of(operands[0]);
        let (Some((_, piece)), Some(predicate)) = (self.shape(ty), predicate) else { return Ok(None) };
        let mask = Type { kind: Kind::Int, ..piece };
        if self.lane_type(ty)? == Type::BOOL || !self.vocabulary.is_legal(mask) {
            return Ok(None);
        }
        let predicate = self.graph.constant(Type::ATOM, predicate);
        self.on_pieces(opcode, Flags::empty(), [piece, mask], Some(predicate), operands).map(Some)
    }

    fn select_pieces(&mut self, piece: Type, operands: &[ir::Value]) -> Result<Option<Vector>> {
        let mask = Type { kind: Kind::Int, ..piece };
        if !self.vocabulary.is_legal(mask) {
            return Ok(None);
        }
        let (mut chosen, other) = (self.pieces_as(operands[1], piece)?, self.pieces_as(operands[2], piece)?);
        let masks = if self.type_of(operands[0]) == ir::Type::I1 {
            let condition = self.scalar(operands[0])?;
            self.vector_from(mask, &vec![condition; chosen.lanes as usize])
        } else {
            self.pieces_as(operands[0], mask)?
        };
        for (index, chosen) in chosen.pieces.iter_mut().enumerate() {
            *chosen =
                self.build(self.operations.select_mask, piece, &[masks.pieces[index], *chosen, other.pieces[index]]);
        }
        Ok(Some(chosen))
    }

    fn map_pieces(&mut self, mut vector: Vector, opcode: Opcode, ty: Type) -> Option<Vector> {
        (self.vocabulary.is_legal(ty) && self.piece_of(&vector).lanes == ty.lanes).then(|| {
            vector.pieces.iter_mut().for_each(|piece| *piece = self.build(opcode, ty, &[*piece]));
            vector
        })
    }

    fn cast_pieces(
        &mut self,
        operator: CastOperator,
        lanes: u32,
        piece: Type,
        operand: ir::Value,
    ) -> Result<Option<Vector>> {
        let (operations, element) = (self.operations, self.lane_type(self.type_of(operand))?);
        let Some(mut source) = self.vector(operand)? else { return Ok(None) };
        let from = self.piece_of(&source);
        Ok(match operator {
            CastOperator::ZExt if element == Type::BOOL => {
                self.resize_lanes(source, piece.bits, Extension::Sign).map(|mut mask| {
                    let top = i64::from(piece.bits) - 1;
                    mask.pieces.iter_mut().for_each(|piece| *piece = self.with_number(operations.lshr, *piece, top));
                    mask
                })
            }
            CastOperator::SExt => self.resize_lanes(source, piece.bits, Extension::Sign),
            _ if element == Type::BOOL => None,
            CastOperator::Trunc | CastOperator::ZExt | CastOperator::PtrToInt | CastOperator::IntToPtr => {
                self.resize_lanes(source, piece.bits, Extension::Zero)
            }
            CastOperator::BitCast if from.total_bits() == piece.total_bits() => {
                source.pieces.iter_mut().for_each(|part| *part = self.reinterpret(*part, piece));
                Some(Vector { lanes, ..source })
            }
            CastOperator::SiToFp | CastOperator::UiToFp if from.bits <= piece.bits => {
                let signed = operator == CastOperator::SiToFp;
                let (extension, opcode) =
                    if signed { (Extension::Sign, operations.sitofp) } else { (Extension::Zero, operations.uitofp) };
                self.resize_lanes(source, piece.bits, extension).and_then(|wide| self.map_pieces(wide, opcode, piece))
            }
            CastOperator::FpToSi | CastOperator::FpToUi if from.bits >= piece.bits => {
                let opcode = if operator == CastOperator::FpToSi { operations.fptosi } else { operations.fptoui };
                let wide = self.map_pieces(source, opcode, Type { kind: Kind::Int, ..from });
                wide.and_then(|wide| self.resize_lanes(wide, piece.bits, Extension::Any))
            }
            _ => None,
        })
    }

    /// Combines the pieces, then the halves of what is left, down to one lane.
    fn reduce_pieces(&mut self, opcode: Opcode, mut vector: Vector) -> Option<Id> {
        if !vector.lanes.is_power_of_two() || self.target.rules.library.operations[opcode].operands.len() != 2 {
            return None;
        }
        loop {
            let whole = vector.pieces.iter().copied().reduce(|so_far, piece| self.binary(opcode, so_far, piece))?;
            let ty = self.graph.ty(whole);
            vector = Vector { lanes: vector.lanes.min(ty.lanes.into()), pieces: smallvec![whole] };
            let half = vector.lanes / 2;
            if half == 0 || half == 1 && ty.bits >= self.vocabulary.word.bits {
                let lanes = self.lanes_of(&vector, ty.element());
                return lanes.into_iter().reduce(|so_far, lane| self.binary(opcode, so_far, lane));
            }
            vector = self.regroup(vector.clone(), half as u16).unwrap_or_else(|| {
                let upper: Vec<_> =
                    (0..ty.lanes.into()).map(|lane| (lane < half).then_some((whole, half + lane))).collect();
                Vector { lanes: half, pieces: smallvec![whole, self.permute(ty, &upper)] }
            });
        }
    }
}
