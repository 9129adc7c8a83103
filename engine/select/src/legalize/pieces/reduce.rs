//! Reductions of integer vectors: the pieces are combined, then the halves of what is left, down to one lane or
//! to a vector that rules reduce at once.

use super::{Vector, half_of, halved, lanes, permute, piece_of};
use crate::builder::Builder;
use rulec_dsl::{Kind, Opcode};
use rulec_ir as ir;
use rulec_rewrite::Id;

/// `opcode` is the operation that a call combines the lanes with.
pub(super) fn reduce_pieces(
    builder: &mut Builder,
    call: &ir::InstructionData,
    opcode: Opcode,
    vector: Vector,
) -> Option<Id> {
    let (library, ty) = (&builder.target.rules.library, piece_of(builder, &vector));
    let operation = &library.operations[opcode];
    if !vector.lanes.is_power_of_two() || ty.kind != Kind::Int || operation.operands.len() != 2 {
        return None;
    }
    let on_pairs = builder.vocabulary.pairwise(opcode);
    let mut whole = vector.pieces.into_iter().reduce(|so_far, piece| builder.binary(opcode, so_far, piece))?;
    let mut lanes = vector.lanes.min(ty.lanes.into());
    // The lanes of a mask are wider than those that the call names.
    let at_once =
        builder.input.reader().opcode(call).filter(|_| builder.input.pools.int_width(call.ty) == Some(ty.bits));
    while lanes > 1 {
        let ty = builder.graph.ty(whole);
        if let Some(at_once) =
            at_once.filter(|own| lanes == u32::from(ty.lanes) && builder.can_compute(*own, ty.element(), &[whole]))
        {
            return Some(builder.build(at_once, ty.element(), &[whole]));
        }
        if builder.vocabulary.is_piece(halved(ty)) && lanes < ty.lanes.into() {
            whole = half_of(builder, whole, false);
            continue;
        }
        whole = if builder.vocabulary.is_piece(halved(ty)) {
            let [lower, upper] = [false, true].map(|upper| half_of(builder, whole, upper));
            builder.binary(opcode, lower, upper)
        } else if let Some(on_pairs) = on_pairs.filter(|on_pairs| builder.can_compute(*on_pairs, ty, &[whole; 2])) {
            builder.binary(on_pairs, whole, whole)
        } else if lanes == 2 && ty.bits >= builder.vocabulary.word.bits {
            let [first, second] = [0, 1].map(|lane| lanes::get_lane(builder, whole, lane));
            return Some(builder.binary(opcode, first, second));
        } else {
            let upper = (0..ty.lanes.into()).map(|lane| (lane < lanes / 2).then_some((whole, lanes / 2 + lane)));
            let upper = permute::permute(builder, ty, &upper.collect::<Vec<_>>());
            builder.binary(opcode, whole, upper)
        };
        lanes /= 2;
    }
    Some(lanes::get_lane(builder, whole, 0))
}
