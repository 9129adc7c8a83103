//! Translates between LLVM IR and the operations, flags, predicates and types that rules speak of, in both directions.

use super::opcodes::Opcodes;
use super::spelling::{self, Spelling};
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Atom, Bits, Library, Opcode, Primitive, Type, Value};
use rulec_ir::{self as ir, AtomicOperator, ConstantKind, Flags, FloatKind, Kind, Pools, TypeKind};
use rulec_ir::{FloatPredicate, IntPredicate};
use rustc_hash::FxHashMap;

/// A longer constant vector whose lanes differ is no constant to rules.
pub(crate) const MAX_CONSTANT_LANES: u16 = 256;

/// The intrinsics whose operation has another name than theirs with `_` for `.`, as `llvm.trunc` has `ftrunc`.
const RENAMED_INTRINSICS: [(&str, &str); 5] =
    [("trunc", "ftrunc"), ("fmin", "minnum"), ("fmax", "maxnum"), ("fminimum", "minimum"), ("fmaximum", "maximum")];

macro_rules! named_operations {
    ($($name:ident)*) => {
        /// The general operations that the engine knows by name.
        #[derive(Clone, Copy, Default)]
        pub(crate) struct Named {
            $(pub $name: Option<Opcode>,)*
        }

        impl Named {
            fn new(library: &Library) -> Named {
                Named { $($name: library.opcode(stringify!($name)),)* }
            }
        }
    };
}

named_operations! {
    add mul udiv umulh smulh zext trunc icmp select freeze given ptradd ptrtoint inttoptr shuffle undefined load store
    atomic_load atomic_store extractelement insertelement get_lane set_lane splat extractvalue insertvalue
    bitcast sign_bits
}

/// Where a plain load or store has its address and its alignment, and how many bytes it touches if its type does not say.
#[derive(Clone, Copy)]
pub(crate) struct AccessShape {
    pub address: usize,
    pub bytes: Option<u32>,
}

/// The names of a library, looked up once. What the library does not define has no entry.
#[derive(Default)]
pub struct Dictionary {
    opcodes: Opcodes,
    spellings: SecondaryMap<Opcode, Option<Spelling>>,
    intrinsics: FxHashMap<&'static str, Opcode>,
    modifications: FxHashMap<AtomicOperator, Opcode>,
    accesses: SecondaryMap<Opcode, Option<AccessShape>>,
    pub(crate) named: Named,
    /// The IR flag that each of an operation's flags stands for.
    flags: SecondaryMap<Opcode, Vec<Flags>>,
    predicates: FxHashMap<Kind, Atom>,
    comparisons: FxHashMap<(Opcode, Atom), Kind>,
}

impl Dictionary {
    pub fn new(library: &Library) -> Dictionary {
        let (opcodes, spellings, intrinsics, modifications, accesses, flags, predicates, comparisons) =
            Default::default();
        let named = Named::new(library);
        let mut dictionary = Dictionary {
            opcodes,
            spellings,
            intrinsics,
            modifications,
            accesses,
            named,
            flags,
            predicates,
            comparisons,
        };
        // An operation that hides one of the same name may mean anything, so only the first is the instruction.
        let mut first = FxHashMap::<&str, Opcode>::default();
        for (opcode, operation) in &library.operations {
            let flags = operation.flags.iter().map(|name| Flags::from_keyword(name).unwrap_or_default());
            dictionary.flags[opcode] = flags.collect();
            if *first.entry(&operation.name).or_insert(opcode) == opcode {
                dictionary.define(opcode, &operation.name);
            }
        }
        // A target's rules see a splat when the vector is legal, and only then does its instruction exist.
        if let Some(splat) = named.splat.filter(|_| library.machine.classes.is_empty()) {
            dictionary.spellings[splat] = Some(Spelling::Splat);
        }
        for (name, intrinsic, spelling) in spelling::intrinsics() {
            if let Some(&opcode) = first.get(name.as_str()) {
                dictionary.spellings[opcode] = Some(spelling);
                dictionary.intrinsics.insert(intrinsic, opcode);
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

    fn define(&mut self, opcode: Opcode, name: &str) {
        self.spellings[opcode] = spelling::of_operation(name);
        match self.spellings[opcode] {
            Some(Spelling::Instruction(_))
                if [self.named.extractelement, self.named.insertelement].contains(&Some(opcode)) => {}
            Some(Spelling::Instruction(kind)) => self.opcodes.insert(kind, opcode),
            Some(Spelling::Modify(operator)) => _ = self.modifications.insert(operator, opcode),
            _ => {}
        }
        let shape = |stem, address| match name.strip_prefix(stem)? {
            "" => Some(AccessShape { address, bytes: None }),
            bits @ ("8" | "16" | "32") => {
                Some(AccessShape { address, bytes: bits.parse().ok().map(|bits: u32| bits / 8) })
            }
            _ => None,
        };
        self.accesses[opcode] = shape("load", 0).or_else(|| shape("store", 1));
    }

    /// How LLVM IR writes an operation, if it has it.
    pub fn spelling(&self, opcode: Opcode) -> Option<Spelling> {
        self.spellings[opcode]
    }

    /// The operation that an `extractelement` or an `insertelement` is if its index is a constant.
    pub(crate) fn at_constant_index(&self, opcode: Opcode) -> Option<Opcode> {
        match Some(opcode) {
            own if own == self.named.extractelement => self.named.get_lane,
            own if own == self.named.insertelement => self.named.set_lane,
            _ => None,
        }
    }

    /// The operation that is poison in every lane.
    pub fn poison(&self) -> Option<Opcode> {
        self.named.undefined
    }

    pub(crate) fn access(&self, opcode: Opcode) -> Option<AccessShape> {
        self.accesses[opcode]
    }

    /// The operation of an `atomicrmw`.
    pub fn modification(&self, operator: AtomicOperator) -> Option<Opcode> {
        self.modifications.get(&operator).copied()
    }

    /// The operation of a general intrinsic, by its [base name](ir::intrinsic_base_name).
    pub fn general_intrinsic(&self, name: &str) -> Option<Opcode> {
        self.intrinsics.get(name).copied()
    }

    /// The operation of an instruction. A comparison takes its [predicate](Dictionary::predicate) first.
    #[inline]
    pub fn opcode(&self, kind: Kind) -> Option<Opcode> {
        self.opcodes.get(kind)
    }

    /// The predicate of a comparison. `fcmp true` and `fcmp false` have none.
    pub fn predicate(&self, kind: Kind) -> Option<Value> {
        self.predicates.get(&kind).copied().map(Value::Atom)
    }

    /// The instruction that an operation is, given the value of its first operand if that is a constant.
    pub fn kind(&self, opcode: Opcode, first: Option<&Value>) -> Option<Kind> {
        match first {
            Some(Value::Atom(predicate)) => self.comparisons.get(&(opcode, *predicate)).copied(),
            _ if let Some(Spelling::Instruction(kind)) = self.spellings[opcode] => Some(kind),
            _ => None,
        }
    }

    /// The flags as the operation numbers them. Those that it does not declare are dropped.
    pub fn flags(&self, opcode: Opcode, flags: Flags) -> u16 {
        if flags.is_empty() {
            return 0;
        }
        let present = self.flags[opcode].iter().enumerate().filter(|(_, flag)| flags.intersects(**flag));
        present.filter(|(_, flag)| flags.contains(**flag)).fold(0, |all, (position, _)| all | 1 << position)
    }

    /// The same for a call of an intrinsic, whose arguments beyond the operation's operands may say that it gives poison.
    pub fn call_flags(&self, opcode: Opcode, flags: Flags, may_poison: bool) -> u16 {
        self.flags(opcode, flags) | u16::from(may_poison && self.has_poison_argument(opcode))
    }

    /// Whether an operation's first flag is an argument in LLVM IR, as that of `abs` is.
    pub fn has_poison_argument(&self, opcode: Opcode) -> bool {
        matches!(self.spellings[opcode], Some(Spelling::Intrinsic(..))) && self.flags[opcode] == [Flags::empty()]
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

    /// The [bits](Dictionary::bits) of a constant, or a tuple of those of each lane.
    pub fn value(pools: &Pools, constant: ir::Constant) -> Option<Value> {
        Dictionary::bits(pools, constant).map(Value::from).or_else(|| {
            let lanes = Dictionary::ty(pools, pools[constant].ty)?.lanes;
            let lane = |index: u16| Some(Dictionary::bits(pools, pools.member(constant, index.into())?)?.into());
            let lanes = Some(lanes).filter(|lanes| (2..=MAX_CONSTANT_LANES).contains(lanes))?;
            Some(Value::Tuple((0..lanes).map(lane).collect::<Option<Vec<Value>>>()?.into()))
        })
    }

    /// The opposite of [`Dictionary::value`].
    pub fn ir_constant(pools: &Pools, ty: ir::Type, value: &Value) -> Option<ir::Constant> {
        let lane_type = pools.scalar_type(ty);
        if let Value::Tuple(lanes) = value {
            let lanes = lanes.iter().map(|lane| Dictionary::ir_constant(pools, lane_type, lane));
            return Some(pools.constant(ty, ConstantKind::Aggregate(lanes.collect::<Option<_>>()?)));
        }
        let bits = value.bits()?;
        let lane = match bits.to_u64() {
            Some(0) => return Some(pools.zero(ty)),
            Some(small) => pools.from_bits(lane_type, small.into())?,
            None => pools.from_bits(lane_type, ir::BigUint::from_bytes_le(&bits.to_bytes()))?,
        };
        Some(if lane_type == ty { lane } else { pools.constant(ty, ConstantKind::Splat(lane)) })
    }

    /// The bounds of a `range` attribute, whose text is like `i8 -1, 10`.
    pub fn range(text: &str, width: u32) -> Option<[Bits; 2]> {
        let bound = |text: &str| {
            let (size, is_negative) = text.trim().strip_prefix('-').map_or((text.trim(), false), |size| (size, true));
            let size = Bits::from_bytes(width, &size.parse::<ir::BigUint>().ok()?.to_bytes_le());
            Some(if is_negative { Bits::new(width, 0).binary(Primitive::Subtract, &size) } else { size })
        };
        let (low, high) = text.strip_prefix(&format!("i{width} "))?.split_once(',')?;
        Some([bound(low)?, bound(high)?])
    }

    /// The constant for a shuffle's mask. `None` is a poison lane.
    pub fn mask(sources: impl IntoIterator<Item = Option<u32>>) -> (Type, Value) {
        let lane = |source: Option<u32>| source.map_or(u16::MAX, |source| source as u16).to_le_bytes();
        let bytes: Vec<u8> = sources.into_iter().flat_map(lane).collect();
        let ty = Type { lanes: (bytes.len() / 2) as u16, ..Type::MASK };
        (ty, Bits::from_bytes(ty.total_bits(), &bytes).into())
    }

    /// The opposite of [`Dictionary::mask`], for operands that each have so many lanes.
    pub fn sources(mask: &Value, lanes: u16) -> Vec<Option<u32>> {
        let bytes = mask.bits().map(Bits::to_bytes).unwrap_or_default();
        let sources = bytes.as_chunks().0.iter().map(|lane| u32::from(u16::from_le_bytes(*lane)));
        sources.map(|source| (source < 2 * u32::from(lanes)).then_some(source)).collect()
    }
}

const FLOATS: [FloatKind; 4] = [FloatKind::Half, FloatKind::Float, FloatKind::Double, FloatKind::Quad];
