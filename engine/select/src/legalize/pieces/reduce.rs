//! Reductions of integer vectors: the pieces are combined, then the halves of what is left, down to one lane or
//! to a vector that rules reduce at once.

use super::super::Translator;
use super::{Vector, halved};
use rulec_dsl::{Kind, Opcode};
use rulec_ir as ir;
use rulec_rewrite::Id;

impl Translator<'_, '_> {
    /// `opcode` is the operation that a call combines the lanes with.
    pub(super) fn reduce_pieces(&mut self, call: &ir::InstructionData, opcode: Opcode, vector: Vector) -> Option<Id> {
        let (library, ty) = (&self.target.rules.library, self.piece_of(&vector));
        let operation = &library.operations[opcode];
        if !vector.lanes.is_power_of_two() || ty.kind != Kind::Int || operation.operands.len() != 2 {
            return None;
        }
        let on_pairs = library.opcode(&format!("{}_pairs", operation.name));
        let mut whole = vector.pieces.into_iter().reduce(|so_far, piece| self.binary(opcode, so_far, piece))?;
        let mut lanes = vector.lanes.min(ty.lanes.into());
        // The lanes of a mask are wider than those that the call names.
        let at_once = self.reader().opcode(call).filter(|_| self.pools.int_width(call.ty) == Some(ty.bits));
        while lanes > 1 {
            let ty = self.graph.ty(whole);
            if let Some(at_once) =
                at_once.filter(|own| lanes == u32::from(ty.lanes) && self.can_compute(*own, ty.element(), &[whole]))
            {
                return Some(self.build(at_once, ty.element(), &[whole]));
            }
            if self.is_piece(halved(ty)) && lanes < ty.lanes.into() {
                whole = self.half(whole, false);
                continue;
            }
            whole = if self.is_piece(halved(ty)) {
                let [lower, upper] = [false, true].map(|upper| self.half(whole, upper));
                self.binary(opcode, lower, upper)
            } else if let Some(on_pairs) = on_pairs.filter(|on_pairs| self.can_compute(*on_pairs, ty, &[whole; 2])) {
                self.binary(on_pairs, whole, whole)
            } else if lanes == 2 && ty.bits >= self.vocabulary.word.bits {
                let [first, second] = [0, 1].map(|lane| self.get_lane(whole, lane));
                return Some(self.binary(opcode, first, second));
            } else {
                let upper = (0..ty.lanes.into()).map(|lane| (lane < lanes / 2).then_some((whole, lanes / 2 + lane)));
                let upper = self.permute(ty, &upper.collect::<Vec<_>>());
                self.binary(opcode, whole, upper)
            };
            lanes /= 2;
        }
        Some(self.get_lane(whole, 0))
    }
}
