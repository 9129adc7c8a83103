//! Which operations LLVM IR has, and how it writes each.

use rulec_ir::{AtomicOperator, BinaryOperator, CastOperator, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// An instruction with the same operands.
    Instruction(Kind),
    /// `icmp` or `fcmp`, by the first operand.
    Comparison,
    /// A call of `llvm.` and this name. An operation's own flag is a further argument.
    Intrinsic(&'static str, Overloads),
    /// The second result of an intrinsic such as `llvm.uadd.with.overflow`, which this names in full.
    Overflow(&'static str),
    Load,
    Store,
    AtomicLoad,
    AtomicStore,
    Modify(AtomicOperator),
    Shuffle,
    /// An `insertelement` into the first lane, and a shuffle that repeats it.
    Splat,
    ExtractValue,
    InsertValue,
    /// A `getelementptr` of bytes.
    Address,
    Poison,
}

/// The types that follow the name of an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overloads {
    Result,
    ResultAndOperand,
    Operand(usize),
}

const OF_ONE_TYPE: &str = "smin smax umin umax abs ctlz cttz ctpop bswap bitreverse fshl fshr uadd.sat sadd.sat usub.sat \
    ssub.sat ushl.sat sshl.sat fabs copysign sqrt floor ceil trunc round roundeven rint nearbyint fma fmuladd minnum \
    maxnum minimum maximum minimumnum maximumnum canonicalize";
const OF_TWO_TYPES: &str = "ucmp scmp fptosi.sat fptoui.sat";
const BY_FIRST_OPERAND: &str = "is.fpclass vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or \
    vector.reduce.xor vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax vector.reduce.fmin \
    vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum";
const BY_SECOND_OPERAND: &str = "vector.reduce.fadd vector.reduce.fmul";
const WITH_OVERFLOW: &str = "uadd.with.overflow sadd.with.overflow usub.with.overflow ssub.with.overflow \
    umul.with.overflow smul.with.overflow";

const BY_NAME: [(&str, Spelling); 18] = [
    ("icmp", Spelling::Comparison),
    ("fcmp", Spelling::Comparison),
    ("fneg", Spelling::Instruction(Kind::FNeg)),
    ("select", Spelling::Instruction(Kind::Select)),
    ("freeze", Spelling::Instruction(Kind::Freeze)),
    ("get_lane", Spelling::Instruction(Kind::ExtractElement)),
    ("set_lane", Spelling::Instruction(Kind::InsertElement)),
    ("extractelement", Spelling::Instruction(Kind::ExtractElement)),
    ("insertelement", Spelling::Instruction(Kind::InsertElement)),
    ("load", Spelling::Load),
    ("store", Spelling::Store),
    ("atomic_load", Spelling::AtomicLoad),
    ("atomic_store", Spelling::AtomicStore),
    ("shuffle", Spelling::Shuffle),
    ("extractvalue", Spelling::ExtractValue),
    ("insertvalue", Spelling::InsertValue),
    ("ptradd", Spelling::Address),
    ("undefined", Spelling::Poison),
];

/// Each intrinsic that the general rules define, with the name of its operation.
pub(super) fn intrinsics() -> impl Iterator<Item = (String, &'static str, Spelling)> {
    let lists = [
        (OF_ONE_TYPE, Overloads::Result),
        (OF_TWO_TYPES, Overloads::ResultAndOperand),
        (BY_FIRST_OPERAND, Overloads::Operand(0)),
        (BY_SECOND_OPERAND, Overloads::Operand(1)),
    ];
    let plain = lists.into_iter().flat_map(|(list, overloads)| {
        list.split_whitespace().map(move |name| {
            let own = if name == "trunc" { "ftrunc" } else { name.trim_start_matches("vector.") };
            (own.replace('.', "_"), name, Spelling::Intrinsic(name, overloads))
        })
    });
    let tests =
        WITH_OVERFLOW.split_whitespace().map(|name| (name.replace(".with.", "_"), name, Spelling::Overflow(name)));
    plain.chain(tests)
}

/// The spelling of a general operation that is no intrinsic.
pub(super) fn of_operation(name: &str) -> Option<Spelling> {
    let listed = BY_NAME.iter().find(|(own, _)| *own == name).map(|(_, spelling)| *spelling);
    let cast =
        || name.parse().ok().filter(|cast| !matches!(cast, CastOperator::PtrToAddr | CastOperator::AddrSpaceCast));
    listed
        .or_else(|| name.parse::<BinaryOperator>().ok().map(Kind::Binary).map(Spelling::Instruction))
        .or_else(|| cast().map(Kind::Cast).map(Spelling::Instruction))
        .or_else(|| name.strip_prefix("atomic_")?.parse().ok().map(Spelling::Modify))
}
