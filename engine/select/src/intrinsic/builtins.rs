//! Calls of the C library that are done in place.

use crate::builder::{Builder, Extension};
use crate::error::Result;
use crate::input::Input;
use crate::legalize::blocks::{self, Compared};
use crate::legalize::value;
use rulec_ir::{self as ir, ConstantKind, TypeKind};
use rulec_rewrite::Id;

/// The result of a short `bcmp`, which is what an optimiser makes of a `memcmp` that is only tested for zero.
pub(crate) fn builtin_call(
    builder: &mut Builder,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Option<Id>> {
    let input = builder.input;
    let &[left, right, size] = data.arguments(input.pools) else { return Ok(None) };
    let Some(size) = input.literal(size).filter(|_| is_builtin(input, data, call, "bcmp")) else { return Ok(None) };
    let is_pointer = |value| matches!(input.pools[input.type_of(value)], TypeKind::Pointer { address_space: 0 });
    if !is_pointer(left) || !is_pointer(right) || input.pools.int_width(data.ty).is_none() {
        return Ok(None);
    }
    let mut block = |pointer| match literal_at(input.module, pointer).filter(|bytes| bytes.len() as u64 >= size) {
        Some(bytes) => Ok(Compared::Literal(bytes)),
        None => value::scalar(builder, pointer).map(Compared::At),
    };
    let (blocks, ty) = ([block(left)?, block(right)?], input.lane_type(data.ty)?);
    Ok(blocks::compare_memory(builder, blocks, size).map(|differs| builder.resize(differs, ty, Extension::Zero)))
}

/// The bytes of a string that nothing can change, if a pointer is its address.
fn literal_at(module: &ir::Module, pointer: ir::Value) -> Option<&[u8]> {
    match &module.pools[module.fixed_initializer(module.as_global(pointer)?)?].kind {
        ConstantKind::Bytes(bytes) => Some(bytes),
        _ => None,
    }
}

/// Whether a call is of the library's function of some name, and nothing insists that it be made.
fn is_builtin(input: &Input, data: &ir::InstructionData, call: &ir::CallData, name: &str) -> bool {
    let module = input.module;
    let is_declared_function = |own: &ir::GlobalData| own.is_declaration() && own.as_function().is_some();
    module.callee_name(data) == Some(name.as_bytes())
        && module.as_global(data.operands[0]).is_some_and(|callee| is_declared_function(&module.globals[callee]))
        && !module.call_has_attribute(data, "nobuiltin")
        && input.setting("no-builtins").is_none()
        && input.setting(&format!("no-builtin-{name}")).is_none()
        && call.tail != Some(ir::Tail::MustTail)
        && module.is_optimisable(input.function)
}
