//! Casts whose result is in pieces.

use super::super::bits::Extension;
use super::super::{Result, Translator};
use super::Vector;
use rulec_dsl::{Kind, Opcode, Type};
use rulec_ir::{self as ir, CastOperator};
use smallvec::smallvec;

impl Translator<'_, '_> {
    pub(super) fn cast_pieces(
        &mut self,
        operator: CastOperator,
        lanes: u32,
        piece: Type,
        operand: ir::Value,
    ) -> Result<Option<Vector>> {
        let (operations, ty) = (self.operations, self.type_of(operand));
        if operator == CastOperator::BitCast && self.pools.member_count(ty).is_none_or(|lanes| lanes == 1) {
            return self.spread_scalar(lanes, piece, operand);
        }
        let Some(source) = self.vector(operand)?.filter(|_| !self.is_in_lanes(operand)) else { return Ok(None) };
        let (from, is_mask) = (self.piece_of(&source), self.is_mask(ty));
        Ok(match operator {
            CastOperator::ZExt if is_mask => self.resize_lanes(source, piece.bits, Extension::Sign).map(|mut mask| {
                let top = i64::from(piece.bits) - 1;
                mask.pieces.iter_mut().for_each(|piece| *piece = self.with_number(operations.lshr, *piece, top));
                mask
            }),
            CastOperator::SExt => self.resize_lanes(source, piece.bits, Extension::Sign),
            _ if is_mask => None,
            CastOperator::Trunc | CastOperator::ZExt | CastOperator::PtrToInt | CastOperator::IntToPtr => {
                self.resize_lanes(source, piece.bits, Extension::Zero)
            }
            CastOperator::BitCast => self.regroup(source, (piece.total_bits() / from.bits) as u16).map(|source| {
                Vector { lanes, pieces: source.pieces.into_iter().map(|part| self.reinterpret(part, piece)).collect() }
            }),
            CastOperator::SiToFp if from.bits <= piece.bits => {
                let wide = self.resize_lanes(source, piece.bits, Extension::Sign);
                wide.and_then(|wide| self.map_pieces(wide, operations.sitofp, piece))
            }
            CastOperator::UiToFp if from.bits <= piece.bits => {
                let wide = self.resize_lanes(source, piece.bits, Extension::Zero);
                wide.and_then(|wide| self.map_pieces(wide, operations.uitofp, piece))
            }
            CastOperator::FpToSi | CastOperator::FpToUi if from.bits >= piece.bits => {
                let opcode = if operator == CastOperator::FpToSi { operations.fptosi } else { operations.fptoui };
                let wide = self.map_pieces(source, opcode, Type { kind: Kind::Int, ..from });
                wide.and_then(|wide| self.resize_lanes(wide, piece.bits, Extension::Any))
            }
            _ => None,
        })
    }

    /// The bits of a scalar that fits one piece.
    fn spread_scalar(&mut self, lanes: u32, piece: Type, operand: ir::Value) -> Result<Option<Vector>> {
        let scalar = self.scalar(operand)?;
        let bits = self.graph.ty(scalar).bits;
        let view = Type { lanes: (piece.total_bits() / bits) as u16, ..Type::int(bits) };
        let whole = match view.lanes {
            1 if bits == piece.total_bits() => scalar,
            _ if self.is_piece(view) => self.piece_with(view, scalar, 0),
            _ => return Ok(None),
        };
        Ok(Some(Vector { lanes, pieces: smallvec![self.reinterpret(whole, piece)] }))
    }

    fn map_pieces(&mut self, vector: Vector, opcode: Opcode, ty: Type) -> Option<Vector> {
        let mut vector = self.regroup(vector, ty.lanes).filter(|_| self.is_piece(ty))?;
        vector.pieces.iter_mut().for_each(|piece| *piece = self.build(opcode, ty, &[*piece]));
        Some(vector)
    }

    /// Extends or truncates integer lanes, by a factor of two at a time.
    pub(super) fn resize_lanes(&mut self, mut vector: Vector, bits: u32, extension: Extension) -> Option<Vector> {
        if self.piece_of(&vector).bits == bits {
            return Some(vector);
        }
        while self.piece_of(&vector).bits != bits {
            let (from, operations) = (self.piece_of(&vector).bits, self.operations);
            let (to, opcode) = match extension {
                _ if from > bits => (from / 2, operations.trunc),
                Extension::Sign => (from * 2, operations.sext),
                _ => (from * 2, operations.zext),
            };
            let lanes = self.legal_vectors(Type::int(from.max(to))).next_back()?.lanes;
            vector = self.map_pieces(vector, opcode, Type { lanes, ..Type::int(to) })?;
        }
        let usual = self.piece_type(Type::int(bits), vector.lanes)?;
        self.regroup(vector, usual.lanes)
    }
}
