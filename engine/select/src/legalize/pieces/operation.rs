//! The instructions that can work on whole pieces. Each function gives `None` to have its work done lane by lane.

use super::super::bits::Extension;
use super::super::intrinsic::Intrinsic;
use super::super::{Result, Scalars, Translator};
use super::Vector;
use rulec_dsl::{Kind, Opcode, Ordering, Type};
use rulec_ir::BinaryOperator::{And, Or, Xor};
use rulec_ir::{self as ir, CastOperator, Flags};
use rulec_rewrite::{Id, Node};
use smallvec::{SmallVec, smallvec};

impl Translator<'_, '_> {
    /// An instruction whose result is a vector.
    pub(in super::super) fn vector_instruction(&mut self, data: &ir::InstructionData) -> Result<Option<Vector>> {
        let Some((lanes, piece)) = self.shape(data.ty) else { return Ok(None) };
        let (operations, operands) = (self.operations, &data.operands[..]);
        match data.kind {
            ir::Kind::Phi => Ok(Some(self.vector_parameter(lanes, piece))),
            ir::Kind::ShuffleVector(_) => self.shuffle_pieces(data, lanes, piece),
            ir::Kind::ICmp(_) | ir::Kind::FCmp(_) => self.compare_pieces(data.kind, operands),
            // A mask keeps the lanes that it was made with.
            _ if self.is_mask(data.ty) => {
                let held =
                    operands.iter().find_map(|operand| self.values.pieces(*operand)).map(|all| self.graph.ty(all[0]));
                match (data.kind, held) {
                    (ir::Kind::Binary(operator @ (And | Or | Xor)), Some(held)) => {
                        self.arithmetic(self.vocabulary.binary(operator), Flags::empty(), held, operands)
                    }
                    (ir::Kind::Select, _) => self.select_pieces(held.unwrap_or(piece), operands),
                    _ => Ok(None),
                }
            }
            ir::Kind::Load(access) if access.ordering.is_none() => {
                let place = self.accessed_place(operands[0], data.ty, access)?;
                Ok(self.load_vector(lanes, piece, place))
            }
            ir::Kind::Binary(operator) => {
                self.arithmetic(self.vocabulary.binary(operator), data.flags, piece, operands)
            }
            ir::Kind::FNeg => self.arithmetic(operations.fneg, data.flags, piece, operands),
            ir::Kind::Freeze => self.arithmetic(operations.freeze, Flags::empty(), piece, operands),
            ir::Kind::Select => self.select_pieces(piece, operands),
            ir::Kind::Cast(operator) => self.cast_pieces(operator, data, lanes, piece),
            ir::Kind::InsertElement if let Some(vector) = self.shuffle_pieces(data, lanes, piece)? => Ok(Some(vector)),
            ir::Kind::InsertElement => self.insert_into_pieces(operands),
            ir::Kind::Call(_) => self.lanewise_intrinsic(data, lanes, piece),
            _ => Ok(None),
        }
    }

    /// An instruction that takes vectors, and gives scalars or nothing.
    pub(in super::super) fn vector_consumer(&mut self, data: &ir::InstructionData) -> Result<Option<Scalars>> {
        let (first, intrinsic) = match data.kind {
            ir::Kind::Store(_) | ir::Kind::ExtractElement => (data.operands[0], None),
            ir::Kind::Call(_) => match self.called_intrinsic(data) {
                Some(Intrinsic::Reduce(opcode)) if data.operands.len() == 2 => (data.operands[1], Some(opcode)),
                Some(Intrinsic::Routine(name)) => return self.whole_intrinsic(name, data),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let ty = self.type_of(first);
        if self.shape(ty).is_none() || self.is_in_lanes(first) || self.is_undefined(first) {
            return Ok(None);
        }
        let Some(vector) = self.vector(first)? else { return Ok(None) };
        let scalar = match (data.kind, intrinsic) {
            (_, Some(opcode)) => self.reduce_pieces(data, opcode, vector),
            (ir::Kind::Store(access), _) if access.ordering.is_none() && !self.is_mask(ty) => {
                let place = self.accessed_place(data.operands[1], ty, access)?;
                let is_stored = self.store_interleaved(first, place)? || self.store_vector(&vector, place).is_some();
                return Ok(is_stored.then(Scalars::new));
            }
            (ir::Kind::ExtractElement, _) => Some(self.extract_from_pieces(&vector, data.operands[1])?),
            _ => None,
        };
        let Some(scalar) = scalar else { return Ok(None) };
        Ok(Some(smallvec![self.resize(scalar, self.lane_type(data.ty)?, Extension::Zero)]))
    }

    /// Early expansions have left only the casts that keep the width of a lane, or change nothing else.
    fn cast_pieces(
        &mut self,
        operator: CastOperator,
        data: &ir::InstructionData,
        lanes: u32,
        piece: Type,
    ) -> Result<Option<Vector>> {
        let (operand, ty) = (data.operands[0], self.type_of(data.operands[0]));
        if operator == CastOperator::BitCast && self.pools.member_count(ty).is_none_or(|lanes| lanes == 1) {
            return self.spread_scalar(operand, lanes, piece);
        }
        let Some(source) = self.vector(operand)?.filter(|_| !self.is_in_lanes(operand)) else { return Ok(None) };
        let from = self.piece_of(&source);
        Ok(match operator {
            CastOperator::SExt => self.resize_lanes(source, piece.bits, Extension::Sign),
            _ if self.is_mask(ty) => None,
            CastOperator::Trunc | CastOperator::ZExt | CastOperator::PtrToInt | CastOperator::IntToPtr => {
                self.resize_lanes(source, piece.bits, Extension::Zero)
            }
            CastOperator::BitCast => self.reinterpret_pieces(source, lanes, piece),
            _ => {
                let opcode = self.target.rules.dictionary.opcode(data.kind).filter(|_| from.bits == piece.bits);
                let ty = if from.kind == Kind::Float { Type { kind: Kind::Int, ..from } } else { piece };
                opcode.and_then(|opcode| self.map_pieces(source, opcode, data.flags, ty))
            }
        })
    }

    fn compare_pieces(&mut self, kind: ir::Kind, operands: &[ir::Value]) -> Result<Option<Vector>> {
        let (ty, predicate) = (self.type_of(operands[0]), self.target.rules.dictionary.predicate(kind));
        let (Some((_, piece)), Some(predicate)) = (self.shape(ty), predicate) else { return Ok(None) };
        let mask = Type { kind: Kind::Int, ..piece };
        if self.is_mask(ty) || !self.is_piece(mask) {
            return Ok(None);
        }
        let opcode = if piece.kind == Kind::Float { self.operations.fcmp_mask } else { self.operations.icmp_mask };
        let predicate = self.graph.constant(Type::ATOM, predicate);
        self.on_pieces(opcode, Flags::empty(), [piece, mask], Some(predicate), operands)
    }

    fn select_pieces(&mut self, piece: Type, operands: &[ir::Value]) -> Result<Option<Vector>> {
        let (mask, is_uniform) = (Type { kind: Kind::Int, ..piece }, self.type_of(operands[0]) == ir::Type::I1);
        // Floats are chosen one by one as cheaply as their conditions are put into a mask.
        let in_lanes = |value: &ir::Value| self.values.pieces(*value).is_none();
        let stays_in_lanes =
            operands.iter().all(in_lanes) || piece.kind == Kind::Float && self.is_in_lanes(operands[0]);
        if !self.is_piece(mask) || stays_in_lanes && !is_uniform {
            return Ok(None);
        }
        let (mut chosen, other) = (self.pieces_as(operands[1], piece)?, self.pieces_as(operands[2], piece)?);
        let masks = if is_uniform {
            let condition = self.scalar(operands[0])?;
            self.vector_from(mask, &vec![condition; chosen.lanes as usize])
        } else {
            self.pieces_as(operands[0], mask)?
        };
        for (index, chosen) in chosen.pieces.iter_mut().enumerate() {
            let operands = [masks.pieces[index], *chosen, other.pieces[index]];
            *chosen = self.build(self.operations.select_mask, piece, &operands);
        }
        Ok(Some(chosen))
    }

    pub(in super::super) fn vector_parameter(&mut self, lanes: u32, piece: Type) -> Vector {
        Vector { lanes, pieces: (0..lanes.div_ceil(piece.lanes.into())).map(|_| self.legal_parameter(piece)).collect() }
    }

    /// Applies an operation to each piece, if the target can do so without taking the lanes apart. The types are those
    /// of the operands' pieces and of the result's.
    pub(super) fn on_pieces(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        [from, to]: [Type; 2],
        predicate: Option<Id>,
        operands: &[ir::Value],
    ) -> Result<Option<Vector>> {
        let vectors =
            operands.iter().map(|operand| self.pieces_as(*operand, from)).collect::<Result<SmallVec<[_; 3]>>>()?;
        let Some(&Vector { lanes, ref pieces }) = vectors.first() else { return Ok(None) };
        let inputs = |index: usize| -> Scalars {
            predicate.into_iter().chain(vectors.iter().map(|vector| vector.pieces[index])).collect()
        };
        let opcode =
            self.flushing(opcode).filter(|flushing| self.can_compute(*flushing, to, &inputs(0))).unwrap_or(opcode);
        if !self.can_compute(opcode, to, &inputs(0)) && self.in_halves(&Node::new(opcode, to, &inputs(0))).is_none() {
            return Ok(None);
        }
        let pieces = (0..pieces.len()).map(|index| self.build_flagged(opcode, flags, to, &inputs(index))).collect();
        Ok(Some(Vector { lanes, pieces }))
    }

    pub(super) fn arithmetic(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        piece: Type,
        operands: &[ir::Value],
    ) -> Result<Option<Vector>> {
        // The lanes past the end could trap, unless the divisor is the same in all.
        let divisor = operands.last().and_then(|last| self.pools.splat_value(last.as_constant()?));
        if self.target.rules.library.operations[opcode].ordering == Ordering::Trapping && divisor.is_none() {
            return Ok(None);
        }
        self.on_pieces(opcode, flags, [piece; 2], None, operands)
    }
}
