//! Offers a permutation of one piece or of two to the rules, as the operation `shuffle`.

use super::{LaneSource, search_for_permutes};
use crate::builder::Builder;
use rulec_dsl::{Opcode, Type};
use rulec_rewrite::{Dictionary, Graph, Id, Node};
use smallvec::SmallVec;

pub(super) struct Shuffle {
    ty: Type,
    /// Both are the same if the lanes come from one piece.
    operands: [Id; 2],
    /// For each lane, the operand that it comes from and its lane there.
    lanes: Vec<Option<(bool, u32)>>,
}

impl Shuffle {
    /// The shuffle with its operands in each order, so that a rule need not be written for both.
    pub fn orders(ty: Type, sources: &[LaneSource]) -> SmallVec<[Shuffle; 2]> {
        let mut pieces = SmallVec::<[Id; 4]>::new();
        for (piece, _) in sources.iter().flatten() {
            if !pieces.contains(piece) {
                pieces.push(*piece);
            }
        }
        let orders: &[[Id; 2]] = match pieces[..] {
            [only] => &[[only, only]],
            [first, second] => &[[first, second], [second, first]],
            _ => &[],
        };
        let lanes =
            |first: Id| sources.iter().map(|source| source.map(|(piece, lane)| (piece != first, lane))).collect();
        orders.iter().map(|&operands| Shuffle { ty, operands, lanes: lanes(operands[0]) }).collect()
    }

    fn mask(&self, graph: &Graph) -> Vec<Option<u32>> {
        let length = u32::from(graph.ty(self.operands[0]).lanes);
        self.lanes.iter().map(|lane| lane.map(|(is_second, lane)| u32::from(is_second) * length + lane)).collect()
    }

    pub fn node(&self, graph: &mut Graph, opcode: Opcode) -> Node {
        let (ty, mask) = Dictionary::mask(self.mask(graph));
        Node::new(opcode, self.ty, &[self.operands[0], self.operands[1], graph.constant(ty, mask)])
    }
}

/// The order that rules compute for least, and what that costs in sixteenths of an instruction.
pub(super) fn cheapest_by_rules(builder: &Builder, ty: Type, sources: &[LaneSource]) -> Option<(Shuffle, u32)> {
    let priced = |shuffle: Shuffle| {
        let ([first, second], mask) = (shuffle.operands, shuffle.mask(&builder.graph));
        let cost = builder.target.rules.shuffle_cost(
            [builder.graph.ty(first), ty],
            1 + usize::from(first != second),
            &mask,
        )?;
        Some((shuffle, cost))
    };
    Shuffle::orders(ty, sources).into_iter().filter_map(priced).min_by_key(|(_, cost)| *cost)
}

/// Computes a shuffle that a rule built, and that no other takes.
pub(crate) fn search_for_shuffle(builder: &mut Builder, node: &Node) -> Option<Id> {
    let (&[first, second, mask], true) = (node.operands(), node.opcode == builder.operations.shuffle) else {
        return None;
    };
    let length = builder.graph.ty(first).lanes;
    let place = |index: u32| (if index < length.into() { first } else { second }, index % u32::from(length));
    let sources: Vec<LaneSource> =
        Dictionary::sources(builder.graph.value(mask)?, length).into_iter().map(|index| index.map(place)).collect();
    Some(search_for_permutes(builder, node.ty, &sources))
}
