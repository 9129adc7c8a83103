//! Moves between pieces and scalars. A scalar that was taken from a piece is recognised when it goes into another.

use super::permute::{self, LaneSource};
use super::{Vector, concat, half_of, halved, piece_of};
use crate::builder::{Builder, Extension, Scalars};
use crate::input::Input;
use crate::legalize::bits::{self, Field};
use rulec_dsl::{Bits, Kind, Type};
use rulec_rewrite::{Builder as _, Id, Node};

/// The scalar that a lane travels in.
fn lane_carrier(input: &Input, element: Type) -> Type {
    let holder = input.vocabulary.legal_holder(element.kind, element.bits);
    holder.filter(|_| element.kind == Kind::Int).unwrap_or(element)
}

pub(super) fn get_lane(builder: &mut Builder, piece: Id, index: u32) -> Id {
    let (element, index) = (builder.graph.ty(piece).element(), builder.graph.number(Type::int(32), index.into()));
    let carried = builder.build(builder.operations.get_lane, lane_carrier(builder.input, element), &[piece, index]);
    builder.narrow(carried, element, Extension::Any)
}

pub(super) fn set_lane(builder: &mut Builder, piece: Id, scalar: Id, index: u32) -> Id {
    let (ty, index) = (builder.graph.ty(piece), builder.graph.number(Type::int(32), index.into()));
    let carried = builder.resize(scalar, lane_carrier(builder.input, ty.element()), Extension::Any);
    builder.build(builder.operations.set_lane, ty, &[piece, carried, index])
}

pub(super) fn splat(builder: &mut Builder, ty: Type, scalar: Id) -> Id {
    let carried = builder.resize(scalar, lane_carrier(builder.input, ty.element()), Extension::Any);
    builder.build(builder.operations.splat, ty, &[carried])
}

/// A piece with one lane that matters. A splat depends on no earlier value, but takes a move for each wide lane.
pub(super) fn piece_with(builder: &mut Builder, ty: Type, scalar: Id, index: u32) -> Id {
    let is_cheaper =
        || index == 0 && builder.target.rules.prefers_lone_lane(ty, lane_carrier(builder.input, ty.element()));
    if builder.graph.value(scalar).is_some() || ty.bits <= builder.vocabulary.word.bits && !is_cheaper() {
        return splat(builder, ty, scalar);
    }
    let rest = builder.undefined(ty);
    set_lane(builder, rest, scalar, index)
}

/// The piece and the lane that a scalar was taken from.
pub(super) fn origin(builder: &Builder, scalar: Id) -> LaneSource {
    let (mut node, element) = (builder.graph.node(scalar), builder.graph.ty(scalar));
    if node.opcode == builder.operations.trunc {
        node = builder.graph.node(node.operands()[0]);
    }
    let &[piece, index] = node.operands() else { return None };
    let is_lane = node.opcode == builder.operations.get_lane && builder.graph.ty(piece).element() == element;
    Some((piece, builder.known(index).filter(|_| is_lane)? as u32))
}

/// A piece that starts with the given lanes.
pub(crate) fn piece_from(builder: &mut Builder, ty: Type, lanes: &[Id]) -> Id {
    let mut sources: Vec<LaneSource> = lanes.iter().map(|lane| origin(builder, *lane)).collect();
    let (mut piece, placed): (Id, Vec<bool>) = match sources.iter().flatten().next() {
        Some(&(first, _)) => {
            let from = builder.graph.ty(first);
            sources.iter_mut().for_each(|source| *source = source.filter(|found| builder.graph.ty(found.0) == from));
            sources.resize(ty.lanes.into(), None);
            (permute::permute(builder, ty, &sources), sources.iter().map(Option::is_some).collect())
        }
        None => background(builder, ty, lanes),
    };
    for (index, lane) in (0..).zip(lanes).filter(|(index, _)| !placed[*index as usize]) {
        piece = set_lane(builder, piece, *lane, index);
    }
    piece
}

/// The constant or the splat that gives the most lanes, and which lanes those are.
fn background(builder: &mut Builder, ty: Type, lanes: &[Id]) -> (Id, Vec<bool>) {
    let count = |lane: &&Id| lanes.iter().filter(|other| other == lane).count();
    let commonest = lanes.iter().rev().max_by_key(count).copied().unwrap_or(lanes[0]);
    let constants: Vec<Option<&Bits>> = lanes.iter().map(|lane| builder.graph.value(*lane)?.bits()).collect();
    if let Some(filler) = constants.iter().flatten().next()
        && constants.iter().flatten().count() > count(&&commonest)
    {
        let lane = |index: usize| constants[index % lanes.len()].unwrap_or(filler);
        let bits = (1..ty.lanes.into()).fold(lane(0).clone(), |lower, index| lane(index).concat(&lower));
        let placed = constants.iter().map(Option::is_some).collect();
        let whole = builder.graph.constant(Type::int(ty.total_bits()), bits.into());
        return (builder.reinterpret(whole, ty), placed);
    }
    let piece =
        if count(&&commonest) > 1 { splat(builder, ty, commonest) } else { piece_with(builder, ty, commonest, 0) };
    (piece, lanes.iter().map(|lane| *lane == commonest).collect())
}

/// The scalars of a vector whose lanes have the given type in the IR.
pub(crate) fn lanes_of(builder: &mut Builder, vector: &Vector, element: Type) -> Scalars {
    let length = u32::from(piece_of(builder, vector).lanes);
    let lane = |index| {
        let lane = get_lane(builder, vector.pieces[(index / length) as usize], index % length);
        builder.resize(lane, element, Extension::Any)
    };
    // The first lane may take over the register of its piece, so it is read last.
    let mut lanes: Scalars = (0..vector.lanes).rev().map(lane).collect();
    lanes.reverse();
    lanes
}

/// The scalar that some fields fill exactly, if they are best joined as the lanes of a piece.
pub(crate) fn join_lanes(builder: &mut Builder, fields: &[Field], start: u32, ty: Type) -> Option<Id> {
    let element = builder.graph.ty(fields.first()?.1);
    let lanes: Scalars = fields.iter().map(|field| field.1).collect();
    let fills =
        |(index, &(at, lane)): (u32, &Field)| at == start + index * element.bits && builder.graph.ty(lane) == element;
    let from_pieces = lanes.iter().any(|lane| origin(builder, *lane).is_some());
    let worthwhile = from_pieces || ty.kind == Kind::Float && ty.bits > builder.vocabulary.word.bits && lanes.len() > 2;
    if !worthwhile || lanes.len() as u32 * element.bits != ty.bits || !(0..).zip(fields).all(fills) {
        return None;
    }
    let piece =
        builder.vocabulary.legal_vectors(element).next().filter(|piece| piece.total_bits().is_multiple_of(ty.bits))?;
    let view = Type { lanes: (piece.total_bits() / ty.bits) as u16, ..Type::int(ty.bits) };
    let whole = builder.graph.opaque(piece);
    if !(builder.vocabulary.is_piece(view)
        || view.lanes == 1 && builder.can_compute(builder.operations.bitcast, ty, &[whole]))
    {
        return None;
    }
    let mut joined = piece_from(builder, piece, &lanes);
    if view.lanes > 1 {
        joined = builder.reinterpret(joined, view);
        joined = get_lane(builder, joined, 0);
    }
    Some(builder.reinterpret(joined, ty))
}

/// A lane of a vector that arrived in float or vector registers.
pub(crate) fn received_lane(builder: &mut Builder, fields: &[Field], start: u32, element: Type) -> Option<Id> {
    let &(at, field) = fields.iter().rfind(|field| field.0 <= start)?;
    let whole = builder.graph.ty(field);
    let piece = Type { lanes: (whole.total_bits() / element.bits) as u16, ..element };
    let is_vector = whole.kind == Kind::Float || whole.lanes > 1;
    (is_vector && piece.total_bits() == whole.total_bits() && builder.vocabulary.is_piece(piece)).then(|| {
        let piece = builder.reinterpret(field, piece);
        get_lane(builder, piece, (start - at) / element.bits)
    })
}

/// Computes a cast or a lanewise operation on legal vectors in halves if the target can, or else one lane at a time.
pub(crate) fn scalarise(builder: &mut Builder, node: &Node) -> Option<Id> {
    let operation = &builder.target.rules.library.operations[node.opcode];
    if node.opcode == builder.operations.bitcast
        && builder.vocabulary.is_piece(node.ty)
        && builder.graph.ty(node.operands()[0]).lanes == 1
    {
        let lane = |index| bits::extract(builder, &[(0, node.operands()[0])], index * node.ty.bits, node.ty.element());
        let lanes: Scalars = (0..node.ty.lanes.into()).map(lane).collect();
        return Some(piece_from(builder, node.ty, &lanes));
    }
    if node.ty.lanes == 1 || !operation.lanewise {
        return None;
    }
    if let Some(halves) = in_halves(builder, node) {
        let [lower, upper] = halves.map(|half| builder.add(half));
        return Some(concat(builder, lower, Some(upper)));
    }
    let lane = |index| {
        let operands = node.operands().iter().zip(&operation.operands);
        let operands: Scalars =
            operands.map(|(&id, operand)| if operand.constant { id } else { get_lane(builder, id, index) }).collect();
        builder.build(node.opcode, node.ty.element(), &operands)
    };
    let lanes: Scalars = (0..node.ty.lanes.into()).map(lane).collect();
    Some(piece_from(builder, node.ty, &lanes))
}

/// The operation on each half of its operands, if the target can compute that.
pub(super) fn in_halves(builder: &mut Builder, node: &Node) -> Option<[Node; 2]> {
    let types = node.operands().iter().map(|operand| builder.graph.ty(*operand)).chain([node.ty]);
    if !types.filter(|ty| ty.lanes > 1).all(|ty| builder.vocabulary.is_piece(halved(ty))) {
        return None;
    }
    let halves = [false, true].map(|upper| {
        let half = |&id: &Id| if builder.graph.ty(id).lanes > 1 { half_of(builder, id, upper) } else { id };
        let mut part = Node::new(node.opcode, halved(node.ty), &node.operands().iter().map(half).collect::<Scalars>());
        part.flags = node.flags;
        part
    });
    builder.graph.can_compute(halves[0]).then_some(halves)
}
