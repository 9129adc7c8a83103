//! The signatures of the target-independent intrinsics that a back end lowers. Others are taken as they are declared.

use super::{Checked, Checker, fail};
use crate::{ErrorKind, InstructionData, Type, Value};

/// What a result or parameter must be. The first overloaded one fixes the type that others refer to.
#[derive(Clone, Copy)]
enum Slot {
    /// The overloaded type: an integer, or a vector of them.
    Ints,
    /// The overloaded type: a float, or a vector of them.
    Floats,
    /// The overloaded type: a pointer, or a vector of them.
    Pointers,
    /// The overloaded type: any vector.
    Vector,
    /// The overloaded type, whatever it is.
    Anything,
    Exactly(Type),
    Literal(Type),
    AnyInt,
    AnyPointer,
    /// A vector of `i1`, of any length.
    AnyMask,
    /// Integers of any width, as many as the overloaded type has lanes.
    IntPerLane,
    BoolPerLane,
    PointerPerLane,
    /// One lane of the overloaded type, which must be a vector.
    Lane,
    /// A vector of any number of such lanes.
    Lanes,
    /// A struct of the overloaded type and one more.
    With(&'static Slot),
}

use Slot::{
    AnyInt, AnyMask, AnyPointer, Anything, BoolPerLane, Exactly, Floats, IntPerLane, Ints, Lane, Lanes, Literal,
    PointerPerLane, Pointers, Vector, With,
};

const VOID: Slot = Exactly(Type::VOID);
const FLAG: Slot = Literal(Type::I1);
const NUMBER: Slot = Literal(Type::I32);

/// The result, and then the parameters.
#[rustfmt::skip]
fn signature(name: &str) -> Option<&'static [Slot]> {
    Some(match name {
        "bswap" | "bitreverse" | "ctpop" => &[Ints, Ints],
        "abs" | "ctlz" | "cttz" => &[Ints, Ints, FLAG],
        "smin" | "smax" | "umin" | "umax" | "expect" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat"
        | "ushl.sat" => &[Ints, Ints, Ints],
        "fshl" | "fshr" => &[Ints, Ints, Ints, Ints],
        "scmp" | "ucmp" => &[IntPerLane, Ints, Ints],
        "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
        | "smul.with.overflow" | "umul.with.overflow" => &[With(&BoolPerLane), Ints, Ints],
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
        "frexp" => &[With(&IntPerLane), Floats],
        "modf" | "sincos" => &[With(&Floats), Floats],
        "is.fpclass" => &[BoolPerLane, Floats, NUMBER],
        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smin" | "vector.reduce.smax" | "vector.reduce.umin" | "vector.reduce.umax" => &[Lane, Ints],
        "vector.reduce.fmin" | "vector.reduce.fmax" | "vector.reduce.fminimum" | "vector.reduce.fmaximum" => {
            &[Lane, Floats]
        }
        "vector.reduce.fadd" | "vector.reduce.fmul" => &[Lane, Lane, Floats],
        "vector.reverse" => &[Vector, Vector],
        "vector.extract" => &[Vector, Lanes, Literal(Type::I64)],
        "vector.insert" => &[Vector, Vector, Lanes, Literal(Type::I64)],
        "vector.splice" | "vector.splice.left" | "vector.splice.right" => &[Vector, Vector, Vector, Exactly(Type::I32)],
        "vector.interleave2" => &[Vector, Lanes, Lanes],
        "stepvector" => &[Ints],
        "get.active.lane.mask" => &[AnyMask, Ints, Ints],
        "experimental.cttz.elts" => &[AnyInt, Ints, FLAG],
        "masked.load" | "masked.expandload" => &[Vector, AnyPointer, BoolPerLane, Vector],
        "masked.store" | "masked.compressstore" => &[VOID, Vector, AnyPointer, BoolPerLane],
        "masked.gather" => &[Vector, PointerPerLane, BoolPerLane, Vector],
        "masked.scatter" => &[VOID, Vector, PointerPerLane, BoolPerLane],
        "memcpy" | "memcpy.inline" | "memmove" => &[VOID, AnyPointer, AnyPointer, AnyInt, FLAG],
        "memset" | "memset.inline" => &[VOID, AnyPointer, Exactly(Type::I8), AnyInt, FLAG],
        "lifetime.start" | "lifetime.end" | "va_start" | "va_end" | "stackrestore" | "eh.sjlj.longjmp" => &[VOID, AnyPointer],
        "va_copy" | "clear_cache" => &[VOID, AnyPointer, AnyPointer],
        "stacksave" | "thread.pointer" => &[AnyPointer],
        "frameaddress" | "returnaddress" => &[AnyPointer, NUMBER],
        "eh.dwarf.cfa" => &[AnyPointer, Exactly(Type::I32)],
        "eh.sjlj.setjmp" => &[Exactly(Type::I32), AnyPointer],
        "read_register" | "read_volatile_register" => &[AnyInt, Exactly(Type::METADATA)],
        "write_register" => &[VOID, Exactly(Type::METADATA), AnyInt],
        "readcyclecounter" | "readsteadycounter" => &[Exactly(Type::I64)],
        "threadlocal.address" | "launder.invariant.group" | "strip.invariant.group" => &[Pointers, Pointers],
        "ptrmask" => &[Pointers, Pointers, IntPerLane],
        "ssa.copy" => &[Anything, Anything],
        "is.constant" => &[Exactly(Type::I1), Anything],
        "annotation" => &[Ints, Ints, AnyPointer, AnyPointer, Exactly(Type::I32)],
        "allow.ubsan.check" => &[Exactly(Type::I1), Literal(Type::I8)],
        "load.relative" => &[AnyPointer, AnyPointer, AnyInt],
        "prefetch" => &[VOID, AnyPointer, NUMBER, NUMBER, NUMBER],
        "objectsize" => &[AnyInt, AnyPointer, FLAG, FLAG, FLAG],
        "assume" => &[VOID, Exactly(Type::I1)],
        "trap" | "debugtrap" | "donothing" | "sideeffect" => &[VOID],
        "ubsantrap" => &[VOID, Literal(Type::I8)],
        _ => return None,
    })
}

/// The signature until LLVM 21, which had a size or an alignment among the arguments.
fn former_signature(name: &str) -> Option<&'static [Slot]> {
    Some(match name {
        "lifetime.start" | "lifetime.end" => &[VOID, Exactly(Type::I64), AnyPointer],
        "masked.load" => &[Vector, AnyPointer, NUMBER, BoolPerLane, Vector],
        "masked.store" => &[VOID, Vector, AnyPointer, NUMBER, BoolPerLane],
        "masked.gather" => &[Vector, PointerPerLane, NUMBER, BoolPerLane, Vector],
        "masked.scatter" => &[VOID, Vector, PointerPerLane, NUMBER, BoolPerLane],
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
    let mut name = str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
    while let Some((base, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = base;
    }
    Some(name)
}

impl Checker<'_> {
    pub fn intrinsic(self, data: &InstructionData, arguments: &[Type]) -> Checked {
        let Some(name) = self.module.callee_name(data).and_then(intrinsic_base_name) else { return Ok(()) };
        let Some(slots) = signature(name) else { return Ok(()) };
        let fills = |slots| self.fills_slots(slots, data, arguments);
        let width = || self.pools.int_width(self.pools.scalar_type(data.ty)).unwrap_or(0);
        let has_width = match name {
            "bswap" => width() % 16 == 0,
            "scmp" | "ucmp" => width() > 1,
            _ => true,
        };
        if has_width && (fills(slots) || former_signature(name).is_some_and(fills)) {
            return Ok(());
        }
        fail(ErrorKind::Type, format!("the arguments or the result do not fit `llvm.{name}`"))
    }

    fn fills_slots(self, slots: &[Slot], data: &InstructionData, arguments: &[Type]) -> bool {
        let typed = || slots.iter().copied().zip(std::iter::once(data.ty).chain(arguments.iter().copied()));
        let overloaded = typed().find(|(slot, _)| matches!(slot, Ints | Floats | Pointers | Vector | Anything));
        let overloaded = overloaded.map_or(Type::VOID, |(_, ty)| ty);
        let is_literal = |value: Value| value.as_constant().is_some_and(|own| self.pools.as_int(own).is_some());
        // The callee stands where the result does, so slots and operands share their indexes.
        let fills = |((slot, ty), &operand)| {
            self.fills(slot, ty, overloaded) && (!matches!(slot, Literal(_)) || is_literal(operand))
        };
        slots.len() == arguments.len() + 1 && typed().zip(&data.operands).all(fills)
    }

    fn fills(self, slot: Slot, ty: Type, overloaded: Type) -> bool {
        let pools = self.pools;
        match slot {
            Ints => ty == overloaded && self.is_int(ty),
            Floats => ty == overloaded && self.is_float(ty),
            Pointers => ty == overloaded && self.address_space(ty).is_some(),
            Vector => ty == overloaded && self.shape(ty).is_some(),
            Anything => ty == overloaded,
            Exactly(wanted) | Literal(wanted) => ty == wanted,
            AnyInt => pools.int_width(ty).is_some(),
            AnyPointer => pools.address_space(ty).is_some(),
            AnyMask => self.shape(ty).is_some() && pools.scalar_type(ty) == Type::I1,
            IntPerLane => self.is_int(ty) && self.shape(ty) == self.shape(overloaded),
            BoolPerLane => ty == pools.with_scalar_type(overloaded, Type::I1),
            PointerPerLane => self.address_space(ty).is_some() && self.shape(ty) == self.shape(overloaded),
            Lane => ty != overloaded && ty == pools.scalar_type(overloaded),
            Lanes => self.shape(ty).is_some() && pools.scalar_type(ty) == pools.scalar_type(overloaded),
            With(&second) => pools.member_type(ty, 1).is_some_and(|other| {
                ty == pools.struct_type(&[overloaded, other]) && self.fills(second, other, overloaded)
            }),
        }
    }
}
