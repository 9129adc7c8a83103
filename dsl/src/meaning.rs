//! What an operation or an instruction computes from given operands.

use crate::evaluate::{Evaluated, apply, fit};
use crate::{Bits, Body, Closed, Declared, EvaluationError, Evaluator, Kind, Library, Opcode, Operation};
use crate::{Primitive, PropertyId, Template, Type, Value, World};
use smallvec::SmallVec;

/// An IR value. Where it is poison, its bits are whatever a register might hold.
#[derive(Clone, Debug)]
pub struct Datum {
    pub ty: Type,
    /// All lanes, the first in the lowest bits.
    pub value: Value,
    /// One bit for each lane.
    pub poison: Value,
}

impl Datum {
    pub fn defined(ty: Type, value: Value) -> Datum {
        Datum { ty, value, poison: Bits::new(ty.lanes.into(), 0).into() }
    }

    /// A constant with one value in every lane.
    pub fn splat(ty: Type, lane: &Value, world: &mut dyn World) -> Evaluated<Datum> {
        let copies = if ty.kind == Kind::Mask { 1 } else { ty.lanes };
        let all = (1..copies).try_fold(lane.clone(), |low, _| apply(world, Primitive::Concat, &[lane, &low]))?;
        Ok(Datum::defined(ty, all))
    }

    pub(crate) fn lane(&self, index: u32, world: &mut dyn World) -> Evaluated<Datum> {
        if self.ty.lanes == 1 {
            return Ok(self.clone());
        }
        let value = apply(world, Primitive::Slice { low: index * self.ty.bits, width: self.ty.bits }, &[&self.value])?;
        let poison = apply(world, Primitive::Slice { low: index, width: 1 }, &[&self.poison])?;
        Ok(Datum { ty: self.ty.element(), value, poison })
    }
}

/// A poison mask, from one that may have a single bit for all lanes.
fn every_lane(poison: Value, ty: Type, world: &mut dyn World) -> Evaluated {
    match poison.width() {
        Some(1) if ty.lanes > 1 => apply(world, Primitive::SignExtend(ty.lanes.into()), &[&poison]),
        _ => fit(poison, ty.lanes.into()),
    }
}

impl Operation {
    /// The type parameters for given operand and result types, followed by room for more arguments.
    fn type_arguments(&self, result: Type, operands: impl Iterator<Item = Type>) -> SmallVec<[Value; 16]> {
        let mut arguments = SmallVec::from_elem(Value::Nothing, self.generics.len());
        for (declared, ty) in
            self.operands.iter().map(|operand| operand.ty).zip(operands).chain([(self.result, result)])
        {
            if let Declared::Generic(index) = declared {
                arguments[index] = Value::Type(if self.lanewise { ty.element() } else { ty });
            }
        }
        arguments
    }
}

impl Evaluator {
    /// Whether an operation's guard accepts these types.
    pub fn accepts(
        &mut self,
        library: &Library,
        opcode: Opcode,
        result: Type,
        operands: impl Iterator<Item = Type>,
    ) -> Evaluated<bool> {
        let operation = &library.operations[opcode];
        let Some(guard) = &operation.guard else { return Ok(true) };
        Ok(self.call(library, guard, &operation.type_arguments(result, operands), &mut Closed)?.is_true())
    }

    /// The result of an operation, and whether it has undefined behaviour.
    pub fn operation(
        &mut self,
        library: &Library,
        (opcode, flags, ty): (Opcode, u16, Type),
        operands: &[Datum],
        world: &mut dyn World,
    ) -> Evaluated<(Datum, Value)> {
        self.flagged_operation(library, (opcode, &|flag| Value::bool(flags >> flag & 1 == 1), ty), operands, world)
    }

    /// The same, where a function gives the truth of each flag, which may be unknown.
    pub fn flagged_operation(
        &mut self,
        library: &Library,
        (opcode, flags, ty): (Opcode, &dyn Fn(usize) -> Value, Type),
        operands: &[Datum],
        world: &mut dyn World,
    ) -> Evaluated<(Datum, Value)> {
        let operation = &library.operations[opcode];
        if !operation.lanewise || ty.lanes == 1 {
            return self.whole(library, (operation, flags, ty), operands, world);
        }
        let mut lane = |index, world: &mut dyn World| {
            let operands = operands.iter().map(|operand| operand.lane(index, world)).collect::<Evaluated<Vec<_>>>()?;
            self.whole(library, (operation, flags, ty.element()), &operands, world)
        };
        let (mut all, mut undefined) = lane(0, world)?;
        for index in 1..ty.lanes.into() {
            let (next, next_undefined) = lane(index, world)?;
            all.value = apply(world, Primitive::Concat, &[&next.value, &all.value])?;
            all.poison = apply(world, Primitive::Concat, &[&next.poison, &all.poison])?;
            undefined = apply(world, Primitive::Or, &[&undefined, &next_undefined])?;
        }
        Ok((Datum { ty, ..all }, undefined))
    }

    fn whole(
        &mut self,
        library: &Library,
        (operation, flags, ty): (&Operation, &dyn Fn(usize) -> Value, Type),
        operands: &[Datum],
        world: &mut dyn World,
    ) -> Evaluated<(Datum, Value)> {
        let mut arguments = operation.type_arguments(ty, operands.iter().map(|operand| operand.ty));
        arguments.extend((0..operation.flags.len()).map(flags));
        arguments.extend(operands.iter().map(|operand| operand.value.clone()));
        let mut poison = Value::bool(false);
        for (operand, declared) in operands.iter().zip(&operation.operands) {
            let none = Bits::new(operand.ty.lanes.into(), 0).into();
            let defined = apply(world, Primitive::Equal, &[&operand.poison, &none])?;
            let any = apply(world, Primitive::Xor, &[&defined, &Value::bool(true)])?;
            if !declared.tolerant {
                poison = apply(world, Primitive::Or, &[&poison, &any])?;
            }
            arguments.push(operand.poison.clone());
        }
        let undefined = self.test(library, operation.undefined.as_ref(), &arguments, world)?;
        let mut poison = every_lane(poison, ty, world)?;
        if let Some(body) = &operation.poison {
            let own = self.call(library, body, &arguments, world)?;
            let own = every_lane(own, ty, world)?;
            poison = apply(world, Primitive::Or, &[&poison, &own])?;
        }
        let value = self.call(library, &operation.means, &arguments, world)?;
        let value = if ty.kind == Kind::Void { Value::Nothing } else { fit(value, ty.total_bits())? };
        let mut result = Datum { ty, value, poison };
        if operation.fast_math {
            let first = operation.flags.len() - crate::FAST_MATH_FLAGS.len();
            let strict = operands.iter().zip(&operation.operands).filter(|(_, declared)| !declared.tolerant);
            let flags = [first, first + 1, first + 2].map(flags);
            crate::fast_math::apply_flags(flags, strict.map(|(operand, _)| operand), &mut result, world)?;
        }
        Ok((result, undefined))
    }

    /// The fact of a property that holds for every value of a width.
    pub fn no_fact(&mut self, library: &Library, property: PropertyId, width: u32) -> Evaluated {
        match &library.properties[property].lattice {
            Some([start, _]) => self.call(library, start, &[Value::Type(Type::int(width.max(1)))], &mut Closed),
            None => Ok(Bits::new(width, 0).into()),
        }
    }

    /// What two facts about one value say together.
    pub fn combine(
        &mut self,
        library: &Library,
        property: PropertyId,
        facts: [Value; 2],
        world: &mut dyn World,
    ) -> Evaluated {
        match &library.properties[property].lattice {
            Some([_, combine]) => self.call(library, combine, &facts, world),
            None => apply(world, Primitive::Or, &[&facts[0], &facts[1]]),
        }
    }

    fn test(
        &mut self,
        library: &Library,
        body: Option<&Body>,
        arguments: &[Value],
        world: &mut dyn World,
    ) -> Evaluated {
        body.map_or(Ok(Value::bool(false)), |body| fit(self.call(library, body, arguments, world)?, 1))
    }

    /// The results of an instruction, and whether it has undefined behaviour. An operand is given as what it means.
    pub fn instruction(
        &mut self,
        library: &Library,
        template: &Template,
        inputs: &[Value],
        world: &mut dyn World,
    ) -> Evaluated<(Vec<Value>, Value)> {
        let undefined = self.test(library, template.undefined.as_ref(), inputs, world)?;
        let values = match (self.call(library, &template.means, inputs, world)?, template.results) {
            (_, 0) => Vec::new(),
            (value, 1) => vec![value],
            (Value::Tuple(values), count) if values.len() == count => values.to_vec(),
            (_, count) => return Err(EvaluationError::new(format!("`{}` must mean {count} values", template.name))),
        };
        let widths = template.outputs.iter().map(|output| library.machine.classes[output.class].bits);
        Ok((
            values.into_iter().zip(widths).map(|(value, width)| fit(value, width)).collect::<Evaluated<_>>()?,
            undefined,
        ))
    }

    /// The value that a variant of an operand or a representation stands for.
    pub fn variant(
        &mut self,
        library: &Library,
        variant: crate::VariantId,
        inputs: &[Value],
        world: &mut dyn World,
    ) -> Evaluated {
        let variant = &library.variants[variant];
        let value = self.call(library, &variant.template.means, inputs, world)?;
        fit(value, library.operand_classes[variant.class].ty.total_bits())
    }
}
