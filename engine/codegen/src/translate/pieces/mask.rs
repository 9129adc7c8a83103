//! Vectors of `i1`: the comparisons that make them, their logic, and the selections and tests that take them.

use super::super::bits::Extension;
use super::super::{Result, Scalars, Translator};
use super::{Vector, halved};
use rulec_dsl::{Kind, Opcode, Type, Value};
use rulec_ir::{self as ir, BinaryOperator, CastOperator, Flags, IntPredicate};
use rulec_rewrite::Id;

impl Translator<'_, '_> {
    /// An instruction whose result is a mask.
    pub(super) fn mask_instruction(&mut self, data: &ir::InstructionData, usual: Type) -> Result<Option<Vector>> {
        let (operations, operands) = (self.operations, &data.operands[..]);
        let held = operands.iter().find_map(|operand| self.values.pieces(*operand)).map(|all| self.graph.ty(all[0]));
        match (data.kind, held) {
            (ir::Kind::ICmp(predicate), _) => {
                self.compare_pieces(operations.icmp_mask, Some(self.vocabulary.predicate(predicate)), operands)
            }
            (ir::Kind::FCmp(predicate), _) => {
                self.compare_pieces(operations.fcmp_mask, self.vocabulary.float_predicate(predicate), operands)
            }
            (
                ir::Kind::Binary(operator @ (BinaryOperator::And | BinaryOperator::Or | BinaryOperator::Xor)),
                Some(piece),
            ) => self.arithmetic(self.vocabulary.binary(operator), Flags::empty(), piece, operands),
            (ir::Kind::Select, _) => self.select_pieces(held.unwrap_or(usual), operands),
            // A frozen lane may hold any bits, and a truncated one does, so the lowest is spread again.
            (ir::Kind::Freeze | ir::Kind::Cast(CastOperator::Trunc), Some(piece)) => {
                let mut vector = self.pieces_as(operands[0], piece)?;
                for part in &mut vector.pieces {
                    if data.kind == ir::Kind::Freeze {
                        *part = self.build(operations.freeze, piece, &[*part]);
                    }
                    *part = self.with_number(operations.shl, *part, i64::from(piece.bits) - 1);
                    *part = self.with_number(operations.ashr, *part, i64::from(piece.bits) - 1);
                }
                Ok(Some(vector))
            }
            _ => Ok(None),
        }
    }

    fn compare_pieces(
        &mut self,
        opcode: Opcode,
        predicate: Option<Value>,
        operands: &[ir::Value],
    ) -> Result<Option<Vector>> {
        let ty = self.type_of(operands[0]);
        let (Some((_, piece)), Some(predicate)) = (self.shape(ty), predicate) else { return Ok(None) };
        let mask = Type { kind: Kind::Int, ..piece };
        if self.is_mask(ty) || !self.is_piece(mask) {
            return Ok(None);
        }
        let predicate = self.graph.constant(Type::ATOM, predicate);
        self.on_pieces(opcode, Flags::empty(), [piece, mask], Some(predicate), operands)
    }

    pub(super) fn select_pieces(&mut self, piece: Type, operands: &[ir::Value]) -> Result<Option<Vector>> {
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

    /// An integer with a bit for each lane: the sum of the weights that the mask keeps.
    pub(super) fn mask_bits(&mut self, mask: Vector) -> Option<Id> {
        if !mask.lanes.is_power_of_two() || mask.lanes > self.vocabulary.word.bits {
            return None;
        }
        let bits = self.piece_of(&mask).bits.clamp(mask.lanes, self.vocabulary.word.bits);
        let mut mask = self.resize_lanes(mask, bits, Extension::Sign)?;
        let weights: Scalars = (0..mask.lanes).map(|lane| self.graph.number(Type::int(bits), 1 << lane)).collect();
        let weights = self.vector_from(self.piece_of(&mask), &weights);
        for (piece, weights) in mask.pieces.iter_mut().zip(weights.pieces) {
            *piece = self.binary(self.operations.and, *piece, weights);
        }
        self.reduce_pieces(self.operations.add, mask)
    }

    /// A test of whether the bits of a mask are all zeros or all ones, which needs no bit for each lane.
    pub(super) fn test_mask(&mut self, predicate: IntPredicate, operands: &[ir::Value]) -> Result<Option<Id>> {
        let cast = operands[0].as_instruction().map(|cast| &self.function[cast]);
        let Some(cast) = cast.filter(|cast| cast.kind == ir::Kind::Cast(CastOperator::BitCast)) else {
            return Ok(None);
        };
        let (Some(pieces), Some(lanes), Some(expected @ (0 | -1)), IntPredicate::Eq | IntPredicate::Ne) = (
            self.values.pieces(cast.operands[0]).filter(|_| self.is_mask(self.type_of(cast.operands[0]))),
            self.pools.int_width(cast.ty),
            operands[1].as_constant().and_then(|constant| self.pools.as_i64(constant)),
            predicate,
        ) else {
            return Ok(None);
        };
        let merge = if expected == 0 { self.operations.or } else { self.operations.and };
        if !lanes.is_multiple_of(self.graph.ty(pieces[0]).lanes.into()) {
            return Ok(None);
        }
        let mut whole = pieces[1..].iter().fold(pieces[0], |so_far, piece| self.binary(merge, so_far, *piece));
        while self.is_piece(halved(self.graph.ty(whole))) {
            let [lower, upper] = [false, true].map(|upper| self.half(whole, upper));
            whole = self.binary(merge, lower, upper);
        }
        let ty = self.graph.ty(whole);
        let bits = match ty.bits > self.vocabulary.word.bits {
            true => self.reduce_pieces(merge, Vector { lanes: ty.lanes.into(), pieces: [whole].into_iter().collect() }),
            false => Some(self.reinterpret(whole, Type::int(ty.total_bits()))),
        };
        Ok(bits.map(|bits| self.compare_with_number(predicate, bits, expected)))
    }
}
