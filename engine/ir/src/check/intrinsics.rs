//! The signatures of the target-independent intrinsics that a back end lowers. Others are taken as they are declared.

use super::{Checked, Checker, fail};
use crate::{ErrorKind, InstructionData, Type, TypeKind, Value};

/// What a result or parameter must be. The first overloaded one fixes the type that others refer to.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// The overloaded type: an integer, or a vector of them.
    Ints,
    /// The overloaded type: a float, or a vector of them.
    Floats,
    Exactly(Type),
    Literal(Type),
    AnyInt,
    AnyPointer,
    /// Integers of any width, as many as the overloaded type has lanes.
    IntPerLane,
    BoolPerLane,
    /// One lane of the overloaded type, which must be a vector.
    Lane,
    /// The overloaded type and an overflow flag.
    WithOverflow,
}

/// The result, and then the parameters.
#[rustfmt::skip]
fn signature(name: &str) -> Option<&'static [Slot]> {
    use Slot::{AnyInt, AnyPointer, BoolPerLane, Exactly, Floats, IntPerLane, Ints, Lane, Literal, WithOverflow};
    const VOID: Slot = Exactly(Type::VOID);
    const FLAG: Slot = Literal(Type::I1);
    const NUMBER: Slot = Literal(Type::I32);
    Some(match name {
        "bswap" | "bitreverse" | "ctpop" => &[Ints, Ints],
        "abs" | "ctlz" | "cttz" => &[Ints, Ints, FLAG],
        "smin" | "smax" | "umin" | "umax" | "expect" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat"
        | "ushl.sat" => &[Ints, Ints, Ints],
        "fshl" | "fshr" => &[Ints, Ints, Ints, Ints],
        "scmp" | "ucmp" => &[IntPerLane, Ints, Ints],
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => &[WithOverflow, Ints, Ints],
        "expect.with.probability" => &[Ints, Ints, Ints, Exactly(Type::DOUBLE)],
        "fabs" | "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" | "canonicalize"
        | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp" | "exp2" | "exp10"
        | "log" | "log2" | "log10" | "arithmetic.fence" => &[Floats, Floats],
        "copysign" | "pow" | "atan2" | "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" => {
            &[Floats, Floats, Floats]
        }
        "fma" | "fmuladd" => &[Floats, Floats, Floats, Floats],
        "powi" => &[Floats, Floats, AnyInt],
        "ldexp" => &[Floats, Floats, IntPerLane],
        "lround" | "llround" | "lrint" | "llrint" | "fptosi.sat" | "fptoui.sat" => &[IntPerLane, Floats],
        "is.fpclass" => &[BoolPerLane, Floats, NUMBER],
        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smin" | "vector.reduce.smax" | "vector.reduce.umin" | "vector.reduce.umax" => &[Lane, Ints],
        "vector.reduce.fmin" | "vector.reduce.fmax" | "vector.reduce.fminimum" | "vector.reduce.fmaximum" => {
            &[Lane, Floats]
        }
        "vector.reduce.fadd" | "vector.reduce.fmul" => &[Lane, Lane, Floats],
        "memcpy" | "memcpy.inline" | "memmove" => &[VOID, AnyPointer, AnyPointer, AnyInt, FLAG],
        "memset" | "memset.inline" => &[VOID, AnyPointer, Exactly(Type::I8), AnyInt, FLAG],
        "va_start" | "va_end" | "stackrestore" => &[VOID, AnyPointer],
        "va_copy" | "clear_cache" => &[VOID, AnyPointer, AnyPointer],
        "stacksave" | "thread.pointer" => &[AnyPointer],
        "frameaddress" | "returnaddress" => &[AnyPointer, NUMBER],
        "threadlocal.address" => &[AnyPointer, AnyPointer],
        "load.relative" => &[AnyPointer, AnyPointer, AnyInt],
        "prefetch" => &[VOID, AnyPointer, NUMBER, NUMBER, NUMBER],
        "objectsize" => &[AnyInt, AnyPointer, FLAG, FLAG, FLAG],
        "assume" => &[VOID, Exactly(Type::I1)],
        "trap" | "debugtrap" | "donothing" | "sideeffect" => &[VOID],
        "ubsantrap" => &[VOID, Literal(Type::I8)],
        _ => return None,
    })
}

/// An intrinsic's name without its prefix, and without the suffixes such as `.v4i32` that spell its overloaded types.
pub fn intrinsic_base_name(name: &[u8]) -> Option<&str> {
    let is_type = |part: &str| {
        let digits = part.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        !digits.is_empty()
            && matches!(&part[..part.len() - digits.len()], "i" | "f" | "p" | "v" | "bf" | "nxv" | "ppcf")
    };
    let mut name = str::from_utf8(name).ok()?.strip_prefix("llvm.")?;
    while let Some((base, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = base;
    }
    Some(name)
}

impl Checker<'_> {
    pub fn intrinsic(self, data: &InstructionData, arguments: &[Type]) -> Checked {
        let Some(name) = self.module.callee_name(data).and_then(intrinsic_base_name) else { return Ok(()) };
        let fits = if matches!(name, "lifetime.start" | "lifetime.end") {
            // Until LLVM 21 a size came first.
            let is_pointer = |ty| matches!(self.pools[ty], TypeKind::Pointer { .. });
            data.ty == Type::VOID && matches!(*arguments, [address] | [Type::I64, address] if is_pointer(address))
        } else {
            signature(name).is_none_or(|slots| self.fills_slots(slots, data, arguments))
        };
        if fits {
            Ok(())
        } else {
            fail(ErrorKind::Type, format!("the arguments or the result do not fit `llvm.{name}`"))
        }
    }

    fn fills_slots(self, slots: &[Slot], data: &InstructionData, arguments: &[Type]) -> bool {
        let pools = self.pools;
        let typed = || slots.iter().copied().zip(std::iter::once(data.ty).chain(arguments.iter().copied()));
        let overloaded = typed().find(|(slot, _)| matches!(slot, Slot::Ints | Slot::Floats));
        let overloaded = overloaded.map_or(Type::VOID, |(_, ty)| ty);
        let is_literal = |value: Value| value.as_constant().is_some_and(|constant| pools.as_int(constant).is_some());
        // The callee stands where the result does, so slots and operands share their indexes.
        let fills = |((slot, ty), &operand)| match slot {
            Slot::Ints => ty == overloaded && self.is_int(ty),
            Slot::Floats => ty == overloaded && self.is_float(ty),
            Slot::Exactly(wanted) => ty == wanted,
            Slot::Literal(wanted) => ty == wanted && is_literal(operand),
            Slot::AnyInt => pools.int_width(ty).is_some(),
            Slot::AnyPointer => matches!(pools[ty], TypeKind::Pointer { .. }),
            Slot::IntPerLane => self.is_int(ty) && self.shape(ty) == self.shape(overloaded),
            Slot::BoolPerLane => ty == pools.with_scalar_type(overloaded, Type::I1),
            Slot::Lane => ty != overloaded && ty == pools.scalar_type(overloaded),
            Slot::WithOverflow => ty == pools.struct_type(&[overloaded, pools.with_scalar_type(overloaded, Type::I1)]),
        };
        slots.len() == arguments.len() + 1 && typed().zip(&data.operands).all(fills)
    }
}
