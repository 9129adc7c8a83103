//! Checks calls against their signatures, and the attributes that decide how values are passed.

use super::{Checked, Checker, fail, require};
use crate::{
    AttributeList, AttributeSet, AttributeValue, CallData, ConstantKind, ErrorKind, Global, Identifier, InlineAssembly,
    InstructionData, Kind, Type, TypeKind,
};

const POINTER_ATTRIBUTES: [&str; 11] = [
    "align",
    "captures",
    "dereferenceable",
    "dereferenceable_or_null",
    "noalias",
    "nocapture",
    "nonnull",
    "readnone",
    "readonly",
    "swifterror",
    "writeonly",
];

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
                ConstantKind::InlineAssembly(assembly) => self.inline_assembly(assembly, data, arguments.len())?,
                _ => self.constant(callee)?,
            }
        }
        let mut passed = arguments.iter().chain(Some(&data.ty).filter(|&&ty| ty != Type::VOID));
        passed.try_for_each(|&ty| self.sized(ty, "the type of an argument or result"))
    }

    fn inline_assembly(self, assembly: InlineAssembly, data: &InstructionData, argument_count: usize) -> Checked {
        let (mut results, mut arguments, mut labels) = (0, 0, 0);
        for constraint in self.pools[assembly.constraints].split(|&byte| byte == b',') {
            match constraint {
                [] | [b'~', ..] => {}
                [b'!', ..] => labels += 1,
                // An indirect output is written through an argument.
                [b'=', rest @ ..] if !rest.starts_with(b"*") => results += 1,
                _ => arguments += 1,
            }
        }
        let returned = match &self.pools[data.ty] {
            TypeKind::Void => 0,
            TypeKind::Struct { fields, .. } if results > 1 => fields.len(),
            _ => 1,
        };
        let targets = if matches!(data.kind, Kind::CallBr(_)) { data.blocks.len() - 1 } else { 0 };
        if (results, arguments, labels) == (returned, argument_count, targets) {
            return Ok(());
        }
        let message = format!("the constraints call for {results} results, {arguments} arguments and {labels} labels");
        fail(ErrorKind::Type, message)
    }

    pub fn attribute_list(self, attributes: &AttributeList, result: Type, parameters: &[Type]) -> Checked {
        self.attributes(attributes.result, result, result)?;
        attributes.parameters.iter().zip(parameters).try_for_each(|(&set, &ty)| self.attributes(set, ty, result))
    }

    fn attributes(self, set: AttributeSet, ty: Type, result: Type) -> Checked {
        for attribute in &self.pools[set] {
            match (attribute.value, &self.pools[attribute.name]) {
                (AttributeValue::None, b"signext" | b"zeroext") => {
                    self.expect(self.is_int(ty), ty, "a value with `signext` or `zeroext`", "an integer")?;
                }
                (AttributeValue::Type(pointee), name) if name != b"elementtype" => {
                    self.pointer(ty, "a value with an attribute such as `byval` or `sret`")?;
                    self.sized(pointee, "the type in an attribute")?;
                }
                (AttributeValue::None, b"returned") => self.same(ty, result, "a value with `returned`")?,
                (AttributeValue::String(_), _) => {}
                (_, name) if ty != Type::POINTER && POINTER_ATTRIBUTES.iter().any(|own| own.as_bytes() == name) => {
                    let what = format!("a value with `{}`", self.pools.text(attribute.name));
                    self.expect(self.address_space(ty).is_some(), ty, &what, "a pointer")?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
