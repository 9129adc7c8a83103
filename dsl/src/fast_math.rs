//! What the fast-math flags mean for an operation that is marked `fastmath`, by LLVM's LangRef.

use crate::evaluate::{Evaluated, apply};
use crate::{Bits, Datum, Kind, Primitive, Type, Value, World};

/// With `nnan` or `ninf`, such an operand or result makes the result poison. With `nsz`, a zero result has either sign.
pub(crate) fn apply_flags<'d>(
    [no_nans, no_infinities, no_signed_zeros]: [Value; 3],
    operands: impl Iterator<Item = &'d Datum>,
    result: &mut Datum,
    world: &mut dyn World,
) -> Evaluated<()> {
    let is_absent = |flag: &Value| *flag == Value::bool(false);
    if !is_absent(&no_nans) || !is_absent(&no_infinities) {
        let floats = operands.cloned().chain([result.clone()]).filter(|datum| datum.ty.kind == Kind::Float);
        for datum in floats.collect::<Vec<_>>() {
            for lane in 0..datum.ty.lanes.into() {
                let (size, infinity) = (magnitude(&datum.lane(lane, world)?, world)?, infinity(datum.ty).into());
                for (flag, test) in [(&no_nans, Primitive::UnsignedLess), (&no_infinities, Primitive::Equal)] {
                    let is_met = apply(world, test, &[&infinity, &size])?;
                    let is_broken = apply(world, Primitive::And, &[flag, &is_met])?;
                    let lanes = apply(world, Primitive::SignExtend(result.ty.lanes.into()), &[&is_broken])?;
                    result.poison = apply(world, Primitive::Or, &[&result.poison, &lanes])?;
                }
            }
        }
    }
    if !is_absent(&no_signed_zeros) && result.ty.kind == Kind::Float && result.ty.lanes == 1 {
        let (size, none) = (magnitude(result, world)?, Value::from(Bits::new(result.ty.bits - 1, 0)));
        let is_zero = apply(world, Primitive::Equal, &[&size, &none])?;
        let is_free = apply(world, Primitive::And, &[&no_signed_zeros, &is_zero])?;
        let sign = world.arbitrary(1)?;
        let zero = apply(world, Primitive::Concat, &[&sign, &none])?;
        result.value = apply(world, Primitive::Select, &[&is_free, &zero, &result.value])?;
    }
    Ok(())
}

/// A float without its sign bit.
fn magnitude(lane: &Datum, world: &mut dyn World) -> Evaluated {
    apply(world, Primitive::Slice { low: 0, width: lane.ty.bits - 1 }, &[&lane.value])
}

fn infinity(ty: Type) -> Bits {
    let fraction = ty.fraction_bits().unwrap_or(1);
    Bits::from_signed(ty.bits - 1 - fraction, -1).concat(&Bits::new(fraction, 0))
}
