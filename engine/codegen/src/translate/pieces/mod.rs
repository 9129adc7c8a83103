//! Vectors in the target's vector registers.
//!
//! A vector of any length is a list of *pieces* of one legal vector type. Its lanes lie side by side, and the last
//! piece may end in lanes that mean nothing. A vector of `i1` is a mask, with lanes of whatever width made it. What
//! cannot be done on pieces is done lane by lane, and a value changes between the two shapes when a user needs it to.

mod memory;
mod operation;
mod permute;
mod shuffle;

pub(super) use permute::Permutes;

use super::bits::Extension;
use super::{Result, Scalars, Translator};
use rulec_dsl::{Bits, Kind, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::{Id, Node};

#[derive(Clone)]
pub(super) struct Vector {
    pub lanes: u32,
    pub pieces: Scalars,
}

impl Translator<'_, '_> {
    fn legal_vectors(&self, element: Type) -> impl DoubleEndedIterator<Item = Type> {
        self.vocabulary.legal_types.iter().copied().filter(move |ty| ty.lanes > 1 && ty.element() == element)
    }

    /// The shortest legal vector that holds all the lanes, or else the longest.
    fn piece_type(&self, element: Type, lanes: u32) -> Option<Type> {
        let holding = self.legal_vectors(element).find(|ty| u32::from(ty.lanes) >= lanes);
        holding.or_else(|| self.legal_vectors(element).next_back())
    }

    /// The lanes of a type of the IR and its usual piece, if it is a vector that the target's registers suit.
    pub(super) fn shape(&self, ty: ir::Type) -> Option<(u32, Type)> {
        let TypeKind::Vector { lanes: lanes @ 2.., scalable: false, .. } = self.pools[ty] else { return None };
        let piece = match self.lane_type(ty).ok()? {
            // A mask usually belongs to a vector that fills the longest register.
            Type::BOOL => {
                let masks = self.vocabulary.legal_types.iter().filter(|ty| ty.lanes > 1 && ty.kind == Kind::Int);
                *masks.min_by_key(|ty| {
                    (u32::from(ty.lanes).abs_diff(lanes), ty.bits.abs_diff(self.vocabulary.word.bits))
                })?
            }
            element => self.piece_type(element, lanes)?,
        };
        Some((lanes, piece))
    }

    fn piece_of(&self, vector: &Vector) -> Type {
        self.graph.ty(vector.pieces[0])
    }

    /// The scalar that a lane travels in.
    fn carrier(&self, element: Type) -> Type {
        self.vocabulary
            .legal_holder(element.kind, element.bits)
            .filter(|_| element.kind == Kind::Int)
            .unwrap_or(element)
    }

    fn get_lane(&mut self, piece: Id, index: u32) -> Id {
        let (element, index) = (self.graph.ty(piece).element(), self.graph.number(Type::int(32), index.into()));
        let carried = self.build(self.operations.get_lane, self.carrier(element), &[piece, index]);
        self.narrow(carried, element, Extension::Any)
    }

    fn set_lane(&mut self, piece: Id, scalar: Id, index: u32) -> Id {
        let (ty, index) = (self.graph.ty(piece), self.graph.number(Type::int(32), index.into()));
        let carried = self.resize(scalar, self.carrier(ty.element()), Extension::Any);
        self.build(self.operations.set_lane, ty, &[piece, carried, index])
    }

    fn splat(&mut self, ty: Type, scalar: Id) -> Id {
        let carried = self.resize(scalar, self.carrier(ty.element()), Extension::Any);
        self.build(self.operations.splat, ty, &[carried])
    }

    /// A piece that starts with the given lanes.
    fn piece_from(&mut self, ty: Type, lanes: &[Id]) -> Id {
        let all = (0..usize::from(ty.lanes)).map(|index| self.graph.value(lanes[index % lanes.len()])?.bits());
        if lanes.iter().any(|lane| *lane != lanes[0])
            && let Some(constants) = all.collect::<Option<Vec<&Bits>>>()
        {
            let bits = constants[1..].iter().fold(constants[0].clone(), |lower, lane| lane.concat(&lower));
            let whole = self.graph.constant(Type::int(ty.total_bits()), bits.into());
            return self.reinterpret(whole, ty);
        }
        let commonest = lanes.iter().rev().max_by_key(|lane| lanes.iter().filter(|other| other == lane).count());
        let filler = commonest.copied().unwrap_or(lanes[0]);
        let others = (0..).zip(lanes).filter(|(_, lane)| **lane != filler);
        others.fold(self.splat(ty, filler), |piece, (index, lane)| self.set_lane(piece, *lane, index))
    }

    /// The scalars of a vector whose lanes have the given type in the IR.
    pub(super) fn lanes_of(&mut self, vector: &Vector, element: Type) -> Scalars {
        let length = u32::from(self.piece_of(vector).lanes);
        let lane = |index| {
            let lane = self.get_lane(vector.pieces[(index / length) as usize], index % length);
            self.resize(lane, element, Extension::Any)
        };
        (0..vector.lanes).map(lane).collect()
    }

    /// A value as pieces, if its type has a [shape](Self::shape).
    pub(super) fn vector(&mut self, value: ir::Value) -> Result<Option<Vector>> {
        let Some((lanes, piece)) = self.shape(self.type_of(value)) else { return Ok(None) };
        if let Some(pieces) = self.values.pieces(value) {
            return Ok(Some(Vector { lanes, pieces }));
        }
        let scalars = self.value(value)?;
        Ok(Some(self.vector_from(piece, &scalars)))
    }

    pub(super) fn vector_from(&mut self, piece: Type, scalars: &[Id]) -> Vector {
        let scalars: Scalars =
            scalars.iter().map(|&lane| self.resize(lane, piece.element(), Extension::Sign)).collect();
        let pieces = scalars.chunks(piece.lanes.into()).map(|lanes| self.piece_from(piece, lanes)).collect();
        Vector { lanes: scalars.len() as u32, pieces }
    }

    /// The same lanes in pieces of another length. Every length in between must be legal.
    fn regroup(&mut self, Vector { lanes, mut pieces }: Vector, length: u16) -> Option<Vector> {
        loop {
            let ty = self.graph.ty(pieces[0]);
            if ty.lanes == length {
                return Some(Vector { lanes, pieces });
            }
            let next = Type { lanes: if ty.lanes < length { ty.lanes * 2 } else { ty.lanes / 2 }, ..ty };
            if next.lanes < 2 || !self.vocabulary.is_legal(next) {
                return None;
            }
            let (operations, count) = (self.operations, lanes.div_ceil(next.lanes.into()) as usize);
            let make = |index: usize| match index % 2 {
                _ if ty.lanes < length => {
                    let pair = [2 * index, (2 * index + 1).min(pieces.len() - 1)].map(|index| pieces[index]);
                    self.build(operations.concat, next, &pair)
                }
                0 => self.build(operations.lower_half, next, &[pieces[index / 2]]),
                _ => self.build(operations.upper_half, next, &[pieces[index / 2]]),
            };
            pieces = (0..count).map(make).collect();
        }
    }

    /// Extends or truncates integer lanes, by a factor of two at a time.
    fn resize_lanes(&mut self, mut vector: Vector, bits: u32, extension: Extension) -> Option<Vector> {
        while self.piece_of(&vector).bits != bits {
            let (from, operations) = (self.piece_of(&vector).bits, self.operations);
            let (to, opcode) = match extension {
                _ if from > bits => (from / 2, operations.trunc),
                Extension::Sign => (from * 2, operations.sext),
                _ => (from * 2, operations.zext),
            };
            let lanes = self.legal_vectors(Type::int(from.max(to))).next_back()?.lanes;
            let result = Some(Type { lanes, ..Type::int(to) }).filter(|ty| self.vocabulary.is_legal(*ty))?;
            vector = self.regroup(vector, lanes)?;
            vector.pieces.iter_mut().for_each(|piece| *piece = self.build(opcode, result, &[*piece]));
        }
        let usual = self.piece_type(Type::int(bits), vector.lanes)?;
        self.regroup(vector, usual.lanes)
    }

    /// A value in pieces of exactly this type. Only a mask's can be of another.
    pub(super) fn pieces_as(&mut self, value: ir::Value, piece: Type) -> Result<Vector> {
        let converted = match self.vector(value)? {
            Some(vector) if self.piece_of(&vector) == piece => Some(vector),
            Some(mask) => {
                self.resize_lanes(mask, piece.bits, Extension::Sign).and_then(|mask| self.regroup(mask, piece.lanes))
            }
            None => None,
        };
        converted.map_or_else(|| self.value(value).map(|scalars| self.vector_from(piece, &scalars)), Ok)
    }

    /// Computes a lanewise operation on legal vectors one lane at a time.
    pub(super) fn scalarise(&mut self, node: &Node) -> Option<Id> {
        let operation = &self.target.rules.library.operations[node.opcode];
        if node.ty.lanes == 1 || !operation.lanewise {
            return None;
        }
        let lane = |index| {
            let operands = node.operands().iter().zip(&operation.operands);
            let operands: Scalars =
                operands.map(|(&id, operand)| if operand.constant { id } else { self.get_lane(id, index) }).collect();
            self.build(node.opcode, node.ty.element(), &operands)
        };
        let lanes: Scalars = (0..node.ty.lanes.into()).map(lane).collect();
        Some(self.piece_from(node.ty, &lanes))
    }
}
