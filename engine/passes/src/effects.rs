//! What instructions, and calls above all, may do besides giving a value.

use cranelift_entity::SecondaryMap;
use rulec_ir::{
    Access, AttributeSet, AttributeValue, ConstantKind, Function, Global, Identifier, InstructionData, Kind, Module,
    Pools, intrinsic_base_name,
};

/// The first words of the intrinsics that compute a value from their operands and never trap, whatever their declarations say.
const PURE_INTRINSICS: &[&str] = &[
    "abs",
    "bitreverse",
    "bswap",
    "ceil",
    "copysign",
    "ctlz",
    "ctpop",
    "cttz",
    "expect",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "fshl",
    "fshr",
    "maximum",
    "maxnum",
    "minimum",
    "minnum",
    "sadd",
    "smax",
    "smin",
    "smul",
    "sqrt",
    "ssub",
    "trunc",
    "uadd",
    "umax",
    "umin",
    "umul",
    "usub",
    "round",
    "roundeven",
    "rint",
    "nearbyint",
    "minimumnum",
    "maximumnum",
    "canonicalize",
    "ucmp",
    "scmp",
    "ushl",
    "sshl",
    "fptosi",
    "fptoui",
    "is",
    "vector",
];

/// The intrinsics that passes know by their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    /// `destination, source, length, volatile`
    Copy,
    /// `destination, byte, length, volatile`
    Fill,
    /// The address is the last argument.
    Lifetime,
    Assume,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Memory {
    None,
    Reads,
    #[default]
    Writes,
}

/// What is known of a call. The default is that nothing is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Behaviour {
    pub intrinsic: Option<Intrinsic>,
    pub memory: Memory,
    pub will_return: bool,
    pub never_unwinds: bool,
    /// It must stay apart from other calls, and under the same conditions.
    pub pinned: bool,
}

impl Behaviour {
    fn of_name(name: &[u8]) -> Behaviour {
        let Some(name) = intrinsic_base_name(name) else { return Behaviour::default() };
        // The checker knows the signatures of these names.
        let intrinsic = match name {
            "memcpy" | "memcpy.inline" | "memmove" => Some(Intrinsic::Copy),
            "memset" | "memset.inline" => Some(Intrinsic::Fill),
            "lifetime.start" | "lifetime.end" => Some(Intrinsic::Lifetime),
            "assume" => Some(Intrinsic::Assume),
            _ => None,
        };
        let is_pure = PURE_INTRINSICS.contains(&name.split_once('.').map_or(name, |(family, _)| family));
        let is_known = is_pure || intrinsic.is_some();
        let memory = if is_pure { Memory::None } else { Memory::Writes };
        Behaviour { intrinsic, memory, will_return: is_known, never_unwinds: is_known, pinned: false }
    }

    fn with_attributes(mut self, pools: &Pools, attributes: AttributeSet) -> Behaviour {
        for attribute in &pools[attributes] {
            match (&pools[attribute.name], attribute.value) {
                (_, AttributeValue::String(_)) => {}
                (b"memory", AttributeValue::Arguments(text)) => {
                    self.memory = self.memory.min(memory(&pools.text(text)))
                }
                (b"readnone", _) => self.memory = Memory::None,
                (b"readonly", _) => self.memory = self.memory.min(Memory::Reads),
                (b"willreturn", _) => self.will_return = true,
                (b"nounwind", _) => self.never_unwinds = true,
                (b"convergent" | b"nomerge" | b"noduplicate" | b"strictfp", _) => self.pinned = true,
                _ => {}
            }
        }
        self
    }

    /// Whether the call does nothing that can be seen, apart from giving its value.
    pub fn is_removable(self) -> bool {
        self.memory < Memory::Writes && self.will_return && self.never_unwinds
    }
}

/// The strongest access that the arguments of a `memory` attribute allow.
fn memory(arguments: &str) -> Memory {
    let access = |part: &str| match part.rsplit(':').next().map(str::trim) {
        Some("none") => Memory::None,
        Some("read") => Memory::Reads,
        _ => Memory::Writes,
    };
    arguments.split(',').map(access).max().unwrap_or_default()
}

/// The behaviour of every function of a module, worked out once.
pub(crate) struct Callees {
    behaviours: SecondaryMap<Global, Behaviour>,
}

impl Callees {
    pub fn new(module: &Module) -> Callees {
        let mut behaviours = SecondaryMap::with_capacity(module.globals.len());
        for (global, data) in &module.globals {
            if let (Some(header), Identifier::Named(name)) = (data.as_function(), data.name) {
                behaviours[global] =
                    Behaviour::of_name(&module.pools[name]).with_attributes(&module.pools, header.attributes.function);
            }
        }
        Callees { behaviours }
    }

    /// The behaviour of a `call`, `invoke` or `callbr`, or `None` for any other instruction.
    pub fn behaviour(&self, pools: &Pools, data: &InstructionData) -> Option<Behaviour> {
        let call = &pools[data.kind.as_call()?];
        let behaviour = match data.operands[0].as_constant().map(|callee| &pools[callee].kind) {
            Some(ConstantKind::Global(global)) => self.behaviours[*global],
            Some(ConstantKind::Intrinsic(name)) => Behaviour::of_name(&pools[*name]),
            Some(ConstantKind::InlineAssembly(assembly)) if assembly.side_effects => {
                return Some(Behaviour { pinned: true, ..Behaviour::default() });
            }
            _ => Behaviour::default(),
        };
        let behaviour = behaviour.with_attributes(pools, call.attributes.function);
        Some(match call.bundles.is_empty() {
            true => behaviour,
            false => Behaviour { intrinsic: None, memory: Memory::Writes, pinned: true, ..behaviour },
        })
    }

    /// Whether an instruction may go if nothing uses its value.
    pub fn is_removable(&self, pools: &Pools, data: &InstructionData) -> bool {
        match data.kind {
            Kind::Load(access) => is_plain(access),
            Kind::Call(_) => self.behaviour(pools, data).is_some_and(Behaviour::is_removable),
            Kind::Phi | Kind::Alloca { .. } | Kind::Freeze => true,
            kind => is_computation(kind),
        }
    }
}

/// A coroutine that has not been split may be resumed by another thread.
pub(crate) fn may_change_thread(module: &Module, function: &Function) -> bool {
    let header = module.globals[function.global].as_function();
    header.is_some_and(|header| module.pools.has_attribute(header.attributes.function, "presplitcoroutine"))
}

/// Whether a load or a store is neither volatile nor atomic.
pub(crate) fn is_plain(access: Access) -> bool {
    !access.volatile && access.ordering.is_none()
}

/// Whether an instruction's value depends on its operands alone. A division is among these, although it can trap.
pub(crate) fn is_computation(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Binary(_)
            | Kind::FNeg
            | Kind::Cast(_)
            | Kind::ICmp(_)
            | Kind::FCmp(_)
            | Kind::Select
            | Kind::GetElementPtr { .. }
            | Kind::ExtractElement
            | Kind::InsertElement
            | Kind::ShuffleVector(_)
            | Kind::ExtractValue(_)
            | Kind::InsertValue(_)
    )
}
