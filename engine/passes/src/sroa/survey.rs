//! Finds the stack slots of a function, and every access to each as a range of bytes.

use super::variables::Description;
use crate::Context;
use crate::address::constant_offset;
use crate::aggregate::{Leaf, Search};
use crate::effects::{Callees, Intrinsic, is_plain};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Align, Block, CastOperator, Function, Instruction, InstructionData, Kind, Module, Type, Value};
use std::ops::Range;

/// The most scalars that one load or store of an aggregate is turned into.
const MAX_LEAVES: usize = 1024;

const UNKNOWN_SIZE: &str = "the size of a type in it is not known";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Load(Type),
    Store(Type),
    CopyFrom,
    CopyInto,
    Fill,
    /// A lifetime marker, which stands for the whole slot.
    Marker,
}

#[derive(Clone, Debug)]
pub(super) struct Access {
    pub instruction: Instruction,
    pub block: Block,
    pub bytes: Range<u64>,
    pub role: Role,
}

pub(super) struct Slot {
    pub alloca: Instruction,
    pub ty: Type,
    pub size: u64,
    pub align: Align,
    /// Those of one block are together and in order.
    pub accesses: Vec<Access>,
    /// The instructions that compute addresses within it.
    pub addresses: Vec<Instruction>,
    pub descriptions: Vec<Description>,
    /// Whether the address of some slot is stored in it.
    pub holds_address: bool,
    /// The instruction that keeps it in memory as it is, and why.
    obstacle: Option<(Instruction, &'static str)>,
}

/// A byte within a slot, or beyond it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub slot: usize,
    pub offset: i64,
}

pub(super) struct Survey<'a> {
    pub module: &'a Module,
    pub slots: Vec<Slot>,
    /// An aggregate with more direct members than this is not split.
    pub max_members: u64,
    places: SecondaryMap<Instruction, Option<(u32, i32)>>,
    callees: &'a Callees,
}

impl Access {
    pub fn ty(&self) -> Option<Type> {
        if let Role::Load(ty) | Role::Store(ty) = self.role { Some(ty) } else { None }
    }
}

impl Slot {
    /// Whether it is only loaded and stored whole, as the one scalar that it holds.
    pub fn is_promotable(&self, module: &Module) -> bool {
        let is_scalar = !module.pools.is_aggregate(self.ty);
        let is_whole = |access: &Access| is_scalar && access.ty() == Some(self.ty) && access.bytes.start == 0;
        self.accesses.iter().all(|access| access.role == Role::Marker || is_whole(access))
    }

    pub fn is_only_copied(&self) -> bool {
        self.accesses.iter().all(|access| access.ty().is_none())
    }

    pub fn has_aggregate_access(&self, survey: &Survey) -> bool {
        self.accesses.iter().filter_map(Access::ty).any(|ty| survey.splits(ty))
    }

    /// The alignment that is sure to hold some bytes into the slot.
    pub fn align_at(&self, offset: u64) -> Align {
        align_at(self.align, offset)
    }
}

pub(super) fn align_at(align: Align, offset: u64) -> Align {
    Align::from_bytes(1 << (align.bytes() | offset).trailing_zeros()).unwrap_or(Align::ONE)
}

impl<'a> Survey<'a> {
    pub fn new(function: &Function, context: &Context<'a>) -> Survey<'a> {
        let max_members = Some(context.options.sroa_limit).filter(|&limit| limit > 0).unwrap_or(u64::MAX);
        let (module, callees) = (context.module, context.callees);
        let mut survey = Survey { module, slots: Vec::new(), max_members, places: SecondaryMap::new(), callees };
        survey.places.resize(function.instructions.len());
        function[Block::ENTRY].instructions.iter().for_each(|&instruction| survey.add_slot(function, instruction));
        if survey.slots.is_empty() {
            return survey;
        }
        let cfg = context.analyses.cfg(function);
        let unreachable = function.layout.iter().filter(|&&block| !cfg.is_reachable(block));
        let mut late = Vec::new();
        for &block in cfg.reverse_postorder().iter().chain(unreachable) {
            for &instruction in &function[block].instructions {
                let data = &function[instruction];
                data.records.iter().for_each(|record| survey.note_record(record));
                if survey.follow_address(instruction, data) {
                    continue;
                }
                if data.is_phi() || !cfg.is_reachable(block) {
                    // Only these can come before the addresses that they use.
                    late.push((block, instruction));
                } else {
                    survey.note_uses(block, instruction, function);
                }
            }
        }
        late.into_iter().for_each(|(block, instruction)| survey.note_uses(block, instruction, function));
        survey
    }

    fn add_slot(&mut self, function: &Function, alloca: Instruction) {
        let (pools, layout, data) = (&self.module.pools, &self.module.layout, &function[alloca]);
        let Kind::Alloca { allocated: ty, align, in_alloca: false, swift_error: false } = data.kind else { return };
        if data.operands[0].as_constant().and_then(|count| pools.as_u64(count)) != Some(1) {
            return;
        }
        let is_too_large = pools.is_aggregate(ty) && !self.splits(ty);
        self.places[alloca] = Some((self.slots.len() as u32, 0));
        self.slots.push(Slot {
            alloca,
            ty,
            size: layout.size(pools, ty),
            align: align.unwrap_or_else(|| layout.preferred_align(pools, ty)),
            accesses: Vec::new(),
            addresses: Vec::new(),
            descriptions: Vec::new(),
            holds_address: false,
            obstacle: is_too_large.then_some((alloca, "it has more members than the limit")),
        });
    }

    /// Whether a type is an aggregate within the limit.
    pub fn splits(&self, ty: Type) -> bool {
        let pools = &self.module.pools;
        pools.is_aggregate(ty) && pools.member_count(ty).is_some_and(|count| count <= self.max_members)
    }

    /// The parts that a load or store of an aggregate is turned into.
    pub fn leaves(&self, ty: Type) -> Option<Vec<Leaf>> {
        let (module, max_members) = (self.module, self.max_members);
        Search { module, bytes: 0..u64::MAX, max_members, max_leaves: MAX_LEAVES }.leaves(ty)
    }

    #[inline]
    pub fn place(&self, value: Value) -> Option<Place> {
        let (slot, offset) = self.places[value.as_instruction()?]?;
        Some(Place { slot: slot as usize, offset: offset.into() })
    }

    /// The slots whose every use is understood.
    pub fn open_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.obstacle.is_none())
    }

    /// Says whether an instruction only moves an address within a slot by a constant.
    fn follow_address(&mut self, instruction: Instruction, data: &InstructionData) -> bool {
        let is_cast = matches!(data.kind, Kind::Cast(CastOperator::BitCast)) && data.ty == Type::POINTER;
        if !is_cast && !matches!(data.kind, Kind::GetElementPtr { .. }) {
            return false;
        }
        let Some(Place { slot, offset }) = self.place(data.operands[0]) else { return false };
        let indices = data.operands[1..].iter().copied();
        let step = if is_cast { Some(0) } else { constant_offset(self.module, data.kind, data.ty, indices) };
        let Some(offset) = step.and_then(|step| i32::try_from(offset + step).ok()) else { return false };
        self.places[instruction] = Some((slot as u32, offset));
        self.slots[slot].addresses.push(instruction);
        true
    }

    fn note_uses(&mut self, block: Block, instruction: Instruction, function: &Function) {
        let data = &function[instruction];
        for (position, &operand) in data.operands.iter().enumerate() {
            let Some(place) = self.place(operand) else { continue };
            match self.access(function, data, position, place) {
                Ok((role, bytes)) => self.slots[place.slot].accesses.push(Access { instruction, block, bytes, role }),
                Err(reason) => _ = self.slots[place.slot].obstacle.get_or_insert((instruction, reason)),
            }
            if let (Kind::Store(_), 0) = (data.kind, position)
                && let Some(holder) = self.place(data.operands[1])
            {
                self.slots[holder.slot].holds_address = true;
            }
        }
    }

    /// How an instruction uses one of its operands, or the reason that this keeps the slot in memory.
    fn access(
        &self,
        function: &Function,
        data: &InstructionData,
        position: usize,
        place: Place,
    ) -> Result<(Role, Range<u64>), &'static str> {
        let (pools, slot) = (&self.module.pools, &self.slots[place.slot]);
        let (role, ty) = match (data.kind, position) {
            (Kind::Load(access), 0) | (Kind::Store(access), 1) if !is_plain(access) => {
                return Err("it has a volatile or atomic access");
            }
            (Kind::Load(_), 0) => (Role::Load(data.ty), data.ty),
            (Kind::Store(_), 1) => {
                let ty = function.value_type(pools, data.operands[0]);
                (Role::Store(ty), ty)
            }
            (Kind::Call(_), _) => return self.call_access(data, position, place),
            (Kind::GetElementPtr { .. }, _) => return Err("it is indexed by a variable"),
            _ => return Err("its address escapes"),
        };
        let is_whole = ty == slot.ty && place.offset == 0 && !pools.is_aggregate(ty);
        let has_offsets = pools.has_known_size(ty) && pools.has_known_size(slot.ty);
        if !is_whole && !has_offsets {
            return Err(UNKNOWN_SIZE);
        }
        if pools.is_aggregate(ty) && self.leaves(ty).is_none() {
            return Err("too large a value is loaded or stored at once");
        }
        Ok((role, within(slot, place, self.module.layout.store_size(pools, ty))?))
    }

    fn call_access(
        &self,
        data: &InstructionData,
        position: usize,
        place: Place,
    ) -> Result<(Role, Range<u64>), &'static str> {
        let (pools, slot) = (&self.module.pools, &self.slots[place.slot]);
        let role = match (self.callees.behaviour(pools, data).and_then(|behaviour| behaviour.intrinsic), position) {
            (Some(Intrinsic::Lifetime), _) => return Ok((Role::Marker, 0..slot.size)),
            (Some(Intrinsic::Copy), 1) => Role::CopyInto,
            (Some(Intrinsic::Copy), 2) => Role::CopyFrom,
            (Some(Intrinsic::Fill), 1) => Role::Fill,
            _ => return Err("its address escapes"),
        };
        let number = |position: usize| pools.as_u64(data.operands.get(position)?.as_constant()?);
        if number(4) != Some(0) {
            return Err("it has a volatile or atomic access");
        }
        if !pools.has_known_size(slot.ty) {
            return Err(UNKNOWN_SIZE);
        }
        let length = number(3).ok_or("the length of a copy or fill is not constant")?;
        let source = self.place(data.operands[2]).filter(|source| role == Role::CopyInto && source.slot == place.slot);
        if source.is_some_and(|source| source.offset.abs_diff(place.offset) < length) {
            return Err("it is copied onto itself");
        }
        Ok((role, within(slot, place, length)?))
    }

    /// Reports why each slot stays in memory.
    pub fn explain(&self, function: &Function, context: &mut Context) {
        for slot in &self.slots {
            let Some((instruction, reason)) = slot.obstacle else { continue };
            context.remark(function[instruction].location, || {
                let pools = &self.module.pools;
                let variable = slot.descriptions.first().and_then(|it| pools.string_field(it.variable, "name"));
                let subject = match variable.or(function[slot.alloca].name) {
                    Some(name) => format!("`{}`", pools.text(name)),
                    None => format!("a `{}`", pools.display_type(slot.ty)),
                };
                format!("{subject} in {} stays in memory: {reason}", self.module.display_global(function.global))
            });
        }
    }
}

fn within(slot: &Slot, place: Place, length: u64) -> Result<Range<u64>, &'static str> {
    let bytes = u64::try_from(place.offset).ok().and_then(|start| Some(start..start.checked_add(length)?));
    bytes.filter(|bytes| bytes.end <= slot.size).ok_or("an access lies outside it")
}
