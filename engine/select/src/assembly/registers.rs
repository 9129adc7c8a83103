//! The intrinsics that concern registers as such: global register variables, and the saving of all registers.

use super::super::bits::Extension;
use super::super::{Result, Scalars, Translator, unsupported};
use super::constraint::named_registers;
use crate::skeleton::{Assembly, Call, Step};
use rulec_dsl::{Register, Type};
use rulec_ir::{self as ir, ConstantKind, MetadataValue};
use rulec_rewrite::Node;
use smallvec::smallvec;

impl Translator<'_, '_> {
    pub(in crate::translate) fn register_intrinsic(
        &mut self,
        name: &str,
        data: &ir::InstructionData,
        call: &ir::CallData,
    ) -> Result<Scalars> {
        let (operations, rules) = (self.operations, &self.target.rules);
        match (name, data.arguments(self.pools)) {
            ("read_register" | "read_volatile_register", &[register]) => {
                let (value, register) = (self.graph.opaque(self.address), self.reserved_register(register)?);
                self.step(Step::ReadRegister((value, register)));
                return Ok(smallvec![self.resize(value, self.lane_type(data.ty)?, Extension::Zero)]);
            }
            ("write_register", &[register, value]) => {
                let (value, register) = (self.scalar(value)?, self.reserved_register(register)?);
                let value = self.resize(value, self.address, Extension::Zero);
                self.step(Step::WriteRegister((value, register)));
            }
            ("eh.unwind.init", []) => self.save_every_register(),
            ("eh.sjlj.setjmp", &[buffer]) if rules.has_lowering(operations.save_context) => {
                let (signature, buffer) = (self.call_signature(data, call)?, self.scalar(buffer)?);
                let (node, result) =
                    (Node::new(operations.save_context, Type::VOID, &[]), signature.result.unwrap_or_default());
                let twice = |call: Box<Call>| Step::Call(Box::new(Call { returns_twice: true, ..*call }));
                return Ok(self.make_call(node, &signature.arguments, &[buffer], &result, twice));
            }
            ("eh.sjlj.longjmp", &[buffer]) if rules.has_lowering(operations.restore_context) => {
                let buffer = self.scalar(buffer)?;
                self.build(operations.restore_context, Type::VOID, &[buffer]);
            }
            _ => return self.unsupported_intrinsic(data),
        }
        Ok(Scalars::new())
    }

    /// Makes the prologue save what a callee must keep, by an empty statement that clobbers it.
    fn save_every_register(&mut self) {
        let target = self.target;
        let saved = (0..).zip(&target.registers.banks).flat_map(|(bank, description)| {
            let indexes =
                (0..64).filter(|index| (description.callee_saved & description.allocatable) >> index & 1 == 1);
            indexes.map(move |index| Register { bank, index })
        });
        let clobbers = saved.filter(|&register| register != target.frame_pointer).collect();
        let statement = self.symbols.statements.len() as u32;
        self.symbols.statements.push(Vec::new());
        self.step(Step::Assembly(Box::new(Assembly {
            statement,
            bytes: 0,
            exclusive: false,
            registers: Vec::new(),
            within: Vec::new(),
            clobbers,
        })));
    }

    /// The register of a global variable such as `register long x asm("name")`, which must never be allocated.
    fn reserved_register(&self, argument: ir::Value) -> Result<Register> {
        let name = self.register_name(argument).unwrap_or_default();
        match named_registers(self.target, &name)?[..] {
            [register] if !self.target.is_allocatable(register) && register.bank == self.target.link.bank => {
                Ok(register)
            }
            _ => unsupported(format!("a global variable in the register `{name}`, which is not reserved,")),
        }
    }

    fn register_name(&self, argument: ir::Value) -> Option<String> {
        let ConstantKind::Metadata(MetadataValue::Node(node)) = self.pools[argument.as_constant()?].kind else {
            return None;
        };
        let (MetadataValue::String(name) | MetadataValue::StringNode(name)) = self.pools[node].values().next()? else {
            return None;
        };
        Some(self.pools.text(name).into_owned())
    }
}
