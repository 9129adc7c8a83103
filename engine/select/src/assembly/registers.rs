//! The intrinsics that concern registers as such: global register variables, and the saving of all registers.

use super::constraint::named_registers;
use crate::abi;
use crate::builder::{Builder, Extension, Scalars};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::value;
use crate::skeleton::{Assembly, Manner, Step};
use rulec_dsl::{Register, Type};
use rulec_ir::{self as ir, ConstantKind, MetadataValue};
use rulec_rewrite::Node;
use smallvec::smallvec;

pub(crate) fn register_intrinsic(
    builder: &mut Builder,
    name: &str,
    data: &ir::InstructionData,
    call: &ir::CallData,
) -> Result<Scalars> {
    let input = builder.input;
    let (operations, rules) = (builder.operations, &builder.target.rules);
    match (name, data.arguments(input.pools)) {
        ("read_register" | "read_volatile_register", &[register]) => {
            let (value, register) = (builder.graph.opaque(builder.address), reserved_register(input, register)?);
            builder.step(Step::ReadRegister((value, register)));
            return Ok(smallvec![builder.resize(value, input.lane_type(data.ty)?, Extension::Zero)]);
        }
        ("write_register", &[register, value]) => {
            let (value, register) = (value::scalar(builder, value)?, reserved_register(input, register)?);
            let value = builder.resize(value, builder.address, Extension::Zero);
            builder.step(Step::WriteRegister((value, register)));
        }
        ("eh.unwind.init", []) => {
            builder.frame.is_exposed = true;
            save_every_register(builder)
        }
        ("eh.sjlj.setjmp", &[buffer]) if rules.has_lowering(operations.save_context) => {
            let (signature, buffer) = (abi::call_signature(input, data, call)?, value::scalar(builder, buffer)?);
            let (node, result) =
                (Node::new(operations.save_context, Type::VOID, &[]), signature.result.as_deref().unwrap_or_default());
            let twice = Manner { returns_twice: true, ..Manner::default() };
            return Ok(abi::make_call(builder, node, &signature.arguments, &[buffer], result, twice));
        }
        ("eh.sjlj.longjmp", &[buffer]) if rules.has_lowering(operations.restore_context) => {
            let buffer = value::scalar(builder, buffer)?;
            builder.build(operations.restore_context, Type::VOID, &[buffer]);
        }
        _ => return input.unsupported_intrinsic(data),
    }
    Ok(Scalars::new())
}

/// Makes the prologue save what a callee must keep, by an empty statement that clobbers it.
fn save_every_register(builder: &mut Builder) {
    let target = builder.target;
    let saved = (0..).zip(&target.registers.banks).flat_map(|(bank, description)| {
        let indexes = (0..64).filter(|index| (description.callee_saved & description.allocatable) >> index & 1 == 1);
        indexes.map(move |index| Register { bank, index })
    });
    let clobbers = saved.filter(|&register| register != target.frame_pointer).collect();
    let statement = builder.symbols.statements.len() as u32;
    builder.symbols.statements.push(Vec::new());
    builder.step(Step::Assembly(Box::new(Assembly {
        statement,
        bytes: 0,
        exclusive: false,
        registers: Vec::new(),
        within: Vec::new(),
        clobbers,
    })));
}

/// The register of a global variable such as `register long x asm("name")`, which must never be allocated.
fn reserved_register(input: &Input, argument: ir::Value) -> Result<Register> {
    let name = register_name(input, argument).unwrap_or_default();
    match named_registers(input.target, &name)?[..] {
        [register] if !input.target.is_allocatable(register) && register.bank == input.target.stack_pointer.bank => {
            Ok(register)
        }
        _ => unsupported(format!("a global variable in the register `{name}`, which is not reserved,")),
    }
}

fn register_name(input: &Input, argument: ir::Value) -> Option<String> {
    let ConstantKind::Metadata(MetadataValue::Node(node)) = input.pools[argument.as_constant()?].kind else {
        return None;
    };
    let (MetadataValue::String(name) | MetadataValue::StringNode(name)) = input.pools[node].values().next()? else {
        return None;
    };
    Some(input.pools.text(name).into_owned())
}
