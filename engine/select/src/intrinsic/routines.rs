//! Intrinsics that the engine does not know: a target's own operations on scalars, and library routines.

use super::super::bits::Extension;
use super::super::instruction::lane;
use super::super::{Result, Scalars, Translator};
use super::Intrinsic;
use rulec_dsl::{Declared, Opcode, Type};
use rulec_ir as ir;

impl<'t> Translator<'_, 't> {
    pub(super) fn other_intrinsic(&mut self, name: &'t str, data: &ir::InstructionData) -> Result<Scalars> {
        let arguments = data.arguments(self.pools);
        if let Some(opcode) = self.scalar_operation(name, data) {
            let (operands, types) = (self.scalars(arguments)?, self.scalar_types(data.ty)?);
            let result = self.build(opcode, types.first().copied().unwrap_or(Type::VOID), &operands);
            Ok(types.iter().map(|_| result).collect())
        } else if self.is_lanewise(data) {
            self.routine_for_lanes(name, data.ty, arguments)
        } else if data.ty == ir::Type::VOID && self.vocabulary.routine(name, []).is_some() {
            let arguments = self.scalars(arguments)?;
            self.call_procedure(name, &arguments).map(|()| Scalars::new())
        } else {
            self.unsupported_intrinsic(data)
        }
    }

    fn scalars(&mut self, values: &[ir::Value]) -> Result<Scalars> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    /// The operation that has an intrinsic's name and exactly the scalar types of a call.
    fn scalar_operation(&self, name: &str, data: &ir::InstructionData) -> Option<Opcode> {
        let (library, arguments) = (&self.target.rules.library, data.arguments(self.pools));
        let opcode = library.opcode(&name.replace('.', "_"))?;
        let operation = &library.operations[opcode];
        let is = |declared: Declared, ty| match self.scalar_types(ty).as_deref() {
            Ok([]) => declared == Declared::Fixed(Type::VOID),
            Ok(&[own]) => declared == Declared::Fixed(own),
            _ => false,
        };
        let fits = |(operand, &argument): (&rulec_dsl::Operand, &ir::Value)| {
            is(operand.ty, self.type_of(argument)) && (!operand.constant || argument.as_constant().is_some())
        };
        let same_operands =
            operation.operands.len() == arguments.len() && operation.operands.iter().zip(arguments).all(fits);
        (same_operands && is(operation.result, data.ty)).then_some(opcode)
    }

    fn routine_for_lanes(&mut self, name: &'t str, ty: ir::Type, arguments: &[ir::Value]) -> Result<Scalars> {
        let values = arguments.iter().map(|&argument| self.value(argument)).collect::<Result<Vec<_>>>()?;
        let types = self.scalar_types(ty)?.into_iter().enumerate();
        let operands = |index| values.iter().map(|value| lane(value, index)).collect::<Scalars>();
        types.map(|(index, ty)| self.call_for_intrinsic(name, ty, &operands(index), &[])).collect()
    }

    pub(super) fn two_results(
        &mut self,
        intrinsic: Intrinsic<'t>,
        data: &ir::InstructionData,
        value: ir::Value,
    ) -> Result<Scalars> {
        let (lanes, types) = (self.value(value)?, self.scalar_types(data.ty)?);
        if types.len() != 2 * lanes.len() {
            return self.unsupported_intrinsic(data);
        }
        let (mut firsts, mut seconds) = (Scalars::new(), Scalars::new());
        for (index, &operand) in lanes.iter().enumerate() {
            let (first, second) = (types[index], types[lanes.len() + index]);
            if let Intrinsic::TwoResults(name) = intrinsic {
                // An exponent is stored as an `int`.
                let stored = if second == first { second } else { Type::int(32) };
                let place = self.temporary(stored.bytes().into(), stored.bytes().next_power_of_two().into())?;
                let address = self.address_of(place);
                firsts.push(self.call_for_intrinsic(name, first, &[operand], &[address])?);
                let loaded = self.load(stored, place);
                seconds.push(self.resize(loaded, second, Extension::Sign));
            } else {
                firsts.push(self.call_for_intrinsic("sin", first, &[operand], &[])?);
                seconds.push(self.call_for_intrinsic("cos", second, &[operand], &[])?);
            }
        }
        firsts.extend(seconds);
        Ok(firsts)
    }
}
