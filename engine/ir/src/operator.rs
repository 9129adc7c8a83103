//! The keywords that choose what an instruction does. Each converts to `&'static str` and parses from one.

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum BinaryOperator {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl BinaryOperator {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CastOperator {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl IntPredicate {
    /// The predicate with the opposite result.
    pub fn inverse(self) -> Self {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }
}

/// In LLVM's order: the bits of `predicate as u8` stand for equal (1), greater (2), less (4) and unordered (8).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

/// The operation of an `atomicrmw`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AtomicOperator {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    #[strum(serialize = "uinc_wrap")]
    UIncWrap,
    #[strum(serialize = "udec_wrap")]
    UDecWrap,
    #[strum(serialize = "usub_cond")]
    USubCond,
    #[strum(serialize = "usub_sat")]
    USubSat,
}

/// The memory ordering of an atomic instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

bitflags::bitflags! {
    /// Poison and fast-math flags, as they are written: `inbounds` does not set the `nusw` that it implies.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        /// All seven fast-math flags.
        const FAST = 0x7f << 8;
    }
}

impl Flags {
    /// The flag that a keyword such as `nsw` or `fast` stands for.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "nuw" => Self::NUW,
            "nsw" => Self::NSW,
            "exact" => Self::EXACT,
            "disjoint" => Self::DISJOINT,
            "nneg" => Self::NNEG,
            "samesign" => Self::SAMESIGN,
            "inbounds" => Self::INBOUNDS,
            "nusw" => Self::NUSW,
            "reassoc" => Self::REASSOC,
            "nnan" => Self::NNAN,
            "ninf" => Self::NINF,
            "nsz" => Self::NSZ,
            "arcp" => Self::ARCP,
            "contract" => Self::CONTRACT,
            "afn" => Self::AFN,
            "fast" => Self::FAST,
            _ => return None,
        })
    }
}
