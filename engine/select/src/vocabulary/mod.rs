//! Everything that translation would otherwise look up by name, resolved once for a module.

mod intrinsics;

pub(crate) use intrinsics::{Addressing, Intrinsic, Rearrangement};

use crate::abi::Signatures;
use crate::error::Result;
use crate::permutes::planner::Permutes;
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Kind, Library, Opcode, Type, Value};
use rulec_ir::{self as ir, AtomicOperator, BinaryOperator, Flags, FloatPredicate, IntPredicate};
use rulec_rewrite::Dictionary;
use rulec_target::{Error, Routine, RoutineKey, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

macro_rules! operations {
    ($($name:ident)*) => {
        /// The operations that the engine builds by itself.
        pub(crate) struct Operations {
            $(pub $name: Opcode,)*
        }

        impl Operations {
            fn new(library: &Library) -> Result<Operations> {
                let find = |name| library.opcode(name).ok_or_else(|| missing("operation", name));
                Ok(Operations { $($name: find(stringify!($name))?,)* })
            }
        }
    };
}

operations! {
    add sub mul udiv sdiv urem srem shl lshr ashr and or xor icmp fcmp select freeze usub_sat
    trunc zext sext anyext bitcast pair low high
    get_lane set_lane splat lower_half upper_half concat icmp_mask fcmp_mask select_mask
    sign_bits undefined shuffle set_lower set_upper lookup lookup_in_two
    load_interleaved2 load_interleaved3 load_interleaved4 store_interleaved2 store_interleaved3 store_interleaved4
    fmul fmuladd fadd_flushing fsub_flushing fmul_flushing fmuladd_flushing fcmp_mask_flushing
    fadd fsub fdiv sqrt fma fneg fpext fptrunc fptosi fptoui sitofp uitofp
    load store atomic_load atomic_store cmpxchg fence signal_fence prefetch trap debugtrap
    symbol symbol_relative symbol_got thread_pointer thread_offset thread_offset_got thread_descriptor
    ordered_load ordered_store ordered_cmpxchg ordered_fence
    thread_call save_context restore_context send_extended receive_extended
    branch jump_indirect call call_indirect
}

fn missing(what: &str, name: &str) -> Error {
    Error::new(format!("the rules do not define the {what} `{name}`"))
}

/// The names of the attributes that change how a call is made.
pub(crate) struct AttributeNames {
    pub zero_extend: ir::Name,
    pub sign_extend: ir::Name,
    pub by_value: ir::Name,
    pub align: ir::Name,
    pub align_stack: ir::Name,
    pub returns_twice: ir::Name,
    /// Those that ask for a way of passing an argument that no convention here has.
    pub foreign: [ir::Name; 7],
}

/// The distinct types of a routine, with that of its result first.
type RoutineTypes = SmallVec<[Type; 3]>;

pub struct Vocabulary<'t> {
    pub(crate) operations: Operations,
    pub(crate) attributes: AttributeNames,
    pub(crate) intrinsics: SecondaryMap<ir::Global, Option<Intrinsic<'t>>>,
    pub(crate) word: Type,
    /// The types that registers hold, with the narrower of each kind first.
    pub(crate) legal_types: Vec<Type>,
    pub(crate) permutes: Permutes,
    pub(crate) signatures: Signatures<'t>,
    dictionary: &'t Dictionary,
    /// For each operator of `atomicrmw`, the operation that gives the new value.
    updates: FxHashMap<AtomicOperator, Opcode>,
    /// Likewise, the one that does it all with an ordering.
    ordered: FxHashMap<AtomicOperator, Opcode>,
    /// For an operation on floats, the one that takes or gives those of 80 bits.
    extended: FxHashMap<Opcode, Opcode>,
    /// For a binary operation, the one that applies it to neighbouring lanes.
    pairwise: FxHashMap<Opcode, Opcode>,
    routines: FxHashMap<(&'t str, RoutineTypes), &'t Routine>,
    /// Those whose key starts with `fallback.`.
    fallbacks: FxHashMap<(&'t str, RoutineTypes), &'t Routine>,
    /// In either table.
    has_routine: SecondaryMap<Opcode, bool>,
}

impl<'t> Vocabulary<'t> {
    pub fn new(module: &'t ir::Module, target: &'t Target) -> Result<Self> {
        let (library, pools) = (&target.rules.library, &module.pools);
        let operations = Operations::new(library)?;
        let mut intrinsics = SecondaryMap::new();
        for (global, data) in module.globals.iter().filter(|(_, data)| data.as_function().is_some()) {
            if let ir::Identifier::Named(name) = data.name {
                intrinsics[global] = Intrinsic::named(&pools[name], library, &operations);
            }
        }
        let (mut routines, mut fallbacks, mut has_routine) =
            (FxHashMap::default(), FxHashMap::default(), SecondaryMap::new());
        for (key, routine) in &target.routines {
            let Some(RoutineKey { is_fallback, operation, types }) = RoutineKey::parse(key) else { continue };
            let table = if is_fallback { &mut fallbacks } else { &mut routines };
            table.insert((operation, types.into()), routine);
            if let Some(opcode) = library.opcode(operation) {
                has_routine[opcode] = true;
            }
        }
        let mut legal_types: Vec<Type> = library.machine.legal_types().map(|(ty, _)| ty).collect();
        legal_types.sort_unstable();
        // An operation that hides another of its name may mean anything, so the first counts.
        let named = |affix: fn(&str) -> Option<&str>| {
            let all = library.operations.iter().rev();
            all.filter_map(move |(opcode, operation)| Some((affix(&operation.name)?, opcode)))
        };
        let by_operator = |affix| named(affix).filter_map(|(stem, own)| Some((stem.parse().ok()?, own))).collect();
        let by_operation = |affix| named(affix).filter_map(|(stem, own)| Some((library.opcode(stem)?, own))).collect();
        let foreign = ["inalloca", "preallocated", "nest", "swiftself", "swiftasync", "swifterror", "byref"];
        Ok(Vocabulary {
            operations,
            attributes: AttributeNames {
                zero_extend: pools.name("zeroext"),
                sign_extend: pools.name("signext"),
                by_value: pools.name("byval"),
                align: pools.name("align"),
                align_stack: pools.name("alignstack"),
                returns_twice: pools.name("returns_twice"),
                foreign: foreign.map(|name| pools.name(name)),
            },
            intrinsics,
            word: library.machine.word(),
            legal_types,
            permutes: Default::default(),
            signatures: Default::default(),
            dictionary: &target.rules.dictionary,
            updates: by_operator(|name| name.strip_prefix("after_")),
            ordered: by_operator(|name| name.strip_prefix("ordered_")),
            extended: by_operation(|name| name.strip_prefix("extended_")),
            pairwise: by_operation(|name| name.strip_suffix("_pairs")),
            routines,
            fallbacks,
            has_routine,
        })
    }

    /// The flags as the operation numbers them. Those that it does not declare are dropped.
    pub(crate) fn flags(&self, opcode: Opcode, flags: Flags) -> u16 {
        self.dictionary.flags(opcode, flags)
    }

    pub(crate) fn binary(&self, operator: BinaryOperator) -> Opcode {
        self.dictionary.opcode(ir::Kind::Binary(operator)).expect("the general rules define every operator")
    }

    pub(crate) fn update(&self, operator: AtomicOperator) -> Opcode {
        *self.updates.get(&operator).expect("the general rules define every operator")
    }

    pub(crate) fn ordered(&self, operator: AtomicOperator) -> Option<Opcode> {
        self.ordered.get(&operator).copied()
    }

    pub(crate) fn extended(&self, opcode: Opcode) -> Option<Opcode> {
        self.extended.get(&opcode).copied()
    }

    pub(crate) fn pairwise(&self, opcode: Opcode) -> Option<Opcode> {
        self.pairwise.get(&opcode).copied()
    }

    pub(crate) fn predicate(&self, predicate: IntPredicate) -> Value {
        self.dictionary.predicate(ir::Kind::ICmp(predicate)).expect("the general rules define every predicate")
    }

    /// `None` for `true` and `false`.
    pub(crate) fn float_predicate(&self, predicate: FloatPredicate) -> Option<Value> {
        self.dictionary.predicate(ir::Kind::FCmp(predicate))
    }

    pub(crate) fn is_legal(&self, ty: Type) -> bool {
        self.legal_types.contains(&ty)
    }

    /// The narrowest legal scalar of a kind that has at least so many bits.
    pub(crate) fn legal_holder(&self, kind: Kind, bits: u32) -> Option<Type> {
        self.legal_types.iter().copied().find(|ty| ty.kind == kind && ty.lanes == 1 && ty.bits >= bits)
    }

    pub(crate) fn has_routine(&self, opcode: Opcode) -> bool {
        self.has_routine[opcode]
    }

    /// The library routine for an operation or intrinsic, given the types of its result and operands.
    pub(crate) fn routine(&self, name: &'t str, types: impl IntoIterator<Item = Type>) -> Option<&'t Routine> {
        self.routines.get(&(name, distinct(types))).copied()
    }

    /// Likewise, the routine that is only for a target with no better way.
    pub(crate) fn fallback(&self, name: &'t str, types: impl IntoIterator<Item = Type>) -> Option<&'t Routine> {
        self.fallbacks.get(&(name, distinct(types))).copied()
    }

    /// The legal type that carries a scalar in registers, and how many of them it takes.
    pub(crate) fn parts(&self, ty: Type) -> (Type, u32) {
        let word = self.word;
        match self.legal_holder(Kind::Int, ty.bits) {
            _ if self.is_legal(ty) => (ty, 1),
            Some(holder) => (holder, 1),
            None => (word, ty.bits.div_ceil(word.bits)),
        }
    }

    pub(crate) fn legal_vectors(&self, element: Type) -> impl DoubleEndedIterator<Item = Type> {
        self.legal_types.iter().copied().filter(move |ty| ty.lanes > 1 && ty.element() == element)
    }

    pub(crate) fn is_piece(&self, ty: Type) -> bool {
        ty.lanes > 1 && self.is_legal(ty)
    }
}

fn distinct(types: impl IntoIterator<Item = Type>) -> RoutineTypes {
    let mut distinct = RoutineTypes::new();
    for ty in types {
        if ty != Type::VOID && !distinct.contains(&ty) {
            distinct.push(ty);
        }
    }
    distinct
}
