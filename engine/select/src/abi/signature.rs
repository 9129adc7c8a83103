//! Works out where the bits of each argument and result travel. Callers and callees follow the same plan.

use super::bits::Extension;
use super::frame::LARGEST_FRAME;
use super::reference::Reference;
use super::{Result, Translator, unsupported};
use rulec_dsl::{Kind, Register, Type};
use rulec_ir::{self as ir, AttributeValue, TypeKind};
use rulec_target::convention::{Assigner, Assignment, Item, ItemKind, Variant};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// A scalar within a [`Transfer`]. It is extended to fill its carrier.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    /// In bits.
    pub offset: u32,
    pub ty: Type,
    pub carrier: Type,
}

/// A part of a [`Transfer`] that has a legal type and one location.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// In bits.
    pub offset: u32,
    pub ty: Type,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    /// With the position of its lowest bit in the register.
    Register(Register, u32),
    Stack(u32),
}

/// An item of the convention: some scalars laid side by side, and cut into pieces.
pub(super) struct Transfer {
    pub scalars: SmallVec<[Carried; 1]>,
    pub pieces: SmallVec<[Piece; 2]>,
    pub extension: Extension,
    pub memory: Option<ByValue>,
    /// The only scalar is the address of a copy of the argument.
    pub reference: Option<Reference>,
}

impl Transfer {
    /// How many of a call's scalars it takes.
    pub fn scalar_count(&self) -> usize {
        self.scalars.len().max(1)
    }
}

/// The memory that a `byval` pointer passes. The transfer's pieces are only those in registers.
pub(super) struct ByValue {
    pub size: u32,
    pub alignment: u64,
    pub assignment: Assignment,
}

/// The transfers of all arguments, or of a result, in the order of their scalars.
pub(super) struct Plan<'t> {
    pub transfers: Vec<Transfer>,
    pub assigner: Assigner<'t>,
    /// A result never travels by reference.
    is_for_arguments: bool,
}

impl Plan<'_> {
    /// Each transfer, after the position of its first scalar among those of the call.
    pub fn positions(&self) -> impl Iterator<Item = (usize, &Transfer)> {
        self.transfers
            .iter()
            .scan(0, |next, transfer| Some((std::mem::replace(next, *next + transfer.scalar_count()), transfer)))
    }
}

pub(super) struct Signature<'t> {
    /// They start with the address of the result, if it goes through memory.
    pub arguments: Plan<'t>,
    /// `None` if the result goes through memory.
    pub result: Option<Vec<Transfer>>,
}

/// What the attributes of an argument or result say about how it travels.
#[derive(Clone, Copy, Default)]
pub(super) struct Passing {
    pub extension: Extension,
    /// It is beyond the parameters of a variadic function.
    pub unnamed: bool,
    by_value: Option<ir::Type>,
    pub result_address: bool,
    pub alignment: Option<u64>,
    stack_alignment: Option<u64>,
}

impl<'t> Translator<'_, 't> {
    /// Later sets take precedence.
    pub(super) fn passing(&self, sets: [ir::AttributeSet; 2]) -> Result<Passing> {
        let (names, mut passing) = (&self.vocabulary.attributes, Passing::default());
        for &ir::Attribute { name, value } in sets.iter().flat_map(|&set| &self.pools[set]) {
            match value {
                AttributeValue::String(_) => {}
                _ if name == names.zero_extend => passing.extension = Extension::Zero,
                _ if name == names.sign_extend => passing.extension = Extension::Sign,
                AttributeValue::Type(ty) if name == names.by_value => passing.by_value = Some(ty),
                AttributeValue::Type(_) if &self.pools[name] == b"sret" => passing.result_address = true,
                AttributeValue::Int(bytes) if name == names.align => passing.alignment = Some(bytes),
                AttributeValue::Int(bytes) if name == names.align_stack => passing.stack_alignment = Some(bytes),
                _ if names.foreign.contains(&name) => {
                    return unsupported(format!("an argument with `{}`", self.pools.text(name)));
                }
                _ => {}
            }
        }
        Ok(passing)
    }

    pub(super) fn variant(&self, convention: Option<ir::Name>, variadic: bool) -> Result<&'t Variant> {
        let found = self.target.convention.variant(convention.map(|name| &self.pools[name]), variadic);
        let name = || convention.map(|name| self.pools.text(name)).unwrap_or_default();
        found.map_or_else(|| unsupported(format!("the calling convention `{}`", name())), Ok)
    }

    /// For the arguments, and for the result.
    pub(super) fn empty_plans(&self, variant: &'t Variant) -> (Plan<'t>, Plan<'t>) {
        let plan = |clauses, is_for_arguments| Plan {
            transfers: Vec::new(),
            assigner: Assigner::new(&self.target.convention, clauses),
            is_for_arguments,
        };
        (plan(&variant.arguments, true), plan(&variant.results, false))
    }

    /// `attributes` are those of the function, and then those of the call.
    pub(super) fn signature(
        &self,
        convention: Option<ir::Name>,
        function_type: ir::Type,
        arguments: impl Iterator<Item = ir::Type>,
        attributes: [&ir::AttributeList; 2],
    ) -> Result<Signature<'t>> {
        let declared = self.pools.signature(function_type);
        let variant = self.variant(convention, declared.variadic)?;
        let (mut plan, mut result) = self.empty_plans(variant);
        self.plan_value(&mut result, declared.result, self.passing(attributes.map(|list| list.result))?)?;
        let result = (result.assigner.stack == 0).then_some(result.transfers);
        if result.is_none() {
            let passing = Passing { result_address: true, ..Passing::default() };
            self.plan_scalar(&mut plan, self.address, self.address.bytes(), passing);
        }
        for (index, ty) in arguments.enumerate() {
            let passing = self.passing(attributes.map(|list| list.parameter(index)))?;
            self.plan_value(&mut plan, ty, Passing { unnamed: index >= declared.parameters.len(), ..passing })?;
            if u64::from(plan.assigner.stack) > LARGEST_FRAME / 2 {
                return unsupported(format!("a list of arguments of more than {} bytes", LARGEST_FRAME / 2));
            }
        }
        Ok(Signature { arguments: plan, result })
    }

    fn plan_value(&self, plan: &mut Plan, ty: ir::Type, passing: Passing) -> Result {
        if let Some(pointee) = passing.by_value {
            return self.plan_memory(plan, pointee, passing);
        }
        let alignment = passing.stack_alignment.unwrap_or_else(|| self.layout.abi_align(self.pools, ty).bytes());
        let alignment = alignment.clamp(1, self.target.convention.maximum_alignment.into()) as u32;
        match self.pools[ty] {
            TypeKind::Void => {}
            TypeKind::Vector { lanes, .. } => self.plan_vector(plan, self.lane_type(ty)?, lanes, alignment, passing),
            TypeKind::Struct { .. } | TypeKind::Array { .. } => {
                let types = self.scalar_types(ty)?;
                let convention = &self.target.convention;
                let is_integer = |ty| self.pools.int_width(ty).is_some_and(|bits| !convention.is_referenced(bits));
                if let Some(member_size) = self.homogeneous_member(ty)? {
                    let scalars = side_by_side(types.iter().map(|&ty| (ty, ty)));
                    self.plan_item(plan, ItemKind::Homogeneous, scalars, Some(member_size), alignment, passing);
                } else if matches!(self.pools[ty], TypeKind::Array { element, length: 1.. } if is_integer(element)) {
                    let scalars = side_by_side(types.iter().map(|&ty| (ty, self.whole_words(ty))));
                    self.plan_item(plan, ItemKind::IntegerArray, scalars, None, alignment, passing);
                } else {
                    for (_, member) in self.members(ty)? {
                        self.plan_value(plan, member, Passing { unnamed: passing.unnamed, ..Passing::default() })?;
                    }
                }
            }
            _ => self.plan_scalar(plan, self.lane_type(ty)?, alignment, passing),
        }
        Ok(())
    }

    /// The size of each member, if an aggregate is made of few enough floats, or vectors, of one size.
    fn homogeneous_member(&self, ty: ir::Type) -> Result<Option<u32>> {
        let convention = &self.target.convention;
        let (mut waiting, mut count, mut common) = (vec![ty], 0, None);
        while let Some(ty) = waiting.pop() {
            if self.pools.is_aggregate(ty) {
                waiting.extend(self.members(ty)?.into_iter().map(|(_, member)| member));
                continue;
            }
            let (lane, lanes) = (self.lane_type(ty)?, self.pools.member_count(ty));
            let bits = lane.bits * lanes.unwrap_or(1) as u32;
            let qualifies = match lanes {
                Some(_) => convention.vector_sizes.iter().any(|size| size * 8 == bits),
                None => lane.kind == Kind::Float && self.vocabulary.is_legal(lane),
            };
            count += 1;
            let member = (lanes.is_some(), bits / 8);
            if !qualifies || count > convention.homogeneous_members || *common.get_or_insert(member) != member {
                return Ok(None);
            }
        }
        Ok(common.map(|(_, size)| size))
    }

    pub(super) fn whole_words(&self, ty: Type) -> Type {
        Type::int(ty.bits.next_multiple_of(self.vocabulary.word.bits))
    }

    pub(super) fn plan_scalar(&self, plan: &mut Plan, ty: Type, alignment: u32, passing: Passing) {
        if plan.is_for_arguments && ty.kind == Kind::Int && self.target.convention.is_referenced(ty.bits) {
            return self.plan_reference(plan, Reference::Integer(ty, passing.extension), passing);
        }
        let (kind, carrier) = match self.vocabulary.legal_holder(Kind::Float, ty.bits) {
            Some(holder) if ty.kind == Kind::Float => (ItemKind::Float, holder),
            _ if passing.result_address => (ItemKind::ResultAddress, ty),
            _ => (ItemKind::Integer, self.whole_words(ty)),
        };
        self.plan_item(plan, kind, side_by_side([(ty, carrier)]), None, alignment, passing);
    }

    fn plan_reference(&self, plan: &mut Plan, reference: Reference, passing: Passing) {
        let (scalars, position) = (side_by_side([(self.address, self.address)]), plan.transfers.len());
        let passing = Passing { unnamed: passing.unnamed, ..Passing::default() };
        self.plan_item(plan, ItemKind::Integer, scalars, None, self.address.bytes(), passing);
        plan.transfers[position].reference = Some(reference);
    }

    /// As in LLVM, the number of lanes is rounded up to a power of two, small integer lanes grow to fill the smallest
    /// vector, and a long vector is cut into several of the largest.
    fn plan_vector(&self, plan: &mut Plan, lane: Type, lanes: u32, alignment: u32, passing: Passing) {
        let sizes = &self.target.convention.vector_sizes;
        let (Some(smallest), Some(largest)) = (sizes.first().map(|size| size * 8), sizes.last().map(|size| size * 8))
        else {
            return (0..lanes).for_each(|_| self.plan_scalar(plan, lane, lane.bytes().next_power_of_two(), passing));
        };
        if lane.bits > smallest || lanes == 1 && lane.bits < smallest {
            return (0..lanes).for_each(|_| self.plan_scalar(plan, lane, alignment, passing));
        }
        let carrier = match lane.kind {
            Kind::Int => Type::int(lane.bits.next_power_of_two().max(8).max(smallest / lanes.next_power_of_two())),
            _ => lane,
        };
        let bits = (lanes.next_power_of_two() * carrier.bits).clamp(smallest, largest);
        let (held, alignment) = (bits / carrier.bits, (bits / 8).min(self.target.convention.maximum_alignment));
        for first in (0..lanes).step_by(held as usize) {
            let scalars = side_by_side((first..lanes.min(first + held)).map(|_| (lane, carrier)));
            self.plan_item(plan, ItemKind::Vector, scalars, Some(bits / 8), alignment, passing);
        }
    }

    fn plan_memory(&self, plan: &mut Plan, pointee: ir::Type, passing: Passing) -> Result {
        let size = self.layout.size(self.pools, pointee);
        if size > LARGEST_FRAME / 2 || self.pools.is_scalable(pointee) {
            return unsupported(format!("passing `{}` by value", self.pools.display_type(pointee)));
        }
        let alignment = passing.alignment.unwrap_or_else(|| self.layout.abi_align(self.pools, pointee).bytes()).max(1);
        if self.target.convention.by_reference.memory {
            self.plan_reference(plan, Reference::Memory { size: size as u32, alignment }, passing);
            return Ok(());
        }
        let word = self.vocabulary.word;
        let assignment = plan.assigner.assign(Item {
            kind: ItemKind::Memory,
            size: size as u32,
            member_size: word.bytes(),
            alignment: passing.stack_alignment.unwrap_or(alignment).clamp(1, LARGEST_FRAME) as u32,
            named: !passing.unnamed,
        });
        let first_home = self.target.convention.pools.iter().position(|pool| pool.home);
        if !assignment.slots.is_empty() && first_home != Some(assignment.pool) {
            return unsupported("`byval` in registers that have no home");
        }
        let pieces = self.register_pieces(assignment.pool, assignment.slots.clone(), word.bytes()).collect();
        let memory = Some(ByValue { size: size as u32, alignment, assignment });
        let (scalars, extension) = (SmallVec::new(), Extension::Any);
        plan.transfers.push(Transfer { scalars, pieces, extension, memory, reference: None });
        Ok(())
    }

    fn plan_item(
        &self,
        plan: &mut Plan,
        kind: ItemKind,
        scalars: SmallVec<[Carried; 1]>,
        member_size: Option<u32>,
        alignment: u32,
        passing: Passing,
    ) {
        let first = scalars[0].carrier;
        let member_size = member_size.unwrap_or(first.bytes());
        let size = (scalars.iter().map(|each| each.carrier.bits).sum::<u32>() / 8).next_multiple_of(member_size);
        let assignment = plan.assigner.assign(Item { kind, size, member_size, alignment, named: !passing.unnamed });
        let mut pieces: SmallVec<[Piece; 2]> =
            self.register_pieces(assignment.pool, assignment.slots.clone(), member_size).collect();
        if assignment.stack.is_none() {
            self.join_vector_pieces(&mut pieces, &scalars, member_size);
        }
        if let Some(stack) = assignment.stack {
            let is_uniform = pieces.is_empty() && scalars.iter().all(|each| each.carrier == first);
            let ty = if is_uniform && self.vocabulary.is_legal(first) { first } else { self.vocabulary.word };
            let start = pieces.last().map_or(0, |last| (last.offset + last.ty.bits) / 8);
            let piece = |at| Piece { offset: at * 8, ty, location: Location::Stack(stack + at - start) };
            pieces.extend((start..size).step_by(ty.bytes() as usize).map(piece));
        }
        plan.transfers.push(Transfer { scalars, pieces, extension: passing.extension, memory: None, reference: None });
    }

    /// Makes one piece of those that hold a member, if that is a legal vector and their registers make up one for it.
    fn join_vector_pieces(&self, pieces: &mut SmallVec<[Piece; 2]>, scalars: &[Carried], member_size: u32) {
        let (file, machine, bits) = (&self.target.registers, self.target.machine(), member_size * 8);
        let register =
            |piece: &Piece| if let Location::Register(register, 0) = piece.location { Some(register) } else { None };
        let joined =
            |parts: &[Piece]| {
                let lanes = || scalars.iter().filter(|lane| lane.offset / bits == parts[0].offset / bits);
                let element = lanes().next()?.carrier;
                let ty = Type { lanes: (bits / element.bits) as u16, ..element };
                let whole = file.aligned(register(&parts[0])?, machine.classes[machine.home(ty)?].bank?)?;
                let is_in_place = |part: &Piece| {
                    register(part).and_then(|own| file.offset_in(own, whole)) == Some(part.offset % bits / 8)
                };
                let fits = ty.lanes > 1 && parts.len() > 1 && file.ty(whole).bytes() == member_size;
                (fits && parts.iter().all(is_in_place) && lanes().all(|lane| lane.carrier == element))
                    .then_some(Piece { offset: parts[0].offset, ty, location: Location::Register(whole, 0) })
            };
        if pieces.len() > 1 && scalars.len() > 1 {
            let members = pieces.chunk_by(|first, second| first.offset / bits == second.offset / bits);
            let members =
                members.map(|parts| joined(parts).map_or(SmallVec::from_slice(parts), |whole| smallvec![whole]));
            *pieces = members.flat_map(|pieces: SmallVec<[Piece; 2]>| pieces).collect();
        }
    }

    /// One piece for each register, or for each slot if the members are smaller than a register.
    pub(super) fn register_pieces(
        &self,
        pool: usize,
        slots: Range<u32>,
        member_size: u32,
    ) -> impl Iterator<Item = Piece> {
        let (pools, start) = (&self.target.convention.pools, slots.start);
        let step = pools.get(pool).map_or(1, |pool| member_size.div_ceil(pool.slot).min(pool.slots_per_register));
        slots.step_by(step as usize).map(move |slot| {
            let pool = &pools[pool];
            let register = pool.registers[(slot / pool.slots_per_register) as usize];
            let whole = self.target.registers.ty(register);
            let ty = if whole.kind == Kind::Int { whole } else { Type::float(whole.bits.min(member_size * 8)) };
            let (machine, offset) = (self.target.machine(), slot % pool.slots_per_register * pool.slot);
            let narrower =
                machine.home(ty).and_then(|class| machine.classes[class].bank).filter(|&bank| bank != register.bank);
            let location = match narrower.and_then(|bank| self.target.registers.starting_at(register, offset, bank)) {
                Some(part) => Location::Register(part, 0),
                None => Location::Register(register, offset * 8),
            };
            Piece { offset: (slot - start) * pool.slot * 8, ty, location }
        })
    }
}

/// Takes the type and the carrier of each scalar.
fn side_by_side(scalars: impl IntoIterator<Item = (Type, Type)>) -> SmallVec<[Carried; 1]> {
    let place = |end: &mut u32, (ty, carrier): (Type, Type)| {
        *end += carrier.bits;
        Some(Carried { offset: *end - carrier.bits, ty, carrier })
    };
    scalars.into_iter().scan(0, place).collect()
}
