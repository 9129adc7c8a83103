//! Instructions: a [`Kind`] that holds the immediate data, and uniform lists of operands and blocks.

use std::ops::Index;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use strum::{EnumString, IntoStaticStr};
use thin_vec::ThinVec;

use crate::interner::pool_id;
use crate::{
    Align, AtomicOperator, Attachments, AttributeList, BinaryOperator, Block, CastOperator, DebugRecord, Flags,
    FloatPredicate, IntPredicate, Metadata, Name, Ordering, Pools, Span, Type, Value,
};

pool_id! {
    /// An interned shuffle mask or list of aggregate indices. `pools[indices]` is a `[u32]`.
    Indices
}

pool_id! {
    /// The interned details of a call. `pools[call]` is its [`CallData`].
    Call
}

/// The lane of a shuffle mask that is `poison` or `undef`.
pub const POISON_LANE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct InstructionData {
    pub kind: Kind,
    /// The type of the result, which is [`Type::VOID`] if there is none.
    pub ty: Type,
    pub flags: Flags,
    /// Each [`Kind`] gives their order.
    pub operands: SmallVec<[Value; 3]>,
    /// The successors of a terminator, or the incoming blocks of a phi.
    pub blocks: SmallVec<[Block; 4]>,
    /// `None` for a numbered result. The printer makes equal names differ.
    pub name: Option<Name>,
    /// The `!dbg` attachment.
    pub location: Option<Metadata>,
    /// All other attachments.
    pub attachments: Attachments,
    /// The debug records that come just before the instruction.
    pub records: ThinVec<DebugRecord>,
    pub span: Span,
}

/// What an instruction does. The comments list its operands, and then its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `left, right`
    Binary(BinaryOperator),
    /// `value`
    FNeg,
    /// `value`
    Cast(CastOperator),
    /// `left, right`
    ICmp(IntPredicate),
    /// `left, right`
    FCmp(FloatPredicate),
    /// `condition, if_true, if_false`
    Select,
    /// `value`
    Freeze,
    /// One operand and one block for each incoming edge.
    Phi,
    /// `base, indices…`
    GetElementPtr {
        source: Type,
    },
    /// `vector, index`
    ExtractElement,
    /// `vector, element, index`
    InsertElement,
    /// `first, second`. The mask has an index or [`POISON_LANE`] for each lane of the result.
    ShuffleVector(Indices),
    /// `aggregate`
    ExtractValue(Indices),
    /// `aggregate, member`
    InsertValue(Indices),
    /// `count`, which is `i32 1` if it is not written. Without `align`, the type's preferred alignment applies.
    Alloca {
        allocated: Type,
        align: Option<Align>,
        in_alloca: bool,
        swift_error: bool,
    },
    /// `address`
    Load(Access),
    /// `value, address`
    Store(Access),
    Fence {
        ordering: Ordering,
        scope: Option<Name>,
    },
    /// `address, expected, replacement`. The ordering in `access` is that of success.
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `address, value`
    AtomicRmw {
        operator: AtomicOperator,
        access: Access,
    },
    /// `callee, arguments…, bundle operands…`
    Call(Call),
    /// `list`
    VaArg,
    /// One constant for each clause: an array is a `filter`, and anything else a `catch`.
    LandingPad {
        cleanup: bool,
    },
    /// `catchswitch, arguments…`
    CatchPad,
    /// `parent, arguments…`
    CleanupPad,
    /// `value`, or nothing.
    Ret,
    /// Blocks: `target`
    Br,
    /// `condition`. Blocks: `if_true, if_false`
    CondBr,
    /// `value, cases…`. Blocks: `default, targets…`, so that a case and its target have the same index.
    Switch,
    /// `address`. Blocks: all possible targets.
    IndirectBr,
    /// As for a call. Blocks: `normal, unwind`
    Invoke(Call),
    /// As for a call. Blocks: `fallthrough, indirect…`
    CallBr(Call),
    /// `exception`
    Resume,
    /// `parent`. Blocks: `handlers…`, then the unwind target unless it unwinds to the caller.
    CatchSwitch {
        unwinds_to_caller: bool,
    },
    /// `catchpad`. Blocks: `target`
    CatchRet,
    /// `cleanuppad`. Blocks: the unwind target, or nothing for the caller.
    CleanupRet,
    Unreachable,
}

/// How an instruction accesses memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// If it is not written, a load or store has the type's ABI alignment, and any other access that of its size.
    pub align: Option<Align>,
    pub volatile: bool,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    /// The `syncscope`, or `None` for the whole system.
    pub scope: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallData {
    /// The type that the call is made with. Unless the callee is an intrinsic, it may be declared with another.
    pub function_type: Type,
    /// The calling convention as it is written (`fastcc`, `cc 10`), or `None` for that of C.
    pub convention: Option<Name>,
    pub tail: Option<Tail>,
    /// Those of the call site alone.
    pub attributes: AttributeList,
    pub bundles: Box<[Bundle]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Tail {
    Tail,
    MustTail,
    NoTail,
}

/// An operand bundle. Its operands follow the arguments, and those of earlier bundles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Name,
    pub operand_count: u32,
}

impl Kind {
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::CondBr
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::CatchSwitch { .. }
                | Self::CatchRet
                | Self::CleanupRet
                | Self::Unreachable
        )
    }

    /// Whether it must come first in a block that only unwinding reaches.
    pub fn is_exception_pad(self) -> bool {
        matches!(self, Self::LandingPad { .. } | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch { .. })
    }

    /// The details of a `call`, `invoke` or `callbr`.
    pub fn as_call(self) -> Option<Call> {
        if let Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) = self { Some(call) } else { None }
    }

    /// The opcode as it is written.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Binary(operator) => operator.into(),
            Self::Cast(operator) => operator.into(),
            Self::FNeg => "fneg",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector(_) => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence { .. } => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::Ret => "ret",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet => "catchret",
            Self::CleanupRet => "cleanupret",
            Self::Unreachable => "unreachable",
        }
    }

    /// The flags that it may carry. Fast-math flags on a phi, select or call also need a floating-point result.
    pub fn permitted_flags(self) -> Flags {
        use BinaryOperator::{AShr, Add, LShr, Mul, Or, SDiv, Shl, Sub, UDiv};
        use CastOperator::{FpExt, FpTrunc, Trunc, UiToFp, ZExt};
        match self {
            Self::Binary(Add | Sub | Mul | Shl) | Self::Cast(Trunc) => Flags::NUW | Flags::NSW,
            Self::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Self::Binary(Or) => Flags::DISJOINT,
            Self::Binary(operator) if operator.is_float() => Flags::FAST,
            Self::Cast(ZExt | UiToFp) => Flags::NNEG,
            Self::ICmp(_) => Flags::SAMESIGN,
            Self::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Self::Cast(FpTrunc | FpExt) | Self::FNeg | Self::FCmp(_) | Self::Select | Self::Phi | Self::Call(_) => {
                Flags::FAST
            }
            _ => Flags::empty(),
        }
    }
}

impl InstructionData {
    /// An instruction with no flags, blocks, name or metadata.
    #[inline]
    pub fn new(kind: Kind, ty: Type, operands: &[Value]) -> Self {
        Self {
            kind,
            ty,
            flags: Flags::empty(),
            operands: SmallVec::from_slice(operands),
            blocks: SmallVec::new(),
            name: None,
            location: None,
            attachments: Attachments::EMPTY,
            records: ThinVec::new(),
            span: Span::default(),
        }
    }

    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self.kind, Kind::Phi)
    }

    /// The targets of a terminator, once for each edge. Other instructions have none.
    pub fn successors(&self) -> &[Block] {
        if self.is_phi() { &[] } else { &self.blocks }
    }

    /// Operands paired with blocks: the edges of a phi. For a switch, the cases follow the first pair.
    pub fn incoming(&self) -> impl Iterator<Item = (Value, Block)> {
        self.operands.iter().copied().zip(self.blocks.iter().copied())
    }

    /// What a `call`, `invoke` or `callbr` calls.
    pub fn callee(&self) -> Option<Value> {
        self.kind.as_call().and(self.operands.first().copied())
    }

    /// The arguments of a call, without the callee and the bundles. Other instructions have none.
    pub fn arguments(&self, pools: &Pools) -> &[Value] {
        let Some(call) = self.kind.as_call() else { return &[] };
        let bundled: usize = pools[call].bundles.iter().map(|bundle| bundle.operand_count as usize).sum();
        &self.operands[1..self.operands.len() - bundled]
    }
}

impl Pools {
    pub fn indices(&self, indices: &[u32]) -> Indices {
        Indices::at(self.indices.intern_slice(indices))
    }

    pub fn call(&self, call: CallData) -> Call {
        Call::at(self.calls.intern(call))
    }
}

impl Index<Indices> for Pools {
    type Output = [u32];

    fn index(&self, indices: Indices) -> &[u32] {
        self.indices.get(indices.index())
    }
}

impl Index<Call> for Pools {
    type Output = CallData;

    fn index(&self, call: Call) -> &CallData {
        self.calls.get(call.index())
    }
}
