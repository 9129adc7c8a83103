//! Whether a function lets its vector arithmetic flush subnormal floats to zero, as some vector units do.

use super::Input;
use crate::vocabulary::Intrinsic;
use rulec_dsl::{Kind, Opcode, Type};
use rulec_ir::{self as ir, Flags, TypeKind};
use rulec_rewrite::{Graph, Node};
use std::cell::OnceCell;

/// What a function can do with vectors of floats, found when it first has one.
#[derive(Default)]
pub(super) struct FloatVectors {
    may_flush: OnceCell<bool>,
    added_whole: OnceCell<Vec<Type>>,
}

impl Input<'_, '_> {
    /// Either the function's attributes allow it, or all of its arithmetic on float vectors is `fast`.
    fn may_flush(&self) -> bool {
        *self.float_vectors.may_flush.get_or_init(|| {
            let attributes = self.module.globals[self.function.global].as_function().map(|own| own.attributes.function);
            let mode = |name| self.pools.string_attribute(attributes?, name);
            let mode = mode("denormal-fp-math-f32").or_else(|| mode("denormal-fp-math"));
            let mut instructions = self.function.placed_instructions().map(|(_, placed)| &self.function[placed]);
            mode.is_some_and(|mode| mode.split(|&byte| byte == b',').all(|part| part == b"preserve-sign"))
                || instructions.all(|data| data.flags.contains(Flags::FAST) || !self.is_float_vector_arithmetic(data))
        })
    }

    fn is_float_vector_arithmetic(&self, data: &ir::InstructionData) -> bool {
        let ty = match data.kind {
            ir::Kind::FCmp(_) => self.type_of(data.operands[0]),
            ir::Kind::Binary(_) => data.ty,
            ir::Kind::Call(_) if matches!(self.called_intrinsic(data), Some(Intrinsic::Lanewise(_))) => data.ty,
            _ => return false,
        };
        matches!(self.pools[ty], TypeKind::Vector { element, .. } if matches!(self.pools[element], TypeKind::Float(_)))
    }

    /// The variant of an operation that flushes, if it has one and the function allows it.
    pub(crate) fn flushing(&self, opcode: Opcode) -> Option<Opcode> {
        let all = self.operations;
        let variants = [
            (all.fadd, all.fadd_flushing),
            (all.fsub, all.fsub_flushing),
            (all.fmul, all.fmul_flushing),
            (all.fmuladd, all.fmuladd_flushing),
            (all.fcmp_mask, all.fcmp_mask_flushing),
        ];
        variants.into_iter().find(|variant| variant.0 == opcode).filter(|_| self.may_flush()).map(|variant| variant.1)
    }

    pub(super) fn adds_floats(&self, piece: Type) -> bool {
        let added_whole = self.float_vectors.added_whole.get_or_init(|| {
            let (mut graph, add) = (Graph::new(&self.target.rules), self.operations.fadd);
            let mut adds = |ty: &Type| {
                let operands = [graph.opaque(*ty), graph.opaque(*ty)];
                self.flushing(add).into_iter().chain([add]).any(|add| graph.can_compute(Node::new(add, *ty, &operands)))
            };
            let legal = self.vocabulary.legal_types.iter().copied();
            legal.filter(|ty| ty.lanes > 1 && ty.kind == Kind::Float && adds(ty)).collect()
        });
        added_whole.contains(&piece)
    }
}
