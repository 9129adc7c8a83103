//! Changes the pieces that a vector is held in: their length, the width of their lanes, or their type.

use super::super::bits::Extension;
use super::super::{Result, Translator};
use super::{Vector, doubled, halved};
use rulec_dsl::{Opcode, Type};
use rulec_ir::{self as ir, Flags};
use smallvec::smallvec;

impl Translator<'_, '_> {
    /// The same lanes in pieces of another length. Every length in between must be legal.
    pub(super) fn regroup(&mut self, Vector { lanes, mut pieces }: Vector, length: u16) -> Option<Vector> {
        loop {
            let ty = self.graph.ty(pieces[0]);
            if ty.lanes == length {
                return Some(Vector { lanes, pieces });
            }
            let next = if ty.lanes < length { doubled(ty) } else { halved(ty) };
            if !self.is_piece(next) {
                return None;
            }
            let make = |index: usize| match ty.lanes < length {
                true => self.concat(pieces[2 * index], pieces.get(2 * index + 1).copied()),
                false => self.half(pieces[index / 2], index % 2 == 1),
            };
            pieces = (0..lanes.div_ceil(next.lanes.into()) as usize).map(make).collect();
        }
    }

    /// A value in pieces of exactly this type. Only a mask's can have lanes of another width than the value's.
    pub(in super::super) fn pieces_as(&mut self, value: ir::Value, piece: Type) -> Result<Vector> {
        let converted = self.values.pieces(value).and_then(|pieces| {
            let vector = Vector { lanes: self.pools.member_count(self.type_of(value))? as u32, pieces };
            let vector = self.resize_lanes(vector, piece.bits, Extension::Sign)?;
            self.regroup(vector, piece.lanes)
        });
        converted.map_or_else(|| self.value(value).map(|scalars| self.vector_from(piece, &scalars)), Ok)
    }

    /// Applies an operation that gives pieces of some type, and has as many lanes as its operand.
    pub(super) fn map_pieces(&mut self, vector: Vector, opcode: Opcode, flags: Flags, ty: Type) -> Option<Vector> {
        let mut vector = self.regroup(vector, ty.lanes).filter(|_| self.is_piece(ty))?;
        vector.pieces.iter_mut().for_each(|piece| *piece = self.build_flagged(opcode, flags, ty, &[*piece]));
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
            vector = self.map_pieces(vector, opcode, Flags::empty(), Type { lanes, ..Type::int(to) })?;
        }
        let usual = self.piece_type(Type::int(bits), vector.lanes)?;
        self.regroup(vector, usual.lanes)
    }

    /// The bits of a vector, as one with so many lanes.
    pub(super) fn reinterpret_pieces(&mut self, vector: Vector, lanes: u32, piece: Type) -> Option<Vector> {
        let length = piece.total_bits() / self.piece_of(&vector).bits;
        let pieces = self.regroup(vector, length as u16)?.pieces.into_iter();
        Some(Vector { lanes, pieces: pieces.map(|part| self.reinterpret(part, piece)).collect() })
    }

    /// The same for a scalar that fits one piece.
    pub(super) fn spread_scalar(&mut self, scalar: ir::Value, lanes: u32, piece: Type) -> Result<Option<Vector>> {
        let scalar = self.scalar(scalar)?;
        let bits = self.graph.ty(scalar).bits;
        let view = Type { lanes: (piece.total_bits() / bits) as u16, ..Type::int(bits) };
        let whole = match view.lanes {
            1 if bits == piece.total_bits() => scalar,
            _ if self.is_piece(view) => self.piece_with(view, scalar, 0),
            _ => return Ok(None),
        };
        Ok(Some(Vector { lanes, pieces: smallvec![self.reinterpret(whole, piece)] }))
    }
}
