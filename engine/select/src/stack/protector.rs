//! Stack protectors. The entry copies a secret *guard* to a *canary* above the locals, and the function compares the two
//! before it is left. An overflow must pass the canary to reach the spills, the saved registers or the return address.
//! Arrays lie nearest to it, so they cannot overflow into other locals either.
//!
//! Which functions get one follows the LangRef's `ssp`, `sspstrong` and `sspreq`.

use crate::builder::{Builder, FrameObject, MemoryRef, RARE_AGAINST, edge_to};
use crate::error::{Result, unsupported};
use crate::input::Input;
use crate::legalize::value;
use crate::skeleton::{Edge, Exit};
use crate::vocabulary::Intrinsic;
use rulec_dsl::Type;
use rulec_ir::{self as ir, Instruction, IntPredicate, Kind, TypeKind, Value};
use rulec_machine::module::names;
use rulec_rewrite::Id;
use rustc_hash::{FxHashMap, FxHashSet};

/// The bytes from which an array is large, unless the function says otherwise.
const USUAL_BUFFER: u32 = 8;
/// How many constant steps are followed from an alloca. A pointer that is derived by more counts as having escaped.
const MAX_STEPS: usize = 8;

/// How likely an alloca is to overflow. The riskiest lie highest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    #[default]
    None,
    AddressTaken,
    SmallArray,
    LargeArray,
}

pub(super) struct Protector<'a, 'f, 't> {
    input: &'a Input<'f, 't>,
    is_strong: bool,
    buffer: u64,
    address_taken: FxHashSet<Instruction>,
    risks: FxHashMap<ir::Type, Risk>,
    pub is_needed: bool,
}

impl<'a, 'f, 't> Protector<'a, 'f, 't> {
    /// `None` unless the function asks for one.
    pub fn requested(input: &'a Input<'f, 't>) -> Result<Option<Self>> {
        let is_needed = input.has_attribute("sspreq");
        let is_strong = is_needed || input.has_attribute("sspstrong");
        if !is_strong && !input.has_attribute("ssp") {
            return Ok(None);
        }
        let buffer = input.numeric_setting("stack-protector-buffer-size")?.unwrap_or(USUAL_BUFFER).into();
        let address_taken = if is_strong { find_address_taken(input) } else { FxHashSet::default() };
        Ok(Some(Protector { input, is_strong, buffer, address_taken, risks: FxHashMap::default(), is_needed }))
    }

    /// `count` is `None` if the number of elements is not constant.
    pub fn assess(&mut self, alloca: Instruction, element: ir::Type, count: Option<u64>) -> Risk {
        let of_count = match count {
            Some(1) => Risk::None,
            _ => self.of_array(count.map_or(u64::MAX, |count| count.saturating_mul(self.size(element)))),
        };
        let of_uses = if self.address_taken.contains(&alloca) { Risk::AddressTaken } else { Risk::None };
        let risk = of_count.max(of_uses).max(self.of_type(element));
        self.is_needed |= risk != Risk::None;
        risk
    }

    fn size(&self, ty: ir::Type) -> u64 {
        self.input.layout.size(self.input.pools, ty)
    }

    fn of_array(&self, bytes: u64) -> Risk {
        match self.is_strong {
            _ if bytes >= self.buffer => Risk::LargeArray,
            true => Risk::SmallArray,
            false => Risk::None,
        }
    }

    fn of_type(&mut self, ty: ir::Type) -> Risk {
        if let Some(&risk) = self.risks.get(&ty) {
            return risk;
        }
        let pools = self.input.pools;
        let risk = match pools[ty] {
            TypeKind::Array { element, .. } if self.is_strong || element == ir::Type::I8 => {
                self.of_array(self.size(ty))
            }
            TypeKind::Array { element, .. } => self.of_type(element),
            TypeKind::Struct { .. } => {
                let fields = (0..).map_while(|index| pools.member_type(ty, index));
                fields.map(|field| self.of_type(field)).max().unwrap_or_default()
            }
            _ => Risk::None,
        };
        self.risks.insert(ty, risk);
        risk
    }
}

/// The allocas that are used in any other way than by accesses at constant offsets within them.
fn find_address_taken(input: &Input) -> FxHashSet<Instruction> {
    let (function, mut taken) = (input.function, FxHashSet::default());
    for (_, user) in function.placed_instructions() {
        let data = &function[user];
        for (position, &operand) in data.operands.iter().enumerate() {
            let Some((alloca, room)) = place_in_alloca(input, operand, MAX_STEPS) else { continue };
            let fits = |ty| input.pools.has_known_size(ty) && input.layout.store_size(input.pools, ty) <= room;
            let is_harmless = match data.kind {
                Kind::Load(_) => fits(data.ty),
                Kind::Store(_) => position == 1 && fits(input.type_of(data.operands[0])),
                Kind::GetElementPtr { .. } => place_in_alloca(input, Value::Instruction(user), MAX_STEPS).is_some(),
                _ => matches!(input.called_intrinsic(data), Some(Intrinsic::Lifetime { .. })),
            };
            if !is_harmless {
                taken.insert(alloca);
            }
        }
    }
    taken
}

/// The alloca that a pointer is known to point into, and the bytes from there to the end of its first element.
fn place_in_alloca(input: &Input, pointer: Value, steps: usize) -> Option<(Instruction, u64)> {
    let instruction = pointer.as_instruction()?;
    let data = &input.function[instruction];
    match data.kind {
        Kind::Alloca { allocated, .. } if input.pools.has_known_size(allocated) => {
            Some((instruction, input.layout.size(input.pools, allocated)))
        }
        Kind::GetElementPtr { source } => {
            let (alloca, room) = place_in_alloca(input, data.operands[0], steps.checked_sub(1)?)?;
            let offset = input.module.element_offset(source, data.operands[1..].iter().copied())?;
            let distance = u64::try_from(offset.constant).ok().filter(|_| offset.scaled.is_empty())?;
            Some((alloca, room.checked_sub(distance)?))
        }
        _ => None,
    }
}

/// Where the guard is: by the module's flags, or else as is usual on the target.
fn guard_address(builder: &mut Builder) -> Result<Id> {
    let (input, target) = (builder.input, builder.target);
    let text = |flag| Some(input.pools.text(input.module.flag(flag)?.as_string()?));
    let offset =
        input.module.flag("stack-protector-guard-offset").and_then(|flag| input.pools.as_i64(flag.as_constant()?));
    if let Some(register) =
        text("stack-protector-guard-reg").filter(|own| target.thread_register.as_deref() != Some(own))
    {
        return unsupported(format!("a stack guard that is found through `{register}`"));
    }
    let is_thread_local = match text("stack-protector-guard").as_deref() {
        None => target.guard_offset.is_some(),
        Some("tls") => true,
        Some("global") => false,
        Some(other) => return unsupported(format!("the stack guard `{other}`")),
    };
    let symbol = text("stack-protector-guard-symbol");
    if is_thread_local && symbol.is_none() {
        let base = builder.build(builder.operations.thread_pointer, builder.address, &[]);
        return Ok(builder.offset(base, offset.or(target.guard_offset.map(i64::from)).unwrap_or(0)));
    }
    let usual = builder.vocabulary.routine("stack_guard", []).map(|routine| routine.name());
    let Some(name) = symbol.as_deref().or(usual).filter(|_| !is_thread_local) else {
        return unsupported("a stack guard at a symbol's offset from the thread pointer");
    };
    if let Some(global) = input.module.find_global(name) {
        return value::scalar(builder, input.module.address_of(global).into());
    }
    let spelling = names::symbol(name.as_bytes()).ok_or_else(|| names::unspellable(name))?;
    let operations = builder.operations;
    Ok(builder.apply_to_symbol(
        if input.context.position_independent { operations.symbol_got } else { operations.symbol },
        &spelling,
    ))
}

/// Both are volatile, so that neither is remembered in a place that an overflow could reach.
fn guard_and_canary(builder: &mut Builder, canary: FrameObject) -> Result<(Id, MemoryRef)> {
    let (address, bytes) = (guard_address(builder)?, builder.address.bytes());
    let guard = builder.load(builder.address, MemoryRef::volatile(address, bytes));
    Ok((guard, MemoryRef::volatile(builder.local_address(canary), bytes)))
}

pub(crate) fn set_canary(builder: &mut Builder) -> Result {
    let Some(canary) = builder.frame.canary else { return Ok(()) };
    let (guard, place) = guard_and_canary(builder, canary)?;
    builder.store(guard, place);
    Ok(())
}

pub(crate) fn check_canary(builder: &mut Builder) -> Result {
    let Some(canary) = builder.frame.canary else { return Ok(()) };
    let (guard, place) = guard_and_canary(builder, canary)?;
    let (kept, [smashed, intact]) = (builder.load(builder.address, place), [(); 2].map(|()| builder.blocks.create()));
    let differs = builder.compare(IntPredicate::Ne, guard, kept);
    builder.branch(differs, Edge { weight: 1, ..edge_to(smashed) }, Edge { weight: RARE_AGAINST, ..edge_to(intact) });
    builder.blocks.begin(smashed);
    let routine = builder.vocabulary.routine("stack_smashed", []).expect("the general library names it");
    builder.call_routine(routine, Type::VOID, &[]);
    builder.blocks.end(Exit::Unreachable, Default::default());
    builder.blocks.begin(intact);
    Ok(())
}

/// A call that can only throw leaves the function too, and the unwinder trusts the frame.
pub(crate) fn check_canary_before(builder: &mut Builder, call: &ir::InstructionData) -> Result {
    let has = |name| builder.input.module.call_has_attribute(call, name);
    if builder.frame.canary.is_some() && has("noreturn") && !has("nounwind") { check_canary(builder) } else { Ok(()) }
}
