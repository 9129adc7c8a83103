//! Recognises intrinsics by name.

use super::Operations;
use rulec_dsl::{Library, Opcode};
use rulec_ir as ir;
use rulec_rewrite::Dictionary;

#[derive(Clone, Copy)]
pub(crate) enum Intrinsic<'t> {
    /// It has no effect, and its result is zero if it has one.
    Ignored,
    /// Only the layout of the frame heeds it.
    Lifetime {
        is_start: bool,
    },
    /// It gives its first argument.
    Identity,
    /// Gives its argument, but no rule may see that.
    Fence,
    Expect,
    /// A check that is always allowed.
    True,
    IsConstant,
    ObjectSize,
    /// An operation on each lane. Further arguments only say what is poison.
    Lanewise(Opcode),
    /// The operations for the value and for the flag.
    WithOverflow(Opcode, Opcode),
    Reduce(Opcode),
    Rearrange(Rearrangement),
    LanePositions,
    ActiveLanes,
    Masked(Addressing),
    /// The position of the first lane that is not zero.
    FirstLane,
    /// An operation without operands or a result.
    Effect(Opcode),
    Prefetch,
    PointerMask,
    LoadRelative,
    Copy {
        overlapping: bool,
        inline: bool,
    },
    Fill {
        inline: bool,
    },
    VariadicStart,
    VariadicCopy,
    StackSave,
    StackRestore,
    /// From the stack pointer to the latest dynamic alloca.
    DynamicAreaOffset,
    ReturnAddress,
    FrameAddress,
    /// The stack pointer at the call of this function.
    CallFrameAddress,
    /// The selector that a landing pad receives for a type.
    Selector,
    ThreadPointer,
    /// One that concerns registers as such.
    Registers(&'t str),
    FromHalf,
    ToHalf,
    SineAndCosine,
    /// A library routine that returns the first of two results, and stores the second through a pointer.
    TwoResults(&'t str),
    /// The target's own operation of this name, if it has one and the types fit, or else a library routine.
    Other(&'t str, Option<Opcode>),
}

/// A way to make vectors from the lanes of others.
#[derive(Clone, Copy)]
pub(crate) enum Rearrangement {
    Reverse,
    Extract,
    Insert,
    /// A negative offset counts from the end of the first vector.
    Splice,
    SpliceRight,
    Interleave(u8),
    Deinterleave(u8),
}

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy)]
pub(crate) enum Addressing {
    Consecutive,
    /// Only the active lanes take room.
    Packed,
    /// Each has a pointer of its own.
    Scattered,
}

impl Rearrangement {
    fn named(name: &str) -> Option<Self> {
        let ways = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|&ways| ways > 1);
        match name {
            "reverse" => Some(Self::Reverse),
            "extract" => Some(Self::Extract),
            "insert" => Some(Self::Insert),
            "splice" | "splice.left" => Some(Self::Splice),
            "splice.right" => Some(Self::SpliceRight),
            _ => ways("interleave").map(Self::Interleave).or(ways("deinterleave").map(Self::Deinterleave)),
        }
    }
}

impl<'t> Intrinsic<'t> {
    /// `None` if the name is not that of an intrinsic.
    pub fn named(name: &'t [u8], library: &Library, operations: &Operations) -> Option<Self> {
        let name = ir::intrinsic_base_name(name)?;
        Some(match name {
            "assume"
            | "donothing"
            | "sideeffect"
            | "fake.use"
            | "pseudoprobe"
            | "invariant.start"
            | "invariant.end"
            | "var.annotation"
            | "codeview.annotation"
            | "va_end"
            | "experimental.noalias.scope.decl" => Self::Ignored,
            // They are zero on a target that declares no such operation, as in LLVM on a machine without the counter.
            "readcyclecounter" | "readsteadycounter" if library.opcode(name).is_none() => Self::Ignored,
            "is.constant" => Self::IsConstant,
            "get.dynamic.area.offset" => Self::DynamicAreaOffset,
            "lifetime.start" | "lifetime.end" => Self::Lifetime { is_start: name.ends_with("start") },
            _ if name.starts_with("dbg.") => Self::Ignored,
            "annotation"
            | "ptr.annotation"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy"
            | "threadlocal.address" => Self::Identity,
            "arithmetic.fence" => Self::Fence,
            "expect" | "expect.with.probability" => Self::Expect,
            "allow.runtime.check" | "allow.ubsan.check" => Self::True,
            "objectsize" => Self::ObjectSize,
            "trap" | "ubsantrap" => Self::Effect(operations.trap),
            "debugtrap" => Self::Effect(operations.debugtrap),
            "prefetch" => Self::Prefetch,
            "ptrmask" => Self::PointerMask,
            "load.relative" => Self::LoadRelative,
            "memcpy" | "memcpy.inline" => Self::Copy { overlapping: false, inline: name.ends_with("inline") },
            "memmove" => Self::Copy { overlapping: true, inline: false },
            "memset" | "memset.inline" => Self::Fill { inline: name.ends_with("inline") },
            "va_start" => Self::VariadicStart,
            "va_copy" => Self::VariadicCopy,
            "stacksave" => Self::StackSave,
            "stackrestore" => Self::StackRestore,
            "returnaddress" => Self::ReturnAddress,
            "frameaddress" => Self::FrameAddress,
            "eh.dwarf.cfa" => Self::CallFrameAddress,
            "eh.typeid.for" => Self::Selector,
            "read_register"
            | "read_volatile_register"
            | "write_register"
            | "eh.unwind.init"
            | "eh.sjlj.setjmp"
            | "eh.sjlj.longjmp" => Self::Registers(name),
            "thread.pointer" => Self::ThreadPointer,
            "convert.from.fp16" => Self::FromHalf,
            "convert.to.fp16" => Self::ToHalf,
            "sincos" => Self::SineAndCosine,
            "frexp" | "modf" => Self::TwoResults(name),
            _ => Self::on_lanes(name)
                .or_else(|| Self::defined_by_rules(name, library))
                .unwrap_or_else(|| Self::other(name, library)),
        })
    }

    /// An operation has underscores where its intrinsic has dots.
    fn other(name: &'t str, library: &Library) -> Self {
        let opcode = if name.contains('.') { library.opcode(&name.replace('.', "_")) } else { library.opcode(name) };
        Self::Other(name, opcode)
    }

    /// Many of these were experimental in earlier versions of LLVM.
    fn on_lanes(name: &str) -> Option<Self> {
        Some(match name.trim_start_matches("experimental.") {
            "cttz.elts" => Self::FirstLane,
            "stepvector" => Self::LanePositions,
            "get.active.lane.mask" => Self::ActiveLanes,
            "masked.load" | "masked.store" => Self::Masked(Addressing::Consecutive),
            "masked.expandload" | "masked.compressstore" => Self::Masked(Addressing::Packed),
            "masked.gather" | "masked.scatter" => Self::Masked(Addressing::Scattered),
            name => Self::Rearrange(Rearrangement::named(name.strip_prefix("vector.")?)?),
        })
    }

    fn defined_by_rules(name: &str, library: &Library) -> Option<Self> {
        if let Some(operator) = name.strip_suffix(".with.overflow") {
            let flag = library.opcode(&format!("{operator}_overflow"))?;
            return Some(Self::WithOverflow(library.opcode(operator.get(1..)?)?, flag));
        }
        let (name, is_reduction) = name.strip_prefix("vector.reduce.").map_or((name, false), |name| (name, true));
        Dictionary::intrinsic(library, name).map(if is_reduction { Self::Reduce } else { Self::Lanewise })
    }
}
