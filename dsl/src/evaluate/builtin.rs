//! The built-in functions of the meaning language.

use super::{Evaluated, EvaluationError, Run, apply, expected, fit};
use crate::expression::Builtin;
use crate::{Bits, Expression, FloatOperation, Kind, Primitive, Type, Value};
use smallvec::SmallVec;

fn as_type(value: &Value) -> Evaluated<Type> {
    match value {
        Value::Type(ty) => Ok(*ty),
        _ => expected("a type", value),
    }
}

/// A width, given as a number or as a type.
fn as_width(value: &Value) -> Evaluated<u32> {
    match value {
        Value::Type(ty) if ty.bits > 0 => Ok(ty.bits),
        Value::Number(number) if (1..=i64::from(Type::MAX_BITS)).contains(number) => Ok(*number as u32),
        _ => expected(&format!("a type, or a width from 1 to {}", Type::MAX_BITS), value),
    }
}

fn width_of(value: &Value) -> Evaluated<u32> {
    value.width().map_or_else(|| expected("bits", value), Ok)
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expression]) -> Evaluated {
        let mut values = SmallVec::<[Value; 3]>::new();
        for argument in arguments {
            values.push(self.evaluate(argument)?);
        }
        let first = &values[0];
        let primitive = match builtin {
            Builtin::Width => return Ok(Value::Number(first.width().map_or_else(|| as_width(first), Ok)?.into())),
            Builtin::Lanes => return Ok(Value::Number(as_type(first)?.lanes.into())),
            Builtin::Element => return Ok(Value::Type(as_type(first)?.element())),
            Builtin::IntType => return Ok(Value::Type(Type::int(as_width(first)?))),
            Builtin::VectorType => {
                let &Value::Number(lanes @ 1..=1024) = first else { return expected("from 1 to 1024 lanes", first) };
                return Ok(Value::Type(Type { lanes: lanes as u16, ..as_type(&values[1])? }));
            }
            Builtin::IsFloat => return Ok(Value::bool(as_type(first)?.kind == Kind::Float)),
            Builtin::Typed => return fit(first.clone(), as_width(&values[1])?),
            Builtin::Arbitrary => return self.world.arbitrary(as_width(first)?),
            Builtin::Read | Builtin::Write | Builtin::Event => return self.effect(builtin, &values),
            Builtin::Direct(primitive) => return self.direct(primitive, &mut values),
            Builtin::Slice => return self.slice(first, &values[1], as_width(&values[2])?),
            Builtin::ZeroExtend | Builtin::SignExtend => {
                let width = as_width(&values[1])?;
                match first {
                    Value::Number(_) | Value::Numeral(_) => return fit(first.clone(), width),
                    _ if width_of(first)? == width => return Ok(first.clone()),
                    _ if width_of(first)? > width => Primitive::Slice { low: 0, width },
                    _ if builtin == Builtin::ZeroExtend => Primitive::ZeroExtend(width),
                    _ => Primitive::SignExtend(width),
                }
            }
            Builtin::Convert => Primitive::Float(FloatOperation::Convert(as_width(&values[1])?)),
            Builtin::ToInteger { signed } => {
                Primitive::Float(FloatOperation::ToInteger { width: as_width(&values[1])?, signed })
            }
            Builtin::FromInteger { signed } => {
                let operation = FloatOperation::FromInteger { width: as_width(&values[1])?, signed };
                if let Value::Number(number) = first {
                    values[0] = Bits::from_signed(64, *number).into();
                }
                Primitive::Float(operation)
            }
        };
        width_of(&values[0])?;
        self.compute(primitive, &[&values[0]])
    }

    fn compute(&mut self, primitive: Primitive, operands: &[&Value]) -> Evaluated {
        use FloatOperation::{Equal, FromInteger, Less, ToInteger};
        let result = apply(self.world, primitive, operands)?;
        match primitive {
            Primitive::Float(Less | Equal | ToInteger { .. } | FromInteger { .. }) => Ok(result),
            Primitive::Float(_) => self.world.float_result(result),
            _ => Ok(result),
        }
    }

    /// Applies a primitive whose operands all have one width, or any widths for a concatenation.
    pub(super) fn direct(&mut self, primitive: Primitive, values: &mut [Value]) -> Evaluated {
        if primitive == Primitive::Concat {
            return values[1..].iter().try_fold(values[0].clone(), |high, low| {
                as_width(&Value::Number((width_of(&high)? + width_of(low)?).into()))?;
                apply(self.world, primitive, &[&high, low])
            });
        }
        if let [Value::Number(number)] = values {
            let count = primitive.apply(&[&Bits::from_signed(64, *number)]).and_then(|count| count.to_i64());
            return count
                .filter(|_| !matches!(primitive, Primitive::Float(_)))
                .map(Value::Number)
                .map_or_else(|| expected("bits", &values[0]), Ok);
        }
        let width = values.iter().find_map(Value::width).map_or_else(|| expected("bits", &values[0]), Ok)?;
        for value in values.iter_mut() {
            *value = fit(value.clone(), width)?;
        }
        self.compute(primitive, &values.iter().collect::<SmallVec<[&Value; 3]>>())
    }

    fn slice(&mut self, value: &Value, low: &Value, width: u32) -> Evaluated {
        let whole = width_of(value)?;
        match low {
            Value::Number(low) if *low >= 0 && low.saturating_add(width.into()) <= whole.into() => {
                apply(self.world, Primitive::Slice { low: *low as u32, width }, &[value])
            }
            Value::Number(low) => {
                Err(EvaluationError::new(format!("{whole} bits have no {width} from position {low}")))
            }
            _ if width > whole => Err(EvaluationError::new(format!("{whole} bits have no slice of {width}"))),
            _ => {
                let shifted = self.binary(Primitive::ShiftRight, value.clone(), low.clone())?;
                apply(self.world, Primitive::Slice { low: 0, width }, &[&shifted])
            }
        }
    }

    fn effect(&mut self, builtin: Builtin, values: &[Value]) -> Evaluated {
        if self.speculative {
            return Err(EvaluationError::new("an effect depends on a condition: make the condition one of its values"));
        }
        match builtin {
            Builtin::Read => return self.world.read(&values[0], as_width(&values[1])?),
            Builtin::Write if width_of(&values[1])? % 8 != 0 => return expected("whole bytes", &values[1]),
            Builtin::Write => self.world.write(&values[0], &values[1])?,
            _ => self.world.event(values)?,
        }
        Ok(Value::Nothing)
    }
}
