//! Checks calls against their signatures, and inline assembly against its constraints.

use super::{Checked, Checker, fail, require};
use crate::{
    CallData, ConstantKind, ErrorKind, FunctionType, Global, Identifier, InlineAssembly, InstructionData, Kind, Tail,
    Type, TypeKind,
};

impl Checker<'_> {
    pub fn is_intrinsic(self, global: Global) -> bool {
        let data = &self.module.globals[global];
        data.as_function().is_some()
            && matches!(data.name, Identifier::Named(name) if self.pools[name].starts_with(b"llvm."))
    }

    /// `types` are those of all operands, starting with the callee.
    pub fn call(self, data: &InstructionData, call: &CallData, types: &[Type]) -> Checked {
        let TypeKind::Function(signature) = &self.pools[call.function_type] else {
            return self.mismatch(call.function_type, "the type of a call", "a function type");
        };
        let bundled: usize = call.bundles.iter().map(|bundle| bundle.operand_count as usize).sum();
        require(bundled < types.len(), ErrorKind::Structure, "the bundles need more operands than there are")?;
        let (arguments, wanted) = (&types[1..types.len() - bundled], signature.parameters.len());
        if arguments.len() < wanted || (arguments.len() > wanted && !signature.variadic) {
            let ty = self.pools.display_type(call.function_type);
            return fail(ErrorKind::Type, format!("`{ty}` cannot be called with {} arguments", arguments.len()));
        }
        arguments.iter().zip(&signature.parameters).try_for_each(|(&ty, &own)| self.same(ty, own, "an argument"))?;
        self.same(data.ty, signature.result, "the result")?;
        self.pointer(types[0], "the callee")?;
        self.attribute_list(&call.attributes, data.ty, arguments)?;
        if let Some(callee) = data.operands[0].as_constant() {
            match self.pools[callee].kind {
                ConstantKind::Intrinsic(_) => return self.intrinsic(data, arguments),
                ConstantKind::Global(global) if self.is_intrinsic(global) => {
                    let declared = self.module.globals[global].value_type;
                    self.same(call.function_type, declared, "the type that this intrinsic is called with")?;
                    return self.intrinsic(data, arguments);
                }
                ConstantKind::InlineAssembly(assembly) => self.inline_assembly(assembly, data, arguments)?,
                // Later stages know an intrinsic by its name alone.
                _ => self.constant(callee).and_then(|()| self.intrinsic(data, arguments))?,
            }
        }
        let mut passed = arguments.iter().chain(Some(&data.ty).filter(|&&ty| ty != Type::VOID));
        passed.try_for_each(|&ty| self.sized(ty, "the type of an argument or result"))
    }

    /// A `musttail` call takes over the frame and the return of its caller.
    pub fn tail_call(self, data: &InstructionData, call: &CallData, caller: &FunctionType) -> Checked {
        if call.tail != Some(Tail::MustTail) {
            return Ok(());
        }
        let callee = self.pools.signature(call.function_type);
        self.same(callee.result, caller.result, "the result of a `musttail` call")?;
        let may_differ = call.convention.is_some_and(|name| matches!(&self.pools[name], b"tailcc" | b"swifttailcc"))
            || self.module.callee_name(data).is_some_and(|name| name.starts_with(b"llvm."));
        require(callee == caller || may_differ, ErrorKind::Type, "a `musttail` call needs the parameters of its caller")
    }

    fn inline_assembly(self, assembly: InlineAssembly, data: &InstructionData, types: &[Type]) -> Checked {
        let (mut results, mut arguments, mut labels) = (0, 0, 0);
        for constraint in self.pools[assembly.constraints].split(|&byte| byte == b',') {
            match constraint {
                [] | [b'~', ..] => {}
                [b'!', ..] => labels += 1,
                [b'*', ..] | [b'=', b'*', ..] => {
                    types.get(arguments).map_or(Ok(()), |&ty| self.pointer(ty, "an indirect operand"))?;
                    arguments += 1;
                }
                [b'=', ..] => results += 1,
                _ => arguments += 1,
            }
        }
        let returned = match &self.pools[data.ty] {
            TypeKind::Void => 0,
            TypeKind::Struct { fields, .. } if results > 1 => fields.len(),
            TypeKind::Struct { .. } if results == 1 => return fail(ErrorKind::Type, "one output cannot be a struct"),
            _ => 1,
        };
        let targets = if matches!(data.kind, Kind::CallBr(_)) { data.blocks.len() - 1 } else { 0 };
        if (results, arguments, labels) == (returned, types.len(), targets) {
            return Ok(());
        }
        let message = format!("the constraints call for {results} results, {arguments} arguments and {labels} labels");
        fail(ErrorKind::Type, message)
    }
}
