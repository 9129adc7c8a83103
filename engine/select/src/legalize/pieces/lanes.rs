//! Moves between pieces and scalars. A scalar that was taken from a piece is recognised when it goes into another.

use super::super::bits::{Extension, Field};
use super::super::{Scalars, Translator};
use super::permute::Source;
use super::{Vector, halved};
use rulec_dsl::{Bits, Kind, Type};
use rulec_rewrite::{Builder, Id, Node};

impl Translator<'_, '_> {
    /// The scalar that a lane travels in.
    fn carrier(&self, element: Type) -> Type {
        let holder = self.vocabulary.legal_holder(element.kind, element.bits);
        holder.filter(|_| element.kind == Kind::Int).unwrap_or(element)
    }

    pub(super) fn get_lane(&mut self, piece: Id, index: u32) -> Id {
        let (element, index) = (self.graph.ty(piece).element(), self.graph.number(Type::int(32), index.into()));
        let carried = self.build(self.operations.get_lane, self.carrier(element), &[piece, index]);
        self.narrow(carried, element, Extension::Any)
    }

    pub(super) fn set_lane(&mut self, piece: Id, scalar: Id, index: u32) -> Id {
        let (ty, index) = (self.graph.ty(piece), self.graph.number(Type::int(32), index.into()));
        let carried = self.resize(scalar, self.carrier(ty.element()), Extension::Any);
        self.build(self.operations.set_lane, ty, &[piece, carried, index])
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Id) -> Id {
        let carried = self.resize(scalar, self.carrier(ty.element()), Extension::Any);
        self.build(self.operations.splat, ty, &[carried])
    }

    /// A piece with one lane that matters. A splat depends on no earlier value, but takes a move for each wide lane.
    pub(super) fn piece_with(&mut self, ty: Type, scalar: Id, index: u32) -> Id {
        if ty.bits <= self.vocabulary.word.bits || self.graph.value(scalar).is_some() {
            return self.splat(ty, scalar);
        }
        let rest = self.undefined(ty);
        self.set_lane(rest, scalar, index)
    }

    /// The piece and the lane that a scalar was taken from.
    pub(super) fn origin(&self, scalar: Id) -> Source {
        let (mut node, element) = (self.graph.node(scalar), self.graph.ty(scalar));
        if node.opcode == self.operations.trunc {
            node = self.graph.node(node.operands()[0]);
        }
        let &[piece, index] = node.operands() else { return None };
        let is_lane = node.opcode == self.operations.get_lane && self.graph.ty(piece).element() == element;
        Some((piece, self.known(index).filter(|_| is_lane)? as u32))
    }

    /// A piece that starts with the given lanes.
    pub(in super::super) fn piece_from(&mut self, ty: Type, lanes: &[Id]) -> Id {
        let mut sources: Vec<Source> = lanes.iter().map(|lane| self.origin(*lane)).collect();
        let (mut piece, placed): (Id, Vec<bool>) = match sources.iter().flatten().next() {
            Some(&(first, _)) => {
                let from = self.graph.ty(first);
                sources.iter_mut().for_each(|source| *source = source.filter(|found| self.graph.ty(found.0) == from));
                sources.resize(ty.lanes.into(), None);
                (self.permute(ty, &sources), sources.iter().map(Option::is_some).collect())
            }
            None => self.background(ty, lanes),
        };
        for (index, lane) in (0..).zip(lanes).filter(|(index, _)| !placed[*index as usize]) {
            piece = self.set_lane(piece, *lane, index);
        }
        piece
    }

    /// The constant or the splat that gives the most lanes, and which lanes those are.
    fn background(&mut self, ty: Type, lanes: &[Id]) -> (Id, Vec<bool>) {
        let count = |lane: &&Id| lanes.iter().filter(|other| other == lane).count();
        let commonest = lanes.iter().rev().max_by_key(count).copied().unwrap_or(lanes[0]);
        let constants: Vec<Option<&Bits>> = lanes.iter().map(|lane| self.graph.value(*lane)?.bits()).collect();
        if let Some(filler) = constants.iter().flatten().next()
            && constants.iter().flatten().count() > count(&&commonest)
        {
            let lane = |index: usize| constants[index % lanes.len()].unwrap_or(filler);
            let bits = (1..ty.lanes.into()).fold(lane(0).clone(), |lower, index| lane(index).concat(&lower));
            let placed = constants.iter().map(Option::is_some).collect();
            let whole = self.graph.constant(Type::int(ty.total_bits()), bits.into());
            return (self.reinterpret(whole, ty), placed);
        }
        let piece = if count(&&commonest) > 1 { self.splat(ty, commonest) } else { self.piece_with(ty, commonest, 0) };
        (piece, lanes.iter().map(|lane| *lane == commonest).collect())
    }

    /// The scalars of a vector whose lanes have the given type in the IR.
    pub(in super::super) fn lanes_of(&mut self, vector: &Vector, element: Type) -> Scalars {
        let length = u32::from(self.piece_of(vector).lanes);
        let lane = |index| {
            let lane = self.get_lane(vector.pieces[(index / length) as usize], index % length);
            self.resize(lane, element, Extension::Any)
        };
        // The first lane may take over the register of its piece, so it is read last.
        let mut lanes: Scalars = (0..vector.lanes).rev().map(lane).collect();
        lanes.reverse();
        lanes
    }

    /// The scalar that some fields fill exactly, if they are best joined as the lanes of a piece.
    pub(in super::super) fn join_lanes(&mut self, fields: &[Field], start: u32, ty: Type) -> Option<Id> {
        let element = self.graph.ty(fields.first()?.1);
        let lanes: Scalars = fields.iter().map(|field| field.1).collect();
        let fills =
            |(index, &(at, lane)): (u32, &Field)| at == start + index * element.bits && self.graph.ty(lane) == element;
        let from_pieces = lanes.iter().any(|lane| self.origin(*lane).is_some());
        let worthwhile =
            from_pieces || ty.kind == Kind::Float && ty.bits > self.vocabulary.word.bits && lanes.len() > 2;
        if !worthwhile || lanes.len() as u32 * element.bits != ty.bits || !(0..).zip(fields).all(fills) {
            return None;
        }
        let piece = self.legal_vectors(element).next().filter(|piece| piece.total_bits().is_multiple_of(ty.bits))?;
        let view = Type { lanes: (piece.total_bits() / ty.bits) as u16, ..Type::int(ty.bits) };
        let whole = self.graph.opaque(piece);
        if !(self.is_piece(view) || view.lanes == 1 && self.can_compute(self.operations.bitcast, ty, &[whole])) {
            return None;
        }
        let mut joined = self.piece_from(piece, &lanes);
        if view.lanes > 1 {
            joined = self.reinterpret(joined, view);
            joined = self.get_lane(joined, 0);
        }
        Some(self.reinterpret(joined, ty))
    }

    /// A lane of a vector that arrived in float or vector registers.
    pub(in super::super) fn received_lane(&mut self, fields: &[Field], start: u32, element: Type) -> Option<Id> {
        let &(at, field) = fields.iter().rfind(|field| field.0 <= start)?;
        let whole = self.graph.ty(field);
        let piece = Type { lanes: (whole.total_bits() / element.bits) as u16, ..element };
        let is_vector = whole.kind == Kind::Float || whole.lanes > 1;
        (is_vector && piece.total_bits() == whole.total_bits() && self.is_piece(piece)).then(|| {
            let piece = self.reinterpret(field, piece);
            self.get_lane(piece, (start - at) / element.bits)
        })
    }

    /// Computes a cast or a lanewise operation on legal vectors in halves if the target can, or else one lane at a time.
    pub(in super::super) fn scalarise(&mut self, node: &Node) -> Option<Id> {
        let operation = &self.target.rules.library.operations[node.opcode];
        if node.opcode == self.operations.bitcast
            && self.is_piece(node.ty)
            && self.graph.ty(node.operands()[0]).lanes == 1
        {
            let lane = |index| self.extract(&[(0, node.operands()[0])], index * node.ty.bits, node.ty.element());
            let lanes: Scalars = (0..node.ty.lanes.into()).map(lane).collect();
            return Some(self.piece_from(node.ty, &lanes));
        }
        if node.ty.lanes == 1 || !operation.lanewise {
            return None;
        }
        if let Some(halves) = self.in_halves(node) {
            let [lower, upper] = halves.map(|half| self.add(half));
            return Some(self.concat(lower, Some(upper)));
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

    /// The operation on each half of its operands, if the target can compute that.
    pub(super) fn in_halves(&mut self, node: &Node) -> Option<[Node; 2]> {
        let types = node.operands().iter().map(|operand| self.graph.ty(*operand)).chain([node.ty]);
        if !types.filter(|ty| ty.lanes > 1).all(|ty| self.is_piece(halved(ty))) {
            return None;
        }
        let halves = [false, true].map(|upper| {
            let half = |&id: &Id| if self.graph.ty(id).lanes > 1 { self.half(id, upper) } else { id };
            let mut part =
                Node::new(node.opcode, halved(node.ty), &node.operands().iter().map(half).collect::<Scalars>());
            part.flags = node.flags;
            part
        });
        self.graph.can_compute(halves[0]).then_some(halves)
    }
}
