//! Declares the variables of the pieces in place of the old one, with their initialisers and decorations.

use super::pieces::{Piece, Site};
use super::values::Source;
use super::{Facts, Output};
use crate::decorations::Decoration;
use crate::editor::Point;
use crate::globals::Global;
use crate::module::{Id, Instruction, Module};
use spirv::Decoration::*;
use spirv::{Op, StorageClass};

/// These go from a variable to every piece. Its alignment does not, as that is only true of its start.
const INHERITED: &[spirv::Decoration] = &[Invariant, Restrict, AliasedPointer, RestrictPointer];
/// These go from a struct's member to its piece.
const OF_MEMBER: &[spirv::Decoration] =
    &[ArrayStride, Alignment, AlignmentId, MaxByteOffset, MaxByteOffsetId, RelaxedPrecision];
const POINTER_ALIASING: &[spirv::Decoration] = &[AliasedPointer, RestrictPointer];

/// Whether an initialiser can be taken apart.
pub(super) fn is_constant(module: &Module, value: Id) -> bool {
    let Some(op) = module.definition(value).and_then(|definition| definition.op()) else { return false };
    let is_replicated = matches!(op, Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT);
    let is_listed = matches!(op, Op::ConstantComposite | Op::SpecConstantComposite);
    is_replicated || is_listed || matches!(op, Op::ConstantNull | Op::SpecConstantOp | Op::Undef)
}

pub(super) fn member_decorations<'a>(facts: &'a Facts, ty: Id, index: u32) -> impl Iterator<Item = Decoration<'a>> {
    facts.decorations.of_member(ty, index).iter().copied().filter(|decoration| decoration.is_among(OF_MEMBER))
}

pub(super) fn declare(facts: &Facts, output: &mut Output, variables: &[Site]) {
    for &(variable, root) in variables {
        declare_piece(facts, output, variable, root, variable.operands.get(3).map(|&value| Source::Value(value)));
    }
}

fn declare_piece(facts: &Facts, output: &mut Output, old: Instruction, piece: Piece, initialiser: Option<Source>) {
    let is_undefined = |value| facts.module.defined_by(value, Op::Undef).is_some();
    let initialiser = initialiser.filter(|&source| !matches!(source, Source::Value(value) if is_undefined(value)));
    for member in output.pieces.members(piece) {
        let part = initialiser.map(|source| source.member(facts.module, piece, output.pieces.index(member)));
        declare_piece(facts, output, old, member, part);
    }
    let Output { editor, globals, pieces } = output;
    let (Some(variable), ty) = (pieces.all[piece].variable, pieces.ty(piece)) else { return };
    let initialiser = initialiser.map(|source| match source {
        Source::Value(value) => value,
        Source::Null => globals.get(editor, Global::Null(ty)),
        Source::Within(whole, ancestor) => {
            let id = editor.new_id();
            let operands = [ty, id, Op::CompositeExtract as u32, whole];
            editor.insert(globals.end, Op::SpecConstantOp, &[&operands, &pieces.path(ancestor, piece)]);
            id
        }
    });
    let operands = [globals.get(editor, Global::Pointer(ty)), variable, StorageClass::Function as u32];
    editor.insert(Point::at(old.inst), Op::Variable, &[&operands, initialiser.as_slice()]);
    decorate(facts, output, old.result(), piece, variable);
}

fn decorate(facts: &Facts, output: &mut Output, old: Id, leaf: Piece, variable: Id) {
    let Some((parent, index)) = output.pieces.all[leaf].parent else { return };
    let point = Point::after_first(facts.module.layout.preamble_count);
    let inherited = facts.decorations.of(old).iter().copied().filter(|decoration| decoration.is_among(INHERITED));
    let mut states_aliasing = false;
    for decoration in inherited.chain(member_decorations(facts, output.pieces.ty(parent), index)) {
        states_aliasing |= decoration.is_among(POINTER_ALIASING);
        output.editor.insert(point, decoration.op, &[&[variable], decoration.words]);
    }
    // Validators ask this of a variable that holds such a pointer, but not of a struct. `Aliased` promises nothing.
    if facts.types.get(output.pieces.ty(leaf)).is_buffer_pointer && !states_aliasing {
        output.editor.insert(point, Op::Decorate, &[&[variable, AliasedPointer as u32]]);
    }
}
