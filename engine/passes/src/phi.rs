//! Phis that merge only one value.

use crate::editor::Editor;
use rulec_ir::{ConstantKind, Instruction, Value};

const MAX_ROUNDS: usize = 8;

/// The value that all edges of a phi give, apart from the phi itself. Undefined values give way to a number or an
/// address, but not to a value that might be poison.
pub(crate) fn sole_value(editor: &Editor, phi: Instruction, values: impl Iterator<Item = Value>) -> Option<Value> {
    let pools = &editor.module.pools;
    let kind = |value: Value| value.as_constant().map(|constant| &pools[constant].kind);
    let (mut sole, mut undefined) = (None, None);
    for value in values.map(|value| editor.resolve(value)).filter(|&value| value != phi.into()) {
        match kind(value) {
            Some(ConstantKind::Undef) => undefined = Some(value),
            Some(ConstantKind::Poison) => undefined = undefined.or(Some(value)),
            _ if *sole.get_or_insert(value) == value => {}
            _ => return None,
        }
    }
    let is_plain = |value| {
        use ConstantKind::{Float, Global, Int, Null, Zero};
        matches!(kind(value), Some(Int(_) | Float(_) | Null | Zero | Global(_)))
    };
    match (sole, undefined) {
        (Some(sole), Some(_)) => is_plain(sole).then_some(sole),
        _ => sole.or(undefined),
    }
}

/// Replaces those of some phis that merge one value, and then those that this leaves with one.
pub(crate) fn remove_trivial(editor: &mut Editor, mut phis: Vec<Instruction>) {
    for _ in 0..MAX_ROUNDS {
        let count = phis.len();
        phis.retain(|&phi| {
            let sole = sole_value(editor, phi, editor.function[phi].operands.iter().copied());
            sole.inspect(|&value| editor.replace(phi, value)).is_none()
        });
        if phis.len() == count {
            break;
        }
    }
}
