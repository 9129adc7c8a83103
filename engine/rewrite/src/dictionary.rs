//! Translates between LLVM IR and the operations, flags, predicates and types that rules speak of, in both directions.

use cranelift_entity::SecondaryMap;
use rulec_dsl::{Atom, Bits, Library, Opcode, Type, Value};
use rulec_ir::{self as ir, BinaryOperator, CastOperator, ConstantKind, Flags, FloatKind, Kind, Pools, TypeKind};
use rulec_ir::{FloatPredicate, IntPredicate};
use rustc_hash::FxHashMap;

/// The intrinsics whose operation has another name than theirs with `_` for `.`, as `llvm.trunc` has `ftrunc`.
const RENAMED_INTRINSICS: [(&str, &str); 5] =
    [("trunc", "ftrunc"), ("fmin", "minnum"), ("fmax", "maxnum"), ("fminimum", "minimum"), ("fmaximum", "maximum")];

/// What rule files call the operation of an instruction, where that is not its keyword.
const RENAMED_INSTRUCTIONS: [(&str, Kind); 2] = [("get_lane", Kind::ExtractElement), ("set_lane", Kind::InsertElement)];

/// The names of a library, looked up once. What the library does not define has no entry.
pub struct Dictionary {
    opcodes: FxHashMap<Kind, Opcode>,
    kinds: SecondaryMap<Opcode, Option<Kind>>,
    /// The IR flag that each of an operation's flags stands for.
    flags: SecondaryMap<Opcode, Vec<Flags>>,
    predicates: FxHashMap<Kind, Atom>,
    comparisons: FxHashMap<(Opcode, Atom), Kind>,
}

impl Dictionary {
    pub fn new(library: &Library) -> Dictionary {
        let (opcodes, kinds, flags, predicates, comparisons) = Default::default();
        let mut dictionary = Dictionary { opcodes, kinds, flags, predicates, comparisons };
        for (opcode, operation) in &library.operations {
            let flags = operation.flags.iter().map(|name| Flags::from_keyword(name).unwrap_or_default());
            dictionary.flags[opcode] = flags.collect();
            // An operation that hides one of the same name may mean anything, so only the first is the instruction.
            if let Some(kind) = instruction_named(&operation.name)
                && *dictionary.opcodes.entry(kind).or_insert(opcode) == opcode
            {
                dictionary.kinds[opcode] = Some(kind);
            }
        }
        let (icmp, fcmp) = (library.opcode("icmp"), library.opcode("fcmp"));
        for (atom, name) in &library.atoms {
            let of_integers = icmp.zip(name.parse::<IntPredicate>().ok().map(Kind::ICmp));
            let of_floats = fcmp.zip(name.parse::<FloatPredicate>().ok().map(Kind::FCmp));
            for (opcode, kind) in of_integers.into_iter().chain(of_floats) {
                dictionary.opcodes.insert(kind, opcode);
                dictionary.predicates.insert(kind, atom);
                dictionary.comparisons.insert((opcode, atom), kind);
            }
        }
        dictionary
    }

    /// The operation of an instruction. A comparison takes its [predicate](Dictionary::predicate) first.
    pub fn opcode(&self, kind: Kind) -> Option<Opcode> {
        self.opcodes.get(&kind).copied()
    }

    /// The predicate of a comparison. `fcmp true` and `fcmp false` have none.
    pub fn predicate(&self, kind: Kind) -> Option<Value> {
        self.predicates.get(&kind).copied().map(Value::Atom)
    }

    /// The instruction that an operation is, given the value of its first operand if that is a constant.
    pub fn kind(&self, opcode: Opcode, first: Option<&Value>) -> Option<Kind> {
        match first {
            Some(Value::Atom(predicate)) => self.comparisons.get(&(opcode, *predicate)).copied(),
            _ => self.kinds[opcode],
        }
    }

    /// The flags as the operation numbers them. Those that it does not declare are dropped.
    pub fn flags(&self, opcode: Opcode, flags: Flags) -> u16 {
        let present = self.flags[opcode].iter().enumerate().filter(|(_, flag)| flags.intersects(**flag));
        present.filter(|(_, flag)| flags.contains(**flag)).fold(0, |all, (position, _)| all | 1 << position)
    }

    /// The opposite of [`Dictionary::flags`].
    pub fn ir_flags(&self, opcode: Opcode, bits: u16) -> Flags {
        let present = self.flags[opcode].iter().enumerate().filter(|(position, _)| bits >> position & 1 != 0);
        present.map(|(_, flag)| *flag).collect()
    }

    /// The operation that an intrinsic applies to each lane, given its [base name](ir::intrinsic_base_name). Arguments
    /// beyond the operation's operands only say what is poison.
    pub fn intrinsic(library: &Library, name: &str) -> Option<Opcode> {
        let renamed = RENAMED_INTRINSICS.iter().find(|(intrinsic, _)| *intrinsic == name);
        let opcode = library.opcode(&renamed.map_or_else(|| name.replace('.', "_"), |(_, own)| (*own).to_owned()))?;
        library.operations[opcode].lanewise.then_some(opcode)
    }

    /// The type of an integer, an IEEE float, or a vector of two or more of them.
    pub fn ty(pools: &Pools, ty: ir::Type) -> Option<Type> {
        match pools[ty] {
            TypeKind::Int(bits) => (bits <= Type::MAX_BITS).then_some(Type::int(bits)),
            TypeKind::Float(kind) => FLOATS.contains(&kind).then_some(Type::float(kind.bits())),
            TypeKind::Vector { element, lanes: lanes @ 2..=1024, scalable: false } => {
                Some(Type { lanes: lanes as u16, ..Dictionary::ty(pools, element)? })
            }
            _ => None,
        }
    }

    /// The opposite of [`Dictionary::ty`].
    pub fn ir_type(pools: &Pools, ty: Type) -> Option<ir::Type> {
        let lane = match ty.kind {
            rulec_dsl::Kind::Int => pools.int_type(ty.bits),
            rulec_dsl::Kind::Float => {
                pools.intern_type(TypeKind::Float(FLOATS.into_iter().find(|kind| kind.bits() == ty.bits)?))
            }
            _ => return None,
        };
        Some(if ty.lanes == 1 { lane } else { pools.vector_type(lane, ty.lanes.into()) })
    }

    /// The bits of a number, or those that all lanes of a vector share.
    pub fn bits(pools: &Pools, constant: ir::Constant) -> Option<Bits> {
        let lane = &pools[pools.splat_value(constant)?];
        let width = Dictionary::ty(pools, lane.ty)?.bits;
        match &lane.kind {
            ConstantKind::Int(bits) if width <= 64 => {
                Some(Bits::new(width, bits.iter_u64_digits().next().unwrap_or(0)))
            }
            ConstantKind::Int(bits) => Some(Bits::from_bytes(width, &bits.to_bytes_le())),
            ConstantKind::Float(bits) => Some(Bits::from_bytes(width, &bits.to_le_bytes())),
            _ => None,
        }
    }

    /// The opposite of [`Dictionary::bits`].
    pub fn ir_constant(pools: &Pools, ty: ir::Type, bits: &Bits) -> Option<ir::Constant> {
        let lane_type = pools.scalar_type(ty);
        let lane = match bits.to_u64() {
            Some(0) => return Some(pools.zero(ty)),
            Some(small) => pools.from_bits(lane_type, small.into())?,
            None => pools.from_bits(lane_type, ir::BigUint::from_bytes_le(&bits.to_bytes()))?,
        };
        Some(if lane_type == ty { lane } else { pools.constant(ty, ConstantKind::Splat(lane)) })
    }
}

const FLOATS: [FloatKind; 4] = [FloatKind::Half, FloatKind::Float, FloatKind::Double, FloatKind::Quad];

fn instruction_named(name: &str) -> Option<Kind> {
    let simple = [Kind::FNeg, Kind::Select, Kind::Freeze].map(|kind| (kind.keyword(), kind));
    let listed = simple.into_iter().chain(RENAMED_INSTRUCTIONS).find(|(own, _)| *own == name).map(|(_, kind)| kind);
    listed
        .or_else(|| name.parse::<BinaryOperator>().ok().map(Kind::Binary))
        .or_else(|| name.parse::<CastOperator>().ok().map(Kind::Cast))
}
