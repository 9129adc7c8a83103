//! Moves an operation that every edge of a phi does to after the phi, where it is done once.

use crate::editor::Editor;
use crate::rewriting::Terms;
use rulec_ir::{Block, CastOperator, Flags, Instruction, InstructionData, Kind};

/// Gives the new phi, of the operations' operands, and the one operation that the old phi is now.
pub(super) fn sink(editor: &mut Editor, terms: &Terms, phi: Instruction, block: Block) -> Option<[Instruction; 2]> {
    let function = &*editor.function;
    let first = editor.definition(*function[phi].operands.first()?)?;
    let (kind, ty, location) = (first.kind, first.ty, first.location);
    if !matches!(kind, Kind::Cast(CastOperator::ZExt | CastOperator::SExt) | Kind::ExtractValue(_)) {
        return None;
    }
    let source = editor.type_of(first.operands[0]);
    let (mut merged, mut flags) = (InstructionData::new(Kind::Phi, source, &[]), Flags::all());
    for (value, from) in function[phi].incoming() {
        let operation = editor.resolve(value).as_instruction().filter(|&own| terms.uses(own) == 1)?;
        let operand = (function[operation].kind == kind).then(|| editor.operand(operation, 0))?;
        (editor.type_of(operand) == source).then_some(())?;
        flags &= function[operation].flags;
        merged.operands.push(operand);
        merged.blocks.push(from);
    }
    let anchor = function[block].instructions[function.first_insertion_point(block)];
    if function[anchor].kind.is_exception_pad() {
        return None;
    }
    let merged = editor.insert(phi, merged);
    let operation =
        editor.insert(anchor, InstructionData { flags, ..InstructionData::new(kind, ty, &[merged.into()]) });
    editor.function[operation].location = location;
    Some([merged, operation])
}
