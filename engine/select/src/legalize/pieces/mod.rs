//! Vectors in the target's vector registers.
//!
//! A vector of any length is a list of *pieces* of one legal vector type. Its lanes lie side by side, and the last
//! piece may end in lanes that mean nothing. A vector of `i1` is a mask, with lanes of whatever width made it. What
//! cannot be done on pieces is done lane by lane, and a value changes between the two shapes when a user needs it to.

#[path = "../../input/flushing.rs"]
mod flushing;
mod interleaved;
mod intrinsic;
mod lanes;
#[path = "access.rs"]
mod memory;
mod operation;
mod permute;
mod reduce;
mod regroup;
mod runs;
mod shuffle;

pub(super) use flushing::FloatVectors;
pub(super) use interleaved::Strides;
pub(super) use permute::Permutes;
pub(super) use runs::Runs;

use super::bits::Extension;
use super::{Result, Scalars, Translator};
use rulec_dsl::{Kind, Opcode, Type};
use rulec_ir::{self as ir, TypeKind};
use rulec_rewrite::{Id, Node};

#[derive(Clone)]
pub(super) struct Vector {
    pub lanes: u32,
    pub pieces: Scalars,
}

fn halved(ty: Type) -> Type {
    Type { lanes: ty.lanes / 2, ..ty }
}

fn doubled(ty: Type) -> Type {
    Type { lanes: ty.lanes * 2, ..ty }
}

impl Translator<'_, '_> {
    fn legal_vectors(&self, element: Type) -> impl DoubleEndedIterator<Item = Type> {
        self.vocabulary.legal_types.iter().copied().filter(move |ty| ty.lanes > 1 && ty.element() == element)
    }

    fn is_piece(&self, ty: Type) -> bool {
        ty.lanes > 1 && self.vocabulary.is_legal(ty)
    }

    /// The shortest legal vector that holds all the lanes, or else the longest. Floats keep to those that add whole.
    fn piece_type(&self, element: Type, lanes: u32) -> Option<Type> {
        let shortest = self.legal_vectors(element).next()?;
        let suited = || self.legal_vectors(element).filter(|ty| ty.kind == Kind::Int || self.adds_floats(*ty));
        Some(suited().find(|ty| u32::from(ty.lanes) >= lanes).or_else(|| suited().next_back()).unwrap_or(shortest))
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

    fn is_mask(&self, ty: ir::Type) -> bool {
        self.pools.scalar_type(ty) == ir::Type::I1
    }

    fn piece_of(&self, vector: &Vector) -> Type {
        self.graph.ty(vector.pieces[0])
    }

    /// Whether the rules have a way to compute an operation, short of taking its lanes apart.
    fn can_compute(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> bool {
        self.graph.can_compute(Node::new(opcode, ty, operands))
    }

    fn undefined(&mut self, ty: Type) -> Id {
        self.build(self.operations.undefined, ty, &[])
    }

    fn half(&mut self, piece: Id, upper: bool) -> Id {
        let opcode = if upper { self.operations.upper_half } else { self.operations.lower_half };
        self.build(opcode, halved(self.graph.ty(piece)), &[piece])
    }

    fn concat(&mut self, lower: Id, upper: Option<Id>) -> Id {
        let ty = self.graph.ty(lower);
        let upper = upper.unwrap_or_else(|| self.undefined(ty));
        self.build(self.operations.concat, doubled(ty), &[lower, upper])
    }

    /// Whether a value is computed lane by lane, so that its pieces would have to be put together.
    fn is_in_lanes(&self, value: ir::Value) -> bool {
        value.as_constant().is_none() && self.values.pieces(value).is_none()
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

    /// Puts a vector that was computed as scalars together at once, and not at each of its uses, if it arrived from
    /// elsewhere or if its lanes were all taken from pieces.
    pub(super) fn assemble(&mut self, value: ir::Value, scalars: &[Id]) {
        let Some((_, piece)) = self.shape(self.type_of(value)).filter(|_| !self.is_mask(self.type_of(value))) else {
            return;
        };
        let suits = match value.as_instruction().map(|instruction| self.function[instruction].kind) {
            None | Some(ir::Kind::Call(_) | ir::Kind::ExtractValue(_)) => true,
            Some(ir::Kind::ShuffleVector(_)) => scalars.iter().all(|lane| self.origin(*lane).is_some()),
            Some(_) => false,
        };
        if suits {
            let vector = self.vector_from(piece, scalars);
            self.values.define_pieces(value, &vector.pieces);
        }
    }
}
