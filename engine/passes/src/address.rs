//! Addresses as a base and a constant offset, and what that tells of whether two accesses overlap.

use crate::editor::Editor;
use rulec_ir::{ConstantKind, Flags, Instruction, InstructionData, Kind, Module, Type, Value};

/// How many `getelementptr` instructions are looked through.
const MAX_STEPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub base: Value,
    pub offset: i64,
}

/// What a scalar `getelementptr` with these indices adds, if that is a constant which its arithmetic does not wrap.
pub(crate) fn constant_offset(
    module: &Module,
    kind: Kind,
    ty: Type,
    indices: impl IntoIterator<Item = Value>,
) -> Option<i64> {
    let Kind::GetElementPtr { source } = kind else { return None };
    let address_space = module.pools.address_space(ty)?;
    let offset = module.element_offset(source, indices).filter(|offset| offset.scaled.is_empty())?.constant;
    fits_index(module, address_space, offset).then_some(offset)
}

/// Whether an offset is so small that the sum or difference of two such fits the index type.
fn fits_index(module: &Module, address_space: u32, offset: i64) -> bool {
    offset.unsigned_abs() >> module.layout.index_bits(address_space).clamp(2, 64).saturating_sub(2) == 0
}

impl Address {
    pub fn of(editor: &Editor, pointer: Value) -> Address {
        let mut address = Address { base: editor.resolve(pointer), offset: 0 };
        let Some(address_space) = editor.module.pools.address_space(editor.type_of(pointer)) else { return address };
        for _ in 0..MAX_STEPS {
            let Some(Step { base, offset: Some(step) }) = Step::of(editor, address.base) else { break };
            if !fits_index(editor.module, address_space, address.offset + step) {
                break;
            }
            address = Address { base, offset: address.offset + step };
        }
        address
    }

    /// The value that the address was derived from, by any offsets.
    pub fn origin(self, editor: &Editor) -> Value {
        let bases = std::iter::successors(Some(self.base), |&pointer| Some(Step::of(editor, pointer)?.base));
        bases.take(MAX_STEPS).last().unwrap_or(self.base)
    }
}

/// A `getelementptr`, be it an instruction or a constant.
pub(crate) struct Step {
    pub base: Value,
    /// `None` unless it is constant.
    pub offset: Option<i64>,
}

impl Step {
    pub fn of(editor: &Editor, pointer: Value) -> Option<Step> {
        let module = editor.module;
        match editor.resolve(pointer) {
            Value::Instruction(instruction) => {
                let data = &editor.function[instruction];
                matches!(data.kind, Kind::GetElementPtr { .. }).then(|| {
                    let indices = data.operands[1..].iter().map(|&index| editor.resolve(index));
                    let offset = constant_offset(module, data.kind, data.ty, indices);
                    Step { base: editor.resolve(data.operands[0]), offset }
                })
            }
            Value::Constant(constant) => {
                let data = &module.pools[constant];
                let ConstantKind::Expression(expression) = &data.kind else { return None };
                matches!(expression.kind, Kind::GetElementPtr { .. }).then(|| {
                    let indices = expression.operands[1..].iter().map(|&index| index.into());
                    let offset = constant_offset(module, expression.kind, data.ty, indices);
                    Step { base: expression.operands[0].into(), offset }
                })
            }
            Value::Argument(_) => None,
        }
    }
}

/// A number of bytes, as an index for a pointer of some type.
fn byte_index(module: &Module, pointer: Type, bytes: i64) -> Value {
    let space = module.pools.address_space(pointer).unwrap_or(0);
    module.pools.int(module.pools.int_type(module.layout.index_bits(space)), bytes).into()
}

/// Adds the address that lies some bytes further within the same object.
pub(crate) fn advance(editor: &mut Editor, anchor: Instruction, pointer: Value, bytes: u64) -> Value {
    if bytes == 0 {
        return pointer;
    }
    let ty = editor.type_of(pointer);
    let operands = [pointer, byte_index(editor.module, ty, bytes as i64)];
    let data = InstructionData::new(Kind::GetElementPtr { source: Type::I8 }, ty, &operands);
    editor.insert(anchor, InstructionData { flags: Flags::INBOUNDS, ..data }).into()
}
